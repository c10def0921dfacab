"""The start of a tick: events become intents and signals."""

from collections.abc import Callable

from tickwise.catalog.specs import Logic, Need
from tickwise.codegen import ir, library, primitives
from tickwise.codegen.ir import Assign, Block, Do, Expr, If, Local, call, datum
from tickwise.codegen.lowering.context import Lowering, Scope, lanewise
from tickwise.codegen.lowering.expressions import Expressions
from tickwise.codegen.lowering.workspace import in_row
from tickwise.codegen.names import LETTER
from tickwise.compiler.tables import Role, Route
from tickwise.compiler.terms import Use
from tickwise.data.fields import FLOAT

_COUNT = Local("letter_count")


def gather_input(
    lowering: Lowering, may_have_mail: ir.Operand, look_ahead: Callable[[], Block] = list
) -> Block:
    """`look_ahead` may add hints for a row that has mail, once it is known what that reads."""
    layout, workspace = lowering.layout, lowering.workspace
    block = [
        If(in_row(cell), [Assign(in_row(layout.cells[name]), True), Assign(in_row(cell), False)])
        for name, cell in layout.raised.items()
    ]
    if not layout.messages.received:
        return block
    (_, count), intents = workspace.mail_list(), layout.named(Role.INTENT)
    fed = dict.fromkeys(route.target for route in layout.tables.routes)
    has_one_kind = len(layout.messages.received) == 1
    read: list[ir.Statement] = [
        Do(call(library.check_inbox, _COUNT, workspace["inbox_limit"])),
        *(Assign(_count(lowering, name), 0) for name in fed if name in intents),
    ]
    for route in layout.tables.routes:
        kind = layout.messages.events.index(route.event)
        feed = _feed(lowering, route, kind)
        if not has_one_kind:
            feed = [If(workspace.inbox()[LETTER].member("kind").eq(kind), feed)]
        each = workspace.each_letter(feed)
        is_once = has_one_kind and route.target not in intents
        read += [ir.Either(feed, each)] if is_once else each
    look = [Assign(_COUNT, count), If(_COUNT, [*look_ahead(), *read], is_rare=True)]
    return [*block, If(may_have_mail, look)]


def _count(lowering: Lowering, name: str) -> Local:
    return Local(f"fed_{lowering.layout.cells[name].name}")


def _feed(lowering: Lowering, route: Route, kind: int) -> Block:
    variable = lowering.layout.variables[route.target]
    target = in_row(lowering.layout.cells[route.target])
    report = Scope().mark("route", target, route=route)
    if variable.role is Role.SIGNAL:
        return [Assign(target, True), report]
    event = lowering.workspace.inbox(kind)[LETTER]
    if route.adapter:
        value = Expressions(lowering, Scope()).call(route.adapter, given={Need.EVENT: event})
    else:
        value = event.member(str(route.field))
    if variable.type.is_float and variable.type.length is None:
        value = call(float, value, returns=FLOAT)
    count = _count(lowering, route.target)
    given = Local(f"{count.name}_by_{kind}", variable.type)

    def combine(so_far: Expr, new: Expr) -> Assign:
        return Assign(so_far, _reduced(lowering, variable.reduce, so_far, new))

    store = If(count.eq(0), [lanewise(Assign, target, given)], [lanewise(combine, target, given)])
    feed = [Assign(given, value), store, Assign(count, 1, "+"), report]
    if variable.capacity is None:
        return feed
    template = (
        f"more than {{}} events fed one intent in a tick: send fewer {route.event.name} events, "
        f'or raise the capacity of "{route.target}". Events that waited while the actor was '
        "suspended all arrive when it resumes"
    )
    capacity = datum(variable.capacity)
    fail = Do(call(primitives.fail, ir.Const(template, "OVER_CAPACITY"), capacity))
    drop = Assign(lowering.workspace["counters"][library.DROPPED], 1, "+")
    return [If(count < capacity, feed, [drop if route.event.lossy else fail])]


def _reduced(lowering: Lowering, reducer: str | Logic, so_far: Expr, given: Expr) -> Expr:
    if reducer in ("min", "max"):
        return call(str(reducer), so_far, given, returns=ir.type_of(so_far))
    if isinstance(reducer, str):
        return so_far + given if reducer == "sum" else given
    values = zip(reducer.takes(Need.VALUE), (so_far, given), strict=True)
    use = Use(reducer, tuple((field.name, field.default) for field in reducer.config))
    arguments = {(Need.VALUE, wanted.name): value for wanted, value in values}
    return Expressions(lowering, Scope()).call(use, given=arguments)
