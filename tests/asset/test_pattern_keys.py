"""The keys for interrupting, repeating and timing, as the reader and the editing API see them."""

import pytest
from jsonschema import Draft7Validator

from tickwise.asset import Document, EditError, json_schema
from tickwise.asset.nodes import parse, to_data
from tickwise.asset.source import Source

TEXT = """\
tickwise: 1
name: Hero
parameters: {rest: 2.0}
layers:
  main:
    kind: tree
    states:
      Work: {select: sequence, repeat: true, reselect: 250ms, on_pause: n = rest}
      Dash: {description: A burst, tags: [fast], enabled: false, cooldown: $rest, retry: 3}
    transitions:
      - {from: Work, to: Dash, on: go, buffer: 150ms, when: n > 1, for: 2min, push: true}
      - {from: Dash, pop: true, after: $rest, carry: true}
      - {from: Dash, to: Work, window: {seconds: [0, $rest]}, clear: true}
"""


def test_the_keys_are_read_written_and_valid():
    asset = Document.loads(TEXT).asset
    (work, dash), (push, pop, clear) = asset.layers[0].states, asset.layers[0].transitions
    assert (work.repeat, work.reselect, work.on_pause) == (True, "250ms", ["n = rest"])
    assert (dash.tags, dash.enabled, dash.cooldown, dash.retry) == (["fast"], False, "$rest", 3)
    assert (push.push, push.buffer, push.held_for, clear.clear) == (True, "150ms", "2min", True)
    assert (pop.pop, pop.target, pop.carry) == (True, "", True)
    assert Document.from_asset(asset).asset == asset
    assert Draft7Validator(json_schema()).is_valid(to_data(parse(Source(TEXT))))


def test_a_transition_has_a_target_or_pops():
    document = Document.loads(TEXT)
    pop = document.id_of("main/Dash -> (pop)")
    with pytest.raises(EditError, match='needs "to"'):
        document.set(pop, "pop", None)
    document.set(pop, "to", "Dash")
    assert (document.get(pop, "to"), document.get(pop, "pop")) == ("Dash", None)
    document.set(pop, "pop", True)
    assert (document.get(pop, "to"), document.get(pop, "pop")) == (None, True)
    document.add_transition("main", "Work", pop=True, on="back")
    assert "{from: Work, pop: true, on: back}" in document.text
    document.duplicate("main")
    assert [each.pop for each in document.asset.layers[1].transitions] == [False, True, False, True]


def test_renaming_a_field_renames_it_in_bound_durations():
    document = Document.loads(TEXT)
    document.rename_field("rest", "pause")
    assert (document.text.count("$pause"), document.text.count("$rest")) == (3, 0)
    assert "on_pause: n = pause" in document.text


MENTIONS = """\
tickwise: 1
context: {Open: 0}
layers:
  door:
    states:
      Shut:
      Open: {states: {Wide: {on_update: Open = seconds(Open)}}}
  guard:
    states: {Idle: , Look: }
    transitions:
      - {from: Idle, to: Look, when: [in_state(door.Wide), not in_state( Shut ), has_tag(Open)]}
"""


@pytest.mark.parametrize(
    ("edit", "changes"),
    [
        (("rename", "door/Wide", "Ajar"), ["in_state(door.Ajar)"]),
        (("rename", "door", "gate"), ["in_state(gate.Wide)", "in_state( Shut )"]),
        (("rename", "door/Open", "Not shut"), ["Open = seconds('Not shut')", "has_tag(Open)"]),
        (("rename", "guard/Look", "Shut"), ["in_state( door.Shut )"]),
        (("move", "door/Wide", "door/Shut"), ["in_state(door.Wide)"]),
        (("delete", "guard/Idle -> Look"), ["Open = seconds(Open)"]),
        (("rename_field", "Open", "n"), ["n = seconds(Open)", "has_tag(Open)"]),
    ],
)
def test_expressions_follow_the_states_that_they_name(edit, changes):
    document = Document.loads(MENTIONS)
    getattr(document, edit[0])(*edit[1:])
    assert [change for change in changes if change not in document.text] == []
