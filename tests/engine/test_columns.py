"""A crowd's step by columns leaves the very bytes and faults that the step of each row does."""

import os
import random
import re
import runpy
import sys
import traceback
from textwrap import indent

import numpy as np
import pytest

import tickwise as tw
from tests.engine.programs import inputs
from tests.engine.ways import by_columns, row_by_row, shares_by_columns
from tests.runtime.kit import faults, moves, populate, run
from tickwise.bench.shapes import hierarchy, kinds, sentries

COUNT = 400
MODULE = """
import enum, functools, math
import numpy as np
import tickwise as tw

class Mode(enum.IntEnum):
    IDLE = 0
    RUN = 2

class Side(enum.IntEnum):
    LEFT = 0
    RIGHT = 1

    def __neg__(self):
        return Side(1 - self)

class Given(tw.Intent):
    x: float = 0.0
    y: float = 0.0
    n: int = 0
    m: int = 0

class Sky(tw.Shared):
    wind: float = 0.25
    day: int = 3

class Out(tw.Context):
    value: float = -0.0
    zero: float = 0.0
    thin: np.float32 = 0.1
    whole: int = 2**63 - 2
    byte: np.uint8 = 250
    flag: bool = False
    mode: Mode = Mode.IDLE
    pos: tw.Vec2 = tw.Vec2(1.0, -0.0)
    spin: tw.Vec3

class Ping(tw.Event):
    amount: int = 4
    power: np.float32
    mode: Mode
    place: tw.Vec2

class Pong(tw.Event, lossy=True):
    pass

class Odd(tw.Event):
    amount: int

    def __init__(self, amount=0):
        super().__init__(amount=amount + 1)

UP = tw.Vec2(0, 1)
GAIN, SPEEDS, SIZES, MIXED = 2.5, (1.0, -2.5, 0.0), (-5, 0, 2**40), (1, 2.5)

def clamp(value, low=0, high=1):
    if value < low:
        return low
    return high if value > high else value

def spread(depth):
    return 1 if depth <= 0 else spread(depth - 1) + spread(depth - 1) + spread(depth - 1)

def bump(out):
    out.byte += 3
    return out.byte

@tw.state
class Program:
    weight: float = 1.5
    LIMIT = 7

    @property
    def half(self):
        return self.weight / 2

    @functools.cached_property
    def endless(self):
        return 1 / 0

    def scaled(self, value, *, by=2):
        return value * by * self.weight

    def update(
        self, given: Given, out: tw.Write[Out], sky: Sky, tick: tw.Tick, chance: tw.Random,
        outbox: tw.Outbox,
    ) -> None:
        x, y, n, m = given.x, given.y, given.n, given.m
"""
# In a form, W is any number that cannot be a float, R any number at all, and V a vector.
_LEAVES = {
    "W": "n m n m 0 1 -3 True Mode.RUN out.mode (x>y) out.whole out.byte out.flag SIZES[n%3] "
    "sky.day tick.number self.LIMIT bump(out) 0x4000000000000000",
    "R": "x y x y a b n 0.0 -0.0 0.5 GAIN SPEEDS[m%3] MIXED[1] out.value out.thin sky.wind "
    "tick.dt tick.seconds self.half math.pi chance.random() max(0,x)",
    "V": "out.pos UP tw.Vec2(x,y) tw.Vec2(y=n) tw.Vec2()",
}
_FORMS = {
    "W": (
        "(W + W)", "(W - W)", "(W * W)", "(W // W)", "(W % W)", "(W & W)", "(W | W)", "(W ^ W)",
        "(W >> 3)", "(-W)", "abs(W)", "min(W, W)", "(W if R else W)", "(R < R)", "(R == R)",
        "(R != R)", "(R < R <= R)", "(not R)", "bool(R)", "int(R)", "round(R)", "math.floor(R)",
        "math.ceil(R)", "(W and W)", "(W * W & 0xFFFF)", "chance.randint(W, W)", "SIZES[W]",
    ),
    "R": (
        "(R + R)", "(R - R)", "(R * R)", "(R / R)", "(R // R)", "(R % R)", "(-R)", "abs(R)",
        "min(R, R)", "max(R, R, R)", "(R if R else R)", "(R or R)", "float(R)", "clamp(R)",
        "clamp(R, high=R)", "math.sqrt(R)", "self.scaled(R, by=R)", "W", "W", "V.x", "V[1]",
        "V.length()", "V.dot((R, R))", "(V == V)", "(R if V else R)",
    ),
    "V": (
        "(V + V)", "((R, R) - V)", "(V * R)", "(R * V)", "(V / R)", "(-V)", "V.normalized()",
        "V.move_towards(V, R)", "V.clamp_length(R)", "V.lerp(V, R)", "(V if R else V)",
    ),
}  # fmt: skip
_STATEMENTS = (
    "a = R", "b += R", "a, b = b, R", "if R > R:\n    a = R", "if R and R:\n    b -= R",
    "if x > R:\n    c = R\nif n > 2:\n    a = c", "assert R != 2", "out.thin += R",
    "out.whole += W", "out.byte -= W", "out.flag = R", "if R:\n    out.mode = W",
    "if R < R:\n    out.value += R\nelif W:\n    out.value -= 0.5",
    "if R > R:\n    out.whole = 0\n    return", "if n == 3:\n    out.whole = R",
    "out.pos += V", "a, b = out.pos = V", "outbox.emit(Ping(place=V))", "out.pos = (R, R)",
    "outbox.emit(Ping(W, power=R))", "if R:\n    outbox.send(W, Pong())",
)  # fmt: skip
# Each stays in columns for all everyday numbers.
EVERYDAY = [
    "out.value += x * tick.dt\nout.whole += 1\nout.flag = out.whole >= m",
    "if x > 0:\n    out.value += y\nelif n:\n    out.value -= 0.0",
    "if y:\n    out.value = x / y + x // y + x % y",
    "if m == 0:\n    return\nout.whole = n // m + n % m\nout.value = n / m",
    "out.value = max(0, x) * y\nout.thin = clamp(x) + self.half",
    "out.flag, out.byte = out.byte > 252, out.flag + bump(out)",
    "out.value = chance.uniform(x, y) + sky.wind * SPEEDS[n % 3]",
    "out.mode = Mode.RUN if n > 0 and not x < y <= 3 else Mode.IDLE",
    "out.whole = (n * 6364136223846793005 + m) & 0xFFFF_FFFF",
    "if x > 0:\n    outbox.emit(Ping(n, y))\noutbox.send(abs(m), Pong())\n"
    "if y < 1:\n    outbox.broadcast(Ping(mode=Mode.RUN))",
    "if n == 3:\n    outbox.despawn()",
    "out.pos = goal = out.pos.move_towards((x, y), 0.5)\nout.flag = goal == tw.Vec2(x, y)",
    "out.spin = (out.spin + (x, y, n)).cross(tw.Vec3(z=2)).normalized() * tick.dt",
    "outbox.emit(Ping(place=-UP * x if n else (y * out.pos).clamp_length(1.0)))",
]
# In each, columns alone would give another result or no fault for some rows.
AWKWARD = [
    "out.flag = n + m > 0",
    "out.flag = n == x",
    "out.value = n / m",
    "out.value = n * m",
    "out.value = -max(0, x)",
    "out.value = (0 if x > 0 else 0.0) * -1",
    "out.value = x * y - x",
    "out.whole = abs(n) // 2 + -m // 2",
    "out.whole = n // m",
    "out.whole = int(x) + round(y)",
    "out.whole = x",
    "out.mode = n",
    "out.value = SPEEDS[n] * MIXED[m % 2]",
    "out.value = math.sqrt(x)",
    "if x > 0:\n    speed = 5.0\nout.value = speed",
    "out.value = 1.0\nunused = 1 / x",
    "out.value = clamp(x, 1, 2, 3)",
    "out.thin = x * 1e30",
    "if x > 0:\n    unused = math.no_such_name",
    "outbox.send(n, Ping(power=x, mode=m))",
    "outbox.emit(Ping(n))\nout.value = 1 / x",
    "outbox.emit(Odd(n))",
    "out.whole = -Side.RIGHT",
    "out.value = (SIZES[2] * SIZES[2], 0)[n % 2]",
    "unused = self.endless",
    "aim = tw.Vec2(x, y)\nout.flag = aim == aim",
    "out.pos = out.spin if x > 0 else UP / y",
    "out.pos = tw.Vec2(x, x=y) if n else out.pos.rotated(x)",
    "outbox.emit(Ping())\n" * 3
    + "if x > 0:\n    outbox.emit(Pong())\nif y > 0:\n    outbox.emit(Ping())",
]


def generate(seed):
    chance = random.Random(seed)

    def expression(hole, depth):
        if depth == 0 or chance.random() < 0.25:
            return chance.choice(_LEAVES[hole].split())
        return filled(chance.choice(_FORMS[hole]), depth - 1)

    def filled(form, depth):
        return re.sub(r"\b[WRV]\b", lambda hole: expression(hole[0], depth), form)

    statements = [filled(chance.choice(_STATEMENTS), 1) for _ in range(2)]
    last = filled("a = R\nout.value += a\nout.zero = a * 0", 2)
    return "\n".join(["a, b = 0.5, y", *statements, last])


def logic_of(program, folder):
    path = folder / f"program_{len(list(folder.iterdir()))}.py"
    path.write_text(MODULE + indent(program, " " * 8) + "\n")
    return runpy.run_path(str(path))["Program"]


def outcome(logic, rows):
    """The checksums, and each fault with the user's lines in its traceback."""
    world = tw.World(history=0)
    graph = tw.loads("{tickwise: 1, layers: {a: {states: {A: {logic: Program}}}}}", [logic])
    crowd = world.add(graph, outbox=3)
    crowd.spawn_many(len(rows), **dict(zip("xynm", map(np.array, zip(*rows)))))  # noqa: B905
    heard, checksums = faults(crowd), []
    for _ in range(3):
        world.tick()
        checksums.append(world.checksum())
    frames = (traceback.extract_tb(fault.error.__traceback__) for fault in heard)
    lines = [[it.lineno for it in each if "program_" in it.filename] for each in frames]
    return checksums, crowd.context.value.tobytes(), [fault.message for fault in heard], lines


def share_of(program, folder, rows):
    """Of the rows that columns do in the first tick, once the results have been compared."""
    logic = logic_of(program, folder)
    with row_by_row():
        expected = outcome(logic, rows)
    with by_columns() as shares:
        assert outcome(logic, rows) == expected, program
    return shares[0]


@pytest.mark.parametrize("program", EVERYDAY)
def test_everyday_logic_runs_by_columns(program, tmp_path):
    assert share_of(program, tmp_path, inputs(COUNT)[: COUNT // 2]) == 1
    share_of(program, tmp_path, inputs(COUNT)[COUNT // 2 :])


@pytest.mark.parametrize("program", AWKWARD)
def test_awkward_logic_is_the_same(program, tmp_path):
    corners = [(2.0**53, 1.0, 2**53 + 1, 3), (0.0, 0.0, -(2**63), -1), (0.0, 0.0, 2**63 - 1, 1)]
    share_of(program, tmp_path, [*inputs(COUNT)[COUNT // 2 :], *corners])


@pytest.mark.filterwarnings("ignore:.*recursion")
def test_planning_does_not_follow_a_recursion(tmp_path):
    rows = [(0.0, 0.0, depth, 0) for depth in (0, 0, 0, 1)] * (COUNT // 4)
    assert share_of("out.whole = spread(n)", tmp_path, rows) == 0.75


@pytest.mark.slow
def test_generated_logic_is_the_same(tmp_path):
    seeds = range(25 * int(os.environ.get("TICKWISE_PROGRAM_SEEDS", 1)))
    shares = [share_of(generate(seed), tmp_path, inputs(COUNT // 2, seed)) for seed in seeds]
    # Leaving every row would also make them the same.
    assert np.mean(shares) > 0.4


def checksums(shape, is_heard):
    world = tw.World(history=0)
    crowd = shape.populate(world, COUNT)
    heard, found = moves(crowd) if is_heard else [], []
    for tick in range(45):
        crowd.intents.sign[:] = shape.signs(COUNT, tick)
        if tick == 20:
            crowd[3].suspend()
            crowd[4].time_scale = 0.5
        world.tick(1 / 60 + tick % 3 / 500)
        found.append(world.checksum())
    return found, heard


@pytest.mark.parametrize("is_heard", [False, True])
@pytest.mark.parametrize("shape", [sentries, hierarchy, kinds.FORMS[0], kinds.FORMS[2]])
def test_a_crowd_with_simple_logic_goes_by_columns_unasked(shape, is_heard):
    with shares_by_columns() as shares:
        found = checksums(shape, is_heard)
    with row_by_row():
        assert checksums(shape, is_heard) == found
    assert np.median(shares) > 0.75


class Knock(tw.Event):
    pass


@pytest.mark.parametrize(("knocks", "share"), [(1, 1), (2, 1), (3, 1 - 1 / COUNT)])
def test_mail_raises_its_signal_unless_the_inbox_overflows(knocks, share):
    text = """{tickwise: 1, signals: [knocked], events: [{event: Knock, signal: knocked}], layers:
        {a: {states: {Shut: , Open: }, transitions: [{from: Shut, to: Open, on: knocked}]}}}"""
    world = tw.World()
    crowd = world.add(tw.loads(text, [Knock]), inbox=2)
    crowd.spawn_many(COUNT)
    heard = faults(crowd)
    for row in [2, 4, *[7] * knocks]:
        crowd[row].send(Knock())
    with by_columns() as shares:
        world.tick()
    assert shares == [share]
    opened = [row for row, actor in enumerate(crowd) if actor.is_in("Open")]
    assert opened == ([2, 4, 7] if share == 1 else [2, 4])
    assert len(heard) == (share < 1)


PACE = 1.0
CALLS = 0


class Body(tw.Context):
    x: float = 0.0


def step_of(pace):
    return pace


@tw.state
def walk(body: tw.Write[Body]) -> None:
    body.x += step_of(PACE)


def walkers(logic="walk"):
    world, crowd = populate(f"layers: {{a: {{states: {{A: {{logic: {logic}}}}}}}}}", globals())
    crowd.spawn_many(COUNT)
    return world, crowd


@pytest.mark.parametrize(
    "change",
    [
        lambda patch: patch.setitem(globals(), "PACE", 3.0),
        lambda patch: patch.setitem(globals(), "step_of", lambda pace: 3 * pace),
        lambda patch: patch.setattr(step_of, "__code__", (lambda pace: 3 * pace).__code__),
    ],
)
def test_a_change_to_what_logic_names_counts_from_the_next_tick(change, monkeypatch):
    world, crowd = walkers()
    with by_columns() as shares:
        world.tick()
        change(monkeypatch)
        world.tick()
    assert shares == [1, 0]
    assert set(crowd.context.x.tolist()) == {4.0}


def test_columns_come_back_with_a_global_that_has_settled(monkeypatch):
    world, crowd = walkers()
    with by_columns() as shares:
        world.tick()
        monkeypatch.setitem(globals(), "PACE", 2)
        run(world, 70)
    assert shares[-1] == 1
    assert set(crowd.context.x.tolist()) == {141.0}


@tw.state
def queue(body: tw.Write[Body]) -> None:
    if body.x < 0:
        count_call()
    body.x = CALLS


def count_call():
    global CALLS
    CALLS += 1


@pytest.mark.filterwarnings("ignore:.*CALLS")
def test_logic_that_changes_a_global_runs_in_order_of_row(monkeypatch):
    monkeypatch.setitem(globals(), "CALLS", 0)
    world, crowd = walkers("queue")
    crowd.context.x[5] = -1
    with by_columns():
        world.tick()
    assert crowd.context.x.tolist() == [0] * 5 + [1] * (COUNT - 5)


class Tally:
    calls = 0

    @classmethod
    def add(cls):
        cls.calls += 1


def add_by_name():
    setattr(Tally, "calls", Tally.calls + 1)  # noqa: B010


@pytest.mark.parametrize("add", [lambda: Tally.add(), add_by_name])
def test_so_does_logic_whose_change_gets_no_warning(add, monkeypatch):
    @tw.state
    def count(body: tw.Write[Body]) -> None:
        if body.x < 0:
            add()
        body.x = Tally.calls

    monkeypatch.setattr(Tally, "calls", 0)
    world, crowd = populate("layers: {a: {states: {A: {logic: count}}}}", [count])
    crowd.spawn_many(COUNT)
    crowd.context.x[5] = -1
    with by_columns():
        world.tick()
    assert crowd.context.x.tolist() == [0] * 5 + [1] * (COUNT - 5)


def test_a_debugger_sees_every_call():
    world, _ = walkers()
    world.tick()
    called, before = [], sys.gettrace()
    sys.settrace(lambda frame, *_: called.append(frame.f_code))
    try:
        world.tick()
    finally:
        sys.settrace(before)
    assert called.count(step_of.__code__) == COUNT
