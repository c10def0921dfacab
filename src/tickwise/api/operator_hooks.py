"""Calls the hooks of operators: `check` before a jump in time, `restore` after."""

from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from tickwise.api.driver import Driver, Mode
from tickwise.api.errors import RestoreError
from tickwise.codegen.lowering.loops import DERIVE
from tickwise.layout.row import FAULTED
from tickwise.sim.executor import Executor, Outcome
from tickwise.storage.faults import Fault

# A population and some of its rows.
Part = tuple[Executor, Sequence[int]]


def everyone(driver: Driver) -> list[Part]:
    return [
        (executor, range(len(executor.store))) for executor in driver.simulation.executors.values()
    ]


def has_hook(executors: Iterable[Executor], role: str) -> bool:
    return any(role in executor.operator_roles for executor in executors)


def check(driver: Driver, parts: Iterable[Part]) -> None:
    """Raise RestoreError if any `check` raises, or returns False or a reason."""
    for executor, rows in parts:
        for name, failed, verdict in _call_hooks(driver, executor, rows, "check"):
            if isinstance(verdict, np.bool_ | np.ndarray):
                verdict = bool(verdict.all())
            if isinstance(verdict, Exception | str) or verdict is False:
                actor = driver.populations[executor.name].label(
                    int(executor.store.header.ids[failed[0]])
                )
                reason = "its check returned False" if verdict is False else verdict
                cause = verdict if isinstance(verdict, Exception) else None
                message = f"operator {name} cannot restore {actor}: {reason}; nothing was changed"
                raise RestoreError(message) from cause


def restore(
    driver: Driver, parts: Iterable[Part], only: Sequence[str] | None = None
) -> list[Outcome]:
    """Call every `restore`, or those of the named operators. One that raises faults its actors."""
    outcomes = []
    for executor, rows in parts:
        if "restore" not in executor.operator_roles:
            continue
        faults: dict[int, Fault] = {}
        for name, failed, error in _call_hooks(driver, executor, rows, "restore", only):
            if isinstance(error, Exception):
                fault = Fault.of(error, driver.simulation.ticks, (name,))
                faults |= dict.fromkeys(executor.store.header.ids[list(failed)].tolist(), fault)
        if faults:
            outcomes.append(Outcome(executor, None, faults))
    return outcomes


def restore_after_fault(driver: Driver, population: str, actor: int) -> list[Outcome]:
    """Call `restore` on the operators that had run in the tick in which the actor faulted."""
    executor = driver.simulation.executors[population]
    fault, row = executor.store.header.faults.get(actor), executor.store.find(actor)
    return (
        restore(driver, [(executor, [row or 0])], fault.touched) if fault and fault.touched else []
    )


def after_undone_tick(driver: Driver) -> None:
    driver.simulation.settle()
    failures = restore(driver, everyone(driver))
    latch(failures)
    driver.tell(failures)


def raise_first(failures: Iterable[Outcome]) -> None:
    for outcome in failures:
        for fault in outcome.faults.values():
            assert fault.error
            raise fault.error


def latch(outcomes: Iterable[Outcome]) -> None:
    """Make the actors that `restore` failed for stand still."""
    for outcome in outcomes:
        store = outcome.executor.store
        rows = store.header.ids.searchsorted(sorted(outcome.faults))
        store.keep(rows, store.layout.flags)
        store.column(store.layout.flags)[rows] |= FAULTED
        outcome.executor.latch(outcome)


def rebuild_derived(driver: Driver, executor: Executor, rows: range) -> None:
    """Work out derived fields again. One that cannot be keeps its value until the next tick."""
    if executor.layout.tables.derived and len(rows):
        _get_ready(driver, executor)
        runner = executor.runner
        failures = runner.workers[0].sweep(DERIVE, rows.start, rows.stop)
        for failure in failures if runner.natives else ():
            runner.take_over(DERIVE, failure.row)
        for worker in runner.workers:
            worker.discard()


def _get_ready(driver: Driver, executor: Executor) -> None:
    simulation = driver.simulation
    executor.point_workers(simulation.tick_state)
    executor.hand_in(simulation.taken_slots())
    for worker in executor.runner.workers:
        worker.begin(0, simulation.ticks, False)
    executor.runner.python.work.tick.dt = 0.0


def _call_hooks(
    driver: Driver,
    executor: Executor,
    rows: Sequence[int],
    role: str,
    only: Sequence[str] | None = None,
) -> Iterator[tuple[str, Sequence[int], object]]:
    """For each call: the operator's name, the rows, and what it returned or raised."""
    if not len(rows) or not has_hook([executor], role):
        return
    _get_ready(driver, executor)
    worker, simulation = executor.runner.python, driver.simulation
    for number, use in enumerate(executor.layout.operators):
        callback = use.logic.callback(role)
        if callback is None or (only is not None and use.logic.name not in only):
            continue
        for called in [rows] if use.logic.batch else ([row] for row in rows):
            try:
                with driver.inside(Mode.PREVIEWING):
                    if use.logic.batch:
                        executor.runner.clear_operations(called)
                        batch = executor.batch(
                            np.array(called), simulation.tick_state, 0, simulation.ticks, False
                        )
                        result = batch.call(use, callback, executor.wiring.instances.get(number))
                    else:
                        hook = worker.functions[f"{role}_{number}"]
                        result = hook(worker.row(called[0]), worker.work, called[0])
            except Exception as error:
                result = error
            yield use.logic.name, called, result
