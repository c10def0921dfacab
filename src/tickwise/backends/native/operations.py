"""Writes one operation of generated code as LLVM, with the types and rules that logic has too.

What most of a step consists of, numbers in cells, is written here. For all else, the rules in
`inference.py` and Numba's own are asked for the one operation.
"""

import operator
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils
from numba.core.callconv import CPUCallConv, PythonErrorModel
from numba.core.cpu import CPUContext
from numba.core.errors import TypingError
from numba.core.typing import fold_arguments
from numba.core.utils import BINOPS_TO_OPERATORS

from tickwise.backends.native import audit, packed
from tickwise.backends.native.access import member_type
from tickwise.backends.native.arithmetic import BITWISE, RING, SYMBOLS
from tickwise.backends.native.inference import Typing
from tickwise.backends.native.kinds import MethodType, ViewType, widened
from tickwise.backends.native.numbers import DOUBLE, WHOLE, Code, Exact
from tickwise.backends.native.rewrites import refuse_if_huge
from tickwise.codegen.lowering.workspace import SETTINGS
from tickwise.codegen.views import Slot, Span, View
from tickwise.data import fields
from tickwise.data.fields import FieldType
from tickwise.layout.cells import WORD

BOOL, INT, FLOAT = NUMBERS = types.boolean, types.int64, types.float64
ADDRESS, BIT, STATUS = llvm.IntType(8).as_pointer(), llvm.IntType(1), llvm.IntType(32)
_CONSTANTS = {bool: (BOOL, BIT), int: (INT, WHOLE), float: (FLOAT, DOUBLE)}


class Value(NamedTuple):
    """A Numba type, and its LLVM. That of a view is just the address of its row."""

    kind: Any
    held: Any


class StepBuilder(llvm.IRBuilder):  # type: ignore[misc]
    """For a generated function. It returns 1 if it gives up, since CPython then finds out why."""


class _Convention(CPUCallConv):  # type: ignore[misc]
    """Numba may also compile a function of its own with this, which must raise as usual."""

    def return_user_exc(self, builder: Any, *args: Any, **named: Any) -> None:
        if isinstance(builder, StepBuilder):
            builder.ret(STATUS(1))
        else:
            super().return_user_exc(builder, *args, **named)

    def return_status_propagate(self, builder: Any, status: Any) -> None:
        if isinstance(builder, StepBuilder):
            builder.ret(STATUS(1))
        else:
            super().return_status_propagate(builder, status)


class _StepContext(CPUContext):  # type: ignore[misc]
    @property
    def call_conv(self) -> _Convention:
        return _Convention(self)


def step_context(context: Any) -> Any:
    """Numba's target context, for code that a `StepBuilder` writes."""
    made = context.subtarget()
    made.__class__ = _StepContext
    made.error_model = PythonErrorModel(made.call_conv)
    return made


class Operations:
    """`work` is the address of the scratch memory. `signatures` may be shared between functions."""

    def __init__(self, code: Code, typing: Typing, work: Any, signatures: dict[Any, Any]) -> None:
        self._code, self._context, self._builder = code, code.context, code.builder
        self._typing, self._work, self._signatures = typing, work, signatures

    def constant(self, value: Any) -> Value:
        refuse_if_huge(value, None)
        if type(value) in _CONSTANTS:
            kind, held = _CONSTANTS[type(value)]
            return Value(kind, held(value))
        kind = self._typing.resolve_value_type_prefer_literal(value)
        if isinstance(kind, types.Callable):
            return Value(kind, None)
        return Value(kind, self._context.get_constant_generic(self._builder, kind, value))

    def held_as(self, kind: Any) -> Any:
        return ADDRESS if isinstance(kind, ViewType) else self._context.get_value_type(kind)

    def cast(self, value: Value, kind: Any) -> Any:
        if value.kind == kind:
            return value.held
        if value.kind == BOOL and kind == INT:
            return self._builder.zext(value.held, WHOLE)
        return self._code.cast(value.held, value.kind, kind)

    def truth(self, value: Value) -> Any:
        if value.kind in NUMBERS:
            return value.held if value.kind == BOOL else self._code.compare("!=", value.held, 0)
        return self.cast(self.apply(bool, value), BOOL)

    def negative(self, value: Value) -> Value:
        return self.apply(operator.neg, value)

    def binary(self, symbol: str, left: Value, right: Value) -> Value:
        """The step's own arithmetic stays in range, so nothing here checks for overflow."""
        if symbol == "in":
            return self.apply(operator.contains, right, left)
        function, builder = BINOPS_TO_OPERATORS[symbol], self._builder
        kinds = {left.kind, right.kind}
        if kinds == {BOOL} and function in BITWISE:
            return Value(BOOL, getattr(builder, BITWISE[function])(left.held, right.held))
        if kinds <= {BOOL, INT} or kinds == {FLOAT}:
            kind = FLOAT if FLOAT in kinds else INT
            both = self.cast(left, kind), self.cast(right, kind)
            if function in SYMBOLS:
                return Value(BOOL, self._code.compare(symbol, *both))
            if kind == INT and function in RING:
                return Value(INT, getattr(builder, RING[function])(*both, flags=["nsw"]))
            if kind == INT and function in BITWISE:
                return Value(INT, getattr(builder, BITWISE[function])(*both))
        return self.apply(function, left, right)

    def pack(self, items: Sequence[Value]) -> Value:
        kind = types.BaseTuple.from_types([types.unliteral(item.kind) for item in items])
        parts = list(map(self._for_numba, items, kind))
        return Value(kind, self._context.make_tuple(self._builder, kind, parts))

    def member(self, owner: Value, name: str) -> Value:
        kind, builder = owner.kind, self._builder
        if isinstance(kind, ViewType):
            match kind.view.members.get(name):
                case View():
                    return Value(member_type(kind, name), owner.held)
                case Slot(cell) if _is_number(cell.type):
                    return self._load(cell.type, self._place(owner, cell.offset))
        whole = self._for_numba(owner, kind)
        if exact := self._typing.record_attribute(kind, name):
            return self._emit(exact, [owner])
        found = self._typing.resolve_getattr(kind, name)
        if isinstance(found, types.BoundFunction):
            return Value(found, whole)
        read = self._context.get_getattr(kind, name)
        return self._from_numba(found, read(self._context, builder, kind, whole, name))

    def set_member(self, owner: Value, name: str, value: Value) -> None:
        audit.check_store(owner.kind, name, value.kind)
        cell, _, rank = owner.kind.view.members[name]
        if _is_number(cell.type) and not (rank or cell.type.enum):
            self._store(cell.type, self._place(owner, cell.offset), value)
            return
        signature = self._typing.resolve_setattr(owner.kind, name, value.kind)
        if isinstance(signature, Exact):
            self._emit(signature, [owner, value])
        else:
            given = list(map(self._for_numba, (owner, value), signature.args))
            self._context.get_setattr(name, signature)(self._builder, given)

    def item(self, sequence: Value, index: Value) -> Value:
        kind = sequence.kind
        if isinstance(kind, types.BaseTuple) and isinstance(index.held, llvm.Constant):
            place = range(len(kind))[index.held.constant]
            return Value(kind[place], self._builder.extract_value(sequence.held, place))
        return self.apply(operator.getitem, sequence, index)

    def set_item(self, sequence: Value, index: Value, value: Value) -> None:
        audit.check_store(sequence.kind, "", value.kind)
        given = sequence, index, value
        signature = self._typing.resolve_setitem(*(each.kind for each in given))
        callee = self._typing.resolve_value_type(operator.setitem)
        self._code.numba(callee, signature, *map(self._for_numba, given, signature.args))

    def table_item(self, table: Any, element: FieldType, index: Value) -> Value:
        """`table` is a constant array of LLVM's. A negative index counts from its end."""
        builder, place = self._builder, self.cast(index, INT)
        from_end = builder.add(place, WHOLE(table.value_type.count))
        place = builder.select(self._code.compare("<", place, 0), from_end, place)
        # Only with the table's own type does LLVM turn a test of the item into one of the index.
        return self._load(
            element, builder.bitcast(builder.gep(table, [WHOLE(0), place], True), ADDRESS)
        )

    def span_item(self, owner: Value, name: str, index: Value) -> Value | None:
        """An element of a span of numbers or views. None if the member is anything else."""
        found = self._in_span(owner, name, index)
        if found is None:
            return None
        element, address = found
        if isinstance(element, View):
            return Value(ViewType(element, owner.kind.family), address)
        if name.startswith(f"_{SETTINGS}_"):
            # Or LLVM would have to assume that each store to a row may have changed it.
            kind = widened(element)
            setting = self._builder.load(
                self._builder.bitcast(address, self.held_as(kind).as_pointer())
            )
            setting.set_metadata("invariant.load", self._builder.module.add_metadata([]))
            return Value(kind, setting)
        return self._load(element, address)

    def set_span_item(self, owner: Value, name: str, index: Value, value: Value) -> bool:
        found = self._in_span(owner, name, index)
        if found and isinstance(found[0], FieldType):
            self._store(found[0], found[1], value)
        return bool(found)

    def apply(self, function: Any, *args: Value) -> Value:
        return self.call(Value(self._typing.resolve_value_type(function), None), args, {})

    def call(self, callee: Value, args: Sequence[Value], named: Mapping[str, Value]) -> Value:
        kinds, named_kinds = tuple(a.kind for a in args), {n: v.kind for n, v in named.items()}
        key = callee.kind, kinds, tuple(named_kinds.items())
        if key not in self._signatures:
            found = self._typing.resolve_function_type(callee.kind, kinds, named_kinds)
            if found is None:
                raise TypingError(f"{callee.kind} cannot take {kinds}")
            self._signatures[key] = found
        signature = self._signatures[key]
        if isinstance(signature, Exact):
            return self._emit(signature, [*args, *named.values()])
        wanted = signature.args
        if signature.pysig is None:
            given = list(map(self._for_numba, args, wanted))
        else:
            given = fold_arguments(
                signature.pysig,
                list(args),
                dict(named),
                lambda place, _, value: self._for_numba(value, wanted[place]),
                lambda place, _, default: self._context.get_constant_generic(
                    self._builder, wanted[place], default
                ),
                lambda place, _, rest: self._for_numba(self.pack(rest), wanted[place]),
            )
        if isinstance(callee.kind, MethodType | types.BoundFunction):
            given = [callee.held, *given]
        returned = self._code.numba(callee.kind, signature, *given)
        return self._from_numba(signature.return_type, returned)

    def _emit(self, exact: Exact, args: Sequence[Value]) -> Value:
        made = exact.emit(self._code, *map(self._for_numba, args, exact.args))
        return self._from_numba(exact.return_type, made)

    def _in_span(self, owner: Value, name: str, index: Value) -> tuple[Any, Any] | None:
        span = owner.kind.view.members.get(name) if isinstance(owner.kind, ViewType) else None
        if not isinstance(span, Span) or index.kind != INT:
            return None
        element, builder, place = span.element, self._builder, index.held
        if not isinstance(element, View) and not (_is_number(element) and not element.enum):
            return None
        words = builder.gep(self._work, [WHOLE(span.cell.offset)], True)
        if span.is_checked and not isinstance(element, View):
            length = self._load(fields.INT, builder.gep(words, [WHOLE(WORD)], True)).held
            from_end = builder.add(place, length)
            place = builder.select(self._code.compare("<", place, 0), from_end, place)
            self._code.give_up(builder.icmp_unsigned(">=", place, length))
        size = element.stride if isinstance(element, View) else element.size
        first = builder.load(builder.bitcast(words, ADDRESS.as_pointer()))
        items = builder.bitcast(first, llvm.ArrayType(ADDRESS.pointee, size).as_pointer())
        return element, builder.bitcast(builder.gep(items, [place], True), ADDRESS)

    def _place(self, view: Value, offset: int) -> Any:
        base = view.held if view.kind.view.area == "row" else self._work
        return self._builder.gep(base, [WHOLE(offset)], True)

    def _load(self, kind: FieldType, address: Any) -> Value:
        return Value(widened(kind), packed.load_number(self._code, kind, address))

    def _store(self, kind: FieldType, address: Any, value: Value) -> None:
        packed.store(self._code, kind, address, self.cast(value, widened(kind)))

    def _for_numba(self, value: Value, kind: Any) -> Any:
        if not isinstance(value.kind, ViewType):
            return self.cast(value, kind)
        return cgutils.make_anonymous_struct(self._builder, (value.held, self._work))

    def _from_numba(self, kind: Any, held: Any) -> Value:
        if isinstance(kind, ViewType):
            return Value(kind, self._builder.extract_value(held, 0))
        if isinstance(kind, types.IntegerLiteral | types.BooleanLiteral):
            return self.constant(kind.literal_value)
        return Value(kind, self._context.get_dummy_value() if held is None else held)


def _is_number(kind: FieldType) -> bool:
    return kind.length is None and not kind.is_packed
