"""Warns of data that is written twice, read too early, or never read."""

import re
from collections import Counter
from collections.abc import Iterable

from tickwise.catalog.specs import Logic, Need
from tickwise.compiler import walk
from tickwise.compiler.layers import CompiledLayer
from tickwise.compiler.namespace import Namespace
from tickwise.compiler.problems import SourceAsset
from tickwise.compiler.tables import StateRow
from tickwise.compiler.terms import (
    Act,
    Constant,
    RaiseSignal,
    Read,
    SetField,
    SetOperation,
    Term,
    Use,
)
from tickwise.compiler.variables import read_fields, written_fields

# A field and an element of it. Logic may write any, and so has the empty path.
_Path = tuple[object, ...]
_MAY_HIDE_A_USE = frozenset({"unknown-signal", "unknown-name", "unknown-logic", "bad-link"})


def writes_of(parts: Iterable[Term | Use]) -> set[str]:
    """The context fields and signals that `parts` may write."""

    def written(logic: Logic) -> list[str]:
        return written_fields(logic) + written_fields(logic, Need.SIGNALS)

    return walk.field_names(parts, (SetField, RaiseSignal), written)


def reads_of(parts: Iterable[Term | Use]) -> set[str]:
    """The fields that `parts` name, or take read-only."""
    return walk.field_names(parts, (Read,), read_fields)


def warn_of_overlaps(layer: CompiledLayer) -> None:
    states = layer.table.states
    writes = {state.index: _operations_of(state) for state in states if state.children}
    for state in states:
        above = [at for at in reversed(state.chain[:-1]) if writes[at]]
        for operation, paths in _operations_of(state).items() if above else ():
            rivals = (at for at in above if _overlap(paths, writes[at].get(operation, set())))
            if (rival := next(rivals, None)) is not None:
                message = f"{state.path} and {states[rival].path}, above it, both write {operation}"
                hint = "the deeper state wins each field that both write"
                layer.outline.nodes[state.index].site.warn("operation-overlap", message, hint)


def _operations_of(state: StateRow) -> dict[str, set[_Path]]:
    written: dict[str, set[_Path]] = {}
    for action in walk.actions_of(state):
        if isinstance(action, SetOperation):
            element = (action.index.value,) if isinstance(action.index, Constant) else ()
            written.setdefault(action.operation.name, set()).add((action.name, *element))
        elif isinstance(action, Use | Act):
            use = action.use if isinstance(action, Act) else action
            for wanted in use.logic.takes(Need.OPERATION):
                if wanted.block:
                    written.setdefault(wanted.block.name, set()).add(())
    return written


def _overlap(mine: set[_Path], theirs: set[_Path]) -> bool:
    return any(a[: len(b)] == b[: len(a)] for a in mine for b in theirs)


def warn_of_evaluator_order(layer: CompiledLayer) -> None:
    evaluators = layer.table.evaluators
    later: dict[str, Use] = {}
    for use, site in reversed(list(zip(evaluators, layer.evaluator_sites, strict=True))):
        if early := sorted(reads_of(walk.descend(use)) & later.keys()):
            writer = later[early[0]].logic.name
            message = f'{use.logic.name} reads "{early[0]}" before {writer} has written it'
            hint = f"list {writer} first, unless the value from the last tick is meant"
            site.warn("evaluator-order", message, hint)
        later.update(dict.fromkeys(writes_of([use]), use))


def warn_of_unused_signals(
    host: SourceAsset, layers: list[CompiledLayer], namespace: Namespace
) -> None:
    declared = {name for name, site in namespace.sites.items() if site.origin is host}
    unused = declared & namespace.signals
    catalog = namespace.library.catalog
    for logic in (*catalog.of_kind("operator"), *catalog.of_kind("derived")):
        unused.difference_update(read_fields(logic))
    for layer in layers:
        unused.difference_update(*(row.on for row in layer.table.transitions))
    for layer in layers:
        if unused:
            unused -= reads_of(walk.parts_of_layer(layer.table))
    if namespace.problems.errors and unused:
        # The tables lack what was refused, so only the text can show that nothing else has it.
        words = Counter(re.findall(r"\w+", host.asset.text))
        is_hidden = bool(catalog.broken) or not namespace.problems.codes.isdisjoint(_MAY_HIDE_A_USE)
        unused = {name for name in unused if words[name] == 1 and not is_hidden}
    for name in sorted(unused):
        message = f'nothing reads the signal "{name}"'
        hint = f'add "on: {name}" to a transition, or remove it'
        namespace.sites[name].warn("unused-signal", message, hint)
