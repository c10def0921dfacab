"""The second process: a bot that plays the right-hand fighter until its input is closed."""

import json
import sys
import threading
from contextlib import closing

from tickwise.demos.duel.link import Link
from tickwise.demos.duel.match import Match
from tickwise.demos.duel.peer import Peer


def main() -> None:
    """Reads a line of settings, prints its port when it is ready, and at the end its figures."""
    settings = json.loads(sys.stdin.readline())
    match = Match(settings["engine"], settings["seed"])
    # The pipe closes however the host ends, so this process is never left behind.
    host = threading.Thread(target=sys.stdin.read, daemon=True)
    host.start()
    with closing(Link(settings["tick_seconds"], f"guest {settings['seed']}")) as link:
        link.connect(settings["port"])
        print(link.port, flush=True)
        peer = Peer(match, 1, link)
        while host.is_alive():
            peer.advance(match.bot(1, match.world.ticks + 1))
            peer.pace()
    print(peer.rollbacks)


if __name__ == "__main__":
    main()
