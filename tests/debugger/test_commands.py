"""`--debug` and `--html`, each with the page that it gives."""

import json
import subprocess
import sys
import threading
import time

import pytest
from playwright.sync_api import expect

import tickwise as tw
from tests.debugger.kit import Client, fields, interrupt, launched
from tickwise.demos import DEMOS
from tickwise.editor.debugger import ReplayViewer
from tickwise.editor.debugger import replay as replay_module

HOSTILE = "</script><img src=x onerror=alert(1)>"


def tickwise(*arguments):
    command = [sys.executable, "-m", "tickwise", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True, check=True, timeout=120)


@pytest.fixture
def recording(guard, logic):
    """Its second guard swings in tick 100, and again too early in tick 108."""
    world, path = tw.World(history=2), guard.with_name("night.twr")
    guards = world.add(tw.load(guard, logic), operators=[logic["motor"]])
    guards.spawn(key="ann")
    second = guards.spawn(key=HOSTILE)
    with world.record(path):
        for tick in range(1, 201):
            if tick in (100, 108):
                second.signal("attack")
            world.tick()
    return [path, "--logic", guard.with_name("guard_logic.py")]


def read_why_the_combo_broke(ui):
    expect(ui.page.locator(".heading")).to_contain_text(f"{HOSTILE} · after tick 200")
    ui.tab("weapon")
    ui.click("Previous transition")
    ui.expect_tick(130, "Ready")
    ui.go_to(108)
    ui.expect_tick(108, "Swing.Step1")
    ui.expect_colour("Step1 -> Step2", "red")
    ui.expect_colour("Ready -> Step1", "green")
    ui.label("Step1 -> Step2").click()
    expect(ui.why).to_contain_text("attack was up, but progress 0.27 is outside 0.4..0.8")
    ui.tab("Data")
    ui.click("Plot x")
    expect(ui.page.locator('[data-lane="x"] code')).to_have_text("1.05")
    ui.click("Play")
    ui.expect_tick(200, "Ready")
    expect(ui.button("Step")).to_have_count(0)


def test_a_recording_opens_in_the_debugger(show, recording):
    with launched("-m", "tickwise", "replay", *recording, "--debug", "--actor", "2") as (_, url):
        ui = show(url)
        read_why_the_combo_broke(ui)
        ui.page.close()


def test_a_report_is_one_file_that_asks_for_nothing_else(show, recording, tmp_path):
    page = tmp_path / "bug.html"
    done = tickwise("replay", *recording, "--html", page, "--actor", HOSTILE, "--json")
    assert json.loads(done.stdout)["html"] == str(page)
    read_why_the_combo_broke(show(page.as_uri()))


def test_a_recording_is_played_again_for_a_tick_beyond_history_or_a_reload(
    bundle, guards, guard, logic, monkeypatch
):
    monkeypatch.setattr(replay_module, "affordable_history", lambda _: 20)
    world, path = guards.world, guard.with_name("long.twr")
    with world.record(path):
        for tick in range(1, 101):
            if tick == 51:
                guards.reload(tw.loads(guard.read_text().replace("1s", "2s"), logic))
            guards[0].intents.distance = 100.0 + tick
            world.tick()

    def opened(history):
        return tw.Recording(path, logic, history=history, engine=world.engine)

    with ReplayViewer(opened, port=0) as viewer, Client(viewer.url) as client:
        for tick in (100, 3, 50, 51, 45, 1, 80):
            moment = client.ask("look", tick=tick)["moment"]
            assert (moment["status"], fields(moment)["distance"]) == ("ran", f"{100.0 + tick}")


def test_closing_a_viewer_in_the_middle_of_a_long_seek_is_quiet(bundle, recording, logic, caplog):
    is_serving, is_seeking = threading.Event(), threading.Event()

    def dawdle(world):
        if is_serving.is_set():
            is_seeking.set()
            time.sleep(1.5)

    def opened(history):
        return tw.Recording(recording[0], logic, history=history, prepare=dawdle)

    viewer = ReplayViewer(opened, port=0)
    with Client(viewer.url) as client:
        is_serving.set()
        client.send("look")
        assert is_seeking.wait(20)
        viewer.close()
    assert caplog.text == ""


def test_run_can_be_steered_from_the_page(show, guard):
    arguments = ("run", guard, "--logic", guard.with_name("guard_logic.py"), "--actors", "50")
    with launched("-m", "tickwise", *arguments, "--follow", "6", "--debug", "--json") as (run, url):
        ui = show(url)
        ui.input("Find an actor").fill("7")
        expect(ui.page.get_by_role("option", name="#")).to_have_count(1)
        ui.page.get_by_role("option", name="#7").click()
        expect(ui.page.locator(".heading")).to_contain_text("#7")
        ui.input("Find an actor").fill("")
        ui.fill("Break when", "distanse < 2")
        expect(ui.alert).to_contain_text('did you mean "distance"')
        ui.break_on("Combat.Attack", "Break when it is entered")
        ui.tab("Data")
        ui.fill("Set distance", "1.5")
        expect(ui.condition).to_contain_text("Stopped at enter Combat.Attack")
        ui.count_of("Combat").click()
        expect(ui.page.get_by_role("option", name="#")).to_have_text(["#7Attack"])
        ui.click("Count the crowd")
        expect(ui.state("Calm").locator(".badge")).to_have_text("49")
        ui.page.close()
        result = json.loads(interrupt(run)[0])
    assert (run.returncode, result["states"]["locomotion"]) == (0, "Combat.Attack")


@pytest.mark.slow
@pytest.mark.parametrize("name", DEMOS)
def test_every_demo_can_be_debugged(bundle, name):
    arguments = ("demo", name, "--headless", "--debug", "--engine", "python", "--actors", "12")
    with launched("-m", "tickwise", *arguments) as (demo, url):
        with Client(url) as client:
            client.ask("step")
            while not (look := client.ask("look"))["status"]["paused"]:
                pass
            for population in (name for name, actors in look["populations"] if actors):
                moment = client.ask("look", population=population)["moment"]
                chart = client.ask("chart", population=population)
                assert [each["id"] for each in moment["layers"]] == [
                    each["id"] for each in chart["layers"]
                ]
        interrupt(demo)
    assert demo.returncode == 0
