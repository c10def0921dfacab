"""Works out the kind of an expression from the kinds of the names in it."""

import ast
import inspect
import math
import typing
from collections import ChainMap
from collections.abc import Callable, Mapping
from contextlib import suppress
from enum import EnumType
from types import FunctionType, ModuleType
from typing import Any

from tickwise.catalog.annotations import resolve
from tickwise.catalog.blocks import block_spec, is_block
from tickwise.catalog.flow import Known
from tickwise.catalog.problems import Place
from tickwise.catalog.reach import UNBOUND, closure_of, global_of
from tickwise.catalog.scripts.kinds import (
    Given,
    Items,
    Kind,
    Many,
    Message,
    Method,
    Settings,
    as_read,
    as_tuple,
    is_number,
    is_value,
    item_of,
    join,
    join_all,
    kind_of_annotation,
    kind_of_config,
    kind_of_value,
    numeric,
    parts_of,
)
from tickwise.catalog.scripts.syntax import number_in
from tickwise.catalog.specs import SERVICES, Need
from tickwise.data.blocks import Event, Lease
from tickwise.data.diagnostics import CompileError
from tickwise.data.fields import ACTOR_ID, BOOL, FLOAT, INT
from tickwise.data.introspection import annotations_of
from tickwise.data.packed import ListType, RecordType

_MATH: dict[str, Kind] = {
    **dict.fromkeys(("ceil", "floor", "trunc", "gcd", "lcm", "isqrt"), INT),
    **dict.fromkeys(("comb", "perm", "factorial"), INT),
    **dict.fromkeys(("isnan", "isinf", "isfinite", "isclose"), BOOL),
    "frexp": Items((FLOAT, INT)),
    "modf": Items((FLOAT, FLOAT)),
}
_OPERATORS = {ast.Add: "add", ast.Sub: "sub", ast.Mult: "mul", ast.Div: "truediv"}


def _extreme(*kinds: Kind) -> Kind:
    return item_of(kinds[0]) if len(kinds) == 1 else join_all(kinds)


_BUILT_IN: dict[object, Callable[..., Kind]] = {
    **dict.fromkeys((abs, pow), numeric),
    **dict.fromkeys((min, max), _extreme),
    **dict.fromkeys((any, all, isinstance), lambda *_: BOOL),
    len: lambda *_: INT,
    round: lambda *kinds: numeric(*kinds) if len(kinds) > 1 else INT,
    divmod: lambda *kinds: Items((numeric(*kinds),) * 2),
    sum: lambda *kinds: numeric(*map(item_of, kinds[:1]), *kinds[1:]),
    range: lambda *_: Many(INT),
    enumerate: lambda *kinds: Many(Items((INT, *map(item_of, kinds[:1])))),
    zip: lambda *kinds: Many(Items(tuple(map(item_of, kinds)))),
    **dict.fromkeys((reversed, sorted, list), lambda *kinds: Many(join_all(map(item_of, kinds)))),
}


def annotated_kind(annotation: object, function: FunctionType) -> Kind:
    return kind_of_annotation(annotated_type(annotation, function))


def annotated_type(annotation: object, function: FunctionType) -> Any:
    """What an annotation in or on `function` says, or `object` if that cannot be worked out."""
    with suppress(CompileError):
        scope = ChainMap(closure_of(function), function.__globals__)
        return resolve(annotation, scope, Place()).type
    return object


class Inference:
    """`variables` has the kinds of the locals. Other names are looked up around `function`."""

    def __init__(self, function: FunctionType, variables: Mapping[str, Kind]) -> None:
        self.function, self.variables = function, variables

    def outer_value(self, name: str) -> Any:
        return closure_of(self.function).get(name, global_of(self.function, name))

    def kind(self, node: ast.expr) -> Kind:
        kind = self.kind
        match node:
            case ast.Constant(value):
                return kind_of_value(value)
            case ast.Name(name) if name in self.variables:
                return self.variables[name]
            case ast.Name(name):
                return (
                    None if (value := self.outer_value(name)) is UNBOUND else kind_of_value(value)
                )
            case ast.Attribute(owner, name):
                return attribute(kind(owner), name)
            case ast.Subscript(owner, index):
                return self._item(as_tuple(kind(owner)), index)
            case ast.Tuple(items) if not any(isinstance(item, ast.Starred) for item in items):
                return Items(tuple(map(kind, items)))
            case ast.List(items):
                return Many(join_all(map(kind, items)))
            case ast.Compare() | ast.UnaryOp(ast.Not()):
                return BOOL
            case ast.UnaryOp(_, operand):
                return arithmetic(kind(operand), ast.Mult(), INT)
            case ast.BinOp(left, operator, right):
                is_fraction = isinstance(operator, ast.Pow) and (number_in(right) or 0) < 0
                return arithmetic(kind(left), operator, FLOAT if is_fraction else kind(right))
            case ast.BoolOp(_, parts):
                return join_all(map(kind, parts))
            case ast.IfExp(_, then, otherwise):
                return join(kind(then), kind(otherwise))
            case ast.NamedExpr(_, value):
                return kind(value)
            case ast.Call(callee, arguments, keywords):
                given = (*arguments, *(keyword.value for keyword in keywords))
                return _result(kind(callee), list(map(kind, given)))
            case ast.ListComp(item, loops) | ast.GeneratorExp(item, loops):
                inner = Inference(self.function, known := dict(self.variables))
                for loop in loops:
                    known.update(unpacked(loop.target, item_of(inner.kind(loop.iter))))
                return Many(inner.kind(item))
        return None

    def _item(self, owner: Kind, index: ast.expr) -> Kind:
        if isinstance(index, ast.Slice):
            return Many(item_of(owner))
        if isinstance(index, ast.Tuple):
            for _ in index.elts[1:]:
                owner = item_of(owner)
        place = number_in(index)
        if isinstance(owner, Items) and isinstance(place, int):
            with suppress(IndexError):
                return owner.items[place]
        return item_of(owner)


def unpacked(target: ast.expr, kind: Kind) -> dict[str, Kind]:
    """The kind of each name that assigning to `target` sets."""
    match target:
        case ast.Name(name):
            return {name: kind}
        case ast.Starred(inner):
            return unpacked(inner, None)
        case ast.Tuple(targets) | ast.List(targets):
            kind = as_tuple(kind)
            fits = isinstance(kind, Items) and len(kind.items) == len(targets)
            kinds = list(parts_of(kind).values()) if fits else [item_of(kind)] * len(targets)
            pairs = zip(targets, kinds, strict=True)
            return {name: each for pair in pairs for name, each in unpacked(*pair).items()}
    return {}


def arithmetic(left: Kind, operator: ast.operator, right: Kind) -> Kind:
    if isinstance(operator, ast.BitAnd | ast.BitOr | ast.BitXor) and left == right == BOOL:
        return BOOL
    name = _OPERATORS.get(type(operator))
    for operand, method in ((left, f"__{name}__"), (right, f"__r{name}__")):
        if isinstance(operand, RecordType) and is_value(operand):
            return _result(_member(operand, operand.cls, method), [])
    return numeric(left, right, *([FLOAT] if isinstance(operator, ast.Div) else []))


def attribute(owner: Kind, name: str) -> Kind:
    match owner:
        case Known(value):
            # Tickwise's names and an enum's members are only found by asking for them.
            look_up = (
                getattr if isinstance(value, ModuleType | EnumType) else inspect.getattr_static
            )
            found = look_up(value, name, UNBOUND)
            found = found.__func__ if isinstance(found, staticmethod) else found
            return None if found is UNBOUND else kind_of_value(found)
        case Message():
            return parts_of(owner).get(name)
        case ListType():
            return Method(owner, name) if name in ("pop", "index", "count") else None
        case RecordType(length=None):
            member = next((as_read(each.type) for each in owner.members if each.name == name), None)
            return member or _member(owner, owner.cls, name)
        case Given(Need.OTHERS):
            return Method(owner, name)
        case Given(Need.LEASE):
            return _member(owner, Lease, name)
        case Given(need, None):
            return _member(owner, SERVICES[need], name) if need in SERVICES else None
        case Given(_, block) if block:
            return next((as_read(each.type) for each in block.fields if each.name == name), None)
        case Settings(cls, prefix, fields, groups):
            if group := dict(groups).get(prefix + name):
                return Settings(group, f"{prefix}{name}.", fields, groups)
            field = next((each for each in fields if each.name == prefix + name), None)
            return kind_of_config(field) if field else _member(owner, cls, name)
    return INT if is_number(owner) and name == "value" else None


def _member(owner: Kind, cls: type, name: str) -> Kind:
    """An attribute that an object has from its class."""
    match member := inspect.getattr_static(cls, name, UNBOUND):
        case FunctionType():
            return Method(owner, member)
        case property(fget=FunctionType() as getter):
            return _returned_by(getter)
        case staticmethod():
            return Known(member.__func__)
    if member is UNBOUND:
        return kind_of_annotation(annotations_of(cls).get(name))
    return kind_of_value(member)


def _result(callee: Kind, arguments: list[Kind]) -> Kind:
    match callee:
        case Method(ListType() as items, name):
            return item_of(items) if name == "pop" else INT
        case Method(Given(Need.OTHERS, block) as others, name) if block:
            vector = next((f.type for f in block.fields if f.name == block.position), None)
            results: dict[str, Kind] = {"near": others, "nearest": ACTOR_ID, "offset": vector}
            return results.get(name)
        case Method(RecordType() as record, method):
            returned = annotations_of(method).get("return")
            is_own = returned in (typing.Self, "Self", record.name, record.cls)
            return record if is_own or method.__name__ == "_replace" else _returned_by(method)
        case Method(_, method):
            return _returned_by(method)
    if not isinstance(callee, Known):
        return None
    value = callee.value
    if isinstance(value, typing.Hashable) and value in _BUILT_IN:
        return _BUILT_IN[value](*arguments)
    if getattr(value, "__self__", None) is math:
        return _MATH.get(value.__name__, FLOAT)
    if is_block(value) and issubclass(value, Event):
        return Message(block_spec(value), is_received=False)
    if isinstance(value, type | typing.NewType):
        return kind_of_annotation(value)
    function = inspect.getattr_static(value, "py_func", value)
    return _returned_by(function) if isinstance(function, FunctionType) else None


def _returned_by(function: FunctionType) -> Kind:
    annotations = annotations_of(function)
    return annotated_kind(annotations["return"], function) if "return" in annotations else None
