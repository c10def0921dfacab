"""Compiles what a state does: its logic, tasks, statements and selection."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Any, get_args, get_type_hints

from tickwise.asset.model import Task
from tickwise.asset.names import RESERVED, name_hint, name_problem
from tickwise.catalog.specs import LogicKind, Need
from tickwise.compiler import builtin_tasks, builtin_uses, config, expressions, values, walk
from tickwise.compiler.durations import duration
from tickwise.compiler.outline import Node
from tickwise.compiler.problems import AlreadyReportedError, Site
from tickwise.compiler.scope import Scope
from tickwise.compiler.statements import statements
from tickwise.compiler.tables import FOR_EVER, Select, StateRow, TaskRow
from tickwise.compiler.terms import Despawn, Duration, Statement, Use
from tickwise.compiler.trees import Tree

MAX_RUNS = 2**31 - 1

_COMPLETE = get_args(get_type_hints(StateRow)["complete"])
_TREE_KEYS = (
    "require",
    "select",
    "score",
    "tasks",
    "complete",
    "link",
    "repeat",
    "retry",
    "reselect",
)
_CHART_KEYS = ("parallel", "history", "final", "defer", "on_initial")
# What other behaviour trees call their nodes.
_SELECT_HINTS = {
    **dict.fromkeys(("selector", "select", "priority"), 'did you mean "fallback"?'),
    "parallel": 'to run things side by side, list them under "tasks"',
}


def state_row(node: Node, transitions: tuple[int, ...], scope: Scope, pauses: bool) -> StateRow:
    """`pauses` says whether the layer has a push."""
    state, site, tree = node.state, node.site, node.mount.tree
    parts = common_parts(node, scope, pauses)
    for key in ("on_enter", "on_update", "on_exit", "on_pause", "on_resume"):
        if written := getattr(state, key):
            # Which events lead here is checked once the whole layer is known.
            events = scope.namespace.library.events if key == "on_enter" else ()
            parts[key] = statements(written, site.at(key), replace(scope, events=events))
    tree.refuse_outside_chart(state, site, *_CHART_KEYS)
    if tree.is_machine:
        _refuse_tree_keys(node)
    else:
        parts |= _tree_parts(node, scope, pauses)
    return finished_row(node, transitions, parts)


def common_parts(node: Node, scope: Scope, pauses: bool) -> dict[str, Any]:
    """The fields of a `StateRow` that are compiled alike in every kind of layer."""
    state, site = node.state, node.site
    parts: dict[str, Any] = {}
    if state.logic is not None:
        with suppress(AlreadyReportedError):
            parts["logic"] = _use("state", state.logic, state.config, site, scope, pauses)
    elif state.config and state.link is None and not site.is_damaged:
        hint = 'add "logic", or put it beside the name of a task'
        site.key("config").error("bad-config", "this state has no logic to configure", hint)
    if state.duration is not None:
        with suppress(AlreadyReportedError):
            parts["duration"] = _duration(state.duration, site.at("duration"), scope)
    if state.cooldown is not None:
        with suppress(AlreadyReportedError):
            parts["cooldown"] = duration(state.cooldown, site.at("cooldown"), scope) or None
    if state.tags:
        parts["tags"] = _tags(state.tags, site.at("tags"))
    return parts


def finished_row(node: Node, transitions: tuple[int, ...], parts: dict[str, Any]) -> StateRow:
    state, site = node.state, node.site
    if state.despawn:
        parts["on_enter"] = (*parts.get("on_enter", ()), Despawn(text="despawn"))
    row = StateRow(
        node.chain[-1], node.id, state.name, node.path, node.parent, node.chain,
        tuple(node.children), node.initial, transitions=transitions, enabled=state.enabled,
        description=state.description, **parts,
    )  # fmt: skip
    if row.duration:
        _check_progress(row, site)
    return row


def layer_updates(
    tree: Tree, scope: Scope, read: Callable[[list[str], Site, Scope], tuple[Statement, ...]]
) -> tuple[Statement, ...]:
    """A layer's own `on_update`. `read` compiles statements as that kind of layer does."""
    site = tree.site.at("on_update")
    found = read(tree.layer.on_update, site, scope)
    for term in walk.state_times(*found):
        message = f"{term.text} has no value here: this runs in every state"
        site.error("no-clock", message, 'move the statement to the "on_update" of that state')
    return found


def evaluator_use(task: Task, site: Site, scope: Scope) -> Use:
    if task.background:
        site.key("background").error("bad-value", 'only a task has "background"', "remove it")
    return _use("evaluator", task.logic, task.config, site, scope)


def _use(
    kind: LogicKind,
    name: str,
    written: dict[str, Any],
    site: Site,
    scope: Scope,
    pauses: bool = False,
) -> Use:
    namespace, named = scope.namespace, site.at("logic")
    logic = namespace.library.find(kind, name, named, pauses=pauses)
    given = config.flatten(written, site.at("config"), logic)
    bind = builtin_uses.bind if builtin_tasks.is_builtin(logic) else config.bind
    use = bind(logic, given, named, scope)
    namespace.take(use.logic, named)
    namespace.run(use.logic, scope.producer, named)
    return use


def _tags(tags: list[str], site: Site) -> tuple[str, ...]:
    for position, tag in enumerate(tags):
        # A tag stands only inside has_tag(), so no word is reserved.
        if tag not in RESERVED and (problem := name_problem(tag)):
            site.at(position).error("bad-name", problem, name_hint(str(tag)))
    return tuple(dict.fromkeys(tags))


def _duration(written: object, site: Site, scope: Scope) -> Duration:
    if length := duration(written, site, scope):
        return length
    hint = "remove it, or give the state some time"
    raise site.failure("bad-duration", "a state's duration must be more than 0", hint)


def _check_progress(row: StateRow, site: Site) -> None:
    for use in row.progress_setters:
        message = f'both "duration" and {use.logic.name} set the progress of {row.name}'
        hint = 'remove "duration", or the tw.Progress parameter'
        if not use.logic.takes(Need.PROGRESS):
            hint = 'a script sets it by returning: remove "duration", and leave with "after"'
        site.key("duration").error("two-producers", message, hint)


def _refuse_tree_keys(node: Node) -> None:
    for key in _TREE_KEYS:
        value = getattr(node.state, key)
        if value is not None and (value or key != "tasks"):
            node.mount.tree.refuse_in_machine(f'"{key}"', node.site.key(key))


def _select(written: str, site: Site) -> Any:
    if hint := _SELECT_HINTS.get(written.lower()):
        site.error("bad-value", f'"select" cannot be {values.spell(written)}', hint)
        return "first"
    return values.one_of(written, get_args(Select), site)


def _runs(key: str, count: int | None, site: Site) -> int:
    if count is None or isinstance(count, bool):
        return FOR_EVER if count else 1
    if not 1 <= count <= MAX_RUNS:
        message = f'"{key}" counts all the runs, from 1 to {MAX_RUNS:,}'
        raise site.at(key).failure("bad-value", message, f'for ever is "{key}: true"')
    return count


def _interval(node: Node, scope: Scope) -> Duration:
    if node.state.select in ("sequence", "self"):
        message = f'"select: {node.state.select}" makes no choice that could be made again'
        hint = 'remove it, or move it to the parent, which then tests the "require" of this state'
        raise node.site.key("reselect").failure("bad-value", message, hint)
    return duration(node.state.reselect, node.site.at("reselect"), scope)


def _tree_parts(node: Node, scope: Scope, pauses: bool) -> dict[str, Any]:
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
        parts["select"] = _select(state.select, site.at("select"))
    for key, count in (("repeat", state.repeat), ("retry", state.retry)):
        with suppress(AlreadyReportedError):
            parts[key] = _runs(key, count, site)
    if state.reselect is not None:
        with suppress(AlreadyReportedError):
            parts["reselect"] = _interval(node, scope)
    if state.complete is not None:
        parts["complete"] = values.one_of(state.complete, _COMPLETE, site.at("complete"))
    tasks = []
    for position, task in enumerate(state.tasks):
        with suppress(AlreadyReportedError):
            at = site.within(task, "tasks", position)
            use = _use("task", task.logic, task.config, at, scope, pauses)
            tasks.append(TaskRow(use, task.background))
    return parts | {"tasks": tuple(tasks)}
