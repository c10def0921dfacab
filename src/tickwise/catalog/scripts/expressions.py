"""Takes the awaits out of an expression, keeping the order in which Python works it out."""

import ast
from collections import Counter
from typing import Any

from tickwise.catalog.scripts.awaits import lower_await
from tickwise.catalog.scripts.builder import Builder
from tickwise.catalog.scripts.graph import Block
from tickwise.catalog.scripts.outline import PREFIX
from tickwise.catalog.scripts.steps import shape_of
from tickwise.catalog.scripts.syntax import (
    bound_names,
    expression,
    has_await,
    number_in,
    rebuilt,
    with_fields,
)

_IN_ORDER = (
    ast.BinOp, ast.UnaryOp, ast.Call, ast.Tuple, ast.List, ast.Attribute, ast.Subscript, ast.Slice,
)  # fmt: skip


class Expressions:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._held: Counter[int] = Counter()

    def value(self, node: ast.expr) -> ast.expr:
        """Add the code up to its last await. Returns what remains, which must be used next."""
        if not has_await(node):
            return node
        match node:
            case ast.Await(call):
                return lower_await(self._builder, node, self.value(call))
            case ast.NamedExpr(_, value):
                return with_fields(node, value=self.value(value))
            case ast.BoolOp(operator, parts):
                return self._logical(node, isinstance(operator, ast.And), parts)
            case ast.IfExp(test, then, otherwise):
                return self._choice(node, test, then, otherwise)
            case ast.Compare(_, _, others) if not has_await(*others[1:]):
                return self._in_order(node)
            case _ if isinstance(node, _IN_ORDER):
                return self._in_order(node)
        message = "a script cannot await in this kind of expression"
        hint = "await on a line of its own, and use the result here"
        raise self._builder.error(node, "bad-await", message, hint)

    def held(self, node: ast.expr) -> ast.expr:
        """Work it out now, for use after an await."""
        name = self._temporary(node)
        self._builder.add(f"{name} = VALUE", node, VALUE=self.value(node))
        return expression(name, node)

    def _temporary(self, node: ast.expr) -> str:
        shape = shape_of(node)
        self._held[shape] += 1
        return self._builder.variable(f"held_{shape:x}_{self._held[shape]}")

    def _in_order(self, node: ast.expr) -> ast.expr:
        operands = [
            child.value if isinstance(child, ast.keyword) else child
            for child in ast.iter_child_nodes(node)
            if isinstance(child, ast.expr | ast.keyword)
        ]
        last = max(place for place, operand in enumerate(operands) if has_await(operand))
        changing, new = bound_names(node), dict[Any, ast.expr]()
        for operand in operands[:last]:
            # A method cannot be kept, but what it belongs to can.
            is_callee = isinstance(node, ast.Call) and operand is node.func
            kept = operand.value if is_callee and isinstance(operand, ast.Attribute) else operand
            if not _stays(kept, changing):
                new[kept] = self.held(kept)
        new[operands[last]] = self.value(operands[last])
        return rebuilt(node, new.get)

    def _logical(self, node: ast.expr, is_and: bool, parts: list[ast.expr]) -> ast.expr:
        builder, name, after = self._builder, self._temporary(node), Block()
        for part in parts:
            builder.add(f"{name} = VALUE", part, VALUE=self.value(part))
            if part is not parts[-1]:
                builder.add(f"if {'not ' * is_and}{name}: AFTER", part, AFTER=after)
        builder.continue_in(after, node)
        return expression(name, node)

    def _choice(self, node: ast.expr, test: ast.expr, then: ast.expr, other: ast.expr) -> ast.expr:
        builder, name, second, after = self._builder, self._temporary(node), Block(), Block()
        builder.add("if not TEST: SECOND", test, TEST=self.value(test), SECOND=second)
        builder.add(f"{name} = VALUE\nAFTER", then, VALUE=self.value(then), AFTER=after)
        builder.block = second
        builder.add(f"{name} = VALUE", other, VALUE=self.value(other))
        builder.continue_in(after, node)
        return expression(name, node)


def _stays(node: ast.expr, changing: set[str]) -> bool:
    """Whether it is sure to give the same after an await as before."""
    if isinstance(node, ast.Name):
        return node.id not in changing and not node.id.startswith(PREFIX)
    return isinstance(node, ast.Constant | ast.Lambda) or number_in(node) is not None
