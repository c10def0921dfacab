"""What is wrong with an asset or its logic, where, and the way out."""

import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Literal

from tickwise.data.errors import TickwiseError

Severity = Literal["error", "warning"]


@dataclass(frozen=True, slots=True)
class Location:
    """A place in a file and in a graph. Lines and columns count from 1; 0 is unknown."""

    file: str = ""
    line: int = 0
    column: int = 0
    length: int = 1
    # Ids, as 32 hex digits.
    graph: str | None = None
    layer: str | None = None
    state: str | None = None
    transition: str | None = None
    # The path to a node of a nested condition, such as "when.any.1".
    condition: str | None = None
    # The position in the asset's `events` list.
    adapter: int | None = None
    # The path of keys within the element, such as "config.speed".
    field: str | None = None

    def __str__(self) -> str:
        numbers = [str(number) for number in (self.line, self.column) if number]
        return ":".join([self.file or "<asset>", *numbers])


@dataclass(frozen=True, slots=True)
class Diagnostic:
    """One problem. `code` is stable; `hint` is the way out; `excerpt` is the line at fault."""

    severity: Severity
    code: str
    message: str
    location: Location = field(default_factory=Location)
    hint: str = ""
    excerpt: str = ""

    def __str__(self) -> str:
        lines = [f"{self.location}: {self.severity}[{self.code}]: {self.message}"]
        if self.excerpt and self.location.column:
            lines.append(f"   | {self.excerpt}")
            start = self.location.column - 1
            indent = " " * columns(self.excerpt[:start])
            carets = "^" * max(1, columns(self.excerpt[start : start + self.location.length]))
            lines.append(f"   | {indent}{carets} {self.hint}".rstrip())
        elif self.hint:
            lines.append(f"   | {self.hint}")
        return "\n".join(printable(line) for line in lines)


class CompileError(TickwiseError):
    """An asset or its logic has errors. `diagnostics` holds all of them, and the warnings."""

    def __init__(self, diagnostics: Iterable[Diagnostic]) -> None:
        self.diagnostics = tuple(diagnostics)
        super().__init__(self.diagnostics)

    def __str__(self) -> str:
        return "\n".join(str(diagnostic) for diagnostic in self.diagnostics)


class EngineWarning(RuntimeWarning):
    """Native code was made for a line whose result may not be CPython's."""

    # Pickle and pytest-xdist make a warning again from its text, so it takes nothing else.
    diagnostic: Diagnostic

    @classmethod
    def of(cls, diagnostic: Diagnostic) -> "EngineWarning":
        warning = cls(f"{diagnostic.message}: {diagnostic.hint}")
        warning.diagnostic = diagnostic
        return warning


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def printable(text: str) -> str:
    """`text` with control characters spelt out, so that a terminal shows them."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else ascii(char)[1:-1] for char in text)


def columns(text: str) -> int:
    """How many columns of a terminal `text` takes once it is printable."""
    return sum(
        0 if unicodedata.combining(char) else 2 if unicodedata.east_asian_width(char) in "WF" else 1
        for char in printable(text)
    )
