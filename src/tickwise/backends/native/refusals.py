"""Diagnostics at the user's own line, for what does not compile and for what may differ."""

import linecache
import re
from collections.abc import Callable
from types import FunctionType
from typing import Any, cast

from tickwise.catalog.calls import SAME_ON_BOTH
from tickwise.data.diagnostics import Diagnostic, Location, Severity

_COLOUR = re.compile(r"\x1b\[[0-9;]*m")
_NOISE = re.compile(r"Failed in \w+ mode pipeline|During:|File \"|Pass |Raised from")
_WAY_OUT = (
    "keep to numbers, tuples, math and plain helper functions here, move it to an operator that "
    'takes tw.Actor, or use engine="python"'
)
_PLAIN_WORDS = (
    (r"Untyped global name '(\w+)'.*", r'"\1" is not a number, a tuple or a plain function'),
    (r"Unknown attribute '(\w+)' of type (\w+).*", r'\2 has no "\1" in native code'),
    (r"No implementation of function Function\(<.*?(\w+)(?: at 0x\w+)?'?>\).*",
     r"\1 cannot take these arguments in native code"),
    (r"#[0-9a-f]+", ""),
)  # fmt: skip


def refusal(function: FunctionType, error: Exception) -> Diagnostic:
    code = function.__code__
    text = _COLOUR.sub("", str(error))
    line = _line_of(error, text, code.co_filename) or code.co_firstlineno
    reasons = (part.strip() for part in text.splitlines())
    reason = next((r for r in reasons if r and not _NOISE.match(r)), type(error).__name__)
    for pattern, words in _PLAIN_WORDS:
        reason = re.sub(pattern, words, reason)
    return _at(function, line, "error", "not-native", f"cannot run natively: {reason}", _WAY_OUT)


def doubt(function: FunctionType, line: int, what: str) -> Diagnostic:
    deed = f"uses {what}, whose result may differ between the engines"
    return _at(function, line, "warning", "engines-differ", deed, SAME_ON_BOTH)


def is_in_place(diagnostic: Diagnostic) -> bool:
    """Whether its line still reads as it did."""
    where = diagnostic.location
    linecache.checkcache(where.file)
    return linecache.getline(where.file, where.line).rstrip() == diagnostic.excerpt


def _at(
    function: FunctionType, line: int, severity: Severity, code: str, deed: str, hint: str
) -> Diagnostic:
    file = function.__code__.co_filename
    excerpt = linecache.getline(file, line, function.__globals__).rstrip()
    where = Location(file, line, len(excerpt) - len(excerpt.lstrip()) + 1, len(excerpt.strip()))
    message = f"{function.__qualname__.rpartition('>.')[2]} {deed}"
    return Diagnostic(severity, code, message, where, hint, excerpt)


def refused_result(callback: Callable[..., Any]) -> Diagnostic:
    """For generated code that cannot use what a callback returns."""
    reason = "it returns a type that cannot be used here, such as a float for an int"
    return refusal(cast("FunctionType", callback), TypeError(reason))


def _line_of(error: Exception, text: str, file: str) -> int | None:
    where = getattr(error, "loc", None)
    if getattr(where, "filename", None) == file and where and where.line > 0:
        return int(where.line)
    found = re.search(rf"{re.escape(file)} \((\d+)\)|\", line (\d+)", text)
    return int(found[1] or found[2]) if found else None
