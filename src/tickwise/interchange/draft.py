"""The chart that a reader fills, in which states are known by identity until all have names."""

from tickwise.asset.model import Layer, Mark, State, Transition
from tickwise.asset.names import ROOT, StateIndex
from tickwise.interchange.naming import spelt, unused

LAYER = "main"


class Draft:
    """`root` is the foreign chart's own state, and already holds all the others.

    A layer has no statements, history or regions of its own. With `keeps_root`, the root therefore
    becomes a state. Its final children then stand beside it, so that they still end the layer.
    """

    def __init__(self, root: State, keeps_root: bool) -> None:
        self.root = root
        self.keeps_root = keeps_root or root.parallel or any(it.history for it in root.states)
        self.finals = [state for state in root.states if state.final and not root.parallel]
        self.layer = Layer(LAYER, kind="chart", states=root.states, marks=root.marks)
        if self.keeps_root:
            root.name = unused(root.name, {state.name for state in StateIndex(root).states})
            root.states = [state for state in root.states if root.parallel or not state.final]
            self.layer.states = [root, *self.finals]
        self.index = StateIndex(self.layer)
        self._numbers = {id(state): number for number, state in enumerate(self.index.states)}

    def number(self, state: State) -> int:
        return self._numbers.get(id(state), ROOT)

    def name(self, state: State) -> str:
        return self.index.shortest(self.number(state))

    def in_state(self, state: State) -> str:
        if state is self.root or state.history:
            return "true" if state is self.root else "false"
        return f"in_state({spelt(self.name(state))})"

    def is_inside(self, state: State, above: State) -> bool:
        return state is not above and self.number(state) in self.index.subtree(self.number(above))

    def set_initials(self, holder: State, states: list[State]) -> None:
        parent = self.number(holder)
        parent = self.index.parents[parent] if holder.history else parent
        names = [
            state.name if self.index.parents[self.number(state)] == parent else self.name(state)
            for state in states
        ]
        if holder is self.root and not (self.keeps_root and self.is_inside(states[0], holder)):
            self.layer.initial, *self.layer.other_initials = names
            if self.keeps_root:
                states[0].on_enter[:0] = [*holder.on_enter, *holder.on_initial]
                holder.on_initial = []
        else:
            holder.initial, *holder.other_initials = names

    def transition(
        self, source: State, targets: list[State], at: Mark, *, internal: bool = False
    ) -> Transition:
        """`internal` counts only if all the targets are inside the source."""
        if source is self.root and not self.keeps_root:
            # Not "any", which is passed over while its targets are active.
            sources, internal = [it for it in source.states if not it.final], False
        else:
            sources = [source]
        first, *others = [*map(self.name, targets)] or [""]
        transition = Transition([*map(self.name, sources)], first, other_targets=others)
        transition.marks[()] = at
        inside = all(self.is_inside(target, source) for target in targets)
        transition.internal = internal and inside and bool(targets)
        return transition

    def add(self, *transitions: Transition) -> None:
        self.layer.transitions += (each for each in transitions if each.sources)

    def finished(self) -> Layer:
        for final in self.finals:
            # Both formats exit the state that ends them at once, where a layer stays in it.
            final.on_enter, final.on_exit = [*final.on_enter, *final.on_exit], []
        return self.layer
