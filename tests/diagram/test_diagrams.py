import json
import re
import shutil
import subprocess
from itertools import combinations
from xml.etree import ElementTree

import pytest

import tickwise as tw
from tests.asset.support import GUARD, LIVED_IN
from tickwise.asset import Document
from tickwise.diagram import Arrow, Box, Chart, chart_of, dot, mermaid, plantuml, svg

DOOR = Document.loads("""
tickwise: 1
name: Door
signals: [push]
context: {wear: 0}
layers:
  main:
    initial: Shut
    states:
      Open: {states: {Wide: {duration: 500ms}}}
      Shut:
    transitions:
      - {from: Shut, to: Wide, on: push, when: wear < 3, do: wear += 1}
      - {from: Open.*, to: Shut, window: {progress: [0.5, 1]}}
""")
TREE = """
tickwise: 1
context: {hp: 3}
layers:
  brain:
    kind: tree
    states:
      Rest: {require: hp < 2, duration: 1s}
      Roam: {select: random, states: {Left: , Right: }}
    transitions:
      - {from: any, to: failed, when: [hp < 1, {any: [hp < 0, hp == 0]}], priority: 2}
      - {from: Rest, to: next, on: succeeded}
      - {from: Roam, to: Rest, after: 2s, delay: 1s, enabled: false}
"""
ODD = [
    'a"b\\',
    "<script>x</script> &amp;",
    "__u__ **b**",
    "direction LR",
    "%%{init}; a\nb",
    "[[c]]",
]
ODD_CHART = Chart(
    ODD[1],
    (Box("layer", ODD[0], (), tuple(Box(text, text, (text,)) for text in ODD)),),
    tuple(Arrow(ODD[0], text, text) for text in ODD),
)
SHOWN = {text.replace("\n", "\\n") for text in ODD}


def arrows(subject):
    chart = chart_of(subject)
    labels = {box.key: box.label for box in chart.walk()}
    return [(labels[arrow.source], labels[arrow.target], arrow.label) for arrow in chart.arrows]


def test_mermaid():
    assert mermaid(DOOR).splitlines() == [
        "stateDiagram-v2",
        '    state "main" as s0 {',
        '        state "Open" as s1 {',
        '            state "Wide" as s2',
        "            s2 : 0.5s",
        "            [*] --> s2",
        "        }",
        '        state "Shut" as s3',
        "        [*] --> s3",
        "    }",
        "    s3 --> s2 : push #91;wear #60; 3#93; / wear += 1",
        "    s1 --> s3 : progress 0.5..1",
    ]


def test_plantuml():
    lines = plantuml(DOOR).splitlines()
    assert lines[:2] == ["@startuml", "title Door"]
    assert lines[-5:] == [
        "    [*] --> s3",
        "}",
        "s3 --> s2 : push [wear < 3] / wear += 1",
        "s1 --> s3 : progress 0.5..1",
        "@enduml",
    ]


def test_a_tree_shows_its_words_and_conditions():
    assert arrows(Document.loads(TREE)) == [
        ("any", "failed", "[hp < 1 and (hp < 0 or hp == 0)] (priority 2)"),
        ("Rest", "Roam", "succeeded"),
        ("Roam", "Rest", "after 2s (delay 1s) (disabled)"),
    ]


@pytest.mark.parametrize("text", [DOOR.text, TREE, Document.preset("combo").text], ids=range(3))
def test_a_compiled_graph_draws_like_its_asset(text):
    graph = tw.loads(text)
    assert chart_of(graph) == chart_of(Document.loads(text))
    assert graph._repr_svg_() == svg(graph)


def test_one_layer_alone():
    chart = chart_of(Document.loads(GUARD))
    assert len(chart.only("weapon").arrows) == 5
    with pytest.raises(KeyError, match='did you mean "weapon"'):
        chart.only("wepon")


def test_an_arrow_that_leads_nowhere_is_an_error_at_its_line():
    with pytest.raises(tw.CompileError, match=r"(?s):29:29: error\[unknown-state.*Chase"):
        svg(Document.loads(GUARD.replace("Alert.*, to: Chase", "Alert.*, to: Chace")))


def test_names_stay_text_in_svg():
    root = ElementTree.fromstring(svg(ODD_CHART))
    assert {node.tag.partition("}")[2] for node in root} == {"title", "rect", "path", "text"}
    assert {node.text for node in root if node.text} == SHOWN


@pytest.mark.parametrize(
    ("write", "escape", "base"), [(mermaid, r"#(\d+);", 10), (plantuml, r"<U\+(\w+)>", 16)]
)
def test_names_stay_text_in_mermaid_and_plantuml(write, escape, base):
    labels = re.findall(r"--> s\d+ : (.*)", write(ODD_CHART))
    for label in labels:
        assert not re.search(r'["\\%;{*]|<\S|__|\[\[', re.sub(escape, " ", label))
    assert {re.sub(escape, lambda c: chr(int(c[1], base)), label) for label in labels} == SHOWN
    assert "direction LR" not in mermaid(ODD_CHART)


@pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")
def test_graphviz_draws_the_text_as_it_was_written():
    for subject, texts in ((ODD_CHART, SHOWN), (Document.loads(LIVED_IN), {"Écoute", "after 2s"})):
        done = subprocess.run(["dot", "-Tjson"], input=dot(subject).encode(), capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        drawn = json.loads(done.stdout)
        steps = [
            step for part in drawn["objects"] + drawn["edges"] for step in part.get("_ldraw_", ())
        ]
        assert texts <= {step["text"].strip() for step in steps if "text" in step}


@pytest.mark.parametrize("text", [GUARD, LIVED_IN], ids=["guard", "lived in"])
def test_in_the_drawing_boxes_nest_or_stand_apart_and_no_arrows_share_a_row(text):
    drawing = svg(Document.loads(text))
    spans = [
        (float(y), float(y) + float(height))
        for y, height in re.findall(r'<rect x="\S+" y="(\S+)" width="\S+" height="(\S+)"', drawing)
    ]
    assert len(spans) == len(list(chart_of(Document.loads(text)).walk()))
    for (top, bottom), (next_top, next_bottom) in combinations(spans, 2):
        assert bottom < next_top or top < next_top < next_bottom < bottom
    ends = re.findall(r'<path d="M(\S+ [\d.]+)', drawing)
    assert len(set(ends)) == len(ends) == 2 * len(chart_of(Document.loads(text)).arrows)


STEPS = """
tickwise: 1
name: Steps
layers:
  mind:
    kind: tree
    states:
      Enter:
        select: fallback
        reselect: 250ms
        repeat: true
        states:
          Open:
            select: sequence
            states: {Walk: {duration: 1s}, Knock: {enabled: false}, Push: {duration: 1s}}
          Bash: {duration: 1s, retry: 3}
"""


def test_steps_are_joined_by_arrows_that_pass_over_what_is_disabled():
    document = Document.loads(STEPS)
    assert arrows(document) == [("Open", "Bash", "else"), ("Walk", "Push", "then")]
    (enter,) = chart_of(document).boxes[0].children
    assert enter.notes == ("select fallback", "reselect 0.25s", "repeat for ever")
    assert enter.children[1].notes == ("retry 3", "1s")
