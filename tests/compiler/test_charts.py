"""What the compiler says of a chart, and of a chart's keys elsewhere."""

import pytest

import tickwise as tw
from tests.charts.kit import text_of
from tests.charts.logic import Pay

STATES = "states: {P: {parallel: true, states: {A: {states: {A1: , A2: }}, B: }}, Q: }"


def found(text, tmp_path):
    """Each diagnostic's code, with the rest of its line from where it points."""
    path = tmp_path / "chart.yaml"
    path.write_text(text)
    lines = text.splitlines()
    places = ((each.code, each.location) for each in tw.check(path, Pay).diagnostics)
    return [(code, lines[at.line - 1][at.column - 1 :]) for code, at in places]


@pytest.mark.parametrize(
    ("keys", "code", "at"),
    [
        ("to: Q, push: true", "not-in-chart", "push"),
        ("pop: true", "not-in-chart", "pop"),
        ("to: Q, on: go, buffer: 1s", "not-in-chart", "buffer"),
        ("to: Q, delay: 1s", "not-in-chart", "delay"),
        ("to: Q, when: true, for: 1s", "not-in-chart", "for"),
        ("to: succeeded", "not-in-chart", "succeeded"),
        ("to: Q, on: go, after: 1s, carry: true", "bad-transition", "carry"),
        ("to: [A1, A2]", "bad-transition", "[A1"),
        ("to: [B, Z]", "unknown-state", "Z]"),
        ("to: A2, internal: true", "bad-transition", "internal"),
        ("on: [completed, go]", "bad-transition", "[completed"),
        ("on: a b", "bad-name", "a b"),
        ("on: a.*.b", "bad-name", "a.*"),
        ("on: done.state.Z", "unknown-state", "done"),
        ("on: go, do: raise Pay", "bad-type", "Pay"),
        ("on: go, do: raise 1", "bad-name", "1"),
        ("on: go, do: 'send(a, 1)'", "bad-type", "send"),
        ("on: go, do: 'if x'", "bad-syntax", "if x"),
        ("on: [Pay, go], when: Pay.amount > 1", "no-event", "Pay.amount"),
    ],
)
def test_a_wrong_transition(keys, code, at, tmp_path):
    ((given, rest),) = found(text_of(f"{STATES}\ntransitions: [{{from: A1, {keys}}}]"), tmp_path)
    assert (given, rest[: len(at)]) == (code, at)


@pytest.mark.parametrize(
    ("body", "code", "at"),
    [
        ("switch: same_tick\nstates: {A: }", "not-in-chart", "switch"),
        ("states: {A: {tasks: [wait]}}", "not-in-chart", "tasks"),
        ("states: {A: {on_pause: raise a}}", "not-in-chart", "on_pause"),
        ("states: {A: , H: {history: deep}}", "bad-state", "history"),
        ("states: {A: {states: {B: , H: {history: far}}}}", "bad-value", "far"),
        ("states: {A: {states: {B: , H: {history: deep, tags: x}}}}", "bad-state", "tags"),
        ("states: {A: {states: {B: , H: {history: deep, initial: H}}}}", "bad-initial", "H}"),
        ("states: {A: {states: {H: {history: deep}}}}", "bad-state", "states: {H"),
        ("states: {A: {final: true, states: {B: }}}", "bad-state", "final"),
        ("states: {A: {parallel: true, states: {B: {final: true}}}}", "bad-state", "final"),
        ("states: {A: {parallel: true, initial: B, states: {B: }}}", "bad-state", "initial"),
        ("states: {A: {on_initial: raise a}}", "bad-state", "on_initial"),
        ("states: {A: {initial: B, states: {C: }}, B: }", "bad-initial", "B, "),
        ("initial: [A, B]\nstates: {A: , B: }", "bad-initial", "[A"),
        ("states: {A: {final: true}}\ntransitions: [{from: A}]", "bad-transition", "A}"),
        ("states: {A: , B: }", "unreachable-state", "B"),
        ("states: {A: }\ntransitions: [{from: A, on: completed}]", "never-fires", "{from"),
        (
            "states: {A: }\ntransitions: [{from: A, on: a}, {from: A, on: a.b}]",
            "never-fires",
            "{from: A, on: a.b",
        ),
    ],
)
def test_a_wrong_state(body, code, at, tmp_path):
    ((given, rest),) = found(text_of(body), tmp_path)
    assert (given, rest[: len(at)]) == (code, at)


@pytest.mark.parametrize("kind", ["machine", "tree"])
def test_other_layers_refuse_the_keys_of_a_chart(kind, tmp_path):
    body = """
        states: {A: {final: true, defer: go, on_enter: raise go}}
        transitions: [{from: A, to: A, internal: true}]
    """
    codes = [code for code, _ in found(text_of(body).replace("chart", kind), tmp_path)]
    assert codes == ["chart-only", "chart-only", "unsupported-syntax", "chart-only"]
    for end, code in (("", "missing-key"), (", to: [A, A]", "wrong-shape")):
        text = text_of(f"states: {{A: }}\ntransitions: [{{from: A{end}}}]").replace("chart", kind)
        assert [given for given, _ in found(text, tmp_path)] == [code]


def test_an_event_that_is_spelt_nearly_like_a_signal_gets_a_warning(tmp_path):
    text = text_of(
        "states: {A: }\ntransitions: [{from: A, on: [attack, atack]}]", "signals: [attack]"
    )
    assert found(text, tmp_path) == [("plain-event", "atack]}]")]


def test_the_manifest_lists_a_charts_events():
    graph = tw.loads(text_of("states: {A: {defer: Pay}}\ntransitions: [{from: A, on: a.b}]"), Pay)
    assert [(each.name, each.role) for each in graph.manifests.intents] == [
        ("Pay", "event"),
        ("a.b", "event"),
    ]
