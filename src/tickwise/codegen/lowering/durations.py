"""A duration as flicks."""

from tickwise.codegen import ir, library
from tickwise.codegen.ir import Expr
from tickwise.codegen.lowering.context import Lowering, Scope
from tickwise.codegen.lowering.expressions import Expressions
from tickwise.compiler.terms import Duration
from tickwise.data.fields import INT


def flicks(lowering: Lowering, duration: Duration, least: int = 0) -> Expr:
    """A bound one is read wherever this stands. It is no part of a trace's conditions."""
    if isinstance(duration, int):
        return ir.setting(duration)
    seconds = Expressions(lowering, Scope()).value(duration)
    unreported = ir.rewrite(seconds, {ir.Probe: lambda probe: probe.value})
    return ir.call(library.bound_flicks, unreported, least, returns=INT)
