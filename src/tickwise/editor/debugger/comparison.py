"""Finds the first tick at which several processes differ, and then the actor and the fields."""

from collections.abc import Callable, Sequence
from time import monotonic
from typing import Any

from tickwise.editor.channel import RefusalError
from tickwise.editor.view import Json

# Makes one of the requests of `Digests`.
Ask = Callable[..., Any]

_SECONDS_AT_A_TIME = 0.4
_MOST_FIELDS = 12


class Comparison:
    """It goes on from where it was. Every tick is compared, since a difference may heal."""

    def __init__(self, processes: Sequence[Ask]) -> None:
        self._processes = processes
        self._since, self._through = 0, -1
        # By tick, the checksum that all had.
        self._agreed: dict[int, str] = {}
        self._difference: Json | None = None
        self._differing: list[str] = []
        self._epochs: list[int] = []

    def update(self, extents: Sequence[Json]) -> Json:
        """They agree `since` a tick and `through` another. More is left while `last` is later."""
        first, last = max(e["oldest"] for e in extents), min(e["final"] for e in extents)
        is_past = self._difference is not None and self._difference["tick"] < first
        if first <= last and not is_past:
            self._forget_rewritten(extents)
            if self._through < first - 1 or (
                self._since > first and all(each["paused"] for each in extents)
            ):
                self._start_at(first)
            self._agreed = {tick: each for tick, each in self._agreed.items() if tick >= first}
            self._step_back(first, last)
            self._go_on(last)
        return {
            "since": self._since,
            "through": self._through,
            "last": last if first <= last else None,
            "difference": self._difference and self._difference | {"isInHistory": not is_past},
        }

    def _start_at(self, tick: int) -> None:
        self._since, self._through = tick, tick - 1
        self._agreed, self._difference = {}, None

    def _checksums(self, first: int, last: int) -> list[dict[int, str]]:
        return [dict(ask("checksums", first=first, last=last)) for ask in self._processes]

    def _forget_rewritten(self, extents: Sequence[Json]) -> None:
        """A rollback may change a tick that was compared, and leave the last one as it was."""
        for before, each in zip(self._epochs, extents, strict=False):
            if jumps := each["epoch"] - before:
                firsts = each["rewritten"]
                tick = min(firsts[-jumps:]) if 0 < jumps <= len(firsts) else self._since
                if tick <= self._through:
                    self._through, self._difference = max(tick, self._since) - 1, None
        self._epochs = [each["epoch"] for each in extents]

    def _step_back(self, first: int, last: int) -> None:
        """Setting up, or a load, may have changed the last tick that was compared."""
        tick, stride = min(self._through, last), 1
        while tick in self._agreed:
            found = [each.get(tick) for each in self._checksums(tick, tick)]
            if found == [self._agreed[tick]] * len(found):
                break
            tick, stride = tick - stride, stride * 2
        if tick not in self._agreed and self._agreed:
            self._start_at(first)
        elif tick < self._through:
            self._through, self._difference = tick, None

    def _go_on(self, last: int) -> None:
        deadline = monotonic() + _SECONDS_AT_A_TIME
        if self._through >= last:
            self._difference = None
        while self._through < last and monotonic() < deadline:
            first = self._through + 1
            found = self._checksums(first, first if self._difference else last)
            common = sorted(set(found[0]).intersection(*found))
            if first not in common and self._difference:
                return
            if first not in common:
                # A running game has dropped that tick, so leave it room to drop more.
                self._start_at(common[0] if common else (first + last + 1) // 2)
            for tick in common:
                checksums = [each[tick] for each in found]
                if len(set(checksums)) > 1:
                    self._note_difference(tick, checksums, last)
                    return
                self._through, self._agreed[tick], self._difference = tick, checksums[0], None

    def _note_difference(self, tick: int, checksums: list[str], last: int) -> None:
        if self._difference and checksums == self._differing:
            return
        try:
            self._difference, self._differing = self._locate(tick, checksums), checksums
        except RefusalError:
            if tick > self._since:
                raise
            self._start_at((tick + last + 1) // 2)

    def _locate(self, tick: int, checksums: list[str]) -> Json:
        """Halves the first population that differs until one actor is left."""
        worlds = [ask("world_state", tick=tick) for ask in self._processes]
        for name in dict.fromkeys(name for each in worlds for name in each["populations"]):
            sides = [each["populations"].get(name, [0, ""]) for each in worlds]
            if len({digest for _, digest in sides}) == 1:
                continue
            start, stop = 0, max(size for size, _ in sides)
            while stop - start > 1:
                middle = (start + stop) // 2
                is_same = len({e["digest"] for e in self._actors(tick, name, start, middle)}) == 1
                start, stop = (middle, stop) if is_same else (start, middle)
            actors = self._actors(tick, name, start, stop)
            fields = _differing([each["values"] for each in actors], checksums)
            actor = next((each["actor"] for each in actors if each["actor"]), None)
            # The other values are then those of different actors.
            fields = fields[:1] if fields[0]["name"] == "id" else fields
            return {"tick": tick, "population": name, "actor": actor, "fields": fields}
        fields = _differing([each["values"] for each in worlds], checksums)
        return {"tick": tick, "population": None, "actor": None, "fields": fields}

    def _actors(self, tick: int, population: str, start: int, stop: int) -> list[Json]:
        rows = {"tick": tick, "population": population, "start": start, "stop": stop}
        return [ask("actors_state", **rows) for ask in self._processes]


def _differing(sides: list[dict[str, str]], checksums: list[str]) -> list[Json]:
    """If no value with a name differs, as when the graphs do, the checksum stands for them."""
    names = dict.fromkeys(name for side in sides for name in side)
    rows = ((name, [side.get(name) for side in sides]) for name in names)
    fields = [{"name": name, "values": values} for name, values in rows if len(set(values)) > 1]
    return fields[:_MOST_FIELDS] or [{"name": "checksum", "values": checksums}]
