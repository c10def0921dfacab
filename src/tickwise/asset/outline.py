"""A read-only view of a document's structure, with ids. A draft that does not compile has one."""

from dataclasses import dataclass
from typing import Literal

from tickwise.asset.layout import position_of
from tickwise.asset.parts import Link, Part


@dataclass(frozen=True, slots=True)
class End:
    """An end as written. `state` is None for a word, and for a name that fits no one state."""

    text: str
    kind: Literal["state", "group", "word"]
    state: str | None


@dataclass(frozen=True, slots=True)
class TransitionInfo:
    """`target` is the first of `targets`, or an empty word if there is none."""

    id: str
    sources: tuple[End, ...]
    target: End
    targets: tuple[End, ...] = ()


@dataclass(frozen=True, slots=True)
class StateInfo:
    """`parent` is None for a top state. `starts` has what a chart's `initial` names, unless that
    is one child.
    """

    id: str
    name: str
    path: str
    parent: str | None
    children: tuple[str, ...]
    initial: str | None
    position: tuple[float, ...] | None
    starts: tuple[End, ...] = ()


@dataclass(frozen=True, slots=True)
class LayerInfo:
    """A layer or a subtree. `states` has every state, parents before their children."""

    id: str
    name: str
    kind: Literal["machine", "tree", "chart"]
    subtree: bool
    initial: str | None
    states: tuple[StateInfo, ...]
    transitions: tuple[TransitionInfo, ...]
    starts: tuple[End, ...] = ()


def describe(layer: Part) -> LayerInfo:
    return LayerInfo(
        layer.id,
        str(layer.name),
        "tree" if layer.is_tree else "chart" if layer.is_chart else "machine",
        layer.kind == "subtree",
        _id(layer.initial),
        tuple(map(_state, layer.below())),
        tuple(map(_transition, layer.transitions)),
        tuple(map(_end, layer.starts)),
    )


def _transition(part: Part) -> TransitionInfo:
    targets = tuple(_end(link) for link in part.targets if link.written)
    return TransitionInfo(part.id, tuple(map(_end, part.sources)), _end(part.target), targets)


def _state(part: Part) -> StateInfo:
    parent = None if part.parent is part.layer else _id(part.parent)
    children = tuple(child.id for child in part.children)
    return StateInfo(
        part.id,
        str(part.name),
        part.path,
        parent,
        children,
        _id(part.initial),
        position_of(part),
        tuple(map(_end, part.starts)),
    )


def _end(link: Link) -> End:
    return End(link.written, link.kind, _id(link.state))


def _id(part: Part | None) -> str | None:
    return part.id if part else None
