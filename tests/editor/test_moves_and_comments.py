"""A move is written straight over the old position, and comments are shown with their owners."""

import pytest
from playwright.sync_api import expect

from tickwise.asset import Document
from tickwise.editor.session import Session

DOOR = """\
# The file's own.
tickwise: 1
layout:
  version: 1
  layers:
    main:
      Shut: [0, 0]  # top left
      Open: [240, -12]
      Open.Wide: [36.5, 60]
layers:
  main:
    states:
      # Where it starts.
      # Keep it first.
      Shut:
        description: "# no comment"  # on a key
      Open:  # on its line
        states:
          # the child's
          Wide:
      Lost:
    transitions:
      # above
      - {from: Shut, to: Wide, after: 1s}  # beside
      - {from: Wide, to: Shut, after: 1s}
"""


@pytest.mark.parametrize("text", [DOOR, DOOR.replace("\n", "\r\n"), DOOR.rstrip()])
def test_a_move_by_id_writes_what_a_move_by_name_does(text):
    quick, plain = Document.loads(text), Document.loads(text)
    moves = [{"Shut": [-1200, 36]}, {"Open": (0, 0), "Shut": [1, 2]}, {"Shut": [5000, 5000]}]
    others = [{"Wide": [1, 2]}, {"Shut": [0.5, 1]}, {"Lost": [3, 4]}, {"Open": None}]
    for move in [*moves, *others, *moves]:
        before = quick.moves[0]
        quick.place({plain.id_of(name): position for name, position in move.items()})
        plain.place(move)
        assert quick.text == plain.text
        if before == text:
            assert (quick.moves[0] == text) == (move in moves)
    while quick.undo():
        pass
    assert quick.text == text


def test_a_position_that_two_states_share_is_parted_by_a_move():
    document = Document.loads(DOOR.replace("[0, 0]", "&p [0, 0]").replace("[240, -12]", "*p"))
    document.place({document.id_of("Shut"): [12, 12]})
    assert [state.position for state in document.layers[0].states[:2]] == [(12, 12), (0, 0)]


def test_after_each_move_and_undo_the_page_is_told_what_a_new_editor_would_say(tmp_path):
    (path := tmp_path / "door.yaml").write_text(DOOR)
    (other := tmp_path / "other").mkdir()
    session = Session(path)
    shut, lost = map(session.document.id_of, ("Shut", "Lost"))
    places = [{shut: [24, 0]}, {shut: [2400, 0]}, {lost: [0, 96]}, {lost: [0, 12]}]
    for place in [*places, *[None] * len(places)]:
        told = (session.edit([["place", place]]) if place else session.undo())["snapshot"]
        (other / path.name).write_text(session.document.text)
        fresh = Session(other / path.name).open()["snapshot"]
        assert told["problems"]
        assert all(told[key] == fresh[key] for key in ("graph", "problems", "compiled"))


def test_a_comment_is_shown_with_what_it_stands_above_or_beside(edit, tmp_path):
    (path := tmp_path / "door.yaml").write_text(DOOR)
    document = Document.load(path)
    assert document.comments == {
        document.id_of("Shut"): "Where it starts.\nKeep it first.\non a key",
        document.id_of("Open"): "on its line",
        document.id_of("Wide"): "the child's",
        document.id_of("Shut -> Wide"): "above\nbeside",
    }
    ui = edit(path)
    ui.select("Open.Wide")
    ui.fill("Name", "Ajar")
    expect(ui.page.get_by_role("note")).to_have_text("the child's")
