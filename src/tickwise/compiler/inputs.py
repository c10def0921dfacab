"""The intents and signals that a part of a graph is seen to read, or to raise.

`Usage` counts every field of a block that logic takes, which is safe for generating code. A warning
or an explanation needs to know more closely, so here the names in the logic's code count too.
"""

from collections.abc import Iterable
from functools import lru_cache

from tickwise.catalog.flow import Access, Known, Resolver, facts_of
from tickwise.catalog.reach import Reach
from tickwise.catalog.specs import Callback, Logic, Need
from tickwise.compiler.terms import RaiseSignal, Read, Term, Use
from tickwise.compiler.variables import named_blocks


def surely_read(parts: Iterable[Term | Use], role: str | None = None) -> set[str]:
    """What a callback's own code names. With a `role`, the other callbacks do not count."""
    return _names(parts, Read, "get", role)


def surely_raised(parts: Iterable[Term | Use]) -> set[str]:
    return _names(parts, RaiseSignal, "set", None)


def _names(
    parts: Iterable[Term | Use], kind: type[Read | RaiseSignal], action: str, role: str | None
) -> set[str]:
    names = set()
    for part in parts:
        if isinstance(part, kind):
            names.add(part.name)
        elif isinstance(part, Use):
            callbacks = (each for each in part.logic.callbacks if role in (None, each.role))
            acts = (act for callback in callbacks for act in _acts(callback))
            names.update(act.attribute for act in acts if act.action == action)
    return names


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
    names: set[str] = set()
    for part in parts:
        if isinstance(part, Read):
            names.add(part.name)
        elif isinstance(part, Use):
            names |= _within_reach(part.logic)
    return names


@lru_cache(maxsize=1024)
def _within_reach(logic: Logic) -> set[str]:
    taken = {field.name for _, block in named_blocks(logic) for field in block.fields}
    named = Reach.of(logic).names
    return taken if "getattr" in named else taken & named
