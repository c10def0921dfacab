"""Quick tests that rule out all of a machine leaf's transitions at once, with no branch.

A gate compares a few values with bounds that it looks up by leaf, so its cost does not depend on
the number of states. It errs one way: a transition can fire only if one of the gates is open.
"""

import bisect
import math
from collections import Counter
from collections.abc import Container
from itertools import takewhile
from typing import NamedTuple

from tickwise.codegen.ir import COMPARISONS
from tickwise.compiler import terms
from tickwise.compiler.bounds import Demand, demands_of
from tickwise.compiler.tables import StateRow, TransitionRow
from tickwise.compiler.walk import children
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.layout.layer import LayerLayout
from tickwise.layout.row import Layout

# Below this, ints and floats compare alike on both engines.
EXACT = 1 << 53
_FAR = (1 << 63) - 1


class Check(NamedTuple):
    """`subject >= bound`, or else `subject <= bound`. A subject of None is the leaf's time."""

    subject: terms.Expression | None
    at_least: bool = True


TIME = Check(None)
# Open where all its checks hold. Each has a bound for every state.
Gate = dict[Check, list[float]]
_Bounds = dict[Check, float]


def plan_gates(
    layout: Layout, layer: LayerLayout, most_checks: int, unknown: Container[str] = ()
) -> list[Gate]:
    """Gates that read none of the variables in `unknown`. Rare kinds of transition that do not
    fit in `most_checks` open a gate by their time alone.
    """
    table, reader = layer.table, _Reader(layout, unknown)
    known: dict[tuple[int, int | None], _Bounds] = {}
    needs: list[tuple[int, _Bounds]] = []
    for leaf in (state for state in table.states if not state.children):
        for index in leaf.transitions:
            if (index, leaf.duration) not in known:
                known[index, leaf.duration] = reader.bounds(table.transitions[index], leaf)
            needs.append((leaf.index, known[index, leaf.duration]))
    kept, room = set(), most_checks - 1
    for kind, _ in Counter(frozenset(bounds) for _, bounds in needs).most_common():
        if len(kind) <= room:
            kept.add(kind)
            room -= len(kind)
    gates: dict[frozenset[Check], dict[int, _Bounds]] = {}
    for state, bounds in needs:
        wanted = bounds if frozenset(bounds) in kept else {TIME: bounds[TIME]}
        by_leaf = gates.setdefault(frozenset(wanted), {})
        by_leaf[state] = {
            check: (min if check.at_least else max)(bound, by_leaf.get(state, wanted)[check])
            for check, bound in wanted.items()
        }
    return [_tabulated(by_leaf, len(table.states)) for by_leaf in gates.values()]


def always_open(gates: list[Gate]) -> int:
    """How many leaves the gates can never rule out."""
    return sum(gate[TIME].count(-_FAR) for gate in gates if list(gate) == [TIME])


def reached_at(progress: float, duration: int) -> int:
    """The first time at which `time / duration` is at least `progress`, to spare the division."""
    guess = math.ceil(progress * duration)
    slack = 2 + (duration >> 50)
    near = range(max(0, guess - slack), guess + slack)
    return near[bisect.bisect_left(near, progress, key=lambda time: time / duration)]


def _tabulated(by_leaf: dict[int, _Bounds], states: int) -> Gate:
    """Leaves that have no use for the gate get a first bound that is out of reach."""
    sample = next(iter(by_leaf.values()))
    is_timed = len(sample) == 1 or any(bounds[TIME] != -_FAR for bounds in by_leaf.values())
    checks = [check for check in sample if is_timed or check != TIME]
    far = math.inf if isinstance(sample[checks[0]], float) else _FAR
    shut = sample | {checks[0]: far if checks[0].at_least else -far}
    return {check: [by_leaf.get(state, shut)[check] for state in range(states)] for check in checks}


class _Reader:
    """Finds what a transition needs, up to the first part of its test that could raise."""

    def __init__(self, layout: Layout, unknown: Container[str]) -> None:
        self._layout, self._unknown = layout, unknown

    def bounds(self, transition: TransitionRow, leaf: StateRow) -> _Bounds:
        found: list[tuple[Check, float]] = [(TIME, -_FAR)]
        for window in transition.windows:
            if window.clock == "seconds":
                found += [(TIME, int(window.start))] if window.start else []
            else:
                found += _time_for("progress", window.start, leaf)
        for demand in takewhile(lambda each: _cannot_raise(each.term), demands_of(transition)):
            found += self._checks(demand, leaf)
        bounds: _Bounds = {}
        for check, bound in found:
            bounds[check] = (max if check.at_least else min)(bound, bounds.get(check, bound))
        return bounds

    def _checks(self, demand: Demand, leaf: StateRow) -> list[tuple[Check, float]]:
        term, subject, (low, high) = demand
        if isinstance(subject, terms.Clock) and high == math.inf:
            return _time_for(subject.name, low, leaf)
        if not self._is_known(term):
            return []
        ends = [(True, low)] * (low > -math.inf) + [(False, high)] * (high < math.inf)
        is_exact = isinstance(term, terms.Binary) and all(abs(end) < EXACT for _, end in ends)
        if not (is_exact and isinstance(subject, terms.Read)):
            return [(Check(term), 1)]
        if not self._layout.cells[subject.name].type.is_float:
            ends = [(is_low, math.ceil(end) if is_low else math.floor(end)) for is_low, end in ends]
        return [(Check(subject, is_low), end) for is_low, end in ends]

    def _is_known(self, term: terms.Term) -> bool:
        """Whether the term means the same in every leaf, and reads nothing that is unknown."""
        match term:
            case terms.Read(name):
                return name not in self._unknown
            case terms.Clock(name):
                return name == "seconds"
        return all(map(self._is_known, children(term)))


def _time_for(clock: str, value: float, leaf: StateRow) -> list[tuple[Check, float]]:
    """The time before which the clock is certainly below `value`, if that can be known."""
    unit = {"seconds": FLICKS_PER_SECOND, "progress": leaf.duration}.get(clock)
    return [(TIME, reached_at(value, unit))] if unit and 0 < value * unit < EXACT // 8 else []


def _cannot_raise(term: terms.Term) -> bool:
    match term:
        case terms.Read(_, None) | terms.Constant() | terms.Clock():
            return True
        case terms.Binary(sign) if sign not in COMPARISONS:
            return False
        case terms.Binary() | terms.AllOf() | terms.AnyOf() | terms.Unary("not"):
            return all(map(_cannot_raise, children(term)))
    return False
