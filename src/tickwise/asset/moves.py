"""Moves states that already have a position, by changing only those numbers in the text.

Such a text means what it meant before, so a large asset need not be read and checked again.
"""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

from tickwise.asset.draft import Draft
from tickwise.asset.tree import Seq

_PAIR = re.compile(r"\[(-?[1-9]\d{0,8}|0), (-?[1-9]\d{0,8}|0)\]")


class Slots(NamedTuple):
    """Where `text` has the position of each state, by id, if it is written as `[12, 24]`."""

    text: str
    starts: dict[str, int]

    @classmethod
    def of(cls, text: str, draft: Draft) -> "Slots":
        root = draft.graph.data.origin
        # Through an anchor, one position could be that of two states.
        parts = draft.parts() if root and not root.defines else ()
        spans = ((part.id, part.position.origin) for part in parts if type(part.position) is Seq)
        starts = {state: span.start for state, span in spans if span}
        return cls(text, {state: at for state, at in starts.items() if _PAIR.match(text, at)})

    def positions(self) -> dict[str, tuple[int, int]]:
        found = ((state, _PAIR.match(self.text, at)) for state, at in self.starts.items())
        return {state: (int(pair[1]), int(pair[2])) for state, pair in found if pair}

    def moved(self, positions: Mapping[str, Any]) -> "Slots | None":
        """None unless each state has a slot, and its new position is two whole numbers."""
        written = {state: _spelt(position) for state, position in positions.items()}
        if not all(state in self.starts and pair for state, pair in written.items()):
            return None
        pieces, starts, end, growth = [], {}, 0, 0
        for state, start in sorted(self.starts.items(), key=lambda slot: slot[1]):
            starts[state] = start + growth
            if pair := written.get(state):
                pieces += [self.text[end:start], pair]
                end = self.text.index("]", start) + 1
                growth += len(pair) - (end - start)
        return Slots("".join([*pieces, self.text[end:]]), starts)


def _spelt(position: Any) -> str:
    is_whole = type(position) in (list, tuple) and all(type(each) is int for each in position)
    return text if is_whole and _PAIR.fullmatch(text := str(list(position))) else ""
