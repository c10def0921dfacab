"""Carries a chart over: its regions, what its histories remember, and the events that wait."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from tickwise.compiler.charts.structure import Structure
from tickwise.compiler.charts.triggers import DONE, SIGNAL, known_as
from tickwise.compiler.tables import ROOT, StateRow
from tickwise.data.services import Result
from tickwise.layout.chart import (
    DEFERRED,
    DELAYED,
    NO_STATE,
    NOT_BEGUN,
    SOME_WAIT,
    WAITING,
    ChartLayout,
)
from tickwise.layout.schema import Group, LayerSchema, alike
from tickwise.persist.migration.layers import LayerMigration
from tickwise.persist.migration.report import actors

# The id of an event that was sent, once no `cancel` can name it.
_NO_ID = -1


class ChartMigration(LayerMigration):
    """The old layer may be of any kind."""

    @property
    def _chart(self) -> ChartLayout:
        assert self.new.chart
        return self.new.chart

    @property
    def _structure(self) -> Structure:
        return self._chart.structure

    def _carry_own_values(self, old: LayerSchema) -> None:
        super()._carry_own_values(old)
        states = self.new.table.states
        for before, after in list(self.pairs.items()):
            if bool(states[after].history) != old.is_history(before):
                del self.pairs[before], self._origins[after]
        if self.new.status:
            self._records[self.new.status.name] = 0
        if old.chart:
            self._note_regions(old)
            for history in self._structure.histories:
                self._carry_history(old, history)
            self._carry_queue(old, (DEFERRED,), "deferred")
            self._carry_queue(old, DELAYED, "sent")

    def _carry_group(self, group: Group, name: str | None) -> None:
        old = self.old
        has_begun = bool(group.active)
        if old and old.chart:
            has_begun &= old.values[WAITING].column(self._old_rows)[group.rows[0]] != NOT_BEGUN
        leaves = self._leaves(group) if has_begun else []
        if name is None:
            found = [self._successor(leaf, len(group.rows)) for leaf in leaves]
            # What the game names goes before what merely lives on.
            ranked = sorted(zip(leaves, found, strict=True), key=lambda it: it[0] in self.pairs)
            wanted = [state for _, state in ranked if state is not None]
        else:
            chosen = self._chosen(name, len(group.rows))
            others = (self.pairs[leaf] for leaf in leaves if leaf in self.pairs)
            wanted = [] if chosen is None else [chosen]
            wanted += (
                at for at in others if wanted and not self._structure.is_below(at, wanted[0])
            )
        if wanted and NO_STATE not in wanted:
            active = list(self._structure.by_default(self._structure.entries(ROOT, wanted)))
            indexes = {state.index for state in active}
            self._note_left_out(leaves if name is None else [], indexes, len(group.rows))
            for part, restarted in self._by_restart(group, indexes):
                self._put_regions(part, active, restarted)
        for path in group.paused:
            is_allowed = name is not None or self._fallback_for(path.states[-1]) is not None
            self._dropped[path.states[-1], is_allowed] += len(group.rows)

    def _leaves(self, group: Group) -> list[int]:
        assert self.old
        parents = {self.old.states[index].parent for index in group.active}
        return [index for index in group.active if index not in parents]

    def _successor(self, leaf: int, count: int) -> int | None:
        """None if its region has gone. The fallback "initial" starts only its own region again."""
        old = self.old
        assert old
        if leaf in self.pairs:
            return self.pairs[leaf]
        heads = [at for at in old.chain(leaf) if at in old.heads]
        for head in heads:
            if head not in self.pairs and old.states[head].parent in self.pairs:
                return self.pairs[old.states[head].parent]
        target = self._replacement(leaf, "active", count)
        living = [self.pairs[head] for head in heads if head in self.pairs]
        return living[-1] if target == NO_STATE and living else target

    def _put_regions(self, group: Group, active: Sequence[StateRow], restarted: set[int]) -> None:
        """States that were entered stay so, with all above them. The rest wait to be entered."""
        rows, saved = group.rows, self.old.values_in(group) if self.old else {}
        kept = {self.pairs[index] for index in saved if index in self.pairs} - restarted
        entered = {at for state in active if state.index in kept for at in state.chain}
        for region in self.new.regions:
            self._records[region.state.name][rows] = NO_STATE
            self._records[region.entering.name][rows] = 0
        for state in active:
            self._records[self.new.region_of(state.index).state.name][rows] = state.index
        time: Any = 0
        for state in reversed(active):
            if state.index not in entered:
                self._records[self.new.region_of(state.index).entering.name][rows] = state.depth + 1
                continue
            old = None
            if self.old and state.index in kept:
                origin = self._origins[state.index]
                old = self.old.states[origin]._replace(values=saved[origin])
            time = self._carry_locals(state.index, old, rows, time if state.children else 0)
            self._carry_scripts(state.index, old, rows, time)
        self._records[self._chart.waiting.name][rows] = SOME_WAIT * (len(entered) < len(active))
        if self.new.status and active[0].final and active[0].index in entered:
            self._records[self.new.status.name][rows] = Result.SUCCEEDED

    def _note_left_out(self, leaves: Sequence[int], active: set[int], count: int) -> None:
        for leaf in (at for at in leaves if at in self.pairs and self.pairs[at] not in active):
            where = (
                f"state {self._schema.states[self.pairs[leaf]].path} of layer {self._schema.name}"
            )
            text = f"{where} can no longer be active beside the others"
            self._notes.add("dropped", f"{text}, so {actors(count)} left it with no exit")

    def _note_regions(self, old: LayerSchema) -> None:
        for head in (at for at in old.heads if at not in self.pairs):
            if old.states[head].parent in self.pairs:
                text = f"region {old.states[head].path} of layer {old.name} was removed"
                self._notes.add("removed", f"{text}, and its active states were left with no exit")
        for new in (self.new.table.states[at] for at in self._structure.heads[1:]):
            if new.index not in self._origins and new.parent in self._origins:
                text = f"region {new.path} of layer {self._schema.name} was added"
                self._notes.add("added", f"{text}, and begins wherever its parent is active")

    def _carry_history(self, old: LayerSchema, history: StateRow) -> None:
        """What is gone gives way to the nearest state above it that is not, and its defaults."""
        if (origin := self._origins.get(history.index)) is None:
            return
        structure, cells = self._structure, self._chart.histories[history.index]
        columns = [place.column(self._old_rows) for place in old.remembered_by(origin)]
        for rows in alike(columns):
            ends = [end for column in columns if (end := int(column[rows[0]])) != NO_STATE]
            living = (self.pairs.get(at) for end in ends for at in reversed(old.chain(end)))
            wanted = [at for at in living if at is not None and self._can_remember(history, at)]
            if lost := [old.states[end].path for end in ends if end not in self.pairs]:
                where = f"history {history.path} of layer {self._schema.name}"
                self._notes.add("dropped", f"{where} forgot {', '.join(lost)}")
            if not wanted and not (ends and structure.is_parallel(history.parent)):
                continue
            inside = list(structure.by_default(structure.entries(history.parent, wanted)))
            if history.history == "shallow":
                inside = [] if structure.is_parallel(history.parent) else inside[:1]
            for state in (history.parent, *(each.index for each in inside)):
                self._records[cells[structure.region_of[state]].name][rows] = state

    def _can_remember(self, history: StateRow, state: int) -> bool:
        states = self.new.table.states
        is_enabled = all(states[at].enabled for at in states[state].chain[history.depth :])
        return is_enabled and self._structure.is_below(state, history.parent)

    def _carry_queue(self, old: LayerSchema, keys: Sequence[str], verb: str) -> None:
        """The first key has the triggers. Those that the chart no longer knows are dropped."""
        if keys[0] not in old.values:
            return
        assert old.chart
        queued, values = old.values[keys[0]].column(self._old_rows), self._chart.values
        numbers = np.array([*self._renumbered_triggers(old)]) * (keys[0] in values)
        for lost in np.unique(queued[(queued > 0) & (numbers[queued] == 0)]).tolist():
            name = old.chart.triggers[lost].removeprefix(SIGNAL)
            text = f"the {verb} event {name} of layer {self._schema.name} has nowhere to go"
            self._notes.add("dropped", text)
        if keys[0] not in values:
            return
        moved = {keys[0]: numbers[queued]}
        if verb == "sent":
            known = self._chart.triggers.ids
            ids = [known.index(each) if each in known else _NO_ID for each in old.chart.ids]
            moved[keys[1]] = np.array([*ids, _NO_ID])[old.values[keys[1]].column(self._old_rows)]
            moved[keys[2]] = old.values[keys[2]].column(self._old_rows)
        else:
            moved |= self._deferred_fields(old, moved[DEFERRED])
        order = np.argsort(moved[keys[0]] == 0, axis=1, kind="stable")
        for key, column in moved.items():
            column = column.copy()
            column[moved[keys[0]] == 0] = np.zeros((), column.dtype)
            self._records[values[key].name] = np.take_along_axis(column, order, axis=1)

    def _deferred_fields(self, old: LayerSchema, queued: Any) -> dict[str, Any]:
        """A field that was not kept has its default."""
        found = {}
        keys = {cell: key for key, cell in self._chart.values.items()}
        for field, cell in self._chart.deferred_fields.items():
            (default,) = (each.default for each in field.block.fields if each.name == field.name)
            column = found[keys[cell]] = self._records[cell.name].copy()
            is_own = queued == self._chart.triggers.numbers[field.block.name]
            column[is_own] = default
            if place := old.values.get(keys[cell]):
                saved, _ = place.typed(self._old_rows).as_column(cell.type, cell.default)
                column[is_own] = np.asarray(saved)[is_own]
        return found

    def _renumbered_triggers(self, old: LayerSchema) -> Iterator[int]:
        assert old.chart
        numbers, states = self._chart.triggers.numbers, self._schema.states
        done = {DONE + old.states[a].id: DONE + states[b].id for a, b in self.pairs.items()}
        for name in old.chart.triggers:
            is_event = name and not name.startswith((SIGNAL, DONE))
            yield numbers.get(
                (known_as(name, numbers) or "") if is_event else done.get(name, name), 0
            )
