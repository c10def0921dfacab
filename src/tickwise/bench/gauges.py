"""What this process has used, whatever else the machine is doing."""

import mmap
import os
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

# Windows counts processor time in steps of 16 ms, so there the wall clock is the better guess.
cpu_seconds = time.perf_counter if sys.platform == "win32" else time.process_time


def resident_bytes() -> int | None:
    """The memory that it has in RAM now, or None where only Windows' own calls could tell."""
    with suppress(OSError):
        return int(Path("/proc/self/statm").read_text().split()[1]) * mmap.PAGESIZE
    with suppress(OSError, ValueError, subprocess.CalledProcessError):
        return int(subprocess.check_output(["ps", "-o", "rss=", "-p", str(os.getpid())])) * 1024
    return None
