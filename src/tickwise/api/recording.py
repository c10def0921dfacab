"""Opens a recording, and gives the world as it was at any tick of it."""

from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from typing import Literal

from tickwise.api.playback import Player, Stage
from tickwise.api.world import World
from tickwise.data.diagnostics import printable
from tickwise.data.files import FilePath
from tickwise.persist.errors import SaveError, well_formed
from tickwise.persist.recording_files import Chunk, ChunkReader, Mark
from tickwise.sim.rate import whole_number
from tickwise.storage.history import HistoryError


class Recording:
    """A file from `world.record`. It holds its graphs; `logic` is as for `tw.load`.

    Each world that it gives keeps `history` ticks, by default as many as the recorded one did.
    `prepare(world)` is called on each before it has actors, to attach owners by `on_restore`.
    Raises SaveError for a file that is damaged, foreign or too new.
    """

    def __init__(
        self,
        path: FilePath,
        logic: object = None,
        *,
        engine: Literal["python", "native"] = "python",
        history: int | None = None,
        prepare: Callable[[World], object] | None = None,
    ) -> None:
        # The reader's own mistakes are reported as such, and not as damage to the file.
        World(history=history or 0, engine=engine)
        self._stage = Stage(logic, engine, history, prepare)
        with well_formed(str(path)):
            self._tape = tape = ChunkReader(path)
            self._graphs = [n for n, chunk in enumerate(tape.chunks) if chunk.mark is Mark.GRAPHS]
            self._takes = _takes(tape.chunks)
            self._ticks = tuple(
                range(tape.chunks[t[0]].tick, tape.chunks[t[-1]].tick + 1) for t in self._takes
            )
            if not self._takes:
                raise SaveError(f"{tape.name} was cut before its first tick, so it holds nothing")
            settings = tape.read(tape.chunks[self._graphs[0]])
            self._hz = float(settings["hz"])
            self._history = int(settings["history"]) if history is None else history

    @property
    def hz(self) -> float:
        return self._hz

    @property
    def truncated(self) -> bool:
        """Whether it was never closed, as after a crash. It plays up to the cut."""
        return self._tape.is_cut

    @property
    def takes(self) -> tuple[range, ...]:
        """The ticks that can be sought in each unbroken run. A rewind or a load starts another."""
        return self._ticks

    @property
    def first_tick(self) -> int:
        """The earliest state that it holds. The first tick that was run is the one after."""
        return min(take.start for take in self.takes)

    @property
    def last_tick(self) -> int:
        """Where the world was when the recording ended."""
        return self.takes[-1][-1]

    def seek(
        self, tick: int | None = None, *, take: int | None = None, verify: bool = True
    ) -> World:
        """A new world, as the recorded one was after `tick`, with its history for `why`.

        Of several takes that ran the tick, it is the last, unless `take` says which. Raises
        DesyncError if a checksum on the way does not match, unless `verify` is off.
        """
        return self._player_after(self._way_to(tick, take), verify).world

    def follow(self, tick: int, *, take: int | None = None, verify: bool = True) -> Iterator[World]:
        """Give the world that `seek` would, and again after each later tick or reload of that take.

        Only look at it. It is another object from wherever the graphs changed.
        """
        places = self._way_to(tick, take)
        player = self._player_after(places, verify)
        yield player.world
        whole = next(each for each in self._takes if places[0] in each)
        for chunk in self._tape.chunks[places.stop : whole.stop]:
            if chunk.mark is not Mark.SHORTCUT:
                player.play(chunk)
            if chunk.mark in (Mark.TICK, Mark.CHANGE):
                yield player.world

    def _player_after(self, places: range, verify: bool) -> Player:
        chunks, player = self._tape.chunks, Player(self._tape, self._stage, verify)
        early_enough = chunks[places[-1]].tick - max(self._history, 1)
        start = next(
            place
            for place in reversed(places)
            if chunks[place].mark in (Mark.START, Mark.CHANGE)
            or (chunks[place].mark is Mark.SHORTCUT and chunks[place].tick <= early_enough)
        )
        player.play(chunks[self._graphs[bisect_right(self._graphs, start) - 1]])
        player.play(chunks[start])
        for chunk in chunks[start + 1 : places[-1] + 1]:
            if chunk.mark is Mark.TICK:
                player.play(chunk)
        return player

    def play(
        self, tick: int | None = None, *, take: int | None = None, verify: bool = True
    ) -> Iterator[World]:
        """Play every take from the start up to where `seek` would go, giving the world after each
        tick. Only look at it. It is another object from wherever the graphs changed.
        """
        player = Player(self._tape, self._stage, verify)
        for chunk in self._tape.chunks[: self._way_to(tick, take)[-1] + 1]:
            if chunk.mark is not Mark.SHORTCUT:
                player.play(chunk)
            if chunk.mark is Mark.TICK:
                yield player.world

    def verify(self) -> int:
        """Play it all, and return how many ticks that was. Raises DesyncError."""
        return sum(1 for _ in self.play())

    def __len__(self) -> int:
        """How many ticks it holds, in all its takes."""
        return sum(len(take) - 1 for take in self.takes)

    def __bool__(self) -> bool:
        return True

    def __repr__(self) -> str:
        notes = f", {len(self._takes):,} takes" * (len(self._takes) > 1) + ", cut" * self.truncated
        ticks = f"ticks {self.first_tick:,} to {self.last_tick:,}"
        return printable(f"<Recording {self._tape.name}: {ticks}{notes}>")

    def _way_to(self, tick: int | None, take: int | None) -> range:
        """The places of a take's chunks, up to the one that arrives at `tick`."""
        takes, chunks = self.takes, self._tape.chunks
        if take is not None and whole_number("take", take, -len(takes)) >= len(takes):
            raise HistoryError(f"there is no take {take}: they count from 0 to {len(takes) - 1}")
        if tick is None:
            take = -1 if take is None else take
            tick = takes[take][-1]
        tick = whole_number("tick", tick, -(1 << 63))
        holding = [n for n in (range(len(takes)) if take is None else [take]) if tick in takes[n]]
        if not holding:
            held = _spans(takes if take is None else [takes[take]])
            raise HistoryError(f"tick {tick} is not in {self._tape.name}, which holds ticks {held}")
        # A take that ran the tick can explain it, and one that only starts after it cannot.
        ran = [n for n in holding if tick > takes[n].start or n == take]
        places = self._takes[(ran or holding)[-1]]
        # Each tick takes at least one chunk.
        later = places[tick - chunks[places[0]].tick :]
        return range(places[0], next(n for n in later if chunks[n].tick == tick) + 1)


def _takes(chunks: Sequence[Chunk]) -> list[range]:
    starts = [place for place, chunk in enumerate(chunks) if chunk.mark is Mark.START]
    takes = []
    for start, stop in zip(starts, [*starts[1:], len(chunks)], strict=False):
        ticks = (n for n in reversed(range(start, stop)) if chunks[n].mark is Mark.TICK)
        takes.append(range(start, next(ticks, start) + 1))
    return takes


def _spans(takes: Sequence[range]) -> str:
    merged: list[range] = []
    for take in sorted(takes, key=lambda take: take.start):
        if merged and take.start <= merged[-1].stop:
            merged[-1] = range(merged[-1].start, max(merged[-1].stop, take.stop))
        else:
            merged.append(take)
    return ", ".join(f"{span[0]} to {span[-1]}" for span in merged)
