"""The operation frame: what one actor's layers ask for in one tick, and who won each field."""

from collections import defaultdict

from tickwise.catalog.specs import BlockSpec, Need
from tickwise.compiler.tables import LayerTable
from tickwise.compiler.usage import Usage
from tickwise.data.fields import BOOL, FLOAT, INT, FieldType
from tickwise.layout.cells import Cell, Record
from tickwise.layout.row import Layout


class OperationFrame:
    """Scratch cells that go back to their defaults for each actor.

    Most operations are written in order of rank, so the last write is the right one. The others
    keep a rank beside each value, which also says whether it was written at all.

    `loose` operations have no cells. CPython keeps them as ordinary attributes, which are four
    times as quick, when they are floats and bools that no later phase needs.
    """

    def __init__(self, layout: Layout, rank_all: bool = False, allow_loose: bool = False) -> None:
        self.record = record = Record()
        self.values: dict[BlockSpec, dict[str, Cell]] = {}
        self.ranks: dict[BlockSpec, dict[str, Cell]] = {}
        self.sequences: dict[BlockSpec, Cell] = {}
        ranked = _needing_ranks(layout)
        self.loose = [
            operation
            for operation in layout.operations
            if allow_loose and operation not in ranked
            if all(field.type in (FLOAT, BOOL) for field in operation.fields)
        ]
        for number, operation in enumerate(layout.operations):
            if operation in self.loose:
                continue
            prefix = f"operation_{number}"
            self.values[operation] = {
                field.name: record.add(f"{prefix}_value_{index}", field.type, field.default)
                for index, field in enumerate(operation.fields)
            }
            if rank_all or operation in ranked:
                self.ranks[operation] = {
                    field.name: record.add(
                        f"{prefix}_rank_{index}", FieldType("int32", field.type.length)
                    )
                    for index, field in enumerate(operation.fields)
                }
            if operation.discrete:
                self.sequences[operation] = record.add(f"{prefix}_sequence", INT)
        # By the operator's place in the list: whether it won its claims.
        self.won = {
            number: record.add(f"won_{number}", BOOL)
            for number, use in enumerate(layout.operators)
            if use.logic.claims
        }
        self.posted = record.add("posted", INT) if layout.messages.posts else None
        record.pack()
        self.size = record.size


def _needing_ranks(layout: Layout) -> set[BlockSpec]:
    ranked = {operation for operation in layout.operations if operation.discrete}
    for use in layout.operators:
        if use.logic.claims and not use.logic.callback("wants"):
            ranked.update(Usage().add_uses([use]).blocks(Need.OPERATION))
    for layer in layout.tables.layers:
        ranked |= _written_out_of_order(layer)
    return ranked


def _written_out_of_order(layer: LayerTable) -> set[BlockSpec]:
    """Operations that a shallow state may write after a deeper one."""
    depths: defaultdict[BlockSpec, set[int]] = defaultdict(set)
    switching = Usage()
    for operation in Usage().add_uses(layer.evaluators).add_terms(layer.on_update).operations:
        depths[operation].add(-1)
    for state in layer.states:
        switching.add_uses(state.uses, ("enter", "exit", "pause", "resume"))
        switching.add_terms((*state.on_enter, *state.on_exit, *state.on_pause, *state.on_resume))
        for operation in Usage().add_state(state).operations:
            depths[operation].add(state.depth - bool(state.history))
    for transition in layer.transitions:
        switching.add_terms(transition.do)
        for operation in Usage().add_terms(transition.do).operations:
            depths[operation].update(
                layer.states[source].depth if source >= 0 else -1 for source in transition.sources
            )
    # A chart's regions take turns, so even its updates are out of order.
    late = depths if layer.kind == "chart" else switching.operations
    return {operation for operation in late if len(depths[operation]) > 1}
