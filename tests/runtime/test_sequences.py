"""Sequences, fallbacks, `repeat` and `retry`."""

import sys
from textwrap import dedent, indent

import pytest

import tickwise as tw
from tests.runtime.kit import moves, populate, run

LOGIC = sys.modules[__name__]
pytestmark = pytest.mark.filterwarnings("error")


class Luck(tw.Intent):
    lucky: bool = True


class Reasons(tw.Context):
    reason: int = -1


@tw.task
def win() -> tw.Result:
    return tw.SUCCEEDED


@tw.task
def lose() -> tw.Result:
    return tw.FAILED


@tw.task
def gamble(luck: Luck) -> tw.Result:
    return tw.SUCCEEDED if luck.lucky else tw.FAILED


@tw.task
class Instant:
    def enter(self) -> tw.Result:
        return tw.SUCCEEDED


@tw.state
class Watch:
    def exit(self, why: tw.Exit, reasons: tw.Write[Reasons]) -> None:
        reasons.reason = int(why)


def text_of(job, transitions="", more="", switch="same_tick"):
    """A tree that runs the state `Job`, and then stays in Won or Lost."""
    return f"""
intents: {{open: true, fear: 0.0}}
signals: [stun, wake]
{dedent(more)}
layers:
  mind:
    kind: tree
    switch: {switch}
    states:
      Job:
{indent(dedent(job), " " * 8)}
      Won: {{}}
      Lost: {{}}
      Stunned: {{}}
    transitions:
{indent(dedent(transitions), " " * 6)}
      - {{from: Job, to: Won, on: succeeded}}
      - {{from: Job, to: Lost, on: failed}}
"""


def start(job, transitions="", more="", engine="python", switch="same_tick", **fields):
    world, actors = populate(text_of(job, transitions, more, switch), LOGIC, engine, hz=10)
    return world, actors.spawn(**fields)


def leaves(world, actor, ticks):
    """The name of the deepest state after each tick."""
    seen = []
    for _ in range(ticks):
        world.tick()
        seen.append((actor.state() or "-").rpartition(".")[2])
    return " ".join(seen)


def steps(select, *children, **keys):
    named = ", ".join(f"{name}: {{{child}}}" for name, child in zip("ABCD", children, strict=False))
    lines = [f"{key}: {value}" for key, value in {"select": select, **keys}.items()]
    return "\n".join([*lines, f"states: {{{named}}}"])


WIN, LOSE, GAMBLE, SLOW = "tasks: [win]", "tasks: [lose]", "tasks: [gamble]", "duration: 200ms"
SHUT, OFF = "require: not open, tasks: [win]", "enabled: false, tasks: [win]"


@pytest.mark.parametrize(
    ("job", "expected"),
    [
        (steps("sequence", SLOW, WIN, SLOW), "A B C C Won"),
        (steps("sequence", SLOW, LOSE, WIN), "A B Lost"),
        (steps("sequence", SLOW, SHUT, WIN), "A Lost"),
        (steps("sequence", OFF, SLOW, OFF, WIN), "B D Won"),
        (steps("sequence", SLOW, OFF), "A Won"),
        (steps("sequence", WIN, "states: {X: {enabled: false}}", WIN), "C Won"),
        (steps("sequence", SLOW, WIN, initial="B"), "A B Won"),
        (steps("sequence", *["tasks: [Instant]"] * 3), "B C Won"),
        (steps("sequence", SLOW, SLOW, duration="300ms"), "A B Won"),
        (steps("fallback", LOSE, SLOW, WIN), "B B Won"),
        (steps("fallback", LOSE, LOSE), "B Lost"),
        (steps("fallback", SHUT, LOSE, SHUT, WIN), "D Won"),
        (steps("fallback", LOSE, OFF, SHUT), "Lost"),
        (steps("sequence", SLOW, WIN, repeat=2), "A B A A B Won"),
        (steps("sequence", SLOW, LOSE, repeat=2), "A B Lost"),
        (steps("sequence", SLOW, LOSE, retry=2), "A B A A B Lost"),
        (steps("sequence", f"{WIN}, repeat: 2", WIN, repeat=2), "A B A A B Won"),
        (steps("fallback", f"{LOSE}, retry: 3", WIN), "A A B Won"),
        (f"{WIN}\nrepeat: 1", "Won"),
        (f"{WIN}\nrepeat: false", "Won"),
        (f"{WIN}\nrepeat: 3\ncooldown: 5s", "Job Job Won"),
        (f"{LOSE}\nretry: 3\ncooldown: 5s", "Job Job Lost"),
        (steps("sequence", f"{SLOW}, cooldown: 5s", WIN, repeat=2), "A B Lost"),
        (steps("fallback", f"{SLOW}, cooldown: 300ms", SLOW, repeat="true"), "A B B B B A"),
    ],
)
def test_what_runs_and_how_it_ends(job, expected):
    assert leaves(*start(job), len(expected.split())) == expected


def test_a_sequence_whose_first_step_is_refused_is_not_selected():
    assert leaves(*start(steps("sequence", SHUT, WIN)), 1) == "Won"


NESTED = """
select: sequence
repeat: 2
states:
  Get in:
    select: fallback
    states:
      Unlock:
        select: sequence
        states: {Find: {tasks: [win]}, Turn: {require: not open, tasks: [win]}}
      Bash: {tasks: [gamble], retry: 2}
  Loot: {states: {Grab: {tasks: [win]}}}
"""


def test_results_climb_through_nested_states(engine):
    world, actor = start(NESTED, engine=engine)
    assert leaves(world, actor, 3) == "Bash Grab Find"
    actor.intents.lucky = False
    assert leaves(world, actor, 3) == "Bash Bash Lost"


def test_each_run_is_an_exit_and_an_entry():
    world, actor = start(steps("sequence", WIN, repeat=2))
    heard = moves(actor.population)
    run(world, 2)
    assert heard == [*["+Job", "+Job.A", "-Job.A", "-Job"] * 2, "+Won"]


def test_a_written_transition_comes_after_the_runs_and_before_the_next_step():
    job = steps("sequence", f"{WIN}, repeat: 2", WIN, WIN)
    assert leaves(*start(job, "- {from: A, to: C, on: succeeded}"), 3) == "A C Won"


def test_each_run_has_all_its_tries():
    world, actor = start(f"{GAMBLE}\nrepeat: 2\nretry: 2")
    seen = []
    for lucky in (False, True, False, True):
        actor.intents.lucky = lucky
        seen.append(leaves(world, actor, 1))
    assert seen == ["Job", "Job", "Job", "Won"]


def test_a_repeat_fails_once_its_state_is_refused():
    world, actor = start(f"{WIN}\nrepeat: true\nretry: true\nrequire: open")
    # Long enough for the warning about a tree that reselects in every tick, which is not due.
    assert leaves(world, actor, 200).split() == ["Job"] * 200
    actor.intents.open = False
    assert leaves(world, actor, 1) == "Lost"


def interrupted(transitions):
    world, actor = start(steps("sequence", WIN, SLOW, repeat=2), transitions)
    assert leaves(world, actor, 4) == "B B A B"
    actor.signal("stun")
    assert leaves(world, actor, 2) == "Stunned Stunned"
    actor.signal("wake")
    return world, actor


def test_an_interrupted_state_starts_over():
    ways = "- {from: any, to: Stunned, on: stun}\n- {from: Stunned, to: Job, on: wake}"
    assert leaves(*interrupted(ways), 7) == "A B B A B B Won"


def test_a_paused_state_keeps_its_step_and_its_count():
    ways = "- {from: any, to: Stunned, on: stun, push: true}\n"
    assert leaves(*interrupted(ways + "- {from: Stunned, pop: true, on: wake}"), 2) == "B Won"


def test_a_delay_keeps_the_sequence_waiting():
    job = steps("sequence", WIN, WIN, WIN)
    delayed = "- {from: A, to: C, on: succeeded, delay: 200ms}"
    assert leaves(*start(job, delayed), 4) == "A A C Won"


@pytest.mark.parametrize(
    ("last", "reason"), [(WIN, "COMPLETED"), (LOSE, "COMPLETED"), (SLOW, "INTERRUPTED")]
)
def test_the_logic_of_a_sequence_hears_whether_it_ended(last, reason):
    job = steps("sequence", WIN, last, logic="Watch")
    world, actor = start(
        job, "- {from: Job, to: Stunned, after: 200ms, when: reason < 0}" * (last == SLOW)
    )
    run(world, 2)
    assert actor.context.reason == tw.Exit[reason]


SUBTREE = """
subtrees:
  Try:
    states: {X: {tasks: [win]}, Y: {tasks: [gamble]}}
    transitions: [%s]
"""


def test_a_link_runs_the_top_states_of_its_subtree_as_steps():
    world, actor = start("link: Try\nselect: sequence\nrepeat: 2", more=SUBTREE % "")
    assert leaves(world, actor, 4) == "Y X Y Won"


def test_a_subtree_sees_its_results_before_the_link_retries():
    more = SUBTREE % "{from: any, to: succeeded, on: failed}"
    world, actor = start("link: Try\nselect: sequence\nretry: 5", more=more, lucky=False)
    assert leaves(world, actor, 3) == "Y Job Won"


def reloaded(actor, job, switch="same_tick", **options):
    text = f"tickwise: 1\nname: Test\n{text_of(job, switch=switch)}"
    actor.population.reload(tw.loads(text, LOGIC), **options)


@pytest.mark.parametrize("switch", ["same_tick", "next_tick"])
@pytest.mark.parametrize(("count", "expected"), [(4, "Z Won"), (5, "Z Z Won"), (2, "Won")])
def test_a_reload_keeps_the_count_of_a_renamed_state(switch, count, expected):
    world, actor = start("states: {A: {tasks: [win], repeat: 4}}", switch=switch)
    run(world, 2)
    reloaded(actor, f"states: {{New: {{}}, Z: {{id: A, tasks: [win], repeat: {count}}}}}", switch)
    assert leaves(world, actor, len(expected.split())) == expected


def test_a_state_that_a_migration_leaves_loses_its_count():
    job = steps("sequence", WIN, f"{WIN}, repeat: 3")
    world, actor = start(job)
    assert leaves(world, actor, 3) == "B B B"
    reloaded(actor, job, migrate=lambda saved: saved.states.update(mind="Job.A"))
    assert leaves(world, actor, 4) == "B B B Won"


@pytest.mark.parametrize("name", ["save.json", "save.tws"])
@pytest.mark.parametrize("switch", ["same_tick", "next_tick"])
def test_a_save_keeps_the_counts(tmp_path, name, switch):
    world, _ = start(f"{WIN}\nrepeat: 4", switch=switch)
    run(world, 2)
    world.save(tmp_path / name)
    run(world, 5)
    world.restore(tmp_path / name)
    assert leaves(world, world.actor(1), 2) == "Job Won"
