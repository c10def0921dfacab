"""Edits by hand, with no ids, to a tree whose parent state holds a lease."""

import pytest

import tickwise as tw


class Stove(tw.Lease, slots=1):
    pass


HOLD = "tasks: [{logic: hold, config: {lease: Stove}}]"
COOK = f"""
tickwise: 1
name: Cook
layers:
  work:
    kind: tree
    states:
      Shift:
        states:
          AtStove:
            {HOLD}
            states: {{Fry: , Stir: }}
      Queue:
    transitions: [{{from: AtStove, to: Queue, on: failed}}]
"""


def kitchen(text, count=1, engine="python"):
    world = tw.World(engine=engine)
    cooks = world.add(tw.loads(text, Stove))
    cooks.spawn_many(count)
    world.advance(0.5)
    return world, cooks


@pytest.mark.parametrize(
    ("names", "notes"),
    [
        ({"AtStove": "Hob"}, ["state Shift.AtStove of layer work is now Shift.Hob"]),
        (
            {"AtStove": "Hob", "Shift": "Day"},
            [
                "state Shift of layer work is now Day",
                "state Shift.AtStove of layer work is now Day.Hob",
            ],
        ),
        ({"work": "job"}, ["layer work is now job"]),
    ],
)
def test_a_renamed_parent_or_layer_keeps_its_lease(names, notes):
    world, cooks = kitchen(COOK)
    before, text = cooks[0].lease(Stove), COOK
    for old, new in names.items():
        text = text.replace(old, new)
    report = cooks.reload(tw.loads(text, Stove))
    assert [(item.kind, item.message) for item in report] == [("renamed", each) for each in notes]
    world.tick()
    assert before.held
    assert cooks[0].lease(Stove) == before


def test_a_parent_that_was_split_is_neither_half():
    _, cooks = kitchen(COOK)
    halves = "states: {Fry: }\n          Pot: {states: {Stir: }}"
    text = COOK.replace("AtStove", "Pan").replace("states: {Fry: , Stir: }", halves)
    report = cooks.reload(tw.loads(text, Stove))
    assert "renamed" not in [item.kind for item in report]
    assert not cooks[0].lease(Stove).held


@pytest.mark.parametrize("engine", ["python", "native"])
def test_a_hold_that_is_added_to_a_running_state_claims(engine):
    world, cooks = kitchen(COOK.replace(HOLD, ""), 2, engine)
    cooks.reload(tw.loads(COOK, Stove))
    world.tick()
    world.tick()
    assert [(cook.state(), cook.lease(Stove).held) for cook in cooks] == [
        ("Shift.AtStove.Fry", True),
        ("Queue", False),
    ]
