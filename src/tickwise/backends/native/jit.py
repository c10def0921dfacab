"""Compiles plain Python functions, and all the helpers that they reach, with Numba."""

import inspect
from functools import partial
from types import CodeType, FunctionType
from typing import Any

from numba import njit
from numba.core.compiler import CompilerBase, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.typed_passes import NativeLowering, NopythonTypeInference
from numba.core.untyped_passes import InlineClosureLikes, TranslateByteCode

from tickwise.backends.native import (
    audit,
    inference,
    lists,
    primitives,
    rewrites,
    stand_ins,
)
from tickwise.backends.native.kinds import VIEW_ALIAS, BundleType, ViewType, without_literals
from tickwise.backends.native.libraries import KernelLibrary, PieceLibrary
from tickwise.backends.native.overflow import needed_whole
from tickwise.codegen import library, neighbours
from tickwise.data import vectors
from tickwise.data.fields import ActorId

# These take only numbers and tables, whose types all steps share. A process compiles them once.
_SAME_IN_EVERY_STEP = frozenset({
    library.bound_flicks, library.check_inbox, library.check_progress, library.checked_score,
    library.common_depth, library.exit_reason, library.mix, library.shared_depth,
    library.stands_still,
})  # fmt: skip
# Logic hands these any number or any list, so they are compiled by its rules.
_LIKE_LOGIC = (library.uniform, library.send_all)


class Jit:
    """Makes one step's dispatchers.

    `failure` is the innermost function that did not compile. `doubts` says, by function and line,
    what compiled and may not give CPython's result.
    """

    def __init__(self, tag: str, namespace: dict[str, Any]) -> None:
        self.failure: tuple[FunctionType, Exception] | None = None
        self.doubts: dict[tuple[FunctionType, int], str] = {}
        # Called instead of a key, which may be any object.
        self.substitutes: dict[Any, Any] = dict(primitives.PRIMITIVES)
        # The step's function for each form of spawn, by population and keywords.
        self.spawners: dict[tuple[str, ...], Any] = {}
        self._tag = tag
        self._namespace = namespace
        self._dispatchers: dict[Any, Any] = {}

    def __call__(self, function: Any, *, inline: bool = False, entry: bool = False) -> Any:
        if function in _SAME_IN_EVERY_STEP and self is not _COMMON:
            self._dispatchers[function] = _COMMON(function)
        if function not in self._dispatchers:
            is_step = self.is_step(function)
            is_own_call = entry or self.is_users(function)
            self._dispatchers[function] = njit(
                self._renamed(function),
                pipeline_class=partial(_Pipeline, self, function),
                # Reference counting doubles the cost of the loop, and nothing of ours needs it.
                _nrt=not is_step,
                boundscheck=not is_step,
                forceinline=inline or not is_own_call,
                nogil=entry,
                no_cpython_wrapper=not entry,
                no_cfunc_wrapper=True,
            )
            _ignore_literals(self._dispatchers[function])
        return self._dispatchers[function]

    def is_step(self, function: FunctionType) -> bool:
        """Whether it is generated, or is called by generated code and as sure to stay in range."""
        spaces = (
            self._namespace,
            vars(library),
            vars(neighbours),
            vars(primitives),
        )
        is_own = any(function.__globals__ is space for space in spaces)
        return is_own and function not in _LIKE_LOGIC

    def is_users(self, function: FunctionType) -> bool:
        is_stand_in = function in _LIKE_LOGIC or any(
            function.__globals__ is vars(module) for module in (stand_ins, lists, vectors)
        )
        return not is_stand_in and not self.is_step(function)

    def made(self, callee: Any) -> bool:
        """Whether a callee's type is that of one of these dispatchers."""
        return getattr(callee, "dispatcher", None) in self._dispatchers.values()

    def replacement(self, value: object) -> Any:
        """What native code should use in place of a global's value, or None for the value."""
        if value is ActorId:
            return int
        if not isinstance(value, FunctionType | type):
            return None
        new = self.substitutes.get(value, value)
        if isinstance(new, FunctionType) and not str(new.__module__).startswith(("numpy", "numba")):
            return self(new)
        return None if new is value else new

    def _renamed(self, function: FunctionType) -> FunctionType:
        """LLVM links by name, and cached code of another version may be loaded in this process."""
        code, defaults = _all_positional(function)
        copy = FunctionType(
            code, function.__globals__, function.__name__, defaults, function.__closure__
        )
        copy.__module__ = __name__
        copy.__qualname__ = f"{function.__name__}_{self._tag}"
        return copy


_COMMON = Jit("common", {})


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
        passes.passes = [(_OUR_PASSES.get(each, each), label) for each, label in passes.passes]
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


def _note(state: Any, doubts: Any) -> None:
    for where, what in doubts if state.jit.is_users(state.original) else ():
        state.jit.doubts.setdefault((state.original, where.line), what)


class _Translate(TranslateByteCode):  # type: ignore[misc]
    _name = "tickwise_translate"

    def run_pass(self, state: Any) -> bool:
        state.func_ir = rewrites.Translator(state.func_id).interpret(state.bc)
        if not state.jit.is_step(state.original):
            rewrites.leave_exceptions_to_cpython(state.func_ir)
            _note(state, audit.untyped_doubts(state.func_ir))
        return True


class _Prepare(InlineClosureLikes):  # type: ignore[misc]
    _name = "tickwise_prepare"

    def run_pass(self, state: Any) -> bool:
        function = state.func_ir
        if not state.jit.is_step(state.original):
            rewrites.add_uses(function)
            super().run_pass(state)
            rewrites.remove_uses(function)
            rewrites.prepare_sequences(function)
            rewrites.check_locals(function)
            rewrites.merge_returns(function)
        rewrites.substitute(function, state.jit.replacement)
        return True


class _Infer(NopythonTypeInference):  # type: ignore[misc]
    _name = "tickwise_infer"

    def run_pass(self, state: Any) -> bool:
        jit, numbas, is_step = state.jit, state.typingctx, state.jit.is_step(state.original)
        state.typingctx = typing = inference.Typing(numbas, jit, jit.made, is_step, jit.spawners)
        super().run_pass(state)
        state.typingctx = numbas
        audit.check_stores(state)
        _note(state, audit.doubts(state, jit.made))
        inference.commit(
            state, typing, None if is_step else needed_whole(state.func_ir, state.typemap)
        )
        for block in state.func_ir.blocks.values():
            for read in block.find_exprs("getattr"):
                owner = state.typemap[read.value.name]
                if read.attr == "view" and isinstance(owner, ViewType | BundleType):
                    read.attr = VIEW_ALIAS
        return True


class _Lower(NativeLowering):  # type: ignore[misc]
    _name = "tickwise_lower"
    lowering_class = inference.ExactLower

    def run_pass(self, state: Any) -> Any:
        library = PieceLibrary if state.flags.no_cpython_wrapper else KernelLibrary
        state.library = library(state.targetctx.codegen(), state.func_id.func_qualname)
        state.library.enable_object_caching()
        return super().run_pass(state)


# Each takes the place of the pass of Numba's that it extends.
_OUR_PASSES = {
    ours.__base__: register_pass(mutates_CFG=True, analysis_only=False)(ours)
    for ours in (_Translate, _Prepare, _Infer, _Lower)
}
