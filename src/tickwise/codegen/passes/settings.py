"""Moves the numbers that a designer tunes out of the code, so that a new value needs no compile."""

import struct
from collections.abc import Sequence
from typing import TypeGuard

from tickwise.codegen import ir
from tickwise.codegen.ir import Datum, Expr, Operand, Table
from tickwise.codegen.lowering.workspace import Workspace
from tickwise.data.fields import FLOAT, INT


def read_from_memory(
    functions: list[ir.Function], workspace: Workspace
) -> tuple[list[ir.Function], bytes]:
    """The functions without their settings, and the words that they then read."""
    words = bytearray()

    def added(values: Sequence[float]) -> tuple[Expr, int]:
        is_real, place = any(type(each) is float for each in values), len(words) // INT.size
        words.extend(struct.pack(f"{len(values)}{'qd'[is_real]}", *values))
        return workspace.settings(FLOAT if is_real else INT), place

    def read(datum: Datum) -> Expr:
        return ir.Index(*added([datum.value])) if datum.is_setting else datum

    def look_up(node: ir.Index) -> Expr:
        table, index = node.array, node.index
        if not isinstance(table, Table) or not table.is_setting:
            return node
        assert isinstance(index, Expr)
        array, first = added(table.value)
        return array[ir.Select(index < 0, index + len(table.value), index) + first]

    return ir.rewrite(functions, {Datum: read, ir.Index: look_up}), bytes(words)


def _with_fixed_divisor(node: ir.Binary) -> ir.Binary:
    """Whole division is many times quicker by a number that the compiler knows."""
    if node.operator in ("//", "%") and _is_whole_setting(node.right):
        return ir.Binary(node.operator, node.left, ir.datum(node.right.value), node.is_checked)
    return node


def _with_fixed_index(node: ir.Index) -> ir.Index:
    """A known index needs no check, and may choose among items of several types."""
    index = node.index
    return ir.Index(node.array, ir.datum(index.value)) if _is_whole_setting(index) else node


def _is_whole_setting(value: Operand) -> TypeGuard[Datum]:
    return isinstance(value, Datum) and value.is_setting and type(value.value) is int


# Keeps in the code the settings that a compiler does much better to know.
FIXING: ir.Rules = {ir.Binary: _with_fixed_divisor, ir.Index: _with_fixed_index}
