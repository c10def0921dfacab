"""Compiles what a state does: its logic, tasks, statements and selection."""

from contextlib import suppress
from typing import Any, get_args, get_type_hints

from tickwise.asset.model import Task
from tickwise.catalog.specs import LogicKind, Need
from tickwise.compiler import builtin_tasks, builtin_uses, config, expressions, values
from tickwise.compiler.outline import Node
from tickwise.compiler.problems import AlreadyReportedError, Site
from tickwise.compiler.scope import Scope
from tickwise.compiler.statements import statements
from tickwise.compiler.tables import StateRow, TaskRow
from tickwise.compiler.terms import Use

_SELECT = get_args(get_type_hints(StateRow)["select"])
_COMPLETE = get_args(get_type_hints(StateRow)["complete"])
_TREE_KEYS = ("require", "select", "score", "tasks", "complete", "link")


def state_row(node: Node, transitions: tuple[int, ...], scope: Scope) -> StateRow:
    state, site = node.state, node.site
    parts: dict[str, Any] = {}
    if state.logic is not None:
        with suppress(AlreadyReportedError):
            parts["logic"] = _use("state", state.logic, state.config, site, scope)
    elif state.config and state.link is None and not site.is_damaged:
        hint = 'add "logic", or put it beside the name of a task'
        site.key("config").error("bad-config", "this state has no logic to configure", hint)
    if state.duration is not None:
        with suppress(AlreadyReportedError):
            parts["duration"] = _duration(state.duration, site.at("duration"))
    for key in ("on_enter", "on_update", "on_exit"):
        if written := getattr(state, key):
            parts[key] = statements(written, site.at(key), scope)
    if node.mount.tree.is_machine:
        _refuse_tree_keys(node)
    else:
        parts |= _tree_parts(node, scope)
    row = StateRow(
        node.chain[-1], node.id, state.name, node.path, node.parent, node.chain,
        tuple(node.children), node.initial, transitions=transitions, **parts,
    )  # fmt: skip
    if row.duration:
        _check_progress(row, site)
    return row


def evaluator_use(task: Task, site: Site, scope: Scope) -> Use:
    if task.background:
        site.key("background").error("bad-value", 'only a task has "background"', "remove it")
    return _use("evaluator", task.logic, task.config, site, scope)


def _use(kind: LogicKind, name: str, written: dict[str, Any], site: Site, scope: Scope) -> Use:
    namespace, named = scope.namespace, site.at("logic")
    logic = namespace.library.find(kind, name, named)
    given = config.flatten(written, site.at("config"), logic)
    bind = builtin_uses.bind if builtin_tasks.is_builtin(logic) else config.bind
    use = bind(logic, given, named, scope)
    namespace.take(use.logic, named)
    namespace.run(use.logic, scope.producer, named)
    return use


def _duration(written: object, site: Site) -> int:
    if flicks := values.duration(written, site):
        return flicks
    hint = "remove it, or give the state some time"
    raise site.failure("bad-duration", "a state's duration must be more than 0", hint)


def _check_progress(row: StateRow, site: Site) -> None:
    for use in row.uses:
        if any(wanted.writes for wanted in use.logic.takes(Need.PROGRESS)):
            message = f'both "duration" and {use.logic.name} set the progress of {row.name}'
            hint = 'remove "duration", or the tw.Progress parameter'
            site.key("duration").error("two-producers", message, hint)


def _refuse_tree_keys(node: Node) -> None:
    for key in _TREE_KEYS:
        value = getattr(node.state, key)
        if value is not None and (value or key != "tasks"):
            node.mount.tree.refuse_in_machine(f'"{key}"', node.site.key(key))


def _tree_parts(node: Node, scope: Scope) -> dict[str, Any]:
    state, site = node.state, node.site
    parts: dict[str, Any] = {"is_link": node.mounted is not None}
    if state.require is not None:
        with suppress(AlreadyReportedError):
            at = site.at("require")
            parts["require"] = expressions.condition(state.require, at, scope, active=False)
    if state.score is not None:
        with suppress(AlreadyReportedError):
            parts["score"] = expressions.score(state.score, site.at("score"), scope)
    if state.select is not None:
        parts["select"] = values.one_of(state.select, _SELECT, site.at("select"))
    if state.complete is not None:
        parts["complete"] = values.one_of(state.complete, _COMPLETE, site.at("complete"))
    tasks = []
    for position, task in enumerate(state.tasks):
        with suppress(AlreadyReportedError):
            use = _use("task", task.logic, task.config, site.within(task, "tasks", position), scope)
            tasks.append(TaskRow(use, task.background))
    return parts | {"tasks": tuple(tasks)}
