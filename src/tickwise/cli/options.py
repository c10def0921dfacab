"""The options that several commands share."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from tickwise.data.diagnostics import printable

EngineName = Literal["python", "native"]

Asset = Annotated[Path, typer.Argument(metavar="FILE", help="The asset.")]
Logic = Annotated[
    list[str] | None,
    typer.Option(
        "--logic",
        metavar="FILE_OR_MODULE",
        help="Python logic to import; may be repeated. By default, logic under [tool.tickwise] "
        "in the nearest pyproject.toml.",
    ),
]
Json = Annotated[bool, typer.Option("--json", help="Print only JSON, for programs.")]
Debug = Annotated[
    bool, typer.Option("--debug", help="Show it in the debugger, whose address is printed.")
]
Engine = Annotated[EngineName, typer.Option("--engine", help="native needs Numba.")]
Seed = Annotated[
    int, typer.Option("--seed", min=0, max=2**63 - 1, metavar="N", help="Seeds random numbers.")
]
Hz = Annotated[float, typer.Option("--hz", metavar="N", help="Ticks in a second.")]
Actors = Annotated[
    int, typer.Option("--actors", min=1, metavar="N", help="How many actors to spawn.")
]
Follow = Annotated[
    int, typer.Option("--follow", min=0, metavar="INDEX", help="The actor to report on.")
]
Layer = Annotated[
    str | None, typer.Option("--layer", metavar="NAME", help="For names that several layers have.")
]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="Write this file, not the terminal."),
]
Script = Annotated[
    Path | None,
    typer.Option("--script", metavar="FILE", help="YAML or CSV input, by tick or by time."),
]
Settings = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="A parameter, context field or intent to spawn with; may be repeated.",
    ),
]


def usage_error(problem: object, option: str | None = None) -> typer.BadParameter:
    """The error that ends a command with status 2."""
    return typer.BadParameter(printable(str(problem)), param_hint=option)


def check_follow(follow: int, actors: int) -> None:
    if follow >= actors:
        raise usage_error(f"actors count from 0 to {actors - 1}", "--follow")


def check_output(output: Path | None, read: Path, option: str = "--output") -> None:
    """Refuses to write over the file that is being read."""
    if output and output.exists() and read.exists() and output.samefile(read):
        raise usage_error(f"this is {read} itself", option)
