"""The cells that one layer keeps in a row."""

from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.specs import BlockSpec, Need
from tickwise.compiler.tables import ROOT, LayerTable, StateRow
from tickwise.compiler.terms import Use
from tickwise.compiler.usage import Usage
from tickwise.data.fields import BOOL, FLOAT, INT, FieldType, Value
from tickwise.layout.cells import INT8, INT32, UINT8, WORD, Cell, Record

NO_STATE = -1


class Local(NamedTuple):
    """A value that belongs to one activation. Its cell is zero while the state is not entered."""

    cell: Cell
    on_entry: Value


class _Wanted(NamedTuple):
    key: str
    pool: str
    type: FieldType
    on_entry: Value = 0


class LayerLayout:
    """States that are never active together share cells, so a row grows with depth, not size.

    `locals[state]` maps keys that stay the same from one version of a graph to the next:
    "seconds", "progress", "task NAME", "link", "delay TRANSITION_ID", "memory NAME Block.field".
    Those of ROOT last as long as the layer runs.
    """

    def __init__(self, table: LayerTable, record: Record) -> None:
        self.table = table
        self.usage = Usage().add_layer(table)
        self.cells: list[Cell] = []
        self._record = record
        is_tree = table.kind == "tree"
        index_type = INT8 if len(table.states) < 128 else INT32
        # The deepest active state, and 1 + the depth from which states wait to be entered.
        self.state = self._add("state", index_type, NO_STATE if is_tree else _initial_leaf(table))
        depth_type = UINT8 if self.depth < 255 else INT32
        self.entering = self._add("entering", depth_type, 0 if is_tree else 1)
        can_end = any(t.ends and t.target == ROOT for t in table.transitions)
        self.status = self._add("status", INT8) if can_end else None
        has_hooks = Usage().add_uses(table.evaluators, ("enter", "exit")).callbacks
        self.started = self._add("started", BOOL) if has_hooks else None
        self.last_child = {
            state.index: self._add(f"last_{state.index}", index_type, NO_STATE)
            for state in table.states
            if state.select == "last" and state.children
        }
        # Signals raised while switching states, which the layer sees in the next tick.
        self.carried = {
            name: self._add(f"carried_{number}", BOOL)
            for number, name in enumerate(sorted(self._switching().raised))
        }
        self.locals: dict[int, dict[str, Local]] = {}
        self._place_locals()

    @cached_property
    def depth(self) -> int:
        """The length of the longest path."""
        return max(len(state.chain) for state in self.table.states)

    @property
    def leaf_time(self) -> Cell:
        """The one cell that times whichever leaf of a machine is active."""
        return self._record.cells[f"layer_{self.table.index}_leaf_time_0"]

    @property
    def has_exit_logic(self) -> bool:
        return any(callback.role == "exit" for callback in self.usage.callbacks) or any(
            state.on_exit for state in self.table.states
        )

    def cell(self, state: int, key: str) -> Cell | None:
        local = self.locals[state].get(key)
        return local.cell if local else None

    def leaf_timers(self, rows: NDArray[np.uint8]) -> NDArray[np.int64]:
        """For each row of a tree that is in a state, the flicks spent in its deepest one."""
        words = self._timer_words[self.state.column(rows)]
        timers: NDArray[np.int64] = rows.view(np.int64)[np.arange(len(rows)), words]
        return timers

    @cached_property
    def _timer_words(self) -> NDArray[np.intp]:
        timers = (self.locals[state.index]["seconds"].cell for state in self.table.states)
        return np.array([timer.offset // WORD for timer in timers])

    def memory(self, state: int, owner: str, block: BlockSpec) -> list[Cell]:
        keys = (f"memory {owner} {block.name}.{field.name}" for field in block.fields)
        return [self.locals[state][key].cell for key in keys]

    def _add(self, name: str, kind: FieldType, default: Value | None = None) -> Cell:
        name = f"layer_{self.table.index}_{name}"
        if name not in self._record.cells:
            self.cells.append(self._record.add(name, kind, default))
        return self._record.cells[name]

    def _switching(self) -> Usage:
        """All that can run after the layer has chosen a transition."""
        usage = Usage().add_terms(term for t in self.table.transitions for term in t.do)
        for state in self.table.states:
            usage.add_uses(state.uses, ("exit",)).add_terms(state.on_exit)
            if self.table.same_tick:
                usage.add_uses(state.uses, ("enter",)).add_terms(state.on_enter)
        return usage

    def _place_locals(self) -> None:
        self.locals[ROOT] = {
            key: Local(self._add(f"root_{number}", kind, on_entry), on_entry)
            for number, (key, _, kind, on_entry) in enumerate(self._wanted_by_root())
        }
        taken: dict[int, Counter[str]] = {ROOT: Counter()}
        for state in self.table.states:
            counts = taken[state.index] = taken[state.parent].copy()
            placed = self.locals[state.index] = {}
            for key, pool, kind, on_entry in self._wanted_by(state):
                placed[key] = Local(self._add(f"{pool}_{counts[pool]}", kind), on_entry)
                counts[pool] += 1

    def _wanted_by_root(self) -> Iterator[_Wanted]:
        leaving = [self.table.transitions[index] for index in self.table.root_transitions]
        usage = Usage().add_uses(self.table.evaluators)
        for transition in leaving:
            usage.add_transition(transition)
        if usage.reads_clock or any(transition.windows for transition in leaving):
            yield _Wanted("seconds", "time", INT)
        yield from _memory(self.table.evaluators)
        yield from self._delays(self.table.root_transitions)

    def _wanted_by(self, state: StateRow) -> Iterator[_Wanted]:
        usage = Usage().add_state(state)
        if self.table.kind == "machine" and not state.children:
            yield _Wanted("seconds", "leaf_time", INT)
        elif self.table.kind == "tree" or state.duration or usage.reads_clock:
            yield _Wanted("seconds", "time", INT)
        if usage.takes(Need.PROGRESS):
            yield _Wanted("progress", "progress", FLOAT, 0.0)
        for name in owner_names(state.uses)[1 if state.logic else 0 :]:
            yield _Wanted(f"task {name}", "task", INT8)
        if state.is_link:
            yield _Wanted("link", "task", INT8)
        yield from _memory(state.uses)
        yield from self._delays(state.transitions)

    def _delays(self, transitions: Sequence[int]) -> Iterator[_Wanted]:
        """A delay's cell is 0 until it is armed, and then 1 + the flicks that remain."""
        for transition in (self.table.transitions[index] for index in transitions):
            if transition.delay is not None:
                yield _Wanted(f"delay {transition.id}", "delay", INT)


def owner_names(uses: Sequence[Use]) -> list[str]:
    """A name for each use that tells it from its siblings: "wait", "wait#2"."""
    seen: Counter[str] = Counter()
    names = []
    for name in (use.logic.name for use in uses):
        seen[name] += 1
        names.append(name if seen[name] == 1 else f"{name}#{seen[name]}")
    return names


def _memory(uses: Sequence[Use]) -> Iterator[_Wanted]:
    for owner, use in zip(owner_names(uses), uses, strict=True):
        for block in Usage().add_uses([use]).blocks(Need.MEMORY):
            for field in block.fields:
                kind = FieldType(field.type.scalar, field.type.length)
                pool = kind.scalar if kind.length is None else f"{kind.scalar}x{kind.length}"
                yield _Wanted(
                    f"memory {owner} {block.name}.{field.name}", pool, kind, field.default
                )


def _initial_leaf(table: LayerTable) -> int:
    state = table.states[table.initial]
    while state.initial is not None:
        state = table.states[state.initial]
    return state.index
