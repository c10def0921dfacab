"""An actor's animator, read back from the snapshots that the bridge leaves in its rows."""

import math
import threading
from collections.abc import Iterable, Iterator
from itertools import combinations, groupby
from types import SimpleNamespace
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

from tickwise.animation import (
    AnimationError,
    Animator,
    AnimatorBridge,
    AnimatorParameters,
    AnimatorTriggers,
    Controller,
    Feedback,
    ParameterKind,
    Trigger,
    loads_controller,
    logic,
)
from tickwise.animation.bindings import Bindings
from tickwise.animation.blocks import AnimatorSnapshot, AnimatorStatus
from tickwise.animation.snapshots import read_context
from tickwise.compiler.tables import Variable
from tickwise.data.time import FLICKS_PER_SECOND
from tickwise.editor.animators import animator_view
from tickwise.editor.view import Json
from tickwise.inspect.track import Track
from tickwise.layout.row import Layout
from tickwise.sim.executor import Executor

_SNAPSHOT_FIELDS = tuple(AnimatorSnapshot.__annotations__)
# What the bridge keeps in an actor's context.
BRIDGE_FIELDS = frozenset((*_SNAPSHOT_FIELDS, *AnimatorStatus.__annotations__))
_COMMANDS = {AnimatorParameters.__name__: "parameters", AnimatorTriggers.__name__: "triggers"}
_TRIGGER_WORDS = {each.value: each.name.lower() for each in Trigger}
# Of the triggers that a tick consumed, no row has a trace. So many are tried together.
_MOST_CONSUMED = 3


def is_shown(variable: Variable) -> bool:
    """Whether a page lists the field."""
    return not variable.is_internal and variable.name not in BRIDGE_FIELDS


def is_shown_memory(name: str) -> bool:
    """Whether a page lists "Block.field". The animation logic's private blocks are left out."""
    return not (name.startswith("_") and hasattr(logic, name.partition(".")[0]))


class _Tick(NamedTuple):
    """For each layer its state and whether it is fading, and what happened on the way there."""

    layers: tuple[tuple[str | None, bool], ...] = ()
    feedback: tuple[Feedback, ...] = ()


class AnimatorReader:
    """It plays on animators of its own, so it never touches the game's."""

    def __init__(self, controller: Controller, bindings: Bindings) -> None:
        self._controller = controller
        self._layers = [layer.name for layer in controller.layers]
        self._triggers = list(bindings.triggers.values())
        self._names = {
            "parameters": {lane: name for lane, (name, _) in bindings.parameters.items()},
            "triggers": dict(bindings.triggers),
        }
        # The ticks of the last timeline, by the row before and after each.
        self._ticks: dict[tuple[bytes, bytes], _Tick] = {}

    def lane_name(self, kind: str, lane: int) -> str | None:
        return self._names[kind].get(lane)

    def moment(self, track: Track, tick: int) -> Json | None:
        place = tick - track.first
        animator = self._restored(track.layout, track.committed[place])
        if animator is None or not track.present[place]:
            return None
        feedback = [each._asdict() for each in self._tick(track, place).feedback]
        return animator_view(animator) | {"feedback": feedback}

    def lanes(self, track: Track) -> list[Json]:
        """Spans are from a first tick to the one after their last."""
        ticks = [self._tick(track, place) for place in range(len(track.steps))]
        self._ticks = {step[:2]: each for step, each in zip(track.steps, ticks, strict=True)}
        lanes = []
        for number, name in enumerate(self._layers):
            seen = [each.layers[number] if each.layers else (None, False) for each in ticks]
            own = [
                (tick, each)
                for tick, it in enumerate(ticks, track.first)
                for each in it.feedback
                if each.layer == name
            ]
            entries = {tick for tick, each in own if each.kind == "enter"}
            lanes.append(
                {
                    "name": name,
                    "spans": _spans((state for state, _ in seen), track.first, entries),
                    "fades": _spans((is_fading for _, is_fading in seen), track.first, entries),
                    "markers": [(tick, each.marker) for tick, each in own if each.marker],
                }
            )
        return lanes

    def values(self, layout: Layout, record: Any) -> Iterator[tuple[str, object]]:
        """What the animator in a row holds, by name."""
        if (animator := self._restored(layout, record)) is None:
            return
        for name in self._layers:
            yield f"state of animator layer {name}", animator.state(name)
            yield f"time of animator layer {name}", animator.time(name)
            yield f"fade of animator layer {name}", animator.fade(name)
        for name in animator.outline.parameters:
            yield f"animator parameter {name}", animator.get(name)

    def _restored(self, layout: Layout, record: Any) -> Animator | None:
        """None if the row's snapshot does not fit, as after a change of controller."""
        saved: Any = SimpleNamespace(
            **{name: record[layout.cells[name].name].tolist() for name in _SNAPSHOT_FIELDS}
        )
        animator = Animator(self._controller)
        try:
            if snapshot := read_context(saved):
                animator.restore(snapshot)
        except AnimationError:
            return None
        return animator

    def _tick(self, track: Track, place: int) -> _Tick:
        if (known := self._ticks.get(track.steps[place][:2])) is not None:
            return known
        after = self._restored(track.layout, track.committed[place])
        if after is None or not track.present[place]:
            return _Tick()
        layers = tuple((after.state(name), after.fade(name) is not None) for name in self._layers)
        return _Tick(layers, self._feedback(track.layout, track.began[place], after))

    def _feedback(self, layout: Layout, began: Any, after: Animator) -> tuple[Feedback, ...]:
        """Of the step that leads to `after`. There is none if the game moved the animator."""
        if (animator := self._restored(layout, began)) is None:
            return ()
        start = animator.snapshot()
        seconds = (after.snapshot().clock - start.clock) / FLICKS_PER_SECOND
        sizes = range(_MOST_CONSUMED + 1) if seconds > 0 else ()
        for consumed in (each for size in sizes for each in combinations(self._triggers, size)):
            if consumed:
                animator.restore(start)
            for name, kind in animator.outline.parameters.items():
                if kind is not ParameterKind.TRIGGER or after.get(name):
                    animator.set(name, after.get(name))
            for name in consumed:
                animator.set(name)
            feedback = animator.advance(seconds)
            if all(_is_level(animator, after, layer) for layer in self._layers):
                return tuple(feedback)
        return ()


_readers: WeakKeyDictionary[AnimatorBridge, AnimatorReader | None] = WeakKeyDictionary()
_readers_lock = threading.Lock()


def reader_of(executor: Executor) -> AnimatorReader | None:
    """None unless the population has a bridge that was given a controller."""
    operators = executor.wiring.instances.values()
    bridges = (each for each in operators if isinstance(each, AnimatorBridge))
    if (bridge := next(bridges, None)) is None:
        return None
    with _readers_lock:
        if bridge not in _readers:
            _readers[bridge] = _read_bridge(bridge)
        return _readers[bridge]


def _read_bridge(bridge: AnimatorBridge) -> AnimatorReader | None:
    if (recorded := bridge.__record__()) is None:
        return None
    controller = loads_controller(recorded["controller"])
    ids = {key: recorded[key] for key in ("parameters", "triggers", "states", "markers")}
    return AnimatorReader(controller, Bindings(controller.outline, **ids))


def named_operations(operations: Iterable[Json], reader: AnimatorReader | None) -> Iterator[Json]:
    """Commands to the animator go by their parameters' names. Unwritten lanes are left out."""
    for each in operations:
        block, _, field = each["name"].partition(".")
        if block not in _COMMANDS:
            yield each
        elif field.startswith("lanes["):
            kind, lane = _COMMANDS[block], int(field[len("lanes[") : -1])
            name = (reader and reader.lane_name(kind, lane)) or f"{kind[:-1]} {lane}"
            words = _TRIGGER_WORDS if kind == "triggers" else {}
            lost = [it | {"value": words.get(it["value"], it["value"])} for it in each["overruled"]]
            value = words.get(each["value"], each["value"])
            yield each | {"name": f"Animator.{name}", "value": value, "overruled": lost}


def _is_level(one: Animator, other: Animator, layer: str) -> bool:
    return (
        one.state(layer) == other.state(layer)
        and one.fade(layer) == other.fade(layer)
        and math.isclose(one.time(layer), other.time(layer), abs_tol=1e-9)
    )


def _spans(values: Iterable[object], first: int, breaks: set[int]) -> list[tuple[int, int, object]]:
    """The runs of each value that is true. A new one also starts at each of `breaks`."""
    spans = []
    for value, run in groupby(enumerate(values, first), key=lambda pair: pair[1]):
        ticks = [tick for tick, _ in run]
        starts = [ticks[0], *(tick for tick in ticks[1:] if tick in breaks)] if value else []
        stops = [*starts[1:], ticks[-1] + 1]
        spans += [(start, stop, value) for start, stop in zip(starts, stops, strict=False)]
    return spans
