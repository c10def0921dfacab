"""The values to try for one input: one from each range that its readers can tell apart."""

import math
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise, product
from types import CodeType
from typing import Any, NamedTuple

import numpy as np

from tickwise.catalog.reach import Reach
from tickwise.compiler.terms import Use
from tickwise.data.fields import FLOAT, FieldType, Value
from tickwise.data.packed import TEXT, VEC2, VEC3, RecordType
from tickwise.exploration.question import Interval
from tickwise.exploration.reads import TESTS, Reading

# A range of whole numbers up to this long is tried whole, if its readers leave no shorter way.
_MOST_WHOLE = 1024
_MOST_GUESSES = 6
_FAR = (1, -1, 100, -100)


class Values(NamedTuple):
    """As they are stored, the default first. `is_all` says that no other can act differently."""

    tried: Sequence[Value]
    is_all: bool = True


def values_for(
    kind: FieldType, default: Value, reading: Reading, stated: Interval | tuple[Value, ...] | None
) -> Values:
    if stated is not None and not isinstance(stated, Interval):
        return Values(sorted(stated, key=lambda value: value != default))
    if kind.length is not None:
        return Values([default], is_all=False)
    if kind == TEXT:
        return _texts(default, reading)
    if kind in (VEC2, VEC3):
        assert isinstance(kind, RecordType)
        return _vectors(kind, default, reading)
    if kind.is_packed:
        return Values([default], is_all=False)
    return _numbers(kind, default, reading, stated)


def _texts(default: Value, reading: Reading) -> Values:
    named = sorted({text for _, text in reading.tests} | set(_guesses(reading.logic, str)))
    other = "?" * (1 + max(map(len, named), default=0))
    tried = [
        default,
        *map(TEXT.coerce, named),
        *[TEXT.coerce(other)] * (TEXT.present(default) in named),
    ]
    return Values(list(dict.fromkeys(tried)), not reading.loose)


def _vectors(kind: RecordType, default: Value, reading: Reading) -> Values:
    start, axes = kind.present(default), []
    for member, first in zip(kind.members, start, strict=True):
        own = reading.members.get(member.name, Reading())
        whole = Reading(own.tests, loose=own.loose + reading.loose, hints=reading.hints)
        axes.append(_numbers(FLOAT, first, whole, None))
    tried = [kind.coerce(each) for each in product(*(axis.tried for axis in axes))]
    return Values(tried, all(axis.is_all for axis in axes))


def _numbers(kind: FieldType, default: Any, reading: Reading, stated: Interval | None) -> Values:
    low, high = stated or _limits(kind)
    everything: Iterable[Any] | None = None
    if kind.is_bool or kind.enum:
        everything = [int(member) for member in kind.enum] if kind.enum else [False, True]
    elif low == high or (reading.loose and not kind.is_float and high - low < _MOST_WHOLE):
        everything = [low] if low == high else range(low, high + 1)
    cuts = sorted({cut for _, cut in reading.tests})
    wanted = [default, *(everything or _around(kind, cuts)), *(stated or ())]
    if everything is None and reading.loose:
        guesses = _guesses(reading.logic, int | float)
        wanted = [default, *_told_apart(_within(kind, wanted, low, high), reading)]
        wanted += [0, 1, -1, *(each + step for each in guesses for step in (-1, 1))]
        # Arithmetic mostly keeps a number's order, so far on either side the answer differs.
        wanted += (max(1, *map(abs, reading.hints)) * far for far in _FAR if reading.hints)
        wanted += [low, (low + high) / 2, high] if stated else []
    found = _within(kind, wanted, low, high)
    if reading.loose:
        return Values(found, everything is not None)
    return Values(_told_apart(found, reading))


def _limits(kind: FieldType) -> tuple[Any, Any]:
    if kind.is_bool:
        return False, True
    if kind.is_float:
        return float(np.finfo(kind.dtype).min), float(np.finfo(kind.dtype).max)
    return 0 if kind.is_actor else int(np.iinfo(kind.dtype).min), int(np.iinfo(kind.dtype).max)


def _around(kind: FieldType, cuts: Sequence[Any]) -> Iterator[Any]:
    """The boundaries, then round numbers beside them, and last their nearest neighbours."""
    yield from cuts
    yield from (math.floor(cut) + step for cut in cuts for step in (-1, 0, 1))
    if kind.is_float:
        yield from (one / 2 + other / 2 for one, other in pairwise(cuts))
        ends = kind.dtype.type(-math.inf), kind.dtype.type(math.inf)
        with np.errstate(over="ignore"):
            yield from [np.nextafter(kind.dtype.type(c), end).item() for c in cuts for end in ends]


def _within(kind: FieldType, values: Iterable[Any], low: Any, high: Any) -> list[Any]:
    """As the field would hold them, each once."""
    return list(dict.fromkeys(kind.dtype.type(v).item() for v in values if low <= v <= high))


def _told_apart(values: Iterable[Any], reading: Reading) -> list[Any]:
    tests, first = list(reading.tests), dict[tuple[bool, ...], Any]()
    for value in values:
        first.setdefault(tuple(TESTS[sign](value, cut) for sign, cut in tests), value)
    return list(first.values())


def _guesses(uses: Iterable[Use], kind: Any) -> list[Any]:
    """Constants in the logic that reads an input, with which it may compare that."""
    found: list[Any] = []
    for use in uses:
        found += (value for _, value in use.config)
        for step in Reach.of(use.logic).found:
            code = getattr(step.value, "__code__", None)
            found += _constants(code) if isinstance(code, CodeType) else [step.value]
    plain = (each for each in found if isinstance(each, kind) and not isinstance(each, bool))
    if kind is str:
        return list(dict.fromkeys(each for each in plain if each.isidentifier()))[:_MOST_GUESSES]
    return list(dict.fromkeys(each for each in plain if 1 < abs(each) < 1e5))[:_MOST_GUESSES]


def _constants(code: CodeType) -> Iterator[Any]:
    for each in code.co_consts:
        yield from _constants(each) if isinstance(each, CodeType) else [each]
