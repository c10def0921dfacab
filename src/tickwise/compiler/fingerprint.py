"""A hash of what a graph means, the same in every process."""

from collections.abc import Callable
from dataclasses import fields
from enum import Enum
from functools import cache
from hashlib import blake2b
from operator import attrgetter
from typing import Any

from tickwise.catalog.specs import BlockSpec, Callback, Logic, Requirement
from tickwise.compiler.tables import LayerTable, StateRow, Tables, TransitionRow, Variable
from tickwise.data.packed import RecordType

# Ids stand for names. Logic counts by its name and signature, whatever its body and its place.
# `forgets` follows from the rest.
_NO_MEANING: dict[type, frozenset[str]] = {
    Tables: frozenset({"name"}),
    LayerTable: frozenset({"name"}),
    StateRow: frozenset({"name", "path", "tags", "description"}),
    TransitionRow: frozenset({"label", "forgets"}),
    Variable: frozenset({"producers", "aliases", "states_reduce"}),
    Logic: frozenset({"target", "config", "config_groups", "aliases", "doc", "file", "line"}),
    Callback: frozenset(
        {"function", "is_method", "reads_seconds", "gives_number", "searches", "spawns", "despawns"}
    ),
    Requirement: frozenset({"name", "keyword_only"}),
    BlockSpec: frozenset({"cls"}),
    RecordType: frozenset({"cls"}),
}
# Fields that count only where they differ from their defaults, so that adding one here changes
# the fingerprint of no graph that does without it.
_IF_SET: dict[type, frozenset[str]] = {
    BlockSpec: frozenset({"position", "wrap", "ties", "is_on_actors", "grid", "cell"}),
    StateRow: frozenset(
        {"on_pause", "on_resume", "cooldown", "enabled", "repeat", "retry", "reselect"}
        | {"parallel", "history", "final", "defer", "initials", "on_initial"}
    ),
    TransitionRow: frozenset(
        {"stack", "held_for", "buffer", "carry", "implied", "turn", "targets", "internal", "events"}
    ),
    LayerTable: frozenset({"initials", "events", "signals", "on_update"}),
}
_PLAIN = frozenset({type(None), bool, int, float, str})


def fingerprint_of(tables: Tables | tuple[object, ...]) -> str:
    """32 hex digits, for a whole graph or for some of its parts."""
    # Many rows share a piece of logic or a block, so each is hashed once.
    hashes: dict[int, str] = {}

    def flatten(value: Any) -> Any:
        """`value` as nested lists of plain values."""
        kind: type = type(value)
        if isinstance(value, bytes):
            return value.hex()
        if isinstance(value, tuple):
            return [item if type(item) in _PLAIN else flatten(item) for item in value]
        if kind in _PLAIN:
            return value
        if kind is Logic or kind is BlockSpec:
            if id(value) not in hashes:
                hashes[id(value)] = _hash(flatten(_meaning(kind)(value)))
            return hashes[id(value)]
        if isinstance(value, Enum):
            return value.value
        if isinstance(value, type):
            assert issubclass(value, Enum)
            return [[name, member.value] for name, member in value.__members__.items()]
        return flatten(_meaning(kind)(value))

    return _hash(flatten(tables))


def _hash(plain: object) -> str:
    return blake2b(ascii(plain).encode(), digest_size=16).hexdigest()


@cache
def _meaning(kind: Any) -> Callable[[Any], Any]:
    """Gets the name of a record's class, and those of its fields that count."""
    optional = [each for each in fields(kind) if each.name in _IF_SET.get(kind, ())]
    skipped = {*_NO_MEANING.get(kind, ()), *(each.name for each in optional)}
    names = (each.name for each in fields(kind) if each.compare and each.name not in skipped)
    usual = attrgetter("__class__.__name__", *names)

    def with_optional(record: Any) -> Any:
        given = ((each.name, getattr(record, each.name), each.default) for each in optional)
        return (*usual(record), *((name, it) for name, it, default in given if it != default))

    return with_optional if optional else usual
