"""What every part of the lowering shares."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from tickwise.catalog.specs import BlockSpec, Logic
from tickwise.codegen import ir
from tickwise.codegen.ir import Assign, Block, Expr, For, Local, Operand, datum
from tickwise.codegen.lowering.workspace import Workspace, in_row
from tickwise.codegen.names import INDEX, LANE, ROW, WORK
from tickwise.codegen.sites import Site, SiteKind
from tickwise.compiler.tables import ROOT, Role
from tickwise.data.fields import BOOL, FieldType
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.layout.cells import Cell
from tickwise.layout.frame import OperationFrame
from tickwise.layout.layer import LayerLayout
from tickwise.layout.row import Layout

# Makes a call of a generated function from the arguments that follow `row, work, i`.
Routine = Callable[..., Expr]


class Scope(NamedTuple):
    """Where a piece of logic runs. `time` is in flicks."""

    layer: LayerLayout | None = None
    state: int = ROOT
    transition: int | None = None
    time: Expr = ir.Const(0)
    progress: Expr = ir.Const(0.0)
    # Whether signals are the layer's own copies in `work`, and not the row's.
    owns_signals: bool = False
    # Whether the transition has been taken, and is not just being tested.
    has_fired: bool = False

    @property
    def seconds(self) -> Expr:
        return self.time / FLICKS_PER_SECOND

    def probe(self, kind: SiteKind, value: Operand, *details: Operand, **about: Any) -> Expr:
        return ir.Probe(self._site(kind, about), value, details)

    def mark(self, kind: SiteKind, *values: Operand, **about: Any) -> ir.Mark:
        return ir.Mark(self._site(kind, about), values)

    def _site(self, kind: SiteKind, about: dict[str, Any]) -> Site:
        layer = self.layer.table.index if self.layer else None
        return Site(kind, layer, self.state, self.transition, **about)


class Lowering:
    def __init__(self, layout: Layout, frame: OperationFrame) -> None:
        self.layout = layout
        self.frame = frame
        self.workspace = Workspace(layout, frame)
        self.functions: list[ir.Function] = []
        # The names of those that a compiler should not be made to inline.
        self.apart: list[str] = []
        # All that the functions call.
        self.logic: dict[Logic, None] = {}
        # The constants that it is configured with.
        self.settings: list[object] = []
        # The function that writes each class of event into the journal.
        self.posters: dict[BlockSpec, str] = {}
        # The same for spawns, by population and keywords.
        self.spawners: dict[tuple[str, ...], str] = {}
        # Each chart's `Queues`, which its statements share with its steps.
        self.queues: dict[LayerLayout, Any] = {}
        self._ranks_per_layer = max((layer.depth for layer in layout.layers), default=0) + 1

    def define(
        self, name: str, parameters: Sequence[Local], body: Block, returns: ir.Type = None
    ) -> Routine:
        """A function of one actor, which takes `row, work, i` and then `parameters`."""
        self.functions.append(ir.Function(name, (ROW, WORK, INDEX, *parameters), body))
        return self.declare(name, returns)

    def define_apart(
        self, name: str, parameters: Sequence[Local], body: Block, returns: ir.Type = None
    ) -> Routine:
        """Like `define`, for one that has too many callers to be copied into each."""
        self.apart.append(name)
        return self.define(name, parameters, body, returns)

    def declare(self, name: str, returns: ir.Type = None) -> Routine:
        """For calls of a function that is defined later."""
        return partial(ir.call, name, ROW, WORK, INDEX, returns=returns)

    def signal_cell(self, name: str) -> Cell:
        """The running layer's own copy of a signal."""
        return self.workspace.scratch(self.layout.cells[name].name, BOOL)

    def variable(self, name: str, scope: Scope) -> Expr:
        if scope.owns_signals and self.layout.variables[name].role is Role.SIGNAL:
            return self.workspace.at(self.signal_cell(name))
        return in_row(self.layout.cells[name])

    def take_rank(self, scope: Scope) -> Assign:
        """A later layer outranks an earlier one, and a deeper state a shallower one."""
        assert scope.layer
        table = scope.layer.table
        level = 0 if scope.state == ROOT else len(table.states[scope.state].chain)
        rank = datum(1 + table.index * self._ranks_per_layer + level)
        return Assign(self.workspace["rank"], rank)


def constant(kind: FieldType, stored: Any) -> ir.Const:
    """A stored scalar or packed value, as generated code assigns it."""
    if not kind.is_packed:
        return datum(stored)
    value = kind.present(stored)
    return ir.Const(tuple(value) if isinstance(value, list) else value, "DEFAULT")


def lanewise(make: Callable[[Expr, Expr], ir.Statement], target: Expr, other: Expr) -> ir.Statement:
    """The statement that `make` gives for two scalars, or for each pair of two arrays' elements."""
    length = getattr(ir.type_of(target), "length", None)
    return For(LANE, [length], [make(target[LANE], other[LANE])]) if length else make(target, other)
