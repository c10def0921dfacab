"""A state that chooses among its children again at an interval."""

from tests.runtime.kit import moves, populate, run
from tests.runtime.test_sequences import GAMBLE, SLOW, WIN, leaves, start, steps

MOODS = """
intents: {fear: 0.0}
layers:
  mind:
    kind: tree
    states:
      Live:
        select: utility
        reselect: 250ms
        states:
          Idle: {score: 0.3}
          Flee: {score: fear}
"""
CALM, AFRAID = "score: 0.5", "score: fear"


def test_a_utility_tree_leaves_idle_when_fear_rises_and_enters_flee_once(engine):
    world, actors = populate(MOODS, engine=engine)
    actor, heard = actors.spawn(), moves(actors)
    run(world, 61)
    actor.intents.fear = 1.0
    run(world, 13)
    assert actor.state() == "Live.Idle"
    run(world, 1)
    assert actor.state() == "Live.Flee"
    run(world, 300)
    assert heard == ["+Live", "+Live.Idle", "-Live.Idle", "+Live.Flee"]
    assert actor.seconds() == 5.0


def test_an_interval_of_zero_is_every_tick():
    world, actor = start(steps("first", "require: open", "", reselect=0))
    for is_open, expected in ((True, "A"), (False, "B"), (True, "A")):
        actor.intents.open = is_open
        assert leaves(world, actor, 1) == expected


def test_the_running_child_stays_if_none_can_be_selected():
    world, actor = start(steps("first", "require: open", reselect=0))
    world.tick()
    actor.intents.open = False
    assert leaves(world, actor, 2) == "A A"


def test_a_running_sequence_is_not_judged_by_its_first_step():
    errand = f"select: sequence, states: {{X: {{require: open, {WIN}}}, Y: {{}}}}"
    world, actor = start(steps("first", errand, "", reselect=0))
    world.tick()
    actor.intents.open = False
    assert leaves(world, actor, 2) == "Y Y"


def test_a_running_child_loses_once_nothing_in_it_can_be_selected():
    world, actor = start(steps("first", "states: {X: {require: open}}", "", reselect=0))
    world.tick()
    actor.intents.open = False
    assert leaves(world, actor, 1) == "B"


def test_a_cooldown_counts_only_once_the_child_has_been_left():
    world, actor = start(steps("first", "require: open, cooldown: 300ms", "", reselect=0))
    assert leaves(world, actor, 3) == "A A A"
    actor.intents.open = False
    world.tick()
    actor.intents.open = True
    assert leaves(world, actor, 3) == "B B A"


def test_a_result_that_leaves_the_child_is_not_lost_to_it():
    world, actor = start(steps("fallback", f"require: open, {SLOW}", "", reselect=0))
    world.tick()
    actor.intents.open = False
    assert leaves(world, actor, 1) == "Won"


def test_a_child_that_switches_in_every_tick_cannot_hold_it_off():
    job = steps("utility", f"{CALM}, {GAMBLE}, repeat: true", AFRAID, reselect="300ms")
    world, actor = start(job)
    world.tick()
    actor.intents.fear = 1.0
    assert leaves(world, actor, 2) == "A B"


def test_the_outer_state_chooses_first():
    inner = f"{CALM}, reselect: 0, states: {{X: {{require: fear < 0.2}}, Y: {{}}}}"
    world, actor = start(steps("utility", inner, AFRAID, reselect=0))
    heard = moves(actor.population)
    world.tick()
    actor.intents.fear = 1.0
    assert leaves(world, actor, 1) == "B"
    assert "+Job.A.Y" not in heard


def test_it_waits_while_one_of_its_children_is_paused():
    ways = "- {from: A, to: C, on: stun, push: true}\n- {from: C, pop: true, on: wake}"
    world, actor = start(steps("utility", CALM, AFRAID, "", reselect=0), ways)
    actor.signal("stun")
    world.tick()
    actor.intents.fear = 1.0
    assert leaves(world, actor, 2) == "C C"
    actor.signal("wake")
    assert leaves(world, actor, 2) == "A B"


def test_a_subtree_that_has_ended_is_not_started_again():
    more = f"""
    subtrees:
      Once:
        states: {{X: {{{WIN}}}}}
        transitions: [{{from: X, to: succeeded, on: succeeded}}]
    """
    job = "link: Once\nreselect: 0\nduration: 400ms\ncomplete: all"
    assert leaves(*start(job, more=more), 4) == "Job Job Job Won"
