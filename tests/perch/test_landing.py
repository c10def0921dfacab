import math
from dataclasses import replace

import numpy as np
import pytest

import tickwise as tw
from tests.perch.kit import DT, PATIENT, SEAT, Yard, distance
from tickwise import perch
from tickwise.perch import Departed, Failed, Landed, Reason

LANDING = ["Selecting", "Planning", "Approaching", "Touchdown", "Perched"]


def test_the_asset_is_clean_and_has_the_ten_states():
    from tickwise.perch import logic

    report = tw.check(perch.ASSET, logic=logic)
    assert report.diagnostics == ()
    states = report.graph.tables.layers[0].states
    assert tuple(s.path.split(".")[-1] for s in states if not s.children) == perch.STATES


def test_a_bird_roams_lands_rests_and_leaves_by_itself(engine):
    settings = perch.Settings(roam_min=0.51, roam_max=0.51, dwell_min=2.01, dwell_max=2.01)
    yard = Yard(engine, settings)
    assert yard.until("Selecting") == 31
    yard.until("Approaching")
    assert (yard.scene.holder(yard.slot), yard.scene.occupant(yard.slot)) == (yard.bird, None)
    yard.until("Perched")
    assert yard.scene.occupant(yard.slot) is yard.bird
    assert yard.until("TakingOff") == 121
    yard.until("FreeFlight")
    assert yard.states == [*LANDING, "TakingOff", "FreeFlight"]
    assert yard.events == [Landed(yard.slot), Departed(yard.slot)]
    assert yard.scene.holder(yard.slot) is None


def test_the_approach_slows_as_the_braking_distance_says():
    yard = Yard().reach("Approaching")
    speeds, places = [], []
    while yard.state == "Approaching":
        yard.run(1)
        speeds.append(np.linalg.norm(yard.bird.context.velocity))
        places.append(yard.bird.context.position)
    steps = np.linalg.norm(np.diff(places, axis=0), axis=1)
    left = np.cumsum(steps[::-1])[::-1] + distance(places[-1], (0, 3 + SEAT + 0.18, 0))
    assert speeds[1:] == pytest.approx(np.minimum(6, np.sqrt(0.9**2 + 2 * 4 * left)), abs=0.1)


def test_a_perched_bird_folds_its_wings_and_breathes_over_planted_feet():
    yard = Yard().reach("Perched")
    yard.run(30)
    heights = []
    for _ in range(144):
        yard.run(1)
        heights.append(yard.bird.context.position[1] - 3 - SEAT)
        feet = [leg.foot for leg in yard.flock.legs(yard.bird)]
        assert np.array(feet) == pytest.approx(np.array([(0, 3, -0.042), (0, 3, 0.042)]))
    assert (min(heights), max(heights)) == pytest.approx((-0.0072, 0.0072))
    assert yard.bird.context.wing_fold == 1


def test_a_bat_hangs_under_a_slot_that_points_down():
    yard = Yard()
    yard.scene.add_box((0, 8.5, 0), (30, 1, 30))
    yard.slot = yard.scene.add_slot((0, 8, 0), up=(0, -1, 0))
    yard.reach("Perched")
    assert yard.bird.context.position == pytest.approx((0, 8 - SEAT, 0), abs=0.01)
    assert yard.bird.context.up == pytest.approx((0, -1, 0))


def test_a_bird_lands_on_rides_and_leaves_a_platform_that_moves_and_turns():
    yard = Yard()
    raft = yard.scene.add_platform((0, 1, 5))
    slot = yard.scene.add_slot((0, 0, 2), platform=raft)
    yard.flock.land(yard.bird, slot)
    for tick in range(400):
        t = tick * DT
        yard.scene.move_platform(raft, (t, 1, 5), forward=(math.sin(t / 2), 0, math.cos(t / 2)))
        yard.run(1)
    assert yard.states == LANDING
    x, _, z = yard.bird.context.position
    assert (x, z) == pytest.approx((t + 2 * math.sin(t / 2), 5 + 2 * math.cos(t / 2)), abs=1e-9)
    assert yard.bird.context.forward == pytest.approx((math.sin(t / 2), 0, math.cos(t / 2)))
    yard.scene.remove_platform(raft)
    yard.until("FreeFlight")
    assert (yard.events, yard.scene.slots) == ([Landed(slot), Departed(slot)], [yard.slot])


@pytest.mark.parametrize(
    ("slot", "settings"),
    [
        ({"size": 0.11}, {}),
        ({"tags": 0b01}, {"needs_tags": 0b11}),
        ({"tags": 0b11}, {"shuns_tags": 0b10}),
        ({}, {"search_radius": 10.0}),
    ],
)
def test_with_no_suitable_slot_it_cools_down_and_tries_again(slot, settings):
    yard = Yard(settings=perch.Settings(roam_min=0, roam_max=0, cooldown=0.26, **settings))
    yard.scene.remove_slot(yard.slot)
    yard.scene.add_slot((0, 3, 0), **slot)
    yard.run(2)
    assert (yard.states, yard.events) == (["Selecting", "FreeFlight"], [Failed(Reason.NO_SLOT, -1)])
    assert yard.until("Selecting") == 16


@pytest.mark.parametrize(("appeal", "chosen"), [(0, "ahead"), (2, "behind")])
def test_it_prefers_a_slot_ahead_unless_another_has_more_appeal(appeal, chosen):
    yard = Yard()
    slots = {"ahead": yard.slot, "behind": yard.scene.add_slot((-20, 3, 0), appeal=appeal)}
    yard.flock.land(yard.bird)
    yard.until("Perched")
    assert yard.events == [Landed(slots[chosen])]


@pytest.mark.slow
def test_of_two_claims_in_one_tick_one_wins_even_across_flocks():
    yard = Yard()
    bats, heard = perch.Flock(yard.world, PATIENT, name="bats"), []
    bats.population.on_event()(lambda _, event: heard.append(event))
    bats.land(bats.spawn((10, 5, 0), (-6, 0, 0)), yard.slot)
    yard.reach("Perched")
    assert heard == [Failed(Reason.TAKEN, yard.slot)]


def test_a_blocked_plan_gives_the_slot_back():
    yard = Yard()
    yard.scene.add_sphere((0, 4, 0), 0.7)
    yard.flock.land(yard.bird, yard.slot)
    yard.run(12)
    assert yard.states == ["Selecting", "Planning", "FreeFlight"]
    assert yard.events == [Failed(Reason.BLOCKED, yard.slot)]
    assert yard.scene.holder(yard.slot) is None


UPSETS = {
    Reason.BLOCKED: lambda yard: yard.scene.add_box((-4, 5, 0), (0.1, 10, 10)),
    Reason.LEASE_LOST: lambda yard: yard.scene.revoke(yard.slot),
    Reason.SLOT_GONE: lambda yard: (
        yard.scene.remove_slot(yard.slot),
        yard.scene.add_slot((0, 3, 0)),
    ),
    Reason.SHAKEN: lambda yard: yard.scene.move_slot(yard.slot, (0, 3, 9)),
    Reason.CANCELLED: lambda yard: yard.flock.cancel(yard.bird),
    Reason.SCARED: lambda yard: yard.scene.scare(yard.bird.context.position),
}


@pytest.mark.parametrize("reason", UPSETS, ids=lambda reason: reason.name)
def test_an_approach_is_aborted(reason):
    yard = Yard().reach("Approaching")
    yard.run(20)
    UPSETS[reason](yard)
    assert yard.until("AbortRecovery") <= 8
    assert yard.world.leases(perch.Claim).holders() == {}
    while yard.state == "AbortRecovery":
        before = yard.bird.context.position
        yard.run(1)
        assert yard.scene.sweep(before, yard.bird.context.position, 0.12) is None
    assert (yard.states, yard.events) == (
        ["AbortRecovery", "FreeFlight"],
        [Failed(reason, yard.slot)],
    )


def test_a_bird_shut_in_holds_still_until_the_game_releases_it():
    yard = Yard(settings=replace(PATIENT, escape_distance=4)).reach("Approaching")
    walls = [
        yard.scene.add_box(yard.bird.context.position + sign * 1.5 * axis, 3.1 - 3 * axis)
        for axis in np.eye(3)
        for sign in (-1, 1)
    ]
    yard.until("InterventionRequired")
    assert yard.events == [Failed(Reason.BLOCKED, yard.slot), Failed(Reason.TRAPPED, yard.slot)]
    held = yard.bird.context.position
    for wall in walls:
        yard.scene.remove_obstacle(wall)
    yard.run(100)
    assert (yard.state, yard.bird.context.position) == ("InterventionRequired", held)
    yard.flock.release(yard.bird)
    assert yard.until("FreeFlight") == 1


def test_with_no_way_out_it_keeps_its_slot_and_leaves_when_there_is_one():
    yard = Yard().reach("Perched")
    lid = yard.scene.add_sphere((0, 3, 0), 1)
    yard.flock.depart(yard.bird)
    yard.run(60)
    assert yard.states == ["TakingOff", "Touchdown", "Perched"]
    assert distance(yard.bird.context.position, (0, 3 + SEAT, 0)) < 0.01
    assert yard.scene.occupant(yard.slot) is yard.bird
    yard.scene.remove_obstacle(lid)
    yard.until("FreeFlight")
    assert yard.events == [Failed(Reason.BLOCKED, yard.slot), Departed(yard.slot)]


def test_it_takes_off_by_a_way_that_is_clear():
    yard = Yard().reach("Perched")
    yard.scene.add_box((0.5, 3, 0), (0.1, 9, 9))
    yard.flock.depart(yard.bird)
    yard.until("FreeFlight")
    assert yard.states == ["TakingOff", "FreeFlight"]
    assert yard.bird.context.position[0] < 0.3


def test_a_panic_wave_reaches_each_bird_at_its_speed_and_stops_at_its_reach():
    world, left = tw.World(), {}
    flock = perch.Flock(world, PATIENT)
    for x in (2.05, 5.05, 9.05, 10.5):
        flock.land(flock.spawn((x, 3, -6), (0, 0, 6), key=str(x)), flock.scene.add_slot((x, 0, 0)))
    world.advance(4)
    flock.population.on_transition(lambda bird: left.setdefault(bird.key, world.ticks - 240))
    flock.scene.scare((0, SEAT, 0), speed=6, reach=10)
    world.advance(3)
    assert left == {"2.05": 21, "5.05": 51, "9.05": 91}


def test_a_lease_outlives_the_last_heartbeat_by_a_second():
    @tw.operator
    def trip_up(tick: tw.Tick):
        assert tick.number != 40

    yard = Yard(operators=[trip_up]).reach("Approaching")
    yard.flock.population.on_fault(lambda _: None)
    while yard.scene.holder(yard.slot) and yard.world.ticks < 200:
        yard.run(1)
    # Planning began in tick 3, so the second beat and last was in tick 32.
    assert (yard.bird.context.heartbeats, yard.world.ticks) == (2, 92)
    yard.bird.recover()
    yard.run(1)
    assert yard.events == [Failed(Reason.LEASE_LOST, yard.slot)]


@pytest.mark.parametrize(
    "kind",
    [
        {},
        {"speed": 20, "acceleration": 15, "radius": 0.25},
        {"speed": 1, "acceleration": 2, "braking": 0.5, "radius": 0.02, "leg_length": 0.01},
    ],
    ids=["a bird", "a drone", "a moth"],
)
def test_it_turns_back_for_a_slot_that_is_behind_it(kind):
    yard = Yard(settings=replace(PATIENT, **kind))
    yard.bird.despawn()
    yard.bird = yard.flock.spawn((3, 5, 0), (yard.flock.settings.speed, 0, 0))
    yard.flock.land(yard.bird, yard.slot)
    yard.until("Perched", most=1500)
    assert yard.events == [Landed(yard.slot)]
