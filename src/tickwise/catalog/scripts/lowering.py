"""Cuts the body of an `async def` into blocks. Statements that hold no await stay as they are."""

import ast
from collections.abc import Mapping
from dataclasses import replace
from types import FunctionType
from typing import Any

from tickwise.catalog.flow import Known
from tickwise.catalog.scripts import runtime
from tickwise.catalog.scripts.awaits import await_seconds, await_some_time, bound_arguments
from tickwise.catalog.scripts.builder import Builder, Cleanup, Loop, TimeLimit
from tickwise.catalog.scripts.containers import declare_container
from tickwise.catalog.scripts.expressions import Expressions
from tickwise.catalog.scripts.graph import Block, Finish, Graph
from tickwise.catalog.scripts.kinds import Kind
from tickwise.catalog.scripts.loops import Iteration
from tickwise.catalog.scripts.outline import DEADLINE, EXPIRED, LEFT
from tickwise.catalog.scripts.refusals import check_syntax
from tickwise.catalog.scripts.source import definition_of
from tickwise.catalog.scripts.steps import steps_of
from tickwise.catalog.scripts.syntax import (
    FUNCTIONS,
    bound_names,
    expression,
    has_await,
    number_in,
    own_nodes,
    parameter_names,
    rebuilt,
    with_fields,
)
from tickwise.data import waits
from tickwise.data.fields import FLOAT

# More turns than any game has ticks.
_ENDLESS = 1 << 62


def lower(function: FunctionType, steady: Mapping[str, Kind], depth: int, limited: bool) -> Graph:
    """`steady` has the parameters that are given again in every tick. Raises CompileError."""
    definition = definition_of(function)
    graph = Graph(function, definition)
    outer = (n for n in own_nodes(*definition.body) if isinstance(n, ast.Global | ast.Nonlocal))
    graph.variables = {*parameter_names(definition.args), *bound_names(*definition.body)}
    graph.variables -= {name for statement in outer for name in statement.names}
    _Lowering(Builder(graph, steady, depth, limited)).function()
    return graph


class _Lowering:
    def __init__(self, builder: Builder) -> None:
        self._builder = builder
        self._expressions = Expressions(builder)
        self._value, self._add = self._expressions.value, builder.add

    def function(self) -> None:
        graph = self._builder.graph
        written = self._with_timed_loops_as_awaits(graph.definition.body)
        check_syntax(graph.function, with_fields(graph.definition, body=written))
        self._statements(self._with_limits_as_flags(written))
        end = with_fields(ast.Return(None), **_last_line(written[-1]))
        self._statements([end])
        # An await's place in the text is the same in every copy of it.
        families = {_position(site.node): site for site in graph.sites}
        for step, node in steps_of(written):
            site = families[_position(node)] if node else None
            if site:
                graph.step_of[site.node] = len(graph.steps)
            graph.steps.append(step._replace(family=site.family if site else ""))

    def _with_timed_loops_as_awaits(self, body: list[ast.stmt]) -> list[ast.stmt]:
        """`async for x in tw.during(1)` becomes `for x in await tw.during(1)`. So does `every`."""

        def change(node: ast.AST) -> ast.AST | None:
            if isinstance(node, ast.AsyncFor) and any(
                self._is_call_of(each, node.iter) for each in waits.LOOPS
            ):
                awaited = ast.copy_location(ast.Await(node.iter), node.iter)
                inside, otherwise = rebuilt(node.body, change), rebuilt(node.orelse, change)
                return ast.copy_location(
                    ast.For(node.target, awaited, inside, otherwise, None), node
                )
            return None

        return rebuilt(body, change)

    def _is_call_of(self, function: object, node: ast.expr) -> bool:
        return isinstance(node, ast.Call) and self._builder.known(node.func) == Known(function)

    def _with_limits_as_flags(self, body: list[ast.stmt]) -> list[ast.stmt]:
        """A limit is no object: `limit.expired` becomes a variable."""
        items = (node for node in own_nodes(*body) if isinstance(node, ast.withitem))
        targets = [item.optional_vars for item in items if self._limit_call(item)]
        names = {target.id for target in targets if isinstance(target, ast.Name)}
        stores = (n for n in own_nodes(*body) if isinstance(n, ast.Name) and n not in targets)
        reused = {*parameter_names(self._builder.graph.definition.args), *bound_names(*stores)}

        def change(node: ast.AST) -> ast.AST | None:
            match node:
                case ast.Attribute(ast.Name(name), "expired", ast.Load()) if name in names:
                    return expression(self._builder.variable(EXPIRED + name), node)
                case ast.Name(name, ast.Load()) if name in names - reused:
                    message = f'a script can only read "{name}.expired" of a limit'
                    raise self._builder.error(node, "bad-async", message, "pass that on instead")
            return None

        return rebuilt(body, change)

    def _limit_call(self, item: ast.withitem) -> ast.Call | None:
        call = item.context_expr
        is_limit = self._is_call_of(waits.move_on_after, call)
        return call if is_limit and isinstance(call, ast.Call) else None

    def _statements(self, body: list[ast.stmt]) -> None:
        for statement in body:
            items = (node for node in own_nodes(statement) if isinstance(node, ast.withitem))
            if has_await(statement) or any(map(self._limit_call, items)):
                self._cut(statement)
            else:
                whole = self._whole([statement])
                self._builder.block.body += whole

    def _whole(self, body: list[ast.stmt], in_loop: bool = False) -> list[ast.stmt]:
        """Statements with no await. Those that leave them become jumps, and `while` is counted."""

        def change(node: ast.AST) -> Any:
            match node:
                case ast.Return():
                    return self._return(node)
                case ast.Break() | ast.Continue() if not in_loop:
                    return self._jump(node)
                case ast.For() | ast.While():
                    count = self._builder.count_turn(node) if isinstance(node, ast.While) else []
                    inside = [*count, *self._whole(node.body, in_loop=True)]
                    return with_fields(node, body=inside, orelse=self._whole(node.orelse, in_loop))
                case ast.AnnAssign(ast.Name(), _, ast.expr()):
                    return declare_container(self._builder, node)
                case ast.Global() | ast.Nonlocal():
                    return ast.copy_location(ast.Pass(), node)
            return node if isinstance(node, (*FUNCTIONS, ast.ClassDef, ast.expr)) else None

        return rebuilt(body, change)

    def _return(self, node: ast.Return) -> list[ast.stmt]:
        builder, value, keep = self._builder, node.value or expression("None", node), []
        if not isinstance(value, ast.Constant):
            name = builder.variable(f"returned_{node.lineno}_{node.col_offset}")
            keep, value = (
                builder.code(f"{name} = VALUE", node, VALUE=value),
                expression(name, value),
            )
        end = Block([*builder.cleanups(), ast.copy_location(Finish(value), node)])
        return [*keep, *builder.code("END", node, END=end)]

    def _jump(self, node: ast.Break | ast.Continue) -> list[ast.stmt]:
        builder = self._builder
        loops = ((at, each) for at, each in enumerate(builder.enclosing) if isinstance(each, Loop))
        *_, (place, loop) = loops
        target = loop.after if isinstance(node, ast.Break) else loop.next_turn
        if cleanups := builder.cleanups(place):
            target = Block([*cleanups, *builder.code("ON", node, ON=target)])
        return builder.code("ON", node, ON=target)

    def _cut(self, node: ast.stmt) -> None:
        match node:
            case ast.If():
                self._if(node)
            case ast.While():
                self._while(node)
            case ast.For(iter=ast.Await(ast.Call() as call) as at) if self._is_call_of(
                waits.during, call
            ):
                self._during(node, at, call)
            case ast.For(iter=ast.Await(ast.Call() as call) as at) if self._is_call_of(
                waits.every, call
            ):
                self._every(node, at, call)
            case ast.For():
                self._for(node)
            case ast.With():
                self._with(node)
            case ast.Try():
                self._try(node)
            case ast.Match():
                self._match(node)
            case ast.Expr(ast.Await() as value):
                self._value(value)
            case ast.AugAssign(target, operator, value) if not has_await(target):
                self._augmented(node, target, operator, value)
            case ast.Expr(value) | ast.Return(ast.expr() as value):
                self._statements([with_fields(node, value=self._value(value))])
            case ast.Assign(targets, value) if not has_await(*targets):
                self._statements([with_fields(node, value=self._value(value))])
            case ast.AnnAssign(target, _, ast.expr() as value) if not has_await(target):
                self._statements([with_fields(node, value=self._value(value))])
            case _:
                message = "a script cannot await in this kind of statement"
                hint = "await on a line of its own, and use the result here"
                raise self._builder.error(node, "bad-await", message, hint)

    def _augmented(
        self, node: ast.stmt, target: ast.expr, operator: ast.operator, value: ast.expr
    ) -> None:
        """As in Python, the target is read before the await."""
        if isinstance(target, ast.Subscript):
            target = with_fields(target, slice=self._expressions.held(target.slice))
        combined = ast.BinOp(with_fields(target, ctx=ast.Load()), operator, value)
        self._add("T = VALUE", node, T=target, VALUE=self._value(ast.copy_location(combined, node)))

    def _if(self, node: ast.If) -> None:
        builder, otherwise, after = self._builder, Block(), Block()
        self._add("if not TEST: ELSE", node.test, TEST=self._value(node.test), ELSE=otherwise)
        self._statements(node.body)
        self._add("AFTER", node.test, AFTER=after)
        builder.block = otherwise
        self._statements(node.orelse)
        builder.continue_in(after, node.test)

    def _match(self, node: ast.Match) -> None:
        builder, after, blocks = self._builder, Block(), [Block() for _ in node.cases]
        if has_await(*(case.guard for case in node.cases if case.guard)):
            message, hint = "a script cannot await in a guard", "await before the `match`"
            raise builder.error(node.subject, "bad-await", message, hint)
        cases = [
            with_fields(case, body=builder.code("CASE", case.body[0], CASE=block))
            for case, block in zip(node.cases, blocks, strict=True)
        ]
        choose = with_fields(node, subject=self._value(node.subject), cases=cases)
        self._add("CHOOSE\nAFTER", node.subject, CHOOSE=choose, AFTER=after)
        for case, builder.block in zip(node.cases, blocks, strict=True):
            self._statements(case.body)
            self._add("AFTER", node.subject, AFTER=after)
        builder.block = after

    def _while(self, node: ast.While) -> None:
        builder, loop, done = self._builder, Loop(Block(), Block()), Block()
        builder.continue_in(loop.next_turn, node.test)
        builder.block.body += builder.count_turn(node.test)
        if not (isinstance(node.test, ast.Constant) and node.test.value):
            self._add("if not TEST: DONE", node.test, TEST=self._value(node.test), DONE=done)
        self._loop_body(node, node.test, loop, done)

    def _for(self, node: ast.For) -> None:
        done, iteration = Block(), Iteration(self._builder, node)
        loop = self._counted(iteration, self._value(node.iter), node.iter, done)
        self._loop_body(node, node.iter, loop, done)

    def _every(self, node: ast.For, at: ast.Await, call: ast.Call) -> None:
        """A loop over a range, with a wait on the way to each next turn."""
        builder, done, iteration = self._builder, Block(), Iteration(self._builder, node)
        given = bound_arguments(builder, waits.every, call)
        if (kind := builder.known(given["times"])) == FLOAT:
            hint = "write tw.every(0.5, times=3), or leave times out to go on for ever"
            raise builder.error(given["times"], "bad-call", "times is a whole number", hint)
        if kind == Known(None):
            given["times"] = expression(str(_ENDLESS), at)
        for name, value in given.items():
            if number_in(value) is None:
                given[name] = iteration.fixed(self._value(value))
        count = builder.graph.constant(range)
        turns = expression("RANGE(TIMES)", at, RANGE=count, TIMES=given["times"])
        counted = self._counted(iteration, turns, at, done)
        body, loop = builder.block, replace(counted, next_turn=Block())
        builder.block = loop.next_turn
        with builder.within(loop):
            await_seconds(builder, at, given["seconds"])
        self._add("AGAIN", at, AGAIN=counted.next_turn)
        builder.block = body
        self._loop_body(node, at, loop, done)

    def _counted(self, iteration: Iteration, iterable: ast.expr, at: ast.expr, done: Block) -> Loop:
        """Add the start of a `for`, up to its body."""
        builder, body = self._builder, Block()
        first, following = iteration.turns(iterable, done)
        again = builder.code("BODY", at, BODY=body)
        next_turn = Block([*following, *builder.count_turn(at), *again])
        builder.block.body += first
        builder.continue_in(body, at)
        return Loop(next_turn, Block(), iteration.label, iteration.small_counter)

    def _during(self, node: ast.For, at: ast.Await, call: ast.Call) -> None:
        builder, done = self._builder, Block()
        outer = sum(isinstance(e, Loop) and e.label.startswith(LEFT) for e in builder.enclosing)
        left = builder.variable(f"{LEFT}{outer}")
        loop = Loop(Block(), Block(), left)
        seconds = self._value(bound_arguments(builder, waits.during, call)["seconds"])
        later = builder.graph.constant(runtime.later)
        self._add(f"{left} = LATER(0, SECONDS)", at, LATER=later, SECONDS=seconds)
        builder.continue_in(loop.next_turn, at)
        builder.block.body += builder.count_turn(at)
        self._add(f"if {left} <= 0: DONE", at, DONE=done)
        self._add("DT = PASSED", at, DT=node.target, PASSED=await_some_time(builder, at, left))
        self._loop_body(node, at, loop, done)

    def _loop_body(self, node: ast.For | ast.While, at: ast.expr, loop: Loop, done: Block) -> None:
        with self._builder.within(loop):
            self._statements(node.body)
        self._add("AGAIN", at, AGAIN=loop.next_turn)
        self._builder.block = done
        self._statements(node.orelse)
        self._builder.continue_in(loop.after, at)

    def _try(self, node: ast.Try) -> None:
        """An exception drops the whole tick, so `finally` has nothing to do for one."""
        builder = self._builder
        if node.handlers:
            inner = with_fields(node, finalbody=[])
            if not node.finalbody or has_await(inner):
                message = "a script cannot await or set a limit in a `try` that has an `except`"
                hint = "put the `try` around the lines that may raise, and await outside it"
                raise builder.error(node.body[0], "bad-await", message, hint)
        cleanup = Cleanup(self._whole(node.finalbody))
        with builder.within(cleanup):
            self._statements([inner] if node.handlers else node.body)
        builder.block.body += cleanup.body

    def _with(self, node: ast.With) -> None:
        builder, (item, *others) = self._builder, node.items
        call = self._limit_call(item)
        if call is None or not isinstance(item.optional_vars, ast.Name | None):
            message = "a script can only await inside `with tw.move_on_after(...)`"
            hint = "await outside this block, or clean up with try/finally"
            raise builder.error(item.context_expr, "bad-await", message, hint)
        name = item.optional_vars.id if item.optional_vars else ""
        outer = [each for each in builder.enclosing if isinstance(each, TimeLimit)]
        expired = name and builder.variable(EXPIRED + name)
        if expired and expired in (each.expired for each in outer):
            message = f'"{name}" already names the limit around this one'
            raise builder.error(call, "bad-async", message, "give one of them another name")
        limit = TimeLimit(builder.variable(f"{DEADLINE}{len(outer)}"), expired, Block())
        seconds = self._value(bound_arguments(builder, waits.move_on_after, call)["seconds"])
        parts = {"MAX": builder.graph.constant(max), "LATER": builder.graph.constant(runtime.later)}
        template = f"{limit.deadline} = MAX(CLOCK, LATER(CLOCK, SECONDS))"
        self._add(template + f"\n{expired} = False" * bool(name), call, SECONDS=seconds, **parts)
        with builder.within(limit):
            self._statements([with_fields(node, items=others)] if others else node.body)
        builder.continue_in(limit.after, call)


def _position(node: ast.expr) -> tuple[int, int]:
    return node.lineno, node.col_offset


def _last_line(node: ast.stmt) -> dict[str, int]:
    line = node.end_lineno or node.lineno
    return {"lineno": line, "end_lineno": line, "col_offset": 0, "end_col_offset": 0}
