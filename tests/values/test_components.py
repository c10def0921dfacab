"""The Python engine runs a copy of logic whose vectors are floats. It must do as the original."""

import importlib.util
import random
import sys
import traceback
from types import SimpleNamespace

import pytest

import tickwise as tw
from tests.runtime.kit import faults, populate

HEADER = """
import tickwise as tw
from tickwise import Vec2

class Data(tw.Context):
    p: Vec2 = Vec2(1, 2)
    q: Vec2 = Vec2(-3, 0.5)
    n: float = 0.5
    route: tw.List[Vec2] = tw.up_to(2, [(0, 0), (4, 1)])

class Sky(tw.Shared):
    wind: Vec2 = Vec2(0.25, -1)

NORTH = Vec2(0, 1)
new = tuple.__new__

def read(numbers, at=0):
    return new(Vec2, (numbers[at], numbers[at + 1]))

def nudge(data):
    "Changes fields in the middle of an expression, so that the order of evaluation shows."
    data.p, data.n = Vec2(data.q.y, data.n), data.n * 0.5 + 1
    return data.n

def flip(v):
    return Vec2(v[1], v[0])

def pull(data, v, w, by=2.0):
    if v.x > 1:
        return v
    v = v - w
    data.q = v * by
    return flip(data.q) + v.normalized()

def gap(v, w):
    w = w.x
    return v.length() + w

def shrink(v, times):
    return shrink(v * 0.5, times - 1) if times else v

@tw.state
def act(data: tw.Write[Data], sky: Sky, tick: tw.Tick, home: Vec2 = Vec2(2, 2), k: float = 1.5):
    a, n = data.q, 2
    b = c = data.p
    c = -b
    m = 0.25
"""
VECTORS = [
    "({v} + {o})", "({v} - {o})", "({o} - {v})", "({v} * {n})", "({n} * {v})", "({v} / {n})",
    "(-{v})", "{v}.normalized()", "{v}.lerp({o}, {n})", "{v}.move_towards({o}, {n})",
    "{v}.clamp_length({n})", "{v}.rotated({n})", "tw.Vec2({n}, {n})", "flip({v})",
    "({v} if {t} else {v})", "{v}.lerp(weight={n}, other={v})", "[{v} for _ in (1,)][0]",
    "Vec2(*{v})", "pull(data, {v}, {o})", "pull(data, {v}, {v}, {n})", "shrink({v}, 2)",
    "read({v})", "read(({n}, {n}, {n}), 1)",
]  # fmt: skip
NUMBERS = [
    "{v}.length()", "{v}.dot({o})", "{v}.cross({v})", "{v}.distance_to({o})", "{v}.x", "{v}[1]",
    "gap({v}, {v})",
    "{v}.angle()", "({n} + {n})", "({n} * {n})", "max({n}, {n})", "({t} and {n} or {n})",
]  # fmt: skip
TESTS = [
    "({v} == {v})",
    "({v} != {o})",
    "({n} < {n})",
    "({t} and {t})",
    "({t} or {t})",
    "(not {v})",
]
FORMS = {"v": VECTORS, "n": NUMBERS, "t": TESTS, "o": ["{v}", "{v}", "({n}, {n})"]}
ATOMS = {
    "v": ["data.p", "data.q", "a", "b", "c", "home", "sky.wind", "data.route[1]", "NORTH"],
    "n": ["data.n", "n", "m", "k", "tick.dt", "3", "0.0", "nudge(data)", "nudge(data)"],
    "t": ["(data.n > 1)", "(nudge(data) > 1.8)"],
    "o": ["b", "(1, 2)"],
}
STATEMENTS = [
    "data.p = {v}", "data.q += {v}", "b = {v}", "a = {v}", "c *= {n}", "data.q = b = {v}",
    "b = c = Vec2(c.y, b.x)", "n, m = {v}", "data.n += {n}", "data.route[0] = {v}", "b, a = {v}, b",
    "b, c = c, {v}", "data.p, m, c = {v}, {n}, {v}", "data.n, m = {v}",
    "if {t}:\n        b = {v}\n    elif {t}:\n        data.p = {v}", "m = {n}",
    "for c in data.route:\n        data.p += c - {v}",
    "while data.n < 1 and {t}:\n        data.n += 1 + {v}.length()",
    "try:\n        c = {v} / 0\n    except ZeroDivisionError:\n        data.q = {v}",
]  # fmt: skip


def fill(source, form, depth):
    while "{" in form:
        before, _, rest = form.partition("{")
        options = ATOMS if depth == 0 or source.random() < 0.3 else FORMS
        form = before + fill(source, source.choice(options[rest[0]]), depth - 1) + rest[2:]
    return form


def imported(path, text):
    path.write_text(text)
    spec = importlib.util.spec_from_file_location(path.stem, path)
    spec.loader.exec_module(module := importlib.util.module_from_spec(spec))
    return module


def one_tick(module):
    world, actors = populate("layers: {main: {states: {A: {logic: act}}}}", [module.act], hz=4)
    actor, heard = actors.spawn(), faults(actors)
    world.tick()
    return actor, heard


@pytest.mark.parametrize("seed", range(2))
def test_generated_logic_gives_the_bits_that_it_gives_when_it_is_called_plainly(seed, tmp_path):
    source, ran = random.Random(seed), 0
    for number in range(20):
        lines = [fill(source, source.choice(STATEMENTS), 3) for _ in range(3)]
        lines.append("data.route = [a + b, c * m * n]")
        text = HEADER + "".join(f"    {line}\n" for line in lines)
        module = imported(tmp_path / f"logic_{number}.py", text)
        actor, heard = one_tick(module)
        data = SimpleNamespace(p=module.Data.p, q=module.Data.q, n=0.5)
        data.route = [tw.Vec2(0, 0), tw.Vec2(4, 1)]
        try:
            module.act(data, module.Sky, SimpleNamespace(dt=0.25))
        except (ValueError, ZeroDivisionError) as error:
            assert [type(fault.error) for fault in heard] == [type(error)], text
        else:
            found = {name: getattr(actor.context, name) for name in vars(data)}
            assert (heard, repr(found)) == ([], repr(vars(data))), text
            ran += 1
    assert ran >= 10


def test_a_fault_points_at_the_line_that_was_written_and_no_method_was_called(tmp_path):
    module = imported(tmp_path / "logic.py", HEADER + "    data.p = (b + c) / data.route[0].x\n")
    _, (fault,) = one_tick(module)
    last = traceback.extract_tb(fault.error.__traceback__)[-1]
    assert (last.name, last.line) == ("act", "data.p = (b + c) / data.route[0].x")


def test_a_file_that_was_edited_after_it_was_imported_does_not_change_what_runs(tmp_path):
    module = imported(tmp_path / "logic.py", HEADER + "    data.p = data.p - data.q\n")
    (tmp_path / "logic.py").write_text(HEADER + "    data.p = data.q - data.p\n")
    assert one_tick(module)[0].context.p == (4, 1.5)


REBINDING = """
import geometry
import tickwise as tw

class Data(tw.Context):
    p: tw.Vec2 = tw.Vec2(1, 2)

STEP = tw.Vec2(1, 0)

def doubled(v):
    return v * 2

@tw.state
class Act:
    def update(self, data: tw.Write[Data], *, tick: tw.Tick):
        data.p = self.shifted(doubled(geometry.turned(data.p)))

    def shifted(self, v):
        return v + STEP
"""
GEOMETRY = """
def turned(v):
    return negated(v) * 1

def negated(v):
    return -v
"""


@pytest.mark.parametrize(
    ("target", "value", "expected"),
    [
        ("moving.doubled", lambda v: v, (0, -2)),
        ("moving.STEP", (0, 1), (-2, -3)),
        ("moving.Act.shifted", lambda self, v: v, (-2, -4)),
        ("moving.geometry", SimpleNamespace(turned=lambda v: v), (3, 4)),
        ("geometry.turned", lambda v: v, (3, 4)),
        ("geometry.negated", lambda v: v, (3, 4)),
    ],
)
def test_a_helper_or_a_constant_that_is_replaced_later_is_the_one_used(
    target, value, expected, tmp_path, monkeypatch
):
    for name, text in [("geometry", GEOMETRY), ("moving", REBINDING)]:
        monkeypatch.setitem(sys.modules, name, module := imported(tmp_path / f"{name}.py", text))
    world, actors = populate("layers: {main: {states: {A: {logic: Act}}}}", [module.Act])
    actor = actors.spawn()
    with monkeypatch.context() as patch:
        patch.setattr(target, value)
        world.tick()
    assert actor.context.p == expected
    actor.context.p = 1, 2
    world.tick()
    assert actor.context.p == (-1, -4)


def test_a_later_world_shares_a_copy_until_a_helper_is_edited_in_place(tmp_path, monkeypatch):
    for name, text in [("geometry", GEOMETRY), ("moving", REBINDING)]:
        monkeypatch.setitem(sys.modules, name, module := imported(tmp_path / f"{name}.py", text))

    def play():
        """Gives the result, and the code that ran for the callback."""
        world, actors = populate("layers: {main: {states: {A: {logic: Act}}}}", [module.Act])
        actor, calls = actors.spawn(), {}
        sys.setprofile(lambda frame, *_: calls.setdefault(frame.f_code.co_qualname, frame.f_code))
        try:
            world.tick()
        finally:
            sys.setprofile(None)
        return actor.context.p, calls["Act.update"]

    (first, code), (second, same) = play(), play()
    assert (first, second) == ((-1, -4), (-1, -4))
    assert code is same is not module.Act.update.__code__
    module.doubled.__code__ = (lambda v: v).__code__
    assert play()[0] == (0, -2)


def test_a_breakpoint_sees_the_variables_that_were_written(tmp_path, monkeypatch):
    seen = {}
    monkeypatch.setattr(sys, "breakpointhook", lambda: seen.update(sys._getframe(1).f_locals))
    one_tick(imported(tmp_path / "logic.py", HEADER + "    breakpoint()\n"))
    assert (seen["a"], seen["c"]) == ((-3, 0.5), (-1, -2))


def test_a_vector_is_itself(tmp_path):
    lines = "    best = c if c.x < b.x else b\n    data.n = 1 if best is c else 2\n"
    assert one_tick(imported(tmp_path / "logic.py", HEADER + lines))[0].context.n == 1
