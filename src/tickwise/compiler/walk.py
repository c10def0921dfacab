"""Visits the terms and the logic in compiled tables."""

from collections.abc import Callable, Iterable, Iterator

from tickwise.catalog.specs import Logic, Need
from tickwise.compiler import terms
from tickwise.compiler.tables import LayerTable, StateRow
from tickwise.compiler.terms import Ask, Clock, RaiseSignal, Read, SetField, Term, Use

Part = Term | Use | None


def descend(*parts: Part) -> Iterator[Term | Use]:
    """Each of `parts` and everything inside it, bound config included."""
    pending = list(reversed(parts))
    while pending:
        if (part := pending.pop()) is not None:
            yield part
            pending.extend(reversed(_inside(part)))


def _inside(part: Term | Use) -> tuple[Part, ...]:
    if isinstance(part, Use):
        return tuple(bindings(part))
    return (part.use,) if isinstance(part, Ask) else children(part)


def children(term: Term) -> tuple[Term, ...]:
    """The expressions directly inside `term`, in the order that they are written."""
    match term:
        case terms.Read(index=index):
            return (index,) if index else ()
        case terms.Build(parts) | terms.Method(_, parts) | terms.Log(parts):
            return parts
        case terms.Spawn(values=parts):
            return parts
        case terms.Unary(operand=operand) | terms.Member(operand) | terms.Send(_, operand):
            return (operand,)
        case terms.Alive(actor) | terms.OtherField(actor):
            return (actor,)
        case terms.Binary(left=left, right=right) | terms.Item(left, right):
            return (left, right)
        case (
            terms.AllOf(parts) | terms.AnyOf(parts) | terms.Builtin(_, parts) | terms.Emit(_, parts)
        ):
            return parts
        case terms.Choice(test, then, otherwise):
            return (then, test, otherwise)
        case terms.Branch(test, chosen, others):
            return (test, *chosen, *others)
        case terms.Ask(use):
            return tuple(bindings(use))
        case (
            terms.SetField(value=value, index=index) | terms.SetOperation(value=value, index=index)
        ):
            return (index, value) if index else (value,)
    return ()


def bindings(use: Use) -> Iterator[Term]:
    return (value.expression for _, value in use.config if isinstance(value, terms.Bound))


def field_names(
    parts: Iterable[Term | Use],
    kinds: tuple[type[Read | SetField | RaiseSignal], ...],
    of_logic: Callable[[Logic], Iterable[str]],
) -> set[str]:
    """The fields that the terms of these `kinds` name, and those `of_logic` for the rest."""
    parts = list(parts)
    used = {id(part.logic): part.logic for part in parts if isinstance(part, Use)}
    named = {part.name for part in parts if isinstance(part, kinds)}
    return named.union(*map(of_logic, used.values()))


def actions_of(state: StateRow) -> tuple[Part, ...]:
    """The logic, tasks and statements of a state."""
    running = (*state.on_enter, *state.on_initial, *state.on_update, *state.on_exit)
    return (*state.uses, *running, *state.on_pause, *state.on_resume)


def parts_of_layer(layer: LayerTable) -> Iterator[Term | Use]:
    """Every term and every use of logic in a layer."""
    parts: list[Part] = [*layer.evaluators, *layer.on_update, *bound_durations(layer)]
    for state in layer.states:
        parts += (state.require, state.score, *actions_of(state))
    for row in layer.transitions:
        parts += (row.condition, *row.do)
    return descend(*parts)


def stored_in(term: Term) -> Read | None:
    """The field that `term` is, or of which it is a member at any depth."""
    while isinstance(term, terms.Member):
        term = term.record
    return term if isinstance(term, Read) and term.index is None else None


def bound_durations(layer: LayerTable) -> list[Term]:
    found: list[object] = []
    for state in layer.states:
        found += (state.duration, state.cooldown, state.reselect)
    for row in layer.transitions:
        found += (row.delay, row.held_for, row.buffer)
        found += (end for window in row.windows for end in (window.start, window.end))
    return [each for each in found if isinstance(each, Term)]


def state_times(*parts: Part) -> list[terms.StateTime]:
    """Each `seconds(Group)` in `parts`."""
    return [part for part in descend(*parts) if isinstance(part, terms.StateTime)]


def draws(*parts: Part) -> bool:
    """Whether any of `parts` draws a random number."""
    return any(isinstance(part, terms.Draw) for part in descend(*parts))


def event_fields(*parts: Part) -> list[terms.BlockField]:
    """The fields of events that `parts` read, each once."""
    fields = (part for part in descend(*parts) if isinstance(part, terms.BlockField))
    return list(dict.fromkeys(field for field in fields if field.block.kind is Need.EVENT))


def reads_clock(*parts: Part) -> bool:
    """Whether any of `parts` reads `seconds` or `progress`."""
    return any(isinstance(part, Clock) and part.name != "dt" for part in descend(*parts))
