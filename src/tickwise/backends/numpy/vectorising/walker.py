"""Follows the IR of one row's step, and of all that it calls, for every row at once."""

import inspect
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

from tickwise.backends.numpy.vectorising.dataflow import Flow, Node
from tickwise.backends.numpy.vectorising.objects import Objects
from tickwise.backends.numpy.vectorising.posting import Journal, Message
from tickwise.backends.numpy.vectorising.values import (
    Compound,
    Method,
    NoColumnError,
    items_of,
    sequence,
)
from tickwise.backends.numpy.vectorising.variables import Variable, Variables
from tickwise.backends.step import BUILT_IN
from tickwise.backends.transcribing import Transcriber
from tickwise.codegen import ir, library, primitives
from tickwise.codegen.lowering.context import Lowering
from tickwise.codegen.names import INDEX, ROW, WORK
from tickwise.codegen.views import Span, View
from tickwise.data.vectors import VECTORS

_SYMBOLS = {each.__name__: each for each in (abs, bool, float, int, max, min, round)} | {**BUILT_IN}
# Beyond this many, a flow would not pay, and takes too long to find.
_MOST_NODES = 1500
# In nanoseconds of CPython: an operator, a member and a call in logic, and a call of a generated
# function. The sieve spares a row all generated code, unless the row has such a call to make.
_OPERATOR, _MEMBER, _CALL, _ROUTINE = 15, 30, 80, 400


class TooLargeError(Exception):
    pass


class UsualRow(NamedTuple):
    """The step of a row that has no flag, and the generated functions by name."""

    lowering: Lowering
    body: ir.Block
    functions: Callable[[str], ir.Function | None]


class Walker:
    """`costs` has, for each set of rows, what CPython would spend on one of them."""

    def __init__(self, usual: UsualRow, flow: Flow, variables: Variables) -> None:
        lowering = usual.lowering
        self.transcriber = Transcriber()
        self.costs: Counter[Node] = Counter()
        self.journal = Journal(variables, lowering.layout.messages.words)
        self._posters = {event.cls: name for event, name in lowering.posters.items()}
        self._generated, self._flow, self._variables = usual.functions, flow, variables
        self._paths, self._arithmetic = variables.paths, variables.arithmetic
        self._objects = Objects(flow, variables, self.transcriber, self._enter)
        # The row's number is only passed on, and never used.
        self._everywhere = {
            ROW.name: lowering.workspace.row, WORK.name: lowering.workspace.work, INDEX.name: INDEX,
        }  # fmt: skip
        self._is_generated = True
        self._open: list[ir.Function] = []

    def run(self, block: ir.Block) -> None:
        for statement in block:
            if len(self._flow) > _MOST_NODES:
                raise TooLargeError
            self._statement(statement)

    def _statement(self, statement: ir.Statement) -> None:
        match statement:
            case ir.Assign(target, value, ""):
                self._assign(target, self._value(value))
            case ir.Assign(target, value, sign):
                self._assign(target, self._value(ir.Binary(sign, target, value)))
            case ir.If(test, then, otherwise):
                ways = partial(self.run, then), partial(self.run, otherwise)
                self._paths.branch(self._test(test), *ways)
            case ir.Do(call):
                self._value(call)
            case ir.Return(value):
                self._return(self._value(value))
            case ir.Heading() | ir.CopyBytes(_, (ir.Member(name="blank_frame"), _)):
                pass
            case _:
                raise NoColumnError

    def _assign(self, target: ir.Operand, value: object) -> None:
        match target:
            case ir.Local(name):
                self._variables.set(self._local(name), value)
            case ir.Member(owner, name):
                self._set_member(self._value(owner), name, value)
            case ir.Pack(items):
                for item, part in zip(items, items_of(value, len(items)), strict=True):
                    self._assign(item, part)
            case _:
                raise NoColumnError

    def _set_member(self, owner: object, name: str, value: object) -> None:
        self._count_in_logic(_MEMBER)
        if isinstance(owner, Message):
            self.journal.write(owner, name, value)
        elif isinstance(owner, View):
            self._variables.write(owner, name, value)
        else:
            raise NoColumnError

    def _test(self, node: ir.Operand) -> Node:
        if isinstance(node, ir.Logical):
            return self._objects.truth(
                self._logical(node, lambda it: self._arithmetic.of(self._test(it)))
            )
        return self._objects.truth(self._value(node))

    def _logical(self, node: ir.Logical, value: Callable[[ir.Operand], object]) -> object:
        first, *rest = node.parts
        found = value(first)
        if not rest:
            return found
        holds = self._objects.truth(found)
        decides = holds if node.operator == "or" else self._flow.negated(holds)
        go_on = partial(self._logical, ir.Logical(node.operator, rest), value)
        return self._paths.branch(decides, lambda: found, go_on)

    def _value(self, node: ir.Operand) -> Any:
        objects, value = self._objects, self._value
        match node:
            case ir.Local(name) if self._is_generated and name in self._everywhere:
                return self._everywhere[name]
            case ir.Local(name):
                return self._variables.get(self._local(name))
            case ir.Symbol(name):
                return self._generated(name) or _SYMBOLS.get(name)
            case ir.Const(constant) | (bool() | int() | float() as constant):
                return objects.constant(constant)
            case ir.Member(owner, name):
                self._count_in_logic(_MEMBER)
                return objects.member(value(owner), name)
            case ir.Index(array, index):
                return self._item(value(array), index)
            case ir.Unary("not", operand):
                return self._arithmetic.of(self._flow.negated(self._test(operand)))
            case ir.Unary("-", operand):
                return objects.negative(value(operand))
            case ir.Unary("unsigned", operand):
                return value(operand)
            case ir.Binary(sign, left, right, is_checked):
                self._count_in_logic(_OPERATOR)
                return objects.binary(sign, value(left), value(right), is_checked)
            case ir.Logical():
                return self._logical(node, value)
            case ir.Select(test, then, otherwise):
                ways = partial(value, then), partial(value, otherwise)
                return self._paths.branch(self._test(test), *ways)
            case ir.Pack(items):
                return sequence(tuple, map(value, items))
            case ir.Config(cls, names, values):
                return Compound(cls, dict(zip(names, map(value, values), strict=True)))
            case ir.Call(function, arguments):
                callee = value(function)
                given = [value(it) for it in arguments if not isinstance(it, ir.Keyword)]
                named = {it.name: value(it.value) for it in arguments if isinstance(it, ir.Keyword)}
                return self._call(callee, given, named)
        raise NoColumnError

    def _item(self, array: object, index: ir.Operand) -> object:
        match array:
            case Span("journal") if self._is_generated:
                return self.journal.message(array, self._value(index))
            case Span("mail_lists") if isinstance(index, ir.Binary) and index.operator == "+":
                # No letter can be read here, so any number that fits in the inbox counts as one.
                return self._variables.has_mail
        return self._objects.item(array, self._value(index))

    def _call(self, function: Any, given: Sequence[Any], named: Mapping[str, object]) -> Any:
        if isinstance(function, ir.Function):
            return self._routine(function, given)
        if isinstance(function, Method):
            return self._enter(function.function, function.owner, *given, **named)
        if not callable(function):
            raise NoColumnError
        if function in VECTORS or function in self._posters:
            build = self._objects.vector if function in VECTORS else self._objects.event
            return build(function, given, named)
        rule = self._arithmetic.functions.get(function) or self._primitive(function)
        if rule and not named:
            return rule(*_bound(rule, given, {}).args)
        return self._enter(function, *given, **named)

    def _primitive(self, function: object) -> Callable[..., Any] | None:
        """Generated code calls `note` only for listeners, who are left to the ordinary step."""
        if function is library.note and not self._is_generated:
            return self.journal.note
        rules: dict[object, Callable[..., Any]] = {
            primitives.result_code: self._arithmetic.code,
            primitives.post: self._post,
            tuple.__new__: self._new_vector,
        }
        return rules.get(function)

    def _new_vector(self, cls: Any, parts: object) -> Compound:
        if not any(cls is each for each in VECTORS):
            raise NoColumnError
        return sequence(cls, items_of(parts))

    def _post(self, event: object, journal: object, to: object) -> Any:
        name = self._posters.get(event.cls) if isinstance(event, Compound) else None
        if not (poster := name and self._generated(name)):
            raise NoColumnError
        self.costs[self._paths.now.rows] += _ROUTINE
        return self._routine(poster, [event, journal, to])

    def _routine(self, function: ir.Function, given: Sequence[object]) -> Any:
        self.costs[self._paths.now.rows] += _ROUTINE
        names = (each.name for each in function.parameters)
        return self._follow(function, dict(zip(names, given, strict=True)), is_generated=True)

    def _enter(self, function: Any, /, *given: object, **named: object) -> Any:
        """Call a Python function."""
        if not (transcript := self.transcriber.function(function)):
            raise NoColumnError
        bound = _bound(function, given, named)
        values = {
            name: bound.arguments.get(name, self._objects.constant(parameter.default))
            for name, parameter in bound.signature.parameters.items()
        }
        self.costs[self._paths.now.rows] += _CALL
        return self._follow(transcript, values, is_generated=False)

    def _follow(
        self, function: ir.Function, given: Mapping[str, object], is_generated: bool
    ) -> Any:
        def body() -> None:
            for name, value in given.items():
                self._variables.set(self._local(name), value)
            self.run(function.body)
            self._return(self._objects.constant(None))

        # Every branch is followed, so a recursion could take exponential time.
        if any(function is each for each in self._open):
            raise NoColumnError
        self._open.append(function)
        outer, self._is_generated = self._is_generated, is_generated
        try:
            return self._paths.call(body)
        finally:
            self._is_generated = outer
            self._open.pop()

    def _return(self, value: object) -> None:
        self._variables.forget_locals()
        self._paths.give_back(value)

    def _local(self, name: str) -> Variable:
        return Variable(self._paths.depth, name, self._is_generated)

    def _count_in_logic(self, cost: int) -> None:
        if not self._is_generated:
            self.costs[self._paths.now.rows] += cost


def _bound(
    function: Any, given: Sequence[object], named: Mapping[str, object]
) -> inspect.BoundArguments:
    try:
        return inspect.signature(function, follow_wrapped=False).bind(*given, **named)
    except TypeError:
        raise NoColumnError from None
