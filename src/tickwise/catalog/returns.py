"""Checks what a callback returns against what its kind of logic may."""

from enum import Enum

from tickwise.catalog.flow import COMPUTED, Known, Resolver, Return, Value, facts_of
from tickwise.catalog.problems import Problem
from tickwise.catalog.specs import Callback, Logic
from tickwise.data.services import Result

_ANSWERING_KINDS = ("condition", "adapter", "reducer")
_ANSWERING_ROLES = ("wants", "check")
_ENDING_ROLES = ("enter", "update")
_NOTHING = Known(None)


def may_return(callback: Callback) -> bool:
    """Whether it may return anything but None."""
    return any(each.value != _NOTHING for each in _returns(callback))


def lacks_answer(logic: Logic, callback: Callback) -> bool:
    """Whether it is asked for a value, and can only return None. One that only raises does not."""
    is_asked = logic.kind in _ANSWERING_KINDS or callback.role == "wants"
    return is_asked and {each.value for each in _returns(callback)} == {_NOTHING}


def return_problem(logic: Logic, role: str, value: Value) -> Problem | None:
    """What is wrong with one `return` of the callback that has this role."""
    if logic.kind in _ANSWERING_KINDS or role in _ANSWERING_ROLES:
        return None
    if isinstance(value, Known) and isinstance(value.value, Result):
        # State logic can serve as a task.
        if logic.kind in ("task", "state") and role in _ENDING_ROLES:
            return None
    elif not _is_data(value):
        return None
    if logic.kind == "task" and role in _ENDING_ROLES:
        hint = "return tw.SUCCEEDED or tw.FAILED, or nothing while it runs"
        return Problem("bad-return", "returns a value that is not a task's result", hint)
    if logic.kind == "derived":
        hint = "assign it to a field of the block that is taken as tw.Write[...]"
        return Problem("bad-return", "returns its value instead of writing it", hint)
    hint = "write it to a block instead"
    if logic.kind == "state":
        hint = "only a transition changes the state: raise a signal or set a field for one to read"
    return Problem("ignored-return", f"returns a value from `{role}`, which nothing uses", hint)


def _is_data(value: Value) -> bool:
    is_constant = isinstance(value, Known) and isinstance(value.value, int | float | str | Enum)
    return is_constant or value is COMPUTED


def _returns(callback: Callback) -> list[Return]:
    facts = facts_of(callback.function.__code__, {}, Resolver())
    return [each for each in facts if isinstance(each, Return)]
