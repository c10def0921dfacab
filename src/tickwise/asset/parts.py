"""A graph as linked parts. References point at parts, so edits need not think of names or ids."""

from collections.abc import Container, Iterator
from dataclasses import dataclass, field
from typing import Any, Literal

from tickwise.asset import reader
from tickwise.asset.identity import Kind
from tickwise.asset.model import Layer, State, Transition
from tickwise.asset.names import POP, STAY, StateIndex
from tickwise.asset.nodes import MAX_DEPTH
from tickwise.asset.tree import Map, put, to_python

FORMATS = {
    "graph": reader.GRAPH,
    "layer": reader.LAYER,
    "subtree": reader.SUBTREE,
    "state": reader.STATE,
    "transition": reader.TRANSITION,
}


@dataclass(eq=False)
class Link:
    """An end of a transition. With no `state` it is a word, or a name that fits no one state."""

    text: str
    kind: Literal["state", "group", "word"]
    state: "Part | None" = None
    # In `Link.Inner`, the rest of the name, which lies in the tree that `state` mounts.
    inner: "Link | None" = None

    @property
    def written(self) -> str:
        return f"{self.text}.{self.inner.written}" if self.inner else self.text

    def touches(self, parts: Container["Part"]) -> bool:
        return self.state in parts or bool(self.inner and self.inner.touches(parts))


@dataclass(eq=False, repr=False)
class Part:
    """The graph, a layer, a subtree, a state or a transition. `data` is its mapping in the tree.

    `id` is the id that it must keep; a new part has none until the draft is written back.
    """

    kind: Kind
    name: str
    data: Map
    parent: "Part | None" = None
    id: str = ""
    children: list["Part"] = field(default_factory=list)
    # The child to begin in. None leaves the key `initial` as it is.
    initial: "Part | None" = None
    # What a chart's `initial` names, unless that is one child. `initial` then holds the first.
    starts: list[Link] = field(default_factory=list)
    # The state behind each `done.state.X` in a chart's `on` or `defer`.
    completions: dict[str, Link] = field(default_factory=dict)
    transitions: list["Part"] = field(default_factory=list)
    sources: list[Link] = field(default_factory=list)
    target: Link = field(default_factory=lambda: Link("", "word"))
    # In a chart's `to: [A, B]`, all but the first.
    other_targets: list[Link] = field(default_factory=list)
    # Its value in `layout`.
    position: Any = None
    # Its name when the draft was opened.
    old_name: str = ""

    @property
    def layer(self) -> "Part":
        """The layer or subtree that it is, or is in."""
        part = self
        while part.kind in ("state", "transition") and part.parent:
            part = part.parent
        return part

    @property
    def is_tree(self) -> bool:
        layer = self.layer
        return layer.kind == "subtree" or layer.data.get("kind") == "tree"

    @property
    def is_chart(self) -> bool:
        return bool(self.layer.data.get("kind") == "chart")

    @property
    def is_history(self) -> bool:
        return bool(self.data.get("history"))

    @property
    def is_parallel(self) -> bool:
        return bool(to_python(self.data.get("parallel")))

    @property
    def path(self) -> str:
        nested = self.parent and self.parent.kind == "state"
        return f"{self.parent.path}.{self.name}" if self.parent and nested else str(self.name)

    @property
    def siblings(self) -> list["Part"]:
        """The list that holds it. A graph's layers and subtrees share one."""
        assert self.parent
        return self.parent.transitions if self.kind == "transition" else self.parent.children

    @property
    def targets(self) -> list[Link]:
        """Where there is no `to`, one empty word."""
        return [self.target, *self.other_targets]

    @targets.setter
    def targets(self, links: list[Link]) -> None:
        self.target, *self.other_targets = links or [Link("", "word")]

    @property
    def links(self) -> list[Link]:
        return [*self.sources, *self.targets]

    @property
    def target_names(self) -> list[str]:
        return [link.written or (STAY if self.is_chart else POP) for link in self.targets]

    def below(self) -> Iterator["Part"]:
        """Its descendants, parents first."""
        for child in self.children:
            yield child
            if child.children:
                yield from child.below()

    def put(self, key: str, value: Any) -> None:
        put(self.data, key, value, FORMATS[self.kind].keys)

    def __str__(self) -> str:
        if self.kind == "transition":
            ends = ", ".join(link.written for link in self.sources)
            return f"transition {ends} -> {', '.join(self.target_names)}"
        return f'{self.kind} "{self.path}"'


class Names:
    """A layer's states as they are now, in the form that naming and identity work on."""

    def __init__(self, layer: Part) -> None:
        self.layer = layer
        self.parts = list(layer.below())
        self.numbers = {part: number for number, part in enumerate(self.parts)}
        self.index = StateIndex(Layer(layer.name, states=[_model(top) for top in layer.children]))

    def link(self, text: str) -> Link:
        kind, matches = self.index.resolve(text)
        if not matches and (reaching := self._link_into_mount(text)):
            return reaching
        return Link(text, kind, self.parts[matches[0]] if len(matches) == 1 else None)

    def _link_into_mount(self, text: str) -> Link | None:
        steps = text.split(".")
        for cut in range(1, len(steps) if len(steps) < MAX_DEPTH else 0):
            head, rest = ".".join(steps[:cut]), ".".join(steps[cut:])
            holders = [self.parts[number] for number in self.index.find(head)]
            if len(holders) == 1 and (mounted := holders[0].data.get("link")):
                trees = (
                    t for t in self.layer.siblings if t.kind == "subtree" and t.name == mounted
                )
                tree = next(trees, None)
                inner = Names(tree).link(rest) if tree else Link(rest, "state")
                return Link(head, "state", holders[0], inner)
        return None


def written_id(part: Part) -> str | None:
    written = part.data.get("id")
    return str(written) if written else None


def transition_model(part: Part) -> Transition:
    sources, others = ([it.written for it in side] for side in (part.sources, part.other_targets))
    return Transition(sources, part.target.written, written_id(part), other_targets=others)


def _model(part: Part) -> State:
    return State(part.name, written_id(part), states=[_model(child) for child in part.children])
