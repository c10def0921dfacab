"""Actors that each drive an animator, beside plain guards, on each engine.

They get the guards' input. The animator has two layers, a blend tree, cross-fades, and markers
that come back as events. An animated actor has a graph of one layer that drives it; an animated
guard runs the whole guard graph as well. Animators that a function makes are called from CPython
for each actor, on either engine.
"""

from collections.abc import Iterator
from functools import partial
from typing import Literal

import tickwise as tw
from tickwise.animation import (
    Animator,
    AnimatorBridge,
    AnimatorParameters,
    AnimatorTriggers,
    Trigger,
    loads_controller,
)
from tickwise.bench.frame import Contender, Table, Trial, expect, race
from tickwise.bench.guard import workload
from tickwise.demos.guards import ASSET, guard_logic

COUNT = 1_000
CONTROLLER = """
tickwise: 1
animator: Guard
parameters: {speed: 0.0, swing: trigger, hit: trigger}
clips:
  idle: {length: 2s, loop: true}
  walk: {length: 1s, loop: true, markers: {step: [0.25, 0.75]}}
  run: {length: 700ms, loop: true, markers: {step: [0.25, 0.75]}}
  stagger: {length: 500ms}
  swing: {length: 600ms, markers: {strike: 0.4}}
layers:
  body:
    states:
      Move:
        blend: 1d
        by: speed
        children: [{clip: idle, at: 0}, {clip: walk, at: 1.5}, {clip: run, at: 4}]
      Stagger: {clip: stagger}
    transitions:
      - {from: any, to: Stagger, when: hit, fade: 100ms}
      - {from: Stagger, to: Move, exit_time: 0.8, fade: 100ms}
  arms:
    states: {Rest: , Swing: {clip: swing}}
    transitions:
      - {from: Rest, to: Swing, when: swing, fade: 100ms}
      - {from: Swing, to: Rest, exit_time: 0.9, fade: 100ms}
"""
# The guard's distance moves by 0.05 in a tick, so the finer grain changes the blend in every one.
_GAITS, _EVERY_TICK = 5.0, 0.01


class Sight(tw.Intent):
    distance: float = 100.0


class Blows(tw.Signals):
    hit: bool = False
    attack: bool = False


@tw.state
def drive(
    sight: Sight,
    blows: Blows,
    parameters: AnimatorParameters,
    triggers: AnimatorTriggers,
    grain: float = _GAITS,
) -> None:
    parameters.lanes[0] = (30.0 - sight.distance) // grain * grain / 7.5
    if blows.attack and sight.distance < 10.0:
        triggers.lanes[0] = Trigger.SET
    if blows.hit:
        triggers.lanes[1] = Trigger.SET


def run(quick: bool) -> Iterator[Table]:
    ticks = 120 if quick else 200
    for engine in ("python", "native"):
        animated = partial(_animated, engine, ticks)
        contenders = [
            Contender("guards", partial(workload.on_tickwise, engine, 1, COUNT, ticks)),
            Contender("animated actors", animated),
            Contender("animated actors, new blend each tick", partial(animated, _EVERY_TICK)),
            Contender("animated guards", partial(animated, is_guard=True)),
            Contender(
                "new blend each tick, animators from a function",
                partial(animated, _EVERY_TICK, from_function=True),
            ),
        ]
        name = "Python" if engine == "python" else engine
        title = f"{COUNT:,} actors on the {name} engine, for one actor and tick"
        yield race(title, contenders, rounds=1 if quick else 3)


def _animated(
    engine: Literal["python", "native"],
    ticks: int,
    grain: float = _GAITS,
    is_guard: bool = False,
    from_function: bool = False,
) -> Trial:
    layer = f"  animation: {{states: {{Driving: {{logic: drive, config: {{grain: {grain}}}}}}}}}\n"
    head = ASSET.read_text("utf-8") if is_guard else "tickwise: 1\nlayers:\n"
    graph = tw.loads(head + layer, logic=[guard_logic, drive])
    controller = loads_controller(CONTROLLER)
    bridge = AnimatorBridge(
        partial(Animator, controller) if from_function else controller,
        parameters={0: "speed"},
        triggers={0: "swing", 1: "hit"},
        states={0: "Swing"},
        markers={0: "step", 1: "strike"},
    )
    world = tw.World(hz=60, history=workload.HISTORY, engine=engine)
    guards = world.add(graph, operators=[guard_logic.motor, bridge] if is_guard else [bridge])
    guards.spawn_many(COUNT)

    def verify() -> None:
        if is_guard:
            workload.verify(guards.context.x, COUNT, ticks)
        for index in range(0, COUNT, 97):
            alone = _played_alone(Animator(controller), index, grain, ticks)
            expect(
                bridge.animator(guards[index]).pose(), alone.pose(), f"the pose of guard {index}"
            )

    return Trial(lambda _: world.tick(), ticks, COUNT, partial(workload.feed, guards), verify)


def _played_alone(animator: Animator, index: int, grain: float, ticks: int) -> Animator:
    """The same input, with no graph and no bridge."""
    for tick in range(ticks):
        distance, hit, attack = (column[index] for column in workload.inputs(index + 1, tick))
        animator.set("speed", (30.0 - distance) // grain * grain / 7.5)
        if attack and distance < 10.0:
            animator.set("swing")
        if hit:
            animator.set("hit")
        animator.advance(1 / 60)
    return animator
