"""Values and lists as sentences spell them."""

import json
from collections.abc import Iterable, Sequence
from enum import Enum
from typing import Any

from tickwise.compiler.tables import EVENT_PREFIX
from tickwise.data.diagnostics import printable
from tickwise.data.vectors import VECTORS

_MOST_ELEMENTS = 8
_ARRIVALS = {
    "event": "arrived",
    "signal": "was up",
    "raised": "was raised",
    "sent": "was due",
    "deferred": "was no longer deferred",
}


def spell(value: Any, apart_from: Sequence[Any] = (), digits: int = 4) -> str:
    """A short spelling. A float gets as many digits as put it on its own side of `apart_from`."""
    if isinstance(value, Enum):
        return f"{type(value).__name__}.{value.name}"
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, VECTORS):
        return f"({', '.join(spell(each, digits=digits) for each in value)})"
    if isinstance(value, tuple) and (names := getattr(value, "_fields", ())):
        members = (f"{name}={spell(each)}" for name, each in zip(names, value, strict=True))
        return f"{type(value).__name__}({', '.join(members)})"
    if isinstance(value, tuple | list):
        more = ", ..." if len(value) > _MOST_ELEMENTS else ""
        return f"[{', '.join(map(spell, value[:_MOST_ELEMENTS]))}{more}]"
    if not isinstance(value, float):
        return str(value)
    whole = len(f"{abs(value):.0f}") if abs(value) < 1e15 else 0
    others = [other for other in apart_from if isinstance(other, int | float) and other != value]
    for precision in range(max(digits, whole), 17):
        text = f"{value:.{precision}g}"
        if all(_side(float(text), other) == _side(value, other) for other in others):
            return text
    return repr(value)


def _side(value: float, other: float) -> tuple[bool, bool]:
    return value < other, value > other


def listed(words: Iterable[str], conjunction: str = "and") -> str:
    *others, last = words
    return f"{', '.join(others)} {conjunction} {last}" if others else last


def signal_name(name: str) -> str:
    """The signal that stands for an event goes by the event's name."""
    return name.removeprefix(EVENT_PREFIX)


def arrival(origin: str, name: str) -> str:
    """How a chart came to take an event or a signal."""
    return f"{name} {_ARRIVALS[origin]}"


def indented(lines: Iterable[str]) -> list[str]:
    return [f"  {line}" for line in lines]


def as_text(lines: Iterable[str]) -> str:
    """Lines for a terminal, in which no name can pass for a line break or an escape code."""
    return "\n".join(map(printable, lines))
