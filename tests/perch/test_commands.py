import math

import numpy as np
import pytest

import tickwise as tw
from tests.perch.kit import DT, PATIENT, Yard
from tickwise import perch
from tickwise.perch import Departed, Failed, Landed, Reason


@pytest.mark.slow
@pytest.mark.parametrize("state", perch.STATES[1:])
def test_any_state_can_be_disabled(state):
    yard = Yard().reach(state)
    yard.flock.disable(yard.bird)
    assert yard.until("Disabled") == 1
    assert yard.scene.holder(yard.slot) is None
    assert yard.events == [Departed(yard.slot)] * (state in ("Perched", "TakingOff"))
    held = yard.bird.context.position
    yard.flock.land(yard.bird)
    yard.run(5)
    assert yard.bird.context.position == held
    yard.flock.enable(yard.bird)
    yard.run(5)
    assert yard.states == ["Disabled", "FreeFlight"]


@pytest.mark.slow
@pytest.mark.parametrize(
    ("state", "after"),
    [
        ("Selecting", "FreeFlight"),
        ("Planning", "FreeFlight"),
        ("Approaching", "AbortRecovery"),
        ("Touchdown", "TakingOff"),
    ],
)
@pytest.mark.parametrize("command", ["cancel", "depart"])
def test_a_landing_can_be_called_off(state, after, command):
    yard = Yard().reach(state)
    getattr(yard.flock, command)(yard.bird)
    yard.run(200)
    assert (yard.states[0], yard.state) == (after, "FreeFlight")
    assert [event.reason for event in yard.events] == [Reason.CANCELLED]
    assert "Selecting" not in yard.states


def test_a_perched_bird_stays_for_a_cancel_or_a_request_that_it_has_met():
    yard = Yard().reach("Perched")
    for command in (
        yard.flock.cancel,
        yard.flock.land,
        lambda bird: yard.flock.land(bird, yard.slot),
    ):
        command(yard.bird)
        yard.run(2)
    assert yard.states == []


def test_a_request_for_another_slot_moves_it_there():
    yard = Yard().reach("Perched")
    other = yard.scene.add_slot((9, 2, 0))
    yard.flock.land(yard.bird, other)
    yard.run(300)
    assert yard.events == [Departed(yard.slot), Landed(other)]


@pytest.mark.parametrize(
    ("commands", "state"),
    [
        (["land", "cancel"], "FreeFlight"),
        (["cancel", "land"], "Approaching"),
        (["disable", "enable", "land"], "Approaching"),
        (["enable", "disable", "land"], "Disabled"),
    ],
)
def test_the_last_command_of_a_kind_in_a_tick_wins(commands, state):
    yard = Yard()
    for command in commands:
        getattr(yard.flock, command)(yard.bird)
    yard.run(10)
    assert yard.state == state


def test_listeners_that_cancel_and_request_for_ever_cost_one_step_a_tick(engine):
    yard = Yard(engine)
    yard.flock.population.on_enter("Planning")(yard.flock.cancel)
    yard.flock.population.on_event(Failed)(lambda bird: yard.flock.land(bird))
    yard.flock.land(yard.bird)
    yard.run(40)
    assert yard.states == ["Selecting", "Planning", "FreeFlight"] * 10
    assert yard.events == [Failed(Reason.CANCELLED, yard.slot)] * 10


def test_the_ring_holds_sixteen_commands():
    yard = Yard()
    for _ in range(16):
        yard.flock.cancel(yard.bird)
    yard.run(1)
    for _ in range(17):
        yard.flock.cancel(yard.bird)
    with pytest.raises(tw.TickError, match="more than 16 events"):
        yard.run(1)


def test_a_despawned_bird_departs_and_frees_its_slot():
    yard = Yard().reach("Perched")
    yard.bird.despawn()
    assert (yard.events, yard.scene.holder(yard.slot)) == ([Departed(yard.slot)], None)


def test_time_can_stand_still_in_an_approach():
    yard = Yard().reach("Approaching")
    yard.run(10)
    held, yard.bird.time_scale = yard.bird.context.position, 0
    yard.run(100)
    assert yard.bird.context.position == held
    yard.bird.time_scale = 0.5
    yard.until("Perched")
    assert yard.events == [Landed(yard.slot)]


def test_the_games_flight_runs_in_its_three_states_and_no_other(engine):
    flown = []

    @tw.operator(claims=["body"])
    def glide(fly: perch.Fly, body: tw.Write[perch.Body], actor: tw.Actor, tick: tw.Tick):
        flown.append(tick.number)
        for axis in range(3):
            body.position[axis] += body.velocity[axis] * tick.dt

    yard, due = (
        Yard(
            engine,
            perch.Settings(roam_min=0.1, roam_max=0.1, dwell_min=0, dwell_max=0),
            flight=glide,
        ),
        [],
    )
    for tick in range(1, 400):
        due += [tick] * (yard.state in ("FreeFlight", "Selecting", "Planning"))
        before = np.array(yard.bird.context.position)
        yard.run(1)
        assert yard.bird.context.position == pytest.approx(
            before + DT * np.array(yard.bird.context.velocity)
        )
    assert flown == due
    assert yard.events[:2] == [Landed(yard.slot), Departed(yard.slot)]


def test_a_flight_that_would_move_the_body_unasked_is_refused():
    @tw.operator
    def greedy(fly: perch.Fly, body: tw.Write[perch.Body]): ...

    with pytest.raises(tw.CompileError, match="greedy"):
        Yard(flight=greedy)


def test_the_games_collision_query_replaces_the_obstacles():
    walls, radii = [], set()

    def crosses_a_wall(start, end, radius):
        radii.add(radius)
        return any(
            min(start[0], end[0]) - radius < x < max(start[0], end[0]) + radius for x in walls
        )

    yard = Yard(collisions=crosses_a_wall)
    yard.scene.add_sphere((0, 3, 0), 1)
    yard.reach("Approaching")
    walls.append(-3)
    yard.until("FreeFlight")
    assert yard.events == [Failed(Reason.BLOCKED, yard.slot)]
    assert radii == {0.15}


def test_boids_align_and_keep_within_bounds_and_out_of_obstacles():
    def order(boids):
        world, chance = tw.World(engine="native", history=0), np.random.default_rng(0)
        flock = perch.Flock(world, PATIENT, flight=boids)
        flock.scene.add_ground()
        flock.scene.add_sphere((0, 6, 0), 3)
        flock.spawn_many(
            chance.uniform((4, 3, -9), (12, 9, 9), (100, 3)), chance.normal(0, 3, (100, 3))
        )
        birds, agreement = flock.population.context, []
        for _ in range(600):
            world.tick()
            assert np.linalg.norm(birds.position - (0, 6, 0), axis=1).min() > 3
            assert birds.position[:, 1].min() > 0
            assert np.abs(birds.position).max() < 24
            gaps = np.linalg.norm(birds.position[:, None] - birds.position, axis=2) + 99 * np.eye(
                100
            )
            headings = birds.velocity / np.linalg.norm(birds.velocity, axis=1)[:, None]
            agreement.append((headings * headings[gaps.argmin(axis=1)]).sum(axis=1).mean())
        return np.mean(agreement[300:])

    assert order(perch.Boids()) > 0.75
    assert order(perch.Boids(cohesion=0, alignment=0)) < 0.5


@pytest.mark.slow
@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        (lambda y: perch.Settings(radius=0), ValueError, "radius must be at least 0.001, not 0"),
        (lambda y: perch.Settings(speed=math.nan), ValueError, "speed must be finite"),
        (lambda y: perch.Settings(speed="6"), TypeError, "speed must be a number"),
        (lambda y: perch.Settings(dwell_min=13), ValueError, r"dwell_min \(13\) .* dwell_max"),
        (lambda y: perch.Settings(needs_tags=3, shuns_tags=2), ValueError, "no slot could suit"),
        (lambda y: perch.Settings(auto_land="no"), TypeError, "True or False"),
        (lambda y: perch.Boids(low=(0, 99, 0)), ValueError, "must not be above high"),
        (lambda y: perch.Flock(y.world, {"speed": 3}), TypeError, "perch.Settings"),
        (lambda y: perch.Flock(y.world, collisions=[]), TypeError, "must be a function"),
        (lambda y: y.flock.spawn((0, 0, 0), cooldown=-1), ValueError, "cooldown must be at least"),
        (lambda y: y.flock.spawn((0, 0, 0), sped=1), tw.UnknownNameError, 'mean "speed"'),
        (lambda y: y.flock.spawn_many([[0, 0]]), ValueError, r"shape \(count, 3\)"),
        (lambda y: y.flock.spawn_many([[0, 0, math.nan]]), ValueError, "must be finite"),
        (lambda y: y.flock.land(y.bird, 5), ValueError, "no slot 5"),
        (lambda y: y.scene.add_slot((1, 2)), TypeError, "three numbers"),
        (lambda y: y.scene.add_slot((1, math.inf, 2)), ValueError, "y of position must be finite"),
        (lambda y: y.scene.add_slot((0, 0, 0), size=-1), ValueError, "size must be at least"),
        (lambda y: y.scene.add_slot((0, 0, 0), up=(0, 0, 0)), ValueError, "no length"),
        (lambda y: y.scene.add_slot((0, 0, 0), forward=(0, 2, 0)), ValueError, "lies along up"),
        (lambda y: y.scene.add_slot((0, 0, 0), tags="wire"), TypeError, "an int or an IntFlag"),
        (lambda y: y.scene.add_slot((0, 0, 0), platform=0), ValueError, "no platform 0"),
        (lambda y: y.scene.move_slot(y.slot, (0, 0, 1e9)), ValueError, "within"),
        (lambda y: y.scene.remove_slot(-1), ValueError, "no slot -1"),
        (lambda y: y.scene.remove_obstacle("post"), TypeError, "id"),
        (lambda y: y.scene.add_box((0, 0, 0), (1, 0, 1)), ValueError, "each of size"),
        (lambda y: y.scene.scare((0, 0, 0), speed=0), ValueError, "speed must be at least"),
    ],
)
def test_bad_input_is_refused_and_changes_nothing(call, error, message):
    yard = Yard()
    before = yard.world.checksum()
    with pytest.raises(error, match=message):
        call(yard)
    assert yard.world.checksum() == before


def test_the_scene_cannot_be_changed_in_a_preview():
    yard = Yard()
    yard.run(2)
    with yard.world.preview(tick=1), pytest.raises(tw.BusyError, match="inside a preview"):
        yard.scene.remove_slot(yard.slot)
