"""What births and deaths cost among 100,000 actors, natively, with 8 ticks of history."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

import tickwise as tw
from tickwise.bench.frame import Contender, Table, Trial, expect, race

_COUNT, _TICKS = 100_000, 40
# One actor in this many dies in each tick, and leaves a child.
_LIFETIME = 20
_SHEEP, _WOLVES, _SIDE = 85_000, 15_000, 583
# A circle with the area of one cell of the rival's grid.
_REACH = 0.564
_SHEEP_BIRTHS, _WOLF_BIRTHS, _MEAL = 0.025, 0.05, 8.0
_ASSET = "{{tickwise: 1, name: {}, layers: {{main: {{states: {{Living: {{logic: {}}}}}}}}}}}"


class Mover(tw.Context):
    pos: tw.Vec2
    vel: tw.Vec2
    ticks_left: int = _LIFETIME


class Prey(tw.Context, position="pos", wrap=(_SIDE, _SIDE)):
    pos: tw.Vec2


class Hunter(tw.Context):
    pos: tw.Vec2
    energy: float = 10.0


class Bite(tw.Event):
    pass


class Meal(tw.Event):
    pass


@tw.state
def age(me: tw.Write[Mover], tick: tw.Tick, outbox: tw.Outbox) -> None:
    me.pos += me.vel * tick.dt
    me.ticks_left -= 1
    if me.ticks_left == 0:
        outbox.spawn("Mover", pos=me.pos, vel=me.vel)
        outbox.despawn()


def _wandered(pos: tw.Vec2, random: tw.Random) -> tw.Vec2:
    return tw.Vec2((pos.x + random.uniform(-1, 1)) % _SIDE, (pos.y + random.uniform(-1, 1)) % _SIDE)


@tw.state
def graze(me: tw.Write[Prey], bites: tw.Inbox[Bite], random: tw.Random, outbox: tw.Outbox) -> None:
    me.pos = _wandered(me.pos, random)
    if bites:
        outbox.send(bites[0].sender, Meal())
        outbox.despawn()
    elif random.chance(_SHEEP_BIRTHS):
        outbox.spawn("Sheep", pos=me.pos)


@tw.state
def hunt(
    me: tw.Write[Hunter],
    sheep: tw.Others[Prey],
    meals: tw.Inbox[Meal],
    random: tw.Random,
    outbox: tw.Outbox,
) -> None:
    me.pos = _wandered(me.pos, random)
    me.energy += _MEAL * len(meals) - 1
    if me.energy <= 0:
        outbox.despawn()
        return
    if prey := sheep.nearest(me.pos, _REACH):
        outbox.send(prey, Bite())
    if random.chance(_WOLF_BIRTHS):
        me.energy /= 2
        outbox.spawn("Wolf", pos=me.pos, energy=me.energy)


def run(quick: bool) -> Iterator[Table]:
    rounds = 1 if quick else 5
    yield race(
        f"{_COUNT:,} moving actors, native: time per tick",
        [
            Contender("none dies or is born", partial(_turn_over, False)),
            Contender("5% die and 5% are born", partial(_turn_over, True)),
        ],
        rounds,
    )
    yield race(
        f"{_SHEEP:,} sheep and {_WOLVES:,} wolves: time per tick",
        [Contender("NumPy by hand", _in_numpy), Contender("Tickwise, native", _in_tickwise)],
        rounds,
    )


def _turn_over(is_mortal: bool) -> Trial:
    world, rng = tw.World(history=8, engine="native"), np.random.default_rng(0)
    movers = world.add(tw.loads(_ASSET.format("Mover", "age"), [age]), max_actors=2 * _COUNT)
    # The deaths are scattered over the rows, and timing ends before any child has its turn.
    left = rng.permutation(_COUNT) % _LIFETIME + 1 if is_mortal else 10**9
    movers.spawn_many(_COUNT, vel=(1.0, 0.0), ticks_left=left)

    def verify() -> None:
        expect((len(movers), int(movers.ids[0])), (_COUNT, 1 + _COUNT * is_mortal), "who is left")

    return Trial(lambda _: world.tick(), _LIFETIME, verify=verify)


def _in_tickwise() -> Trial:
    world, rng = tw.World(history=8, engine="native"), np.random.default_rng(0)
    for name, logic, count in (("Sheep", graze, _SHEEP), ("Wolf", hunt, _WOLVES)):
        graph = tw.loads(_ASSET.format(name, logic.__name__), [logic])
        animals = world.add(graph, max_actors=10 * _COUNT)
        animals.spawn_many(count, pos=rng.uniform(0, _SIDE, (count, 2)))
    sizes = partial(map, len, world.populations.values())
    return Trial(lambda _: world.tick(), _TICKS, verify=lambda: _expect_balance(*sizes()))


def _in_numpy() -> Trial:
    """A wolf eats a sheep that is in its cell of a grid, which beats finding the nearest."""
    rng = np.random.default_rng(0)
    sheep, wolves = (rng.uniform(0, _SIDE, (count, 2)) for count in (_SHEEP, _WOLVES))
    energy = np.full(_WOLVES, 10.0)

    def wander(pos: Any) -> Any:
        """Returns each one's cell."""
        pos += rng.uniform(-1, 1, pos.shape)
        pos -= np.floor(pos / _SIDE) * _SIDE
        cells = pos.astype(np.int32)
        return cells[:, 0] * _SIDE + cells[:, 1]

    def step(_: int) -> None:
        nonlocal sheep, wolves, energy
        sheep_at = np.full(_SIDE * (_SIDE + 2), -1, np.int32)
        sheep_at[wander(sheep)] = np.arange(len(sheep), dtype=np.int32)
        prey = sheep_at[wander(wolves)]
        eater = np.full(len(sheep) + 1, -1, np.int32)
        eater[prey] = np.arange(len(wolves), dtype=np.int32)
        lives = eater[:-1] < 0
        energy -= 1
        energy[eater[:-1][~lives]] += _MEAL
        lambs = sheep.compress(lives & (rng.random(len(sheep)) < _SHEEP_BIRTHS), axis=0)
        sheep = np.concatenate([sheep.compress(lives, axis=0), lambs])
        wolves, energy = wolves.compress(energy > 0, axis=0), energy[energy > 0]
        breeds = np.flatnonzero(rng.random(len(wolves)) < _WOLF_BIRTHS)
        energy[breeds] /= 2
        wolves = np.concatenate([wolves, wolves.take(breeds, axis=0)])
        energy = np.concatenate([energy, energy[breeds]])

    return Trial(step, _TICKS, verify=lambda: _expect_balance(len(sheep), len(wolves)))


def _expect_balance(sheep: int, wolves: int) -> None:
    is_near = _SHEEP / 2 < sheep < _SHEEP * 2 and _WOLVES / 2 < wolves < _WOLVES * 2
    expect(is_near, True, f"that {sheep:,} sheep and {wolves:,} wolves are near their start")
