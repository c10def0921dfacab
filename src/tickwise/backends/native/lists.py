"""The methods of a list field in native code, written out so that the usual rules compile them."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate, infer_getattr
from numba.extending import intrinsic, lower_getattr_generic

from tickwise.backends.native.access import count_of, outranks
from tickwise.backends.native.kinds import ListViewType, MethodType
from tickwise.backends.native.numbers import WHOLE, Code
from tickwise.data.packed import WORD


@intrinsic  # type: ignore[untyped-decorator]
def _splice(typing: Any, items: Any, place: Any, removed: Any, added: Any) -> Any:
    """Take items out at `place`, and leave room there for others, which the caller then sets."""

    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        code, lanes = Code(context, builder), context.make_helper(builder, items, args[0])
        _, start, taken, given = args
        before, size = count_of(context, builder, items, lanes), WHOLE(items.element.size)
        after = builder.add(builder.sub(before, taken), given)
        code.give_up(code.compare(">", after, items.capacity if items.writable else -1))
        if items.ranked:
            wins = outranks(context, builder, items.family, lanes.work, lanes.ranks)
            code.give_up(builder.not_(wins))

        def at(index: Any) -> Any:
            return builder.gep(lanes.data, [builder.mul(index, size)])

        rest, moved = builder.add(start, taken), builder.add(start, given)
        with builder.if_then(code.compare("<", rest, before)):
            cgutils.raw_memmove(builder, at(moved), at(rest), builder.sub(before, rest), size)
        with builder.if_then(code.compare("<", after, before)):
            cgutils.memset(builder, at(after), builder.mul(builder.sub(before, after), size), 0)
        count = builder.gep(lanes.data, [WHOLE(-WORD)])
        builder.store(after, builder.bitcast(count, WHOLE.as_pointer()))
        return context.get_dummy_value()

    return types.none(items, types.int64, types.int64, types.int64), lower


def append(items: Any, item: Any) -> None:
    _splice(items, len(items), 0, 1)
    items[-1] = item


def extend(items: Any, more: Any) -> None:
    place, end = len(items), len(items) + len(more)
    _splice(items, place, 0, len(more))
    for item in more:
        # A list may be extended by itself.
        if place == end:
            break
        items[place] = item
        place += 1


def insert(items: Any, index: int, item: Any) -> None:
    place = max(0, index + len(items)) if index < 0 else min(index + 0, len(items))
    _splice(items, place, 0, 1)
    items[place] = item


def pop(items: Any, index: int = -1) -> Any:
    item = items[index]
    _splice(items, index % len(items), 1, 0)
    return item


def remove(items: Any, item: Any) -> None:
    _splice(items, index(items, item), 1, 0)


def index(items: Any, item: Any) -> int:
    for place in range(len(items)):
        if items[place] == item:
            return place
    raise ValueError


def count(items: Any, item: Any) -> int:
    total = 0
    for each in items:
        total += int(each == item)
    return total


def clear(items: Any) -> None:
    _splice(items, 0, len(items), 0)


def assign(items: Any, values: Any) -> None:
    """`values` may be the list itself."""
    kept = min(len(items), len(values))
    _splice(items, kept, len(items) - kept, len(values) - kept)
    for place, value in enumerate(values):
        items[place] = value


_METHODS = {f.__name__: f for f in (append, extend, insert, pop, remove, index, count, clear)}


@infer_getattr
class _Methods(AttributeTemplate):  # type: ignore[misc]
    key = ListViewType

    def generic_resolve(self, owner: ListViewType, name: str) -> Any:
        return MethodType(owner, owner.family.jit(_METHODS[name])) if name in _METHODS else None


lower_getattr_generic(ListViewType)(lambda context, builder, kind, value, name: value)
