"""What compiled scripts call. Both engines run these functions, so they keep to Numba's subset."""

from typing import Any

from tickwise.data.errors import RuleError
from tickwise.data.time import FLICKS_PER_SECOND, MAX_SECONDS

# A time that no state reaches.
NEVER = (1 << 63) - 1
# In place of a time: the script continues in the next update, whenever that is.
NEXT_UPDATE = -1
# In place of an await's number: a script has returned, or a helper has run into its caller's limit.
ENDED = -1
MOST_TURNS = 100_000

_ENDLESS = (
    f"a script went round its loops {MOST_TURNS:,} times in one tick: let each turn wait, as with "
    "`await tw.next_tick()`, or move a long calculation to a plain function"
)


def later(clock: int, seconds: float) -> int:
    """When a wait of `seconds` ends."""
    if seconds > 0:
        if seconds >= MAX_SECONDS:
            return NEVER
        return clock + max(1, round(seconds * FLICKS_PER_SECOND))
    if seconds != seconds:
        raise RuleError("a script cannot wait for NaN seconds: give it a number")
    return NEXT_UPDATE


def endless() -> None:
    raise RuleError(_ENDLESS)


def member(members: Any, number: int) -> Any:
    """A cell holds a member's number. Numba cannot call an enum to get the member back."""
    for each in members:
        if each == number:
            return each
    return members[0]
