"""Reads the cells that most rows need in one call, as each row begins.

Unpacking a dozen cells costs CPython about as much as reading four of them through ctypes. A local
stands for its cell only up to the first statement that could change the cell.
"""

import struct
from collections import Counter
from collections.abc import Callable, Iterable, Mapping
from functools import cache
from typing import Any, TypeGuard

from tickwise.codegen import ir
from tickwise.codegen.ir import Assign, Block, If, Local, Member
from tickwise.codegen.names import ROW
from tickwise.codegen.views import View
from tickwise.layout.cells import Cell

# How often a row must be expected to read one cell, and all of them together, for this to pay.
_LEAST_EACH, _LEAST_IN_ALL = 0.5, 4
_RARE = 0.01
_FORMATS = {"b1": "?", "i1": "b", "u1": "B", "i4": "i", "i8": "q", "f8": "d"}


def unpacking(body: Block, row: View, functions: Mapping[str, ir.Function]) -> Block:
    """`body` runs one row. `functions` has all the generated ones that it may call."""
    cells = _private_cells(row)

    @cache
    def writes_of(name: str) -> Iterable[str]:
        if name not in functions or name in entered:
            return cells
        entered.add(name)
        return _Survey(functions[name].body, cells, writes_of).writes

    entered: set[str] = set()
    unchanged, reads = set(cells), Counter[str]()
    # For each statement, the cells that still hold as it begins, and those that hold throughout.
    holding: list[tuple[set[str], set[str]]] = []
    for statement in body:
        first = _Survey(_first_of(statement), cells, writes_of)
        whole = _Survey(statement, cells, writes_of)
        holding.append((unchanged - first.writes, unchanged - whole.writes))
        reads.update({name: n for name, n in first.reads.items() if name in holding[-1][0]})
        later = whole.reads - first.reads
        reads.update({name: n for name, n in later.items() if name in holding[-1][1]})
        unchanged = unchanged - whole.lasting
    chosen = {name for name, count in reads.items() if count >= _LEAST_EACH}
    if sum(reads[name] for name in chosen) < _LEAST_IN_ALL:
        return body
    pairs = zip(body, holding, strict=True)
    return [
        _unpack(sorted((cells[name] for name in chosen), key=lambda c: c.offset), row.stride),
        *(_with_locals(each, first & chosen, whole & chosen) for each, (first, whole) in pairs),
    ]


class _Survey:
    """What some code does to a row's cells. A branch counts as taken by half, unless it is rare.

    `lasting` leaves out the `writes` that are followed by a jump to the next row.
    """

    def __init__(
        self, code: Any, cells: Mapping[str, Cell], writes_of: Callable[[str], Iterable[str]]
    ) -> None:
        self._cells, self._writes_of = cells, writes_of
        self.reads: Any = Counter()
        self.writes: set[str] = set()
        self.lasting: set[str] = set()
        self._visit([code], 1.0, self.lasting, is_in_loop=False)
        self.writes |= self.lasting

    def _visit(self, parts: Iterable[Any], share: float, into: set[str], is_in_loop: bool) -> None:
        for part in parts:
            kind = type(part)
            if kind is Member and part.owner is ROW:
                self.reads[part.name] += share
            elif kind is Assign:
                targets = part.target.items if type(part.target) is ir.Pack else [part.target]
                into.update(each.name for each in targets if _is_cell(each))
                others = [each for each in targets if not _is_cell(each)]
                self._visit([*others, part.value], share, into, is_in_loop)
            elif kind is If:
                self._visit([part.test], share, into, is_in_loop)
                chance = _RARE if part.is_rare else 0.5
                for branch, odds in ((part.then, chance), (part.otherwise, 1 - chance)):
                    is_left = not is_in_loop and bool(branch) and type(branch[-1]) is ir.Continue
                    self._visit(branch, share * odds, self.writes if is_left else into, is_in_loop)
            elif kind is ir.Call and type(part.function) is ir.Symbol and ROW in part.arguments[:1]:
                into.update(self._writes_of(part.function.value))
                self._visit(part.arguments[1:], share, into, is_in_loop)
            elif kind is Local and part.name == ROW.name:
                into.update(self._cells)
            elif kind in ir.BRANCHES:
                is_loop = kind in (ir.For, ir.ForEach, ir.Loop)
                self._visit(ir.BRANCHES[kind](part), share, into, is_in_loop or is_loop)
            elif kind is list or kind is tuple:
                self._visit(part, share, into, is_in_loop)


def _private_cells(row: View) -> dict[str, Cell]:
    """The plain numbers that only generated code can change."""
    views = row.nested().values()
    lent = {slot.cell.name for view in views for slot in view.slots().values() if slot.writable}
    return {
        name: cell
        for name, (cell, *_) in row.slots().items()
        if name not in lent and not cell.type.is_packed and cell.type.length is None
        if cell.type.dtype.str[1:] in _FORMATS
    }


def _is_cell(node: object) -> TypeGuard[Member]:
    return type(node) is Member and node.owner is ROW


def _first_of(statement: ir.Statement) -> ir.Operand:
    """What a statement works out before it does anything. Clearing a cell may ask if it is set."""
    match statement:
        case Assign(target, False, "") if _is_cell(target):
            return target
        case Assign(_, first) | If(first):
            return first
    return False


def _with_locals(statement: ir.Statement, at_first: set[str], always: set[str]) -> ir.Statement:
    def swapped(part: Any, names: set[str]) -> Any:
        def local(member: Member) -> ir.Expr:
            return _local(member.name) if member.owner is ROW and member.name in names else member

        return ir.rewrite([part], {Member: local})[0] if names else part

    match statement:
        case Assign(Member(owner, name), False, "") if owner is ROW and name in at_first:
            return If(_local(name), [statement])
        case Assign(target, value, operator):
            return Assign(target, swapped(value, at_first), operator)
        case If(test):
            inner = swapped(statement, always)
            return If(swapped(test, at_first), inner.then, inner.otherwise)
    rewritten: ir.Statement = swapped(statement, always)
    return rewritten


def _local(cell: str) -> Local:
    return Local(f"was_{cell}", None)


def _unpack(cells: list[Cell], size: int) -> Assign:
    form, used = "=", 0
    for cell in cells:
        form += f"{cell.offset - used}x{_FORMATS[cell.type.dtype.str[1:]]}"
        used = cell.end
    unpack = ir.Const(struct.Struct(f"{form}{size - used}x").unpack, "unpack")
    return Assign(ir.Pack([_local(cell.name) for cell in cells]), ir.Call(unpack, [ROW], None))
