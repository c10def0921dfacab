"""Tells someone at a terminal that a long compile is under way."""

import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from tickwise.data.diagnostics import printable

_INTERVAL = 1.0


@contextmanager
def showing_progress(name: str) -> Iterator[None]:
    """After a second, a line begins on stderr. It gains a dot for each further second."""
    terminal = _terminal()
    if terminal is None:
        yield
        return
    is_over = threading.Event()
    thread = threading.Thread(target=_show, args=(terminal, name, is_over), name="tickwise")
    thread.start()
    try:
        yield
    finally:
        is_over.set()
        thread.join()


def _terminal() -> TextIO | None:
    """A game may have no stderr, a closed one, or a stand-in that can only write."""
    with suppress(AttributeError, ValueError):
        if sys.stderr.isatty():
            return sys.stderr
    return None


def _show(terminal: TextIO, name: str, is_over: threading.Event) -> None:
    began = time.monotonic()
    if is_over.wait(_INTERVAL):
        return
    with suppress(OSError, ValueError):
        terminal.write(printable(f"Compiling {name} for the native engine ."))
        terminal.flush()
        while not is_over.wait(_INTERVAL):
            print(".", end="", file=terminal, flush=True)
        print(f" {time.monotonic() - began:.1f} s", file=terminal, flush=True)
