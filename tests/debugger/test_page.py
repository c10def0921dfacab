"""The page never misleads: each test starts a command or a game, and works the page in Chromium."""

import json
import subprocess
import time
from itertools import pairwise
from pathlib import Path

import pytest
from playwright.sync_api import expect

import tickwise as tw
from tests.debugger.kit import interrupt, launched, run
from tests.debugger.test_commands import tickwise
from tickwise.asset import Document


@pytest.fixture
def play(show, stack, guard):
    """Starts `game.py` paused. Gives its page, and a function that runs Python inside it."""

    def start(setup, *assets):
        script, options = Path(__file__).with_name("game.py"), {"stdin": subprocess.PIPE}
        game, url = stack.enter_context(launched(script, *assets, cwd=guard.parent, **options))

        def do(line):
            print(line, file=game.stdin, flush=True)
            assert game.stdout.readline() == "done\n", game.stderr.read()

        do(setup)
        ui = show(url)
        ui.game = game
        stack.callback(ui.page.close)
        return ui, do

    return start


def ticks(count):
    return f"world.debugger.resume(); world.advance({count} / 60); world.debugger.pause()"


def pick(ui, name):
    ui.page.get_by_role("option", name=name).click()
    expect(ui.page.locator(".heading")).to_contain_text(f"{name} · ")


def marked_arrows(ui, tone):
    return ui.page.locator(f".wire.tone-{tone}:has(.label)")


@pytest.mark.parametrize("command", [["run", "guard.yaml"], ["demo", "village", "--headless"]])
def test_a_paced_run_outlives_a_pause_and_says_when_it_is_over(show, guard, command):
    logic = ["--logic", "guard_logic.py"] if "run" in command else ["--engine", "python"]
    arguments = [*command, *logic, "--actors", 3, "--debug", "--json"]
    with launched("-m", "tickwise", *arguments, cwd=guard.parent) as (process, url):
        ui = show(url)
        for button, condition in (("Step", "Paused"), ("Resume", "Running")) * 2:
            ui.click(button)
            expect(ui.condition).to_contain_text(condition)
            # Long enough for the next tick to be overdue.
            time.sleep(0.1)
        ui.page.close()
        output, errors = interrupt(process)
    assert (process.returncode, errors) == (0, "")
    assert json.loads(output)["ticks"] > 2


def test_the_end_of_a_run_refuses_to_resume_until_a_rewind(show, guard):
    (guard.parent / "late.py").write_text(LATE)
    arguments = ["late.py", "run", guard, "--logic", "guard_logic.py", "--ticks", 40, "--debug"]
    with launched(*arguments, "--json", cwd=guard.parent) as (process, url):
        ui = show(url)
        ui.click("Resume")
        expect(ui.condition).to_have_text("Endedtick 40")
        ui.click("Resume")
        expect(ui.alert).to_contain_text("The run is over: --ticks is 40.")
        ui.go_to(30)
        ui.click("Rewind to here")
        expect(ui.condition).to_have_text("Pausedtick 30")
        ui.click("Step")
        expect(ui.condition).to_have_text("Pausedtick 31")
        ui.page.close()
        # With its page gone, the paused run goes on to its end.
        output, errors = process.communicate(timeout=60)
    assert (process.returncode, errors, json.loads(output)["ticks"]) == (0, "", 40)


# The command, held before its first tick so that it cannot end before the browser has started.
LATE = """
import functools, runpy, tickwise
tickwise.World.debug = functools.partialmethod(tickwise.World.debug, paused=True, port=0)
runpy.run_module("tickwise", run_name="__main__")
"""


def test_the_page_and_its_breakpoints_follow_a_key_through_a_restore(play, guard, logic):
    for name, keys in (("swapped", ["bob", "ann"]), ("without", ["cy", "ann"])):
        world = tw.World()
        guards = world.add(tw.load(guard, logic), operators=[logic["motor"]])
        for key in keys:
            guards.spawn(key=key)
        run(world, 20)
        world.save(guard.with_name(name))
    ui, do = play("[crowds[0].spawn(key=key) for key in ('ann', 'bob')]", guard)
    pick(ui, "bob")
    ui.break_on("Stunned", "Break when it is entered")
    ui.fill("Break when", "distance < 15")
    breakpoints = ui.section("Breakpoints").locator("li .help")

    do("world.restore('without')")
    ui.expect_tick(20, "Not in the world")
    expect(ui.page.locator(".heading")).to_contain_text("bob · ")
    expect(breakpoints).to_have_text(["bob is not in Guard now"] * 2)

    do("world.restore('swapped')")
    do("world.actor('ann').signal('hit'); world.actor('ann').intents.distance = 1.0")
    do(ticks(5))
    expect(ui.page.locator(".heading")).to_have_text("bob · after tick 25Calm.Idle")
    expect(breakpoints).to_have_text(["bob · 0 hits"] * 2)
    do("world.actor('bob').intents.distance = 14.0; " + ticks(5))
    expect(ui.condition).to_have_text("Stopped at distance < 15tick 26")
    do("world.actor('bob').signal('hit'); " + ticks(5))
    expect(ui.condition).to_have_text("Stopped at enter Stunnedtick 28")

    do("world.rewind(22)")
    expect(ui.condition).to_have_text("Pausedtick 22")
    expect(ui.page.get_by_test_id("note")).to_contain_text("stopped at enter Stunned in tick 28")

    ui.button("Step").click()
    do("time.sleep(0.2); world.debugger.close()")
    ui.page.close()
    assert ui.game.communicate(timeout=30) == ("", "")
    # The page may have tried to connect again.
    ui.faults[:] = [each for each in ui.faults if "WebSocket connection" not in each]


def test_space_a_held_intent_a_layout_save_and_a_page_reload(play, guard):
    ui, do = play("[crowds[0].spawn(key=key) for key in ('ann', 'bob')]; " + ticks(10), guard)
    pick(ui, "bob")
    ui.tab("Data")
    ui.fill("Set distance", "5")
    ui.click("Step")
    ui.expect_tick(11, "Alert.Investigate")
    expect(ui.row("distance")).to_contain_text("held by hand; the game's value is 100.0")
    do("world.actor('bob').intents.distance = 70.0; " + ticks(1))
    ui.expect_tick(12, "Combat.Chase")
    ui.click("Release distance")
    expect(ui.input("Set distance")).to_have_value("70.0")
    ui.click("Step")
    ui.expect_tick(13, "Alert.Search")

    ui.tab("Decisions")
    ui.click("Step")
    ui.click("Break on Search -> Patrol")
    expect(ui.section("Breakpoints").locator("li")).to_have_count(1)
    ui.press("Space")
    expect(ui.condition).to_have_text("Stopped at Search → Patroltick 73")
    # A control that was reached with the keyboard is still pressed.
    ui.input("Stop at Search -> Patrol").focus()
    ui.press("Tab", "Tab", "Space")
    expect(ui.section("Breakpoints").locator("li")).to_have_count(0)

    before = ui.grip("Stunned")
    document = Document.load(guard)
    document.place({"locomotion/Stunned": (900, 900)})
    document.save()
    expect(ui.page.get_by_text("Reloaded Guard")).to_be_visible()
    ui.go_to(12)
    ui.expect_tick(12, "Combat.Chase")
    assert ui.grip("Stunned") != before

    pick(ui, "ann")
    ui.tab("weapon")
    ui.page.reload()
    expect(ui.page.locator(".heading")).to_have_text("ann · after tick 12Ready")


ERRANDS = """
tickwise: 1
layers:
  errand:
    kind: tree
    states:
      Pay: {id: "%s", tasks: [{logic: wait, config: {seconds: 100ms}}]}
      Queue: {tasks: [{logic: wait, config: {seconds: 9s}}]}
    transitions: [{from: Pay, to: next, on: succeeded}]
""" % ("ab" * 16)

SHOPPER = """
tickwise: 1
name: Shopper
signals: [alarm]
layers:
  mood:
    states: {Calm: {states: {Still: , Bored: }}, Wary: , Scared: }
    transitions:
      - {from: Still, to: Bored}
      - {from: [Wary, Still, Bored], to: Scared, on: alarm}
  mind:
    kind: tree
    states: {Shop: {link: errands.yaml}, Flee: }
    transitions: [{from: any, to: Flee, on: alarm}]
"""


def test_arrows_tasks_and_edits_in_a_second_population(play, guard):
    errands, shopper = guard.with_name("errands.yaml"), guard.with_name("shopper.yaml")
    errands.write_text(ERRANDS)
    shopper.write_text(SHOPPER)
    ui, do = play("[each.spawn() for each in crowds]; " + ticks(10), guard, shopper)
    ui.choose("Population", "Shopper")
    ui.expect_tick(10, "Calm.Bored")
    expect(marked_arrows(ui, "refused")).to_have_count(1)
    ui.tab("mind")
    ui.click("Show as a diagram")
    ui.break_on("Flee", "Break when it is entered")
    ui.choose("Population", "Guard")
    ui.expect_tick(10, "Calm.Idle")
    do("crowds[1][0].signal('alarm'); " + ticks(5))
    expect(ui.heading).to_have_text("Flee")

    def bars(lane):
        return ui.page.locator(f'[data-lane="{lane}"] .span')

    expect(bars("wait in Pay")).to_have_attribute("title", "succeeded in tick 6, from tick 1")
    expect(bars("wait in Queue")).to_have_attribute("title", "aborted in tick 11, from tick 6")
    for tick, state, result in ((6, "Shop.Pay", "succeeded"), (11, "Shop.Queue", "aborted")):
        ui.go_to(tick)
        expect(ui.state(state).locator(".badge")).to_have_text(result)
        expect(ui.section("Tasks").locator(".outcome").first).to_have_text(result)

    ui.tab("mood")
    arrows = ui.page.locator(".wire:has(.label)", has_text="→ Scared")
    expect(arrows).to_have_count(3)
    expect(marked_arrows(ui, "taken")).to_have_count(1)
    start = ui.page.locator(".wire.tone-taken .line").evaluate(
        "line => { const {x, y} = line.getPointAtLength(0).matrixTransform(line.getScreenCTM());"
        " return [x, y] }"
    )
    box = ui.state("Calm.Bored").bounding_box()
    assert -4 < start[0] - box["x"] < box["width"] + 4
    assert -4 < start[1] - box["y"] < box["height"] + 4
    ui.click("Fold Calm")
    expect(arrows).to_have_count(2)
    expect(marked_arrows(ui, "taken")).to_have_count(1)

    ui.tab("mind")
    errands.write_text(ERRANDS.replace("Pay", "Haggle"))
    expect(ui.state("Shop.Haggle")).to_be_visible()
    ui.count_of("Shop.Queue").click()
    expect(ui.section("Actors")).to_contain_text("No actor fits")
    errands.write_text(ERRANDS.replace("Queue", "Leave"))
    expect(ui.page.get_by_role("option", name="#2")).to_be_visible()


@pytest.fixture
def retaken(guard, logic):
    """Ticks 0 to 50, with a hit in 40. Then 30 to 1,200 with none, and a reload after 1,100."""
    world, path = tw.World(), guard.with_name("retaken.twr")
    guards = world.add(tw.load(guard, logic), operators=[logic["motor"]])
    ann = guards.spawn(key="ann")
    with world.record(path):
        run(world, 39)
        ann.signal("hit")
        run(world, 11)
        world.rewind(30)
        run(world, 1070)
        guards.reload(tw.loads(guard.read_text().replace("1s", "2s"), logic))
        run(world, 100)
    return [path, "--logic", guard.with_name("guard_logic.py"), "--tick", 100]


def answers(ui):
    found = []
    for tick in (60, 100):
        ui.go_to(tick)
        ui.expect_tick(tick, "Calm.Patrol")
        for state, start in (("Combat.Chase", "is not active"), ("Calm.Patrol", "is active")):
            ui.select(state)
            expect(ui.why).to_contain_text(f"{state} {start}")
            found.append(ui.why.text_content())
        ui.label("Patrol -> Idle").click()
        expect(ui.why).not_to_contain_text("is active")
        found.append(ui.why.text_content())
    return found


def test_a_recording_offers_its_takes_and_its_report_answers_alike(show, retaken, tmp_path):
    with launched("-m", "tickwise", "replay", *retaken, "--debug") as (_, url):
        ui = show(url)
        lanes = ui.page.locator(".beyond")
        expect(lanes).to_contain_text("The lanes show ticks 30 to 1,100.")
        served = answers(ui)
        for width in (900, 720):
            ui.page.set_viewport_size({"width": width, "height": 700})
            ui.settle()
            assert ui.page.evaluate("document.documentElement.scrollWidth") == width
            expect(ui.page.locator(".side.right")).to_be_in_viewport(ratio=0.99)
            numbers = [each.bounding_box() for each in ui.page.locator(".ruler span").all()]
            assert len(numbers) > 1
            assert all(a["x"] + a["width"] < b["x"] for a, b in pairwise(numbers))
        ui.click("Later ticks")
        expect(lanes).to_contain_text("The lanes show ticks 1,100 to 1,200.")
        takes = ["Take 1 of 2: ticks 0 to 50", "Take 2 of 2: ticks 30 to 1,200"]
        expect(ui.input("Take").locator("option")).to_have_text(takes)
        ui.choose("Take", "0")
        ui.expect_tick(50, "Stunned")
        ui.go_to(5)
        ui.expect_tick(5, "Calm.Idle")
        ui.page.close()

    tickwise("replay", *retaken, "--html", tmp_path / "bug.html")
    report = show((tmp_path / "bug.html").as_uri())
    expect(report.page.get_by_test_id("note")).to_contain_text("2 takes")
    assert answers(report) == served
    lead, _, whole = served[0].partition("The whole answer (3 lines)")
    assert lead == "Combat.Chase is not active: no transition leads to it from Calm.Idle"
    assert whole.startswith("Combat.Chase is not active: layer locomotion is in Calm.Patrol")
