"""As much of an asset as a drawing shows, recovered from compiled tables, with links expanded."""

from collections.abc import Iterable
from enum import Enum
from itertools import groupby
from operator import attrgetter
from textwrap import indent

from tickwise.asset.model import Asset, Duration, Layer, State, Task, Transition
from tickwise.asset.names import ANY, GROUP_SUFFIX
from tickwise.compiler.charts.triggers import DONE, SIGNAL
from tickwise.compiler.tables import (
    COMPLETED,
    EVENT_PREFIX,
    FOR_EVER,
    ROOT,
    LayerTable,
    StateRow,
    Tables,
    TransitionRow,
)
from tickwise.compiler.terms import AllOf, AnyOf, Bound, Branch, Despawn, Expression, Statement, Use
from tickwise.data.time import format_duration


def asset_of(tables: Tables) -> Asset:
    return Asset(tables.name, layers=[_layer(table) for table in tables.layers])


def _layer(table: LayerTable) -> Layer:
    written = (row for row in table.transitions if not row.implied)
    first, *others = _initials(table, table.initials) or [table.states[table.initial].name]
    return Layer(
        table.name,
        table.id,
        kind=table.kind,
        states=[_state(table, table.states[top]) for top in table.tops],
        initial=first,
        other_initials=others,
        on_update=[*map(_statement, table.on_update)],
        transitions=[_transition(table, [*rows]) for _, rows in groupby(written, attrgetter("id"))],
    )


def _initials(table: LayerTable, initials: Iterable[int]) -> list[str]:
    return [table.states[at].path for at in initials]


def _state(table: LayerTable, row: StateRow) -> State:
    child = None if row.initial is None else table.states[row.initial].name
    initials = _initials(table, row.initials)
    return State(
        row.name,
        row.id,
        states=[_state(table, table.states[child]) for child in row.children],
        initial=initials[0] if initials else child,
        other_initials=initials[1:],
        parallel=row.parallel,
        history=row.history or None,
        final=row.final,
        defer=[_trigger(table, pattern) for pattern in row.defer],
        on_initial=[*map(_statement, row.on_initial)],
        logic=row.logic.logic.name if row.logic else None,
        config=_config(row.logic) if row.logic else {},
        on_enter=[_statement(each) for each in row.on_enter if not isinstance(each, Despawn)],
        despawn=Despawn() in row.on_enter,
        on_update=[*map(_statement, row.on_update)],
        on_exit=[*map(_statement, row.on_exit)],
        on_pause=[statement.text for statement in row.on_pause],
        on_resume=[statement.text for statement in row.on_resume],
        duration=_duration(row.duration),
        cooldown=_duration(row.cooldown),
        enabled=row.enabled,
        tags=list(row.tags),
        description=row.description,
        require=_text(row.require) if row.require else None,
        select=None if row.select == "first" else row.select,
        reselect=_duration(row.reselect),
        repeat=_count(row.repeat),
        retry=_count(row.retry),
        score=_text(row.score) if row.score else None,
        tasks=[Task(task.use.logic.name, _config(task.use), task.background) for task in row.tasks],
    )


def _statement(statement: Statement) -> str:
    if not isinstance(statement, Branch):
        return statement.text
    then, otherwise = (
        indent("\n".join(map(_statement, part)), "  ")
        for part in (statement.then, statement.otherwise)
    )
    return f"{statement.text}:\n{then or '  pass'}" + (f"\nelse:\n{otherwise}" if otherwise else "")


def _trigger(table: LayerTable, pattern: str) -> str:
    if not pattern.startswith(DONE):
        return pattern.removeprefix(SIGNAL)
    return DONE.strip() + next(state.path for state in table.states if DONE + state.id == pattern)


def _count(runs: int) -> int | None:
    return True if runs == FOR_EVER else None if runs == 1 else runs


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
    ending = row.ends.name.lower() if row.ends else ""
    target = table.states[row.target].path if row.has_target else ending
    results = [result.name.lower() for result in row.on_results]
    # A chart's `completed` is a different event for each source.
    own = DONE + table.states[row.sources[0]].id if row.events and not row.from_any else ""
    events = ["completed" if each == own else _trigger(table, each) for each in row.events]
    transition = Transition(
        [source for each in rows for source in _sources(table, each)],
        target if all(each.target == row.target for each in rows) else "next",
        row.id,
        on=[name.removeprefix(EVENT_PREFIX) for name in row.on]
        + events
        + (["completed"] if len(results) > 1 else results),
        when=_text(row.condition) if row.condition else None,
        priority=row.priority or None,
        do=[*map(_statement, row.do)],
        enabled=row.enabled,
        push=row.stack == "push",
        pop=row.stack == "pop",
        clear=row.stack == "clear",
        delay=_duration(row.delay),
        held_for=_duration(row.held_for),
        buffer=_duration(row.buffer),
        carry=row.carry,
        other_targets=[table.states[at].path for at in row.targets[1:]],
        internal=row.internal,
    )
    for window in row.windows:
        if window == COMPLETED:
            transition.on.append("completed")
        elif window.end is None:
            transition.after = _spelt(window.start)
        else:
            transition.window = {window.clock: [_spelt(window.start), _spelt(window.end)]}
    return transition


def _duration(value: int | Expression | None) -> Duration | None:
    return None if value is None else _spelt(value)


def _spelt(value: float | Expression) -> Duration:
    """An int is a number of flicks, and a float is progress."""
    if isinstance(value, int):
        return format_duration(value)
    return value if isinstance(value, float) else f"${value.text}"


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
