"""`tickwise demo`: starts one of the demos."""

import importlib
from pathlib import Path
from typing import Annotated

import typer

from tickwise.cli import options
from tickwise.cli.options import EngineName, usage_error
from tickwise.cli.output import format_value, print_json, print_stderr, stdout_to_stderr, table
from tickwise.data.errors import suggestion
from tickwise.demos import DEMOS
from tickwise.demos.frame import Options, has_display

_PICTURES = (".png", ".jpg", ".jpeg", ".bmp")


def demo(
    name: Annotated[
        str | None,
        typer.Argument(metavar="NAME", help=f"One of {', '.join(DEMOS)}. Leave it out for a list."),
    ] = None,
    headless: Annotated[
        bool, typer.Option("--headless", help="Open no window, and let the demo play itself.")
    ] = False,
    ticks: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Stop after this many ticks.")
    ] = None,
    seed: options.Seed = 0,
    screenshot: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save a picture of the last tick.")
    ] = None,
    engine: Annotated[EngineName | None, typer.Option(help="By default, the demo chooses.")] = None,
    actors: Annotated[
        int | None,
        typer.Option(min=1, max=1_000_000, metavar="N", help="The size of a demo's crowd."),
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Record the run, for tickwise replay.")
    ] = None,
    debug: options.Debug = False,
    solo: Annotated[bool, typer.Option("--solo", help="Play the duel with no network.")] = False,
    networked: Annotated[
        bool, typer.Option("--networked", help="With --debug, follow both processes of the duel.")
    ] = False,
    as_json: options.Json = False,
) -> None:
    """Watch Tickwise at work."""
    if name is None:
        print_json(dict(DEMOS)) if as_json else typer.echo(table(DEMOS.items()))
        return
    if name not in DEMOS:
        raise usage_error(f'no demo "{name}": {suggestion(name, DEMOS)}')
    if screenshot:
        _check_screenshot(screenshot)
    if not headless and not has_display():
        print_stderr("There is no display, so this runs headless.")
        headless = True
    solo = solo or (debug and not networked)
    asked = Options(headless, ticks, seed, screenshot, engine, actors, solo, debug, record)
    with stdout_to_stderr(as_json):
        summary = importlib.import_module(f"tickwise.demos.{name}").run(asked)
    summary = {"demo": name, "seed": seed, "headless": headless, **summary}
    if as_json:
        print_json(summary)
    else:
        rows = (
            (key.replace("_", " "), format_value(it, ("no", "yes"))) for key, it in summary.items()
        )
        typer.echo(table(rows))


def _check_screenshot(path: Path) -> None:
    if path.suffix.lower() not in _PICTURES:
        message = f"the name must end in one of {', '.join(_PICTURES)}"
        raise usage_error(message, "--screenshot")
    if not path.parent.is_dir():
        raise usage_error(f"there is no folder {path.parent}", "--screenshot")
