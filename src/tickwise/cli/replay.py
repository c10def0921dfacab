"""`tickwise replay`: runs a recording again, and checks it."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer

from tickwise.api.actor import Actor
from tickwise.api.recording import Recording
from tickwise.api.world import World
from tickwise.cli import options
from tickwise.cli.logic import load_logic
from tickwise.cli.options import check_output, usage_error
from tickwise.cli.output import print_json, print_stderr, progress, stdout_to_stderr, table
from tickwise.data.diagnostics import counted, printable
from tickwise.data.errors import UnknownNameError
from tickwise.persist.errors import DesyncError
from tickwise.storage.history import HistoryError


def replay(
    file: Annotated[Path, typer.Argument(metavar="FILE", help="The recording.")],
    logic: options.Logic = None,
    tick: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Stop after this tick.")
    ] = None,
    why: Annotated[
        str | None,
        typer.Option(metavar="QUESTION", help='Explain "A -> B", or a state, in the last tick.'),
    ] = None,
    layer: options.Layer = None,
    actor: Annotated[
        str | None, typer.Option(metavar="KEY_OR_ID", help="The actor to explain or to show.")
    ] = None,
    save: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Save the world where it stops.")
    ] = None,
    verify: Annotated[bool, typer.Option(help="Stop at a checksum that does not match.")] = True,
    engine: options.Engine = "python",
    debug: options.Debug = False,
    html: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Write the actor's run as one page that needs nothing."),
    ] = None,
    as_json: options.Json = False,
) -> None:
    """Run a recording again, and check it against its checksums."""
    check_output(save, file, "--save")
    check_output(html, file, "--html")
    with stdout_to_stderr(as_json):
        modules = load_logic(logic, file)

        def opened(history: int | None = None) -> Recording:
            return Recording(file, modules, engine=engine, history=history)

        recording = opened()
        result: dict[str, Any] = {
            "ok": True,
            "first_tick": recording.first_tick,
            "last_tick": recording.last_tick,
            "takes": len(recording.takes),
            "truncated": recording.truncated,
            "verified": verify,
            "played": 0,
        }
        world, failure = None, None
        try:
            with progress("ticks", len(recording)) as report:
                for world in recording.play(tick, verify=verify):  # noqa: B007
                    result["played"] += 1
                    report(result["played"])
            if world is None or world.ticks != (recording.last_tick if tick is None else tick):
                world = recording.seek(tick, verify=verify)
        except HistoryError as error:
            raise usage_error(error, "--tick") from None
        except DesyncError as error:
            failure = error
    if failure:
        if as_json:
            print_json(result | {"ok": False, "tick": failure.tick, "message": str(failure)})
        raise failure
    assert world
    result |= _ending(world)
    if why is not None or (actor is not None and not (html or debug)):
        result["why"] = _explain(world, actor, why, layer)
    if save:
        world.save(save)
    if html:
        with stdout_to_stderr(as_json):
            _write_page(opened, world, actor, html)
        result["html"] = str(html)
    print_json(result) if as_json else typer.echo(_as_text(file, result))
    if debug:
        _show(opened, world, actor)


def _write_page(
    opened: Callable[[int], Recording], world: World, key: str | None, path: Path
) -> None:
    from tickwise.editor.debugger import affordable_history, write_report

    recording = opened(affordable_history(world))
    actor = _chosen_actors(recording.seek(world.ticks, verify=False), key)[0]
    note = (
        f"The game rewound or restored, so its recording has {len(recording.takes):,} takes. "
        'This report is of one. "tickwise replay --debug" shows them all.'
    )
    ticks = write_report(actor, path, note if len(recording.takes) > 1 else "")
    print_stderr(printable(f"Wrote {path}: {actor}, ticks {ticks[0]:,} to {ticks[-1]:,}."))


def _show(opened: Callable[[int], Recording], world: World, key: str | None) -> None:
    from tickwise.editor.debugger import ReplayViewer, announce

    actor = None if key is None else _chosen_actors(world, key)[0]
    viewer = ReplayViewer(opened, world.ticks, actor, verify=False)
    with viewer, suppress(KeyboardInterrupt):
        announce(viewer.url)
        while True:
            time.sleep(60)


def _ending(world: World) -> dict[str, Any]:
    counts = {
        name: {layer.name: each.counts(layer.name) for layer in each.graph.tables.layers}
        for name, each in world.populations.items()
    }
    return {"tick": world.ticks, "checksum": world.checksum(), "counts": counts}


def _explain(world: World, key: str | None, question: str | None, layer: str | None) -> str:
    """With no key, each population that knows the question's names answers by its first actor."""
    actors = _chosen_actors(world, key)
    answers, refusals = [], []
    for actor in actors:
        heading = f"{actor}: " if len(actors) > 1 else ""
        try:
            answers.append(f"{heading}{actor.why(question, layer=layer)}")
        except ValueError as error:
            refusals.append(f"{heading}{error}")
    if not answers:
        raise usage_error("; ".join(refusals), "--why")
    return "\n\n".join(answers)


def _chosen_actors(world: World, key: str | None) -> list[Actor]:
    """The actor with this key or id, or else the first of each population. Never none."""
    if key is None:
        if firsts := [each[0] for each in world.populations.values() if len(each)]:
            return firsts
        raise usage_error(f"there is no actor in tick {world.ticks}", "--tick")
    names: list[str | int] = [key]
    if key.removeprefix("-").isdecimal() and len(key) <= 18:
        names.append(int(key))
    for name in names:
        try:
            return [world.actor(name)]
        except UnknownNameError as error:
            refusal = usage_error(error, "--actor")
    raise refusal


def _as_text(file: Path, result: dict[str, Any]) -> str:
    takes = f", in {result['takes']:,} takes" if result["takes"] > 1 else ""
    verdict = "the checksums match" if result["verified"] else "no checksum was looked at"
    lines = [
        printable(f"{file}: ticks {result['first_tick']:,} to {result['last_tick']:,}{takes}"),
        *["It was cut short, and plays up to the cut."] * result["truncated"],
        f"Played {counted(result['played'], 'tick')}: {verdict}.",
        "",
        f"After tick {result['tick']:,}",
    ]
    rows = [
        (f"{name} {layer}", ", ".join(f"{path} {n:,}" for path, n in counts.items()) or "(none)")
        for name, layers in result["counts"].items()
        for layer, counts in layers.items()
    ]
    lines.append(table([*rows, ("checksum", result["checksum"])], indent="  "))
    return "\n".join(lines + (["", result["why"]] if "why" in result else []))
