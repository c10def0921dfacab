"""One actor's tie to an animator of the game's own kind, whose snapshots are copied to the row."""

from collections.abc import Sequence
from typing import Any

from tickwise.animation.bindings import Bindings
from tickwise.animation.blocks import (
    MAX_FEEDBACK,
    NOT_PLAYING,
    AnimatorParameters,
    AnimatorSnapshot,
    AnimatorStatus,
    AnimatorTriggers,
)
from tickwise.animation.driving import Event, emit, too_much_feedback
from tickwise.animation.protocol import AnimatorLike, Feedback
from tickwise.animation.snapshots import read_context, write_context
from tickwise.animation.work import ENTER, EXITED, MARKER
from tickwise.api.actor import Actor
from tickwise.data.services import Outbox


class CustomLink:
    """Besides the animator, it holds only what can be worked out again from the actor's context."""

    def __init__(self, animator: AnimatorLike, bindings: Bindings, is_given: bool) -> None:
        self.animator = animator
        # Whether the game supplied the animator, and whether it has asked for it.
        self.is_given, self.is_seen = is_given, False
        self._bindings = bindings
        # What the animator goes back to if the actor is rewound to before its first tick.
        self._first = animator.snapshot()
        # Whether the animator is as the actor's snapshot says.
        self._is_synced = False
        # The parameter lanes that were last applied.
        self._lanes = bytearray()
        # The layer and path of each bound state that is playing.
        self._playing: dict[int, tuple[str, str]] = {}

    def seen(self, actor: Actor) -> AnimatorLike:
        """The animator, for the game to look at."""
        self.is_seen = True
        if not self._is_synced and actor.alive:
            self.restore(actor.context)
        return self.animator

    def update(
        self,
        parameters: AnimatorParameters,
        triggers: AnimatorTriggers,
        status: AnimatorStatus,
        saved: AnimatorSnapshot,
        outbox: Outbox,
        seconds: float,
    ) -> None:
        if not self._is_synced:
            self.restore(saved)
        self._command(parameters.lanes, triggers)
        # Should this fault, the animator matches no snapshot.
        self._is_synced = False
        feedback = self.animator.advance(seconds)
        write_context(saved, self.animator.snapshot())
        if feedback:
            self._send(feedback, status, outbox)
        for state, (layer, path) in tuple(self._playing.items()):
            time = self.animator.time_in(path, layer)
            status.animator_times[state] = NOT_PLAYING if time is None else max(time, 0.0)
            if time is None:
                del self._playing[state]
        self._is_synced = True

    def before_native(self) -> None:
        """Only `update` can drive this kind of animator."""

    def after_native(self) -> None:
        """Native code never runs its tick."""

    def check(self, saved: AnimatorSnapshot) -> None:
        self.animator.check(read_context(saved) or self._first)

    def restore(self, saved: AnimatorSnapshot) -> None:
        self.animator.restore(read_context(saved) or self._first)
        self._is_synced, self._lanes = True, bytearray()
        self._playing = {
            state: (layer, path)
            for state, (layer, path) in self._bindings.states.items()
            if self.animator.time_in(path, layer) is not None
        }

    def _command(self, lanes: Any, triggers: AnimatorTriggers) -> None:
        """Write the commands to the animator, unless any of them is wrong."""
        bindings, is_new = self._bindings, self._lanes != lanes
        commands = bindings.parameter_commands(lanes[:]) if is_new else []
        if triggers.sequence:
            commands += bindings.trigger_commands(triggers.lanes)
        for name, value in commands:
            self.animator.set(name, value)
        if is_new:
            self._lanes = bytearray(lanes)

    def _send(self, feedback: Sequence[Feedback], status: AnimatorStatus, outbox: Outbox) -> None:
        """Emit the feedback about bound states and markers. Too much of it is refused whole."""
        states, markers = self._bindings.state_ids, self._bindings.marker_ids
        events: list[Event] = []
        for kind, layer, path, time, name in feedback:
            state = states.get((layer, path), -1)
            if kind == "marker":
                if name in markers:
                    events.append((MARKER, state, time, markers[name]))
            elif state >= 0 and kind == "exit":
                events.append((EXITED, state, time, 0))
            elif state >= 0:
                events.append((ENTER, state, time, 0))
                status.animator_plays[state] += 1
                self._playing[state] = layer, path
            if len(events) > MAX_FEEDBACK:
                too_much_feedback()
        for event in events:
            emit(outbox, *event)
