"""A controller as the rules read it: records of numbers, which either engine can hold.

States, clips and transitions go by the keys of their names, as they do in a row.
"""

from dataclasses import dataclass
from typing import TypeAlias

from tickwise.animation.motions import Point

# The target of a transition that leaves the machine that holds its source.
EXIT = -1
# In a set of changes: that anything may have changed. Each other bit stands for some parameters.
UNKNOWN = 1
EVERYTHING = -1
LINE, SIMPLE_DIRECTIONAL, FREEFORM_DIRECTIONAL, FREEFORM_CARTESIAN, DIRECT = range(5)


def bit_of(parameter: int) -> int:
    """Parameters may share a bit, so that a set of them fits a word."""
    return 2 << parameter % 62


@dataclass(slots=True, eq=False)
class TestRow:
    """It holds if `low <= value <= high` is as `is_inside` says."""

    parameter: int
    low: float
    high: float
    is_inside: bool
    is_trigger: bool


@dataclass(slots=True, eq=False)
class TransitionRow:
    key: float = 0.0
    # A layer's machines are numbered on from its states.
    target: int = EXIT
    alternatives: tuple[tuple[TestRow, ...], ...] = ()
    has_condition: bool = False
    from_any: bool = False
    to_self: bool = False
    is_timed: bool = False
    exit_time: float = 0.0
    fade: float = 0.0
    fade_share: float = 0.0
    offset: float = 0.0
    ordered: bool = True
    # Whose transitions may interrupt it, in order: True is the state that fades in.
    sides: tuple[bool, ...] = ()


Transitions: TypeAlias = tuple[TransitionRow, ...]


@dataclass(slots=True, eq=False)
class MarkerRow:
    at: float
    repeats: bool
    # Its place in the outline.
    number: int
    name: str


@dataclass(slots=True, eq=False)
class TreeRow:
    kind: int
    size: int
    inputs: tuple[int, ...]
    thresholds: tuple[float, ...]
    points: tuple[Point, ...]
    normalize: bool


@dataclass(slots=True, eq=False)
class LeafRow:
    """A clip as one state plays it. `clip` is 0 if it shows nothing."""

    clip: float
    length: float
    loop: bool
    reverse: bool
    offset: float
    markers: tuple[MarkerRow, ...]
    # Among the children of all the mix's trees: those that lead to it, innermost first.
    branches: tuple[int, ...]


@dataclass(slots=True, eq=False)
class MixRow:
    leaves: tuple[LeafRow, ...] = ()
    trees: tuple[TreeRow, ...] = ()
    # Whether it is one 1d tree of clips.
    is_line: bool = False


@dataclass(slots=True, eq=False)
class StateRow:
    """A parameter of -1 is none."""

    path: str
    number: int
    key: float
    parent: int
    mix: MixRow
    loop: bool
    speed: float
    speed_parameter: int
    time_parameter: int
    transitions: Transitions
    # The layer's any-state transitions and then its own, and those of them with an exit time.
    choices: Transitions
    timed: Transitions
    # The parameters that bear on leaving it, and on its pace.
    watches: int
    paced_by: int
    # Whether any parameter sets its pace or its time.
    is_steered: bool


@dataclass(slots=True, eq=False)
class MachineRow:
    """`transitions` are tried when a state takes its exit. The root's parent is EXIT."""

    parent: int
    initial: int
    entry: Transitions
    transitions: Transitions


@dataclass(slots=True, eq=False)
class LayerRow:
    number: int
    weight: float
    # A layer that runs another's machine reports nothing.
    is_silent: bool
    states: tuple[StateRow, ...]
    machines: tuple[MachineRow, ...]
    any_state: Transitions
    has_timed_any_state: bool
    # What it shows for each state.
    mixes: tuple[MixRow, ...]
    state_with: dict[float, StateRow]
    # Key 0 is that of a fade that the game began.
    transition_with: dict[float, TransitionRow]


@dataclass(slots=True, eq=False)
class Tables:
    layout: int
    kinds: tuple[int, ...]
    defaults: tuple[float, ...]
    layers: tuple[LayerRow, ...]
    # No list that one step fills is longer than this, apart from its crossings and feedback.
    longest_list: int
