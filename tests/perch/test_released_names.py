"""Programs written for the first release set perch's blocks by axis, and get plain tuples."""

import tickwise as tw
from tests.perch.kit import Yard
from tests.runtime.kit import populate
from tickwise import perch


@tw.state
def wary(alarm: tw.Write[perch.Alarm], pose: tw.Write[perch.Pose]) -> None:
    alarm.threat[1] = 9.0
    pose.left_knee[0] = pose.right_foot[2] = pose.up[0] = pose.forward[1] = 0.0


def test_logic_may_set_one_axis_of_the_alarm_and_the_pose():
    world, actors = populate("layers: {main: {states: {A: {logic: wary}}}}", [wary])
    actor = actors.spawn()
    world.tick()
    assert actor.context.threat == (0, 9, 0)


def test_points_join_as_tuples_do():
    points = []
    yard = Yard(collisions=lambda start, end, radius: points.extend((start, end)))
    yard.reach("Approaching")
    assert points
    points += yard.scene.slot(yard.slot)[:3]
    points += yard.flock.legs(yard.bird)[0]
    points += perch.solve_leg((0, 0, 0), (0, -5, 0), 3, 4, (0, 0, 1))
    points += yard.bird.context.forward, yard.bird.context.up
    assert [point + (1.0,) for point in points] == [(*point, 1.0) for point in points]  # noqa: RUF005
