"""A layer's `on_update` runs whichever state is active."""

import pytest

import tickwise as tw
from tickwise.asset import Document

TEXT = """\
tickwise: 1
kind: machine
context: {order: 0, age: 0}
on_update: [age += 1, order = order * 10 + (2 if in_state(Out) else 1)]
states:
  Lit: {on_update: order = order * 10 + 3}
  Out: {states: {Warm: {on_update: order = order * 10 + 4}}}
transitions:
  - {from: Lit, to: Warm, when: age == 2}
"""


@pytest.mark.parametrize("kind", ["machine", "tree", "chart"])
def test_it_runs_once_in_a_tick_before_the_statements_of_the_states(kind):
    world = tw.World()
    candle = world.add(tw.loads(TEXT.replace("machine", kind))).spawn()
    for _ in range(3):
        world.tick()
    assert dict(candle.context) == {"order": 13_13_24, "age": 3}


def test_it_runs_while_a_tree_has_no_state_and_has_the_layers_clock(engine):
    text = """
    tickwise: 1
    kind: tree
    context: {energy: 0.0}
    on_update: energy = seconds
    states: {Hunt: {require: energy > 2}}
    """
    world = tw.World(hz=1, engine=engine)
    wolf = world.add(tw.loads(text)).spawn()
    world.advance(2)
    assert (wolf.state(), wolf.context.energy) == (None, 2)
    assert 'update "energy = seconds"\n' in str(wolf.trace())
    world.tick()
    assert (wolf.state(), wolf.context.energy) == ("Hunt", 3)


def test_that_of_a_linked_tree_joins_the_layers_as_its_evaluators_do():
    text = """
    tickwise: 1
    kind: tree
    context: {total: 0}
    subtrees: {part: {parameters: {by: 1}, on_update: total += by, states: {A: }}}
    states: {Wait: {duration: 1s}, Linked: {link: part, config: {by: 5}}}
    transitions: [{from: Wait, to: Linked, on: completed}]
    """
    world = tw.World(hz=1)
    actor = world.add(tw.loads(text)).spawn()
    world.advance(3)
    assert actor.context.total == 15


@pytest.mark.parametrize(
    ("written", "hint"),
    [
        ("aeg += 1", 'did you mean "age"?'),
        ("age = int(seconds(Out))", 'move the statement to the "on_update" of that state'),
        ("'if age > 1: age += 1'", "write x += 1 if test else 0, or use a transition"),
        (
            "age = min(age",
            "close the bracket; inside {...} or [...], text with a comma needs quotes",
        ),
    ],
)
def test_a_mistake_is_reported_once_at_its_line(written, hint):
    with pytest.raises(tw.CompileError) as caught:
        tw.loads(TEXT.replace("age += 1", written))
    (problem,) = caught.value.diagnostics
    assert (problem.location.line, problem.hint) == (4, hint)


def test_it_follows_a_renamed_state_and_field():
    document = Document.loads(TEXT)
    document.rename("main/Out", "Dark")
    document.rename_field("age", "years")
    assert document.text.splitlines()[3] == (
        "on_update: [years += 1, order = order * 10 + (2 if in_state(Dark) else 1)]"
    )
