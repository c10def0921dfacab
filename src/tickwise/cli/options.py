"""The options that several commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Literal

import typer


class Engine(StrEnum):
    PYTHON = "python"
    NATIVE = "native"

    @property
    def literal(self) -> Literal["python", "native"]:
        return "native" if self is Engine.NATIVE else "python"


AssetArgument = Annotated[Path, typer.Argument(metavar="FILE", help="The asset.")]
LogicOption = Annotated[
    list[str] | None,
    typer.Option(
        "--logic",
        metavar="FILE_OR_MODULE",
        help="Python logic to import; may be repeated. By default, logic under [tool.tickwise] "
        "in the nearest pyproject.toml.",
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print only JSON, for programs.")]
DebugOption = Annotated[
    bool, typer.Option("--debug", help="Show it in the debugger, whose address is printed.")
]
EngineOption = Annotated[Engine, typer.Option("--engine", help="native needs Numba.")]
SeedOption = Annotated[
    int, typer.Option("--seed", min=0, max=2**63 - 1, metavar="N", help="Seeds random numbers.")
]
HzOption = Annotated[float, typer.Option("--hz", help="Ticks in a second.")]
ActorsOption = Annotated[
    int, typer.Option("--actors", min=1, metavar="N", help="How many actors to spawn.")
]
ScriptOption = Annotated[
    Path | None,
    typer.Option("--script", metavar="FILE", help="YAML or CSV input, by tick or by time."),
]
SetOption = Annotated[
    list[str] | None,
    typer.Option(
        "--set",
        metavar="NAME=VALUE",
        help="A parameter, context field or intent to spawn with; may be repeated.",
    ),
]
