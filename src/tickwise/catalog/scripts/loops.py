"""Turns what a `for` with an await goes over into a counter, since an iterator cannot be saved."""

import ast
from enum import EnumType
from typing import Any, NamedTuple

import numpy as np

from tickwise.catalog.flow import Known
from tickwise.catalog.scripts.builder import Builder, Loop
from tickwise.catalog.scripts.graph import SMALL, Expect
from tickwise.catalog.scripts.syntax import bound_names, expression, number_in, with_fields

_MOST_SMALL = np.iinfo(SMALL.dtype).max


class Turns(NamedTuple):
    """Code that leaves the loop, or else gives its target the first value, or the next."""

    first: list[ast.stmt]
    following: list[ast.stmt]


class _Sequence(NamedTuple):
    """Both are expressions in the loop's counter."""

    has_item: ast.expr
    item: ast.expr


class Iteration:
    def __init__(self, builder: Builder, loop: ast.For) -> None:
        self._builder, self._loop = builder, loop
        taken = {each.label for each in builder.enclosing if isinstance(each, Loop)}
        # Names its variables, and so must outlast an edit.
        self.label = "_".join(sorted(bound_names(loop.target)))
        while self.label in taken:
            self.label += "_"
        self._count = 0
        self.small_counter = ""

    def turns(self, iterable: ast.expr, done: Any) -> Turns:
        """Add the code that works out `iterable`. `done` is the block for when it is used up."""
        code, loop = self._builder.code, self._loop
        at, target = loop.iter, loop.target
        is_steady = isinstance(target, ast.Name) and target.id not in bound_names(*loop.body)
        if is_steady and (bounds := self._range(iterable)):
            # The target is its own counter, so it shows in `why` and takes no second cell.
            start, stop, step = bounds
            if all((n := number_in(each)) is not None and abs(n) <= _MOST_SMALL for each in bounds):
                self.small_counter = ast.unparse(target)
            following = expression("N + STEP", at, N=target, STEP=step)
            first, second = (
                code("if not TEST: DONE\nN = VALUE", at, N=target, VALUE=each, DONE=done, TEST=test)
                for each in (start, following)
                for test in [self._is_before(each, stop, step)]
            )
            return Turns(first, second)
        index = self._builder.variable(f"index_{self.label}")
        has_item, item = self._sequence(iterable, expression(index, at))
        take = code(
            "if not TEST: DONE\nN = ITEM", at, TEST=has_item, DONE=done, N=target, ITEM=item
        )
        return Turns([*code(f"{index} = 0", at), *take], [*code(f"{index} += 1", at), *take])

    def _sequence(self, node: ast.expr, index: ast.expr) -> _Sequence:
        def made(template: str, **parts: Any) -> ast.expr:
            return expression(template, node, I=index, **parts)

        if bounds := self._range(node):
            item = made("START + I * STEP", START=bounds[0], STEP=bounds[2])
            return _Sequence(self._is_before(item, *bounds[1:]), item)
        callee, arguments = self._call(node)
        length = self._builder.graph.constant(len)
        if callee is enumerate and len(arguments) in (1, 2):
            has_item, item = self._sequence(arguments[0], index)
            start = self.fixed(arguments[1]) if arguments[1:] else made("0")
            return _Sequence(has_item, made("(START + I, ITEM)", START=start, ITEM=item))
        if callee is zip and arguments:
            return self._zipped(node, [self._sequence(each, index) for each in arguments])
        if callee is reversed and len(arguments) == 1:
            if bounds := self._range(arguments[0]):
                counted = made("RANGE(A, B, C)", RANGE=self._builder.graph.constant(range),
                               **dict(zip("ABC", bounds, strict=True)))  # fmt: skip
                size = self.fixed(made("LEN(ALL)", LEN=length, ALL=counted))
                item = made("A + (SIZE - 1 - I) * C", A=bounds[0], C=bounds[2], SIZE=size)
                return _Sequence(made("I < SIZE", SIZE=size), item)
            items = self._items(arguments[0])
            size = self.fixed(made("LEN(ALL)", LEN=length, ALL=items))
            place = made("SIZE - 1 - I", SIZE=size)
            has_item = made("0 <= PLACE < LEN(ALL)", PLACE=place, LEN=length, ALL=items)
            return _Sequence(has_item, made("ALL[PLACE]", ALL=items, PLACE=place))
        items = self._items(node)
        return _Sequence(made("I < LEN(ALL)", LEN=length, ALL=items), made("ALL[I]", ALL=items))

    def _zipped(self, node: ast.expr, parts: list[_Sequence]) -> _Sequence:
        tests, items = (list(each) for each in zip(*parts, strict=True))
        has_item = ast.BoolOp(ast.And(), tests) if len(tests) > 1 else tests[0]
        item = ast.Tuple(items, ast.Load())
        return _Sequence(ast.copy_location(has_item, node), ast.copy_location(item, node))

    def _items(self, node: ast.expr) -> ast.expr:
        builder, known = self._builder, self._builder.known(node)
        if isinstance(known, Known) and isinstance(known.value, EnumType):
            return expression(builder.graph.constant(tuple(known.value)), node)
        if isinstance(node, ast.List):
            node = ast.copy_location(ast.Tuple(node.elts, ast.Load()), node)
        builder.add("EXPECT", node, EXPECT=Expect(node, "sequence"))
        return self.fixed(node)

    def _call(self, node: ast.expr) -> tuple[object, list[ast.expr]]:
        if not isinstance(node, ast.Call) or any(isinstance(a, ast.Starred) for a in node.args):
            return None, []
        known = self._builder.known(node.func)
        named = [each.value for each in node.keywords if each.arg == "start"]
        return known.value if isinstance(known, Known) else None, [*node.args, *named]

    def _range(self, node: ast.expr) -> list[ast.expr] | None:
        """The start, stop and step, if it is a call of `range`."""
        callee, arguments = self._call(node)
        if callee is not range or len(arguments) not in (1, 2, 3):
            return None
        bounds = list(map(self.fixed, arguments))
        if not all(isinstance(number_in(each), int) and number_in(each) for each in bounds):
            # Python's own refuses a float, and a step of 0.
            self._builder.block.body += self._builder.code(
                "CHECK", node, CHECK=ast.Expr(with_fields(node, args=bounds))
            )
        zero, one = expression("0", node), expression("1", node)
        return [zero, *bounds, one] if len(bounds) == 1 else [*bounds, one][:3]

    def _is_before(self, value: ast.expr, stop: ast.expr, step: ast.expr) -> ast.expr:
        literal = number_in(step)
        either = "VALUE < STOP if STEP > 0 else VALUE > STOP"
        template = either if literal is None else f"VALUE {'<' if literal > 0 else '>'} STOP"
        return expression(template, self._loop.iter, VALUE=value, STOP=stop, STEP=step)

    def fixed(self, node: ast.expr) -> ast.expr:
        """Its value as the loop begins. Editing a constant changes a loop that is running."""
        self._count += 1
        is_global = isinstance(node, ast.Name) and node.id not in self._builder.graph.variables
        if is_global or isinstance(number_in(node), int):
            return node
        name = self._builder.variable(f"loop_{self.label}_{self._count}")
        self._builder.add(f"{name} = VALUE", node, VALUE=node)
        return expression(name, node)
