import pytest

import tickwise as tw
from tests.explain.kit import lines, spawn, tick


class Damage(tw.Event):
    amount: int = 0


class Alarm(tw.Event):
    pass


class Buttons(tw.Signals):
    jump: bool
    duck: bool


class Tally(tw.Context):
    ducks: int = 0


def is_ducking(buttons):
    return buttons.duck


@tw.state
def count(buttons: Buttons, tally: tw.Write[Tally]) -> None:
    if is_ducking(buttons):
        tally.ducks += 1


@tw.operator
def watch(actor: tw.Actor, buttons: Buttons) -> None:
    assert buttons.jump


HERO = """
intents: {damage: {type: int, reduce: %s}}
context: {hp: 10}
events: [{event: Damage, intent: damage}]
layers:
  body:
    states: {Stunned: {logic: count}, Idle: {on_update: hp -= damage}, Air: }
    transitions:
      - {from: Stunned, to: Idle, after: 1s}
      - {from: Idle, to: Air, on: jump, when: hp > 10}
      - {from: Air, to: Idle, on: Alarm}
"""
UNTAKEN = "jump was up, but nothing took it: it counts only for Idle -> Air"


def hero(reduce="last", operators=(), **settings):
    return spawn(HERO % reduce, [Damage, Alarm, count], operators, **settings)


def test_a_signal_that_nothing_took_is_named_where_it_may_matter(engine):
    bob = tick(hero(engine=engine), "jump")
    assert lines(bob.why()) == [
        "body: stayed in Stunned",
        "  Stunned -> Idle: only 0.1s of 1s had passed",
        UNTAKEN,
    ]
    assert lines(bob.why("Air"))[-1] == lines(bob.why("Idle -> Air"))[-1] == UNTAKEN
    assert UNTAKEN in str(bob.trace())
    assert bob.trace().as_dict()["losses"] == [
        {"kind": "untaken", "name": "jump", "reason": UNTAKEN}
    ]
    assert UNTAKEN not in bob.why("Stunned")
    assert UNTAKEN not in bob.why("Stunned -> Idle")


def test_a_signal_is_not_lost_if_a_helper_an_operator_or_a_transition_looked_at_it():
    assert tick(hero(), "duck").trace().losses == ()
    assert tick(hero(operators=[watch]), "jump").trace().losses == ()
    bob = tick(tick(hero(), times=10), "jump", "duck")
    assert [loss.reason for loss in bob.trace().losses] == ["duck was up, but nothing took it"]


def test_events_that_nothing_took():
    bob = hero()
    bob.send(Alarm())
    bob.send(Damage(3))
    assert lines(tick(bob).why())[2:] == [
        "Damage arrived, but nothing took it: nothing read damage",
        "Alarm arrived, but nothing took it: it counts only for Air -> Idle",
    ]
    assert [feed.target for feed in bob.trace().received] == ["damage", "Alarm"]
    assert "  Alarm arrived\n" in str(bob.trace())


@pytest.mark.parametrize(
    ("reduce", "hp", "said"),
    [
        (
            "last",
            7,
            [
                "damage kept only the last value, 3 from Damage, "
                "and lost 1 from Damage and 2 from Damage"
            ],
        ),
        ("sum", 4, []),
    ],
)
def test_events_that_overwrote_each_other(reduce, hp, said):
    bob = tick(hero(reduce), times=10)
    for amount in (1, 2, 3):
        bob.send(Damage(amount))
    assert (lines(tick(bob).why())[2:], bob.context.hp) == (said, hp)


@pytest.mark.parametrize("trigger", ["on: enraged", "when: enraged and true"])
def test_a_signal_that_another_layer_raises(trigger):
    bob = spawn(f"""
    signals: [enraged]
    layers:
      phase: {{states: {{Two: {{on_update: signal(enraged)}}}}}}
      moves: {{states: {{A: , B: }}, transitions: [{{from: A, to: B, {trigger}}}]}}
    """)
    hidden = "when layer phase raises enraged, layer moves does not see it"
    assert lines(tick(bob).why("A -> B")) == [
        "enraged was down",
        hidden,
        "enraged was raised in layer phase, which alone sees it, but nothing took it",
    ]
    assert hidden in bob.why("B")
    assert hidden in bob.why()
