"""`tickwise import`: a controller asset from a Unity, Aseprite or glTF file."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from tickwise.cli import options
from tickwise.cli.options import check_output
from tickwise.cli.output import print_file, print_json, print_stderr, styled
from tickwise.data.diagnostics import Diagnostic, Location, counted, printable
from tickwise.data.errors import TickwiseError
from tickwise.data.files import write_atomically


def import_(
    file: Annotated[
        Path,
        typer.Argument(
            metavar="FILE", help="A Unity .controller, an Aseprite .json, or a .gltf or .glb."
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
    as_json: options.Json = False,
) -> None:
    """Make a controller asset from a Unity, Aseprite or glTF file."""
    from tickwise.animation.importing import import_controller

    check_output(output, file)
    try:
        result = import_controller(file, clips=clips, fps=fps)
        if output:
            write_atomically(output, result.text)
    except (TickwiseError, OSError) as error:
        if as_json:
            failure = Diagnostic("error", "not-importable", str(error), Location(str(file)))
            print_json({"ok": False, "diagnostics": [asdict(failure)]})
        raise
    counts = result.controller.counts()
    if as_json:
        written = {"output": str(output)} if output else {"text": result.text}
        diagnostics = [asdict(each) for each in result.diagnostics]
        name = result.controller.name
        print_json({"ok": True, "name": name, **counts, **written, "diagnostics": diagnostics})
        return
    for diagnostic in result.diagnostics:
        print_stderr(styled(diagnostic))
    if output is None:
        print_file(result.text)
        return
    parts = [counted(count, key.replace("_", " ")[:-1]) for key, count in counts.items()]
    warnings = counted(len(result.diagnostics), "warning")
    typer.echo(printable(f"Wrote {output}: {', '.join(parts)}; {warnings}."))
