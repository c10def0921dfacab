"""Runs the layers one after another, each blind to what the others do in the same tick."""

from collections.abc import Callable
from functools import partial

from tickwise.backends.numpy.sifting import BUSY, UNUSUAL, can_sift
from tickwise.catalog.specs import Need
from tickwise.codegen.ir import Assign, Block, Comment, Do, For, If, Instruction, Switch
from tickwise.codegen.lowering import machine, tree
from tickwise.codegen.lowering.context import Lowering, copy, in_row, in_work
from tickwise.codegen.lowering.statements import invoke
from tickwise.codegen.lowering.states import States
from tickwise.compiler.tables import ROOT
from tickwise.layout.cells import Cell
from tickwise.layout.layer import LayerLayout, owner_names
from tickwise.layout.row import Layout


class Layers:
    def __init__(self, lowering: Lowering) -> None:
        self._lowering = lowering
        self._ticks: dict[States, Block] = {}
        self._layers = [States(lowering, layer) for layer in lowering.layout.layers]

    def tick(self) -> Block:
        return self._independently(self._tick)

    def sifted_tick(self, unusual: Block) -> Block:
        """As `tick`, but by the sieve's `calm_N`: a calm leaf only runs its logic.

        `unusual` deals with a whole row instead, and must leave the block.
        """
        first = next(each.table.index for each in self._layers if can_sift(each.layer))
        layers = self._independently(partial(self._sifted_tick, unusual))
        return [If(f"calm_{first} == {UNUSUAL}", unusual), *layers] if first else layers

    def stop(self) -> Block:
        """Exit every state that has been entered, and then the evaluators."""
        return self._independently(self._stop)

    def _independently(self, lower: Callable[[States], Block]) -> Block:
        """What a later layer reads goes back to its committed value until all layers have run."""
        block: list[Instruction] = []
        afterwards: list[Instruction] = []
        for states in self._layers:
            hidden = [
                (
                    in_row(cell),
                    in_work(self._lowering.workspace.scratch(f"kept_{cell.name}", cell.type)),
                    cell,
                )
                for cell in _seen_later(self._lowering.layout, states.layer)
            ]
            block.append(Comment(f"layer {states.table.index}"))
            for stored, kept, cell in hidden:
                block += copy(kept, stored, cell.type.length)
                afterwards += copy(stored, kept, cell.type.length)
            block += lower(states)
            for stored, kept, cell in hidden:
                block += _swap(stored, kept, cell.type.length)
        return [*block, *afterwards]

    def _tick(self, states: States) -> Block:
        if states not in self._ticks:
            is_tree, state = states.table.kind == "tree", in_row(states.layer.state)
            choose, take = (tree if is_tree else machine).choose(states)
            leaf = f"never_negative({state})" if self._lowering.native and not is_tree else state
            opening, closing = self._opening(states), self._closing(states, take)
            self._ticks[states] = [Assign("leaf", leaf), *opening, *choose, *closing]
        return self._ticks[states]

    def _sifted_tick(self, unusual: Block, states: States) -> Block:
        if not can_sift(states.layer):
            return self._tick(states)
        index, parameters = states.table.index, "row, work, i, flicks"
        opening, closing = self._opening(states), self._closing(states, [])
        cases: dict[int, Block] = {
            number: [*opening, *case, *closing] for number, case in machine.stay(states).items()
        }
        # Apart, since CPython runs a short loop quicker.
        step = self._lowering.define(f"step_{index}", parameters, self._tick(states))
        cases[BUSY] = [Do(f"{step}({parameters})")]
        if states is self._layers[0]:
            cases[UNUSUAL] = unusual
        return [Switch(f"calm_{index}", cases)]

    def _opening(self, states: States) -> Block:
        """What a layer of either kind does before it updates its states."""
        lowering, root = self._lowering, states.scope(ROOT)
        rise: list[Instruction] = []
        for name in states.signals if states.owns_signals else ():
            up = in_row(lowering.layout.cells[name])
            if carried := states.layer.carried.get(name):
                up += f" or {in_row(carried)}"
            rise.append(Assign(lowering.variable(name, root), up))
        return [
            *lowering.mark("layer", root, "leaf"),
            *rise,
            *self._start_evaluators(states),
            *states.advance(root),
            *self._evaluators(states, "update"),
        ]

    def _closing(self, states: States, take: Block) -> Block:
        """What it does once it has chosen: `take` the transition, with its signals down."""
        lowering, layer, root = self._lowering, states.layer, states.scope(ROOT)
        carry = [
            Assign(in_row(cell), lowering.variable(name, root))
            for name, cell in layer.carried.items()
        ]
        return [
            *(self._lower_signals(states) if take or carry else []),
            *take,
            *carry,
            *lowering.mark("end", root, in_row(layer.state)),
        ]

    def _stop(self, states: States) -> Block:
        entering, started = in_row(states.layer.entering), states.layer.started
        deepest = f"{entering} - 2 if {entering} else {states.depth_of('leaf')}"
        leave = Do(f"{states.leave_function}(row, work, i, leaf, {deepest}, 0, True)")
        return [
            Assign("leaf", in_row(states.layer.state)),
            *self._lower_signals(states),
            If("leaf >= 0", [leave]),
            *([If(in_row(started), self._evaluators(states, "exit"))] if started else []),
        ]

    def _lower_signals(self, states: States) -> Block:
        owned = states.signals if states.owns_signals else ()
        return [Assign(in_work(self._lowering.signal_cell(name)), "False") for name in owned]

    def _start_evaluators(self, states: States) -> Block:
        if states.layer.started is None:
            return []
        started = in_row(states.layer.started)
        return [If(f"not {started}", [Assign(started, "True"), *self._evaluators(states, "enter")])]

    def _evaluators(self, states: States, role: str) -> Block:
        uses, scope = states.table.evaluators, states.scope(ROOT)
        given = {Need.EXIT: "exit_reason(True, False)"}
        return [
            instruction
            for use, owner in zip(uses, owner_names(uses), strict=True)
            for instruction in invoke(self._lowering, scope, use, role, owner, given)
        ]


def _seen_later(layout: Layout, layer: LayerLayout) -> list[Cell]:
    later = layout.layers[layer.table.index + 1 :]
    read = set().union(*(other.usage.mentioned for other in later))
    cells = [layout.cells[name] for name in sorted(layer.usage.produced & read)]
    written = {wanted.block for wanted in layer.usage.takes(Need.LEASE) if wanted.writes}
    for lease, parts in layout.leases.items():
        if lease in written and any(lease in other.usage.blocks(Need.LEASE) for other in later):
            cells += parts
    return cells


def _swap(one: str, other: str, length: int | None) -> Block:
    if length is None:
        return [Assign(f"{one}, {other}", f"{other}, {one}")]
    return [For("lane", str(length), _swap(f"{one}[lane]", f"{other}[lane]", None))]
