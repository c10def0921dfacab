"""The start of a tick: events become intents and signals."""

from tickwise.catalog.specs import Logic, Need
from tickwise.codegen.ir import Assign, Block, Do, For, If, Instruction, hole
from tickwise.codegen.library import DROPPED
from tickwise.codegen.lowering.context import Lowering, Scope, copy, in_row
from tickwise.codegen.lowering.expressions import Expressions
from tickwise.compiler.tables import Role, Route
from tickwise.compiler.terms import Use
from tickwise.data.fields import INT

_REDUCERS = {"sum": "{} + {}", "min": "min({}, {})", "max": "max({}, {})", "last": "{1}"}


def gather_input(lowering: Lowering) -> Block:
    layout = lowering.layout
    block: list[Instruction] = []
    for name, cell in layout.raised.items():
        rise = [Assign(in_row(layout.cells[name]), "True"), Assign(in_row(cell), "False")]
        block.append(If(in_row(cell), rise))
    if not layout.tables.routes:
        return block
    starts = lowering.workspace.array("mail_starts", INT)
    fed = dict.fromkeys(route.target for route in layout.tables.routes)
    read: list[Instruction] = [
        Do("check_inbox(mail_stop - mail_start, work.inbox_limit)"),
        *(Assign(_count(lowering, name), "0") for name in fed if _is_intent(lowering, name)),
    ]
    for route in layout.tables.routes:
        kind = layout.messages.events.index(route.event)
        matches = f"{lowering.workspace.inbox()}[letter].kind == {kind}"
        read.append(
            For("letter", "mail_start, mail_stop", [If(matches, _feed(lowering, route, kind))])
        )
    mail = [
        Assign("mail_start", f"{starts}[i]"),
        Assign("mail_stop", f"{starts}[i + 1]"),
        If("mail_start < mail_stop", read),
    ]
    return [*block, If("work.has_mail", mail)]


def _is_intent(lowering: Lowering, name: str) -> bool:
    return lowering.layout.variables[name].role is Role.INTENT


def _count(lowering: Lowering, name: str) -> str:
    return f"fed_{lowering.layout.cells[name].name}"


def _feed(lowering: Lowering, route: Route, kind: int) -> Block:
    variable = lowering.layout.variables[route.target]
    target = in_row(lowering.layout.cells[route.target])
    report = lowering.mark("route", Scope(), target, route=route)
    if variable.role is Role.SIGNAL:
        return [Assign(target, "True"), *report]
    event = f"{lowering.workspace.inbox(kind)}[letter]"
    value = f"{event}.{route.field}"
    if route.adapter:
        callback = route.adapter.logic.callbacks[0]
        value = Expressions(lowering, Scope()).call(
            route.adapter, callback, given={Need.EVENT: event}
        )
    if variable.type.is_float and variable.type.length is None:
        value = f"float({value})"
    count = _count(lowering, route.target)
    given = f"{count}_by_{kind}"
    lane = "" if variable.type.length is None else "[lane]"
    reduced = Assign(
        target + lane, _reduced(lowering, variable.reduce, target + lane, given + lane)
    )
    feed = [
        Assign(given, value),
        If(
            f"{count} == 0",
            copy(target, given, variable.type.length),
            [For("lane", str(variable.type.length), [reduced]) if lane else reduced],
        ),
        Assign(count, "1", "+="),
        *report,
    ]
    if variable.capacity is None:
        return feed
    template = (
        f"more than {{}} events fed one intent in a tick: send fewer {route.event.name} events, "
        f'or raise the capacity of "{route.target}". Events that waited while the actor was '
        "suspended all arrive when it resumes"
    )
    message = lowering.symbols.constant(template, "OVER_CAPACITY", template)
    overflow: Instruction = Do(f"fail({message}, {hole(variable.capacity)})")
    if route.event.lossy:
        overflow = Assign(f"work.counters[{DROPPED}]", "1", "+=")
    return [If(f"{count} < {hole(variable.capacity)}", feed, [overflow])]


def _reduced(lowering: Lowering, reducer: str | Logic, so_far: str, given: str) -> str:
    if isinstance(reducer, str):
        return _REDUCERS[reducer].format(so_far, given)
    callback = reducer.callbacks[0]
    values = zip(callback.takes(Need.VALUE), (so_far, given), strict=True)
    use = Use(reducer, tuple((field.name, field.default) for field in reducer.config))
    arguments = {(Need.VALUE, wanted.name): value for wanted, value in values}
    return Expressions(lowering, Scope()).call(use, callback, given=arguments)
