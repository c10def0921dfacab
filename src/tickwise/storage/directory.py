"""Keys and owners by actor id. They outlive an actor while a rewind could bring it back."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from typing import TypeVar

from tickwise.data.interrupts import uninterrupted
from tickwise.storage.inputs import Key

_Value = TypeVar("_Value")


class Directory:
    def __init__(self) -> None:
        self.keys: dict[int, Key] = {}
        self.owners: dict[int, object] = {}
        self._holders: dict[Key, list[int]] = {}

    def __copy__(self) -> "Directory":
        made = Directory()
        made.keys, made.owners = dict(self.keys), dict(self.owners)
        made._holders = {key: list(holders) for key, holders in self._holders.items()}
        return made

    def enter(self, actor: int, key: Key | None, owner: object) -> None:
        if key is not None:
            self.keys[actor] = key
            self._holders.setdefault(key, []).append(actor)
        if owner is not None:
            self.owners[actor] = owner

    def holders(self, key: Key) -> Sequence[int]:
        """All the actors that have had `key`, oldest first. At most one is in the world."""
        return self._holders.get(key, ())

    def candidates(self, key: Key, next_id: int) -> Sequence[int]:
        """Those that may be in the world: the last, or in a preview the last before `next_id`."""
        holders = self.holders(key)
        if len(holders) < 2:
            return holders
        return holders[-1], holders[bisect_left(holders, next_id) - 1]

    @uninterrupted
    def forget(self, actor: int) -> None:
        self.owners.pop(actor, None)
        key = self.keys.pop(actor, None)
        if key is not None:
            holders = self._holders[key]
            del holders[bisect_left(holders, actor)]
            if not holders:
                del self._holders[key]

    def forget_all(self, ids: range) -> dict[int, object]:
        """Returns the owners that they had."""
        owners = within(self.owners, ids)
        for actor in {*within(self.keys, ids), *owners}:
            self.forget(actor)
        return owners


def within(by_id: Mapping[int, _Value], ids: range) -> dict[int, _Value]:
    """The entries for these ids, in time that follows the smaller of the two."""
    candidates = ids if ids.stop - ids.start < len(by_id) else [a for a in by_id if a in ids]
    return {actor: value for actor in candidates if (value := by_id.get(actor)) is not None}
