"""The debugger of a recording."""

import threading
from collections.abc import Callable
from functools import lru_cache, partial
from typing import Self, TypeVar
from urllib.parse import urlencode

from tickwise.api.actor import Actor
from tickwise.api.recording import Recording
from tickwise.api.world import World
from tickwise.editor.channel import Channel, call
from tickwise.editor.debugger.digests import Digests
from tickwise.editor.debugger.pacing import affordable_history
from tickwise.editor.debugger.search import StopSearch
from tickwise.editor.debugger.viewer import Viewer, whole
from tickwise.editor.server import Server
from tickwise.editor.view import Json

_Result = TypeVar("_Result")
# Opens the recording so that its worlds keep this many ticks of history.
Opener = Callable[[int], Recording]


class _Take:
    """One take of a recording. The stretch around the wanted tick is played into history."""

    def __init__(
        self, recording: Recording, number: int, length: int, verify: bool, search: StopSearch
    ) -> None:
        self._recording, self._number, self._length = recording, number, length
        self._ticks, self._count = recording.takes[number], len(recording.takes)
        self._seek = partial(recording.seek, take=number, verify=verify)
        self._world: World | None = None
        self.viewer, self._search = Viewer(self), search
        self.methods = self.viewer.methods | Digests(self).methods | {"find_stop": self.find_stop}
        for command in search.breakpoints.commands:
            self.methods[command.__name__] = partial(self._edit_breakpoints, command)

    def find_stop(self, tick: int, backward: bool = False) -> Json:
        """The nearest stop at a breakpoint after `tick`, or before it."""
        tick = min(max(whole(tick, "tick"), self._ticks[0]), self._ticks[-1])
        return (self._search.backward if backward else self._search.forward)(self._number, tick)

    def _edit_breakpoints(self, command: Callable[..., None], /, **params: object) -> None:
        self._search.edit_in(self._world or self.call(lambda world: world))
        call(command, command.__name__, **params)

    def call(self, job: Callable[[World], _Result], tick: int | None = None) -> _Result:
        first, last = self._ticks[0], self._ticks[-1]
        tick, world = last if tick is None else min(max(tick, first), last), self._world
        if world is None or not self._explains(world, tick):
            self.viewer.forget()
            world = self._seek(min(tick + self._length // 2, last))
            while not self._explains(world, tick) and world.ticks > tick:
                # History starts at a reload, so play up to that instead.
                world = self._seek(max(tick, min(world.oldest_tick, world.ticks - 1)))
            self._world = world
        return job(world)

    def status(self) -> Json:
        own = {"epoch": self._number, "take": self._number, "takes": self._count}
        listed = {"breakpoints": [each.view(is_live=False) for each in self._search.breakpoints]}
        return recorded_status("recording", self._recording.hz, self._ticks) | own | listed

    def rest(self, work: float) -> float:
        return 0.0

    def _explains(self, world: World, tick: int) -> bool:
        return (
            world.oldest_tick < tick <= world.ticks or tick == world.oldest_tick == self._ticks[0]
        )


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
        brief = open_recording(1)
        sample, search = brief.seek(tick, verify=verify), StopSearch(brief, verify)
        start, length = sample.ticks, affordable_history(sample)
        recording = open_recording(length)
        self._takes = takes = recording.takes
        holding = [number for number, ticks in enumerate(takes) if start in ticks]
        self._first_take = ([n for n in holding if start > takes[n].start] or holding)[-1]
        self._take = lru_cache(2)(
            partial(_Take, recording, length=length, verify=verify, search=search)
        )
        self._lock = threading.Lock()
        names = self._take(self._first_take).methods
        methods: dict[str, Callable[..., object]] = {
            name: partial(self._ask, name) for name in names
        }
        methods["takes"] = lambda: [[ticks[0], ticks[-1]] for ticks in takes]
        self._server = Server({"debugger": Channel(methods)}, port)
        shown = {"population": actor.population.name, "actor": actor.id} if actor else {}
        self.url = f"{self._server.url}?debug&{urlencode({'tick': start, **shown})}"

    def _ask(self, method: str, /, take: int | None = None, **params: object) -> object:
        number = (
            self._first_take if take is None else min(whole(take, "take"), len(self._takes) - 1)
        )
        with self._lock:
            return call(self._take(number).methods[method], method, **params)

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
