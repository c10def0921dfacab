"""The syntax tree of a function, if its file still holds exactly the code that was imported."""

import ast
import linecache
import warnings
from collections.abc import Iterator
from functools import lru_cache
from types import CodeType, FunctionType


def definition_of(function: FunctionType) -> ast.FunctionDef | None:
    """The tree is shared, and must not be changed."""
    code = function.__code__
    linecache.checkcache(code.co_filename)
    text = "".join(linecache.getlines(code.co_filename, function.__globals__))
    return _definitions(text).get(code)


def codes_within(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from (constant, *codes_within(constant))


@lru_cache(maxsize=16)
def _definitions(text: str) -> dict[CodeType, ast.FunctionDef]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            module = compile(tree, "<logic>", "exec", dont_inherit=True)
    except (SyntaxError, ValueError):
        return {}
    nodes = {
        (node.name, min([node.lineno, *(each.lineno for each in node.decorator_list)])): node
        for node in ast.walk(tree)
        if isinstance(node, ast.FunctionDef)
    }
    starts = ((code, (code.co_name, code.co_firstlineno)) for code in codes_within(module))
    return {code: nodes[start] for code, start in starts if start in nodes}
