"""What became of an actor's leases in a tick, in words."""

from collections.abc import Iterator
from typing import Any

from tickwise.catalog.specs import BlockSpec
from tickwise.layout.row import ANY_SLOT, NO_CLAIM, Layout


def lease_changes(layout: Layout, began: Any, asked: Any, committed: Any) -> Iterator[str]:
    """The rows are as the tick began, as its logic left them, and once the claims were settled."""
    for lease, cells in layout.leases.items():
        token, wanted = began[cells.token.name], int(asked[cells.wanted.name])
        if began[cells.held.name] and committed[cells.token.name] != token:
            is_lost = asked[cells.token.name] == token and committed[cells.refused.name]
            verb = "lost" if is_lost else "gave up"
            yield f"{lease.name}: {verb} {slot_name(lease, int(began[cells.slot.name]))}"
        if wanted != NO_CLAIM:
            answer = ", and was refused" * bool(committed[cells.refused.name])
            if committed[cells.held.name]:
                won = (
                    slot_name(lease, int(committed[cells.slot.name]))
                    if wanted == ANY_SLOT
                    else "it"
                )
                answer = f", and won {won}"
            yield f"{lease.name}: claimed {slot_name(lease, wanted)}{answer}"


def slot_name(lease: BlockSpec, slot: int) -> str:
    if slot == ANY_SLOT:
        return "any slot"
    if lease.is_on_actors:
        return f"actor {slot}" if slot else "nobody"
    if not lease.grid:
        return f"slot {slot}"
    cell = []
    for count in lease.grid:
        slot, place = divmod(slot, count)
        cell.append(place)
    return "a point off the grid" if slot else f"cell {tuple(cell)}"
