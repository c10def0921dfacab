from pathlib import Path

import pytest

import tickwise as tw
from tests.runtime.kit import populate, run

PATTERN = """
signals: [stun]
intents: {{armed: true}}
subtrees:
  Pattern:
    kind: tree
    states: {states}
    transitions: {transitions}
layers:
  mind:
    kind: tree
    states: {{Attack: {{link: Pattern, select: last}}, Stunned: {{duration: 1s}}}}
    transitions:
      - {{from: Attack, to: Attack, on: completed}}
      - {{from: Attack, to: Stunned, on: stun}}
      - {{from: Stunned, to: Attack, on: succeeded}}
"""
STEPS = "{Aim: {duration: 1s}, Fire: {duration: 2s}}"
NESTED = f"{{Volley: {{select: last, states: {STEPS}}}}}"


def sequence(ending):
    return f"[{{from: Aim, to: next, on: succeeded}}, {{from: Fire, to: {ending}, on: succeeded}}]"


def start(states, transitions, engine="python"):
    text = PATTERN.format(states=states, transitions=transitions)
    world, actors = populate(text, engine=engine, hz=1)
    entered = []
    actors.on_enter()(lambda actor, path: entered.append(path.rpartition(".")[2]))
    return world, actors.spawn(), entered


def test_a_sequence_that_succeeded_starts_over(engine):
    world, _, entered = start(STEPS, sequence("succeeded"), engine)
    run(world, 7)
    assert entered == ["Attack", "Aim", "Fire"] * 2


def test_so_does_a_sequence_deeper_in_the_subtree():
    world, _, entered = start(NESTED, sequence("succeeded"))
    run(world, 7)
    assert entered == ["Attack", "Volley", "Aim", "Fire"] * 2


@pytest.mark.parametrize("ending", ["succeeded", "failed"])
def test_an_interrupted_sequence_resumes(ending):
    world, actor, entered = start(STEPS, sequence(ending))
    world.tick()
    actor.signal("stun")
    run(world, 2)
    assert entered == ["Attack", "Aim", "Fire", "Stunned", "Attack", "Fire"]


def test_a_sequence_that_failed_tries_the_same_step_again():
    world, _, entered = start(STEPS, sequence("failed"))
    run(world, 4)
    assert entered == ["Attack", "Aim", "Fire", "Attack", "Fire"]


def test_a_choice_among_alternatives_is_remembered():
    weapons = "{Bow: {require: armed, duration: 1s}, Fists: {duration: 1s}}"
    world, actor, entered = start(weapons, "[{from: [Bow, Fists], to: succeeded, on: succeeded}]")
    actor.intents.armed = False
    world.tick()
    actor.intents.armed = True
    world.tick()
    assert entered == ["Attack", "Fists"] * 2


def test_a_recording_plays_by_the_rule_that_it_was_made_under(tmp_path, engine):
    """The file is from 0.1.0, in which the sequence came back to Fire."""
    old = tw.Recording(Path(__file__).parent / "files/stuck-sequence-0.1.0.rec", engine=engine)
    assert (old.verify(), old.seek(4).actor(1).state()) == (10, "Attack.Fire")
    world = tw.World(hz=1)
    graph = old.seek(0).population("Graph").graph
    world.add(tw.loads(graph.text)).spawn()
    with world.record(tmp_path / "new.rec"):
        run(world, 10)
    new = tw.Recording(tmp_path / "new.rec", engine=engine)
    assert (new.verify(), new.seek(4).actor(1).state()) == (10, "Attack.Aim")
