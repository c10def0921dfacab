"""The second process: a bot that plays the right-hand fighter until its input is closed."""

import json
import sys
import threading
from contextlib import closing

from tickwise.demos.duel.link import Link
from tickwise.demos.duel.match import Match
from tickwise.demos.duel.peer import DEBUGGED_HISTORY, Peer


def main() -> None:
    """Reads a line of settings, prints its port when it is ready, and at the end its figures.

    The address of its debugger, if it was asked for one, follows the port.
    """
    settings = json.loads(sys.stdin.readline())
    match = Match(settings["engine"], settings["seed"])
    # The pipe closes however the host ends, so this process is never left behind.
    host = threading.Thread(target=sys.stdin.read, daemon=True)
    host.start()
    with closing(Link(settings["tick_seconds"], f"guest {settings['seed']}")) as link:
        link.connect(settings["port"])
        world = match.world
        url = world.debug(history=DEBUGGED_HISTORY, port=0) if settings["debug"] else ""
        print(link.port, url, flush=True)
        peer = Peer(match, 1, link)
        while host.is_alive():
            if world.debugger:
                world.debugger.serve()
            if not world.paused:
                peer.advance(match.bot(1, world.ticks + 1))
            peer.pace()
    print(peer.rollbacks)


if __name__ == "__main__":
    main()
