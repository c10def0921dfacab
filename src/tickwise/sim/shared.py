"""The game's side of `tw.Shared` data."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.specs import BlockSpec
from tickwise.data.errors import unknown_name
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

    def get(self, block: BlockSpec, field: Field, writable: bool) -> Any:
        value = shared_value(self._simulation.tick_state, block, field.name)
        if field.type.length is None:
            return field.type.present(value)
        if not writable:
            value = value.view()
            value.flags.writeable = False
            return value
        if (block, field.name) not in self.lent:
            self.lent[block, field.name] = value.copy()
        return self.lent[block, field.name]

    def set(self, block: BlockSpec, field: Field, value: object) -> None:
        lent = self.lent.get((block, field.name))
        if lent is not None and value is lent:
            return
        check = checked if field.type.length is None else checked_array
        given = SetShared(block, field.name, check(f"{block.name}.{field.name}", field.type, value))
        if lent is not None:
            self.lent.pop((block, field.name)).flags.writeable = False
        commands.apply(self._simulation, given)

    @uninterrupted
    def record(self) -> None:
        """Turn what has changed in the lent arrays into input."""
        for (block, name), array in self.lent.items():
            known = shared_value(self._simulation.tick_state, block, name)
            if not np.array_equal(array.view(np.uint8), known.view(np.uint8)):
                commands.apply(self._simulation, SetShared(block, name, array.copy()))

    def take_back(self) -> None:
        """As `record`, and a late write to a lent array becomes an error."""
        self.record()
        for array in self.lent.values():
            array.flags.writeable = False
        self.lent = {}


class SharedFields:
    """One shared block. An array may be changed in place until the next tick, or replaced."""

    def __init__(
        self,
        store: SharedStore,
        block: BlockSpec,
        can_write: Callable[[], bool],
        require_writable: Callable[[], None],
    ) -> None:
        vars(self).update(
            _store=store, _block=block, _can_write=can_write, _require=require_writable
        )

    def __getattr__(self, name: str) -> Any:
        return self._store.get(self._block, self._field(name), self._can_write())

    def __setattr__(self, name: str, value: object) -> None:
        self._require()
        self._store.set(self._block, self._field(name), value)

    def __dir__(self) -> list[str]:
        return [field.name for field in self._block.fields]

    def __repr__(self) -> str:
        return f"{self._block.name}({', '.join(f'{n}={getattr(self, n)!r}' for n in dir(self))})"

    def _field(self, name: str) -> Field:
        block: BlockSpec = vars(self)["_block"]
        found = next((field for field in block.fields if field.name == name), None)
        if found is None:
            raise unknown_name("field", name, block.name, (field.name for field in block.fields))
        return found
