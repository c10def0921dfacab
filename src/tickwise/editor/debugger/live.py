"""The debugger of a running game."""

import sys
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from time import monotonic
from typing import Self

from tickwise.api.tools import Probe, executor_of
from tickwise.api.watching import Watcher
from tickwise.api.world import World
from tickwise.editor.channel import Channel, RefusalError
from tickwise.editor.debugger.control import Control
from tickwise.editor.debugger.digests import Digests
from tickwise.editor.debugger.editors import Editors
from tickwise.editor.debugger.processes import Processes
from tickwise.editor.debugger.remote import Remote
from tickwise.editor.debugger.viewer import opening_population, whole
from tickwise.editor.server import Server
from tickwise.editor.view import Json
from tickwise.persist import logic_files

# Long enough for a page to be loaded again.
_ABSENCE_SECONDS = 3.0
# After more jumps in time than this between two surveys, a comparison starts again.
_JUMPS_KEPT = 256


class Debugger:
    """Made by `world.debug`. Its methods are for the game's thread, between ticks."""

    def __init__(self, world: World, logic: object = None, port: int | None = None) -> None:
        self._world = world
        self._session = session = _GameControl(world, logic)
        editors = Editors(session.locate, session.note_save)
        channels = {"debugger": session.channel, "editor": editors, "processes": session.processes}
        try:
            self._server = Server(channels, port)
        except BaseException:
            session.close()
            raise
        self.url = f"{self._server.url}?debug"
        Probe(world).attach(self)

    @property
    def paused(self) -> bool:
        """Whether the next `world.tick()` will only serve the page."""
        return self._session.is_paused

    @property
    def pages(self) -> int:
        """How many browser pages show it."""
        return self._session.channel.pages

    def pause(self) -> None:
        self._session.pause()

    def resume(self) -> None:
        self._session.resume()

    def step(self) -> None:
        """Let one tick run, and then pause."""
        self._session.step()

    def finish(self, reason: str) -> None:
        """Pause, and refuse to resume or step until the world goes back. The page says why."""
        self._session.finish(reason)

    def follow(self, url: str, name: str | None = None) -> None:
        """Show another process in the page too, and compare the two. `url` is its debugger's."""
        self._session.processes.follow(Remote(url), name)

    def confirm(self, tick: int) -> None:
        """Compare only up to `tick` with other processes, since later ticks rest on guesses."""
        self._session.confirmed = whole(tick, "tick")

    def serve(self) -> None:
        """Answer the page without ticking. A game that stops calling `tick` calls this instead."""
        Probe(self._world).require_idle("serve the debugger")
        self._session.serve()

    def close(self) -> None:
        """Detach. The world runs on, as if it had never been debugged."""
        if self._world.debugger is self:
            Probe(self._world).attach(None)
            self._session.close()
            self._session.processes.hang_up()
            self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


class _GameControl(Control):
    """A game also follows its files, and goes on by itself once its pages have left."""

    def __init__(self, world: World, logic: object) -> None:
        observers = Probe(world).observers
        found = next((each for each in observers if isinstance(each, Watcher)), None)
        self._watcher = found or world.watch(logic, fallback="initial", on_message=self._hear)
        self._owns_watcher = found is None
        super().__init__(world)
        self._logic = logic
        self._is_saved = False
        # When a page was last known to be there. None until one has come, and once it has left.
        self._attended: float | None = None
        self.confirmed: int | None = None
        self._rewritten: deque[int] = deque(maxlen=_JUMPS_KEPT)
        digests = Digests(self, self._rewritten).methods
        self.processes = Processes(digests)
        self.channel = Channel(self.methods | digests | {"relay": self.processes.relay})

    def close(self) -> None:
        super().close()
        if self._owns_watcher:
            self._watcher.close()

    def serve(self) -> None:
        if self._jobs.pending:
            if self._attended is None:
                self._breakpoints.activate(True)
            self._attended = monotonic()
            self._jobs.run_pending()
        elif self._attended is not None and not self.channel.pages:
            self._notice_absence(self._attended)
        if self._is_saved:
            self._is_saved = False
            self._watcher.poll()
        elif self.is_paused:
            self._watcher.before_tick()

    def status(self) -> Json:
        populations = self._world.populations.items()
        return super().status() | {
            "editable": [name for name, each in populations if each.graph.file],
            "confirmed": self.confirmed,
        }

    def jumped(self) -> None:
        super().jumped()
        self._rewritten.append(min(self._probe.driver.replayed, default=self._world.ticks + 1))

    def locate(self, name: str) -> tuple[Path, Callable[[], object]]:
        def find(world: World) -> tuple[Path, Callable[[], object]]:
            population = world.population(name or opening_population(world))
            path = Path(population.graph.file).absolute()
            if not path.is_file():
                raise RefusalError(f"{population.name} was not loaded from a file")
            if self._logic is not None:
                return path, lambda: self._logic
            found = logic_files.sources_of(population.graph, executor_of(population).layout)
            left_out = logic_files.left_out_of(population.graph, found)
            return path, partial(logic_files.without, left_out, found)

        return self.call(find)

    def note_save(self) -> None:
        self._is_saved = True

    def _notice_absence(self, since: float) -> None:
        """Nobody is left to resume the game or to let go of its intents."""
        if monotonic() - since > _ABSENCE_SECONDS:
            self._attended = None
            self._breakpoints.activate(False)
            self._overrides.clear()
            self._viewer.forget()
            self._ending = ""
            self.resume()

    def _hear(self, text: str) -> None:
        print(text, file=sys.stderr)
        self._tell(text, text.endswith("The old graph runs on."))
