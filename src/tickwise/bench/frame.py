"""How every suite measures: rivals take turns in one run, and are then compared by ratio."""

import gc
import statistics
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from time import perf_counter

from tickwise.data.errors import TickwiseError


class WrongAnswerError(TickwiseError):
    """A contender did not do the work that it was timed for."""


class UnavailableError(Exception):
    """A contender cannot run here. The message says what it lacks."""


@dataclass(frozen=True)
class Trial:
    """One round of one contender. Only `step` is timed; both it and `prepare` get 0, 1, 2..."""

    step: Callable[[int], object]
    steps: int = 1
    # How many of the table's units one step covers, such as the number of actors.
    units: int = 1
    prepare: Callable[[int], object] | None = None
    # Called after the last step. Raises WrongAnswerError.
    verify: Callable[[], object] | None = None


@dataclass(frozen=True)
class Contender:
    """`start` sets up a fresh round. ImportError or UnavailableError from it means a skip."""

    name: str
    start: Callable[[], Trial]


@dataclass(frozen=True)
class Row:
    """One figure. For a race it is the median step, and `slowest` the slowest, both per unit."""

    name: str
    value: float | None = None
    # "s" is shown in whichever of ns, us, ms and s reads best.
    unit: str = "s"
    slowest: float | None = None
    # To the table's baseline.
    ratio: float | None = None
    note: str = ""


@dataclass(frozen=True)
class Table:
    title: str
    rows: Sequence[Row] = field(default_factory=tuple)
    # The name of the row that ratios are taken to.
    baseline: str = ""

    def __getitem__(self, name: str) -> Row:
        return {row.name: row for row in self.rows}[name]


def race(title: str, contenders: Sequence[Contender], rounds: int) -> Table:
    """Time `contenders` in turns, so that a busy moment of the machine falls on all of them.

    The baseline is the first that can run. The slowest step leaves out each round's first, which
    may compile or touch memory for the first time.
    """
    times: dict[str, list[list[float]]] = {each.name: [] for each in contenders}
    skipped: dict[str, str] = {}
    for _ in range(rounds):
        for contender in contenders:
            if contender.name in skipped:
                continue
            try:
                trial = contender.start()
            except (ImportError, UnavailableError) as error:
                missing = getattr(error, "name", None)
                skipped[contender.name] = f"{missing} is not installed" if missing else str(error)
                continue
            try:
                times[contender.name].append(_time(trial))
            except WrongAnswerError as error:
                raise WrongAnswerError(f"{contender.name} gave a wrong answer: {error}") from None
    medians = {
        name: statistics.median(step for steps in each for step in steps)
        for name, each in times.items()
        if each
    }
    baseline = next(iter(medians), "")
    rows = [
        Row(name, medians[name], "s", _slowest(each), medians[name] / medians[baseline])
        if each
        else Row(name, note=f"skipped: {skipped[name]}")
        for name, each in times.items()
    ]
    return Table(title, rows, baseline)


def expect(found: object, right: object, what: str = "the result") -> None:
    if found != right:
        raise WrongAnswerError(f"{what} is {found}, not {right}")


def _time(trial: Trial) -> list[float]:
    step, prepare, times = trial.step, trial.prepare, []
    # Another contender's garbage must not be collected on this one's time.
    gc.collect()
    for number in range(trial.steps):
        if prepare:
            prepare(number)
        began = perf_counter()
        step(number)
        times.append(perf_counter() - began)
    if trial.verify:
        trial.verify()
    return [each / trial.units for each in times]


def _slowest(rounds: list[list[float]]) -> float:
    return max(max(steps[1:] or steps) for steps in rounds)
