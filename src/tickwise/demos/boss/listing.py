"""Draws the source of the script that the boss is running, with the line at which it waits."""

import ast
import re
from functools import cache, lru_cache
from pathlib import Path

import pygame
from pygame import Rect, Surface

import tickwise as tw
from tickwise.api.tools import executor_of
from tickwise.demos.paint import DIM, GOLD, WHITE, box, text
from tickwise.inspect.scripts import source_of

_LINE_HEIGHT, _ROWS, _MARGIN = 24, 18, 44
_TOKENS = re.compile(
    r"(?P<comment>#.*)|(?P<text>\".*?\")|(?P<wait>\bawait\b)|(?P<number>\b\d[\d.]*)"
    r"|(?P<word>\b(?:async|def|for|in|while|with|as|if|else|not|try|finally|lambda)\b)|\w+|\W"
)
_COLOURS = {
    "comment": "#8583a3", "text": "#9be8a8", "wait": GOLD, "number": "#8fd8ff", "word": "#ff8fbd",
}  # fmt: skip


def draw_listing(surface: Surface, area: Rect, boss: tw.Actor) -> None:
    script = next((each for each in boss.scripts() if each.frames), None)
    heading = text(surface, boss.state() or "", 34, topleft=(area.left + 20, area.top + 20))
    if script is None:
        text(surface, "No script is running.", 24, DIM, topleft=heading.move(0, 48).topleft)
        return
    frame = script.frames[0]
    text(surface, Path(frame.file).name, 22, DIM, midright=(area.right - 20, heading.centery))
    # The file itself may hold an edit that was refused.
    source = source_of(executor_of(boss.population).layout, frame.file) or ""
    lines = _function_at(source, frame.line)
    first = max(min(lines), min(frame.line - _ROWS // 2, max(lines) - _ROWS + 1))
    for row, number in enumerate(n for n in range(first, first + _ROWS) if n in lines):
        y = area.top + 72 + row * _LINE_HEIGHT
        if number == frame.line:
            box(surface, "#433a5e", (area.left, y - 12, area.width, _LINE_HEIGHT))
            box(surface, GOLD, (area.left, y - 12, 4, _LINE_HEIGHT))
        text(surface, str(number), 18, "#6d6a8a", midright=(area.left + _MARGIN - 10, y))
        surface.blit(_coloured(lines[number]), (area.left + _MARGIN, y - 7))
    inside = "".join(f"in {each.function}: " for each in script.frames[1:])
    left, y = area.left + 20, area.top + 520
    text(surface, inside + script.waits, 24, GOLD, topleft=(left, y))
    values = [
        f"{name} = {value:.4g}"
        for each in script.frames
        for name, value in each.locals
        if isinstance(value, int | float)
    ]
    text(surface, "     ".join(values), 24, topleft=(left, y + 26))


@lru_cache(maxsize=32)
def _function_at(source: str, line: int) -> dict[int, str]:
    """The lines of the script that has `line`, by number. Its parameters are left out."""
    scripts = (
        each for each in ast.walk(ast.parse(source)) if isinstance(each, ast.AsyncFunctionDef)
    )
    script = next(each for each in scripts if each.lineno <= line <= (each.end_lineno or 0))
    lines = dict(enumerate(source.split("\n"), 1))
    body = range(script.body[0].lineno, (script.end_lineno or 0) + 1)
    return {script.lineno: f"async def {script.name}(...):"} | {n: lines[n] for n in body}


@lru_cache(maxsize=128)
def _coloured(line: str) -> Surface:
    sheet = Surface((600, _LINE_HEIGHT), pygame.SRCALPHA)
    x = 4 * (len(line) - len(line.lstrip()))
    for token in _TOKENS.finditer(line.strip()):
        face = _font().render(token[0], True, _COLOURS.get(token.lastgroup or "", WHITE))
        sheet.blit(face, (x, 0))
        x += face.width
    return sheet


@cache
def _font() -> pygame.Font:
    return pygame.Font(None, 21)
