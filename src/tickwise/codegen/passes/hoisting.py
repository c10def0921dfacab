"""Does once what CPython would otherwise do for every row or every call."""

from typing import Any

from tickwise.codegen import ir
from tickwise.codegen.bundles import builder
from tickwise.codegen.names import WORK
from tickwise.codegen.views import View

_BYTE_ARRAYS = ("frame", "blank_frame")


def hoisted(loop: ir.Function) -> ir.Function:
    """A local is quicker to read than an attribute, so `work.move` becomes `the_move`.

    That is for the members of `work` that stay the same objects while a loop runs.
    """
    opening: dict[str, ir.Assign] = {}

    def local(member: ir.Member) -> ir.Expr:
        if member.owner is WORK and (isinstance(member.place, View) or member.name in _BYTE_ARRAYS):
            named = ir.Local(f"the_{member.name}", ir.type_of(member))
            return opening.setdefault(member.name, ir.Assign(named, member)).target
        return member

    body = ir.rewrite(loop.body, {ir.Member: local})
    return ir.Function(loop.name, loop.parameters, [*opening.values(), *body])


def prebuilt(config: ir.Config) -> ir.Expr:
    """Config with no binding in it becomes a constant."""
    if not all(map(_is_constant, config.values)):
        return config
    made = builder(config.cls, tuple(config.names))(map(_value, config.values))
    return ir.Datum(made, f"{config.cls.__name__}_config")


def _is_constant(value: ir.Operand) -> bool:
    is_tuple = isinstance(value, ir.Pack) and all(map(_is_constant, value.items))
    return is_tuple or isinstance(value, ir.Const)


def _value(constant: Any) -> object:
    return tuple(map(_value, constant.items)) if isinstance(constant, ir.Pack) else constant.value
