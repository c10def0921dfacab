"""A tree with events: a sentry that sees something shouts, and its partner comes running."""

from collections.abc import Sequence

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


class Leg:
    """A state by hand: its speed, its length in ticks, and what follows it."""

    __slots__ = ("following", "patrols", "speed", "ticks")
    following: "Leg"

    def __init__(self, speed: float, ticks: int, patrols: bool = False) -> None:
        self.speed, self.ticks, self.patrols = speed, ticks, patrols


WALK, LOOK = Leg(0.125, 30, patrols=True), Leg(0.0, 10, patrols=True)
SHOUT, WATCH, RUN, SEARCH = Leg(0.0, 1), Leg(0.0, 20), Leg(0.5, 12), Leg(-0.25, 15)
WALK.following, SHOUT.following, RUN.following = LOOK, WATCH, SEARCH
LOOK.following = WATCH.following = SEARCH.following = WALK


class Sentry:
    __slots__ = ("alarmed", "left", "leg", "partner", "x")
    partner: "Sentry"

    def __init__(self) -> None:
        self.leg, self.left, self.x, self.alarmed = WALK, WALK.ticks, 0.0, False


class Sentries(list[Sentry]):
    """`called` has those whose partner shouted in the last tick."""

    called: Sequence[Sentry] = ()


def by_hand(count: int) -> Sentries:
    crowd = Sentries(Sentry() for _ in range(count))
    for index, sentry in enumerate(crowd):
        sentry.partner = crowd[index ^ 1]
    return crowd


def tick_by_hand(crowd: Sentries, given: list[bool]) -> None:
    called = []
    for sentry, sign in zip(crowd, given, strict=True):
        leg = sentry.leg
        sentry.x += leg.speed
        if (sign or sentry.alarmed) and leg.patrols:
            sentry.leg = leg = SHOUT if sign else RUN
            sentry.left = leg.ticks
        elif left := sentry.left - 1:
            sentry.left = left
        else:
            if leg is SHOUT:
                called.append(sentry.partner)
            sentry.leg = leg = leg.following
            sentry.left = leg.ticks
    for sentry in crowd.called:
        sentry.alarmed = False
    for sentry in called:
        sentry.alarmed = True
    crowd.called = called
