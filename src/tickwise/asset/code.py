"""Finds the expressions and statements among the keys of a part."""

from collections.abc import Callable
from typing import Any

from tickwise.asset.tree import Map, Seq, listed

_CODE_KEYS = frozenset({
    "when", "rules", "require", "score", "on_enter", "on_update", "on_exit", "on_pause",
    "on_resume", "on_initial", "do", "always",
})  # fmt: skip


def rewrite_code(data: Map, change: Callable[[str], str]) -> None:
    """Put `change(text)` in the place of each expression and statement of one part."""

    def changed(value: Any) -> Any:
        if isinstance(value, Map):
            value.update({key: changed(item) for key, item in value.items()})
        elif isinstance(value, Seq):
            value[:] = map(changed, value)
        elif type(value) is str:
            return change(value)
        return value

    for key in _CODE_KEYS.intersection(data):
        data[key] = changed(data[key])
    for task in listed(data.get("tasks")):
        if isinstance(task, Map) and task.get("logic") == "wait_until":
            config = task.get("config") or {}
            if "condition" in config:
                config["condition"] = changed(config["condition"])
