"""Refuses the syntax that a script cannot have, wherever it stands."""

import ast
from collections.abc import Iterator
from types import FunctionType

from tickwise.catalog.problems import Problems
from tickwise.catalog.scripts.source import place_of
from tickwise.catalog.scripts.syntax import Located, own_nodes

_Refusal = tuple[Located, str, str, str]


def check_syntax(function: FunctionType, definition: ast.AsyncFunctionDef) -> None:
    """Raises CompileError."""
    problems = Problems()
    for node in own_nodes(*definition.body):
        for at, code, message, hint in _refusals(node):
            problems.add(place_of(function, at).diagnostic(code, message, hint))
    problems.raise_any()


def _refusals(node: ast.AST) -> Iterator[_Refusal]:
    match node:
        case ast.Yield() | ast.YieldFrom():
            yield node, "bad-async", "a script cannot yield", "write await tw.next_tick()"
        case ast.AsyncFor():
            message = "a script's `async for` can only go over tw.during or tw.every"
            yield node, "bad-await", message, "write a plain `for`, and await inside it"
        case ast.AsyncWith():
            message = "a script has no `async with`"
            yield node, "bad-await", message, "write a plain `with`, and await inside it"
        case ast.comprehension(_, iterable, _, 1):
            yield iterable, "bad-await", "a comprehension cannot await", "write a loop"
        case ast.AsyncFunctionDef(name):
            message = f"a script cannot define the helper {name} inside itself"
            yield node, "bad-async", message, "move it out, and pass it what it needs"
        case ast.FunctionDef() | ast.Lambda() | ast.ClassDef():
            for inner in (each for each in ast.walk(node) if isinstance(each, ast.Await)):
                message = "a script cannot await in a definition"
                yield inner, "bad-await", message, "await on a line of its own, before this one"
        case ast.TryStar():
            yield node, "bad-async", "a script has no `except*`", "write a plain `except`"
        case ast.Try(finalbody=cleanup):
            for part in own_nodes(*cleanup):
                if isinstance(part, ast.Await):
                    message = "a `finally` cannot await, since it also runs as the state exits"
                    yield part, "bad-await", message, "await after the `try`, or in the next state"
            for jump in _jumps_out(cleanup):
                message = f"a script cannot `{type(jump).__name__.lower()}` out of a `finally`"
                yield jump, "bad-async", message, "move it after the `try`"


def _jumps_out(body: list[ast.stmt]) -> Iterator[ast.stmt]:
    loops = (node for node in own_nodes(*body) if isinstance(node, ast.For | ast.While))
    inside = {node for loop in loops for node in own_nodes(*loop.body)}
    for node in own_nodes(*body):
        is_leaving = isinstance(node, ast.Break | ast.Continue) and node not in inside
        if isinstance(node, ast.stmt) and (is_leaving or isinstance(node, ast.Return)):
            yield node
