"""Leases with random ties, and leases on actors and on the cells of a grid."""

from collections import Counter

import pytest

import tickwise as tw
from tests.runtime.kit import faults, graph_of, populate, run


class Tuft(tw.Lease, slots=9, ties="random"):
    pass


class Meal(tw.Lease, slots=tw.ActorId, ties="random"):
    pass


class Want(tw.Intent):
    prey: tw.ActorId
    cell: int
    rank: int


class Seen(tw.Context):
    wins: int
    is_free: bool


@tw.state
def graze(want: Want, tuft: Tuft, seen: tw.Write[Seen]) -> None:
    seen.wins += tuft.held
    tuft.release()
    tuft.claim(want.cell, want.rank)


@tw.state
def hunt(want: Want, meal: Meal, seen: tw.Write[Seen]) -> None:
    seen.is_free = meal.is_free(want.prey)
    meal.claim(want.prey, want.rank)


HOLDING = """
intents: {target: {type: ActorId}}
layers: {m: {kind: tree, states: {A: {tasks: [{logic: hold, config: {lease: Meal%s}}]}}}}
"""


def contest(logic, engine="python", **options):
    text = f"layers: {{main: {{states: {{Up: {{logic: {logic.__name__}}}}}}}}}"
    return populate(text, [logic], engine, **options)


def hunters(engine="python", **options):
    world, wolves = contest(hunt, engine, **options)
    return world, wolves, world.add(graph_of("Sheep", "layers: {main: {states: {Up: }}}"))


def wins(engine, ticks, cell, seed=0):
    world, sheep = contest(graze, engine, seed=seed)
    sheep.spawn_many(4, cell=cell)
    run(world, ticks + 1)
    return sheep.context.wins.tolist()


def test_equal_claimants_win_equally_often():
    counts = wins("python", 1000, 3)
    # The standard deviation of each count is 13.7.
    assert sum(counts) == 1000
    assert all(200 < each < 300 for each in counts)


@pytest.mark.native
def test_the_winners_depend_on_the_seed_and_not_on_the_engine():
    assert wins("native", 50, 3) == wins("python", 50, 3) != wins("python", 50, 3, seed=1)


def test_priority_comes_before_luck():
    world, sheep = contest(graze)
    sheep.spawn_many(3, rank=[0, 1, 0])
    run(world, 21)
    assert sheep.context.wins.tolist() == [0, 20, 0]


def test_luck_does_not_follow_the_order_of_spawning():
    firsts = Counter()
    for seed in range(200):
        world, wolves, sheep = hunters(seed=seed)
        pack = wolves.spawn_many(2, prey=sheep.spawn())
        world.tick()
        firsts[tuple(wolf.lease(Meal).held for wolf in pack)] += 1
    assert set(firsts) == {(True, False), (False, True)}
    assert 70 < firsts[True, False] < 130


def test_a_lease_on_an_actor_ends_with_that_actor(engine):
    world, wolves, sheep = hunters(engine)
    dolly, shaun = sheep.spawn_many(2)
    strong, weak, lost, idle = (
        wolves.spawn(prey=prey, rank=rank)
        for prey, rank in ((dolly, 1), (dolly, 0), (1 << 40, 0), (0, 0))
    )
    other = wolves.spawn(prey=shaun)
    run(world, 2)
    assert world.leases(Meal).holders() == {dolly.id: strong, shaun.id: other}
    assert [each.lease(Meal).refused for each in (strong, weak, lost, idle)] == [0, 1, 1, 1]
    assert wolves.context.is_free.tolist() == [False, False, True, False, False]
    dolly.despawn()
    world.tick()
    assert world.leases(Meal).holders() == {shaun.id: other}
    assert strong.lease(Meal).refused


def test_the_game_finds_revokes_and_rewinds_a_holder():
    world, wolves, sheep = hunters()
    flock = sheep.spawn_many(3)
    pack = [wolves.spawn(prey=each) for each in flock]
    run(world, 2)
    meals = world.leases(Meal)
    assert [meals.holder(n) for n in range(5)] == [None, *pack, None]
    meals.revoke(flock[1].id)
    pack[2].despawn()
    assert [meals.holder(each.id) for each in flock] == [pack[0], None, None]
    pack[1].rewind(2)
    assert meals.holder(flock[1].id) is pack[1]
    with pytest.raises(ValueError, match="a slot for each actor"):
        meals.slots = 2


def test_contests_survive_rollback_saves_and_recordings(tmp_path):
    def play(change_at):
        world, wolves, sheep = hunters()
        flock = sheep.spawn_many(3)
        wolves.spawn_many(6)

        def order(tick, shift):
            wolves.intents.prey[:] = [flock[(n + tick // 2 + shift) % 3].id for n in range(6)]

        with world.record(tmp_path / "run.rec"):
            for tick in range(1, 9):
                order(tick, tick == change_at)
                world.tick()
        return world, wolves, order

    true = play(4)[0]
    assert tw.Recording(tmp_path / "run.rec", [hunt]).seek().checksum() == true.checksum()
    world, wolves, order = play(0)
    world.resimulate(2, lambda tick: order(tick, tick == 4))
    world.save(tmp_path / "now.sav")
    loaded = hunters()[0]
    loaded.restore(tmp_path / "now.sav")
    for each in (true, world, loaded):
        each.tick()
    assert world.checksum() == loaded.checksum() == true.checksum()
    assert wolves[0].trace().tick == 9


def test_mistakes_are_named():
    @tw.state
    def grab(meal: Meal) -> None:
        meal.claim()

    world, wolves = contest(grab)
    heard = faults(wolves)
    wolves.spawn()
    world.tick()
    assert "this lease is on actors, so give an id" in heard[0].message

    class Unfair(tw.Lease, ties="first"):
        pass

    @tw.state
    def sit(seat: Unfair) -> None:
        seat.claim()

    with pytest.raises(tw.CompileError, match='must be "oldest" or "random"'):
        contest(sit)
    with pytest.raises(tw.CompileError, match="hold needs a slot"):
        populate(HOLDING % "", [Meal])


def test_a_tree_holds_the_actor_that_a_field_names():
    world, wolves = populate(HOLDING % ", slot: $target", [Meal])
    first = wolves.spawn()
    second = wolves.spawn(target=first)
    run(world, 2)
    assert world.leases(Meal).holders() == {first.id: second}


def test_a_lease_on_an_actor_ends_in_the_tick_in_which_that_despawns_itself():
    world, wolves = contest(hunt)
    text = "layers: {m: {states: {Up: , Eaten: {despawn: true}}, transitions: [%s]}}"
    sheep = world.add(graph_of("Sheep", text % "{from: Up, to: Eaten}"))
    held, late = sheep.spawn_many(2)
    first, second = wolves.spawn(prey=held.id), wolves.spawn()
    world.tick()
    assert first.lease(Meal).held
    second.intents.prey = late.id
    world.tick()
    assert len(sheep) == 0
    assert [wolf.lease(Meal) for wolf in wolves] == [(False, -1, 0, True)] * 2


class Berth(tw.Lease, slots=(3, 2, 2), cell=2):
    pass


class Ship(tw.Context):
    at: tw.Vec3
    was_free: bool


@tw.state
def dock(ship: tw.Write[Ship], berth: Berth) -> None:
    ship.was_free = berth.is_free_at(ship.at)
    berth.claim_at(ship.at)


def test_a_point_names_a_cell_of_a_grid():
    world, ships = contest(dock)
    inside = [(0, 0, 0), (1.9, 1.9, 1.9), (2, 0, 0), (0, 2, 0), (5.9, 3.9, 3.9)]
    outside = [(6, 0, 0), (-0.1, 0, 0), (0, 0, 4), (float("nan"), 0, 0), (0, 1e300, 0)]
    ships.spawn_many(10, at=inside + outside)
    world.tick()
    assert [ship.lease(Berth).slot for ship in ships] == [0, -1, 1, 3, 11] + [-1] * 5
    assert ships.context.was_free.tolist() == [True] * 5 + [False] * 5
    berths = world.leases(Berth)
    assert (berths.slots, berths.cell_of((9, 9, 9))) == (12, 12)
    assert berths.holder(berths.cell_of((1, 3, 1))) is ships[3]
    with pytest.raises(ValueError, match="has 3 numbers"):
        berths.cell_of((1, 3))
    with pytest.raises(ValueError, match="a slot for each cell"):
        berths.slots = 2


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"slots": (3,)}, "2 or 3 whole numbers"),
        ({"slots": (3, 0.5)}, "2 or 3 whole numbers"),
        ({"slots": (4096, 4096)}, "has 16,777,216 cells"),
        ({"slots": (3, 3), "cell": 0}, "a size above 0"),
        ({"slots": 9, "cell": 2}, "needs a grid"),
        ({"slots": 9}, "Plot is not a lease on a grid"),
    ],
)
def test_a_bad_grid_is_refused(options, message):
    class Plot(tw.Lease, **options):
        pass

    def dig(plot: Plot) -> None:
        plot.claim_at((0, 0))

    with pytest.raises(tw.CompileError, match=message):
        contest(tw.state(dig))


def test_traces_and_why_tell_what_became_of_claims():
    world, wolves, sheep = hunters()
    dolly, shaun = sheep.spawn_many(2)
    strong, weak = wolves.spawn_many(2, prey=dolly, rank=[1, 0])
    world.tick()
    assert strong.trace().leases == ("Meal: claimed actor 1, and won it",)
    assert str(weak.why()).endswith("\nMeal: claimed actor 1, and was refused")
    world.tick()
    assert strong.trace().leases == ()
    strong.intents.prey = shaun
    world.tick()
    assert strong.trace().leases == ("Meal: gave up actor 1", "Meal: claimed actor 2, and won it")
    shaun.despawn()
    world.tick()
    assert str(strong.trace()).endswith("leases\n  Meal: lost actor 2")

    world, ships = contest(dock)
    ships.spawn_many(2, at=[(5, 3, 1), (9, 0, 0)])
    world.tick()
    assert [ship.trace().leases for ship in ships] == [
        ("Berth: claimed cell (2, 1, 0), and won it",),
        ("Berth: claimed a point off the grid, and was refused",),
    ]
