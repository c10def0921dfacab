"""A hash of what a graph means, the same in every process."""

from collections.abc import Callable
from dataclasses import fields
from enum import Enum
from hashlib import blake2b
from operator import attrgetter
from typing import Any

from tickwise.catalog.specs import BlockSpec, Callback, Logic, Requirement
from tickwise.compiler.tables import LayerTable, StateRow, Tables, TransitionRow, Variable

# Ids stand for names. Logic counts by its name and signature, whatever its body and its place.
# `forgets` follows from the rest.
_NO_MEANING: dict[type, frozenset[str]] = {
    Tables: frozenset({"name"}),
    LayerTable: frozenset({"name"}),
    StateRow: frozenset({"name", "path"}),
    TransitionRow: frozenset({"label", "forgets"}),
    Variable: frozenset({"producers", "aliases", "states_reduce"}),
    Logic: frozenset({"target", "config", "config_groups", "aliases", "doc", "file", "line"}),
    Callback: frozenset({"function", "is_method", "reads_seconds", "gives_number"}),
    Requirement: frozenset({"name", "keyword_only"}),
    BlockSpec: frozenset({"cls"}),
}
_PLAIN = frozenset({type(None), bool, int, float, str})


def fingerprint_of(tables: Tables | tuple[object, ...]) -> str:
    """32 hex digits, for a whole graph or for some of its parts."""
    return _hash(_Flattener().flatten(tables))


def _hash(plain: object) -> str:
    return blake2b(ascii(plain).encode(), digest_size=16).hexdigest()


class _Flattener:
    """Turns tables into nested lists of plain values."""

    def __init__(self) -> None:
        self._getters: dict[type, Callable[[Any], Any]] = {}
        # Many rows share a piece of logic or a block, so each is hashed once.
        self._hashes: dict[int, str] = {}

    def flatten(self, value: Any) -> Any:
        kind = type(value)
        if kind is tuple:
            return [item if type(item) in _PLAIN else self.flatten(item) for item in value]
        if kind in _PLAIN:
            return value
        if kind is Logic or kind is BlockSpec:
            return self._shared(value)
        if isinstance(value, Enum):
            return value.value
        if isinstance(value, type):
            assert issubclass(value, Enum)
            return [[name, member.value] for name, member in value.__members__.items()]
        return self._record(value)

    def _record(self, value: Any) -> Any:
        kind = type(value)
        if kind not in self._getters:
            skipped = _NO_MEANING.get(kind, ())
            names = (
                each.name for each in fields(kind) if each.compare and each.name not in skipped
            )
            self._getters[kind] = attrgetter("__class__.__name__", *names)
        return self.flatten(self._getters[kind](value))

    def _shared(self, value: Logic | BlockSpec) -> str:
        if id(value) not in self._hashes:
            self._hashes[id(value)] = _hash(self._record(value))
        return self._hashes[id(value)]
