"""Compiled kernels on disk, named by a digest of all that went into them."""

import contextlib
import os
import pickle
import pkgutil
import platform
import sys
from collections.abc import Iterator
from functools import cache, partial
from hashlib import blake2b
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

import llvmlite
import numba
import numpy as np
from llvmlite.binding import address_of_symbol
from numba.core import config, serialize
from numba.core.caching import CompileResultCacheImpl
from numba.core.registry import cpu_target
from numba.core.runtime import rtsys

from tickwise.backends.native.libraries import undefined_symbols
from tickwise.backends.step import Step
from tickwise.catalog.digest import code_digest, describe_spec, hash_texts, logic_digest
from tickwise.codegen.views import Slot, Span, View
from tickwise.data.diagnostics import Diagnostic
from tickwise.data.files import write_atomically

_DIGEST_SIZE = 20
_MOST_FILES = 512
_DRAFTS = f".{'[0-9a-f]' * 2 * _DIGEST_SIZE}.*.tmp"
# The packages whose code, beside the user's, decides what a kernel does.
_OUR_PACKAGES = ("data", "layout", "codegen", "backends")


class Compiled(NamedTuple):
    kernels: dict[str, Any]
    warnings: tuple[Diagnostic, ...]


class _Codec(CompileResultCacheImpl):  # type: ignore[misc]
    """Numba's serialising of compiled code, without its search for a function's source file."""

    def __init__(self) -> None:
        pass


def digest_of(step: Step) -> str:
    """Covers the generated source, the layout, the user's code and all it reaches, and ours."""
    parts = [
        _our_code(),
        _toolchain(),
        step.source,
        step.tables,
        step.texts,
        [
            (name, type(v).__qualname__, v, getattr(v, "value", 0))
            for name, v in step.constants.items()
        ],
        [(name, fields) for name, (_, fields) in step.bundles.items()],
        [(name, function.__qualname__) for name, function in step.callbacks.items()],
        [(event.name, event.fields, name) for event, name in step.posters.items()],
        step.layout.messages.spawns,
        [logic_digest(logic) for logic in step.logic],
        step.workspace.record.size,
        list(_shape(step.workspace.work)),
    ]
    return blake2b(repr(parts).encode(), digest_size=_DIGEST_SIZE).hexdigest()


def digest_of_ours(name: str) -> str:
    """For a kernel that has none of the user's code in it."""
    parts = repr([_our_code(), _toolchain(), name]).encode()
    return blake2b(parts, digest_size=_DIGEST_SIZE).hexdigest()


def load(digest: str) -> Compiled | None:
    """The kernels stored under `digest`, or None if they are missing or damaged."""
    path = _folder() / f"{digest}.kernel"
    try:
        stored = path.read_bytes()
    except OSError:
        return None
    seal, payload = stored[:_DIGEST_SIZE], stored[_DIGEST_SIZE:]
    if seal != _seal(digest, payload):
        return None
    with contextlib.suppress(OSError):
        os.utime(path)
    context = cpu_target.target_context
    parts, warnings, symbols = pickle.loads(payload)
    # Setting up all of Numba takes longer than the rest of a load, and few kernels need it.
    for set_up in (partial(rtsys.initialize, context), context.refresh):
        if not all(map(address_of_symbol, symbols)):
            set_up()
    return Compiled({n: _Codec().rebuild(context, p) for n, p in parts.items()}, warnings)


def store(digest: str, compiled: Compiled) -> None:
    """Keep the kernels if that can be done. A full or read-only disk only costs a later compile."""
    kernels, warnings = compiled
    if not _our_code() or any(kernel.library.has_dynamic_globals for kernel in kernels.values()):
        return
    parts = {name: _Codec().reduce(kernel) for name, kernel in kernels.items()}
    symbols = sorted(
        {name for each in kernels.values() for name in undefined_symbols(each.library)}
    )
    payload = serialize.dumps((parts, warnings, symbols))
    with contextlib.suppress(OSError):
        folder = _folder()
        folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        write_atomically(folder / f"{digest}.kernel", _seal(digest, payload) + payload)
        _prune(folder)


def _prune(folder: Path) -> None:
    """Another process may be pruning too, and one that was killed may have left a draft."""
    used = {}
    for path in (*folder.glob("*.kernel"), *folder.glob(_DRAFTS)):
        with contextlib.suppress(OSError):
            used[path] = path.stat().st_mtime
    for path in sorted(used, key=used.__getitem__)[:-_MOST_FILES]:
        with contextlib.suppress(OSError):
            path.unlink()


def _seal(digest: str, payload: bytes) -> bytes:
    return blake2b(digest.encode() + payload, digest_size=_DIGEST_SIZE).digest()


def _folder() -> Path:
    if chosen := os.environ.get("TICKWISE_CACHE_DIR"):
        return Path(chosen)
    base = os.environ.get("LOCALAPPDATA") or os.environ.get("XDG_CACHE_HOME") or "~/.cache"
    return Path(os.path.expanduser(base)) / "tickwise"  # noqa: PTH111 (no home is no error)


@cache
def _our_code() -> str:
    """A hash of our bytecode, since a frozen game has no source. Empty if even that is hidden."""
    digests = {}
    for package in (import_module(f"tickwise.{name}") for name in _OUR_PACKAGES):
        inside = pkgutil.walk_packages(package.__path__, f"{package.__name__}.")
        for name in (package.__name__, *(module.name for module in inside)):
            loader = getattr(find_spec(name), "loader", None)
            code = loader.get_code(name) if loader and hasattr(loader, "get_code") else None
            if code is None:
                return ""
            digests[name] = code_digest(code)
    return hash_texts(map(repr, sorted(digests.items()))) if __name__ in digests else ""


def _toolchain() -> str:
    """The libraries, the processor, and Numba's settings, many of which change the code."""
    config.reload_config()
    settings = {k: v for k, v in vars(config).items() if k.isupper() and "NUM_THREADS" not in k}
    versions = (sys.version, numba.__version__, llvmlite.__version__, np.__version__)
    processor = cpu_target.target_context.codegen().magic_tuple()
    return repr((sorted(settings.items()), versions, platform.machine(), processor))


def _shape(view: View) -> Iterator[object]:
    yield view.area, view.stride, list(view.methods), len(view.members)
    for name, member in view.members.items():
        match member:
            case Slot(cell, writable, rank):
                yield name, cell.offset, cell.type.scalar, cell.type.length, writable
                yield rank and rank.offset, describe_spec(cell.type)
            case Span(_, cell, View() as element):
                yield name, cell.offset, list(_shape(element))
            case Span(_, cell, element, writable):
                yield name, cell.offset, describe_spec(element), writable
            case View():
                yield name, list(_shape(member))
