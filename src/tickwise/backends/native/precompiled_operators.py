"""Gives native workers what they need to run the operators that have a precompiled form."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from numpy.typing import NDArray

from tickwise.backends.native.precompiled import load
from tickwise.backends.worker import Failure, Sweep, Worker
from tickwise.catalog.precompiled import Precompiled
from tickwise.codegen.lowering.precompiled import keys_of
from tickwise.layout.row import Layout


class PrecompiledOperator:
    """`number` is its place in the list of operators."""

    def __init__(self, number: int, form: Precompiled, workers: Sequence[Worker]) -> None:
        self.number = number
        self._form, self._workers, self._keys = form, workers, keys_of(number)
        # The handles point into these.
        self._data = []
        for worker in workers:
            handle, data = load(form)
            self._data.append(data)
            worker.bind(self._keys.handle, handle)
            worker.bind(self._keys.results, np.zeros(form.results))
        self._held = np.zeros(0, np.uint8)

    def around(self, sweep: Sweep, ids: NDArray[np.int64]) -> Sweep:
        """`sweep` over the actors with these ids, with those that the operator holds marked."""
        if len(self._held) < len(ids):
            self._held = np.zeros(2 * len(ids), np.uint8)
            for worker in self._workers:
                worker.bind(self._keys.held, self._held)
        return partial(self._sweep, sweep, ids) if len(ids) else sweep

    def _sweep(
        self, sweep: Sweep, ids: NDArray[np.int64], function: str, start: int, stop: int
    ) -> Sequence[Failure]:
        held = self._form.held()
        if not held:
            return sweep(function, start, stop)
        rows = ids.searchsorted(held).clip(max=len(ids) - 1)
        rows = rows[ids[rows] == held]
        self._held[rows] = 1
        try:
            return sweep(function, start, stop)
        finally:
            self._held[rows] = 0


def precompiled_operators(layout: Layout, natives: Sequence[Worker]) -> list[PrecompiledOperator]:
    """Compiles or loads each one's code, and binds it to these workers."""
    forms = (use.logic.precompiled for use in layout.operators)
    return [PrecompiledOperator(n, form, natives) for n, form in enumerate(forms) if form]
