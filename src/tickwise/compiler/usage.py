"""What a piece of a graph reads, writes and asks for, so that only that is paid for."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from tickwise.catalog.specs import BlockSpec, Callback, Need, Requirement, SpawnCall
from tickwise.compiler import terms
from tickwise.compiler.tables import LayerTable, StateRow, TransitionRow
from tickwise.compiler.terms import Term, Use
from tickwise.compiler.variables import ROLES
from tickwise.compiler.walk import Part, actions_of, bindings, bound_durations, descend


@dataclass
class Usage:
    """The callbacks and the terms, at any depth, of some part of a graph."""

    callbacks: list[Callback] = field(default_factory=list)
    terms: list[Term] = field(default_factory=list)

    def add_terms(self, added: Iterable[Part]) -> "Usage":
        for part in descend(*added):
            if isinstance(part, Use):
                self.callbacks += part.logic.callbacks
            else:
                self.terms.append(part)
        return self

    def add_uses(self, uses: Iterable[Use], roles: tuple[str, ...] = ()) -> "Usage":
        """With `roles`, only those callbacks count."""
        for use in uses:
            self.callbacks += [c for c in use.logic.callbacks if not roles or c.role in roles]
            self.add_terms(bindings(use))
        return self

    def add_state(self, state: StateRow) -> "Usage":
        return self.add_terms(actions_of(state))

    def add_transition(self, transition: TransitionRow) -> "Usage":
        return self.add_terms((transition.condition, *transition.do))

    def add_layer(self, layer: LayerTable) -> "Usage":
        self.add_uses(layer.evaluators).add_terms((*layer.on_update, *bound_durations(layer)))
        for state in layer.states:
            self.add_state(state).add_terms((state.require, state.score))
        for transition in layer.transitions:
            if transition.enabled:
                self.add_transition(transition)
        return self

    def takes(self, *needs: Need) -> list[Requirement]:
        return [r for callback in self.callbacks for r in callback.requirements if r.need in needs]

    def blocks(self, need: Need) -> list[BlockSpec]:
        return list(dict.fromkeys(wanted.block for wanted in self.takes(need) if wanted.block))

    @property
    def mentioned(self) -> set[str]:
        """The variables that it can read."""
        taken = _field_names(self.takes(*ROLES))
        return taken | {term.name for term in self.terms if isinstance(term, terms.Read)}

    @property
    def produced(self) -> set[str]:
        """The context fields that it can write."""
        taken = _field_names(wanted for wanted in self.takes(Need.CONTEXT) if wanted.writes)
        return taken | {term.name for term in self.terms if isinstance(term, terms.SetField)}

    @property
    def raised(self) -> set[str]:
        taken = _field_names(wanted for wanted in self.takes(Need.SIGNALS) if wanted.writes)
        return taken | {term.name for term in self.terms if isinstance(term, terms.RaiseSignal)}

    @property
    def operations(self) -> list[BlockSpec]:
        stated = [term.operation for term in self.terms if isinstance(term, terms.SetOperation)]
        return list(dict.fromkeys(self.blocks(Need.OPERATION) + stated))

    @property
    def shared(self) -> list[BlockSpec]:
        named = (term.block for term in self.terms if isinstance(term, terms.BlockField))
        stated = [block for block in named if block.kind is Need.SHARED]
        return list(dict.fromkeys(self.blocks(Need.SHARED) + stated))

    @property
    def others(self) -> dict[BlockSpec, bool]:
        """The blocks that it reads of other actors, and whether it searches each by position."""
        seen = dict.fromkeys(self.blocks(Need.OTHERS), False)
        for term in self.terms:
            if isinstance(term, terms.Alive | terms.OtherField):
                seen[terms.ANY_ACTOR if isinstance(term, terms.Alive) else term.block] = False
        searching = Usage([callback for callback in self.callbacks if callback.searches])
        return seen | {block: bool(block.position) for block in searching.blocks(Need.OTHERS)}

    @property
    def draws(self) -> bool:
        """Whether it uses the actor's random stream."""
        return bool(self.takes(Need.RANDOM)) or any(isinstance(t, terms.Draw) for t in self.terms)

    @property
    def emitted(self) -> list[BlockSpec]:
        built = [event for callback in self.callbacks for event in callback.emits]
        stated = [term.event for term in self.terms if isinstance(term, terms.Emit)]
        return list(dict.fromkeys(built + stated))

    @property
    def spawns(self) -> list[SpawnCall]:
        called = [call for callback in self.callbacks for call in callback.spawns]
        spawns = (term for term in self.terms if isinstance(term, terms.Spawn))
        return list(dict.fromkeys(called + [SpawnCall(t.population, t.keywords) for t in spawns]))

    @property
    def despawns(self) -> bool:
        stated = any(isinstance(term, terms.Despawn) for term in self.terms)
        return stated or any(callback.despawns for callback in self.callbacks)

    @property
    def posts(self) -> bool:
        """Whether it can put anything in the outbox."""
        return bool(self.emitted or self.spawns or self.despawns)

    @property
    def reads_clock(self) -> bool:
        """Whether it needs its state's `seconds` or `progress`."""
        is_timed = any(c.reads_seconds and c.takes(Need.TICK) for c in self.callbacks)
        return (
            is_timed
            or bool(self.takes(Need.TIME))
            or any(isinstance(term, terms.Clock) and term.name != "dt" for term in self.terms)
        )


def _field_names(requirements: Iterable[Requirement]) -> set[str]:
    return {field.name for wanted in requirements if wanted.block for field in wanted.block.fields}
