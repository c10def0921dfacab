"""Gives a worker what a tick reads besides its rows: shared data, mail and the held slots."""

from collections.abc import Iterable, Mapping
from typing import Any

from tickwise.backends.worker import Worker
from tickwise.catalog.specs import BlockSpec
from tickwise.codegen.lowering.workspace import received_keys, shared_key, taken_key
from tickwise.layout.row import Layout
from tickwise.storage.delivery import Delivery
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


def bind_tick_data(
    workers: Iterable[Worker],
    layout: Layout,
    delivery: Delivery | None,
    taken: Mapping[BlockSpec, Any],
) -> None:
    arrays = {taken_key(layout, lease): taken[lease] for lease in layout.leases.keys() & taken}
    if delivery:
        arrays |= {"inbox": delivery.inbox, "mail_starts": delivery.starts}
        for kind in layout.messages.taken:
            arrays.update(zip(received_keys(kind), delivery.of_kind(kind), strict=True))
    for worker in workers:
        worker.put("has_mail", delivery is not None)
        for key, array in arrays.items():
            worker.bind(key, array)
