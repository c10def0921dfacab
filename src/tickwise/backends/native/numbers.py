"""Numbers that keep their Python class in native code.

Numba gives a variable one machine type, so an int that meets a float becomes a float, and a NumPy
scalar looks like any number. CPython's results depend on the class, so `Tagged` keeps it.
"""

import itertools
import operator
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from enum import IntEnum
from functools import cache, partial, reduce
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import from_dtype, typeof, types
from numba.core import cgutils
from numba.core.imputils import lower_cast, lower_constant
from numba.core.typing.templates import Signature
from numba.extending import intrinsic, register_model

from tickwise.backends.native.kinds import BundleType
from tickwise.data.errors import RuleError

DOUBLE, WHOLE, TAG = ir.DoubleType(), ir.IntType(64), ir.IntType(8)
# Every int below this is a float too.
EXACT_AS_FLOAT = 2.0**53
NARROW_INTS = (np.int8, np.int16, np.int32, np.uint8, np.uint16, np.uint32)
_OWN_TYPES = {bool: types.boolean, int: types.int64, float: types.float64} | {
    cls: from_dtype(np.dtype(cls)) for cls in (*NARROW_INTS, np.float32)
}
_CLASS_OF = {kind: cls for cls, kind in _OWN_TYPES.items()}
# The NumPy scalars that share their Numba type with a Python number.
NUMPY_TWINS = {types.boolean: np.bool_, types.int64: np.int64, types.float64: np.float64}

Classes = tuple[type, ...]


class Tagged(types.Type):  # type: ignore[misc]
    """A number of one of `classes`, held as `plain`. If there are several, a tag says which."""

    def __init__(self, classes: Classes) -> None:
        self.classes = classes
        is_bool = set(classes) <= {bool, np.bool_}
        self.plain = types.boolean if is_bool else _wide(classes)
        names = ("np." * issubclass(cls, np.generic) + cls.__name__ for cls in classes)
        super().__init__(" | ".join(names))

    @property
    def key(self) -> object:
        return self.classes


def is_float(cls: type) -> bool:
    return issubclass(cls, float | np.floating)


def _wide(classes: Classes) -> Any:
    return types.float64 if any(map(is_float, classes)) else types.int64


def classes_of(kind: Any) -> Classes:
    """The classes that a value of this Numba type may have in CPython; none if it is no number."""
    if isinstance(kind, Tagged):
        return kind.classes
    if isinstance(kind, types.IntEnumMember):
        return (kind.instance_class,)
    cls = _CLASS_OF.get(types.unliteral(kind))
    return (cls,) if cls else ()


def type_for(classes: Iterable[type]) -> Any:
    first, *rest = ordered = sorted(set(classes), key=lambda c: (c.__module__, c.__qualname__))
    if not rest and issubclass(first, IntEnum):
        return typeof(first).member_type
    return _OWN_TYPES[first] if not rest and first in _OWN_TYPES else Tagged(tuple(ordered))


def _map_parts(kind: Any, function: Callable[..., Any], *others: Any) -> Any:
    """A tuple's type with `function` applied to each item's, or None if it refuses one."""
    parts = [function(*each) for each in zip(kind, *others, strict=True)]
    cls = getattr(kind, "instance_class", None)
    return None if None in parts else types.BaseTuple.from_types(parts, cls)


def plain(kind: Any) -> Any:
    """The type that Numba itself would have given the value."""
    if isinstance(kind, types.Optional):
        return types.Optional(plain(kind.type))
    if isinstance(kind, types.BaseTuple) and any(plain(part) != part for part in kind):
        return _map_parts(kind, plain)
    return kind.plain if isinstance(kind, Tagged) else kind


def with_classes(kind: Any, constant: Any) -> Any:
    """Numba's type of a constant, corrected for the NumPy scalars in it."""
    if isinstance(kind, types.BaseTuple):
        return _map_parts(kind, with_classes, constant)
    is_twin = isinstance(constant, np.generic) and kind in NUMPY_TWINS
    return Tagged((NUMPY_TWINS[kind],)) if is_twin else kind


def unify(typing: Any, first: Any, second: Any) -> Any:
    """The type of a variable that holds either, or None."""
    both = first, second
    if first == second:
        return first
    if classes_of(first) and classes_of(second):
        return type_for(classes_of(first) + classes_of(second))
    if types.none not in both and any(isinstance(kind, types.Optional) for kind in both):
        inner = unify(typing, *map(present, both))
        return None if inner is None else types.Optional(inner)
    if all(isinstance(kind, types.BaseTuple) for kind in both):
        shapes = {(len(kind), getattr(kind, "instance_class", None)) for kind in both}
        return _map_parts(first, partial(unify, typing), second) if len(shapes) == 1 else None
    if all(isinstance(kind, BundleType) for kind in both) and first.members is second.members:
        values = unify(typing, first.values, second.values)
        return None if values is None else first.holding(values)
    return typing.unify_pairs(first, second)


def present(kind: Any) -> Any:
    """The type without None. A cast to it gives up on a None."""
    return kind.type if isinstance(kind, types.Optional) else kind


class _Member(int):
    """Stands for an enum's member, which NumPy promotes differently from an int."""


@cache
def outcome(function: Callable[..., Any], *classes: Any) -> Any:
    """The class of the result in CPython, found by trying it; None if that is an error."""
    samples = [(_Member if issubclass(cls, IntEnum) else cls)(1) for cls in classes]
    with warnings.catch_warnings(action="ignore"), suppress(TypeError):
        cls = type(function(*samples))
        if cls is _Member:
            return int
        if cls in _OWN_TYPES or cls in NUMPY_TWINS.values():
            return cls
    return None


class Number(NamedTuple):
    """A number in LLVM: an i64 or a double, and the place of its class in `classes`."""

    classes: Classes
    value: Any
    tag: Any = TAG(0)


@dataclass(frozen=True)
class Code:
    """Writes LLVM for an operation. With `wraps`, only an int result's low 64 bits matter."""

    context: Any
    builder: Any
    wraps: bool = False

    def give_up(self, *conditions: Any) -> None:
        """If all of these hold, raise, so that CPython takes the row over. The rarest is first."""
        with ExitStack() as nested:
            for condition in conditions:
                nested.enter_context(cgutils.if_unlikely(self.builder, condition))
            self.context.call_conv.return_user_exc(self.builder, RuleError, ())

    def cast(self, value: Any, given: Any, wanted: Any) -> Any:
        return self.context.cast(self.builder, value, given, wanted)

    def numba(self, function: Any, signature: Any, *values: Any) -> Any:
        """Call Numba's own implementation of `function`."""
        if not isinstance(function, str | types.Type):
            typing = self.context.typing_context
            function = typing.resolve_value_type(function)
            signature = function.get_call_type(typing, signature.args, {})
        return self.context.get_function(function, signature)(self.builder, values)

    def read(self, kind: Any, value: Any) -> Number:
        classes, tag = classes_of(kind), TAG(0)
        if len(classes) > 1:
            value, tag = cgutils.unpack_tuple(self.builder, value, 2)
        if not isinstance(kind, types.IntEnumMember):
            value = self.cast(value, types.unliteral(plain(kind)), _wide(classes))
        return Number(classes, value, tag)

    def write(self, number: Number, kind: Any) -> Any:
        """`number` as a value of a type that has room for its classes."""
        classes = classes_of(kind)
        value, tag = self.widen(number, classes)[1:] if len(classes) > 1 else (number.value, None)
        if not isinstance(kind, types.IntEnumMember):
            held = types.float64 if value.type == DOUBLE else types.int64
            value = self.cast(value, held, plain(kind))
        return value if tag is None else cgutils.make_anonymous_struct(self.builder, (value, tag))

    def widen(self, number: Number, classes: Classes) -> Number:
        """The same number, as one of more classes."""
        value = number.value
        if _wide(classes) == types.float64 and value.type != DOUBLE:
            value = self.as_float(number)
            self.give_up(self.is_beyond(value, EXACT_AS_FLOAT))
        return Number(classes, value, self.tag(classes, lambda cls: cls, number))

    def cases(self, test: Callable[..., object], *numbers: Number) -> Iterator[Any]:
        """Yields the condition that the numbers' classes pass `test`, unless they never do."""
        every = list(itertools.product(*(number.classes for number in numbers)))
        passing = [classes for classes in every if test(*classes)]
        if len(passing) == len(every):
            yield cgutils.true_bit
        elif passing:
            yield reduce(self.builder.or_, (self._are(numbers, classes) for classes in passing))

    def tag(self, classes: Classes, result: Callable[..., type], *numbers: Number) -> Any:
        """The place in `classes` of the class that `result` gives for those of the numbers."""
        tag = TAG(0)
        for place, cls in enumerate(classes[1:], 1):
            for when in self.cases(lambda *given, cls=cls: result(*given) is cls, *numbers):
                tag = self.builder.select(when, TAG(place), tag)
        return tag

    def as_float(self, number: Number) -> Any:
        value = number.value
        return value if value.type == DOUBLE else self.builder.sitofp(value, DOUBLE)

    def llvm(self, name: str, value: Any) -> Any:
        """Apply one of LLVM's functions of a double."""
        function = self.builder.module.declare_intrinsic(f"llvm.{name}", [DOUBLE])
        return self.builder.call(function, [value])

    def fence(self, value: Any) -> Any:
        """Hide where a double came from. LLVM would turn what follows from a tag into branches."""
        return self.llvm("arithmetic.fence", value) if value.type == DOUBLE else value

    def is_beyond(self, value: Any, limit: float) -> Any:
        """Whether a double is NaN, or at least as large as `limit` with either sign."""
        return self.builder.fcmp_unordered(">=", self.llvm("fabs", value), DOUBLE(limit))

    def compare(self, symbol: str, left: Any, right: Any) -> Any:
        """Compare two doubles or two i64s, where `right` may be a Python number."""
        right = right if isinstance(right, ir.Value) else left.type(right)
        if left.type != DOUBLE:
            return self.builder.icmp_signed(symbol, left, right)
        test = self.builder.fcmp_unordered if symbol == "!=" else self.builder.fcmp_ordered
        return test(symbol, left, right)

    def require_member(self, enum: type[IntEnum], value: Any) -> None:
        others = (self.compare("!=", value, int(member)) for member in enum)
        self.give_up(reduce(self.builder.and_, others, cgutils.true_bit))

    def _are(self, numbers: tuple[Number, ...], classes: Classes) -> Any:
        pairs = zip(numbers, classes, strict=True)
        tests = (self.compare("==", n.tag, n.classes.index(cls)) for n, cls in pairs)
        return reduce(self.builder.and_, tests)


class Exact(Signature):  # type: ignore[misc]
    """An operation that does as CPython does, or gives up. `emit` takes a Code and the values."""

    def __init__(self, result: Any, args: Iterable[Any], emit: Callable[..., Any]) -> None:
        super().__init__(result, tuple(args), None)
        self.emit, self.wraps = emit, False


def numeric(result: Any, args: tuple[Any, ...], emit: Callable[..., Any]) -> Exact | None:
    """An operation on numbers only. `emit` gets them as Numbers, and may return one."""

    def read_and_write(code: Code, *values: Any) -> Any:
        made = emit(code, *map(code.read, args, values))
        return code.write(made, result) if isinstance(made, Number) else made

    return Exact(result, args, read_and_write) if all(map(classes_of, args)) else None


def class_test(test: Callable[[type], bool]) -> Any:
    """An intrinsic that says whether a number's class passes `test`."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        code = Code(context, builder)
        return next(code.cases(test, code.read(*signature.args, *args)), cgutils.false_bit)

    return intrinsic(lambda typing, number: (types.boolean(number), lower))


def _convert(context: Any, builder: Any, given: Any, wanted: Any, value: Any) -> Any:
    code = Code(context, builder)
    number = code.read(given, value)
    if isinstance(wanted, types.Integer):
        # An index, or a value for an int field.
        for when in code.cases(lambda cls: not outcome(operator.index, cls), number):
            code.give_up(when)
    return code.write(number, wanted)


def _model(manager: Any, kind: Tagged) -> Any:
    is_alone = len(kind.classes) == 1
    return manager.lookup(kind.plain if is_alone else types.Tuple((kind.plain, types.int8)))


register_model(Tagged)(_model)
lower_constant(Tagged)(
    lambda context, builder, kind, value: context.get_constant_generic(builder, kind.plain, value)
)
for _kind in (types.Integer, types.Float, types.Boolean):
    lower_cast(_kind, Tagged)(_convert)
    lower_cast(Tagged, _kind)(_convert)
for _kind in (Tagged, types.IntEnumMember):
    lower_cast(_kind, Tagged)(_convert)
# Numba lets an enum's member stand for these, and then has no code for it.
for _kind in (types.Float, types.Boolean):
    lower_cast(types.IntEnumMember, _kind)(_convert)
