"""A chart's regions and steps."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

import tickwise as tw
from tests.charts.kit import made_up, text_of
from tests.debugger.kit import launched
from tickwise.editor.debugger import write_report

RADIO = Path(__file__).parents[1] / "editor/radio.yaml"


@pytest.fixture
def recording(tmp_path):
    """Ann is switched on in tick 10, and changes band in tick 20. Bob stays off."""
    world, path = tw.World(), tmp_path / "radio.twr"
    radios = world.add(tw.load(RADIO))
    ann, _ = radios.spawn(key="ann"), radios.spawn(key="bob")
    with world.record(path):
        for tick in range(1, 41):
            if name := {10: "power", 20: "band"}.get(tick):
                ann.signal(name)
            world.tick()
    return path


def test_the_page_shows_every_region_and_each_step(show, recording):
    with launched("-m", "tickwise", "replay", recording, "--debug") as (_, url):
        ui = show(url)
        ui.expect_tick(40, "AM, Muted")
        expect(ui.page.locator(".leaf.tone-active .name")).to_have_text(["AM", "Muted"])
        expect(ui.page.locator('[data-lane="main/Playing.Sound"] .span')).to_have_text(
            ["", "Audible", "Muted"]
        )
        for state in ("Standby", "Playing", "Playing.Sound", "Playing.Sound.Muted"):
            expect(ui.count_of(state).locator(".total")).to_have_text("1")
        ui.count_of("Playing.Sound.Muted").click()
        expect(ui.page.locator(".actors li")).to_have_text(["annAM, Muted"])
        ui.expect_colour("Audible -> Muted", "green")
        ui.click("Previous transition")
        ui.expect_tick(20, "AM, Muted")
        expect(ui.section("Steps").locator("h4")).to_have_text(["band signal", "mute raised"])
        expect(ui.section("Steps").locator("dd")).to_have_text(
            ["FM", "AM", "raise mute", "Audible", "Muted", "if volume > 5 → false"]
        )
        ui.page.close()


@pytest.mark.parametrize(
    ("kind", "name", "event"),
    [
        ("enter", "Playing.Sound.Muted", "mute"),
        ("exit", "Playing.Sound.Audible", "mute"),
        ("transition", "Audible -> Muted", "mute"),
        ("transition", "Audible -> (stay)", "louder"),
    ],
)
def test_a_breakpoint_in_a_later_region_stops_the_game(attach, kind, name, event):
    world, graph = tw.World(history=20), tw.load(RADIO)
    radio, table = world.add(graph).spawn(), graph.tables.layers[0]
    ids = {s.path: s.id for s in table.states} | {t.label: t.id for t in table.transitions}
    client = attach(world)
    client.ask("add_breakpoint", population="Radio", kind=kind, subject=ids[name], actor=radio.id)
    radio.signal("power")
    world.tick()
    assert client.ask("look")["status"]["hit"] is None
    radio.send(event)
    world.tick()
    assert client.ask("look")["status"]["hit"]["tick"] == 2


def test_the_timeline_has_the_events_of_each_tick_though_no_state_changed(attach):
    world = tw.World(history=20)
    body = "states: {A: }\ntransitions: [{from: A, on: [knock, ring]}]"
    door, other = world.add(tw.loads(text_of(body))).spawn_many(2)
    client = attach(world)
    world.tick()
    door.send("ring")
    other.send("ring")
    world.broadcast("knock.twice")
    world.tick()
    world.tick()
    look = client.ask("look", population="Test", actor=door.id)
    assert look["timeline"]["events"] == [[2, ["ring", "knock.*"]]]


@pytest.mark.parametrize("kind", ["chart", "machine"])
def test_an_unmet_completion_says_so(kind):
    body = "states: {A: {duration: 1s}, B: }\ntransitions: [{from: A, to: B, on: completed}]"
    world = tw.World(history=5)
    actor = world.add(tw.loads(text_of(body).replace("chart", kind))).spawn()
    world.tick()
    world.tick()
    assert actor.why("A -> B").transitions[0].outcome == "not completed"


@pytest.mark.usefixtures("bundle")
@pytest.mark.parametrize("seed", range(4))
def test_any_chart_has_a_report(seed, tmp_path):
    charts, _, graph = made_up(seed)
    world = tw.World(history=20)
    actor = world.add(graph).spawn()
    for _ in range(8):
        for event in charts.tick()[3]:
            if isinstance(event, str):
                actor.send(event)
        world.tick()
    assert write_report(actor, tmp_path / "run.html")[-1] == 8
