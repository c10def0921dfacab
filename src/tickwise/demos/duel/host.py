"""The first process: starts the guest, plays against it, and ends the match."""

import json
import subprocess
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any

from tickwise.data.errors import TickwiseError
from tickwise.demos.duel.link import Link
from tickwise.demos.duel.match import Buttons, Match
from tickwise.demos.duel.peer import Peer

_STARTING_SECONDS = 120.0


class Host:
    """Plays the left-hand fighter. It gives up on a guest that is silent for `patience` seconds.

    If its world has a debugger, the guest gets one too, and the page follows both.
    """

    def __init__(self, match: Match, tick_seconds: float, patience: float = 20.0) -> None:
        self.peer = Peer(match, 0, Link(tick_seconds, f"host {match.world.seed}"))
        self.patience = patience
        # -P keeps files in the working folder from being imported. In a session or, on Windows,
        # a group of its own, the guest gets no Ctrl+C: it ends when its input closes.
        self.guest = subprocess.Popen(
            [sys.executable, "-P", "-m", "tickwise.demos.duel.guest"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        try:
            self._shake_hands()
        except BaseException:
            self.close()
            raise

    def tick(self, buttons: Buttons) -> None:
        if self.peer.match.world.debugger:
            # The guest may be paused for any length of time, and the page needs its answers.
            self.peer.advance(buttons)
            self._require_guest()
        else:
            self._until(lambda: self.peer.advance(buttons))

    def finish(self) -> dict[str, Any]:
        """End at the present tick, once no guess is left and the checksums have been compared."""
        peer, world = self.peer, self.peer.match.world
        peer.last = world.ticks
        self._until(lambda: not peer.advance(Buttons.NONE) and peer.agreed == peer.last)
        try:
            rollbacks = int(self.guest.communicate(timeout=self.patience)[0])
        except (subprocess.TimeoutExpired, ValueError):
            raise TickwiseError("the other player's process did not end properly") from None
        finally:
            self.close()
        checksums = {"host": world.checksum(), "guest": peer.their_checksum}
        return {
            "checksums": checksums if peer.last else {},
            "in_sync": not peer.last or checksums["host"] == checksums["guest"],
            "rollbacks": {"host": peer.rollbacks, "guest": rollbacks},
            "ticks_replayed": peer.replayed,
            "deepest_rollback": peer.deepest,
            "packets": {"sent": peer.link.sent, "lost": peer.link.lost},
        }

    def close(self) -> None:
        self.guest.kill()
        # Closing the pipe to a dead process is EPIPE, or on Windows EINVAL.
        with suppress(OSError), self.guest:
            self.peer.link.close()

    def _shake_hands(self) -> None:
        world, link, guest = self.peer.match.world, self.peer.link, self.guest
        assert guest.stdin and guest.stdout
        settings = {
            "engine": world.engine,
            "seed": world.seed,
            "tick_seconds": link.tick_seconds,
            "port": link.port,
            "debug": world.debugger is not None,
        }
        reader = ThreadPoolExecutor(1)
        try:
            print(json.dumps(settings), file=guest.stdin, flush=True)
            port, *urls = reader.submit(guest.stdout.readline).result(_STARTING_SECONDS).split()
            link.connect(int(port))
            if world.debugger:
                world.debugger.follow(urls[0], "guest")
        except (OSError, ValueError):
            raise TickwiseError("the other player's process did not start") from None
        finally:
            reader.shutdown(wait=False)

    def _require_guest(self) -> None:
        if self.guest.poll() is not None:
            raise TickwiseError("the other player's process has ended")

    def _until(self, attempt: Callable[[], bool]) -> None:
        """Attempts are counted, not timed, so a pause here is not held against the guest."""
        for _ in range(round(self.patience / self.peer.link.tick_seconds)):
            if attempt():
                return
            self._require_guest()
            self.peer.pace()
        raise TickwiseError(f"the other player has been silent for {self.patience:g} seconds")
