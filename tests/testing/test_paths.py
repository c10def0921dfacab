import pytest

from tests.explain.kit import lines, spawn
from tickwise.testing import assert_path, assert_state, run_until

SENTRY = """
intents: {distance: 100.0}
signals: [poke]
layers:
  main:
    kind: %s
    states:
      Calm: {states: {Idle: , Patrol: }}
      Chase:
    transitions:
      - {from: Idle, to: Idle, on: poke}
      - {from: Idle, to: Patrol, after: 300ms}
      - {from: Patrol, to: Idle, after: 1s}
      - {from: Patrol, to: Chase, when: distance < 10}
"""


@pytest.fixture(params=["machine", "tree"])
def bob(request):
    return spawn(SENTRY % request.param)


def failure_of(function, *arguments, **keywords):
    with pytest.raises(AssertionError) as caught:
        function(*arguments, **keywords)
    return lines(caught.value)


def test_run_until_counts_ticks_and_gives_input(bob):
    assert run_until(bob, "Patrol", ticks=3) == 3
    assert run_until(bob, "Calm") == 0

    def approach(world):
        bob.intents.distance = 14 - world.ticks

    assert run_until(bob, lambda actor: actor.is_in("Chase"), play=approach) == 3
    assert_state(bob, "Chase")


def test_failures_quote_why(bob):
    assert failure_of(run_until, bob, "Chase", ticks=5)[:3] == [
        "G 'bob' did not reach Chase in 5 ticks",
        "  Chase is not active: layer main is in Calm.Patrol",
        "    Patrol -> Chase: distance < 10 was false (distance = 100)",
    ]
    assert "    Patrol -> Idle: only 0.2s of 1s had passed" in failure_of(assert_state, bob, "Idle")
    assert (
        failure_of(run_until, bob, lambda _: False, ticks=1)[1] == "  main: stayed in Calm.Patrol"
    )


def test_a_path_is_exact_and_counts_self_loops(bob):
    bob.signal("poke")
    assert assert_path(bob, ["Idle", "Idle", "Calm", "Idle"]) == 14


def test_a_wrong_turn_fails_at_once(bob):
    said = failure_of(assert_path, bob, ["Idle", "Patrol", "Chase"])
    assert said[0] == "G 'bob' went Calm.Idle -> Calm.Patrol -> Calm.Idle by tick 13, not to Chase"
    assert "    Patrol -> Chase: distance < 10 was false (distance = 100); besides, " in said[2]
    assert "not to Chase" in failure_of(assert_path, bob, ["Chase"])[0]
    assert failure_of(assert_path, bob, ["Idle", "Patrol"], ticks=2)[0] == (
        "G 'bob' went Calm.Idle, but did not reach Calm.Patrol in 2 ticks"
    )


def test_a_misspelt_path_is_refused_before_any_tick(bob):
    with pytest.raises(KeyError, match='did you mean "Chase"'):
        assert_path(bob, ["Idle", "Chace"])
    with pytest.raises(ValueError, match="list the states"):
        assert_path(bob, "Idle")
    assert bob.world.ticks == 0
