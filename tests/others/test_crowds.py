"""Native code takes a large crowd that searches by place, which must change nothing."""

import numpy as np
import pytest

import tickwise as tw
from tests.runtime.kit import graph_of
from tickwise.backends.native.worker import NativeWorker
from tickwise.sim import search_order

pytestmark = pytest.mark.native
COUNT = 50_000


class Fish(tw.Context, position="pos"):
    pos: tw.Vec2
    heard: int


class Nudge(tw.Event):
    pass


@tw.state
def swim(
    me: tw.Write[Fish],
    fish: tw.Others[Fish],
    nudges: tw.Inbox[Nudge],
    random: tw.Random,
    outbox: tw.Outbox,
) -> None:
    for nudge in nudges:
        me.heard = (me.heard * 31 + nudge.sequence) % 1009
    me.pos += tw.Vec2(random.random(), 0)
    if random.chance(0.3):
        outbox.send(fish.nearest(me.pos, 3.0), Nudge())
    if random.chance(0.02):
        outbox.spawn("Fish", pos=me.pos)
        outbox.despawn()
    if random.chance(0.0002):
        # Native code hands this row to CPython, where some succeed and some fault.
        me.heard = (2**62 * random.randint(2, 9)) % 7 // random.randint(0, 1)


def sea(threads, rocks):
    world = tw.World(history=2, engine="native", threads=threads)
    text = "layers: {main: {states: {Swimming: {logic: swim}}}}"
    fish = world.add(graph_of("Fish", text, [swim]))
    fish.on_fault(lambda actor: None)
    fish.spawn_many(COUNT, pos=np.random.default_rng(0).uniform(0, 300, (COUNT, 2)))
    if rocks:
        text = "context: {pos: {type: Vec2}, heard: 0}\nlayers: {main: {states: {Still: }}}"
        world.add(graph_of("Rock", text)).spawn_many(rocks, pos=(5, 5))
    return world, fish


@pytest.fixture
def orders(monkeypatch):
    """Whether each tick so far was run by place."""
    seen, follow = [], NativeWorker.follow

    def watched(worker, order):
        seen.append(order is not None)
        follow(worker, order)

    monkeypatch.setattr(NativeWorker, "follow", watched)
    return seen


@pytest.mark.parametrize(("threads", "rocks"), [(1, 0), (2, 1)])
def test_the_result_is_that_of_running_by_id(threads, rocks, orders, monkeypatch):
    def result():
        world, fish = sea(threads, rocks)
        for _ in range(4):
            world.tick()
        return world.checksum(), [actor.id for actor in fish if actor.fault]

    by_place = result()
    assert orders[-1]
    assert by_place[1]
    monkeypatch.setattr(search_order, "CACHED_WORDS", 10**9)
    assert result() == by_place
    assert not orders[-1]


def test_an_interrupt_puts_back_the_rows_that_had_run(orders, monkeypatch):
    def interrupt(worker, error):
        raise KeyboardInterrupt

    world, _ = sea(1, 0)
    world.tick()
    before = world.checksum()
    monkeypatch.setattr(NativeWorker, "_failure", interrupt)
    with pytest.raises(KeyboardInterrupt):
        world.tick()
    assert orders[-1]
    assert world.checksum() == before
