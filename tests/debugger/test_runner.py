"""Chromium attaches to the runner, which plays itself in a pygame loop in another process."""

import os
import re
import shutil

from playwright.sync_api import expect

from tests.debugger.kit import launched
from tests.editor.driver import Driver
from tickwise.demos.runner.game import FLOW

GAME = """
import pathlib, sys
from tickwise.demos import frame, runner
runner.game.FLOW = pathlib.Path(sys.argv[1])
runner.run(frame.Options(debug=True))
"""


def test_watch_stop_scrub_ask_and_edit_the_running_game(show, tmp_path):
    flow = tmp_path / "flow.yaml"
    shutil.copy(FLOW, flow)
    environment = os.environ | {"SDL_VIDEODRIVER": "dummy", "SDL_AUDIODRIVER": "dummy"}
    with launched("-c", GAME, flow, env=environment, cwd=tmp_path) as (game, url):
        ui = show(url)
        expect(ui.condition).to_contain_text("Running")
        expect(ui.page.locator('[data-lane="game"] .span').nth(1)).to_have_text("Ready")
        start_over(ui)
        countdown, main = stop_at_breakpoints(ui)
        assert main - countdown == 180
        see_the_three_marks(ui, main)
        scrub_back_and_ask(ui, countdown)
        edit_the_countdown(ui, flow, countdown)
        assert game.poll() is None
        ui.page.close()


def shown_tick(ui):
    return int(ui.input("Tick").input_value())


def start_over(ui):
    """However long the browser took to start, the rest is the same from here."""
    ui.go_to(119)
    ui.click("Rewind to here")
    expect(ui.condition).to_have_text("Pausedtick 119")
    ui.expect_tick(119, "Splash")
    ui.expect_colour("Splash -> Ready", "red")
    ui.click("Step")
    ui.expect_tick(120, "Ready")
    ui.expect_colour("Splash -> Ready", "green")
    expect(ui.state("Ready").locator(".state")).to_have_class(re.compile("tone-active"))
    expect(ui.state("Splash").locator(".state")).not_to_have_class(re.compile("tone-active"))


def stop_at_breakpoints(ui):
    ui.break_on("Countdown", "Break when it is entered")
    ui.break_on("Main", "Break when it is entered")
    ticks = []
    for state in ("Countdown", "Main"):
        ui.click("Resume")
        expect(ui.condition).to_contain_text(f"Stopped at enter {state}")
        expect(ui.heading).to_have_text(state)
        ticks.append(shown_tick(ui))
    ui.expect_colour("Countdown -> Main", "green")
    ui.expect_colour("Splash -> Ready", "wire")
    return ticks


def see_the_three_marks(ui, main):
    ui.click("Step")
    ui.expect_tick(main + 1, "Main")
    ui.expect_colour("Main -> Pause", "paused", "red")
    refused = [["pause", "false"], ["pause_when_away", "true"], ["focused", "true"]]
    assert ui.verdicts("Countdown, Main -> Pause") == refused

    ui.click("Marks")
    ui.expect_colour("Main -> Pause", "paused", "paused")
    assert ui.verdicts("Countdown, Main -> Pause") == []
    ui.click("Marks")
    ui.expect_colour("Main -> Pause", "paused", "red")
    assert ui.verdicts("Countdown, Main -> Pause") == refused

    ui.tab("Data")
    ui.click("Raise pause")
    ui.tab("Decisions")
    ui.click("Step")
    ui.expect_tick(main + 2, "Pause")
    ui.expect_colour("Main -> Pause", "paused", "green")
    taken = [["pause", "true"], ["pause_when_away", "pending"], ["focused", "pending"]]
    assert ui.verdicts("Countdown, Main -> Pause") == taken


def scrub_back_and_ask(ui, countdown):
    ui.page.locator('[data-lane="game"] .span', has_text="Countdown").click()
    expect(ui.heading).to_have_text("Countdown")
    assert abs(shown_tick(ui) - (countdown + 90)) <= 1
    ui.expect_colour("Countdown -> Main", "red")
    ui.label("Countdown -> Main").click()
    expect(ui.why).to_contain_text("go was down")
    ui.click("Previous transition")
    ui.expect_tick(countdown, "Countdown")
    ui.fill("Ask why", "Ready -> Countdown")
    expect(ui.why).to_contain_text("start was up")


def edit_the_countdown(ui, flow, countdown):
    ui.go_to(countdown - 5)
    ui.click("Rewind to here")
    expect(ui.condition).to_have_text(f"Pausedtick {countdown - 5}")
    with ui.page.expect_popup() as opened:
        ui.button("Edit the asset").click()
    opened.value.wait_for_selector(".state-node")
    editor = Driver(opened.value, opened.value.url, flow)
    editor.select("Countdown")
    editor.fill("duration", "0.5")
    assert "config: {duration: 0.5}" in editor.save()
    editor.page.close()

    expect(ui.state("Countdown")).to_contain_text("duration 0.5")
    ui.click("Resume")
    expect(ui.condition).to_have_text(f"Stopped at enter Countdowntick {countdown}")
    ui.tab("Data")
    expect(ui.row("remaining").locator(".value")).to_have_text("0.5")
    ui.click("Resume")
    expect(ui.condition).to_have_text(f"Stopped at enter Maintick {countdown + 30}")
