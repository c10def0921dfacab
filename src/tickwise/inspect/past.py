"""One actor's rows in history, and the ticks in which parts of them last changed."""

from collections.abc import Iterator
from typing import Any

from tickwise.codegen.library import stands_still
from tickwise.compiler.tables import Role
from tickwise.inspect.records import Origin
from tickwise.inspect.rerun import rerun
from tickwise.layout.cells import Cell
from tickwise.layout.layer import LayerLayout
from tickwise.layout.row import SUSPENDED
from tickwise.sim.executor import Executor
from tickwise.sim.simulation import Simulation
from tickwise.storage.faults import Fault
from tickwise.storage.history import Frame, TickRecord, Undo, actor_after, overwritten
from tickwise.storage.snapshot import row_of

# However long history is, an explanation looks no further back than this many ticks.
_FURTHEST = 3600


class Past:
    """A row here is a NumPy record, indexed by the names of the layout's cells."""

    def __init__(self, simulation: Simulation, executor: Executor, actor: int) -> None:
        self.simulation = simulation
        self.executor = executor
        self.layout = executor.layout
        self.actor = actor
        self._place = list(simulation.executors).index(executor.name)
        self._starts: dict[int, Any] = {}
        self._switches: dict[tuple[LayerLayout, int], int | None] = {}

    def record(self, tick: int) -> TickRecord:
        return self.simulation.history.record(tick)

    def was_run(self, tick: int) -> bool:
        """False for the state that history starts from."""
        return bool(self.record(tick).flicks) or not self.record(tick).is_fixed

    def frame(self, tick: int) -> Frame | None:
        """The population as `tick` began. For the next tick, that is the present."""
        if tick > self.simulation.ticks:
            store = self.executor.store
            store.settle(keep_columns=True)
            return store.frame(store.live)
        frames = self.record(tick).frames
        return frames[self._place] if self._place < len(frames) else None

    def start(self, tick: int) -> Any:
        """The row as `tick` began, or None if the actor was not in the world."""
        if tick not in self._starts:
            frame = self.frame(tick)
            row = row_of(frame.header.ids, self.actor) if frame else None
            self._starts[tick] = self.as_row(frame.rows[row]) if frame and row is not None else None
        return self._starts[tick]

    def after(self, tick: int) -> Any:
        """The row that `tick` committed, for an actor that was in the world then."""
        alone = actor_after(self.layout, self.frame(tick), self.frame(tick + 1), self.actor)
        assert alone
        return alone.records[0]

    def overwritten(self, frame: Frame) -> list[Undo]:
        return overwritten(frame, self.actor)

    def flags(self, tick: int) -> int:
        """The actor's flags as `tick` began, with its population's."""
        frame = self.frame(tick)
        held = SUSPENDED if frame and frame.header.suspended else 0
        return int(self.start(tick)[self.layout.flags.name]) | held

    def population_length(self, tick: int) -> int:
        """The flicks of `tick` after the population's time scale."""
        frame, flicks = self.frame(tick), self.record(tick).flicks
        scale = frame.header.time_scale if frame else 1.0
        return flicks if scale == 1.0 else round(flicks * scale)

    def length(self, tick: int) -> int:
        """The flicks of `tick` for this actor."""
        scale = float(self.start(tick)[self.layout.time_scale.name])
        return round(self.population_length(tick) * scale)

    def as_row(self, data: Any) -> Any:
        return data.copy().view(self.layout.dtype)[0]

    def fault_after(self, tick: int) -> Fault | None:
        following = self.frame(tick + 1)
        return following.previous.faults.get(self.actor) if following else None

    def entered_in(self, layer: LayerLayout, state: int, tick: int) -> int | None:
        """The tick that entered a state which `tick` began in."""
        for earlier, before, _ in self._back_from(tick):
            if not is_entered(layer, state, before) or self._restarted(layer, state, earlier):
                return earlier if self.was_run(earlier) else None
        return None

    def switched_in(self, layer: LayerLayout, tick: int) -> int | None:
        """The last tick before `tick` in which a layer took a transition or selected a path."""
        found = None
        for earlier, before, after in self._back_from(tick):
            if (layer, earlier + 1) in self._switches:
                found = self._switches[layer, earlier + 1]
                break
            leaf = int(after[layer.state.name])
            if before[layer.state.name] != leaf or self._restarted(layer, leaf, earlier):
                found = earlier if self.was_run(earlier) else None
                break
        self._switches[layer, tick] = found
        return found

    def changed_in(self, cell: Cell, tick: int) -> int | None:
        """The last tick before `tick` that changed a cell which only ticks write."""
        ticks = self._back_from(tick)
        return next((t for t, before, after in ticks if differs(cell, before, after)), None)

    def origin(self, name: str, tick: int) -> Origin:
        """Where the value that a variable had as `tick` began came from."""
        variable, cell = self.layout.variables[name], self.layout.cells[name]
        if variable.role is Role.PARAMETER:
            return Origin(name, None, "spawn", "given at spawn")
        reached = tick
        for reached, before, after in self._back_from(tick):
            following = self.frame(reached + 1)
            is_context = variable.role is Role.CONTEXT
            committed = self.after(reached) if following and following.undo else after
            if differs(cell, committed if is_context else before, after):
                return Origin(
                    name, reached + 1, "game", f"set by the game before tick {reached + 1}"
                )
            if differs(cell, before, after):
                by = " or ".join(variable.producers)
                return Origin(name, reached, by, f"written in tick {reached} by {by}")
        if reached == 0 or (reached > self._oldest(tick) and self.start(reached - 1) is None):
            first = max(reached, 1)
            return Origin(name, first, "game", f"unchanged since its first tick, {first}")
        return Origin(name, None, None, f"unchanged since tick {reached} or earlier")

    def _oldest(self, tick: int) -> int:
        return max(self.simulation.history.oldest, tick - _FURTHEST)

    def _back_from(self, tick: int) -> Iterator[tuple[int, Any, Any]]:
        """Each earlier tick, last first, with the rows that it and the next one began with."""
        for earlier in range(tick - 1, self._oldest(tick) - 1, -1):
            if self.start(earlier) is None:
                return
            yield earlier, self.start(earlier), self.start(earlier + 1)

    def _restarted(self, layer: LayerLayout, state: int, tick: int) -> bool:
        """Whether `tick` left a state and made it active again, which sets its timer back."""
        if state < 0 or (timer := layer.cell(state, "seconds")) is None:
            return False
        before, after = (int(self.start(each)[timer.name]) for each in (tick, tick + 1))
        if before or after:
            return after < before
        if not self.was_run(tick) or stands_still(self.flags(tick)) or self.fault_after(tick):
            return False
        if self.length(tick):
            return True
        # No time passed, so only running the tick again can tell.
        wanted = ("exit", layer.table.index, state)
        sites = (report.site for report in rerun(self, tick).reports)
        return any((site.kind, site.layer, site.state) == wanted for site in sites)


def is_entered(layer: LayerLayout, state: int, row: Any) -> bool:
    """Whether a state is active in a row and no longer waits to be entered."""
    leaf, waiting = int(row[layer.state.name]), int(row[layer.entering.name])
    is_active = leaf >= 0 and state in layer.table.states[leaf].chain
    return is_active and (not waiting or layer.table.states[state].depth < waiting - 1)


def differs(cell: Cell, one: Any, other: Any) -> bool:
    """Compares bits, so that NaN equals itself."""
    return bool(one[cell.name].tobytes() != other[cell.name].tobytes())
