"""Teaches Numba to read and write views and their arrays."""

import operator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.imputils import RefType, iternext_impl
from numba.core.typing.templates import (
    AbstractTemplate,
    AttributeTemplate,
    infer_getattr,
    infer_global,
)
from numba.extending import (
    intrinsic,
    lower_builtin,
    lower_getattr,
    lower_getattr_generic,
    lower_setattr_generic,
)

from tickwise.backends.native import packed
from tickwise.backends.native.kinds import (
    Family,
    GridViewType,
    InboxType,
    LanesIteratorType,
    LanesType,
    ListViewType,
    MethodType,
    OthersType,
    UncheckedLanesType,
    ViewType,
    pack,
    unaliased,
    value_type,
)
from tickwise.backends.native.numbers import Code
from tickwise.codegen.views import Slot, Span, View
from tickwise.data.fields import INT, FieldType, GridType
from tickwise.data.packed import ListType
from tickwise.layout.cells import INT32, WORD

_BYTE = ir.IntType(8)
_WORD = ir.IntType(64)
_INDEXES = (types.Integer, types.IntEnumMember, types.Boolean)


def _at(builder: Any, address: Any, offset: Any) -> Any:
    return builder.gep(
        address, [_WORD(offset) if isinstance(offset, int) else offset], inbounds=True
    )


def _load(context: Any, builder: Any, kind: FieldType, address: Any) -> Any:
    return packed.load_number(Code(context, builder), kind, address)


def _store(context: Any, builder: Any, kind: FieldType, address: Any, value: Any) -> None:
    if kind.enum:
        Code(context, builder).require_member(kind.enum, value)
    packed.store(Code(context, builder), kind, address, value)


def outranks(context: Any, builder: Any, family: Family, work: Any, rank_address: Any) -> Any:
    """Whether the running logic may write over the last writer, whose rank it then takes."""
    mine = _load(context, builder, INT32, _at(builder, work, family.rank_offset))
    theirs = _load(context, builder, INT32, rank_address)
    wins = builder.icmp_signed(">=", mine, theirs)
    _store(context, builder, INT32, rank_address, builder.select(wins, mine, theirs))
    return wins


def member_type(owner: ViewType, name: str) -> Any:
    family, name = owner.family, unaliased(name)
    match owner.view.members.get(name):
        case Slot(cell, writable, rank) if isinstance(cell.type, ListType):
            return ListViewType(cell.type, family, writable, rank is not None)
        case Slot(cell) if cell.type.length is None:
            return value_type(cell.type, family)
        case Slot(cell, writable, rank):
            return LanesType(cell.type.element, family, writable, rank is not None)
        case Span(_, _, GridType() as grid):
            return GridViewType(grid.element, family)
        case Span(_, _, element, writable, is_checked):
            return (LanesType if is_checked else UncheckedLanesType)(element, family, writable)
        case View() as nested:
            return (OthersType if "__iter__" in nested.methods else ViewType)(nested, family)
    method = owner.view.methods.get(name)
    return method and MethodType(owner, family.jit(method))


@infer_getattr
class _Members(AttributeTemplate):  # type: ignore[misc]
    key = ViewType

    def generic_resolve(self, owner: ViewType, name: str) -> Any:
        return member_type(owner, name)


@infer_getattr
class _Shape(AttributeTemplate):  # type: ignore[misc]
    key = GridViewType

    def resolve_shape(self, grid: GridViewType) -> Any:
        return types.UniTuple(types.int64, 2)


def _shape(context: Any, builder: Any, kind: GridViewType, value: Any) -> Any:
    grid = context.make_helper(builder, kind, value)
    return context.make_tuple(builder, types.UniTuple(types.int64, 2), [grid.length, grid.width])


def _get(context: Any, builder: Any, owner: ViewType, value: Any, name: str) -> Any:
    view, name = context.make_helper(builder, owner, value), unaliased(name)
    base, kind = getattr(view, owner.view.area), member_type(owner, name)
    match owner.view.members.get(name):
        case Slot(cell) if not isinstance(kind, LanesType):
            address = _at(builder, base, cell.offset)
            return packed.load(Code(context, builder), cell.type, owner.family, address)
        case Slot(cell, _, rank):
            start = cell.offset + WORD * isinstance(kind, ListViewType)
            data, length = _at(builder, base, start), _WORD(cell.type.length or 0)
            ranks = _at(builder, base, rank.offset if rank else 0)
            return pack(
                context, builder, kind, data=data, length=length, ranks=ranks, work=view.work
            )
        case Span(_, cell):
            place = _at(builder, view.work, cell.offset)
            data = builder.load(builder.bitcast(place, _BYTE.as_pointer().as_pointer()))
            length = _load(context, builder, INT, _at(builder, place, WORD))
            shape = {"length": length}
            if isinstance(kind, GridViewType):
                shape["width"] = _load(context, builder, INT, _at(builder, place, 2 * WORD))
            return pack(context, builder, kind, data=data, work=view.work, **shape)
    return value


def _set(context: Any, builder: Any, signature: Any, args: Any, name: str) -> None:
    owner = signature.args[0]
    view, slot = context.make_helper(builder, owner, args[0]), owner.view.members[name]
    base, lands = getattr(view, owner.view.area), cgutils.true_bit
    code, kind, value = Code(context, builder), slot.cell.type, args[1]
    if kind.is_packed:
        value = packed.converted(code, kind, owner.family, signature.args[1], value)
    if slot.rank:
        rank = _at(builder, base, slot.rank.offset)
        lands = outranks(context, builder, owner.family, view.work, rank)
    with builder.if_then(lands):
        _store(context, builder, kind, _at(builder, base, slot.cell.offset), value)


def count_of(context: Any, builder: Any, kind: LanesType, lanes: Any) -> Any:
    if isinstance(kind, ListViewType):
        return _load(context, builder, INT, _at(builder, lanes.data, -WORD))
    return lanes.length


def _checked_index(context: Any, builder: Any, kind: LanesType, lanes: Any, index: Any) -> Any:
    length = count_of(context, builder, kind, lanes)
    from_end = builder.add(index, length)
    index = builder.select(builder.icmp_signed("<", index, _WORD(0)), from_end, index)
    Code(context, builder).give_up(builder.icmp_unsigned(">=", index, length))
    return index


def _element(context: Any, builder: Any, kind: LanesType, lanes: Any, index: Any) -> Any:
    element = kind.element
    if isinstance(element, View):
        row = _at(builder, lanes.data, builder.mul(index, _WORD(element.stride)))
        return pack(context, builder, kind.item, row=row, work=lanes.work)
    offset = builder.mul(index, _WORD(element.size))
    if isinstance(kind, GridViewType):
        line = _at(builder, lanes.data, builder.mul(offset, lanes.width))
        return pack(context, builder, kind.item, data=line, length=lanes.width, work=lanes.work)
    address = _at(builder, lanes.data, offset)
    return packed.load(Code(context, builder), element, kind.family, address)


def _get_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0]
    lanes, index = context.make_helper(builder, kind, args[0]), args[1]
    # Only generated code can reach any other span of views, and it stays in range.
    is_safe = isinstance(kind, UncheckedLanesType) or isinstance(kind.element, View)
    if isinstance(kind, InboxType) or not is_safe:
        index = _checked_index(context, builder, kind, lanes, index)
    return _element(context, builder, kind, lanes, index)


def _set_item(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0]
    lanes, lands = context.make_helper(builder, kind, args[0]), cgutils.true_bit
    index, value = args[1:]
    if not isinstance(kind, UncheckedLanesType):
        index = _checked_index(context, builder, kind, lanes, index)
    is_list = isinstance(kind, ListViewType)
    if kind.converts:
        code, given = Code(context, builder), signature.args[2]
        value = packed.converted(code, kind.element, kind.family, given, value)
    if kind.ranked:
        rank = _at(builder, lanes.ranks, builder.mul(index, _WORD(0 if is_list else INT32.size)))
        lands = outranks(context, builder, kind.family, lanes.work, rank)
    with builder.if_then(lands):
        address = _at(builder, lanes.data, builder.mul(index, _WORD(kind.element.size)))
        _store(context, builder, kind.element, address, value)
    return context.get_dummy_value()


def _length(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    kind = signature.args[0]
    return count_of(context, builder, kind, context.make_helper(builder, kind, args[0]))


def _iterate(context: Any, builder: Any, signature: Any, args: Any) -> Any:
    index = cgutils.alloca_once_value(builder, _WORD(0))
    return pack(context, builder, signature.return_type, lanes=args[0], index=index)


def _next(context: Any, builder: Any, signature: Any, args: Any, result: Any) -> None:
    kind = signature.args[0]
    iterator = context.make_helper(builder, kind, args[0])
    lanes, index = (
        context.make_helper(builder, kind.lanes, iterator.lanes),
        builder.load(iterator.index),
    )
    has_more = builder.icmp_signed("<", index, count_of(context, builder, kind.lanes, lanes))
    result.set_valid(has_more)
    with builder.if_then(has_more):
        result.yield_(_element(context, builder, kind.lanes, lanes, index))
        builder.store(builder.add(index, _WORD(1)), iterator.index)


def _declare(function: Any, arity: int, signature_of: Any) -> None:
    """Type `function` for calls whose first argument is an array, and whose second is an index."""

    def generic(self: Any, args: Any, kws: Any) -> Any:
        fits = len(args) == arity and isinstance(args[0], LanesType)
        if fits and (arity == 1 or isinstance(args[1], _INDEXES)):
            return signature_of(args[0], *args[2:])
        return None

    infer_global(function)(type("LanesTemplate", (AbstractTemplate,), {"generic": generic}))


_declare(len, 1, types.int64)
_declare(operator.getitem, 2, lambda lanes: lanes.item(lanes, types.int64))
_declare(
    operator.setitem,
    3,
    lambda lanes, value: types.none(lanes, types.int64, value if lanes.converts else lanes.item),
)
lower_getattr_generic(ViewType)(_get)
lower_getattr(GridViewType, "shape")(_shape)
lower_setattr_generic(ViewType)(_set)
lower_builtin(len, LanesType)(_length)
lower_builtin(operator.getitem, LanesType, types.Integer)(_get_item)
lower_builtin(operator.setitem, LanesType, types.Integer, types.Any)(_set_item)
lower_builtin("getiter", LanesType)(_iterate)
lower_builtin("iternext", LanesIteratorType)(iternext_impl(RefType.UNTRACKED)(_next))


def _copy_bytes(typing: Any, target: Any, to: Any, source: Any, start: Any, size: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        into = _at(builder, context.make_helper(builder, target, args[0]).data, args[1])
        out_of = _at(builder, context.make_helper(builder, source, args[2]).data, args[3])
        cgutils.raw_memcpy(builder, into, out_of, args[4], 1, align=WORD)
        return context.get_dummy_value()

    return types.none(target, types.int64, source, types.int64, types.int64), lower


copy_bytes = intrinsic(_copy_bytes)
