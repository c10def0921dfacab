"""A breakpoint's condition, and that a recording stops where the game would have."""

import pytest
from playwright.sync_api import expect

import tickwise as tw
from tests.debugger.kit import Client, RefusedError, run
from tests.debugger.test_script_lines import break_on
from tests.scripts.kit import Game
from tickwise.editor.debugger import search
from tickwise.editor.debugger.replay import ReplayViewer

LAMP = """
tickwise: 1
name: Lamp
intents: {watts: 1}
context: {flashes: 0}
layers:
  main:
    states:
      Dark:
      Lit: {on_enter: flashes += 1}
      Gone: {despawn: true}
    transitions:
      - {from: Dark, to: Gone, when: flashes * watts >= 12}
      - {from: Dark, to: Lit, after: 300ms}
      - {from: Lit, to: Dark, after: 200ms}
"""
TICKS = 50
# It starts in line 9.
SCRIPT = """
@tw.state
async def main(outbox: tw.Outbox) -> None:
    for n in range(3):
        outbox.emit(Note(6 // (2 - n)))
        await tw.wait(0.3)
"""


def lamps():
    """The bright one leaves the world after four flashes."""
    population = tw.World(hz=10).add(tw.loads(LAMP))
    population.spawn(key="dim")
    population.spawn(key="bright", watts=3)
    return population


def add(client, kind, subject, condition):
    subject = subject if kind == "expression" else client.id_of("Lamp", subject)
    client.ask("add_breakpoint", population="Lamp", kind=kind, subject=subject)
    client.ask("set_condition", number=1, condition=condition)


def brief(hit):
    return hit["tick"], hit["actor"]["name"]


def searched(client, tick, end, **params):
    stops = []
    while tick != end:
        found = client.ask("find_stop", tick=tick, **params)
        stops += [brief(found["hit"])] if found["hit"] else []
        tick = found["hit"]["tick"] if found["hit"] else found["reached"]
    return stops


@pytest.fixture
def replayed(bundle, stack, tmp_path):
    """The address of a recording of the lamps, with a reload in it."""
    population, path = lamps(), tmp_path / "lamps.twr"
    with population.world.record(path):
        for tick in range(TICKS):
            if tick == 13:
                population.reload(tw.loads(LAMP.replace("{watts: 1}", "{watts: 1, spare: 0}")))
            population.world.tick()
    viewer = ReplayViewer(lambda history: tw.Recording(path, history=history), 0, port=0)
    return stack.enter_context(viewer).url


@pytest.mark.parametrize(
    ("kind", "subject", "condition", "stops"),
    [
        ("enter", "Lit", "watts > 1 and flashes > 2", [(14, "bright"), (19, "bright")]),
        ("transition", "Lit -> Dark", "flashes in (1, 9)", [(5, "dim"), (45, "dim")]),
        ("enter", "Gone", "flashes == 4", [(22, "bright")]),
        ("exit", "Lit", "watts > 3", []),
        ("expression", "flashes % 3 == 2", "watts == 3", [(9, "bright")]),
    ],
)
def test_a_game_and_its_recording_stop_only_where_the_condition_holds(
    attach, replayed, monkeypatch, kind, subject, condition, stops
):
    world = lamps().world
    client, live = attach(world), []
    add(client, kind, subject, condition)
    while world.ticks < TICKS:
        world.tick()
        if world.paused:
            live.append(brief(client.ask("look")["status"]["hit"]))
            client.ask("resume")
    assert live == stops
    monkeypatch.setattr(search, "_STRETCH", 8)
    with Client(replayed) as reader:
        add(reader, kind, subject, condition)
        assert searched(reader, 0, TICKS) == stops
        assert searched(reader, TICKS, 0, backward=True) == stops[::-1]


def test_a_refused_condition_leaves_the_old_one(attach):
    client = attach(lamps().world)
    add(client, "enter", "Lit", "watts > 1")
    with pytest.raises(RefusedError, match='did you mean "watts"'):
        client.ask("set_condition", number=1, condition="wats > 1")
    client.ask("add_breakpoint", population="Lamp", kind="fault")
    with pytest.raises(RefusedError, match="takes no condition"):
        client.ask("set_condition", number=2, condition="watts > 1")
    listed = client.ask("look")["status"]["breakpoints"]
    assert [each["condition"] for each in listed] == ["watts > 1", ""]


def test_the_page_plays_and_jumps_to_the_stops_of_a_recording(show, replayed):
    ui = show(replayed)
    ui.input("New ones are for any actor").check()
    ui.break_on("Lit", "Break when it is entered")
    ui.click("Set a condition on enter Lit")
    ui.enter("watts > 1 and flashes > 2")
    expect(ui.section("Breakpoints")).to_contain_text("if watts > 1")
    for key, tick in (("Space", 14), ("b", 19), ("Shift+B", 14)):
        ui.press(key)
        expect(ui.condition).to_have_text(f"Stopped at enter Littick {tick}")
        expect(ui.page.locator(".heading")).to_contain_text("bright")
    ui.press("Shift+B")
    expect(ui.notice).to_contain_text("No breakpoint is met before this tick.")


def test_a_recording_stops_at_a_line_of_a_script_and_at_a_fault(bundle, stack, tmp_path):
    game, path = Game(SCRIPT, tmp_path), tmp_path / "boss.twr"
    game.population.on_fault(lambda actor, fault: None)
    with game.world.record(path):
        run(game.world, 8)
    viewer = ReplayViewer(lambda kept: tw.Recording(path, game.logic, history=kept), port=0)
    client = stack.enter_context(Client(stack.enter_context(viewer).url))
    break_on(client, game, 12)
    assert searched(client, 0, 8) == [(1, "boss"), (3, "boss")]
    client.ask("remove_breakpoint", number=1)
    client.ask("add_breakpoint", population="Boss", kind="fault")
    assert searched(client, 0, 8)[0] == (6, "boss")
