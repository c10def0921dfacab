"""The animator in the debugger, which must say what the game's own animator did."""

import json
from contextlib import nullcontext
from functools import partial
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

import tickwise as tw
from tests.debugger.kit import Client
from tests.editor.accessibility import audit
from tickwise.animation import Animator, AnimatorBridge, loads_controller, logic
from tickwise.editor.debugger import ReplayViewer, write_report

CONTROLLER = """
tickwise: 1
animator: Hero
parameters: {speed: 0.0, swing: trigger}
clips:
  idle: {length: 2s, loop: true}
  run: {length: 400ms, loop: true, markers: {step: [0.25, 0.75]}}
  slash: {length: 500ms, markers: {start: 0.01, hit: 200ms}}
layers:
  body:
    states:
      Move: {blend: 1d, by: speed, children: [{clip: idle, at: 0}, {clip: run, at: 4}]}
      Slash: {clip: slash}
    transitions:
      - {from: Move, to: Slash, when: swing, fade: 100ms}
      - {from: Slash, to: Move, exit_time: 0.8}
"""
GRAPH = """
tickwise: 1
name: Hero
intents: {speed: 0.0}
signals: [attack]
layers:
  action:
    states:
      Free: {logic: set_parameter, config: {lane: 0, value: $speed}}
      Slash: {logic: FollowAnimation, config: {state: 0, trigger: 0}}
    transitions:
      - {from: Free, to: Slash, on: attack}
      - {from: Slash, to: Free, when: progress >= 1}
"""
TICKS = 70


def played(speed=3.0, source=None, record=None):
    """A hero who runs, and attacks in tick 21. `poses` has the game's pose after each tick."""
    bridge = AnimatorBridge(
        source or loads_controller(CONTROLLER),
        parameters={0: "speed"},
        triggers={0: "swing"},
        states={0: "Slash"},
    )
    world = tw.World(history=100)
    hero = world.add(tw.loads(GRAPH, logic=logic), operators=[bridge]).spawn(key="hero")
    hero.intents.speed, poses = speed, {}
    with world.record(record) if record else nullcontext():
        for tick in range(1, TICKS + 1):
            if tick == 21:
                hero.signal("attack")
            world.tick()
            poses[tick] = bridge.animator(hero).pose()
    return SimpleNamespace(world=world, hero=hero, poses=poses)


def test_each_past_tick_has_the_pose_and_the_feedback_that_the_animator_had(attach):
    game = played()
    client, alone, markers = attach(game.world), Animator(loads_controller(CONTROLLER)), []
    alone.set("speed", 3.0)
    for tick in range(1, TICKS + 1):
        moment = client.ask("moment", population="Hero", actor=1, tick=tick)
        if ("Animator.swing", "set") in [(it["name"], it["value"]) for it in moment["operations"]]:
            alone.set("swing")
        feedback = alone.advance(1 / 60)
        markers += [[tick, each.marker] for each in feedback if each.marker]
        shown, (pose,) = moment["animator"], game.poses[tick]
        assert shown["feedback"] == [each._asdict() for each in feedback]
        samples = [
            (it["clip"], it["seconds"], it["weight"]) for it in shown["layers"][0]["samples"]
        ]
        assert samples == [(each.clip, each.seconds, each.weight) for each in pose.samples]

    (lane,) = client.ask("look")["timeline"]["animator"]
    assert lane["markers"] == markers
    assert {name for _, name in markers} == {"step", "start", "hit"}
    assert [path for *_, path in lane["spans"]][-3:] == ["Move", "Slash", "Move"]
    assert [stop - start for start, stop, _ in lane["fades"]] == [5]


@pytest.mark.parametrize("is_own", [False, True])
def test_no_internal_field_is_sent(attach, is_own):
    controller = loads_controller(CONTROLLER)
    client = attach(played(source=is_own and (lambda: Animator(controller))).world)
    looks = [client.ask("look", tick=tick, plotted=["animator_clock"]) for tick in (10, 22, 30)]
    whys = [client.ask("why", population="Hero", actor=1, tick=tick) for tick in (10, 22, 30)]
    sent = json.dumps([looks, whys, client.ask("chart", population="Hero")])
    assert "animator_" not in sent
    assert "lanes" not in sent
    assert [look["moment"]["memory"] for look in looks] == [[], [], []]
    names = [each["name"] for each in looks[0]["moment"]["operations"]]
    assert names == ["Animator.parameter 0" if is_own else "Animator.speed"]


def test_a_difference_between_animators_is_named_by_their_parameter(attach, stack):
    one, other = played().world, played(speed=2.0).world
    attach(one)
    one.debugger.follow(attach(other).url)
    both = SimpleNamespace(serve=lambda: (one.debugger.serve(), other.debugger.serve()))
    url, world = one.debugger.url, SimpleNamespace(debugger=both)
    found = stack.enter_context(Client(url, world, "processes")).ask("survey")["comparison"]
    fields = {each["name"]: each["values"] for each in found["difference"]["fields"]}
    assert list(fields) == ["time of animator layer body", "animator parameter speed"]
    assert fields["animator parameter speed"] == ["3.0", "2.0"]


def test_a_recording_shows_the_animator_and_is_compared_with_a_game(attach, stack, tmp_path):
    path = tmp_path / "hero.twr"
    played(record=path)
    opener = partial(tw.Recording, path, logic=logic)
    url = stack.enter_context(ReplayViewer(lambda history: opener(history=history), port=0)).url
    world = played().world
    live, recorded = attach(world), stack.enter_context(Client(url))
    assert recorded.ask("look", tick=24)["moment"] == live.ask("look", tick=24)["moment"]

    world.debugger.follow(url)
    processes = stack.enter_context(Client(live.url, world, "processes"))
    while (found := processes.ask("survey")["comparison"])["through"] < TICKS:
        assert found["difference"] is None


def test_the_page_shows_the_fade_the_weights_and_the_markers(show, tmp_path):
    write_report(played().hero, tmp_path / "hero.html")
    page = show((tmp_path / "hero.html").as_uri())
    page.page.get_by_role("tab", name="Animator").press("Enter")
    body, lane = page.input("Animator layer body"), page.page.locator('[data-lane="animator/body"]')
    page.go_to(10)
    expect(body.get_by_label("Clip run")).to_contain_text("75%")
    expect(page.row("speed")).to_contain_text("3")
    page.go_to(24)
    expect(body).to_contain_text("Fading from Move: 50%")
    audit(page.page)
    page.go_to(int(lane.locator("[title^='Marker hit']").get_attribute("title").split()[-1]))
    expect(page.section("In this tick")).to_contain_text("marker hit in Slash")
    expect(body.get_by_label("Clip slash")).to_contain_text("0.20 / 0.50 s")
