"""Finds the syntax tree of a function, and makes sure that it is the code that was imported."""

import ast
import dis
import linecache
import warnings
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePath
from types import CodeType, FunctionType
from weakref import WeakKeyDictionary

from tickwise.catalog.problems import Place
from tickwise.data.diagnostics import CompileError

_MEANINGFUL = frozenset((*dis.hasconst, *dis.hasname, *dis.hascompare, dis.opmap["BINARY_OP"]))
_INCLUDE_IT = (
    "define it in a file or a notebook; in a frozen game ship its .py file too, as with "
    "PyInstaller's --add-data {}:{}"
)
# A file may be edited while its old functions are still in use.
_texts: WeakKeyDictionary[FunctionType, str] = WeakKeyDictionary()


def source_of(function: FunctionType) -> str:
    """The text of the file or the cell that defined `function`. Raises CompileError."""
    if function not in _texts:
        texts = [text for text in _candidates(function) if text]
        text = next((text for text in texts if _is_source_of(function, text)), None)
        if text is None:
            raise _missing(function, has_changed=bool(texts))
        _texts[function] = text
    return _texts[function]


def definition_of(function: FunctionType) -> ast.AsyncFunctionDef:
    """Its tree, which is shared and must not be changed. Raises CompileError."""
    definition = _definition(function.__code__, source_of(function))
    assert definition
    return definition


def place_of(function: FunctionType, node: ast.expr | ast.stmt) -> Place:
    position = dis.Positions(node.lineno, node.end_lineno, node.col_offset, node.end_col_offset)
    return Place.at(function.__code__.co_filename, position)


def _candidates(function: FunctionType) -> Iterator[str]:
    """A frozen module's code may name a path that is gone, while `__file__` names its folder."""
    files = [function.__code__.co_filename]
    if module := function.__globals__.get("__file__"):
        files.append(str(PurePath(module).with_suffix(".py")))
    for file in files:
        yield "".join(linecache.getlines(file, function.__globals__))
        linecache.checkcache(file)
        yield "".join(linecache.getlines(file, function.__globals__))


def _is_source_of(function: FunctionType, text: str) -> bool:
    code = function.__code__
    definition = _definition(code, text)
    if definition is None:
        return False
    # pytest and `python -O` both compile an `assert` in their own way.
    if any(isinstance(node, ast.Assert) for node in ast.walk(definition)):
        return True
    start = code.co_name, code.co_firstlineno
    same = (c for c in _parsed(text)[1] if (c.co_name, c.co_firstlineno) == start)
    return any(_meaning(each) == _meaning(code) for each in same)


def _definition(code: CodeType, text: str) -> ast.AsyncFunctionDef | None:
    for node in _parsed(text)[0]:
        first_line = min([node.lineno, *(each.lineno for each in node.decorator_list)])
        if (node.name, first_line) == (code.co_name, code.co_firstlineno):
            return node
    return None


@lru_cache(maxsize=16)
def _parsed(text: str) -> tuple[list[ast.AsyncFunctionDef], list[CodeType]]:
    """Every `async def` in the text, and all of its code."""
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(text)
            flags = ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
            module = compile(tree, "<script>", "exec", flags, dont_inherit=True)
    except (SyntaxError, ValueError):
        return [], []
    definitions = [node for node in ast.walk(tree) if isinstance(node, ast.AsyncFunctionDef)]
    return definitions, list(_nested(module))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _meaning(code: CodeType) -> list[object]:
    """Its names, numbers and operators. The instructions vary with how a module was compiled."""
    return [
        each.argval
        for part in _nested(code)
        # Whether annotations are postponed is not always in the text, as in a notebook.
        if part.co_name != "__annotate__"
        for each in dis.get_instructions(part)
        if each.opcode in _MEANINGFUL or each.opname == "LOAD_SMALL_INT"
        if not isinstance(each.argval, CodeType)
    ]


def _missing(function: FunctionType, has_changed: bool) -> CompileError:
    code = function.__code__
    place = Place(code.co_filename, code.co_firstlineno)
    if has_changed:
        message = f"the source of {code.co_name} has changed since it was imported"
        return place.error("no-source", message, "import its module again, with importlib.reload")
    package = str(function.__globals__.get("__package__") or "").replace(".", "/")
    hint = _INCLUDE_IT.format(PurePath(package, PurePath(code.co_filename).name), package or ".")
    message = f"{code.co_name} is compiled from its source, which cannot be found"
    return place.error("no-source", message, hint)
