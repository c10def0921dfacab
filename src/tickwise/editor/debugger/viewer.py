"""The questions that a page asks of a world, whether that is a game's or a recording's."""

import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from time import perf_counter
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar

from tickwise.api.actor import Actor
from tickwise.api.population import Population
from tickwise.api.tools import Probe, executor_of
from tickwise.api.world import World
from tickwise.compiler.tables import Tables
from tickwise.data.diagnostics import printable
from tickwise.editor.channel import RefusalError
from tickwise.editor.debugger.animation import AnimatorReader, reader_of
from tickwise.editor.debugger.charts import chart_view, version_of
from tickwise.editor.debugger.views import actor_view, census_view, moment_view, timeline_view
from tickwise.editor.view import Json
from tickwise.inspect.assembly import chosen_tick, trace_of
from tickwise.inspect.census import Census
from tickwise.inspect.past import Past
from tickwise.inspect.questions import Explainer
from tickwise.inspect.references import ActorRef
from tickwise.inspect.traces import Trace
from tickwise.inspect.track import Track, Tracker, fed_fields

_Result = TypeVar("_Result")

# An actor's tick, the window around it, and what reads its animator in those.
_Seen: TypeAlias = tuple[Trace, Track, AnimatorReader | None]
# Gives that without touching the world.
_Reader: TypeAlias = Callable[[], _Seen]

_MOST_TRACKED = 4
_MOST_PLOTTED = 8


class Host(Protocol):
    """Where the world is."""

    def call(self, job: Callable[[World], _Result], tick: int | None = None) -> _Result:
        """Run `job` where it is safe to, on a world whose history has `tick` if any does."""

    def status(self) -> Json:
        """Called inside a job. Equal answers mean that nothing has changed."""

    def rest(self, work: float) -> float:
        """The seconds that a page should wait after a look that took `work` seconds."""


class _Copied(NamedTuple):
    view: Json
    census: Census | None = None
    reader: _Reader | None = None


class Viewer:
    """A job only copies. The rest is done on the server's thread, while a game runs on.

    An `actor` is the text of an `ActorRef`, or the id that an actor has at present.
    """

    def __init__(self, host: Host) -> None:
        self._host = host
        self._trackers: dict[tuple[str, str], Tracker] = {}
        self._lock = threading.Lock()
        self.methods: dict[str, Callable[..., object]] = {
            each.__name__: each for each in (self.chart, self.look, self.moment, self.why)
        }

    def forget(self) -> None:
        """History is not what it was."""
        self._trackers = {}

    def chart(self, population: str, tick: int | None = None) -> Json:
        def find(world: World) -> Callable[[], Json]:
            found = world.population(population)
            return partial(chart_view, found.name, found.graph, executor_of(found).layout)

        return self._host.call(find, _tick(tick))()

    def look(
        self,
        population: str | None = None,
        actor: str | int | None = None,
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
        names = list(map(str, (plotted or [])[:_MOST_PLOTTED]))

        def copy(world: World) -> tuple[_Copied, float]:
            began, status = perf_counter(), self._host.status()
            if status == known:
                return _Copied({}), 0.0
            copied = self._copy(world, population, actor, tick, names)
            copied.view["status"] = status
            return copied, perf_counter() - began

        with self._lock:
            (view, census, reader), work = self._host.call(copy, _tick(tick))
            began = perf_counter()
            if census:
                view["census"] = census_view(census, search or {})
            seen = reader() if reader else None
            if view:
                view["rest"] = self._host.rest(work + perf_counter() - began)
            if seen:
                view["moment"] = moment_view(*seen)
                view["timeline"] = timeline_view(seen[1], names, seen[2])
        return view

    def moment(self, population: str, actor: str | int, tick: int) -> Json:
        _require(population, str, "population")
        tick = whole(tick, "tick")

        def copy(world: World) -> _Reader:
            return self._reader(world.population(population), read_ref(world, actor), tick, ())

        with self._lock:
            known = self._trackers.get(
                (population, f"#{actor}" if type(actor) is int else str(actor))
            )
            if known and known.explains(tick):
                return moment_view(*_read(known, tick, ()))
            return moment_view(*self._host.call(copy, tick)())

    def why(
        self, population: str, actor: str | int, tick: int, question: str = "", subject: str = ""
    ) -> str:
        """Answers a typed `question`, or else one about the state or transition with this id."""

        def ask(world: World) -> str:
            past, name = _past(world.population(population), read_ref(world, actor), tick)
            about = questions(past.layout.tables).get(subject, (None, None))
            text, layer = (question, None) if question else about
            try:
                return Explainer(past, name).why(text, tick, layer).text
            except ValueError as error:
                raise RefusalError(str(error)) from None

        _require(question, str, "question")
        _require(subject, str, "subject")
        return self._host.call(ask, whole(tick, "tick"))

    def _reader(
        self, population: Population, ref: ActorRef, tick: int, plotted: Sequence[str]
    ) -> _Reader:
        (past, name), key = _past(population, ref, tick), (population.name, ref.text)
        tick, tracker = chosen_tick(past, tick), self._trackers.pop(key, None)
        if tracker is None or tracker.excerpt.actor != past.actor:
            tracker = Tracker(past, name)
        self._trackers = dict([*self._trackers.items(), (key, tracker)][-_MOST_TRACKED:])
        tracker.move(past, tick)
        if tracker.excerpt.needs_world:
            seen = _read(tracker, tick, plotted)
            return lambda: seen
        return partial(_read, tracker, tick, plotted)

    def _copy(
        self,
        world: World,
        name: str | None,
        actor: str | int | None,
        tick: int | None,
        plotted: list[str],
    ) -> _Copied:
        probe, populations = Probe(world), world.populations
        view: Json = {"populations": [[each.name, len(each)] for each in populations.values()]}
        if not populations:
            return _Copied(view)
        if world.ticks == 0:
            probe.simulation.restart_history()
        population = populations.get(name or "") or populations[opening_population(world)]
        tick = world.ticks if tick is None else min(max(tick, world.oldest_tick), world.ticks)
        past = probe.past(population.name, 0)
        census = Census(past, tick)
        view |= {
            "population": population.name,
            "version": version_of(population.graph, past.layout),
            "tick": tick,
        }
        if actor is None or population.name != name:
            actor = next(iter(census.ids[:1].tolist()), None)
        if actor is None:
            return _Copied(view, census)
        ref = read_ref(world, actor)
        view["actor"] = actor_view(ref)
        return _Copied(view, census, self._reader(population, ref, tick, plotted))


def opening_population(world: World) -> str:
    """The first that has an actor with a key, since the game cares about those, or the first."""
    simulation = Probe(world).simulation
    keyed = {found.name for found in map(simulation.find, simulation.directory.keys) if found}
    return min(world.populations, key=lambda name: name not in keyed, default="")


def questions(tables: Tables) -> dict[str, tuple[str | None, str | None]]:
    """What a click asks `why`, and in which layer, by the id of the state or the transition."""
    asked: dict[str, tuple[str | None, str | None]] = {"": (None, None)}
    for layer in tables.layers:
        asked |= {state.id: (state.path, layer.name) for state in layer.states}
        asked |= {row.id: (row.id, layer.name) for row in layer.transitions}
    return asked


def read_ref(world: World, actor: object) -> ActorRef:
    if isinstance(actor, str):
        with suppress(ValueError):
            return ActorRef.parse(actor)
    number = whole(actor, "actor")
    return ActorRef.of(number, Probe(world).simulation.directory.keys.get(number))


def find_actor(world: World, ref: ActorRef) -> Actor | None:
    """The one that `ref` means at present."""
    probe = Probe(world)
    for actor in ref.ids(probe.simulation.directory):
        if executor := probe.simulation.find(actor):
            return probe.actor(executor.name, actor)
    return None


def whole(value: Any, name: str) -> int:
    if type(value) is not int or not 0 <= value < 1 << 62:
        raise RefusalError(f"{name} must be a whole number, 0 or more, not {value!r:.40}")
    return value


def _past(population: Population, ref: ActorRef, tick: int) -> tuple[Past, str]:
    """The past and the name of the actor that `ref` meant in `tick`. No actor has the id 0."""
    probe = Probe(population.world)
    ids = ref.ids(probe.simulation.directory) or [0]
    pasts = [probe.past(population.name, actor) for actor in ids]
    tick = chosen_tick(pasts[0], tick)
    past = next((each for each in pasts if each.start(tick) is not None), pasts[0])
    return past, printable(f"{population.name} {ref.name if ref.key is None else repr(ref.key)}")


def _read(tracker: Tracker, tick: int, plotted: Sequence[str]) -> _Seen:
    fed = fed_fields(tracker.excerpt.layout)
    track = tracker.track(tick, any(each.partition("[")[0] in fed for each in plotted))
    return trace_of(tracker.excerpt, tracker.name, tick), track, reader_of(tracker.excerpt.executor)


def _require(value: object, kind: type, name: str) -> None:
    if value is not None and not isinstance(value, kind):
        raise RefusalError(f"{name} must be a {kind.__name__}, not {value!r:.40}")


def _tick(tick: Any) -> int | None:
    return None if tick is None else whole(tick, "tick")
