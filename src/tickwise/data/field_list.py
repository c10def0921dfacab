"""List and array fields as the game sees them."""

from collections.abc import Callable, Iterable
from functools import partialmethod
from typing import Any

_CHANGES = (
    "append", "extend", "insert", "pop", "remove", "clear", "sort", "reverse", "__setitem__",
    "__delitem__", "__iadd__", "__imul__",
)  # fmt: skip


class FieldList(list[Any]):
    """The items as they were when it was read. Changing it reads the field again, and sets it."""

    def __init__(
        self, items: Iterable[Any], read: Callable[[], Any], write: Callable[[Any], None]
    ) -> None:
        super().__init__(items)
        self._read, self._write = read, write

    def __eq__(self, other: object) -> bool:
        return list(self) == (list(other) if isinstance(other, tuple) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)

    def _change(self, name: str, *args: Any, **named: Any) -> Any:
        items = list(self._read())
        result = getattr(items, name)(*args, **named)
        self._write(items)
        super().__setitem__(slice(None), self._read())
        return self if result is items else result


class FieldArray(tuple[Any, ...]):
    """The elements as they were when it was read. Setting one sets it in the field, not here."""

    _read: Callable[[], Any]
    _write: Callable[[Any], None]

    @classmethod
    def of(
        cls, items: Iterable[Any], read: Callable[[], Any], write: Callable[[Any], None]
    ) -> "FieldArray":
        made = cls(items)
        made._read, made._write = read, write
        return made

    def __setitem__(self, index: int | slice, value: Any) -> None:
        items = list(self._read())
        items[index] = value
        self._write(items)

    def __reduce__(self) -> tuple[Any, ...]:
        return tuple, (tuple(self),)


for _name in _CHANGES:
    setattr(FieldList, _name, partialmethod(FieldList._change, _name))  # noqa: SLF001
