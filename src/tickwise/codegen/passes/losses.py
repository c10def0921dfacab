"""Has the traced step report why each transition that did not fire lost."""

from collections.abc import Sequence

from tickwise.codegen import ir
from tickwise.codegen.ir import Block, If, Mark, Rules
from tickwise.codegen.lowering.states import States
from tickwise.codegen.lowering.transitions import depends_on_source, each_edge, eligible
from tickwise.codegen.names import FIRED, LEAF
from tickwise.compiler.precedence import leaving


def reporting_losses(layers: Sequence[States]) -> Rules:
    def extended(mark: Mark) -> Block:
        if mark.site.kind != "chosen" or mark.site.layer is None:
            return [mark]
        return [If(FIRED >= 0, _rivals(layers[mark.site.layer]))]

    return {Mark: extended}


def _rivals(states: States) -> Block:
    """Offer the test of each of the leaf's transitions, which the tick may never have reached."""
    table = states.table
    edges: dict[tuple[int, int], int] = {}
    lists: list[list[int]] = [[] for _ in table.states]
    is_varied = [table.kind == "machine" and depends_on_source(t) for t in table.transitions]
    for leaf in states.ends:
        for transition in leaving(table, leaf):
            source = leaf.index if is_varied[transition.index] else transition.sources[0]
            lists[leaf.index].append(edges.setdefault((transition.index, source), len(edges)))
    cases: dict[int, Block] = {}
    for (index, source), edge in edges.items():
        test = ir.Lambda(eligible(states, table.transitions[index], source))
        cases[edge] = [states.scope(source, index).mark("rival", test)]
    return each_edge(lists, LEAF, cases)
