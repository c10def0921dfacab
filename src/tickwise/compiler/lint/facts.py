"""What can be proved about conditions. Where nothing can, the answer is always "no"."""

import math
import operator
from collections.abc import Iterator
from typing import NamedTuple

from tickwise.compiler.tables import TransitionRow, Window
from tickwise.compiler.terms import (
    AllOf,
    AnyOf,
    Binary,
    Clock,
    Constant,
    Expression,
    Read,
    Unary,
)

_COMPARE = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt,
    ">=": operator.ge, "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "=="}
PROGRESS = Clock("progress")


class Range(NamedTuple):
    """The values from `low` to `high`, both included. A bool counts as 0 or 1."""

    low: float = -math.inf
    high: float = math.inf

    def __and__(self, other: "Range") -> "Range":
        return Range(max(self.low, other.low), min(self.high, other.high))

    def covers(self, other: "Range") -> bool:
        return self.low <= other.low and other.high <= self.high


_ANYTHING = Range()


def truth(term: Expression | None) -> bool | None:
    """The value of a condition if it is always the same. No condition at all holds."""
    match term:
        case None:
            return True
        case Constant() if _is_literal(term):
            return bool(term.value)
        case Unary(operator="not"):
            inner = truth(term.operand)
            return None if inner is None else not inner
        case AllOf() | AnyOf():
            deciding, parts = isinstance(term, AnyOf), [truth(part) for part in term.parts]
            return deciding if deciding in parts else None if None in parts else not deciding
        case Binary(left=Constant() as left, right=Constant() as right) if (
            term.operator in _COMPARE and _is_literal(left) and _is_literal(right)
        ):
            return bool(_COMPARE[term.operator](left.value, right.value))
    return None


def conjuncts(term: Expression | None) -> Iterator[Expression]:
    """The parts of a condition that must all hold."""
    if isinstance(term, AllOf):
        for part in term.parts:
            yield from conjuncts(part)
    elif term is not None and truth(term) is not True:
        yield term


class Demands:
    """What must be so for a transition to be eligible."""

    def __init__(self, row: TransitionRow) -> None:
        self.row = row
        self.ranges: dict[Expression, Range] = {}
        self.others: list[Expression] = []
        lone_signal = [Read(name) for name in row.on] if len(row.on) == 1 else []
        for part in (*lone_signal, *conjuncts(row.condition)):
            if bounded := _as_range(part):
                subject, allowed = bounded
                self.ranges[subject] = self.ranges.get(subject, _ANYTHING) & allowed
            else:
                self.others.append(part)

    @property
    def is_impossible(self) -> bool:
        return truth(self.row.condition) is False or any(
            low > high for low, high in self.ranges.values()
        )

    @property
    def needs_progress(self) -> bool:
        """Whether it is ruled out while progress stays at 0."""
        return self.ranges.get(PROGRESS, _ANYTHING).low > 0 or any(
            window.clock == "progress" and window.start > 0 for window in self.row.windows
        )

    def follow_from(self, other: "Demands") -> bool:
        """Whether these are met whenever `other` are, for two transitions from one state."""
        mine, theirs = self.row, other.row
        return (
            all(
                allowed.covers(other.ranges.get(subject, _ANYTHING))
                for subject, allowed in self.ranges.items()
            )
            and (len(mine.on) < 2 or (bool(theirs.on) and {*theirs.on} <= {*mine.on}))
            and all(any(_covers(a, b) for b in theirs.windows) for a in mine.windows)
            and all(part in other.others for part in self.others)
        )


def _covers(outer: Window, inner: Window) -> bool:
    ends_later = outer.end is None or (inner.end is not None and inner.end <= outer.end)
    return outer.clock == inner.clock and outer.start <= inner.start and ends_later


def _is_literal(constant: Constant) -> bool:
    """A subtree's parameter is a constant too, but another link may give it another value."""
    word = constant.text.partition("[")[0]
    return not word.isidentifier() or word.lower() in ("true", "false")


def _as_range(term: Expression) -> tuple[Expression, Range] | None:
    match term:
        case Read():
            return term, Range(1, 1)
        case Unary(operator="not", operand=Read() as subject):
            return subject, Range(0, 0)
        case Binary(right=Constant() as limit) if term.operator in _MIRRORED:
            return _bounded(term.left, term.operator, limit)
        case Binary(left=Constant() as limit) if term.operator in _MIRRORED:
            return _bounded(term.right, _MIRRORED[term.operator], limit)
    return None


def _bounded(
    subject: Expression, comparison: str, limit: Constant
) -> tuple[Expression, Range] | None:
    if isinstance(subject, Constant) or not _is_literal(limit):
        return None
    value = limit.value
    if comparison in ("<", ">"):
        step = 1 if comparison == ">" else -1
        value = math.nextafter(value, step * math.inf) if isinstance(value, float) else value + step
    low = -math.inf if "<" in comparison else value
    return subject, Range(low, math.inf if ">" in comparison else value)
