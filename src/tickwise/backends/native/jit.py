"""Compiles plain Python functions, and all the helpers that they reach, with Numba."""

import inspect
import operator
from collections.abc import Iterator
from functools import partial
from types import BuiltinFunctionType, CodeType, FunctionType, ModuleType
from typing import Any

from numba import njit, types
from numba.core import ir
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import FunctionPass, register_pass
from numba.core.errors import ConstantInferenceError, TypingError
from numba.core.ir_utils import build_definitions
from numba.core.typed_passes import NativeLowering, NopythonTypeInference
from numba.core.untyped_passes import IRProcessing

from tickwise.backends.native import parity
from tickwise.backends.native.kinds import (
    VIEW_ALIAS,
    BundleType,
    LanesType,
    ViewType,
    without_literals,
)
from tickwise.backends.native.overflow import CheckedLowering
from tickwise.codegen import library, primitives
from tickwise.codegen.views import Slot
from tickwise.data.fields import ActorId, FieldType

_STORABLE = (types.Integer, types.Float, types.Boolean, types.IntEnumMember)


class Jit:
    """Makes one step's dispatchers. `failure` is the innermost function that did not compile."""

    def __init__(self, tag: str, namespace: dict[str, Any]) -> None:
        self.failure: tuple[FunctionType, Exception] | None = None
        # Called instead of a key, which may be any object.
        self.substitutes: dict[Any, Any] = {primitives.post: parity.post}
        self._tag = tag
        self._namespace = namespace
        self._dispatchers: dict[Any, Any] = {}

    def __call__(self, function: Any, *, inline: bool = False, entry: bool = False) -> Any:
        if function not in self._dispatchers:
            is_ours = not self.is_users(function)
            self._dispatchers[function] = njit(
                self._renamed(function),
                pipeline_class=partial(_Pipeline, self, function),
                # Reference counting doubles the cost of the loop, and nothing of ours needs it.
                _nrt=not is_ours,
                boundscheck=not is_ours,
                forceinline=inline or (is_ours and not entry),
                nogil=entry,
                no_cpython_wrapper=not entry,
                no_cfunc_wrapper=True,
            )
            _ignore_literals(self._dispatchers[function])
        return self._dispatchers[function]

    def is_users(self, function: FunctionType) -> bool:
        return all(
            function.__globals__ is not ours
            for ours in (self._namespace, vars(library), vars(parity))
        )

    def replacement(self, value: object) -> Any:
        """What native code should use in place of a global's value, or None for the value."""
        if value is parity.truth:
            return None
        if value is ActorId:
            return int
        if isinstance(value, FunctionType | type):
            value = self.substitutes.get(value, value)
        is_plain = isinstance(value, FunctionType) and value not in parity.STAND_INS[None]
        if is_plain and not str(value.__module__).startswith(("numpy", "numba")):
            return self(value)
        return None

    def _renamed(self, function: FunctionType) -> FunctionType:
        """LLVM links by name, and cached code of another version may be loaded in this process."""
        code, defaults = _all_positional(function)
        copy = FunctionType(
            code, function.__globals__, function.__name__, defaults, function.__closure__
        )
        copy.__module__ = __name__
        copy.__qualname__ = f"{function.__name__}_{self._tag}"
        return copy


def _ignore_literals(dispatcher: Any) -> None:
    """Numba would compile a function again for each constant that it is called with."""
    template_for = dispatcher.get_call_template
    dispatcher.get_call_template = lambda args, named: template_for(
        tuple(map(without_literals, args)), {n: without_literals(k) for n, k in dict(named).items()}
    )


def _all_positional(function: FunctionType) -> tuple[CodeType, tuple[Any, ...] | None]:
    """Its code and defaults with no keyword-only parameter, which Numba binds wrongly."""
    code, given = function.__code__, function.__kwdefaults__ or {}
    if not code.co_kwonlyargcount or code.co_flags & inspect.CO_VARARGS:
        return code, function.__defaults__
    count = code.co_argcount + code.co_kwonlyargcount
    added = (given.get(name) for name in code.co_varnames[code.co_argcount : count])
    return code.replace(co_argcount=count, co_kwonlyargcount=0), (
        *(function.__defaults__ or ()),
        *added,
    )


class _Pipeline(CompilerBase):  # type: ignore[misc]
    def __init__(self, jit: Jit, function: FunctionType, *args: Any, **named: Any) -> None:
        super().__init__(*args, **named)
        self.state.jit, self.state.original = jit, function

    def define_pipelines(self) -> list[Any]:
        passes = DefaultPassBuilder.define_nopython_pipeline(self.state)
        passes.add_pass_after(_Substitute, IRProcessing)
        passes.add_pass_after(_CheckStores, NopythonTypeInference)
        if self.state.jit.is_users(self.state.original):
            passes.passes = [
                (CheckedLowering if each is NativeLowering else each, label)
                for each, label in passes.passes
            ]
        passes.finalize()
        return [passes]

    def compile_extra(self, function: FunctionType) -> Any:
        jit = self.state.jit
        try:
            result = super().compile_extra(function)
        except Exception as error:
            if jit.failure is None and jit.is_users(self.state.original):
                jit.failure = (self.state.original, error)
            raise
        # Numba tries some calls with one set of types and then with another.
        if jit.failure and jit.failure[0] is self.state.original:
            jit.failure = None
        return result


class _Substitute(FunctionPass):  # type: ignore[misc]
    """Points the function at jitted helpers, event factories and the stand-ins for arithmetic."""

    _name = "tickwise_substitute"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        function = state.func_ir
        bodies = {
            block: [new for old in block.body for new in _rewritten(state, block, old)]
            for block in function.blocks.values()
        }
        for block, body in bodies.items():
            block.body = body
        function._definitions = build_definitions(function.blocks)
        return True


def _rewritten(state: Any, block: Any, statement: Any) -> Iterator[Any]:
    value: Any = statement.value if isinstance(statement, ir.Assign) else None
    operation, where = getattr(value, "op", None), statement.loc
    stand_in, arguments = None, []
    if operation in ("binop", "inplace_binop") and value.fn in (operator.pow, operator.ipow):
        stand_in, arguments = parity.power, [value.lhs, value.rhs]
    elif operation == "call" and not value.kws and not value.vararg:
        called, arguments = _constant(state.func_ir, value.func), value.args
        for choices in (parity.STAND_INS.get(len(arguments), {}), parity.STAND_INS[None]):
            stand_in = next((new for old, new in choices.items() if old is called), stand_in)
    if stand_in is not None:
        name = block.scope.redefine("$stand_in", where)
        yield ir.Assign(ir.Global("stand_in", stand_in, where), name, where)
        yield ir.Assign(ir.Expr.call(name, arguments, (), where), statement.target, where)
        return
    named = _named(state.func_ir, value)
    if type(named) is int or isinstance(value, ir.Const):
        _refuse_if_huge(value.value if named is None else named, where)
    if isinstance(named, FunctionType | BuiltinFunctionType) and named in parity.STAND_INS[None]:
        replacement = parity.STAND_INS[None][named]
    else:
        replacement = state.jit.replacement(named)
    if replacement is None:
        yield statement
    else:
        name = value.attr if isinstance(value, ir.Expr) else value.name
        yield ir.Assign(ir.Global(name, replacement, where), statement.target, where)


def _refuse_if_huge(constant: object, where: Any) -> None:
    """Numba would make it unsigned, and then turn the arithmetic around it into floats."""
    if type(constant) is int and not -(1 << 63) <= constant < 1 << 63:
        raise TypingError(f"{constant:#x} needs more than 63 bits and a sign", loc=where)


def _named(function: Any, value: Any) -> object:
    """The object that a global, a closure variable or an attribute of a module or class names."""
    if isinstance(value, ir.Global | ir.FreeVar):
        return value.value
    if getattr(value, "op", None) == "getattr":
        owner = _constant(function, value.value)
        if isinstance(owner, ModuleType | type):
            return getattr(owner, value.attr, None)
    return None


def _constant(function: Any, variable: Any) -> object:
    try:
        return _named(function, function.get_definition(variable))
    except (KeyError, ConstantInferenceError):
        return None


class _CheckStores(FunctionPass):  # type: ignore[misc]
    """Refuses the stores that raise in CPython, which Numba would let through or truncate."""

    _name = "tickwise_check_stores"

    def __init__(self) -> None:
        FunctionPass.__init__(self)

    def run_pass(self, state: Any) -> bool:
        kinds = state.typemap
        for block in state.func_ir.blocks.values():
            for store in block.find_insts((ir.SetAttr, ir.SetItem, ir.StaticSetItem)):
                name = getattr(store, "attr", "")
                problem = _store_problem(kinds[store.target.name], name, kinds[store.value.name])
                if problem:
                    raise TypingError(problem, loc=store.loc)
            for read in block.find_exprs("getattr"):
                if read.attr == "view" and isinstance(
                    kinds[read.value.name], ViewType | BundleType
                ):
                    read.attr = VIEW_ALIAS
        return True


def _store_problem(target: Any, name: str, value: Any) -> str | None:
    if isinstance(target, ViewType):
        slot, what = target.view.members.get(name), f"{target.view.name}.{name}"
        if not isinstance(slot, Slot) or slot.cell.type.length is not None:
            return f"cannot replace {what}: set its elements one by one"
        if not slot.writable:
            return f"cannot set {what}: {target.view.refusal}"
        field = slot.cell.type
    elif isinstance(target, LanesType) and isinstance(target.element, FieldType):
        if not target.writable:
            return "cannot change an array of a read-only block"
        field, what = target.element, "this array"
    else:
        return None
    if not isinstance(value, _STORABLE):
        return f"{what} holds {field}, and this is {value}"
    if isinstance(value, types.Float) and not field.is_float and not field.is_bool:
        return f"{what} holds {field}, and this is a float: use int() or round()"
    return None


for _pass in (_Substitute, _CheckStores):
    register_pass(mutates_CFG=False, analysis_only=False)(_pass)
