"""Answers a method or a keyword that a newcomer may guess at with the one that exists."""

import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any, ParamSpec, TypeVar

_Class = TypeVar("_Class", bound=type)
_Parameters = ParamSpec("_Parameters")


class _Absent:
    """A `__getattr__` would do the same, and slow down every attribute that does exist."""

    def __init__(self, message: str) -> None:
        self._message = message

    def __get__(self, instance: object, owner: type) -> Any:
        # Given a name, Python adds no suggestion of its own.
        raise AttributeError(self._message, name="")


class Setting(str):
    """The way out for an attribute that a newcomer would set, to no effect."""

    __slots__ = ()


class _Ineffective(_Absent):
    """It warns rather than refuses, since a game may keep a value of its own there."""

    def __init__(self, message: str, name: str) -> None:
        super().__init__(message)
        self._name = name

    def __get__(self, instance: object, owner: type) -> Any:
        own = getattr(instance, "__dict__", {})
        return own[self._name] if self._name in own else super().__get__(instance, owner)

    def __set__(self, instance: object, value: object) -> None:
        warnings.warn(self._message, RuntimeWarning, stacklevel=2)
        vars(instance)[self._name] = value


def lacking(**ways_out: str) -> Callable[[_Class], _Class]:
    """For a class that has none of these attributes."""

    def decorate(cls: _Class) -> _Class:
        for name, way_out in ways_out.items():
            message = f'a {cls.__name__} has no "{name}": {way_out}'
            is_set = isinstance(way_out, Setting)
            setattr(cls, name, _Ineffective(message, name) if is_set else _Absent(message))

        def listed(self: object) -> list[str]:
            return [
                name for name in object.__dir__(self) if name not in ways_out or hasattr(self, name)
            ]

        cls.__dir__ = listed  # type: ignore[method-assign,assignment]
        return cls

    return decorate


def counting_from_start(method: Callable[_Parameters, None]) -> Callable[_Parameters, None]:
    """For a `rewind`, which takes the number of a tick and not how far to go back."""
    ways_out = {
        "seconds": "world.ticks - round(seconds * world.hz)",
        "ticks": "world.ticks - ticks",
    }

    @wraps(method)
    def checked(*args: _Parameters.args, **keywords: _Parameters.kwargs) -> None:
        for keyword in sorted(ways_out.keys() & keywords.keys()):
            raise TypeError(
                f"rewind takes the tick to go back to, not {keyword}=: "
                f"write rewind(max({ways_out[keyword]}, world.oldest_tick))"
            )
        method(*args, **keywords)

    return checked
