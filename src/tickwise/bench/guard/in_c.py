"""Compiles and runs the hand-written C guard."""

import ctypes
import shutil
import subprocess
import tempfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from tickwise.bench.frame import Trial, UnavailableError
from tickwise.bench.guard.workload import inputs, verify

# Four doubles are as large as the struct, whose first member is x. All zeros is an idle guard.
_DOUBLES = 4


def in_c(count: int, ticks: int) -> Trial:
    tick_guards = _compiled()
    buffers = np.zeros((2, count, _DOUBLES))
    columns = inputs(count, 0)
    addresses = [each.ctypes.data for each in (*buffers, *columns)]
    calls = [(count, *addresses), (count, addresses[1], addresses[0], *addresses[2:])]

    def prepare(tick: int) -> None:
        for column, values in zip(columns, inputs(count, tick), strict=True):
            column[:] = values

    return Trial(
        lambda tick: tick_guards(*calls[tick % 2]),
        ticks,
        count,
        prepare,
        lambda: verify(buffers[ticks % 2, :, 0], count, ticks),
    )


@cache
def _compiled() -> Any:
    compiler = next(filter(None, map(shutil.which, ("cc", "gcc", "clang"))), None)
    if compiler is None:
        raise UnavailableError("there is no C compiler")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        library, source = Path(folder, "guard.so"), Path(__file__).with_name("guard.c")
        options = ["-O3", "-ffp-contract=off", "-shared", "-fPIC", "-o", str(library)]
        try:
            subprocess.run([compiler, *options, str(source)], check=True, capture_output=True)
            function = ctypes.CDLL(str(library)).tick_guards
        except (subprocess.CalledProcessError, OSError) as error:
            raise UnavailableError(f"{compiler} could not build a library") from error
    function.argtypes, function.restype = [ctypes.c_int64, *[ctypes.c_void_p] * 5], None
    return function
