"""Turns the game's changes to `tw.Shared` data into input."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.specs import BlockSpec
from tickwise.data.columns import column_of
from tickwise.data.fields import Field
from tickwise.data.interrupts import uninterrupted
from tickwise.sim import commands
from tickwise.sim.simulation import Simulation
from tickwise.sim.values import checked, checked_array
from tickwise.storage.inputs import SetShared
from tickwise.storage.snapshot import shared_value


class SharedStore:
    """History keeps the arrays of shared data, so the game is lent copies to change."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self.lent: dict[tuple[BlockSpec, str], NDArray[Any]] = {}
        # The same, in the form in which the game sees them.
        self._shown: dict[tuple[BlockSpec, str], Any] = {}

    def get(self, block: BlockSpec, field: Field, writable: bool) -> Any:
        value = shared_value(self._simulation.tick_state, block, field.name)
        if field.type.length is None:
            return field.type.present(value)
        if not writable:
            value = value.view()
            value.flags.writeable = False
            return column_of(value, field.type)
        if (block, field.name) not in self.lent:
            self._simulation.end_quiet()
            self.lent[block, field.name] = lent = value.copy()
            self._shown[block, field.name] = column_of(lent, field.type)
        return self._shown[block, field.name]

    def set(self, block: BlockSpec, field: Field, value: object) -> None:
        lent = self.lent.get((block, field.name))
        if lent is not None and value is self._shown[block, field.name]:
            return
        check = checked if field.type.length is None else checked_array
        given = SetShared(block, field.name, check(f"{block.name}.{field.name}", field.type, value))
        if lent is not None:
            self._end_loan((block, field.name))
        commands.apply(self._simulation, given)

    @uninterrupted
    def record(self) -> None:
        """Turn what has changed in the lent arrays into input."""
        for (block, name), array in self.lent.items():
            known = shared_value(self._simulation.tick_state, block, name)
            if not np.array_equal(array.view(np.uint8), known.view(np.uint8)):
                commands.apply(self._simulation, SetShared(block, name, np.array(array)))

    def take_back(self) -> None:
        """As `record`, and a late write to a lent array becomes an error."""
        if self.lent:
            self.record()
            for key in list(self.lent):
                self._end_loan(key)

    def _end_loan(self, key: tuple[BlockSpec, str]) -> None:
        for array in (self.lent.pop(key), self._shown.pop(key)):
            if isinstance(array, np.ndarray):
                array.flags.writeable = False
