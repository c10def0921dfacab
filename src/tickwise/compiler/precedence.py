"""Which transitions may leave a state, and which of them beats which.

The compiler and the lowering order transitions by these rules, and the traced step reports by them.
"""

from collections.abc import Iterable, Iterator
from enum import IntEnum, auto

from tickwise.compiler.tables import ROOT, LayerTable, StateRow, TransitionRow
from tickwise.data.services import Result


class Loss(IntEnum):
    """Why a transition does not fire, whether or not it is eligible."""

    DISABLED = auto()
    # `from: any` skips a target that is active, and has no say once its subtree has ended.
    TARGET_ACTIVE = auto()
    SUBTREE_ENDED = auto()
    # It waits for a result.
    NONE_COMPLETED = auto()
    COMPLETED_ABOVE = auto()
    OTHER_RESULT = auto()
    # The one that fired outranks it by this.
    STAGE = auto()
    TURN = auto()
    PRIORITY = auto()
    DEPTH = auto()
    ORDER = auto()
    # A state above chose another child, which overrules all that stays inside the running one.
    RESELECTED = auto()


def rank(row: TransitionRow, in_tree: bool, on_result: bool = False) -> list[tuple[int, Loss]]:
    """The lower wins. `on_result` is for the second stage of a tree's tick, after a completion."""
    depth = (-row.sources[0] if in_tree else 0, Loss.DEPTH)
    keys = [(-row.priority, Loss.PRIORITY), (row.turn * on_result, Loss.TURN), depth]
    return [(on_result, Loss.STAGE), *(keys[::-1] if on_result else keys), (row.index, Loss.ORDER)]


def competes_each_tick(row: TransitionRow) -> bool:
    """One that waits for a result does so only when its delay has run out."""
    return not row.implied and (not row.on_results or row.delay is not None)


def leaves(table: LayerTable, row: TransitionRow, state: int) -> bool:
    """Whether a transition leaves `state`, or in a tree or a chart, a state above it."""
    above = (ROOT, *table.states[state].chain) if table.kind != "machine" else (state,)
    return any(source in above for source in row.sources)


def leaving(table: LayerTable, state: StateRow) -> list[TransitionRow]:
    """The enabled transitions of which `leaves` holds, from `state` to the root."""
    above = reversed(state.chain) if table.kind == "tree" else [state.index]
    indexes = [index for each in above for index in table.states[each].transitions]
    return [table.transitions[index] for index in (*indexes, *table.root_transitions)]


def barred(row: TransitionRow, leaf: StateRow) -> Loss | None:
    """What keeps a transition from being tested while `leaf` is the deepest active state."""
    if not row.enabled:
        return Loss.DISABLED
    if row.from_any and row.has_target and row.target in leaf.chain:
        return Loss.TARGET_ACTIVE
    return Loss.SUBTREE_ENDED if row.from_any and row.sources[0] == leaf.index else None


def competing(table: LayerTable, leaf: StateRow) -> list[TransitionRow]:
    """Those of a tree's transitions that compete in each tick of `leaf`, best first."""
    rows = (t for t in leaving(table, leaf) if competes_each_tick(t) and not barred(t, leaf))
    return sorted(rows, key=lambda row: rank(row, in_tree=True))


def awaiting(table: LayerTable, done: StateRow) -> list[TransitionRow]:
    """Those that wait for a result of `done`, on itself and then upward."""
    rows = (t for t in leaving(table, done) if t.on_results)
    return sorted(rows, key=lambda row: rank(row, in_tree=True, on_result=True))


def has_turned(table: LayerTable, row: TransitionRow, turned: int) -> bool:
    """Whether a result comes to `row` only after the transition `turned` has made it a failure."""
    return turned >= 0 and rank(table.transitions[turned], True, True) < rank(row, True, True)


def losses(
    table: LayerTable,
    leaf: int,
    fired: int,
    done: int,
    result: int,
    turned: int,
    delays: Iterable[tuple[int, int]],
) -> Iterator[tuple[int, Loss | None]]:
    """Each transition that leaves `leaf`, with why it has lost, if it has.

    `fired` is a transition and `done` a state that ended with `result`, or each is -1. `delays` has
    the cell of each delayed transition that waits for a result. `turned` is -1, or the transition
    whose target was refused, so that a success went on as a failure.
    """
    in_tree, armed = table.kind == "tree", {index for index, cell in delays if cell}
    first = Result.SUCCEEDED if turned >= 0 else result
    winner = table.transitions[fired] if fired >= 0 else None
    best = rank(winner, in_tree, not competes_each_tick(winner)) if winner else []
    for row in (row for row in table.transitions if leaves(table, row, leaf)):
        loss, waits = (
            barred(row, table.states[leaf]),
            bool(row.on_results) and row.index not in armed,
        )
        if waits and not loss:
            if done < 0 or not leaves(table, row, done):
                loss = Loss.NONE_COMPLETED if done < 0 else Loss.COMPLETED_ABOVE
            elif (result if has_turned(table, row, turned) else first) not in row.on_results:
                loss = Loss.OTHER_RESULT
        if winner and not loss and "reselect" in (winner.implied, row.implied):
            loss = None if row is winner else Loss.RESELECTED
        elif best and not loss and best < (own := rank(row, in_tree, waits)):
            loss = next(key[1] for key, better in zip(own, best, strict=True) if key != better)
        yield row.index, loss
