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
from tickwise.backends.numpy.vectorising.posting import Journal, Message
from tickwise.backends.numpy.vectorising.variables import Variable, Variables
from tickwise.backends.step import BUILT_IN, Step
from tickwise.backends.transcribing import Transcriber
from tickwise.catalog.reach import UNBOUND, unwrap_static
from tickwise.codegen import ir, library, primitives
from tickwise.codegen.names import INDEX, ROW, WORK
from tickwise.codegen.views import Span, View
from tickwise.data.blocks import Event, field_names

_SYMBOLS = {each.__name__: each for each in (abs, bool, float, int, max, min, round)} | {**BUILT_IN}
_DEEPEST_CALL = 12
# Beyond this many, a flow would not pay, and takes too long to find.
_MOST_NODES = 1500
# In nanoseconds of CPython: a use of a field by logic, a call of logic, and a call of a generated
# function. The sieve spares a row all generated code, unless the row has such a call to make.
_FIELD, _CALL, _ROUTINE = 35, 100, 400


class TooLargeError(Exception):
    pass


class _Object(NamedTuple):
    """A config or an event."""

    cls: type
    values: Mapping[str, object]


class Walker:
    """A value is a `Number`, a list for a `Pack`, or what stands for some other object.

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
        self.journal = Journal(variables, step.layout.messages.words)
        self._posters = {event.cls: name for event, name in step.posters.items()}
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
            case ir.Member(owner, name):
                self._set_member(self._value(owner), name, value)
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
            case ir.Index(array, index):
                return self._item(value(array), index)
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
                return _Object(cls, dict(zip(names, map(value, values), strict=True)))
            case ir.Call(function, arguments):
                return self._call(value(function), arguments)
        raise NoColumnError

    def _constant(self, constant: object) -> object:
        if constant is UNBOUND:
            raise NoColumnError
        if type(constant) is tuple or isinstance(constant, type) or inspect.isroutine(constant):
            return constant
        return self._arithmetic.constant(constant)

    def _item(self, array: object, index: ir.Operand) -> object:
        match array:
            case tuple() if type(array) is tuple:
                return self._arithmetic.item(array, self._value(index))
            case Span("journal") if self._is_generated:
                return self.journal.message(array, self._value(index))
            case Span("mail_bounds"):
                # No letter can be read here, so any number that fits in the inbox counts as one.
                is_first = isinstance(index, ir.Binary) and index.operator == "*"
                return self._constant(0) if is_first else self._variables.has_mail
        raise NoColumnError

    def _set_member(self, owner: object, name: str, value: object) -> None:
        if isinstance(owner, Message):
            self.journal.write(owner, name, value)
        elif isinstance(owner, View):
            self._count(0 if self._is_generated else _FIELD)
            self._variables.write(owner, name, value)
        else:
            raise NoColumnError

    def _member(self, owner: object, name: str) -> Any:
        if isinstance(owner, View):
            if name in owner.methods:
                return partial(self._enter, owner.methods[name], owner)
            self._count(0 if self._is_generated else _FIELD)
            return self._variables.read(owner, name)
        if not isinstance(owner, _Object):
            raise NoColumnError
        if name in owner.values:
            return owner.values[name]
        found = self.transcriber.attribute(owner.cls, name)
        declared = inspect.getattr_static(owner.cls, name, None)
        if isinstance(declared, FunctionType):
            return partial(self._enter, declared, owner)
        if type(declared) is property:
            return self._enter(declared.fget, owner)
        return self._constant(found if found is unwrap_static(declared) else UNBOUND)

    def _call(self, function: Any, arguments: Sequence[ir.Operand]) -> Any:
        given = [self._value(it) for it in arguments if not isinstance(it, ir.Keyword)]
        named = {it.name: self._value(it.value) for it in arguments if isinstance(it, ir.Keyword)}
        if isinstance(function, ir.Function):
            return self._routine(function, given)
        if isinstance(function, partial):
            return function(*given, **named)
        if function is primitives.result_code:
            return self._arithmetic.code(*given)
        if function is library.note and not self._is_generated:
            self._count(_ROUTINE)
            return self.journal.note(*given)
        if function is primitives.post:
            return self._post(*given)
        if isinstance(function, type) and function in self._posters:
            return self._event(function, given, named)
        if callable(function) and (rule := self._arithmetic.functions.get(function)) and not named:
            return rule(*_bound(rule, given, {}).args)
        return self._enter(function, *given, **named)

    def _routine(self, function: ir.Function, given: Sequence[object]) -> Any:
        self._count(_ROUTINE)
        names = (each.name for each in function.parameters)
        return self._follow(function, dict(zip(names, given, strict=True)), is_generated=True)

    def _post(self, event: object, *others: object) -> Any:
        name = self._posters.get(event.cls) if isinstance(event, _Object) else None
        if not (poster := name and self._generated(name)):
            raise NoColumnError
        return self._routine(poster, [event, *others])

    def _event(self, cls: Any, given: Sequence[object], named: Mapping[str, object]) -> _Object:
        names, see = field_names(cls), self.transcriber.attribute
        is_plain = all(see(cls, it) is getattr(Event, it) for it in ("__new__", "__init__"))
        if not is_plain or len(given) > len(names) or named.keys() - names:
            raise NoColumnError
        zeros = {it: self._constant(getattr(cls(), it)) for it in names if see(cls, it) is UNBOUND}
        return _Object(cls, {**zeros, **dict(zip(names, given, strict=False)), **named})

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
