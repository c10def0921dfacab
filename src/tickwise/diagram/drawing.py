"""A chart as one SVG element, with no script, style sheet, id or outside reference."""

from collections.abc import Iterator
from html import escape
from typing import Any

from tickwise.data.diagnostics import printable
from tickwise.diagram.chart import HISTORY_SIGNS
from tickwise.diagram.ladder import FONT, INSET, LINE, SMALL_FONT, Frame, Ladder, Route
from tickwise.diagram.subjects import chart_of

_INK = "#1d2433"
_MUTED = "#566074"
_ARROW = "#3b66b8"
_INTERRUPTING = "#8a55d1"
_CORNER = 5


def svg(subject: Any) -> str:
    """A drawing of anything that `chart_of` takes."""
    chart = chart_of(subject)
    ladder = Ladder(chart)
    width, height = round(ladder.right - ladder.left) + 2, round(ladder.height) + 2
    lines = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" role="img" '
        f'viewBox="{ladder.left - 1:.1f} -1 {width} {height}" font-size="{SMALL_FONT}" '
        'font-family="ui-monospace, Menlo, Consolas, DejaVu Sans Mono, monospace">',
        f"<title>{escape(printable(chart.name))}</title>",
        *(line for frame in ladder.frames.values() for line in _box(ladder, frame)),
        *(line for route in ladder.routes for line in _arrow(ladder, route)),
        "</svg>",
    ]
    return "\n".join(lines) + "\n"


def _box(ladder: Ladder, frame: Frame) -> Iterator[str]:
    box = frame.box
    left, right = ladder.edge(frame, 0), ladder.edge(frame, 1)
    if box.shape == "fork":
        paint = f'fill="{_MUTED}"'
    elif frame.depth == 0:
        left, right, paint = ladder.left, ladder.right, 'fill="#ffffff" stroke="#c9ced8"'
    elif box.pseudo:
        paint = 'fill="#ffffff" stroke="#8a93a3" stroke-dasharray="4 3"'
    elif box.children:
        paint = 'fill="#f6f7fa" stroke="#aab1bf"'
    else:
        paint = 'fill="#e6eefc" stroke="#6f8fcb"'
    if frame.is_region:
        paint += ' stroke-width="1.5" stroke-dasharray="8 4"'
    yield (
        f'<rect x="{left:.1f}" y="{frame.top:.1f}" width="{right - left:.1f}" '
        f'height="{frame.bottom - frame.top:.1f}" rx="7" {paint}/>'
    )
    x, y = left + INSET + 4, frame.top + (frame.head - LINE * len(box.notes)) / 2 + 4
    if frame.initial:
        ink = "#ffffff" if box.shape == "fork" else _INK
        yield f'<circle cx="{left + 11:.1f}" cy="{y - 4.5:.1f}" r="3.5" fill="{ink}"/>'
    if box.shape == "fork":
        yield _text(x, y, "start" if frame.initial else "fork", 'fill="#ffffff"')
        return
    if box.shape == "final" or box.shape in HISTORY_SIGNS:
        yield from _sign(box.shape, right - INSET, y - 4.5)
    weight = "bold" if box.children else "normal"
    yield _text(x, y, box.label, f'fill="{_INK}" font-size="{FONT}" font-weight="{weight}"')
    for number, note in enumerate(box.notes, 1):
        yield _text(x, y + LINE * number, note, f'fill="{_MUTED}"')


def _sign(shape: str, x: float, y: float) -> Iterator[str]:
    """A ring around an H, or for a final state around a dot."""
    yield f'<circle cx="{x:.1f}" cy="{y:.1f}" r="10" fill="#ffffff" stroke="{_INK}"/>'
    if shape == "final":
        yield f'<circle cx="{x:.1f}" cy="{y:.1f}" r="6" fill="{_INK}"/>'
    else:
        yield _text(x, y + 4, HISTORY_SIGNS[shape], f'fill="{_INK}" text-anchor="middle"')


def _arrow(ladder: Ladder, route: Route) -> Iterator[str]:
    start, end = ladder.edge(route.source, route.side), ladder.edge(route.target, route.side)
    lane, leaves, arrives = ladder.lane(route), route.leaves_at, route.arrives_at
    colour = _INTERRUPTING if route.interrupts else _ARROW
    dashes = ' stroke-width="2" stroke-dasharray="6 3"' if route.interrupts else ""
    outward = 1 if route.side else -1
    turn, bend = lane - outward * _CORNER, _CORNER if arrives > leaves else -_CORNER
    yield (
        f'<path d="M{start:.1f} {leaves:.1f}H{turn:.1f}'
        f"Q{lane:.1f} {leaves:.1f} {lane:.1f} {leaves + bend:.1f}V{arrives - bend:.1f}"
        f'Q{lane:.1f} {arrives:.1f} {turn:.1f} {arrives:.1f}H{end + outward * 6:.1f}" '
        f'fill="none" stroke="{colour}"{dashes}/>'
    )
    yield f'<path d="M{end:.1f} {arrives:.1f}l{outward * 8} -3.5v7z" fill="{colour}"/>'
    x, anchor = (ladder.column + 8, "start") if route.side else (-8, "end")
    for above, line in enumerate(reversed(route.lines)):
        yield _text(x, leaves - 4 - LINE * above, line, f'fill="{_INK}" text-anchor="{anchor}"')


def _text(x: float, y: float, text: str, attributes: str) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" {attributes}>{escape(printable(text))}</text>'
