import sys
from types import SimpleNamespace

import numpy as np
import pytest

import tickwise as tw
from tests.runtime.kit import faults, graph_of, populate, run

LOGIC = sys.modules[__name__]


class Move(tw.Operation):
    speed: float = 0.0


class Jump(tw.Operation, discrete=True):
    height: float = 0.0


class Body(tw.Context):
    x: float = 0.0


class Jumps(tw.Context):
    number: int = 0
    height: float = 0.0


class Drawn(tw.Context):
    pixel: float = 0.0


class Map(tw.Shared):
    scale: float = 1.0
    walls: tw.Array[float] = tw.array([100.0])


@tw.operator(claims=("body",))
def walk(move: Move, body: tw.Write[Body], tick: tw.Tick, level: Map) -> None:
    body.x = min(body.x + move.speed * tick.dt * level.scale, min(level.walls))


@tw.operator(claims=("body", "camera"), priority=1)
def leap(jump: Jump, body: tw.Write[Body], jumps: tw.Write[Jumps]) -> None:
    body.x += 1000
    jumps.number, jumps.height = jump.sequence, jump.height


@tw.operator(batch=True)
def project(body: Body, drawn: tw.Write[Drawn], tick: tw.Tick) -> None:
    drawn.pixel = body.x * 10 + tick.dt


@tw.operator(claims=("camera",))
class Follow:
    def update(self, actor: tw.Actor, drawn: Drawn) -> None:
        actor.owner.x = drawn.pixel
        if actor.owner.is_broken:
            raise OSError("no screen")

    def check(self, actor: tw.Actor) -> bool:
        return not actor.owner.is_broken

    def restore(self, actor: tw.Actor, drawn: Drawn) -> None:
        actor.owner.x = drawn.pixel


WALKER = """
    signals: [jump]
    layers:
      legs:
        states: {Walk: {on_update: Move.speed = 2.0}}
        transitions: [{from: Walk, to: Walk, on: jump, do: Jump.height = 1.0}]
      wings:
        states: {Fold: }
        transitions: [{from: Fold, to: Fold, on: jump, do: Jump.height = 5.0}]
"""
OPERATORS = [walk, leap, project, Follow]


def walkers(engine, count=1):
    world, population = populate(WALKER, LOGIC, engine, OPERATORS, hz=2)
    sprites = [SimpleNamespace(x=None, is_broken=False) for _ in range(count)]
    return world, population, [population.spawn(owner=sprite) for sprite in sprites]


def test_each_kind_of_operator_sees_what_was_produced_before_it(engine):
    world, _, (bob, slow, paused) = walkers(engine, 3)
    slow.time_scale = 0.5
    paused.suspend()
    world.tick()
    assert [actor.owner.x for actor in (bob, slow, paused)] == [10.5, 5.25, None]


def test_a_winner_takes_all_its_claims_and_a_one_shot_gets_one_number(engine):
    world, _, (bob,) = walkers(engine)
    for number in (1, 2):
        bob.signal("jump")
        world.tick()
        assert (bob.context.number, bob.context.height) == (number, 5.0)
    assert (bob.context.x, bob.owner.x, bob.fault) == (2000.0, None, None)


def test_shared_data_is_set_between_ticks_and_rewinds(engine):
    world, _, (bob,) = walkers(engine)
    level = world.shared(Map)
    level.scale = 2
    world.tick()
    level.walls = [50, 3.5, 70]
    world.tick()
    walls = level.walls
    walls[1] = 4.0
    world.tick()
    assert bob.context.x == 4.0
    with pytest.raises(ValueError, match="read-only"):
        walls[0] = 0
    end = world.checksum()
    world.resimulate(after=0)
    assert world.checksum() == end
    world.rewind(2)
    assert (bob.context.x, level.scale, level.walls.tolist()) == (3.5, 2.0, [50, 3.5, 70])
    with pytest.raises(TypeError, match=r"cannot set Map\.scale: expected float"):
        level.scale = "big"


@pytest.mark.parametrize("way", ["bob.recover", "bob.restart", "population.restart"])
def test_recovering_puts_the_outside_world_right(engine, way):
    world, population, (bob,) = walkers(engine)
    world.tick()
    bob.owner.is_broken = True
    heard = faults(population)
    world.tick()
    assert (bob.context.pixel, bob.owner.x, heard[0].touched) == (10.5, 20.5, ("project", "Follow"))
    whose, _, method = way.partition(".")
    getattr(bob if whose == "bob" else population, method)()
    assert (bob.owner.x, bob.fault) == (10.5, None)


def test_every_check_passes_before_any_restore_runs(engine):
    world, _, (bob, ann) = walkers(engine, 2)
    run(world, 3)
    ann.owner.is_broken = True
    bob.context.x = 7.0
    before = world.checksum()
    with pytest.raises(tw.RestoreError, match="operator Follow cannot restore Test #2"):
        world.rewind(1)
    assert (world.checksum(), bob.owner.x) == (before, 30.5)
    ann.owner.is_broken = False
    with world.preview(2):
        assert bob.owner.x == 20.5
    assert bob.owner.x == 30.5
    world.rewind(1)
    assert (bob.owner.x, ann.owner.x) == (10.5, 10.5)


def test_what_an_operator_asks_for_waits_and_goes_with_a_fault():
    @tw.operator
    def fire(actor: tw.Actor, body: Body) -> None:
        if actor.key:
            actor.population.spawn(x=body.x)
            assert body.x > 0

    world, actors = populate("layers: {main: {states: {A: }}}", operators=[fire])
    actors.spawn("bob", x=1.0)
    actors.spawn("ann", x=-1.0)
    faults(actors)
    world.tick()
    assert len(actors) == 2
    world.tick()
    assert actors.context.x.tolist() == [1.0, -1.0, 1.0]
    end = world.checksum()
    world.resimulate(after=0)
    assert world.checksum() == end


class Speed(tw.Context):
    double: float = 0.0


class Energy(tw.Context):
    squared: float = 0.0


class Mood(tw.Context, rewind=False):
    bonus: float = 0.0


@tw.derived
def a_square(speed: Speed, energy: tw.Write[Energy]) -> None:
    energy.squared = speed.double * speed.double


@tw.derived
def b_double(body: Body, mood: Mood, speed: tw.Write[Speed]) -> None:
    speed.double = 2 * body.x + mood.bonus


def test_derived_fields_follow_their_inputs_and_are_rebuilt_by_a_rewind(engine):
    text = "layers: {main: {states: {A: {on_update: x += 1.0}}}}"
    world, actors = populate(text, [a_square, b_double], engine)
    bob = actors.spawn(bonus=1.0)
    run(world, 2)
    assert bob.context.squared == 25.0
    world.rewind(1)
    assert (bob.context.bonus, bob.context.squared) == (0.0, 4.0)


def test_add_checks_everything_first():
    @tw.operator
    def teleport(body: tw.Write[Body]) -> None:
        body.x = np.inf

    graph, world = graph_of("Walker", WALKER, LOGIC), tw.World()
    for operators, code in [
        ([walk], "unconsumed-operation"),
        ([walk, leap, teleport], "two-producers"),
        ([b_double], "not-operator"),
        ([print], "not-logic"),
    ]:
        with pytest.raises(tw.CompileError) as caught:
            world.add(graph, operators)
        assert {diagnostic.code for diagnostic in caught.value.diagnostics} == {code}
    assert not world.populations
    world.add(graph, allow_unconsumed=True)
    with pytest.raises(ValueError, match='already has a population "Walker": pass another name='):
        world.add(graph, allow_unconsumed=True)


ROLLING = "layers: {main: {states: {A: {on_update: Move.speed = 2.0}}}}"


@pytest.mark.parametrize("verdict", [lambda x: (x < 1).all(), lambda x: x < 1])
def test_a_batch_check_can_refuse_with_numpys_bools(verdict):
    @tw.operator(batch=True)
    class Physics:
        def update(self, move: Move) -> None:
            pass

        def check(self, body: Body):
            return verdict(body.x)

    world, actors = populate(ROLLING, [Move], operators=[Physics])
    actors.spawn_many(2)
    world.tick()
    actors[1].context.x = 5.0
    run(world, 2)
    with pytest.raises(tw.RestoreError, match="its check returned False"):
        world.rewind(2)
    world.rewind(1)
    assert world.ticks == 1


def test_restore_sees_operations_at_their_defaults():
    seen = []

    @tw.operator
    class Each:
        def update(self, actor: tw.Actor, move: Move) -> None:
            seen.append(move.speed)

        restore = update

    @tw.operator(batch=True)
    class All:
        def update(self, move: Move) -> None:
            seen.extend(move.speed.tolist())

        restore = update

    world, actors = populate(ROLLING, [Move], operators=[Each, All])
    actors.spawn()
    world.tick()
    world.rewind(0)
    assert seen == [2.0, 2.0, 0.0, 0.0]


def test_what_a_batch_operator_asks_for_outlives_the_fault_of_one_actor():
    @tw.operator
    def first(actor: tw.Actor, move: Move) -> None:
        pass

    @tw.operator(batch=True)
    def hatch(tick: tw.Tick) -> None:
        if tick.number == 1:
            actors.spawn()

    @tw.operator
    def last(me: tw.Me) -> None:
        assert me.id != 2

    world, actors = populate(ROLLING, [Move], operators=[first, hatch, last])
    heard = faults(actors)
    actors.spawn_many(2)
    run(world, 2)
    assert (len(heard), actors.ids.tolist()) == (1, [1, 2, 3])


@tw.operator
def tally(actor: tw.Actor, jump: Jump) -> None:
    if jump.sequence:
        actor.owner.append(jump.height)


def test_a_crowd_with_a_python_operator_spends_its_signals_and_single_steps():
    graph = tw.loads(
        """
        tickwise: 1
        signals: [go]
        parameters: {rank: 0.0}
        layers:
          main:
            states: {A: }
            transitions: [{from: A, to: A, on: go, do: Jump.height = rank}]
        """,
        logic=[Jump],
    )
    world = tw.World()
    crowd = world.add(graph, operators=[tally])
    actors = [crowd.spawn(owner=[], rank=rank) for rank in range(100)]
    actors[0].suspend()
    actors[1].suspend()
    actors[1].step()
    for _ in range(2):
        crowd.signals.go[:] = True
        run(world, 2)
    assert [actor.owner for actor in actors] == [[], [1], *([rank] * 2 for rank in range(2, 100))]
