"""The parts of `why` that differ for a chart, whose tick may take many steps."""

from collections.abc import Iterator, Sequence

from tickwise.compiler.charts.structure import Structure
from tickwise.compiler.tables import ROOT, LayerTable, StateRow
from tickwise.inspect.listing import attempt_line, step_cause, steps_lines
from tickwise.inspect.records import Attempt, LayerTrace, Step
from tickwise.inspect.subjects import Subject, leads_to
from tickwise.inspect.wording import indented, listed


def about_layer(seen: LayerTrace) -> list[str]:
    """Each step, and then the transitions that took no part in any."""
    if not seen.ran:
        return [f"{seen.name}: it had not run"]
    shown = {attempt.index for step in seen.steps for attempt in step.transitions}
    others = [attempt_line(each) for each in seen.transitions if each.index not in shown]
    verb = "is now in" if any(step.entered for step in seen.steps) else "stayed in"
    ended = ", and has ended" if seen.ended else ""
    lines = [*(script.text for script in seen.scripts), *steps_lines(seen.steps, False), *others]
    return [f"{seen.name}: {verb} {listed(seen.leaves or ['no state'])}{ended}", *indented(lines)]


def about_transition(
    subject: Subject, seen: LayerTrace, actor: str
) -> tuple[list[str], list[Attempt]]:
    table, source, _, rows = subject
    indexes = {row.index for row in rows}
    attempts = [attempt for attempt in seen.transitions if attempt.index in indexes]
    if not attempts or (source and source.path not in (*seen.active, *seen.entered)):
        sources = (table.states[at].path for row in rows for at in row.sources if at != ROOT)
        starts = [source.path] if source else list(dict.fromkeys(sources))
        where = listed(seen.leaves or ["no state"])
        return [f"{actor} was not in {listed(starts or ['any state'], 'or')}: it is in {where}"], []
    for number, step in enumerate(seen.steps, 1):
        for attempt in (each for each in step.fired if each.index in indexes):
            place = f" in step {number}" * (len(seen.steps) > 1)
            return [f"it fired{place}: {attempt.reason}"], attempts
    return [attempts[0].reason] if len(attempts) == 1 else [*map(attempt_line, attempts)], attempts


def ways_in(table: LayerTable, seen: LayerTrace, state: StateRow) -> list[Attempt]:
    return [it for it in seen.transitions if leads_to(table, table.transitions[it.index], state)]


def last_move(
    table: LayerTable, steps: Sequence[Step], state: StateRow, verb: str
) -> Iterator[str]:
    """Says which step last "entered" or "exited" a state, if one did."""
    structure = Structure(table)
    for step in [each for each in steps if state.path in getattr(each, verb)][-1:]:
        rows = ((attempt, table.transitions[attempt.index]) for attempt in step.fired)
        for attempt, row in rows:
            if row.targets and structure.is_below(state.index, structure.domain(row)):
                yield f"{attempt.label} {verb} it: {attempt.reason}"
        if not step.fired:
            yield f"it was {verb} when {step_cause(step)}"
        yield from step.histories if verb == "entered" else ()
