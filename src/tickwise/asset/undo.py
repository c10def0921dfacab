"""An undo step, which holds only the stretch of text that differs."""

from bisect import bisect_left
from typing import NamedTuple


class Change(NamedTuple):
    start: int
    end: int
    replacement: str

    @classmethod
    def between(cls, old: str, new: str) -> "Change":
        shortest = min(len(old), len(new))
        head = bisect_left(range(1, shortest + 1), True, key=lambda n: old[:n] != new[:n])
        tail = bisect_left(range(1, shortest - head + 1), True, key=lambda n: old[-n:] != new[-n:])
        return cls(head, len(old) - tail, new[head : len(new) - tail])

    def apply(self, text: str) -> tuple[str, "Change"]:
        """The changed text, and the change that leads back."""
        back = Change(self.start, self.start + len(self.replacement), text[self.start : self.end])
        return text[: self.start] + self.replacement + text[self.end :], back
