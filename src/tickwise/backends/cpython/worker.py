"""Runs the generated step in CPython."""

import sys
import weakref
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.backends.cpython.grids import Grid
from tickwise.backends.cpython.packed import read_only
from tickwise.backends.cpython.step import SIFTED, PythonStep
from tickwise.backends.cpython.structures import WriteHook, behaviour, ranked_view, structure
from tickwise.backends.numpy.sifting import FEWEST_ROWS, UNUSUAL, Sieve
from tickwise.backends.numpy.vectorising.step import FEWEST_VECTORISED, ColumnStep
from tickwise.backends.step import BUILT_IN
from tickwise.backends.worker import Failure, Limits, Sweep, Worker
from tickwise.codegen.bundles import builder
from tickwise.codegen.phases import Phase
from tickwise.codegen.views import Span, View
from tickwise.data.fields import FieldType, GridType, Value
from tickwise.data.texts import TEXTS
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.layout.cells import allocate, copy_span
from tickwise.layout.row import STEPPING

_FEWEST_FOR_COLUMNS = 64
# A tick that must point the sieve at other rows costs it as much as this many that need not. So a
# small crowd is sifted only once its number has stayed the same for a tick.
_COST_OF_POINTING = 4
# A native crowd never keeps a view of every row.
_MOST_ON_DEMAND = 2048


class _RowsOnDemand(dict[int, Any]):
    """Stands in for the list of row views when only a few are wanted, and keeps those."""

    def __init__(self, make: Callable[[int, int], list[Any]]) -> None:
        self._make = make

    def __missing__(self, index: int) -> Any:
        if len(self) >= _MOST_ON_DEMAND:
            self.clear()
        return self.setdefault(index, self._make(index, index + 1)[0])


class PythonWorker(Worker):
    """`observe` and `on_write` are for a traced step. `work.actor_at` is the caller's to set."""

    step: PythonStep

    def __init__(
        self,
        step: PythonStep,
        limits: Limits,
        observe: Callable[..., Any] | None = None,
        on_write: WriteHook | None = None,
    ) -> None:
        super().__init__(step, limits)
        workspace = step.workspace
        TEXTS.pin(step.texts)
        self.functions = {
            **BUILT_IN,
            **step.tables,
            **step.constants,
            **step.callbacks,
            **{name: builder(*bundle) for name, bundle in step.bundles.items()},
            "islice": islice,
            "observe": observe,
        }
        step.run_in(self.functions)
        self.scratch = allocate(workspace.record.size)
        self._on_write = on_write
        self._setters: defaultdict[str, list[Callable[[Any], None]]] = defaultdict(list)
        self._objects: dict[View, Any] = {}
        self._row_class = self._class_over_rows(workspace.row, step.layout.size, "index", "staged")
        self._row_parts = {
            name: self._class_over_rows(view, step.layout.size)
            for name, view in workspace.row.nested().items()
        }
        self._live: Any = None
        self._staged: NDArray[np.uint8] | None = None
        self._rows: list[Any] = []
        # How many rows the sieve is pointed at, and how many the last tick had.
        self._sifted_count = self._last_count = 0
        self.work = self._object(workspace.work)
        self._tick = self.work.tick
        self.work.journal.posters = {e.cls: self.functions[f] for e, f in step.posters.items()}
        self.work.journal.spawners = {key: self.functions[f] for key, f in step.spawners.items()}
        self.work.journal.spawnable = {}
        self.work.journal.empty = partial(Worker.empty_journal, weakref.proxy(self))
        self._set_up()

    def bind(self, key: str, array: NDArray[Any]) -> None:
        if key == "rows":
            self._live, self._rows, self._sifted_count = array, [], 0
            self.work.rows = _RowsOnDemand(self._make_rows)
        elif key == "staged" and array.size:
            self._staged = array
        for setter in self._setters.get(key, ()):
            setter(array)

    def put(self, key: str, value: Value) -> None:
        for setter in self._setters.get(key, ()):
            setter(value)

    def begin(self, flicks: int, number: int, replaying: bool) -> None:
        tick = self._tick
        self.work.flicks = flicks
        tick.number = number
        tick.replaying = replaying

    def list_rows(self, count: int) -> None:
        """Keep a view of each of the first `count` rows, for passes that visit them all."""
        if count > len(self._rows):
            self._rows += self._make_rows(len(self._rows), count)
            self.work.rows = self._rows

    def keep_up(self, count: int) -> None:
        """After spawning: if it keeps views, add the new rows'."""
        if self._rows:
            self.list_rows(count)

    def first_sweep(self, count: int) -> Sweep:
        """How to run the first phase: by columns or through the sieve, if either pays."""
        if count < FEWEST_ROWS or self.work.held or not self.step.sifted:
            return self.sweep
        if count < self._sieve.least_rows:
            return self.sweep
        is_many = count >= FEWEST_VECTORISED and self.step.usual_row
        return self._sweep_vectorised if is_many else self._sweep_sifted

    def later_sweep(self, phase: Phase, count: int) -> Sweep:
        """How to run a later phase. One that only closes the tick goes by columns, if that pays."""
        is_bare = phase.parts == ("closing",) and not self.step.layout.tables.derived
        return self._close_columns if is_bare and count >= _FEWEST_FOR_COLUMNS else self.sweep

    def row(self, index: int) -> Any:
        return (
            self._rows[index] if index < len(self._rows) else self._make_rows(index, index + 1)[0]
        )

    @cached_property
    def _sieve(self) -> Sieve:
        return Sieve(self.step.layout, self.step.sifted)

    @cached_property
    def _column_step(self) -> ColumnStep:
        assert self.step.usual_row
        return ColumnStep(self.step.usual_row(), self.work, self._sieve.checks)

    def _letter_counts(self, count: int) -> Any:
        work = self.work
        return np.asarray(work.mail_lists)[1 : 2 * count : 2] if work.has_mail else None

    def _sweep_vectorised(self, function: str, start: int, stop: int) -> Sequence[Failure]:
        work, step = self.work, self._column_step
        # A debugger must see every line of logic run.
        if sys.gettrace() or step.is_resting():
            return self._sweep_sifted(function, start, stop)
        self._tick.dt = work.flicks / FLICKS_PER_SECOND
        left = step.run(self._live[:stop], self._letter_counts(stop), self.notes)
        if left is None:
            return self._sweep_sifted(function, start, stop)
        numbers = [repeat(UNUSUAL)] * len(self.step.sifted)
        work.calm = zip(map(self._rows.__getitem__, left), *numbers)  # noqa: B905
        return self.sweep(SIFTED, start, stop) if left else ()

    def _sweep_sifted(self, function: str, start: int, stop: int) -> Sequence[Failure]:
        work, sieve = self.work, self._sieve
        if stop != self._sifted_count:
            has_changed, self._last_count, self._sifted_count = stop != self._last_count, stop, 0
            if has_changed and stop < _COST_OF_POINTING * sieve.least_rows:
                return self.sweep(function, start, stop)
            sieve.point_at(self._live[:stop])
            self._sifted_count = stop
        has_mail = self._letter_counts(stop) > 0 if work.has_mail else None
        calm, chosen = sieve.sift(work.flicks, has_mail, work.listening)
        views = self._rows if chosen is None else map(self._rows.__getitem__, chosen)
        work.calm = zip(views, *calm)  # noqa: B905 (a keyword doubles the cost)
        failures = self.sweep(SIFTED, start, stop)
        if self.step.layout.is_one_pass:
            sieve.lower_signals()
        return failures

    def _close_columns(self, _: str, start: int, stop: int) -> Sequence[Failure]:
        rows, layout = self._live[start:stop], self.step.layout
        copy_span(rows, None, layout.intent_size, layout.input_size)
        rows[:, layout.flags.offset] &= 0xFF ^ STEPPING
        return ()

    def _failure(self, error: Exception) -> Failure:
        trace = error.__traceback__
        while trace and trace.tb_frame.f_globals is not self.functions:
            trace = trace.tb_next
        if trace is None:
            raise error
        return Failure(trace.tb_frame.f_locals["row"].index, error.with_traceback(trace))

    def _make_rows(self, start: int, stop: int) -> list[Any]:
        def views(cls: Any) -> list[Any]:
            made: list[Any] = (cls * (stop - start)).from_buffer(self._live, offset)[:]
            return made

        offset = start * self.step.layout.size
        rows = views(self._row_class)
        for index, row in enumerate(rows, start):
            row.index = index
        if self._staged is not None:
            frames, size = self._staged.reshape(-1).data, self.step.frame.size
            for index, row in enumerate(rows, start):
                row.staged = frames[index * size : (index + 1) * size]
        for name, cls in self._row_parts.items():
            for row, part in zip(rows, views(cls), strict=True):
                setattr(row, name, part)
        return rows

    def _class_over_rows(self, view: View, stride: int, *attributes: str) -> Any:
        namespace = {"__slots__": (*view.nested(), *attributes), **behaviour(view)}
        cls = structure(view.name, view.slots(), stride, namespace)
        for name, span in view.spans().items():
            self._follow(span, partial(setattr, cls, name))
        return cls

    def _object(self, view: View) -> Any:
        """The one object for a view of the scratch memory."""
        if view not in self._objects:
            if view.plain:
                self._plain_object(view)
            elif any(slot.rank for slot in view.slots().values()):
                work = self._objects[self.step.workspace.work]
                self._objects[view] = ranked_view(view, self.scratch, work, self._on_write)
            else:
                cls = structure(view.name, view.slots(), namespace=behaviour(view))
                self._objects[view] = cls.from_buffer(self.scratch)
        return self._objects[view]

    def _plain_object(self, view: View) -> None:
        names = (*view.members, "actor_at", "posters", "spawners", "spawnable", "empty", "calm")
        made = self._objects[view] = type(view.name, (), {"__slots__": names, **behaviour(view)})()
        for name, slot in view.slots().items():
            cell, setter = slot.cell, partial(object.__setattr__, made, name)
            if cell.type.is_packed:
                setter = _through(read_only(f"{view.name}.{name}", cell.type), setter)
            is_bytes = cell.type.length is not None
            setter(self.scratch[cell.offset : cell.end].data if is_bytes else cell.default)
            if self.step.workspace.record.cells.get(cell.name) is cell:
                self._setters[cell.name].append(setter)
        for name, span in view.spans().items():
            if span.key != "rows":
                self._follow(span, partial(object.__setattr__, made, name), f"{view.name}.{name}")
        for name, nested in view.nested().items():
            object.__setattr__(made, name, self._object(nested))

    def _follow(self, span: Span, setter: Callable[[Any], None], what: str = "") -> None:
        """Have `setter` called with each array that is bound to the span, as CPython indexes it."""
        if isinstance(span.element, GridType):
            self._setters[span.key].append(_through(Grid.of, setter))
        elif isinstance(span.element, FieldType) and span.element.is_packed:
            read = read_only(what, replace(span.element, length=0))
            self._setters[span.key].append(_through(read, setter))
        elif isinstance(span.element, FieldType):

            def flat(array: NDArray[Any]) -> memoryview:
                memory = array.reshape(-1).data
                return memory if span.writable else memory.toreadonly()

            self._setters[span.key].append(lambda array: setter(flat(array)))
        else:
            cls = self._class_over_rows(span.element, span.element.stride)
            # One type serves arrays of any length. ctypes.POINTER would cache `cls` for ever.
            endless = cls * (sys.maxsize // span.element.stride)

            def records(array: NDArray[Any]) -> None:
                view = endless.from_address(array.ctypes.data)
                view.keeps_alive = array
                setter(view)

            self._setters[span.key].append(records)


def _through(convert: Callable[[Any], Any], setter: Callable[[Any], None]) -> Any:
    return lambda value: setter(convert(value))
