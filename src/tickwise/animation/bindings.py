"""The stable ids by which a graph knows an animator's parameters, states and markers."""

import struct
from collections.abc import Callable, Collection, Iterable, Mapping
from enum import IntEnum
from typing import TypeAlias, TypeVar

from tickwise.animation.blocks import (
    MARKER_IDS,
    PARAMETER_LANES,
    STATE_IDS,
    TRIGGER_LANES,
    UNWRITTEN,
    Trigger,
)
from tickwise.animation.controller import Controller
from tickwise.animation.driving import BoundTables, LaneRow
from tickwise.animation.names import paths_ending
from tickwise.animation.protocol import (
    INT_RANGE,
    LARGEST_FLOAT,
    AnimationError,
    Outline,
    ParameterKind,
    fit,
)
from tickwise.animation.tables import UNKNOWN, bit_of
from tickwise.data.errors import suggestion

Ids: TypeAlias = type[IntEnum] | Mapping[int, str] | Iterable[tuple[int, str]]
"""Ids with their names. An enum's members give both, and their names may differ in case."""

_Target = TypeVar("_Target")
_IDS = {
    "parameters": ("parameter lane", PARAMETER_LANES),
    "triggers": ("trigger lane", TRIGGER_LANES),
    "states": ("state id", STATE_IDS),
    "markers": ("marker id", MARKER_IDS),
}
_TRIGGER_VALUES: dict[int, bool] = {Trigger.SET: True, Trigger.RESET: False}
# The least and the greatest that `fit` allows, and whether only whole numbers.
_VALUES = {
    ParameterKind.FLOAT: (-LARGEST_FLOAT, LARGEST_FLOAT, False),
    ParameterKind.INT: (float(INT_RANGE[0]), float(INT_RANGE[-1]), True),
    ParameterKind.BOOL: (0.0, 1.0, True),
}


class Bindings:
    """Raises AnimationError for a binding that is missing, repeated, mistyped or out of range."""

    def __init__(self, outline: Outline, **given: Ids) -> None:
        self.outline = outline
        # As plain data, for a recording.
        self.written = {key: _pairs(_IDS[key][0], ids) for key, ids in given.items()}
        self.parameters = self._bind("parameters", self._parameter)
        # The lanes up to the last bound one, and the bytes of the rest if they are unwritten.
        self.lane_count = max(self.parameters, default=-1) + 1
        self.other_lanes = struct.pack("d", UNWRITTEN) * (PARAMETER_LANES - self.lane_count)
        self.triggers = self._bind("triggers", self._trigger)
        self.states = self._bind("states", self._state)
        self.state_ids = {place: number for number, place in self.states.items()}
        markers = self._bind("markers", lambda name: self._known("marker", name, outline.markers))
        self.marker_ids = {name: number for number, name in markers.items()}

    def parameter_commands(self, lanes: Iterable[float]) -> list[tuple[str, float]]:
        """The name and value that each written lane stands for."""
        commands = []
        for lane, value in enumerate(lanes):
            if value != UNWRITTEN:
                if lane not in self.parameters:
                    raise _unbound("parameter", lane)
                name, kind = self.parameters[lane]
                commands.append((name, fit(name, kind, value)))
        return commands

    def trigger_commands(self, lanes: Iterable[int]) -> list[tuple[str, float]]:
        commands: list[tuple[str, float]] = []
        for lane, command in enumerate(lanes):
            if not command:
                continue
            if lane not in self.triggers:
                raise _unbound("trigger", lane)
            if command not in _TRIGGER_VALUES:
                raise AnimationError(
                    f"trigger lane {lane} holds {command}: write Trigger.SET or Trigger.RESET"
                )
            commands.append((self.triggers[lane], _TRIGGER_VALUES[command]))
        return commands

    def tables_for(self, controller: Controller) -> BoundTables:
        """The controller must have this outline."""
        lanes, triggers = [LaneRow()] * PARAMETER_LANES, [-1] * TRIGGER_LANES
        lane_of = [-1] * len(controller.parameters)
        for lane, (name, kind) in self.parameters.items():
            index = controller.indices[name]
            lanes[lane] = LaneRow(index, *_VALUES[kind], bit_of(index))
            lane_of[index] = lane
        for lane, name in self.triggers.items():
            triggers[lane] = controller.indices[name]
        states = tuple(
            tuple(self.state_ids.get((layer.name, path), -1) for path in layer.states)
            for layer in controller.layers
        )
        markers = tuple(self.marker_ids.get(name, -1) for name in controller.outline.markers)
        tables = controller.tables
        with_ids = tuple(row for row in tables.layers if max(states[row.number], default=-1) >= 0)
        timed_by = UNKNOWN
        for layer in with_ids:
            for state, number in zip(layer.states, states[layer.number], strict=True):
                if number >= 0:
                    timed_by |= state.paced_by | (state.watches if state.time_parameter >= 0 else 0)
        return BoundTables(
            tables,
            tuple(lanes),
            tuple(lane_of),
            tuple(triggers),
            states,
            markers,
            with_ids,
            timed_by,
        )

    def _parameter(self, written: str) -> tuple[str, ParameterKind]:
        """`speed`, or to have its type checked, `speed: float`."""
        name, expected = written, None
        stem, _, suffix = (part.strip() for part in written.rpartition(":"))
        if written not in self.outline.parameters and suffix in map(str, ParameterKind) and stem:
            name, expected = stem, suffix
        name = self._known("parameter", name, self.outline.parameters)
        kind = self.outline.parameters[name]
        if kind is ParameterKind.TRIGGER:
            raise AnimationError(f'"{name}" is a trigger: bind it under triggers=')
        if expected not in (None, str(kind)):
            raise AnimationError(
                f'"{name}" is bound as {expected}, but the animator has it as {kind}'
            )
        return name, kind

    def _trigger(self, written: str) -> str:
        name = self._known("parameter", written, self.outline.parameters)
        kind = self.outline.parameters[name]
        if kind is not ParameterKind.TRIGGER:
            raise AnimationError(f'"{name}" is {kind}, not a trigger: bind it under parameters=')
        return name

    def _state(self, written: str) -> tuple[str, str]:
        """Its layer and path, from any unique tail of the two joined by a dot."""
        layers = self.outline.layers
        places = {f"{layer}.{path}": (layer, path) for layer in layers for path in layers[layer]}
        found = paths_ending(written, places)
        if not found:
            name = self._known("state", written, {path.rpartition(".")[2]: 0 for path in places})
            found = paths_ending(name, places)
        if len(found) > 1:
            raise AnimationError(f'"{written}" could be {" or ".join(found)}: say which')
        return places[found[0]]

    def _known(self, what: str, name: str, known: Collection[str]) -> str:
        if name in known:
            return name
        alike = [each for each in known if _folded(each) == _folded(name)]
        if len(alike) != 1:
            hint = suggestion(name, known)
            raise AnimationError(f'animator {self.outline.name} has no {what} "{name}": {hint}')
        return alike[0]

    def _bind(self, key: str, find: Callable[[str], _Target]) -> dict[int, _Target]:
        what, limit = _IDS[key]
        bound: dict[int, _Target] = {}
        for number, name in self.written[key]:
            if number not in range(limit):
                raise AnimationError(
                    f'{what} {number}, for "{name}", is not among the {limit} from 0'
                )
            if number in bound:
                raise AnimationError(f'{what} {number} is bound twice: give "{name}" another')
            try:
                target = find(name)
            except AnimationError as error:
                raise AnimationError(f"{what} {number}: {error}") from None
            if target in bound.values():
                raise AnimationError(f'"{name}" is bound twice: remove {what} {number}')
            bound[number] = target
        return bound


def _unbound(what: str, lane: int) -> AnimationError:
    return AnimationError(
        f"the graph wrote {what} lane {lane}, which is not bound: add it to {what}s="
    )


def _pairs(what: str, ids: Ids) -> list[tuple[int, str]]:
    listed: Iterable[object]
    if isinstance(ids, type):
        listed = [(member, name) for name, member in ids.__members__.items()]
    else:
        listed = ids.items() if isinstance(ids, Mapping) else ids
    pairs = []
    for pair in listed:
        match pair:
            case (int(number), str(name)):
                pairs.append((int(number), name))
            case _:
                raise AnimationError(
                    f'{pair!r} does not bind a {what}: give an IntEnum, or {{0: "name"}}'
                )
    return pairs


def _folded(name: str) -> str:
    return name.casefold().replace("_", "").replace(" ", "")
