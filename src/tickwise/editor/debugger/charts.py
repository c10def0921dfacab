"""A running graph as the page draws it: what was compiled, with linked trees in their places."""

from collections.abc import Iterable

from tickwise.asset import Document
from tickwise.compiler.graph import Graph
from tickwise.compiler.tables import EVENT_PREFIX, ROOT, LayerTable, Role, StateRow, TransitionRow
from tickwise.compiler.terms import Bound, Term, Use
from tickwise.data.time import to_seconds
from tickwise.editor.debugger.lanes import plottable
from tickwise.editor.values import to_text
from tickwise.editor.view import Json, graph_view
from tickwise.sim.executor import Executor


def chart_view(executor: Executor) -> Json:
    graph, variables = executor.wiring.graph, executor.layout.variables.values()
    series = list(plottable(executor.layout).items())
    return {
        "population": executor.name,
        "version": version_of(executor),
        "layers": _layer_views(graph),
        "fields": [
            {
                "name": each.name,
                "role": each.role,
                "type": str(each.type),
                "members": list(each.type.enum.__members__) if each.type.enum else [],
                "series": [name for name, (field, _) in series if field == each.name],
            }
            for each in variables
            if is_nameable(each.name, each.role)
        ],
    }


def version_of(executor: Executor) -> str:
    """It changes when the drawing would, which a fingerprint does not."""
    graph = executor.wiring.graph
    return f"{graph.fingerprint} {hash(graph.text)} {executor.layout.size}"


def _layer_views(graph: Graph) -> list[Json]:
    """Whatever the asset's own layers hold is as the editor shows it."""
    written = graph_view(Document.loads(graph.text, graph.file))["layers"] if graph.text else []
    by_id = {
        each["id"]: each
        for layer in written
        if not layer["isSubtree"]
        for each in (layer, *layer["states"], *layer["transitions"])
    }
    return [_layer(table, by_id) for table in graph.tables.layers]


def is_nameable(name: str, role: Role) -> bool:
    """False for the signal that the compiler makes for `on: SomeEvent`."""
    return not (role is Role.SIGNAL and name.startswith(EVENT_PREFIX))


def _layer(table: LayerTable, written: dict[str, Json]) -> Json:
    # Stored positions leave no room for a linked tree.
    placing = {"position": None} if any(state.is_link for state in table.states) else {}
    states = [
        (written.get(state.id) or _state(table, state))
        | {"children": [table.states[child].id for child in state.children], **placing}
        for state in table.states
    ]
    rows: dict[str, list[TransitionRow]] = {}
    for row in table.transitions:
        rows.setdefault(row.id, []).append(row)
    return {
        "id": table.id,
        "name": table.name,
        "kind": table.kind,
        "isSubtree": False,
        "switch": None,
        "evaluators": [_task(use) for use in table.evaluators],
        "parameters": [],
        "states": states,
        "transitions": [written.get(key) or _transition(table, own) for key, own in rows.items()],
    }


def _state(table: LayerTable, state: StateRow) -> Json:
    parent = None if state.parent == ROOT else table.states[state.parent]
    heeds_initial = parent is None or parent.select in ("first", "last")
    return {
        "id": state.id,
        "name": state.name,
        "path": state.path,
        "parent": parent and parent.id,
        "isInitial": heeds_initial and state.index == (parent or table).initial,
        "isDeadEnd": False,
        "position": None,
        "logic": state.logic and state.logic.logic.name,
        "config": _task(state.logic)["config"] if state.logic else {},
        "duration": _seconds(state.duration),
        "on_enter": _texts(state.on_enter),
        "on_update": _texts(state.on_update),
        "on_exit": _texts(state.on_exit),
        "require": state.require and state.require.text,
        "select": None if state.select == "first" else state.select,
        "score": state.score and state.score.text,
        "tasks": [_task(task.use, task.background) for task in state.tasks],
        "complete": None,
        "link": None,
    }


def _task(use: Use, background: bool = False) -> Json:
    usual = {field.name: field.default for field in use.logic.config}
    config = {
        name: value.expression.text if isinstance(value, Bound) else to_text(value)
        for name, value in use.config
        if value != usual.get(name)
    }
    return {"logic": use.logic.name, "config": config, "background": background}


def _transition(table: LayerTable, rows: list[TransitionRow]) -> Json:
    first = rows[0]
    sources = dict.fromkeys(source for row in rows for source in row.sources)
    results = [result.name.lower() for result in first.on_results]
    after = next((w.start for w in first.windows if w.clock == "seconds" and w.end is None), None)
    windows = {
        each.clock: [_seconds(end) if each.clock == "seconds" else end for end in ends]
        for each in first.windows
        if None not in (ends := (each.start, each.end))
    }
    target = _end(table, first.target)
    if first.ends:
        target = {"text": first.ends.name.lower(), "kind": "result", "state": None}
    return {
        "id": first.id,
        "sources": [_end(table, source) for source in sources],
        "target": target,
        "on": [*first.on, *(["completed"] if len(results) > 1 else results)],
        "when": first.condition and first.condition.text,
        "rules": None,
        "after": _seconds(after),
        "window": windows or None,
        "priority": first.priority or None,
        "do": _texts(first.do),
        "enabled": first.enabled,
        "delay": _seconds(first.delay),
    }


def _end(table: LayerTable, index: int) -> Json:
    if index == ROOT:
        return {"text": "any", "kind": "any", "state": None}
    return {"text": table.states[index].name, "kind": "state", "state": table.states[index].id}


def _seconds(flicks: float | None) -> float | None:
    return None if flicks is None else round(to_seconds(int(flicks)), 6)


def _texts(statements: Iterable[Term]) -> list[str]:
    return [statement.text for statement in statements]
