"""Splits a tick wherever an operator needs to run outside the fused step."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

from tickwise.layout.row import Layout

# An operator is its place in the list.
Part: TypeAlias = Literal["layers", "claims", "closing"] | int


FIRST_PHASE = "phase_0"


@dataclass(frozen=True)
class Phase:
    """One pass over the rows. Only a fused phase runs natively; a batch phase has no code."""

    number: int
    kind: Literal["fused", "python", "batch"]
    parts: tuple[Part, ...]

    @property
    def function(self) -> str:
        return f"phase_{self.number}"


def plan_phases(layout: Layout) -> tuple[Phase, ...]:
    """The first and last phases are fused, and are one and the same if every operator is."""
    logics = [use.logic for use in layout.operators]
    phases = [Phase(0, "fused", ("layers",))]

    def add(part: Part, kind: Literal["fused", "python", "batch"]) -> None:
        if kind == phases[-1].kind == "fused":
            phases[-1] = Phase(phases[-1].number, kind, (*phases[-1].parts, part))
        else:
            phases.append(Phase(len(phases), kind, (part,)))

    if claimants := [logic for logic in logics if logic.claims]:
        in_python = any(logic.callback("wants") and not logic.is_fused for logic in claimants)
        add("claims", "python" if in_python else "fused")
    for number, logic in enumerate(logics):
        add(number, "fused" if logic.shares_pass else "batch" if logic.batch else "python")
    add("closing", "fused")
    return tuple(phases)
