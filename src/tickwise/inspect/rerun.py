"""Runs the traced step over a copy of the row that a tick began with."""

import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from tickwise.backends.cpython.step import traced_step
from tickwise.backends.cpython.worker import PythonWorker
from tickwise.backends.letters import IN_PYTHON
from tickwise.backends.step import Step
from tickwise.codegen.phases import FIRST_PHASE
from tickwise.codegen.sites import Site
from tickwise.codegen.views import View
from tickwise.inspect.past import Past
from tickwise.layout.cells import allocate
from tickwise.layout.messages import DESPAWN, FIRST_SPAWN, KIND, spawned_fields
from tickwise.sim.binding import bind_shared, bind_taken
from tickwise.sim.executor import Executor
from tickwise.sim.mailbox import Mailbox
from tickwise.sim.others import Others
from tickwise.storage import leases
from tickwise.storage.mail import Mail, event_from
from tickwise.storage.snapshot import PopulationSnapshot

# The sites at which the row is kept, to tell what each callback changed.
_WITH_ROW = frozenset(
    {"layer", "end", "enter", "update", "exit", "pause", "resume", "call", "statement", "switch"}
    | {"initial"}
)


class Written(NamedTuple):
    """A write to an operation. One that did not land was outranked by an earlier one."""

    operation: str
    field: str
    element: int | None
    value: Any
    landed: bool


@dataclass(slots=True)
class Report:
    """What the step reported at a site. A "rival" has its own reports as its value."""

    site: Site
    value: Any
    details: tuple[Any, ...] = ()
    row: Any = None
    writes: list[Written] = field(default_factory=list)


class Rerun(NamedTuple):
    reports: list[Report]
    error: Exception | None
    # The row as the step left it, and the operation frame.
    row: Any
    operations: Any
    step: Step
    emitted: tuple[str, ...]


class Tracer:
    """A population's traced step. It is made on first use and runs one row at a time."""

    def __init__(self, executor: Executor) -> None:
        self._step = traced_step(executor.layout)
        self._limits = executor.wiring.limits
        # The debugger runs it from a thread of its own.
        self.turn = threading.RLock()
        self._rows = allocate(1, executor.layout.size)
        self._reports: list[Report] = []
        self._call: Report | None = None
        self._tested: set[tuple[int | None, int | None]] = set()
        # The slots held in the tick last run, which is known by its own list of input.
        self._taken: tuple[object, dict[Any, Any]] = (None, {})
        self._worker = PythonWorker(self._step, self._limits, self._observe, self._on_write)
        self._others = Others([(executor.layout, [self._worker])], is_native=False)
        self._mailbox = Mailbox(executor.layout, self._limits, [self._worker], IN_PYTHON)
        self._worker.bind("rows", self._rows)
        self._worker.prepare_journal(1, listening=False)

    def run(self, past: Past, tick: int) -> Rerun:
        worker, frame = self._worker, self._step.frame
        self._rows[0] = np.frombuffer(past.start(tick).tobytes(), np.uint8)
        self._reports, self._tested = [], set()
        self._hand_in(past, tick)
        worker.discard()
        error = next((failure.error for failure in worker.sweep(FIRST_PHASE, 0, 1)), None)
        operations = np.ndarray((), frame.record.dtype, worker.scratch[: frame.size].copy())
        row = past.as_row(self._rows[0])
        return Rerun(self._reports, error, row, operations, self._step, self._emitted())

    def _hand_in(self, past: Past, tick: int) -> None:
        worker, layout, record = self._worker, self._step.layout, past.record(tick)
        tick_state, flags = record.tick_state, np.array([past.flags(tick)], np.uint8)
        self._mailbox.discard()
        if len(tick_state.mail):
            mail = tick_state.mail.reaching(past.actor)
            self._mailbox.deliver(mail, np.array([past.actor]), flags.data)
        bind_shared(worker, layout, tick_state)
        worker.work.journal.spawnable = past.simulation.spawnable
        if (layout.leases or layout.others) and self._taken[0] is not record.inputs:
            populations = [
                PopulationSnapshot(
                    executor.layout, frame.header, frame.rows[: len(frame.header.ids)]
                )
                for executor, frame in zip(
                    past.simulation.executors.values(), record.frames, strict=False
                )
            ]
            self._others.show(populations)
            self._taken = (
                record.inputs,
                leases.taken_by_lease(layout.leases, tick_state, populations),
            )
        bind_taken([worker], layout, self._taken[1])
        worker.put("held", past.flags(tick))
        worker.begin(past.population_length(tick), tick, replaying=False)

    def _emitted(self) -> tuple[str, ...]:
        return tuple(self._spelt(message) for notes in self._worker.notes for message in notes)

    def _spelt(self, message: Any) -> str:
        messages, kind, table = self._step.layout.messages, int(message[KIND]), message[None]
        if kind >= 0:
            payload = Mail(messages.events, table).payloads(kind)[0]
            return repr(event_from(messages.events[kind], payload))
        if kind == DESPAWN:
            return "despawn"
        form = messages.spawns[FIRST_SPAWN - kind]
        given = spawned_fields(messages, FIRST_SPAWN - kind, table)
        values = (f"{f.name}={f.type.present(given[f.name].tolist()[0])!r}" for f in form.fields)
        return f"spawn {form.population}({', '.join(values)})"

    def _observe(self, site: Site, value: Any, *details: Any) -> Any:
        if site.kind == "rival":
            if (site.layer, site.transition) not in self._tested:
                self._test_rival(site, value)
            return None
        report = Report(site, _kept(value), tuple(map(_kept, details)))
        if site.kind in _WITH_ROW:
            report.row = self._step.layout.records(self._rows.copy())[0]
            self._call = report
        elif site.kind == "eligible":
            self._tested.add((site.layer, site.transition))
        self._reports.append(report)
        return value

    def _test_rival(self, site: Site, test: Callable[[], object]) -> None:
        reports, self._reports = self._reports, []
        # A test may draw a random number, or choose an event.
        row, scratch = self._rows.copy(), self._worker.scratch.copy()
        try:
            test()
        except Exception:
            # The winner may be what guards this one, as from a division by zero.
            self._reports = []
        self._rows[:], self._worker.scratch[:] = row, scratch
        reports.append(Report(site, self._reports))
        self._reports = reports

    def _on_write(
        self, view: View, name: str, element: int | None, value: Any, lands: bool
    ) -> None:
        assert self._call
        self._call.writes.append(Written(view.name, name, element, value, lands))


def _kept(value: Any) -> Any:
    """An array is a view of the row, which goes on changing."""
    is_view = hasattr(value, "__len__") and not isinstance(value, str | tuple)
    return tuple(value) if is_view else value


_TRACERS: WeakKeyDictionary[Executor, Tracer] = WeakKeyDictionary()


def rerun(past: Past, tick: int) -> Rerun:
    if past.executor not in _TRACERS:
        _TRACERS[past.executor] = Tracer(past.executor)
    tracer = _TRACERS[past.executor]
    with tracer.turn:
        return tracer.run(past, tick)
