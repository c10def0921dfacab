"""Lowers each kind of await: the rules of a script's clock are here."""

import ast
import inspect
from types import FunctionType
from typing import Any

from tickwise.catalog.blocks import block_spec, is_block
from tickwise.catalog.flow import Known
from tickwise.catalog.reach import is_library
from tickwise.catalog.scripts import runtime
from tickwise.catalog.scripts.builder import Builder, Loop
from tickwise.catalog.scripts.graph import (
    MEMORY,
    Block,
    Entry,
    Expect,
    Load,
    RunHelper,
    Site,
    Store,
    TakeEvent,
    had_cell,
    inbox_name,
)
from tickwise.catalog.scripts.kinds import Method
from tickwise.catalog.scripts.outline import LATE, place_cell
from tickwise.catalog.scripts.syntax import expression, number_in, rebuilt, with_fields
from tickwise.data import waits
from tickwise.data.blocks import Event
from tickwise.data.introspection import signature_of
from tickwise.data.time import FLICKS_PER_SECOND, MAX_SECONDS

_AWAITABLE = "a script awaits tw.wait, tw.next_tick, tw.until, tw.receive or an async def of yours"


def lower_await(builder: Builder, node: ast.Await, call: ast.expr) -> ast.expr:
    """Add the code that awaits `call`, in which nothing else awaits. Returns its result."""
    if not isinstance(call, ast.Call):
        message = "a script can only await a call, written out after `await`"
        raise builder.error(node, "bad-await", message, "write await tw.next_tick(), or the like")
    callee = builder.known(call.func)
    if isinstance(callee, Method) and isinstance(call.func, ast.Attribute):
        callee, call = Known(callee.function), with_fields(call, args=[call.func.value, *call.args])
    function = callee.value if isinstance(callee, Known) else None
    name = ast.unparse(call.func)
    if not isinstance(function, FunctionType) or not inspect.iscoroutinefunction(function):
        is_plain = isinstance(function, FunctionType) and not is_library(function.__module__)
        hint = f"{name} is not an async def: call it without `await`" if is_plain else _AWAITABLE
        if isinstance(function, FunctionType) and function in waits.LOOPS:
            hint = f"write async for {waits.LOOPS[function]} in {name}(...):"
        raise builder.error(node, "bad-await", f"a script cannot await {name}(...)", hint)
    if is_library(function.__module__) and function.__module__ != waits.__name__:
        hint = "write await tw.wait(seconds)" if function.__name__ == "sleep" else _AWAITABLE
        raise builder.error(node, "bad-await", f"{name} needs an event loop, and none runs", hint)
    lowering = _Await(builder, node)
    arguments = bound_arguments(builder, function, call)
    if function.__module__ != waits.__name__:
        return lowering.helper(function, arguments)
    result: ast.expr | None = getattr(lowering, function.__name__)(**arguments)
    return result or expression("None", node)


def await_seconds(builder: Builder, node: ast.Await, seconds: ast.expr) -> None:
    """Add the wait that follows each turn of `tw.every`."""
    _Await(builder, node).wait(seconds)


def await_some_time(builder: Builder, node: ast.Await, left: str) -> ast.expr:
    """Add a turn's wait in `tw.during`, which counts `left` down. Returns the seconds taken."""
    return _Await(builder, node).some_time(left)


def bound_arguments(builder: Builder, function: Any, call: ast.Call) -> dict[str, ast.expr]:
    """The expression for each parameter: those that are written, in order, and then defaults."""
    signature, name = signature_of(function), ast.unparse(call.func)
    kinds = {each.kind for each in signature.parameters.values()}
    is_starred = any(isinstance(each, ast.Starred) for each in call.args)
    is_starred |= any(each.arg is None for each in call.keywords)
    if is_starred or kinds & {inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD}:
        message = f"a script cannot pass any number of arguments to {name}"
        raise builder.error(call, "bad-await", message, "list each argument, with no * or **")
    named = {str(each.arg): each.value for each in call.keywords}
    try:
        signature.bind(*call.args, **named)
    except TypeError as error:
        hint = f"it is {function.__name__}({', '.join(signature.parameters)})"
        raise builder.error(call, "bad-call", f"{name} is called wrongly: {error}", hint) from None
    given = dict(zip(signature.parameters, call.args, strict=False)) | named
    for each in signature.parameters.values():
        value = given.get(each.name)
        is_text = isinstance(value, ast.Constant) and isinstance(value.value, str)
        if value and is_text and each.name == "seconds" and each.annotation in (float, "float"):
            message = f"{name} takes a number of seconds, not text"
            raise builder.error(value, "bad-call", message, "write 0.5 for 500ms")
        if each.name not in given:
            given[each.name] = expression(builder.graph.constant(each.default), call)
    return given


class _Await:
    """The step calls a script only once the state's time has come to the script's clock."""

    def __init__(self, builder: Builder, node: ast.Await) -> None:
        self._builder, self._node = builder, node
        self._deadline = builder.deadline(node)
        self._site = site = Site(len(builder.graph.sites) + 1, node, "")
        site.has_cleanup, site.is_limited = bool(builder.cleanups()), bool(self._deadline)
        loops = (each for each in builder.enclosing if isinstance(each, Loop))
        site.small_counters = frozenset(loop.small_counter for loop in loops)
        builder.graph.sites.append(site)
        self._parts: dict[str, Any] = {"STORE": Store(site), "DEADLINE": self._deadline}
        self._parts["EXPIRE"] = self._deadline and builder.way_out(has_expired=True)

    def wait(self, seconds: ast.expr) -> None:
        self._site.family = "wait within a limit" if self._deadline else "wait"
        builder, literal = self._builder, number_in(seconds)
        is_timed = self._site.is_timed = literal is not None and 0 < literal < MAX_SECONDS
        end = self._parts["END"] = builder.variable("end")
        if literal and is_timed:
            self._add(f"END = CLOCK + {runtime.later(0, literal)}")
        else:
            later = builder.graph.constant(runtime.later)
            self._add("END = LATER(CLOCK, SECONDS)", LATER=later, SECONDS=seconds)
            self._expire_if("END < 0 and NOW >= DEADLINE")
        if self._deadline:
            self._add(f"{builder.variable(LATE)} = {end} > DEADLINE\nif {LATE}: END = DEADLINE")
        # Going on through memory gives the locals the same types whether it has to stop or not.
        template = f"CLOCK = END\nSTORE\nif NOW < END{' or END < 0' * (not is_timed)}: SUSPEND\nON"
        self._add(template, ON=self._site.resume)
        self._resume()
        if not is_timed:
            self._expire_if("CLOCK < 0 and NOW > DEADLINE")
            self._add("if CLOCK < 0: CLOCK = NOW")
        if self._deadline:
            self._add(f"if {LATE}: EXPIRE")

    def next_tick(self) -> None:
        self._site.family = "next_tick"
        self._expire_if("NOW >= DEADLINE")
        self._add("STORE\nSUSPEND")
        self._resume()
        self._expire_if("NOW > DEADLINE")
        self._add("CLOCK = NOW")

    def some_time(self, left: str) -> ast.expr:
        builder, ready = self._builder, Block()
        self._site.family = "during"
        self._expire_if("CLOCK >= DEADLINE")
        # It waits for one flick, so that the clock is a time to come, as in any other wait.
        self._add("if NOW > CLOCK: READY\nCLOCK += 1\nSTORE\nSUSPEND", READY=ready)
        self._resume()
        self._add("CLOCK -= 1")
        builder.continue_in(ready, self._node)
        passed, until = (
            builder.variable("passed"),
            "MIN(NOW, DEADLINE)" if self._deadline else "NOW",
        )
        self._add(f"{passed} = MIN({until} - CLOCK, {left})", MIN=builder.graph.constant(min))
        self._add(f"CLOCK += {passed}\n{left} -= {passed}")
        return expression(f"{passed} / {FLICKS_PER_SECOND}", self._node)

    def until(self, test: ast.expr) -> None:
        self._site.family = "until"
        if isinstance(test, ast.Lambda):
            self._site.test = ast.unparse(test.body)
            self._poll(self._body_of(test))
        else:
            self._site.test = f"{ast.unparse(test)}()"
            self._add("EXPECT", EXPECT=Expect(test, "function"))
            self._poll(expression("TEST()", test, TEST=test))

    def receive(self, event: ast.expr) -> ast.expr:
        builder, site = self._builder, self._site
        known = builder.known(event)
        cls: Any = known.value if isinstance(known, Known) else None
        if not (is_block(cls) and issubclass(cls, Event)):
            message, hint = "tw.receive takes a class of event", "write await tw.receive(Hit)"
            raise builder.error(event, "bad-await", message, hint)
        site.event, site.family = block_spec(cls), f"receive {cls.__name__}"
        test = f"{MEMORY}.{had_cell(site.event)} < LEN({inbox_name(site.event)})"
        self._poll(expression(test, self._node, LEN=builder.graph.constant(len)))
        result = builder.variable(f"result_{site.number}")
        self._add("TAKE", TAKE=TakeEvent(site, result))
        return expression(result, self._node)

    def helper(self, function: FunctionType, arguments: dict[str, ast.expr]) -> ast.expr:
        builder, site, after = self._builder, self._site, Block()
        site.family, site.helper, site.arguments = f"call {function.__name__}", function, arguments
        result, place = builder.variable(f"result_{site.number}"), place_cell(builder.depth + 1)

        def run(entry: Entry) -> None:
            self._add("RUN", RUN=RunHelper(site, entry, result, self._deadline))
            self._add(f"if MEMORY.{place} == 0: AFTER", AFTER=after)
            if self._deadline:
                self._add(f"if MEMORY.{place} < 0: MEMORY.{place} = 0; EXPIRE")

        run("start")
        self._add("STORE\nSUSPEND")
        self._resume(RunHelper(site, "cancel", "", None))
        run("resume")
        self._add("SUSPEND")
        builder.block = after
        return expression(result, self._node)

    def _poll(self, test: ast.expr) -> None:
        """Continue in the first update in which `test` holds."""
        after = Block()
        self._add("if TEST: AFTER", TEST=test, AFTER=after)
        self._expire_if("NOW >= DEADLINE")
        self._add("STORE\nSUSPEND")
        self._resume()
        self._expire_if("NOW > DEADLINE")
        self._add("if TEST: CLOCK = NOW; AFTER", TEST=test, AFTER=after)
        self._expire_if("NOW >= DEADLINE")
        self._add("SUSPEND")
        self._builder.block = after

    def _body_of(self, test: ast.Lambda) -> ast.expr:
        """A default, as in `lambda n=n: ...`, is worked out once."""
        names = [each.arg for each in test.args.args]
        if len(names) != len(test.args.defaults) or test.args.kwonlyargs or test.args.posonlyargs:
            message = "the test of tw.until takes no arguments"
            raise self._builder.error(test, "bad-await", message, "write lambda: ...")
        renamed = {name: self._builder.variable(f"bound_{name}") for name in names}
        for name, default in zip(renamed.values(), test.args.defaults, strict=True):
            self._add(f"{name} = VALUE", VALUE=default)

        def rename(node: ast.AST) -> ast.AST | None:
            is_bound = isinstance(node, ast.Name) and node.id in renamed
            return with_fields(node, id=renamed[vars(node)["id"]]) if is_bound else None

        return rebuilt(test.body, rename)

    def _resume(self, *cancel: ast.stmt) -> None:
        """Go on in the block that a later update enters."""
        builder, site = self._builder, self._site
        builder.block = site.cancel
        self._add("LOAD", LOAD=Load(site, site.cancel))
        for statement in cancel:
            self._add("RUN", RUN=statement)
        self._add("OUT", OUT=builder.way_out(has_expired=False))
        builder.block = site.resume
        self._add("LOAD", LOAD=Load(site, site.resume))

    def _expire_if(self, test: str) -> None:
        if self._deadline:
            self._add(f"if {test}: CLOCK = DEADLINE; EXPIRE")

    def _add(self, template: str, **parts: Any) -> None:
        self._builder.add(template, self._node, **self._parts, **parts)
