"""Exporting a chart as SCXML."""

import json
import os
import random
import re

import pytest

import tickwise as tw
from tests.charts.generated import EVENTS, Charts
from tests.cli.support import tickwise, write
from tests.interchange.support import Run
from tickwise.interchange import import_chart, scxml

RADIO = """
tickwise: 1
name: Radio
signals: [knock]
intents: {power: 1.5}
parameters: {top: 3}
context: {n: -7, level: 0.0, word: {type: str, default: 'a "<b>" & é'}, odd: false}
layers:
  body:
    kind: chart
    states:
      Stand by: {tags: [quiet], description: Nothing plays., on_enter: emit(hush)}
      Playing:
        parallel: true
        states:
          Resume: {history: deep}
          Band:
            on_initial: n += 1
            states: {Low: , High: , End: {final: true}}
          Sound:
            states:
              Low:
              High: {on_enter: "send(fade, after=power, id=slow)"}
              End: {final: true}
    transitions:
      - {from: Stand by, to: Resume, on: knock}
      - {from: any, to: Stand by, on: [power, completed.x]}
      - {from: Playing, to: Stand by, on: completed}
      - {from: Band.Low, to: Band.High, after: 500ms}
      - {from: Band.*, to: Band.End, on: stop}
      - {from: Sound.Low, on: up, do: "log('n', n)"}
      - {from: Sound.Low, to: Sound.High, on: up, priority: 1, when: n < top and not has_tag(quiet)}
      - {from: Sound.High, to: Sound.End, on: fade}
      - from: Playing
        on: sum
        do:
          - level = clamp(n / 2, -3, 1) + n // 2 + n % 4 + round(n / 2) + 2 ** n
          - |
            if in_state(Sound.High):
              cancel(slow)
            elif n in (-7, -5):
              word = 'x'
            else:
              odd = not odd
          - n += 1
"""
STEPS = ["sum", "sum", "sum", 0.25, "up", 0.25, "power", "power", "knock", "stop", 1.0, 0.25]


def history(file):
    run, heard, seen = Run(tw.load(file)), [], []
    run.population.on_event("hush")(lambda *_: heard.append(run.world.ticks))
    for step in ["knock", *STEPS]:
        run.actor.signal(step) if step == "knock" else None
        run(0 if step == "knock" else step)
        fields = [getattr(run.context, name) for name in ("n", "level", "word", "odd")]
        seen.append((run.actor.states("body"), run.actor.has_tag("quiet"), fields, len(heard)))
    return seen


def test_an_export_behaves_alike_when_it_is_imported():
    assert tickwise("diagram", write("radio.yaml", RADIO), "-o", "radio.scxml").status == 0
    assert tickwise("import", "radio.scxml", "-o", "again.yaml").err == ""
    seen = history("radio.yaml")
    assert history("again.yaml") == seen
    assert [states for states, *_ in seen[-2:]] == [
        ["Playing.Band.End", "Playing.Sound.High"],
        ["Stand by"],
    ]


@pytest.mark.parametrize(
    ("state", "transition", "reason"),
    [
        ("cooldown: 1s", "on: e", 'no counterpart of "cooldown"'),
        ("defer: [e]", "on: f", 'no counterpart of "defer"'),
        ("on_update: n += 1", "on: e", 'no counterpart of "on_update"'),
        ("", "when: seconds > 1", 'no counterpart of "seconds"'),
        ("", "after: 1s, when: n > 0", "is timed in a way that SCXML lacks"),
    ],
)
def test_what_scxml_cannot_say_is_an_error(state, transition, reason):
    text = f"""{{tickwise: 1, context: {{n: 0}}, layers: {{main: {{kind: chart, states: {{B: ,
        A: {{{state}}}}},
        transitions: [{{from: A, to: B, {transition}}}]}}}}}}"""
    outcome = tickwise("diagram", write("a.yaml", text), "--format", "scxml")
    assert (outcome.status, outcome.out) == (1, "")
    assert outcome.err.startswith("a.yaml:2:9: error[not-exportable]")
    assert reason in outcome.err


def test_a_delay_of_many_digits_is_read_as_it_was_written():
    layer = "{kind: chart, states: {A: {on_enter: 'send(go, after=1e20)'}}}"
    write("a.yaml", f"{{tickwise: 1, layers: {{main: {layer}}}}}")
    assert tickwise("diagram", "a.yaml", "-o", "a.scxml").status == 0
    assert "send(go, after=1e+20)" in import_chart("a.scxml").text


def test_one_chart_is_chosen_among_layers():
    write("a.yaml", "{tickwise: 1, layers: {m: {states: {A: }}, c: {kind: chart, states: {B: }}}}")
    for options, status in ([], 1), (["--layer", "m"], 1), (["--layer", "x"], 2):
        assert tickwise("diagram", "a.yaml", "-f", "scxml", *options).status == status
    assert tickwise("diagram", "a.yaml", "-o", "c.scxml", "--layer", "c").status == 0
    assert Run("c.scxml")(0) == ["B"]


def exportable(made):
    """A generated chart without what SCXML lacks. Its signals become events."""
    asset = made.asset() | {"signals": []}
    layer, lacking = asset["layers"]["main"], re.compile(r"Pay|seconds|signal\(|emit\(")
    layer.pop("on_update", None)
    for name, state in made.states.items():
        for key in ("logic", "defer", "cooldown", "on_update"):
            state.pop(key, None)
        if state.get("final") and made.parents[name] is None:
            del state["on_exit"]
        for key in state.keys() & {"on_enter", "on_exit", "on_initial"}:
            state[key] = [each for each in state[key] if not lacking.search(each)]
    layer["transitions"] = [
        each
        for each in layer["transitions"]
        if not ("after" in each or each.get("when", "").endswith("up") or lacking.search(str(each)))
    ]
    return tw.loads(json.dumps(asset))


def test_a_layers_own_statements_are_refused():
    text = "{tickwise: 1, kind: chart, context: {n: 0}, on_update: n += 1, states: {A: }}"
    with pytest.raises(tw.CompileError, match='no counterpart of "on_update"'):
        scxml(tw.loads(text))


def steps_of(chart):
    """The leaves and the trail after each step, and last the rule that it broke, if any."""
    source, seen = random.Random(0), []
    try:
        run = Run(chart)
        for step in source.choices([*EVENTS, "up", "other", 0.1, 0.3], k=40):
            run.actor.intents.level = source.randrange(4)
            seen.append((run(step), run.context.trail))
    except tw.TickError as error:
        seen.append(str(error).partition(", in the loop")[0])
    return seen


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("TICKWISE_EXPORTED_CHARTS", "8"))))
def test_a_generated_chart_behaves_alike_when_it_is_imported(seed):
    graph = exportable(Charts(random.Random(seed)))
    assert steps_of(write("made.scxml", scxml(graph))) == steps_of(graph)
