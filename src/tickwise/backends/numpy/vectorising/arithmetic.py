"""Python's arithmetic on columns. Each rule is exact, or leaves the row to the ordinary step."""

import math
import operator
from collections.abc import Callable, Sequence
from enum import IntEnum
from functools import partial, reduce
from types import FunctionType
from typing import Any

import numpy as np

from tickwise.backends.numpy.vectorising.dataflow import Flow, Lookup, Node
from tickwise.backends.numpy.vectorising.values import Kind, NoColumnError, Number
from tickwise.codegen.gates import EXACT
from tickwise.data.fields import FieldType
from tickwise.data.services import Result

_WRAPS = 1 << 63
# A result that is below this when it is worked out in floats is sure not to have wrapped.
_SAFE = 1 << 62
_RING = {"+": np.add, "-": np.subtract, "*": np.multiply}
_DIVISIONS = {"/": np.true_divide, "//": np.floor_divide, "%": np.remainder}
_BITWISE = {"&": np.bitwise_and, "|": np.bitwise_or, "^": np.bitwise_xor}
_COMPARISONS = {
    "<": np.less, "<=": np.less_equal, ">": np.greater, ">=": np.greater_equal, "==": np.equal,
    "!=": np.not_equal,
}  # fmt: skip
_ROUNDINGS = {
    int: np.trunc, math.trunc: np.trunc, math.floor: np.floor, math.ceil: np.ceil, round: np.rint,
}  # fmt: skip
# An enum may have its own of these, and still be a plain int in arithmetic.
_NOT_OPERATORS = ("__new__", "__init__", "__repr__", "__str__", "__format__", "__reduce_ex__")


class Arithmetic:
    """`leave` is given each test for rows that would raise, or that need more than 64 bits."""

    def __init__(self, flow: Flow, leave: Callable[[Node], None]) -> None:
        self._flow, self._leave = flow, leave
        self.functions: dict[Any, Callable[..., Number]] = {
            **{function: partial(self._rounded, each) for function, each in _ROUNDINGS.items()},
            abs: self._abs,
            min: partial(self._extreme, "<"),
            max: partial(self._extreme, ">"),
            bool: lambda value: self.of(self.truth(value)),
            float: lambda value: self.of(self._float(value)),
            math.sqrt: self._sqrt,
        }

    def of(self, node: Node) -> Number:
        """Values of any width, as logic reads them."""
        if node.dtype.kind == "f":
            return Number(self._flow.cast(node, np.float64), Kind.FLOAT)
        if node.dtype == bool:
            return Number(node, Kind.WHOLE, 1)
        limits = np.iinfo(node.dtype)
        return self._whole(self._flow.cast(node, np.int64), max(-limits.min, limits.max))

    def constant(self, value: Any) -> Number | None:
        if value is None or isinstance(value, Result):
            return Number(self._flow.constant(value or 0, np.int64), Kind.RESULT)
        if type(value) in (bool, float):
            return self.of(self._flow.constant(value))
        if (type(value) is int or _is_plain_enum(type(value))) and -_WRAPS <= value < _WRAPS:
            return self.of(self._flow.constant(value, np.int64))
        return None

    def stored(self, value: object, kind: FieldType) -> Number:
        """What a field holds once it has been given the value."""
        flow, number = self._flow, _number(value)
        if kind.is_bool:
            return self.of(self.truth(number))
        if kind.is_float:
            return self.of(flow.cast(self._float(number), kind.dtype))
        if kind.enum:
            is_member = partial(np.isin, test_elements=list(map(int, kind.enum)))
            self._leave(flow.negated(flow.apply(is_member, self._exact(number))))
        return self.of(flow.cast(self._bits(number), kind.dtype))

    def truth(self, value: object) -> Node:
        number = _number(value)
        if number.node.dtype == bool:
            return number.node
        node = self._exact(number) if number.kind is Kind.WHOLE else number.node
        return self._flow.apply(np.not_equal, node, self._flow.constant(0, node.dtype))

    def code(self, value: object) -> Number:
        """That of a task's result."""
        if not isinstance(value, Number) or value.kind is not Kind.RESULT:
            raise NoColumnError
        return self._whole(value.node, max(Result))

    def merge(self, test: Node, first: object, second: object) -> Number | None:
        flow = self._flow
        if not (isinstance(first, Number) and isinstance(second, Number)):
            return None
        pair, kind = (first, second), first.kind
        dtype = np.result_type(first.node.dtype, second.node.dtype)
        if kind is not second.kind:
            if any(each.kind is Kind.RESULT or each.most > EXACT for each in pair):
                return None
            kind = Kind.MIXED
        node = flow.select(test, *(flow.cast(each.node, dtype) for each in pair))
        wrapped = None
        if first.wrapped or second.wrapped:
            wrapped = flow.select(test, *(each.wrapped or flow.false for each in pair))
        return Number(node, kind, max(first.most, second.most), wrapped)

    def item(self, items: Sequence[object], index: Number) -> Number:
        """Of a tuple of constants, which are all floats or all whole numbers."""
        flow, place, numbers = self._flow, self._exact(index), list(map(_number, items))
        values = [
            it.node.table for it in numbers if isinstance(it.node, Lookup) and not it.node.keys
        ]
        if len(values) < len(numbers) or len({each.kind for each in numbers}) != 1:
            raise NoColumnError
        if any(each.wrapped for each in numbers):
            raise NoColumnError
        self._leave(self._outside(place, -len(items), len(items) - 1))
        place = flow.apply(np.remainder, place, flow.constant(len(items), np.int64))
        most = max(each.most for each in numbers)
        return Number(flow.apply(np.array(values).take, place), numbers[0].kind, most)

    def negative(self, value: object) -> Number:
        number = _number(value)
        if number.kind is Kind.FLOAT:
            return self.of(self._flow.apply(np.negative, number.node))
        return self.binary("-", self.constant(0), number)

    def binary(self, sign: str, first: object, second: object, may_wrap: bool = True) -> Number:
        """Unless it `may_wrap`, a sum or a product is known to fit in 64 bits."""
        flow, left, right = self._flow, _number(first), _number(second)
        kinds = {left.kind, right.kind}
        if sign in _COMPARISONS:
            convert = self._exact if kinds == {Kind.WHOLE} else self._same_float
            return self.of(flow.apply(_COMPARISONS[sign], convert(left), convert(right)))
        if Kind.FLOAT in kinds:
            return self.of(self._in_floats(sign, self._float(left), self._float(right)))
        if sign == "/":
            return self.of(self._in_floats(sign, self._same_float(left), self._same_float(right)))
        if sign in _RING:
            return self._in_ring(sign, left, right, may_wrap)
        if sign in _DIVISIONS:
            dividend, divisor = self._within(left, _SAFE), self._exact(right)
            most = right.most if sign == "%" else min(left.most, _SAFE)
            return self._whole(self._divided(sign, dividend, divisor), most)
        return self._bitwise(sign, left, right)

    def _in_floats(self, sign: str, left: Node, right: Node) -> Node:
        if sign in _DIVISIONS:
            return self._divided(sign, left, right)
        if sign not in _RING:
            raise NoColumnError
        return self._combined(sign, left, right)

    def _in_ring(self, sign: str, left: Number, right: Number, may_wrap: bool) -> Number:
        flow, bits = self._flow, (self._bits(left), self._bits(right))
        most = (operator.mul if sign == "*" else operator.add)(left.most, right.most)
        doubts = [each.wrapped for each in (left, right) if each.wrapped]
        if may_wrap and most >= _WRAPS:
            rough = flow.apply(_RING[sign], *(flow.cast(each, np.float64) for each in bits))
            doubts.append(self._outside(rough, -_SAFE, _SAFE))
        wrapped = reduce(self._either, doubts) if doubts else None
        return self._whole(self._combined(sign, *bits), min(most, _WRAPS), wrapped)

    def _combined(self, sign: str, left: Node, right: Node) -> Node:
        if sign == "-" and isinstance(right, Lookup):
            # `Flow.select` does best with sums.
            sign, right = "+", self._flow.apply(np.negative, right)
        return self._flow.apply(_RING[sign], left, right)

    def _divided(self, sign: str, dividend: Node, divisor: Node) -> Node:
        flow = self._flow
        self._leave(flow.apply(np.equal, divisor, flow.constant(0, divisor.dtype)))
        return flow.apply(_DIVISIONS[sign], dividend, divisor)

    def _bitwise(self, sign: str, left: Number, right: Number) -> Number:
        flow, second = self._flow, self._exact(right)
        least = int(second.table.min()) if isinstance(second, Lookup) else -1
        if sign == "&" and least >= 0:
            return self._whole(flow.apply(np.bitwise_and, self._bits(left), second), right.most)
        if sign == ">>" and least >= 0 and right.most < 64:
            most = -(-left.most >> least)
            return self._whole(flow.apply(np.right_shift, self._exact(left), second), most)
        if sign not in _BITWISE:
            raise NoColumnError
        most = min(1 << max(left.most, right.most).bit_length(), _WRAPS)
        return self._whole(flow.apply(_BITWISE[sign], self._exact(left), second), most)

    def _abs(self, value: object) -> Number:
        number = _number(value)
        node = self._within(number, _SAFE) if number.kind is Kind.WHOLE else number.node
        return Number(self._flow.apply(np.absolute, node), number.kind, number.most)

    def _extreme(self, sign: str, best: object, second: object, *others: object) -> Number:
        for each in (second, *others):
            best = self.merge(self.binary(sign, each, best).node, each, best)
        return _number(best)

    def _rounded(self, function: Any, value: object) -> Number:
        flow, number = self._flow, _number(value)
        if number.kind is Kind.WHOLE:
            return number
        self._leave(self._outside(number.node, -_SAFE, _SAFE))
        return self._whole(flow.cast(flow.apply(function, number.node), np.int64), _SAFE)

    def _sqrt(self, value: object) -> Number:
        flow, node = self._flow, self._float(value)
        self._leave(flow.apply(np.less, node, flow.constant(0.0)))
        return self.of(flow.apply(np.sqrt, node))

    def _whole(self, node: Node, most: int, wrapped: Node | None = None) -> Number:
        wrapped = None if wrapped is self._flow.false else wrapped
        if isinstance(node, Lookup) and not wrapped:
            most = max(-int(node.table.min()), int(node.table.max()))
        return Number(node, Kind.WHOLE, most, wrapped)

    def _bits(self, number: Number) -> Node:
        if number.kind is not Kind.WHOLE:
            raise NoColumnError
        return self._flow.cast(number.node, np.int64)

    def _exact(self, number: Number) -> Node:
        if number.wrapped:
            self._leave(number.wrapped)
        return self._bits(number)

    def _within(self, number: Number, most: int) -> Node:
        node = self._exact(number)
        if number.most > most:
            self._leave(self._outside(node, -most, most))
        return node

    def _float(self, value: object) -> Node:
        number = _number(value)
        node = self._exact(number) if number.kind is Kind.WHOLE else number.node
        return self._flow.cast(node, np.float64)

    def _same_float(self, number: Number) -> Node:
        """For where Python does not round an int."""
        node = self._within(number, EXACT) if number.kind is Kind.WHOLE else number.node
        return self._flow.cast(node, np.float64)

    def _outside(self, node: Node, low: int, high: int) -> Node:
        """NaN is outside too."""
        flow = self._flow
        return flow.apply(_is_outside, node, *(flow.constant(n, node.dtype) for n in (low, high)))

    def _either(self, first: Node, second: Node) -> Node:
        if isinstance(first, Lookup) or isinstance(second, Lookup):
            return self._flow.either(first, second)
        return self._flow.call(np.logical_or, first, second)


def _is_plain_enum(cls: type) -> bool:
    """Whether it is an IntEnum that defines no operator, such as a `__neg__` for the opposite."""
    return issubclass(cls, IntEnum) and not any(
        name.startswith("__") and name not in _NOT_OPERATORS and isinstance(member, FunctionType)
        for base in cls.__mro__
        if base not in IntEnum.__mro__
        for name, member in vars(base).items()
    )


def _is_outside(values: Any, low: Any, high: Any) -> Any:
    return ~((values >= low) & (values <= high))


def _number(value: object) -> Number:
    if not isinstance(value, Number) or value.kind is Kind.RESULT:
        raise NoColumnError
    return value
