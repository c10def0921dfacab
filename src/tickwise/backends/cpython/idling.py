"""Finds code that leaves no trace in a tick, so that a row which has no other is passed over."""

from tickwise.codegen import ir
from tickwise.codegen.names import WORK
from tickwise.layout.cells import Cell


def is_idle(block: ir.Block, clock: Cell | None = None) -> bool:
    """Whether it only fills scratch memory, unless the script that has this `clock` is due."""
    return all(_is_idle(statement, clock) for statement in block)


def _is_idle(statement: ir.Statement, clock: Cell | None) -> bool:
    match statement:
        case ir.If(ir.Binary(">=", _, ir.Member(_, name)), _, ()) if clock:
            return name == clock.name
        case ir.Assign(target, value):
            return _is_scratch(target) and _is_plain(value)
        case ir.CopyBytes((target, _)):
            return _is_scratch(target)
    return isinstance(statement, ir.Heading | ir.Mark)


def _is_scratch(node: ir.Expr) -> bool:
    return node is WORK or (isinstance(node, ir.Member) and _is_scratch(node.owner))


def _is_plain(value: ir.Operand) -> bool:
    """Whether working it out can neither raise nor do anything."""
    if isinstance(value, ir.Logical):
        return all(map(_is_plain, value.parts))
    return isinstance(value, ir.Member | ir.Const) or not isinstance(value, ir.Node)
