"""Turns the IR's probes and marks into calls of `observe`, or into nothing."""

from tickwise.codegen import ir
from tickwise.codegen.ir import Expr, Mark, Operand, Probe, Rules
from tickwise.codegen.sites import Site


def _observed(site: Site, value: Operand = False, *details: Operand) -> Expr:
    return ir.call("observe", ir.Datum(site, "SITE"), value, *details, returns=ir.type_of(value))


UNTRACED: Rules = {Probe: lambda probe: probe.value, Mark: lambda _: []}
TRACED: Rules = {
    Probe: lambda probe: _observed(probe.site, probe.value, *probe.details),
    Mark: lambda mark: ir.Do(_observed(mark.site, *mark.values)),
    # A quick block may pass by a site, or visit one that the rules do not.
    ir.Either: lambda either: either.plain,
}
