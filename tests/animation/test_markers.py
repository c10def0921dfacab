from itertools import pairwise

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tests.animation.making import one_layer, trace
from tickwise.animation import AnimationError, Animator
from tickwise.data.time import FLICKS_PER_SECOND

WALK = "states: {Walk: {clip: steps}}"


def markers(feedback):
    return [(each.marker, each.time) for each in feedback if each.kind == "marker"]


def test_each_crossing_fires_once_over_many_loops():
    assert markers(one_layer(WALK).advance(1.25)) == [
        ("left", 0), ("right", 0.5), ("left", 1), ("right", 1.5), ("left", 2), ("right", 2.5),
    ]  # fmt: skip
    assert len(markers(one_layer(WALK).advance(5000))) == 20_001


def test_a_marker_fires_on_the_exact_tick_of_every_loop():
    animator = one_layer("states: {A: {clip: a, markers: {m: 0.4}}}")
    assert [t for t in range(1, 601) if markers(animator.advance(1 / 60))] == [*range(24, 601, 60)]


def test_a_clip_that_does_not_loop_fires_its_first_and_last_markers_once():
    animator = one_layer("states: {A: {clip: once, markers: {start: 0, end: 1}}}")
    assert markers(animator.advance(9)) == [("start", 0), ("end", 1)]


def test_a_backward_seek_sets_a_new_baseline_and_fires_nothing():
    animator = one_layer(WALK)
    animator.advance(0.9)
    animator.seek(0.25)
    assert markers(animator.advance(0)) == []
    assert markers(animator.advance(0.2)) == [("right", 0.5)]


def test_a_time_parameter_fires_markers_only_going_forward():
    animator = one_layer("states: {A: {clip: once, time_by: x, markers: {m: 0.5}}}")
    counts = []
    for time in (0.2, 0.5, 0.5, 0.9, 0.1, 0.7):
        animator.set("x", time)
        counts.append(len(markers(animator.advance(1))))
    assert counts == [0, 1, 0, 0, 0, 1]


def test_overlapping_plays_of_one_state_have_their_own_cursors():
    animator = one_layer("""
        states: {A: {clip: once, markers: {m: 0.5}}}
        transitions: [{from: A, to: A, when: go, fade: 800ms}]
    """)
    animator.advance(0.3)
    animator.set("go")
    steps = [trace(animator.advance(0.2)) for _ in range(4)]
    assert steps == [["enter A", "marker m"], [], ["marker m"], ["exit A"]]


def test_animators_that_share_a_controller_have_their_own_cursors():
    first = one_layer(WALK)
    second = Animator(first.controller)
    assert markers(first.advance(0.3)) == markers(second.advance(0.3)) != []


def test_a_blend_fires_the_markers_of_its_heaviest_clip():
    tree = "states: {A: {blend: 1d, by: x, children: [{clip: a, at: 0}, {clip: steps, at: 1}]}}"
    animator = one_layer(tree)
    animator.set("x", 0.25)
    assert markers(animator.advance(0.875 * 1.25)) == []
    animator.set("x", 1)
    assert markers(animator.advance(0.25)) == [("right", 1.5)]


def test_a_changing_speed_neither_repeats_nor_drops_a_marker():
    animator = one_layer("states: {A: {clip: steps, speed_by: x}}")
    found = []
    for tick in range(3000):
        animator.set("x", (1, 0.001, 3, 0, 1 / 3)[tick % 5])
        found += markers(animator.advance(1 / 60))
    assert [time for _, time in found] == [n / 2 for n in range(int(animator.time() * 2) + 1)]


def test_a_step_with_millions_of_crossings_is_refused():
    with pytest.raises(AnimationError, match="more than 1,000,000 times"):
        one_layer(WALK).advance(1e9)


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    cuts=st.lists(
        st.integers(0, 8 * FLICKS_PER_SECOND) | st.sampled_from(range(0, 5644800001, 11760000))
    ),
    at=st.floats(0, 1),
    speed=st.floats(0.1, 5),
    exit_time=st.floats(0, 2.5),
    fade=st.sampled_from([0, 0.1, 0.25, 0.7]),
    offset=st.floats(0, 1),
)
@example(cuts=[670320000], at=0.0, speed=5.0, exit_time=0.25, fade=0.1, offset=0.0)
def test_markers_are_the_same_however_time_is_sliced(cuts, at, speed, exit_time, fade, offset):
    layer = f"""
        states:
          A: {{clip: steps, speed: {speed}, markers: {{m: {at}}}}}
          B: {{clip: once, markers: {{m: {at}, end: 1}}}}
        transitions:
          - {{from: A, to: B, exit_time: {exit_time}, fade: {fade}, offset: {offset / 2}}}
          - {{from: B, to: A, exit_time: 0.9, fade: {fade}, offset: {offset}}}
    """
    whole, sliced = one_layer(layer), one_layer(layer)
    edges = [0, *sorted(cuts), 8 * FLICKS_PER_SECOND]
    pieces = [
        each for a, b in pairwise(edges) for each in sliced.advance((b - a) / FLICKS_PER_SECOND)
    ]
    assert pieces == whole.advance(8)
    assert sliced.snapshot() == whole.snapshot()
