"""Finds logic that may change, in the middle of a tick, what columns have taken for a constant.

The rows after it would then have to see the new value, and the rows before it the old one.
"""

import dis
from collections.abc import Iterator
from types import FunctionType

from tickwise.catalog.definitions import codes_within
from tickwise.catalog.flow import knows_this_python
from tickwise.catalog.purity import purity_diagnostics
from tickwise.catalog.reach import Reach, is_library
from tickwise.catalog.specs import Logic
from tickwise.codegen.lowering.context import Lowering

# With these, code can set a name that it does not spell out.
_INDIRECT = frozenset(("setattr", "delattr", "globals", "vars", "exec", "__dict__", "__setattr__"))


def may_rebind(lowering: Lowering, constants: set[str]) -> bool:
    """The purity check does not know what `cls` or `type(self)` is, so this also goes by name."""
    if not knows_this_python():
        return True
    areas = lowering.workspace.row, lowering.workspace.work
    fields = {name for area in areas for view in area.nested().values() for name in view.slots()}
    telling = (constants - fields) | _INDIRECT
    return any(
        any(each.code == "mutable-global" for each in purity_diagnostics(logic))
        or not telling.isdisjoint(_changes(logic))
        for logic in lowering.logic
    )


def _changes(logic: Logic) -> Iterator[str]:
    """The attributes that it sets on any object, and the indirect ways that it names."""
    for function in {it.value for it in Reach.of(logic).found if type(it.value) is FunctionType}:
        if not is_library(function.__globals__.get("__name__")):
            for code in (function.__code__, *codes_within(function.__code__)):
                yield from _INDIRECT.intersection(code.co_names)
                for each in dis.get_instructions(code):
                    if each.opname in ("STORE_ATTR", "DELETE_ATTR"):
                        yield each.argval
