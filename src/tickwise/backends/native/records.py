"""NamedTuples in native code, vectors among them: building them, their methods and operators."""

import inspect
import operator
from collections.abc import Callable
from functools import cache
from types import FunctionType
from typing import Any

from numba import typeof, types
from numba.core import cgutils
from numba.core.imputils import impl_ret_borrowed, lower_cast
from numba.extending import intrinsic

from tickwise.backends.native import stand_ins
from tickwise.backends.native.kinds import MethodType, without_literals
from tickwise.backends.native.numbers import Code, Exact, classes_of, with_classes
from tickwise.data.vectors import VECTORS

# Types a call of a plain function with arguments of these types.
Call = Callable[[Callable[..., Any], tuple[Any, ...]], Exact]

NEW = tuple.__new__
_BINARY = ("add", "sub", "mul", "truediv", "floordiv", "mod", "pow", "matmul")
_METHODS = {
    **{getattr(operator, name): name for name in (*_BINARY, "neg", "pos")},
    **{getattr(operator, name): name for name in ("eq", "ne", "lt", "le", "gt", "ge")},
    abs: "abs",
    bool: "bool",
}


def construction(cls: Any, args: Any, named: Any) -> Exact | None:
    """A call of the class. Numba's own knows nothing of defaults."""
    given = (*map(without_literals, args), *map(without_literals, named.values()))
    signature = inspect.signature(cls)
    try:
        places = signature.bind(*range(len(args)), **{n: p for p, n in enumerate(named, len(args))})
    except TypeError:
        return None
    is_vector = cls in VECTORS
    if tuple(signature.parameters) != cls._fields or (
        is_vector and not all(map(classes_of, given))
    ):
        return None
    defaults = {name: each.default for name, each in signature.parameters.items()}
    kinds = [
        given[places.arguments[name]]
        if name in places.arguments
        else with_classes(typeof(default), default)
        for name, default in defaults.items()
    ]
    made = types.BaseTuple.from_types([types.float64] * len(kinds) if is_vector else kinds, cls)

    def emit(code: Code, *values: Any) -> Any:
        items = [
            values[places.arguments[name]]
            if name in places.arguments
            else code.context.get_constant_generic(code.builder, kind, defaults[name])
            for name, kind in zip(defaults, kinds, strict=True)
        ]
        if is_vector:
            items = [code.as_float(number) for number in map(code.read, kinds, items)]
        return _borrowed(code, made, code.context.make_tuple(code.builder, made, items))

    return Exact(made, given, emit)


def attribute(owner: Any, name: str, jit: Callable[..., Any], call: Call) -> Exact | None:
    """Reading a method or a property of a record."""
    member = _member(owner, name)
    if isinstance(member, property) and member.fget:
        return call(member.fget, (owner,))
    if name == "_replace" and member:
        member = _replacer(owner.instance_class)
    if not isinstance(member, FunctionType):
        return None
    return Exact(MethodType(owner, jit(member)), (owner,), lambda c, v: _borrowed(c, owner, v))


def operation(function: Any, args: Any, call: Call) -> Exact | None:
    """An operator for which the class of one of its operands has a method."""
    name = _METHODS.get(bool if function is operator.not_ else function)
    if name is None or not args:
        return None
    if isinstance(own := _member(args[0], f"__{name}__"), FunctionType):
        return call(stand_ins.is_false if function is operator.not_ else own, tuple(args))
    reflected = _member(args[-1], f"__r{name}__")
    # NumPy takes a tuple for an array, and never asks it.
    is_python = all(issubclass(cls, int) or cls is float for cls in classes_of(args[0]))
    if not isinstance(reflected, FunctionType) or not is_python or isinstance(args[0], types.Array):
        return None
    swapped = call(reflected, (args[1], args[0]))
    return Exact(swapped.return_type, swapped.args[::-1], lambda c, a, b: swapped.emit(c, b, a))


def _member(owner: Any, name: str) -> object:
    is_record = isinstance(owner, types.BaseNamedTuple)
    return inspect.getattr_static(owner.instance_class, name, None) if is_record else None


def _borrowed(code: Code, kind: Any, value: Any) -> Any:
    return impl_ret_borrowed(code.context, code.builder, kind, value)


def _from_items(cls: Any, items: Any) -> Exact | None:
    if not isinstance(cls, types.NamedTupleClass) or not isinstance(items, types.BaseTuple):
        return None
    items = without_literals(items)
    made = types.BaseTuple.from_types(list(items), cls.instance_class)

    def emit(code: Code, _: Any, value: Any) -> Any:
        return _borrowed(code, made, _retupled(code.context, code.builder, items, made, value))

    return Exact(made, (cls, items), emit)


def _to_tuple(record: Any) -> Exact | None:
    """Numba joins the parts of `(*a, *b)` with `+`, so none of them may keep its own operators."""
    if not isinstance(record, types.BaseNamedTuple):
        return None
    made = types.BaseTuple.from_types(list(record))

    def emit(code: Code, value: Any) -> Any:
        return _borrowed(code, made, _retupled(code.context, code.builder, record, made, value))

    return Exact(made, (record,), emit)


@intrinsic  # type: ignore[untyped-decorator]
def _given_or(typing: Any, given: Any, present: Any) -> Any:
    place = int(given == types.none)
    kind = (given, present)[place]
    return kind(given, present), lambda c, b, _, args: impl_ret_borrowed(c, b, kind, args[place])


@cache
def _replacer(cls: Any) -> Any:
    """`_replace`, with a parameter for each member."""
    namespace = {"_new": NEW, "_cls": cls, "_given_or": _given_or}
    parameters = "".join(f"{name}=None, " for name in cls._fields)
    items = "".join(f"_given_or({name}, _self.{name}), " for name in cls._fields)
    exec(f"def _replace(_self, {parameters}):\n    return _new(_cls, ({items}))", namespace)
    return namespace["_replace"]


def _retupled(context: Any, builder: Any, given: Any, wanted: Any, value: Any) -> Any:
    items = cgutils.unpack_tuple(builder, value, len(given))
    return context.make_tuple(
        builder, wanted, list(map(Code(context, builder).cast, items, given, wanted))
    )


RULES: dict[Any, Callable[..., Any]] = {NEW: _from_items, tuple: _to_tuple}
# Numba has no cast between two typings of one class, such as with an int and with a float.
lower_cast(types.BaseNamedTuple, types.BaseNamedTuple)(_retupled)
