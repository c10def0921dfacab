"""Views as CPython sees them: ctypes structures over the same bytes that native code uses."""

import ctypes
import operator
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from typing import Any, NoReturn

import numpy as np

from tickwise.backends.cpython import packed
from tickwise.catalog.scripts.outline import local_in
from tickwise.codegen.primitives import fail
from tickwise.codegen.views import Slot, View
from tickwise.data.fields import FieldType
from tickwise.data.packed import VEC2, VEC3, WORD, ListType

# Hears of each write to a ranked field: the view, the field, the element, the value, and whether
# the write landed.
WriteHook = Callable[[View, str, int | None, Any, bool], None]


def structure(
    name: str,
    slots: Mapping[str, Slot],
    size: int = 0,
    namespace: Mapping[str, Any] | None = None,
    *,
    as_stored: bool = False,
) -> Any:
    """A ctypes structure that has each slot at its cell's offset, and no other attribute.

    Text, records and lists are what logic takes them for, or else their bytes `as_stored`.
    Slots of one cell are names for one attribute.
    """
    fields: list[tuple[str, Any]] = []
    used, first_names = 0, dict[str, str]()
    for field, slot in sorted(slots.items(), key=lambda item: item[1].cell.offset):
        if first_names.setdefault(slot.cell.name, field) != field:
            continue
        if slot.cell.offset > used:
            fields.append((f"_gap_{used}", ctypes.c_char * (slot.cell.offset - used)))
        if slot.cell.type in (VEC2, VEC3):
            # For logic that has been rewritten by `components`.
            fields += [
                (f"{field}.{axis}", ctypes.c_double)
                for axis in "xyz"[: slot.cell.type.size // WORD]
            ]
        else:
            fields.append((field, _c_type(slot.cell.type, slot.writable)))
        used = slot.cell.end
    if size > used:
        fields.append(("_tail", ctypes.c_char * (size - used)))
    members = {"__slots__": (), **(namespace or {}), "_fields_": fields}
    made = type(name, (ctypes.Structure,), members)
    for field, slot in slots.items():
        kind = slot.cell.type
        if (first := first_names[slot.cell.name]) != field:
            setattr(made, field, getattr(made, first))
        elif kind.is_packed and as_stored:
            setattr(made, field, packed.stored_property(kind, slot.cell.offset))
        elif kind.is_packed:
            what = _label(name, field, slot)
            setattr(made, field, packed.field_property(what, kind, slot.cell.offset, slot.writable))
        elif slot.writable and (kind.enum or kind.length is not None):
            setattr(made, field, _checked(f"{name}.{field}", kind, getattr(made, field)))
    return made


def _label(view: str, field: str, slot: Slot) -> str:
    if local := local_in(field):
        return f"the script's local {local}"
    return slot.cell.label if field == slot.cell.name and slot.cell.label else f"{view}.{field}"


def _checked(what: str, kind: FieldType, raw: Any) -> property:
    """A field that takes only an enum's members, or any sequence of an array's length."""

    def write(owner: object, value: Any) -> None:
        if kind.length is None:
            raw.__set__(owner, _member(kind, value))
        else:
            _assign(what, raw.__get__(owner), value)

    return property(raw.__get__, write)


def _member(kind: FieldType, value: Any) -> Any:
    if operator.index(value) not in _numbers_of(kind.enum):
        fail("{} has no member with the number {}", kind.element, int(value))
    return value


@cache
def _numbers_of(enum: Any) -> frozenset[int]:
    return frozenset(map(int, enum))


def _assign(what: str, array: Any, values: Any) -> None:
    if not hasattr(values, "__len__") or len(values) != len(array):
        fail("{} takes a sequence of {} values, not {!r}", what, len(array), values)
    for index, value in enumerate(values):
        array[index] = value


def behaviour(view: View) -> dict[str, Any]:
    """The methods of a view's class: its own, a `repr`, and a guard if it is read-only."""
    names = [name for name in view.slots() if not name.startswith("_")]

    def describe(self: object) -> str:
        values = ((name, getattr(self, name)) for name in names)
        shown = (f"{n}={tuple(v) if isinstance(v, _ARRAYS) else v!r}" for n, v in values)
        return f"{view.name}({', '.join(shown)})"

    def refuse(self: object, name: str, value: object) -> NoReturn:
        fail("cannot set {}.{}: {}", view.name, name, view.refusal)

    methods: dict[str, Any] = {**view.methods, "__repr__": describe}
    if view.refusal and not any(slot.writable for slot in view.slots().values()):
        methods["__setattr__"] = refuse
    return methods


def ranked_view(view: View, scratch: Any, work: Any, hook: WriteHook | None) -> Any:
    """An operation whose writes land only if `work.rank` is at least that of the last one."""
    slots = view.slots()
    values = structure(view.name, slots).from_buffer(scratch)
    rank_slots = {name: Slot(slot.rank) for name, slot in slots.items() if slot.rank}
    ranks = structure("Ranks", rank_slots).from_buffer(scratch)

    def scalar(name: str) -> property:
        def write(_: object, value: object) -> None:
            lands = work.rank >= getattr(ranks, name)
            if lands:
                setattr(values, name, value)
                setattr(ranks, name, work.rank)
            if hook:
                hook(view, name, None, value, lands)

        return property(lambda _: getattr(values, name), write)

    def lanes(name: str) -> property:
        report = hook and partial(hook, view, name)
        array = _RankedArray(getattr(values, name), getattr(ranks, name), work, report)
        return property(lambda _: array, lambda _, new: _assign(f"{view.name}.{name}", array, new))

    def whole(name: str) -> property:
        """A text, a record or a list has one rank. A change to a list counts as a write."""
        cell, what = slots[name].cell, f"{view.name}.{name}"

        def lands(_: object = None) -> bool:
            setattr(ranks, name, max(work.rank, getattr(ranks, name)))
            return bool(work.rank == getattr(ranks, name))

        def write(_: object, value: object) -> None:
            stored = packed.encoded(what, cell.type, value)
            if has_landed := lands():
                packed.put(values, cell.offset, stored)
            if hook:
                hook(view, name, None, stored, has_landed)

        if not isinstance(cell.type, ListType):
            return property(lambda _: getattr(values, name), write)
        plain = packed.view_class(what, cell.type, cell.offset, writable=True)

        def splice(items: Any, *change: Any) -> None:
            plain._splice(items, *change)  # noqa: SLF001
            if hook:
                hook(view, name, None, list(items), lands())

        items = type("List", (plain,), {"_lands": lands, "_splice": splice})(values)
        return property(lambda _: items, write)

    members = {
        name: (lanes if cell.type.length else whole if cell.type.is_packed else scalar)(name)
        for name, (cell, *_) in slots.items()
    }
    return type(view.name, (), {"__slots__": (), **behaviour(view), **members})()


class _RankedArray:
    __slots__ = ("_ranks", "_report", "_values", "_work")

    def __init__(
        self, values: Any, ranks: Any, work: Any, report: Callable[[int, Any, bool], None] | None
    ) -> None:
        self._values, self._ranks, self._work, self._report = values, ranks, work, report

    def __len__(self) -> int:
        return len(self._values)

    def __iter__(self) -> Iterator[Any]:
        yield from self._values

    def __getitem__(self, index: int) -> Any:
        return self._values[index]

    def __setitem__(self, index: int, value: object) -> None:
        rank = self._work.rank
        lands = rank >= self._ranks[index]
        if lands:
            self._values[index] = value
            self._ranks[index] = rank
        if self._report:
            self._report(index % len(self._values), value, lands)


_ARRAYS = (ctypes.Array, memoryview, _RankedArray)


@cache
def _c_type(kind: FieldType, writable: bool) -> Any:
    if kind.is_packed:
        return ctypes.c_int64 * (kind.size // WORD)
    element = np.ctypeslib.as_ctypes_type(kind.dtype)
    if kind.length is None:
        return element
    array: Any = element * kind.length

    def store(self: object, index: object, value: Any) -> None:
        if not writable:
            fail("cannot change an array of a read-only block")
        members = [_member(kind, each) for each in value] if isinstance(index, slice) else None
        array.__setitem__(self, index, _member(kind, value) if members is None else members)

    is_guarded = kind.enum or not writable
    return type("GuardedArray", (array,), {"__setitem__": store}) if is_guarded else array
