"""Lists a function's statements as hashes, by which an await is recognised after an edit."""

import ast
import zlib
from collections.abc import Iterator
from typing import Any

from tickwise.catalog.scripts.outline import Step
from tickwise.catalog.scripts.syntax import Located, number_in, own_nodes, rebuilt, with_fields

_BODIES = ("body", "orelse", "finalbody", "handlers", "cases")


def steps_of(body: list[ast.stmt]) -> Iterator[tuple[Step, ast.Await | None]]:
    """A step for each await, and for each statement or head of one that has no await."""
    for statement in own_nodes(*body):
        if isinstance(statement, ast.stmt) and not _is_comment(statement):
            head = with_fields(statement, **{n: [] for n in _BODIES if hasattr(statement, n)})
            text, shape = zlib.crc32(ast.unparse(head).encode()), shape_of(head)
            awaits = [node for node in own_nodes(head) if isinstance(node, ast.Await)]
            for order, node in enumerate(awaits or [None]):
                yield Step(text + order, shape + order), node


def shape_of(node: Located) -> int:
    """A hash of its text that stays the same when a number in it changes."""

    def masked(part: Any) -> ast.expr | None:
        return None if number_in(part) is None else ast.Constant(0)

    return zlib.crc32(ast.unparse(rebuilt(node, masked)).encode())


def _is_comment(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
