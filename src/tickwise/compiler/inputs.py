"""The intents and signals that a part of a graph is seen to read, or to raise.

`Usage` counts every field of a block that logic takes, which is safe for generating code. A warning
or an explanation needs to know more closely, so here the names in the logic's code count too.
"""

from collections.abc import Iterable
from functools import lru_cache

from tickwise.catalog.flow import Access, Known, Resolver, facts_of
from tickwise.catalog.reach import Reach
from tickwise.catalog.specs import Callback, Logic, Need
from tickwise.compiler.tables import EVENT_PREFIX
from tickwise.compiler.terms import RaiseSignal, Read, Term, Use
from tickwise.compiler.variables import named_blocks
from tickwise.compiler.walk import field_names


def surely_read(parts: Iterable[Term | Use], role: str | None = None) -> set[str]:
    """What a callback's own code names. With a `role`, the other callbacks do not count."""
    return field_names(parts, (Read,), lambda logic: _touched(logic, "get", role))


def surely_raised(parts: Iterable[Term | Use]) -> set[str]:
    return field_names(parts, (RaiseSignal,), lambda logic: _touched(logic, "set"))


def _touched(logic: Logic, action: str, role: str | None = None) -> set[str]:
    callbacks = (each for each in logic.callbacks if role in (None, each.role))
    return {act.attribute for each in callbacks for act in _acts(each) if act.action == action}


@lru_cache(maxsize=1024)
def _acts(callback: Callback) -> list[Access]:
    """What it does with its blocks of intents and signals."""
    block = Known(callback)
    taken = (*callback.takes(Need.INTENT), *callback.takes(Need.SIGNALS))
    given = {each.name: block for each in taken}
    facts = facts_of(callback.function.__code__, given, Resolver()) if given else []
    return [fact for fact in facts if isinstance(fact, Access) and fact.subject is block]


def possibly_read(parts: Iterable[Term | Use]) -> set[str]:
    """Also what logic may read through its helpers: a field that is not here was not read."""
    return field_names(parts, (Read,), _within_reach)


@lru_cache(maxsize=1024)
def _within_reach(logic: Logic) -> set[str]:
    taken = {field.name for _, block in named_blocks(logic) for field in block.fields}
    named = Reach.of(logic).names
    events = {EVENT_PREFIX + each.block.name for each in logic.takes(Need.INBOX) if each.block}
    return events | (taken if "getattr" in named else taken & named)
