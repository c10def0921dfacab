"""What could not be carried over, each at its line of the foreign file."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from tickwise.asset.model import Mark
from tickwise.data.diagnostics import CompileError, Diagnostic, Location, Severity
from tickwise.interchange.ecmascript import ExpressionError

# Of elements or of JSON's lists and objects. It is the limit of an asset's own nesting.
MAX_NESTING = 200
_LONGEST_EXCERPT = 300


class Problems:
    def __init__(self, file: str, text: str) -> None:
        self.file, self._lines = file, re.split(r"\r\n?|\n", text)
        # In order, and each once.
        self._found: dict[Diagnostic, None] = {}

    @property
    def diagnostics(self) -> tuple[Diagnostic, ...]:
        return tuple(sorted(self._found, key=lambda it: (it.location.line, it.location.column)))

    def add(self, severity: Severity, code: str, at: Mark, message: str, hint: str = "") -> None:
        line = self._lines[at.line - 1] if 0 < at.line <= len(self._lines) else ""
        excerpt = line.replace("\t", " ") if len(line) <= _LONGEST_EXCERPT else ""
        location = Location(self.file, *at)
        self._found[Diagnostic(severity, code, message, location, hint, excerpt)] = None

    def refuse(self, at: Mark, message: str, hint: str = "") -> None:
        self.add("error", "not-importable", at, message, hint)

    def note(self, at: Mark, message: str, hint: str = "") -> None:
        self.add("warning", "not-imported", at, message, hint)

    def fatal(self, at: Mark, message: str, hint: str = "") -> CompileError:
        self.refuse(at, message, hint)
        return CompileError(self.diagnostics)

    def raise_errors(self) -> None:
        if any(each.severity == "error" for each in self._found):
            raise CompileError(self.diagnostics)

    @contextmanager
    def translating(self, source: str, at: Mark) -> Iterator[None]:
        """Reports an ExpressionError, and goes on after the block."""
        try:
            yield
        except ExpressionError as error:
            hint = "simplify it, or leave it out and write that part as logic"
            self.refuse(at, f"cannot translate {quoted(source)}: {error}", hint)


def quoted(source: str) -> str:
    words = " ".join(source.split())
    return f'"{words}"' if len(words) <= 60 else f'"{words[:57]}..."'
