"""`tickwise explore`: every input on one actor, in every tick."""

import math
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any, Literal

import typer

from tickwise import compiler
from tickwise.animation.loading import is_controller
from tickwise.catalog import Catalog
from tickwise.cli import options
from tickwise.cli.check import annotation
from tickwise.cli.logic import load_logic
from tickwise.cli.options import usage_error
from tickwise.cli.output import print_json, print_stderr, progress, stdout_to_stderr, styled
from tickwise.cli.script import parse_settings, parse_value
from tickwise.compiler.standalone import fitting_operators, spawned_graphs
from tickwise.compiler.tables import Role
from tickwise.data.diagnostics import CompileError, Diagnostic, Location, printable
from tickwise.data.errors import MissingExtraError
from tickwise.data.fields import FieldType
from tickwise.exploration import api
from tickwise.exploration.question import INBOX, OUTBOX, input_types, layout_with, parse_ranges
from tickwise.exploration.report import Exploration


def _repeated(name: str, metavar: str, text: str) -> Any:
    return typer.Option(name, metavar=metavar, help=f"{text}; may be repeated.")


def explore(
    file: options.Asset,
    always: Annotated[
        list[str] | None, _repeated("--always", "CONDITION", "What must hold after every tick")
    ] = None,
    goal: Annotated[
        list[str] | None, _repeated("--goal", "STATE", "A state that must stay within reach")
    ] = None,
    ranges: Annotated[
        list[str] | None,
        _repeated("--range", "NAME=VALUES", "The values of an input, as 0..10 or 1,2,5"),
    ] = None,
    assume: Annotated[
        list[str] | None, _repeated("--assume", "CONDITION", "What the game's input always meets")
    ] = None,
    never: Annotated[
        list[str] | None,
        _repeated("--never", "NAME", "A signal or event that the game never gives"),
    ] = None,
    events_per_tick: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="The most that the game sends.")
    ] = None,
    logic: options.Logic = None,
    settings: options.Settings = None,
    spawned: Annotated[
        list[Path] | None, _repeated("--spawned", "FILE", "A spawned asset in another folder")
    ] = None,
    inbox: Annotated[
        int, typer.Option(min=1, metavar="N", help="As the game gives it to world.add.")
    ] = INBOX,
    outbox: Annotated[
        int, typer.Option(min=1, metavar="N", help="As the game gives it to world.add.")
    ] = OUTBOX,
    engine: options.Engine = "python",
    hz: options.Hz = 60,
    max_seconds: Annotated[
        float, typer.Option(metavar="N", help="Stop searching after this long.")
    ] = api.MAX_SECONDS,
    max_memory: Annotated[
        float, typer.Option(metavar="GB", help="Stop when the situations take this much.")
    ] = api.MAX_GIGABYTES,
    max_situations: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Stop after about this many.")
    ] = None,
    recordings: Annotated[
        Path, typer.Option(metavar="FOLDER", help="Where the recordings of findings go.")
    ] = Path("findings"),
    cover: Annotated[
        Path | None,
        typer.Option(metavar="FOLDER", help="Write input scripts that take every transition."),
    ] = None,
    style: Annotated[
        Literal["text", "github"],
        typer.Option("--format", help="github writes annotations for GitHub Actions."),
    ] = "text",
    as_json: options.Json = False,
) -> None:
    """Try every input, to find broken rules, faults, dead ends and states never reached."""
    if as_json and style == "github":
        raise usage_error("choose one of --json and --format github")
    if is_controller(file):
        raise usage_error("this is an animation controller, and only graphs can be explored")
    if not math.isfinite(max_seconds):
        raise usage_error(f"it must be a finite number, not {max_seconds}", "--max-seconds")
    with stdout_to_stderr(), progress("seconds at most", round(max_seconds)) as report:
        catalog = Catalog(load_logic(logic, file))
        graph = compiler.load(file, catalog)
        for warning in graph.warnings:
            print_stderr(styled(warning))
        operators = fitting_operators(
            graph, catalog, lambda it: print_stderr(printable(f"note: {it}"))
        )
        given = [compiler.load(each, catalog) for each in spawned or ()]
        layout = layout_with(graph, operators)
        settable = {v.name: v.type for v in layout.tables.variables if v.role is not Role.SIGNAL}
        try:
            result = api.explore(
                graph,
                always=always or (),
                goal=goal or (),
                operators=operators,
                left_out=[it for it in catalog.of_kind("operator") if it not in operators],
                fields=parse_settings(settings or (), settable),
                ranges=_parse_ranges(ranges or (), input_types(layout)),
                assume=assume or (),
                never=never or (),
                events_per_tick=events_per_tick,
                spawned=[*given, *spawned_graphs([graph, *given], catalog)],
                inbox=inbox,
                outbox=outbox,
                hz=hz,
                engine=engine,
                max_seconds=max_seconds,
                max_memory=max_memory,
                max_situations=max_situations,
                recordings=recordings.absolute(),
                cover=cover,
                progress=lambda seconds, _: report(int(seconds)),
            )
        except CompileError as error:
            if error.diagnostics[0].location.file not in ("<always>", "<assume>"):
                raise
            first = error.diagnostics[0]
            problem = ": ".join(filter(None, (first.message, first.hint)))
            raise usage_error(problem, f"--{first.location.file[1:-1]}") from None
        except MissingExtraError:
            raise
        except (LookupError, TypeError, ValueError) as error:
            raise usage_error(error) from None
    if as_json:
        print_json(result.as_dict())
    elif style == "github":
        typer.echo("\n".join([*map(annotation, _diagnostics(result, file)), *result.summary()]))
    else:
        typer.echo(str(result))
    raise typer.Exit(0 if result.ok else 1)


def _parse_ranges(given: Iterable[str], types: dict[str, FieldType]) -> dict[str, Any]:
    try:
        return parse_ranges(given, types, parse_value)
    except ValueError as error:
        raise usage_error(error, "--range") from None


def _diagnostics(result: Exploration, file: Path) -> list[Diagnostic]:
    found = [
        Diagnostic(
            "warning" if each.kind == "unreached" else "error",
            each.kind,
            each.message,
            each.location,
            f"recording: {each.recording}" if each.recording else "",
        )
        for each in result.findings
    ]
    where = Location(str(file))
    return [*found, *(Diagnostic("warning", "incomplete", each, where) for each in result.reasons)]
