import pytest

from tests.animation.making import many_layers, one_layer, shown, trace
from tickwise.animation import AnimationError

THREE = "states: {A: {clip: a}, B: {clip: b}, C: {clip: c}}\n"


def three(*transitions):
    return one_layer(THREE + "transitions:\n" + "".join(f"  - {each}\n" for each in transitions))


def test_the_first_state_shows_before_any_step_and_is_entered_by_the_first():
    animator = three()
    assert (animator.state(), shown(animator)) == ("A", [("a", 0, 1)])
    assert trace(animator.advance(0.25)) == ["enter A"]
    assert shown(animator) == [("a", 0.25, 1)]


def test_a_cross_fade_enters_at_its_start_and_exits_at_its_end():
    animator = three("{from: A, to: B, when: go, fade: 400ms, offset: 0.5}")
    animator.advance(0.5)
    animator.set("go")
    assert trace(animator.advance(0.1)) == ["enter B"]
    assert shown(animator) == [("a", 0.6, 0.75), ("b", 0.55, 0.25)]
    assert (animator.state(), animator.fade(), animator.get("go")) == ("B", 0.25, False)
    assert trace(animator.advance(0.3)) == ["exit A"]
    assert shown(animator) == [("b", 0.7, 1)]


def test_a_fade_in_percent_is_a_share_of_the_source():
    animator = three("{from: B, to: A, when: go, fade: 50%}")
    animator.play("B")
    animator.set("go")
    animator.advance(0.25)
    assert animator.fade() == 0.25


def test_a_trigger_waits_until_it_is_consumed_or_reset():
    animator = three("{from: A, to: B, when: go and up}")
    animator.set("go")
    animator.advance(1)
    assert animator.get("go") is True
    animator.set("go", False)
    animator.set("up", True)
    animator.advance(1)
    assert animator.state() == "A"


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("n == 3", "B"), ("n != 3", "A"), ("n > 3", "A"), ("n >= 3", "B"), ("x < -0.5", "A"),
        ("x <= -.5", "B"), ("not up", "B"), ("up == false", "B"), ("up or n<4", "B"),
        ("up and n == 3 or x > 0", "A"), ("[not up, '`n` == 3']", "B"),
    ],
)  # fmt: skip
def test_conditions(when, expected):
    animator = three(f"{{from: A, to: B, when: {when}}}")
    animator.set("n", 3)
    animator.set("x", -0.5)
    animator.advance(0.1)
    assert animator.state() == expected


def test_any_state_comes_first_and_restarts_its_target_only_if_asked():
    animator = three("{from: A, to: B, when: up}", "{from: any, to: C, when: up}")
    animator.advance(0)
    animator.set("up", True)
    assert trace(animator.advance(0.1)) == ["enter C", "exit A"]
    assert trace(animator.advance(0.1)) == []
    again = three("{from: any, to: A, when: go, to_self: true}")
    again.advance(0.5)
    again.set("go")
    assert trace(again.advance(0.1)) == ["enter A", "exit A"]


def test_conditions_move_a_layer_once_a_step():
    animator = three("{from: A, to: B, when: up}", "{from: B, to: A, when: up}")
    animator.set("up", True)
    assert [(animator.advance(0.1), animator.state())[1] for _ in range(3)] == ["B", "A", "B"]


def test_an_exit_time_fires_on_the_exact_step_and_leftover_time_carries_on():
    animator = three("{from: A, to: B, exit_time: 0.4}")
    states = [(animator.advance(1 / 60), animator.state())[1] for _ in range(30)]
    assert states.index("B") + 1 == 24
    coarse = three("{from: A, to: B, exit_time: 0.4}")
    coarse.advance(0.5)
    assert coarse.time() == animator.time() == 0.05


def test_a_loop_tests_an_exit_time_on_each_cycle_but_one_above_1_only_once():
    for exit_time, expected in [(0.5, ["A", "B"]), (1.5, ["A", "A"])]:
        animator = three(f"{{from: A, to: B, when: up, exit_time: {exit_time}}}")
        animator.advance(1.75)
        animator.set("up", True)
        assert [(animator.advance(0.5), animator.state())[1] for _ in range(2)] == expected


def test_a_finished_clip_keeps_its_exit_time_open():
    animator = one_layer("""
        states: {A: {clip: once}, B: }
        transitions: [{from: A, to: B, when: up, exit_time: 0.5}]
    """)
    animator.advance(0.6)
    animator.set("up", True)
    animator.advance(0.3)
    assert animator.state() == "A"
    animator.advance(0.2)
    assert (animator.state(), animator.time()) == ("B", 0.1)


def test_an_exit_time_that_passes_while_fading_in_is_taken_at_the_end_of_the_fade():
    animator = one_layer("""
        states: {A: , B: {clip: once}, C: }
        transitions:
          - {from: A, to: B, when: go, fade: 500ms}
          - {from: B, to: C, exit_time: 0.25}
    """)
    animator.set("go")
    animator.advance(0.75)
    assert (animator.state(), animator.time()) == ("C", 0.25)


def test_exit_times_in_a_tiny_circle_do_not_hang():
    animator = three("{from: A, to: A, exit_time: 0.00000001}")
    assert len(animator.advance(3600)) == 2001


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ("interrupt: none", "B"),
        ("interrupt: current", "B"),
        ("interrupt: current, ordered: false", "C"),
        ("interrupt: next", "A"),
        ("interrupt: current_then_next", "A"),
        ("interrupt: current_then_next, ordered: false", "C"),
        ("interrupt: next_then_current, ordered: false", "A"),
    ],
)
def test_interruption_sources(options, expected):
    animator = three(
        f"{{from: A, to: B, when: go, fade: 1s, {options}}}",
        "{from: A, to: C, when: hit}",
        "{from: B, to: A, when: hit}",
    )
    animator.set("go")
    animator.advance(0.25)
    animator.set("hit")
    animator.advance(0.25)
    assert animator.state() == expected


def test_an_interrupted_fade_goes_on_from_a_still_pose():
    animator = three(
        "{from: A, to: B, when: go, fade: 1s}", "{from: any, to: C, when: hit, fade: 1s}"
    )
    animator.set("go")
    animator.advance(0.5)
    animator.set("hit")
    assert trace(animator.advance(0.2)) == ["exit B", "enter C"]
    assert shown(animator) == [("a", 0.5, 0.4), ("b", 0.25, 0.4), ("c", 0.2, 0.2)]
    assert trace(animator.advance(0.8)) == ["exit A"]


MACHINES = """
    states:
      Idle:
      Attack:
        initial: Sword
        entry: [{to: Axe, when: n == 1}]
        states: {Axe: , Sword: }
      Tired:
    transitions:
      - {from: Idle, to: Attack, when: go}
      - {from: [Axe, Sword], to: exit, exit_time: 1}
      - {from: Attack, to: Tired, when: up}
      - {from: Tired, to: exit, exit_time: 1}
"""


@pytest.mark.parametrize(
    ("n", "up", "expected"),
    [(0, False, ["Attack.Sword", "Idle", "Idle"]), (1, True, ["Attack.Axe", "Tired", "Idle"])],
)
def test_sub_machines_route_through_entries_and_exits(n, up, expected):
    animator = one_layer(MACHINES)
    animator.set("n", n)
    animator.set("up", up)
    animator.set("go")
    assert [(animator.advance(dt), animator.state())[1] for dt in (0.5, 1, 1)] == expected


def test_every_layer_sees_a_trigger_and_reports_its_weight_mode_and_mask():
    animator = many_layers("""
        base:
          states: {A: {clip: a}, B: {clip: b}}
          transitions: [{from: A, to: B, when: go}]
        arms:
          weight: 0.5
          weight_by: x
          mode: additive
          mask: [spine]
          states: {Rest: , Wave: {clip: c}}
          transitions: [{from: Rest, to: Wave, when: go}]
        hurt: {sync: base, motions: {B: {clip: once}}}
        empty:
    """)
    animator.set("go")
    animator.set("x", 0.5)
    feedback = animator.advance(0.5)
    assert {each.layer for each in feedback} == {"base", "arms"}
    assert [animator.state(name) for name in ("base", "arms", "empty")] == ["B", "Wave", None]
    assert animator.pose()[1][:4] == ("arms", 0.25, True, {"spine": 1.0})
    assert shown(animator, 2) == [("once", 0.25, 1)]
    assert animator.get("go") is False


def test_speed_scales_reverses_and_follows_a_parameter():
    backwards = one_layer("states: {A: {clip: once, speed: -2}}")
    backwards.advance(0.1)
    assert shown(backwards) == [("once", 0.8, 1)]
    door = one_layer("states: {A: {clip: once, speed_by: x}}")
    phases = []
    for speed, seconds in [(1, 5), (-1, 0.25), (0, 1), (-1, 5), (2, 0.25)]:
        door.set("x", speed)
        door.advance(seconds)
        phases.append(shown(door)[0][1])
    assert phases == [1, 0.75, 0.75, 0, 0.5]


@pytest.mark.parametrize(
    ("name", "value"), [("x", float("nan")), ("x", "1"), ("n", 0.5), ("n", 2**31), ("up", 2)]
)
def test_a_value_of_the_wrong_type_is_refused(name, value):
    with pytest.raises(AnimationError, match=f'parameter "{name}" takes'):
        three().set(name, value)


@pytest.mark.parametrize("name", ["x", "n", "up"])
def test_only_a_trigger_is_set_without_a_value(name):
    with pytest.raises(AnimationError, match=f'"{name}" is no trigger: give a value'):
        three().set(name)


def test_wrong_names_and_steps_are_refused():
    with pytest.raises(KeyError, match='did you mean "hit"'):
        three().set("hitt")
    with pytest.raises(KeyError, match='did you mean "base"'):
        three().state("bass")
    with pytest.raises(AnimationError, match="from 0 seconds"):
        three().advance(-1)
