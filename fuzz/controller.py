"""Animation controllers: `check_controller`, and an animator that plays what it accepts."""

import math
from contextlib import suppress
from pathlib import Path

from fuzz import mutations, outcomes, sources
from tests.animation.making import HEAD
from tickwise.animation import AnimationError, Animator, Controller, ParameterKind, check_controller

_LAYERS = """\
layers:
  base:
    entry: [{to: Flat, when: up}]
    states:
      Line: {blend: 1d, by: x, speed_by: y, children: [{clip: a, at: 0}, {clip: steps, at: 1}]}
      Flat:
        blend: freeform_directional
        by: [x, y]
        markers: {half: 0.5}
        children: [{clip: a, at: [0, 0]}, {clip: b, at: [1, 0], speed: 2}, {clip: c, at: [0, 1]}]
      Group:
        initial: Sum
        states:
          Scrub: {clip: steps, time_by: x, offset: 0.25}
          Sum: {blend: direct, normalize: true, speed: -1, children: [{clip: once, weight: n}]}
    transitions:
      - {from: any, to: Group, when: go, fade: 50%, to_self: true, offset: 0.5}
      - {from: Line, to: Flat, exit_time: 0.5, fade: 1s, interrupt: next, ordered: false}
      - {from: Flat, to: Scrub, when: x > 0.5 or n == 2, fade: 100ms}
      - {from: [Sum, Scrub], to: exit, exit_time: 1}
  top: {sync: base, weight: 0.5, weight_by: x, mode: additive, motions: {Line: {clip: b}}}
"""
_WORDS = (
    "1d", "direct", "simple_directional", "freeform_cartesian", "trigger", "float", "int", "bool",
    "current", "current_then_next", "next_then_current", "not", "mask", "enabled", "`", "default",
)  # fmt: skip

mutate = mutations.of_text(_WORDS)


def seeds() -> list[bytes]:
    return [(HEAD + _LAYERS).encode(), *sources.yaml_texts(controllers=True)]


def read(data: bytes) -> None:
    Path("controller.yaml").write_bytes(data)
    report = check_controller("controller.yaml")
    outcomes.check_report(report.ok, report.diagnostics)
    if report.controller:
        play(report.controller)


def play(controller: Controller) -> None:
    """Every pose is finite, and every snapshot restores to the same pose."""
    animator, twin = Animator(controller), Animator(controller)
    controller.chart()
    for number, value in enumerate((0, 0, 0.75, -2, 1, 1e-30, 3e38, 0.25)):
        for name, kind, _ in controller.parameters if number else ():
            with suppress(AnimationError):
                animator.set(
                    name,
                    number == 4 if kind in (ParameterKind.BOOL, ParameterKind.TRIGGER) else value,
                )
        try:
            animator.advance(0.4)
        except AnimationError:
            return
        samples = [sample for layer in animator.pose() for sample in layer.samples]
        assert all(0 <= each.phase <= 1 and math.isfinite(each.weight) for each in samples)
        twin.restore(animator.snapshot())
        assert twin.pose() == animator.pose()
