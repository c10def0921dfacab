"""Makes the first phase's own loop quick. A small population spends its whole tick there."""

from collections.abc import Sequence

from tickwise.backends.cpython.unpacking import unpacking
from tickwise.codegen import ir
from tickwise.codegen.lowering.loops import RANGE
from tickwise.codegen.names import INDEX
from tickwise.codegen.phases import FIRST_PHASE
from tickwise.codegen.views import View

# Below this, two whole numbers that differ never have a quotient that rounds to 1.
_EXACT = 1 << 53


def with_quick_loop(functions: Sequence[ir.Function], row: View) -> list[ir.Function]:
    """It must come after merging."""
    by_name = {function.name: function for function in functions}
    start, stop = RANGE
    # Making a range would take as long as a simple row does.
    count = [
        ir.If(ir.Unary("not", start < stop), [ir.Break()]),
        ir.Assign(INDEX, start),
        ir.Assign(start, 1, "+"),
    ]

    def quick(node: ir.Statement) -> ir.Statement:
        if not isinstance(node, ir.For) or node.counter is not INDEX:
            return node
        take_row, *body = node.body
        return ir.Loop([*count, take_row, *unpacking(body, row, by_name)])

    return [
        ir.Function(f.name, f.parameters, [*map(quick, f.body)]) if f.name == FIRST_PHASE else f
        for f in functions
    ]


def without_division(test: ir.Binary) -> ir.Expr:
    """`progress >= 1` only asks whether a state's time has reached its duration."""
    match test:
        case ir.Binary(
            ">=",
            ir.Select(
                ir.Binary("<", time, ir.Const(int(length)) as end), ir.Binary("/") as part, 1.0
            ),
            1.0 | ir.Const(1.0),
        ) if part.left is time and part.right is end and 0 < length < _EXACT:
            return ir.Binary(">=", time, end)
    return test
