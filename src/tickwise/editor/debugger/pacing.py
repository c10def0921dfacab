"""For programs with no loop of their own: attaching the debugger, and ticking in real time."""

import contextlib
import sys
import threading
import time
import webbrowser
from collections.abc import Callable

from tickwise.api.errors import TickError
from tickwise.api.world import World
from tickwise.editor.debugger.live import Debugger
from tickwise.inspect.track import WINDOW

_HISTORY_BYTES = 128 << 20
_NAP_SECONDS = 0.005


def affordable_history(world: World) -> int:
    """As many ticks as a timeline shows, or for a large crowd as many as fit a modest budget."""
    size = sum(len(each) * each.row_size for each in world.populations.values())
    return max(1, min(WINDOW, _HISTORY_BYTES // max(size, 1)))


def announce(url: str) -> None:
    """Print the address, and for someone at a terminal, open it."""
    print(f"The debugger is at {url}", file=sys.stderr, flush=True)
    if sys.stderr.isatty():
        # A browser that runs in the terminal would not return.
        threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()


def attach(world: World) -> Debugger:
    """Debug `world` with a history worth scrubbing, and announce the page."""
    announce(world.debug(history=affordable_history(world)))
    assert isinstance(world.debugger, Debugger)
    return world.debugger


def run_in_real_time(world: World, step: Callable[[], object], limit: int | None) -> int:
    """Call `step` at the world's rate, unless paused, until Ctrl+C, a fault or tick `limit`.

    A run that is over stays for as long as a page shows it, and a rewind lets it go on. Returns
    the steps taken, or raises the TickError of a fault that no rewind has undone.
    """
    debugger, due, steps = world.debugger, time.monotonic(), 0
    assert isinstance(debugger, Debugger)
    failure: TickError | None = None
    failed_in = 0
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            debugger.serve()
            if world.ticks < failed_in:
                failure, failed_in = None, 0
            if failure or (limit is not None and world.ticks >= limit):
                if not debugger.pages:
                    break
                cause = "a fault ended it" if failure else f"--ticks is {limit}"
                debugger.finish(f"The run is over: {cause}. Rewind to go on from an earlier tick.")
            now = time.monotonic()
            if debugger.paused:
                time.sleep(_NAP_SECONDS)
            elif now < due:
                time.sleep(min(_NAP_SECONDS, due - now))
            else:
                # Time lost in a pause or a slow tick is not made up.
                due, steps = max(due + 1 / world.hz, now), steps + 1
                try:
                    step()
                except TickError as error:
                    failure, failed_in = error, world.ticks
    if failure:
        raise failure
    return steps
