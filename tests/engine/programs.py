"""Seeded Python programs about numbers, and a way to run many of them in one native kernel."""

import itertools
import math
import random
import re
import runpy
import sys
import warnings
from textwrap import indent

import numpy as np

from tests.runtime.kit import faults, populate

PRELUDE = '''
import enum, math
from typing import NamedTuple
import numpy as np
import tickwise as tw

class Mode(enum.IntEnum):
    IDLE = 0
    WALK = 1
    RUN = 2

class Point(NamedTuple):
    x: float
    y: float

class Given(tw.Intent):
    which: int = 0
    x: float = 0.0
    y: float = 0.0
    n: int = 0
    m: int = 0

class Out(tw.Context):
    value: float = 0.0
    zero: float = 0.0
    tenth: float = 0.0
    twice: float = 0.0
    low: float = 0.0
    mode: Mode = Mode.WALK
    trail: tw.Array[float] = tw.array([0.1, -0.0, 1e16])
    counts: tw.Array[int] = tw.array([3, -1, 2**62])

DRAG, GAIN, STEP, ON = np.float32(0.1), np.float64(2.5), np.int64(3), np.True_
LIMITS, THIN = np.array([1.0, -2.0, 0.0]), np.array([0.1, -3.0, 7.5], np.float32)
TILES, SIZES = np.array([0, 7, 200], np.uint8), np.array([-5, 0, 2**40])
SHORTS, GRID = np.array([-300, 2, 0], np.int16), np.arange(6.0).reshape(2, 3)
MIXED, SPEEDS = (1, 2.5, 0), (1.0, -2.5, 0.0)

def show(out, value):
    """Store what tells an int from a float, and NumPy's scalars from Python's."""
    out.value = value
    out.zero = -(value * 0)
    out.tenth = value * 0.1
    out.twice = (value != 7) + (value != 7)
    out.low = value % 97

def clamp(value, low=0, high=1):
    if value < low:
        return low
    return high if value > high else value
'''
_REALS = [0.0, -0.0, 1.0, -2.0, 0.5, 2.5, -7.25, 0.1, 1e-9, 2.675, 100.0]
_WHOLES = [0, 1, -1, 2, 3, -7, 40, 300]
_HARD_REALS = [2.0**53, -(2.0**63), 1e300, 5e-324, math.inf, -math.inf, math.nan]
_HARD_WHOLES = [2**53 + 1, -(2**63), 2**63 - 1, 2**32, 64]


def inputs(count, seed=0):
    """Rows of `x, y, n, m`. The first half are everyday numbers."""
    pick = random.Random(seed).choice
    pools = [(_REALS, _WHOLES), (_REALS + _HARD_REALS, _WHOLES + _HARD_WHOLES)]
    return [
        (pick(reals), pick(reals), pick(wholes), pick(wholes))
        for reals, wholes in pools
        for _ in range(count // 2)
    ]


def module_of(programs, folder):
    """One state that runs the program whose number is `which`."""
    lines = [PRELUDE]
    for number, program in enumerate(programs):
        lines += [f"def program_{number}(out, x, y, n, m):", indent(program, "    "), ""]
    lines += ["@tw.state", "def run(given: Given, out: tw.Write[Out]) -> None:"]
    for number in range(len(programs)):
        call = f"program_{number}(out, given.x, given.y, given.n, given.m)"
        lines += [f"    if given.which == {number}:", f"        {call}"]
    path = folder / "programs.py"
    path.write_text("\n".join(lines) + "\n")
    return runpy.run_path(str(path))


def outcomes(module, cases, engine):
    """What each `(which, x, y, n, m)` leaves behind, and the cases that CPython ran."""
    text = "layers: {a: {states: {A: {logic: run}}}}"
    world, actors = populate(text, [module["run"]], engine, history=0)
    columns = map(np.array, zip(*cases, strict=True))
    actors.spawn_many(len(cases), **dict(zip(("which", "x", "y", "n", "m"), columns, strict=True)))
    faults(actors)
    in_cpython = []

    def watch(frame, event, _):
        if event == "call" and frame.f_code is module["run"].__code__:
            given = frame.f_locals["given"]
            in_cpython.append((given.which, given.x, given.y, given.n, given.m))

    sys.setprofile(watch)
    try:
        with warnings.catch_warnings(action="ignore"):
            world.tick()
    finally:
        sys.setprofile(None)
    return [a.fault.message if a.fault else repr(a.context) for a in actors], in_cpython


def compare(programs, folder, rows):
    """The differences between the engines, and the share of sound cases that stayed native."""
    module = module_of(programs, folder)
    cases = [(which, *row) for which, row in itertools.product(range(len(programs)), rows)]
    expected, _ = outcomes(module, cases, "python")
    with warnings.catch_warnings(action="error"):
        found, in_cpython = outcomes(module, cases, "native")
    differences = {
        programs[case[0]]: (case[1:], python, native)
        for case, python, native in zip(cases, expected, found, strict=True)
        if python != native
    }
    sound = sum(each.startswith("context(") for each in expected)
    return differences, (len(cases) - len(in_cpython)) / len(cases), sound / len(cases)


_WHOLE_LEAVES = (
    "n", "m", "n", "m", "0", "1", "2", "-3", "True", "Mode.RUN", "out.mode", "(x > y)", "STEP",
    "ON", "TILES[n % 3]", "SIZES[m % 3]", "SHORTS[n % 3]", "out.counts[m % 3]", "len(MIXED)",
)  # fmt: skip
_REAL_LEAVES = (
    "x", "y", "x", "y", "0.0", "0.5", "-1.5", "DRAG", "GAIN", "LIMITS[n % 3]", "THIN[m % 3]",
    "MIXED[n % 3]", "SPEEDS[Mode.WALK]", "GRID[m % 2, 1]", "out.trail[n % 3]", "max(0, x)",
    "min(LIMITS)", "sum(THIN)", "sum(out.trail)", "max(MIXED)",
)  # fmt: skip
# In a form, W is any expression that cannot be a float, and R any at all.
_WHOLE_FORMS = (
    "(W + W)", "(W - W)", "(W * W)", "(W // W)", "(W % W)", "(W & W)", "(W | W)", "(W ^ W)",
    "(W << W % 70)", "(W >> W % 70)", "(~W)", "(-W)", "abs(W)", "min(W, W)", "(W if R else W)",
    "(R < R)", "(R == R)", "(R >= R)", "(R < R <= R)", "(not R)", "bool(R)", "int(R)", "round(R)",
    "math.floor(R)", "math.ceil(R)", "(W and W)", "(R in (R, R))", "((R, R) == (R, R))",
    "(W * W & 0xFFFF)", "math.isfinite(R)", "math.gcd(W, W)", "len(range(W, W))",
)  # fmt: skip
_REAL_FORMS = (
    "(R + R)", "(R - R)", "(R * R)", "(R / R)", "(R // R)", "(R % R)", "(-R)", "(+R)", "abs(R)",
    "min(R, R)", "max(R, R, R)", "(R if R else R)", "(R or R)", "float(R)", "clamp(R)",
    "(float(R) ** 2)", "(clamp(float(R), -3, 3) ** (int(R) % 5 - 1))", "divmod(R, R)[n % 2]",
    "sum((R, R, R))", "(R, R)[m % 2]", "Point(R, R).y", "math.sqrt(abs(R))", "math.atan2(R, R)",
    "math.copysign(R, R)", "math.hypot(R, R)", "round(float(R), n % 5 - 1)", "math.sin(R)",
    "math.fmod(R, R)", "math.tanh(R)", "math.degrees(R)", "math.log(abs(R) + 2, 3)", "W", "W",
)  # fmt: skip
_STATEMENTS = (
    "a = R",
    "b += R",
    "a, b = b, R",
    "if R > R:\n    a = R",
    "if (c := R) < R:\n    b = c",
    "if x > R:\n    c = R\nif R:\n    a = c",
    "for k in range(n % 4):\n    a = a + k * R",
    "for item in LIMITS:\n    b = max(b, item * R)",
    "for k, item in enumerate(MIXED, start=1):\n    if item < R:\n        continue\n"
    "    a -= item * k",
    "for item, other in zip(THIN, out.trail):\n    if other > R:\n        break\n    b = item",
    "k = 0\nwhile k < 3 and b < R:\n    b, k = b * 2 + 1, k + 1",
    "try:\n    a = R / R\nexcept ZeroDivisionError:\n    a = -1",
    "assert R != 2, f'it is {n}'",
    "out.trail = [R, a, b]",
    "out.counts[m % 3] = W * W",
)


def generate(seed):
    """A program of a few statements, which ends by showing an expression."""
    chance = random.Random(seed)

    def expression(hole, depth):
        if depth == 0 or chance.random() < 0.2:
            return chance.choice(_WHOLE_LEAVES if hole == "W" else (*_REAL_LEAVES, "a", "b", "n"))
        return filled(chance.choice(_WHOLE_FORMS if hole == "W" else _REAL_FORMS), depth - 1)

    def filled(form, depth):
        return re.sub(r"\b[WR]\b", lambda hole: expression(hole[0], depth), form)

    statements = [filled(chance.choice(_STATEMENTS), 1) for _ in range(2)]
    return "\n".join(["a, b = 0, y", *statements, filled("show(out, R)", 3)])
