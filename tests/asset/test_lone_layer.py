"""A graph with one layer needs no `layers`."""

import jsonschema
import pytest
import yaml

import tickwise as tw
from tickwise.asset import Document, EditError, json_schema

SHORT = """\
tickwise: 1
# What the door can be.
states:
  Shut:   # at first
  Open:
signals: [push]
transitions:
  # It needs no key.
  - {from: Shut, to: Open, "on": push}
"""
LONG = """\
tickwise: 1
layers:
  main:
    # What the door can be.
    states:
      Shut:   # at first
      Open:
    transitions:
      # It needs no key.
      - {from: Shut, to: Open, "on": push}
"""


def test_it_is_the_layer_main_so_saves_outlast_a_second_layer():
    assert tw.loads(SHORT).fingerprint == tw.loads(LONG + "signals: [push]").fingerprint


def test_edits_keep_it_short_and_change_only_their_lines():
    document = Document.loads(SHORT)
    document.add_state("main", "Ajar")
    document.set("main/Shut -> Open", "after", "1s")
    document.set("main", "switch", "same_tick")
    assert document.text == (
        SHORT.replace("  Open:\n", "  Open:\n  Ajar:\n")
        .replace("push}", "push, after: 1s}")
        .replace("# What", "switch: same_tick\n# What")
    )


def test_a_second_layer_brings_layers_and_loses_no_comment():
    document = Document.loads(SHORT)
    document.add_layer("lock")
    assert document.text == LONG.replace("layers", "\nlayers") + "  lock:\nsignals: [push]\n"
    document.undo()
    assert document.text == SHORT


def test_renaming_the_layer_keeps_its_id():
    document = Document.loads("{tickwise: 1, states: {Shut}}")
    state = document.id_of("Shut")
    document.rename("main", "door")
    assert Document.loads(document.text).id_of("door/Shut") == state


@pytest.mark.parametrize(
    ("text", "line", "hint"),
    [
        (SHORT.replace("transitions", "transitons"), 7, 'did you mean "transitions"?'),
        (SHORT.replace("to: Open", "to: Opne"), 9, 'did you mean "Open"?'),
        (LONG + "signals: [push]\nkind: tree", 12, "inside one of them"),
    ],
)
def test_mistakes_are_told_at_their_line(text, line, hint):
    with pytest.raises(tw.CompileError) as refusal:
        tw.loads(text)
    first = next(each for each in refusal.value.diagnostics if each.severity == "error")
    assert first.location.line == line
    assert hint in first.hint


def test_the_schema_takes_either_form_and_not_both():
    validator = jsonschema.Draft7Validator(json_schema())
    texts = SHORT, LONG, LONG + "kind: tree", "tickwise: 1", SHORT + "kind: tre"
    assert [validator.is_valid(yaml.safe_load(t)) for t in texts] == [True, True] + [False] * 3


def test_an_edit_that_names_no_layer_is_told_which_there_is():
    with pytest.raises(EditError, match='such as "main"'):
        Document.loads("tickwise: 1\nstates: {A: }").add_state(None, "B")
    with pytest.raises(EditError, match="call add_layer first"):
        Document.new("Empty").add_state("main", "B")
