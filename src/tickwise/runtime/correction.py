"""Has operators put the outside world right: `check` before a jump in time, `restore` after."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from tickwise.codegen.lowering.loops import DERIVE
from tickwise.layout.row import FAULTED
from tickwise.runtime.crowd import Crowd, Outcome
from tickwise.runtime.desk import Desk, Mode
from tickwise.runtime.errors import RestoreError
from tickwise.timeline.faults import Fault

# A crowd and some of its rows.
Part = tuple[Crowd, Sequence[int]]


def everyone(desk: Desk) -> list[Part]:
    return [(crowd, range(len(crowd.roster))) for crowd in desk.simulation.crowds.values()]


def has_hook(crowds: Iterable[Crowd], role: str) -> bool:
    return any(use.logic.callback(role) for crowd in crowds for use in crowd.layout.operators)


def check(desk: Desk, parts: Iterable[Part]) -> None:
    """Raise RestoreError if any `check` raises, or returns False or a reason."""
    for crowd, rows in parts:
        for name, failed, verdict in _call_hooks(desk, crowd, rows, "check"):
            if isinstance(verdict, np.bool_ | np.ndarray):
                verdict = bool(verdict.all())
            if isinstance(verdict, Exception | str) or verdict is False:
                actor = desk.populations[crowd.name]._actor(
                    int(crowd.roster.standing.ids[failed[0]])
                )
                reason = "its check returned False" if verdict is False else verdict
                cause = verdict if isinstance(verdict, Exception) else None
                message = f"operator {name} cannot restore {actor}: {reason}; nothing was changed"
                raise RestoreError(message) from cause


def restore(desk: Desk, parts: Iterable[Part], only: Sequence[str] | None = None) -> list[Outcome]:
    """Call every `restore`, or those of the named operators. One that raises faults its actors."""
    outcomes = []
    for crowd, rows in parts:
        faults: dict[int, Fault] = {}
        for name, failed, error in _call_hooks(desk, crowd, rows, "restore", only):
            if isinstance(error, Exception):
                fault = Fault.of(error, desk.simulation.ticks, (name,))
                faults |= dict.fromkeys(crowd.roster.standing.ids[list(failed)].tolist(), fault)
        if faults:
            outcomes.append(Outcome(crowd, None, faults))
    return outcomes


def after_undone_tick(desk: Desk) -> None:
    desk.simulation.settle()
    failures = restore(desk, everyone(desk))
    latch(failures)
    desk.tell(failures)


def raise_first(failures: Iterable[Outcome]) -> None:
    for outcome in failures:
        for fault in outcome.faults.values():
            assert fault.error
            raise fault.error


def latch(outcomes: Iterable[Outcome]) -> None:
    """Make the actors that `restore` failed for stand still."""
    for outcome in outcomes:
        roster = outcome.crowd.roster
        rows = roster.standing.ids.searchsorted(list(outcome.faults))
        roster.keep(rows, roster.layout.flags)
        roster.column(roster.layout.flags)[rows] |= FAULTED
        outcome.crowd.latch(outcome)


def rebuild_derived(desk: Desk, crowd: Crowd, rows: range) -> None:
    """Work out derived fields again. One that cannot be keeps its value until the next tick."""
    if crowd.layout.tables.derived and len(rows):
        _get_ready(desk, crowd)
        runner = crowd.runner
        failures = runner.workers[0].sweep(DERIVE, rows.start, rows.stop)
        for failure in failures if runner.natives else ():
            runner.take_over(DERIVE, failure.row)
        for worker in runner.workers:
            worker.discard()


def _get_ready(desk: Desk, crowd: Crowd) -> None:
    simulation = desk.simulation
    crowd.point_workers(simulation.common)
    crowd.hand_in(None, simulation.taken_slots())
    for worker in crowd.runner.workers:
        worker.begin(0, simulation.ticks, False)
    crowd.runner.python.work.tick.dt = 0.0


def _call_hooks(
    desk: Desk, crowd: Crowd, rows: Sequence[int], role: str, only: Sequence[str] | None = None
) -> Iterator[tuple[str, Sequence[int], object]]:
    """For each call: the operator's name, the rows, and what it returned or raised."""
    if not len(rows) or not has_hook([crowd], role):
        return
    _get_ready(desk, crowd)
    worker, simulation = crowd.runner.python, desk.simulation
    for number, use in enumerate(crowd.layout.operators):
        callback = use.logic.callback(role)
        if callback is None or (only is not None and use.logic.name not in only):
            continue
        for called in [rows] if use.logic.batch else ([row] for row in rows):
            try:
                with desk.inside(Mode.PREVIEWING):
                    if use.logic.batch:
                        crowd.runner.clear_operations(called)
                        batch = crowd.batch(
                            np.array(called), simulation.common, 0, simulation.ticks, False
                        )
                        result = batch.call(use, callback, crowd.wiring.instances.get(number))
                    else:
                        hook = worker.functions[f"{role}_{number}"]
                        result = hook(worker.row(called[0]), worker.work, called[0])
            except Exception as error:
                result = error
            yield use.logic.name, called, result
