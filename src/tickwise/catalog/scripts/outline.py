"""Where a script can stop, and which cells hold what there. Saves, migration and `why` read it."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

# The name of a script's memory block, which no class can have.
MEMORY = "(script)"
# The script's clock in flicks. During a wait it is already the time at which that ends.
CLOCK = "clock"
# Begins the name of each variable that the compiler adds.
PREFIX = "_tw_"
# The variables behind `limit.expired`, and behind each limit's deadline.
EXPIRED, DEADLINE = f"{PREFIX}expired_", f"{PREFIX}deadline_"
# Whether the limit comes before the end of the wait.
LATE = f"{PREFIX}late"
# The flicks that remain of a `tw.during`, before the number of such loops around it.
LEFT = f"{PREFIX}left_"


def container_cell(depth: int, local: str, pool: str, item: str) -> str:
    return f"container_{depth}_{pool}_{item}_local_{local}"


def local_in(cell: str) -> str:
    """The name of the local whose `container_cell` this is. Empty for any other cell."""
    return cell.partition("_local_")[2] if cell.startswith("container_") else ""


def place_cell(depth: int) -> str:
    """Holds the number of the await at which the function at this depth of calls has stopped.

    They count from 1. It is 0 before the function has started, and negative once the script ends.
    """
    return f"at_{depth}"


class Step(NamedTuple):
    """A statement, or one await in it, as hashes of its text with and without its numbers."""

    text: int
    shape: int
    # For an await, what it waits for: "wait", "receive Hit", "call taunt". Otherwise empty.
    family: str = ""


@dataclass(frozen=True, slots=True)
class Kept:
    """A local that lives across an await. A tuple or an event has a cell for each part."""

    name: str
    cells: tuple[str, ...]
    # For each cell, what picks its part out of the value, as in `[0]` or `.amount`, and its type.
    parts: tuple[tuple[str, str], ...]
    # A bool's cell that says whether it has been assigned, if that is not certain.
    flag: str = ""
    kind: Any = field(default=None, compare=False)
    # What it starts as, if that is a literal, for when an edit adds it to a running script.
    initial: bool | int | float | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Await:
    # Its place in the function's `steps`.
    step: int
    kept: tuple[Kept, ...]
    # The place in `Script.functions` of the helper that it runs, or 0.
    helper: int = 0
    line: int = field(default=0, compare=False)
    # What `tw.until` tests, as it is written.
    test: str = field(default="", compare=False)
    # Whether it is a `tw.wait` that cannot be for the next update, as its time is written out.
    is_timed: bool = field(default=False, compare=False)


@dataclass(frozen=True, slots=True)
class Function:
    """The script, or a helper as it is compiled for one depth and one kind of arguments."""

    name: str
    steps: tuple[Step, ...]
    awaits: tuple[Await, ...]
    file: str = field(default="", compare=False)
    line: int = field(default=0, compare=False)
    # The text of its file, as it was compiled.
    source: str = field(default="", compare=False, repr=False)


@dataclass(frozen=True, slots=True)
class Script:
    """Two that are equal use their memory alike. The first function is the script itself."""

    functions: tuple[Function, ...]
    # The names of the results that it can end with. One that loops for ever has none.
    results: frozenset[str] = field(default=frozenset(), compare=False)
