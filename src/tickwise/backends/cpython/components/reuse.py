"""A copy takes long to make, so later worlds use it for as long as it is up to date."""

from collections.abc import Callable, Hashable, Mapping
from functools import lru_cache
from types import FunctionType

from tickwise.backends.cpython.components.facts import Copy, Holder


def reused(
    function: FunctionType, holders: Mapping[str, Holder], make: Callable[[], Copy | None]
) -> Copy | None:
    """The last copy of `function` for these holders, or else the one that `make` gives."""
    owners: list[FunctionType | type] = [function, *(h.cls for h in holders.values() if h.cls)]
    # What was defined inside a function may refer to a world, and must not keep it alive.
    if not isinstance(function, FunctionType) or any("<locals>" in o.__qualname__ for o in owners):
        return make()
    known = tuple((name, *each.kinds.items(), each[1:]) for name, each in holders.items())
    place = _place_for(function, known)
    for made, parts in place:
        is_same = all(a is b for a, b in zip(parts, _parts(function, made), strict=True))
        if is_same and all(each.holds() for each in made.bindings):
            return made
    new = make()
    place[:] = [(new, _parts(function, new))] if new else []
    return new


@lru_cache(maxsize=256)
def _place_for(function: FunctionType, holders: Hashable) -> list[tuple[Copy, list[object]]]:
    return []


def _parts(function: FunctionType, made: Copy) -> list[object]:
    """What a notebook's autoreload replaces inside the function and its helpers."""
    helpers = (each.value for each in made.bindings if isinstance(each.value, FunctionType))
    return [
        part
        for each in (function, *helpers)
        for part in (each.__code__, each.__defaults__, each.__kwdefaults__)
    ]
