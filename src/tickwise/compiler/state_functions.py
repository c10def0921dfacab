"""Checks `in_state(State)`, `has_tag(name)` and `seconds(Group)` in expressions."""

import ast
from collections.abc import Iterable, Sequence

from tickwise.compiler import walk
from tickwise.compiler.problems import Site
from tickwise.compiler.scope import Scope
from tickwise.compiler.state_names import StateNames, StateRef
from tickwise.compiler.syntax import Snippet
from tickwise.compiler.tables import ROOT, LayerTable
from tickwise.compiler.terms import InState, StateTime
from tickwise.compiler.typed import Typed
from tickwise.data.fields import BOOL, FLOAT

# Each with an example of its argument.
STATE_FUNCTIONS = {"in_state": "layer.State", "has_tag": "name", "seconds": "Group"}


def state_call(name: str, node: ast.Call, snippet: Snippet, scope: Scope, active: bool) -> Typed:
    """Without `active`, the expression is tested before its state is entered."""
    text, names = snippet.text(node), scope.namespace.states
    argument, site = _argument(name, node, snippet)
    if name == "seconds":
        ref = _state(argument, site, scope)
        if scope.home is None or ref.layer != scope.home.layer:
            message = f"{text} can only time a state of its own layer"
            raise site.failure("no-clock", message, "let that layer write it to a context field")
        names.timed.add(ref.layer)
        return Typed(StateTime(ref.state, active, text=text), FLOAT)
    found: Sequence[StateRef]
    if not names.layers:
        # An asset that has only subtrees cannot know the layers of those that link to it.
        found = []
    elif name == "in_state":
        found = [_state(argument, site, scope)]
    elif not (found := names.tagged(argument, scope.home)):
        tags = {tag: None for _, state in names.visible(scope.home) for tag in state.tags}
        hint = site.suggest(argument, tags) if tags else f'give a state "tags: [{argument}]"'
        raise site.failure("unknown-tag", f'no state has the tag "{argument}"', hint)
    return Typed(InState(_spans(found, names), text=text), BOOL)


def check_state_times(
    table: LayerTable, state_sites: Iterable[Site], transition_sites: Sequence[Site]
) -> None:
    """Refuse `seconds(Group)` where the group cannot be active."""

    def check(parts: Iterable[walk.Part], active: set[int], site: Site) -> None:
        for term in walk.state_times(*parts):
            if term.state not in active:
                message = f"{term.text} has no value here: that state is not active"
                site.error("no-clock", message, "name a state above this one")

    for state, site in zip(table.states, state_sites, strict=True):
        check(walk.actions_of(state), {*state.chain}, site)
        check((state.require, state.score), {*state.chain[:-1]}, site)
    # A tree has a row for each source, and one source inside the group is enough.
    sources: dict[str, set[int]] = {}
    for row in table.transitions:
        sources.setdefault(row.id, set()).update(row.sources)
    for row, site in zip(table.transitions, transition_sites, strict=False):
        if (own := sources.pop(row.id, None)) and walk.state_times(row.condition, *row.do):
            chains = (s.chain for s in table.states if not own.isdisjoint((ROOT, *s.chain)))
            check((row.condition, *row.do), set().union(*chains), site)


def _argument(function: str, node: ast.Call, snippet: Snippet) -> tuple[str, Site]:
    """A dotted name, which stands in quotes if Python could not read it."""
    if len(node.args) == 1 and not node.keywords:
        given = head = node.args[0]
        if isinstance(given, ast.Constant) and isinstance(given.value, str):
            return given.value, snippet.at(given)
        while isinstance(head, ast.Attribute):
            head = head.value
        if isinstance(head, ast.Name):
            return "".join(snippet.text(given).split()), snippet.at(given)
    hint = f"write {function}({STATE_FUNCTIONS[function]}), in quotes if it has a space or a hyphen"
    raise snippet.at(node).failure("bad-type", f"{function} takes one name", hint)


def _state(name: str, site: Site, scope: Scope) -> StateRef:
    names = scope.namespace.states
    found = names.find(name, scope.home)
    if len(found) == 1:
        return found[0]
    if found:
        hint = "write " + " or ".join(map(names.full_name, found[:4]))
        raise site.failure("ambiguous-state", f'"{name}" fits {len(found)} states', hint)
    if site.origin.may_have_lost(name.rpartition(".")[2]) and site.origin.damaged_layers:
        raise site.consequence()
    steps = (names.full_name(ref).split(".") for ref, _ in names.visible(scope.home))
    known = [f"{path[0]}.{path[-1]}" if "." in name else path[-1] for path in steps]
    raise site.failure("unknown-state", f'no state "{name}"', site.suggest(name, known))


def _spans(refs: Iterable[StateRef], names: StateNames) -> tuple[tuple[int, int, int], ...]:
    """`refs` are in order. Spans that touch become one."""
    spans: list[tuple[int, int, int]] = []
    for ref in refs:
        start, stop = ref.state, names.span(ref).stop
        if spans and spans[-1][0] == ref.layer and spans[-1][2] >= start:
            _, start, last = spans.pop()
            stop = max(stop, last)
        spans.append((ref.layer, start, stop))
    return tuple(spans)
