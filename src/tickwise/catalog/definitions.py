"""Finds the syntax tree of a function, if a file still holds the code that was imported.

The trees are shared, and must not be changed.
"""

import ast
import dis
import linecache
import warnings
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePath
from types import CodeType, FunctionType

Definition = ast.FunctionDef | ast.AsyncFunctionDef

_MEANINGFUL = frozenset((*dis.hasconst, *dis.hasname, *dis.haslocal, *dis.hasfree, *dis.hascompare))
_ALSO_MEANINGFUL = ("BINARY_OP", "IS_OP", "CONTAINS_OP", "LOAD_SMALL_INT")


def texts_of(function: FunctionType) -> Iterator[str]:
    """What may be the text of the file or the cell that defined it."""
    files = [function.__code__.co_filename]
    # A frozen module's code may name a path that is gone, while `__file__` names its folder.
    if module := function.__globals__.get("__file__"):
        files.append(str(PurePath(module).with_suffix(".py")))
    for file in files:
        yield "".join(linecache.getlines(file, function.__globals__))
        linecache.checkcache(file)
        yield "".join(linecache.getlines(file, function.__globals__))


def exact_definition(function: FunctionType) -> ast.FunctionDef | None:
    """That of a plain function, if its text compiles to the very same code."""
    found = (_parsed(text).get(function.__code__) for text in texts_of(function))
    return next((each for each in found if isinstance(each, ast.FunctionDef)), None)


def definition_in(text: str, code: CodeType) -> Definition | None:
    """This allows for the ways in which a notebook, pytest and `python -O` compile a text."""
    for compiled, definition in _parsed(text).items():
        if (compiled.co_name, compiled.co_firstlineno) == (code.co_name, code.co_firstlineno):
            asserts = (node for node in ast.walk(definition) if isinstance(node, ast.Assert))
            lines = {n for a in asserts for n in range(a.lineno, (a.end_lineno or a.lineno) + 1)}
            if _meaning(compiled, lines) == _meaning(code, lines):
                return definition
    return None


def codes_within(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from (constant, *codes_within(constant))


@lru_cache(maxsize=16)
def _parsed(text: str) -> dict[CodeType, Definition]:
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
            module = compile(tree, "<logic>", "exec", flags, dont_inherit=True)
    except (SyntaxError, ValueError):
        return {}
    nodes = {
        (node.name, min([node.lineno, *(each.lineno for each in node.decorator_list)])): node
        for node in ast.walk(tree)
        if isinstance(node, Definition)
    }
    starts = ((code, (code.co_name, code.co_firstlineno)) for code in codes_within(module))
    return {code: nodes[start] for code, start in starts if start in nodes}


def _meaning(code: CodeType, ignored_lines: set[int]) -> set[object]:
    """Its names, numbers and operators, each with its place. The rest varies with the compiler."""
    return {
        (place.lineno, place.col_offset, type(each.argval), each.argval)
        for part in (code, *codes_within(code))
        # Whether annotations are postponed is not always in the text, as in a notebook.
        if part.co_name != "__annotate__"
        for each in dis.get_instructions(part)
        if each.opcode in _MEANINGFUL or each.opname in _ALSO_MEANINGFUL
        if not isinstance(each.argval, CodeType | None)
        if (place := each.positions) and place.lineno and place.lineno not in ignored_lines
    }
