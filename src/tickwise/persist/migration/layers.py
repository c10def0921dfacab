"""Carries a layer over: its active states, and all that they remember."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.compiler.lookup import find_state
from tickwise.compiler.tables import ROOT, StateRow
from tickwise.data.errors import UnknownNameError
from tickwise.layout.layer import NO_STATE, LayerLayout
from tickwise.layout.row import STOPPED
from tickwise.layout.schema import Group, LayerSchema, Owner, StateSchema, memory_types
from tickwise.persist.migration.matching import pair, pair_parents
from tickwise.persist.migration.owners import Locals, former_keys
from tickwise.persist.migration.report import Fallback, Notes, actors
from tickwise.persist.saved import SavedPopulation
from tickwise.storage.snapshot import PopulationSnapshot

INITIAL = "initial"


class Sides(NamedTuple):
    old: SavedPopulation
    # Its rows start blank.
    new: PopulationSnapshot
    new_owners: Mapping[str, Mapping[str, Owner]]
    fallback: Fallback
    notes: Notes


class LayerMigration:
    """`pairs` maps the index of each old state that lives on to its new one."""

    def __init__(
        self, sides: Sides, old: LayerSchema | None, schema: LayerSchema, new: LayerLayout
    ) -> None:
        self._old_rows, self._records, self._notes = sides.old.rows, sides.new.records, sides.notes
        self._layout, self._fallback = sides.new.layout, sides.fallback
        self._old_owners, self._new_owners = sides.old.schema.owners, sides.new_owners
        self.old, self._schema, self.new = old, schema, new
        self.pairs = pair(
            old.states if old else (),
            schema.states,
            lambda state: state.id,
            lambda state: state.path,
            lambda state: state.path.rpartition(".")[2],
        )
        old_parents = [state.parent for state in old.states] if old else []
        pair_parents(old_parents, [state.parent for state in schema.states], self.pairs)
        self._origins = {new_index: old_index for old_index, new_index in self.pairs.items()}

    def run(self, chosen: Mapping[int, str | None]) -> None:
        """`chosen` has the states that a migration function named, by row."""
        if self.old:
            self._note_renames(self.old)
            self._carry_own_values(self.old)
        lost: defaultdict[int, int] = defaultdict(int)
        for group, name in self._groups(chosen):
            if name is not None:
                if self.new.status:
                    self._records[self.new.status.name][group.rows] = 0
                target = self._named(name, "the migration function chose")
                text = f"the migration function put {actors(len(group.rows))} in {name}"
                self._notes.add("changed", f"{text} (layer {self._schema.name})")
            elif not group.active:
                target = NO_STATE
            elif (target := self.pairs.get(group.active[-1])) is None:
                lost[group.active[-1]] += len(group.rows)
                if (instead := self._fallback_for(group.active[-1])) is not None:
                    target = self._named(instead, "the fallback names")
            if target is not None:
                self._put(group, target)
        for state, count in lost.items():
            self._note_loss(state, count)
        self._clear_stopped()

    def _groups(self, chosen: Mapping[int, str | None]) -> Iterator[tuple[Group, str | None]]:
        everyone = [Group(np.arange(len(self._records)), [], [])]
        for group in self.old.groups(self._old_rows) if self.old else everyone:
            by_name: defaultdict[str | None, list[int]] = defaultdict(list)
            for row in group.rows.tolist() if chosen else ():
                by_name[(chosen[row] or INITIAL) if row in chosen else None].append(row)
            for name, rows in by_name.items():
                yield group._replace(rows=np.array(rows)), name
            if not chosen:
                yield group, None

    def _named(self, name: str, source: str) -> int | None:
        """NO_STATE stands for starting the layer again."""
        try:
            return find_state(self._layout.tables, name, self._schema.name)[1].index
        except UnknownNameError as error:
            if name == INITIAL:
                return NO_STATE
            self._notes.refuse(f"{source} a state that is not there: {error}")
            return None

    def _fallback_for(self, state: int) -> str | None:
        """A mapping may name the lost state, a state above it or its layer. The nearest wins."""
        if (fallback := self._fallback) is None or isinstance(fallback, str):
            return fallback
        assert self.old
        paths = [self.old.states[index].path for index in reversed(self.old.chain(state))]
        for path in [*(f".{self.old.name}.{path}" for path in paths), f".{self.old.name}"]:
            if fitting := [key for key in fallback if path.endswith(f".{key}")]:
                return fallback[max(fitting, key=len)]
        return fallback.get(self._schema.name)

    def _note_loss(self, state: int, count: int) -> None:
        assert self.old
        path, name = self.old.states[state].path, self._fallback_for(state)
        lost = f"state {path} of layer {self.old.name} no longer exists"
        if name is not None:
            self._notes.add("replaced", f"{lost}, so {actors(count)} fell back to {name}")
        else:
            self._notes.refuse(
                f"{lost}, and is active in {actors(count)}: if it was renamed, give it "
                f'"id: {path.rpartition(".")[2]}"; or pass fallback="SomeState", '
                f'fallback="{INITIAL}" or a migrate= function'
            )

    def _put(self, group: Group, target: int) -> None:
        """States that were entered stay so, with all above them. The rest wait for the tick."""
        table, rows = self.new.table, group.rows
        if target == NO_STATE:
            return
        state = table.states[target]
        while self._must_descend(state, group):
            state = table.states[state.children[0] if state.initial is None else state.initial]
        kept = {self.pairs[index] for index in group.entered if index in self.pairs}
        depth = max((table.states[i].depth + 1 for i in state.chain if i in kept), default=0)
        self._records[self.new.state.name][rows] = state.index
        self._records[self.new.entering.name][rows] = 0 if depth > state.depth else depth + 1
        time: Any = 0
        for index in reversed(state.chain[:depth]):
            origin = self._origins[index] if index in kept else None
            saved = self.old.states[origin] if self.old and origin is not None else None
            time = self._carry_locals(index, saved, rows, time)
        timer = self.new.cell(ROOT, "seconds")
        if timer and self.old and "seconds" not in self.old.values:
            self._records[timer.name][rows] = time

    def _must_descend(self, state: StateRow, group: Group) -> bool:
        """A tree may rest in a parent: one that selects itself, or a link whose tree has ended."""
        if not state.children or self.new.table.kind == "machine":
            return bool(state.children)
        rested = self.old and group.active and self.pairs.get(group.active[-1]) == state.index
        has_ended = rested and self.old and "link" in self.old.states[group.active[-1]].values
        return state.select != "self" and not (has_ended and state.is_link)

    def _carry_locals(
        self, state: int, old: StateSchema | LayerSchema | None, rows: Any, time_below: Any = 0
    ) -> Any:
        """Returns the state's time. One that had no timer takes that of the state below it."""
        table = self.new.table
        uses = table.evaluators if state == ROOT else table.states[state].uses
        where = f"layer {table.name}" if state == ROOT else f"state {table.states[state].path}"
        new = table if state == ROOT else table.states[state]
        declared, saved = memory_types(uses), old.values if old else {}
        former = former_keys(
            Locals(saved, self._old_owners.get(old.id, {}) if old else {}),
            Locals(self.new.locals[state], self._new_owners.get(new.id, {})),
            uses,
        )
        for key, (cell, on_entry) in self.new.locals[state].items():
            column = self._records[cell.name]
            if key not in former:
                column[rows] = time_below if key == "seconds" else on_entry
                if key.startswith("memory"):
                    self._notes.add("added", f"{key} of {where} was added")
                continue
            values = saved[former[key]].typed(self._old_rows, rows)
            kind = declared.get(key, cell.type)
            column[rows], fits = values.as_column(kind, on_entry)
            if not values.is_of(kind):
                reset = "" if fits.all() else ", and what did not fit was reset"
                change = f"went from {values.spell_type()} to {kind}{reset}"
                self._notes.add("converted", f"{key} of {where} {change}")
        for key in saved:
            if key not in former.values() and key.startswith(("memory", "delay", "task")):
                self._notes.add("removed", f"{key} of {where} was removed")
        return saved["seconds"].column(self._old_rows)[rows] if "seconds" in saved else time_below

    def _carry_own_values(self, old: LayerSchema) -> None:
        self._carry_locals(ROOT, old, slice(None))
        cells = {"status": self.new.status, "started": self.new.started}
        cells |= {f"carried {name}": cell for name, cell in self.new.carried.items()}
        for key, cell in cells.items():
            if cell and key in old.values:
                self._records[cell.name] = old.values[key].column(self._old_rows)
        for parent, cell in self.new.last_child.items():
            origin = self._origins.get(parent)
            if origin is not None and (place := old.values.get(f"last {old.states[origin].id}")):
                last = self.renumbered(place.column(self._old_rows))
                is_child = np.isin(last, self.new.table.states[parent].children)
                self._records[cell.name] = np.where(is_child, last, NO_STATE)

    def renumbered(self, states: NDArray[Any]) -> NDArray[Any]:
        """Old indexes as new ones, with NO_STATE for the lost."""
        count = len(self.old.states) if self.old else 0
        table = np.array([*(self.pairs.get(index, NO_STATE) for index in range(count)), NO_STATE])
        found: NDArray[Any] = table[np.clip(states, NO_STATE, count)]
        return found

    def has_entered(self, states: NDArray[Any]) -> NDArray[np.bool_]:
        """For each row, whether its state in `states` is now entered."""
        rows = self._records[:, np.newaxis].view(np.uint8)
        is_entered = np.zeros(len(states), np.bool_)
        for group in self._schema.groups(rows):
            is_entered[group.rows] = np.isin(states[group.rows], group.entered)
        return is_entered

    def _clear_stopped(self) -> None:
        stopped = self._records[self._layout.flags.name] & STOPPED != 0
        for cell in self.new.cells:
            self._records[cell.name][stopped] = cell.default
        self._records[self.new.state.name][stopped] = NO_STATE
        self._records[self.new.entering.name][stopped] = 0

    def _note_renames(self, old: LayerSchema) -> None:
        if old.name != self._schema.name:
            self._notes.add("renamed", f"layer {old.name} is now {self._schema.name}")
        for before, after in sorted(self.pairs.items()):
            was, now = old.states[before], self._schema.states[after]
            text = f"state {was.path} of layer {old.name} is now {now.path}"
            if self.pairs.get(was.parent, ROOT if was.parent == ROOT else None) != now.parent:
                self._notes.add("moved", text)
            elif was.path.rpartition(".")[2] != now.path.rpartition(".")[2]:
                self._notes.add("renamed", text)
