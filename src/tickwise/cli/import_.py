"""`tickwise import`: a chart from SCXML or XState, or a controller from an animation's file."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

from tickwise.cli import options
from tickwise.cli.options import check_output, usage_error
from tickwise.cli.output import print_file, print_json, print_stderr, styled
from tickwise.data.diagnostics import CompileError, Diagnostic, Location, counted, printable
from tickwise.data.errors import TickwiseError
from tickwise.data.files import write_atomically


class _Result(NamedTuple):
    name: str
    text: str
    counts: dict[str, int]
    diagnostics: tuple[Diagnostic, ...]
    stubs: str = ""


def import_(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE",
            help="An .scxml, XState's or Aseprite's .json, a Unity .controller, a .gltf or .glb.",
        ),
    ],
    output: options.Output = None,
    clips: Annotated[
        Path | None,
        typer.Option(
            metavar="FOLDER",
            exists=True,
            file_okay=False,
            help="Where to look for Unity's clips. By default, the project around the file.",
        ),
    ] = None,
    fps: Annotated[
        float | None,
        typer.Option(
            min=0.001,
            max=10_000,
            metavar="N",
            help="The frame rate of clips inside Unity's models.",
        ),
    ] = None,
    stubs: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A new file for stubs of XState's guards and actions."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Make a chart from SCXML or XState, or a controller from Unity, Aseprite or glTF."""
    check_output(output, file)
    if stubs and (stubs.exists() or (output and stubs.resolve() == output.resolve())):
        raise usage_error(f"{stubs} would be overwritten: name a new file", "--stubs")
    try:
        result = _converted(file, clips, fps)
        if output:
            write_atomically(output, result.text)
        if stubs and result.stubs:
            write_atomically(stubs, result.stubs)
    except (TickwiseError, OSError) as error:
        if as_json:
            failure = Diagnostic("error", "not-importable", str(error), Location(str(file)))
            failures = error.diagnostics if isinstance(error, CompileError) else [failure]
            print_json({"ok": False, "diagnostics": [*map(asdict, failures)]})
        raise
    counts = result.counts
    if as_json:
        written = {"output": str(output)} if output else {"text": result.text}
        written |= {"stubs": result.stubs} if result.stubs else {}
        diagnostics = [asdict(each) for each in result.diagnostics]
        name = result.name
        print_json({"ok": True, "name": name, **counts, **written, "diagnostics": diagnostics})
        return
    for diagnostic in result.diagnostics:
        print_stderr(styled(diagnostic))
    if result.stubs:
        offer = "The asset needs logic. To get stubs of it, add --stubs FILE.py."
        print_stderr(printable(f"Wrote stubs of its logic to {stubs}.") if stubs else offer)
    elif stubs:
        print_stderr("The asset needs no logic, so no stubs were written.")
    if output is None:
        print_file(result.text)
        return
    parts = [counted(count, key.replace("_", " ")[:-1]) for key, count in counts.items()]
    warnings = counted(len(result.diagnostics), "warning")
    typer.echo(printable(f"Wrote {output}: {', '.join(parts)}; {warnings}."))


def _converted(file: Path, clips: Path | None, fps: float | None) -> _Result:
    from tickwise.animation.importing import import_controller
    from tickwise.interchange import import_chart, is_chart_file

    if is_chart_file(file):
        chart = import_chart(file)
        counts = {"states": chart.states, "transitions": chart.transitions}
        return _Result(chart.name, chart.text, counts, chart.diagnostics, chart.stubs)
    made = import_controller(file, clips=clips, fps=fps)
    return _Result(made.controller.name, made.text, made.controller.counts(), (*made.diagnostics,))
