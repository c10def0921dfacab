"""A run in a few plain words: "take; wait 41.3 s; pull"."""

from collections.abc import Iterator
from enum import Enum
from itertools import groupby
from typing import Any

from tickwise.data.diagnostics import counted
from tickwise.exploration.inputs import Axis
from tickwise.exploration.replays import changes, fields_of, presented
from tickwise.exploration.search import Run, Search
from tickwise.exploration.streams import NO_DRAW

_MOST_PHRASES = 24
# A shorter wait is told in ticks.
_SHORTEST_SECONDS = 0.1


def told(search: Search, run: Run) -> str:
    ticks = (
        " and ".join(text for each in wanted for text in _phrases(*each))
        for wanted in changes(search, run)
    )
    phrases = []
    for text, alike in groupby(ticks):
        count = sum(1 for _ in alike)
        times = f" ({count:,} times)" * (count > 1)
        phrases.append(text + times if text else _wait(count, search.question.rate.hz))
    if (extra := len(phrases) - _MOST_PHRASES) > 1:
        half = _MOST_PHRASES // 2
        phrases[half:-half] = [f"... {extra:,} more ..."]
    luck = ", with the right random numbers" * any(stream != NO_DRAW for _, stream in run)
    return "; ".join(phrases) + luck if run else "from the start"


def spelt(value: Any) -> str:
    if isinstance(value, Enum):
        return value.name
    return str(value).lower() if isinstance(value, bool) else repr(value)


def _phrases(axis: Axis, value: Any) -> Iterator[str]:
    if axis.kind == "signal":
        yield axis.name
    elif axis.kind != "events":
        yield f"{axis.name} = {spelt(presented(axis, value))}"
    else:
        for letter in value:
            fields = ", ".join(f"{name}={spelt(each)}" for name, each in fields_of(letter).items())
            yield f"{letter.event.name}({fields})" if fields else letter.event.name


def _wait(ticks: int, hz: float) -> str:
    if ticks / hz < _SHORTEST_SECONDS:
        return f"wait {counted(ticks, 'tick')}"
    return f"wait {round(ticks / hz, 2):g} s"
