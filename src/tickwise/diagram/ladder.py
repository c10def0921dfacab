"""Lays a chart out as a ladder, in which no line crosses a state or a label.

States stand in one column, in file order. Arrows that lead down run in lanes on the right, and
those that lead up on the left. Each end has a row of its own, and the label is at the source.
"""

import textwrap
from dataclasses import dataclass, field

from tickwise.data.diagnostics import columns, printable
from tickwise.diagram.chart import Arrow, Box, Chart, region_keys

FONT = 13
SMALL_FONT = 11
LINE = 14
INSET = 16
_LANE = 12
_GAP = 10
_LABEL_COLUMNS = 40
_LABEL_LINES = 4


@dataclass(eq=False)
class Frame:
    """Where a box is. Its text and its arrows' ends lie within `head` of its top."""

    box: Box
    number: int
    depth: int
    initial: bool
    is_region: bool
    top: float = 0
    head: float = 0
    bottom: float = 0
    # For the left and the right side: each route that ends here, and whether it leaves.
    ports: tuple[list[tuple["Route", bool]], ...] = field(default_factory=lambda: ([], []))


@dataclass(eq=False)
class Route:
    source: Frame
    target: Frame
    lines: list[str]
    interrupts: bool
    lane: int = 0
    leaves_at: float = 0
    arrives_at: float = 0

    @property
    def side(self) -> int:
        """0 is the left."""
        return int(self.source.number <= self.target.number)

    @property
    def width(self) -> float:
        return max((_width_of(line, SMALL_FONT) for line in self.lines), default=0)


class Ladder:
    """The column of states spans x from 0 to `column`; the whole spans `left` to `right`."""

    def __init__(self, chart: Chart) -> None:
        self.frames: dict[str, Frame] = {}
        self._regions = region_keys(chart)
        for box in chart.boxes:
            self._enter(box, 0, initial=False)
        self.routes = [self._route(arrow) for arrow in chart.arrows]
        self.column = max([120, *map(_width_needed, self.frames.values())])
        # How far the lanes are from the column, and how far they reach, on each side.
        self.aisles = [
            max((route.width for route in self.routes if route.side == side), default=0) + 2 * INSET
            for side in (0, 1)
        ]
        reach = [self.aisles[side] + _LANE * self._assign_lanes(side) for side in (0, 1)]
        self.left, self.right = -reach[0], self.column + reach[1]
        self.height = 0.0
        for box in chart.boxes:
            self.height = self._stack(box, self.height + _GAP if self.height else 0)

    def edge(self, frame: Frame, side: int) -> float:
        """The x of one side of a state."""
        inset = INSET * max(frame.depth - 1, 0)
        return self.column - inset if side else inset

    def lane(self, route: Route) -> float:
        """The x at which a route turns."""
        distance = self.aisles[route.side] + _LANE * route.lane
        if route.source is route.target:
            distance = route.width + INSET
        return self.column + distance if route.side else -distance

    def _enter(self, box: Box, depth: int, *, initial: bool) -> None:
        self.frames[box.key] = Frame(
            box, len(self.frames), depth, initial, box.key in self._regions
        )
        for child in box.children:
            self._enter(child, depth + 1, initial=child.key == box.initial)

    def _route(self, arrow: Arrow) -> Route:
        lines = textwrap.wrap(printable(arrow.label), _LABEL_COLUMNS, max_lines=_LABEL_LINES)
        route = Route(self.frames[arrow.source], self.frames[arrow.target], lines, arrow.interrupts)
        route.source.ports[route.side].append((route, True))
        route.target.ports[route.side].append((route, False))
        return route

    def _assign_lanes(self, side: int) -> int:
        """Short routes take the inner lanes. A lane is a bit for each gap between states."""
        lanes: list[int] = []
        routes = [route for route in self.routes if route.side == side]
        for route in sorted(routes, key=lambda r: abs(r.source.number - r.target.number)):
            low, high = sorted((route.source.number, route.target.number))
            gaps = (1 << high) - (1 << low)
            route.lane = next((at for at, used in enumerate(lanes) if not used & gaps), len(lanes))
            if route.lane == len(lanes):
                lanes.append(0)
            lanes[route.lane] |= gaps
        return len(lanes)

    def _stack(self, box: Box, top: float) -> float:
        """Places a box and all inside it, and gives the y of its bottom."""
        frame = self.frames[box.key]
        rows = [sum(map(_row_height, ports)) + _GAP for ports in frame.ports]
        frame.top, frame.head = top, max(LINE * (len(box.notes) + 1) + INSET, *rows)
        for ports, height in zip(frame.ports, rows, strict=True):
            y = top + (frame.head - height) / 2
            for port in sorted(ports, key=lambda port: _row_order(frame, port[0])):
                y += _row_height(port)
                route, leaves = port
                if leaves:
                    route.leaves_at = y
                else:
                    route.arrives_at = y
        frame.bottom = top + frame.head
        for child in box.children:
            frame.bottom = self._stack(child, frame.bottom) + _GAP
        return frame.bottom


def _width_of(text: str, size: int) -> float:
    """The width of text in a monospaced font."""
    return columns(text) * size * 0.61


def _width_needed(frame: Frame) -> float:
    notes = (_width_of(note, SMALL_FONT) for note in frame.box.notes)
    sign = 0 if frame.box.shape in ("state", "parallel") else 2 * INSET
    return (
        max([_width_of(frame.box.label, FONT), *notes])
        + sign
        + 2 * INSET * max(frame.depth, 1)
        + _GAP
    )


def _row_height(port: tuple[Route, bool]) -> float:
    route, leaves = port
    return LINE * len(route.lines) + 4 if leaves and route.lines else _GAP


def _row_order(frame: Frame, route: Route) -> tuple[int, int]:
    """Routes that run upward come first, inner lanes outermost, so that few lines cross."""
    other = route.target if route.source is frame else route.source
    if other is frame:
        return 1, 0
    return (0, route.lane) if other.number < frame.number else (2, -route.lane)
