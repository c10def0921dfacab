"""Carries a layer over: its active states, and all that they remember."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.catalog.scripts.outline import CLOCK
from tickwise.compiler.lookup import find_state
from tickwise.compiler.tables import ROOT, StateRow
from tickwise.data.errors import UnknownNameError
from tickwise.layout.layer import NO_STATE, LayerLayout, in_use, script_key, script_owner
from tickwise.layout.row import STOPPED
from tickwise.layout.schema import Group, LayerSchema, Owner, StateSchema, memory_types
from tickwise.layout.timers import COOLDOWN
from tickwise.persist.migration.matching import pair, pair_parents
from tickwise.persist.migration.owners import Locals, former_keys
from tickwise.persist.migration.report import Fallback, Notes, Verb, actors
from tickwise.persist.migration.scripts import StateScripts
from tickwise.persist.migration.stacks import Chain, entered_on, held, without_interruptions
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
        # How many actors had each old state that is gone, as "active" or "paused".
        self._lost: Counter[tuple[int, str]] = Counter()
        # How many had one that cannot stay paused, and whether the game has said what to do.
        self._dropped: Counter[tuple[int, bool]] = Counter()
        # How many enter a new state again, for each reason that one of its scripts gives.
        self._restarts: Counter[tuple[int, str]] = Counter()
        # How many had each new state as an interruption inside one that is entered again.
        self._ended: Counter[int] = Counter()
        self._old_scripts = sides.old.schema.scripts

    def run(self, chosen: Mapping[int, str | None]) -> None:
        """`chosen` has the states that a migration function named, by row."""
        if self.old:
            self._note_renames(self.old)
            self._carry_own_values(self.old)
        for group, name in self._groups(chosen):
            self._carry_group(group, name)
        for (state, how), count in self._lost.items():
            self._note_loss(state, how, count)
        for (state, is_allowed), count in self._dropped.items():
            self._note_drop(state, is_allowed, count)
        for (state, reason), count in self._restarts.items():
            where = f"state {self.new.table.states[state].path} of layer {self._schema.name}"
            self._notes.add("replaced", f"{reason}, so {actors(count)} will enter {where} again")
        for state, count in self._ended.items():
            where = f"state {self.new.table.states[state].path} of layer {self._schema.name}"
            reason = f"{where} had interrupted inside a state that is entered again"
            self._notes.add("dropped", f"{reason}, so it ends with no exit in {actors(count)}")
        if self.old and self.new.runs:
            self._carry_runs(self.old)
        self._clear_stopped()

    def _carry_group(self, group: Group, name: str | None) -> None:
        if name is not None:
            if self.new.status:
                self._records[self.new.status.name][group.rows] = 0
            target = self._chosen(name, len(group.rows))
        elif not group.active:
            target = NO_STATE
        elif (target := self.pairs.get(group.active[-1])) is None:
            target = self._replacement(group.active[-1], "active", len(group.rows))
        if target is not None:
            active = () if target == NO_STATE else self._path_to(target, group.active)
            for part, restarted in self._by_restart(group, active):
                self._put(part, target, name is not None, restarted)

    def _chosen(self, name: str, count: int) -> int | None:
        target = self._named(name, "the migration function chose")
        text = f"the migration function put {actors(count)} in {name}"
        self._notes.add("changed", f"{text} (layer {self._schema.name})")
        return target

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

    def _replacement(self, state: int, how: str, count: int) -> int | None:
        self._lost[state, how] += count
        name = self._fallback_for(state)
        return None if name is None else self._named(name, "the fallback names")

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

    def _note_loss(self, state: int, how: str, count: int) -> None:
        assert self.old
        path, name = self.old.states[state].path, self._fallback_for(state)
        lost = f"state {path} of layer {self.old.name} no longer exists"
        if name is not None:
            who = actors(count) + " that had it paused" * (how == "paused")
            self._notes.add("replaced", f"{lost}, so {who} fell back to {name}")
        else:
            self._notes.refuse(
                f"{lost}, and is {how} in {actors(count)}: if it was renamed, give it "
                f'"id: {path.rpartition(".")[2]}"; or pass fallback="SomeState", '
                f'fallback="{INITIAL}" or a migrate= function'
            )

    def _note_drop(self, state: int, is_allowed: bool, count: int) -> None:
        assert self.old
        where = f"state {self.old.states[state].path} of layer {self.old.name}"
        text = f"{where} is paused in {actors(count)}, and the graph can no longer pause it there"
        if is_allowed:
            self._notes.add("dropped", f"{text}, so it was dropped with no exit")
        else:
            self._notes.refuse(f'{text}: to drop it with no exit, pass fallback="{INITIAL}"')

    def _by_restart(
        self, group: Group, active: Collection[int]
    ) -> Iterator[tuple[Group, set[int]]]:
        """Splits a group by the new states whose scripts cannot go on, with all below those."""
        paused = {index for path in group.paused for index in path.states}
        lost: dict[int, Any] = {}
        for origin, values in self.old.values_in(group).items() if self.old else ():
            index = self.pairs.get(origin)
            if self.old and index is not None and (index in active or origin in paused):
                scripts = self._scripts(index, self.old.states[origin]._replace(values=values))
                for reason, rows in scripts.lost(self._old_rows, group.rows):
                    self._restarts[index, reason] += int(rows.sum())
                    lost[index] = lost.get(index, False) | rows
        if not lost:
            yield group, set()
            return
        marks = np.column_stack(list(lost.values()))
        for mark in np.unique(marks, axis=0):
            tops = {index for index, is_lost in zip(lost, mark, strict=True) if is_lost}
            below = {each.index for each in self.new.table.states if tops.intersection(each.chain)}
            yield group._replace(rows=group.rows[(marks == mark).all(axis=1)]), below

    def _former_keys(
        self, state: int, old: StateSchema | LayerSchema | None, keys: Collection[str]
    ) -> dict[str, str]:
        table = self.new.table
        return former_keys(
            Locals(old.values if old else {}, self._old_owners.get(old.id, {}) if old else {}),
            Locals(
                keys, self._new_owners.get((table if state == ROOT else table.states[state]).id, {})
            ),
            table.evaluators if state == ROOT else table.states[state].uses,
        )

    def _scripts(self, state: int, old: StateSchema | None) -> StateScripts:
        former = self._former_keys(state, old, self.new.locals[state])
        saved, owners = (old.values, self._old_owners.get(old.id, {})) if old else ({}, {})
        uses = self.new.table.states[state].uses
        return StateScripts(uses, former, saved, owners, self._old_scripts)

    def _carry_scripts(self, state: int, old: StateSchema | None, rows: Any, time: Any) -> None:
        def note(verb: Verb, message: str) -> None:
            self._notes.add(verb, f"state {self.new.table.states[state].path}: {message}")

        for key, values in self._scripts(state, old).values(self._old_rows, rows, time, note):
            self._records[self.new.locals[state][key].cell.name][rows] = values

    def _put(self, group: Group, target: int, is_chosen: bool, restarted: set[int]) -> None:
        """States that were entered stay so, with all above them. The rest wait to be entered."""
        rows, saved = group.rows, self.old.values_in(group) if self.old else {}
        kept = {self.pairs[index] for index in saved if index in self.pairs} - restarted
        active = () if target == NO_STATE else self._path_to(target, group.active)
        paths = self._with_paused(group, active, kept, is_chosen, restarted)
        if not active:
            return
        active, entered = paths[-1], entered_on(paths, kept)
        time = 0
        for place, path in enumerate(paths):
            depth = len(entered.intersection(path))
            self._set_path(
                rows, len(paths) - 1 - place, path[-1], depth + 1 if depth < len(path) else 0
            )
            time = 0
            for index in reversed(path[:depth]):
                origin = self._origins[index] if index in kept else None
                old = None
                if self.old and origin is not None:
                    old = self.old.states[origin]._replace(values=saved[origin])
                time = self._carry_locals(index, old, rows, time, is_paused=index not in active)
                self._carry_scripts(index, old, rows, time)
        timer = self.new.cell(ROOT, "seconds")
        if timer and self.old and "seconds" not in self.old.values:
            self._records[timer.name][rows] = time

    def _set_path(self, rows: Any, place: int, leaf: int, entering: int) -> None:
        """`place` is 0 for the active path, and counts on through the paused ones, newest first."""
        layer = self.new
        if place and layer.paused and layer.paused_entering:
            self._records[layer.paused.name][rows, place - 1] = leaf
            self._records[layer.paused_entering.name][rows, place - 1] = entering
        else:
            self._records[layer.state.name][rows] = leaf
            self._records[layer.entering.name][rows] = entering

    def _with_paused(
        self, group: Group, active: Chain, kept: set[int], is_chosen: bool, restarted: set[int]
    ) -> list[Chain]:
        """The new paths, oldest first. A lost paused state falls back as an active one does."""
        wanted: dict[int, Chain] = {}
        for path in (each.states for each in group.paused):
            if (target := self.pairs.get(path[-1])) is None and is_chosen:
                self._dropped[path[-1], True] += len(group.rows)
            elif target is None:
                target = self._replacement(path[-1], "paused", len(group.rows))
            if target is not None:
                start = self.new.table.initial if target == NO_STATE else target
                wanted[path[-1]] = self._path_to(start, path)
        (*paused, active), ended = without_interruptions([*wanted.values(), active], restarted)
        for chain in ended:
            self._ended[chain[-1]] += len(group.rows)
        paths = held(self.new, paused, active, kept)
        for leaf, chain in wanted.items():
            if chain not in ended and not any(chain[-1] in path for path in paths):
                is_allowed = is_chosen or self._fallback_for(leaf) is not None
                self._dropped[leaf, is_allowed or group.active[-1] not in self.pairs] += len(
                    group.rows
                )
        return paths

    def _path_to(self, target: int, old_path: Sequence[int]) -> Chain:
        states = self.new.table.states
        state = states[target]
        while self._must_descend(state, old_path):
            state = states[state.children[0] if state.initial is None else state.initial]
        return state.chain

    def _must_descend(self, state: StateRow, old_path: Sequence[int]) -> bool:
        """A tree may rest in a parent: one that selects itself, or a link whose tree has ended."""
        if not state.children or self.new.table.kind == "machine":
            return bool(state.children)
        rested = self.old and old_path and self.pairs.get(old_path[-1]) == state.index
        has_ended = rested and self.old and "link" in self.old.states[old_path[-1]].values
        return state.select != "self" and not (has_ended and state.is_link)

    def _carry_locals(
        self,
        state: int,
        old: StateSchema | LayerSchema | None,
        rows: Any,
        time_below: Any = 0,
        is_paused: bool = False,
    ) -> Any:
        """Returns the state's time. One that had no timer takes that of the state below it."""
        table = self.new.table
        uses = table.evaluators if state == ROOT else table.states[state].uses
        where = f"layer {table.name}" if state == ROOT else f"state {table.states[state].path}"
        declared, saved = memory_types(uses), old.values if old else {}
        locals_ = in_use(self.new.locals[state], is_paused)
        former = self._former_keys(state, old, locals_)
        for key, (cell, on_entry) in locals_.items():
            column = self._records[cell.name]
            if key not in former:
                column[rows] = time_below if key == "seconds" else on_entry
                if key.startswith("memory") and not script_owner(key):
                    self._notes.add("added", f"{key} of {where} was added")
                continue
            values = saved[former[key]].typed(self._old_rows, rows)
            kind = declared.get(key, cell.type)
            column[rows], fits = values.as_column(kind, on_entry)
            if not values.is_like(kind) and not script_owner(key):
                reset = "" if fits.all() else ", and what did not fit was reset"
                change = f"went from {values.spell_type()} to {kind}{reset}"
                self._notes.add("converted", f"{key} of {where} {change}")
        for key in (key for key in saved if key not in former.values()):
            if (script := script_owner(key)) and key == script_key(script, CLOCK):
                self._notes.add("removed", f"script {script} of {where} was removed")
            elif not script and key.startswith(("memory ", "delay ", "task ")):
                self._notes.add("removed", f"{key} of {where} was removed")
        return saved["seconds"].column(self._old_rows)[rows] if "seconds" in saved else time_below

    def _carry_own_values(self, old: LayerSchema) -> None:
        self._carry_locals(ROOT, old, slice(None))
        for index, cooldown in self.new.timers.cooldowns.items():
            origin = self._origins.get(index)
            if origin is not None and (left := old.values.get(COOLDOWN + old.states[origin].id)):
                self._records[cooldown.name] = left.column(self._old_rows)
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

    def _carry_runs(self, old: LayerSchema) -> None:
        """A state keeps its counts if it is still active or paused."""
        for group in self._schema.groups(self._records[:, np.newaxis].view(np.uint8)):
            alive = {*group.active, *(state for path in group.paused for state in path.states)}
            for (state, key), cell in self.new.runs.items():
                origin = self._origins.get(state) if state in alive else None
                if origin is not None and (
                    count := old.values.get(f"{key} {old.states[origin].id}")
                ):
                    self._records[cell.name][group.rows] = count.column(self._old_rows)[group.rows]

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
            is_entered[group.rows] = np.isin(states[group.rows], [*self._schema.values_in(group)])
        return is_entered

    def _clear_stopped(self) -> None:
        stopped = self._records[self._layout.flags.name] & STOPPED != 0
        for cell in self.new.cells:
            self._records[cell.name][stopped] = cell.default
        for region in self.new.regions:
            self._records[region.state.name][stopped] = NO_STATE
            self._records[region.entering.name][stopped] = 0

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
