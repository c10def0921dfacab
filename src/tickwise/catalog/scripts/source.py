"""The source of a script as it was imported, or an error that says why there is none."""

import ast
import dis
from pathlib import PurePath
from types import FunctionType
from weakref import WeakKeyDictionary

from tickwise.catalog.definitions import definition_in, texts_of
from tickwise.catalog.problems import Place
from tickwise.data.diagnostics import CompileError

_INCLUDE_IT = (
    "define it in a file or a notebook; in a frozen game ship its .py file too, as with "
    "PyInstaller's --add-data {}:{}"
)
# A file may be edited while its old functions are still in use.
_found: WeakKeyDictionary[FunctionType, tuple[str, ast.AsyncFunctionDef]] = WeakKeyDictionary()


def source_of(function: FunctionType) -> str:
    """The text of the file or the cell that defined `function`. Raises CompileError."""
    return _find(function)[0]


def definition_of(function: FunctionType) -> ast.AsyncFunctionDef:
    """Its tree, which is shared and must not be changed. Raises CompileError."""
    return _find(function)[1]


def place_of(function: FunctionType, node: ast.expr | ast.stmt) -> Place:
    position = dis.Positions(node.lineno, node.end_lineno, node.col_offset, node.end_col_offset)
    return Place.at(function.__code__.co_filename, position)


def _find(function: FunctionType) -> tuple[str, ast.AsyncFunctionDef]:
    if function in _found:
        return _found[function]
    for text in texts_of(function):
        if isinstance(definition := definition_in(text, function.__code__), ast.AsyncFunctionDef):
            return _found.setdefault(function, (text, definition))
    raise _missing(function, has_changed=any(texts_of(function)))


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
