"""The breadth-first search. It notes where things go wrong, and how to get to any situation."""

import re
from collections.abc import Callable, Iterator
from itertools import islice
from time import monotonic
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from tickwise.api.tools import executor_of
from tickwise.compiler.lookup import span_of
from tickwise.data.diagnostics import counted
from tickwise.exploration import dead_ends
from tickwise.exploration.clocks import Clocks
from tickwise.exploration.inputs import Inputs
from tickwise.exploration.jumps import FAULTS, UNKNOWN, WINS, Jump, Level, find_jump
from tickwise.exploration.letters import spread
from tickwise.exploration.limitations import is_missing_population, note_limitations
from tickwise.exploration.question import Question
from tickwise.exploration.reads import Reads
from tickwise.exploration.report import Gaps
from tickwise.exploration.rules import goal_test, range_test, rule_test
from tickwise.exploration.situations import Situations
from tickwise.exploration.stepper import GONE, GONE_IN_GOAL, Stepper, Ticked, joined
from tickwise.exploration.streams import NO_DRAW, Streams, draws_between
from tickwise.exploration.worlds import lone_actor
from tickwise.layout.messages import (
    ENTERED,
    KIND,
    ROW,
    SENDER,
    SEQUENCE,
    SWITCH_BASE,
    SWITCHED,
    TARGET,
)

Numbers = NDArray[np.int64]
Rows = NDArray[np.uint8]
# For each tick, the place of its input in `Inputs.listed` and the state of the random stream.
Run = list[tuple[int, int]]

_BATCH, _BATCH_ONE_BY_ONE = 1 << 13, 1 << 7
_BATCH_BYTES = 1 << 24
_MOST_FAULTS = 10
# Levels with more steps than this are not looked at for a jump.
_WIDEST_JUMP = 1 << 15
_LONGEST_PAUSE = 64
_NUMBERS = re.compile(r"-?\d[\d.,e+-]*")


class Limits(NamedTuple):
    seconds: float
    situations: float
    memory: float


class Step(NamedTuple):
    source: int
    input: int
    stream: int


class _Steps(NamedTuple):
    """Columns. `given` has the rows as they went into the tick."""

    sources: Numbers
    inputs: Numbers
    streams: Numbers
    given: Rows

    def at(self, places: NDArray[Any]) -> "_Steps":
        return _Steps(*(each[places] for each in self))


class StopError(Exception):
    """Raised by a search's `progress`, it ends that search as a limit does."""


class _FullError(Exception):
    """There is no room for the situations of a batch."""


class Search:
    def __init__(
        self,
        question: Question,
        engine: Literal["python", "native"],
        limits: Limits,
        wants_transitions: bool = False,
    ) -> None:
        self.question, self._limits = question, limits
        self.reads = reads = Reads(question)
        self.gaps = Gaps()
        actor = lone_actor(question, reads, engine)
        self.layout = layout = executor_of(actor.population).layout
        note_limitations(question, reads, layout, self.gaps)
        self._streams = Streams(layout.tables.layers, reads, self.gaps)
        self.inputs = Inputs(question, reads, layout, self.gaps)
        self.clocks = Clocks(layout, reads, question.rate.whole)
        self.stepper = Stepper(question, reads, actor, self.inputs, self.clocks)
        draws = layout.random is not None
        self.situations = Situations(layout.size, limits.memory, engine == "native", draws)
        self._always = [rule_test(rule.term, layout) for rule in question.always]
        self._assumed = [rule_test(rule.term, layout) for rule in question.assume]
        written = question.ranges.keys() & reads.of.keys() & layout.usage.produced
        self._in_range = {name: range_test(name, question.ranges[name], layout) for name in written}
        self._in_goal = goal_test(question.goals, layout)
        self._wants_transitions = wants_transitions
        # The first step that broke each `always`, that faulted in each way, and that took each
        # transition, which goes by its layer and its index.
        self.broken: dict[int, Step] = {}
        self.faults: dict[str, Step] = {}
        self.fired: dict[tuple[int, int], Step] = {}
        # By layer and state. The last place stands for no state.
        self.reached = [np.zeros(len(each.table.states) + 1, np.bool_) for each in layout.layers]
        self.steps = self.depth = self.expanded = 0
        self.jumps: list[Jump] = []
        # Only with a goal: each step's `result << 32 | source`, and the sources that may win.
        self._edges: list[Numbers] = []
        self._winners: list[Numbers] = []
        self._edge_bytes = 0
        self._batch = _BATCH_ONE_BY_ONE if self.stepper.is_one_by_one else _BATCH
        self._batch = max(1, min(self._batch, _BATCH_BYTES // layout.size))
        self._steps_each = 1.0

    def run(self, progress: Callable[[float, int], object] | None = None) -> None:
        """`progress` gets the seconds and the situations so far."""
        began, situations = monotonic(), self.situations
        first, nothing = self.stepper.first_row.copy(), np.zeros(1, np.int64)
        self.stepper.to_situations(first, nothing)
        self._add(first, nothing, nothing, nothing)
        level, earlier, next_look, pause = range(1), None, 0, 1
        while level:
            self._choose_listening()
            lines: list[Numbers] | None = [] if self.depth >= next_look else None
            while self.expanded < level.stop:
                if self._is_at_limit(monotonic() - began):
                    return
                stop = min(level.stop, self.expanded + int(self._batch / self._steps_each) + 1)
                try:
                    if progress:
                        progress(monotonic() - began, situations.count)
                    self._expand(range(self.expanded, stop), lines)
                except StopError:
                    tried = f"having tried every run of up to {counted(self.depth, 'tick')}"
                    self.gaps.cut_short(f"it was stopped, {tried}", "let it run on")
                    return
                except _FullError:
                    self._is_at_limit(0, is_full=True)
                    return
                lines = lines if lines and sum(map(len, lines)) <= _WIDEST_JUMP else None
            done = Level(level, np.concatenate(lines)) if lines else None
            level, self.depth = range(level.stop, situations.count), self.depth + 1
            if earlier and done:
                if level and (
                    jump := find_jump(earlier, done, level, situations.rows, self.clocks)
                ):
                    level, pause = self._take(jump, level), 0
                done, pause = None, min(2 * pause + 1, _LONGEST_PAUSE)
                next_look = self.depth + pause
            earlier = done

    @property
    def bytes_used(self) -> int:
        """By the situations, and by the steps between them that are kept to find dead ends."""
        return self.situations.bytes_used + self._edge_bytes

    def run_to(self, number: int) -> Run:
        """A shortest one."""
        situations, backwards = self.situations, []
        while number:
            parent, given = int(situations.parents[number]), int(situations.inputs[number])
            if parent < 0:
                jump = self.jumps[-1 - parent]
                parent, way = jump.way_to(given, jump.ticks)
                backwards += way
            else:
                stream = int(situations.streams[number]) if self.layout.random else NO_DRAW
                backwards.append((given, stream))
            number = parent
        return backwards[::-1]

    def run_through(self, step: Step) -> Run:
        return [*self.run_to(step.source), (step.input, step.stream)]

    def dead_end(self) -> tuple[Run, Rows] | None:
        """A shortest run to a situation that is surely one, and that situation."""
        rows = self.situations.rows[: self.situations.count]
        tags = self.stepper.tags(rows)
        is_won = np.where(tags < 0, tags == GONE_IN_GOAL, self._in_goal(rows, rows))
        if self.gaps.is_exact:
            seeds = is_won.copy()
            seeds[self.expanded :] |= tags[self.expanded :] >= 0
            seeds[np.concatenate([np.zeros(0, np.int64), *self._winners])] = True
            edges, self._edges = np.concatenate([np.zeros(0, np.int64), *self._edges]), []
            is_live = dead_ends.liveness(seeds, edges, self.jumps, is_won)
        else:
            has_way = dead_ends.has_way(rows, self.question.goals, self.layout)
            is_live = is_won | (has_way & (tags >= 0))
        if is_live.all():
            return None
        number = int(is_live.argmin())
        found = [(self.run_to(number), rows[number : number + 1])]
        for jump in self.jumps if self.gaps.is_exact else ():
            ticks, place = jump.first_dead(is_live, is_won)
            if ticks > 0:
                start, way = jump.way_to(place, ticks)
                row = jump.rows_after(ticks, rows)[place : place + 1]
                found.append(([*self.run_to(start), *way[::-1]], row))
        return min(found, key=lambda each: len(each[0]))

    def _is_at_limit(self, seconds: float, is_full: bool = False) -> bool:
        limits, situations = self._limits, self.situations
        if is_full or self.bytes_used + self._edge_bytes > limits.memory:
            limit, option = f"{limits.memory / 1e9:g} GB", "--max-memory"
        elif situations.count > limits.situations:
            limit, option = counted(int(limits.situations), "situation"), "--max-situations"
        elif seconds > limits.seconds:
            limit, option = f"{limits.seconds:g} s", "--max-seconds"
        else:
            return False
        causes = list(islice(self._causes_of_growth(), 3))
        self.gaps.cut_short(
            f"it stopped at its limit of {limit}, having tried every run of up to "
            + "; ".join([counted(self.depth, "tick"), *causes]),
            f"raise {option}, lower --hz, or narrow the input",
        )
        return True

    def _causes_of_growth(self) -> Iterator[str]:
        count = self.situations.count
        rows = self.situations.rows[: count : count // 4096 + 1]
        yield from self.clocks.endless(self.situations.rows[max(count - 4096, 0) : count])
        for name, cell in self.layout.cells.items():
            values = np.ascontiguousarray(rows[:, cell.offset : cell.end])
            if len(np.unique(values.view(f"V{cell.type.size}"))) > 50:
                yield f"{name} takes many values"

    def _choose_listening(self) -> None:
        """States are mostly seen in the rows. Only notes show one that is left in the same tick."""
        layout = self.layout
        brief = [
            at
            for at, layer in enumerate(layout.tables.layers)
            if layer.kind != "machine" or layout.messages.despawns
        ]
        self.stepper.listen(
            self._wants_transitions
            or any(goal.layer in brief for goal in self.question.goals)
            or not all(self.reached[at][:-1].all() for at in brief)
        )

    def _expand(self, numbers: range, lines: list[Numbers] | None) -> None:
        rows, sources = self.situations.rows[numbers.start : numbers.stop], np.array(numbers)
        if self.layout.messages.despawns:
            is_there = self.stepper.tags(rows) >= 0
            rows, sources = rows[is_there], sources[is_there]
        starts, counts = self.inputs.runs_for(rows).T if len(rows) else (sources, sources)
        # Those beyond a batch are left for the next.
        fitting = int(counts.cumsum().searchsorted(2 * self._batch)) + 1
        stop = int(sources[fitting]) if fitting < len(sources) else numbers.stop
        rows, sources, counts = rows[:fitting], sources[:fitting], counts[:fitting]
        inputs = spread(starts[:fitting], counts)
        given, tags = self.stepper.with_input(rows.repeat(counts, axis=0), inputs)
        steps = _Steps(sources.repeat(counts), inputs, np.full(len(inputs), NO_DRAW), given)
        if self._assumed:
            allowed = np.logical_and.reduce([test(given, given) for test in self._assumed])
            steps, tags = steps.at(allowed), tags[allowed]
            if len(np.setdiff1d(sources, steps.sources)):
                what = "in some situations no input meets the assumptions"
                self.gaps.sampled(what, "let --assume always allow some input")
        before = self.steps
        if len(tags):
            ticked = self.stepper.tick(steps.given, tags, steps.inputs, self.depth)
            if self.layout.random:
                steps, ticked = self._branch(steps, tags, ticked)
            self._take_in(steps, ticked, lines)
        self._steps_each = max(1.0, (self.steps - before) / (stop - numbers.start))
        self.expanded = stop

    def _branch(self, steps: _Steps, tags: Numbers, ticked: Ticked) -> tuple[_Steps, Ticked]:
        """Add the steps that drew random numbers again, with every way that those can fall."""
        stream = self.layout.random
        assert stream

        def draws(tried: _Steps, results: Ticked) -> Numbers:
            counts = draws_between(stream.column(tried.given), stream.column(results.rows))
            if hidden := [*results.faults, *np.flatnonzero(results.tags < 0).tolist()]:
                self.gaps.sampled(
                    "a tick that faults or despawns does not show how many random numbers it drew",
                    "fix the faults, and explore with `despawn` switched off",
                )
                counts[hidden] = 2
            return counts

        all_steps, all_ticked, counts = [steps], [ticked], draws(steps, ticked)
        steps.streams[counts > 0] = 0
        waiting = np.flatnonzero(counts)
        while len(waiting):
            count = counts[waiting].min()
            chosen, waiting = waiting[counts[waiting] == count], waiting[counts[waiting] > count]
            states = self._streams.for_draws(int(count))
            places = chosen.repeat(len(states))
            again = steps.at(places)
            again.streams[:] = stream.column(again.given)[:] = np.tile(states, len(chosen))
            all_steps.append(again)
            all_ticked.append(
                self.stepper.tick(again.given, tags[places], again.inputs, self.depth)
            )
            counts[chosen] = draws(again, all_ticked[-1]).reshape(len(chosen), -1).max(axis=1)
            if self.gaps.is_exact:
                waiting = np.concatenate([waiting, chosen[counts[chosen] > count]])
        return _Steps(*map(np.concatenate, zip(*all_steps, strict=True))), joined(all_ticked)

    def _take_in(self, steps: _Steps, ticked: Ticked, lines: list[Numbers] | None) -> None:
        rows, tags, count = ticked.rows, ticked.tags, len(ticked.rows)
        self.steps += count

        def step(at: int) -> Step:
            return Step(int(steps.sources[at]), int(steps.inputs[at]), int(steps.streams[at]))

        results = np.zeros(count, np.int64)
        for at, fault in sorted(ticked.faults.items()):
            results[at] = UNKNOWN if is_missing_population(fault) else FAULTS
            if results[at] == FAULTS and len(self.faults) < _MOST_FAULTS:
                self.faults.setdefault(_NUMBERS.sub("", fault.message), step(at))
        for number, test in enumerate(self._always):
            if number not in self.broken and not (holds := test(steps.given, rows)).all():
                for at in np.flatnonzero(~holds & (results == 0) & (tags >= 0))[:1].tolist():
                    self.broken[number] = step(at)
        for name, is_within in self._in_range.items():
            if not (is_within(rows) | (tags < 0)).all():
                self.gaps.sampled(
                    f"the graph itself takes {name} out of its stated range, "
                    "and the search went on as if the game put it back",
                    "widen that range, or leave it out",
                )
        winners = self._read_notes(ticked.notes, step)
        if self.question.goals and (tags < 0).any():
            has_won = self._in_goal(steps.given, steps.given).copy()
            has_won[winners] = True
            tags[has_won & (tags == GONE)] = GONE_IN_GOAL
        self.stepper.to_situations(rows, tags)
        kept = np.flatnonzero(results == 0) if ticked.faults else slice(None)
        results[kept] = self._add(rows[kept], *(each[kept] for each in steps[:3]))
        if self.question.goals:
            self._edges.append(dead_ends.distinct(results[kept] << 32 | steps.sources[kept]))
            self._winners += [np.unique(steps.sources[winners])] if len(winners) else []
            # Following them back also takes a word for each situation.
            sources = int(steps.sources.max() - steps.sources.min()) + 1
            self._edge_bytes += self._edges[-1].nbytes + 8 * sources
        if lines is not None:
            lines.append(np.column_stack([*steps[:3], results]))
            lines.append(lines[-1][winners])
            lines[-1][:, 3] = WINS

    def _add(self, rows: Rows, sources: Numbers, inputs: Numbers, streams: Numbers) -> Numbers:
        situations, start = self.situations, self.situations.count
        if start + len(rows) > situations.room:
            raise _FullError
        numbers: NDArray[np.int32] = situations.add(rows, sources, inputs, streams)
        new = situations.rows[start : situations.count]
        if self.layout.messages.despawns:
            new = new[self.stepper.tags(new) >= 0]
        for layer, reached in zip(self.layout.layers, self.reached, strict=True):
            for region in layer.regions:
                reached[region.state.column(new)] = True
        return numbers.astype(np.int64)

    def _read_notes(self, notes: Numbers, step: Callable[[int], Step]) -> Numbers:
        """Returns the places of the steps that entered a goal."""
        if not len(notes):
            return np.zeros(0, np.int64)
        entries = notes[notes[:, KIND] == ENTERED]
        layers, states = entries[:, SENDER], entries[:, TARGET]
        for number, reached in enumerate(self.reached):
            reached[states[layers == number]] = True
        if self._wants_transitions:
            switches = notes[notes[:, KIND] == SWITCHED]
            codes = switches[:, SEQUENCE] // SWITCH_BASE << 32 | switches[:, SENDER]
            distinct, firsts = np.unique(codes, return_index=True)
            for code, at in zip(distinct.tolist(), switches[firsts, ROW].tolist(), strict=True):
                if code >> 32:
                    self.fired.setdefault((code & 0xFFFFFFFF, (code >> 32) - 1), step(at))
        is_goal = np.zeros(len(entries), np.bool_)
        for goal in self.question.goals:
            span = span_of(self.layout.tables.layers[goal.layer], goal.state)
            is_goal |= (layers == goal.layer) & (states >= span.start) & (states < span.stop)
        return np.unique(entries[is_goal, ROW])

    def _take(self, jump: Jump, level: range) -> range:
        """Returns the level at which it lands."""
        rows = jump.rows_after(jump.ticks, self.situations.rows)
        if self.situations.count + len(rows) > self.situations.room:
            return level
        parents = np.full(len(rows), -1 - len(self.jumps))
        ends = self._add(rows, parents, np.arange(len(rows)), parents)
        self.jumps.append(jump._replace(ends=ends))
        self.expanded, self.depth = level.stop, self.depth + jump.ticks
        return range(level.stop, self.situations.count)
