"""Builds a step's native kernels, or finds them in a cache."""

import builtins
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from numba import njit, types
from numba.core import config
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaWarning, TypingError
from numba.core.registry import cpu_target
from numba.extending import intrinsic

from tickwise.backends.native import access, cache, primitives
from tickwise.backends.native.bundles import bundle_builder, event_factory
from tickwise.backends.native.emitter import Program, emit_pass
from tickwise.backends.native.hints import HINTS
from tickwise.backends.native.inference import ARITHMETIC, Typing
from tickwise.backends.native.jit import Jit
from tickwise.backends.native.kinds import Family, ViewType
from tickwise.backends.native.loops import CURSOR
from tickwise.backends.native.numbers import Code
from tickwise.backends.native.refusals import doubt, is_in_place, refusal, refused_result
from tickwise.backends.native.step import NativeStep
from tickwise.backends.native.streaming import stream_lines
from tickwise.backends.step import BUILT_IN, Step
from tickwise.codegen import ir, library
from tickwise.data.diagnostics import CompileError, Diagnostic
from tickwise.data.texts import code_of

_SIGNATURE = (types.int64, types.int64, types.int64)
_NUMBERS = (bool, int, float)
# Numba's settings that would overrule our options, with the values that leave those in force.
_NEUTRAL_SETTINGS = {"BOUNDSCHECK": None, "DISABLE_JIT": False}

# Machine code is never unloaded, so each digest is loaded at most once in a process.
_loaded: dict[str, cache.Compiled] = {}


def kernels_for(step: NativeStep) -> tuple[dict[str, Any], tuple[Diagnostic, ...]]:
    """Each pass as a function of `(scratch address, start, stop)`, and the warnings.

    Raises CompileError.
    """
    with global_compiler_lock:
        digest = cache.digest_of(step)
        compiled = _loaded.get(digest) or cache.load(digest)
        # The digest leaves out where code stands.
        if compiled is None or not all(map(is_in_place, compiled.warnings)):
            compiled = _compile(step, digest)
            # Another thread may have changed a global meanwhile.
            if cache.digest_of(step) != digest:
                return _entry_points(compiled.kernels), compiled.warnings
            cache.store(digest, compiled)
        kernels = _loaded.get(digest, compiled).kernels
        _loaded[digest] = compiled._replace(kernels=kernels)
        return _entry_points(kernels), compiled.warnings


def _entry_points(kernels: dict[str, Any]) -> dict[str, Any]:
    return {name: kernel.entry_point for name, kernel in kernels.items()}


def own_kernel(function: Any, signature: tuple[Any, ...], **options: Any) -> Any:
    """A function of ours that belongs to no step. It must be called with exactly these types."""
    with global_compiler_lock:
        digest = cache.digest_of_ours(function.__name__)
        compiled = _loaded.get(digest) or cache.load(digest)
        if compiled is None:
            with _neutral_settings():
                dispatcher = njit(signature, no_cfunc_wrapper=True, **options)(function)
            kernel = dispatcher.overloads[signature]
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
def _compile(step: NativeStep, digest: str) -> cache.Compiled:
    namespace: dict[str, Any] = {}
    jit = Jit(digest[:16], namespace)
    rank, texts = step.workspace.record.cells["rank"], tuple(map(code_of, step.texts))
    family = Family(digest, rank.offset, jit, texts)
    _fill(namespace, step, jit, family)
    program = Program(
        step.functions,
        frozenset(step.apart),
        ViewType(step.workspace.work, family),
        step.workspace.record.size,
        step.workspace.record.cells[CURSOR].offset,
        Typing(cpu_target.typing_context, jit, jit.made, True, jit.spawners),
        partial(_resolved, step, namespace, jit),
    )
    kernels = {}
    for name in step.passes:
        dispatcher = jit(_entry(program, name, namespace), entry=True)
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", NumbaWarning)
                dispatcher.compile(_SIGNATURE)
        except Exception as error:
            if jit.failure:
                raise CompileError([refusal(*jit.failure)]) from None
            if isinstance(error, TypingError) and program.last_callback:
                raise CompileError([refused_result(program.last_callback)]) from None
            raise
        kernels[name] = dispatcher.overloads[_SIGNATURE]
    return cache.Compiled(kernels, tuple(doubt(*at, what) for at, what in jit.doubts.items()))


def _entry(program: Program, name: str, namespace: dict[str, Any]) -> Any:
    """A function that only runs the pass. Numba gives it a wrapper that CPython can call."""

    def run(typing: Any, address: Any, start: Any, stop: Any) -> Any:
        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            emit_pass(program, name, Code(context, builder), *args)
            return context.get_dummy_value()

        return types.none(*_SIGNATURE), lower

    namespace[f"run_{name}"] = intrinsic(run)
    exec(f"def {name}(address, start, stop):\n    run_{name}(address, start, stop)", namespace)
    return namespace[name]


def _resolved(step: Step, namespace: dict[str, Any], jit: Jit, node: ir.Const | ir.Config) -> Any:
    if isinstance(node, ir.Symbol):
        value = namespace.get(node.value) or getattr(builtins, node.value)
    elif isinstance(node, ir.Const) and (node.value is None or type(node.value) in _NUMBERS):
        return node.value
    else:
        value = namespace[step.name_of(node)]
    replaced = jit.replacement(value)
    return value if replaced is None else replaced


def _fill(namespace: dict[str, Any], step: NativeStep, jit: Jit, family: Family) -> None:
    namespace |= {**BUILT_IN, **HINTS, **ARITHMETIC, **step.constants}
    namespace |= {name: np.array(table) for name, table in step.tables.items()}
    namespace |= {name: jit(f, inline=True) for name, f in step.callbacks.items()}
    namespace |= {n: bundle_builder(*b, family) for n, b in step.bundles.items()}
    namespace["write_note"] = library.note
    namespace["any_written"] = jit(primitives.any_written)
    namespace |= {"copy_bytes": access.copy_bytes, "stream_lines": stream_lines}
    # Logic calls the posters and spawners with values of any type, so Numba compiles those.
    step.run_in(namespace)
    jit.spawners = {key: namespace[name] for key, name in step.spawners.items()}
    for event, poster in step.posters.items():
        jit.substitutes[event.cls] = event_factory(event, family, namespace[poster])
