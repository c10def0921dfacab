"""The requests of the page, without a browser."""

import json
import runpy

import pytest

import tickwise as tw
from tickwise.asset import Document
from tickwise.editor.edits import apply
from tickwise.editor.session import Session
from tickwise.editor.stubs import stub
from tickwise.editor.values import from_text, to_text
from tickwise.editor.view import graph_view


def snapshot(session):
    # A change counts once two looks agree.
    session.poll()
    session.poll()
    return json.loads(json.dumps(session.open()["snapshot"], allow_nan=False))


@pytest.mark.parametrize(
    "value", [2, 2.0, True, "2", "true", "a: b", "x # y", "$speed", [1, 2.5], float("inf"), "é"]
)
def test_a_value_keeps_its_type_through_an_input(value):
    assert repr(from_text(to_text(value))) == repr(value)


@pytest.mark.parametrize("text", ["a: b", "x # y", "- x", "[1,", "*", "1 - energy"])
def test_text_that_looks_like_yaml_stays_text(text):
    assert from_text(text) == text


def test_the_view_has_the_ids_of_the_compiled_graph(guard):
    graph = tw.load(guard, runpy.run_path(str(guard.with_name("guard_logic.py"))))
    view = graph_view(Document.load(guard))
    for layer, table in zip(view["layers"], graph.tables.layers, strict=True):
        assert layer["id"] == table.id
        assert [state["id"] for state in layer["states"]] == [row.id for row in table.states]
        assert [each["id"] for each in layer["transitions"]] == [r.id for r in table.transitions]


def test_dead_ends_count_wildcards_but_not_loops_or_disabled_transitions():
    layer = """
        states: {A: , B: , C: , G: {states: {D: }}, E: }
        transitions:
          - {from: A, to: B}
          - {from: B, to: B}
          - {from: C, to: A, enabled: false}
          - {from: G.*, to: A}
    """
    for extra, expected in (("", "BCE"), ("      - {from: any, to: E}", "E")):
        view = graph_view(Document.loads(f"tickwise: 1\nlayers:\n  main:{layer}{extra}"))
        states = view["layers"][0]["states"]
        assert "".join(state["name"] for state in states if state["isDeadEnd"]) == expected


@pytest.mark.parametrize(
    ("states", "expected"),
    [
        ("{A: {enabled: false}, B: {states: {C: {enabled: false}, D: }}}", "BD"),
        ("{A: {states: {B: {enabled: false}}}, C: }", "C"),
    ],
)
def test_a_disabled_state_gives_way_as_the_initial_one(states, expected):
    view = graph_view(Document.loads(f"{{tickwise: 1, layers: {{main: {{states: {states}}}}}}}"))
    marked = [state["name"] for state in view["layers"][0]["states"] if state["isInitial"]]
    assert "".join(marked) == expected


def test_numbers_that_json_cannot_hold_still_open(tmp_path):
    path = tmp_path / "odd.yaml"
    path.write_text(
        "tickwise: 1\ncontext: {far: .inf}\nlayers:\n  main:\n    states: {A: {duration: .nan}}\n"
        "    transitions: [{from: A, to: A, window: {seconds: [0, .inf]}}]\n"
    )
    graph = snapshot(Session(path))["graph"]
    assert graph["context"][0]["default"] == ".inf"
    assert graph["layers"][0]["states"][0]["duration"] == ".nan"


def test_grouping_keeps_the_state_that_a_layer_starts_in():
    document = Document.loads("tickwise: 1\nlayers: {m: {initial: C, states: {A: , B: , C: }}}")
    members = [document.id_of("m/B"), document.id_of("m/C")]
    apply(document, [["group", members, document.id_of("m"), 1, "G", [0, 0], {}]])
    assert tw.World().add(tw.loads(document.text)).spawn().state() == "G.C"


def test_a_link_outside_the_project_is_not_read(tmp_path):
    (tmp_path / "private.yaml").write_text("tickwise: 1\nsubtrees: {t: {states: {Secret: }}}")
    (tmp_path / "game").mkdir()
    session = Session(tmp_path / "game" / "mind.yaml")
    session.edit([["set", "main", "kind", "tree"], ["add_state", "main", "A", None, None]])
    session.edit([["set", "main/A", "link", "../private.yaml"]])
    shown = snapshot(session)
    assert [problem["code"] for problem in shown["problems"]] == ["link-outside-project"]
    assert "Secret" not in json.dumps(shown)


def test_a_failed_save_keeps_the_edits_and_a_deleted_file_is_made_again(guard):
    session = Session(guard)
    session.edit([["rename", "weapon", "sword"]])
    moved = guard.parent.rename(guard.parent.with_name(guard.parent.name + "-moved"))
    with pytest.raises(tw.TickwiseError, match="Your edits are still here"):
        session.save()
    moved.rename(guard.parent)
    guard.unlink()
    assert "cannot read" in snapshot(session)["outside"]["error"]
    session.save()
    assert "sword:" in guard.read_text()


def test_a_new_file_does_not_overwrite_one_that_appeared(tmp_path):
    session = Session(tmp_path / "new.yaml")
    session.path.write_text(theirs := Document.preset("simple").text)
    with pytest.raises(tw.TickwiseError, match="made by something else"):
        session.save()
    session.reload()
    assert session.document.text == session.path.read_text() == theirs


def test_a_blank_file_is_filled_and_the_save_is_reported_with_its_graph(tmp_path):
    (tmp_path / "new.yaml").write_text("\n")
    reports = []
    session = Session(tmp_path / "new.yaml", on_save=reports.append)
    session.edit([["preset", "simple"]])
    session.save()
    assert [report.graph.fingerprint for report in reports] == [tw.load(session.path).fingerprint]


@pytest.mark.parametrize("kind", ["state", "task", "evaluator"])
def test_each_stub_is_valid_logic(tmp_path, kind):
    (tmp_path / "logic.py").write_text(stub(kind, "Mine"))
    catalog = tw.Catalog(runpy.run_path(str(tmp_path / "logic.py")))
    assert [(logic.name, logic.kind) for logic in catalog] == [("Mine", kind)]
    assert catalog.diagnostics == ()
