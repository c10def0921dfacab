"""`tickwise synctest`: checks that a graph gives the same state when a tick is run again."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
import typer

from tickwise.api.actor import Actor
from tickwise.api.population import Population
from tickwise.api.tools import executor_of
from tickwise.cli import options
from tickwise.cli.output import print_json, print_stderr, progress, stdout_to_stderr
from tickwise.cli.session import Session
from tickwise.compiler.tables import Role
from tickwise.compiler.terms import Constant
from tickwise.data.diagnostics import counted, printable
from tickwise.data.fields import FieldType
from tickwise.data.packed import ListType, RecordType
from tickwise.persist.errors import DesyncError
from tickwise.storage.faults import Fault

# How often made-up input raises each signal, sends each event and changes each intent.
_PER_SECOND = 1.5
_DIFFERENCE = ("tick", "population", "actor", "field", "values")


def synctest(
    file: options.Asset,
    ticks: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="By default 600, or to the end of a longer script."),
    ] = None,
    rollback: Annotated[
        int | None,
        typer.Option(min=1, max=1000, metavar="N", help="Ticks to replay each time; by default 8."),
    ] = None,
    engines: Annotated[
        bool, typer.Option("--engines", help="Compare the two engines, instead of rolling back.")
    ] = False,
    logic: options.Logic = None,
    script: options.Script = None,
    actors: options.Actors = 4,
    settings: options.Settings = None,
    engine: options.Engine = "python",
    hz: options.Hz = 60,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Run every tick twice, and name the first difference. With no script, input is made up."""
    from tickwise import testing

    depth = rollback or (0 if engines else 8)
    failure, faults = None, []
    with stdout_to_stderr(as_json):
        session = Session(file, logic, script, settings, actors, engine, hz, seed, history=depth)
        ticks = ticks or max(600, session.last_cue)
        feed = session.feed if script else _made_up_input(session.population, seed)
        coverage = testing.Coverage(session.population)

        @session.population.on_fault
        def note(actor: Actor, fault: Fault) -> None:
            faults.append(f"{actor} faulted in tick {fault.tick}: {fault.message}")

        with progress("ticks", ticks) as report:

            def play(_: object) -> None:
                report(session.world.ticks)
                feed(session.world.ticks + 1)

            try:
                testing.synctest(session.world, ticks, play, rollback=depth, engines=engines)
            except DesyncError as error:
                failure = error
    for fault in faults[:5]:
        print_stderr(printable(f"note: {fault}"))
    result = {
        "ok": not failure,
        "ticks": session.world.ticks,
        "actors": actors,
        "rollback": depth,
        "engines": engines,
        "difference": failure and {part: getattr(failure, part) for part in _DIFFERENCE},
        "faults": faults,
        "missed_states": coverage.missed_states,
    }
    if as_json:
        print_json(result)
    elif not failure:
        typer.echo(_as_text(result))
    if failure:
        raise failure


def _as_text(result: dict[str, Any]) -> str:
    ways = [f"rolled back by {result['rollback']}"] * bool(result["rollback"])
    ways += ["on both engines"] * result["engines"]
    size = f"{counted(result['ticks'], 'tick')} of {counted(result['actors'], 'actor')}"
    text = f"No difference in {size}, {' and '.join(ways)}."
    if missed := result["missed_states"]:
        text += f"\nNever reached, so not tested: {printable(', '.join(missed))}"
    return text


def _made_up_input(population: Population, seed: int) -> Callable[[int], None]:
    """Intents take values around the numbers that the asset mentions, so that conditions flip."""
    layout, random = executor_of(population).layout, np.random.default_rng(seed)
    mentioned = [term.value for term in layout.usage.terms if isinstance(term, Constant)]
    numbers = sorted({0.0, 1.0, *(float(n) for n in mentioned if isinstance(n, int | float))})
    intents = [each for each in layout.variables.values() if each.role is Role.INTENT]
    choices = {
        i.name: _choices(i.type, i.default, numbers) for i in intents if not i.type.is_packed
    }
    packed = [intent for intent in intents if intent.type.is_packed]
    texts = sorted({"", *(each for each in mentioned if isinstance(each, str))})
    signals = dir(population.signals)

    def some_rows() -> Any:
        return np.flatnonzero(random.random(len(population)) < _PER_SECOND / population.world.hz)

    def made_up(kind: FieldType) -> Any:
        if kind.length is not None:
            return [made_up(kind.element) for _ in range(kind.length)]
        if isinstance(kind, ListType):
            return [made_up(kind.item) for _ in range(random.integers(min(kind.capacity, 4) + 1))]
        if isinstance(kind, RecordType):
            return list(map(made_up, kind.parts))
        options = texts if kind.is_packed else _choices(kind, kind.blank, numbers)
        return options[random.integers(len(options))]

    def feed(tick: int) -> None:
        for intent in packed:
            for row in some_rows():
                setattr(population[row].intents, intent.name, made_up(intent.type))
        for name, values in choices.items():
            column, rows = getattr(population.intents, name), some_rows()
            column[rows] = random.choice(values, column[rows].shape)
        for name in signals:
            getattr(population.signals, name)[some_rows()] = True
        for event in layout.messages.received:
            for row in some_rows():
                population[row].send(event.name)

    return feed


def _choices(whole: FieldType, default: Any, numbers: list[float]) -> list[Any]:
    kind = whole.element
    if kind.enum or kind.is_bool:
        return list(kind.enum or (False, True))
    near = [n + step for n in numbers for step in ((-0.5, 0, 0.5) if kind.is_float else (-1, 0, 1))]
    if kind.is_float:
        return [*near, *np.ravel(default)]
    limits = np.iinfo(kind.dtype)
    return [int(n) for n in near if limits.min <= n < limits.max] + list(np.ravel(default))
