"""Answers a method or a keyword that a newcomer may guess at with the one that exists."""

from collections.abc import Callable
from functools import wraps
from typing import NoReturn, ParamSpec, TypeVar

_Class = TypeVar("_Class", bound=type)
_Parameters = ParamSpec("_Parameters")


class _Absent:
    """A `__getattr__` would do the same, and slow down every attribute that does exist."""

    def __init__(self, message: str) -> None:
        self._message = message

    def __get__(self, instance: object, owner: type) -> NoReturn:
        # Given a name, Python adds no suggestion of its own.
        raise AttributeError(self._message, name="")


def lacking(**ways_out: str) -> Callable[[_Class], _Class]:
    """For a class that has none of these attributes."""

    def decorate(cls: _Class) -> _Class:
        for name, way_out in ways_out.items():
            setattr(cls, name, _Absent(f'a {cls.__name__} has no "{name}": {way_out}'))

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
