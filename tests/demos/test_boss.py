"""The boss: its fight, and rewinding, saving and editing in the middle of a pattern."""

import json
import subprocess
import sys
import time
from contextlib import closing

import pygame
import pytest

import tickwise as tw
from tickwise.demos import boss as demo
from tickwise.demos import frame
from tickwise.demos.boss import autopilot
from tickwise.demos.boss.blocks import FULL_HEALTH, Kind
from tickwise.demos.boss.editing import COPY
from tickwise.demos.boss.fight import Controls, Fight
from tickwise.demos.boss.scene import BossScene

STATES = ["Entrance", "Pendulum", "Rattled", "Gears", "Cracked", "Midnight", "Breaking", "Broken"]


def wait(fight, ticks=1, **controls):
    for _ in range(ticks):
        fight.tick(Controls(**controls))
    return fight.boss.state()


def fly(fight, ticks):
    for _ in range(ticks):
        fight.tick(autopilot.controls_for(fight))
    return fight.world.checksum()


def reach(fight, state):
    """Skips the speeches, and cuts each phase short."""
    health = {"Pendulum": 280, "Gears": 140, "Midnight": 0}
    for _ in range(600):
        if fight.boss.is_in(state):
            return fight
        fight.boss.context.health = health.get(fight.boss.state(), fight.boss.context.health)
        wait(fight, button=True)
    raise AssertionError(f"the fight never got to {state}")


def place(fight):
    (script,) = fight.boss.scripts()
    return script.name, dict(script.frames[0].locals)


def count(fight, kind):
    return int((fight.bullets.context.kind == kind).sum())


@pytest.mark.slow
def test_the_autopilot_wins_through_every_phase():
    arguments = "-m tickwise demo boss --headless --json"
    summary = json.loads(subprocess.check_output([sys.executable, *arguments.split()]))
    assert (summary["visited"][:8], summary["lives"] > 0) == (STATES, True)


def test_the_graphs_have_no_warnings():
    assert [each.graph.warnings for each in Fight().world.populations.values()] == [()] * 3


def test_the_cutscene_runs_by_itself_or_is_skipped():
    fight = Fight()
    said = [(wait(fight), fight.boss.context.says) for _ in range(277)]
    assert {each: said.index(each) + 1 for each in said} == {
        ("Entrance", ""): 1,
        ("Entrance", "Who wakes the Timekeeper?"): 60,
        ("Entrance", "You are late, and your time is up."): 168,
        ("Pendulum", ""): 276,
    }
    hasty = Fight()
    assert (wait(hasty, 95, button=True), wait(hasty, button=True)) == ("Entrance", "Pendulum")


def test_the_end_of_a_phase_clears_its_bullets_and_its_glow():
    fight = reach(Fight(), "Pendulum")
    while not fight.boss.context.is_charging:
        fly(fight, 1)
    assert count(fight, Kind.BEAD) > 50
    fight.boss.context.health = 280
    assert wait(fight, 4) == "Rattled"
    assert (count(fight, Kind.BEAD), fight.boss.context.is_charging) == (0, False)


def test_a_needle_stops_and_then_flies_at_its_target():
    fight = Fight()
    needle = fight.bullets.spawn(kind=Kind.NEEDLE, pos=(50, 50), vel=(0, 0), target=(50, 700))
    fight.boss.suspend()
    wait(fight, 70)
    assert needle.context.vel == (0, 1)
    wait(fight, 10)
    assert needle.context.vel == (0, 340)


def test_a_hit_costs_one_life_and_the_last_ends_the_fight_until_a_press():
    fight = reach(Fight(), "Pendulum")
    fight.bullets.spawn(kind=Kind.ORB, pos=fight.ship.context.pos)
    fight.ship.context.health = 2
    assert (wait(fight, 100), fight.ship.context.health) == ("Pendulum", 1)
    assert (wait(fight, 30), fight.ship.context.health) == ("Gloating", 0)
    assert wait(fight, button=True) == "Entrance"
    assert (fight.boss.context.health, len(fight.bullets)) == (FULL_HEALTH, 0)


@pytest.mark.slow
def test_every_pattern_rewinds_and_saves_in_mid_flow(engine, tmp_path):
    fight, loaded = Fight(engine), Fight()
    for state in ("Pendulum", "Gears", "Midnight"):
        fly(reach(fight, state), 150)
        middle = place(fight)
        fight.world.save(tmp_path / "slot.json")
        later = fly(fight, 45)
        assert place(fight) != middle
        fight.world.rewind(fight.world.ticks - 45)
        loaded.world.restore(tmp_path / "slot.json")
        assert place(fight) == place(loaded) == middle
        assert fly(fight, 45) == fly(loaded, 45) == later


@pytest.mark.slow
def test_a_recording_replays_the_fight(tmp_path):
    fight = Fight()
    with fight.world.record(tmp_path / "run.twr", checksum_every=20):
        end = fly(reach(fight, "Midnight"), 200)
    recording = tw.Recording(tmp_path / "run.twr", demo.playback_logic())
    assert recording.seek(recording.last_tick).checksum() == end


@pytest.fixture
def scene(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    frame.import_pygame().display.init()
    with closing(BossScene(frame.Options())) as scene:
        yield scene
    pygame.display.quit()


def tap(scene, key, ticks=0):
    scene.handle(pygame.event.Event(pygame.KEYDOWN, key=key))
    for _ in range(ticks):
        scene.tick()
    scene.draw(pygame.Surface(scene.size))
    scene.handle(pygame.event.Event(pygame.KEYUP, key=key))


def edit(scene, old, new):
    """Saves the copy, and holds time still until the game has noticed."""
    assert old in COPY.read_text()
    COPY.with_suffix(".new").write_text(COPY.read_text().replace(old, new))
    COPY.with_suffix(".new").replace(COPY)
    scene.notice, deadline = "", time.monotonic() + 30
    while not scene.notice and time.monotonic() < deadline:
        time.sleep(0.02)
        scene.world.tick(1e-6)
    return scene.notice


def test_keys_move_save_rewind_and_load(scene):
    reach(scene.fight, "Gears")
    tap(scene, pygame.K_LEFT, 30)
    assert (scene.is_autoplaying, scene.fight.ship.context.pos) == (False, (210, 620))
    tap(scene, pygame.K_d, 60)
    saved = scene.world.checksum()
    tap(scene, pygame.K_F5)
    tap(scene, pygame.K_r, 30)
    assert scene.fight.ship.context.pos == (210, 620)
    tap(scene, pygame.K_F9)
    assert (scene.notice, scene.world.checksum()) == ("Loaded boss-save.json", saved)


@pytest.mark.slow
def test_an_edit_changes_a_pattern_where_it_is(scene):
    fight = reach(scene.fight, "Gears")
    fly(fight, 100)
    middle = place(fight)
    assert middle == ("gears", {"way": 1, "tooth": 3})
    tap(scene, pygame.K_e)
    assert "old graph runs on" in edit(scene, "await tw.wait(0.14)", "await tw.wiat(0.14)")
    tap(scene, pygame.K_F1)
    added = "ring(out, body, Kind.ORB, turn, 5, 90)\n                await tw.wait(0.14)"
    assert edit(scene, "await tw.wiat(0.14)", added) == "Reloaded Boss."
    assert (place(fight), count(fight, Kind.ORB)) == (middle, 0)
    fly(fight, 10)
    assert (place(fight)[1]["tooth"], count(fight, Kind.ORB)) == (4, 5)


@pytest.mark.slow
def test_a_pattern_that_faults_waits_for_the_next_edit(scene):
    fight = reach(scene.fight, "Gears")
    tap(scene, pygame.K_e)
    edit(scene, "tooth * 0.13", "0.13 / tooth")
    tap(scene, pygame.K_F1, 90)
    assert "division by zero" in scene.notice
    edit(scene, "0.13 / tooth", "0.13")
    tap(scene, pygame.K_F1, 5)
    assert (fight.boss.fault, count(fight, Kind.COG)) == (None, 7)


def test_a_copy_that_is_there_is_kept_even_if_it_is_broken(scene):
    COPY.write_text("async def (")
    tap(scene, pygame.K_e, 1)
    assert ("SyntaxError" in scene.notice, COPY.read_text()) == (True, "async def (")
