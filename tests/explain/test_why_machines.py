import enum

import pytest

import tickwise as tw
from tests.explain.kit import lines, spawn, tick


class Mode(enum.IntEnum):
    CALM = 0
    ANGRY = 1


class Senses(tw.Intent):
    distance: float = 100.0
    mode: Mode = Mode.CALM


class Ping(tw.Event):
    pass


@tw.condition
def near(senses: Senses, within: float = 1.0) -> bool:
    return senses.distance < within


def door(*transitions, **settings):
    text = f"""
    intents: {{count: 0, locked: false}}
    signals: [push, pull]
    layers:
      main:
        states:
          A: {{duration: 1s}}
          B:
          Group: {{states: {{C: , D: }}}}
        transitions: [{", ".join(transitions)}]
    """
    return spawn(text, [near, Senses, Ping], **settings)


def test_the_answer_is_a_sentence_on_either_engine(engine):
    bob = door("{from: A, to: B, on: push, window: {progress: [0.4, 0.8]}}", engine=engine, hz=60)
    answer = tick(tick(bob, times=15), "push").why("A -> B")
    assert str(answer) == repr(answer) == "push was up, but progress 0.27 is outside 0.4..0.8"
    assert "0.27" in answer
    assert "down" not in answer
    assert (answer.tick, answer.happened) == (16, False)
    assert answer.transitions[0].outcome == "window closed"
    tick(tick(bob, times=8), "push")
    assert str(bob.why("A -> B")) == "it fired: push was up and progress 0.42 is inside 0.4..0.8"
    assert bob.why("A -> B").happened
    assert bob.why("A -> B", tick=16) == answer


@pytest.mark.parametrize(
    ("keys", "outcome", "sentence"),
    [
        ("on: push", "signal down", "push was down"),
        ("on: [push, pull]", "signal down", "pull was down, and push was down"),
        ("on: Ping", "signal down", "Ping did not arrive"),
        ("after: 2s", "window closed", "only 0.1s of 2s had passed"),
        ("window: {seconds: [1, 2]}", "window closed", "seconds 0.1s is outside 1s..2s"),
        ("enabled: false", "disabled", "it is disabled"),
        ("when: locked", "condition false", "locked was false"),
        ("when: not near(within=200)", "condition false",
         "near(within=200) was true (distance = 100, mode = Mode.CALM)"),
        ("when: mode == Mode.ANGRY", "condition false",
         "mode == Mode.ANGRY was false (mode = Mode.CALM)"),
        ("when: [count == 0, distance < 5, locked]", "condition false",
         "distance < 5 was false (distance = 100)"),
        ("when: push or count + 2 > 3", "condition false",
         "push was down, and count + 2 > 3 was false (count + 2 = 2, count = 0)"),
        ("after: 100ms, when: count > 0", "condition false",
         "0.1s had passed, but count > 0 was false (count = 0)"),
        ("when: false", "condition false", "its condition is always false"),
        ("rules: [{when: count == 0, enabled: false}]", "condition false",
         "it has no enabled rule or alternative"),
    ],
)  # fmt: skip
def test_each_obstacle_is_named_with_its_values(keys, outcome, sentence):
    answer = tick(door(f"{{from: A, to: B, {keys}}}")).why("A -> B")
    assert (str(answer), answer.transitions[0].outcome) == (sentence, outcome)


def test_rounding_never_puts_a_value_on_the_wrong_side():
    bob = tick(door("{from: A, to: B, when: distance >= 20}"), distance=19.9999996)
    assert str(bob.why("A -> B")) == "distance >= 20 was false (distance = 19.9999996)"
    bob = door("{from: A, to: B, window: {progress: [0.4, 0.8]}}")
    bob.world.tick(0.399)
    assert str(bob.why("A -> B")) == "progress 0.399 is outside 0.4..0.8"
    bob.world.tick(0.5)
    assert str(bob.why("A -> B")) == "it fired: progress went from 0.399 to 0.9, through 0.4..0.8"


def test_it_names_the_winner_and_what_made_it_win():
    bob = door(
        "{from: A, to: D, on: push}",
        "{from: any, to: C, on: pull, priority: 2}",
        "{from: A, to: B, when: count == 0}",
    )
    tick(bob, "push")
    assert str(bob.why("A -> B")) == (
        "count == 0 was true (count = 0), but A -> D beat it: it comes first in the file"
    )
    bob.world.rewind(0)
    tick(bob, "pull")
    assert "any -> C beat it: its priority is 2, against 0" in bob.why("A -> B")
    assert str(bob.why("A -> D")) == "push was down; besides, any -> C fired first"


def test_a_loser_that_the_winner_guards_is_no_fault():
    bob = tick(door("{from: A, to: C, when: count == 0}", "{from: A, to: B, when: 1 / count > 0}"))
    assert str(bob.why("A -> B")) == "A -> C beat it: it comes first in the file"
    assert (bob.trace().status, bob.trace().note) == ("ran", "")


def test_it_says_where_the_actor_was_instead():
    bob = tick(door("{from: A, to: C, on: push}", "{from: Group.*, to: B}"))
    assert str(bob.why("C -> B")) == "G 'bob' was not in Group.C: it was in A"
    assert str(tick(bob, "push").why("Group.* -> B")) == (
        "G 'bob' was not in Group: it was in A, and reached Group.C only as the tick ended"
    )
    assert str(tick(bob).why("Group -> B")) == "it fired: it has no condition"
    assert str(bob.why("D -> B")) == "G 'bob' was not in Group.D: it was in Group.C"
    assert str(bob.why("B -> A")) == "layer main has no transition B -> A"


def test_every_transition_between_two_states_is_answered_for():
    bob = tick(door("{from: A, to: B, on: push}", "{from: any, to: B, when: locked}"))
    assert lines(bob.why("A -> B")) == ["A -> B: push was down", "any -> B: locked was false"]
    assert str(bob.why("any->B")) == "locked was false"
    assert str(bob.why(bob.trace().layer().transitions[0].id)) == "push was down"
    tick(bob, "push", times=2)
    assert str(bob.why("any -> B")) == 'B was active already, and "any" leaves that out'


def test_a_state_or_nothing_can_be_asked_about():
    bob = tick(door("{from: A, to: C, on: push}", "{from: C, to: D, after: 200ms}"))
    assert lines(bob.why("Group")) == [
        "Group is not active: layer main is in A",
        "  A -> C: push was down",
    ]
    assert lines(bob.why()) == ["main: stayed in A", "  A -> C: push was down"]
    assert "the layer starts there" in bob.why("A")
    tick(bob, "push", times=5)
    assert lines(bob.why("D"))[1] == "  in tick 4, C -> D fired: 0.2s had passed"
    assert lines(bob.why("Group")) == ["Group is active", "  in tick 2, A -> C fired: push was up"]


def test_an_actor_that_stands_still_says_so():
    bob = door("{from: A, to: B, when: 1 // (1 - count) > 5}")
    assert str(bob.why("A -> B")) == "no tick had run yet"
    bob.suspend()
    assert str(tick(bob).why("A -> B")) == "G 'bob' was suspended, and stands still until resume()"
    bob.step()
    assert "was false" in tick(bob).why("A -> B")
    bob.resume()
    bob.population.suspend()
    assert "suspended with its population" in tick(bob).why("A -> B")
    bob.population.resume()
    with pytest.raises(tw.TickError):
        tick(bob, count=1)
    assert lines(bob.why("A -> B"))[0].startswith(
        "tick 4 was dropped by a fault: ZeroDivisionError"
    )
    assert "faulted in tick 4 (ZeroDivisionError" in tick(bob).why("A -> B")
    bob.recover()
    bob.stop()
    assert str(tick(bob).why()) == "G 'bob' was stopped, and stands still until restart()"
    late = bob.population.spawn(key="late")
    assert str(late.why()) == "G 'late' was not in the world in tick 6"


def test_bad_questions_are_refused_with_a_way_out():
    bob = tick(door("{from: A, to: B, on: push}", history=3), times=10)
    with pytest.raises(tw.UnknownNameError, match='did you mean "Group"'):
        bob.why("A -> Grop")
    with pytest.raises(ValueError, match="one transition"):
        bob.why("A -> B -> C")
    with pytest.raises(TypeError, match=r"why\(tick=12\)"):
        bob.why(9)
    with pytest.raises(tw.HistoryError, match="holds ticks 7 to 10"):
        bob.why("A -> B", tick=6)
    with pytest.raises(tw.HistoryError, match="has not happened"):
        bob.trace(11)
    assert str(bob.why("A -> B", tick=7)) == "push was down"


def test_names_that_layers_share():
    bob = spawn("""
    signals: [go, halt]
    layers:
      legs: {states: {Idle: , Busy: }, transitions: [{from: Idle, to: Busy, on: go}]}
      arms:
        states: {Idle: , Busy: }
        transitions: [{from: Idle, to: Busy, on: halt}, {from: Busy, to: Idle, on: go}]
    """)
    tick(bob)
    with pytest.raises(tw.UnknownNameError, match="pass layer='legs' or 'arms'"):
        bob.why("Idle -> Busy")
    assert str(bob.why("Idle -> Busy", layer="arms")) == "halt was down"
    assert str(bob.why("legs.Idle -> Busy")) == "go was down"
    assert "was not in Busy" in bob.why("Busy -> Idle")
