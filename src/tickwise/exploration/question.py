"""What a search is asked, checked and compiled."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from tickwise.asset.model import Asset
from tickwise.asset.reader import read_asset
from tickwise.backends.worker import Limits
from tickwise.catalog import logic_spec
from tickwise.catalog.specs import Logic
from tickwise.compiler.graph import Graph
from tickwise.compiler.invariants import invariant
from tickwise.compiler.lookup import find_state
from tickwise.compiler.problems import AlreadyReportedError, Problems, SourceAsset
from tickwise.compiler.tables import Role, Tables
from tickwise.compiler.terms import Expression
from tickwise.data.diagnostics import CompileError, Location
from tickwise.data.errors import suggestion, unknown_name
from tickwise.data.fields import FieldType, Value
from tickwise.data.packed import TEXT
from tickwise.layout.row import Layout
from tickwise.sim.rate import Rate, whole_number
from tickwise.sim.values import checked
from tickwise.sim.wiring import wire

INBOX, OUTBOX = Limits().inbox, Limits().outbox


class Rule(NamedTuple):
    """A condition between ticks. Only one that the asset lists has a line."""

    text: str
    term: Expression
    location: Location


class Interval(NamedTuple):
    """Both ends are included."""

    low: Any
    high: Any


class Goal(NamedTuple):
    layer: int
    state: int
    name: str


@dataclass(frozen=True)
class Question:
    graph: Graph
    # With all the operators that were given, of which the search may need only some.
    layout: Layout
    operators: tuple[Logic, ...]
    # Those that cannot run in a search: they need the game, or may keep what is in no row.
    left_out: tuple[Logic, ...]
    spawned: tuple[Graph, ...]
    asset: Asset
    always: tuple[Rule, ...]
    assume: tuple[Rule, ...]
    goals: tuple[Goal, ...]
    # By the name of a field, or "Block.field". Values are as they are stored.
    ranges: Mapping[str, Interval | tuple[Value, ...]]
    never: frozenset[str]
    fields: Mapping[str, Any]
    events_per_tick: int | None
    queues: Limits
    rate: Rate

    @property
    def tables(self) -> Tables:
        return self.layout.tables

    def first_value(self, name: str) -> Value:
        """A field's stored value at the spawn."""
        variable = self.layout.variables[name]
        return variable.type.coerce(self.fields[name]) if name in self.fields else variable.default


def layout_with(graph: Graph, operators: Iterable[object]) -> Layout:
    return wire(graph, operators, Limits(), allow_unconsumed=True).layout


def input_types(layout: Layout) -> dict[str, FieldType]:
    """All that a range may be stated for, with its type."""
    variables = (each for each in layout.variables.values() if not each.is_internal)
    blocks = (*layout.shared, *layout.messages.received)
    return {
        **{each.name: each.type for each in variables if each.role in (Role.INTENT, Role.CONTEXT)},
        **{f"{block.name}.{each.name}": each.type for block in blocks for each in block.fields},
    }


def parse_ranges(
    given: Iterable[str],
    types: Mapping[str, FieldType],
    parse_value: Callable[[FieldType, str], Any],
) -> dict[str, Any]:
    """From texts such as "hp=0..3". A name that is given several times has all of its values."""
    ranges: dict[str, Any] = {}
    for each in given:
        name, has_values, text = map(str.strip, each.partition("="))
        try:
            if not has_values:
                raise ValueError("write NAME=LOW..HIGH, or NAME=VALUE,VALUE")
            if name not in types:
                raise ValueError(f"no such input: {suggestion(name, types)}")
            kind = types[name]
            is_number = not kind.is_packed and kind.length is None
            is_interval = is_number and ".." in text
            if name in ranges and (is_interval or isinstance(ranges[name], tuple)):
                raise ValueError("it has a range already")
            if is_interval:
                ranges[name] = tuple(parse_value(kind, end) for end in text.split("..", 1))
            else:
                parts = text.split(",") if is_number or kind == TEXT else [text]
                ranges.setdefault(name, []).extend(parse_value(kind, part) for part in parts)
        except (TypeError, ValueError) as error:
            raise ValueError(f"{name}: {error}") from None
    return ranges


def ask(
    graph: Graph,
    *,
    operators: Iterable[object] = (),
    left_out: Iterable[object] = (),
    spawned: Iterable[Graph] = (),
    always: Sequence[str] = (),
    assume: Sequence[str] = (),
    goals: Sequence[str] = (),
    ranges: Mapping[str, Any] | None = None,
    never: Sequence[str] = (),
    fields: Mapping[str, Any] | None = None,
    events_per_tick: int | None = None,
    inbox: int = INBOX,
    outbox: int = OUTBOX,
    hz: float = 60,
) -> Question:
    """Raises CompileError for a wrong condition, and ValueError or TypeError for other mistakes."""
    layout, ranges, fields = layout_with(graph, operators), ranges or {}, fields or {}
    tables, types = layout.tables, input_types(layout)
    asset = read_asset(graph.text, graph.file)[0]
    assert asset
    triggers = [*layout.named(Role.SIGNAL), *layout.messages.kinds]
    settable = {name: each for name, each in layout.variables.items() if each.role != Role.SIGNAL}
    for given, known, what in (
        (ranges, types, "intent, context field, shared field or field of an event"),
        (never, [name for name in triggers if " " not in name], "signal or event"),
        (fields, settable, "parameter, context field or intent"),
    ):
        for name in given:
            if name not in known:
                raise unknown_name(what, name, graph.name, known)
    for name, value in fields.items():
        checked(name, settable[name].type, value)
    for name in (name for name, each in settable.items() if each.required and name not in fields):
        raise ValueError(f"the parameter {name} has no default: add --set {name}=..., or fields=")
    queues = Limits(whole_number("inbox", inbox, 1), whole_number("outbox", outbox, 1))
    if events_per_tick is not None:
        events_per_tick = whole_number("events_per_tick", events_per_tick, 0)
        if events_per_tick > queues.inbox:
            raise ValueError(f"events_per_tick can be at most {queues.inbox}, the inbox's size")
    found = [find_state(tables, name) for name in goals]
    logics = [use.logic for use in layout.operators]
    absent = (each if isinstance(each, Logic) else logic_spec(each) for each in left_out)
    return Question(
        graph,
        layout,
        tuple(logic for logic in logics if logic.is_fused),
        (*(logic for logic in logics if not logic.is_fused), *absent),
        tuple(spawned),
        asset,
        (*_rules(tables, asset), *_given_rules(tables, always, "always")),
        tuple(_given_rules(tables, assume, "assume")),
        tuple(Goal(table.index, state.index, state.path) for table, state in found),
        {name: _range(name, types[name], given) for name, given in ranges.items()},
        frozenset(never),
        fields,
        events_per_tick,
        queues,
        Rate(hz),
    )


def _rules(tables: Tables, asset: Asset) -> list[Rule]:
    problems, rules = Problems(), []
    site = SourceAsset(asset, (), problems).site()
    for at, text in enumerate(asset.always):
        try:
            term = invariant(tables, text, site.at("always", at))
        except AlreadyReportedError:
            raise CompileError(problems.in_order(asset.file)) from None
        rules.append(Rule(text, term, Location(asset.file, *asset.marks.get(("always", at), ()))))
    return rules


def _given_rules(tables: Tables, texts: Sequence[str], option: str) -> list[Rule]:
    rules = _rules(tables, Asset(tables.name, file=f"<{option}>", always=list(texts)))
    return [rule._replace(location=replace(rule.location, file="")) for rule in rules]


def _range(name: str, kind: FieldType, given: Any) -> Interval | tuple[Value, ...]:
    if isinstance(given, range) and given.step == 1 and given and not kind.is_float:
        given = given[0], given[-1]
    if isinstance(given, str) or not isinstance(given, Iterable):
        raise TypeError(f"the range of {name} is (low, high) or a list of values, not {given!r}")
    values = tuple(checked(name, kind, each) for each in given)
    if not values:
        raise ValueError(f"the range of {name} is empty: give it at least one value")
    if not isinstance(given, tuple):
        return tuple(dict.fromkeys(values))
    if len(values) != 2 or kind.is_packed or kind.length is not None:
        raise TypeError(f"(low, high) is for a number: give a list of values for {name}")
    if not np.isfinite(values).all() or values[0] > values[1]:  # type: ignore[operator]
        raise ValueError(f"the range of {name} needs two finite numbers, the lower one first")
    return Interval(*values)
