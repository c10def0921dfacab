import copy
import pickle
import random

import pytest

from tests.animation.making import one_layer, shown, text_of
from tickwise.animation import Animator, CorrectionRequiredError, ParameterKind, loads_controller

BUSY = """
    states:
      A: {blend: 1d, by: x, children: [{clip: a, at: 0}, {clip: steps, at: 1}]}
      B: {clip: steps, speed_by: y}
      C: {clip: once, time_by: x, markers: {m: 0.5}}
      D:
        entry: [{to: F, when: up}]
        states: {E: {clip: once, speed: 4}, F: {clip: b}}
    transitions:
      - {from: any, to: D, when: hit, fade: 300ms, to_self: true}
      - {from: any, to: D, when: n == 3, fade: 100ms}
      - {from: A, to: B, when: go, fade: 40%, interrupt: next_then_current}
      - {from: B, to: C, when: up, exit_time: 0.3, fade: 200ms, interrupt: next}
      - {from: [B, C, F], to: A, when: n > 1, fade: 100ms}
      - {from: C, to: A, exit_time: 0.8}
      - {from: E, to: exit, exit_time: 0.9, fade: 100ms}
"""


def stir(animator, chance):
    name = chance.choice(["go", "hit", "up", "n", "x", "y", *[None] * 20])
    values = {"up": chance.random() < 0.5, "n": chance.randrange(4), "x": chance.random()}
    if name:
        animator.set(name, (values | {"y": chance.uniform(-1, 3)}).get(name, True))
    return animator.advance(chance.choice([1 / 60, 1 / 60, 0.1, 0])), animator.pose()


@pytest.mark.parametrize("seed", range(4))
def test_an_animator_restored_before_every_step_runs_exactly_like_one_left_alone(seed):
    steady = one_layer(BUSY)
    first, second = random.Random(seed), random.Random(seed)
    fades = 0
    for _ in range(3000):
        revived = Animator(steady.controller)
        revived.restore(steady.snapshot())
        assert revived.pose() == steady.pose()
        assert stir(revived, first) == stir(steady, second)
        assert revived.snapshot() == steady.snapshot()
        fades += steady.fade() is not None
    assert fades > 500


def test_looking_at_an_animator_does_not_change_its_course():
    watched, unwatched = one_layer(BUSY), one_layer(BUSY)
    for animator in watched, unwatched:
        animator.set("go")
        animator.set("y", 0.7)
    for _ in range(500):
        assert watched.advance(1 / 165) == unwatched.advance(1 / 165)
        assert watched.time() == unwatched.time_in(watched.state())
        assert watched.snapshot() == unwatched.snapshot()


def test_many_interruptions_still_fit_a_snapshot():
    animator = one_layer(BUSY)
    for _ in range(30):
        animator.set("hit")
        animator.advance(0.05)
    assert len(animator.snapshot().layers[0]) <= 40
    assert sum(weight for _, _, weight in shown(animator)) == pytest.approx(1, abs=1e-5)


def mid_fade():
    animator = one_layer(BUSY)
    animator.set("go")
    animator.advance(0.2)
    assert animator.fade() == 0.5
    return animator


def test_a_restore_shows_the_pose_at_once():
    source, poses = mid_fade(), []
    Animator(source.controller, show=poses.append).restore(source.snapshot())
    assert poses == [source.pose()]


def test_a_snapshot_outlives_new_states_and_transitions():
    source = mid_fade()
    grown = BUSY.replace("      A: {", "      Z:\n      A: {").replace(
        "transitions:", "transitions:\n      - {from: A, to: Z, when: n == 9}"
    )
    animator = one_layer(grown)
    animator.restore(source.snapshot())
    assert animator.pose() == source.pose()


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        ("  base:", "  other:", "other layers or parameters"),
        ("n: 0,", "n: 0.0,", 'lane for "n" is not of kind float'),
        ("B", "Renamed", "in a state that layer base does not have"),
        ("from: A, to: B", "from: C, to: B", "in a transition that layer base does not have"),
    ],
)
def test_a_mismatch_asks_for_correction_and_writes_nothing(old, new, reason):
    poses = []
    animator = Animator(loads_controller(text_of(BUSY).replace(old, new)), show=poses.append)
    animator.set("x", 0.3)
    animator.advance(0.1)
    before = animator.snapshot()
    with pytest.raises(CorrectionRequiredError, match=reason):
        animator.restore(mid_fade().snapshot())
    assert (animator.snapshot(), len(poses)) == (before, 1)


@pytest.mark.parametrize("place", [5, 10])
@pytest.mark.parametrize("period", [5e-324, -0.5, 1e30])
def test_a_pace_that_no_play_can_have_is_refused(place, period):
    animator = mid_fade()
    snapshot = animator.snapshot()
    numbers = list(snapshot.layers[0])
    numbers[place] = period
    with pytest.raises(CorrectionRequiredError, match="the pace of its play in layer base"):
        animator.restore(snapshot._replace(layers=[numbers]))


def test_a_snapshot_gives_each_lane_its_kind():
    assert mid_fade().snapshot().kinds[1:5] == (
        ParameterKind.TRIGGER,
        ParameterKind.BOOL,
        ParameterKind.INT,
        ParameterKind.FLOAT,
    )


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_runs_on_by_itself(clone):
    original = mid_fade()
    twin = clone(original)
    ahead = twin.advance(1)
    assert original.fade() == 0.5
    assert original.advance(1) == ahead
