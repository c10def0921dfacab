"""The states and tags that an expression can name."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tickwise.asset.names import find_mentioned
from tickwise.compiler.tables import ROOT, LayerTable


class NamedState(NamedTuple):
    path: str
    parent: int
    tags: Sequence[str]


class StateRef(NamedTuple):
    """A state, or with ROOT a whole layer."""

    layer: int
    state: int = ROOT


class StateNames:
    """Layers are numbered as they are added, and their states as in their tables."""

    def __init__(self) -> None:
        self.layers: dict[str, StateRef] = {}
        self.states: list[Sequence[NamedState]] = []
        # By the id of a layer or a subtree.
        self.numbers: dict[str, int] = {}
        # The layers in which an expression has `seconds(Group)`.
        self.timed: set[int] = set()
        self._by_name: dict[tuple[int, str], list[int]] = {}
        self._by_tag: dict[str, list[StateRef]] = {}

    @classmethod
    def of(cls, tables: Iterable[LayerTable]) -> "StateNames":
        names = cls()
        for table in tables:
            states = [NamedState(s.path, s.parent, s.tags) for s in table.states]
            names.add(table.id, table.name, states)
        return names

    def add(self, identity: str, name: str | None, states: Sequence[NamedState]) -> None:
        """A subtree that is checked on its own has no name, since nothing else can see it."""
        number = self.numbers[identity] = len(self.states)
        self.states.append(states)
        for index, state in enumerate(states):
            self._by_name.setdefault((number, state.path.rpartition(".")[2]), []).append(index)
            for tag in state.tags:
                self._by_tag.setdefault(tag, []).append(StateRef(number, index))
        if name is not None:
            self.layers[name] = StateRef(number)

    def find(self, name: str, home: StateRef | None) -> Sequence[StateRef]:
        """`home` is the layer in which the name stands, with the link state of its subtree."""
        near = dict.fromkeys([home, StateRef(home.layer)] if home else [])
        return find_mentioned(name, near, self.layers, self._inside)

    def tagged(self, tag: str, home: StateRef | None) -> list[StateRef]:
        layers = self._seen_from(home)
        return [ref for ref in self._by_tag.get(tag, ()) if ref.layer in layers]

    def visible(self, home: StateRef | None) -> list[tuple[StateRef, NamedState]]:
        layers = sorted(self._seen_from(home))
        return [(StateRef(n, at), s) for n in layers for at, s in enumerate(self.states[n])]

    def span(self, ref: StateRef) -> range:
        """The indexes of a state and all below it."""
        states, stop = self.states[ref.layer], ref.state + 1
        while stop < len(states) and states[stop].parent >= ref.state:
            stop += 1
        return range(ref.state, stop)

    def full_name(self, ref: StateRef) -> str:
        layer = [name for name, each in self.layers.items() if each.layer == ref.layer]
        return ".".join([*layer, self.states[ref.layer][ref.state].path])

    def _seen_from(self, home: StateRef | None) -> set[int]:
        return {ref.layer for ref in (*self.layers.values(), home) if ref}

    def _inside(self, holder: StateRef, name: str) -> list[StateRef]:
        states = self.states[holder.layer]
        prefix = "" if holder.state == ROOT else f"{states[holder.state].path}."
        alike = self._by_name.get((holder.layer, name.rpartition(".")[2]), ())
        below = [at for at in alike if states[at].path.startswith(prefix)]
        found = [at for at in below if states[at].path == prefix + name]
        found = found or [at for at in below if states[at].path.endswith(f".{name}")]
        return [StateRef(holder.layer, at) for at in found]
