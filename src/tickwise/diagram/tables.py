"""As much of an asset as a diagram shows, recovered from compiled tables."""

from tickwise.asset.model import Asset, Duration, Layer, State, Task, Transition
from tickwise.asset.names import ANY, GROUP_SUFFIX
from tickwise.compiler.tables import EVENT_PREFIX, ROOT, LayerTable, StateRow, Tables, TransitionRow
from tickwise.compiler.terms import AllOf, AnyOf, Expression
from tickwise.data.time import format_duration


def asset_of(tables: Tables) -> Asset:
    return Asset(tables.name, layers=[_layer(table) for table in tables.layers])


def _layer(table: LayerTable) -> Layer:
    return Layer(
        table.name,
        kind=table.kind,
        states=[_state(table, table.states[top]) for top in table.tops],
        initial=table.states[table.initial].name,
        transitions=[_transition(table, row) for row in table.transitions],
    )


def _state(table: LayerTable, row: StateRow) -> State:
    return State(
        row.name,
        states=[_state(table, table.states[child]) for child in row.children],
        initial=None if row.initial is None else table.states[row.initial].name,
        logic=row.logic.logic.name if row.logic else None,
        duration=None if row.duration is None else format_duration(row.duration),
        require=_text(row.require) if row.require else None,
        select=None if row.select == "first" else row.select,
        score=_text(row.score) if row.score else None,
        tasks=[Task(task.use.logic.name) for task in row.tasks],
    )


def _transition(table: LayerTable, row: TransitionRow) -> Transition:
    results = [result.name.lower() for result in row.on_results]
    transition = Transition(
        _sources(table, row),
        row.ends.name.lower() if row.ends else table.states[row.target].path,
        on=[name.removeprefix(EVENT_PREFIX) for name in row.on]
        + (["completed"] if len(results) > 1 else results),
        when=_text(row.condition) if row.condition else None,
        priority=row.priority,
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
