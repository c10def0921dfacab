"""Where an animator's numbers lie in a row, and the scratch memory in which the rules use them.

A layer has 40 numbers: its weight; the current play; the play that is fading in; the fade's
transition, length and start, and whether it starts from a still pose; then that pose. States,
transitions and clips go by the keys of their names, so a save outlives additions to the controller.
Whatever is absent is zero. Times are kept as the clock's reading when they began, so the numbers do
not change while nothing happens.
"""

from collections.abc import MutableSequence
from dataclasses import dataclass, field
from typing import TypeAlias

from tickwise.animation.tables import (
    LayerRow,
    LeafRow,
    StateRow,
    TransitionRow,
)

# A play is its state, its cursor, its base time, the clock's reading then, and its period.
CURRENT, INCOMING, FADE, IS_FROZEN, STILL_POSE = 1, 6, 11, 14, 15
# A still pose keeps this many samples, the heaviest, so that it fits.
MAX_FROZEN = 8
ENTER, MARKER, EXITED = range(3)

Numbers: TypeAlias = MutableSequence[float]
Integers: TypeAlias = MutableSequence[int]
# Its kind, the numbers of its layer and state, its time, and the number of its marker.
Report: TypeAlias = tuple[int, int, int, float, int]


@dataclass(slots=True, eq=False)
class Play:
    """One play of a state. Time is `base + elapsed / period`.

    `elapsed` counts whole flicks since the pace last changed. Nothing is rounded from step to
    step, so it does not matter how time is sliced.
    """

    state: StateRow = field(init=False)
    # The heaviest leaf, whose markers count.
    leaf: LeafRow = field(init=False)
    base: float = 0.0
    elapsed: float = 0.0
    # Flicks in one cycle: negative when time runs backwards, and 0 when it stands still.
    period: float = 0.0
    # How far markers have been reported. It runs half a flick ahead of the time, so that
    # rounding cannot put off a marker that falls exactly at the end of a step.
    cursor: float = 0.0
    # The cursor when exit times were last tested.
    since: float = 0.0


@dataclass(slots=True, eq=False)
class Rest:
    """What a step has learnt about a layer's next steps. It saves work, and changes no result."""

    # Until the clock gets here, only the parameters in `wakes` can make anything happen.
    until: float = 0.0
    wakes: int = 0
    # If it is settled, only an exit time or one of these parameters can open a transition.
    is_settled: bool = False
    watches: int = 0
    # If it is also in no fade: the time of its next marker or exit, while this leaf is heaviest.
    is_steady: bool = False
    next_stop: float = 0.0
    leaf: LeafRow = field(init=False)


@dataclass(slots=True, eq=False)
class Work:
    """It holds nothing from one step to the next."""

    numbers: Numbers = field(init=False)
    values: Numbers = field(init=False)
    # The layer that is loaded, and where its numbers begin.
    layer: LayerRow = field(init=False)
    at: int = 0
    has_begun: bool = False
    current: Play = field(default_factory=Play)
    # A cross-fade to `incoming`, in flicks. After an interruption, `current` is frozen.
    is_fading: bool = False
    is_frozen: bool = False
    incoming: Play = field(default_factory=Play)
    way: TransitionRow = field(init=False)
    fade_length: float = 0.0
    fade_elapsed: float = 0.0
    # Whether the next step might take a transition although no watched parameter changes.
    is_unsure: bool = False
    # The transitions that may be taken, by priority, each with the play that times it.
    candidates: list[tuple[TransitionRow, Play]] = field(default_factory=list)
    # False if none of them has an exit time.
    has_timed: bool = False
    # The triggers that a transition needs on its way, and those that this step has used.
    passed: list[int] = field(default_factory=list)
    consumed: list[int] = field(default_factory=list)
    # The markers passed, as they sort: flicks from now, side of the fade, time, order and marker.
    crossings: list[tuple[float, int, float, int, int]] = field(default_factory=list)
    reports: list[Report] = field(default_factory=list)
    # The weight of each child of a mix's trees, and the terms of a sum.
    shares: list[float] = field(default_factory=list)
    terms: list[float] = field(default_factory=list)
    # What a layer shows, as clip, phase and weight, and those again with the heaviest first.
    parts: list[tuple[float, float, float]] = field(default_factory=list)
    ranked: list[tuple[float, int]] = field(default_factory=list)
