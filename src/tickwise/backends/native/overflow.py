"""Finds the whole-number arithmetic that may wrap, since only the low 64 bits of its result matter.

That is so before a mask, and before a store into an int field. All other overflow gives up.
"""

import operator
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from numba import types
from numba.core import ir

from tickwise.backends.native.arithmetic import BITWISE, NOT_IN_PLACE, RING
from tickwise.backends.native.kinds import ListViewType, field_of
from tickwise.backends.native.numbers import classes_of


def needed_whole(function: Any, kinds: Any) -> set[str]:
    """The variables of which more than the low 64 bits can matter."""
    sources: defaultdict[str | None, list[str]] = defaultdict(list)
    for block in function.blocks.values():
        for statement in block.body:
            for variable, result in _uses(statement, kinds):
                sources[result].append(variable.name)
    needed, waiting = set(), sources.pop(None, [])
    while waiting:
        needed.add(name := waiting.pop())
        waiting += sources.pop(name, [])
    return needed


def _uses(statement: Any, kinds: Any) -> Iterator[tuple[Any, str | None]]:
    """Each variable that it may need whole: always, or only if the named result is."""
    used, result = statement.list_vars(), None
    if isinstance(statement, ir.Assign):
        value, target = statement.value, statement.target
        used = [value] if isinstance(value, ir.Var) else [v for v in used if v is not target]
        function = _whole_operator(value, kinds)
        if function and _is_mask(function, kinds[value.lhs.name], kinds[value.rhs.name]):
            return
        if function is operator.lshift:
            yield value.rhs, None
        is_copy = isinstance(value, ir.Var) or getattr(value, "op", None) == "phi"
        if is_copy or function in (*RING, *BITWISE, operator.lshift):
            result = target.name if kinds[target.name] == types.int64 else None
    elif isinstance(statement, ir.SetAttr | ir.SetItem | ir.StaticSetItem):
        owner = kinds[statement.target.name]
        # A list refuses a number that does not fit, where a field wraps it.
        is_list = isinstance(owner, ListViewType)
        field = None if is_list else field_of(owner, getattr(statement, "attr", ""))
        if field and field.scalar.startswith(("int", "uint")) and not field.enum:
            used.remove(statement.value)
    yield from ((variable, result) for variable in used)


def _whole_operator(value: Any, kinds: Any) -> Any:
    """The operator of an expression on two of Python's ints, the same for `+=` as for `+`."""
    if getattr(value, "op", None) not in ("binop", "inplace_binop"):
        return None
    sides = [classes_of(kinds[side.name]) for side in (value.lhs, value.rhs)]
    is_whole = all(side and all(issubclass(cls, int) for cls in side) for side in sides)
    return NOT_IN_PLACE.get(value.fn, value.fn) if is_whole else None


def _is_mask(function: Any, *kinds: Any) -> bool:
    """Whether it is `x & mask` or `x % 2**n`, with a constant."""
    left, right = (getattr(kind, "literal_value", -1) for kind in kinds)
    if function is operator.mod:
        return bool(right > 0 and right & (right - 1) == 0)
    return function is operator.and_ and max(left, right) >= 0
