"""Quick tests that rule out all of a leaf's transitions at once, with no branch.

A gate compares a few values with bounds that it looks up by leaf, so its cost does not depend on
the number of states. It errs one way: a transition can fire only if one of the gates is open.
"""

import bisect
import math
from collections import Counter
from collections.abc import Container, Iterator
from itertools import takewhile
from typing import NamedTuple

from tickwise.codegen.ir import COMPARISONS
from tickwise.compiler import terms
from tickwise.compiler.bounds import Demand, demands_of
from tickwise.compiler.precedence import competes_each_tick, competing
from tickwise.compiler.tables import COMPLETED, ROOT, TransitionRow
from tickwise.compiler.typed import widen
from tickwise.compiler.walk import children, stored_in
from tickwise.data.fields import INT
from tickwise.data.time import FLICKS_PER_SECOND, MAX_SECONDS
from tickwise.layout.cells import Cell
from tickwise.layout.layer import LayerLayout
from tickwise.layout.row import Layout

# Below this, ints and floats compare alike on both engines.
EXACT = 1 << 53
_FAR = (1 << 63) - 1


class Check(NamedTuple):
    """`subject >= bound`, or else `subject <= bound`.

    A subject that is a cell is the timer of a state in a tree. None is the time of a machine's
    leaf, and 0 in a tree, where it only tells the leaves for which a gate is always open.
    """

    subject: terms.Expression | Cell | None
    at_least: bool = True


TIME = Check(None)
# Open where all its checks hold. Each has a bound for every state.
Gate = dict[Check, list[float]]
_Bounds = dict[Check, float]


def plan_gates(
    layout: Layout,
    layer: LayerLayout,
    most_checks: int,
    unknown: Container[str] = (),
    watched: Container[int] = (),
    with_durations: bool = False,
) -> list[Gate]:
    """Gates that read none of the variables in `unknown`. Rare kinds of transition that do not
    fit in `most_checks` open a gate by their time alone.

    The caller itself sees to what is `watched`: the `on: completed` of these leaves of a machine,
    or these transitions of a tree. It also sees to a tree's delays once they are armed.
    `with_durations`, a gate also opens for a state of a tree whose duration is over.
    """
    table, reader = layer.table, _Reader(layout, layer, unknown)
    is_tree = table.kind == "tree"
    needs = [
        *(reader.tree_needs(watched, with_durations) if is_tree else reader.machine_needs(watched))
    ]
    kept, room = set(), most_checks - 1
    for kind, _ in Counter(frozenset(bounds) for _, bounds in needs).most_common():
        if len(kind) <= room:
            kept.add(kind)
            room -= len(kind)
    gates: dict[frozenset[Check], dict[int, _Bounds]] = {}
    for state, bounds in needs:
        wanted = bounds if frozenset(bounds) in kept else _by_time_alone(bounds)
        by_leaf = gates.setdefault(frozenset(wanted), {})
        by_leaf[state] = {
            check: (min if check.at_least else max)(bound, by_leaf.get(state, wanted)[check])
            for check, bound in wanted.items()
        }
    return [_tabulated(by_leaf, len(table.states)) for by_leaf in gates.values()]


def undecided(layout: Layout, layer: LayerLayout, unknown: Container[str]) -> set[int]:
    """The transitions whose gates could stay open for long, though they are not eligible."""
    reader = _Reader(layout, layer, unknown)
    rows = (row for row in layer.table.transitions if row.enabled and competes_each_tick(row))
    return {row.index for row in rows if row.delay is None and not reader.decides(row)}


def _by_time_alone(bounds: _Bounds) -> _Bounds:
    return {c: bound for c, bound in bounds.items() if c == TIME or isinstance(c.subject, Cell)}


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
    """Finds what a transition needs, up to the first part of it that could raise or draw."""

    def __init__(self, layout: Layout, layer: LayerLayout, unknown: Container[str]) -> None:
        self._layout, self._layer, self._unknown = layout, layer, unknown
        self._in_tree = layer.table.kind == "tree"

    def machine_needs(self, watched: Container[int]) -> Iterator[tuple[int, _Bounds]]:
        """Each leaf, with the bounds of each way out of it."""
        table = self._layer.table
        known: dict[tuple[int, terms.Duration | None], _Bounds] = {}
        for leaf in (state for state in table.states if not state.children):
            for index in leaf.transitions:
                if leaf.index in watched and COMPLETED in table.transitions[index].windows:
                    continue
                if (index, leaf.duration) not in known:
                    known[index, leaf.duration] = self._bounds(table.transitions[index], leaf.index)
                yield leaf.index, known[index, leaf.duration]

    def tree_needs(
        self, watched: Container[int], with_durations: bool
    ) -> Iterator[tuple[int, _Bounds]]:
        table = self._layer.table
        known: dict[int, _Bounds] = {}
        for leaf in table.states:
            for row in competing(table, leaf):
                if row.on_results or row.index in watched:
                    continue
                if row.index not in known:
                    known[row.index] = self._bounds(row, row.sources[0])
                yield leaf.index, known[row.index]
            for state in leaf.chain if with_durations else ():
                if isinstance(duration := table.states[state].duration, int):
                    yield leaf.index, {TIME: -_FAR, self._clock(state): duration}
                elif duration is not None:
                    yield leaf.index, {TIME: -_FAR}

    def decides(self, row: TransitionRow) -> bool:
        """Whether the gate waits for a signal or a fixed time, or else checks every demand."""
        if row.on or any(isinstance(window.start, int) for window in row.windows):
            return True
        demands = demands_of(row)
        return not row.windows and all(
            _cannot_raise(each.term) and self._checks(each, row.sources[0]) for each in demands
        )

    def _clock(self, source: int) -> Check:
        return Check(self._layer.cell(source, "seconds")) if self._in_tree else TIME

    def _bounds(self, transition: TransitionRow, source: int) -> _Bounds:
        found: list[tuple[Check, float]] = [(TIME, -_FAR)]
        for window in transition.windows:
            start = window.start
            if not isinstance(start, int | float):
                test = _may_have_passed(start)
                found += [(Check(test), 1)] if self._is_known(test) else []
            elif window.clock == "seconds":
                found += [(self._clock(source), int(start))] if start else []
            else:
                found += self._time_for("progress", start, source)
        for demand in takewhile(lambda each: _cannot_raise(each.term), demands_of(transition)):
            found += self._checks(demand, source)
        bounds: _Bounds = {}
        for check, bound in found:
            bounds[check] = (max if check.at_least else min)(bound, bounds.get(check, bound))
        return bounds

    def _checks(self, demand: Demand, source: int) -> list[tuple[Check, float]]:
        term, subject, (low, high) = demand
        if isinstance(subject, terms.Clock) and high == math.inf:
            return self._time_for(subject.name, low, source)
        if not self._is_known(term):
            return []
        ends = [(True, low)] * (low > -math.inf) + [(False, high)] * (high < math.inf)
        is_exact = isinstance(term, terms.Binary) and all(abs(end) < EXACT for _, end in ends)
        if not (is_exact and isinstance(subject, terms.Read | terms.Member)):
            return [(Check(term), 1)]
        holder = self._layout.cells[subject.name] if isinstance(subject, terms.Read) else subject
        if not holder.type.is_float:
            ends = [(is_low, math.ceil(end) if is_low else math.floor(end)) for is_low, end in ends]
        return [(Check(subject, is_low), end) for is_low, end in ends]

    def _is_known(self, term: terms.Term) -> bool:
        """Whether the term means the same in every leaf, and reads nothing that is unknown."""
        match term:
            case terms.Read(name):
                return name not in self._unknown and not self._layout.cells[name].type.is_packed
            case terms.Member(_, _, kind):
                # A whole number may be too large for NumPy to compare with a float.
                is_exact = not kind.is_packed and widen(kind) != INT
                field = stored_in(term)
                return is_exact and field is not None and field.name not in self._unknown
            case terms.Constant(value):
                return isinstance(value, int | float)
            case terms.Clock(name):
                return name == "seconds" and not self._in_tree
            case terms.BlockField() | terms.Alive() | terms.OtherField():
                return False
        return all(map(self._is_known, children(term)))

    def _time_for(self, clock: str, value: float, source: int) -> list[tuple[Check, float]]:
        """The time before which the clock is certainly below `value`, if that can be known."""
        duration = None if source == ROOT else self._layer.table.states[source].duration
        unit = {"seconds": FLICKS_PER_SECOND, "progress": duration}.get(clock)
        if isinstance(unit, int) and 0 < value * unit < EXACT // 8:
            return [(self._clock(source), reached_at(value, unit))]
        return []


def _may_have_passed(duration: terms.Expression) -> terms.Expression:
    """A test of a bound duration, with a margin for its rounding to flicks."""
    later = terms.Binary("+", terms.Clock("seconds"), terms.Constant(1e-5))
    limit = terms.Builtin("min", (duration, terms.Constant(float(MAX_SECONDS))))
    return terms.Unary("not", terms.Binary("<", later, limit))


def _cannot_raise(term: terms.Term) -> bool:
    match term:
        case terms.InState() | terms.StateTime() | terms.Buffered():
            return True
        case terms.Read(_, None) | terms.BlockField() | terms.Constant() | terms.Clock():
            return True
        case terms.Binary(sign) if sign not in COMPARISONS:
            return False
        case terms.Binary() | terms.AllOf() | terms.AnyOf() | terms.Unary("not") | terms.Member():
            return all(map(_cannot_raise, children(term)))
    return False
