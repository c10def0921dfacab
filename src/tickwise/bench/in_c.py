"""Compiles the rivals that are written in C."""

import ctypes
import shutil
import subprocess
import tempfile
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tickwise.bench.frame import Trial, UnavailableError

# Each rival's struct is as large as four doubles, the first of which is its answer.
_DOUBLES = 4


def c_trial(
    source: Path,
    count: int,
    ticks: int,
    inputs: Callable[[int], tuple[NDArray[Any], ...]],
    verify: Callable[[NDArray[np.float64]], None],
) -> Trial:
    """Time the source's `tick(count, before, after, *inputs)`, from actors that are all zeros."""
    tick = library_of(source).tick
    buffers, columns = np.zeros((2, count, _DOUBLES)), inputs(0)
    tick.argtypes, tick.restype = [ctypes.c_int64, *[ctypes.c_void_p] * (2 + len(columns))], None
    one, other, *given = (each.ctypes.data for each in (*buffers, *columns))
    calls = [(count, one, other, *given), (count, other, one, *given)]

    def prepare(number: int) -> None:
        for column, values in zip(columns, inputs(number), strict=True):
            column[:] = values

    return Trial(
        lambda number: tick(*calls[number % 2]),
        ticks,
        count,
        prepare,
        lambda: verify(buffers[ticks % 2, :, 0]),
    )


@cache
def library_of(source: Path) -> ctypes.CDLL:
    compiler = next(filter(None, map(shutil.which, ("cc", "gcc", "clang"))), None)
    if compiler is None:
        raise UnavailableError("there is no C compiler")
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        library = str(Path(folder, f"{source.stem}.so"))
        options = ["-O3", "-ffp-contract=off", "-shared", "-fPIC", "-o", library]
        try:
            subprocess.run([compiler, *options, str(source)], check=True, capture_output=True)
            return ctypes.CDLL(library)
        except (subprocess.CalledProcessError, OSError) as error:
            raise UnavailableError(f"{compiler} could not build a library") from error
