"""Pairs the parts of an old graph with those of a new one."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TypeVar

_Part = TypeVar("_Part")


def pair(
    old: Sequence[_Part], new: Sequence[_Part], *marks: Callable[[_Part], Hashable]
) -> dict[int, int]:
    """New places by old. Each mark in turn pairs the leftovers that it tells from all others."""
    pairs: dict[int, int] = {}
    for mark in marks:
        olds = _unique(old, pairs.keys(), mark)
        news = _unique(new, pairs.values(), mark)
        pairs |= {place: news[key] for key, place in olds.items() if key in news}
    return pairs


def pair_parents(old: Sequence[int], new: Sequence[int], pairs: dict[int, int]) -> None:
    """Add to `pairs` the leftovers whose paired children are the same: they were renamed.

    `old` and `new` give the place of each part's parent, which comes before it, or is below 0.
    """
    homes: defaultdict[int, set[int]] = defaultdict(set)
    origins: defaultdict[int, set[int]] = defaultdict(set)
    for before, after in pairs.items():
        homes[old[before]].add(new[after])
        origins[new[after]].add(old[before])
    taken = set(pairs.values())
    for before in reversed(range(len(old))):
        if before in pairs or len(homes[before]) != 1:
            continue
        (after,) = homes[before]
        if after >= 0 and after not in taken and origins[after] == {before}:
            pairs[before] = after
            taken.add(after)
            homes[old[before]].add(new[after])
            origins[new[after]].add(old[before])


def _unique(
    parts: Sequence[_Part], taken: Iterable[int], mark: Callable[[_Part], Hashable]
) -> dict[Hashable, int]:
    places, skipped = defaultdict(list), set(taken)
    for place, part in enumerate(parts):
        if place not in skipped:
            places[mark(part)].append(place)
    return {key: found[0] for key, found in places.items() if len(found) == 1}
