"""One side of rollback netcode: guess the other's buttons, and replay when a guess was wrong."""

import struct
import time
from collections import deque
from typing import NamedTuple

from tickwise.data.errors import TickwiseError
from tickwise.demos.duel.link import Link
from tickwise.demos.duel.match import HZ, Buttons, Match

# A side waits rather than guess further ahead than this.
MOST_GUESSED = 12
DEBUGGED_HISTORY = 60 * HZ
_CHECK_EVERY = 10
_HEADER = struct.Struct("!IIiiI16s")


class Packet(NamedTuple):
    """It repeats all that has not been acknowledged, so that any packet may be lost."""

    heard: int
    first: int
    lead: int
    # The tick at which the match ends, or -1.
    last: int
    checked: int
    digest: bytes
    buttons: bytes

    def encode(self) -> bytes:
        return _HEADER.pack(*self[:-1]) + self.buttons

    @classmethod
    def decode(cls, data: bytes) -> "Packet | None":
        if len(data) < _HEADER.size:
            return None
        return cls._make((*_HEADER.unpack_from(data), data[_HEADER.size :]))


class Peer:
    """Index `n` of each list of buttons is tick `n + 1`."""

    def __init__(self, match: Match, player: int, link: Link) -> None:
        self.match, self.player, self.link = match, player, link
        self.last = -1
        self.rollbacks = self.replayed = self.deepest = 0
        # How many ticks were replayed before each of the latest.
        self.recent: deque[int] = deque([0], maxlen=2 * HZ)
        # The latest tick that both sides have a final checksum of, and the other side's.
        self.agreed, self.their_checksum = 0, ""
        self._mine = bytearray()
        self._theirs = bytearray()
        self._guesses: dict[int, Buttons] = {}
        self._delivered = self._their_lead = self._checked = 0
        self._digests = {0: bytes(16)}
        self._due = 0.0
        self._has_rested = self._has_differed = False

    @property
    def lead(self) -> int:
        """How many of the latest ticks rest on a guess."""
        return len(self._mine) - len(self._theirs)

    def advance(self, buttons: Buttons) -> bool:
        """Exchange packets and run the next tick, unless the other side has to catch up."""
        world = self.match.world
        if world.ticks < len(self._mine):
            # The debugger has rewound this side, so it plays the same buttons again.
            self._digests = {at: known for at, known in self._digests.items() if at <= world.ticks}
            self._press(world.ticks + 1)
            world.tick()
            return True
        self._listen()
        tick = len(self._mine) + 1
        # The side that is ahead does all the guessing, so it slows down.
        self._has_rested = self.lead - self._their_lead > 3 and not self._has_rested
        runs = self.lead < MOST_GUESSED and not self._has_rested and not 0 <= self.last < tick
        runs = runs and not world.paused
        if runs:
            self._mine.append(buttons)
            self._press(tick)
            world.tick()
            self.recent.append(0)
        self._speak()
        return runs

    def pace(self) -> None:
        """Sleep until a tick's time has gone by since the last call."""
        self._due = max(self._due + self.link.tick_seconds, time.monotonic())
        time.sleep(max(self._due - time.monotonic(), 0))

    def _press(self, tick: int) -> None:
        if tick <= len(self._theirs):
            theirs = Buttons(self._theirs[tick - 1])
        else:
            # What was held is likely still held. A new attack cannot be foreseen.
            held = Buttons(self._theirs[-1] if self._theirs else 0)
            theirs = self._guesses[tick] = held & ~Buttons.ATTACK
        self.match.press(self.player, Buttons(self._mine[tick - 1]))
        self.match.press(1 - self.player, theirs)

    def _listen(self) -> None:
        known = len(self._theirs)
        packets = [packet for data in self.link.receive() if (packet := Packet.decode(data))]
        for packet in packets:
            if packet.first <= len(self._theirs):
                self._theirs += packet.buttons[len(self._theirs) - packet.first :]
            self._delivered = max(self._delivered, packet.heard)
            self._their_lead, self.last = packet.lead, max(self.last, packet.last)
        wrong = [
            tick
            for tick, buttons in enumerate(self._theirs[known:], known + 1)
            if self._guesses.pop(tick, buttons) != buttons
        ]
        if wrong:
            self._roll_back(wrong[0] - 1)
        self._take_checksums()
        for packet in packets:
            self._compare(packet.checked, packet.digest)

    def _roll_back(self, after: int) -> None:
        depth = self.match.world.ticks - after
        self.match.world.resimulate(after=after, correct=self._press)
        # A correction holds for its own tick only, so the wrong guess is back in the intents.
        self._press(self.match.world.ticks)
        self.rollbacks, self.replayed = self.rollbacks + 1, self.replayed + depth
        self.deepest, self.recent[-1] = max(self.deepest, depth), depth

    def _take_checksums(self) -> None:
        """Of ticks that rest on no guess, and so will never change again."""
        final = min(len(self._mine), len(self._theirs))
        tick = self.last if 0 <= self.last <= final else final - final % _CHECK_EVERY
        if debugger := self.match.world.debugger:
            debugger.confirm(final)
        if tick not in self._digests:
            self._digests[tick] = bytes.fromhex(self.match.world.checksum(tick=tick))
        self._checked = tick

    def _compare(self, tick: int, digest: bytes) -> None:
        if tick <= self.agreed or tick not in self._digests:
            return
        if digest != self._digests[tick] and (debugger := self.match.world.debugger):
            # Its page says where they differ. It stops once, and may then be resumed.
            if not self._has_differed:
                debugger.pause()
            self._has_differed = True
            return
        if digest != self._digests[tick]:
            raise TickwiseError(
                f"the two sides differ at tick {tick}: {self._digests[tick].hex()} here, "
                f"and {digest.hex()} there"
            )
        self.agreed, self.their_checksum = tick, digest.hex()
        self._digests = {later: known for later, known in self._digests.items() if later >= tick}

    def _speak(self) -> None:
        unheard = bytes(self._mine[self._delivered :])
        state = (len(self._theirs), self._delivered, self.lead, self.last, self._checked)
        self.link.send(Packet(*state, self._digests[self._checked], unheard).encode())
