import json

import pytest
import yaml

from tests.animation.making import text_of
from tests.animation.test_transitions import MACHINES
from tickwise import CompileError, diagram
from tickwise.animation import Animator, check_controller, load_controller, loads_controller

GOOD = text_of("""
    states:
      A: {clip: a}
      B: {blend: 1d, by: x, children: [{clip: a, at: 0}, {clip: b, at: 1}]}
      M: {states: {Inner: }}
    transitions:
      - {from: A, to: B, when: x > 1, fade: 1s}
""")


def check(tmp_path, text):
    path = tmp_path / "test.yaml"
    path.write_text(text)
    return check_controller(path)


@pytest.mark.parametrize(
    ("old", "new", "code", "words"),
    [
        ("tickwise: 1", "tickwise: 2", "unknown-version", "needs an upgrade"),
        ("animator: Test", "name: Test", "missing-key", "is it a graph?"),
        ("to: B", "to: Iner", "animator-unknown-name", 'did you mean "Inner"'),
        ("A: {clip: a}", "A: {clip: step}", "animator-unknown-name", 'did you mean "steps"'),
        ("A: {clip: a}", "A: {clp: a}", "unknown-key", 'did you mean "clip"'),
        ("x > 1", "hti", "animator-unknown-name", 'did you mean "hit"'),
        ("x > 1", "x", "animator-wrong-type", "x > 0"),
        ("x > 1", "not go", "animator-wrong-type", "write go alone"),
        ("x > 1", "x > y", "animator-bad-condition", "speed > 0.5"),
        ("x > 1", "up and", "animator-bad-condition", "unfinished"),
        ("x > 1", "up && go", "animator-bad-condition", 'write "and" for &&'),
        ("x > 1", "__import__('os').getcwd()", "animator-bad-condition", "cannot read"),
        ("when: x > 1, ", "", "animator-bad-transition", "exit_time: 1"),
        ("from: A, to: B", "from: any, to: exit", "animator-bad-transition", "name a state"),
        ("from: A", "from: M", "animator-bad-value", "sub-machine's transition"),
        ("fade: 1s", "fade: soon", "animator-bad-value", "not a duration"),
        ("fade: 1s", "exit_time: .nan", "animator-bad-value", "finite"),
        ("by: x", "by: up", "animator-wrong-type", "needs a float"),
        ("blend: 1d", "blend: 2d", "animator-bad-value", "freeform_cartesian"),
        ("at: 0}", "at: [0, 1]}", "wrong-shape", "one value"),
        (", at: 0}", "}", "missing-key", 'needs "at"'),
        ("Inner", "exit", "animator-bad-name", "cannot name a state"),
        ("{Inner: }", "{}", "missing-key", "has no states"),
        ("n: 0,", "n: {type: int, default: 0.5},", "animator-bad-value", "whole number"),
        ("once: {length: 1s}", "once: {length: 0}", "animator-bad-value", "above 0"),
        ("right: 250ms", "right: 600ms", "animator-bad-value", "past the end"),
        ("layers:", "layers:\n  other: {sync: bass}", "animator-unknown-name", '"base"'),
    ],
)
def test_each_mistake_gets_one_diagnostic_with_a_way_out(tmp_path, old, new, code, words):
    report = check(tmp_path, GOOD.replace(old, new))
    assert (report.ok, [each.code for each in report.diagnostics]) == (False, [code])
    assert words in str(report.diagnostics[0])


def test_a_diagnostic_points_at_the_name(tmp_path):
    (found,) = check(tmp_path, GOOD.replace("x > 1", "up and hti")).diagnostics
    start = found.location.column - 1
    assert found.excerpt[start : start + found.location.length] == "hti"


def test_all_mistakes_are_raised_together():
    with pytest.raises(CompileError) as caught:
        loads_controller(GOOD.replace("to: B", "to: C").replace("by: x", "by: z"))
    assert len(caught.value.diagnostics) == 2


def test_a_clip_with_no_length_is_a_warning(tmp_path):
    report = check(tmp_path, GOOD.replace("once: {length: 1s}", "once:"))
    assert report.ok
    assert [(d.severity, d.code) for d in report.diagnostics] == [
        ("warning", "unknown-clip-length")
    ]


def test_a_missing_file_is_a_diagnostic(tmp_path):
    assert check_controller(tmp_path / "none.yaml").diagnostics[0].code == "unreadable-file"


def test_a_report_with_errors_is_false_as_a_graph_s_is(tmp_path):
    report = check_controller(tmp_path / "gone.yaml")
    assert (bool(report), report.errors, report.warnings) == (False, report.diagnostics, ())
    assert str(report) == str(report.errors[0])


def test_a_big_broken_controller_gets_a_bounded_number_of_hints():
    states = "".join(f"  State{n}:\n" for n in range(500))
    moves = "".join(f"  - {{from: any, to: Stat{n}, when: go}}\n" for n in range(500))
    with pytest.raises(CompileError) as caught:
        loads_controller(text_of(f"states:\n{states}transitions:\n{moves}"))
    hints = [each.hint for each in caught.value.diagnostics]
    assert (len(hints), hints[0], sum(map(bool, hints))) == (500, 'did you mean "State0"?', 40)


def test_json_and_other_encodings_load_alike(tmp_path):
    path = tmp_path / "test.json"
    path.write_text(json.dumps(yaml.safe_load(GOOD), indent=1), "utf-16", newline="\r\n")
    assert load_controller(path).outline == loads_controller(GOOD).outline


@pytest.mark.slow
def test_no_misplaced_value_crashes_the_reader(tmp_path):
    def variants(data):
        keys = list(data) if isinstance(data, dict) else range(len(data))
        for key in keys:
            kept = data[key]
            if isinstance(kept, dict | list):
                yield from variants(kept)
            for wrong in (None, [], [[1]], {"a": {}}, "text", -1e300, True):
                data[key] = wrong
                yield
            data[key] = kept

    data = yaml.safe_load(GOOD)
    for _ in variants(data):
        report = check(tmp_path, json.dumps(data))
        assert report.ok or report.diagnostics


def test_a_controller_is_drawn_with_its_entries_and_exits():
    chart = loads_controller(text_of(MACHINES)).chart()
    labels = {box.key: box.label for box in chart.walk()}
    assert sorted((labels[a.source], labels[a.target], a.label) for a in chart.arrows) == [
        ("Attack", "Tired", "up"), ("Axe", "exit", "at 1"), ("Idle", "Attack", "go"),
        ("Sword", "exit", "at 1"), ("Tired", "exit", "at 1"), ("entry", "Axe", "n == 1"),
        ("entry", "Sword", ""),
    ]  # fmt: skip
    assert "Sword" in diagram.mermaid(loads_controller(text_of(MACHINES)))


@pytest.mark.parametrize(
    ("name", "arrows"),
    [("B", [("A", "entry"), ("entry", "A")]), ("entry", [("A", "entry")])],
)
def test_entry_is_the_layers_own_unless_a_state_has_that_name(name, arrows):
    layer = f"states: {{A: , {name}: }}\ntransitions: [{{from: A, to: entry, when: go}}]"
    chart = loads_controller(text_of(layer)).chart()
    labels = {box.key: box.label for box in chart.walk()}
    assert [(labels[a.source], labels[a.target]) for a in chart.arrows] == arrows


@pytest.mark.parametrize(
    ("when", "opens"),
    [
        ("in and True > 007", True),
        ("`a ``b`` # c` == true and`in`and größe² <= -1.e0", True),
        ("not in or\nTrue != +8", False),
        ("in or in and True < 0", True),
        ("(in or in) and True < 0", False),
        ("and", True),
        ("not and", False),
        ("not and in", False),
        ("not not and and and or > 1", True),
        ("or<2 or not", False),
        ("not == false and (not or in)", True),
    ],
)
def test_a_condition_takes_any_name_and_any_way_to_write_a_number(when, opens):
    parameters = {"in": True, "True": 8, "a `b` # c": True, "größe²": -1.0}
    parameters |= {"and": True, "or": 2, "not": False}
    layer = {"states": {"A": {}, "B": {}}, "transitions": [{"from": "A", "to": "B", "when": when}]}
    asset = {"tickwise": 1, "animator": "T", "parameters": parameters, "layers": {"base": layer}}
    animator = Animator(loads_controller(json.dumps(asset)))
    animator.advance(0.1)
    assert animator.state() == ("B" if opens else "A")
