"""The debugger of a recording."""

import threading
from collections.abc import Callable
from typing import Self, TypeVar
from urllib.parse import urlencode

from tickwise.api.actor import Actor
from tickwise.api.recording import Recording
from tickwise.api.world import World
from tickwise.editor.channel import Channel
from tickwise.editor.debugger.pacing import affordable_history
from tickwise.editor.debugger.viewer import Viewer
from tickwise.editor.server import Server
from tickwise.editor.view import Json

_Result = TypeVar("_Result")
# Opens the recording so that its worlds keep this many ticks of history.
Opener = Callable[[int], Recording]


class Reel:
    """One take of a recording. The stretch around the wanted tick is played into history."""

    def __init__(self, open_recording: Opener, tick: int | None, verify: bool) -> None:
        sample = open_recording(1).seek(tick, verify=verify)
        self.start, self._length = sample.ticks, affordable_history(sample)
        self._recording, self._verify = open_recording(self._length), verify
        takes = self._recording.takes
        holding = [number for number, ticks in enumerate(takes) if self.start in ticks]
        self._take = ([n for n in holding if self.start > takes[n].start] or holding)[-1]
        self.ticks = takes[self._take]
        self.viewer = Viewer(self)
        self._lock = threading.Lock()
        self.world = self._played_past(self.start)

    def visit(self, job: Callable[[World], _Result], tick: int | None = None) -> _Result:
        tick = self.start if tick is None else min(max(tick, self.ticks[0]), self.ticks[-1])
        with self._lock:
            if not self._explains(self.world, tick):
                self.viewer.forget()
                self.world = self._played_past(tick)
            if not self._explains(self.world, tick):
                # A reload lies between, and history does not reach across one.
                self.world = self._played_to(tick)
            return job(self.world)

    def status(self) -> Json:
        return recorded_status("recording", self._recording.hz, self.ticks)

    def rest(self, work: float) -> float:
        return 0.0

    def _explains(self, world: World, tick: int) -> bool:
        return world.oldest_tick < tick <= world.ticks or tick == world.oldest_tick == self.ticks[0]

    def _played_past(self, tick: int) -> World:
        return self._played_to(min(tick + self._length // 2, self.ticks[-1]))

    def _played_to(self, tick: int) -> World:
        return self._recording.seek(tick, take=self._take, verify=self._verify)


class ReplayViewer:
    """Serves a recording at `url`, in the background, until it is closed.

    The page opens at `tick`, on `actor`, which may belong to any world of the recording.
    """

    def __init__(
        self,
        open_recording: Opener,
        tick: int | None = None,
        actor: Actor | None = None,
        *,
        verify: bool = True,
        port: int | None = None,
    ) -> None:
        reel = Reel(open_recording, tick, verify)
        self._server = Server({"debugger": Channel(reel.viewer.methods)}, port)
        shown = {"population": actor.population.name, "actor": actor.id} if actor else {}
        self.url = f"{self._server.url}?debug&{urlencode({'tick': reel.start, **shown})}"

    def close(self) -> None:
        self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def recorded_status(mode: str, hz: float, ticks: range) -> Json:
    return {
        "mode": mode,
        "hz": hz,
        "oldest": ticks[0],
        "newest": ticks[-1],
        "epoch": 0,
        "paused": True,
        "hit": None,
        "over": False,
        "note": "",
        "notice": None,
        "breakpoints": [],
        "overrides": [],
        "editable": [],
    }
