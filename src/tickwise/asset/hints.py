"""Hints for unknown names, at a cost that stays linear in the size of a file."""

from collections.abc import Collection

from tickwise.data.errors import suggestion

# A hint compares a name with every known one. Lists longer than `_SHORT_LIST` share a budget, so
# that a big file with a mistake on every line is still checked quickly.
_SHORT_LIST = 40
_BUDGET = 20_000
_LONGEST_NAME = 200


class Hints:
    def __init__(self) -> None:
        self._budget = _BUDGET

    def suggest(self, name: str, known: Collection[str]) -> str:
        """The hint for an unknown name, or nothing once the budget is spent."""
        if len(known) > _SHORT_LIST:
            if self._budget <= 0:
                return ""
            self._budget -= len(known)
        return suggestion(name[:_LONGEST_NAME], known)
