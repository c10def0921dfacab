"""Types a function by our rules where one applies, and has those operations written our way."""

import inspect
import operator
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from types import FunctionType
from typing import Any

from numba import types
from numba.core import ir
from numba.core.errors import TypingError
from numba.core.extending import _Intrinsic
from numba.core.lowering import Lower
from numba.extending import intrinsic, models, register_model

from tickwise.backends.native import (
    arithmetic,
    lists,
    maths,
    others,
    records,
    sequences,
    spawning,
    stand_ins,
    texts,
)
from tickwise.backends.native.kinds import LanesType, ListViewType, MethodType, field_of
from tickwise.backends.native.numbers import (
    Code,
    Exact,
    classes_of,
    plain,
    present,
    unify,
    with_classes,
)
from tickwise.backends.native.rewrites import rewrite

_TABLES = (maths.RULES, sequences.RULES, arithmetic.RULES, texts.RULES, records.RULES)
_PYTHONS = ((bool,), (int,), (float,))


class _OurBuiltin(types.Opaque):  # type: ignore[misc]
    """A function that has a rule, and that Numba does not know."""

    def __init__(self, function: Any) -> None:
        self.typing_key = function
        super().__init__(function.__name__)


register_model(_OurBuiltin)(models.OpaqueModel)


def key_of(callee: Any) -> Any:
    """The function, or the name of the instruction, that a callee's type stands for."""
    return getattr(callee, "typing_key", callee)


def is_intrinsic(callee: Any) -> bool:
    return isinstance(key_of(callee), _Intrinsic)


def _checked(function: Any) -> Any:
    def typed(typing: Any, left: Any, right: Any) -> Any:
        exact = arithmetic.RULES[function](left, right)
        return exact, lambda context, builder, _, args: exact.emit(Code(context, builder), *args)

    return intrinsic(typed)


# What the step calls for an asset's arithmetic. Its own stays in range, and is not checked.
ARITHMETIC = {each.__name__: _checked(each) for each in (*arithmetic.RING, *arithmetic.DIVISIONS)}


@dataclass(frozen=True)
class Typing:
    """Stands before Numba's typing context while one function is typed.

    `is_step` is for generated code, whose arrays are only tables of Python's numbers.
    """

    numbas: Any
    jit: Callable[..., Any]
    is_ours: Callable[[Any], bool]
    is_step: bool
    spawners: dict[tuple[str, ...], Any]

    def __getattr__(self, name: str) -> Any:
        return getattr(self.numbas, name)

    def unify_pairs(self, first: Any, second: Any) -> Any:
        return unify(self.numbas, first, second)

    def unify_types(self, *kinds: Any) -> Any:
        """For the items of a list, which Numba's own code must be able to handle."""
        return kinds[0] if len(kinds) == 1 else self.numbas.unify_types(*map(plain, kinds))

    def resolve_value_type(self, value: object) -> Any:
        if any(value is function for function in (*maths.NEW_TO_NUMBA, records.NEW)):
            return _OurBuiltin(value)
        return with_classes(self.numbas.resolve_value_type(value), value)

    def resolve_value_type_prefer_literal(self, value: object) -> Any:
        return types.maybe_literal(value) or self.resolve_value_type(value)

    def resolve_getattr(self, owner: Any, name: str) -> Any:
        if exact := self.record_attribute(owner, name):
            return exact.return_type
        owner = owner if isinstance(owner, types.BaseNamedTuple) else plain(owner)
        return self.numbas.resolve_getattr(owner, name)

    def record_attribute(self, owner: Any, name: str) -> Exact | None:
        return records.attribute(present(owner), name, self.jit, self._call)

    def resolve_static_getitem(self, value: Any, index: Any) -> Any:
        if isinstance(value, types.BaseTuple) and isinstance(index, int):
            if not -len(value) <= index < len(value):
                # A test of the length may keep it from running.
                return None
            index = int(index)
        return self.numbas.resolve_static_getitem(value, index)

    def resolve_setitem(self, target: Any, index: Any, value: Any) -> Any:
        keeps_classes = isinstance(target, LanesType) and target.converts
        return self.numbas.resolve_setitem(
            target, plain(index), value if keeps_classes else plain(value)
        )

    def resolve_setattr(self, target: Any, name: str, value: Any) -> Any:
        field = field_of(target, name)
        if field is None or (field.length is None and not field.is_packed):
            return self.numbas.resolve_setattr(target, name, value)
        array = self.numbas.resolve_getattr(target, name)
        if not isinstance(array, LanesType):
            return types.none(target, value)
        is_list = isinstance(array, ListViewType)
        assign = self._call(lists.assign if is_list else stand_ins.assign_all, (array, value))

        def emit(code: Code, view: Any, values: Any) -> Any:
            get = code.context.get_getattr(target, name)
            return assign.emit(code, get(code.context, code.builder, target, view, name), values)

        return Exact(types.none, (target, assign.args[1]), emit)

    def resolve_function_type(self, callee: Any, args: Any, named: Any) -> Any:
        if spawning.is_spawn(callee):
            return spawning.spawn_call(callee, args, named, self.spawners, self._call)
        if exact := self._exact(callee, args, named):
            return exact
        if isinstance(callee, _OurBuiltin):
            raise TypingError(f"{callee} cannot take these arguments in native code")
        if not self._keeps_classes(callee, args):
            args, named = tuple(map(plain, args)), {n: plain(kind) for n, kind in named.items()}
        return self.numbas.resolve_function_type(callee, args, named)

    def _keeps_classes(self, callee: Any, args: Any) -> bool:
        """Whether it is compiled by us, or only moves its arguments into a tuple."""
        if key_of(callee) in (operator.add, operator.iadd):
            return all(isinstance(kind, types.BaseTuple) for kind in args)
        is_own = isinstance(callee, MethodType | types.NamedTupleClass) or is_intrinsic(callee)
        return is_own or self.is_ours(callee)

    def _exact(self, callee: Any, args: Any, named: Any) -> Exact | None:
        key = key_of(callee)
        key = arithmetic.NOT_IN_PLACE.get(key, key)
        if self.is_step and _is_steps_own(key, args):
            return None
        if isinstance(callee, types.NamedTupleClass):
            return records.construction(callee.instance_class, args, named)
        if not named and (method := records.operation(key, [*map(present, args)], self._call)):
            return method
        if not named and (function := others.operation(key, args)):
            return self._call(function, tuple(args))
        if key in arithmetic.OPTIONAL_RULES:
            rules = [
                table[key] for table in (arithmetic.OPTIONAL_RULES, texts.RULES) if key in table
            ]
        else:
            rules, args = [table[key] for table in _TABLES if key in table], [*map(present, args)]
        if isinstance(callee, types.IntEnumClass) and issubclass(callee.instance_class, IntEnum):
            rules = [partial(arithmetic.member_of, callee.instance_class)]
        for rule in rules:
            if _accepts(rule, args, named) and (found := rule(*args, **named)):
                is_stand_in = isinstance(found, FunctionType)
                return self._call(found, (*args, *named.values())) if is_stand_in else found
        return None

    def _call(self, stand_in: Callable[..., Any], args: tuple[Any, ...]) -> Exact:
        callee = types.Dispatcher(self.jit(stand_in))
        signature = callee.get_call_type(self.numbas, args, {})

        def emit(code: Code, *values: Any) -> Any:
            omitted = [code.context.get_dummy_value()] * (len(signature.args) - len(values))
            return code.numba(callee, signature, *values, *omitted)

        return Exact(signature.return_type, signature.args[: len(args)], emit)


def _accepts(rule: Callable[..., Any], args: Any, named: Any) -> bool:
    try:
        inspect.signature(rule).bind(*args, **named)
    except TypeError:
        return False
    return True


def _is_steps_own(key: Any, args: Any) -> bool:
    if key in arithmetic.OPERATORS:
        return all(classes_of(kind) in _PYTHONS for kind in args)
    return key is range or (bool(args) and isinstance(args[0], types.Array))


def operands(value: Any) -> list[Any]:
    """The variables that an expression gives to its operation, but for those of a `*`."""
    match value.op:
        case "call":
            return [*value.args, *(variable for _, variable in value.kws)]
        case "static_getitem":
            return [value.value, value.index_var]
        case "getitem":
            return [value.value, value.index]
        case "binop" | "inplace_binop":
            return [value.lhs, value.rhs]
    return [value.value]


def commit(state: Any, typing: Typing, needed_whole: set[str] | None) -> None:
    """Make a call of each exact operation, and give Numba's own their operands without tags."""
    kinds, signatures = state.typemap, state.calltypes

    def define(block: Any, value: Any, kind: Any) -> Any:
        variable = block.scope.redefine("$exact", value.loc)
        kinds[variable.name] = kind
        return ir.Assign(value, variable, value.loc)

    def change(block: Any, statement: Any) -> Iterator[Any]:
        is_assign = isinstance(statement, ir.Assign)
        value = statement.value if is_assign else statement
        exact = signatures.get(value) if isinstance(value, ir.Inst) else None
        if getattr(value, "op", None) == "getattr":
            exact = typing.record_attribute(kinds[value.value.name], value.attr)
        if isinstance(exact, Exact):
            yield (nothing := define(block, ir.Const(None, value.loc), types.none))
            given = operands(value) if is_assign else [value.target, value.value]
            call = ir.Expr.call(nothing.target, given, (), value.loc)
            if getattr(value, "op", None) == "call":
                call.args, call.kws, call.vararg = value.args, value.kws, value.vararg
            if isinstance(exact, spawning.MethodCall):
                call.args = [value.func, *call.args]
            signatures[call] = exact
            exact.wraps = is_assign and not (
                needed_whole is None or statement.target.name in needed_whole
            )
            target = statement.target if is_assign else define(block, call, types.none).target
            statement = ir.Assign(call, target, value.loc)
        elif getattr(value, "op", None) == "static_getitem" and isinstance(value.index, int):
            value.index = int(value.index)
        else:
            for side in _SIDES.get(getattr(value, "op", ""), ()):
                kind = kinds[getattr(value, side).name]
                if plain(kind) != kind and not isinstance(kind, types.BaseTuple):
                    yield (copy := define(block, getattr(value, side), plain(kind)))
                    setattr(value, side, copy.target)
        yield statement

    rewrite(state.func_ir, change)


# The operands that Numba's lowering looks at without casting them first.
_SIDES = {
    "binop": ("lhs", "rhs"),
    "inplace_binop": ("lhs", "rhs"),
    "getattr": ("value",),
}


class ExactLower(Lower):  # type: ignore[misc]
    def lower_call(self, kind: Any, call: Any) -> Any:
        exact = self.fndesc.calltypes[call]
        if not isinstance(exact, Exact):
            return super().lower_call(kind, call)
        code = Code(self.context, self.builder, exact.wraps)
        values = self.fold_call_args(None, exact, call.args, call.vararg, ())
        for (_, variable), wanted in zip(call.kws, exact.args[len(values) :], strict=True):
            values.append(
                code.cast(self.loadvar(variable.name), self.typeof(variable.name), wanted)
            )
        return code.cast(exact.emit(code, *values), exact.return_type, kind)
