"""A UDP socket on the loopback address that is made to behave like a bad connection."""

import heapq
import random
import socket
import time
from collections.abc import Iterator
from contextlib import suppress

LOOPBACK = "127.0.0.1"
# Each way, in ticks.
DELAY, JITTER = 5.0, 1.5
LOSS = 0.1


class Link:
    """The system picks `port`. Once connected, it hears only its peer."""

    def __init__(self, tick_seconds: float, seed: str) -> None:
        self.tick_seconds = tick_seconds
        self.sent = self.lost = 0
        self._dice = random.Random(seed)
        self._held: list[tuple[float, bytes]] = []
        self._socket = socket.socket(socket.AF_INET, socket.SOCK_DGRAM)
        self._socket.bind((LOOPBACK, 0))
        self._socket.setblocking(False)
        self.port: int = self._socket.getsockname()[1]

    def connect(self, port: int) -> None:
        self._socket.connect((LOOPBACK, port))

    def send(self, packet: bytes) -> None:
        """Lose the packet, or hold it back for a while, so that some overtake others."""
        self.sent += 1
        if self._dice.random() < LOSS:
            self.lost += 1
            return
        delay = self._dice.uniform(DELAY - JITTER, DELAY + JITTER) * self.tick_seconds
        heapq.heappush(self._held, (time.monotonic() + delay, packet))

    def receive(self) -> Iterator[bytes]:
        """Let out the packets that are due, and give those that have come. It never waits."""
        # A port that has closed shows as an error on a later call. To UDP that is one more loss.
        with suppress(ConnectionError, BlockingIOError):
            while self._held and self._held[0][0] <= time.monotonic():
                self._socket.send(heapq.heappop(self._held)[1])
        with suppress(ConnectionError, BlockingIOError):
            while True:
                yield self._socket.recv(2048)

    def close(self) -> None:
        self._socket.close()
