"""Searches an actor's history for the tick in which something last changed."""

from collections.abc import Iterator
from typing import Any

from tickwise.compiler.tables import Role
from tickwise.inspect.past import Past
from tickwise.inspect.records import Origin
from tickwise.inspect.rerun import rerun
from tickwise.inspect.row_view import RowView, differs
from tickwise.layout.cells import Cell
from tickwise.layout.layer import LayerLayout

# However long history is, an explanation looks no further back than this many ticks.
_FURTHEST = 3600


class Lookback:
    def __init__(self, past: Past) -> None:
        self._past = past
        self._switches: dict[tuple[LayerLayout, int], int | None] = {}

    def entered_in(self, layer: LayerLayout, state: int, tick: int) -> int | None:
        """The tick that entered a state which `tick` began in."""
        for earlier, before, _ in self._back_from(tick):
            was_entered = self._view(before).is_entered(layer, state)
            if not was_entered or self._restarted(layer, state, earlier):
                return earlier if self._past.was_run(earlier) else None
        return None

    def switched_in(self, layer: LayerLayout, tick: int) -> int | None:
        """The last tick before `tick` in which a layer took a transition or selected a path."""
        found = None
        for earlier, before, after in self._back_from(tick):
            if (layer, earlier + 1) in self._switches:
                found = self._switches[layer, earlier + 1]
                break
            leaf = self._view(after).leaf(layer)
            if self._view(before).leaf(layer) != leaf or self._restarted(layer, leaf, earlier):
                found = earlier if self._past.was_run(earlier) else None
                break
        self._switches[layer, tick] = found
        return found

    def changed_in(self, cell: Cell, tick: int) -> int | None:
        """The last tick before `tick` that changed a cell which only ticks write."""
        ticks = self._back_from(tick)
        return next((t for t, before, after in ticks if differs(cell, before, after)), None)

    def origin(self, name: str, tick: int) -> Origin:
        """Where the value that a variable had as `tick` began came from."""
        variable, cell = self._past.layout.variables[name], self._past.layout.cells[name]
        if variable.role is Role.PARAMETER:
            return Origin(name, None, "spawn", "given at spawn")
        reached = tick
        for reached, before, after in self._back_from(tick):
            following = self._past.frame(reached + 1)
            is_context = variable.role is Role.CONTEXT
            committed = self._past.after(reached) if following and following.undo else after
            if differs(cell, committed if is_context else before, after):
                return Origin(
                    name, reached + 1, "game", f"set by the game before tick {reached + 1}"
                )
            if differs(cell, before, after):
                by = " or ".join(variable.producers)
                return Origin(name, reached, by, f"written in tick {reached} by {by}")
        was_born = reached > self._oldest(tick) and self._past.start(reached - 1) is None
        if reached == 0 or was_born:
            first = max(reached, 1)
            return Origin(name, first, "game", f"unchanged since its first tick, {first}")
        return Origin(name, None, None, f"unchanged since tick {reached} or earlier")

    def _view(self, row: Any) -> RowView:
        return RowView(self._past.layout, row)

    def _oldest(self, tick: int) -> int:
        return max(self._past.oldest, tick - _FURTHEST)

    def _back_from(self, tick: int) -> Iterator[tuple[int, Any, Any]]:
        """Each earlier tick, last first, with the rows that it and the next one began with."""
        for earlier in range(tick - 1, self._oldest(tick) - 1, -1):
            if self._past.start(earlier) is None:
                return
            yield earlier, self._past.start(earlier), self._past.start(earlier + 1)

    def _restarted(self, layer: LayerLayout, state: int, tick: int) -> bool:
        """Whether `tick` left a state and made it active again, which sets its timer back."""
        if state < 0:
            return False
        views = (self._view(self._past.start(each)) for each in (tick, tick + 1))
        before, after = (view.flicks(layer, state) for view in views)
        if before is None or after is None:
            return False
        if before or after:
            return after < before
        past = self._past
        if not past.has_committed(tick):
            return False
        if past.length(tick) and state not in self._view(past.start(tick)).paused(layer):
            return True
        # No time passed for it, so only running the tick again can tell.
        wanted = ("exit", layer.table.index, state)
        sites = (report.site for report in rerun(past, tick).reports)
        return any((site.kind, site.layer, site.state) == wanted for site in sites)
