"""`tickwise why`: run a script up to a tick, and explain that tick."""

from typing import Annotated

import typer

from tickwise.api.errors import TickError
from tickwise.cli import options
from tickwise.cli.options import check_follow, usage_error
from tickwise.cli.output import print_json, stdout_to_stderr
from tickwise.cli.session import Session

# Enough to say when a value was written, while a crowd's history stays small.
_HISTORY = 600
_MOST_ROWS = 2_000_000


def why(
    file: options.Asset,
    question: Annotated[
        str | None,
        typer.Argument(
            metavar="QUESTION", help='A transition, "A -> B", or a state. By default, every layer.'
        ),
    ] = None,
    tick: Annotated[
        int | None,
        typer.Option(
            min=1, metavar="N", help="By default, the last that the script has input for."
        ),
    ] = None,
    logic: options.Logic = None,
    script: options.Script = None,
    layer: options.Layer = None,
    with_trace: Annotated[bool, typer.Option("--trace", help="Print the whole tick too.")] = False,
    actors: options.Actors = 1,
    follow: options.Follow = 0,
    settings: options.Settings = None,
    engine: options.Engine = "python",
    hz: options.Hz = 60,
    seed: options.Seed = 0,
    as_json: options.Json = False,
) -> None:
    """Say why a transition did or did not fire in a tick of a scripted run."""
    check_follow(follow, actors)
    failure = None
    with stdout_to_stderr(as_json):
        history = min(_HISTORY, _MOST_ROWS // actors)
        session = Session(file, logic, script, settings, actors, engine, hz, seed, history)
        actor = session.population[follow]
        try:
            # A wrong question is refused before a long run, not after it.
            actor.why(question, layer=layer)
        except ValueError as error:
            raise usage_error(error, "QUESTION") from None
        try:
            session.run(tick or max(session.last_cue, 1))
        except TickError as error:
            failure = error
        explanation = actor.why(question, layer=layer)
        trace = actor.trace() if with_trace else None
    if as_json:
        whole = {"trace": trace.as_dict()} if trace else {}
        print_json({"ok": failure is None, "question": question, **explanation.as_dict(), **whole})
    else:
        typer.echo(f"{explanation}\n\n{trace}" if trace else explanation)
    if failure:
        raise failure
