"""`near` and `nearest` against looking at everyone, on both engines."""

import math

import numpy as np
import pytest

import tickwise as tw
from tickwise.storage.grid import grid_for

ENGINES = ["python", "native"]
ASSET = "tickwise: 1\nlayers: {main: {initial: Look, states: {Look: {logic: look}}}}"
SPACES = {
    "plane": (tw.Vec2, ()),
    "torus": (tw.Vec2, (40.0, 25.0)),
    "tube": (tw.Vec3, (None, 25.0, 10.0)),
}


def logic_for(vector, wrap):
    class Body(tw.Context, position="pos", wrap=wrap):
        pos: vector
        sight: float

    class Seen(tw.Context):
        found: int
        total: int
        order: int
        closest: tw.ActorId
        anyone: bool
        way: vector

    @tw.state
    def look(me: Body, bodies: tw.Others[Body], seen: tw.Write[Seen]) -> None:
        near = bodies.near(me.pos, me.sight)
        seen.found, seen.anyone, seen.total, seen.order = len(near), bool(near), 0, 0
        for other in near:
            seen.total += other.id * other.id
            seen.order = (seen.order * 31 + other.id) % 1_000_003
        seen.closest = bodies.nearest(me.pos, me.sight)
        if seen.closest:
            seen.way = bodies.offset(me.pos, bodies[seen.closest].pos)

    return [look]


def crowds(axes):
    random = np.random.default_rng(axes)
    even = random.uniform(0, 40, (150, axes))
    yield "even", even
    yield "whole numbers", random.integers(-20, 60, (150, axes)).astype(float)
    yield "one spot", np.full((60, axes), 3.5)
    yield "a line", even * np.eye(axes)[1]
    yield "two crowds", np.vstack([even[:75], even[75:] + 1e6]).round()
    strays = even.round()
    strays[:6, 0] = 1e9, -1e9, math.nan, math.inf, 2.0**40, 1e9 + 1
    yield "strays", strays
    yield "nowhere", np.full((20, axes), math.nan)
    yield "a few", even[:3]
    yield "alone", even[:1]


def by_hand(points, sights, wrap):
    with np.errstate(invalid="ignore"):
        ways = points[None] - points[:, None]
        for axis, size in enumerate(wrap):
            if size:
                ways[..., axis] -= size * np.round(ways[..., axis] / size)
        distances = np.sqrt((ways * ways).sum(axis=2))
    is_finite = np.isfinite(points).all(axis=1)
    within = (distances <= sights[:, None]) & is_finite & is_finite[:, None]
    np.fill_diagonal(within, False)
    return within, np.where(within, distances, math.inf)


@pytest.mark.native
@pytest.mark.parametrize("space", SPACES)
def test_both_engines_find_what_looking_at_everyone_finds(space):
    vector, wrap = SPACES[space]
    graph = tw.loads(ASSET, logic_for(vector, wrap))
    for name, points in crowds(len(vector())):
        sights = np.resize([5.0, 0.0, 1.0, 13.0, math.inf, -1.0, math.nan], len(points))
        within, distances = by_hand(points, sights, wrap)
        ids, sums = np.arange(1, len(points) + 1), []
        for engine in ENGINES:
            world = tw.World(engine=engine)
            crowd = world.add(graph)
            crowd.spawn_many(len(points), pos=points, sight=sights)
            world.tick()
            seen, anyone = crowd.context, within.any(axis=1)
            assert seen.found.tolist() == within.sum(axis=1).tolist(), name
            assert seen.total.tolist() == (within @ ids**2).tolist(), name
            assert seen.anyone.tolist() == anyone.tolist(), name
            assert seen.closest.tolist() == ((distances.argmin(axis=1) + 1) * anyone).tolist(), name
            lengths = np.linalg.norm(seen.way, axis=1)
            assert lengths[anyone] == pytest.approx(distances.min(axis=1)[anyone]), name
            sums.append(world.checksum())
        assert sums[0] == sums[1], name


@pytest.mark.native
def test_threads_change_nothing_in_a_crowd_that_outgrows_the_cache():
    graph, sums = tw.loads(ASSET, logic_for(*SPACES["plane"])), []
    points = np.random.default_rng(0).uniform(0, 200, (40_000, 2))
    points[:3] = (1e9, 0), (math.nan, 0), (0, -1e300)
    for threads in (1, 2):
        world = tw.World(engine="native", threads=threads)
        crowd = world.add(graph)
        crowd.spawn_many(len(points), pos=points, sight=2.0)
        world.tick()
        sums.append(world.checksum())
    assert sums[0] == sums[1]
    for row in (3, 20_000, 39_999):
        distances = np.linalg.norm(points[3:] - points[row], axis=1)
        assert crowd.context.found[row] == (distances <= 2.0).sum() - 1


def test_the_rim_is_where_distance_to_says():
    graph, ends = (
        tw.loads(ASSET, logic_for(*SPACES["plane"])),
        np.random.default_rng(0).random((200, 2)),
    )
    world = tw.World()
    pair = world.add(graph)
    pair.spawn_many(2)
    for end in ends.tolist():
        gap = tw.Vec2().distance_to(end)
        pair.context.pos[1], pair.context.sight[:] = end, (gap, math.nextafter(gap, 0))
        world.tick()
        assert pair.context.found.tolist() == [1, 0]


@pytest.mark.parametrize("every", [2, 3, 7, 500])
def test_actors_that_are_nowhere_leave_the_rest_a_grid(every):
    """With one cell, each search would go over everyone."""
    points = np.random.default_rng(0).uniform(0, 300, (100_000, 2))
    is_chosen = np.arange(len(points)) % every == 0
    for is_lost in (is_chosen, ~is_chosen):
        cells = grid_for(np.where(is_lost[:, None], math.nan, points), ()).total
        assert 0.5 < cells / (~is_lost).sum() < 10


class Drone(tw.Context, position="at"):
    at: tw.Array[float] = tw.array([0.0] * 3)
    way: tw.Vec3


@tw.state
def home_in(me: tw.Write[Drone], drones: tw.Others[Drone]) -> None:
    for other in drones.near(me.at, 3.0):
        me.way = drones.offset(me.at, other.at)


def test_an_array_of_floats_may_be_the_position(engine):
    world = tw.World(engine=engine)
    text = "{tickwise: 1, layers: {main: {states: {Up: {logic: home_in}}}}}"
    drones = world.add(tw.loads(text, [home_in]))
    drones.spawn_many(3, at=[(0, 0, 0), (1, 2, 2), (0, 0, -3.5)])
    world.tick()
    assert drones.context.way.tolist() == [[1, 2, 2], [-1, -2, -2], [0, 0, 0]]
