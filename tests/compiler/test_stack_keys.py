"""What the compiler says about push, pop and clear."""

import pytest

from tests.compiler.kit import errors, layer, tree, warnings

PUSH, POP = "{from: A, to: B, on: hit, push: true}", "{from: B, pop: true, after: 1s}"


def graph(make, *transitions, a=""):
    return make(f"states: {{A: {{{a}}}, B: }}\ntransitions: [{', '.join(transitions)}]")


@pytest.mark.parametrize("make", [layer, tree])
@pytest.mark.parametrize(
    ("transitions", "expected"),
    [
        ([PUSH, POP], []),
        ([PUSH, "{from: B, to: A, after: 1s, clear: true}"], []),
        (
            ["{from: any, pop: true, when: seen}", "{from: A, to: B, when: seen, push: true}", POP],
            [],
        ),
        (["{from: A, to: B, on: hit}", POP], [("pop-without-push", "pop")]),
        ([PUSH, POP, "{from: A, pop: true, after: 2s}"], [("pop-without-push", "pop")]),
        ([PUSH], [("push-without-pop", "push")]),
        ([PUSH, POP.replace("}", ", enabled: false}")], [("push-without-pop", "push")]),
    ],
)
def test_a_push_and_a_pop_need_each_other(make, transitions, expected):
    assert warnings(graph(make, *transitions)) == expected


def test_a_hook_of_a_state_that_nothing_pauses():
    hook = "on_resume: seen = true"
    assert warnings(graph(layer, PUSH, POP, a=hook)) == []
    assert warnings(graph(layer, "{from: A, to: B}", a=hook)) == [("never-paused", "on_resume")]


def test_a_signal_is_down_when_a_state_pauses():
    assert warnings(graph(layer, PUSH, POP, a="on_pause: seen = hit")) == [("input-gone", "A")]


@pytest.mark.parametrize(
    ("transition", "at"),
    [
        ("{from: B, to: A, pop: true}", "to"),
        ("{from: B, pop: true, clear: true}", "clear"),
        ("{from: A, to: B, push: true, clear: true}", "clear"),
        ("{from: B, pop: true, after: 1s, carry: true}", "carry"),
        ("{from: A, to: failed, push: true}", "push"),
    ],
)
def test_keys_that_do_not_go_together(transition, at):
    assert errors(graph(tree, transition)) == [("bad-transition", at)]
