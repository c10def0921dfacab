"""Statements, and callbacks that run as statements."""

from collections.abc import Iterable, Sequence

from tickwise.catalog.scripts.outline import CLOCK, place_cell
from tickwise.catalog.specs import BlockSpec, Need
from tickwise.codegen import ir, library, primitives
from tickwise.codegen.ir import Assign, Block, Do, Expr, If, Local, Operand, call, datum
from tickwise.codegen.lowering.charts.queues import Queues
from tickwise.codegen.lowering.context import Lowering, Scope, lanewise
from tickwise.codegen.lowering.expressions import NONE, Expressions, Given
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import PLACE
from tickwise.compiler import terms
from tickwise.compiler.terms import Use
from tickwise.compiler.typed import Typed, as_float, fits
from tickwise.data.fields import BOOL, FLOAT, INT, Field
from tickwise.data.packed import ListType
from tickwise.layout.messages import DESPAWN, FIRST_SPAWN, HEADER_WORDS, TO_SELF
from tickwise.layout.row import NO_CLAIM, NO_OWNER

_HOLDS = Local("holds", BOOL)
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
    """Call `use`'s callback for `role`, if it has one. A task's result is stored in `result`.

    A script is not called while it waits for a time, or once it has ended.
    """
    script = use.logic.script if role == "update" else None
    callback, tick = use.logic.callback(role), lowering.workspace["tick"]
    if callback is None:
        return []
    # An action is reported as the statement that calls it.
    is_action = use.logic.kind == "action"
    block: list[ir.Statement] = [scope.mark("call", use=use, role=role, name=owner)] * (
        not is_action
    )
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
    if script and script.results and not result:
        has_ended = _script_cell(scope, owner, place_cell(0)) < 0
        block.append(If(has_ended, [Assign(scope.progress, 1.0)], is_rare=True))
    for wanted in callback.takes(Need.LEASE):
        if wanted.writes and wanted.block:
            cells = lowering.layout.leases[wanted.block]
            is_new = ir.all_of(in_row(cells.wanted).ne(NO_CLAIM), in_row(cells.owner).eq(NO_OWNER))
            block.append(If(is_new, [Assign(in_row(cells.owner), datum(scope.state))]))
    return [If(scope.time >= _script_cell(scope, owner, CLOCK), block)] if script else block


def _script_cell(scope: Scope, owner: str, name: str) -> Expr:
    assert scope.layer
    return in_row(scope.layer.script_cell(scope.state, owner, name))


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
    write = [*_wipe(lowering, journal, event.fields), Assign(message, reserved), *fill]
    return [Assign(PLACE, reserve), If(PLACE >= 0, write)]


def _wipe(lowering: Lowering, journal: Expr, fields: Sequence[Field]) -> Block:
    """Setting a list clears the items that it had, so it must not find old bytes in the journal."""
    if not any(isinstance(field.type, ListType) for field in fields):
        return []
    width, word = lowering.layout.messages.words, Local("payload_word")
    clear = Assign(journal.member("words")[PLACE * width + word], 0)
    return [ir.For(word, [HEADER_WORDS, width], [clear])]


def define_spawner(lowering: Lowering, number: int) -> None:
    """The function that writes one form of spawn into the journal."""
    form = lowering.layout.messages.spawns[number]
    journal = Local("journal", lowering.workspace.journal)
    values = [Local(f"value_{place}", field.type) for place, field in enumerate(form.fields)]
    lowering.spawners[form.population, *form.keywords] = name = f"spawn_{number}"
    body = _post_spawn(lowering, number, journal, values)
    lowering.functions.append(ir.Function(name, (journal, *values), body))


def _post_spawn(lowering: Lowering, number: int, journal: Expr, values: Sequence[Expr]) -> Block:
    reserve = call(library.reserve, journal, FIRST_SPAWN - number, 0, False, returns=INT)
    if not values:
        return [Do(reserve)]
    reserved = journal.member(lowering.workspace.outgoing_spawn(number))[PLACE]
    message = Local("message", ir.type_of(reserved))
    fill = [lanewise(Assign, message.member(f"value_{n}"), each) for n, each in enumerate(values)]
    wipe = _wipe(lowering, journal, lowering.layout.messages.spawns[number].fields)
    return [Assign(PLACE, reserve), *wipe, Assign(message, reserved), *fill]


def _spawn(lowering: Lowering, scope: Scope, spawn: terms.Spawn) -> Block:
    """One that this world cannot carry out is a fault, as it is in logic."""
    forms, journal = lowering.layout.messages.spawns, lowering.workspace["journal"]
    calls = [(form.population, form.keywords) for form in forms]
    if (spawn.population, spawn.keywords) not in calls:
        names = (ir.Const(each, "NAME") for each in (spawn.population, *spawn.keywords))
        return [Do(call(primitives.fail_to_spawn, journal, *names))]
    number, values = calls.index((spawn.population, spawn.keywords)), []
    for field, term, kind in zip(forms[number].fields, spawn.values, spawn.types, strict=True):
        if field.type.length is not None or not fits(kind, field.type):
            problem = f"its {field.name} is {field.type}, but {term.text} is {kind}"
            message = ir.Const(f"cannot spawn {spawn.population}: {problem}", "MISFIT")
            return [Do(call(primitives.fail, ir.Const("{}", "AS_GIVEN"), message))]
        stored = as_float(Typed(term, kind)) if field.type.is_float else term
        values.append(Expressions(lowering, scope).value(stored))
    return _post_spawn(lowering, number, journal, values)


def _queue_call(
    lowering: Lowering, scope: Scope, statement: terms.Raise | terms.Send | terms.Cancel
) -> Expr:
    assert scope.layer
    assert scope.layer.chart
    queues, triggers = Queues.of(lowering, scope.layer), scope.layer.chart.triggers
    if isinstance(statement, terms.Raise):
        return queues.raise_event(datum(triggers.numbers[statement.trigger]))
    identity = datum(triggers.ids.index(statement.id))
    if isinstance(statement, terms.Cancel):
        return queues.cancel(identity)
    after = call(
        library.bound_flicks, Expressions(lowering, scope).value(statement.after), 0, returns=INT
    )
    return queues.send(datum(triggers.numbers[statement.trigger]), identity, after)


def _statement(lowering: Lowering, scope: Scope, statement: terms.Statement) -> Block:
    value, workspace = Expressions(lowering, scope).value, lowering.workspace
    before: Block = ()
    match statement:
        case terms.RaiseSignal(name):
            return [Assign(lowering.variable(name, scope), True)]
        case terms.Emit(event, values):
            return post_event(lowering, event, workspace["journal"], TO_SELF, [*map(value, values)])
        case terms.Act(use):
            return invoke(lowering, scope, use, "update")
        case terms.Spawn():
            return _spawn(lowering, scope, statement)
        case terms.Despawn():
            return [Do(call(library.reserve, workspace["journal"], DESPAWN, 0, False, returns=INT))]
        case terms.ChangeList(name, method=method):
            change = ir.Member(lowering.variable(name, scope), method, None)
            return [Do(ir.Call(change, list(map(value, statement.arguments)), None))]
        case terms.Branch(test, then, otherwise):
            chosen, other = (statements(lowering, scope, arm) for arm in (then, otherwise))
            return [Assign(_HOLDS, value(test)), If(_HOLDS, chosen, other)]
        case terms.Log(shown):
            return [Do(value(each)) for each in shown if not isinstance(each, terms.Constant)]
        case terms.Raise() | terms.Send() | terms.Cancel():
            return [Do(_queue_call(lowering, scope, statement))]
        case terms.SetField(name):
            target = lowering.variable(name, scope)
        case terms.SetOperation(operation, name):
            target = workspace.operation(operation, writes=True).member(name)
            before = [lowering.take_rank(scope)] if operation in lowering.frame.ranks else ()
    if statement.index is not None:
        target = target[value(statement.index)]
    return [*before, Assign(target, value(statement.value))]
