"""Changes to a function's Numba IR before it is typed, which make it behave as in CPython."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from enum import Enum
from types import ModuleType
from typing import Any

import numpy as np
from numba import types
from numba.core import ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.core.errors import ConstantInferenceError, TypingError
from numba.core.interpreter import Interpreter
from numba.core.ir_utils import build_definitions
from numba.core.unsafe import eh
from numba.extending import intrinsic

from tickwise.backends.native.maths import NEW_TO_NUMBA
from tickwise.backends.native.numbers import Code
from tickwise.backends.native.sequences import to_unpack
from tickwise.data.blocks import Event
from tickwise.data.errors import RuleError

_CONSTANTS = (int, float, str, tuple, Enum, np.generic, np.ndarray)
_TAKE_ANY_SEQUENCE = (min, max, sum, np.array)


def _mentions(blocks: Iterable[Any]) -> Counter[str]:
    """How often each variable is set or read."""
    return Counter(v.name for block in blocks for each in block.body for v in each.list_vars())


class Translator(Interpreter):  # type: ignore[misc]
    def op_LOAD_FAST(self, instruction: Any, res: str, **how: bool) -> None:  # noqa: N802
        """Numba's own refuses a local that is only set further down, as a loop may do.

        From Python 3.13 on, this instruction also does the work of LOAD_CLOSURE.
        """
        self._define(self.code_locals[instruction.arg : instruction.arg + 1])
        if how.get("as_load_deref"):
            self._define(self.code_cellvars)
        super().op_LOAD_FAST(instruction, res, **how)

    op_LOAD_FAST_CHECK = op_LOAD_FAST_BORROW = op_LOAD_FAST  # noqa: N815

    def op_LOAD_CLOSURE(self, instruction: Any, res: str) -> None:  # noqa: N802
        """Likewise for a local that a nested function reads, and that is set after its `def`."""
        self._define(self.code_cellvars)
        super().op_LOAD_CLOSURE(instruction, res)

    def _define(self, names: Iterable[str]) -> None:
        for name in names:
            if name not in self.current_scope.localvars and not name.startswith("."):
                self.current_scope.define(name, self.loc)

    def _remove_unused_temporaries(self) -> None:
        """Numba's own drops the value of a `:=`, which is stored and also used."""
        mentions = _mentions([self.current_block])
        stored = (each.value for each in self.current_block.find_insts(ir.Assign))
        if all(mentions[v.name] <= 2 for v in stored if isinstance(v, ir.Var) and v.is_temp):
            super()._remove_unused_temporaries()


def rewrite(function: Any, change: Callable[[Any, Any], Iterator[Any]]) -> None:
    """Put what `change(block, statement)` yields in place of each statement."""
    bodies = {
        block: [new for old in block.body for new in change(block, old)]
        for block in function.blocks.values()
    }
    for block, body in bodies.items():
        block.body = body
    function._definitions = build_definitions(function.blocks)


def _call(block: Any, callee: Any, argument: Any, where: Any) -> tuple[Any, Any]:
    """The statements that call `callee`. The second has the result as its target."""
    name, result = (block.scope.redefine(stem, where) for stem in ("$callee", "$result"))
    call = ir.Expr.call(name, [argument], (), where)
    return ir.Assign(ir.Global("callee", callee, where), name, where), ir.Assign(
        call, result, where
    )


def named(function: Any, value: Any) -> object:
    """The object that a global, a closure variable or an attribute of a module or class names."""
    if isinstance(value, ir.Var):
        try:
            value = function.get_definition(value)
        except (KeyError, ConstantInferenceError):
            return None
    if isinstance(value, ir.Global | ir.FreeVar):
        return value.value
    if getattr(value, "op", None) == "getattr":
        owner = named(function, value.value)
        if isinstance(owner, ModuleType | type):
            return getattr(owner, value.attr, None)
    return None


def substitute(function: Any, replacement: Callable[[object], Any]) -> None:
    """Point names at their replacements, and read the constants of modules and classes now."""

    def change(block: Any, statement: Any) -> Iterator[Any]:
        value: Any = getattr(statement, "value", None)
        where = statement.loc
        if isinstance(statement, ir.Assign) and not isinstance(value, ir.Var):
            found = value.value if isinstance(value, ir.Const) else named(function, value)
            refuse_if_huge(found, where)
            is_constant = isinstance(found, _CONSTANTS) or any(found is f for f in NEW_TO_NUMBA)
            new = found if is_constant and isinstance(value, ir.Expr) else replacement(found)
            if new is not None:
                name = value.attr if isinstance(value, ir.Expr) else value.name
                statement = ir.Assign(ir.Global(name, new, where), statement.target, where)
        yield statement

    def drop_unused(block: Any, statement: Any) -> Iterator[Any]:
        """Numba has no type for a class, even if only its attributes were wanted."""
        is_class = isinstance(statement, ir.Assign) and isinstance(
            named(function, statement.value), type
        )
        if not is_class or mentions[statement.target.name] > 1:
            yield statement

    rewrite(function, change)
    mentions = _mentions(function.blocks.values())
    rewrite(function, drop_unused)


def refuse_if_huge(constant: object, where: Any) -> None:
    """Numba would make it unsigned, and then turn the arithmetic around it into floats."""
    for item in constant if isinstance(constant, tuple) else ():
        refuse_if_huge(item, where)
    if isinstance(constant, int) and not -(1 << 63) <= constant < 1 << 63:
        raise TypingError(f"{constant:#x} needs more than 63 bits and a sign", loc=where)


def leave_exceptions_to_cpython(function: Any) -> None:
    """Drop the handlers, which would catch our giving up, and all that only leads to a `raise`."""

    def change(block: Any, statement: Any) -> Iterator[Any]:
        value: Any = getattr(statement, "value", None)
        callee = named(function, value.func) if getattr(value, "op", None) == "call" else None
        if callee is eh.exception_check:
            block.body[-1] = ir.Jump(block.terminator.falsebr, statement.loc)
        elif callee is not eh.mark_try_block and callee is not eh.end_try_block:
            yield statement

    rewrite(function, change)
    for block in function.blocks.values():
        if statement := next(block.find_insts((ir.Raise, ir.TryRaise)), None):
            assigns = block.find_insts(ir.Assign)
            arguments = [each for each in assigns if isinstance(each.value, ir.Arg)]
            block.body = [*arguments, ir.StaticRaise(RuleError, (), statement.loc)]
    for label in compute_cfg_from_blocks(function.blocks).dead_nodes():
        del function.blocks[label]


class Use(ir.Stmt):  # type: ignore[misc]
    """Keeps Numba from dropping an unused result, whose computation may raise."""

    def __init__(self, variable: Any) -> None:
        self.variable, self.loc = variable, variable.loc


def add_uses(function: Any) -> None:
    def change(block: Any, statement: Any) -> Iterator[Any]:
        yield statement
        is_local = isinstance(statement, ir.Assign) and not statement.target.is_temp
        if is_local and getattr(statement.value, "op", "make_function") != "make_function":
            yield Use(statement.target)

    rewrite(function, change)


def remove_uses(function: Any) -> None:
    rewrite(function, lambda _, statement: iter([statement] * (type(statement) is not Use)))


def prepare_sequences(function: Any) -> None:
    """Mark what is unpacked, and make a tuple of a list that is only written out to be read."""

    def change(block: Any, statement: Any) -> Iterator[Any]:
        value: Any = getattr(statement, "value", None)
        if getattr(value, "op", None) == "exhaust_iter":
            yield from (call := _call(block, to_unpack, value.value, statement.loc))
            value.value = call[-1].target
        for read in _only_read(function, statement):
            source = block.find_variable_assignment(read.name)
            is_list = source and getattr(source.value, "op", None) == "build_list"
            is_list = is_list and (source.value.items or isinstance(statement, ir.SetAttr))
            if is_list and read.is_temp and mentions[read.name] == 2:
                source.value = ir.Expr.build_tuple(source.value.items, source.loc)
        yield statement

    mentions = _mentions(function.blocks.values())
    rewrite(function, change)


def _only_read(function: Any, statement: Any) -> list[Any]:
    """The variables for which any sequence will do in this statement."""
    if isinstance(statement, ir.SetAttr):
        return [statement.value]
    call: Any = getattr(statement, "value", None)
    callee = named(function, call.func) if getattr(call, "op", None) == "call" else None
    if isinstance(callee, type) and issubclass(callee, Event):
        return [*call.args, *(variable for _, variable in call.kws)]
    takes_any = any(callee is each for each in _TAKE_ANY_SEQUENCE) and len(call.args) == 1
    return [*call.args] if takes_any else []


@intrinsic  # type: ignore[untyped-decorator]
def _require(typing: Any, condition: Any) -> Any:
    def lower(context: Any, builder: Any, signature: Any, args: Any) -> Any:
        Code(context, builder).give_up(builder.not_(args[0]))
        return context.get_dummy_value()

    return types.none(types.boolean), lower


def _reads(statement: Any) -> set[str]:
    read = statement.value if isinstance(statement, ir.Assign) else statement
    listed = [read] if isinstance(read, ir.Var) else getattr(read, "list_vars", list)()
    return {variable.name for variable in listed if not variable.is_temp}


def _unsure_reads(function: Any) -> dict[int, set[str]]:
    """By the id of a statement: the locals that it reads, and that some path has not set."""
    graph = compute_cfg_from_blocks(function.blocks)
    entry, found = graph.entry_point(), {}
    set_before: dict[int, set[str]] = {entry: set()}
    waiting = [entry]
    while waiting:
        label = waiting.pop()
        are_set = set(set_before[label])
        for statement in function.blocks[label].body:
            found[id(statement)] = _reads(statement) - are_set
            if isinstance(statement, ir.Assign):
                are_set.add(statement.target.name)
        for successor, _ in graph.successors(label):
            if successor not in set_before or not set_before[successor] <= are_set:
                set_before[successor] = set_before.get(successor, are_set) & are_set
                waiting.append(successor)
    return found


def check_locals(function: Any) -> None:
    """Give up on reading a local that has not been set. Numba would read zero."""
    unsure = _unsure_reads(function)
    entry = function.blocks[min(function.blocks)]
    names = sorted(set().union(*unsure.values()))
    flags = {name: entry.scope.redefine("$is_set", entry.loc) for name in names}

    def mark(name: str, is_set: bool) -> Any:
        return ir.Assign(ir.Const(is_set, entry.loc), flags[name], entry.loc)

    def change(block: Any, statement: Any) -> Iterator[Any]:
        if statement is entry.body[0]:
            yield from (mark(name, False) for name in flags)
        for name in sorted(unsure.get(id(statement), ())):
            yield from _call(block, _require, flags[name], statement.loc)
        yield statement
        if isinstance(statement, ir.Assign) and statement.target.name in flags:
            yield mark(statement.target.name, True)

    rewrite(function, change)


def merge_returns(function: Any) -> None:
    """Have one `return`, so that its results share a type in the way of any variable's values."""
    ends = [block for block in function.blocks.values() if isinstance(block.terminator, ir.Return)]
    if len(ends) < 2:
        return
    label, last = max(function.blocks) + 1, ir.Block(ends[0].scope, ends[-1].terminator.loc)
    result, returned = (last.scope.redefine(stem, last.loc) for stem in ("$result", "$returned"))
    for block in ends:
        end = block.body.pop()
        cast = block.find_variable_assignment(end.value.name)
        block.body.remove(cast)
        block.body += [ir.Assign(cast.value.value, result, end.loc), ir.Jump(label, end.loc)]
    last.body = [ir.Assign(ir.Expr.cast(result, last.loc), returned, last.loc)]
    last.append(ir.Return(returned, last.loc))
    function.blocks[label] = last
    function._definitions = build_definitions(function.blocks)
