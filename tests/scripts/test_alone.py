"""State logic with no asset is a graph of one state."""

import pytest

import tickwise as tw


class Body(tw.Context):
    x: int


@tw.state
async def gun(outbox: tw.Outbox) -> None:
    for x in (10, 20):
        outbox.spawn("shot", x=x)
        await tw.wait(0.2)


@tw.state(name="shot")
def fly(body: tw.Write[Body], speed: int = 1) -> None:
    body.x += speed


@tw.state(name="shot")
def fly_faster(body: tw.Write[Body]) -> None:
    body.x += 100


def make(engine="python"):
    world = tw.World(hz=10, engine=engine)
    shots = world.add(fly)
    world.add(gun).spawn(key="gun")
    return world, shots


def run(world, ticks):
    for _ in range(ticks):
        world.tick()


def test_it_runs_under_the_name_of_its_logic(engine):
    world, shots = make(engine)
    run(world, 6)
    assert list(world.populations) == ["shot", "gun"]
    assert shots.context.x.tolist() == [15, 24]
    assert (world.actor("gun").state(), world.actor("gun").progress()) == ("Running", 1)


def test_it_is_recorded_saved_and_reloaded(tmp_path):
    world, _ = make()
    with world.record(tmp_path / "run.twr"):
        run(world, 1)
    world.save(tmp_path / "slot.json")
    assert tw.Recording(tmp_path / "run.twr", [gun, fly]).seek(1).checksum() == world.checksum()

    later, shots = make()
    later.restore(tmp_path / "slot.json")
    shots.reload(tw.load(fly_faster))
    run(later, 2)
    assert shots.context.x.tolist() == [210, 120]


def undecorated(body: Body) -> None: ...


@tw.condition
def is_far(body: Body) -> bool:
    return body.x > 9


@tw.state
def needs_config(reach: float) -> None: ...


@pytest.mark.parametrize(
    ("given", "words"),
    [(undecorated, "@tw.state"), (is_far, "condition"), (Body, "Body"), (needs_config, "reach")],
)
def test_what_cannot_run_alone_is_refused(given, words):
    with pytest.raises(tw.CompileError, match=words):
        tw.World().add(given)


class Prey(tw.Context):
    wool: int


@tw.state
def count_prey(body: tw.Write[Body], prey: tw.Others[Prey]) -> None:
    body.x = len(prey)


@tw.state
def graze(prey: Prey) -> None: ...


def test_a_block_that_it_only_looks_for_is_not_its_own():
    world = tw.World()
    wolves = world.add(count_prey)
    wolves.spawn_many(3)
    world.add(graze).spawn()
    world.tick()
    assert [dict(wolf.context) for wolf in wolves] == [{"x": 1}] * 3
