"""A courier whose data has every field type, in every kind of block."""

import sys
from enum import IntEnum
from typing import NamedTuple

import numpy as np

import tickwise as tw


class Grade(IntEnum):
    PLAIN = 1
    RUSH = 2


class Parcel(NamedTuple):
    label: str
    to: tw.Vec2 = tw.Vec2(1, 1)
    weight: np.uint8 = 2
    grade: Grade = Grade.PLAIN
    sender: tw.ActorId = 0

    def fee(self):
        return self.weight * 1.5

    @property
    def is_rush(self):
        return self.grade == Grade.RUSH


class Body(tw.Context):
    pos: tw.Vec2
    route: tw.List[tw.Vec2] = tw.up_to(4)
    name: str = "guard"
    bag: tw.List[Parcel] = tw.up_to(3, [Parcel("map")])
    last: Parcel
    marks: tw.Array[tw.Vec3] = tw.array([(0, 0, 1), (0, 0, 2)])
    fees: float = 0.0


class Told(tw.Intent):
    heading: tw.Vec2
    word: str
    codes: tw.List[np.int16] = tw.up_to(3)


class Trail(tw.Memory):
    steps: tw.List[int] = tw.up_to(3, [7])
    start: tw.Vec2 = tw.Vec2(-1, -1)
    mood: str = "calm"


class Town(tw.Shared):
    wind: tw.Vec2 = tw.Vec2(0.5, 0)
    motto: str = "haste"
    stops: tw.List[tw.Vec2] = tw.up_to(4, [(2, 0), (2, 2)])
    inns: tw.Array[str] = tw.array(["Swan"])
    tolls: tw.Array[tw.Array[np.uint8]] = tw.array([[0, 1, 2], [3, 4, 5]])


class Handed(tw.Event):
    parcel: Parcel
    at: tw.Vec2
    via: tw.List[str] = tw.up_to(2, ["post"])


class Show(tw.Operation):
    facing: tw.Vec2 = tw.Vec2(1, 0)
    caption: str = "idle"
    sparks: tw.List[int] = tw.up_to(4)


class Shown(tw.Context):
    faced: tw.Vec2
    said: str
    sparked: tw.List[int] = tw.up_to(4)


@tw.state
class Deliver:
    speed: float = 4.0
    home: tw.Vec2 = tw.Vec2()
    greeting: str = "hello"
    spare: Parcel = Parcel("spare")

    def enter(self, trail: Trail, body: tw.Write[Body], show: Show) -> None:
        trail.start = body.pos
        show.caption = self.greeting

    def update(
        self,
        body: tw.Write[Body],
        told: Told,
        trail: Trail,
        town: Town,
        show: Show,
        outbox: tw.Outbox,
        tick: tw.Tick,
        me: tw.Me,
    ) -> None:
        if not body.route:
            body.route = town.stops
            body.route.append(self.home)
        body.pos = body.pos.move_towards(body.route[0], self.speed * tick.dt) + told.heading
        show.facing = (body.route[0] - body.pos).normalized() + town.wind
        show.sparks.extend(told.codes)
        rows, columns = town.tolls.shape
        body.fees += town.tolls[int(body.pos.y) % rows][int(body.pos.x) % columns]
        if told.word and told.word != body.name:
            body.name = told.word if told.word not in town.inns else town.motto
            trail.mood = "cross"
        if trail.mood == "cross":
            show.caption = body.name
        if body.pos == body.route[0]:
            body.route.pop(0)
            trail.steps.insert(0, tick.number)
            if len(trail.steps) == 3:
                trail.steps.pop()
            body.marks[len(body.route) % 2] = (body.pos.x, trail.start.y, trail.steps[-1])
            parcel = body.bag.pop() if body.bag else self.spare
            body.fees += parcel.fee() * (2 if parcel.is_rush else 1)
            outbox.broadcast(Handed(parcel._replace(sender=me.id, label=body.name), at=body.pos))


@tw.state
def accept(arrived: tw.Inbox[Handed], body: tw.Write[Body]) -> None:
    for handed in arrived:
        body.last = handed.parcel
        if len(body.bag) < 3 and "post" in handed.via and handed.parcel not in body.bag:
            body.bag.append(Parcel(handed.parcel.label, handed.at, grade=Grade.RUSH))


@tw.operator
def display(show: Show, shown: tw.Write[Shown]) -> None:
    shown.faced, shown.said, shown.sparked = show.facing, show.caption, show.sparks


TEXT = """
tickwise: 1
name: Courier
signals: [rest]
context:
  title: {type: str, default: junior}
parameters:
  depot: {type: Vec2, default: [0, 1]}
layers:
  main:
    states:
      Working:
        logic: accept
        states:
          Out: {logic: Deliver, config: {home: $depot, greeting: $title, spare: {label: box}}}
          Back: {logic: Deliver, config: {home: [3, 0], greeting: phew}}
    transitions:
      - {from: Out, to: Back, on: rest}
      - {from: Back, to: Out, after: 500ms}
"""
HERE = sys.modules[__name__]


def couriers(text=TEXT, **settings):
    world = tw.World(**{"hz": 4, "history": 12} | settings)
    return world, world.add(tw.loads(text, HERE), [display])


def state_of(population):
    return [
        {name: getattr(actor.context, name) for name in dir(actor.context)} for actor in population
    ]
