"""A layer's `on_update` runs whichever state is active."""

import pytest

import tickwise as tw
from tickwise.asset import Document

TEXT = """\
tickwise: 1
kind: machine
context: {order: 0, age: 0}
on_update: [age += 1, order = order * 10 + (1 if in_state(Lit) else 2)]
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


def test_a_linked_tree_runs_its_own_only_while_it_is_active():
    text = """
    tickwise: 1
    kind: tree
    context: {inside: 0}
    subtrees: {part: {parameters: {by: 1}, on_update: inside += by, states: {A: }}}
    states: {Wait: {duration: 1s}, Linked: {link: part, config: {by: 5}}}
    transitions: [{from: Wait, to: Linked, on: completed}]
    """
    world = tw.World(hz=1)
    actor = world.add(tw.loads(text)).spawn()
    world.advance(3)
    assert actor.context.inside == 10


def test_a_mistake_is_reported_once_at_its_line():
    with pytest.raises(tw.CompileError) as caught:
        tw.loads(TEXT.replace("age += 1", "aeg += 1"))
    (problem,) = caught.value.diagnostics
    assert (problem.location.line, problem.hint) == (4, 'did you mean "age"?')


def test_it_follows_a_renamed_state_and_field():
    document = Document.loads(TEXT)
    document.rename("main/Lit", "Burning")
    document.rename_field("age", "years")
    assert document.text.splitlines()[3] == (
        "on_update: [years += 1, order = order * 10 + (1 if in_state(Burning) else 2)]"
    )
