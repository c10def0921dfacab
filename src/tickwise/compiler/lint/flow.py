"""Warns of transitions that can never fire, and of those that fire on every tick."""

from itertools import islice, takewhile

from tickwise.catalog.specs import Need
from tickwise.compiler import walk
from tickwise.compiler.bounds import Demands, truth
from tickwise.compiler.layers import CompiledLayer
from tickwise.compiler.lint.sharing import writes_of
from tickwise.compiler.lint.tasks import Outcomes
from tickwise.compiler.precedence import rank
from tickwise.compiler.tables import COMPLETED, ROOT, LayerTable, StateRow, TransitionRow
from tickwise.compiler.terms import Alive, Clock, Draw, InState, OtherField, Read, StateTime, Use
from tickwise.compiler.timing import restricted_targets
from tickwise.compiler.variables import read_fields
from tickwise.data.services import Result

# A transition is compared with this many of the best from its state, to keep the cost linear.
_MAX_RIVALS = 32


def warn_of_dead_transitions(
    layer: CompiledLayer, outcomes: Outcomes, selectable: set[int]
) -> set[int]:
    """Returns the rows that never fire."""
    table = layer.table
    demands = [Demands(row) for row in table.transitions]
    verdicts: dict[int, tuple[str, str] | TransitionRow] = {}
    for row in table.transitions:
        if row.enabled and row.sources and not row.implied:
            verdict = _why_never(demands[row.index], table, outcomes)
            if found := verdict or _always_beaten_by(row, table, demands, selectable):
                verdicts[row.index] = found
    # One transition may be several rows, or be mounted several times. Any of them may fire.
    sites = layer.transition_sites
    alive = {sites[row.index].transition for row in table.transitions if row.index not in verdicts}
    for index, found in verdicts.items():
        site, label = sites[index], table.transitions[index].label
        if site.transition in alive:
            continue
        alive.add(site.transition)
        if isinstance(found, TransitionRow):
            message = f"{label} is always beaten by {found.label}{sites[found.index].place()}"
            site.warn("always-beaten", message, 'move it up, or give it a higher "priority"')
        else:
            site.warn("never-fires", f"{label} can never fire: {found[0]}", found[1])
    fallbacks = (row for row in table.transitions if row.implied == "fallback")
    idle = (r for r in fallbacks if r.sources[0] in selectable)
    return {
        *verdicts,
        *(r.index for r in idle if Result.FAILED not in outcomes.at_or_below(r.sources[0])),
    }


def _why_never(demands: Demands, table: LayerTable, outcomes: Outcomes) -> tuple[str, str] | None:
    row = demands.row
    if demands.is_impossible:
        return "its conditions can never hold", 'correct them, or write "enabled: false"'
    sources = (table.states[at] for at in row.sources if at != ROOT)
    if demands.needs_progress and not any(map(_has_progress, sources)):
        return "its source's progress stays at 0", 'give it a "duration", or a script that returns'
    if len(timed := [window for window in row.windows if window != COMPLETED]) == 2:
        after, window = (each.limits for each in timed)
        if timed[1].clock == "seconds" and after and window and window[1] <= after[0]:
            return 'its window closes before "after"', "remove one of the two"
    if row.on_results and not outcomes.at_or_below(row.sources[0]) & {*row.on_results}:
        return "its source never ends that way", 'give it a task that does, or a "duration"'
    return None


def _has_progress(state: StateRow) -> bool:
    return state.duration is not None or bool(state.progress_setters)


def _always_beaten_by(
    row: TransitionRow, table: LayerTable, demands: list[Demands], selectable: set[int]
) -> TransitionRow | None:
    """The rival that wins from the last of its sources, if one wins from each."""
    if row.delay is not None:
        return None
    winner = None
    for source in row.sources:
        rivals = _better(row, source, table, selectable)
        mine = demands[row.index]
        winner = next((each for each in rivals if demands[each.index].follow_from(mine)), None)
        if winner is None:
            break
    return winner


def _better(
    row: TransitionRow, source: int, table: LayerTable, selectable: set[int]
) -> list[TransitionRow]:
    """The transitions from `source` that are sure to win whenever both are eligible."""
    leaving = table.root_transitions if source == ROOT else table.states[source].transitions
    rivals = (table.transitions[index] for index in islice(leaving, _MAX_RIVALS))
    if table.kind == "machine":
        earlier = takewhile(lambda rival: rival is not row, rivals)
        sure = (rival for rival in earlier if not restricted_targets(table, rival))
        return [rival for rival in sure if rival.has_target or not row.has_target]
    return [
        rival
        for rival in rivals
        if rank(rival, in_tree=True) < rank(row, in_tree=True)
        and rival.delay is None
        and not (rival.from_any or rival.implied)
        and bool(rival.on_results) == bool(row.on_results)
        and {*row.on_results} <= {*rival.on_results}
        and _is_sure_target(rival, table, selectable)
    ]


def _is_sure_target(row: TransitionRow, table: LayerTable, selectable: set[int]) -> bool:
    if not row.has_target:
        return row.ends is not None
    if restricted_targets(table, row):
        return False
    chain = table.states[row.target].chain
    return row.target in selectable and all(truth(table.states[at].require) for at in chain)


def warn_of_reselection(
    layer: CompiledLayer, dead: set[int], selectable: set[int], signals: set[str]
) -> None:
    table = layer.table
    suspects = [
        row
        for row in table.transitions
        if row.enabled
        and not (row.on or row.on_results or row.from_any or row.delay or row.held_for)
        and not (row.implied or restricted_targets(table, row))
        and row.has_target
        and row.index not in dead
        and _keeps_its_source(row, table, selectable)
    ]
    # What may well be different in the next tick.
    passing = signals | writes_of(walk.parts_of_layer(table)) if suspects else set()
    for row in suspects:
        if _stays_eligible(row, table, passing):
            target = table.states[row.target].path
            lasting = f" while {row.condition.text}" if row.condition else ""
            message = f"{row.label} leaves and enters {target} again on every tick{lasting}"
            hint = 'write "from: any", which skips an active target, or fire it "on" a signal'
            layer.transition_sites[row.index].warn("reselects-every-tick", message, hint)


def _keeps_its_source(row: TransitionRow, table: LayerTable, selectable: set[int]) -> bool:
    """Whether its source is certain to be active after it fires."""
    source = row.sources[0]
    if source in table.states[row.target].chain:
        return True
    chain = table.states[source].chain
    if row.target not in chain:
        return False
    below = [table.states[at] for at in chain[chain.index(row.target) + 1 :]]
    return all(_is_first_choice(state, table) and state.index in selectable for state in below)


def _is_first_choice(state: StateRow, table: LayerTable) -> bool:
    parent = table.states[state.parent]
    return parent.select == "last" or (parent.select == "first" and parent.initial == state.index)


def _stays_eligible(row: TransitionRow, table: LayerTable, passing: set[str]) -> bool:
    target = table.states[row.target]
    # The clock of a source that stays active runs on, so `after` does not hold it back again.
    restarts = row.sources[0] not in target.chain[:-1]
    if any(restarts or window.end is not None for window in row.windows):
        return False
    for part in walk.descend(row.condition, target.require):
        if isinstance(part, Alive | Clock | Draw | InState | OtherField | StateTime) or (
            isinstance(part, Read) and part.name in passing
        ):
            return False
        if isinstance(part, Use) and (
            part.logic.takes(Need.TICK)
            or part.logic.takes(Need.LEASE)
            or part.logic.takes(Need.OTHERS)
            or passing.intersection(read_fields(part.logic))
        ):
            return False
    return True
