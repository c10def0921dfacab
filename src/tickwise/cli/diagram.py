"""`tickwise diagram`: an asset as a picture."""

import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from tickwise.asset.reader import read_file
from tickwise.data.diagnostics import CompileError
from tickwise.data.errors import UnknownNameError
from tickwise.data.files import write_atomically


class Format(StrEnum):
    MERMAID = "mermaid"
    DOT = "dot"
    PLANTUML = "plantuml"
    SVG = "svg"


_SUFFIXES = {
    ".mmd": Format.MERMAID,
    ".mermaid": Format.MERMAID,
    ".dot": Format.DOT,
    ".gv": Format.DOT,
    ".puml": Format.PLANTUML,
    ".plantuml": Format.PLANTUML,
    ".svg": Format.SVG,
}


def diagram(
    file: Annotated[Path, typer.Argument(help="The asset. It needs no logic to be drawn.")],
    language: Annotated[
        Format | None,
        typer.Option("--format", "-f", help="By default by the output's suffix, or mermaid."),
    ] = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="Write this file, not the terminal.")
    ] = None,
    layer: Annotated[str | None, typer.Option(help="Draw only this layer.")] = None,
) -> None:
    """Draw an asset as Mermaid, DOT, PlantUML or SVG."""
    from tickwise import diagram as diagrams

    language = language or _format_of(output)
    if output and output.exists() and file.exists() and output.samefile(file):
        raise typer.BadParameter("this is the asset itself", param_hint="--output")
    chart = diagrams.chart_of(_subject(file))
    try:
        chart = chart if layer is None else chart.only(layer)
    except UnknownNameError as error:
        raise typer.BadParameter(str(error), param_hint="--layer") from error
    text: str = getattr(diagrams, language)(chart)
    if output:
        write_atomically(output, text)
    else:
        # Each of these formats is UTF-8, whatever the terminal's encoding is.
        sys.stdout.buffer.write(text.encode())


def _subject(file: Path) -> object:
    from tickwise.animation.loading import is_controller, load_controller

    if is_controller(file):
        return load_controller(file)
    asset, problems = read_file(file)
    if problems:
        raise CompileError(problems)
    return asset


def _format_of(output: Path | None) -> Format:
    if output is None:
        return Format.MERMAID
    if output.suffix.lower() not in _SUFFIXES:
        message = f"give --format, or a file that ends in one of {', '.join(_SUFFIXES)}"
        raise typer.BadParameter(message, param_hint="--output")
    return _SUFFIXES[output.suffix.lower()]
