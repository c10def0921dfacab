"""Text in native code. A field's text is its code, and a string becomes one where the two meet."""

import operator
from collections.abc import Callable
from functools import partial
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import lower_cast

from tickwise.backends.native import sequences
from tickwise.backends.native.kinds import STRINGS, CodeType
from tickwise.backends.native.numbers import WHOLE, Code, Exact
from tickwise.data.texts import FACTOR, SEED, TAG, TAG_SHIFT, code_of


def has_code(kind: Any) -> bool:
    return any(map(has_code, kind)) if isinstance(kind, types.BaseTuple) else type(kind) is CodeType


def code_in(code: Code, kind: Any, value: Any) -> Any:
    """As `data.texts.code_of`. LLVM works it out in advance for a constant."""
    builder = code.builder
    if isinstance(kind, CodeType):
        return value
    if isinstance(kind, types.StringLiteral):
        return WHOLE(code_of(kind.literal_value))
    text = code.context.make_helper(builder, kind, value)
    bits = cgutils.alloca_once(builder, WHOLE)
    builder.store(WHOLE(SEED), bits)
    # A string has 1, 2 or 4 bytes for each character.
    for width in (1, 2, 4):
        with builder.if_then(code.compare("==", text.kind, width)):
            characters = builder.bitcast(text.data, ir.IntType(8 * width).as_pointer())
            with cgutils.for_range(builder, text.length) as loop:
                character = builder.zext(builder.load(builder.gep(characters, [loop.index])), WHOLE)
                mixed = builder.mul(builder.xor(builder.load(bits), character), WHOLE(FACTOR))
                builder.store(builder.xor(mixed, builder.lshr(mixed, WHOLE(32))), bits)
    low = builder.and_(builder.load(bits), WHOLE((1 << TAG_SHIFT) - 1))
    tagged = builder.or_(low, WHOLE(TAG << TAG_SHIFT))
    return builder.select(code.compare("==", text.length, 0), WHOLE(0), tagged)


def _to_code(context: Any, builder: Any, given: Any, wanted: CodeType, value: Any) -> Any:
    """Gives up on a string that is none of the step's constants, which logic must have built."""
    code = Code(context, builder)
    found = code_in(code, given, value)
    known, unknown = (builder.append_basic_block(name) for name in ("known", "unknown"))
    switch = builder.switch(found, unknown)
    for constant in wanted.family.texts:
        switch.add_case(WHOLE(constant), known)
    builder.position_at_end(unknown)
    code.give_up(cgutils.true_bit)
    builder.branch(known)
    builder.position_at_end(known)
    return found


def _numbered(kind: Any) -> Any:
    """The type with a whole number in the place of each text."""
    if isinstance(kind, types.BaseTuple):
        return types.Tuple(list(map(_numbered, kind)))
    return types.int64 if isinstance(kind, (CodeType, *STRINGS)) else kind


def _as_numbers(code: Code, kind: Any, value: Any) -> Any:
    if isinstance(kind, types.BaseTuple):
        items = cgutils.unpack_tuple(code.builder, value, len(kind))
        parts = list(map(partial(_as_numbers, code), kind, items))
        return code.context.make_tuple(code.builder, _numbered(kind), parts)
    return code_in(code, kind, value) if isinstance(kind, (CodeType, *STRINGS)) else value


def _texts_in(kind: Any) -> Any:
    is_tuple = isinstance(kind, types.BaseTuple)
    return list(map(_texts_in, kind)) if is_tuple else isinstance(kind, (CodeType, *STRINGS))


def _comparison(function: Any, left: Any, right: Any) -> Exact | None:
    """Of two texts, or of two records or tuples that have texts in the same places."""
    has_text = has_code(left) or has_code(right)
    if not (has_text or isinstance(left, types.BaseNamedTuple)):
        return None
    sides = types.Tuple([left]), types.Tuple([right])
    numeric = sequences.RULES[function](*map(_numbered, sides))
    if numeric is None or _texts_in(left) != _texts_in(right):
        return None

    def emit(code: Code, *values: Any) -> Any:
        tuples = map(
            partial(code.context.make_tuple, code.builder), sides, zip(values, strict=True)
        )
        return numeric.emit(code, *map(partial(_as_numbers, code), sides, tuples))

    return Exact(types.boolean, (left, right), emit)


def _truth(symbol: str, kind: Any) -> Exact | None:
    made = Exact(types.boolean, (kind,), lambda code, value: code.compare(symbol, value, 0))
    return made if isinstance(kind, CodeType) else None


RULES: dict[Any, Callable[..., Any]] = {
    **{function: partial(_comparison, function) for function in (operator.eq, operator.ne)},
    bool: partial(_truth, "!="),
    operator.not_: partial(_truth, "=="),
}
for _string in STRINGS:
    lower_cast(_string, CodeType)(_to_code)
