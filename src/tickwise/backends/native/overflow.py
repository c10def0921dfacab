"""Makes native whole-number arithmetic exact or raise, so that CPython can take the row over.

Where only the low 64 bits of a result matter, as before a mask, it wraps instead.
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

from numba import types
from numba.core import ir
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.extending import intrinsic

from tickwise.backends.native.kinds import LanesType, ViewType
from tickwise.backends.native.parity import raise_if
from tickwise.codegen.views import Slot

_WHOLE = (types.int64, types.int64)
_IN_LLVM = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}
_SHIFTS = (operator.lshift, operator.rshift)
_DIVISIONS = (operator.truediv, operator.floordiv)
# The low bits of these results depend on the low bits of their operands alone.
_LOW_TO_LOW = (*_IN_LLVM, operator.and_, operator.or_, operator.xor)
_EXACT_AS_FLOAT = 1 << 53


def _checked(context: Any, builder: Any, function: Any, args: Any, wraps: bool) -> Any:
    """`function` of two int64s, or None if Numba's own way is right for them."""
    left, right = args
    number = left.type

    def give_up(condition: Any) -> None:
        raise_if(context, builder, condition, OverflowError, "beyond 64 bits")

    if name := _IN_LLVM.get(function):
        if wraps:
            return getattr(builder, name)(left, right)
        pair = getattr(builder, f"s{name}_with_overflow")(left, right)
        give_up(builder.extract_value(pair, 1))
        return builder.extract_value(pair, 0)
    if function in _SHIFTS:
        give_up(builder.icmp_unsigned(">", right, number(63)))
    if function is operator.lshift and not wraps:
        give_up(builder.icmp_signed("!=", builder.ashr(builder.shl(left, right), right), left))
    elif function is operator.floordiv:
        give_up(builder.icmp_signed("==", left, number(-(1 << 63))))
    elif function is operator.truediv:
        for value in args:
            shifted = builder.add(value, number(_EXACT_AS_FLOAT))
            give_up(builder.icmp_unsigned(">", shifted, number(2 * _EXACT_AS_FLOAT)))
    return None


def _stand_in(function: Callable[[Any, Any], Any]) -> Any:
    def typed(typing: Any, left: Any, right: Any) -> Any:
        kind = typing.resolve_value_type(function)
        signature = typing.resolve_function_type(kind, (left, right), {})

        def lower(context: Any, builder: Any, _: Any, args: Any) -> Any:
            is_whole = signature.args == _WHOLE
            result = _checked(context, builder, function, args, False) if is_whole else None
            return result or context.get_function(kind, signature)(builder, args)

        return signature and (signature, lower)

    return intrinsic(typed)


# What the step calls for an asset's arithmetic. Its own stays in range, and is not checked.
ARITHMETIC = {function.__name__: _stand_in(function) for function in (*_IN_LLVM, *_DIVISIONS)}


def _function_of(value: Any) -> Any:
    """The operator of a binary expression, the same for `+=` as for `+`."""
    operation = getattr(value, "op", None)
    if operation == "inplace_binop":
        return value.immutable_fn
    return value.fn if operation == "binop" else None


class _Lower(Lower):  # type: ignore[misc]
    def lower_assign(self, kind: Any, statement: Any) -> Any:
        value, result = statement.value, None
        if self._is_whole(value):
            args = [
                self.context.cast(self.builder, self.loadvar(n), self.typeof(n), types.int64)
                for n in (value.lhs.name, value.rhs.name)
            ]
            wraps = statement.target.name not in self._needed_whole
            result = _checked(self.context, self.builder, _function_of(value), args, wraps)
        if result is None:
            return super().lower_assign(kind, statement)
        return self.context.cast(self.builder, result, types.int64, kind)

    def _is_whole(self, value: Any) -> bool:
        function = _function_of(value)
        if function in _SHIFTS:
            # Numba takes a bool in a shift for some other width of int.
            return bool(self.fndesc.calltypes[value].return_type == types.int64)
        return bool(function) and self.fndesc.calltypes[value].args == _WHOLE

    @cached_property
    def _needed_whole(self) -> set[str]:
        """The variables of which more than the low 64 bits can matter."""
        sources: defaultdict[str | None, list[str]] = defaultdict(list)
        for block in self.func_ir.blocks.values():
            for statement in block.body:
                for name, result in self._uses(statement):
                    sources[result].append(name)
        needed, waiting = set(), sources.pop(None, [])
        while waiting:
            needed.add(name := waiting.pop())
            waiting += sources.pop(name, [])
        return needed

    def _uses(self, statement: Any) -> Iterator[tuple[str, str | None]]:
        """Each variable that it may need whole: always, or only if the named result is."""
        used = statement.list_vars()
        if isinstance(statement, ir.Assign):
            value, result = statement.value, statement.target.name
            is_copy = isinstance(value, ir.Var) and self.typeof(result) == types.int64
            if is_copy or (self._is_whole(value) and _function_of(value) in _LOW_TO_LOW):
                if not self._is_masked(value):
                    yield from (
                        (each.name, result) for each in used if each is not statement.target
                    )
                return
            if self._is_whole(value) and _function_of(value) is operator.lshift:
                yield from ((value.lhs.name, result), (value.rhs.name, None))
                return
            used = [] if self._is_masked(value) else [v for v in used if v is not statement.target]
        elif self._stores_whole(statement):
            used = [each for each in used if each is not statement.value]
        yield from ((each.name, None) for each in used)

    def _is_masked(self, value: Any) -> bool:
        """Whether it is `x & mask` or `x % 2**n`, with a constant."""
        if not self._is_whole(value):
            return False
        left, right = (
            getattr(self.typeof(v.name), "literal_value", -1) for v in (value.lhs, value.rhs)
        )
        if _function_of(value) is operator.mod:
            return bool(right > 0 and right & (right - 1) == 0)
        return _function_of(value) is operator.and_ and max(left, right) >= 0

    def _stores_whole(self, statement: Any) -> bool:
        """Whether it stores into a whole-number field, which wraps on either engine."""
        if not isinstance(statement, ir.SetAttr | ir.StaticSetItem):
            return False
        owner, field = self.typeof(statement.target.name), None
        if isinstance(owner, LanesType):
            field = owner.element
        elif isinstance(owner, ViewType):
            slot = owner.view.members[statement.attr]
            field = slot.cell.type if isinstance(slot, Slot) else None
        return getattr(field, "scalar", "").startswith(("int", "uint"))


class CheckedLowering(NativeLowering):  # type: ignore[misc]
    _name = "tickwise_checked_lowering"
    lowering_class = _Lower


register_pass(mutates_CFG=True, analysis_only=False)(CheckedLowering)
