"""Finds the texts that are written out in logic, which are all that it may store."""

from collections.abc import Iterable, Iterator
from types import CodeType, FunctionType

from tickwise.catalog.reach import Reach
from tickwise.catalog.specs import Logic
from tickwise.data.texts import MAX_LENGTH


def texts_of(logics: Iterable[Logic], constants: Iterable[object]) -> list[str]:
    """Those in the code and the data that `logics` reach, and in `constants` such as config."""
    reached = (step.value for each in logics for step in Reach.of(each, with_data=True).found)
    return sorted({text for text in _within(("", *reached, *constants)) if len(text) <= MAX_LENGTH})


def _within(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield str.__str__(value)
    elif isinstance(value, FunctionType):
        yield from _within(value.__code__)
    elif isinstance(value, CodeType):
        yield from _within(value.co_consts)
    elif isinstance(value, type):
        yield from _within(tuple(getattr(value, "_field_defaults", {}).values()))
    elif isinstance(value, tuple | list | frozenset):
        for item in value:
            yield from _within(item)
