"""Where an event's fields may be read, and what the new forms of expression refuse."""

import pytest

from tests.compiler.kit import errors, layer, report, tree, warnings


def moving(keys, entry="", make=layer):
    states = f"states: {{A: {{}}, B: {{{entry}}}}}"
    return make(f"{states}\ntransitions:\n  - {{from: A, to: B, {keys}}}")


@pytest.mark.parametrize(
    "text",
    [
        moving("when: Damage.amount > 1"),
        moving("on: Alarm, when: Damage.amount > 1"),
        moving("on: [Damage, hit], do: hp -= Damage.amount"),
        moving("on: Damage", "on_update: hp -= Damage.amount"),
        moving("on: Damage", "on_exit: hp -= Damage.amount"),
        moving("on: Damage", "require: Damage.amount > 1", tree),
    ],
)
def test_a_field_is_refused_where_its_event_may_not_have_arrived(text):
    assert errors(text) == [("no-event", "Damage.amount")]


def test_an_entry_needs_a_transition_on_the_event_that_it_reads():
    (error,) = report(moving("on: Alarm", "on_enter: hp -= Damage.amount")).errors
    assert error.message == "Damage.amount has no value here: no transition enters B on it"


def test_an_entry_that_can_also_run_without_the_event_is_warned_of():
    text = moving("on: Damage", "on_enter: hp -= Damage.amount")
    assert warnings(text) == []
    assert [code for code, _ in warnings(text + "      - {from: A, to: B, on: hit}")] == [
        "default-event"
    ]
    assert "default-event" in dict(warnings(text + "    initial: B"))


@pytest.mark.parametrize(
    ("condition", "code", "culprit"),
    [
        ("Damage.amout > 1", "unknown-name", "Damage.amout"),
        ("Damage.amount", "bad-type", "Damage.amount"),
        ("0.2 < random() < 0.5", "unsupported-syntax", "random()"),
        ("int(random() * 3) in (0, 1)", "unsupported-syntax", "int(random() * 3)"),
        ("0 < hp in (1, 2)", "unsupported-syntax", "0 < hp in (1, 2)"),
        ("mode in (1, 2)", "bad-type", "mode in (1, 2)"),
        ("seen in pos", "bad-type", "seen in pos"),
        ("1 in hp", "bad-type", "hp"),
        ("len(hp) > 1", "bad-type", "hp"),
        ("sqrt(-1) > 1", "bad-number", "sqrt(-1)"),
        ("sqrt(seen) > 1", "bad-type", "sqrt(seen)"),
        ("round(x, 0.5) > 1", "bad-type", "round(x, 0.5)"),
        ("random(2) > 1", "bad-type", "random(2)"),
        ("sin(x) > 0", "unknown-logic", "sin"),
    ],
)
def test_a_mistake_in_an_expression(condition, code, culprit):
    assert errors(moving(f'on: Damage, when: "{condition}"')) == [(code, culprit)]


def test_two_draws_are_never_taken_for_one():
    text = moving('when: "random() < 0.3 and random() > 0.6"')
    assert warnings(text + "      - {from: A, to: B, when: chance(0.5)}\n" * 2) == []
