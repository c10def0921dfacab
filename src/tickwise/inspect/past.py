"""One actor's rows in history."""

from typing import Any

from tickwise.codegen.library import stands_still
from tickwise.layout.row import SUSPENDED
from tickwise.sim.executor import Executor
from tickwise.sim.simulation import Simulation
from tickwise.storage.faults import Fault
from tickwise.storage.history import Frame, TickRecord, actor_after
from tickwise.storage.snapshot import row_of


class Past:
    """A row here is a NumPy record, indexed by the names of the layout's cells."""

    def __init__(self, simulation: Simulation, executor: Executor, actor: int) -> None:
        self.simulation = simulation
        self.executor = executor
        self.layout = executor.layout
        self.actor = actor
        self._place = list(simulation.executors).index(executor.name)
        self._starts: dict[int, Any] = {}

    @property
    def oldest(self) -> int:
        """The first tick that it holds."""
        return self.simulation.history.oldest

    def record(self, tick: int) -> TickRecord:
        return self.simulation.history.record(tick)

    def was_run(self, tick: int) -> bool:
        """False for the state that history starts from."""
        return bool(self.record(tick).flicks) or not self.record(tick).is_fixed

    def has_committed(self, tick: int) -> bool:
        """Whether the step ran for the actor, who was in the world, and no fault dropped it."""
        is_stepped = self.was_run(tick) and not stands_still(self.flags(tick))
        return is_stepped and not self.fault_after(tick)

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
        during = self.frame(tick)
        turnover = during.turnover if during else None
        if turnover and (place := row_of(turnover.died, self.actor)) is not None:
            return self.as_row(turnover.last_rows[place])
        alone = actor_after(self.layout, during, self.frame(tick + 1), self.actor)
        assert alone
        return alone.records[0]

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
        return self.layout.records(data[None].copy())[0]

    def fault_after(self, tick: int) -> Fault | None:
        following = self.frame(tick + 1)
        return following.previous.faults.get(self.actor) if following else None
