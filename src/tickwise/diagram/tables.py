"""As much of an asset as a drawing shows, recovered from compiled tables, with links expanded."""

from enum import Enum
from itertools import groupby
from operator import attrgetter

from tickwise.asset.model import Asset, Duration, Layer, State, Task, Transition
from tickwise.asset.names import ANY, GROUP_SUFFIX
from tickwise.compiler.tables import EVENT_PREFIX, ROOT, LayerTable, StateRow, Tables, TransitionRow
from tickwise.compiler.terms import AllOf, AnyOf, Bound, Expression, Use
from tickwise.data.time import format_duration


def asset_of(tables: Tables) -> Asset:
    return Asset(tables.name, layers=[_layer(table) for table in tables.layers])


def _layer(table: LayerTable) -> Layer:
    return Layer(
        table.name,
        table.id,
        kind=table.kind,
        states=[_state(table, table.states[top]) for top in table.tops],
        initial=table.states[table.initial].name,
        transitions=[
            _transition(table, [*rows]) for _, rows in groupby(table.transitions, attrgetter("id"))
        ],
    )


def _state(table: LayerTable, row: StateRow) -> State:
    return State(
        row.name,
        row.id,
        states=[_state(table, table.states[child]) for child in row.children],
        initial=None if row.initial is None else table.states[row.initial].name,
        logic=row.logic.logic.name if row.logic else None,
        config=_config(row.logic) if row.logic else {},
        on_enter=[statement.text for statement in row.on_enter],
        on_update=[statement.text for statement in row.on_update],
        on_exit=[statement.text for statement in row.on_exit],
        duration=None if row.duration is None else format_duration(row.duration),
        require=_text(row.require) if row.require else None,
        select=None if row.select == "first" else row.select,
        score=_text(row.score) if row.score else None,
        tasks=[Task(task.use.logic.name, _config(task.use), task.background) for task in row.tasks],
    )


def _config(use: Use) -> dict[str, object]:
    """What differs from the logic's defaults."""
    defaults = {field.name: field.default for field in use.logic.config}
    return {name: _plain(value) for name, value in use.config if value != defaults.get(name)}


def _plain(value: object) -> object:
    if isinstance(value, tuple):
        return [*map(_plain, value)]
    if isinstance(value, Bound):
        return _text(value.expression)
    return value.name if isinstance(value, Enum) else value


def _transition(table: LayerTable, rows: list[TransitionRow]) -> Transition:
    """A tree has a row for each source. Their targets differ only under `to: next`."""
    row = rows[0]
    target = row.ends.name.lower() if row.ends else table.states[row.target].path
    results = [result.name.lower() for result in row.on_results]
    transition = Transition(
        [source for each in rows for source in _sources(table, each)],
        target if all(each.target == row.target for each in rows) else "next",
        row.id,
        on=[name.removeprefix(EVENT_PREFIX) for name in row.on]
        + (["completed"] if len(results) > 1 else results),
        when=_text(row.condition) if row.condition else None,
        priority=row.priority or None,
        do=[statement.text for statement in row.do],
        enabled=row.enabled,
        delay=None if row.delay is None else format_duration(row.delay),
    )
    for window in row.windows:
        if window.end is None:
            transition.after = format_duration(int(window.start))
            continue
        ends: list[Duration] = [window.start, window.end]
        if window.clock == "seconds":
            ends = [format_duration(int(end)) for end in ends]
        transition.window = {window.clock: ends}
    return transition


def _sources(table: LayerTable, row: TransitionRow) -> list[str]:
    """A machine's wildcards as they were written, so that each is drawn once."""
    if table.kind == "machine":
        return row.label.partition(" -> ")[0].split(", ")
    suffix = GROUP_SUFFIX if row.from_any else ""
    return [ANY if at == ROOT else table.states[at].path + suffix for at in row.sources]


def _text(term: Expression, *, nested: bool = False) -> str:
    if not term.text and isinstance(term, AllOf | AnyOf) and term.parts:
        word = " and " if isinstance(term, AllOf) else " or "
        text = word.join(_text(part, nested=True) for part in term.parts)
        return f"({text})" if nested else text
    if not term.text and isinstance(term, AllOf | AnyOf):
        return "true" if isinstance(term, AllOf) else "false"
    return f"({term.text})" if nested and " or " in term.text else term.text
