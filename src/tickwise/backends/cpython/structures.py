"""Views as CPython sees them: ctypes structures over the same bytes that native code uses."""

import ctypes
import operator
from collections.abc import Callable, Iterator, Mapping
from functools import cache, partial
from typing import Any, NoReturn

import numpy as np

from tickwise.codegen.primitives import fail
from tickwise.codegen.views import Slot, View
from tickwise.data.fields import FieldType

# Hears of each write to a ranked field: the view, the field, the element, the value, and whether
# the write landed.
WriteHook = Callable[[View, str, int | None, Any, bool], None]


def structure(
    name: str, slots: Mapping[str, Slot], size: int = 0, namespace: Mapping[str, Any] | None = None
) -> Any:
    """A ctypes structure that has each slot at its cell's offset, and no other attribute."""
    fields: list[tuple[str, Any]] = []
    used = 0
    for field, slot in sorted(slots.items(), key=lambda item: item[1].cell.offset):
        if slot.cell.offset > used:
            fields.append((f"_gap_{used}", ctypes.c_char * (slot.cell.offset - used)))
        fields.append((field, _c_type(slot.cell.type, slot.writable)))
        used = slot.cell.end
    if size > used:
        fields.append(("_tail", ctypes.c_char * (size - used)))
    members = {"__slots__": (), **(namespace or {}), "_fields_": fields}
    made = type(name, (ctypes.Structure,), members)
    for field, slot in slots.items():
        kind = slot.cell.type
        if slot.writable and (kind.enum or kind.length is not None):
            setattr(made, field, _checked(f"{name}.{field}", kind, getattr(made, field)))
    return made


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
    names = list(view.slots())

    def describe(self: object) -> str:
        values = ((name, getattr(self, name)) for name in names)
        shown = (f"{n}={tuple(v) if hasattr(v, '__iter__') else v!r}" for n, v in values)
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

    members = {n: (lanes if slot.cell.type.length else scalar)(n) for n, slot in slots.items()}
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


@cache
def _c_type(kind: FieldType, writable: bool) -> Any:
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
