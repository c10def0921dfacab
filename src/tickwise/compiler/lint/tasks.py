"""Warns of tasks that end each other, and of results that start a tree again or never do."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import pairwise

from tickwise.catalog.specs import Logic
from tickwise.compiler import walk
from tickwise.compiler.layers import CompiledLayer
from tickwise.compiler.library import Library
from tickwise.compiler.sequences import remembered_steps
from tickwise.compiler.tables import FOR_EVER, ROOT, LayerTable, StateRow, TransitionRow
from tickwise.data.services import Result

_BOTH = frozenset({Result.SUCCEEDED, Result.FAILED})
_NEITHER: frozenset[Result] = frozenset()


class Outcomes:
    """How the states of a layer can complete."""

    def __init__(self, table: LayerTable, library: Library, selectable: set[int]) -> None:
        self._library = library
        self._of_links: dict[int, set[Result]] = {}
        for row in table.transitions:
            if row.enabled and row.ends is not None:
                self._of_links.setdefault(row.target, set()).add(row.ends)
        self._table, self._selectable = table, selectable
        self._of_runs, self._possible = self.climb(self._conceivable, lambda state: ())

    def climb(
        self,
        own: Callable[[StateRow], Iterable[Result]],
        taken: Callable[[StateRow], Iterable[Result]],
    ) -> tuple[dict[int, set[Result]], dict[int, set[Result]]]:
        """Follow results up the tree. By state: how one run can end, and what passes on from it.

        `own` gives the results that begin at a state, and `taken` those that stop there.
        """
        table = self._table
        runs: dict[int, set[Result]] = defaultdict(set)
        passed: dict[int, set[Result]] = {}
        for state in reversed(table.states if table.kind == "tree" else ()):
            runs[state.index].update(own(state))
            rows = [table.transitions[at] for at in state.transitions]
            results = set(runs[state.index])
            for row in (row for row in rows if row.turn < 0 and row.implied):
                self._pass_by(row, results, getattr(state, row.implied) == FOR_EVER)
            results = passed[state.index] = results.difference(taken(state))
            results = set(results)
            for row in (row for row in rows if row.turn > 0):
                self._pass_by(row, results, takes_all=True)
            runs[state.parent] |= results
        return runs, passed | {ROOT: runs[ROOT]}

    def _pass_by(self, row: TransitionRow, results: set[Result], takes_all: bool) -> None:
        if row.on_results[0] in results:
            results -= {*row.on_results} if takes_all else set()
            results |= set() if self._is_sure(row) else {Result.FAILED}

    def _is_sure(self, row: TransitionRow) -> bool:
        """Whether an implied transition always finds something to select."""
        states = self._table.states
        target = states[row.target]
        if row.implied == "fallback":
            later = (at for at in states[target.parent].children if at >= target.index)
            return not self._selectable.isdisjoint(later)
        is_spared = row.implied != "sequence" and not (target.require or target.children)
        return is_spared or target.index in self._selectable

    def _conceivable(self, state: StateRow) -> Iterable[Result]:
        """A task may return a result that it does not spell out."""
        can_finish = any(self.of_logic(task.use.logic) for task in state.tasks)
        return _BOTH if can_finish else self.likely(state)

    def of_logic(self, logic: Logic) -> frozenset[Result]:
        """The results that a task names, or both if it returns something without naming any."""
        if not self._library.can_finish(logic):
            return _NEITHER
        names = {name for each in logic.callbacks for name in each.function.__code__.co_names}
        names = {*logic.script.results} if logic.script else names
        return frozenset(result for result in _BOTH if result.name in names) or _BOTH

    def likely(self, state: StateRow) -> set[Result]:
        results = set(self._of_links.get(state.index, ()))
        if state.duration is not None:
            results.add(Result.SUCCEEDED)
        for task in state.tasks:
            counted = {Result.FAILED} if task.background else _BOTH
            results |= self.of_logic(task.use.logic) & counted
        return results

    def of_a_run(self, state: int) -> set[Result]:
        """Every result that could reach the `repeat` and the `retry` of `state`."""
        return self._of_runs[state]

    def at_or_below(self, state: int) -> set[Result]:
        """Every result that could reach the transitions of `state`."""
        return self._possible.get(state, set())


def warn_of_sibling_tasks(layer: CompiledLayer, outcomes: Outcomes) -> None:
    for state, node in zip(layer.table.states, layer.outline.nodes, strict=True):
        finishing = [
            task.use.logic.name
            for task in state.tasks
            if not task.background and Result.SUCCEEDED in outcomes.of_logic(task.use.logic)
        ]
        if len(finishing) > 1 and node.state.complete is None:
            message = (
                f"{' and '.join(finishing)} run at the same time, "
                f"and the first to finish ends {state.path}"
            )
            hint = 'use child states and "select: sequence"; or set "complete" to any or all'
            node.site.key("tasks").warn("sibling-tasks", message, hint)


def warn_of_restarts(layer: CompiledLayer, outcomes: Outcomes) -> None:
    table = layer.table
    # Whatever mounts a subtree may handle its results.
    by_root = _BOTH if layer.outline.tree.is_subtree else _NEITHER
    handled = {ROOT: by_root | _handled_by(table.root_transitions, table)}
    _, passed = outcomes.climb(
        lambda state: () if _leaves_by_its_clock(state, table) else outcomes.likely(state),
        lambda state: _handled_by(state.transitions, table),
    )
    # Results from inside a sequence, a fallback or a loop are named at the outermost of those.
    inside: set[int] = set()
    for state, node in zip(table.states, layer.outline.nodes, strict=True):
        handled[state.index] = handled[state.parent] | _handled_by(state.transitions, table)
        results = set() if _leaves_by_its_clock(state, table) else outcomes.likely(state)
        if state.has_steps or (state.repeat, state.retry) != (1, 1):
            results = passed[state.index]
            inside.add(state.index)
        loose = sorted(results - handled[state.index])
        if loose and inside.isdisjoint(state.chain[:-1]):
            verbs = " or ".join("succeeds" if it is Result.SUCCEEDED else "fails" for it in loose)
            word = "completed" if len(loose) > 1 else loose[0].name.lower()
            message = f"when {state.name} {verbs}, no transition is taken and the tree starts again"
            hint = f'add a transition "on: {word}", from it or from a state above it'
            node.site.warn("unhandled-result", message, hint)


def warn_of_stuck_sequences(layer: CompiledLayer, outcomes: Outcomes) -> None:
    table = layer.table
    steps = list(remembered_steps(table.states, table.transitions))
    finals = {reached.index for _, reached in steps} - {left.index for left, _ in steps}
    rows = [row for row in table.transitions if row.enabled] if finals else []
    restarted = {state for row in rows for state in row.forgets}
    for row in rows:
        chain = table.states[row.target].chain if row.has_target else ()
        above = table.states[row.sources[0]].chain[:-1] if row.sources[0] != ROOT else ()
        # It names an earlier step from outside the sequence.
        restarted.update(a for a, b in pairwise(chain) if a not in above and b not in finals)
    targets = {row.target for row in rows if row.has_target}
    for final in (table.states[index] for index in sorted(finals)):
        parent = table.states[final.parent]
        is_repeated = parent.index not in restarted and not targets.isdisjoint(parent.chain)
        if is_repeated and Result.SUCCEEDED in outcomes.at_or_below(final.index):
            message = f"once {parent.path} has come to {final.name}, it only ever selects that step"
            first = table.states[parent.children[0] if parent.initial is None else parent.initial]
            hint = f'to start over, aim a transition at {first.name}, or remove "select: last"'
            layer.outline.nodes[parent.index].site.at("select").warn("last-sticks", message, hint)


def _handled_by(leaving: tuple[int, ...], table: LayerTable) -> frozenset[Result]:
    rows = (table.transitions[at] for at in leaving)
    return frozenset(result for row in rows if not row.implied for result in row.on_results)


def _leaves_by_its_clock(state: StateRow, table: LayerTable) -> bool:
    """Whether only its duration completes it, and a transition is timed to leave it anyway."""
    rows = (table.transitions[at] for at in state.transitions)
    timed = (row.windows or walk.reads_clock(row.condition) for row in rows if not row.on)
    return not state.tasks and not state.is_link and any(timed)
