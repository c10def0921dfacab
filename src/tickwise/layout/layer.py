"""The cells that one layer keeps in a row."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import chain
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.scripts import outline
from tickwise.catalog.specs import BlockSpec, Need
from tickwise.compiler import payloads
from tickwise.compiler.charts.structure import is_timer
from tickwise.compiler.lookup import span_of
from tickwise.compiler.pausing import Pausing
from tickwise.compiler.tables import ROOT, LayerTable, StateRow, TransitionRow
from tickwise.compiler.terms import BlockField, StateTime, Use
from tickwise.compiler.usage import Usage
from tickwise.compiler.walk import event_fields
from tickwise.data.fields import BOOL, FLOAT, INT, FieldType, Value
from tickwise.layout.cells import INT8, INT32, UINT8, WORD, Cell, Record
from tickwise.layout.chart import NO_STATE as NO_STATE
from tickwise.layout.chart import TIMER, ChartLayout, Region
from tickwise.layout.timers import Timers

# A machine's leaves share one timer, so one that is paused keeps its time under this key.
PAUSED_SECONDS = "paused seconds"
_Held = TypeVar("_Held")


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
    Those of ROOT last as long as the layer runs, and include "event Event.field" and the `timers`.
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
        top = Region(self.state, self.entering)
        is_chart = table.kind == "chart"
        self.chart = ChartLayout(table, self.usage, top, self._add) if is_chart else None
        # The same two for each region. Only a chart has more than one.
        self.regions = self.chart.regions if self.chart else [top]
        # The same two for each paused path, newest first.
        self.pausing = Pausing(table)
        self.paused = self._add_stack("paused", index_type, NO_STATE)
        self.paused_entering = self._add_stack("paused_entering", depth_type, 0)
        can_end = any(t.ends and t.target == ROOT for t in table.transitions)
        can_end = can_end or any(table.states[top].final for top in table.tops)
        self.status = self._add("status", INT8) if can_end else None
        has_hooks = Usage().add_uses(table.evaluators, ("enter", "exit")).callbacks
        self.started = self._add("started", BOOL) if has_hooks else None
        self.last_child = {
            state.index: self._add(f"last_{state.index}", index_type, NO_STATE)
            for state in table.states
            if state.select == "last" and state.children
        }
        # By state and key: how many of its runs or tries are over. They outlast the exit between
        # two runs, and any other exit clears them.
        self.runs: dict[tuple[int, str], Cell] = {
            (state.index, key): self._add(f"{key}_{state.index}", INT32)
            for state in table.states
            for key, most in (("repeat", state.repeat), ("retry", state.retry))
            if most > 1
        }
        # Signals raised while switching states, which the layer sees in the next tick.
        self.carried = {
            name: self._add(f"carried_{number}", BOOL)
            for number, name in enumerate([] if is_chart else sorted(self._switching().raised))
        }
        # By state: the fields of events that its `on_enter` reads.
        self.entry_fields = payloads.read_on_entry(table)
        self.locals: dict[int, dict[str, Local]] = {}
        self._timed = {term.state for term in self.usage.terms if isinstance(term, StateTime)}
        self._place_locals()
        self.timers = Timers(table, self._add_timer)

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

    def region_of(self, state: int) -> Region:
        chart = None if state == ROOT else self.chart
        return self.regions[chart.structure.region_of[state] if chart else 0]

    def tests_of(self, span: range) -> list[tuple[Cell, range]]:
        """Some state in `span`, which holds whole subtrees, is active if a cell is in its range."""
        if not self.chart:
            return [(self.state, span)]
        spans = [span_of(self.table, span.start)]
        while spans[-1].stop < span.stop:
            spans.append(span_of(self.table, spans[-1].stop))
        return [(self.region_of(each.start).state, each) for each in spans]

    def is_within(self, leaves: NDArray[Any], states: NDArray[Any]) -> NDArray[np.bool_]:
        """For each of `leaves`, whether it is its like in `states`, or lies below that."""
        found: NDArray[np.bool_] = (states <= leaves) & (leaves <= self._last_below[states])
        return found

    @cached_property
    def _last_below(self) -> NDArray[np.intp]:
        last = {above: state.index for state in self.table.states for above in state.chain}
        return np.array([last[state.index] for state in self.table.states])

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

    def event_cell(self, field: BlockField, delayed: TransitionRow | None = None) -> Cell:
        """Where a field of an event waits for states to be entered, or for a delay to run out."""
        return self.locals[ROOT][self._event_key(field, delayed)].cell

    def fired_fields(self, transition: TransitionRow) -> list[BlockField]:
        """The fields of its event that are read once a transition has fired."""
        handed = payloads.handed_on(transition, self.table, self.entry_fields)
        return list(dict.fromkeys((*event_fields(*transition.do), *handed)))

    def _event_key(self, field: BlockField, delayed: TransitionRow | None) -> str:
        key = f"event {field.block.name}.{field.name}"
        if delayed is None:
            return key
        source = delayed.sources[0]
        return f"{key} {delayed.id} {'' if source == ROOT else self.table.states[source].id}"

    def script_cell(self, state: int, owner: str, name: str) -> Cell:
        return self.locals[state][script_key(owner, name)].cell

    def _add(self, name: str, kind: FieldType, default: Value | None = None) -> Cell:
        name = f"layer_{self.table.index}_{name}"
        if name not in self._record.cells:
            self.cells.append(self._record.add(name, kind, default))
        return self._record.cells[name]

    def _add_timer(self, key: str) -> Cell:
        own = self.locals[ROOT]
        own[key] = Local(self._add(f"root_{len(own)}", INT), 0)
        return own[key].cell

    def _add_stack(self, name: str, kind: FieldType, empty: int) -> Cell | None:
        length = self.pausing.capacity
        return (
            self._add(name, FieldType(kind.scalar, length), (empty,) * length) if length else None
        )

    def _switching(self) -> Usage:
        """All that can run after the layer has chosen a transition."""
        usage = Usage().add_terms(term for t in self.table.transitions for term in t.do)
        for state in self.table.states:
            usage.add_uses(state.uses, ("exit", "pause", "resume"))
            usage.add_terms((*state.on_exit, *state.on_pause, *state.on_resume))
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
            if self.chart and self.chart.structure.is_parallel(state.parent):
                # It is active beside its earlier siblings, and all that is in them.
                for earlier in range(state.parent, state.index):
                    counts |= taken[earlier]
            placed = self.locals[state.index] = {}
            for key, pool, kind, on_entry in self._wanted_by(state):
                pool = pool if pool == "leaf_time" else self._apart(state.index) + pool
                placed[key] = Local(self._add(f"{pool}_{counts[pool]}", kind), on_entry)
                counts[pool] += 1

    def _apart(self, state: int) -> str:
        """Sets the pools of a state apart from those of the states that may be paused under it."""
        if state not in self.pausing.covering:
            return ""
        return f"state_{state}_" if state in self.pausing.pausable else "covering_"

    def _wanted_by_root(self) -> Iterator[_Wanted]:
        leaving = [self.table.transitions[index] for index in self.table.root_transitions]
        usage = Usage().add_uses(self.table.evaluators).add_terms(self.table.on_update)
        for transition in leaving:
            usage.add_transition(transition)
        if usage.reads_clock or any(transition.windows for transition in leaving):
            yield _Wanted("seconds", "time", INT)
        yield from _memory(self.table.evaluators)
        yield from self._delays(self.table.root_transitions)
        yield from self._event_fields()

    def _event_fields(self) -> Iterator[_Wanted]:
        delayed = (t for t in self.table.transitions if t.enabled and t.delay)
        kept = {self._event_key(f, t): f for t in delayed for f in self.fired_fields(t)}
        kept |= {self._event_key(f, None): f for f in chain(*self.entry_fields.values())}
        if self.chart:
            kept = {self._event_key(field, None): field for field in self.chart.event_fields}
        for key, field in kept.items():
            defaults = {each.name: each.default for each in field.block.fields}
            yield _Wanted(key, "event", field.type, defaults[field.name])

    def _wanted_by(self, state: StateRow) -> Iterator[_Wanted]:
        usage = Usage().add_state(state)
        if self.table.kind == "machine" and not state.children:
            yield _Wanted("seconds", "leaf_time", INT)
            if state.index in self.pausing.pausable:
                yield _Wanted(PAUSED_SECONDS, "time", INT)
        elif (
            self.table.kind == "tree"
            or state.duration
            or usage.reads_clock
            or state.index in self._timed
            or self._is_timed_in_chart(state)
        ):
            yield _Wanted("seconds", "time", INT)
        if state.progress_setters:
            yield _Wanted("progress", "progress", FLOAT, 0.0)
        for name in owner_names(state.uses)[1 if state.logic else 0 :]:
            yield _Wanted(f"task {name}", "task", INT8)
        if state.is_link:
            yield _Wanted("link", "task", INT8)
        yield from _memory(state.uses)
        yield from self._delays(state.transitions)

    def _is_timed_in_chart(self, state: StateRow) -> bool:
        if not self.chart or state.history:
            return False
        rows = [self.table.transitions[index] for index in state.transitions]
        histories = (self.table.states[at] for at in state.children)
        parts = [part for row in rows for part in (row.condition, *row.do)]
        parts += (part for each in histories if each.history for part in each.on_initial)
        is_end = state.parallel or not state.children
        return is_end or any(row.windows for row in rows) or Usage().add_terms(parts).reads_clock

    def _delays(self, transitions: Sequence[int]) -> Iterator[_Wanted]:
        """A delay's cell is 0 until it is armed, and then 1 + the flicks that remain."""
        for transition in (self.table.transitions[index] for index in transitions):
            if transition.delay is not None:
                yield _Wanted(f"delay {transition.id}", "delay", INT)
            elif self.chart and is_timer(transition):
                yield _Wanted(TIMER + transition.id, "task", INT8)


def in_use(values: Mapping[str, _Held], is_paused: bool) -> dict[str, _Held]:
    """A state's values by key, with "seconds" where it is while the state is paused, or is not."""
    found = dict(values)
    kept = found.pop(PAUSED_SECONDS, None)
    return found | {"seconds": kept} if kept and is_paused else found


def script_key(owner: str, name: str) -> str:
    """The key of a field of a script's memory."""
    return f"memory {owner} {outline.MEMORY}.{name}"


def script_owner(key: str) -> str:
    """The name of the script whose memory has this key, if any does."""
    owner, _, field = key.removeprefix("memory ").rpartition(" ")
    return owner if field.startswith(f"{outline.MEMORY}.") else ""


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
                kind, pool = field.type.pooled, field.type.pool
                yield _Wanted(
                    f"memory {owner} {block.name}.{field.name}", pool, kind, field.default
                )


def _initial_leaf(table: LayerTable) -> int:
    state = table.states[table.initial]
    while state.initial is not None:
        state = table.states[state.initial]
    return state.index
