"""Logic that uses every kind of state that a save must hold."""

from enum import IntEnum
from pathlib import Path

import numpy as np

import tickwise as tw

TEXT = Path(__file__).with_suffix(".yaml").read_text()


class Mood(IntEnum):
    EASY = 0
    WARY = 1


class Body(tw.Context):
    x: float = 0.0
    trail: tw.Array[np.float32] = tw.array([0.0] * 2)


class Ears(tw.Context):
    heard: float = 0.0
    mood: Mood = Mood.EASY


class Reach(tw.Context):
    far: float = 0.0


class Senses(tw.Intent):
    damage: float = 0.0


class Tripping(tw.Signals):
    hit: bool


class Move(tw.Operation):
    speed: float = 0.0


class Weather(tw.Shared):
    wind: float = 0.0
    gusts: tw.Array[float] = tw.array([0.0])


class Shout(tw.Event):
    volume: float = 1.0


class Bench(tw.Lease, slots=2):
    pass


@tw.state
class Wander:
    class Notes(tw.Memory):
        heading: float = 1.0
        steps: int = 0

    def update(self, notes: Notes, move: Move, random: tw.Random, weather: Weather) -> None:
        notes.steps += 1
        notes.heading += random.uniform(-0.5, 0.5)
        move.speed = notes.heading + weather.wind + weather.gusts[len(weather.gusts) - 1]


@tw.state
def explode(signals: Tripping) -> None:
    if not signals.hit:
        raise ValueError("broken")


@tw.evaluator
class listen:  # noqa: N801
    class Tally(tw.Memory):
        times: int = 0

    def update(self, tally: Tally, senses: Senses, ears: tw.Write[Ears]) -> None:
        if senses.damage > 0:
            tally.times += 1
            ears.heard += senses.damage * tally.times
            ears.mood = Mood.WARY


@tw.task
class call:  # noqa: N801
    def enter(self, outbox: tw.Outbox) -> None:
        outbox.broadcast(Shout(volume=0.5))


class Song(tw.Context):
    notes: float = 0.0


async def answer(song, patience):
    with tw.move_on_after(patience) as limit:
        shout = await tw.receive(Shout)
        await tw.wait(0.04)
        song.notes += shout.volume
    return limit.expired


@tw.state
async def sing(song: tw.Write[Song], random: tw.Random) -> None:
    missed = 0
    try:
        for n in range(3):
            missed += await answer(song, random.uniform(0.02, 0.2))
            await tw.wait(0.01 * n)
        async for beat in tw.every(0.02 * missed, times=2):
            song.notes += beat
        async for dt in tw.during(0.07):
            song.notes += dt
    finally:
        song.notes += missed


class Thoughts(tw.Context):
    thoughts: int = 0


@tw.state
async def muse(thoughts: tw.Write[Thoughts]) -> None:
    try:
        await tw.wait(0.05)
    finally:
        thoughts.thoughts += 100


@tw.action
def tally(thoughts: tw.Write[Thoughts], random: tw.Random, by: int = 1) -> None:
    thoughts.thoughts += by + (random.random() < 0.5)


class Spot(tw.Context, position="spot", wrap=(4, None)):
    spot: tw.Vec2


class Company(tw.Context):
    friend: tw.ActorId
    pull: float = 0.0


@tw.state
class Mingle:
    def update(self, me: Spot, spots: tw.Others[Spot], company: tw.Write[Company]) -> None:
        company.friend = company.friend or spots.nearest(me.spot, 1.5)
        for other in spots.near(me.spot, 1.0):
            company.pull = company.pull / 2 + spots.offset(me.spot, other.spot).x

    def enter(self, me: Spot, spots: tw.Others[Spot], outbox: tw.Outbox) -> None:
        outbox.send_all(spots.near(me.spot, 0.5), Shout(volume=0.125))

    def exit(self, spots: tw.Others[Spot], company: tw.Write[Company]) -> None:
        company.friend, company.pull = tw.ActorId(0), sum([other.spot.y for other in spots])


class Partner(tw.Lease, slots=tw.ActorId, ties="random"):
    pass


class Plot(tw.Lease, slots=(2, 2), cell=0.5, ties="random"):
    pass


@tw.state
def court(
    me: Spot,
    spots: tw.Others[Spot],
    partner: Partner,
    plot: Plot,
    random: tw.Random,
    outbox: tw.Outbox,
) -> None:
    if plot.held and len(spots) < 4 and random.chance(0.5 if partner.held else 0.2):
        outbox.spawn("Town", spot=me.spot, name="child")
    partner.claim(spots.nearest(me.spot))
    plot.claim_at(me.spot)


@tw.derived
def reach(body: Body, out: tw.Write[Reach]) -> None:
    out.far = body.x * 2


@tw.operator
def motor(move: Move, body: tw.Write[Body], tick: tw.Tick) -> None:
    body.trail[1] = body.trail[0]
    body.trail[0] = body.x
    body.x += move.speed * tick.dt
