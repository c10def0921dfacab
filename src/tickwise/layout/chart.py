"""The cells that a chart keeps beside those of any layer: regions, history and waiting events."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple

from tickwise.compiler import terms
from tickwise.compiler.charts.structure import Structure
from tickwise.compiler.charts.triggers import Triggers
from tickwise.compiler.tables import ROOT, LayerTable, StateRow
from tickwise.compiler.usage import Usage
from tickwise.compiler.walk import event_fields
from tickwise.data.fields import INT, FieldType, Value
from tickwise.layout.cells import INT32, UINT8, Cell

NO_STATE = -1
# How many events can be deferred at once, how many sent and not yet due, and how many raised.
MAX_DEFERRED = 16
MAX_DELAYED = 16
MAX_RAISED = 256
# How many steps can follow from one event or signal, or from a tick's timers together.
MAX_STEPS = 10_000
# How many of the last steps before that limit are kept, to name the loop.
RECENT_STEPS = 64
# The journal is emptied before a step once the chart has written this many notes in a tick.
NOTES_AT_A_TIME = 32
# Values of `waiting`: some regions have states to enter, or the chart has not begun.
SOME_WAIT, NOT_BEGUN = 1, 2
# Values of a timer's cell, which is 0 until then: it was tested in this tick, or it has fired.
TRIED, SPENT = 1, 2
# Keys in a schema. The id of a region's head follows the first two.
REGION, ENTERING, HISTORY, TIMER = "region ", "entering ", "history ", "timer "
WAITING = "waiting"
DEFERRED, DELAYED = "deferred", ("delayed", "delayed ids", "delayed left")


class Region(NamedTuple):
    """Its deepest active state or NO_STATE, and 1 + the depth from which states wait, or 0."""

    state: Cell
    entering: Cell


class ChartLayout:
    """`add` makes a cell of the layer. `values` has the cells by their keys in a schema.

    A queue holds numbers of `triggers`, oldest first and then zeros.
    """

    def __init__(
        self,
        table: LayerTable,
        usage: Usage,
        top: Region,
        add: Callable[[str, FieldType, Value | None], Cell],
    ) -> None:
        self.structure = structure = Structure(table)
        self.triggers = Triggers(table)
        self.values: dict[str, Cell] = {}
        self._add_cell = add
        self.waiting = self._add(WAITING, UINT8, NOT_BEGUN)
        first = structure.by_default(structure.entries(ROOT))
        ends = {structure.region_of[state.index]: state.index for state in first}
        top.state.default = ends[0]
        self.regions = [top]
        for region, head in list(enumerate(structure.heads))[1:]:
            state, end = table.states[head], ends.get(region, NO_STATE)
            entering = 0 if end == NO_STATE else state.depth + 1
            self.regions.append(
                Region(
                    self._add(REGION + state.id, top.state.type, end),
                    self._add(ENTERING + state.id, top.entering.type, entering),
                )
            )
        # By history and then by region: where that was when the parent last exited. A shallow
        # one has the child, or the parent itself if that is parallel.
        self.histories = {
            history.index: {
                region: self._add(key, top.state.type, NO_STATE)
                for region, key in self._history_keys(history)
            }
            for history in structure.histories
        }
        self.event_fields = event_fields(*usage.terms)
        self.deferred: Cell | None = None
        # The fields of the deferred events, at the same places.
        self.deferred_fields: dict[terms.BlockField, Cell] = {}
        if patterns := {pattern for state in table.states for pattern in state.defer}:
            self.deferred = self._add(DEFERRED, replace(INT32, length=MAX_DEFERRED))
            for field in (f for f in self.event_fields if patterns & {f.block.name, "*"}):
                key = f"event {field.block.name}.{field.name} {DEFERRED}"
                kind = replace(field.type, length=MAX_DEFERRED)
                self.deferred_fields[field] = self._add(key, kind)
        # The events that were sent, the numbers of their ids, and the flicks until each is due.
        self.delayed: tuple[Cell, ...] = ()
        if any(isinstance(term, terms.Send) for term in usage.terms):
            kinds = (replace(kind, length=MAX_DELAYED) for kind in (INT32, INT32, INT))
            self.delayed = tuple(map(self._add, DELAYED, kinds))

    @property
    def most_notes(self) -> int:
        """The most that a tick can write for listeners before the journal is emptied."""
        return NOTES_AT_A_TIME + 3 * len(self.structure.table.states)

    def _history_keys(self, history: StateRow) -> Iterator[tuple[int, str]]:
        structure = self.structure
        own, *inner = structure.remembered(history)
        yield own, HISTORY + history.id
        for region in inner:
            head = structure.table.states[structure.heads[region]]
            yield region, f"{HISTORY}{history.id} {head.id}"

    def _add(self, key: str, kind: FieldType, default: Value | None = None) -> Cell:
        self.values[key] = self._add_cell(f"chart_{len(self.values)}", kind, default)
        return self.values[key]
