"""Carries a running script over an edit: to the same await, with its locals by name."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.scripts.outline import CLOCK, PREFIX, Await, Kept, Script, place_cell
from tickwise.catalog.scripts.runtime import NEXT_UPDATE
from tickwise.catalog.specs import Need
from tickwise.compiler.terms import Use
from tickwise.layout.layer import owner_names, script_key, script_owner
from tickwise.layout.schema import Owner, Place
from tickwise.persist.migration.awaits import pair_awaits
from tickwise.persist.migration.report import Verb

_paired = lru_cache(maxsize=64)(pair_awaits)


class _LostError(Exception):
    """Says why a script cannot go on from where it is."""


class _Moved(NamedTuple):
    """`lost` has the rows that cannot go on, by the reason. `notes` are verbs and messages."""

    time: Any
    columns: dict[str, NDArray[Any]]
    lost: dict[str, NDArray[np.bool_]]
    notes: list[tuple[Verb, str]]


class StateScripts:
    """The scripts of a new state. `former` has the old key of each of its values that lives on.

    `saved` and `owners` are those of the old state, and `outlines` those of its graph.
    """

    def __init__(
        self,
        uses: Sequence[Use],
        former: Mapping[str, str],
        saved: Mapping[str, Place],
        owners: Mapping[str, Owner],
        outlines: Mapping[str, Script],
    ) -> None:
        self._added: list[str] = []
        self._edited: dict[str, _Edit] = {}
        for use, name in zip(uses, owner_names(uses), strict=True):
            if use.logic.script and (clock := former.get(script_key(name, CLOCK))):
                was = script_owner(clock)
                if (outline := outlines[owners[was].family]) != use.logic.script:
                    self._edited[name] = _Edit(outline, was, saved, use)
            elif use.logic.script:
                self._added.append(name)

    def lost(self, rows: NDArray[np.uint8], chosen: Any) -> Iterator[tuple[str, NDArray[np.bool_]]]:
        """Why a script cannot go on, and in which of the chosen rows."""
        for name, edit in self._edited.items():
            for reason, which in edit.move(rows[chosen], 0).lost.items():
                yield f"script {name} cannot go on, as {reason}", which

    def values(
        self, rows: NDArray[np.uint8], chosen: Any, time: Any, note: Callable[[Verb, str], None]
    ) -> Iterator[tuple[str, Any]]:
        """By key, those that cannot be copied as they are. `time` is that of the state."""
        for name in self._added:
            # It has no time to make up.
            yield script_key(name, CLOCK), time
            note("added", f"script {name} starts from its beginning")
        for name, edit in self._edited.items():
            moved = edit.move(rows[chosen], time)
            yield from ((script_key(name, cell), each) for cell, each in moved.columns.items())
            for verb, message in moved.notes:
                note(verb, f"in script {name}, {message}")


class _Edit:
    """`saved` has the values of its old state, among which it had the name `owner`."""

    def __init__(self, old: Script, owner: str, saved: Mapping[str, Place], use: Use) -> None:
        assert use.logic.script
        self._old, self._new = old, use.logic.script
        prefix = script_key(owner, "")
        self._places = {k.removeprefix(prefix): p for k, p in saved.items() if k.startswith(prefix)}
        block = use.logic.takes(Need.MEMORY)
        (memory,) = {each.block for each in block if each.block and each.block.cls is None}
        self._types = {field.name: field.type for field in memory.fields}

    def move(self, rows: NDArray[np.uint8], time: Any) -> _Moved:
        """The new memory of these old rows."""
        columns = {name: np.zeros(len(rows), kind.dtype) for name, kind in self._types.items()}
        for name, kind in self._types.items():
            columns[name][:] = kind.zero
        moved = _Moved(time, columns, {}, [])
        columns[CLOCK][:] = self._places[CLOCK].column(rows)
        self._move(rows, np.ones(len(rows), np.bool_), 0, (0, 0), moved)
        return moved

    def _place(self, cell: str) -> Place:
        if cell not in self._places:
            raise _LostError("the save lacks a part of its memory")
        return self._places[cell]

    def _move(
        self, rows: Any, chosen: Any, depth: int, functions: tuple[int, int], moved: _Moved
    ) -> None:
        old, new = self._old.functions[functions[0]], self._new.functions[functions[1]]
        numbers = self._place(place_cell(depth)).column(rows)
        for number in np.unique(numbers[chosen]).tolist():
            there = chosen & (numbers == number)
            if number <= 0:
                moved.columns[place_cell(depth)][there] = number
                continue
            try:
                place = _paired(old, new).get(number - 1)
                if place is None:
                    gone = "is gone, or cannot be told from another"
                    raise _LostError(f"the await that it was at in {old.name} {gone}")
                before, after = old.awaits[number - 1], new.awaits[place]
                moved.columns[place_cell(depth)][there] = place + 1
                for kept in after.kept:
                    self._move_local(rows, there, before, kept, moved)
                if after.is_timed:
                    clock = moved.columns[CLOCK]
                    np.copyto(clock, moved.time, where=there & (clock == NEXT_UPDATE))
                if after.helper:
                    self._move(rows, there, depth + 1, (before.helper, after.helper), moved)
            except _LostError as error:
                _lose(moved, str(error), there)

    def _move_local(self, rows: Any, chosen: Any, before: Await, kept: Kept, moved: _Moved) -> None:
        old = next((each for each in before.kept if each.name == kept.name), None)
        subject = "a loop or a limit" if kept.name.startswith(PREFIX) else f"the local {kept.name}"
        is_set = np.ones(len(rows), np.bool_)
        if old is None and (kept.initial is None or len(kept.cells) != 1):
            raise _LostError(f"{subject} is new, and has no value yet")
        if old is None:
            moved.columns[kept.cells[0]][chosen] = kept.initial
            moved.notes.append(("added", f"{subject} was added, as {kept.initial!r}"))
        else:
            is_set = self._place(old.flag).column(rows) if old.flag else is_set
            for cell, fits in self._parts(rows, chosen, old, kept, moved):
                reason = f"{subject} does not fit its new type, {self._types[cell]}"
                _lose(moved, reason, chosen & is_set & ~fits)
        if kept.flag:
            moved.columns[kept.flag][chosen] = is_set[chosen]
        else:
            _lose(moved, f"{subject} has no value yet", chosen & ~is_set)

    def _parts(
        self, rows: Any, chosen: Any, old: Kept, new: Kept, moved: _Moved
    ) -> Iterator[tuple[str, Any]]:
        """Copy each part of a local, and give its cell with the rows in which it fits."""
        sources = {part: cell for cell, (part, _) in zip(old.cells, old.parts, strict=True)}
        for cell, (part, name) in zip(new.cells, new.parts, strict=True):
            if part not in sources:
                raise _LostError(f"{new.name}{part} is new, and has no value yet")
            saved, kind = self._place(sources[part]).typed(rows), self._types[cell]
            values, fits = saved.as_column(kind, kind.zero)
            moved.columns[cell][chosen] = values[chosen]
            if (part, name) not in old.parts and fits[chosen].any():
                change = f"went from {dict(old.parts)[part]} to {name}"
                moved.notes.append(("converted", f"the local {new.name}{part} {change}"))
            yield cell, fits


def _lose(moved: _Moved, reason: str, rows: NDArray[np.bool_]) -> None:
    """Each row is put down to the first reason that it has."""
    for known in moved.lost.values():
        rows = rows & ~known
    if rows.any():
        moved.lost[reason] = moved.lost.get(reason, False) | rows
