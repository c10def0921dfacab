"""An enum field holds only its members, whoever writes it."""

from enum import IntEnum

import numpy as np
import pytest

import tickwise as tw
from tests.runtime.kit import faults, populate


class Gait(IntEnum):
    WALK = 1
    RUN = 4


class Order(tw.Intent):
    place: int = 0
    number: int = 0
    wish: Gait


class Legs(tw.Context):
    gait: Gait
    feet: tw.Array[Gait] = tw.array([Gait.WALK] * 2)


class Notes(tw.Memory):
    last: Gait


class Step(tw.Operation):
    gait: Gait


class Changed(tw.Event):
    gait: Gait


class Ground(tw.Shared):
    best: tw.Array[Gait] = tw.array([Gait.WALK])


@tw.state
def obey(
    order: Order, legs: tw.Write[Legs], notes: Notes, step: Step, outbox: tw.Outbox, ground: Ground
) -> None:
    if order.place == 0:
        legs.gait = order.number
    elif order.place == 1:
        legs.feet[1] = order.number
    elif order.place == 2:
        legs.feet = (1, order.number)
    elif order.place == 3:
        notes.last = order.number
    elif order.place == 4:
        step.gait = order.number
    else:
        outbox.emit(Changed(gait=order.number))
    outbox.emit(Changed())


@tw.operator
def stride(step: Step) -> None:
    pass


def walkers(engine="python"):
    return populate("layers: {a: {states: {A: {logic: obey}}}}", [obey], engine, [stride])


def test_logic_that_stores_another_number_faults(engine):
    world, actors = walkers(engine)
    heard, events = faults(actors), []
    actors.on_event(Changed)(lambda actor, event: events.append(event.gait))
    for number in (4, 2):
        actors.spawn_many(6, place=np.arange(6), number=number)
    world.tick()
    assert [bool(actor.fault) for actor in actors] == [False] * 6 + [True] * 6
    assert {fault.message for fault in heard} == {"RuleError: Gait has no member with the number 2"}
    assert actors.context.gait.tolist() == [4] + [1] * 11
    assert actors.context.feet[:, 1].tolist() == [1, 4, 4] + [1] * 9
    assert events == [Gait.WALK] * 5 + [Gait.RUN, Gait.WALK]


@pytest.mark.parametrize(
    "write",
    [
        "column[0] = number",
        "column[:] = number",
        "column[:1][column[:1] == 1] = number",
        "column += number - 1",
        "column.fill(number)",
        "np.copyto(column, number)",
        "np.putmask(column, column == 1, number)",
        "np.add.at(column, [0], number - 1)",
    ],
)
@pytest.mark.parametrize(
    "column",
    [
        "actors.context.gait",
        "actors.context.feet",
        "actors.intents.wish",
        "world.shared(Ground).best",
    ],
)
def test_a_column_refuses_another_number_and_stays_as_it_was(column, write):
    world, actors = walkers()
    actors.spawn_many(2, place=3, number=1)
    names = {"world": world, "actors": actors, "np": np, "Ground": Ground}
    with pytest.raises(ValueError, match="2 is not a valid Gait"):
        exec(write, names | {"column": eval(column, names), "number": 2})
    assert (eval(column, names) == 1).all()
    exec(write, names | {"column": eval(column, names), "number": 4})
    world.tick()
    assert eval(column, names).flat[0] == Gait.RUN


def test_what_is_computed_from_a_column_may_hold_any_number():
    _, actors = walkers()
    actors.spawn_many(2)
    copy, doubled = actors.context.gait.copy(), actors.context.gait * 2
    copy[0] = doubled[0] = 9
    assert (copy.tolist(), doubled.tolist()) == ([9, 1], [9, 2])
    assert repr(actors.context.gait) == "array([1, 1])"


def test_a_batch_operator_that_stores_another_number_faults():
    @tw.operator(batch=True)
    def hurry(legs: tw.Write[Legs]) -> None:
        legs.gait += 1

    world, actors = populate("layers: {a: {states: {A: }}}", operators=[hurry])
    bob, heard = actors.spawn(), faults(actors)
    world.tick()
    assert (bob.context.gait, heard[0].message) == (1, "ValueError: 2 is not a valid Gait")
