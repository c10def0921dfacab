"""`outbox.spawn` in native code, which calls the function generated for the call's keywords."""

from collections.abc import Callable, Mapping
from typing import Any

from numba import types
from numba.core import cgutils

from tickwise.backends.native import texts
from tickwise.backends.native.kinds import STRINGS, CodeType, MethodType
from tickwise.backends.native.numbers import WHOLE, Code, Exact
from tickwise.codegen import primitives
from tickwise.data.texts import code_of


class MethodCall(Exact):
    """Its first value is the bound method, which is that of the method's owner."""


def is_spawn(callee: Any) -> bool:
    code = isinstance(callee, MethodType) and callee.function.dispatcher.py_func.__code__
    return code is primitives.spawn.__code__


def spawn_call(
    callee: MethodType,
    args: tuple[Any, ...],
    named: Mapping[str, Any],
    spawners: Mapping[tuple[str, ...], Callable[..., Any]],
    call: Callable[[Callable[..., Any], tuple[Any, ...]], Exact],
) -> MethodCall:
    """It gives up on a spawn that cannot work, so that CPython says why."""
    is_named = len(args) == 1 and isinstance(args[0], (CodeType, *STRINGS))
    literal = getattr(args[0], "literal_value", None) if is_named else None
    choices = {
        population: call(spawner, (callee.owner, *named.values()))
        for (population, *keywords), spawner in spawners.items()
        if is_named and keywords == list(named) and literal in (None, population)
    }

    def emit(code: Code, journal: Any, *values: Any) -> Any:
        builder, is_done = code.builder, cgutils.false_bit
        for population, exact in choices.items():
            given = texts.code_in(code, args[0], values[0])
            is_meant = builder.icmp_signed("==", given, WHOLE(code_of(population)))
            with builder.if_then(is_meant):
                exact.emit(code, journal, *map(code.cast, values[1:], kinds, exact.args[1:]))
            is_done = builder.or_(is_done, is_meant)
        code.give_up(builder.not_(is_done))
        return code.context.get_dummy_value()

    kinds = tuple(named.values())
    return MethodCall(types.none, (callee, *args, *kinds), emit)
