"""The format of a message: a header of 64-bit words, then an event's payload.

The journal that a step writes, the mail in flight and an inbox are all tables of messages.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.specs import BlockSpec
from tickwise.data.fields import ACTOR_ID, INT
from tickwise.layout.cells import WORD, Cell, Record
from tickwise.layout.spawns import SpawnForm

# The header's words.
KIND, ROW, TARGET, SENDER, SEQUENCE = range(5)
HEADER_WORDS = 5

# Targets that are not ids.
TO_SELF = -1
TO_EVERYONE = -2

# Kinds that are notes for listeners, not events. A note keeps its layer in SENDER and its state
# in TARGET; a switch keeps there the state that it left, and in SEQUENCE the one that it chose
# and the transition that it took, each -1 for none: (transition + 1) * SWITCH_BASE + state + 1.
ENTERED = -1
EXITED = -2
SWITCHED = -3
PAUSED = -4
RESUMED = -5
STATE_NOTES = (ENTERED, EXITED, PAUSED, RESUMED)
SWITCH_BASE = 1 << 32

# Kinds that ask for a change in the world. Each form of spawn has its own, counting down.
DESPAWN = -6
FIRST_SPAWN = -7


def payload_record(event: BlockSpec) -> Record:
    """The event's fields, at their offsets in a message."""
    record = Record(start=HEADER_WORDS * WORD)
    record.cells["sender"] = Cell("sender", ACTOR_ID, 0, SENDER * WORD)
    record.cells["sequence"] = Cell("sequence", INT, 0, SEQUENCE * WORD)
    for field in event.fields:
        record.add(field.name, field.type, field.default)
    record.pack()
    return record


def _spawn_record(form: SpawnForm) -> Record:
    record = Record(start=HEADER_WORDS * WORD)
    for number, field in enumerate(form.fields):
        record.add(f"value_{number}", field.type, field.default).label = field.name
    record.pack()
    return record


class Messages:
    """The events that a graph receives and emits. An event's kind is its place in `events`."""

    def __init__(
        self,
        routed: Iterable[BlockSpec],
        taken: Sequence[BlockSpec],
        emitted: Iterable[BlockSpec],
        spawns: tuple[SpawnForm, ...],
        despawns: bool,
    ) -> None:
        self.received = tuple(dict.fromkeys((*routed, *taken)))
        self.kinds = {event.name: kind for kind, event in enumerate(self.received)}
        # The kinds that are read as a `tw.Inbox`, and so are delivered in tables of their own too.
        self.taken = tuple(map(self.received.index, taken))
        self.emitted = tuple(dict.fromkeys(emitted))
        self.events = tuple(dict.fromkeys(self.received + self.emitted))
        self.can_drop = any(event.lossy for event in self.events)
        self.payloads = [payload_record(event) for event in self.events]
        self.spawns, self.despawns = spawns, despawns
        self.spawn_payloads = list(map(_spawn_record, spawns))
        self.changes_world = bool(spawns or despawns)
        # Whether the outbox can hold anything.
        self.posts = bool(self.emitted or self.changes_world)
        sizes = (record.size // WORD for record in (*self.payloads, *self.spawn_payloads))
        self.words = max([HEADER_WORDS, *sizes])


def spawned_fields(messages: Messages, form: int, table: NDArray[np.int64]) -> dict[str, Any]:
    """Reads each message of a contiguous table as a spawn of this form, giving columns by name."""
    record = messages.spawn_payloads[form]
    payloads: Any = np.ndarray(len(table), record.dtype, table, strides=(table.shape[1] * WORD,))
    names = messages.spawns[form].keywords
    return {name: payloads[cell] for name, cell in zip(names, record.cells, strict=True)}
