"""Play in the editor: the debugger on a world of one actor, which follows the edits."""

import contextlib
import logging
import threading
import time
from collections.abc import Callable
from functools import partial
from typing import Any

from tickwise.api import reloading
from tickwise.api.errors import TickError
from tickwise.api.tools import Probe, executor_of
from tickwise.api.world import World
from tickwise.catalog import Catalog
from tickwise.compiler.graph import Graph
from tickwise.compiler.standalone import fitting_operators, spawned_graphs
from tickwise.compiler.tables import Role
from tickwise.data.errors import TickwiseError
from tickwise.editor.channel import Channel, RefusalError, call
from tickwise.editor.debugger.control import Control
from tickwise.editor.debugger.overrides import typed
from tickwise.editor.view import Json
from tickwise.inspect.references import ActorRef
from tickwise.inspect.track import WINDOW

# Gives the graph as it is in the editor, or None while it has errors, and its logic.
Latest = Callable[[], tuple[Graph | None, Catalog]]

_KEY = "actor"
_NAP_SECONDS = 0.005
_REQUESTS = (
    "chart", "look", "moment", "why", "pause", "resume", "step", "rewind", "signal", "hold",
    "release", "send", "add_breakpoint", "remove_breakpoint", "enable_breakpoint",
    "set_condition", "assign", "restart",
)  # fmt: skip


class Player:
    """Answers the debugger's requests on `channel`, from `start` until `stop` or the last page."""

    def __init__(self, latest: Latest) -> None:
        self._latest = latest
        self._play: _Play | None = None
        requests: dict[str, Callable[..., object]] = {
            name: partial(self._ask, name) for name in _REQUESTS
        }
        self.channel = Channel(requests | {"start": self.start, "stop": self.stop})

    def start(self) -> None:
        self.stop()
        self._play = play = _Play(self._latest)

        def run() -> None:
            try:
                play.run(lambda: self._play is play and self.channel.pages > 0)
            except Exception:
                logging.getLogger("tickwise.editor").exception("playing failed")
            finally:
                play.close()
                if self._play is play:
                    self._play = None

        # It is never joined, since the user's logic may not return.
        threading.Thread(target=run, name="tickwise-play", daemon=True).start()

    def stop(self) -> None:
        self._play = None

    def _ask(self, method: str, /, **params: object) -> object:
        if (play := self._play) is None:
            raise RefusalError("Nothing is playing.", stopped=True)
        return call(play.methods[method], method, **params)


class _Play(Control):
    def __init__(self, latest: Latest) -> None:
        self._latest = latest
        self._tried = graph, catalog = latest()
        if graph is None:
            raise RefusalError("The graph has errors. Correct them, and then play it.")
        self._catalog = catalog
        # As they were typed, so that they outlast a change of type.
        self._parameters: dict[str, str] = {}
        self._left_out: list[str] = []
        world = World(history=WINDOW)
        operators = self._operators(graph, catalog)
        self._population = world.add(graph, operators, allow_unconsumed=True)
        self._ref = ActorRef.of(self._spawn(), _KEY)
        super().__init__(world)
        self._add_spawned()
        self.methods |= {each.__name__: self._queued(each) for each in (self.assign, self.restart)}

    def run(self, is_wanted: Callable[[], bool]) -> None:
        due = time.monotonic()
        while is_wanted():
            self._follow_edits()
            self.serve()
            if self.is_paused or (now := time.monotonic()) < due:
                time.sleep(_NAP_SECONDS)
                continue
            # Time lost in a pause or a slow tick is not made up.
            due = max(due + 1 / self._world.hz, now)
            try:
                self._world.tick()
            except TickError:
                self.finish("A fault has stopped the actor. Correct it, rewind, or restart.")

    def status(self) -> Json:
        play = {"isBehind": self._tried[0] is None, "leftOut": self._left_out}
        return super().status() | {"play": play}

    def assign(self, name: str, value: str) -> None:
        """Sets a context field, or restarts the actor with another value for a parameter."""
        variable = executor_of(self._population).layout.variables.get(str(name))
        if variable is None or variable.role not in (Role.CONTEXT, Role.PARAMETER):
            raise RefusalError(f'there is no context field or parameter "{name}"')
        given = typed(variable.type, name, str(value))
        if variable.role is Role.PARAMETER:
            self._parameters[name] = str(value)
            self.restart()
        else:
            setattr(self._overrides.actor(self._ref).context, name, given)
            self._show_change()

    def restart(self) -> None:
        """A new actor takes the key, and with it the breakpoints and the held intents."""
        for actor in [one for each in self._world.populations.values() for one in each]:
            # Its exits may fault, and it leaves all the same.
            with contextlib.suppress(TickError):
                actor.despawn()
        self._spawn()
        self._ending = ""
        self._show_change()

    def _show_change(self) -> None:
        """The page shows only what a tick has committed."""
        if self.is_paused and not self._ending:
            self.step()

    def _spawn(self) -> int:
        values: dict[str, Any] = {}
        for name, each in executor_of(self._population).layout.variables.items():
            if each.required:
                values[name] = each.type.present(each.type.blank)
            if each.role is Role.PARAMETER and name in self._parameters:
                with contextlib.suppress(RefusalError):
                    values[name] = typed(each.type, name, self._parameters[name])
        return self._population.spawn(_KEY, **values).id

    def _operators(self, graph: Graph, catalog: Catalog) -> list[object]:
        self._left_out = []
        return [each.target for each in fitting_operators(graph, catalog, self._left_out.append)]

    def _add_spawned(self) -> None:
        graphs = [each.graph for each in self._world.populations.values()]
        for graph in spawned_graphs(graphs, self._catalog):
            operators = fitting_operators(graph, self._catalog, lambda _: None)
            self._world.add(graph, [each.target for each in operators], allow_unconsumed=True)

    def _follow_edits(self) -> None:
        graph, catalog = latest = self._latest()
        if graph is self._tried[0]:
            return
        self._tried = latest
        if graph is None:
            return
        driver, name = Probe(self._world).driver, self._population.name
        self._notice = None
        if catalog is self._catalog and reloading.adopt_texts(driver, {name: graph}):
            self._jumps += 1
            return
        try:
            self._population.reload(graph, self._operators(graph, catalog), fallback="initial")
            self._catalog = catalog
            self._add_spawned()
        except TickwiseError as error:
            self._tell(f"{error}\nStop, and play again.", is_failure=True)
            return
        for actor in self._population:
            actor.recover()
