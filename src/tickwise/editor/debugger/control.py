"""What a page may do to a running world: pause it, break, rewind and give it input."""

from collections.abc import Callable
from functools import partial, wraps
from time import perf_counter
from typing import Any, TypeVar

from tickwise.api.tools import Probe
from tickwise.api.world import World
from tickwise.editor.channel import RefusalError
from tickwise.editor.debugger.breakpoints import Breakpoint, Breakpoints
from tickwise.editor.debugger.jobs import JobQueue
from tickwise.editor.debugger.overrides import Overrides
from tickwise.editor.debugger.throttle import Throttle
from tickwise.editor.debugger.viewer import Viewer, find_actor, read_ref, whole
from tickwise.editor.view import Json

_Result = TypeVar("_Result")


class Control:
    """Stands in for the world's tick. Requests are served after a tick and its listeners, so
    whether the next one will run is known before the game prepares its input.
    """

    def __init__(self, world: World) -> None:
        self._world, self._probe = world, Probe(world)
        self.is_paused = False
        # The ticks left before it pauses again, or 0 if it is to run on.
        self._steps = 0
        self._jobs, self._throttle = JobQueue(), Throttle()
        self._overrides = Overrides(partial(find_actor, world))
        # The last tick that ran, which tells a rewind from a replay or a reload.
        self._reached = world.ticks
        self._breakpoints, self._viewer = Breakpoints(world, self._stop_at), Viewer(self)
        self._hit: Json | None = None
        self._notice: Json | None = None
        # Why the game cannot go on, and what became of the last stop at a breakpoint.
        self._ending = self._note = ""
        self._stops = self._jumps = self._notices = 0
        commands = (
            self.pause, self.resume, self.step, self.rewind, self.signal, self.hold, self.release,
            self.send, *self._breakpoints.commands,
        )  # fmt: skip
        self.methods = self._viewer.methods | {
            each.__name__: self._queued(each) for each in commands
        }
        self._probe.observers.append(self)
        self._probe.intercept_ticks(self._tick)

    def close(self) -> None:
        self._jobs.close()
        self._probe.intercept_ticks(None)
        self._probe.observers.remove(self)
        self._breakpoints.activate(False)
        self.is_paused = False

    def serve(self) -> None:
        self._jobs.run_pending()

    def call(self, job: Callable[[World], _Result], tick: int | None = None) -> _Result:
        return self._jobs.call(lambda: job(self._world))

    def status(self) -> Json:
        world = self._world
        return {
            "mode": "live",
            "hz": float(world.hz),
            "oldest": world.oldest_tick,
            "newest": world.ticks,
            "epoch": self._jumps,
            "paused": self.is_paused,
            "hit": self._hit,
            "over": bool(self._ending),
            "note": self._ending or self._note,
            "notice": self._notice,
            "breakpoints": [each.view() for each in self._breakpoints],
            "overrides": self._overrides.view(),
            "editable": [],
            # Before the first tick, setting up is all that there is to see.
            "setup": 0 if world.ticks else Probe(world).simulation.tick_state.next_id,
        }

    def rest(self, work: float) -> float:
        return self._throttle.rest(work)

    def pause(self) -> None:
        self.is_paused, self._steps = True, 0

    def resume(self) -> None:
        self._run(0)

    def step(self) -> None:
        self._run(self._steps + 1)

    def finish(self, reason: str) -> None:
        self.pause()
        self._ending = reason

    def rewind(self, tick: int) -> None:
        self._world.rewind(whole(tick, "tick"))
        self.pause()
        self._note = ""

    def signal(self, actor: str | int, name: str) -> None:
        self._overrides.raise_signal(read_ref(self._world, actor), str(name))

    def hold(self, actor: str | int, name: str, value: str) -> None:
        self._overrides.hold(read_ref(self._world, actor), str(name), str(value))

    def release(self, actor: str | int, name: str) -> None:
        self._overrides.release(read_ref(self._world, actor), str(name))

    def send(self, actor: str | int, name: str, values: dict[str, str]) -> None:
        self._overrides.send(read_ref(self._world, actor), str(name), values)

    def before_tick(self) -> None:
        self._overrides.apply()

    def after_tick(self) -> None:
        self._reached = self._world.ticks
        if self._steps:
            self._steps -= 1
            self.is_paused = not self._steps
        if self._breakpoints.tested:
            self._breakpoints.test()

    def jumped(self) -> None:
        self._jumps += 1
        self._viewer.forget()
        self._breakpoints.follow_jump()
        if self._world.ticks < self._reached:
            self._overrides.withdraw()
        self._reached = self._world.ticks
        self._ending = self._note = ""
        if hit := self._hit:
            self._hit = None
            self._note = (
                f"It stopped at {hit['label']} in tick {hit['tick']:,}. "
                "The program has rewound, restored or reloaded since then."
            )

    def _run(self, steps: int) -> None:
        if self._ending:
            raise RefusalError(self._ending)
        self.is_paused, self._steps, self._hit, self._note = False, steps, None, ""

    def _tick(self, flicks: int | None) -> None:
        self._probe.require_idle("tick")
        if not self.is_paused:
            began = perf_counter()
            try:
                self._probe.run_tick(flicks)
            finally:
                self._overrides.withdraw()
            self._throttle.ticking += perf_counter() - began
        self.serve()

    def _queued(self, command: Callable[..., None]) -> Callable[..., None]:
        @wraps(command)
        def ask(**arguments: Any) -> None:
            self._jobs.call(lambda: command(**arguments))

        return ask

    def _stop_at(self, met: Breakpoint, actor: int) -> None:
        met.hits += 1
        self.pause()
        if self._hit is None:
            self._stops += 1
            self._hit = met.hit_view(actor) | {"serial": self._stops}

    def _tell(self, text: str, is_failure: bool) -> None:
        self._notices += 1
        self._notice = {"serial": self._notices, "text": text, "failed": is_failure}
