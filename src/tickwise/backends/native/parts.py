"""All the machine code that one population needs, made before any of it is used."""

import gc
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, NamedTuple

from tickwise.backends.letters import IN_PYTHON, LetterLoops
from tickwise.backends.native import sorting, squeezing
from tickwise.backends.native.kernels import kernels_for
from tickwise.backends.native.letters import compiled_loops
from tickwise.backends.native.precompiled_operators import (
    PrecompiledOperator,
    precompiled_operators,
)
from tickwise.backends.native.step import native_step
from tickwise.backends.native.worker import NativeWorker
from tickwise.backends.worker import Limits
from tickwise.data.diagnostics import Diagnostic
from tickwise.layout.row import Layout

_OBJECTS_PER_COLLECTION = 50_000


class NativeParts(NamedTuple):
    """`squeeze` is None if no logic despawns. `doubts` are the `engines-differ` warnings."""

    workers: list[NativeWorker]
    precompiled: list[PrecompiledOperator]
    loops: LetterLoops
    squeeze: Callable[[Any, Any, Any], None] | None
    doubts: tuple[Diagnostic, ...]


@contextmanager
def _collecting_seldom() -> Iterator[None]:
    """A compile makes objects so fast that the collector would take a tenth of its time."""
    usual = gc.get_threshold()
    gc.set_threshold(usual[0] and max(usual[0], _OBJECTS_PER_COLLECTION), *usual[1:])
    ours = gc.get_threshold()
    try:
        yield
    finally:
        # The game may have chosen its own meanwhile, in another thread.
        if gc.get_threshold() == ours:
            gc.set_threshold(*usual)


@_collecting_seldom()
def native_parts(
    layout: Layout, instances: Mapping[int, object], limits: Limits, threads: int
) -> NativeParts:
    """It touches no world, so any thread may call it. Raises CompileError."""
    step = native_step(layout, instances)
    kernels, doubts = kernels_for(step)
    if any(layout.others.values()):
        sorting.load()
    workers = [NativeWorker(step, limits, kernels) for _ in range(threads)]
    return NativeParts(
        workers,
        precompiled_operators(layout, workers),
        compiled_loops() if layout.messages.events else IN_PYTHON,
        squeezing.loaded() if layout.messages.despawns else None,
        doubts,
    )
