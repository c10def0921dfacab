"""What stands for a Python value while a step is followed. None is one that cannot be used."""

from collections.abc import Callable, Iterable, Mapping
from enum import Enum
from typing import Any, NamedTuple

from tickwise.backends.numpy.vectorising.dataflow import Node


class NoColumnError(Exception):
    """The rows on the present path cannot go on by columns."""


class Kind(Enum):
    WHOLE = "an int or a bool"
    FLOAT = "a float"
    MIXED = "a float in some rows and a small int in others, held as a float"
    RESULT = "a tw.Result or None, held as its code"


class Number(NamedTuple):
    """A whole number is no further than `most` from 0. Where it has `wrapped`, `node` has only
    its low 64 bits, which is enough for a sum that is stored or masked.
    """

    node: Node
    kind: Kind
    most: int = 0
    wrapped: Node | None = None


class Compound(NamedTuple):
    """A tuple, a vector, a config or an event. A plain tuple's parts go by their places."""

    cls: type
    parts: Mapping[Any, Any]


class Method(NamedTuple):
    """A Python function that has been looked up on a view or a compound."""

    function: Callable[..., Any]
    owner: object


def sequence(cls: type, parts: Iterable[object]) -> Compound:
    """A tuple or a vector."""
    given = list(parts)
    names = getattr(cls, "_fields", range(len(given)))
    if len(names) != len(given):
        raise NoColumnError
    return Compound(cls, dict(zip(names, given, strict=True)))


def items_of(value: object, count: int | None = None) -> list[Any]:
    """Those of a tuple or a vector, which must have `count` of them if that is given."""
    is_sequence = isinstance(value, Compound) and issubclass(value.cls, tuple)
    if not (isinstance(value, Compound) and is_sequence and count in (None, len(value.parts))):
        raise NoColumnError
    return list(value.parts.values())
