"""Warnings of input that never reaches its reader. Each is held against what a run does."""

import sys

import pytest

import tickwise as tw
from tests.compiler.kit import Alarm, Damage, asset, layer, tree, warnings

LOGIC = sys.modules[__name__]


class Given(tw.Intent):
    power: float = 0.0
    other: float = 0.0


class Kept(tw.Context):
    lift: float = 0.0


class Moods(tw.Signals):
    enraged: bool
    calm: bool


@tw.state
class Rise:
    def enter(self, given: Given, kept: tw.Write[Kept]) -> None:
        kept.lift = given.power


@tw.state
class Drift:
    def enter(self, given: Given, kept: tw.Write[Kept]) -> None:
        kept.lift = given.other


@tw.state
class Lift:
    by: float

    def enter(self, kept: tw.Write[Kept]) -> None:
        kept.lift = self.by


@tw.state
def rage(moods: tw.Write[Moods]) -> None:
    moods.enraged = True


HEAD = """
intents: {power: 0.0}
context: {lift: 0.0}
events: [{event: Alarm, intent: power, field: level}]
"""


def launch(air, keys="", ground="", switch="next_tick", kind="machine"):
    body = f"""
    switch: {switch}
    states: {{Ground: {{{ground}}}, Air: {{{air}}}}}
    transitions: [{{from: Ground, to: Air, on: Alarm, {keys}}}]
    """
    return layer(body, kind, HEAD)


def codes(text):
    return [code for code, _ in warnings(text, LOGIC)]


@pytest.mark.parametrize(
    ("text", "arrives"),
    [
        (launch("on_enter: lift = power"), False),
        (launch("logic: Rise"), False),
        (launch("logic: Lift, config: {by: $power}"), False),
        (launch("on_update: lift += power", switch="same_tick"), False),
        (launch("", "delay: 10ms, do: lift = power", kind="tree"), False),
        (launch("states: {Up: {logic: Rise}}", kind="tree"), False),
        (launch("on_enter: lift = power", switch="same_tick"), True),
        (launch("logic: Rise", switch="same_tick"), True),
        (launch("", "do: lift = power"), True),
        (launch("on_update: lift += power", ground="on_update: lift += power"), True),
    ],
)
def test_there_is_a_warning_exactly_when_the_value_of_an_event_is_lost(text, arrives):
    world = tw.World()
    actor = world.add(tw.loads(text, LOGIC)).spawn()
    actor.send(Alarm(level=7.0))
    world.advance(0.1)
    assert actor.is_in("Air")
    assert (actor.context.lift, codes(text)) == ((7.0, []) if arrives else (0.0, ["input-gone"]))


def test_logic_that_takes_the_block_but_not_the_field_is_not_warned_of():
    assert codes(launch("logic: Drift")) == []


@pytest.mark.parametrize("switch", ["next_tick", "same_tick"])
@pytest.mark.parametrize("place", ["on_exit", "do", "on_enter"])
def test_a_signal_is_down_once_a_transition_has_been_chosen(place, switch):
    keys = {
        each: "lift = 1 if calm else 2" * (each == place) for each in ("on_exit", "do", "on_enter")
    }
    body = """
    switch: {switch}
    states: {{A: {{on_exit: [{on_exit}]}}, B: {{on_enter: [{on_enter}]}}}}
    transitions: [{{from: A, to: B, on: calm, do: [{do}]}}]
    """
    text = layer(body.format(switch=switch, **keys), head="")
    world = tw.World()
    actor = world.add(tw.loads(text, LOGIC)).spawn()
    actor.signal("calm")
    world.advance(0.1)
    assert (actor.context.lift, codes(text)) == (2.0, ["input-gone"])


ROUTE = "events: [{event: enraged, signal: enraged}]"


@pytest.mark.parametrize(
    ("raiser", "head", "arrives"),
    [
        ("on_update: signal(enraged)", "", False),
        ("logic: rage", "", False),
        ("on_enter: emit(enraged)", "", False),
        ("on_enter: emit(enraged)", ROUTE, True),
    ],
)
def test_a_signal_that_is_raised_for_another_layer(raiser, head, arrives):
    text = asset(f"""
    {head}
    layers:
      phase: {{states: {{Two: {{{raiser}}}}}}}
      moves:
        states: {{A: , B: }}
        transitions: [{{from: A, to: B, on: enraged}}, {{from: B, to: A, on: calm}}]
    """)
    world = tw.World()
    actor = world.add(tw.loads(text, LOGIC)).spawn()
    world.advance(0.1)
    assert (actor.is_in("B"), codes(text)) == (arrives, [] if arrives else ["private-signal"])


@pytest.mark.parametrize(
    ("reduce", "found"), [("", [("overwritten-event", "hurt")]), (", reduce: last", [])]
)
def test_several_entries_that_feed_one_intent(reduce, found):
    head = f"""
    intents: {{hurt: {{type: float{reduce}}}}}
    events: [{{event: Damage, intent: hurt, field: heat}}, {{event: Alarm, intent: hurt}}]
    """
    assert warnings(layer("states: {A: }", head=head), [Alarm, Damage]) == found


@pytest.mark.parametrize(("back", "sticks"), [("Attack", True), ("Fire", False)])
def test_a_remembered_sequence_that_nothing_starts_over(back, sticks):
    body = f"""
    states: {{Attack: {{select: last, states: {{Fire: {{duration: 1s}}, Rest: {{duration: 1s}}}}}}}}
    transitions:
      - {{from: Fire, to: next, on: succeeded}}
      - {{from: Attack, to: {back}, on: succeeded}}
    """
    world = tw.World(hz=1)
    actor = world.add(tw.loads(tree(body, head=""))).spawn()
    world.advance(2)
    assert actor.is_in("Rest") == sticks
    assert warnings(tree(body, head=""), None) == [("last-sticks", "last")] * sticks
