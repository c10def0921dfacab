import pytest

from tests.explain.kit import lines, spawn, tick
from tickwise.testing import Coverage

TWINS = """
intents: {heat: 0}
signals: [push, kick]
layers:
  door:
    states: {Shut: , Open: , Burnt: }
    transitions:
      - {from: Shut, to: Open, on: push}
      - {from: Shut, to: Open, on: kick}
      - {from: any, to: Burnt, when: heat > 9}
      - {from: Open, to: Shut, enabled: false}
  lid:
    kind: tree
    states: {Shut: , Open: {duration: 300ms}}
    transitions:
      - {from: [Shut, Open], to: Open, on: kick}
"""


def test_transitions_with_the_same_ends_count_apart(engine):
    bob = spawn(TWINS, engine=engine)
    coverage = Coverage(bob.population)
    tick(tick(bob, "kick", times=2), times=5)
    assert coverage.transitions == {
        "door: Shut -> Open": 0,
        "door: Shut -> Open #2": 1,
        "door: any -> Burnt": 0,
        "lid: Shut, Open -> Open": 2,
    }
    assert lines(coverage) == [
        "4 of 5 states, 2 of 4 transitions",
        "  never reached door: Burnt",
        "  never fired door: Shut -> Open",
        "  never fired door: any -> Burnt",
    ]


def test_a_failure_says_why_each_transition_did_not_fire():
    bob = spawn(TWINS)
    coverage = Coverage(bob.population)
    tick(tick(bob, "kick"), heat=4)
    with pytest.raises(AssertionError) as caught:
        coverage.assert_complete(ignore=["door: Burnt"])
    assert lines(caught.value)[1:] == [
        "  never fired door: Shut -> Open",
        "    for G 'bob' in tick 1: push was down",
        "  never fired door: any -> Burnt",
        "    for G 'bob' in tick 2: heat > 9 was false (heat = 4)",
    ]
    with pytest.raises(KeyError, match='did you mean "door: Burnt"'):
        coverage.assert_complete(ignore=["door: Burn"])


def test_it_adds_up_over_worlds_until_it_is_closed():
    with Coverage() as coverage:
        with pytest.raises(ValueError, match="follows nothing"):
            coverage.assert_complete()
        for signal in ("push", "kick"):
            bob = spawn(TWINS)
            coverage.add(bob.population)
            coverage.add(bob.population)
            tick(tick(bob, signal), heat=10)
        with pytest.raises(ValueError, match="another graph"):
            coverage.add(spawn("layers: {main: {states: {A: }}}").population)
    tick(bob, "kick")
    coverage.assert_complete()
    assert list(coverage.transitions.values()) == [1, 1, 2, 1]
