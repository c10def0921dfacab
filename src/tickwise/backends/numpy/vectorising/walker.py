"""Follows the IR of one row's step, and of all that it calls, for every row at once."""

import inspect
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from types import FunctionType
from typing import Any, NamedTuple

from tickwise.backends.numpy.vectorising.arithmetic import Number
from tickwise.backends.numpy.vectorising.dataflow import Flow, Node
from tickwise.backends.numpy.vectorising.paths import NoColumnError
from tickwise.backends.numpy.vectorising.variables import Variable, Variables
from tickwise.backends.step import BUILT_IN, Step
from tickwise.backends.transcribing import Transcriber
from tickwise.codegen import ir, primitives
from tickwise.codegen.names import INDEX, ROW, WORK
from tickwise.codegen.views import View

_SYMBOLS = {each.__name__: each for each in (abs, bool, float, int, max, min, round)} | {**BUILT_IN}
_DEEPEST_CALL = 12
# Beyond this many, a flow would not pay, and takes too long to find.
_MOST_NODES = 1500
# In nanoseconds of CPython: a use of a field by logic, a call of logic, and a call of a generated
# function. The sieve spares a row all generated code, unless the row has such a call to make.
_FIELD, _CALL, _ROUTINE = 35, 100, 400


class TooLargeError(Exception):
    pass


class _Config(NamedTuple):
    cls: type
    values: Mapping[str, object]


class Walker:
    """A value is a `Number`, a `View`, a config, a list for a `Pack`, a tuple or a function.

    `generated` gives the step's function of a name, if it has one. `costs` has, for each set of
    rows, what CPython would spend on one of them.
    """

    def __init__(
        self,
        step: Step,
        generated: Callable[[str], ir.Function | None],
        flow: Flow,
        variables: Variables,
    ) -> None:
        self.transcriber = Transcriber()
        self.costs: Counter[Node] = Counter()
        self._generated, self._flow, self._variables = generated, flow, variables
        self._paths, self._arithmetic = variables.paths, variables.arithmetic
        # The row's number is only passed on, to what has no columns.
        self._everywhere = {
            ROW.name: step.workspace.row, WORK.name: step.workspace.work, INDEX.name: INDEX,
        }  # fmt: skip
        self._is_generated = True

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
            case ir.Member(owner, name) if isinstance(view := self._value(owner), View):
                self._count(0 if self._is_generated else _FIELD)
                self._variables.write(view, name, value)
            case ir.Pack(items) if type(value) is list and len(value) == len(items):
                for item, part in zip(items, value, strict=True):
                    self._assign(item, part)
            case _:
                raise NoColumnError

    def _test(self, node: ir.Operand) -> Node:
        def truth(part: ir.Operand) -> Number:
            return self._arithmetic.of(self._test(part))

        is_logical = isinstance(node, ir.Logical)
        return self._arithmetic.truth(
            self._logical(node, truth) if is_logical else self._value(node)
        )

    def _logical(self, node: Any, value: Callable[[ir.Operand], object]) -> object:
        first, *rest = node.parts
        found = value(first)
        if not rest:
            return found
        holds = self._arithmetic.truth(found)
        decides = holds if node.operator == "or" else self._flow.negated(holds)
        go_on = partial(self._logical, ir.Logical(node.operator, rest), value)
        return self._paths.branch(decides, lambda: found, go_on)

    def _value(self, node: ir.Operand) -> Any:
        arithmetic, value = self._arithmetic, self._value
        match node:
            case ir.Local(name) if self._is_generated and name in self._everywhere:
                return self._everywhere[name]
            case ir.Local(name):
                return self._variables.get(self._local(name))
            case ir.Symbol(name):
                return self._generated(name) or _SYMBOLS.get(name)
            case ir.Const(constant) | (bool() | int() | float() as constant):
                return self._constant(constant)
            case ir.Member(owner, name):
                return self._member(value(owner), name)
            case ir.Index(array, index) if type(items := value(array)) is tuple:
                return arithmetic.item(items, value(index))
            case ir.Unary("not", operand):
                return arithmetic.of(self._flow.negated(self._test(operand)))
            case ir.Unary("-", operand):
                return arithmetic.negative(value(operand))
            case ir.Unary("unsigned", operand):
                return value(operand)
            case ir.Binary(sign, left, right, is_checked):
                return arithmetic.binary(sign, value(left), value(right), is_checked)
            case ir.Logical():
                return self._logical(node, value)
            case ir.Select(test, then, otherwise):
                ways = partial(value, then), partial(value, otherwise)
                return self._paths.branch(self._test(test), *ways)
            case ir.Pack(items):
                return list(map(value, items))
            case ir.Config(cls, names, values):
                return _Config(cls, dict(zip(names, map(value, values), strict=True)))
            case ir.Call(function, arguments):
                return self._call(value(function), arguments)
        raise NoColumnError

    def _constant(self, constant: object) -> object:
        is_usable = type(constant) is tuple or inspect.isroutine(constant)
        if is_usable or any(constant is each for each in self._arithmetic.functions):
            return constant
        return self._arithmetic.constant(constant)

    def _member(self, owner: object, name: str) -> Any:
        if isinstance(owner, View):
            if name in owner.methods:
                return partial(self._enter, owner.methods[name], owner)
            self._count(0 if self._is_generated else _FIELD)
            return self._variables.read(owner, name)
        if not isinstance(owner, _Config):
            raise NoColumnError
        if name in owner.values:
            return owner.values[name]
        found = self.transcriber.attribute(owner.cls, name)
        declared = inspect.getattr_static(owner.cls, name, None)
        if isinstance(declared, FunctionType):
            return partial(self._enter, declared, owner)
        if type(declared) is property:
            return self._enter(declared.fget, owner)
        is_plain = found is declared or type(declared) is staticmethod
        return self._constant(found) if is_plain else None

    def _call(self, function: Any, arguments: Sequence[ir.Operand]) -> Any:
        given = [self._value(it) for it in arguments if not isinstance(it, ir.Keyword)]
        named = {it.name: self._value(it.value) for it in arguments if isinstance(it, ir.Keyword)}
        if isinstance(function, ir.Function):
            self._count(_ROUTINE)
            names = (each.name for each in function.parameters)
            return self._follow(function, dict(zip(names, given, strict=True)), is_generated=True)
        if isinstance(function, partial):
            return function(*given, **named)
        if function is primitives.result_code:
            return self._arithmetic.code(*given)
        if callable(function) and (rule := self._arithmetic.functions.get(function)) and not named:
            return rule(*_bound(rule, given, {}).args)
        return self._enter(function, *given, **named)

    def _enter(self, function: Any, /, *given: object, **named: object) -> Any:
        """Call a Python function."""
        if not (transcript := self.transcriber.function(function)):
            raise NoColumnError
        bound = _bound(function, given, named)
        values = {
            name: bound.arguments.get(name, self._constant(parameter.default))
            for name, parameter in bound.signature.parameters.items()
        }
        self._count(_CALL)
        return self._follow(transcript, values, is_generated=False)

    def _follow(
        self, function: ir.Function, given: Mapping[str, object], is_generated: bool
    ) -> Any:
        def body() -> None:
            for name, value in given.items():
                self._variables.set(self._local(name), value)
            self.run(function.body)
            self._return(self._constant(None))

        if self._paths.depth > _DEEPEST_CALL:
            raise NoColumnError
        outer, self._is_generated = self._is_generated, is_generated
        try:
            return self._paths.call(body)
        finally:
            self._is_generated = outer

    def _return(self, value: object) -> None:
        self._variables.forget_locals()
        self._paths.give_back(value)

    def _local(self, name: str) -> Variable:
        return Variable(self._paths.depth, name, self._is_generated)

    def _count(self, cost: int) -> None:
        if cost:
            self.costs[self._paths.now.rows] += cost


def _bound(
    function: Any, given: Sequence[object], named: Mapping[str, object]
) -> inspect.BoundArguments:
    try:
        return inspect.signature(function, follow_wrapped=False).bind(*given, **named)
    except TypeError:
        raise NoColumnError from None
