"""Visits the terms and the logic in compiled tables."""

from collections.abc import Iterator

from tickwise.compiler import terms
from tickwise.compiler.tables import LayerTable, StateRow
from tickwise.compiler.terms import Ask, Bound, Clock, Read, Term, Use

Part = Term | Use | None


def descend(*parts: Part) -> Iterator[Term | Use]:
    """Each of `parts` and everything inside it, bound config included."""
    pending = list(reversed(parts))
    while pending:
        if (part := pending.pop()) is not None:
            yield part
            pending.extend(reversed(_inside(part)))


def _inside(part: Term | Use) -> tuple[Part, ...]:
    match part:
        case Read():
            return (part.index,)
        case terms.Binary():
            return (part.left, part.right)
        case Use():
            return tuple(value.expression for _, value in part.config if isinstance(value, Bound))
        case terms.Unary():
            return (part.operand,)
        case terms.AllOf() | terms.AnyOf():
            return part.parts
        case terms.Choice():
            return (part.test, part.then, part.otherwise)
        case terms.Builtin():
            return part.arguments
        case Ask():
            return (part.use,)
        case terms.SetField() | terms.SetOperation():
            return (part.index, part.value)
        case terms.Emit():
            return part.values
    return ()


def actions_of(state: StateRow) -> tuple[Part, ...]:
    """The logic, tasks and statements of a state."""
    return (*state.uses, *state.on_enter, *state.on_update, *state.on_exit)


def parts_of_layer(layer: LayerTable) -> Iterator[Term | Use]:
    """Every term and every use of logic in a layer."""
    parts: list[Part] = list(layer.evaluators)
    for state in layer.states:
        parts += (state.require, state.score, *actions_of(state))
    for row in layer.transitions:
        parts += (row.condition, *row.do)
    return descend(*parts)


def reads_clock(*parts: Part) -> bool:
    """Whether any of `parts` reads `seconds` or `progress`."""
    return any(isinstance(part, Clock) and part.name != "dt" for part in descend(*parts))
