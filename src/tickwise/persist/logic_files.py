"""Finds the Python files that a graph's logic came from, and runs them again in place."""

import linecache
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from enum import Enum
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any, TypeAlias

from tickwise.catalog.blocks import block_spec, is_block
from tickwise.catalog.decorators import mark_of
from tickwise.catalog.reach import is_library
from tickwise.catalog.specs import Logic
from tickwise.compiler import terms
from tickwise.compiler.builtin_tasks import is_builtin
from tickwise.compiler.graph import Graph
from tickwise.data.blocks import Context, Intent, Signals
from tickwise.data.diagnostics import CompileError
from tickwise.layout.row import Layout

# A module's globals. The module itself may not be in `sys.modules`.
Namespace: TypeAlias = dict[str, Any]


def sources_of(graph: Graph, layout: Layout) -> list[object]:
    """Something like the `logic=` that the graph was loaded with, going by what it uses."""
    tables = layout.tables
    uses = [use for layer in tables.layers for state in layer.states for use in state.uses]
    uses += [use for layer in tables.layers for use in layer.evaluators]
    uses += [term.use for term in layout.usage.terms if isinstance(term, terms.Ask)]
    uses += [*tables.derived, *(route.adapter for route in tables.routes if route.adapter)]
    logics = [use.logic for use in uses if not is_builtin(use.logic)]
    logics += [each.reduce for each in tables.variables if isinstance(each.reduce, Logic)]
    found: list[tuple[Any, Namespace]] = [
        (logic.target, logic.callbacks[0].function.__globals__ if logic.callbacks else {})
        for logic in logics
    ]
    blocks = (*layout.operations, *layout.messages.events, *layout.shared, *layout.leases)
    found += [(block.cls, block.cls.__declaration__.scope) for block in blocks if block.cls]
    found += [(None, home) for home in operator_homes(layout)]
    for module, name in graph.class_homes:
        home = {} if is_library(module) else getattr(sys.modules.get(module), "__dict__", {})
        if name in home and not any(each.get(name) is home[name] for _, each in found):
            found.append((home[name], home))
    return _once(home if _is_at_home(each, home) else each for each, home in found)


def left_out_of(graph: Graph, sources: Iterable[object]) -> set[str]:
    """The globals among `sources` that `graph` was loaded without, and that would join it unasked.

    Those are derived functions, and blocks of fields.
    """
    given = {(label.kind, label.name) for label in graph.logic_labels}

    def is_left_out(value: Any) -> bool:
        if mark := mark_of(value):
            return mark.kind == "derived" and (mark.kind, mark.name) not in given
        has_fields = is_block(value) and issubclass(value, Context | Intent | Signals)
        return has_fields and not any(name == value.__name__ for _, name in given)

    homes = namespaces_in(list(sources))
    return {name for home in homes for name, value in home.items() if is_left_out(value)}


def without(names: Collection[str], sources: Iterable[object]) -> list[object]:
    """`sources` as they are now, less the globals that have these names."""
    return [
        {name: value for name, value in each.items() if name not in names}
        if isinstance(each, dict)
        else each
        for each in sources
    ]


def operator_homes(layout: Layout) -> list[Namespace]:
    return _once(use.logic.callbacks[0].function.__globals__ for use in layout.operators)


def namespaces_in(logic: object) -> list[Namespace]:
    """The modules among the sources of a catalog."""
    if isinstance(logic, ModuleType):
        return [vars(logic)]
    if isinstance(logic, list | tuple):
        return _once(namespace for each in logic for namespace in namespaces_in(each))
    return [logic] if isinstance(logic, dict) else []


def file_of(namespace: Namespace) -> Path | None:
    """None for the running script and for libraries, which are never run again."""
    name, file = str(namespace.get("__name__")), Path(namespace.get("__file__") or "")
    is_package = name.startswith("tickwise.") or "site-packages" in file.parts
    return None if name == "__main__" or is_package or file.suffix != ".py" else file.absolute()


def in_import_order(namespaces: Iterable[Namespace]) -> list[Namespace]:
    """A module comes after those that it imports, as it does in `sys.modules`."""
    places = {name: place for place, name in enumerate(list(sys.modules))}
    return sorted(_once(namespaces), key=lambda each: places.get(each["__name__"], len(places)))


@contextmanager
def running_again(sources: Iterable[tuple[Namespace, bytes]]) -> Iterator[None]:
    """Run each module's new source in its own namespace. An error, even later, undoes them all."""
    backups: list[tuple[Namespace, Namespace]] = []
    try:
        for namespace, source in sources:
            backups.append((namespace, old := dict(namespace)))
            for name, value in old.items():
                if mark_of(value) or is_block(value):
                    del namespace[name]
            linecache.checkcache(namespace["__file__"])
            code = compile(source, namespace["__file__"], "exec", dont_inherit=True)
            exec(code, namespace, _Keeper(namespace, old))
        yield
    except BaseException:
        for namespace, old in backups:
            namespace.update(old)
            for name in namespace.keys() - old.keys():
                del namespace[name]
        raise


class _Keeper(dict[str, Any]):
    """Stands for a module's namespace while it runs, and keeps the classes that have not changed.

    The rest of the game still has the old ones, in its own operators and in its listeners.
    """

    def __init__(self, namespace: Namespace, old: Mapping[str, Any]) -> None:
        self._namespace, self._old = namespace, old

    def __getitem__(self, name: str) -> Any:
        return self._namespace[name]

    def __setitem__(self, name: str, value: Any) -> None:
        old = self._old.get(name)
        self._namespace[name] = old if _is_same_class(old, value) else value

    def __delitem__(self, name: str) -> None:
        del self._namespace[name]


def _is_same_class(old: Any, new: Any) -> bool:
    if not (isinstance(old, type) and isinstance(new, type)):
        return False
    has_code = any(
        isinstance(member, FunctionType | property) and not name.startswith("_")
        for name, member in (*vars(old).items(), *vars(new).items())
    )
    if has_code or (old.__qualname__, old.__bases__) != (new.__qualname__, new.__bases__):
        return False
    if issubclass(old, Enum) and issubclass(new, Enum):
        return _members(old) == _members(new)
    try:
        return is_block(old) and replace(block_spec(new), cls=old) == block_spec(old)
    except CompileError:
        return False


def _members(enum: type[Enum]) -> dict[str, Any]:
    return {name: member.value for name, member in enum.__members__.items()}


def _is_at_home(target: Any, home: Namespace) -> bool:
    if str(home.get("__name__")).startswith("tickwise."):
        return False
    return target is None or home.get(getattr(target, "__qualname__", "")) is target


def _once(items: Iterable[Any]) -> list[Any]:
    return list({id(item): item for item in items if item is not None}.values())
