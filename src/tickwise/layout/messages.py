"""The format of a message: a header of 64-bit words, then an event's payload.

The journal that a step writes, the mail in flight and an inbox are all tables of messages.
"""

from collections.abc import Iterable

from tickwise.catalog.specs import BlockSpec
from tickwise.data.fields import ACTOR_ID, INT
from tickwise.layout.cells import WORD, Cell, Record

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
SWITCH_BASE = 1 << 32


def payload_record(event: BlockSpec) -> Record:
    """The event's fields, at their offsets in a message."""
    record = Record(start=HEADER_WORDS * WORD)
    record.cells["sender"] = Cell("sender", ACTOR_ID, 0, SENDER * WORD)
    record.cells["sequence"] = Cell("sequence", INT, 0, SEQUENCE * WORD)
    for field in event.fields:
        record.add(field.name, field.type, field.default)
    record.pack()
    return record


class Messages:
    """The events that a graph receives and emits. An event's kind is its place in `events`."""

    def __init__(self, received: Iterable[BlockSpec], emitted: Iterable[BlockSpec]) -> None:
        self.received = tuple(dict.fromkeys(received))
        self.emitted = tuple(dict.fromkeys(emitted))
        self.events = tuple(dict.fromkeys(self.received + self.emitted))
        self.can_drop = any(event.lossy for event in self.events)
        self.payloads = [payload_record(event) for event in self.events]
        self.words = max([HEADER_WORDS, *(record.size // WORD for record in self.payloads)])
