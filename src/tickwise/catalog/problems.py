"""Diagnostics that point into Python source."""

import dis
import linecache
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from typing import NamedTuple

from tickwise.data.diagnostics import CompileError, Diagnostic, Location, Severity

# How far below the first line of a definition one of its names is looked for.
_SEARCHED_LINES = 80
# Every other code is an error.
_WARNINGS = (
    "reaches-engine", "reaches-io", "reaches-clock", "reaches-random", "mutable-global",
    "enum-identity", "engines-differ", "misspelt-callback", "ignored-return", "checks-off",
    "constant-test",
)  # fmt: skip


class Problem(NamedTuple):
    """A mistake in a callback's body. `finding` goes on from the logic's name: "writes Body.x"."""

    code: str
    finding: str
    hint: str


@dataclass(frozen=True, slots=True)
class Place:
    """Where something is written. With `name`, it is the next definition of that name."""

    file: str = ""
    line: int = 0
    name: str = ""
    column: int = 0
    length: int = 1

    @classmethod
    def at(cls, file: str, position: dis.Positions) -> "Place":
        """The place of an instruction, whose columns count bytes."""
        line, start, end = position.lineno or 0, position.col_offset, position.end_col_offset
        if start is None or end is None:
            return cls(file, line)
        linecache.checkcache(file)
        text = linecache.getline(file, line).encode()
        end = end if position.end_lineno == line else len(text.rstrip())
        if text:
            start, end = (len(text[:offset].decode(errors="ignore")) for offset in (start, end))
        return cls(file, line, "", start + 1, max(end - start, 1))

    def of(self, name: str) -> "Place":
        return replace(self, name=name)

    def diagnostic(self, code: str, message: str, hint: str = "") -> Diagnostic:
        linecache.checkcache(self.file)
        found = self._find_name() if self.name else self
        location = Location(found.file, found.line, found.column, found.length)
        excerpt = linecache.getline(found.file, found.line).rstrip()
        severity: Severity = "warning" if code in _WARNINGS else "error"
        return Diagnostic(severity, code, message, location, hint, excerpt)

    def error(self, code: str, message: str, hint: str = "") -> CompileError:
        return CompileError([self.diagnostic(code, message, hint)])

    def _find_name(self) -> "Place":
        before = r"(?:^|[(,*]|\bdef\b|\bclass\b)\s*"
        pattern = re.compile(rf"{before}({re.escape(self.name)})\s*(?:[:=,()]|$)")
        for line in range(self.line, self.line + _SEARCHED_LINES):
            text = linecache.getline(self.file, line)
            if not text.lstrip().startswith(("@", "#")) and (match := pattern.search(text)):
                return Place(self.file, line, "", match.start(1) + 1, len(self.name))
        return self


class Problems:
    """Gathers errors, so that one mistake does not hide the next."""

    def __init__(self) -> None:
        self.diagnostics: dict[Diagnostic, None] = {}

    def add(self, *diagnostics: Diagnostic) -> None:
        self.diagnostics.update(dict.fromkeys(diagnostics))

    @contextmanager
    def collect(self) -> Iterator[None]:
        try:
            yield
        except CompileError as error:
            self.add(*error.diagnostics)

    def raise_any(self) -> None:
        if self.diagnostics:
            raise CompileError(self.diagnostics)
