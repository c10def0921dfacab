import math
import random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import tickwise as tw
from tests.perch.kit import distance
from tickwise import Vec3, perch
from tickwise.perch import spline

points = st.tuples(*[st.floats(-5, 5)] * 3)
# x = t and y = t squared, whose length has a closed form.
PARABOLA = (Vec3(0, 0, 0), Vec3(1, 0, 0), Vec3(1, 1, 0), Vec3(1, 2, 0))


def parabola_length(x):
    return x * math.sqrt(1 + 4 * x * x) / 2 + math.asinh(2 * x) / 4


def table_of(curve):
    lengths = [0.0] * 13
    spline.measure(curve, lengths)
    return lengths


@pytest.fixture
def scene():
    return perch.Flock(tw.World()).scene


def test_a_curve_has_its_ends_and_tangents():
    assert spline.point_at(PARABOLA, 0.5) == (0.5, 0.25, 0.0)
    assert [spline.point_at(PARABOLA, t) for t in (0.0, 1.0)] == [PARABOLA[0], PARABOLA[2]]
    assert [spline.tangent_at(PARABOLA, t) for t in (0.0, 1.0)] == [PARABOLA[1], PARABOLA[3]]


def test_the_table_holds_the_length_of_a_parabola():
    assert table_of(PARABOLA) == pytest.approx(
        [parabola_length(k / 12) for k in range(13)], abs=1e-6
    )


def test_a_distance_finds_its_point_between_knots():
    lengths = table_of(PARABOLA)
    for x in np.linspace(0, 1, 101):
        assert spline.parameter_at(PARABOLA, lengths, parabola_length(x)) == pytest.approx(
            x, abs=1e-6
        )


def test_equal_distances_give_an_even_speed_where_equal_parameters_do_not():
    line = (Vec3(0, 0, 0), Vec3(25, 0, 0), Vec3(10, 0, 0), Vec3(1, 0, 0))
    lengths, wanted = table_of(line), np.linspace(0, 10, 201)
    found = [spline.point_at(line, spline.parameter_at(line, lengths, s))[0] for s in wanted]
    assert found == pytest.approx(wanted, abs=1e-5)
    assert spline.point_at(line, 0.5)[0] == 8.0


def test_a_curve_of_no_length_has_a_point():
    dot = (Vec3(1, 2, 3), Vec3(0, 0, 0)) * 2
    assert spline.point_at(dot, spline.parameter_at(dot, table_of(dot), 0.0)) == (1.0, 2.0, 3.0)


@given(st.tuples(*[points.map(Vec3._make)] * 4), st.floats(0, 0.9))
def test_chords_stay_within_their_tolerance(curve, first):
    knots = np.linspace(first, 1, spline.chord_count(curve, first, 0.03) + 1)
    corners = np.array([spline.point_at(curve, t) for t in knots])
    middles = np.array([spline.point_at(curve, t) for t in (knots[1:] + knots[:-1]) / 2])
    assert np.linalg.norm(middles - (corners[1:] + corners[:-1]) / 2, axis=1).max() <= 0.03


DIAGONAL = {"forward": (1, 0, 1)}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("shape", "arguments", "options", "height", "x_at_touch"),
    [
        ("sphere", [(0, 0, 0), 4], {}, 0, -5),
        ("sphere", [(0, 0, 0), 4], {}, 3, -4),
        ("sphere", [(0, 0, 0), 4], {}, 5.001, None),
        ("sphere", [(15.1, 0, 0), 4], {}, 0, None),
        ("capsule", [(0, -2, 0), (0, 2, 0), 0.25], {}, 1, -1.25),
        ("capsule", [(0, -2, 0), (0, 2, 0), 0.25], {}, 2.75, -1),
        ("capsule", [(-3, 0, 0), (3, 0, 0), 0.25], {}, 0, -4.25),
        ("capsule", [(-3, 0, 0), (3, 0, 0), 0.25], {}, 1.251, None),
        ("capsule", [(0, 0, 0), (0, 0, 0), 1], {}, 0, -2),
        ("box", [(0, 0, 0), (4, 2, 2)], {}, 0.5, -3),
        ("box", [(0, 0, 0), (4, 2, 2)], {}, 1.6, -2.8),
        ("box", [(0, 0, 0), (4, 2, 2)], {}, 2.001, None),
        ("box", [(0, 1.6 + 0.04, 1.48), (4, 2, 2)], {}, 0, -2.6),
        ("box", [(0, 0, 0), (2, 2, 2)], DIAGONAL, 0, -1 - math.sqrt(2)),
        ("box", [(0, 0, 0), (0.001, 900, 900)], {}, 0, -1.0005),
        ("ground", [0], {"up": (-3, 4, 0)}, 0, -1 / 0.6),
        ("ground", [0], {}, 1.001, None),
    ],
)
def test_a_unit_sphere_swept_along_x(scene, shape, arguments, options, height, x_at_touch):
    getattr(scene, f"add_{shape}")(*arguments, **options)
    touch = scene.sweep((-10, height, 0), (10, height, 0), 1.0)
    assert touch == (
        None if x_at_touch is None else pytest.approx((x_at_touch + 10) / 20, abs=1e-8)
    )


def test_an_overlap_may_be_left_but_not_deepened_and_a_solid_holds(scene):
    scene.add_sphere((0, 0, 0), 1)
    assert scene.sweep((1.1, 0, 0), (5, 0, 0), 0.5) is None
    assert scene.sweep((1.1, 0, 0), (0, 3, 0), 0.5) == 0
    assert scene.sweep((0.9, 0, 0), (5, 0, 0), 0.5) == 0


@pytest.mark.slow
def test_the_index_agrees_with_every_sphere_tried_in_turn(scene):
    chance, spheres = random.Random(1), {}

    def point():
        return np.array([chance.uniform(-30, 30) for _ in range(3)])

    def first_touch(start, move):
        centres, radii = (np.array(column) for column in zip(*spheres.values(), strict=True))
        b, c = (start - centres) @ move, ((start - centres) ** 2).sum(axis=1) - (radii + 0.3) ** 2
        if (c < 0).any():
            return "inside"
        root = b * b - (move @ move) * c
        times = (-b - np.sqrt(abs(root))) / (move @ move)
        times = times[(root >= 0) & (times >= 0) & (times <= 1)]
        return pytest.approx(times.min(), abs=1e-6) if len(times) else None

    hits = 0
    for step in range(600):
        roll, centre, radius = chance.random(), point(), chance.choice([0.5, 2, 3, 4])
        if roll < 0.5 or len(spheres) < 2:
            spheres[scene.add_sphere(centre, radius)] = centre, radius
        elif roll < 0.8:
            moved = chance.choice(list(spheres))
            scene.move_obstacle(moved, centre)
            spheres[moved] = centre, spheres[moved][1]
        else:
            scene.remove_obstacle(gone := chance.choice(list(spheres)))
            del spheres[gone]
        if step % 200 == 199:
            scene.cell_size = chance.choice([0.9, 7.0])
        start, move = point(), point() * chance.choice([0.2, 1])
        if (expected := first_touch(start, move)) != "inside":
            assert scene.sweep(start, start + move, 0.3) == expected
            hits += expected is not None
    assert hits > 30
    assert sorted(scene.obstacles) == sorted(spheres)


@pytest.mark.parametrize(
    ("target", "knee", "foot"),
    [
        ((0, -5, 0), (0, -1.8, 2.4), (0, -5, 0)),
        ((0, -7, 0), (0, -3, 0), (0, -7, 0)),
        ((60, -80, 0), (1.8, -2.4, 0), (4.2, -5.6, 0)),
        ((0, -0.5, 0), (0, 3, 0), (0, -1, 0)),
        ((0, 0, 0), (0, 3, 0), (0, -1, 0)),
    ],
    ids=["a right angle", "straight", "too far", "too near", "at the hip"],
)
def test_a_leg_of_three_and_four(target, knee, foot):
    found = perch.solve_leg((0, 0, 0), target, 3, 4, bend=(0, 0, 1))
    assert np.array(found) == pytest.approx(np.array([knee, foot]))


@given(points, points, st.floats(0.1, 4), st.floats(0.1, 4), points)
def test_bones_keep_their_lengths_and_the_foot_gets_as_near_as_it_can(
    hip, target, thigh, shin, bend
):
    knee, foot = perch.solve_leg(hip, target, thigh, shin, bend)
    assert (distance(hip, knee), distance(knee, foot)) == pytest.approx((thigh, shin), abs=1e-6)
    far = distance(hip, target)
    short = max(far - thigh - shin, abs(thigh - shin) - far, 0)
    assert distance(foot, target) == pytest.approx(short, abs=1e-6)
