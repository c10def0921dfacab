"""Machines, trees, links, events, leases, claims, shared data, faults, and paused actors."""

from enum import IntEnum

import numpy as np

import tickwise as tw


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


class Voice(tw.Context):
    barks: np.int16 = 0


class Scratch(tw.Context, rewind=False):
    moves: int = 0


class Unsaved(tw.Context, save=False):
    turned: float = 0.0


class Senses(tw.Intent):
    damage: float = 0.0
    friend: tw.ActorId


class Tripping(tw.Signals):
    hit: bool


class Move(tw.Operation):
    speed: float = 0.0
    turn: float = 0.0


class Bark(tw.Operation, discrete=True):
    pitch: int = 0


class Weather(tw.Shared):
    wind: float = 0.0
    gusts: tw.Array[float] = tw.array([0.0])


class Shout(tw.Event, lossy=True):
    volume: float = 1.0


class Shove(tw.Event):
    direction: tw.Array[float] = tw.array([0.0] * 2)


class Bench(tw.Lease, slots=2):
    pass


class Well(tw.Lease, slots=1, heartbeat="50ms"):
    pass


@tw.state
class Wander:
    pace: float = 1.0

    class Notes(tw.Memory):
        heading: float = 1.0
        steps: int = 0

    def update(self, notes: Notes, move: Move, random: tw.Random, weather: Weather) -> None:
        notes.steps += 1
        notes.heading += random.uniform(-0.5, 0.5)
        gust = weather.gusts[len(weather.gusts) - 1]
        move.speed = notes.heading * self.pace + weather.wind + gust


@tw.state
def explode(signals: Tripping, senses: Senses, progress: tw.Progress) -> None:
    if not signals.hit:
        progress.value = 2.0


@tw.evaluator(name="listen")
class Listen:
    class Tally(tw.Memory):
        times: int = 0

    def update(self, tally: Tally, senses: Senses, ears: tw.Write[Ears]) -> None:
        if senses.damage > 0:
            tally.times += 1
            ears.heard += senses.damage * tally.times
            ears.mood = Mood.WARY


@tw.task(name="call")
class Call:
    def enter(self, senses: Senses, outbox: tw.Outbox) -> tw.Result:
        outbox.broadcast(Shout(volume=0.5))
        outbox.send(senses.friend, Shove())
        return tw.SUCCEEDED


@tw.task
class Drink:
    def enter(self, well: Well, me: tw.Me) -> None:
        well.claim(0, me.id % 2)

    def update(self, well: Well, me: tw.Me) -> None:
        if me.id % 2:
            well.heartbeat(well.token)


@tw.condition
def is_far(reach: Reach, limit: float = 1.0) -> bool:
    return reach.far > limit


@tw.adapter
def decibels(event: Shout) -> int:
    return int(event.volume * 10)


@tw.adapter
def strength(event: Shove) -> float:
    return event.direction[0] - event.direction[1]


@tw.reducer
def louder(a: int, b: int) -> int:
    return max(a, b)


@tw.derived
def reach(body: Body, out: tw.Write[Reach]) -> None:
    out.far = body.x * 2


@tw.operator(claims=["body"])
def motor(move: Move, body: tw.Write[Body], tick: tw.Tick) -> None:
    body.trail[1] = body.trail[0]
    body.trail[0] = body.x
    body.x += move.speed * tick.dt


@tw.operator(claims=["body"], priority=1)
class Recoil:
    distance: float = 0.25

    def update(self, bark: Bark, body: tw.Write[Body], voice: tw.Write[Voice]) -> None:
        body.x -= self.distance
        voice.barks = bark.sequence


@tw.operator(batch=True)
def count_moves(move: Move, scratch: tw.Write[Scratch], unsaved: tw.Write[Unsaved]) -> None:
    scratch.moves += 1
    unsaved.turned += move.turn


def build(load, engine):
    world = tw.World(hz=60, seed=11, engine=engine)
    world.add(load("town.yaml"), [motor, Recoil(distance=0.125), count_moves])
    return world


def populate(world):
    people = world.population("Town")
    ann = people.spawn(key="ann", courage=2.0)
    people.spawn(key=7, friend=ann.id)
    people.spawn_many(3, courage=[0.5, 1.0, 1.5])
    people.spawn(key="cy", friend=ann.id)


def give_input(world, tick):
    people, beat = world.population("Town"), tick % 24
    people.intents.threat[:] = (people.ids * 3 + tick // 6) % 8
    if tick % 7 == 0:
        world.shared(Weather).wind = tick / 8
        world.shared(Weather).gusts = np.arange(1 + tick % 3) / 4
    if beat == 2:
        people[1].signal("hit")
        world.broadcast(Shout(volume=1.5))
    elif beat == 4:
        people[2].resume()
        people[3].recover()
        people[3].signal("hit")
        people[4].restart()
        world.leases(Bench).slots = 2 + tick // 24 % 2
    elif beat == 9:
        world.leases(Bench).revoke(0)
        people[0].time_scale = 0.5 + tick // 24
    elif beat == 15:
        people[2].suspend()
        people[3].signal("trip")
    elif beat == 18:
        people[2].step()
        people[4].stop()
        people.time_scale = 1.25 - tick // 24 % 2 / 4
    elif beat == 20:
        people[2].send(Shove(direction=[1.0, -1.0]))
    elif beat == 1:
        people[0].send(Shove(direction=[0.5, 2.0]))
        people[0].context.coins = 9
        people[1].signal("hit")


def correct(world):
    world.actor("ann").signal("hit")
    world.population("Town").spawn(key="late")
