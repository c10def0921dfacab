import numpy as np
import pytest

import tickwise as tw
from tests.perch.kit import Yard
from tests.perch.storm import Checker, Storm
from tickwise import perch
from tickwise.perch import logic
from tickwise.perch.blocks import Scenery


@pytest.mark.parametrize("seed", [0, 3, 4])
def test_every_invariant_holds_on_every_tick(seed):
    checker = Checker(Storm("native", seed))
    checker.run(1200)
    assert set(checker.seen) == set(perch.STATES)
    assert len(checker.reasons) >= 8


def test_both_engines_weather_a_storm_to_the_bit():
    storms = [Storm(engine, 7) for engine in ("python", "native")]
    for _ in range(14):
        for storm in storms:
            storm.run(50)
        assert storms[0].world.checksum() == storms[1].world.checksum()


def test_threads_change_nothing_in_a_storm(monkeypatch):
    monkeypatch.setattr("tickwise.backends.runner._ROWS_PER_THREAD", 4)
    storms = [Storm("native", 7, threads=threads) for threads in (1, 3)]
    for _ in range(4):
        for storm in storms:
            storm.run(50)
        assert storms[0].world.checksum() == storms[1].world.checksum()
    assert storms[1].flock.population.count("Perched") > 0


def test_a_rewind_in_mid_approach_replays_to_the_bit(engine):
    yard = Yard(engine, history=300).reach("Approaching")
    yard.run(30)
    middle, sums = yard.world.ticks, []
    for _ in range(200):
        yard.run(1)
        sums.append(yard.world.checksum())
    assert yard.state == "Perched"
    yard.scene.remove_slot(yard.slot)
    yard.run(3)
    yard.world.rewind(middle)
    assert (yard.state, yard.scene.holder(yard.slot)) == ("Approaching", yard.bird)
    for expected in sums:
        yard.run(1)
        assert yard.world.checksum() == expected


@pytest.mark.slow
def test_a_storm_is_resimulated_to_the_bit(engine):
    storm = Storm(engine, 2, history=150)
    storm.run(300)
    expected = storm.world.checksum(tick=300)
    storm.world.resimulate(after=160)
    assert storm.world.checksum(tick=300) == expected


def test_a_save_runs_on_in_a_new_world_on_the_other_engine(tmp_path):
    storm, world = Storm("python", 5), tw.World(engine="native", seed=5)
    storm.run(150)
    storm.world.tick()
    storm.world.save(tmp_path / "slot.json")
    flock = perch.Flock(world, flight=perch.Boids(low=(-8, 2, -8), high=(8, 7, 8)))
    world.restore(tmp_path / "slot.json")
    assert flock.population.count("Approaching") > 0
    storm.flock.population.remove_listener(storm.meddle)
    for each in (storm.flock, flock):
        each.scene.add_slot((1, 2, 3))
        each.population.world.advance(2)
    assert world.checksum() == storm.world.checksum()


def test_an_edited_machine_is_reloaded_in_mid_approach():
    yard = Yard().reach("Approaching")
    text = perch.ASSET.read_text().replace("when: dwell_left == 0", "after: 1s")
    yard.flock.population.reload(tw.loads(text, logic=logic))
    yard.until("Perched")
    assert yard.until("TakingOff") == 60


def test_the_scene_does_not_grow_as_things_come_and_go():
    yard, sizes = Yard(), []
    scene, scenery = yard.scene, yard.world.shared(Scenery)
    for turn in range(300):
        slot, ball = scene.add_slot((turn, 0, 0)), scene.add_sphere((4 * turn, 0, 0), 1)
        scene.scare((0, 0, 0), reach=1)
        yard.run(1)
        scene.remove_slot(slot)
        scene.remove_obstacle(ball)
        sizes.append(sum(np.size(getattr(scenery, name)) for name in dir(scenery)))
    assert len(set(sizes[20:])) == 1
