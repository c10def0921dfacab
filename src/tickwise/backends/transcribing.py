"""Turns a plain Python function into IR, so that a back end can look into a call of it.

The IR has no types. Whatever it cannot say becomes `OPAQUE`, and the rest of the function stays.
"""

import ast
from collections.abc import Callable
from functools import partial
from itertools import pairwise
from operator import call, is_
from types import FunctionType, ModuleType
from typing import Any

from tickwise.catalog.definitions import exact_definition
from tickwise.catalog.reach import UNBOUND, closure_of
from tickwise.codegen import ir

OPAQUE = ir.Expr()
_ASSIGNED = ir.Local("<assigned>", None)
_SIGNS = {
    ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%",
    ast.BitAnd: "&", ast.BitOr: "|", ast.BitXor: "^", ast.RShift: ">>", ast.Lt: "<", ast.LtE: "<=",
    ast.Gt: ">", ast.GtE: ">=", ast.Eq: "==", ast.NotEq: "!=",
}  # fmt: skip
# The flags of a generator, and of a function that takes `*args` or `**kwargs`.
_UNUSUAL = 0x20 | 0x04 | 0x08


class Transcriber:
    """Globals and the attributes of modules and classes become constants, and it remembers them."""

    def __init__(self) -> None:
        self._functions: dict[FunctionType, ir.Function | None] = {}
        # By owner and name: what reads it, and what that gave.
        self._readers: dict[tuple[object, str], Callable[[], object]] = {}
        self._values: dict[tuple[object, str], object] = {}

    @property
    def names(self) -> set[str]:
        """Those that it has taken for constants."""
        return {name for _, name in self._readers}

    def function(self, function: object) -> ir.Function | None:
        """None, unless it is a plain function whose source can be found."""
        if not isinstance(function, FunctionType) or function.__code__.co_flags & _UNUSUAL:
            return None
        if function not in self._functions:
            for part in ("__code__", "__defaults__", "__kwdefaults__"):
                self.attribute(function, part)
            found = exact_definition(function)
            self._functions[function] = _Body(function, self).function(found) if found else None
        return self._functions[function]

    def attribute(self, owner: object, name: str) -> Any:
        return self._see((id(owner), name), partial(getattr, owner, name, UNBOUND))

    def outer(self, function: Any, name: str) -> Any:
        """What a name that is not local stands for."""
        if name in function.__code__.co_freevars:
            return self._see((function, name), lambda: closure_of(function)[name])
        for home in (function.__globals__, function.__builtins__):
            found = self._see((id(home), name), partial(home.get, name, UNBOUND))
            if found is not UNBOUND:
                break
        return found

    def holds(self) -> bool:
        """Whether each name still stands for the same object."""
        return all(map(is_, map(call, self._readers.values()), self._values.values()))

    def _see(self, key: tuple[object, str], read: Callable[[], object]) -> object:
        """What is a new object each time, as a class method is, counts as unbound."""
        try:
            if (value := read()) is not read():
                return UNBOUND
        except Exception:
            # A module may load its attributes when they are asked for.
            return UNBOUND
        self._readers.setdefault(key, read)
        return self._values.setdefault(key, value)


class _Body:
    def __init__(self, function: FunctionType, transcriber: Transcriber) -> None:
        self._function, self._transcriber = function, transcriber
        self._locals = {*function.__code__.co_varnames, *function.__code__.co_cellvars}

    def function(self, definition: ast.FunctionDef) -> ir.Function:
        code = self._function.__code__
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        parameters = [ir.Local(name, None) for name in names]
        return ir.Function(definition.name, parameters, self._block(definition.body))

    def _block(self, body: list[ast.stmt]) -> ir.Block:
        return [each for statement in body for each in self._statement(statement)]

    def _statement(self, statement: ast.stmt) -> ir.Block:
        value = self._value
        match statement:
            case ast.Pass() | ast.Expr(ast.Constant()):
                return []
            case ast.Expr(call):
                return [ir.Do(value(call))]
            case ast.Assign([target], source) | ast.AnnAssign(target, _, ast.expr() as source):
                return [ir.Assign(value(target), value(source))]
            case ast.Assign(targets, source):
                copies = (ir.Assign(value(target), _ASSIGNED) for target in targets)
                return [ir.Assign(_ASSIGNED, value(source)), *copies]
            case ast.AugAssign(ast.Name() | ast.Attribute(ast.Name()) as target, sign, source):
                return [ir.Assign(value(target), self._binary(sign, target, source))]
            case ast.If(test, then, otherwise):
                return [ir.If(value(test), self._block(then), self._block(otherwise))]
            case ast.Assert(test):
                return [ir.If(value(test), [], [ir.Do(OPAQUE)])] if __debug__ else []
            case ast.Return(result):
                return [ir.Return(value(result) if result else ir.Const(None))]
        return [ir.Do(OPAQUE)]

    def _value(self, node: ast.expr) -> ir.Expr:
        value = self._value
        match node:
            case ast.Constant(constant):
                return ir.Const(constant)
            case ast.Name(name) | ast.Attribute(_, name) if name.startswith("__"):
                # Inside a class, Python changes such a name.
                return OPAQUE
            case ast.Name(name) if name in self._locals:
                return ir.Local(name, None)
            case ast.Name(name):
                return ir.Const(self._transcriber.outer(self._function, name))
            case ast.Attribute(source, name):
                owner = value(source)
                if isinstance(owner, ir.Const) and isinstance(owner.value, ModuleType | type):
                    return ir.Const(self._transcriber.attribute(owner.value, name))
                return ir.Member(owner, name, None)
            case ast.Subscript(array, index):
                return ir.Index(value(array), value(index))
            case ast.Tuple(items):
                return ir.Pack(list(map(value, items)))
            case ast.UnaryOp(ast.USub() | ast.Not() as sign, operand):
                return ir.Unary("-" if isinstance(sign, ast.USub) else "not", value(operand))
            case ast.BinOp(left, sign, right):
                return self._binary(sign, left, right)
            case ast.BoolOp(sign, parts):
                return ir.Logical("or" if isinstance(sign, ast.Or) else "and", [*map(value, parts)])
            # The operands in the middle are written out twice.
            case ast.Compare(first, signs, others) if not any(map(_has_call, others[:-1])):
                pairs = zip(signs, pairwise([first, *others]), strict=True)
                return ir.Logical("and", [self._binary(sign, *pair) for sign, pair in pairs])
            case ast.IfExp(test, then, otherwise):
                return ir.Select(value(test), value(then), value(otherwise))
            case ast.Call(function, given, named) if all(each.arg for each in named):
                keywords = (ir.Keyword(str(each.arg), value(each.value)) for each in named)
                return ir.Call(value(function), [*map(value, given), *keywords], None)
        return OPAQUE

    def _binary(self, sign: ast.AST, left: ast.expr, right: ast.expr) -> ir.Expr:
        if type(sign) not in _SIGNS:
            return OPAQUE
        return ir.Binary(_SIGNS[type(sign)], self._value(left), self._value(right), is_checked=True)


def _has_call(node: ast.expr) -> bool:
    return any(isinstance(each, ast.Call) for each in ast.walk(node))
