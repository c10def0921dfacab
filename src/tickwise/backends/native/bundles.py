"""Config objects and events in native code: tuples with names, and their class's methods."""

import inspect
from collections.abc import Callable
from types import FunctionType
from typing import Any

from numba import typeof, types
from numba.core.imputils import impl_ret_borrowed, lower_cast
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, lower_getattr_generic

from tickwise.backends.native.kinds import (
    BundleType,
    Family,
    MethodType,
    pack,
    unaliased,
    without_literals,
)
from tickwise.backends.native.numbers import with_classes
from tickwise.catalog.specs import BlockSpec
from tickwise.codegen.lowering.context import constant


def bundle_builder(
    cls: type, fields: tuple[str, ...], family: Family, **extra: Callable[..., Any]
) -> Any:
    """An intrinsic that makes a bundle from a tuple of values."""
    members = {name: inspect.getattr_static(cls, name) for name in dir(cls)} | extra

    def build(typing: Any, values: Any) -> Any:
        kind = BundleType(cls.__name__, fields, without_literals(values), members, family)

        def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
            return impl_ret_borrowed(
                context, builder, kind, pack(context, builder, kind, values=args[0])
            )

        return kind(kind.values), lower

    return intrinsic(build)


def event_factory(event: BlockSpec, family: Family, poster: Callable[..., Any] | None) -> Any:
    """A function that is called like the event's class."""
    assert event.cls
    names = tuple(field.name for field in event.fields)
    build = bundle_builder(event.cls, names, family, **({"__post__": poster} if poster else {}))
    namespace: dict[str, Any] = {"_build": build}
    listed = "".join(f"{name}, " for name in names)
    exec(f"def make_event({listed}):\n    return _build(({listed}))", namespace)
    namespace["make_event"].__defaults__ = tuple(
        constant(f.type, f.default).value if f.type.is_packed else f.default for f in event.fields
    )
    return namespace["make_event"]


def _type_of(typing: Any, owner: BundleType, name: str) -> Any:
    """The type of an attribute that is no field, or None."""
    member, jit = owner.members.get(name), owner.family.jit
    match member:
        case FunctionType():
            return MethodType(owner, jit(member))
        case classmethod():
            cls = BundleType(owner.name, (), types.Tuple(()), owner.members, owner.family)
            return MethodType(cls, jit(member.__func__))
        case staticmethod():
            return types.Dispatcher(jit(member.__func__))
        case property():
            return _getter(typing, owner, member)[1].return_type
    return with_classes(typeof(member), member) if name in owner.members else None


def _getter(typing: Any, owner: BundleType, member: property) -> tuple[Any, Any]:
    assert member.fget
    function = types.Dispatcher(owner.family.jit(member.fget))
    return function, function.get_call_type(typing, (owner,), {})


@infer_getattr
class _Members(AttributeTemplate):  # type: ignore[misc]
    key = BundleType

    def generic_resolve(self, owner: BundleType, name: str) -> Any:
        name = unaliased(name)
        if name in owner.fields:
            return owner.values[owner.fields.index(name)]
        return _type_of(self.context, owner, name)


def _get(context: Any, builder: Any, owner: BundleType, value: Any, name: str) -> Any:
    name = unaliased(name)
    if name in owner.fields:
        place = owner.fields.index(name)
        item = builder.extract_value(context.make_helper(builder, owner, value).values, place)
        return impl_ret_borrowed(context, builder, owner.values[place], item)
    member = owner.members[name]
    if isinstance(member, FunctionType):
        return impl_ret_borrowed(context, builder, owner, value)
    if isinstance(member, property):
        function, signature = _getter(context.typing_context, owner, member)
        return context.get_function(function, signature)(builder, [value])
    kind = _type_of(context.typing_context, owner, name)
    if isinstance(member, classmethod | staticmethod):
        return context.get_constant_null(kind)
    return context.get_constant_generic(builder, kind, member)


def _convert(context: Any, builder: Any, given: BundleType, wanted: BundleType, value: Any) -> Any:
    """One variable may hold `Hit(1)` and `Hit(0.5)`."""
    values = context.make_helper(builder, given, value).values
    return pack(
        context, builder, wanted, values=context.cast(builder, values, given.values, wanted.values)
    )


lower_getattr_generic(BundleType)(_get)
lower_cast(BundleType, BundleType)(_convert)
