"""Statements, and callbacks that run as statements."""

from collections.abc import Iterable, Sequence

from tickwise.catalog.specs import BlockSpec, Need
from tickwise.codegen import ir, library, primitives
from tickwise.codegen.ir import Assign, Block, Do, Expr, If, Local, Operand, call, datum
from tickwise.codegen.lowering.context import Lowering, Scope, lanewise
from tickwise.codegen.lowering.expressions import NONE, Expressions, Given
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import PLACE
from tickwise.compiler import terms
from tickwise.compiler.terms import Use
from tickwise.data.fields import FLOAT, INT
from tickwise.layout.messages import TO_SELF
from tickwise.layout.row import NO_CLAIM, NO_OWNER

_PROGRESS_BEFORE = Local("progress_before", FLOAT)


def statements(lowering: Lowering, scope: Scope, listed: Iterable[terms.Statement]) -> Block:
    block: list[ir.Statement] = []
    for statement in listed:
        block += [scope.mark("statement", term=statement), *_statement(lowering, scope, statement)]
    return block


def invoke(
    lowering: Lowering,
    scope: Scope,
    use: Use,
    role: str,
    owner: str = "",
    given: Given = NONE,
    result: Expr | None = None,
) -> Block:
    """Call `use`'s callback for `role`, if it has one. A task's result is stored in `result`."""
    callback, tick = use.logic.callback(role), lowering.workspace["tick"]
    if callback is None:
        return []
    block: list[ir.Statement] = [scope.mark("call", use=use, role=role, name=owner)]
    if any(w.writes and w.block in lowering.frame.ranks for w in callback.takes(Need.OPERATION)):
        block.append(lowering.take_rank(scope))
    if callback.reads_seconds and callback.takes(Need.TICK):
        block.append(Assign(tick.member("seconds"), scope.seconds))
        given = {**given, Need.TICK: tick}
    called = Expressions(lowering, scope).call(use, role, owner, given)
    run: ir.Statement = Do(called)
    if result:
        code = call(primitives.result_code, called, returns=INT)
        run = Assign(result, scope.probe("result", code, use=use, name=owner))
    if callback.takes(Need.PROGRESS):
        name = ir.Const(use.logic.name, "LOGIC_NAME")
        check = call(library.check_progress, name, _PROGRESS_BEFORE, scope.progress)
        block += [Assign(_PROGRESS_BEFORE, scope.progress), run, Do(check)]
    else:
        block.append(run)
    for wanted in callback.takes(Need.LEASE):
        if wanted.writes and wanted.block:
            cells = lowering.layout.leases[wanted.block]
            is_new = ir.all_of(in_row(cells.wanted).ne(NO_CLAIM), in_row(cells.owner).eq(NO_OWNER))
            block.append(If(is_new, [Assign(in_row(cells.owner), datum(scope.state))]))
    return block


def post_event(
    lowering: Lowering, event: BlockSpec, journal: Expr, to: Operand, values: Sequence[Expr]
) -> Block:
    kind = lowering.layout.messages.events.index(event)
    reserve = call(library.reserve, journal, datum(kind), to, datum(event.lossy), returns=INT)
    if not values:
        return [Do(reserve)]
    reserved = journal.member(lowering.workspace.outgoing(kind))[PLACE]
    message = Local("message", ir.type_of(reserved))
    pairs = zip(event.fields, values, strict=True)
    fill = [lanewise(Assign, message.member(field.name), value) for field, value in pairs]
    return [Assign(PLACE, reserve), If(PLACE >= 0, [Assign(message, reserved), *fill])]


def _statement(lowering: Lowering, scope: Scope, statement: terms.Statement) -> Block:
    value, workspace = Expressions(lowering, scope).value, lowering.workspace
    before: Block = ()
    match statement:
        case terms.RaiseSignal(name):
            return [Assign(lowering.variable(name, scope), True)]
        case terms.Emit(event, values):
            return post_event(lowering, event, workspace["journal"], TO_SELF, [*map(value, values)])
        case terms.SetField(name):
            target = lowering.variable(name, scope)
        case terms.SetOperation(operation, name):
            target = workspace.operation(operation, writes=True).member(name)
            before = [lowering.take_rank(scope)] if operation in lowering.frame.ranks else ()
    if statement.index is not None:
        target = target[value(statement.index)]
    return [*before, Assign(target, value(statement.value))]
