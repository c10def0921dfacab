"""What the bridge needs of an animator, and the plain data that passes between them."""

from collections.abc import Mapping, Sequence
from enum import IntEnum
from typing import Literal, NamedTuple, Protocol

from tickwise.data.errors import TickwiseError

# The most numbers that one layer may put in a snapshot.
LAYER_SIZE = 40
LARGEST_FLOAT = 3.4e38
INT_RANGE = range(-(2**31), 2**31)


class AnimationError(TickwiseError, ValueError):
    """A binding, a command or a file that the animation package refuses."""


class CorrectionRequiredError(AnimationError):
    """A snapshot does not fit the animator, which has been left as it was."""


class ParameterKind(IntEnum):
    """The type of a parameter."""

    FLOAT = 1
    INT = 2
    BOOL = 3
    TRIGGER = 4

    def __str__(self) -> str:
        return self.name.lower()


# On Python 3.11, reaching a member through its enum is slow.
_FLOAT = ParameterKind.FLOAT


class Outline(NamedTuple):
    """The names that an animator answers to. `layers` gives the paths of each layer's states."""

    name: str
    parameters: Mapping[str, ParameterKind]
    layers: Mapping[str, Sequence[str]]
    markers: Sequence[str]


class Feedback(NamedTuple):
    """Something that happened in a step, at a normalised `time` of `state`."""

    kind: Literal["enter", "marker", "exit"]
    layer: str
    state: str
    time: float
    marker: str = ""


class Snapshot(NamedTuple):
    """All that an animator needs to resume.

    `layout` stands for its layers and parameters, and is never 0. Each of `layers` is at most
    40 numbers, which may come back padded with zeros. What they and `clock` mean is up to the
    animator.
    """

    layout: int
    kinds: Sequence[int]
    values: Sequence[float]
    layers: Sequence[Sequence[float]]
    clock: float = 0.0


class AnimatorLike(Protocol):
    """What another animator implements to stand in for `Animator` under the bridge."""

    actor: object
    """None at first. The bridge keeps here the actor that the animator is bound to."""

    @property
    def outline(self) -> Outline: ...

    def set(self, name: str, value: float) -> None:
        """Set a parameter. True sets a trigger and False resets it."""

    def advance(self, seconds: float) -> Sequence[Feedback]:
        """Let time pass, and say what happened."""

    def time_in(self, state: str, layer: str) -> float | None:
        """The normalised time of the state's newest play, or None if it is not playing."""

    def snapshot(self) -> Snapshot: ...

    def check(self, snapshot: Snapshot) -> None:
        """Raise CorrectionRequiredError unless `restore` would succeed. Change nothing."""

    def restore(self, snapshot: Snapshot) -> None:
        """Resume from `snapshot`, and show its pose without letting time pass."""


def fit(name: str, kind: ParameterKind, value: float) -> float:
    """`value` as the float, int or bool that a parameter of this kind holds."""
    try:
        if kind is _FLOAT:
            if -LARGEST_FLOAT <= value <= LARGEST_FLOAT:
                return float(value)
        elif kind is ParameterKind.INT:
            if INT_RANGE.start <= value < INT_RANGE.stop and value == int(value):
                return int(value)
        elif value in (0, 1):
            return bool(value)
    except TypeError:
        pass
    wanted = {
        ParameterKind.FLOAT: f"a finite number within {LARGEST_FLOAT} of 0",
        ParameterKind.INT: "a whole number that fits 32 bits",
    }.get(kind, "true or false")
    raise AnimationError(f'the {kind} parameter "{name}" takes {wanted}, not {value!r}')
