"""What the compiler says of sequences, fallbacks, `repeat`, `retry` and `reselect`."""

import pytest

import tickwise as tw
from tests.compiler.kit import LOGIC, errors, layer, report, tree, warnings

AGAIN = "transitions: [{from: G, to: G, on: completed}]"
TIMED, FAILS = "{duration: 1s}", "{tasks: [give_up]}"


def group(keys, a=TIMED, b=TIMED, transitions=AGAIN):
    return tree(f"states: {{G: {{{keys}, states: {{A: {a}, B: {b}}}}}}}\n{transitions}")


@pytest.mark.parametrize("key", ["repeat: 2", "retry: true", "reselect: 0"])
def test_a_machine_has_none_of_them(key):
    assert errors(layer(f"states: {{A: {{{key}}}}}")) == [("tree-only", key.partition(":")[0])]


@pytest.mark.parametrize("count", ["0", "-1", "2147483648"])
def test_a_count_is_from_one_up_to_the_limit(count):
    (error,) = report(group(f"repeat: {count}")).errors
    assert error.message == '"repeat" counts all the runs, from 1 to 2,147,483,647'
    assert error.hint == 'for ever is "repeat: true"'


@pytest.mark.parametrize("select", ["sequence", "self"])
def test_a_state_that_has_no_choice_cannot_reselect(select):
    assert errors(group(f"select: {select}, reselect: 1s")) == [("bad-value", "reselect")]


@pytest.mark.parametrize(
    ("guess", "hint"),
    [("selector", '"fallback"'), ("parallel", '"tasks"'), ("sequense", '"sequence"')],
)
def test_a_guess_gets_our_spelling(guess, hint):
    assert hint in report(group(f"select: {guess}")).errors[0].hint


@pytest.mark.parametrize(
    "text",
    [
        group("select: sequence"),
        group("select: sequence, repeat: true", transitions=""),
        group("select: fallback", FAILS),
        group("select: fallback", "{require: seen}", "{}", ""),
        group("select: utility, reselect: 1s", "{score: distance}", "{}", ""),
        group("select: sequence, retry: 2", b="{require: seen, duration: 1s}"),
        group(
            "select: sequence", b="{cooldown: 1s}", transitions=AGAIN.replace("completed", "failed")
        ),
        group("select: sequence", "{}", "{}", "transitions: [{from: A, to: next, on: hit}]"),
    ],
    ids=range(8),
)
def test_ordinary_uses_get_no_warning(text):
    assert warnings(text) == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            group("select: sequence", "{require: seen}"),
            "G.A never succeeds, so its sequence never comes to B",
        ),
        (
            group("select: sequence", "{duration: 1s, repeat: true}"),
            "G.A never succeeds, so its sequence never comes to B",
        ),
        (group("select: sequence, retry: 2"), "G never fails, so it is never retried"),
        (
            group("select: sequence, repeat: 2", b="{}", transitions=""),
            "G never succeeds, so it is never repeated",
        ),
        (group("select: sequence", b="{reselect: 1s}"), "G.B has no children to choose among"),
        (group("select: fallback"), "nothing leads to G.B"),
        (
            group("select: sequence", transitions=""),
            "when G succeeds, no transition is taken and the tree starts again",
        ),
        (
            group("select: fallback", FAILS, FAILS, ""),
            "when G fails, no transition is taken and the tree starts again",
        ),
        (
            group(
                "select: sequence, repeat: true", b="{require: seen, duration: 1s}", transitions=""
            ),
            "when G fails, no transition is taken and the tree starts again",
        ),
    ],
    ids=range(9),
)
def test_mistakes_get_one_warning(text, message):
    found = [each.message for each in report(text).warnings if each.code != "unused-signal"]
    assert [each for each in found if "can never fire" not in each] == [message]


def test_each_key_changes_the_fingerprint_unless_it_changes_nothing():
    def fingerprint(keys):
        return tw.loads(group(keys), LOGIC).fingerprint

    keys = ["select: first", "repeat: 2", "repeat: 3", "repeat: true", "retry: 2", "reselect: 0"]
    assert len({*map(fingerprint, keys)}) == len(keys)
    assert fingerprint("repeat: 1, retry: false") == fingerprint("select: first")
