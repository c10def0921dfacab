"""Regions, history, final states, and transitions with several targets or none."""

import json
from pathlib import Path

import pytest

import tickwise as tw
from tests.charts.kit import made_up, text_of
from tickwise.asset import Document
from tickwise.diagram import chart_of, dot, mermaid, plantuml, svg

RADIO = (Path(__file__).parents[1] / "editor/radio.yaml").read_text()


def arrows_of(chart):
    names = {box.key: box.label or box.shape for box in chart.walk()}
    return [(names[arrow.source], names[arrow.target], arrow.label) for arrow in chart.arrows]


@pytest.mark.parametrize("load", [tw.loads, Document.loads])
def test_a_chart_has_its_shapes_whether_or_not_it_is_compiled(load):
    chart = chart_of(load(RADIO))
    boxes = {box.label: box for box in chart.walk()}
    assert [boxes[name].shape for name in ("Playing", "Resume", "Broken")] == [
        "parallel", "deep history", "final",
    ]  # fmt: skip
    assert [region.label for region in boxes["Playing"].regions] == ["Band", "Sound"]
    assert boxes["Playing"].initial is None
    assert boxes["Audible"].notes == ("louder [volume < 10] / volume += 1",)
    assert boxes["Standby"].notes == ("mute / defer",)
    assert arrows_of(chart)[1:4] == [
        ("Standby", "fork", "alarm"), ("fork", "AM", ""), ("fork", "Muted", ""),
    ]  # fmt: skip
    assert ("Band", "FM", "reset (internal)") in arrows_of(chart)


def test_a_deep_initial_starts_at_a_bar_and_a_history_points_at_its_default():
    body = "initial: C\nstates: {A: {states: {H: {history: shallow, initial: C}, B: , C: }}}"
    chart = chart_of(tw.loads(text_of(body)))
    assert arrows_of(chart) == [("fork", "C", ""), ("H", "C", "")]
    assert chart.boxes[0].initial == chart.arrows[0].source


def test_each_format_has_its_notation():
    graph = tw.loads(RADIO)
    lines = [line.strip() for line in mermaid(graph).splitlines()]
    assert lines[lines.index("--") + 1] == 'state "Sound" as s7 {'
    assert {"s10 --> [*]", "state s11 <<fork>>", "s4_in --> s5 : reset (internal)"} <= set(lines)
    assert plantuml(graph).count("##[dashed] {") == dot(graph).count('"rounded,dashed"') == 2
    assert ('label="H*"' in dot(graph), dot(graph).count("peripheries=2")) == (True, 1)
    assert (svg(graph).count('dasharray="8 4"'), svg(graph).count(">H*<")) == (2, 1)


@pytest.mark.parametrize("seed", range(15))
def test_any_chart_is_drawn_with_the_same_states_from_its_asset_and_its_graph(seed):
    _, asset, graph = made_up(seed)
    charts = chart_of(graph), chart_of(Document.loads(json.dumps(asset)))
    compiled, written = (
        [(box.label, box.shape) for box in chart.walk() if box.shape != "fork" and not box.pseudo]
        for chart in charts
    )
    assert compiled == written
    for write in (mermaid, plantuml, dot, svg):
        assert all(label in write(chart) for chart in charts for label, _ in written[:4])
