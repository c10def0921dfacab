"""Decides which saved task result, memory or delay goes to which of a state's new ones.

Their keys number siblings by position, as in "wait#2", and an edit shifts those numbers.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import NamedTuple

from tickwise.catalog.specs import Need
from tickwise.compiler.terms import Use
from tickwise.layout.layer import owner_names
from tickwise.layout.schema import Owner


class Locals(NamedTuple):
    """The keys of a state's or a layer's values, and the owners that they name."""

    keys: Collection[str]
    owners: Mapping[str, Owner]


def former_keys(old: Locals, new: Locals, uses: Sequence[Use]) -> dict[str, str]:
    """For each new key whose value lives on, its old key. `uses` is the new logic."""
    current = {alias: use.logic.name for use in uses for alias in use.logic.aliases}
    olds = {
        name: owner._replace(family=current.get(owner.family, owner.family))
        for name, owner in (old.owners or _owners_in(old.keys)).items()
    }
    news = new.owners
    if not old.owners:
        news = {name: news[name] for name in _owners_in(new.keys)}
    origins = _pair(olds, news)
    former = {}
    for key in new.keys:
        before, owner, after = _split(key)
        if not owner or owner in origins:
            former[key] = before + origins.get(owner, "") + after
    setters = [
        name
        for name, use in zip(owner_names(uses), uses, strict=True)
        if use.logic.takes(Need.PROGRESS) or use.logic.script
    ]
    if old.owners and origins.keys().isdisjoint(setters):
        former.pop("progress", None)
    return {key: was for key, was in former.items() if was in old.keys}


def _pair(olds: Mapping[str, Owner], news: Mapping[str, Owner]) -> dict[str, str]:
    """Old names by new: first the unchanged, and then the edited, if none came or went."""
    unchanged = {mark: name for name, mark in _numbered(olds).items()}
    origins = {name: unchanged[mark] for name, mark in _numbered(news).items() if mark in unchanged}
    left: defaultdict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
    for side, (owners, taken) in enumerate(((olds, set(origins.values())), (news, origins))):
        for name, owner in owners.items():
            if name not in taken:
                left[owner.family][side].append(name)
    for before, after in left.values():
        if len(before) == len(after):
            origins.update(zip(after, before, strict=True))
    # Only a transition's id can outlast its family.
    for name in (olds.keys() - origins.values()) & (news.keys() - origins.keys()):
        if olds[name].family != news[name].family:
            origins[name] = name
    return origins


def _numbered(owners: Mapping[str, Owner]) -> dict[str, Hashable]:
    seen: Counter[Owner] = Counter()
    marks: dict[str, Hashable] = {}
    for name, owner in owners.items():
        marks[name] = owner, seen[owner]
        seen[owner] += 1
    return marks


def _owners_in(keys: Collection[str]) -> dict[str, Owner]:
    """All that keys alone can tell, for a save that lists no owners."""
    names = {owner for key in keys if (owner := _split(key)[1])}
    # Whatever the order of the keys, "wait#2" comes before "wait#10".
    ordered = sorted(names, key=lambda name: (len(name), name))
    return {name: Owner(name.partition("#")[0], "") for name in ordered}


def _split(key: str) -> tuple[str, str, str]:
    """What stands before the name of its owner, that name if it has one, and what stands after."""
    kind, _, rest = key.partition(" ")
    if kind == "memory":
        owner, _, field = rest.rpartition(" ")
        return "memory ", owner, f" {field}"
    return (f"{kind} ", rest, "") if kind in ("task", "delay", "held") else (key, "", "")
