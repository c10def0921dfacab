"""Reads what a layer chose in a tick: its transitions, its selections and its switch."""

from collections.abc import Mapping, Sequence

from tickwise.compiler.tables import LayerTable, Variable
from tickwise.data.services import Result
from tickwise.inspect.attempts import Attempts, Contest
from tickwise.inspect.records import Selection, Switch
from tickwise.inspect.rerun import Report
from tickwise.inspect.selections import Search

_TESTS = ("paused", "signal", "window", "event", "term", "held", "entry", "interval", "eligible")


class Choice:
    """`leaf` is the deepest state that the tick updated, which a tree may first have selected."""

    def __init__(
        self, table: LayerTable, variables: Mapping[str, Variable], reports: Sequence[Report]
    ) -> None:
        self._table = table
        self._variables = variables
        self._contest = contest = Contest(reports[0].value)
        self._judge = Attempts(table, variables, contest)
        self._aimed: int | None = None
        self._switch: Report | None = None
        self.selections: list[Selection] = []
        self._read(reports)
        self.leaf = contest.leaf
        self.attempts = self._judge.all()

    def switch(self) -> Switch | None:
        if self._switch is None:
            if self.leaf < 0 or not self.selections or self.selections[0].transition:
                return None
            return Switch(None, self._path(self.leaf), None, self.selections[0].cause)
        source, target = self._path(self.leaf), self._path(self._switch.details[0])
        for attempt in self.attempts:
            if attempt.outcome == "fired":
                return Switch(
                    source, target, attempt.id, f"{attempt.label} fired: {attempt.reason}"
                )
        return Switch(source, target, None, self.selections[-1].cause)

    def _read(self, reports: Sequence[Report]) -> None:
        contest = self._contest
        search: list[Report] = []
        for report in reports:
            site, transition = report.site, report.site.transition
            if site.kind == "select" or search:
                search.append(report)
                if site.kind == "selected":
                    self._select(search)
                    search = []
            elif site.kind == "switch":
                contest.fired, self._switch = report.value, report
                contest.carried = sum(r.value for r in reports if r.site.kind == "carried")
                return
            elif site.kind == "losses":
                contest.losses = dict(report.value)
            elif site.kind == "waiting":
                contest.waiting = transition
            elif site.kind == "turned":
                contest.turned = report.value
            elif site.kind == "child paused":
                contest.held_back.add(site.state)
            elif transition is not None and site.kind == "runs":
                contest.runs[transition] = report.value
            elif site.kind == "aim":
                self._aimed = report.value
            elif site.kind == "completed":
                contest.done = site.state, Result(report.value)
            elif transition is not None and site.kind == "rival":
                contest.rivals[transition] = report.value
            elif transition is not None and site.kind == "counted":
                identity = self._table.transitions[transition].id
                contest.counted[identity] = contest.tests.pop(transition, [])
            elif transition is not None and site.kind == "delay":
                contest.delays[transition] = report.value
            elif transition is not None and site.kind in _TESTS:
                contest.tests.setdefault(transition, []).append(report)
        if search:
            self._select(search)

    def _select(self, reports: Sequence[Report]) -> None:
        contest, search = self._contest, Search(self._table, self._variables, reports)
        if self._aimed is not None:
            transition = self._table.transitions[self._aimed]
            selection = search.selection(f"{transition.label} was eligible", transition)
            contest.selections.setdefault(self._aimed, []).append(selection)
            self._aimed = None
        elif contest.done:
            cause = f"{self._judge.completion()} and no transition took that up"
            selection = search.selection(f"{cause}, so it selected again from the top", None)
        else:
            selection = search.selection("no state was active, so it selected from the top", None)
            contest.leaf = search.selected
        self.selections.append(selection)

    def _path(self, state: int) -> str | None:
        return self._table.states[state].path if state >= 0 else None
