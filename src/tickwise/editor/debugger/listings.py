"""The source of a graph's scripts, as it was compiled."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tickwise.catalog.scripts.outline import Function
from tickwise.compiler.tables import StateRow
from tickwise.editor.view import Json
from tickwise.layout.layer import LayerLayout, owner_names
from tickwise.layout.row import Layout

# The compiler moves the other statements about, or makes no code for them.
_SIMPLE = (ast.Expr, ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Return, ast.Raise, ast.Assert)


class Listing(NamedTuple):
    """A script or an async helper. `first` is the number of the first of its `lines`."""

    name: str
    file: str
    first: int
    lines: tuple[str, ...]
    # For each line of a statement that can have a breakpoint, the line on which that starts.
    statements: dict[int, int]

    def subject(self, line: int) -> str:
        """What a breakpoint on that line is called."""
        return f"{self.file}:{line}"


class ScriptUse(NamedTuple):
    """A script in a state. Its own listing comes first, and then each helper's."""

    layer: LayerLayout
    state: StateRow
    name: str
    listings: tuple[Listing, ...]


def script_uses(layout: Layout) -> Iterator[ScriptUse]:
    for layer in layout.layers:
        for state in layer.table.states:
            for use, name in zip(state.uses, owner_names(state.uses), strict=True):
                if script := use.logic.script:
                    # A helper may have been compiled several times.
                    once = {(each.file, each.line): each for each in script.functions}
                    yield ScriptUse(layer, state, name, tuple(map(_listing, once.values())))


def scripts_view(layout: Layout) -> list[Json]:
    return [
        {
            "layer": use.layer.table.id,
            "state": use.state.id,
            "name": use.name,
            "listings": [
                each._asdict() | {"statements": list(each.statements.items())}
                for each in use.listings
            ],
        }
        for use in script_uses(layout)
    ]


def _listing(function: Function) -> Listing:
    return _read(function.name, function.file, function.line, function.source)


@lru_cache(maxsize=256)
def _read(name: str, file: str, line: int, source: str) -> Listing:
    definitions = (n for n in ast.walk(ast.parse(source)) if isinstance(n, ast.AsyncFunctionDef))
    definition = min(definitions, key=lambda each: (each.name != name, abs(each.lineno - line)))
    lines = source.split("\n")[definition.lineno - 1 : definition.end_lineno]
    statements = {
        number: node.lineno
        for node in _statements(definition)
        for number in range(node.lineno, (node.end_lineno or node.lineno) + 1)
    }
    return Listing(name, file, definition.lineno, tuple(lines), statements)


def _statements(parent: ast.AST) -> Iterator[ast.stmt]:
    """Those that do something, and are not in a nested function."""
    for node in ast.iter_child_nodes(parent):
        match node:
            case ast.Expr(value=ast.Constant()) | ast.AnnAssign(value=None):
                pass
            case _ if isinstance(node, _SIMPLE):
                yield node
            case _ if not isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
                yield from _statements(node)
