"""Gives a worker what a tick reads besides its rows: shared data and the held slots."""

from collections.abc import Iterable, Mapping
from typing import Any

from tickwise.backends.worker import Worker
from tickwise.catalog.specs import BlockSpec
from tickwise.codegen.lowering.workspace import shared_key, taken_key
from tickwise.layout.row import Layout
from tickwise.storage.snapshot import SharedValues, TickState, shared_value


def bind_shared(
    worker: Worker, layout: Layout, tick_state: TickState, known: SharedValues | None = None
) -> None:
    """`known` is what the worker was given last. Only what has changed since is bound again."""
    for block in layout.shared:
        now, then = tick_state.shared.get(block, {}), (known or {}).get(block, {})
        for field in block.fields:
            if known is None or now.get(field.name) is not then.get(field.name):
                give = worker.put if field.type.length is None else worker.bind
                give(
                    shared_key(layout, block, field.name),
                    shared_value(tick_state, block, field.name),
                )


def bind_taken(workers: Iterable[Worker], layout: Layout, taken: Mapping[BlockSpec, Any]) -> None:
    for lease in layout.leases.keys() & taken:
        for worker in workers:
            worker.bind(taken_key(layout, lease), taken[lease])
