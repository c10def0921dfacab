"""`why` speaks of sequences, fallbacks, `repeat`, `retry` and `reselect` in those words."""

import tickwise as tw
from tests.explain.kit import lines, tick
from tests.explain.test_why_trees import tree
from tickwise.testing import Coverage


@tw.task
def lose() -> tw.Result:
    return tw.FAILED


QUICK = "duration: 100ms"


def hunt(*transitions):
    steps = f"Aim: {{{QUICK}}}, Shoot: {{require: ammo > 0, {QUICK}}}"
    return tree(
        f"{{Hunt: {{select: sequence, states: {{{steps}}}}}, Rest: , Sulk: }}", *transitions
    )


def test_a_sequence_keeps_a_result_from_the_transitions_above():
    bob = tick(hunt("{from: Hunt, to: Rest, on: succeeded}"), ammo=1)
    assert lines(bob.why())[:3] == [
        "brain: went from Hunt.Aim to Hunt.Shoot",
        "  Hunt -> Rest: Hunt.Aim succeeded, but the sequence Hunt went on",
        "  Aim -> Shoot (sequence): fired: Hunt.Aim succeeded",
    ]


def test_a_refused_step_fails_its_sequence():
    ways = "{from: Hunt, to: Rest, on: succeeded}", "{from: Hunt, to: Sulk, on: failed}"
    bob = tick(hunt(*ways, "{from: Aim, to: Sulk, on: failed}"))
    failed = "Hunt failed, since Shoot could not be selected"
    assert lines(bob.why())[:5] == [
        "brain: went from Hunt.Aim to Sulk",
        f"  Hunt -> Rest: it waits for a state to succeed, but {failed}",
        f"  Hunt -> Sulk: fired: {failed}",
        "  Aim -> Sulk: it waits for a state to fail, but Hunt.Aim succeeded",
        "  Aim -> Shoot (sequence): Hunt.Aim succeeded, but Hunt.Shoot could not be selected: "
        "Hunt.Shoot was refused because ammo > 0 was false (ammo = 0)",
    ]


def test_a_fallback_names_each_step_that_it_could_not_select():
    steps = "A: {tasks: [lose]}, B: {require: ammo > 0}, C: {require: hunger > 0}"
    bob = tick(tree(f"{{Try: {{select: fallback, states: {{{steps}}}}}}}", logic=[lose]))
    assert str(bob.why("A -> C")) == (
        "Try.A failed, but no later step could be selected: "
        "Try.B was refused because ammo > 0 was false (ammo = 0); "
        "Try.C was refused because hunger > 0 was false (hunger = 0)"
    )
    assert tick(bob, hunger=1).why("A -> C").happened


def test_runs_are_counted():
    bob = tree(
        "{Hop: {duration: 200ms, repeat: 2}, Rest: }", "{from: Hop, to: Rest, on: completed}"
    )
    said = [str(tick(bob).why("Hop -> Hop")) for _ in range(4)]
    assert said == [
        "it waits for a state to succeed, and none had completed",
        "it fired: Hop succeeded and that was run 1 of 2",
        "it waits for a state to succeed, and none had completed",
        "Hop succeeded, but that was run 2 of 2",
    ]
    assert str(bob.why("Hop -> Rest", tick=2)) == "Hop succeeded, but Hop ran again"
    assert bob.trace(3).layer().transitions[1].checks[0].text == "run 2 of 2"


def test_reselect_says_when_it_chooses_and_who_won():
    moods = "Idle: {score: 0.5}, Eat: {score: hunger}"
    bob = tree(f"{{Live: {{select: utility, reselect: 200ms, states: {{{moods}}}}}}}")
    said = [str(tick(bob, hunger=hunger).why("Idle -> Eat")) for hunger in (0, 0, 1, 1)]
    assert said == [
        "it chooses again in 0.1s",
        "it was time to choose again, and Idle still won",
        "it chooses again in 0.1s",
        "it fired: it was time to choose again",
    ]
    assert lines(bob.why("Eat")) == [
        "Live.Eat is active",
        "  in tick 4, Live (reselect) fired: it was time to choose again",
        "    Live.Idle: passed over: it scored 0.5; Eat scored 1",
        "    Live.Eat: selected: it scored 1 (hunger, hunger was 1)",
    ]


def test_a_transition_inside_the_running_child_is_overruled():
    moods = "Eat: {require: hunger > 0}, Idle: {states: {A: , B: }}"
    bob = tree(f"{{Live: {{reselect: 0, states: {{{moods}}}}}}}", "{from: A, to: B, on: alarm}")
    tick(tick(bob), "alarm", hunger=1)
    assert lines(bob.why("A -> B"))[0] == (
        "alarm was up, but Live (reselect) beat it: another child won"
    )


def test_coverage_counts_only_the_transitions_that_were_written():
    bob = hunt("{from: Hunt, to: Rest, on: succeeded}")
    coverage = Coverage(bob.population)
    tick(bob, times=2, ammo=1)
    assert coverage.transitions == {"Hunt -> Rest": 1}
