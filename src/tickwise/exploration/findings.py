"""Turns what a search noted into findings. Each is played again, and counts only if it repeats."""

import re
import traceback
from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from tickwise.asset.names import StateIndex
from tickwise.compiler import terms
from tickwise.compiler.tables import ROOT, LayerTable, Role, StateRow
from tickwise.compiler.walk import descend
from tickwise.data.diagnostics import Location
from tickwise.exploration.question import Rule
from tickwise.exploration.replays import Ending, changes, replay
from tickwise.exploration.report import Finding, Kind
from tickwise.exploration.rules import rule_test
from tickwise.exploration.search import Run, Search
from tickwise.exploration.wording import spelt, told
from tickwise.storage.faults import Fault

# In the message of a fault, the advice to make a queue larger.
_QUEUE = re.compile(r"\b(inbox|outbox)=")


class Findings:
    """`folder` gives the folder for recordings, once there is one to write."""

    def __init__(self, search: Search, folder: Callable[[], Path], stem: str) -> None:
        self._search, self._question = search, search.question
        self._folder, self._stem = folder, stem
        self.found: list[Finding] = []

    def add_runs(self) -> None:
        search = self._search
        for number, step in sorted(search.broken.items()):
            self._add_broken(self._question.always[number], search.run_through(step))
        for step in search.faults.values():
            run = search.run_through(step)
            ending, path = self._play("fault", run)
            what = f"the actor faults with {ending.fault.message}" if ending.fault else None
            if what and (queue := _QUEUE.search(what)):
                what += f" (if your game does, add --{queue[1]})"
            where = ending.fault and self._place_of_fault(ending.fault)
            self._add("fault", run, ending, path, what, where or self._in_file())
        if self._question.goals and (dead_end := search.dead_end()):
            self._add_dead_end(*dead_end)

    def unreached(self) -> Iterator[tuple[LayerTable, StateRow]]:
        """The outermost of the enabled states that the search did not come to."""
        for table, marks in zip(
            self._search.layout.tables.layers, self._search.reached, strict=True
        ):
            reached = {ROOT, *(at for s in table.states if marks[s.index] for at in s.chain)}
            for state in table.states:
                is_missed = state.parent in reached and state.index not in reached
                if is_missed and state.enabled and not state.history:
                    yield table, state

    def add_unreached(self) -> None:
        for table, state in self.unreached():
            message = f"{self.name_of(table, state.path)} is never reached"
            where = self._place_of_state(table, state)
            self.found.append(
                Finding("unreached", message, states=((table.name, state.path),), location=where)
            )

    def name_of(self, table: LayerTable, path: str) -> str:
        return f"{table.name}.{path}" if len(self._question.tables.layers) > 1 else path

    def _add_broken(self, rule: Rule, run: Run) -> None:
        layout, what = self._search.layout, None
        ending, path = self._play("always", run)
        if ending.actor.alive and not rule_test(rule.term, layout)(ending.given, ending.rows)[0]:
            read = (part.name for part in descend(rule.term) if isinstance(part, terms.Read))
            names = [name for name in dict.fromkeys(read) if name in layout.named(Role.CONTEXT)]
            values = [f"{name} = {spelt(getattr(ending.actor.context, name))}" for name in names]
            what = f"now `{rule.text}` does not hold, {', '.join([self._where(ending), *values])}"
        where = rule.location if rule.location.file else self._in_file()
        self._add("always", run, ending, path, None if ending.fault else what, where)

    def _add_dead_end(self, run: Run, situation: np.ndarray) -> None:
        search, goals = self._search, self._question.goals
        ending, path = self._play("dead-end", run)
        rows, tags = ending.rows, search.stepper.tags(situation)
        is_same = (tags[0] >= 0) == ending.actor.alive and not ending.fault
        if is_same and ending.actor.alive:
            search.stepper.to_situations(rows, tags)
            cells = [region.state for layer in search.layout.layers for region in layer.regions]
            is_same = all(cell.column(rows)[0] == cell.column(situation)[0] for cell in cells)
            is_same &= not search.gaps.is_exact or np.array_equal(rows, situation)
        names = " or ".join(goal.name for goal in goals)
        what = f"{'now ' * bool(run)}{names} cannot be reached, {self._where(ending)}"
        table = self._question.tables.layers[goals[0].layer]
        where = self._place_of_state(table, table.states[goals[0].state])
        self._add("dead-end", run, ending, path, what if is_same else None, where)

    def _play(self, kind: Kind, run: Run) -> tuple[Ending, Path]:
        number = 1 + sum(each.kind == kind for each in self.found)
        path = self._folder() / f"{self._stem}-{kind}-{number}.twr"
        return replay(self._search, run, path), path

    def _add(
        self, kind: Kind, run: Run, ending: Ending, path: Path, what: str | None, where: Location
    ) -> None:
        if what is None or ending.ticks != len(run):
            path.unlink()
            self._search.gaps.cut_short(
                f"a run that ended in a finding ({kind}) went otherwise when it was played again",
                "let the logic depend on nothing but its blocks",
            )
            return
        message = f"{told(self._search, run)}: {what}{self._own_triggers(run)}"
        self.found.append(Finding(kind, message, path, len(run), _states(ending), where))

    def _where(self, ending: Ending) -> str:
        if not ending.actor.alive:
            return "as the actor has despawned"
        tables = {table.name: table for table in self._question.tables.layers}
        names = [self.name_of(tables[layer], path) for layer, path in _states(ending)]
        return f"in {' + '.join(names) or 'no state'}"

    def _own_triggers(self, run: Run) -> str:
        """A hint, if the run has the game give what may be meant for the graph alone."""
        usage, given = self._search.layout.usage, set[str]()
        own = usage.raised | {event.name for event in usage.emitted}
        own |= {each.trigger for each in usage.terms if isinstance(each, terms.Raise | terms.Send)}
        for axis, value in (each for wanted in changes(self._search, run) for each in wanted):
            given.update([e.event.name for e in value] if axis.kind == "events" else [axis.name])
        name = min(given & own, default=None)
        return f" (if only the graph itself gives {name}, add --never {name})" if name else ""

    def _in_file(self) -> Location:
        return Location(self._question.graph.file)

    def _place_of_state(self, table: LayerTable, state: StateRow) -> Location:
        """A state of a linked tree has the place of the link."""
        where = replace(self._in_file(), layer=table.id, state=state.id)
        layer = next(each for each in self._question.asset.layers if each.name == table.name)
        index = StateIndex(layer)
        written = dict(zip(index.paths, index.states, strict=True))
        for path in (table.states[at].path for at in reversed(state.chain)):
            if path in written:
                line, column, length = written[path].marks[()]
                return replace(where, line=line, column=column, length=length)
        return where

    def _place_of_fault(self, fault: Fault) -> Location | None:
        files = {use.logic.file for use in self._search.reads.uses}
        frames = traceback.extract_tb(fault.error.__traceback__) if fault.error else []
        last = next((each for each in reversed(frames) if each.filename in files), None)
        return Location(last.filename, last.lineno or 0) if last else None


def _states(ending: Ending) -> tuple[tuple[str, str], ...]:
    actor = ending.actor
    layers = actor.population.graph.tables.layers if actor.alive else ()
    return tuple((layer.name, path) for layer in layers for path in actor.states(layer.name))
