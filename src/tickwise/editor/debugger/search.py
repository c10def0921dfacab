"""Breakpoints in a recording, whose stops are found by playing it."""

from collections.abc import Iterator
from time import perf_counter

from tickwise.api.recording import Recording
from tickwise.api.tools import Probe
from tickwise.api.world import World
from tickwise.editor.debugger.breakpoints import Breakpoint, Breakpoints
from tickwise.editor.view import Json

# A search forward answers after this long, so that the page can show how far it is, or give up.
_SLICE_SECONDS = 0.2
# A recording can only be played forward, so a search backward tries so many ticks at a time.
_STRETCH = 600


class StopSearch:
    """Each answer has the `hit`, if there is one, and the tick from which to search on."""

    def __init__(self, recording: Recording, verify: bool) -> None:
        self._recording, self._verify = recording, verify
        self.breakpoints = Breakpoints(World(), self._note)
        self._hit: Json | None = None
        # The take and the tick at which `_ahead` stands.
        self._place: tuple[int, int] | None = None
        self._ahead: Iterator[int] = iter(())

    def edit_in(self, world: World) -> None:
        """The breakpoints are about to change, and name what `world` has."""
        self._place = None
        self.breakpoints.move_to(world)

    def forward(self, take: int, tick: int) -> Json:
        if self._place != (take, tick):
            self._ahead = self._play(take, tick)
        self._place = self._hit = deadline = None
        reached = tick
        for reached in self._ahead:  # noqa: B007
            deadline = deadline or perf_counter() + _SLICE_SECONDS
            if self._hit or perf_counter() > deadline:
                break
        self._place = take, reached
        return {"hit": self._hit, "reached": reached}

    def backward(self, take: int, tick: int) -> Json:
        first = self._recording.takes[take].start
        start, latest = max(first, tick - 1 - _STRETCH), None
        self._place = self._hit = None
        for reached in self._play(take, start) if start < tick - 1 else ():
            latest, self._hit = self._hit or latest, None
            if reached >= tick - 1:
                break
        return {"hit": latest, "reached": start + 1 if start > first else first}

    def _play(self, take: int, tick: int) -> Iterator[int]:
        """Gives each later tick, once the breakpoints have been tested in it."""
        known = None
        for world in self._recording.follow(tick, take=take, verify=self._verify):
            if world is not known:
                known = world
                Probe(world).hear_playback()
                self.breakpoints.move_to(world)
            elif world.ticks > tick:
                self.breakpoints.test()
                yield (tick := world.ticks)
            else:
                self.breakpoints.follow_jump()

    def _note(self, met: Breakpoint, actor: int) -> None:
        self._hit = self._hit or met.hit_view(actor)
