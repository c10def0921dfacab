"""`tickwise run`: a graph without a game, as a timeline of states."""

from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Any

import typer

from tickwise.animation.loading import is_controller
from tickwise.api.actor import Actor
from tickwise.api.errors import TickError
from tickwise.cli import options
from tickwise.cli.collection import Collection
from tickwise.cli.options import check_follow, check_output, usage_error
from tickwise.cli.output import format_value, print_json, stdout_to_stderr
from tickwise.cli.run_controller import run_controller
from tickwise.cli.session import Session
from tickwise.cli.timeline import length_of_run, timeline_text
from tickwise.compiler.tables import Role
from tickwise.compiler.variables import merge_operators
from tickwise.data.diagnostics import counted

# Up to this many actors, a listener hears every transition. Listening to a crowd would cost more
# than ticking it, so there the followed actor is looked at instead, which misses self-loops.
_MOST_LISTENED_TO = 1000


def run(
    file: options.Asset,
    ticks: Annotated[
        int | None,
        typer.Option(min=0, metavar="N", help="By default, until 5 seconds after the script ends."),
    ] = None,
    logic: options.Logic = None,
    script: options.Script = None,
    actors: options.Actors = 1,
    follow: options.Follow = 0,
    settings: options.Settings = None,
    engine: options.Engine = "python",
    hz: options.Hz = 60,
    seed: options.Seed = 0,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write a recording, for tickwise replay.")
    ] = None,
    csv: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write the counts by state over time.")
    ] = None,
    plot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Draw them, as PNG, SVG or PDF.")
    ] = None,
    collect: Annotated[
        list[str] | None, typer.Option(metavar="FIELD", help="Add this field's mean to them.")
    ] = None,
    every: Annotated[int, typer.Option(min=1, metavar="N", help="Take every Nth tick.")] = 1,
    debug: options.Debug = False,
    as_json: options.Json = False,
) -> None:
    """Run a graph or a controller without a game, and print a timeline of its states."""
    if is_controller(file):
        if actors != 1 or engine != "python" or record or debug or csv or plot:
            raise usage_error(
                "--actors, --engine, --record and --debug are for graphs, as are --csv and --plot"
            )
        run_controller(file, ticks, script, settings or (), hz, as_json)
        return
    check_follow(follow, actors)
    check_output(record, file, "--record")
    collection = Collection(file, csv, plot, collect or (), every)
    failure = recorder = None
    with stdout_to_stderr(as_json):
        session = Session(file, logic, script, settings, actors, engine, hz, seed)
        if ticks is not None or not debug:
            ticks = length_of_run(ticks, session.last_cue, hz)
        timeline = _Timeline(session, follow)
        collection.start(session.world)
        try:
            with session.world.record(record) if record else nullcontext() as recorder:
                if debug or ticks is None:
                    _run_debugged(session, ticks, timeline)
                else:
                    session.run(ticks, timeline.look)
        except TickError as error:
            failure = error
    collection.write()
    if recorder and recorder.error:
        raise recorder.error
    result = _result(session, follow, timeline, failure)
    print_json(result) if as_json else typer.echo(_as_text(result))
    if failure:
        raise failure


class _Timeline:
    def __init__(self, session: Session, follow: int) -> None:
        self._world, self.actor = session.world, session.population[follow]
        # As `--json` prints them. Tick 0 is the start.
        self.entries: list[dict[str, Any]] = []
        self._states: dict[str, str | None] = dict.fromkeys(_states_of(self.actor))
        self.look()
        self.first_count = len(session.population)
        if len(session.population) <= _MOST_LISTENED_TO:
            session.population.on_transition(self._hear)

    def look(self) -> None:
        for layer, before in self._states.items():
            if (now := _state_of(self.actor, layer)) != before:
                self._note(layer, before, now)

    def catch_up(self) -> None:
        """Forget what a rewind has undone, and follow a reload to other layers."""
        while self.entries and self.entries[-1]["tick"] > self._world.ticks:
            self.entries.pop()
        self._states = _states_of(self.actor)

    def _hear(self, actor: Any, change: Any) -> None:
        if actor is self.actor:
            self._note(change.layer, change.source, change.target)
            if actor.alive and len(actor.states(change.layer)) > 1:
                self._states[change.layer] = _state_of(actor, change.layer)

    def _note(self, layer: str, source: str | None, target: str | None) -> None:
        when = {"tick": self._world.ticks, "seconds": self._world.ticks / self._world.hz}
        self.entries.append({**when, "layer": layer, "from": source, "to": target})
        self._states[layer] = target


def _states_of(actor: Actor) -> dict[str, str | None]:
    layers = actor.population.graph.tables.layers
    return {layer.name: _state_of(actor, layer.name) for layer in layers}


def _state_of(actor: Actor, layer: str) -> str | None:
    """A chart may be in several."""
    return " + ".join(actor.states(layer) if actor.alive else ()) or None


def _run_debugged(session: Session, ticks: int | None, timeline: _Timeline) -> None:
    """In real time. A fault ends the run, but not before the page has been closed."""
    from tickwise.editor.debugger import attach, run_in_real_time

    def step() -> None:
        timeline.catch_up()
        graph = session.population.graph
        session.step()
        if session.population.graph is graph:
            timeline.look()

    try:
        with attach(session.world):
            run_in_real_time(session.world, step, ticks)
    finally:
        timeline.catch_up()


def _result(
    session: Session, follow: int, timeline: _Timeline, failure: TickError | None
) -> dict[str, Any]:
    world, population = session.world, session.population
    actor, tables = timeline.actor, population.graph.tables
    variables = merge_operators(tables.variables, session.operators)
    return {
        "ok": failure is None,
        "graph": tables.name,
        "engine": world.engine,
        "hz": world.hz,
        "ticks": world.ticks,
        "actors": timeline.first_count,
        "operators": [each.name for each in session.operators],
        "follow": follow,
        "timeline": timeline.entries,
        "states": _states_of(actor),
        "context": {
            each.name: getattr(actor.context, each.name)
            for each in variables
            if each.role is Role.CONTEXT and actor.alive
        },
        "counts": {layer.name: population.counts(layer.name) for layer in tables.layers},
        "checksum": world.checksum(),
        "faults": [
            {"actor": faulted.id, "tick": fault.tick, "message": fault.message}
            for faulted, fault in (failure.faults if failure else ())
        ],
    }


def _as_text(result: dict[str, Any]) -> str:
    is_crowd = result["actors"] > 1
    operators = f", with {', '.join(result['operators'])}" if result["operators"] else ""
    heading = (
        f"{result['graph']}: {counted(result['actors'], 'actor')} at {result['hz']:g} Hz "
        f"on the {result['engine']} engine{operators}"
    )
    ending: list[tuple[str, str]] = []
    for layer, counts in result["counts"].items():
        busiest = sorted(counts.items(), key=lambda item: -item[1])
        listed = ", ".join(f"{path} {total:,}" if is_crowd else path for path, total in busiest)
        ending.append((layer, listed or "(none)"))
    ending += [(name, format_value(value)) for name, value in result["context"].items()]
    ending.append(("checksum", result["checksum"]))
    column = f"state of actor {result['follow']}" if is_crowd else "state"
    return timeline_text(heading, result, ending, column)
