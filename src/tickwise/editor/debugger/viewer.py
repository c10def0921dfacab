"""The questions that a page asks of a world, whether that is a game's or a recording's."""

from collections.abc import Callable, Iterable
from time import perf_counter
from typing import Any, Protocol, TypeVar

from tickwise.editor.channel import RefusalError
from tickwise.editor.debugger.census import Search, census_view, name_of, population_after
from tickwise.editor.debugger.charts import is_nameable, layer_views
from tickwise.editor.debugger.lanes import plottable, timeline_view
from tickwise.editor.debugger.moments import moment_view
from tickwise.editor.debugger.tracks import Track, Tracker, fed_fields
from tickwise.editor.view import Json
from tickwise.runtime.crowd import Crowd
from tickwise.runtime.explain.past import Past
from tickwise.runtime.explain.records import Trace
from tickwise.runtime.population import Population
from tickwise.runtime.world import World

_Result = TypeVar("_Result")

_MOST_TRACKED = 4
_MOST_PLOTTED = 8


class Host(Protocol):
    """Where the world is."""

    def visit(self, job: Callable[[World], _Result], tick: int | None = None) -> _Result:
        """Run `job` where it is safe to, on a world whose history has `tick` if any does."""

    def status(self) -> Json:
        """Called inside `visit`. Equal answers mean that nothing has changed."""

    def rest(self, work: float) -> float:
        """The seconds that a page should wait after a look that took `work` inside `visit`."""


class Viewer:
    def __init__(self, host: Host) -> None:
        self._host = host
        self._trackers: dict[tuple[Crowd, int], Tracker] = {}
        self.methods: dict[str, Callable[..., object]] = {
            each.__name__: each for each in (self.chart, self.look, self.moment, self.why)
        }

    def forget(self) -> None:
        """History is not what it was."""
        self._trackers = {}

    def chart(self, population: str, tick: int | None = None) -> Json:
        crowd = self._host.visit(lambda world: world.population(population)._crowd, _tick(tick))
        return chart_view(crowd)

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

        def gather(world: World) -> tuple[Json, tuple[Trace, Track] | None]:
            began, status = perf_counter(), self._host.status()
            if status == known:
                return {}, None
            view, seen = self._gather(world, population, actor, tick, wanted, names)
            return view | {"status": status, "rest": self._host.rest(perf_counter() - began)}, seen

        view, seen = self._host.visit(gather, _tick(tick))
        if seen:
            view["moment"] = moment_view(*seen)
            view["timeline"] = timeline_view(seen[1], names)
        return view

    def moment(self, population: str, actor: int, tick: int) -> Json:
        def gather(world: World) -> tuple[Trace, Track]:
            return self.seen(world.population(population), whole(actor, "actor"), tick)

        return moment_view(*self._host.visit(gather, whole(tick, "tick")))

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

    def seen(
        self, population: Population, actor: int, tick: int, plotted: Iterable[str] = ()
    ) -> tuple[Trace, Track]:
        key = (population._crowd, actor)
        simulation = population._desk.simulation
        trace = population._actor(actor).trace(tick)
        tracker = self._trackers.pop(key, None) or Tracker(simulation, *key)
        self._trackers = dict([*self._trackers.items(), (key, tracker)][-_MOST_TRACKED:])
        fed = fed_fields(population._crowd.layout)
        return trace, tracker.around(tick, any(name.partition("[")[0] in fed for name in plotted))

    def _gather(
        self,
        world: World,
        name: str | None,
        actor: int | None,
        tick: int | None,
        search: Search,
        plotted: list[str],
    ) -> tuple[Json, tuple[Trace, Track] | None]:
        simulation, populations = world._simulation, world.populations
        view: Json = {"populations": [[each.name, len(each)] for each in populations.values()]}
        if not populations:
            return view, None
        if world.ticks == 0:
            simulation.restart_history()
        population = populations.get(name or "") or next(iter(populations.values()))
        tick = world.ticks if tick is None else min(max(tick, world.oldest_tick), world.ticks)
        past = Past(simulation, population._crowd, 0)
        view |= {
            "population": population.name,
            "version": version_of(population._crowd),
            "tick": tick,
            "census": census_view(past, tick, search),
        }
        if actor is None or population.name != name:
            actor = next(iter(population_after(past, tick).standing.ids[:1].tolist()), None)
        if actor is None:
            return view, None
        view["actor"] = {"id": actor, "name": name_of(actor, simulation.directory.keys)}
        return view, self.seen(population, whole(actor, "actor"), tick, plotted)


def chart_view(crowd: Crowd) -> Json:
    graph, variables = crowd.wiring.graph, crowd.layout.variables.values()
    series = list(plottable(crowd.layout).items())
    return {
        "population": crowd.name,
        "version": version_of(crowd),
        "layers": layer_views(graph),
        "fields": [
            {
                "name": each.name,
                "role": each.role,
                "type": str(each.type),
                "members": list(each.type.enum.__members__) if each.type.enum else [],
                "series": [name for name, (field, _) in series if field == each.name],
            }
            for each in variables
            if is_nameable(each.name, each.role)
        ],
    }


def version_of(crowd: Crowd) -> str:
    """It changes when the drawing would, which a fingerprint does not."""
    graph = crowd.wiring.graph
    return f"{graph.fingerprint} {hash(graph.text)} {crowd.layout.size}"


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
