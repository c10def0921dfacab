"""Follows values through a function's bytecode, to see what is done with them.

A value is whatever the `Resolver` says it is, or None where that is not certain. Anything that is
not understood becomes None, so an unknown instruction can hide a fact but not invent one. Each new
Python brings some, which is why `knows_this_python` lists the versions.
"""

import dis
import re
import sys
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from types import CodeType
from typing import Any, Literal, NamedTuple

Value = Hashable | None
Action = Literal[
    "get", "set", "get item", "set item", "in place", "iterate", "is", "if None", "truth", "in"
]  # fmt: skip

_KNOWN_PYTHONS = ((3, 11), (3, 12), (3, 13), (3, 14), (3, 15))

# The result of arithmetic, a comparison or `not`.
COMPUTED = object()
# The slot that a call keeps for `self`, when there is none.
_NO_SELF = object()
_RETURNS = ("RETURN_VALUE", "RETURN_CONST")
_ENDS = (*_RETURNS, "RAISE_VARARGS", "RERAISE")
_JUMPS_ALWAYS = ("JUMP_FORWARD", "JUMP_BACKWARD", "JUMP_BACKWARD_NO_INTERRUPT")
NO_FALL_THROUGH = (*_ENDS, *_JUMPS_ALWAYS)
_PUSH_NOTHING = (
    "POP_", "JUMP_", "STORE_", "DELETE_", "NOP", "RESUME", "EXTENDED_ARG", "MAKE_CELL",
    "COPY_FREE_VARS", "END_FOR", "NOT_TAKEN",
)  # fmt: skip
_COMPUTES = ("BINARY_OP", "COMPARE_OP", "UNARY_NOT", "UNARY_NEGATIVE", "UNARY_INVERT")
_CONSTANTS = ("LOAD_CONST", "LOAD_SMALL_INT", "LOAD_COMMON_CONSTANT")
# The instructions that test the value on top of the stack, and how.
_TESTS: dict[str, Action] = {
    name: "if None" if name.endswith("NONE") else "truth"
    for name in dis.opmap
    if re.search("_IF_(TRUE|FALSE|NONE|NOT_NONE)|^TO_BOOL|^UNARY_NOT", name)
}
# An instruction's name lists its steps: STORE_FAST_LOAD_FAST stores one variable and loads another.
_VARIABLE_STEPS = {
    name: steps for name in dis.opmap if (steps := re.findall("(LOAD|STORE)_(?:FAST|DEREF)", name))
}
# For each: what it does, the values that it takes, and which of them it does that to.
_ACTIONS: dict[str, tuple[Action, int, int]] = {
    "STORE_ATTR": ("set", 2, 1),
    "DELETE_ATTR": ("set", 1, 0),
    "BINARY_SUBSCR": ("get item", 2, 0),
    "BINARY_SLICE": ("get item", 3, 0),
    "STORE_SUBSCR": ("set item", 3, 1),
    "STORE_SLICE": ("set item", 4, 1),
    "GET_ITER": ("iterate", 1, 0),
    "UNPACK_SEQUENCE": ("iterate", 1, 0),
}


@dataclass(frozen=True, slots=True, eq=False)
class Known:
    """A constant, or what a global or a closure's variable holds."""

    value: Any
    name: str = ""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Known) and other.value is self.value

    def __hash__(self) -> int:
        return id(self.value)


class Access(NamedTuple):
    action: Action
    subject: Value
    attribute: str
    position: dis.Positions | None
    # What is stored, or else what is looked up in the subject.
    operand: Value = None


class Call(NamedTuple):
    function: Value
    arguments: tuple[Value, ...]
    keywords: dict[str, Value]
    position: dis.Positions | None


class Return(NamedTuple):
    value: Value
    position: dis.Positions | None


Fact = Access | Call | Return


class Resolver:
    """Says what a global, an attribute or an item is. This one knows none."""

    def global_value(self, name: str) -> Value:
        return None

    def attribute(self, subject: Value, name: str) -> Value:
        return None

    def item(self, subject: Value) -> Value:
        return None

    def element(self, subject: Value) -> Value:
        """What a loop over it gives."""
        return None

    def returned(self, function: Value) -> Value:
        return None

    def result(self, symbol: str, operands: list[Value]) -> Value:
        return COMPUTED


@dataclass
class _State:
    stack: list[Any]
    variables: dict[str, Value]
    keywords: tuple[str, ...] = ()
    facts: list[Fact] = field(default_factory=list)

    def pop(self, count: int) -> list[Any]:
        taken = [self.stack.pop() if self.stack else None for _ in range(count)]
        return taken[::-1]

    def agreed_with(self, other: "_State") -> "_State":
        pairs = zip(self.stack[::-1], other.stack[::-1], strict=False)
        stack = [mine if mine == theirs else None for mine, theirs in pairs][::-1]
        variables = {k: v for k, v in self.variables.items() if other.variables.get(k) == v}
        return _State(stack, variables, self.keywords)


def knows_this_python() -> bool:
    """Whether `facts_of` can read the bytecode of the Python that is running."""
    return sys.implementation.name == "cpython" and sys.version_info[:2] in _KNOWN_PYTHONS


def facts_of(code: CodeType, given: Mapping[str, Value], resolver: Resolver) -> list[Fact]:
    """What `code`, and the code nested in it, does when its variables begin as `given`.

    The returns are only those of `code` itself. On an unknown Python nothing is found.
    """
    if not knows_this_python():
        return []
    bytecode = dis.Bytecode(code)
    listing = list(bytecode)
    index_of = {each.offset: index for index, each in enumerate(listing)}
    reassigned = _reassigned(code)
    steady = {name: value for name, value in given.items() if name not in reassigned}
    # A nested function may assign to a cell at any time.
    initial = {k: v for k, v in given.items() if k in steady or k not in code.co_cellvars}
    before = {0: _State([], initial)}
    for handler in getattr(bytecode, "exception_entries", ()):
        stack = [None] * (handler.depth + handler.lasti + 1)
        before[index_of[handler.target]] = _State(stack, dict(steady))
    facts: dict[int, list[Fact]] = {}
    waiting = set(before)
    while waiting:
        waiting.remove(index := min(waiting))
        instruction = listing[index]
        if instruction.opname in _RETURNS:
            facts[index] = [_returned(instruction, before[index])]
        exits = [] if instruction.opname in NO_FALL_THROUGH else [(index + 1, False)]
        if instruction.opcode in dis.hasjrel:
            exits.append((index_of[instruction.argval], True))
        for successor, jumps in exits:
            old = before[index]
            state = _State(list(old.stack), dict(old.variables), old.keywords)
            _execute(instruction, jumps, state, code, resolver)
            facts[index], state.facts = state.facts, []
            known = before.get(successor)
            merged = known.agreed_with(state) if known else state
            if merged != known and successor < len(listing):
                before[successor] = merged
                waiting.add(successor)
    found = [fact for index in sorted(facts) for fact in facts[index]]
    for nested in code.co_consts:
        if isinstance(nested, CodeType):
            free = {name: steady[name] for name in nested.co_freevars if name in steady}
            inner = facts_of(nested, free, resolver)
            found += [fact for fact in inner if not isinstance(fact, Return)]
    return found


def _returned(instruction: dis.Instruction, state: _State) -> Return:
    if instruction.opname == "RETURN_CONST":
        return Return(Known(instruction.argval), instruction.positions)
    return Return(state.stack[-1] if state.stack else None, instruction.positions)


def _reassigned(code: CodeType) -> set[str]:
    names = set()
    for each in dis.get_instructions(code):
        steps = _VARIABLE_STEPS.get(each.opname, ())
        names |= {name for step, name in zip(steps, _names(each), strict=False) if step == "STORE"}
    for nested in code.co_consts:
        if isinstance(nested, CodeType):
            names |= _reassigned(nested) & set(nested.co_freevars)
    return names


def _names(instruction: dis.Instruction) -> tuple[str, ...]:
    names = instruction.argval
    return names if isinstance(names, tuple) else (names,)


def _execute(
    instruction: dis.Instruction, jumps: bool, state: _State, code: CodeType, resolver: Resolver
) -> None:
    name, argument, stack = instruction.opname, instruction.arg, state.stack
    effect = dis.stack_effect(instruction.opcode, argument, jump=jumps)
    if name == "BINARY_OP" and instruction.argrepr == "[]":
        name = "BINARY_SUBSCR"
    if name in _TESTS and stack:
        state.facts.append(Access(_TESTS[name], stack[-1], "", instruction.positions))
    if name in _VARIABLE_STEPS:
        _move_variables(instruction, state, code)
    elif name in _CONSTANTS:
        stack.append(Known(instruction.argval))
    elif name == "LOAD_GLOBAL":
        loaded = [resolver.global_value(instruction.argval), *[_NO_SELF] * (effect - 1)]
        stack += loaded if sys.version_info >= (3, 13) else loaded[::-1]
    elif name == "PUSH_NULL":
        stack.append(_NO_SELF)
    elif name in ("LOAD_ATTR", "LOAD_METHOD"):
        (subject,) = state.pop(1)
        state.facts.append(Access("get", subject, instruction.argval, instruction.positions))
        stack += [resolver.attribute(subject, instruction.argval), *[_NO_SELF] * effect]
    elif name in ("COPY", "SWAP") and argument:
        top = state.pop(argument)
        stack += [*top, top[0]] if name == "COPY" else [top[-1], *top[1:-1], top[0]]
    elif name in ("MAKE_FUNCTION", "SET_FUNCTION_ATTRIBUTE"):
        *_, made = state.pop(1 - effect)
        stack.append(made)
    elif name == "KW_NAMES" and argument is not None:
        state.keywords = code.co_consts[argument]
    elif name in ("CALL", "CALL_KW"):
        _call(instruction, state, resolver)
    elif name in _ACTIONS:
        action, count, place = _ACTIONS[name]
        taken = state.pop(count)
        subject = taken[place]
        attribute = instruction.argval if action == "set" else ""
        operand = taken[1] if action == "get item" else taken[0]
        state.facts.append(Access(action, subject, attribute, instruction.positions, operand))
        follow = {"BINARY_SUBSCR": resolver.item, "GET_ITER": resolver.element}.get(name)
        stack += [follow(subject) if follow else None] * (count + effect)
    elif name == "FOR_ITER" and effect == 1:
        # An iterator stands for its elements.
        stack += state.pop(1) * 2
    elif name == "IS_OP" or (name == "BINARY_OP" and instruction.argrepr.endswith("=")):
        left, right = state.pop(2)
        subjects = (left, right) if name == "IS_OP" else (left,)
        verb: Action = "is" if name == "IS_OP" else "in place"
        state.facts += [Access(verb, each, "", instruction.positions) for each in subjects]
        stack.append(COMPUTED)
    elif name == "CONTAINS_OP":
        item, subject = state.pop(2)
        state.facts.append(Access("in", subject, "", instruction.positions, item))
        stack.append(COMPUTED)
    elif name in _COMPUTES:
        symbol = "-" if name == "UNARY_NEGATIVE" else instruction.argrepr
        stack.append(resolver.result(symbol, state.pop(1 - effect)))
    elif name.startswith("BUILD_"):
        state.pop(1 - effect)
        stack.append(None)
    elif name != "PRECALL":
        pushed = max(effect, 0) if name.startswith(_PUSH_NOTHING) else max(effect, 0) + 1
        state.pop(pushed - effect)
        stack += [None] * pushed


def _move_variables(instruction: dis.Instruction, state: _State, code: CodeType) -> None:
    for step, name in zip(_VARIABLE_STEPS[instruction.opname], _names(instruction), strict=True):
        if step == "LOAD":
            state.stack.append(state.variables.get(name))
        else:
            (value,) = state.pop(1)
            state.variables[name] = None if name in code.co_cellvars else value


def _call(instruction: dis.Instruction, state: _State, resolver: Resolver) -> None:
    keywords, state.keywords = state.keywords, ()
    if sys.version_info >= (3, 13) and instruction.opname == "CALL_KW":
        (names,) = state.pop(1)
        keywords = names.value if isinstance(names, Known) else ()
    taken = state.pop((instruction.arg or 0) + 2)
    function, *values = [each for each in taken if each is not _NO_SELF] or [None]
    # From Python 3.15 a generator expression is handed the iterable itself, not its iterator.
    made = function.value if isinstance(function, Known) else None
    if isinstance(made, CodeType) and made.co_name == "<genexpr>":
        state.facts += [Access("iterate", each, "", instruction.positions) for each in values]
    # Without the empty slot in sight, the arguments cannot be counted.
    if not any(each is _NO_SELF for each in taken[:2]):
        function = None
    split = len(values) - len(keywords)
    named = dict(zip(keywords, values[split:], strict=False))
    state.facts.append(Call(function, tuple(values[:split]), named, instruction.positions))
    state.stack.append(resolver.returned(function))
