"""A crowd's calm tick has the stores of the simplest callbacks in place of their calls."""

import pytest

import tickwise as tw
from tests.engine.ways import through_the_sieve
from tests.runtime.kit import faults, populate, run

PACE = 7.0


class Move(tw.Operation):
    speed: float = 0.5
    is_low: bool = False


class Body(tw.Context):
    x: float = 0.0


@tw.state
def copies(move: Move, speed: float = 3.0) -> None:
    """A docstring is no statement."""
    move.speed = 9.0
    move.speed = speed


@tw.state
def constants(move: Move) -> None:
    move.speed = 2
    move.is_low = True


@tw.state
class Own:
    speed: float = 4.0

    def update(self, move: Move) -> None:
        move.speed = self.speed


@tw.state
def from_global(move: Move) -> None:
    move.speed = PACE


@tw.state
def doubles(move: Move, speed: float = 3.0) -> None:
    speed = 2 * speed
    move.speed = speed


@tw.state
def by_keyword(move: Move, *, speed: float = 5.0) -> None:
    move.speed = speed


@tw.operator
def motor(move: Move, body: tw.Write[Body]) -> None:
    body.x += -move.speed if move.is_low else move.speed


@pytest.mark.parametrize(
    ("logic", "speed", "is_inlined"),
    [
        (copies, 3.0, True),
        (constants, -2.0, True),
        (Own, 4.0, True),
        (from_global, 7.0, False),
        (doubles, 6.0, False),
        (by_keyword, 5.0, False),
    ],
)
@through_the_sieve()
def test_a_crowd_moves_as_its_callback_says(logic, speed, is_inlined):
    text = "layers: {main: {states: {Going: {logic: %s}}}}" % logic.__name__  # noqa: UP031
    world, crowd = populate(text, [logic], operators=[motor])
    seen = faults(crowd)
    crowd.spawn_many(200)
    run(world, 3)
    assert not seen
    assert set(crowd.context.x.tolist()) == {3 * speed}
    calm = crowd.graph.source().partition("def sifted_phase_0")[2].partition("\ndef ")[0]
    assert (f"call_{logic.__name__}" not in calm) == is_inlined
