import jsonschema
import pytest
import yaml

import tickwise as tw
from tickwise.asset import Document, json_schema
from tickwise.compiler import check_text

PLAIN = """\
tickwise: 1
name: Vault
signals: [push]
context: {alarm: false}
layers:
  door:
    states: {Shut: , Open: }
    transitions:
      - {from: Shut, to: Open, on: push}
"""
TEXT = PLAIN + "always:\n  - not (in_state(door.Open) and alarm)  # the rule\n"


def test_it_is_no_part_of_the_graphs_meaning():
    assert tw.loads(TEXT).fingerprint == tw.loads(PLAIN).fingerprint
    jsonschema.validate(yaml.safe_load(TEXT.replace("on:", "'on':")), json_schema())


@pytest.mark.parametrize(
    ("written", "code", "column", "hint"),
    [
        ("not alarn", "unknown-name", 13, 'did you mean "alarm"?'),
        ("in_state(Opem)", "unknown-state", 18, 'did you mean "Open"?'),
        ("seconds < 3", "no-clock", 9, "test fields"),
        ("chance(0.5)", "no-clock", 9, "test fields"),
        ("is_safe()", "unknown-logic", 9, "test fields"),
    ],
)
def test_a_mistake_is_reported_at_its_place(written, code, column, hint):
    (found,) = check_text(f"{PLAIN}always: {written}\n").diagnostics
    assert (found.code, found.location.line, found.location.column) == (code, 10, column)
    assert found.hint.startswith(hint)


def test_renames_reach_it():
    document = Document.loads(TEXT)
    document.rename("door/Open", "Wide")
    document.rename_field("alarm", "siren")
    assert "  - not (in_state(door.Wide) and siren)  # the rule\n" in document.text
    assert check_text(document.text).ok


def test_it_can_be_set_and_removed():
    document = Document.loads(PLAIN)
    document.set(None, "always", ["not alarm"])
    assert document.text == PLAIN + "\nalways:\n  - not alarm\n"
    assert Document.from_asset(document.asset).asset.always == ["not alarm"]
    document.set(None, "always", [])
    assert document.text.rstrip() == PLAIN.rstrip()
