"""Works out which expressions of a function are sure to be vectors, and which to be numbers."""

import ast
import inspect
from collections.abc import Callable, Iterator, Mapping, Sequence
from enum import Enum
from functools import cache
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

from tickwise.backends.cpython.components.bindings import Binding
from tickwise.catalog.definitions import exact_definition
from tickwise.catalog.reach import is_library
from tickwise.data.fields import FieldType
from tickwise.data.packed import ListType, RecordType
from tickwise.data.vectors import VECTORS, Vec2, Vec3

NEW = tuple.__new__
_OPERATORS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv"}
_SCOPES = (ast.Lambda, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)


class Scalar(Enum):
    FLOAT = "exactly a float"
    NUMBER = "a number of any class"


class Items(NamedTuple):
    """A list or an array of vectors."""

    cls: Any


# The class of a vector, or None if nothing is known.
Kind = type[Vec2] | type[Vec3] | Scalar | Items | None
_RESULTS: dict[str, Kind] = {"Vec2": Vec2, "Vec3": Vec3, "float": Scalar.NUMBER}


class Holder(NamedTuple):
    """A parameter's attributes. A structure also has each component as one, called "pos.x"."""

    kinds: Mapping[str, Kind]
    reads_components: bool = False
    writes_components: bool = False
    # For `self`, the class whose methods it has.
    cls: type | None = None


class Copy(NamedTuple):
    """Of a helper. It takes each vector as its components, and returns one as a plain tuple."""

    function: Callable[..., Any]
    result: Kind
    bindings: Sequence[Binding]


# Gives the copy of a helper for arguments that are known to be so, if one can be made.
Copier = Callable[[FunctionType, Sequence[Holder | Kind]], Copy | None]


class Method(NamedTuple):
    """A use of a vector's method: each parameter with its argument, in the order of evaluation."""

    definition: ast.FunctionDef
    arguments: Sequence[tuple[str, ast.expr]]
    result: Kind


def kind_of_field(kind: FieldType) -> Kind:
    item = kind.item if isinstance(kind, ListType) else kind.element
    if isinstance(item, RecordType) and item.is_vector:
        cls: Kind = item.cls
        return cls if item is kind else Items(cls)
    if item is not kind or kind.is_packed or kind.is_bool:
        return None
    return Scalar.FLOAT if kind.is_float else Scalar.NUMBER


class Facts:
    """`locals` has the kind of each variable that only ever holds one.

    `supplied` has the objects that added code names, under names that no source can have.
    `bindings` has the names by which constants and helpers were found, here and in those helpers.
    """

    def __init__(
        self,
        function: FunctionType,
        definition: ast.FunctionDef,
        holders: dict[str, Holder],
        copier: Copier,
    ) -> None:
        code, body = function.__code__, ast.Module(definition.body, [])
        self.supplied: dict[str, object] = {f"<{each.__name__}>": each for each in (NEW, *VECTORS)}
        self.bindings: list[Binding] = []
        self._copier = copier
        self._known: dict[ast.expr, Kind] = {}
        self._globals = function.__globals__
        self._own = {*code.co_varnames, *code.co_cellvars, *code.co_freevars}
        assigned = list(_assignments(body))
        simple = {id(target) for target, _ in assigned}
        stored = [n for n in _names(body) if not isinstance(n.ctx, ast.Load)]
        caught = {n.name or "" for n in ast.walk(body) if isinstance(n, ast.ExceptHandler)}
        changed = caught | {n.id for n in stored}
        self._holders = {name: each for name, each in holders.items() if name not in changed}
        parameters = {n.arg for n in ast.walk(definition.args) if isinstance(n, ast.arg)}
        config = holders.get("", Holder({})).kinds
        self.parameters = {name: config.get(name) for name in parameters - changed}
        unsure = parameters | caught | {n.id for n in stored if id(n) not in simple}
        unsure.update(n.id for s in ast.walk(body) if isinstance(s, _SCOPES) for n in _names(s))
        self.locals: dict[str, Kind] = {}
        self._settle([(target.id, value) for target, value in assigned if target.id not in unsure])

    def kind(self, node: ast.expr) -> Kind:
        """Nodes are changed between one question and the next, so none is remembered longer."""
        is_outermost = not self._known
        if node not in self._known:
            self._known[node] = None
            self._known[node] = self._kind(node)
        kind = self._known[node]
        if is_outermost:
            self._known = {}
        return kind

    def _kind(self, node: ast.expr) -> Kind:
        match node:
            case ast.Name() | ast.Attribute() if type(constant := self.named(node)) in VECTORS:
                self.bindings += self._path(node)
                return Vec2 if isinstance(constant, Vec2) else Vec3
            case ast.Name(name):
                return self.locals.get(name) or self.parameters.get(name)
            case ast.Constant(int() | float() as value):
                return Scalar.FLOAT if isinstance(value, float) else Scalar.NUMBER
            case ast.Attribute(owner, name) if holder := self.holder(owner):
                return holder.kinds.get(name)
            case ast.Attribute(owner, name) if cls := self.vector(owner):
                return Scalar.NUMBER if name in cls._fields else None
            case ast.Subscript(owner, index) if not isinstance(index, ast.Slice):
                items = self.kind(owner)
                is_index = isinstance(self.kind(index), Scalar)
                return items.cls if isinstance(items, Items) and is_index else None
            case ast.IfExp(_, then, otherwise):
                return kind if (kind := self.kind(then)) == self.kind(otherwise) else None
        if built := self.construction(node):
            made: Kind = built[0]
            return made
        if helper := self.helper(node):
            return helper[0].result
        method = self.method(node)
        return method.result if method else self._number(node)

    def helper(self, node: ast.expr) -> tuple[Copy, list[ast.expr]] | None:
        """The copy of the function that is called, and its arguments with any `self`."""
        if not isinstance(node, ast.Call) or not _is_positional(node):
            return None
        callee, arguments = self.named(node.func), node.args
        path = list(self._path(node.func))
        if isinstance(node.func, ast.Attribute) and (holder := self.holder(node.func.value)):
            callee = holder.cls and inspect.getattr_static(holder.cls, node.func.attr, None)
            arguments = [node.func.value, *arguments]
            path = [Binding(holder.cls, node.func.attr, callee)]
        if not isinstance(callee, FunctionType) or is_library(callee.__module__):
            return None
        made = self._copier(callee, [self.holder(each) or self.kind(each) for each in arguments])
        if made:
            self.bindings += (*path, *made.bindings)
        return made and (made, arguments)

    def vector(self, node: ast.expr) -> Any:
        """The class of the vector that it is sure to be, or None."""
        return kind if (kind := self.kind(node)) in VECTORS else None

    def holder(self, node: ast.expr) -> Holder | None:
        return self._holders.get(node.id) if isinstance(node, ast.Name) else None

    def named(self, node: ast.expr) -> object:
        """What a global, or an attribute of a module, stands for now."""
        if isinstance(node, ast.Name) and node.id not in self._own:
            return self.supplied.get(node.id, self._globals.get(node.id))
        if isinstance(node, ast.Attribute) and isinstance(m := self.named(node.value), ModuleType):
            return getattr(m, node.attr, None)
        return None

    def _path(self, node: ast.expr) -> Iterator[Binding]:
        """Each step by which `named` finds it."""
        if isinstance(node, ast.Name):
            yield Binding(self._globals, node.id, self.named(node))
        elif isinstance(node, ast.Attribute):
            yield from self._path(node.value)
            yield Binding(self.named(node.value), node.attr, self.named(node))

    def construction(self, node: ast.expr) -> tuple[Any, list[ast.expr], bool] | None:
        """The class and the components of a new vector, and whether they are to be converted."""
        if not isinstance(node, ast.Call) or not _is_positional(node):
            return None
        callee: Any = self.named(node.func)
        items, converts = node.args, True
        match items:
            case [first, ast.Tuple(given)] if callee is NEW and ast.Starred not in map(type, given):
                callee, items, converts = self.named(first), given, False
        is_whole = any(callee is cls and len(items) == len(cls._fields) for cls in VECTORS)
        return (callee, items, converts) if is_whole else None

    def method(self, node: ast.expr) -> Method | None:
        match node:
            case ast.BinOp(left, sign, right) if name := _OPERATORS.get(type(sign)):
                if cls := self.vector(left):
                    return _method(cls, f"__{name}__", [left, right])
                if name == "mul" and isinstance(self.kind(left), Scalar):
                    found = _method(self.vector(right), "__rmul__", [right, left])
                    return found and found._replace(arguments=found.arguments[::-1])
            case ast.UnaryOp(ast.USub(), operand):
                return _method(self.vector(operand), "__neg__", [operand])
            case ast.Call(ast.Attribute(owner, name), arguments) if _is_positional(node):
                return _method(self.vector(owner), name, [owner, *arguments])
        return None

    def _number(self, node: ast.expr) -> Kind:
        match node:
            case ast.BinOp(left, sign, right) if type(sign) in _OPERATORS:
                sides = {self.kind(left), self.kind(right)}
                if sides <= {*Scalar}:
                    return Scalar.FLOAT if sides == {Scalar.FLOAT} else Scalar.NUMBER
            case ast.UnaryOp(ast.USub(), operand) if isinstance(kind := self.kind(operand), Scalar):
                return kind
        return None

    def _settle(self, assigned: list[tuple[str, ast.expr]]) -> None:
        """Go by each variable's first value, and then give up on those that another contradicts."""
        for name, value in assigned:
            if name not in self.locals:
                self.locals[name] = self.kind(value)
        while wrong := [n for n, v in assigned if self.locals[n] not in (None, self.kind(v))]:
            self.locals.update(dict.fromkeys(wrong))


def _method(cls: Any, name: str, arguments: list[ast.expr]) -> Method | None:
    definition = _definition(cls, name) if cls else None
    if definition is None or len(definition.args.args) != len(arguments):
        return None
    returns = getattr(definition.returns, "value", None) or getattr(definition.returns, "id", "")
    names = (each.arg for each in definition.args.args)
    result = _RESULTS.get(str(returns))
    return Method(definition, list(zip(names, arguments, strict=True)), result) if result else None


@cache
def _definition(cls: type, name: str) -> ast.FunctionDef | None:
    function = vars(cls).get(name)
    return exact_definition(function) if isinstance(function, FunctionType) else None


def _is_positional(call: ast.Call) -> bool:
    return not call.keywords and not any(isinstance(each, ast.Starred) for each in call.args)


def _names(node: ast.AST) -> list[ast.Name]:
    return [each for each in ast.walk(node) if isinstance(each, ast.Name)]


def _assignments(node: ast.AST) -> Iterator[tuple[ast.Name, ast.expr]]:
    """Each plain assignment to a variable, in the order of the source."""
    for child in ast.iter_child_nodes(node):
        match child:
            case ast.Assign(targets, value):
                yield from ((each, value) for each in targets if isinstance(each, ast.Name))
            case ast.AugAssign(ast.Name(name) as target, sign, value):
                yield target, ast.BinOp(ast.Name(name, ast.Load()), sign, value)
            case ast.For(ast.Name() as target, items):
                yield target, ast.Subscript(items, ast.Constant(0), ast.Load())
        yield from _assignments(child)
