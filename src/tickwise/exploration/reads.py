"""How a graph reads each field, clock and random draw: all that lets a search leave things out.

It errs on the side of finding too much. Logic is taken to read every field of its blocks.
"""

import math
import operator
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tickwise.catalog.specs import Logic, Need
from tickwise.compiler import builtin_tasks, terms
from tickwise.compiler.charts.triggers import known_as
from tickwise.compiler.lookup import span_of
from tickwise.compiler.tables import ROOT, LayerTable, Role, TransitionRow
from tickwise.compiler.terms import Term, Use
from tickwise.compiler.usage import Usage
from tickwise.compiler.walk import Part, bindings, bound_durations, children, descend
from tickwise.data.packed import VEC2, VEC3
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.exploration.harmless import COMPARISONS, is_harmless, step_of
from tickwise.exploration.question import Question
from tickwise.layout.layer import NO_STATE

DRAW = "random()"
TESTS: dict[str, Callable[[Any, Any], Any]] = {
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge, "==": operator.eq,
    "!=": operator.ne,
}  # fmt: skip
_MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<=", "==": "==", "!=": "!="}
_ARITHMETIC = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv}
_FIELDS = (Need.INTENT, Need.SIGNALS, Need.CONTEXT)
_BLOCKS = (Need.SHARED, Need.INBOX, Need.EVENT)


class Timer(NamedTuple):
    """The `seconds` or the `progress` of a state."""

    layer: int
    state: int
    name: str


class Place(NamedTuple):
    """Where a term stands. With `leaves`, only ticks that begin in one of those can reach it."""

    layer: int = 0
    # The states whose clocks it sees.
    states: tuple[int, ...] = ()
    leaves: frozenset[int] | None = None


@dataclass
class Reading:
    # Comparisons with constants, as `(operator, constant)`, and by member those of a vector.
    tests: set[tuple[str, Any]] = field(default_factory=set)
    members: dict[str, "Reading"] = field(default_factory=dict)
    # The expressions and the logic that do more than that with it, in words.
    loose: list[str] = field(default_factory=list)
    logic: list[Use] = field(default_factory=list)
    # The numbers that the results of those expressions are compared with, which guide a sample.
    hints: set[float] = field(default_factory=set)
    # By layer, the leaves in which it is read, unless it may be read anywhere.
    leaves: dict[int, set[int]] = field(default_factory=dict)
    is_everywhere: bool = False
    # Whether all that reads it is the `on` of machines' transitions, of which one fires.
    is_only_awaited: bool = True


class Reads:
    """`of` has a `Timer`, `DRAW`, a field's name or "Block.field" for all that is read."""

    def __init__(self, question: Question) -> None:
        self._question, self._layout = question, question.layout
        self.of: dict[Any, Reading] = defaultdict(Reading)
        self.uses: list[Use] = []
        # The operators that can change what the graph does, and can run in a search.
        self.operators: list[Logic] = []
        self._setters: dict[str, list[terms.SetField]] = defaultdict(list)
        self._waiting: list[tuple[Term, Place]] = []
        self.written = self._layout.usage.produced
        for layer in question.tables.layers:
            self._add_layer(layer)
        routed = (route.adapter for route in question.tables.routes)
        reducers = (each.reduce for each in question.tables.variables)
        self._add_all((*question.tables.derived, *routed), Place())
        self._add_all((Use(each) for each in reducers if isinstance(each, Logic)), Place())
        self._add_all((rule.term for rule in (*question.always, *question.assume)), Place())
        while self._add_what_matters():
            pass
        self.of = dict(self.of)

    def constant(self, term: Any) -> Any:
        """The value of a term that is the same in every tick, or else None."""
        question = self._question
        match term:
            case terms.Constant(value):
                return value
            case terms.Clock("dt") if not question.rate.part:
                return question.rate.whole / FLICKS_PER_SECOND
            case terms.Read(name, None) if self.is_fixed(name):
                kind, value = self._layout.variables[name].type, question.first_value(name)
                if kind.is_packed or kind.length is not None:
                    return kind.present(value)
                return kind.dtype.type(value).item()
            case terms.Unary("-", inner) | terms.Builtin("float", [inner]):
                if isinstance(value := self.constant(inner), int | float):
                    return -value if isinstance(term, terms.Unary) else float(value)
            case terms.Binary(sign, left, right) if sign in _ARITHMETIC:
                values = self.constant(left), self.constant(right)
                if all(isinstance(v, int | float) for v in values) and (sign != "/" or values[1]):
                    return _ARITHMETIC[sign](*values)
        return None

    def is_fixed(self, name: str) -> bool:
        is_own = self._layout.variables[name].role in (Role.CONTEXT, Role.PARAMETER)
        return is_own and name not in self.written and name not in self._question.ranges

    def direction(self, name: str) -> int:
        """1 or -1 for a counter that only rises or only falls, until it is set to a constant."""
        reading, setters = self.of[name], self._setters[name]
        steps = [step_of(each) for each in setters if self.constant(each.value) is None]
        if reading.loose or None in steps or name in self._question.ranges:
            return 0
        signs = {(step > 0) - (step < 0) for step in steps if step}
        return signs.pop() if len(signs) == 1 else 0

    def _add_layer(self, layer: LayerTable) -> None:
        always = (*layer.evaluators, *layer.on_update, *bound_durations(layer))
        self._add_all(always, Place(layer.index, (ROOT,)))
        for name in layer.signals:
            self._note(name, Place())
        for state in layer.states:
            anywhere = Place(layer.index, (state.parent if state.history else state.index,))
            inside = anywhere._replace(leaves=_leaves_in(layer, [state.index]))
            switching = (*state.on_enter, *state.on_initial, *state.on_exit)
            self._add_all((*switching, *state.on_pause, *state.on_resume), anywhere)
            self._add_all((state.require, state.score), anywhere)
            self._add_all(state.on_update, inside)
            for use in state.uses:
                is_update = all(callback.role == "update" for callback in use.logic.callbacks)
                self._add(use, inside if is_update else anywhere)
        for row in layer.transitions:
            if row.enabled:
                self._add_transition(layer, row)

    def _add_transition(self, layer: LayerTable, row: TransitionRow) -> None:
        place = Place(layer.index, row.sources, _leaves_in(layer, row.sources))
        self._add_all((row.condition, *row.do), place)
        is_plain = layer.kind == "machine" and row.buffer is None and row.held_for is None
        for name in row.on:
            self._note(name, place if row.buffer is None else Place(), is_awaited=is_plain)

    def _add_all(self, parts: Iterable[Part], place: Place) -> None:
        for part in parts:
            if part is not None:
                self._add(part, place)

    def _add(self, part: Term | Use, place: Place, within: str = "") -> None:
        if isinstance(part, Use):
            self._add_use(part, place)
        elif isinstance(part, terms.Ask):
            self._add_use(part.use, place)
        elif is_harmless(part, self._layout.variables):
            self._waiting.append((part, place))
        elif not self._add_comparison(part, place):
            self._add_term(part, place, within)

    def _add_term(self, term: Term, place: Place, within: str) -> None:
        if isinstance(term, terms.SetField):
            self._setters[term.name].append(term)
            # What may fault needs the true value of its field.
            if not is_harmless(term, self._layout.variables):
                self._note(term.name, place).loose.append(f"`{term.text}`")
            elif self._only_counts(term):
                return
        readings = self._readings(term, place)
        for reading in readings:
            reading.loose.append(f"`{within or term.text}`")
        if not readings or isinstance(term, terms.Read):
            for child in children(term):
                self._add(child, place, term.text or within)

    def _only_counts(self, statement: terms.SetField) -> bool:
        """One value of a stated range cannot stand for the others once it is counted on from."""
        name = statement.name
        is_exempt = name in self._question.ranges or self._layout.variables[name].type.is_float
        return step_of(statement) is not None and not is_exempt

    def _add_comparison(self, term: Term, place: Place) -> bool:
        if not isinstance(term, terms.Binary) or term.operator not in COMPARISONS:
            return False
        sign, subject, value = term.operator, term.left, self.constant(term.right)
        if value is None:
            sign, subject, value = _MIRRORED[sign], term.right, self.constant(term.left)
        if value is None or (isinstance(value, float) and not math.isfinite(value)):
            return False
        tests = {(sign, value)}
        while isinstance(value, int | float):
            match subject:
                case terms.Builtin("float", [inner]):
                    subject = inner
                case terms.Unary("-", inner) | terms.Builtin("abs", [inner]):
                    mirrored = {(_MIRRORED[each], -limit) for each, limit in tests}
                    tests = mirrored if isinstance(subject, terms.Unary) else tests | mirrored
                    subject = inner
                case _:
                    break
        is_element = isinstance(subject, terms.Read) and subject.index is not None
        if is_element or isinstance(value, tuple | list):
            return False
        readings = self._readings(subject, place)
        for reading in readings:
            reading.tests |= tests
        if readings:
            # A field that stands for the constant is read too.
            self._add(term.left if self.constant(term.right) is None else term.right, place)
        elif isinstance(value, int | float):
            for part in descend(subject):
                if isinstance(part, terms.Read | terms.BlockField):
                    self._readings(part, place)[0].hints.add(value)
        return bool(readings)

    def _readings(self, term: Term, place: Place) -> list[Reading]:
        match term:
            case terms.Read(name):
                return [self._note(name, place)]
            case terms.BlockField(block, name):
                return [self._note(f"{block.name}.{name}", place)]
            case terms.Member(terms.Read(name, None), member):
                if self._layout.variables[name].type in (VEC2, VEC3):
                    return [self._note(name, place).members.setdefault(member, Reading())]
            case terms.Draw():
                return [self._note(DRAW, place)]
            case terms.Clock(name) if name != "dt":
                return [self._note(Timer(place.layer, at, name), place) for at in place.states]
            case terms.StateTime(state):
                return [self._note(Timer(place.layer, state, "seconds"), place)]
        return []

    def _add_use(self, use: Use, place: Place) -> None:
        logic = use.logic
        self.uses.append(use)
        for term in bindings(use):
            self._add(term, place, f"${term.text}")
        keys: list[Any] = [DRAW] if logic.takes(Need.RANDOM) else []
        for wanted in (each for need in (*_FIELDS, *_BLOCKS) for each in logic.takes(need)):
            assert wanted.block
            prefix = "" if wanted.need in _FIELDS else f"{wanted.block.name}."
            keys += (prefix + each.name for each in wanted.block.fields)
        if any(callback.reads_seconds for callback in logic.callbacks):
            timers = [Timer(place.layer, at, "seconds") for at in place.states]
            if (ends := self._ends_of_wait(use)) is None:
                keys += timers
            for timer in timers:
                self._note(timer, place).tests.update((">=", end) for end in ends or ())
        for key in keys:
            reading = self._note(key, place)
            reading.loose.append(f"the logic {logic.name}")
            reading.logic.append(use)

    def _ends_of_wait(self, use: Use) -> list[float] | None:
        """The times at which a built-in task may act. With a spread, also all between them."""
        if not builtin_tasks.is_builtin(use.logic):
            return None
        config = {
            name: self.constant(value.expression) if isinstance(value, terms.Bound) else value
            for name, value in use.config
        }
        if use.logic.name == "hold":
            return [2 * self._question.rate.whole / FLICKS_PER_SECOND]
        seconds, spread = config["seconds"], config["spread"]
        if seconds is None or spread is None or not math.isfinite(seconds + spread):
            return None
        return [seconds - abs(spread), seconds + abs(spread)]

    def _note(self, key: Any, place: Place, is_awaited: bool = False) -> Reading:
        reading = self.of[key]
        reading.is_only_awaited &= is_awaited
        if place.leaves is None:
            reading.is_everywhere = True
        else:
            reading.leaves.setdefault(place.layer, set()).update(place.leaves)
        return reading

    def _add_what_matters(self) -> bool:
        """Take in the statements and operators whose results are read. False if there are none."""
        waiting, self._waiting, is_added = self._waiting, [], False
        for term, place in waiting:
            if self._is_read(term):
                self._add_term(term, place, "")
                is_added = True
            else:
                self._waiting.append((term, place))
        for use in self._layout.operators:
            if use.logic.is_fused and use.logic not in self.operators and self._is_needed(use):
                self.operators.append(use.logic)
                self._add_use(use, Place())
                is_added = True
        return is_added

    def _is_read(self, statement: Term) -> bool:
        match statement:
            case terms.SetField(name):
                return name in self.of
            case terms.SetOperation(operation):
                taken = (w for each in self.operators for w in each.takes(Need.OPERATION))
                return any(wanted.block == operation for wanted in taken)
            case terms.Emit(event):
                return known_as(event.name, self._layout.messages.kinds) is not None
        return False

    def _is_needed(self, use: Use) -> bool:
        usage, own = (
            Usage().add_uses([use]),
            {v.name for v in self._question.graph.tables.variables},
        )
        claims = {claim for each in self.operators for claim in each.claims}
        return bool(
            (usage.produced | usage.raised | (usage.mentioned - own)) & self.of.keys()
            or usage.posts
            or usage.takes(Need.LEASE)
            or claims.intersection(use.logic.claims)
        )


def _leaves_in(layer: LayerTable, states: Iterable[int]) -> frozenset[int] | None:
    """A chart moves on within a tick, and a tree that is in no state selects one and runs it."""
    if layer.kind == "chart" or ROOT in states:
        return None
    inside = frozenset(leaf for state in states for leaf in span_of(layer, state))
    return inside | {NO_STATE} if layer.kind == "tree" else inside
