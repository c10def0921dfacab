"""All that the game can do before one tick, and which of it can matter in each situation."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations, islice, product
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.specs import BlockSpec
from tickwise.compiler import terms
from tickwise.compiler.charts.triggers import ANY_EVENT, known_as, received_by
from tickwise.compiler.tables import Role
from tickwise.compiler.walk import descend
from tickwise.data.fields import Field, Value
from tickwise.data.texts import TEXTS
from tickwise.exploration.question import Question
from tickwise.exploration.reads import Reading, Reads
from tickwise.exploration.report import Gaps
from tickwise.exploration.values import values_for
from tickwise.layout.row import Layout

# How many inputs are tried in one situation, and how many if the search is sampling anyway.
MOST_INPUTS, _MOST_SAMPLED = 1 << 15, 1 << 9
_MOST_PAIRED = 8
_NOT_IN_A_PLAIN_CHART = (
    terms.Clock,
    terms.StateTime,
    terms.Draw,
    terms.Send,
    terms.Spawn,
    terms.Despawn,
)


class Letter(NamedTuple):
    """An event with the stored values of its fields."""

    event: BlockSpec
    values: tuple[Value, ...]


@dataclass(frozen=True, eq=False)
class Axis:
    """One thing that the game decides. The first of `values` is the quietest.

    The values of "events" are tuples of letters.
    """

    kind: Literal["signal", "intent", "context", "shared", "events"]
    name: str
    values: Sequence[Any]
    readings: Sequence[Reading]
    field: Field | None = None
    block: BlockSpec | None = None

    @property
    def is_only_awaited(self) -> bool:
        return self.kind in ("signal", "events") and all(r.is_only_awaited for r in self.readings)


# What is given in one tick. An axis that is left out makes no difference there.
Input = tuple[tuple[Axis, Any], ...]


class Inputs:
    """`listed` grows as the search comes to states in which other inputs matter."""

    def __init__(self, question: Question, reads: Reads, layout: Layout, gaps: Gaps) -> None:
        self._question, self._reads, self._layout, self._gaps = question, reads, layout, gaps
        self.axes = [*self._fields(), *self._shared(), *self._events()]
        TEXTS.pin(TEXTS.found_in([list(axis.values) for axis in self.axes if axis.field]))
        self.listed: list[Input] = []
        self._runs: dict[tuple[Axis, ...], tuple[int, int]] = {}
        # In order, a code for each combination of leaves that has been seen, and the run of each.
        # The last is above any real one.
        self._codes, self._code_runs = np.array([1 << 62]), np.zeros((1, 2), np.int64)
        local = (r for axis in self.axes for r in axis.readings if not r.is_everywhere)
        self._layers = [layout.layers[at] for at in sorted({n for r in local for n in r.leaves})]
        if math.prod(len(layer.table.states) + 1 for layer in self._layers) >= 1 << 62:
            self._layers = []

    def runs_for(self, rows: NDArray[np.uint8]) -> NDArray[np.int64]:
        """For each row, where its inputs begin in `listed`, and how many they are."""
        codes = np.zeros(len(rows), np.int64)
        for layer in self._layers:
            codes = codes * (len(layer.table.states) + 1) + layer.state.column(rows) + 1
        places = self._codes.searchsorted(codes)
        if (is_new := self._codes[places] != codes).any():
            fresh, firsts = np.unique(codes[is_new], return_index=True)
            runs = [self._run(self._leaves(row[None])) for row in rows[is_new][firsts]]
            gaps = self._codes.searchsorted(fresh)
            self._codes = np.insert(self._codes, gaps, fresh)
            self._code_runs = np.insert(self._code_runs, gaps, runs, axis=0)
            places = self._codes.searchsorted(codes)
        return self._code_runs[places]

    def _leaves(self, row: NDArray[np.uint8]) -> dict[int, int]:
        return {each.table.index: int(each.state.column(row)[0]) for each in self._layers}

    def _run(self, leaves: dict[int, int]) -> tuple[int, int]:
        def is_read(reading: Reading) -> bool:
            places = reading.leaves.items()
            return reading.is_everywhere or any(not leaves or leaves[n] in at for n, at in places)

        axes = tuple(axis for axis in self.axes if any(map(is_read, axis.readings)))
        if axes not in self._runs:
            most = MOST_INPUTS if self._gaps.is_exact else _MOST_SAMPLED
            found = list(islice(self._combined(axes), most + 1))
            if len(found) > most:
                self._gaps.sampled(
                    f"some situations have over {most:,} inputs, and only the simplest were tried",
                    "rule some out with --never or --range",
                )
            self._runs[axes] = len(self.listed), len(found[:most])
            self.listed += found[:most]
        return self._runs[axes]

    def _combined(self, axes: tuple[Axis, ...]) -> Iterator[Input]:
        """Those with the fewest changes come first.

        A machine fires one transition in a tick, and would with that one's trigger alone.
        """
        quiet = {axis: axis.values[0] for axis in axes}
        varied = [axis for axis in axes if len(axis.values) > 1]
        awaited = [axis for axis in varied if axis.is_only_awaited]
        free = [axis for axis in varied if not axis.is_only_awaited]
        machines = sum(layer.kind == "machine" for layer in self._layout.tables.layers)
        most_awaited, most_events = min(machines, len(awaited)), self._question.events_per_tick
        for size in range(len(free) + most_awaited + 1):
            for count in range(max(0, size - len(free)), min(size, most_awaited) + 1):
                for triggers in combinations(awaited, count):
                    for others in combinations(free, size - count):
                        changed = (*triggers, *others)
                        for values in product(*(axis.values[1:] for axis in changed)):
                            given = quiet | dict(zip(changed, values, strict=True))
                            sent = sum(len(v) for a, v in given.items() if a.kind == "events")
                            if most_events is None or sent <= most_events:
                                yield tuple(given.items())

    def _fields(self) -> Iterator[Axis]:
        question = self._question
        for name, variable in self._layout.variables.items():
            reading = self._reads.of.get(name)
            if reading is None or variable.is_internal or name in question.never:
                continue
            field = Field(name, variable.type, question.first_value(name))
            if variable.role is Role.SIGNAL:
                yield Axis("signal", name, (False, True), [reading], field)
            elif variable.role is Role.INTENT:
                yield Axis("intent", name, self._values(name, field, reading), [reading], field)
            elif name in question.ranges:
                values = self._values(name, field, reading)
                yield Axis("context", name, values, [Reading(is_everywhere=True)], field)

    def _shared(self) -> Iterator[Axis]:
        for block in self._layout.shared:
            for field in block.fields:
                if reading := self._reads.of.get(name := f"{block.name}.{field.name}"):
                    values = self._values(name, field, reading)
                    yield Axis("shared", name, values, [reading], field, block)

    def _values(self, name: str, field: Field, reading: Reading) -> Sequence[Value]:
        found = values_for(field.type, field.default, reading, self._question.ranges.get(name))
        if not found.is_all:
            members = (each for member in reading.members.values() for each in member.loose)
            culprit = next(iter((*reading.loose, *members)), "its type")
            if field.type.is_packed or field.type.length is not None:
                example = "VALUE"
            else:
                example = "0,0.5,1" if field.type.is_float else "0..10"
            self._gaps.sampled(
                f"{name} was sampled, because {culprit} does more than compare it with constants",
                f"state the values that it can have, as in --range {name}={example}",
            )
        return found.tried

    def _events(self) -> Iterator[Axis]:
        layout, question = self._layout, self._question
        charts = {event for layer in layout.tables.layers for event in received_by(layer)}
        taken = {layout.messages.received[kind] for kind in layout.messages.taken}
        in_order: list[Letter] = []
        for event in layout.messages.received:
            routes = [route for route in layout.tables.routes if route.event == event]
            if event.name in question.never or self._stands_for_another(event):
                continue
            if event not in charts | taken and self._adds_nothing(event):
                continue
            letters = self._letters(event)
            is_fed = any(layout.variables[route.target].role is Role.INTENT for route in routes)
            if is_fed or event in charts | taken:
                in_order += letters
                continue
            readings = [self._reads.of[r.target] for r in routes if r.target in self._reads.of]
            # Each transition takes one event of the kind, whatever others there are.
            longest = self._takers({route.target for route in routes}) if len(letters) > 1 else 1
            yield Axis("events", event.name, self._sequences(letters, longest), readings)
        if in_order:
            reading = Reading(is_everywhere=True, is_only_awaited=False)
            yield Axis(
                "events", "events", self._sequences(in_order, self._most(in_order)), [reading]
            )

    def _stands_for_another(self, event: BlockSpec) -> bool:
        """Whether it is all the longer names of a chart's event, which act as that does."""
        layout, shorter = self._layout, event.name.removesuffix(f".{ANY_EVENT}")
        if shorter == event.name:
            return False
        if shorter in self._question.never:
            return True
        spec = layout.messages.received[layout.messages.kinds[shorter]]
        is_routed = any(route.event == spec for route in layout.tables.routes)
        return not (spec.fields or is_routed or layout.messages.taken)

    def _adds_nothing(self, event: BlockSpec) -> bool:
        """Whether it only sets fields, which the search sets in every way as it is."""
        question = self._question
        rules = descend(*(rule.term for rule in (*question.assume, *question.always)))
        bound = {*question.never, *question.ranges}
        bound |= {term.name for term in rules if isinstance(term, terms.Read)}
        routes = [route for route in self._layout.tables.routes if route.event == event]
        variables = [self._layout.variables[route.target] for route in routes]
        # What the graph sends itself hides an intent that the game set, but not the game's events.
        own = (
            r.target for r in self._layout.tables.routes if r.event in self._layout.usage.emitted
        )
        bound |= {name for name in own if self._layout.variables[name].role is Role.INTENT}
        types = [field.type for field in event.fields]
        return not (
            any(route.adapter for route in routes)
            # An event may put a number in an enum that no member has, which is a fault.
            or any(v.type.enum and (v.reduce == "sum" or types != [v.type]) for v in variables)
            or any(
                v.is_internal or v.name in bound or not isinstance(v.reduce, str) for v in variables
            )
            or any(f"{event.name}.{field.name}" in bound for field in event.fields)
        )

    def _letters(self, event: BlockSpec) -> list[Letter]:
        options = []
        for field in event.fields:
            name = f"{event.name}.{field.name}"
            routes = (r for r in self._layout.tables.routes if r.event == event)
            keys = [name, *(route.target for route in routes if route.field == field.name)]
            readings = [self._reads.of[key] for key in keys if key in self._reads.of]
            joined = Reading(
                {test for each in readings for test in each.tests},
                loose=[text for each in readings for text in each.loose],
                logic=[use for each in readings for use in each.logic],
                hints={hint for each in readings for hint in each.hints},
            )
            fed = (self._layout.variables[key] for key in keys[1:] if key in self._reads.of)
            if any(each.reduce != "last" or each.type != field.type for each in fed):
                joined.loose.append("the intent that it feeds")
            joined.loose += ["a test of its members"] * any(each.members for each in readings)
            options.append(self._values(name, field, joined) if readings else [field.default])
        TEXTS.pin(TEXTS.found_in([list(each) for each in options]))
        return [Letter(event, values) for values in islice(product(*options), MOST_INPUTS + 1)]

    def _takers(self, signals: set[str]) -> int:
        count = 0
        for layer in self._layout.tables.layers:
            rows = [row for row in layer.transitions if signals.intersection(row.on)]
            is_plain = layer.kind == "machine" and not any(row.held_for for row in rows)
            count += min(len(rows), 1) if is_plain else len(rows)
        return max(count, 1)

    def _sequences(self, letters: list[Letter], longest: int) -> list[tuple[Letter, ...]]:
        """One more than can be tried is enough for `_run` to notice."""
        if (stated := self._question.events_per_tick) is not None:
            longest = min(longest, stated)
        each = (s for size in range(longest + 1) for s in product(letters, repeat=size))
        return list(islice(each, MOST_INPUTS + 1))

    def _most(self, letters: list[Letter]) -> int:
        """How many of the events whose order and number count are sent in one tick."""
        if self._question.events_per_tick is not None:
            return self._question.events_per_tick
        if self._is_plain_chart():
            return 1
        most = 2 if len(letters) <= _MOST_PAIRED else 1
        names = ", ".join(list(dict.fromkeys(letter.event.name for letter in letters))[:4])
        self._gaps.sampled(
            f"the order and number of events in a tick can matter ({names}), "
            f"and at most {most} in a tick were tried",
            "state how many the game sends at most, as in --events-per-tick 1",
        )
        return most

    def _is_plain_chart(self) -> bool:
        """Whether several events in one tick do just what they would do in a tick each."""
        layout, (layer, *more) = self._layout, self._layout.tables.layers
        messages, rows = layout.messages, layer.transitions
        read = (term.name for term in layout.usage.terms if isinstance(term, terms.Read))
        return layer.kind == "chart" and not (
            more
            or not layer.same_tick
            or layout.usage.callbacks
            or layout.tables.routes
            or self._question.assume
            or any(name in self._question.ranges for name in layout.named(Role.CONTEXT))
            or any(known_as(event.name, messages.kinds) for event in messages.emitted)
            or any(isinstance(term, _NOT_IN_A_PLAIN_CHART) for term in layout.usage.terms)
            or any(layout.variables[name].role is Role.SIGNAL for name in read)
            or layer.on_update
            or any(s.on_update or s.duration or s.cooldown for s in layer.states)
            or any(row.windows or row.held_for or row.buffer for row in rows)
        )
