"""Statements, and callbacks that run as statements."""

from collections.abc import Iterable, Sequence
from typing import Any

from tickwise.catalog.specs import BlockSpec, Need
from tickwise.codegen.ir import Assign, Block, Do, If, Instruction, hole
from tickwise.codegen.lowering.context import Lowering, Scope, copy, in_row
from tickwise.codegen.lowering.expressions import Expressions
from tickwise.compiler import terms
from tickwise.compiler.terms import Use
from tickwise.layout.messages import TO_SELF
from tickwise.layout.row import NO_CLAIM, NO_OWNER


def statements(lowering: Lowering, scope: Scope, listed: Iterable[terms.Statement]) -> Block:
    block: list[Instruction] = []
    for statement in listed:
        block += lowering.mark("statement", scope, term=statement)
        block += _statement(lowering, scope, statement)
    return block


def invoke(
    lowering: Lowering,
    scope: Scope,
    use: Use,
    role: str,
    owner: str = "",
    given: dict[Any, str] | None = None,
    result: str | None = None,
) -> Block:
    """Call `use`'s callback for `role`, if it has one. A task's result is stored in `result`."""
    callback = use.logic.callback(role)
    if callback is None:
        return []
    block = list(lowering.mark("call", scope, use=use, role=role, name=owner))
    if any(w.writes and w.block in lowering.frame.ranks for w in callback.takes(Need.OPERATION)):
        block += lowering.take_rank(scope)
    if callback.reads_seconds and callback.takes(Need.TICK):
        block.append(Assign("work.tick.seconds", scope.seconds))
        given = {**(given or {}), Need.TICK: "work.tick"}
    call = Expressions(lowering, scope).call(use, callback, owner, given)
    if callback.takes(Need.PROGRESS):
        block.append(Assign("progress_before", scope.progress))
    if result is None:
        block.append(Do(call))
    elif not (lowering.native or lowering.traced):
        store = Assign(result, "result_code(returned)")
        block += [Assign("returned", call), If("returned is not None", [store])]
    else:
        code = f"result_code({call})"
        block.append(Assign(result, lowering.observed("result", scope, code, use=use, name=owner)))
    if callback.takes(Need.PROGRESS):
        name = lowering.symbols.constant((str, use.logic.name), "LOGIC_NAME", use.logic.name)
        block.append(Do(f"check_progress({name}, progress_before, {scope.progress})"))
    for wanted in callback.takes(Need.LEASE):
        if wanted.writes and wanted.block:
            cells = lowering.layout.leases[wanted.block]
            is_new = f"{in_row(cells.wanted)} != {NO_CLAIM} and {in_row(cells.owner)} == {NO_OWNER}"
            block.append(If(is_new, [Assign(in_row(cells.owner), hole(scope.state))]))
    return block


def post_event(
    lowering: Lowering, event: BlockSpec, journal: str, to: str, values: Sequence[str]
) -> Block:
    kind = lowering.layout.messages.events.index(event)
    fill: list[Instruction] = []
    for field, value in zip(event.fields, values, strict=True):
        fill += copy(f"message.{field.name}", value, field.type.length)
    reserve = f"reserve({journal}, {hole(kind)}, {to}, {hole(event.lossy)})"
    if not fill:
        return [Do(reserve)]
    message = Assign("message", f"{journal}.{lowering.workspace.outgoing(kind)}[place]")
    return [Assign("place", reserve), If("place >= 0", [message, *fill])]


def _statement(lowering: Lowering, scope: Scope, statement: terms.Statement) -> Block:
    text = Expressions(lowering, scope).text
    before: Block = ()
    match statement:
        case terms.RaiseSignal(name):
            return [Assign(lowering.variable(name, scope), "True")]
        case terms.Emit(event, values):
            return post_event(lowering, event, "work.journal", str(TO_SELF), [*map(text, values)])
        case terms.SetField(name):
            target = lowering.variable(name, scope)
        case terms.SetOperation(operation, name):
            target = f"{lowering.workspace.operation(operation, writes=True)}.{name}"
            before = lowering.take_rank(scope) if operation in lowering.frame.ranks else ()
    if statement.index is not None:
        target += f"[{text(statement.index)}]"
    return [*before, Assign(target, text(statement.value))]
