"""A digest of a world's state that is the same on either engine."""

from collections.abc import Iterator
from hashlib import blake2b
from typing import Any

import numpy as np

from tickwise.compiler.tables import Role
from tickwise.data.fields import FieldType, GridType
from tickwise.data.packed import leaves
from tickwise.layout.messages import KIND, TARGET, payload_record
from tickwise.layout.row import Layout
from tickwise.storage.mail import Mail
from tickwise.storage.snapshot import PopulationSnapshot, Snapshot, TickState, shared_value


def checksum_of(snapshot: Snapshot) -> str:
    """32 hex digits. It goes field by field, since padding and the signs of NaNs may differ."""
    digest = blake2b(digest_size=16)
    parts = [_tick_state(snapshot.ticks, snapshot.tick_state)]
    parts += [
        _population(p) for p in snapshot.populations.values() if len(p.rows) or p.header.suspended
    ]
    for values in (values for part in parts for values in part):
        array = np.ascontiguousarray(values)
        if array.dtype.kind == "f" and np.isnan(array).any():
            array = np.where(np.isnan(array), array.dtype.type("nan"), array)
        digest.update(array.size.to_bytes(8, "little"))
        digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


def unchecked_cells(layout: Layout) -> set[str]:
    """Input, context that opts out of rewinds or saves, and all that may be derived from that."""
    variables = layout.variables.values()
    names = {variable.name for variable in variables if not (variable.rewind and variable.save)}
    for use in layout.tables.derived:
        taken = [wanted for callback in use.logic.callbacks for wanted in callback.requirements]
        fields = [(w.writes, f.name) for w in taken if w.block for f in w.block.fields]
        if any(name in names for writes, name in fields if not writes):
            names.update(name for writes, name in fields if writes)
    names.update(layout.named(Role.INTENT), layout.named(Role.SIGNAL))
    return {layout.cells[name].name for name in names}


def _tick_state(ticks: int, tick_state: TickState) -> Iterator[Any]:
    counters = (
        tick_state.remainder,
        tick_state.next_id,
        tick_state.next_token,
        tick_state.next_sequence,
    )
    yield np.array([ticks, *counters], np.int64)
    yield from _mail(tick_state.mail)
    for block in sorted(tick_state.shared, key=lambda block: block.name):
        for field in block.fields:
            value, default = (
                np.asarray(shared_value(state, block, field.name), field.type.dtype)
                for state in (tick_state, TickState())
            )
            if not np.array_equal(value, default):
                yield _text(f"{block.name}.{field.name}")
                yield from _numbers(field.type, value)
                if isinstance(field.type, GridType):
                    yield np.array(value.shape, np.int64)
    for lease in sorted(tick_state.slots, key=lambda lease: lease.name):
        if tick_state.slots[lease] != lease.slots:
            yield _text(f"{lease.name} {tick_state.slots[lease]}")


def _mail(mail: Mail) -> Iterator[Any]:
    for kind, event in sorted(enumerate(mail.events), key=lambda pair: pair[1].name):
        places = np.flatnonzero(mail.table[:, KIND] == kind)
        if len(places):
            records = mail.payloads(kind)[places]
            yield from (_text(event.name), places.astype(np.int64), mail.table[places, TARGET])
            for cell in payload_record(event).cells.values():
                yield from _numbers(cell.type, records[cell.name])


def _population(population: PopulationSnapshot) -> Iterator[Any]:
    header, records = population.header, population.records
    yield header.ids
    yield np.array([header.suspended, header.time_scale], np.float64)
    skipped = unchecked_cells(population.layout)
    for name, cell in population.layout.record.cells.items():
        if name not in skipped:
            yield from _numbers(cell.type, records[name])


def _numbers(kind: FieldType, stored: Any) -> Iterator[Any]:
    return (values for _, values in leaves(kind, stored))


def _text(text: str) -> Any:
    return np.frombuffer(text.encode(), np.uint8)
