"""A world by names alone: what a save holds, and what a migration starts from."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from tickwise.data.fields import INT
from tickwise.layout.kinds import Typed
from tickwise.layout.messages import KIND, SENDER, SEQUENCE, TARGET
from tickwise.layout.schema import Schema, schema_of
from tickwise.persist.documents import Document
from tickwise.storage.inputs import Key
from tickwise.storage.mail import Mail
from tickwise.storage.snapshot import PopulationHeader, PopulationSnapshot, TickState

COUNTERS = ("remainder", "next_id", "next_token", "next_sequence")
ADDRESS = {"target": TARGET, "sender": SENDER, "sequence": SEQUENCE}


@dataclass(frozen=True)
class SavedPopulation:
    name: str
    schema: Schema
    header: PopulationHeader
    rows: NDArray[np.uint8]

    @classmethod
    def of(
        cls, name: str, population: PopulationSnapshot, fingerprint: str, whole: bool
    ) -> "SavedPopulation":
        """Unless `whole`, context that opts out of saves is left out, bytes and all."""
        layout, rows = population.layout, population.rows
        left_out = [] if whole else [v.name for v in layout.variables.values() if not v.save]
        if left_out:
            rows = rows.copy()
            for cell in (layout.cells[each] for each in left_out):
                cell.copy(rows, None)
        return cls(name, schema_of(layout, fingerprint, left_out), population.header, rows)


@dataclass(frozen=True)
class SavedWorld:
    """`mail`, `shared` and `requests` are plain data with `Typed` values."""

    ticks: int
    seed: int
    hz: float
    # What `advance` has left over.
    owed: int
    counters: Mapping[str, int]
    populations: Sequence[SavedPopulation]
    keys: Mapping[int, Key]
    mail: Sequence[Document]
    shared: Mapping[str, Mapping[str, Typed]]
    slots: Mapping[str, int | None]
    requests: Sequence[Document]


def counters_of(tick_state: TickState) -> dict[str, int]:
    return {name: getattr(tick_state, name) for name in (*COUNTERS, "surplus")}


def shared_of(tick_state: TickState) -> dict[str, dict[str, Typed]]:
    return {
        block.name: {
            f.name: Typed.of(f.type, values[f.name]) for f in block.fields if f.name in values
        }
        for block, values in tick_state.shared.items()
    }


def mail_of(mail: Mail) -> Iterator[Document]:
    """For each kind of event, its columns. `order` gives their places among all the mail."""
    for kind, event in enumerate(mail.events):
        places = np.flatnonzero(mail.table[:, KIND] == kind)
        if len(places):
            records = mail.payloads(kind)[places]
            yield {
                "event": event.name,
                "order": Typed.of(INT, places),
                **{key: Typed.of(INT, mail.table[places, word]) for key, word in ADDRESS.items()},
                "fields": {f.name: Typed.of(f.type, records[f.name]) for f in event.fields},
            }
