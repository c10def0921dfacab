"""`tickwise run` for an animator's controller: a timeline of its states and markers."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, cast

import typer

from tickwise.animation import AnimationError, Animator, Controller, ParameterKind, check_controller
from tickwise.cli.options import usage_error
from tickwise.cli.output import print_json, print_stderr, progress, styled
from tickwise.cli.script import Cue, parse_settings, read_script
from tickwise.cli.timeline import length_of_run, timeline_text
from tickwise.compiler.tables import Role, Variable
from tickwise.data.diagnostics import CompileError
from tickwise.data.fields import BOOL, FLOAT, INT
from tickwise.data.time import to_seconds
from tickwise.sim.rate import Rate

_KINDS = {
    ParameterKind.FLOAT: (Role.INTENT, FLOAT),
    ParameterKind.INT: (Role.INTENT, INT),
    ParameterKind.BOOL: (Role.INTENT, BOOL),
    ParameterKind.TRIGGER: (Role.SIGNAL, BOOL),
}


def run_controller(
    file: Path,
    ticks: int | None,
    script: Path | None,
    settings: Sequence[str],
    hz: float,
    as_json: bool,
) -> None:
    """Play one animator. To a script, triggers are signals and other parameters are intents."""
    try:
        rate = Rate(hz)
    except ValueError as error:
        raise usage_error(error, "--hz") from None
    controller = _load(file)
    variables = [
        Variable(name, *_KINDS[kind], default) for name, kind, default in controller.parameters
    ]
    cues = read_script(script, controller.name, (), variables, hz, 1) if script else []
    ticks = length_of_run(ticks, max((cue.tick for cue in cues), default=0), hz)
    animator = Animator(controller)
    for name, value in parse_settings(settings, {v.name: v.type for v in variables}).items():
        try:
            animator.set(name, value)
        except ValueError as error:
            raise usage_error(error, "--set") from None
    timeline = list(_play(animator, cues, ticks, rate))
    layers = animator.pose()
    result = {
        "ok": True,
        "animator": controller.name,
        "hz": hz,
        "ticks": ticks,
        "timeline": timeline,
        "states": {layer.name: animator.state(layer.name) for layer in layers},
        "parameters": {each.name: animator.get(each.name) for each in variables},
        "samples": {layer.name: [each._asdict() for each in layer.samples] for layer in layers},
    }
    print_json(result) if as_json else typer.echo(_as_text(result))


def _load(file: Path) -> Controller:
    report = check_controller(file)
    if report.controller is None:
        raise CompileError(report.diagnostics)
    for warning in report.diagnostics:
        print_stderr(styled(warning))
    return report.controller


def _play(animator: Animator, cues: list[Cue], ticks: int, rate: Rate) -> Iterator[dict[str, Any]]:
    waiting, remainder = cues[::-1], 0
    states: dict[str, str] = {}
    with progress("ticks", ticks) as report:
        for tick in range(1, ticks + 1):
            flicks, remainder = rate.next_tick(remainder)
            try:
                while waiting and waiting[-1].tick <= tick:
                    for variable, value in waiting.pop().values:
                        animator.set(variable.name, cast(float, value))
                feedback = animator.advance(to_seconds(flicks))
            except AnimationError as error:
                raise AnimationError(f"in tick {tick}: {error}") from None
            for kind, layer, state, _, marker in feedback:
                entry = {"tick": tick, "seconds": tick / rate.hz, "layer": layer}
                if kind == "enter":
                    yield entry | {"from": states.get(layer), "to": state}
                    states[layer] = state
                elif kind == "marker":
                    yield entry | {"state": state, "marker": marker}
            report(tick)


def _as_text(result: dict[str, Any]) -> str:
    ending = [
        (layer, state or "(none)", ", ".join(map(_spelt, result["samples"][layer])))
        for layer, state in result["states"].items()
    ]
    return timeline_text(
        f"{result['animator']}: an animator at {result['hz']:g} Hz", result, ending
    )


def _spelt(sample: dict[str, Any]) -> str:
    return f"{sample['weight']:.0%} {sample['clip']} at {sample['seconds']:.3f}s"
