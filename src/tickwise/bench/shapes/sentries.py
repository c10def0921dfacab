"""A tree with events: a sentry that sees something shouts, and its partner comes running."""

import numpy as np
from numpy.typing import NDArray

import tickwise as tw

TITLE = "A tree of sentries that alarm each other"
_ASSET = """
tickwise: 1
name: Sentry
intents: {sign: false}
signals: [alarmed]
events: [{event: Alarm, signal: alarmed}]
layers:
  mind:
    kind: tree
    states:
      Patrol:
        states:
          Walk: {tasks: [{logic: stride, config: {speed: 0.125, ticks: 30}}]}
          Look: {tasks: [{logic: stride, config: {speed: 0.0, ticks: 10}}]}
      Alert:
        states:
          Shout: {tasks: [shout]}
          Watch: {tasks: [{logic: stride, config: {speed: 0.0, ticks: 20}}]}
      Respond:
        states:
          Run: {tasks: [{logic: stride, config: {speed: 0.5, ticks: 12}}]}
          Search: {tasks: [{logic: stride, config: {speed: -0.25, ticks: 15}}]}
    transitions:
      - {from: Patrol, to: Alert, when: sign}
      - {from: Patrol, to: Respond, on: alarmed}
      - {from: [Walk, Shout, Run], to: next, on: succeeded}
      - {from: [Look, Watch, Search], to: Patrol, on: succeeded}
"""
WALK, LOOK, SHOUT, WATCH, RUN, SEARCH = range(6)
# For each state: its speed, its length in ticks, and what follows it.
_LEGS = (
    (0.125, 30, LOOK), (0.0, 10, WALK), (0.0, 1, WATCH),
    (0.0, 20, WALK), (0.5, 12, SEARCH), (-0.25, 15, WALK),
)  # fmt: skip


class Alarm(tw.Event):
    pass


class Post(tw.Intent):
    partner: tw.ActorId


class Place(tw.Context):
    x: float = 0.0


class Strides(tw.Memory):
    taken: int = 0


@tw.task
def stride(place: tw.Write[Place], strides: Strides, speed: float, ticks: int) -> tw.Result | None:
    place.x += speed
    strides.taken += 1
    return tw.SUCCEEDED if strides.taken >= ticks else None


@tw.task
def shout(post: Post, outbox: tw.Outbox) -> tw.Result:
    outbox.send(post.partner, Alarm())
    return tw.SUCCEEDED


def signs(count: int, tick: int) -> NDArray[np.bool_]:
    """Which sentries see something."""
    return np.random.default_rng(tick).random(count) < 0.03


def populate(world: tw.World, count: int) -> tw.Population:
    crowd = world.add(tw.loads(_ASSET, logic=[Alarm, stride, shout]))
    crowd.spawn_many(count)
    crowd.intents.partner = crowd.ids[np.arange(count) ^ 1]
    return crowd


class Sentry:
    __slots__ = ("alarmed", "partner", "state", "taken", "x")
    partner: "Sentry"

    def __init__(self) -> None:
        self.state, self.taken, self.x, self.alarmed = WALK, 0, 0.0, False


def by_hand(count: int) -> list[Sentry]:
    crowd = [Sentry() for _ in range(count)]
    for index, sentry in enumerate(crowd):
        sentry.partner = crowd[index ^ 1]
    return crowd


def tick_by_hand(crowd: list[Sentry], given: list[bool]) -> None:
    called = []
    for sentry, sign in zip(crowd, given, strict=True):
        state = sentry.state
        speed, ticks, following = _LEGS[state]
        sentry.x += speed
        sentry.taken += 1
        if state == SHOUT:
            called.append(sentry.partner)
        if state <= LOOK and (sign or sentry.alarmed):
            sentry.state, sentry.taken = SHOUT if sign else RUN, 0
        elif sentry.taken >= ticks:
            sentry.state, sentry.taken = following, 0
        sentry.alarmed = False
    for sentry in called:
        sentry.alarmed = True
