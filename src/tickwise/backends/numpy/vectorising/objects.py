"""Attributes, items and operators of what is not a number: blocks, config, vectors and events."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from functools import reduce
from types import BuiltinFunctionType, FunctionType
from typing import Any

from tickwise.backends.numpy.vectorising.dataflow import Flow, Lookup, Node
from tickwise.backends.numpy.vectorising.values import (
    Compound,
    Kind,
    Method,
    NoColumnError,
    Number,
    items_of,
    sequence,
)
from tickwise.backends.numpy.vectorising.variables import Variables
from tickwise.backends.transcribing import Transcriber
from tickwise.catalog.reach import UNBOUND, unwrap_static
from tickwise.codegen.views import View
from tickwise.data.blocks import Event, field_names
from tickwise.data.vectors import VECTORS

_METHODS = {"+": "add", "-": "sub", "*": "mul", "/": "truediv"}
_LONGEST_TUPLE = 1024


class Objects:
    """`enter` follows a call of a Python function."""

    def __init__(
        self, flow: Flow, variables: Variables, transcriber: Transcriber, enter: Callable[..., Any]
    ) -> None:
        self._flow, self._variables, self._arithmetic = flow, variables, variables.arithmetic
        self._see, self._enter = transcriber.attribute, enter
        # By id. Each is kept with its original, so that no other gets that id.
        self._tuples: dict[int, tuple[Compound, object]] = {}

    def constant(self, constant: Any) -> object:
        if constant is UNBOUND:
            raise NoColumnError
        if type(constant) in (tuple, *VECTORS) and len(constant) <= _LONGEST_TUPLE:
            if id(constant) not in self._tuples:
                made = sequence(type(constant), map(self.constant, constant))
                self._tuples[id(constant)] = made, constant
            return self._tuples[id(constant)][0]
        if isinstance(constant, type | FunctionType | BuiltinFunctionType):
            return constant
        return self._arithmetic.constant(constant)

    def member(self, owner: object, name: str) -> Any:
        if isinstance(owner, View):
            method = owner.methods.get(name)
            return Method(method, owner) if method else self._variables.read(owner, name)
        if not isinstance(owner, Compound):
            raise NoColumnError
        if name in owner.parts:
            return owner.parts[name]
        found, declared = self._see(owner.cls, name), inspect.getattr_static(owner.cls, name, None)
        if isinstance(declared, FunctionType):
            return Method(declared, owner)
        if type(declared) is property:
            return self._enter(declared.fget, owner)
        if hasattr(type(declared), "__get__") and not isinstance(declared, staticmethod):
            raise NoColumnError
        return self.constant(found if found is unwrap_static(declared) else UNBOUND)

    def item(self, owner: object, index: object) -> object:
        items = items_of(owner)
        if not isinstance(index, Number) or index.kind is not Kind.WHOLE or index.wrapped:
            raise NoColumnError
        match index.node:
            case Lookup(_, (), place) if -len(items) <= int(place) < len(items):
                return items[int(place)]
        return self._arithmetic.item(items, index)

    def truth(self, value: object) -> Node:
        return self._arithmetic.truth(self._method(value, "bool") if _is_vector(value) else value)

    def negative(self, value: object) -> object:
        return self._method(value, "neg") if _is_vector(value) else self._arithmetic.negative(value)

    def binary(self, sign: str, left: object, right: object, may_wrap: bool) -> object:
        if not (_is_vector(left) or _is_vector(right)):
            return self._arithmetic.binary(sign, left, right, may_wrap)
        if sign in ("==", "!="):
            is_equal = self._equal(left, right)
            return self._arithmetic.of(is_equal if sign == "==" else self._flow.negated(is_equal))
        if sign not in _METHODS:
            raise NoColumnError
        if _is_vector(left):
            return self._method(left, _METHODS[sign], right)
        return self._method(right, f"r{_METHODS[sign]}", left)

    def vector(self, cls: Any, given: Sequence[object], named: Mapping[str, object]) -> Compound:
        parts = self._filled(cls._fields, given, named)
        floats = map(
            self._arithmetic.functions[float], (parts.get(n, self.constant(0)) for n in cls._fields)
        )
        return sequence(cls, floats)

    def event(self, cls: Any, given: Sequence[object], named: Mapping[str, object]) -> Compound:
        """A field that is not given has its class's value, or else its zero."""
        if any(self._see(cls, it) is not getattr(Event, it) for it in ("__new__", "__init__")):
            raise NoColumnError
        names = field_names(cls)
        unset = (name for name in names if self._see(cls, name) is UNBOUND)
        zeros = {name: self.constant(getattr(cls(), name)) for name in unset}
        return Compound(cls, zeros | self._filled(names, given, named))

    @staticmethod
    def _filled(
        names: Sequence[str], given: Sequence[object], named: Mapping[str, object]
    ) -> dict[str, object]:
        if len(given) > len(names) or named.keys() - names[len(given) :]:
            raise NoColumnError
        return {**dict(zip(names, given, strict=False)), **named}

    def _method(self, vector: object, name: str, *others: object) -> object:
        if not isinstance(method := self.member(vector, f"__{name}__"), Method):
            raise NoColumnError
        return self._enter(method.function, vector, *others)

    def _equal(self, left: object, right: object) -> Node:
        """In a tuple a NaN can equal itself, so rows that have one are left."""
        firsts, compare = items_of(left), self._arithmetic.binary
        pairs = list(zip(firsts, items_of(right, len(firsts)), strict=True))
        for first in firsts:
            self._variables.paths.leave(compare("!=", first, first).node)
        return reduce(self._flow.both, (compare("==", *pair).node for pair in pairs))


def _is_vector(value: object) -> bool:
    return isinstance(value, Compound) and value.cls in VECTORS
