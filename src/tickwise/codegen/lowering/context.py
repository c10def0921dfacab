"""What every part of the lowering shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from tickwise.backends.emitter import by_shape
from tickwise.backends.numpy.sifting import CalmLeaves
from tickwise.codegen.ir import Assign, Block, Do, For, Function, hole
from tickwise.codegen.lowering.symbols import Symbols
from tickwise.codegen.lowering.workspace import Workspace
from tickwise.codegen.sites import Site, SiteKind
from tickwise.compiler.tables import ROOT, Role
from tickwise.data.fields import BOOL
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.layout.cells import Cell
from tickwise.layout.frame import OperationFrame
from tickwise.layout.layer import LayerLayout
from tickwise.layout.row import Layout

_BYTE_ARRAYS = ("frame", "blank_frame", "staged")
_MOST_UNROLLED = 20_000
_MOST_NATIVE_LINES = 120


@dataclass(frozen=True)
class Scope:
    """Where a piece of logic runs. `time` and `progress` are expressions, `time` in flicks."""

    layer: LayerLayout | None = None
    state: int = ROOT
    transition: int | None = None
    time: str = "0"
    progress: str = "0.0"
    # Whether signals are the layer's own copies in `work`, and not the row's.
    owns_signals: bool = False

    @property
    def seconds(self) -> str:
        return f"{self.time} / {FLICKS_PER_SECOND}"


class Lowering:
    def __init__(self, layout: Layout, native: bool, traced: bool) -> None:
        self.layout = layout
        self.native = native
        self.traced = traced
        self.frame = OperationFrame(
            layout, traced, allow_loose=layout.is_one_pass and not (native or traced)
        )
        self.workspace = Workspace(layout, self.frame)
        self.symbols = Symbols()
        self.functions: list[Function] = []
        self.sites: list[Site] = []
        self.sifted: dict[LayerLayout, CalmLeaves] = {}
        self._ranks_per_layer = max((layer.depth for layer in layout.layers), default=0) + 1

    def define(self, name: str, parameters: str, body: Block) -> str:
        self.functions.append(Function(name, parameters, body))
        return name

    def define_loop(self, name: str, parameters: str, body: Block) -> None:
        """A function over many rows, which looks up what they share only once."""
        work = self.workspace.work
        self.functions.append(Function(name, parameters, body, {*work.nested(), *_BYTE_ARRAYS}))

    def table(self, label: str, values: Sequence[float]) -> str:
        return self.symbols.tabulator.name(label, values)

    def may_unroll(self, size: int) -> bool:
        """Whether to write `size` steps out, state by state, instead of looping over tables."""
        return not self.traced and size <= _MOST_UNROLLED

    def if_compact(self, cases: dict[int, Block]) -> dict[int, Block] | None:
        """The cases, unless they are too varied for Numba to compile quickly."""
        shapes = (next(iter(group.values())) for group in by_shape(cases)) if self.native else ()
        return cases if sum(text.count("\n") + 1 for text in shapes) <= _MOST_NATIVE_LINES else None

    def signal_cell(self, name: str) -> Cell:
        """The running layer's own copy of a signal."""
        return self.workspace.scratch(self.layout.cells[name].name, BOOL)

    def variable(self, name: str, scope: Scope) -> str:
        if scope.owns_signals and self.layout.variables[name].role is Role.SIGNAL:
            return f"work.cells.{self.signal_cell(name).name}"
        return f"row.{self.layout.cells[name].name}"

    def take_rank(self, scope: Scope) -> Block:
        """A later layer outranks an earlier one, and a deeper state a shallower one."""
        assert scope.layer
        table = scope.layer.table
        level = 0 if scope.state == ROOT else len(table.states[scope.state].chain)
        return [Assign("work.rank", hole(1 + table.index * self._ranks_per_layer + level))]

    def observed(self, kind: SiteKind, scope: Scope, value: str, *details: str, **site: Any) -> str:
        """The expression `value`, which the traced step also reports."""
        if not self.traced:
            return value
        layer = scope.layer.table.index if scope.layer else None
        self.sites.append(Site(kind, layer, scope.state, scope.transition, **site))
        return f"observe({', '.join((hole(len(self.sites) - 1), value, *details))})"

    def mark(
        self, kind: SiteKind, scope: Scope, value: str = "None", *details: str, **site: Any
    ) -> Block:
        """Nothing, except in the traced step, which reports that it got here."""
        return [Do(self.observed(kind, scope, value, *details, **site))] if self.traced else []


def in_row(cell: Cell) -> str:
    return f"row.{cell.name}"


def in_work(cell: Cell) -> str:
    return f"work.cells.{cell.name}"


def copy(target: str, source: str, length: int | None) -> Block:
    """Copy a scalar, or an array of `length`."""
    if length is None:
        return [Assign(target, source)]
    return [For("lane", str(length), [Assign(f"{target}[lane]", f"{source}[lane]")])]
