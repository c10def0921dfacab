"""Hashes of what logic means, the same in every process for the same code."""

import dataclasses
import hashlib
import re
import sys
from collections.abc import Iterable, Iterator
from enum import Enum
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any, cast

import numpy as np

from tickwise.catalog.blocks import block_spec, is_block
from tickwise.catalog.reach import CONTAINERS, PLAIN_TYPES, Reach, Reached, is_library, stable_key
from tickwise.catalog.specs import BlockSpec, Callback, Logic, Requirement
from tickwise.data.blocks import Block
from tickwise.data.diagnostics import CompileError

# Where logic stands, and what it says about itself, changes nothing that it does.
_NO_MEANING = frozenset(
    {"target", "function", "cls", "doc", "file", "line", "never_paused", "pause_problems", "script"}
)
_SPECS = (Logic, Callback, Requirement, BlockSpec)
_ADDRESS = re.compile(r" at 0x[0-9A-Fa-f]+")


def logic_digest(logic: Logic) -> str:
    """A hash of a piece of logic: its spec, its bytecode and the values of all that it reaches.

    It is worked out afresh, so it follows a constant that has been changed since the last call.
    For per-actor and batch operators, which are never compiled, it covers no container's data.
    """
    reach = Reach.of(logic, with_data=logic.is_fused)
    return hash_texts([sys.implementation.cache_tag, describe_spec(logic), *_steps(reach.found)])


def hash_texts(texts: Iterable[str]) -> str:
    digest = hashlib.blake2b(digest_size=16)
    for text in texts:
        digest.update(f"{len(text)}:{text}".encode(errors="surrogatepass"))
    return digest.hexdigest()


def describe_spec(spec: Any) -> str:
    """A spec, or any part of one, as text that has no addresses in it."""
    if isinstance(spec, tuple):
        return f"({','.join(describe_spec(item) for item in spec)})"
    if dataclasses.is_dataclass(spec) and not isinstance(spec, type):
        skipped = _NO_MEANING if isinstance(spec, _SPECS) else ()
        names = [field.name for field in dataclasses.fields(spec) if field.name not in skipped]
        return describe_spec(tuple(getattr(spec, name) for name in names))
    return _describe(spec)


def _steps(found: list[Reached]) -> Iterator[str]:
    """Each step, with the step that led to it. A value that was seen before is referred to."""
    numbers = {id(step): number for number, step in enumerate(found)}
    first_seen: dict[int, int] = {}
    for number, step in enumerate(found):
        is_shared = not isinstance(step.value, (*PLAIN_TYPES, tuple, frozenset, np.generic))
        first = first_seen.setdefault(id(step.value), number) if is_shared else number
        value = _describe(step.value) if first == number else f"as {first}"
        yield f"{numbers.get(id(step.parent))} {step.name} = {value}"


def _describe(value: Any) -> str:
    """A value itself, leaving out whatever the walk goes on to find in it."""
    kind = type(value)
    if kind is int:
        return hex(value)
    if kind in PLAIN_TYPES or isinstance(value, bytes):
        return repr(value)
    if isinstance(value, FunctionType) and not is_library(value.__globals__.get("__name__")):
        return code_digest(value.__code__)
    if isinstance(value, type):
        return _describe_class(value)
    if isinstance(value, ModuleType):
        return f"module {value.__name__}"
    if isinstance(value, FunctionType | BuiltinFunctionType | np.ufunc):
        return f"{getattr(value, '__module__', '')}.{value.__name__}"
    if isinstance(value, np.ndarray | np.generic):
        data = _ADDRESS.sub("", repr(value.tolist())) if value.dtype.hasobject else value.tobytes()
        digest = hashlib.blake2b(data.encode() if isinstance(data, str) else data).hexdigest()
        order = value.flags.c_contiguous, value.flags.f_contiguous
        return f"{kind.__name__} {value.dtype.descr} {value.shape} {order} {digest}"
    if isinstance(value, Enum):
        return f"{kind.__name__}.{value._name_}"
    for scalar in (int, float, str):
        if isinstance(value, scalar):
            return f"{kind.__name__} {scalar.__repr__(value)}"
    if isinstance(value, CONTAINERS) or not is_library(kind.__module__):
        return kind.__name__
    if hasattr(value, "py_func"):
        return f"jitted {sorted(map(repr, getattr(value, 'targetoptions', {}).items()))}"
    if callable(value) and hasattr(value, "__name__"):
        return f"{kind.__name__} {value.__name__}"
    if kind.__name__.endswith("Namespace") or kind.__name__ == "partial":
        return kind.__name__
    return _ADDRESS.sub("", repr(value))


def _describe_class(cls: type) -> str:
    if issubclass(cls, Enum):
        members = [(name, stable_key(each._value_)) for name, each in cls.__members__.items()]
        return f"enum {cls.__name__} {issubclass(cls, int)} {members}"
    if is_block(cls):
        constants = sorted(
            (name, stable_key(getattr(cls, name))) for name in dir(cls) if not name.startswith("_")
        )
        try:
            return f"block {describe_spec(block_spec(cast('type[Block]', cls)))} {constants}"
        except CompileError:
            return f"broken block {cls.__name__}"
    module = cls.__module__ if is_library(cls.__module__) else ""
    shape = getattr(cls, "_fields", ()), getattr(cls, "_field_defaults", {}).items()
    return f"class {module}.{cls.__name__} {stable_key((tuple(shape[0]), tuple(shape[1])))}"


def code_digest(code: CodeType) -> str:
    """A hash of what `code` does, whichever file and line it stands at."""
    constants = [
        code_digest(constant) if isinstance(constant, CodeType) else stable_key(constant)
        for constant in code.co_consts
    ]
    counts = code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount
    names = code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
    return hash_texts(
        [code.co_code.hex(), code.co_exceptiontable.hex(), repr((counts, names)), *constants]
    )
