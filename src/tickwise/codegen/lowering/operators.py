"""What follows the layers: numbering one-shots, settling claims, operators and derived fields."""

from collections.abc import Mapping
from itertools import chain

from tickwise.catalog.floats import stores_only_floats
from tickwise.catalog.specs import BlockSpec, Need
from tickwise.codegen import ir
from tickwise.codegen.ir import Assign, Block, Expr, If, Operand, Unary
from tickwise.codegen.lowering.context import Lowering, Scope
from tickwise.codegen.lowering.expressions import Expressions, Given
from tickwise.codegen.lowering.precompiled import call_operator
from tickwise.codegen.lowering.statements import invoke
from tickwise.codegen.lowering.workspace import in_row
from tickwise.compiler.usage import Usage
from tickwise.data.fields import BOOL


class Operators:
    """`instances` holds, by place in the list, the objects of operators that are not fused."""

    def __init__(self, lowering: Lowering, instances: Mapping[int, object]) -> None:
        self._lowering = lowering
        self._uses = lowering.layout.operators
        self._instances = instances
        self._at = lowering.workspace.at
        self._won = {number: self._at(cell) for number, cell in lowering.frame.won.items()}

    def close_frame(self) -> Block:
        """Number the one-shots, and give what loose operations hold its field's type."""
        block: list[ir.Statement] = []
        layers = self._lowering.layout.tables.layers
        uses = (each.uses for layer in layers for each in layer.states)
        logics = {use.logic for use in chain(*uses, *(layer.evaluators for layer in layers))}
        writers = [logic for logic in logics if logic.takes(Need.OPERATION)]
        for operation in self._lowering.frame.loose:
            view = self._lowering.workspace.operation(operation, True)
            for field in operation.fields:
                given = view.member(field.name)
                if field.type.is_bool:
                    block.append(Assign(given, ir.Select(given, True, False)))
                elif not all(stores_only_floats(logic, field.name) for logic in writers):
                    block.append(Assign(given, ir.call(float, given, returns=field.type)))
        for operation, counter in self._lowering.layout.sequences.items():
            shown = self._at(self._lowering.frame.sequences[operation])
            number = [Assign(in_row(counter), 1, "+"), Assign(shown, in_row(counter))]
            block.append(If(self._written(operation), number))
        return block

    def settle_claims(self) -> Block:
        """Best first, an operator wins if it wants to run and no winner holds one of its claims."""
        order = sorted(self._won, key=lambda number: -self._uses[number].logic.priority)
        block = []
        for place, number in enumerate(order):
            claims = set(self._uses[number].logic.claims)
            rivals = [n for n in order[:place] if claims.intersection(self._uses[n].logic.claims)]
            lost = (Unary("not", self._won[rival]) for rival in rivals)
            block.append(Assign(self._won[number], ir.all_of(*lost, self._wants(number))))
        return block

    def run(self, number: int, is_native: bool) -> Block:
        use = self._uses[number]
        if is_native and use.logic.precompiled:
            run = call_operator(self._lowering, number)
        else:
            run = invoke(self._lowering, Scope(), use, "update", "", self._self(number))
        return [If(self._won[number], run)] if number in self._won else run

    def derive(self) -> Block:
        derived = self._lowering.layout.tables.derived
        return [step for use in derived for step in invoke(self._lowering, Scope(), use, "update")]

    def call(self, number: int, role: str) -> Expr:
        expressions = Expressions(self._lowering, Scope())
        return expressions.call(self._uses[number], role, given=self._self(number))

    def _wants(self, number: int) -> Operand:
        use = self._uses[number]
        if use.logic.callback("wants"):
            return ir.call(bool, self.call(number, "wants"), returns=BOOL)
        operations = Usage().add_uses([use], ("update",)).blocks(Need.OPERATION)
        return ir.any_of(*map(self._written, operations)) if operations else True

    def _self(self, number: int) -> Given:
        if number not in self._instances:
            return {}
        return {"self": ir.Const(self._instances[number], f"OPERATOR_{number}")}

    def _written(self, operation: BlockSpec) -> Operand:
        ranks, at = self._lowering.frame.ranks[operation].values(), self._at
        return ir.any_of(*(Unary("any", at(r)) if r.type.length else at(r) > 0 for r in ranks))
