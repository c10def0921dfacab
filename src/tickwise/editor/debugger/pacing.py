"""For programs with no loop of their own: attaching the debugger, and ticking in real time."""

import contextlib
import sys
import threading
import time
import webbrowser
from collections.abc import Callable

from tickwise.api.world import World
from tickwise.editor.debugger.live import Debugger
from tickwise.editor.debugger.tracks import WINDOW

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
    assert world.debugger
    return world.debugger


def run_in_real_time(
    debugger: Debugger, hz: float, step: Callable[[], object], is_over: Callable[[], bool]
) -> int:
    """Call `step` `hz` times a second, unless paused, until Ctrl+C or the run is over.

    A run that is over stays, paused, for as long as a page shows it. Returns the steps taken.
    """
    due, steps = time.monotonic(), 0
    with contextlib.suppress(KeyboardInterrupt):
        while not is_over() or debugger.pages:
            if is_over():
                debugger.pause()
            now = time.monotonic()
            if debugger.paused or now < due:
                debugger.serve()
                time.sleep(_NAP_SECONDS if debugger.paused else min(_NAP_SECONDS, due - now))
            else:
                # Time lost in a pause or a slow tick is not made up.
                due = max(due + 1 / hz, now)
                step()
                steps += 1
    return steps
