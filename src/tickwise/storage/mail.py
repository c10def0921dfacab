"""Events in flight: published in one tick, delivered in the next."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.specs import BlockSpec
from tickwise.data.blocks import Event
from tickwise.data.fields import Value
from tickwise.layout.cells import WORD, dtype_of
from tickwise.layout.messages import HEADER_WORDS, KIND, TARGET, TO_EVERYONE, payload_record


@dataclass(eq=False)
class Mail:
    """A table of messages in order of delivery, never changed once made.

    A message's KIND is a place in `events`. Across populations an event is known by its name.
    """

    events: tuple[BlockSpec, ...]
    table: NDArray[np.int64]

    def __len__(self) -> int:
        return len(self.table)

    def where(self, chosen: NDArray[Any]) -> "Mail":
        return Mail(self.events, self.table[chosen])

    def reaching(self, actor: int) -> "Mail":
        """The messages for one actor, and all broadcasts. Only the first call reads the others."""
        order, targets = self._by_target
        spans = (targets.searchsorted([each, each + 1]) for each in (actor, TO_EVERYONE))
        return self.where(np.sort(np.concatenate([order[start:stop] for start, stop in spans])))

    def payloads(self, kind: int) -> NDArray[Any]:
        """Every message as a record of one event's fields, which only means much for that kind."""
        if kind not in self._payloads:
            dtype = payload_dtype(self.events[kind], self.table.shape[1])
            self._payloads[kind] = self.table.view(dtype)[:, 0]
        return self._payloads[kind]

    @cached_property
    def _payloads(self) -> dict[int, NDArray[Any]]:
        return {}

    @cached_property
    def _by_target(self) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
        order = self.table[:, TARGET].argsort()
        return order, self.table[order, TARGET]

    def __reduce__(self) -> tuple[Any, ...]:
        return Mail, (self.events, self.table)

    @classmethod
    def of(cls, event: BlockSpec, letters: Sequence[tuple[int, Mapping[str, Value]]]) -> "Mail":
        """Messages from the game, each given as its target and its values by name."""
        mail = cls((event,), np.zeros((len(letters), _words_of(event)), np.int64))
        mail.table[:, TARGET] = [target for target, _ in letters]
        for field in event.fields:
            column = [values.get(field.name, field.default) for _, values in letters]
            mail.payloads(0)[field.name] = column
        return mail

    @classmethod
    def joined(cls, parts: Iterable["Mail"]) -> "Mail":
        filled = [part for part in parts if len(part.table)]
        if len(filled) <= 1:
            return filled[0] if filled else NO_MAIL
        events = {event.name: event for part in filled for event in part.events}
        kinds = {name: kind for kind, name in enumerate(events)}
        width = max(part.table.shape[1] for part in filled)
        table = np.zeros((sum(map(len, filled)), width), np.int64)
        start = 0
        for part in filled:
            rows = table[start : start + len(part)]
            rows[:, : part.table.shape[1]] = part.table
            rows[:, KIND] = np.array([kinds[event.name] for event in part.events])[rows[:, KIND]]
            start += len(part)
        return cls(tuple(events.values()), table)


NO_MAIL = Mail((), np.zeros((0, HEADER_WORDS), np.int64))


@lru_cache(maxsize=256)
def _words_of(event: BlockSpec) -> int:
    return payload_record(event).size // WORD


@lru_cache(maxsize=256)
def payload_dtype(event: BlockSpec, words: int) -> np.dtype[Any]:
    return dtype_of(payload_record(event).cells.values(), words * WORD)


class PlainEvent(Event):
    """An event that an asset emits by a name that no class has."""

    def __repr__(self) -> str:
        return f"{vars(self)['name']}()"


def event_from(spec: BlockSpec, record: Any) -> Event:
    """An object of the event's class, from a message."""
    cls: Any = spec.cls or PlainEvent
    event: Event = cls.__new__(cls)
    values = {each.name: each.type.present(record[each.name]) for each in spec.fields}
    vars(event).update({} if spec.cls else {"name": spec.name}, **values)
    vars(event).update(sender=int(record["sender"]), sequence=int(record["sequence"]))
    return event
