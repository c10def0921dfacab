"""`tickwise diagram`: an asset as a picture."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tickwise import compiler
from tickwise.asset.reader import read_file
from tickwise.cli import options
from tickwise.cli.logic import load_logic
from tickwise.cli.options import check_output, usage_error
from tickwise.cli.output import print_file, stdout_to_stderr
from tickwise.data.diagnostics import CompileError
from tickwise.data.errors import UnknownNameError
from tickwise.data.files import write_atomically

Format = Literal["mermaid", "dot", "plantuml", "svg", "scxml"]

_SUFFIXES: dict[str, Format] = {
    ".mmd": "mermaid",
    ".mermaid": "mermaid",
    ".dot": "dot",
    ".gv": "dot",
    ".puml": "plantuml",
    ".plantuml": "plantuml",
    ".svg": "svg",
    ".scxml": "scxml",
}


def diagram(
    file: options.Asset,
    language: Annotated[
        Format | None,
        typer.Option("--format", "-f", help="By default by the output's suffix, or mermaid."),
    ] = None,
    output: options.Output = None,
    layer: Annotated[str | None, typer.Option(metavar="NAME", help="Draw only this layer.")] = None,
    logic: Annotated[
        list[str] | None,
        typer.Option(
            metavar="FILE_OR_MODULE",
            help="Compile with this logic, and draw linked trees in place. None is needed.",
        ),
    ] = None,
) -> None:
    """Draw an asset as Mermaid, DOT, PlantUML or SVG, or export a chart as SCXML."""
    language = language or _format_of(output)
    check_output(output, file)
    try:
        text = (
            _exported(file, logic, layer)
            if language == "scxml"
            else _drawn(file, logic, layer, language)
        )
    except UnknownNameError as error:
        raise usage_error(error, "--layer") from error
    if output:
        write_atomically(output, text)
    else:
        print_file(text)


def _drawn(file: Path, logic: list[str] | None, layer: str | None, language: Format) -> str:
    from tickwise import diagram as diagrams

    chart = diagrams.chart_of(_subject(file, logic))
    return str(getattr(diagrams, language)(chart if layer is None else chart.only(layer)))


def _exported(file: Path, logic: list[str] | None, layer: str | None) -> str:
    from tickwise.interchange import scxml

    with stdout_to_stderr():
        graph = compiler.load(file, load_logic(logic, file) if logic else None)
    return scxml(graph, layer)


def _subject(file: Path, logic: list[str] | None) -> object:
    from tickwise.animation.loading import is_controller, load_controller

    if is_controller(file):
        return load_controller(file)
    if logic:
        with stdout_to_stderr():
            return compiler.load(file, load_logic(logic, file))
    asset, problems = read_file(file)
    if problems:
        raise CompileError(problems)
    return asset


def _format_of(output: Path | None) -> Format:
    if output is None:
        return "mermaid"
    if output.suffix.lower() not in _SUFFIXES:
        message = f"give --format, or a file that ends in one of {', '.join(_SUFFIXES)}"
        raise usage_error(message, "--output")
    return _SUFFIXES[output.suffix.lower()]
