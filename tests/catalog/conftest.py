import sys
import textwrap
from types import ModuleType

import pytest

PRELUDE = """\
import abc, dataclasses, datetime, enum, functools, math, os, random, time, typing
import numpy as np
import tickwise as tw
class Mode(enum.IntEnum):
    CALM = 0
    ANGRY = 1
class Senses(tw.Intent):
    distance: float = 9.0
class Cues(tw.Signals):
    hit: bool
class Body(tw.Context):
    x: float
    mode: Mode
    pos: tw.Array[float] = tw.array([0.0] * 3)
class Move(tw.Operation):
    speed: float
    aim: tw.Array[float] = tw.array([0.0] * 2)
class Notes(tw.Memory):
    count: int
    at: tw.Vec2
    word: str
    path: tw.List[tw.Vec2] = tw.up_to(2)
class Map(tw.Shared):
    stops: tw.Array[float]
    open: tw.List[int] = tw.up_to(2)
class Damage(tw.Event):
    amount: float
class Bench(tw.Lease, slots=2):
    pass
"""


@pytest.fixture
def module(tmp_path, monkeypatch):
    """Makes a module, with a real file, from the prelude and some more source."""
    made = []

    def make(source, header=""):
        path = tmp_path / f"logic_{len(made)}.py"
        path.write_text(header + PRELUDE + textwrap.dedent(source), encoding="utf-8")
        made.append(ModuleType(path.stem))
        monkeypatch.setitem(sys.modules, path.stem, made[-1])
        exec(compile(path.read_bytes(), str(path), "exec"), vars(made[-1]))
        return made[-1]

    return make


@pytest.fixture
def pointed():
    """Each diagnostic's code, with the text that its carets stand under."""

    def summarise(diagnostics):
        return [
            (each.code, each.excerpt[each.location.column - 1 :][: each.location.length])
            for each in diagnostics
        ]

    return summarise
