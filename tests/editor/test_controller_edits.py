"""What each edit does to a controller's text, and what the preview answers."""

import random

import pytest

import tickwise as tw
from tickwise.animation import loads_controller
from tickwise.editor import Editor
from tickwise.editor.controllers.preview import Preview
from tickwise.editor.controllers.session import ControllerSession

HERO = """\
tickwise: 1
animator: Hero
parameters:
  speed: 0.0  # metres a second
  Is Armed: false
  swing: trigger
clips:
  idle: {length: 2s, loop: true}
  run: {length: 1s, loop: true}
  slash: {length: 500ms, markers: {hit: 200ms}}
layers:
  body:
    entry:
      - {to: Fight, when: "`Is Armed`"}
    states:
      # On foot.
      Move:
        blend: 1d
        by: speed
        children:
          - {clip: idle, at: 0}
          - {clip: run, at: 4}
      Fight:
        states:
          Slash: {clip: slash, speed_by: speed}
          Stab: {clip: slash}
    transitions:
      - {from: Move, to: Slash, when: swing and speed < 9, fade: 100ms}
      - {from: [Slash, Stab], to: exit, exit_time: 1}
  cape:
    sync: body
    motions:
      Slash: {clip: run}
layout:
  version: 1
  layers:
    body:
      Fight.Slash: [12, 24]
      entry: [0, 0]
"""


class Opened:
    def __init__(self, path):
        self.session = ControllerSession(path)
        self.snapshot = self.session.open()["snapshot"]

    @property
    def text(self):
        return self.session.document.text

    def __getitem__(self, name):
        layers = self.snapshot["graph"]["layers"]
        named = [*layers, *(state for layer in layers for state in layer["states"])]
        return next(each["id"] for each in named if each["name"] == name)

    def edit(self, *edit, **options):
        answer = self.session.edit([list(edit)], **options)
        self.snapshot = answer["snapshot"]
        return answer["made"]


@pytest.fixture
def hero(tmp_path):
    (tmp_path / "hero.yaml").write_text(HERO)
    return Opened(tmp_path / "hero.yaml")


def test_a_rename_follows_a_name_everywhere_and_keeps_its_id(hero):
    slash = hero["Slash"]
    hero.edit("rename", slash, "Cut")
    hero.edit("rename", hero["body"], "trunk")
    hero.edit("rename_name", None, ["parameters"], "speed", "pace")
    hero.edit("rename_name", None, ["parameters"], "Is Armed", "Has Sword")
    hero.edit("rename_name", None, ["clips"], "run", "jog")
    expected = HERO.replace("speed_by", "@").replace("speed", "pace").replace("@", "speed_by")
    renamed = {"Slash": "Cut", "run": "jog", "body": "trunk", "Is Armed": "Has Sword"}
    for old, new in renamed.items():
        expected = expected.replace(old, new)
    assert hero.text == expected
    assert hero["Cut"] == slash
    while hero.session.document.undo():
        pass
    assert hero.text == HERO


def test_a_name_that_becomes_ambiguous_is_written_with_its_parent(hero):
    hero.edit("add_state", hero["body"], "Slash", None, None)
    assert "{from: Move, to: Fight.Slash, when" in hero.text
    assert "      Fight.Slash: {clip: run}" in hero.text


def test_deleting_a_state_takes_its_transitions_motions_and_position(hero):
    hero.edit("delete", [hero["Slash"]], [], False)
    assert "Slash" not in hero.text
    assert "- {from: Stab, to: exit, exit_time: 1}" in hero.text
    assert "entry: [0, 0]" in hero.text


def test_a_state_hands_its_motion_and_its_ways_out_to_its_first_child(hero):
    hero.edit("add_state", hero["Move"], "Walk", None, None)
    assert "{from: Walk, to: Slash" in hero.text
    assert loads_controller(hero.text).counts()["blend_trees"] == 1


def test_a_blend_changes_its_kind_and_keeps_its_clips(hero):
    hero.edit("set_motion", hero["Move"], [], "freeform_cartesian")
    hero.edit("add_child", hero["Move"], [])
    move = hero.snapshot["controller"]["keys"][hero["Move"]]
    assert move["by"] == ["speed", "blend_1"]
    assert [(each["clip"], *each["at"]) for each in move["children"]] == [
        ("idle", "0", "0"),
        ("run", "0", "1"),
        ("slash", "1", "0"),
    ]
    assert hero.snapshot["problems"] == []


def test_a_problem_names_its_part_and_its_field(hero):
    hero.edit("set", hero["Move"], ["children", 1, "clip"], "walk")
    hero.edit("set_yaml", None, ["clips", "idle", "length"], "soon")
    found = [(each["subject"], each["field"]) for each in hero.snapshot["problems"]]
    assert found == [(None, "clips.idle.length"), (hero["Move"], "children.1.clip")]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (["rename", "Move", "a.b"], "has no dot"),
        (["rename", "Move", "Fight"], "already a state"),
        (["move", "Stab", "Move"], "plays a motion"),
        (["move", "Fight", "Slash"], "not into itself"),
        (["add_state", "cape", "Flap", None, None], "has the states of body"),
        (["set_parameter", "speed", "int", "0.5"], "a whole number"),
        (["paste", "tickwise: 1\nlayers: {}", "body"], "not a copy"),
        (["set", "body", "states", 1], "cannot be set"),
        (["preset", "combo"], "no such edit"),
    ],
)
def test_a_refused_edit_changes_nothing(hero, edit, words):
    parts = ("Move", "Stab", "Fight", "Slash", "cape", "body")
    new = 2 if edit[0] == "rename" else None
    with pytest.raises(tw.TickwiseError, match=words):
        hero.edit(*(hero[a] if a in parts and n != new else a for n, a in enumerate(edit)))
    assert hero.text == HERO


def gesture(hero, pick):
    layer = hero.snapshot["graph"]["layers"][0]
    states = [each["id"] for each in layer["states"]]
    one, other, name = pick(states), pick([*states, layer["id"]]), pick("ABCDEF")
    return pick(
        [
            ["add_state", other, name, [0, 0], None],
            ["add_transition", layer["id"], pick([one, "any"]), pick(states)],
            ["add_entry", one],
            ["rename", one, name],
            ["move", one, other],
            ["duplicate", [one]],
            ["duplicate", [layer["id"]]],
            ["paste", hero.session.copy([one]), other],
            ["set_motion", one, [], pick(["clip", "1d", "simple_directional", "direct", None])],
        ]
    )


@pytest.mark.parametrize("seed", range(3))
def test_random_gestures_keep_every_reference_and_every_id(hero, seed):
    pick, made = random.Random(seed).choice, 0
    for _ in range(20):
        edit, before = gesture(hero, pick), hero.snapshot["graph"]["layers"][0]
        if edit[0] == "set_motion" and any(
            each["children"] for each in before["states"] if each["id"] == edit[1]
        ):
            continue
        try:
            hero.edit(*edit)
        except tw.TickwiseError as error:
            assert not any(words in str(error) for words in ('no state "', "YAML", "unreadable"))
            continue
        made += 1
        assert hero.snapshot["compiled"], (edit, hero.snapshot["problems"])
        after = hero.snapshot["graph"]["layers"][0]
        targets = {each["id"]: each["target"]["state"] for each in after["transitions"]}
        for each in before["transitions"]:
            assert each["isEntry"] or targets[each["id"]] == each["target"]["state"]
    assert made > 10


def test_the_preview_plays_on_through_edits_and_errors(hero):
    preview = Preview(hero.session.path, lambda: hero.session.latest, None)
    preview.set({"speed": 3.0})
    preview.advance(0.25)
    hero.edit("set_yaml", hero["Move"], ["children", 1, "at"], "6")
    frame = preview.advance(0)
    assert frame["seconds"] == 0.25
    assert [each["weight"] for each in frame["layers"][0]["samples"]] == [0.5, 0.5]

    hero.edit("set", hero["Move"], ["by"], "nothing")
    preview.set({"swing": True})
    frame = preview.advance(0.05)
    body = frame["layers"][0]
    assert frame["isBehind"]
    assert (body["state"], body["leaving"], body["fade"]) == ("Fight.Slash", "Move", 0.5)


def test_what_cannot_be_opened_says_why(tmp_path, guard):
    path = tmp_path / "hero.yaml"
    path.write_text("tickwise: 1\nanimator: Hero\nlayers: [body]\n")
    with pytest.raises(tw.CompileError, match=r"hero\.yaml:3"):
        Editor(path, port=0)
    path.write_text(HERO)
    with pytest.raises(tw.TickwiseError, match=r"none\.json is missing"):
        Editor(path, port=0, sheet=tmp_path / "none.json")
    with pytest.raises(tw.TickwiseError, match="no use for a sheet"):
        Editor(guard, port=0, sheet=path)
