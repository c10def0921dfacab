"""One character's running copy of a controller."""

import math
from collections.abc import Callable, Sequence
from typing import Any, Literal, Protocol

from tickwise.animation.blending import timing
from tickwise.animation.controller import Controller
from tickwise.animation.driving import course_of, nearest_flick
from tickwise.animation.fades import begin, list_parts, load_layer, report_crossings, store_layer
from tickwise.animation.names import find_path
from tickwise.animation.playback import advance, reset
from tickwise.animation.plays import seek_play, time_of
from tickwise.animation.pose import LayerPose, Pose, Sample
from tickwise.animation.protocol import (
    LARGEST_FLOAT,
    LAYER_SIZE,
    AnimationError,
    Feedback,
    Outline,
    ParameterKind,
    Snapshot,
    fit,
)
from tickwise.animation.routing import first_state
from tickwise.animation.snapshots import check_snapshot, in_use, padded
from tickwise.animation.tables import EVERYTHING, bit_of
from tickwise.animation.work import CURRENT, INCOMING, MARKER, Play, Report, Rest, Work
from tickwise.data.errors import unknown_name
from tickwise.data.time import MAX_SECONDS, to_flicks

_NO_VALUE: Any = object()
_KINDS: tuple[Literal["enter", "marker", "exit"], ...] = ("enter", "marker", "exit")
_TYPES = {ParameterKind.FLOAT: float, ParameterKind.INT: int}


class Row:
    """An animator's own copy of the numbers that an actor's row has for it."""

    __slots__ = ("changed", "clock", "due", "numbers", "reports", "rests", "values")

    def __init__(self, controller: Controller) -> None:
        self.numbers = [0.0] * (LAYER_SIZE * len(controller.layers))
        self.values = [0.0] * len(controller.parameters)
        self.clock = 0.0
        reset(controller.tables, self.numbers, self.values)
        # What direct control has caused, which the next step reports.
        self.reports: list[Report] = []
        # Until `due`, and while nothing has `changed`, a step only moves the clock.
        self.rests = tuple(Rest() for _ in controller.layers)
        self.changed, self.due = EVERYTHING, 0.0

    def resume(self, snapshot: Snapshot) -> None:
        self.numbers[:] = [number for layer in snapshot.layers for number in padded(layer)]
        self.values[:] = map(float, snapshot.values)
        self.clock, self.changed = float(snapshot.clock), EVERYTHING


class Source(Protocol):
    """Where a bridge's animator has its state."""

    def refresh(self) -> None:
        """Bring the animator's row up to date."""

    def refresh_states(self, at: int) -> None:
        """As `refresh`, unless the layer that begins at `at` is still in the same states."""

    def begin_edit(self) -> None:
        """As `refresh`. What then changes in the animator's row counts from the next tick."""

    def put(self, parameter: int, value: float) -> None:
        """Set a parameter from the next tick, which costs less than an edit."""

    def update_attendance(self) -> None:
        """The animator's `show` has changed."""


class Animator:
    """Plays a controller. `show`, if given, gets the pose after every step and every restore.

    Wherever a layer is named, leaving it out means the first.
    """

    __slots__ = ("__weakref__", "_show", "_work", "actor", "controller", "row_source", "state_row")

    def __init__(self, controller: Controller, show: Callable[[Pose], None] | None = None) -> None:
        if not isinstance(controller, Controller):
            raise TypeError(f"expected a controller from load_controller, got {controller!r}")
        self.controller = controller
        self._show = show
        self.actor: object = None
        self.state_row = Row(controller)
        self.row_source: Source | None = None
        self._work = Work()
        self._work.numbers, self._work.values = self.state_row.numbers, self.state_row.values

    @property
    def outline(self) -> Outline:
        return self.controller.outline

    @property
    def show(self) -> Callable[[Pose], None] | None:
        return self._show

    @show.setter
    def show(self, show: Callable[[Pose], None] | None) -> None:
        self._show = show
        if self.row_source is not None:
            self.row_source.update_attendance()

    def get(self, name: str) -> float:
        """The value of a parameter. A trigger is True until a transition consumes it."""
        index = self._index(name)
        return _typed(self.controller.kinds[index], self._current().values[index])

    def set(self, name: str, value: float = _NO_VALUE) -> None:
        """Set a parameter, or with no value, a trigger. False resets a trigger."""
        index = self._index(name)
        if value is _NO_VALUE:
            if (kind := self.controller.kinds[index]) is not ParameterKind.TRIGGER:
                raise AnimationError(f'the {kind} parameter "{name}" is no trigger: give a value')
            value = True
        value = float(fit(name, self.controller.kinds[index], value))
        if self.row_source is not None:
            self.row_source.put(index, value)
        elif (row := self.state_row).values[index] != value:
            row.values[index] = value
            row.changed |= bit_of(index)

    def set_weight(self, layer: str, weight: float) -> None:
        """Set a layer's weight, from 0 to 1. A parameter that weighs it multiplies this."""
        if not 0 <= weight <= 1:
            raise AnimationError(f"the weight of a layer goes from 0 to 1, not {weight!r}")
        at = self._number(layer) * LAYER_SIZE
        self._editable().numbers[at] = float(weight)

    def advance(self, seconds: float) -> Sequence[Feedback]:
        """Let time pass. Returns the entries, markers and exits on the way, layer by layer."""
        if not 0 <= seconds <= MAX_SECONDS:
            raise AnimationError(f"a step takes from 0 seconds to 100 years, not {seconds!r}")
        row = self.state_row if self.row_source is None else self._editable()
        flicks = nearest_flick(float(seconds))
        if row.changed or row.clock + flicks >= row.due:
            self._step(row, flicks)
        row.clock += flicks
        if self._show:
            self._show(self.pose())
        if not row.reports:
            return ()
        reports, row.reports = row.reports, []
        return list(map(self._feedback, reports))

    def play(
        self, state: str, layer: str | None = None, *, time: float = 0.0, fade: float | str = 0.0
    ) -> None:
        """Start `state` at a normalised time, whatever the transitions say."""
        numbers = self._in_step_with(layer)
        leader = self.controller.layers[numbers[0]]
        key = leader.states[find_path(state, leader.states, f"layer {leader.name}")].key
        start, length = _normalised(time), float(to_flicks(fade))
        for number in numbers:
            work = self._load(number, self._editable())
            begin(work, work.layer.state_with[key], start, length, work.layer.transition_with[0.0])
            self._store()

    def seek(self, time: float, layer: str | None = None) -> None:
        """Move the newest play. Forward, the next step reports the markers passed; back, none."""
        for number in self._in_step_with(layer):
            target, work = _normalised(time), self._load(number, self._editable())
            if play := _newest(work):
                play.leaf = timing(work, play.state.mix)[1]
                seek_play(work, play, target)
                report_crossings(work)
                self._store()

    def state(self, layer: str | None = None) -> str | None:
        """The path of the state that a layer is in or is fading to; None if it has no states."""
        number = 0 if layer is None else self._number(layer)
        numbers, at = self.state_row.numbers, number * LAYER_SIZE
        if self.row_source is not None:
            self.row_source.refresh_states(at)
        table = self.controller.tables.layers[number]
        if current := numbers[at + CURRENT]:
            return table.state_with[numbers[at + INCOMING] or current].path
        return first_state(self._load(number, self.state_row)).path if table.states else None

    def time(self, layer: str | None = None) -> float:
        """The normalised time of that state: 2.5 is halfway through its third cycle."""
        play = _newest(self._load(self._number(layer), self._current()))
        return time_of(play) if play else 0.0

    def fade(self, layer: str | None = None) -> float | None:
        """How far along a layer's cross-fade is, from 0 to 1, or None if there is none."""
        work = self._load(self._number(layer), self._current())
        return work.fade_elapsed / work.fade_length if work.is_fading else None

    def time_in(self, state: str, layer: str | None = None) -> float | None:
        """The normalised time of the newest play of the state with this whole path, if any."""
        number, row = self._number(layer), self._current()
        found, at = self.controller.layers[number].states.get(state), number * LAYER_SIZE
        for place in (INCOMING, CURRENT):
            if found and row.numbers[at + place] == found.key:
                _, base, began, period = course_of(row.numbers, at, place, 0)
                return base + (row.clock - began) / period
        return None

    def pose(self) -> Pose:
        """The weighted clip samples of every layer, lowest first."""
        row, work, controller, pose = self._current(), self._work, self.controller, []
        for layer, table in zip(controller.layers, controller.tables.layers, strict=True):
            load_layer(work, table, row.clock)
            list_parts(work)
            weight, samples = row.numbers[work.at], []
            if layer.weight_parameter is not None:
                weight *= min(max(row.values[layer.weight_parameter], 0.0), 1.0)
            for key, phase, share in work.parts:
                clip = controller.clip_with[key]
                samples.append(Sample(clip.name, phase * clip.seconds, phase, share, clip.loop))
            pose.append(LayerPose(layer.name, weight, layer.additive, layer.mask, tuple(samples)))
        return tuple(pose)

    def snapshot(self) -> Snapshot:
        """All that `restore` needs to resume from here exactly."""
        controller, row = self.controller, self._current()
        values = tuple(map(_typed, controller.kinds, row.values))
        layers = tuple(in_use(row.numbers, at) for at in range(0, len(row.numbers), LAYER_SIZE))
        return Snapshot(controller.layout, controller.kinds, values, layers, row.clock)

    def check(self, snapshot: Snapshot) -> None:
        """Raise CorrectionRequiredError if `snapshot` has another layout, state or lane kind."""
        check_snapshot(self.controller, snapshot)

    def restore(self, snapshot: Snapshot) -> None:
        """Resume from `snapshot` and show its pose. If it does not fit, nothing changes."""
        check_snapshot(self.controller, snapshot)
        row = self._editable()
        row.resume(snapshot)
        row.reports = []
        if self._show:
            self._show(self.pose())

    def __getstate__(self) -> tuple[dict[str, Any] | None, dict[str, Any]]:
        """A copy of a bridge's animator goes on by itself, from where the actor is."""
        self._current()
        state: Any = object.__getstate__(self)
        return state[0], state[1] | {"row_source": None}

    def __repr__(self) -> str:
        states = ", ".join(f"{name}: {self.state(name)}" for name in self.controller.layer_numbers)
        return f"<Animator {self.controller.name!r} {states}>"

    def _current(self) -> Row:
        if self.row_source is not None:
            self.row_source.refresh()
        return self.state_row

    def _editable(self) -> Row:
        if self.row_source is not None:
            self.row_source.begin_edit()
        return self.state_row

    def _step(self, row: Row, flicks: float) -> None:
        """If it raises, the animator is as it was."""
        work, before = self._work, (row.numbers[:], row.values[:])
        try:
            row.due = advance(
                work, self.controller.tables, row.rests, row.clock, flicks, row.changed
            )
        except AnimationError:
            (row.numbers[:], row.values[:]), row.changed = before, EVERYTHING
            work.consumed.clear()
            work.crossings.clear()
            raise
        row.changed = 0
        row.reports += work.reports

    def _load(self, layer: int, row: Row) -> Work:
        work = self._work
        load_layer(work, self.controller.tables.layers[layer], row.clock)
        work.reports.clear()
        work.crossings.clear()
        return work

    def _store(self) -> None:
        store_layer(self._work, self.state_row.clock, 0.0, 0.0)
        self.state_row.reports += self._work.reports
        self.state_row.changed = EVERYTHING

    def _feedback(self, report: Report) -> Feedback:
        kind, layer, state, time, marker = report
        controller = self.controller
        path = controller.tables.layers[layer].states[state].path
        name = controller.outline.markers[marker] if kind == MARKER else ""
        return Feedback(_KINDS[kind], controller.layers[layer].name, path, time, name)

    def _index(self, name: str) -> int:
        try:
            return self.controller.indices[name]
        except KeyError:
            where = f"animator {self.controller.name}"
            raise unknown_name("parameter", name, where, self.controller.indices) from None

    def _number(self, layer: str | None) -> int:
        try:
            return 0 if layer is None else self.controller.layer_numbers[layer]
        except KeyError:
            where = f"animator {self.controller.name}"
            raise unknown_name("layer", layer, where, self.controller.layer_numbers) from None

    def _in_step_with(self, layer: str | None) -> list[int]:
        """A layer and all that share its machine."""
        layers = self.controller.layers
        root = layers[self._number(layer)].root
        return [number for number, each in enumerate(layers) if each.root is root]


def _newest(work: Work) -> Play | None:
    return work.incoming if work.is_fading else work.current if work.has_begun else None


def _typed(kind: ParameterKind, value: float) -> float:
    typed: float = _TYPES.get(kind, bool)(value)
    return typed


def _normalised(time: float) -> float:
    if not math.isfinite(time) or abs(time) > LARGEST_FLOAT:
        raise AnimationError(f"a normalised time must be a finite number, not {time!r}")
    return float(time)
