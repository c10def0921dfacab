"""Answers `actor.why` from traces."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache, partial
from itertools import islice, takewhile
from typing import NamedTuple

from tickwise.compiler.lookup import find_state
from tickwise.compiler.tables import COMPLETED, ROOT, LayerTable, StateRow
from tickwise.inspect import chart_questions
from tickwise.inspect.assembly import chosen_tick, trace_of
from tickwise.inspect.attempts import already_active
from tickwise.inspect.listing import attempt_line, selection_lines
from tickwise.inspect.lookback import Lookback
from tickwise.inspect.losses import bearing_on, out_of_sight
from tickwise.inspect.past import Past
from tickwise.inspect.records import Attempt, Explanation, LayerTrace, Selection
from tickwise.inspect.row_view import RowView
from tickwise.inspect.subjects import (
    ARROW,
    Subject,
    by_ends,
    by_id,
    layers_called,
    leads_to,
)
from tickwise.inspect.timers import cooling, running_timers
from tickwise.inspect.traces import Trace
from tickwise.inspect.wording import as_text, indented, listed

_MOST_NAMED = 6
# How many earlier changes of state are run again to find the one that a question is about.
_MOST_SWITCHES = 32


class _Answer(NamedTuple):
    lines: list[str]
    happened: bool = False
    transitions: Sequence[Attempt] = ()
    selections: Sequence[Selection] = ()


def why(
    past: Past, name: str, question: str | None, tick: int | None, layer: str | None
) -> Explanation:
    if question is not None and not isinstance(question, str):
        raise TypeError(f'ask as in why("Idle -> Walk") or why(tick=12), not why({question!r})')
    return Explainer(past, name).why(question, chosen_tick(past, tick), layer)


class Explainer:
    """Answers questions about one actor. It runs each tick again only once."""

    def __init__(self, past: Past, name: str) -> None:
        self.past, self.lookback = past, Lookback(past)
        self.trace = cache(partial(trace_of, past, name))

    def why(self, question: str | None, tick: int, layer: str | None) -> Explanation:
        trace = self.trace(tick)
        answer = _TickExplainer(self, trace).answer(question, layer)
        lines = answer.lines
        if trace.status == "dropped":
            lines = [trace.note, "until then:", *indented(lines)]
        elif trace.note:
            lines = [*lines, trace.note] if trace.status == "ran" else [trace.note]
        return Explanation(
            as_text(lines), tick, answer.happened, (*answer.transitions,), (*answer.selections,)
        )


class _TickExplainer:
    def __init__(self, explainer: Explainer, trace: Trace) -> None:
        self._explainer = explainer
        self._layout = explainer.past.layout
        self._trace = trace
        self._committed = trace.status == "ran"

    def answer(self, question: str | None, layer: str | None) -> _Answer:
        tables, lost = self._layout.tables, self._trace.losses
        if question is None:
            answer = self._about_layers(layers_called(tables, layer))
            if layer is None and self._committed:
                answer.lines.extend(self._trace.leases)
                if "despawn" in self._trace.emitted:
                    answer.lines.append(f"{self._trace.actor} despawned at the end of the tick")
        elif subject := (by_ends if ARROW in question else by_id)(tables, question, layer):
            answer = self._about_transition(subject, question)
            lost = bearing_on(subject.transitions, tables, lost)
        else:
            answer = self._about_state(*find_state(tables, question.strip(), layer))
        if question is None or not answer.happened:
            answer.lines.extend(loss.reason for loss in lost)
        return answer

    def _about_transition(self, subject: Subject, question: str) -> _Answer:
        table, source, _, rows = subject
        seen = self._trace.layers[table.index]
        if not rows:
            return _Answer([f"layer {table.name} has no transition {question.strip()}"])
        if not seen.ran:
            return _Answer([f"layer {table.name} had not run"])
        if table.kind == "chart":
            lines, attempts = chart_questions.about_transition(subject, seen, self._trace.actor)
            has_fired = any(attempt.outcome == "fired" for attempt in attempts)
            return _Answer(lines, has_fired and self._committed, attempts)
        indexes = {row.index for row in rows}
        attempts = [attempt for attempt in seen.transitions if attempt.index in indexes]
        if not attempts or (source and source.path not in seen.active):
            return _Answer([self._elsewhere(subject, seen)])
        ids = {attempt.id for attempt in attempts}
        selections = [each for each in seen.selections if each.transition in ids]
        fired = [attempt for attempt in attempts if attempt.outcome == "fired"]
        if fired:
            lines = [f"it fired: {fired[0].reason}"]
            if subject.target and not _is_within(seen.after, subject.target.path):
                lines[0] += f", but {seen.after} was {'resumed' if seen.resumed else 'selected'}"
                if seen.resumed:
                    return _Answer(lines, False, attempts, selections)
        else:
            lines = [attempts[0].reason] if len(attempts) == 1 else [*map(attempt_line, attempts)]
            lines += out_of_sight(self._layout.tables, table, attempts)
            if any(row.on_results or COMPLETED in row.windows for row in rows):
                lines += [script.text for script in seen.scripts]
        return _Answer(lines, bool(fired) and self._committed, attempts, selections)

    def _elsewhere(self, subject: Subject, seen: LayerTrace) -> str:
        """Says that the actor was not where the transition starts."""
        table, source, target, rows = subject
        is_any = all(row.label.startswith(f"any {ARROW}") for row in rows)
        if is_any and not source and target and seen.active[-1:] == (target.path,):
            return already_active(target.path)
        starts = [source.path] if source and source.path not in seen.active else []
        sources = sorted({index for row in rows for index in row.sources if index != ROOT})
        starts = starts or [table.states[index].path for index in sources]
        where = f"it was in {seen.active[-1]}" if seen.active else _idle(seen)
        if not starts:
            return where
        if paused := [path for path in starts if _was_paused(seen, path)]:
            return f"{listed(paused)} {'are' if paused[1:] else 'is'} paused: {where}"
        if len(starts) > _MOST_NAMED:
            return f"{where}, which this transition does not leave"
        arrived = any(_is_within(seen.after, path) for path in starts)
        late = f", and reached {seen.after} only as the tick ended" if arrived else ""
        off = "; the transition is disabled too" * all(not row.enabled for row in rows)
        return f"{self._trace.actor} was not in {listed(starts, 'or')}: {where}{late}{off}"

    def _about_state(self, table: LayerTable, state: StateRow) -> _Answer:
        seen = self._trace.layers[table.index]
        if table.kind == "chart":
            return self._about_chart_state(table, state)
        now = seen.after if self._committed else next(reversed(seen.active), None)
        if _is_within(now, state.path):
            lines, selections = self._arrival(table, state)
            lines += [script.text for script in seen.scripts if script.state == state.path]
            return _Answer([f"{state.path} is active", *indented(lines)], True, (), selections)
        rows = table.transitions
        if self._committed and any(_is_within(path, state.path) for path in seen.stack):
            return self._about_paused(table, state)
        ways = [each for each in seen.transitions if leads_to(table, rows[each.index], state)]
        lines = self._attempt_lines(table, ways)
        if any(rows[way.index].on_results or COMPLETED in rows[way.index].windows for way in ways):
            lines += [script.text for script in seen.scripts]
        if seen.active and not ways:
            lines.append(f"no transition leads to it from {seen.active[-1]}")
        if seen.switch and seen.switch.source and all(way.outcome != "fired" for way in ways):
            lines.append(f"in this tick, {seen.switch.cause}")
        chain = {table.states[index].path for index in state.chain}
        selected, selections = self._last_selections(
            table, lambda selection: any(each.state in chain for each in selection.candidates)
        )
        where = f"layer {table.name} is in {now}" if now else _idle(seen)
        head = f"{state.path} is not active: {where}"
        lines = [*self._restrictions(table, state, lines), *lines]
        return _Answer([head, *indented([*lines, *selected])], False, ways, selections)

    def _about_chart_state(self, table: LayerTable, state: StateRow) -> _Answer:
        seen, tick = self._trace.layers[table.index], self._trace.tick
        now = seen.leaves if self._committed else seen.active
        if any(_is_within(path, state.path) for path in now):
            lookback, layer = self._explainer.lookback, self._layout.layers[table.index]
            is_new = self._committed and state.path in seen.entered
            lines = ["no step that entered it is in recent history"]
            if since := tick if is_new else lookback.entered_in(layer, state.index, tick):
                steps = self._explainer.trace(since).layers[table.index].steps
                moves = list(chart_questions.last_move(table, steps, state, "entered"))
                lines = [f"in tick {since}, {moves[0]}", *moves[1:]] if moves else lines
            lines += [script.text for script in seen.scripts if script.state == state.path]
            return _Answer([f"{state.path} is active", *indented(lines)], True)
        ways = chart_questions.ways_in(table, seen, state)
        lines = self._attempt_lines(table, ways) or ["no transition of an active state leads to it"]
        exits = chart_questions.last_move(table, seen.steps, state, "exited")
        lines += (f"in this tick, {line}" for line in exits)
        if state.history:
            lines.insert(0, "it is a history, which only stands for other states")
        head = f"{state.path} is not active: layer {table.name} is in "
        lines = [*self._restrictions(table, state, lines), *lines]
        return _Answer([head + listed(seen.leaves or ["no state"]), *indented(lines)], False, ways)

    def _about_paused(self, table: LayerTable, state: StateRow) -> _Answer:
        """Says what paused it, and what kept each pop from firing."""
        seen = self._trace.layers[table.index]
        pushes = (
            f"in tick {tick}, {then.switch.cause}"
            for tick, then in self._switches(table)
            if then.switch and state.path in then.paused
        )
        lines = list(islice(pushes, 1))
        if newer := list(takewhile(lambda p: not _is_within(p, state.path), seen.stack[::-1])):
            lines.append(f"a pop resumes {newer[0]} first")
        pops = [each for each in seen.transitions if table.transitions[each.index].stack == "pop"]
        lines += self._attempt_lines(table, pops)
        if not pops and not seen.switch:
            lines.append(f"no pop leaves {seen.after}")
        head = f"{state.path} is paused: layer {table.name} is in {seen.after}"
        return _Answer([head, *indented(lines)], False, pops)

    def _restrictions(self, table: LayerTable, state: StateRow, said: list[str]) -> list[str]:
        """What keeps a state from being entered, unless that is among what has been `said`."""
        path = {table.states[index].path: table.states[index] for index in state.chain}
        lines = [f"{name} is disabled" for name, each in path.items() if not each.enabled]
        if self._committed:
            row = RowView(self._layout, self._explainer.past.after(self._trace.tick))
            timers = running_timers(self._layout.layers[table.index], row)
            lines += (
                cooling(t.name, t.seconds)
                for t in timers
                if t.kind == "cooldown" and t.name in path
            )
        return [line for line in lines if not any(line in other for other in said)]

    def _arrival(self, table: LayerTable, state: StateRow) -> tuple[list[str], Sequence[Selection]]:
        """What brought the layer into a state that is active."""
        for tick, seen in self._switches(table):
            if seen.switch and state.path in seen.resumed:
                return [f"it was resumed in tick {tick}, when {seen.switch.cause}"], ()
            if seen.switch and _arrives(seen, state):
                taken = [s for s in seen.selections if s.transition == seen.switch.transition]
                last = (taken or seen.selections)[-1:]
                candidates = [line for each in last for line in selection_lines(each)[1:]]
                return [f"in tick {tick}, {seen.switch.cause}", *candidates], last
        start = self._layout.layers[table.index].state.default
        if isinstance(start, int) and start >= 0 and state.index in table.states[start].chain:
            return ["the layer starts there, and no transition to it is in recent history"], ()
        return ["no transition to it is in recent history"], ()

    def _about_layers(self, tables: Sequence[LayerTable]) -> _Answer:
        lines: list[str] = []
        attempts: list[Attempt] = []
        selections: list[Selection] = []
        for table in tables:
            seen = self._trace.layers[table.index]
            if table.kind == "chart":
                lines += chart_questions.about_layer(seen)
                attempts += seen.transitions
                continue
            selected, made = self._last_selections(table, lambda _: True)
            lines += [f"{table.name}: {_summary(seen)}{_with_paused(seen)}"]
            lines += indented([script.text for script in seen.scripts])
            lines += indented([*self._attempt_lines(table, seen.transitions), *selected])
            attempts += seen.transitions
            selections += made
        switched = any(self._trace.layers[table.index].switch for table in tables)
        return _Answer(lines, switched and self._committed, attempts, selections)

    def _attempt_lines(self, table: LayerTable, attempts: Sequence[Attempt]) -> list[str]:
        hidden = out_of_sight(self._layout.tables, table, attempts)
        return [*map(attempt_line, attempts), *hidden]

    def _last_selections(
        self, table: LayerTable, matters: Callable[[Selection], bool]
    ) -> tuple[list[str], Sequence[Selection]]:
        """Those that matter, from the latest tick that has any."""
        for tick, seen in self._switches(table) if table.kind == "tree" else ():
            if chosen := [selection for selection in seen.selections if matters(selection)]:
                when = "" if tick == self._trace.tick else f"in tick {tick}, "
                blocks = map(selection_lines, chosen)
                return [line for head, *rest in blocks for line in (when + head, *rest)], chosen
        return [], ()

    def _switches(self, table: LayerTable) -> Iterator[tuple[int, LayerTrace]]:
        """This tick, and then the latest ones in which the layer changed state."""
        layer, trace = self._layout.layers[table.index], self._trace
        for _ in range(_MOST_SWITCHES):
            yield trace.tick, trace.layers[table.index]
            if trace.status == "absent":
                return
            if (tick := self._explainer.lookback.switched_in(layer, trace.tick)) is None:
                return
            trace = self._explainer.trace(tick)


def _arrives(seen: LayerTrace, state: StateRow) -> bool:
    """Whether a switch that ends in or below the state made it active afresh."""
    is_first = bool(seen.selections) and seen.selections[0].transition is None
    began = is_first and seen.entered[: len(seen.active)] == seen.active
    return began or state.path not in seen.active or state.path in seen.exited


def _summary(seen: LayerTrace) -> str:
    if not seen.ran:
        return "it had not run"
    if seen.switch is None:
        return f"stayed in {seen.after}" if seen.after else _idle(seen)
    if seen.switch.source is None:
        return f"began in {seen.after}"
    ended = f", and has {seen.ended}" if seen.ended else ""
    return f"went from {seen.switch.source} to {seen.after or 'no state'}{ended}"


def _with_paused(seen: LayerTrace) -> str:
    return f", with {listed(seen.stack)} paused" if seen.stack else ""


def _was_paused(seen: LayerTrace, state: str) -> bool:
    """Whether a state that the tick did not update was paused as it began."""
    return state in (*seen.resumed, *seen.exited) or any(_is_within(p, state) for p in seen.stack)


def _idle(seen: LayerTrace) -> str:
    if seen.ended:
        return f"the tree has {seen.ended}, and stays ended"
    return "no state is active, since nothing could be selected"


def _is_within(path: str | None, state: str) -> bool:
    return path is not None and f"{path}.".startswith(f"{state}.")
