"""Writes a pass of the step, and the generated functions that it calls, straight as LLVM.

The IR says all that Numba's front end would have to find out, which takes it many times longer.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils

from tickwise.backends.native.inference import Typing
from tickwise.backends.native.inlining import mark_inlining
from tickwise.backends.native.kinds import ViewType, widened
from tickwise.backends.native.loops import NOTE
from tickwise.backends.native.numbers import WHOLE, Code, unify
from tickwise.backends.native.operations import (
    ADDRESS,
    BOOL,
    INT,
    STATUS,
    Operations,
    StepBuilder,
    Value,
    step_context,
)
from tickwise.codegen import ir, primitives
from tickwise.codegen.ir import Block, Operand
from tickwise.codegen.views import View
from tickwise.data.fields import FieldType
from tickwise.layout.cells import WORD

# Scratch memory with large arrays in it stays where it is: a thread's stack may be small.
_MOST_ON_STACK = 1 << 16
# The row runs again in CPython, which writes the real message.
_GIVING_UP = {
    each.__name__
    for each in (
        primitives.fail,
        primitives.fail_in_loop,
        primitives.fail_to_spawn,
        primitives.empty_journal,
    )
}
_NOTHING = Value(types.none, None)
_ODDS = {"rarely": (1, 2000), "usually": (15, 1)}


@dataclass
class Program:
    """A step's functions. `resolve` gives what a name or a constant of the IR is in native code."""

    functions: Mapping[str, ir.Function]
    # The functions that must not be inlined.
    apart: frozenset[str]
    work: ViewType
    work_size: int
    # The place of the one word of the scratch memory that is read after a pass.
    cursor: int
    typing: Typing
    resolve: Callable[[ir.Const | ir.Config], Any]
    signatures: dict[Any, Any] = field(default_factory=dict)
    # To blame if its result turns out to be of no use.
    last_callback: Callable[..., Any] | None = None


def emit_pass(program: Program, name: str, code: Code, address: Any, *bounds: Any) -> None:
    """Runs the pass on a copy of the scratch memory on the stack, which LLVM keeps in registers."""
    builder, size = code.builder, program.work_size
    source = work = builder.inttoptr(address, ADDRESS)
    if size <= _MOST_ON_STACK:
        room = cgutils.alloca_once(builder, llvm.ArrayType(WHOLE, size // WORD + 1))
        work = builder.bitcast(room, ADDRESS)
        cgutils.raw_memcpy(builder, work, source, WHOLE(size), 1, align=WORD)
        builder.store(source, _origin(builder, work, size))
    module = _Module(program, step_context(code.context), builder.module)
    function = module.function(name, (program.work, INT, INT), types.none)
    status = builder.call(function, [work, ADDRESS(None), ADDRESS(None), *bounds])
    module.finish()
    if work is not source:
        cursors = (builder.gep(each, [WHOLE(program.cursor)], True) for each in (source, work))
        cgutils.raw_memcpy(builder, *cursors, WHOLE(WORD), 1, align=WORD)
    code.give_up(code.compare("!=", status, 0))


def _origin(builder: Any, work: Any, size: int) -> Any:
    """After the copy of the scratch memory comes the address that it was copied from."""
    return builder.bitcast(builder.gep(work, [WHOLE(size)], True), ADDRESS.as_pointer())


class _WidenedError(Exception):
    """A local needs a wider type than the code so far has given it."""


class _Module:
    """A function takes the scratch memory, a place for its result, and then its parameters."""

    def __init__(self, program: Program, context: Any, module: Any) -> None:
        self.program, self.context, self._module = program, context, module
        self._functions: dict[Any, Any] = {}
        self._tables: dict[Any, tuple[Any, FieldType]] = {}
        self._waiting: list[tuple[Any, ir.Function, Sequence[Any], Any]] = []

    def function(self, name: str, kinds: tuple[Any, ...], result: Any) -> Any:
        if (key := (name, kinds, result)) not in self._functions:
            held = (ADDRESS if isinstance(k, ViewType) else self._held(k) for k in kinds)
            signature = llvm.FunctionType(STATUS, [ADDRESS, ADDRESS, *held])
            made = llvm.Function(self._module, signature, self._module.get_unique_name(name))
            made.linkage = "internal"
            if name == NOTE:
                # Or the registers that it might use would be lost to all the code around its calls.
                made.calling_convention = "preserve_mostcc"
            self._functions[key] = made
            self._waiting.append((made, self.program.functions[name], kinds, result))
        return self._functions[key]

    def table(self, table: ir.Table) -> tuple[Any, FieldType]:
        if table.key not in self._tables:
            array = np.array(table.value)
            item = llvm.IntType(8 * array.itemsize)
            words = array.view(f"i{array.itemsize}").tolist()
            value = llvm.ArrayType(item, len(words))(words)
            name = self._module.get_unique_name(table.label)
            made = cgutils.global_constant(self._module, name, value)
            self._tables[table.key] = made, FieldType(array.dtype.name)
        return self._tables[table.key]

    def short_loop(self) -> Any:
        """Says of a loop that it is not to be unrolled, unless its number of turns is known."""
        module = self._module
        option = module.add_metadata(["llvm.loop.unroll.runtime.disable"])
        made = llvm.MDValue(module, [], name=str(len(module.metadata)))
        made.operands = (made, option)
        return made

    def finish(self) -> None:
        while self._waiting:
            made, function, kinds, result = self._waiting.pop()
            widths: dict[str, Any] = {}
            while not made.blocks:
                try:
                    _Function(self, made, widths, result).write(function, kinds)
                except _WidenedError:
                    made.blocks.clear()
        mark_inlining(
            {f: name in self.program.apart for (name, _, _), f in self._functions.items()}
        )

    def _held(self, kind: Any) -> Any:
        return self.context.get_value_type(kind)


def _declared(kind: ir.Type, given: Any) -> Any:
    """The type that holds a value of the type `given`, where the IR says `kind`."""
    is_number = isinstance(kind, FieldType) and kind.length is None and not kind.is_packed
    if is_number and given == BOOL and isinstance(kind, FieldType) and widened(kind) == INT:
        return INT
    return types.unliteral(given)


def _slot_name(local: ir.Local) -> str:
    """One name may stand for several views in turn, such as the messages of different events."""
    return f"{local.name} {id(local.type)}" if isinstance(local.type, View) else local.name


class _Function:
    """`kinds` has the type of each local. It outlasts an attempt that finds one too narrow."""

    def __init__(self, module: _Module, made: Any, kinds: dict[str, Any], result: Any) -> None:
        self._module, self._program, self._made = module, module.program, made
        self._kinds, self._result = kinds, result
        self._entry = made.append_basic_block()
        self._builder = StepBuilder(made.append_basic_block())
        self._code = Code(module.context, self._builder)
        program = self._program
        self._do = Operations(self._code, program.typing, made.args[0], program.signatures)
        self._parameters: dict[str, Value] = {}
        self._slots: dict[str, Any] = {}
        # Where `continue` and `break` go.
        self._loops: list[tuple[Any, Any]] = []

    def write(self, function: ir.Function, kinds: Sequence[Any]) -> None:
        builder = self._builder
        llvm.IRBuilder(self._entry).branch(builder.block)
        assigned = set(_assigned(function.body))
        for local, kind, held in zip(function.parameters, kinds, self._made.args[2:], strict=True):
            if local.name in assigned:
                self._set_local(local, Value(kind, held))
            else:
                self._parameters[local.name] = Value(kind, held)
        self._block(function.body)
        if not builder.block.is_terminated:
            builder.ret(STATUS(0))

    def _block(self, block: Block) -> None:
        for statement in block:
            if not self._builder.block.is_terminated:
                self._statement(statement)

    def _run(self, start: Any, block: Block, after: Any) -> None:
        self._builder.position_at_end(start)
        self._block(block)
        if not self._builder.block.is_terminated:
            self._builder.branch(after)

    def _statement(self, node: ir.Statement) -> None:
        builder, new = self._builder, self._made.append_basic_block
        match node:
            case ir.Assign(target, value, symbol):
                combined = ir.Binary(symbol, target, value) if symbol else value
                self._assign(target, self._value(combined))
            case ir.If(test, then, otherwise):
                yes, after = new(), new()
                no = new() if otherwise else after
                self._branch(test, yes, no)
                self._run(yes, then, after)
                if otherwise:
                    self._run(no, otherwise, after)
                builder.position_at_end(after)
            case ir.Do(call):
                self._value(call)
            case ir.Return(value):
                returned = self._value(value)
                if self._result != types.none:
                    held = self._do.cast(returned, self._result)
                    builder.store(held, builder.bitcast(self._made.args[1], held.type.as_pointer()))
                builder.ret(STATUS(0))
            case ir.Continue():
                builder.branch(self._loops[-1][0])
            case ir.Break():
                builder.branch(self._loops[-1][1])
            case ir.Loop(body):
                builder.branch(start := new())
                self._loop(start, body, start, new())
            case ir.For(counter, bounds, body):
                self._for(counter, bounds, body)
            case _:
                assert isinstance(node, ir.Heading), node

    def _for(self, counter: ir.Local, bounds: Sequence[Operand], body: Block) -> None:
        builder = self._builder
        given = [self._do.cast(self._value(bound), INT) for bound in bounds]
        first, stop = given[:2] if len(given) > 1 else (WHOLE(0), given[0])
        step, before = given[2] if len(given) > 2 else WHOLE(1), builder.block
        head, start, turn, after = (self._made.append_basic_block() for _ in range(4))
        builder.branch(head)
        builder.position_at_end(head)
        count = builder.phi(WHOLE)
        goes_on = self._code.compare("<" if step.constant > 0 else ">", count, stop)
        builder.cbranch(goes_on, start, after)
        builder.position_at_end(turn)
        count.add_incoming(first, before)
        count.add_incoming(builder.add(count, step, flags=["nsw"]), turn)
        builder.branch(head).set_metadata("llvm.loop", self._module.short_loop())
        builder.position_at_end(start)
        self._set_local(counter, Value(INT, count))
        self._loop(builder.block, body, turn, after)

    def _loop(self, start: Any, body: Block, turn: Any, after: Any) -> None:
        self._loops.append((turn, after))
        self._run(start, body, turn)
        self._loops.pop()
        self._builder.position_at_end(after)

    def _branch(self, test: Operand, yes: Any, no: Any, odds: Sequence[int] = ()) -> None:
        match test:
            case ir.Unary("not", operand):
                self._branch(operand, no, yes, odds[::-1])
            case ir.Logical(symbol, [*parts, last]):
                for part in parts:
                    rest = self._made.append_basic_block()
                    self._branch(part, *((rest, no) if symbol == "and" else (yes, rest)), odds)
                    self._builder.position_at_end(rest)
                self._branch(last, yes, no, odds)
            case ir.Call(ir.Symbol(name), [inner]) if name in _ODDS:
                self._branch(inner, yes, no, _ODDS[name])
            case _:
                branch = self._builder.cbranch(self._truth(test), yes, no)
                if odds:
                    branch.set_weights(odds)

    def _truth(self, test: Operand) -> Any:
        return self._do.truth(self._value(test))

    def _assign(self, target: ir.Expr, value: Value) -> None:
        match target:
            case ir.Local():
                self._set_local(target, value)
            case ir.Member(owner, name):
                self._do.set_member(self._value(owner), name, value)
            case ir.Index(ir.Member(owner, name), index):
                holder, place = self._value(owner), self._value(index)
                if not self._do.set_span_item(holder, name, place, value):
                    self._do.set_item(self._do.member(holder, name), place, value)
            case ir.Index(array, index):
                self._do.set_item(self._value(array), self._value(index), value)
            case ir.Pack(items):
                for number, item in enumerate(items):
                    assert isinstance(item, ir.Expr)
                    self._assign(item, self._do.item(value, self._do.constant(number)))
            case _:
                raise AssertionError(target)

    def _set_local(self, local: ir.Local, value: Value) -> None:
        given, name = _declared(local.type, value.kind), _slot_name(local)
        kind = self._kinds.setdefault(name, given)
        if (wider := self._joined(kind, given)) != kind:
            self._kinds[name] = wider
            raise _WidenedError
        self._builder.store(self._do.cast(value, kind), self._slot(name))

    def _joined(self, first: Any, second: Any) -> Any:
        joined = unify(self._program.typing.numbas, first, second)
        assert joined, (first, second)
        return joined

    def _slot(self, name: str) -> Any:
        if name not in self._slots:
            entry, held = llvm.IRBuilder(), self._do.held_as(self._kinds[name])
            entry.position_at_start(self._entry)
            self._slots[name] = entry.alloca(held)
            entry.store(held(None), self._slots[name])
        return self._slots[name]

    def _value(self, node: Operand) -> Value:
        do, value = self._do, self._value
        match node:
            case ir.Local(name, declared):
                if name in self._parameters:
                    return self._parameters[name]
                if (name := _slot_name(node)) not in self._kinds:
                    # It is set further down in a loop.
                    assert isinstance(declared, FieldType)
                    self._kinds[name] = widened(declared)
                return Value(self._kinds[name], self._builder.load(self._slot(name)))
            case ir.Member(owner, name):
                return do.member(value(owner), name)
            case ir.Const():
                return do.constant(self._program.resolve(node))
            case ir.Binary(symbol, left, right):
                return do.binary(symbol, value(left), value(right))
            case ir.Index(ir.Table() as table, index) if ir.type_of(table):
                return do.table_item(*self._module.table(table), value(index))
            case ir.Index(ir.Member(owner, name), index):
                holder, place = value(owner), value(index)
                return do.span_item(holder, name, place) or do.item(do.member(holder, name), place)
            case ir.Index(array, index):
                return do.item(value(array), value(index))
            case ir.Call():
                return self._call(node)
            case ir.Unary("not", operand):
                return Value(BOOL, self._builder.not_(self._truth(operand)))
            case ir.Unary("-", operand):
                return do.negative(value(operand))
            case ir.Logical():
                return self._select(node, True, False)
            case ir.Select(test, then, otherwise):
                return self._select(test, then, otherwise)
            case ir.Pack(items):
                return do.pack(list(map(value, items)))
            case ir.Config(_, _, values):
                return do.apply(self._program.resolve(node), value(ir.Pack(values)))
        assert not isinstance(node, ir.Node), node
        return do.constant(node)

    def _select(self, test: Operand, *choices: Operand) -> Value:
        builder = self._builder
        yes, no, after = (self._made.append_basic_block() for _ in range(3))
        self._branch(test, yes, no)
        ends = []
        for start, choice in zip((yes, no), choices, strict=True):
            builder.position_at_end(start)
            ends.append((self._value(choice), builder.block))
        kind = self._joined(*(types.unliteral(value.kind) for value, _ in ends))
        builder.position_at_end(after)
        chosen = builder.phi(self._do.held_as(kind))
        for value, end in ends:
            builder.position_at_end(end)
            held = self._do.cast(value, kind)
            chosen.add_incoming(held, builder.block)
            builder.branch(after)
        builder.position_at_end(after)
        return Value(kind, chosen)

    def _call(self, call: ir.Call) -> Value:
        target = call.function
        name = target.value if isinstance(target, ir.Symbol) else None
        if name in _GIVING_UP:
            self._code.give_up(cgutils.true_bit)
            return _NOTHING
        callee = None if name in self._program.functions else self._value(target)
        args, named = [], {}
        for argument in call.arguments:
            if isinstance(argument, ir.Keyword):
                named[argument.name] = self._value(argument.value)
            else:
                args.append(self._value(argument))
        if isinstance(target, ir.Callback):
            self._program.last_callback = target.value
        if callee:
            return self._do.call(callee, args, named)
        assert name
        return self._call_generated(self._program.functions[name], args, call.type)

    def _off_stack(self) -> Any:
        """For a call that reads only what no pass sets. It would keep the copy out of registers."""
        program, builder, work = self._program, self._builder, self._made.args[0]
        if program.work_size <= _MOST_ON_STACK:
            work = builder.load(_origin(builder, work, program.work_size))
        return work

    def _call_generated(self, function: ir.Function, args: list[Value], returns: ir.Type) -> Value:
        builder, pairs = self._builder, zip(function.parameters, args, strict=True)
        kinds = tuple(_declared(local.type, given.kind) for local, given in pairs)
        result, room = types.none, ADDRESS(None)
        if returns is not None:
            assert isinstance(returns, FieldType)
            result = widened(returns)
            room = cgutils.alloca_once(builder, self._do.held_as(result))
        work = self._off_stack() if function.name == NOTE else self._made.args[0]
        given = [work, builder.bitcast(room, ADDRESS)]
        given += map(self._do.cast, args, kinds)
        status = builder.call(self._module.function(function.name, kinds, result), given)
        self._code.give_up(self._code.compare("!=", status, 0))
        return _NOTHING if returns is None else Value(result, builder.load(room))


def _assigned(block: Block) -> list[str]:
    """The locals that a block sets."""
    names = []
    for node in block:
        match node:
            case ir.Assign(ir.Local(name)):
                names.append(name)
            case ir.If(_, then, otherwise):
                names += _assigned(then) + _assigned(otherwise)
            case ir.For(counter, _, body):
                names += [counter.name, *_assigned(body)]
            case ir.Loop(body):
                names += _assigned(body)
    return names
