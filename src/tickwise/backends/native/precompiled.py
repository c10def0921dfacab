"""Compiles an operator's `Precompiled` function once, for the steps of all graphs to call."""

import bisect
import math
import typing
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any, NoReturn

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering
from numba.extending import intrinsic
from numpy.typing import NDArray

from tickwise.backends.native import maths, structs
from tickwise.backends.native.kernels import own_kernel
from tickwise.backends.native.libraries import KernelLibrary, PieceLibrary
from tickwise.catalog.digest import code_digest, hash_texts
from tickwise.catalog.precompiled import Precompiled


def load(precompiled: Precompiled) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
    """A worker's handle for `call_precompiled`, and the copy of the data that it points at."""
    words = structs.pack(precompiled.data, precompiled.room)
    return np.array([_address_of(precompiled.function), words.ctypes.data], np.int64), words


@cache
def _address_of(function: FunctionType) -> int:
    functions, described = _reached(function)
    tag = hash_texts(described)
    hints = typing.get_type_hints(function, include_extras=True)
    arguments = tuple(structs.type_of(hint) for name, hint in hints.items() if name != "return")

    def point(typing: Any) -> Any:
        compiled = _dispatchers(functions, tag)[function]
        compiled.compile(types.int64(*arguments))
        result = compiled.overloads[arguments]

        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            context.add_linking_libs([result.library])
            declared = context.declare_function(builder.module, result.fndesc)
            return builder.ptrtoint(declared, ir.IntType(64))

        return types.int64(), lower

    pointer = intrinsic(point)

    def address() -> Any:
        return pointer()

    address.__name__ = address.__qualname__ = f"{function.__name__}_{tag}"
    found: int = own_kernel(address, (), pipeline_class=_Pipeline)()
    return found


def _reached(entry: FunctionType) -> tuple[list[FunctionType], list[str]]:
    """All that it may call, and texts that change whenever the machine code would."""
    functions, described = [entry], []
    for function in functions:
        described += [function.__name__, code_digest(function.__code__)]
        names = () if _gives_up(function) else function.__code__.co_names
        for value in map(function.__globals__.get, names):
            if isinstance(value, FunctionType) and value not in functions:
                functions.append(value)
            elif isinstance(value, int | float | tuple):
                described.append(repr(value))
    kinds = [structs.type_of(hint) for hint in typing.get_type_hints(entry).values()]
    return functions, [
        *described,
        *map(str, entry.__annotations__.values()),
        *structs.shapes(kinds),
    ]


def _gives_up(function: FunctionType) -> bool:
    return function.__annotations__.get("return") is NoReturn


def _dispatchers(functions: list[FunctionType], tag: str) -> dict[Any, Any]:
    """Copies of the functions, which call each other and our versions of the built-in ones."""
    made: dict[Any, Any] = {
        old: _jit(new, tag, dict(new.__globals__)) for old, new in _OURS.items()
    }
    spaces: dict[FunctionType, dict[str, Any]] = {function: {} for function in functions}
    for function, space in spaces.items():
        made[function] = _jit(_give_up if _gives_up(function) else function, tag, space)
    for function, space in spaces.items():
        known = {"min": min, "max": max, **function.__globals__}
        used = {name: known[name] for name in function.__code__.co_names if name in known}
        space |= {name: made.get(v, v) if callable(v) else v for name, v in used.items()}
    return made


def _jit(function: Any, tag: str, space: dict[str, Any]) -> Any:
    space["__name__"] = __name__
    copy = FunctionType(function.__code__, space, function.__name__)
    # LLVM links by name, and cached code of another version may be loaded in this process.
    copy.__qualname__ = f"{function.__name__}_{tag}"
    return njit(copy, **_OPTIONS)


class _Lower(NativeLowering):  # type: ignore[misc]
    _name = "tickwise_lower_precompiled"

    def run_pass(self, state: Any) -> Any:
        library = PieceLibrary if state.flags.no_cpython_wrapper else KernelLibrary
        state.library = library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        return super().run_pass(state)


register_pass(mutates_CFG=True, analysis_only=False)(_Lower)


class _Pipeline(CompilerBase):  # type: ignore[misc]
    """Numba's own, except that only the whole becomes machine code."""

    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.passes = [(_Lower if p is NativeLowering else p, name) for p, name in passes.passes]
        passes.finalize()
        return [passes]


_OPTIONS = {
    "pipeline_class": _Pipeline, "_nrt": False, "no_cpython_wrapper": True, "no_cfunc_wrapper": True
}  # fmt: skip


def _give_up(*_: Any) -> None:
    raise ArithmeticError


def _least(first: Any, second: Any) -> Any:
    return second if second < first else first


def _greatest(first: Any, second: Any) -> Any:
    return second if second > first else first


def _bisect_right(items: Any, value: float) -> int:
    above = 0
    while above < len(items) and not value < items[above]:
        above += 1
    return above


def _floor(value: float) -> Any:
    if not math.isfinite(value):
        raise ArithmeticError
    return np.floor(value)


def _ceil(value: float) -> Any:
    if not math.isfinite(value):
        raise ArithmeticError
    return np.ceil(value)


_length = njit(maths.length, **_OPTIONS)


def _hypot(x: float, y: float) -> Any:
    return _length((x, y))


# Numba lacks these, or its own differ from CPython's: in the last bit, in the sign of 0, or
# beyond 64 bits.
_OURS: dict[Any, Callable[..., Any]] = {
    min: _least, max: _greatest, math.floor: _floor, math.ceil: _ceil, math.hypot: _hypot,
    bisect.bisect_right: _bisect_right,
}  # fmt: skip
