"""Builds a step's native kernels, or finds them in a cache."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numba import njit, types
from numba.core import config
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaWarning

from tickwise.backends.native import access, cache, prefetching, primitives
from tickwise.backends.native.bundles import bundle_builder, event_factory
from tickwise.backends.native.hints import HINTS
from tickwise.backends.native.inference import ARITHMETIC
from tickwise.backends.native.jit import Jit
from tickwise.backends.native.kinds import Family, ViewType
from tickwise.backends.native.refusals import doubt, is_in_place, refusal, refused_result
from tickwise.backends.step import BUILT_IN, Step
from tickwise.data.diagnostics import CompileError, Diagnostic
from tickwise.data.texts import code_of

_SIGNATURE = (types.int64, types.int64, types.int64)
# Numba's settings that would overrule our options, with the values that leave those in force.
_NEUTRAL_SETTINGS = {"BOUNDSCHECK": None, "DISABLE_JIT": False}

# Machine code is never unloaded, so each digest is loaded at most once in a process.
_loaded: dict[str, cache.Compiled] = {}


def kernels_for(step: Step) -> tuple[dict[str, Any], tuple[Diagnostic, ...]]:
    """Each pass as a function of `(scratch address, start, stop)`, and the warnings.

    Raises CompileError.
    """
    with global_compiler_lock:
        digest = cache.digest_of(step)
        compiled = _loaded.get(digest) or cache.load(digest)
        # The digest leaves out where code stands.
        if compiled is None or not all(map(is_in_place, compiled.warnings)):
            compiled = _compile(step, digest)
            cache.store(digest, compiled)
        kernels = _loaded.get(digest, compiled).kernels
        _loaded[digest] = compiled._replace(kernels=kernels)
        return {name: kernel.entry_point for name, kernel in kernels.items()}, compiled.warnings


def own_kernel(function: Any, signature: tuple[Any, ...]) -> Any:
    """A function of ours that belongs to no step. It must be called with exactly these types."""
    with global_compiler_lock:
        digest = cache.digest_of_ours(function.__name__)
        compiled = _loaded.get(digest) or cache.load(digest)
        if compiled is None:
            with _neutral_settings():
                kernel = njit(signature, no_cfunc_wrapper=True)(function).overloads[signature]
            cache.store(digest, compiled := cache.Compiled({"kernel": kernel}, ()))
        _loaded[digest] = compiled
        return compiled.kernels["kernel"].entry_point


@contextmanager
def _neutral_settings() -> Iterator[None]:
    """The settings are global, but Numba compiles nothing else while we hold its lock."""
    chosen = {name: getattr(config, name) for name in _NEUTRAL_SETTINGS}
    vars(config).update(_NEUTRAL_SETTINGS)
    try:
        yield
    finally:
        vars(config).update(chosen)


@_neutral_settings()
def _compile(step: Step, digest: str) -> cache.Compiled:
    namespace: dict[str, Any] = {}
    jit = Jit(digest[:16], namespace)
    rank, texts = step.workspace.record.cells["rank"], tuple(map(code_of, step.texts))
    _fill(namespace, step, jit, Family(digest, rank.offset, jit, texts))
    kernels = {}
    for name in step.passes:
        dispatcher = jit(namespace[name], entry=True)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", NumbaWarning)
                dispatcher.compile(_SIGNATURE)
        except Exception as error:
            found = refusal(*jit.failure) if jit.failure else refused_result(step, error)
            if found is None:
                raise
            raise CompileError([found]) from None
        kernels[name] = dispatcher.overloads[_SIGNATURE]
    return cache.Compiled(kernels, tuple(doubt(*at, what) for at, what in jit.doubts.items()))


def _fill(namespace: dict[str, Any], step: Step, jit: Jit, family: Family) -> None:
    workspace = step.workspace
    namespace |= {**BUILT_IN, **HINTS, **ARITHMETIC, **step.constants}
    namespace |= {name: np.array(table) for name, table in step.tables.items()}
    namespace |= {name: jit(f, inline=True) for name, f in step.callbacks.items()}
    namespace |= {n: bundle_builder(*b, family) for n, b in step.bundles.items()}
    namespace["any_written"] = jit(primitives.any_written)
    namespace["fetch_cells"] = jit(prefetching.fetch_cells)
    namespace["fetch_records"] = jit(prefetching.fetch_records)
    namespace["copy_bytes"] = access.copy_bytes
    namespace["on_stack"] = access.on_stack(ViewType(workspace.work, family), workspace.record.size)
    step.run_in(namespace)
    for name in step.apart:
        jit(namespace[name], apart=True)
    jit.spawners = {key: namespace[name] for key, name in step.spawners.items()}
    for event, poster in step.posters.items():
        jit.substitutes[event.cls] = event_factory(event, family, namespace[poster])
