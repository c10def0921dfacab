"""Has the traced step report why each transition that did not fire lost."""

from collections.abc import Sequence

from tickwise.codegen import ir
from tickwise.codegen.ir import Block, Do, If, Mark, Pack, Rules
from tickwise.codegen.lowering.context import Routine
from tickwise.codegen.lowering.states import States
from tickwise.codegen.lowering.transitions import delay_of, depends_on_source, each_edge, eligible
from tickwise.codegen.names import DONE, FIRED, LEAF, RESULT, TURNED
from tickwise.compiler.precedence import leaving, losses


def reporting_losses(layers: Sequence[States]) -> Rules:
    """It reports whenever more becomes known, since a fault may end the tick at any point."""
    reporters = {at: _define_report(it) for at, it in enumerate(layers) if not it.layer.chart}

    def extended(mark: Mark) -> Block:
        kind, layer = mark.site.kind, mark.site.layer
        if layer not in reporters or kind not in (
            "layer",
            "began",
            "completed",
            "turned",
            "chosen",
        ):
            return [mark]
        states, report = layers[layer], reporters[layer]
        has_updated = states.table.kind == "tree" and kind in ("completed", "turned", "chosen")
        turned = TURNED if states.can_turn else -1
        completion = (DONE, RESULT, turned) if has_updated else (-1, 0, -1)
        if kind == "chosen":
            return [If(FIRED >= 0, [Do(report(LEAF, FIRED, *completion)), *_rivals(states)])]
        return [mark, If(LEAF >= 0, [Do(report(LEAF, -1, *completion))])]

    return {Mark: extended}


def _define_report(states: States) -> Routine:
    table, known = states.table, [LEAF, FIRED, DONE, RESULT, TURNED]
    delays = ((t.index, delay_of(states, t)) for t in table.transitions if t.on_results)
    cells = Pack([Pack([index, cell]) for index, cell in delays if cell])
    found = ir.Call(ir.Const(losses, "losses"), [ir.Const(table, "LAYER"), *known, cells], None)
    body = [states.root.mark("losses", ir.call(tuple, found))]
    return states.lowering.define(f"losses_{table.index}", known, body)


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
