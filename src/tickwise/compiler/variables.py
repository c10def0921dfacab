"""Merges blocks' fields into a graph's one namespace, for the compiler and for `world.add`."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from tickwise.catalog.specs import BlockSpec, Logic, Need, Requirement
from tickwise.compiler.problems import Problems
from tickwise.compiler.tables import Role, Variable
from tickwise.data.diagnostics import CompileError
from tickwise.data.fields import Field

ROLES = {Need.INTENT: Role.INTENT, Need.SIGNALS: Role.SIGNAL, Need.CONTEXT: Role.CONTEXT}
CONFLICT_HINT = "declare it the same way in both places, or rename one"
PRODUCER_HINT = (
    "let one of them write it, and give the other a field or an operation of its own; "
    "tw.Write[Block] counts as writing every field of the block"
)


def describe(variable: Variable) -> str:
    """Its role and type in words: "an intent of type float"."""
    of_type = "" if variable.role is Role.SIGNAL else f" of type {variable.type}"
    return variable.role.noun + of_type


def variable_of(block: BlockSpec, field: Field) -> Variable:
    role = ROLES[block.kind]
    return Variable(
        field.name, role, field.type, field.default, rewind=block.rewind, save=block.save
    )


def agree(first: Variable, second: Variable) -> bool:
    """Whether two declarations may name one field. A context field may stand for a parameter."""
    roles = {first.role, second.role}
    return first.type == second.type and (
        len(roles) == 1 or roles == {Role.CONTEXT, Role.PARAMETER}
    )


def combine(first: Variable, second: Variable) -> Variable:
    """The first declaration, opted out of whatever either opts out of."""
    if first.role is Role.PARAMETER or (second.rewind and second.save):
        return first
    return replace(first, rewind=first.rewind and second.rewind, save=first.save and second.save)


def named_blocks(logic: Logic) -> Iterator[tuple[Requirement, BlockSpec]]:
    """The parameters of `logic` that are blocks of intents, signals or context."""
    for callback in logic.callbacks:
        for wanted in callback.requirements:
            if wanted.block and wanted.need in ROLES:
                yield wanted, wanted.block


def written_fields(logic: Logic, need: Need = Need.CONTEXT) -> list[str]:
    """The context fields that `logic` produces, or the signals that it may raise."""
    blocks = (block for wanted, block in named_blocks(logic) if wanted.writes)
    names = (field.name for block in blocks if block.kind is need for field in block.fields)
    return list(dict.fromkeys(names))


def read_fields(logic: Logic) -> list[str]:
    """The fields of the blocks that `logic` takes read-only."""
    blocks = (block for wanted, block in named_blocks(logic) if not wanted.writes)
    return list(dict.fromkeys(field.name for block in blocks for field in block.fields))


def merge_operators(
    variables: Iterable[Variable], operators: Iterable[Logic]
) -> tuple[Variable, ...]:
    """`variables` with the fields that `operators` take, and with them as producers, by name.

    Raises CompileError if a field is declared in two ways or has two producers. Operators that
    share a claim never run in the same tick, so they may produce the same field.
    """
    merged = {variable.name: variable for variable in variables}
    problems = Problems()
    writers: dict[str, list[Logic]] = {}
    for operator in operators:
        for _, block in named_blocks(operator):
            _merge_block(merged, block, problems)
        for name in written_fields(operator):
            earlier = writers.setdefault(name, [])
            merged[name] = _produced_by(operator, merged[name], earlier, problems)
            earlier.append(operator)
    if problems.errors:
        raise CompileError(problems.in_order(""))
    return tuple(merged[name] for name in sorted(merged))


def _merge_block(merged: dict[str, Variable], block: BlockSpec, problems: Problems) -> None:
    for field in block.fields:
        new = variable_of(block, field)
        old = merged.setdefault(field.name, new)
        if agree(old, new):
            merged[field.name] = combine(old, new)
        else:
            message = (
                f'"{field.name}" is {describe(new)} in class {block.name}, '
                f"but {describe(old)} in the graph"
            )
            problems.error_in_code("manifest-conflict", message, CONFLICT_HINT, block)


def _produced_by(
    operator: Logic, variable: Variable, earlier: list[Logic], problems: Problems
) -> Variable:
    producer = f"operator {operator.name}"
    if variable.role is Role.PARAMETER:
        message = f'{producer} writes "{variable.name}", which is a parameter and never changes'
        hint = "move the field to a block that is taken without tw.Write"
        problems.error_in_code("read-only", message, hint, operator)
    clashing = [other for other in earlier if not {*other.claims} & {*operator.claims}]
    of_graph = variable.producers[: len(variable.producers) - len(earlier)]
    rivals = [*of_graph, *(f"operator {other.name}" for other in clashing)]
    if rivals:
        message = f'"{variable.name}" has two producers: {rivals[0]} and {producer}'
        problems.error_in_code("two-producers", message, PRODUCER_HINT, operator)
    return replace(variable, producers=(*variable.producers, producer))
