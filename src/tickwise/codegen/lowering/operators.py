"""What follows the layers: numbering one-shots, settling claims, operators and derived fields."""

from collections.abc import Mapping

from tickwise.catalog.specs import BlockSpec, Need
from tickwise.codegen.ir import (
    Assign,
    Block,
    Do,
    If,
    Instruction,
    conjunction,
    disjunction,
)
from tickwise.codegen.lowering.context import Lowering, Scope, in_row, in_work
from tickwise.codegen.lowering.expressions import Expressions
from tickwise.codegen.lowering.statements import invoke
from tickwise.compiler.usage import Usage
from tickwise.layout.cells import Cell


class Operators:
    """`instances` holds, by place in the list, the objects of operators that are not fused."""

    def __init__(self, lowering: Lowering, instances: Mapping[int, object]) -> None:
        self._lowering = lowering
        self._uses = lowering.layout.operators
        self._instances = instances

    def close_frame(self) -> Block:
        """Number the one-shots, and make the bools of loose operations real bools."""
        block: list[Instruction] = []
        for operation in self._lowering.frame.loose:
            view = self._lowering.workspace.operation(operation, True)
            flags = (f"{view}.{field.name}" for field in operation.fields if field.type.is_bool)
            block += [Assign(flag, f"True if {flag} else False") for flag in flags]
        for operation, counter in self._lowering.layout.sequences.items():
            shown = in_work(self._lowering.frame.sequences[operation])
            number = [Assign(in_row(counter), "1", "+="), Assign(shown, in_row(counter))]
            block.append(If(self._written(operation), number))
        return block

    def settle_claims(self) -> Block:
        """Best first, an operator wins if it wants to run and no winner holds one of its claims."""
        won = self._lowering.frame.won
        order = sorted(won, key=lambda number: -self._uses[number].logic.priority)
        block = []
        for place, number in enumerate(order):
            claims = set(self._uses[number].logic.claims)
            rivals = [n for n in order[:place] if claims.intersection(self._uses[n].logic.claims)]
            tests = [*(f"not {in_work(won[rival])}" for rival in rivals), self._wants(number)]
            block.append(Assign(in_work(won[number]), conjunction(tests)))
        return block

    def run(self, number: int) -> Block:
        call = invoke(
            self._lowering, Scope(), self._uses[number], "update", given=self._self(number)
        )
        won = self._lowering.frame.won.get(number)
        return [If(in_work(won), call)] if won else call

    def derive(self) -> Block:
        block: list[Instruction] = []
        for use in self._lowering.layout.tables.derived:
            block += invoke(self._lowering, Scope(), use, "update")
        return block

    def define_hooks(self, opening: Block) -> None:
        """`check_N(row, work, i)` and `restore_N(row, work, i)`, for operators that have them."""
        for number, use in enumerate(self._uses):
            for role in ("check", "restore"):
                if not use.logic.batch and use.logic.callback(role):
                    body = [*opening, Do(f"return {self._call(number, role)}")]
                    self._lowering.define(f"{role}_{number}", "row, work, i", body)

    def _wants(self, number: int) -> str:
        use = self._uses[number]
        if use.logic.callback("wants"):
            return f"bool({self._call(number, 'wants')})"
        operations = Usage().add_uses([use], ("update",)).blocks(Need.OPERATION)
        return disjunction([self._written(operation) for operation in operations] or ["True"])

    def _call(self, number: int, role: str) -> str:
        use = self._uses[number]
        callback = use.logic.callback(role)
        assert callback
        return Expressions(self._lowering, Scope()).call(use, callback, given=self._self(number))

    def _self(self, number: int) -> dict[str, str]:
        if number not in self._instances:
            return {}
        instance = self._instances[number]
        return {"self": self._lowering.symbols.constant(number, f"OPERATOR_{number}", instance)}

    def _written(self, operation: BlockSpec) -> str:
        ranks = self._lowering.frame.ranks[operation].values()
        return disjunction([self._has_rank(rank) for rank in ranks])

    def _has_rank(self, rank: Cell) -> str:
        lowering, size = self._lowering, rank.end - rank.offset
        if not rank.type.length:
            return f"{in_work(rank)} > 0"
        if lowering.native:
            return f"any_written({in_work(rank)})"
        # A bytearray compares itself with a view of bytes in one step.
        zeros = lowering.symbols.constant((bytearray, size), "ZEROS", bytearray(size))
        return f"{zeros} != {lowering.workspace.bytes_of(rank)}"
