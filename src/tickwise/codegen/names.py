"""The names in generated code: the locals that its parts share, and a maker of others."""

import keyword
import re
from collections import Counter
from collections.abc import Container

from tickwise.codegen.ir import Local
from tickwise.data.fields import BOOL

ROW, WORK = Local("row", "row"), Local("work", "work")
# The row's number, the length of its tick, its layer's deepest active state, and that leaf's time.
INDEX, FLICKS, LEAF, TIME = map(Local, ("i", "flicks", "leaf", "time"))
# The transition that fires or -1, the new deepest state, and how many states stay active.
FIRED, TARGET, KEEP = map(Local, ("fired", "target", "keep"))
# A tree's completed state that is nearest the root or -1, and how it ended.
DONE, RESULT = Local("done"), Local("result")
# The transition whose refusal has made that success a failure or -1, and whether a tree switches.
TURNED, SWITCHING = Local("turned"), Local("switching", BOOL)
STATE, DEPTH, EDGE, PLACE, LANE = map(Local, ("state", "depth", "edge", "place", "lane"))
# The place in the inbox of the letter that is being read.
LETTER = Local("letter")
# The number of the event or the signal that a chart is taking.
TRIGGER = Local("trigger")


class Namer:
    """Makes unique identifiers from the names of Python classes and functions."""

    def __init__(self, reserved: set[str]) -> None:
        self._used = reserved
        self._counts: Counter[str] = Counter()

    def fresh(self, wanted: str, taken: Container[str] = ()) -> str:
        stem = re.sub("^[^A-Za-z]+|[^A-Za-z0-9_]", "", wanted) or "logic"
        name = stem
        while name in self._used or name in taken or keyword.iskeyword(name):
            self._counts[stem] += 1
            name = f"{stem}_{self._counts[stem] + 1}"
        self._used.add(name)
        return name
