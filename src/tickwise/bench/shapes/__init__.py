"""Workloads of other shapes than the guard's, each beside hand-written Python and C."""

from collections.abc import Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

import tickwise as tw
from tickwise.bench.frame import Contender, Table, Trial, WrongAnswerError, race
from tickwise.bench.guard.workload import HISTORY, Engine
from tickwise.bench.in_c import c_trial
from tickwise.bench.shapes import hierarchy, kinds, sentries

_TICKS = 120
# Input repeats from this many actors on, so the answers of a large crowd can be checked.
_PERIOD = 1_000


def run(quick: bool) -> Iterator[Table]:
    rounds, many = (1, 10_000) if quick else (3, 100_000)
    for shape in (hierarchy, sentries):
        yield compare(shape, "python", _PERIOD, rounds)
        yield compare(shape, "native", many, rounds)
    yield compare_kinds("python", _PERIOD, rounds)
    yield compare_kinds("native", many, rounds)


def compare(shape: Any, engine: Engine, count: int, rounds: int) -> Table:
    """Race an engine against the shape written by hand, in Python or in C."""
    right = _right_answer(shape)
    language, rival = ("Python", _in_python) if engine == "python" else ("C", _in_c)
    return race(
        f"{shape.TITLE}, {count:,} actors: time per actor and tick",
        [
            Contender(f"{language} by hand", partial(rival, shape, count, right)),
            Contender(f"Tickwise, {engine}", partial(_tickwise, shape, count, right, engine)),
        ],
        rounds,
    )


def compare_kinds(engine: Engine, count: int, rounds: int) -> Table:
    """Race trees against a machine that goes through the same states."""
    right = kinds.right_answer(_PERIOD, _TICKS)
    return race(
        f"A tree against a machine, {count:,} actors, {engine}: time per actor and tick",
        [
            Contender(form.name, partial(_tickwise, form, count, right, engine))
            for form in kinds.FORMS
        ],
        rounds,
    )


def _inputs(shape: Any, count: int, tick: int) -> tuple[Any, ...]:
    return (np.tile(shape.signs(_PERIOD, tick), count // _PERIOD),)


def _verify(right: list[float], found: Any) -> None:
    if not (np.reshape(found, (-1, _PERIOD)) == right).all():
        raise WrongAnswerError("it differs from the hand-written Python's")


@cache
def _right_answer(shape: Any) -> list[float]:
    actors = shape.by_hand(_PERIOD)
    for tick in range(_TICKS):
        shape.tick_by_hand(actors, shape.signs(_PERIOD, tick).tolist())
    return [actor.x for actor in actors]


def _in_python(shape: Any, count: int, right: list[float]) -> Trial:
    actors = shape.by_hand(count)
    given: list[Any] = []

    def prepare(tick: int) -> None:
        given[:] = _inputs(shape, count, tick)[0].tolist()

    return Trial(
        lambda _: shape.tick_by_hand(actors, given),
        _TICKS,
        count,
        prepare,
        lambda: _verify(right, [actor.x for actor in actors]),
    )


def _in_c(shape: Any, count: int, right: list[float]) -> Trial:
    source = Path(shape.__file__).with_suffix(".c")
    return c_trial(source, count, _TICKS, partial(_inputs, shape, count), partial(_verify, right))


def _tickwise(shape: Any, count: int, right: list[float], engine: Engine) -> Trial:
    world = tw.World(history=HISTORY, engine=engine)
    crowd = shape.populate(world, count)

    def prepare(tick: int) -> None:
        crowd.intents.sign[:] = _inputs(shape, count, tick)[0]

    return Trial(
        lambda _: world.tick(), _TICKS, count, prepare, lambda: _verify(right, crowd.context.x)
    )
