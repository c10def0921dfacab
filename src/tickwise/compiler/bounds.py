"""What can be proved about conditions, for warnings and for gates.

Where nothing can be, the answer is always "no".
"""

import math
import operator
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from tickwise.compiler.tables import TransitionRow, Window
from tickwise.compiler.terms import (
    AllOf,
    AnyOf,
    Binary,
    Buffered,
    Clock,
    Constant,
    Expression,
    Read,
    Unary,
)
from tickwise.compiler.walk import children, draws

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


class Demand(NamedTuple):
    """A term that must hold. If it says no more than that `subject` is in a range, that too."""

    term: Expression
    subject: Expression | None = None
    allowed: Range = _ANYTHING


def demands_of(row: TransitionRow) -> Iterator[Demand]:
    """What a transition asks of its signals and its condition, in the order that it is tested."""
    signals: tuple[Expression, ...] = tuple(map(Read, row.on))
    if row.buffer is not None:
        signals += tuple(map(Buffered, row.on))
    if signals:
        yield _demand(AnyOf(signals) if len(signals) > 1 else signals[0])
    yield from map(_demand, _conjuncts(row.condition))


class Demands:
    """What must be so for a transition to be eligible."""

    def __init__(self, row: TransitionRow) -> None:
        self.row = row
        self.ranges: dict[Expression, Range] = {}
        self.others: list[object] = []
        # Several signals are compared as sets instead.
        for term, subject, allowed in islice(demands_of(row), len(row.on) > 1, None):
            limits = (part for part in children(term) if isinstance(part, Constant))
            if draws(term):
                # It holds or not by chance, whatever a term that looks the same did.
                self.others.append(object())
            elif subject and (isinstance(term, Read) or all(map(_is_literal, limits))):
                self.ranges[subject] = self.ranges.get(subject, _ANYTHING) & allowed
            elif truth(term) is not True:
                self.others.append(term)

    @property
    def is_impossible(self) -> bool:
        return truth(self.row.condition) is False or any(
            low > high for low, high in self.ranges.values()
        )

    @property
    def needs_progress(self) -> bool:
        """Whether it is ruled out while progress stays at 0."""
        return self.ranges.get(PROGRESS, _ANYTHING).low > 0 or any(
            window.clock == "progress" and window.start != 0 for window in self.row.windows
        )

    def follow_from(self, other: "Demands") -> bool:
        """Whether these are met whenever `other` are, for two transitions from one state."""
        mine, theirs = self.row, other.row
        if mine.held_for or mine.buffer or theirs.buffer:
            return False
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
    if outer.limits is None or inner.limits is None:
        return outer == inner
    return outer.clock == inner.clock and Range(*outer.limits).covers(Range(*inner.limits))


def _is_literal(constant: Constant) -> bool:
    """A subtree's parameter is a constant too, but another link may give it another value."""
    word = constant.text.partition("[")[0]
    return not word.isidentifier() or word.lower() in ("true", "false")


def _conjuncts(term: Expression | None) -> Iterator[Expression]:
    if isinstance(term, AllOf):
        for part in term.parts:
            yield from _conjuncts(part)
    elif term is not None:
        yield term


def _demand(term: Expression) -> Demand:
    match term:
        case Read():
            return Demand(term, term, Range(1, 1))
        case Unary("not", Read() as subject):
            return Demand(term, subject, Range(0, 0))
        case Binary(_, Constant(), Constant()):
            pass
        case Binary(_, Constant(str() | tuple())) | Binary(_, _, Constant(str() | tuple())):
            pass
        case Binary(sign, subject, Constant(limit)) if sign in _MIRRORED:
            return Demand(term, subject, _range(sign, limit))
        case Binary(sign, Constant(limit), subject) if sign in _MIRRORED:
            return Demand(term, subject, _range(_MIRRORED[sign], limit))
    return Demand(term)


def _range(comparison: str, limit: float) -> Range:
    """The limit is a float if the subject is one."""
    if comparison in ("<", ">"):
        step = 1 if comparison == ">" else -1
        limit = math.nextafter(limit, step * math.inf) if isinstance(limit, float) else limit + step
    low = -math.inf if "<" in comparison else limit
    return Range(low, math.inf if ">" in comparison else limit)
