"""Ready-made logic for graphs that drive an animator. Pass this module in `logic=`."""

from tickwise.animation import bridge
from tickwise.animation.blocks import (
    AnimationEnter,
    AnimationExit,
    AnimationMarker,
    AnimatorParameters,
    AnimatorStatus,
    AnimatorTriggers,
    Trigger,
)
from tickwise.catalog import decorators
from tickwise.data.blocks import Intent, Memory
from tickwise.data.services import SUCCEEDED, Progress, Result

__all__ = [
    "AnimationEnter",
    "AnimationExit",
    "AnimationMarker",
    "FollowAnimation",
    "PlayAnimation",
    "SetTrigger",
    "all_flags",
    "entered_animation",
    "exited_animation",
    "passed_marker",
    "set_parameter",
]


def playback_logic() -> list[object]:
    """In the asset's own logic, the bridge would add its fields to every graph."""
    return [bridge.AnimatorBridge]


class _Markers(Intent):
    markers: int = 0


class _Entries(Intent):
    entered: int = 0


class _Exits(Intent):
    exited: int = 0


class _Following(Memory):
    # The number of the play that is followed, which may not have begun.
    play: int = 0
    reached: float = 0.0


@decorators.state
def set_parameter(parameters: AnimatorParameters, lane: int, value: float) -> None:
    """Writes `value` to a parameter lane on every tick."""
    parameters.lanes[lane] = value


@decorators.state
class SetTrigger:
    """Sets, or with `reset` clears, the trigger on a lane when the state is entered."""

    lane: int
    reset: bool = False

    def enter(self, triggers: AnimatorTriggers) -> None:
        triggers.lanes[self.lane] = Trigger.RESET if self.reset else Trigger.SET


@decorators.state
class FollowAnimation:
    """Takes `progress` from a bound animator state, and makes it 1 once that play is over.

    With `trigger`, it sets that lane on entry and follows the next play. Without, it follows the
    play under way, if there is one.
    """

    state: int
    trigger: int = -1

    def enter(self, status: AnimatorStatus, triggers: AnimatorTriggers, notes: _Following) -> None:
        _begin(self.state, self.trigger, status, triggers, notes)

    def update(self, status: AnimatorStatus, notes: _Following, progress: Progress) -> None:
        progress.value = _reached(self.state, status, notes)


@decorators.task
class PlayAnimation:
    """`FollowAnimation` as a task, which succeeds when its progress reaches 1."""

    state: int
    trigger: int = -1

    def enter(self, status: AnimatorStatus, triggers: AnimatorTriggers, notes: _Following) -> None:
        _begin(self.state, self.trigger, status, triggers, notes)

    def update(self, status: AnimatorStatus, notes: _Following, progress: Progress) -> Result:
        progress.value = _reached(self.state, status, notes)
        return SUCCEEDED if notes.reached >= 1.0 else Result.RUNNING


@decorators.reducer
def all_flags(a: int, b: int) -> int:
    """Keeps the flag of every piece of feedback that arrives in a tick."""
    return a | b


@decorators.condition
def passed_marker(heard: _Markers, marker: int) -> bool:
    """Whether the intent `markers` has this marker's flag."""
    return (heard.markers >> marker) & 1 == 1


@decorators.condition
def entered_animation(heard: _Entries, state: int) -> bool:
    """Whether the intent `entered` has this state's flag."""
    return (heard.entered >> state) & 1 == 1


@decorators.condition
def exited_animation(heard: _Exits, state: int) -> bool:
    """Whether the intent `exited` has this state's flag."""
    return (heard.exited >> state) & 1 == 1


def _begin(
    state: int, trigger: int, status: AnimatorStatus, triggers: AnimatorTriggers, notes: _Following
) -> None:
    notes.play = status.animator_plays[state]
    if trigger >= 0:
        triggers.lanes[trigger] = Trigger.SET
    if trigger >= 0 or status.animator_times[state] < 0.0:
        notes.play += 1


def _reached(state: int, status: AnimatorStatus, notes: _Following) -> float:
    plays, time = status.animator_plays[state], status.animator_times[state]
    if plays >= notes.play:
        is_over = plays > notes.play or time < 0.0
        notes.reached = 1.0 if is_over else min(max(notes.reached, time), 1.0)
    return notes.reached
