"""The parts of a controller: parameters, and layers of states and transitions."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from tickwise.animation.motions import Mix
from tickwise.animation.protocol import ParameterKind

INTERRUPTIONS = ("none", "current", "next", "current_then_next", "next_then_current")


def key_of(*names: object) -> int:
    """A number for a name, by which saves know it. It is never 0, and a float holds it exactly."""
    digest = hashlib.blake2b(ascii(names).encode(), digest_size=6).digest()
    return int.from_bytes(digest, "big") + 1


class Parameter(NamedTuple):
    name: str
    kind: ParameterKind
    default: float


class Test(NamedTuple):
    """One comparison of a parameter with a constant."""

    parameter: int
    compare: Callable[[float, float], bool]
    operand: float
    is_trigger: bool = False


@dataclass(slots=True, eq=False)
class Transition:
    """A `target` of None is the exit of the machine that holds the source."""

    key: int
    target: "Node | None"
    # One of these must hold, in all its tests.
    alternatives: tuple[tuple[Test, ...], ...] = ((),)
    when: str = ""
    from_any: bool = False
    exit_time: float | None = None
    # In flicks, and as a share of the source's length. At most one is not 0.
    fade: int = 0
    fade_share: float = 0.0
    offset: float = 0.0
    interrupt: str = "none"
    ordered: bool = True
    to_self: bool = False


@dataclass(slots=True, eq=False)
class Machine:
    """A layer's root, or a sub-machine. `transitions` are tried when a state takes its exit."""

    path: str
    parent: "Machine | None" = field(default=None, repr=False)
    children: list["Node"] = field(default_factory=list, repr=False)
    initial: "Node | None" = field(default=None, repr=False)
    entry: list[Transition] = field(default_factory=list, repr=False)
    transitions: list[Transition] = field(default_factory=list, repr=False)


@dataclass(slots=True, eq=False)
class State:
    path: str
    # A float, as a snapshot holds it.
    key: float
    parent: Machine = field(repr=False)
    mix: Mix = field(repr=False)
    # Never negative: a state that plays backwards has a reversed mix.
    speed: float = 1.0
    speed_parameter: int | None = None
    time_parameter: int | None = None
    transitions: list[Transition] = field(default_factory=list, repr=False)


Node: TypeAlias = State | Machine


@dataclass(slots=True, eq=False)
class Layer:
    """A layer with a `source` runs that layer's machine and shows its own `motions`."""

    name: str
    root: Machine = field(repr=False)
    states: dict[str, State] = field(default_factory=dict, repr=False)
    any_state: list[Transition] = field(default_factory=list, repr=False)
    weight: float = 1.0
    weight_parameter: int | None = None
    additive: bool = False
    mask: Mapping[str, float] | None = None
    source: str | None = None
    motions: dict[str, Mix] = field(default_factory=dict, repr=False)
