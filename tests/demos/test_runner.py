"""The runner: each screen's rule, and saving, replaying and rewinding the whole game."""

import json
import shutil
import subprocess
import sys
import time
from contextlib import closing

import pygame
import pytest

import tickwise as tw
from tickwise.demos import frame
from tickwise.demos.runner import autopilot, flow_logic, runner_logic
from tickwise.demos.runner import game as game_module
from tickwise.demos.runner.flow_logic import Screen
from tickwise.demos.runner.game import Controls, Game
from tickwise.demos.runner.scene import RunnerScene

STATES = ["Splash", "Ready", "Countdown", "Main", "Pause", "GameOver"]


def wait(game, ticks=1, **controls):
    for _ in range(ticks):
        game.tick(Controls(**controls))
    return game.flow.state()


def fly(game, ticks):
    for _ in range(ticks):
        game.tick(autopilot.controls_for(game))
    return game.world.checksum()


def reach(game, state):
    for _ in range(3600):
        if game.flow.is_in(state):
            return game
        fly(game, 1)
    raise AssertionError(f"the autopilot never got to {state}")


def test_the_autopilot_visits_all_six_states_on_either_engine():
    def play(engine):
        arguments = f"-m tickwise demo runner --headless --ticks 3600 --json --engine {engine}"
        return json.loads(subprocess.check_output([sys.executable, *arguments.split()]))

    python = play("python")
    assert python["visited"] == STATES
    assert play("native") == python | {"engine": "native"}


def test_the_assets_have_no_warnings():
    for path, logic in ((game_module.FLOW, flow_logic), (game_module.RUNNER, runner_logic)):
        assert list(tw.check(path, logic).diagnostics) == []


def test_the_splash_shows_for_two_seconds():
    game = Game()
    assert (wait(game, 119, button=True), game.flow.context.screen) == ("Splash", Screen.SPLASH)
    assert (wait(game), game.flow.context.screen) == ("Ready", Screen.TITLE)


def test_a_press_fires_in_its_own_tick_and_the_count_follows_the_time_in_state():
    game = reach(Game(), "Ready")
    assert (wait(game, button=True), game.flow.context.remaining) == ("Countdown", 3.0)
    assert (wait(game, 90), game.flow.context.remaining) == ("Countdown", 1.5)
    assert (wait(game, 89), game.runner.context.distance) == ("Countdown", 0.0)
    assert (wait(game), game.flow.context.screen) == ("Main", Screen.NONE)


def test_a_crash_ends_the_run_and_a_press_begins_another():
    game = reach(Game(), "Main")
    course = game.runner.context.course
    while not game.runner.context.crashed:
        wait(game)
    distance, coins = game.runner.context.distance, game.runner.context.coins
    assert wait(game) == "GameOver"
    run = game.flow.context
    assert (run.score, run.best, run.is_record) == (distance // 40 + 50, run.score, True)
    assert coins == 5
    assert wait(game, 35, button=True) == "GameOver"
    assert wait(game, button=True) == "Countdown"
    wait(game, 2)
    body = game.runner.context
    assert (body.distance, body.coins, body.crashed, run.score) == (0, 0, False, 0)
    assert body.course != course


def test_a_pause_freezes_the_run_and_gives_its_time_back():
    paused, straight = reach(Game(), "Main"), reach(Game(), "Main")
    for game in (paused, straight):
        game.flow.context.time_scale = 0.5
        wait(game, 20)
        wait(game, button=True)
        wait(game, 5)

    def standing(game):
        body, run = game.runner.context, game.flow.context
        return body.distance, body.height, game.runner.seconds(), run.pace, run.score

    assert wait(paused, pause=True) == "Pause"
    wait(straight)
    assert wait(paused, 300, duck=True) == "Pause"
    assert standing(paused) == standing(straight)
    assert wait(paused, button=True) == "Main"
    wait(paused, 30)
    wait(straight, 30)
    assert standing(paused) == standing(straight)


def test_a_save_on_the_pause_screen_with_nothing_paused_plays_on():
    game = reach(Game(), "Ready")
    flows = game.flow.population
    flows.reload(flows.graph, migrate=lambda saved: saved.states.update(game="Pause"))
    assert (wait(game), game.flow.paused(), wait(game, button=True)) == ("Pause", [], "Main")


def test_a_paused_countdown_goes_on_from_where_it_was():
    game = reach(Game(), "Countdown")
    wait(game, 59)
    assert (wait(game, pause=True), wait(game, 300)) == ("Pause", "Pause")
    assert (wait(game, button=True), game.flow.context.screen) == ("Countdown", Screen.COUNTDOWN)
    assert (wait(game, 30), game.flow.context.remaining) == ("Countdown", 1.5)


@pytest.mark.parametrize(("pause_when_away", "state"), [(True, "Pause"), (False, "Main")])
def test_losing_focus_pauses_if_the_context_says_so(pause_when_away, state):
    game = reach(Game(), "Main")
    game.flow.context.pause_when_away = pause_when_away
    assert wait(game, focused=False) == state


def test_the_title_comes_back_by_a_key_or_by_waiting():
    game = reach(Game(), "Main")
    assert (wait(game, pause=True), wait(game, back=True)) == ("Pause", "Ready")
    assert game.flow.paused() == []
    reach(game, "Main")
    while wait(game) != "GameOver":
        pass
    assert (wait(game, 899), wait(game)) == ("GameOver", "Ready")


@pytest.mark.parametrize("seed", range(3))
def test_the_course_can_be_run_at_top_speed(seed):
    game = reach(Game(seed=seed), "Main")
    game.flow.context.pace = 900.0
    for _ in range(3000):
        game.tick(autopilot.controls_for(game, gives_up_at=1e9))
    assert (game.flow.state(), game.flow.context.best) == ("Main", 0)


@pytest.mark.slow
@pytest.mark.parametrize("name", ["slot.json", "slot.bin"])
def test_a_save_made_on_any_screen_plays_on_alike(engine, tmp_path, name):
    game, loaded = Game(), Game(engine, seed=0)
    for state in STATES:
        reach(game, state).world.save(tmp_path / name)
        loaded.world.restore(tmp_path / name)
        assert loaded.flow.state() == state
        assert fly(loaded, 40) == fly(game, 40)


@pytest.mark.slow
def test_a_rewind_crosses_every_change_of_screen(engine):
    game = Game(engine)
    for state in STATES[1:]:
        later = fly(reach(game, state), 30)
        game.world.rewind(game.world.ticks - 60)
        assert game.flow.state() != state
        assert fly(game, 60) == later
        game.world.resimulate(after=game.world.ticks - 100)
        assert game.world.checksum() == later


@pytest.mark.slow
def test_a_recording_replays_the_whole_game(engine, tmp_path):
    game = Game(engine)
    with game.world.record(tmp_path / "run.twr", checksum_every=20):
        paused_at = reach(game, "Pause").world.ticks
        end = fly(reach(game, "GameOver"), 200)
    recording = tw.Recording(tmp_path / "run.twr", [flow_logic, runner_logic])
    assert recording.seek(paused_at).actor("flow").state() == "Pause"
    assert recording.seek(recording.last_tick).checksum() == end


def test_an_edit_to_the_countdown_reaches_the_running_game(tmp_path, monkeypatch):
    path = tmp_path / "flow.yaml"
    shutil.copy(game_module.FLOW, path)
    monkeypatch.setattr(game_module, "FLOW", path)
    game = reach(Game(), "Countdown")
    wait(game, 59)
    reports, deadline = [], time.monotonic() + 30
    with closing(game.world.watch(on_message=reports.append)) as watcher:
        path.write_text(path.read_text().replace("duration: 3.0", "duration: 9.0"))
        while not reports and time.monotonic() < deadline:
            time.sleep(0.02)
            watcher.poll()
    assert (wait(game), game.flow.context.remaining) == ("Countdown", 8.0)


def test_keys_play_save_rewind_and_load(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SDL_VIDEODRIVER", "dummy")
    frame.import_pygame().display.init()
    scene = RunnerScene(frame.Options())

    def tap(key, ticks):
        scene.handle(pygame.event.Event(pygame.KEYDOWN, key=key))
        for _ in range(ticks):
            scene.tick()
        scene.draw(pygame.Surface(scene.size))
        scene.handle(pygame.event.Event(pygame.KEYUP, key=key))
        return scene.game.flow.state(), scene.game.runner.state()

    assert tap(pygame.K_F9, 1) == ("Splash", "Stand")
    assert scene.notice == "Nothing is saved yet: press F5 to save"
    assert tap(pygame.K_DOWN, 130) == ("Ready", "Stand")
    assert tap(pygame.K_SPACE, 60) == ("Countdown", "Stand")
    assert tap(pygame.K_DOWN, 130) == ("Main", "Ground.Slide")
    assert tap(pygame.K_SPACE, 9) == ("Main", "Air.Jump")
    assert tap(pygame.K_SPACE, 9) == ("Main", "Air.Flip")
    assert tap(pygame.K_p, 9) == ("Pause", "Air.Flip")
    saved = scene.world.checksum()
    tap(pygame.K_F5, 0)
    assert tap(pygame.K_SPACE, 200) == ("GameOver", "Crashed")
    assert tap(pygame.K_r, 60) == ("Main", "Ground.Run")
    assert tap(pygame.K_F9, 0) == ("Pause", "Air.Flip")
    assert scene.world.checksum() == saved
    (tmp_path / "runner-save.json").write_text("{")
    tap(pygame.K_F9, 0)
    assert ("runner-save.json" in scene.notice, scene.world.checksum()) == (True, saved)
    pygame.display.quit()
