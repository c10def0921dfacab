"""A tree's searches for a path: every state that each came to, and what decided it."""

from collections.abc import Mapping, Sequence

from tickwise.compiler.tables import ROOT, LayerTable, StateRow, TransitionRow, Variable
from tickwise.inspect.checks import Checks
from tickwise.inspect.records import Candidate, Selection
from tickwise.inspect.rerun import Report
from tickwise.inspect.wording import spell


class Search:
    """The reports from one "select" to its "selected", which a fault may have cut off."""

    def __init__(
        self, table: LayerTable, variables: Mapping[str, Variable], reports: Sequence[Report]
    ) -> None:
        self._table = table
        self._variables = variables
        self._target: int = reports[0].value
        self._is_whole = reports[-1].site.kind == "selected"
        self.selected: int = reports[-1].value if self._is_whole else -1
        self._path = table.states[self.selected].chain if self.selected >= 0 else ()
        self._allowed: dict[int, bool] = {}
        self._scores: dict[int, float] = {}
        self._terms: dict[int, list[Report]] = {}
        for report in reports:
            if report.site.kind == "require":
                self._allowed[report.value] = bool(report.details[0])
            elif report.site.kind == "score":
                self._scores[report.site.state] = report.value
            elif report.site.kind in ("term", "entry"):
                self._terms.setdefault(report.site.state, []).append(report)

    def selection(self, cause: str, transition: TransitionRow | None) -> Selection:
        states = self._table.states
        # The siblings of what it came to are listed too, unless a transition named the way.
        named = states[self._target].chain if self._target >= 0 else ()
        opened = {states[index].parent for index in self._allowed if index not in named}
        candidates = tuple(
            self._candidate(state)
            for state in states
            if state.index in self._allowed or state.parent in opened
        )
        selected = states[self.selected].path if self.selected >= 0 else None
        return Selection(cause, transition.id if transition else None, selected, candidates)

    def _candidate(self, state: StateRow) -> Candidate:
        if state.index not in self._allowed:
            chosen = self._chosen_beside(state)
            reason = f"{chosen.name} was tried first" if chosen else "the search ended before it"
            if state.parent != ROOT and self._table.states[state.parent].select == "sequence":
                reason = "it is a later step" if state.enabled else "it is disabled"
            return Candidate(state.path, "not reached", reason)
        checks = Checks(self._variables, self._terms.get(state.index, ()))
        refused = checks.refused_entry()
        require = refused[0] if refused else checks.of(state.require) if state.require else None
        mode = self._mode(state)
        score = self._scores.get(state.index) if mode != "random" else None
        if require and not self._allowed[state.index]:
            return Candidate(state.path, "refused", require.reason, require)
        scored = [] if score is None else [self._scored(state, score, checks)]
        if state.index in self._path:
            held = [require.reason] if require else []
            drawn = ["it was drawn"] if mode in ("random", "weighted") else []
            return Candidate(
                state.path, "selected", "; ".join(held + scored + drawn), require, score
            )
        if not self._is_whole:
            return Candidate(state.path, "not reached", "a fault ended the search", require, score)
        if any(child in self._allowed for child in state.children):
            reason = "nothing below it could be selected"
            return Candidate(state.path, "no child", reason, require, score)
        reason = "; ".join([*scored, self._lost(state, mode)])
        return Candidate(state.path, "passed over", reason, require, score)

    def _mode(self, state: StateRow) -> str:
        """How its parent chose among its children, if it did."""
        is_weighed = state.parent != ROOT and state.index in self._scores
        return self._table.states[state.parent].select if is_weighed else "first"

    def _chosen_beside(self, state: StateRow) -> StateRow | None:
        chosen = (self._table.states[index] for index in self._path)
        return next((other for other in chosen if other.parent == state.parent), None)

    def _scored(self, state: StateRow, score: float, checks: Checks) -> str:
        text = f"it scored {spell(score, list(self._scores.values()))}"
        source = checks.with_inputs(state.score) if state.score else ""
        return f"{text} ({source})" if state.score and source != state.score.text else text

    def _lost(self, state: StateRow, mode: str) -> str:
        chosen = self._chosen_beside(state)
        assert chosen
        if mode != "utility":
            return f"{chosen.name} was drawn"
        best, own = self._scores[chosen.index], self._scores[state.index]
        if best == own:
            return f"{chosen.name} scored the same and comes first"
        return f"{chosen.name} scored {spell(best, [own])}"


def refusals(selection: Selection) -> str:
    """Every state that a selection was refused by, with the condition and its values."""
    refused = (each for each in selection.candidates if each.outcome == "refused")
    return "; ".join(f"{each.state} was refused because {each.reason}" for each in refused)
