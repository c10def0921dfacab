"""Names an actor in a way that outlasts a restore, which may give it another id."""

import json
from typing import NamedTuple, Self

from tickwise.storage.directory import Directory
from tickwise.storage.inputs import Key


class ActorRef(NamedTuple):
    """Whichever actor has `key`. With no key, the one that has `id` and no key either."""

    key: Key | None
    id: int = 0

    @classmethod
    def of(cls, actor: int, key: Key | None) -> Self:
        return cls(key, actor if key is None else 0)

    @classmethod
    def parse(cls, text: str) -> Self:
        """The opposite of `text`. Raises ValueError."""
        if text.startswith("#") and text[1:].isdecimal() and len(text) < 20:
            return cls(None, int(text[1:]))
        if text.startswith('"'):
            return cls(json.loads(text))
        return cls(int(text))

    @property
    def text(self) -> str:
        return f"#{self.id}" if self.key is None else json.dumps(self.key)

    @property
    def name(self) -> str:
        return f"#{self.id}" if self.key is None else str(self.key)

    def ids(self, directory: Directory) -> list[int]:
        """Those that it has meant within history, latest first. At most one is in the world."""
        if self.key is not None:
            return sorted(directory.holders(self.key), reverse=True)
        return [] if self.id in directory.keys else [self.id]
