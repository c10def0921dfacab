"""What a name means in a chart's `on`, `defer`, `raise` and `send`."""

import re
from collections.abc import Iterator

from tickwise.catalog.specs import Need
from tickwise.compiler.charts.triggers import ANY_EVENT, DONE, SIGNAL
from tickwise.compiler.namespace import Namespace
from tickwise.compiler.problems import Site
from tickwise.compiler.scope import Scope
from tickwise.compiler.tables import Role
from tickwise.compiler.trees import Tree

MAX_NAME_LENGTH = 200
_NAME = re.compile(r"[^\s.*]+(\.[^\s.*]+)*")
_DONE_STATE = DONE.strip()


def is_event_name(name: str) -> bool:
    return len(name) <= MAX_NAME_LENGTH and name.isprintable() and bool(_NAME.fullmatch(name))


def pattern(written: str, site: Site, scope: Scope) -> str:
    """An entry of `on` or of `defer`, as `Triggers` knows it."""
    if written in (ANY_EVENT, f".{ANY_EVENT}"):
        return ANY_EVENT
    return trigger(_stem(written), site, scope)


def trigger(name: str, site: Site, scope: Scope) -> str:
    """One signal, completion or event, as `Triggers` knows it."""
    namespace, tree = scope.namespace, scope.chart
    assert tree
    if _is_signal(name, namespace, site):
        return SIGNAL + name
    if name.startswith(_DONE_STATE):
        return DONE + tree.state_ids[tree.state(name.removeprefix(_DONE_STATE), site)]
    if not is_event_name(name):
        hint = f'write up to {MAX_NAME_LENGTH} characters with no space, as in "door.open"'
        raise site.failure("bad-name", f'"{name}" cannot name an event', hint)
    if name not in namespace.library.events and (hint := site.misspelling(name, namespace.signals)):
        site.warn("plain-event", f'"{name}" is no signal, so it is an event', hint)
    return namespace.add_plain_event(name, site).name


def named_events(tree: Tree, namespace: Namespace) -> Iterator[str]:
    """The events in a chart's `on` and `defer`, which need no other declaration."""
    lists = (*(each.on for each in tree.layer.transitions), *(s.defer for s in tree.index.states))
    for name in dict.fromkeys(_stem(written) for listed in lists for written in listed):
        is_special = name == "completed" or name.startswith(_DONE_STATE)
        if is_event_name(name) and not is_special and not _is_signal(name, namespace, None):
            yield name


def _stem(written: str) -> str:
    return written.removesuffix(f".{ANY_EVENT}").removesuffix(".")


def _is_signal(name: str, namespace: Namespace, site: Site | None) -> bool:
    """A class that has another kind of field with this name stays out of the graph."""
    if any(b.kind is Need.SIGNALS for b in namespace.library.blocks_with_field.get(name, ())):
        namespace.mention(name, site)
    variable = namespace.variables.get(name)
    return variable is not None and variable.role is Role.SIGNAL and not variable.is_internal
