"""The questions that a page asks of a world, whether that is a game's or a recording's."""

import threading
from collections.abc import Callable, Sequence
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

from tickwise.api.population import Population
from tickwise.api.world import World
from tickwise.editor.channel import RefusalError
from tickwise.editor.debugger.census import Census, Search, census_after, census_view, name_of
from tickwise.editor.debugger.charts import chart_view, version_of
from tickwise.editor.debugger.lanes import timeline_view
from tickwise.editor.debugger.moments import moment_view
from tickwise.editor.debugger.tracks import Track, Tracker, fed_fields
from tickwise.editor.view import Json
from tickwise.inspect.assembly import chosen_tick, past_of, trace_of
from tickwise.inspect.past import Past
from tickwise.inspect.records import Trace

_Result = TypeVar("_Result")

# Gives an actor's tick and the window around it, without touching the world.
_Sight: TypeAlias = Callable[[], tuple[Trace, Track]]

_MOST_TRACKED = 4
_MOST_PLOTTED = 8


class Host(Protocol):
    """Where the world is."""

    def visit(self, job: Callable[[World], _Result], tick: int | None = None) -> _Result:
        """Run `job` where it is safe to, on a world whose history has `tick` if any does."""

    def status(self) -> Json:
        """Called inside `visit`. Equal answers mean that nothing has changed."""

    def rest(self, work: float) -> float:
        """The seconds that a page should wait after a look that took `work` seconds."""


class _Gathered(NamedTuple):
    view: Json
    census: Census | None = None
    sight: _Sight | None = None


class Viewer:
    """A visit only copies. The rest is done on the asker's thread, while a game runs on."""

    def __init__(self, host: Host) -> None:
        self._host = host
        # By population and actor, each with the actor's name. Askers take turns with them.
        self._trackers: dict[tuple[str, int], tuple[Tracker, str]] = {}
        self._turn = threading.Lock()
        self.methods: dict[str, Callable[..., object]] = {
            each.__name__: each for each in (self.chart, self.look, self.moment, self.why)
        }

    def forget(self) -> None:
        """History is not what it was."""
        self._trackers = {}

    def chart(self, population: str, tick: int | None = None) -> Json:
        executor = self._host.visit(
            lambda world: world.population(population)._executor, _tick(tick)
        )
        return chart_view(executor)

    def look(
        self,
        population: str | None = None,
        actor: int | None = None,
        tick: int | None = None,
        plotted: list[str] | None = None,
        search: Json | None = None,
        known: Json | None = None,
    ) -> Json:
        """All that the page shows of `tick`, or of the last. It picks what is left out.

        If the status is still `known`, the answer is empty. `rest` is how long to wait, in
        seconds, before looking at a running game again.
        """
        _require(population, str, "population")
        _require(plotted, list, "plotted")
        _require(search, dict, "search")
        wanted, names = _search(search or {}), list(map(str, (plotted or [])[:_MOST_PLOTTED]))

        def gather(world: World) -> tuple[_Gathered, float]:
            began, status = perf_counter(), self._host.status()
            if status == known:
                return _Gathered({}), 0.0
            gathered = self._gather(world, population, actor, tick, names)
            gathered.view["status"] = status
            return gathered, perf_counter() - began

        with self._turn:
            (view, census, sight), work = self._host.visit(gather, _tick(tick))
            began = perf_counter()
            if census:
                view["census"] = census_view(census, wanted)
            seen = sight() if sight else None
            if view:
                view["rest"] = self._host.rest(work + perf_counter() - began)
            if seen:
                view["moment"] = moment_view(*seen)
                view["timeline"] = timeline_view(seen[1], names)
        return view

    def moment(self, population: str, actor: int, tick: int) -> Json:
        _require(population, str, "population")
        actor, tick = whole(actor, "actor"), whole(tick, "tick")
        with self._turn:
            sight = self._known_sight(population, actor, tick) or self._host.visit(
                lambda world: self._sight(world.population(population), actor, tick, ()), tick
            )
            return moment_view(*sight())

    def why(
        self,
        population: str,
        actor: int,
        tick: int,
        question: str | None = None,
        layer: str | None = None,
    ) -> str:
        def ask(world: World) -> str:
            handle = world.population(population)._actor(whole(actor, "actor"))
            try:
                return handle.why(question or None, tick, layer).text
            except (TypeError, ValueError) as error:
                raise RefusalError(str(error)) from None

        return self._host.visit(ask, whole(tick, "tick"))

    def _known_sight(self, population: str, actor: int, tick: int) -> _Sight | None:
        """Of a tick that an earlier visit has copied."""
        if known := self._trackers.get((population, actor)):
            excerpt = known[0].excerpt
            if excerpt.first < tick <= excerpt.last and not excerpt.needs_world:
                return partial(_see, *known, tick, ())
        return None

    def _sight(
        self, population: Population, actor: int, tick: int, plotted: Sequence[str]
    ) -> _Sight:
        handle, key = population._actor(actor), (population.name, actor)
        past = past_of(handle)
        tick = chosen_tick(past, tick)
        is_known = key in self._trackers
        tracker, name = self._trackers.pop(key) if is_known else (Tracker(past), str(handle))
        self._trackers = dict([*self._trackers.items(), (key, (tracker, name))][-_MOST_TRACKED:])
        tracker.move(past, tick)
        if tracker.excerpt.needs_world:
            seen = _see(tracker, name, tick, plotted)
            return lambda: seen
        return partial(_see, tracker, name, tick, plotted)

    def _gather(
        self,
        world: World,
        name: str | None,
        actor: int | None,
        tick: int | None,
        plotted: list[str],
    ) -> _Gathered:
        simulation, populations = world._simulation, world.populations
        view: Json = {"populations": [[each.name, len(each)] for each in populations.values()]}
        if not populations:
            return _Gathered(view)
        if world.ticks == 0:
            simulation.restart_history()
        population = populations.get(name or "") or next(iter(populations.values()))
        tick = world.ticks if tick is None else min(max(tick, world.oldest_tick), world.ticks)
        census = census_after(Past(simulation, population._executor, 0), tick)
        view |= {
            "population": population.name,
            "version": version_of(population._executor),
            "tick": tick,
        }
        if actor is None or population.name != name:
            actor = next(iter(census.header.ids[:1].tolist()), None)
        if actor is None:
            return _Gathered(view, census)
        view["actor"] = {"id": whole(actor, "actor"), "name": name_of(actor, census.keys)}
        return _Gathered(view, census, self._sight(population, actor, tick, plotted))


def _see(tracker: Tracker, name: str, tick: int, plotted: Sequence[str]) -> tuple[Trace, Track]:
    fed = fed_fields(tracker.excerpt.layout)
    track = tracker.track(tick, any(each.partition("[")[0] in fed for each in plotted))
    return trace_of(tracker.excerpt, name, tick), track


def whole(value: Any, name: str) -> int:
    if type(value) is not int or not 0 <= value < 1 << 62:
        raise RefusalError(f"{name} must be a whole number, 0 or more, not {value!r:.40}")
    return value


def _require(value: object, kind: type, name: str) -> None:
    if value is not None and not isinstance(value, kind):
        raise RefusalError(f"{name} must be a {kind.__name__}, not {value!r:.40}")


def _tick(tick: Any) -> int | None:
    return None if tick is None else whole(tick, "tick")


def _search(given: Json) -> Search:
    return Search(str(given.get("text", "")), given.get("state"), bool(given.get("faulted")))
