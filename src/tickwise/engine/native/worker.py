"""Runs the compiled kernels."""

from typing import Any

from numpy.typing import NDArray

from tickwise.data.fields import Scalar
from tickwise.engine.cells import allocate
from tickwise.engine.library import CURSOR
from tickwise.engine.phases import FIRST_PHASE
from tickwise.engine.step import Step
from tickwise.engine.structures import structure
from tickwise.engine.views import Slot
from tickwise.engine.worker import Failure, Limits, Worker


class NativeWorker(Worker):
    def __init__(self, step: Step, limits: Limits, kernels: dict[str, Any]) -> None:
        super().__init__(step, limits)
        record = step.workspace.record
        self._kernels = kernels
        self._scratch = allocate(record.size)
        self._address = self._scratch.ctypes.data
        slots = {name: Slot(cell) for name, cell in record.cells.items()}
        self._cells = structure("Work", slots).from_buffer(self._scratch)
        self._spans = {
            name.removeprefix("span_"): getattr(self._cells, name)
            for name in record.cells
            if name.startswith("span_")
        }
        self._bound: dict[str, NDArray[Any]] = {}
        # The rows that the first phase copied into history before it changed them.
        self.copied = range(0)
        self._set_up()
        self.bind("spare_row", allocate(step.layout.size))

    def bind(self, key: str, array: NDArray[Any]) -> None:
        self._bound[key] = array
        if (span := self._spans.get(key)) is not None:
            span[:] = array.ctypes.data, array.size

    def put(self, key: str, value: Scalar) -> None:
        if key in self.step.workspace.record.cells:
            setattr(self._cells, key, value)

    def begin(self, flicks: int, number: int, replaying: bool) -> None:
        cells = self._cells
        cells.flicks = flicks
        cells.tick_number = number
        cells.tick_replaying = replaying

    def aim(self, before: NDArray[Any], next_input: NDArray[Any] | None) -> None:
        """Set where a tick copies the rows, and any rows whose input it should leave in them."""
        self.copied = range(0)
        self.bind("before", before)
        self._cells.feeding = next_input is not None
        if next_input is not None:
            self.bind("next_input", next_input)

    def sweep(self, function: str, start: int, stop: int) -> None:
        if function != FIRST_PHASE:
            super().sweep(function, start, stop)
            return
        self._counts[CURSOR] = start - 1
        try:
            super().sweep(function, start, stop)
        finally:
            self.copied = range(start, self._counts[CURSOR] + 1)

    def call(self, function: str, start: int, stop: int) -> None:
        self._kernels[function](self._address, start, stop)

    def _failure(self, error: Exception) -> Failure:
        return Failure(self._counts[CURSOR], error, self._bound["spare_row"].tobytes())
