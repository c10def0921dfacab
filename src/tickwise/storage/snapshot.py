"""A world's whole state at one moment.

The small parts are immutable and replaced when they change, so history shares them for free.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.specs import BlockSpec
from tickwise.data.fields import GridType
from tickwise.layout.row import Layout
from tickwise.storage.faults import Fault
from tickwise.storage.mail import NO_MAIL, Mail

SharedValues = Mapping[BlockSpec, Mapping[str, Any]]


class TickState(NamedTuple):
    """What belongs to no one population."""

    # Of a fixed tick's length, in parts of a flick: see `Rate`.
    remainder: int = 0
    next_id: int = 1
    next_token: int = 1
    next_sequence: int = 1
    mail: Mail = NO_MAIL
    # Only the fields that the game has set.
    shared: SharedValues = {}  # noqa: RUF012 (never changed in place)
    # Only the leases that the game has resized.
    slots: Mapping[BlockSpec, int | None] = {}
    # The flicks that all ticks so far lasted, less `Rate.whole` for each. Most ticks leave it
    # alone, and no checksum has it.
    surplus: int = 0

    def with_mail(self, mail: Mail, next_sequence: int = 0) -> "TickState":
        """As `_replace`, which takes several times as long. 0 keeps the sequence."""
        remainder, next_id, token, sequence, _, shared, slots, surplus = self
        return tuple.__new__(
            TickState,
            (remainder, next_id, token, next_sequence or sequence, mail, shared, slots, surplus),
        )


class PopulationHeader(NamedTuple):
    """All of a population but its rows. `ids` rise, and are in the order of the rows."""

    ids: NDArray[np.int64] = np.zeros(0, np.int64)
    suspended: bool = False
    time_scale: float = 1.0
    # Events that it lost: lossy ones that did not fit, and any that reached a halted actor.
    dropped: int = 0
    faults: Mapping[int, Fault] = {}


@dataclass(frozen=True)
class PopulationSnapshot:
    """`rows` has one line of `layout.size` bytes for each id."""

    layout: Layout
    header: PopulationHeader
    rows: NDArray[np.uint8]

    @property
    def records(self) -> NDArray[Any]:
        """The rows, with a field for each of the layout's cells."""
        return self.layout.records(self.rows)


@dataclass(frozen=True)
class Snapshot:
    ticks: int
    tick_state: TickState
    populations: Mapping[str, PopulationSnapshot]


def locate(ids: NDArray[np.int64], wanted: Any) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """The row of each wanted id, and whether it is there at all."""
    rows = np.minimum(ids.searchsorted(wanted), len(ids) - 1)
    return rows, (ids[rows] == wanted) if len(ids) else np.zeros(np.shape(wanted), np.bool_)


def row_of(ids: NDArray[np.int64], actor: int) -> int | None:
    row = int(ids.searchsorted(actor))
    return row if row < len(ids) and ids[row] == actor else None


def shared_value(tick_state: TickState, block: BlockSpec, name: str) -> Any:
    """A shared field's value: a scalar, or an array that must not be changed."""
    if name in (values := tick_state.shared.get(block, {})):
        return values[name]
    field = next(field for field in block.fields if field.name == name)
    if field.type.length is None:
        return field.default
    array = np.array(field.default, field.type.dtype)
    return (
        array.reshape(len(array), field.type.width) if isinstance(field.type, GridType) else array
    )
