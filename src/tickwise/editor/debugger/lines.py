"""A breakpoint on a line of a script. It runs a tick again for each actor whose script moved."""

import sys
from collections import Counter
from collections.abc import Callable, Iterator
from difflib import SequenceMatcher
from itertools import count, takewhile
from types import FrameType
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.scripts.graph import NOW
from tickwise.catalog.scripts.outline import CLOCK, place_cell
from tickwise.editor.channel import RefusalError
from tickwise.editor.debugger.listings import Listing, ScriptUse, script_uses
from tickwise.inspect.past import Past
from tickwise.inspect.rerun import rerun
from tickwise.inspect.scripts import scripts_of
from tickwise.layout.layer import script_key
from tickwise.layout.row import Layout


class _Call(NamedTuple):
    # Whether it only runs `finally` blocks, because the state exits.
    is_exit: bool
    # The first line of each statement that it ran.
    statements: list[int]


class Line:
    """The statement that starts at `number`, in every script of a graph that can reach it."""

    def __init__(self, layout: Layout, listing: Listing, number: int) -> None:
        self._listing, self._number = listing, number
        self._uses = [use for use in script_uses(layout) if listing in use.listings]
        self.subject = listing.subject(number)
        self.label = f"{listing.name}, line {number}"
        layers = {use.layer.table.id for use in self._uses}
        # The id of its layer, unless it is in a helper that several use.
        self.layer = layers.pop() if len(layers) == 1 else None

    @classmethod
    def named(cls, layout: Layout, subject: str) -> "Line":
        for listing in _listings(layout):
            for number in listing.statements.values():
                if listing.subject(number) == subject:
                    return cls(layout, listing, number)
        raise RefusalError("no assignment, call, await or return of a script starts on that line")

    def followed(self, layout: Layout) -> "Line":
        """The same statement after a reload, which may have moved or edited it."""
        old = self._listing
        matchers = [
            (SequenceMatcher(None, _stripped(old), _stripped(each), autojunk=False), each)
            for each in _listings(layout)
            if each.name == old.name
        ]
        if matchers:
            matcher, new = max(matchers, key=lambda each: (each[0].ratio(), each[1] == old))
            index = self._number - old.first
            for _, start, stop, new_start, new_stop in matcher.get_opcodes():
                if start <= index < stop and stop - start == new_stop - new_start:
                    number = new.first + new_start + index - start
                    if new.statements.get(number) == number:
                        return Line(layout, new, number)
        raise RefusalError("that line is not in the script any more")

    def may_have_run(self, began: Any, committed: Any) -> NDArray[np.bool_]:
        """False for each row whose scripts certainly only waited in this tick."""
        moved = np.zeros(len(committed), np.bool_)
        for use in self._uses:
            moved |= _may_have_moved(use, began, committed)
        return moved

    def has_run(self, past: Past, tick: int) -> bool:
        """Whether the tick came to the statement. To go on waiting in it does not count."""
        if not past.has_committed(tick):
            return False
        listing, start = self._listing, past.start(tick)
        waiting = Counter(
            listing.statements.get(frame.line)
            for layer in past.layout.layers
            for script in scripts_of(past.layout, layer, start)
            for frame in script.frames
            if frame.file == listing.file
        )
        for is_exit, statements in _calls(listing, lambda: rerun(past, tick)):
            # A call that resumes or cleans up begins at the await where the function had stopped.
            if statements and statements[0] in waiting and (is_exit or waiting[statements[0]] > 0):
                waiting[statements.pop(0)] -= 1
            if self._number in statements:
                return True
        return False


def _listings(layout: Layout) -> Iterator[Listing]:
    return (listing for use in script_uses(layout) for listing in use.listings)


def _stripped(listing: Listing) -> list[str]:
    return [line.strip() for line in listing.lines]


def _may_have_moved(use: ScriptUse, began: Any, committed: Any) -> NDArray[np.bool_]:
    """Going past an await changes a script's place or clock, unless it waits for 0 seconds."""
    layer, state = use.layer, use.state.index
    region = layer.region_of(state)
    leaves = committed[region.state.name]
    clock, place = (layer.script_cell(state, use.name, each) for each in (CLOCK, place_cell(0)))
    moved = (committed[clock.name] < 0) | (began[place.name] == 0)
    places = (layer.cell(state, script_key(use.name, place_cell(depth))) for depth in count())
    for cell in filter(None, (clock, *takewhile(bool, places))):
        moved |= began[cell.name] != committed[cell.name]
    if timer := layer.cell(state, "seconds"):
        # The state has been entered anew.
        moved |= committed[timer.name] <= began[timer.name]
    moved &= layer.is_within(leaves, np.full(len(leaves), state))
    moved |= (began[region.entering.name] != 0) | (committed[region.entering.name] != 0)
    moved |= began[region.state.name] != leaves
    if paused := layer.paused:
        moved |= (began[paused.name] != committed[paused.name]).any(axis=1)
    return np.asarray(moved)


def _calls(listing: Listing, run: Callable[[], object]) -> list[_Call]:
    """Each call of that function during `run`."""
    calls: list[_Call] = []
    inside = range(listing.first + 1, listing.first + len(listing.lines))

    def on_call(frame: FrameType, _event: str, _argument: object) -> Any:
        if (frame.f_code.co_name, frame.f_code.co_filename) != (listing.name, listing.file):
            return None
        ran: list[int] = []
        calls.append(_Call(NOW not in frame.f_code.co_varnames, ran))

        def on_line(frame: FrameType, event: str, _argument: object) -> Any:
            number = listing.statements.get(frame.f_lineno, frame.f_lineno)
            if event == "line" and number in inside and ran[-1:] != [number]:
                ran.append(number)
            return on_line

        return on_line

    earlier = sys.gettrace()
    sys.settrace(on_call)
    try:
        run()
    finally:
        sys.settrace(earlier)
    return calls
