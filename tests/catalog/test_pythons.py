"""What differs between Pythons. `.ci/pythons` runs these on the oldest and the newest."""

import sys

import pytest

import tickwise as tw
from tickwise.catalog import flow, logic_digest, logic_spec

lazy_annotations = pytest.mark.skipif(
    sys.version_info < (3, 14), reason="annotations are lazy from Python 3.14"
)
ASSET = "tickwise: 1\nlayers: {m: {states: {A: {logic: first}, B: {logic: second}}}}"


def test_an_unknown_python_says_that_the_checks_are_off_and_still_runs_logic(module, monkeypatch):
    monkeypatch.setattr(flow, "_KNOWN_PYTHONS", ())
    logic = module("""
        @tw.task
        def first(body: tw.Write[Body]): body.x += 2
        @tw.state
        def second(senses: Senses): senses.distance = 0
    """)
    with pytest.warns(RuntimeWarning, match="the checks of logic are off"):
        graph = tw.loads(ASSET, logic=logic)
    assert [
        (each.code, each.location.file) for each in graph.warnings if not each.location.line
    ] == [("checks-off", "<python>")]
    world = tw.World()
    actor = world.add(graph).spawn()
    world.tick()
    assert actor.context.x == 2


@pytest.mark.parametrize(
    ("before", "after"), [("[1:2]", "[1:3]"), ("[1]", "[2]"), ("[0]", "[-1]"), ("[::2]", "[2::]")]
)
def test_the_digest_follows_a_subscript(module, before, after):
    source = "ROW = (1, 2, 3)\n@tw.state\ndef f(): print(ROW{})"
    first, again, second = (
        logic_digest(logic_spec(module(source.format(each)).f)) for each in (before, before, after)
    )
    assert first == again != second


@lazy_annotations
def test_an_annotation_may_name_a_class_that_comes_later(module):
    logic = module("""
        @tw.state
        def first(later: tw.Write[Later]) -> OnlyForTypeCheckers: later.gear = Gear.HIGH
        @tw.state(name="second")
        class Second:
            gear: Gear = 1
            def update(self, later: Later): ...
        class Later(tw.Context):
            gear: Gear
        class Gear(enum.IntEnum):
            LOW = 0
            HIGH = 1
    """)
    world = tw.World()
    actor = world.add(tw.loads(ASSET, logic=logic)).spawn()
    world.tick()
    assert actor.context.gear is logic.Gear.HIGH


@lazy_annotations
@pytest.mark.parametrize(
    "source",
    [
        "@tw.state\ndef f(thing: Nowhere): ...",
        "@tw.state\ndef f(thing: tw.Write[Nowhere]): ...",
        "@tw.state\nclass S:\n  thing: Nowhere = 1\n  def update(self): ...",
        "class Notice(tw.Event):\n  thing: Nowhere",
    ],
)
def test_an_annotation_that_names_nothing_is_pointed_at(module, pointed, source):
    found = tw.Catalog(module(source)).diagnostics
    assert pointed(found) == [("unresolved-annotation", "thing")]
    assert "Nowhere" in found[0].message
