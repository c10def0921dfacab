"""Checks a typed function of the user's: the stores that CPython refuses, and what may differ.

An operation is trusted if a rule made it exact, or if it is listed here as one that only moves
values about. All else that Numba accepts is reported.
"""

import operator
from collections.abc import Callable, Iterator
from typing import Any

from numba import types
from numba.core import ir
from numba.core.errors import TypingError
from numba.core.utils import OPERATORS_TO_BUILTINS

from tickwise.backends.native.arithmetic import NOT_IN_PLACE, SYMBOLS, is_index
from tickwise.backends.native.inference import is_intrinsic, key_of, operands
from tickwise.backends.native.kinds import (
    BundleType,
    LanesType,
    ListViewType,
    MethodType,
    ViewType,
    field_of,
    without_literals,
)
from tickwise.backends.native.numbers import Exact, classes_of, is_float, plain, present
from tickwise.catalog.calls import ARRAY_MAKERS
from tickwise.codegen.views import Slot

_STORES = (ir.SetAttr, ir.SetItem, ir.StaticSetItem)
_TEXT = (types.UnicodeType, types.StringLiteral)
_SIZED = (types.BaseTuple, types.List, *_TEXT)
_EQUALITY = (operator.eq, operator.ne)
_PYTHONS = (types.boolean, types.int64, types.float64)
_LIST_MOVES = ("append", "insert", "extend", "pop", "clear", "copy", "reverse")
_ARRAY_FACTS = ("shape", "size", "ndim", "T")
_FOLDED = ("isinstance", "hasattr")
_UNCHECKED = {"build_map": "a dict", "build_set": "a set", "make_function": "a nested function"}


def check_stores(state: Any) -> None:
    """Refuse the stores that raise in CPython, which Numba would let through or truncate."""
    kinds = state.typemap
    for block in state.func_ir.blocks.values():
        for store in block.find_insts(_STORES):
            name = getattr(store, "attr", "")
            check_store(kinds[store.target.name], name, kinds[store.value.name], store.loc)


def check_store(target: Any, name: str, value: Any, where: Any = None) -> None:
    if problem := _store_problem(target, name, value):
        raise TypingError(problem, loc=where)


def _store_problem(target: Any, name: str, value: Any) -> str | None:
    field, what = field_of(target, name), "this array"
    if isinstance(target, ViewType):
        slot, what = target.view.members.get(name), f"{target.view.name}.{name}"
        if not isinstance(slot, Slot) or not slot.writable:
            return f"cannot set {what}: {target.view.refusal}"
    elif field and not target.writable:
        return "cannot change an array of a read-only block"
    if (
        field is None
        or field.length is not None
        or field.is_packed
        or isinstance(target, ListViewType)
    ):
        return None
    classes = classes_of(present(value))
    if not classes and not isinstance(value, types.Integer):
        return f"{what} holds {field}, and this is {value}"
    if any(map(is_float, classes)) and not field.is_float and not field.is_bool:
        return f"{what} holds {field}, and this is a float: use int() or round()"
    return None


def untyped_doubts(function: Any) -> Iterator[tuple[Any, str]]:
    """What Numba's first passes make disappear."""
    for block in function.blocks.values():
        for assign in block.find_insts(ir.Assign):
            if isinstance(assign.value, ir.Global) and assign.value.name in _FOLDED:
                yield assign.loc, f"{assign.value.name}()"
        for made in block.find_exprs("make_function"):
            if made.code.co_name != "<listcomp>":
                yield made.loc, "a nested function"


def doubts(state: Any, is_ours: Callable[[Any], bool]) -> Iterator[tuple[Any, str]]:
    """The place of each operation that may not do as CPython does, and what to call it."""
    kinds = state.typemap
    for statement in (each for block in state.func_ir.blocks.values() for each in block.body):
        value = statement.value if isinstance(statement, ir.Assign) else statement
        doubt = None
        if isinstance(value, ir.Yield):
            doubt = "a generator"
        elif isinstance(value, ir.SetItem | ir.StaticSetItem):
            index = getattr(value, "index_var", value.index)
            doubt = _store_doubt(*(kinds[v.name] for v in (value.target, index, value.value)))
        elif isinstance(value, ir.Expr) and not isinstance(state.calltypes.get(value), Exact):
            doubt = _doubt(value, kinds[statement.target.name], kinds, is_ours)
        if doubt:
            yield statement.loc, doubt


def _store_doubt(target: Any, index: Any, value: Any) -> str | None:
    parts = index if isinstance(index, types.BaseTuple) else [index]
    if isinstance(target, LanesType):
        return None
    if isinstance(target, types.List):
        return _list_doubt(target, [value] if is_index(index) else [None])
    if isinstance(target, types.Array) and all(classes_of(part) == (int,) for part in parts):
        fits = target.dtype == types.float64 and classes_of(value)
        if fits or target.dtype == without_literals(plain(value)):
            return None
    return f"this store into {_noun(target)}"


def _list_doubt(kind: Any, items: list[Any]) -> str | None:
    """Numba converts the items to one type."""
    item_type = without_literals(kind.dtype) if isinstance(kind, types.List) else None
    is_alike = all(without_literals(item) == item_type for item in items)
    return None if is_alike else "a list of several types"


def _doubt(value: Any, result: Any, kinds: Any, is_ours: Callable[[Any], bool]) -> str | None:
    match value.op:
        case "build_list":
            return _list_doubt(result, [kinds[item.name] for item in value.items])
        case "getattr":
            owner = present(kinds[value.value.name])
            is_known = isinstance(owner, ViewType | BundleType | types.BaseTuple | types.EnumMember)
            is_known |= isinstance(owner, types.Module) or isinstance(result, types.Callable)
            return None if is_known or value.attr in _ARRAY_FACTS else f".{value.attr}"
        case "static_getitem" if isinstance(present(kinds[value.value.name]), types.BaseTuple):
            return None
        case "call" | "binop" | "inplace_binop" | "unary" | "getitem" | "static_getitem":
            args = [present(kinds[variable.name]) for variable in operands(value)]
            if value.op == "call":
                args += kinds[value.vararg.name] if value.vararg else []
                return _call_doubt(kinds[value.func.name], args, result, is_ours)
            function = operator.getitem if value.op.endswith("getitem") else value.fn
            function = NOT_IN_PLACE.get(function, function)
            symbol = OPERATORS_TO_BUILTINS.get(function, "indexing")
            is_trusted = _is_trusted(function, args, result)
            return None if is_trusted else f"{symbol} of {' and '.join(map(_noun, args))}"
    return _UNCHECKED.get(value.op)


def _call_doubt(
    callee: Any, args: list[Any], result: Any, is_ours: Callable[[Any], bool]
) -> str | None:
    key = key_of(callee)
    if isinstance(callee, MethodType | types.NamedTupleClass) or is_intrinsic(callee):
        return None
    if isinstance(callee, types.RecursiveCall):
        return "recursion"
    if is_ours(callee):
        return None
    if isinstance(callee, types.Dispatcher):
        # CPython calls the same machine code, if the types are the same.
        results = result if isinstance(result, types.BaseTuple) else [result]
        is_same = all(kind in (*_PYTHONS, types.none) for kind in results)
        is_same &= all(len(classes_of(kind)) < 2 for kind in args)
        return None if is_same else f"{callee.dispatcher.__name__}()"
    if isinstance(callee, types.BoundFunction):
        method = str(key[-1] if isinstance(key, tuple) else key).rpartition(".")[2]
        if isinstance(callee.this, types.List) and method in _LIST_MOVES:
            added = args[-1:] if method in ("append", "insert", "extend") else []
            if method == "extend":
                added = [kind.dtype if isinstance(kind, types.List) else kind for kind in added]
            return _list_doubt(callee.this, added)
        return None if isinstance(callee.this, _TEXT) else f".{method}()"
    name = getattr(key, "__name__", None) or getattr(callee, "instance_type", callee)
    return None if _is_trusted(key, args, result) else f"{name}()"


def _is_trusted(function: Any, args: list[Any], result: Any) -> bool:
    first = args[0] if args else None
    if function in (len, print, slice):
        return True
    if function in (operator.is_, operator.is_not) and types.none in args:
        return True
    if args and all(type(kind) is types.EnumMember for kind in args):
        return function in (*_EQUALITY, operator.is_, operator.is_not)
    if function is float:
        return isinstance(first, types.StringLiteral)
    if function in (bool, operator.not_):
        return isinstance(first, _SIZED)
    if function in (*SYMBOLS, operator.contains, operator.add) and all(map(_is_text, args)):
        return True
    if function is operator.contains:
        return isinstance(first, types.RangeType) and classes_of(args[1]) == (int,)
    if function in _EQUALITY and all(isinstance(kind, types.BaseTuple) for kind in args):
        return len(args[0]) != len(args[1])
    if function is operator.add:
        are_tuples = all(isinstance(kind, types.BaseTuple) for kind in args)
        return are_tuples or (isinstance(first, types.List) and args == [result] * 2)
    if function is operator.mul:
        return isinstance(first, types.List) and is_index(args[1])
    if function is operator.getitem:
        parts = args[1] if isinstance(args[1], types.BaseTuple) else [args[1]]
        is_slice = all(isinstance(p, types.SliceType) or classes_of(p) == (int,) for p in parts)
        return is_slice and isinstance(first, (types.Array, *_SIZED))
    return function in ARRAY_MAKERS and all(plain(kind) == kind for kind in args)


def _is_text(kind: Any) -> bool:
    return (
        all(map(_is_text, kind)) if isinstance(kind, types.BaseTuple) else isinstance(kind, _TEXT)
    )


def _noun(kind: Any) -> str:
    for cls, noun in (
        (types.Array, "an array"),
        (types.BaseTuple, "a tuple"),
        (types.List, "a list"),
    ):
        if isinstance(kind, cls):
            return noun
    return " or ".join(cls.__name__ for cls in classes_of(kind)) or str(types.unliteral(kind))
