"""No edit breaks a valid file unasked, and what the forms say of an error is in their terms."""

import re
import runpy
from random import Random

import pytest

import tickwise as tw
from tests.asset.support import COMMENTED
from tickwise.asset import Document, EditError
from tickwise.editor.session import Session

NAMES = ["Idle", "Run", "New", "Wall Slide", "null", "1e3", "走る", "pause", "speed", "x", "walk"]
# These only rearrange what is there, so the editor never has to ask about them.
HARMLESS = ("rename", "reorder", "group", "place")


def gesture(session, pick):
    """An edit as the page sends it for a change of structure."""
    document = session.document
    layer = pick([*document.layers, *document.subtrees])
    if not layer.states:
        return ["add_state", layer.id, pick(NAMES), None, None]
    state, other = pick(layer.states), pick(layer.states)
    parent = pick([other.id, layer.id])
    transition = pick(layer.transitions or layer.states).id
    part = pick([state.id, state.id, transition, layer.id])
    field = pick(
        [*(document.get(None, "intents") or ["x"]), *(document.get(None, "signals") or [])]
    )
    return pick(
        [
            ["rename", part, pick(NAMES)],
            ["reorder", part, pick([0, 1])],
            ["group", [state.id], state.parent or layer.id, 0, pick(NAMES), [0, 0], {}],
            ["place", {state.id: [12, 24]}],
            ["move", state.id, parent],
            ["add_state", parent, pick(NAMES), [0, 0], pick([None, state.id])],
            ["add_transition", layer.id, state.id, other.id],
            ["reconnect", transition, pick(["from", "to"]), state.id],
            ["duplicate", [part]],
            ["paste", session.copy([state.id]), parent],
            ["delete", [part], [other.id], pick([False, True])],
            ["rename_field", field, pick(NAMES), None],
            ["undeclare", field, None],
        ]
    )


@pytest.mark.slow
@pytest.mark.parametrize("file", ["guard", "villager", "commented"])
def test_no_change_of_structure_breaks_a_valid_file(villager, file):
    villager.with_name("commented.yaml").write_text(COMMENTED)
    path = villager.with_stem(file)
    logic = runpy.run_path(str(path.with_name("guard_logic.py")))
    session, made = Session(path, lambda: logic), 0
    for seed in range(4):
        pick = Random(seed).choice
        for _ in range(10):
            edit, before = gesture(session, pick), session.document.text
            try:
                session.edit([edit])
            except tw.TickwiseError as error:
                assert session.document.text == before
                if getattr(error, "details", {}).get("breaksGraph"):
                    assert edit[0] not in HARMLESS, (seed, edit, error)
            else:
                made += 1
                assert tw.check(session.document.asset, logic).errors == (), (seed, edit)
        session.reload()
    assert made > 10


def test_a_document_refuses_every_edit_to_a_controller():
    text = "tickwise: 1\nanimator: Hero\nlayers: {body: {states: {Move: {clip: run}}}}\n"
    document = Document.loads(text)
    with pytest.raises(EditError, match="animation controller"):
        document.rename("Move", "Run")
    assert document.text == text


def test_hints_name_inputs_and_not_yaml(tmp_path):
    path = tmp_path / "faults.yaml"
    path.write_text("""
tickwise: 1
context: {nothing: {default: float}}
signals: [unused]
layers:
  draft: {initial: null, states: {A: }}
  empty:
  main:
    states:
      A: {config: {speed: 1}, require: true, duration: $wait, on_enter: missing = 1}
      B:
    transitions:
      - {from: A, to: next, on: unknown}
      - {from: A, to: B, window: {progress: [1s, 2s]}}
""")
    problems = Session(path).open()["snapshot"]["problems"]
    said = "\n".join(f"{each['message']}. {each['hint']}" for each in problems)
    assert re.findall(r'.*(?:\bkey\b|"\w+: |[{}]|under ").*', said) == []
    for words in (
        "select a state in it and make it initial",
        "set the layer's Kind to tree",
        "add it to Signals in the Data panel",
        "set its Type to float",
    ):
        assert words in said
