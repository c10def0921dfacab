"""Gives native workers what they need to run the operators that have a precompiled form."""

from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.backends.native.precompiled import load
from tickwise.backends.worker import Failure, Sweep, Worker
from tickwise.catalog.precompiled import Attendant, Precompiled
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
        self._given = self._bind(self._keys.given, np.zeros(1))
        self._places = np.zeros(0, np.int64)

    def around(self, sweep: Sweep, ids: NDArray[np.int64], work: Any) -> Sweep:
        """`sweep` over the actors with these ids, with the work of their attendants around it.

        `work` is that of the CPython worker, which has the actors' handles.
        """
        if len(self._places) < len(ids):
            self._places = self._bind(self._keys.places, np.zeros(2 * len(ids), np.int64))
        return partial(self._sweep, sweep, ids, work) if len(ids) else sweep

    def _sweep(
        self, sweep: Sweep, ids: NDArray[np.int64], work: Any, function: str, start: int, stop: int
    ) -> Sequence[Failure]:
        attended = self._form.attended()
        if not attended:
            return sweep(function, start, stop)
        near = ids.searchsorted([each[0] for each in attended]).clip(max=len(ids) - 1).tolist()
        actor_at = work.actor_at
        attendants = {
            row: attendant
            for row, (_, actor, attendant) in zip(near, attended, strict=True)
            if actor_at(row) is actor
        }
        in_order = sorted(attendants)
        rows = np.array(in_order, np.intp)
        try:
            self._places[rows] = self._give(map(attendants.__getitem__, in_order))
            failures = list(sweep(function, start, stop))
            used = rows[self._places[rows] == 0].tolist()
        finally:
            self._places[rows] = 0
        given_up = {each.row for each in failures}
        calls = [(row, attendants[row].after_native()) for row in used if row not in given_up]
        for row, call in calls:
            if call:
                # What the game's code asks for now is asked on this actor's behalf.
                actor_at(row)
                try:
                    call()
                except Exception as error:
                    failures.append(Failure(row, error))
        return sorted(failures)

    def _give(self, attendants: Iterable[Attendant]) -> list[int]:
        """Fill `given`, and return the place of each attendant's numbers."""
        given, places = [0.0], []
        for attendant in attendants:
            numbers = attendant.before_native()
            if numbers is None:
                places.append(-1)
            else:
                places.append(len(given))
                given.append(len(numbers))
                given += numbers
        if len(self._given) < len(given):
            self._given = self._bind(self._keys.given, np.zeros(2 * len(given)))
        self._given[: len(given)] = given
        return places

    def _bind(self, key: str, array: NDArray[Any]) -> NDArray[Any]:
        for worker in self._workers:
            worker.bind(key, array)
        return array


def precompiled_operators(layout: Layout, natives: Sequence[Worker]) -> list[PrecompiledOperator]:
    """Compiles or loads each one's code, and binds it to these workers."""
    forms = (use.logic.precompiled for use in layout.operators)
    return [PrecompiledOperator(n, form, natives) for n, form in enumerate(forms) if form]
