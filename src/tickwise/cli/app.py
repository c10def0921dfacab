"""Puts the commands together, and turns errors into messages and an exit status."""

import importlib
import io
import sys
from collections.abc import Sequence
from typing import Annotated

import typer

from tickwise.cli.output import describe_error, print_stderr
from tickwise.data.errors import TickwiseError

# Each is "module:function" in this package, in the order of the help. A module imports anything
# heavy inside its function, and raises TickwiseError for status 1 or `usage_error` for 2.
COMMANDS = {
    "check": "check:check",
    "run": "run:run",
    "why": "why:why",
    "explore": "explore:explore",
    "diagram": "diagram:diagram",
    "edit": "edit:edit",
    "replay": "replay:replay",
    "synctest": "synctest:synctest",
    "import": "import_:import_",
    "new": "new:new",
    "demo": "demo:demo",
    "bench": "bench:bench",
}


def main(arguments: Sequence[str] | None = None) -> None:
    """Run the command line. It always ends in SystemExit."""
    given = sys.argv[1:] if arguments is None else arguments
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    try:
        # Only when it reads `sys.argv` itself does Typer expand `*.yaml`, as no Windows shell does.
        _build(given[0] if given else "")(arguments, prog_name="tickwise")
    except (TickwiseError, OSError) as error:
        print_stderr(describe_error(error))
        sys.exit(1)


def _build(wanted: str) -> typer.Typer:
    """The application, with only the `wanted` command if that is one."""
    app = typer.Typer(
        add_completion=False,
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    app.callback()(_tickwise)
    for name in [wanted] if wanted in COMMANDS else COMMANDS:
        module, function = COMMANDS[name].split(":")
        app.command(name)(getattr(importlib.import_module(f"tickwise.cli.{module}"), function))
    return app


def _show_version(is_asked: bool) -> None:
    if is_asked:
        from importlib.metadata import version

        typer.echo(f"tickwise {version('tickwise')}")
        raise typer.Exit


def _tickwise(
    version: Annotated[
        bool,
        typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version."),
    ] = False,
) -> None:
    """State machines for games and simulations: deterministic, rewindable and fast."""
