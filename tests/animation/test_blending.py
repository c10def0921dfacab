import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.animation.making import one_layer, shown
from tickwise.animation import Animator, loads_controller

CROSS = [(0, 0), (0, 1), (1, 0), (0, -1), (-1, 0)]
PLANES = ["simple_directional", "freeform_cartesian", "freeform_directional"]


def weights(kind, points, x, y):
    clips = ", ".join(f"c{i}: {{length: 1s}}" for i in range(len(points)))
    children = ", ".join(f"{{clip: c{i}, at: {list(at)}}}" for i, at in enumerate(points))
    animator = Animator(
        loads_controller(f"""
            tickwise: 1
            animator: Plane
            parameters: {{x: {float(x)}, y: {float(y)}}}
            clips: {{{clips}}}
            layers:
              base:
                states: {{A: {{blend: {kind}, by: [x, y], children: [{children}]}}}}
        """)
    )
    found = {sample.clip: sample.weight for sample in animator.pose()[0].samples}
    return [found.get(f"c{i}", 0) for i in range(len(points))]


@pytest.mark.parametrize(
    ("kind", "expected"),
    [
        ("simple_directional", [0.25, 0.25, 0.5, 0, 0]),
        ("freeform_cartesian", [0.4, 0.2, 0.4, 0, 0]),
        ("freeform_directional", [0.3625, 0.2279, 0.4096, 0, 0]),
    ],
)
def test_check_values(kind, expected):
    assert weights(kind, CROSS, 0.5, 0.25) == pytest.approx(expected, abs=5e-5)


@pytest.mark.parametrize("kind", PLANES)
def test_a_child_has_all_the_weight_at_its_own_place(kind):
    for index, point in enumerate(CROSS):
        assert weights(kind, CROSS, *point) == pytest.approx([int(i == index) for i in range(5)])


@settings(derandomize=True, max_examples=150, deadline=None)
@given(
    st.sampled_from(PLANES),
    st.lists(st.tuples(st.integers(-2, 2), st.integers(-2, 2)), min_size=1, max_size=6),
    st.floats(-1e30, 1e30),
    st.floats(-3, 3),
)
def test_weights_sum_to_one_wherever_the_children_are(kind, points, x, y):
    found = weights(kind, points, x, y)
    assert min(found) >= 0
    assert sum(found) == pytest.approx(1)


LINE = "states: {A: {blend: 1d, by: x, children: [{clip: b, at: 3}, {clip: a, at: 1}]}}"


@pytest.mark.parametrize(
    ("x", "expected"), [(0, {"a": 1}), (1.5, {"a": 0.75, "b": 0.25}), (9, {"b": 1})]
)
def test_a_line_interpolates_and_clamps(x, expected):
    animator = one_layer(LINE)
    animator.set("x", x)
    assert {clip: weight for clip, _, weight in shown(animator)} == expected


def test_children_keep_in_phase_over_their_weighted_length():
    animator = one_layer(LINE)
    animator.set("x", 2)
    animator.advance(0.75)
    assert [(s.clip, s.seconds) for s in animator.pose()[0].samples] == [("a", 0.5), ("b", 1.0)]
    animator.set("x", 3)
    animator.advance(0.5)
    assert shown(animator) == [("b", 0.75, 1)]


@pytest.mark.parametrize(("normalize", "expected"), [("true", [0.4, 0.6]), ("false", [2, 3])])
def test_a_direct_tree_takes_each_weight_from_a_parameter(normalize, expected):
    animator = one_layer(f"""
        states:
          A:
            blend: direct
            normalize: {normalize}
            children: [{{clip: a, weight: x}}, {{clip: b, weight: y}}]
    """)
    assert shown(animator) == []
    animator.set("x", 2)
    animator.set("y", 3)
    assert [weight for _, _, weight in shown(animator)] == expected


def test_nested_trees_multiply_weights_speeds_and_offsets():
    animator = one_layer("""
        states:
          A:
            blend: 1d
            by: x
            children:
              - {clip: a, at: 0}
              - at: 1
                speed: 2
                blend: 1d
                by: y
                children: [{clip: b, at: 0, offset: 0.5}, {clip: c, at: 1, speed: -0.5}]
    """)
    animator.set("x", 0.5)
    animator.set("y", 0.2)
    animator.advance(0.25)
    assert shown(animator) == [("a", 0.25, 0.5), ("b", 0.75, 0.4), ("c", 0.75, 0.1)]
