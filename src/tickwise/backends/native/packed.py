"""Loads and stores of text, records and the items of lists, as `backends/cpython/packed.py` does.

A store that CPython would refuse gives up, so that CPython reports it.
"""

import operator
from functools import partial
from typing import Any

import numpy as np
from numba import types
from numba.core import cgutils

from tickwise.backends.native.kinds import (
    STRINGS,
    CodeType,
    Family,
    LanesType,
    stored,
    value_type,
    widened,
)
from tickwise.backends.native.numbers import WHOLE, Code, classes_of, is_float, outcome, present
from tickwise.data.fields import FieldType
from tickwise.data.packed import RecordType, TextType

_SEQUENCES = (LanesType, types.List, types.Array)
# From here on, a float rounds to infinity as a float32.
_BEYOND_FLOAT32 = 2.0**128 - 2.0**103


def load(code: Code, kind: FieldType, family: Family, address: Any) -> Any:
    context, builder = code.context, code.builder
    if isinstance(kind, RecordType):
        places = _places(code, kind, address)
        items = [load(code, part, family, at) for part, at in zip(kind.parts, places, strict=True)]
        return context.make_tuple(builder, value_type(kind, family), items)
    if kind.is_packed:
        return builder.load(builder.bitcast(address, WHOLE.as_pointer()))
    return load_number(code, kind, address)


def load_number(code: Code, kind: FieldType, address: Any) -> Any:
    if kind.is_bool:
        return code.compare("!=", code.builder.load(address), 0)
    value = code.context.unpack_value(code.builder, stored(kind), _pointer(code, kind, address))
    return code.cast(value, stored(kind), widened(kind))


def converted(code: Code, kind: FieldType, family: Family, given: Any, value: Any) -> Any:
    """`value`, of the type `given`, as one element of `kind` reads."""
    wanted = value_type(kind, family)
    value, given = code.cast(value, given, present(given)), present(given)
    if isinstance(kind, RecordType):
        if items := _items(code, given, value, len(kind.parts)):
            pairs = zip(kind.parts, items, strict=True)
            parts = [converted(code, part, family, *item) for part, item in pairs]
            return code.context.make_tuple(code.builder, wanted, parts)
    elif isinstance(kind, TextType):
        if isinstance(given, (CodeType, *STRINGS)):
            return code.cast(value, given, wanted)
    elif classes_of(given):
        return _number(code, kind, given, value)
    code.give_up(cgutils.true_bit)
    return code.context.get_constant_null(wanted)


def store(code: Code, kind: FieldType, address: Any, value: Any) -> None:
    """Takes what `converted` gave. A record's padding becomes zero."""
    builder = code.builder
    if isinstance(kind, RecordType):
        if sum(part.size for part in kind.parts) < kind.size:
            cgutils.memset(builder, address, WHOLE(kind.size), 0)
        items = cgutils.unpack_tuple(builder, value, len(kind.parts))
        for part, at, item in zip(kind.parts, _places(code, kind, address), items, strict=True):
            store(code, part, at, item)
    elif kind.is_packed:
        builder.store(value, builder.bitcast(address, WHOLE.as_pointer()))
    else:
        narrow = code.cast(value, widened(kind), stored(kind))
        code.context.pack_value(builder, stored(kind), narrow, _pointer(code, kind, address))


def _places(code: Code, kind: RecordType, address: Any) -> list[Any]:
    return [code.builder.gep(address, [WHOLE(at)], inbounds=True) for at in kind.offsets]


def _pointer(code: Code, kind: FieldType, address: Any) -> Any:
    return code.builder.bitcast(address, code.context.get_data_type(stored(kind)).as_pointer())


def _items(code: Code, given: Any, value: Any, count: int) -> list[tuple[Any, Any]]:
    """The type and the value of each item of a sequence. None, unless it may have `count`."""
    if isinstance(given, types.BaseTuple):
        items = cgutils.unpack_tuple(code.builder, value, len(given))
        return list(zip(given, items, strict=True)) if len(given) == count else []
    if not isinstance(given, _SEQUENCES) or getattr(given, "ndim", 1) != 1:
        return []
    code.give_up(code.compare("!=", code.numba(len, types.int64(given), value), count))
    item = given.iterator_type.yield_type
    get = partial(code.numba, operator.getitem, item(given, types.int64), value)
    return [(item, get(WHOLE(place))) for place in range(count)]


def _number(code: Code, kind: FieldType, given: Any, value: Any) -> Any:
    number = code.read(given, value)
    if kind.is_bool:
        return code.compare("!=", number.value, 0)
    if kind.is_float:
        real = code.as_float(number)
        if kind.scalar == "float32":
            code.give_up(code.is_beyond(real, _BEYOND_FLOAT32))
        return real
    for when in code.cases(lambda cls: not outcome(operator.index, cls), number):
        code.give_up(when)
    has_float = any(map(is_float, number.classes))
    whole = code.builder.fptosi(number.value, WHOLE) if has_float else number.value
    if kind.enum:
        code.require_member(kind.enum, whole)
    limits = np.iinfo(kind.dtype)
    code.give_up(code.compare("<", whole, limits.min))
    code.give_up(code.compare(">", whole, limits.max))
    return whole
