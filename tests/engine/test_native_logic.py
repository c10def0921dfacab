"""What logic may do, and that it does the same on both engines."""

import math
import re
import sys
import threading
from dataclasses import dataclass
from enum import IntEnum
from typing import ClassVar

import numpy as np
import pytest

import tickwise as tw
from tests.runtime.kit import faults, populate

pytestmark = pytest.mark.native

ONE_STATE = "layers: {main: {states: {A: {logic: %s}}}}"
this_module = sys.modules[__name__]
GAIN = 3
WEIGHTS = (1.0, 2.0, 4.0)


class Gait(IntEnum):
    WALK = 1
    RUN = 2


class Given(tw.Intent):
    a: float = 0.0
    which: int = 0


class Out(tw.Context):
    x: float = 0.0
    n: int = 0
    gait: Gait = Gait.WALK
    small: np.uint8 = np.uint8(200)
    thin: np.float32 = np.float32(0.1)
    trail: tw.Array[float] = tw.array([1.0, 2.0, 3.0])


@dataclass(frozen=True)
class Aim:
    spread: float = 0.5


def total(values, scale=1.0):
    return sum(values) * scale


def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)


@tw.state
class Everything:
    LIMIT: ClassVar[int] = 7
    label: str = "plain"
    gait: Gait = Gait.WALK
    stops: tuple[float, ...] = (0.0,)
    aim: Aim = Aim()

    @property
    def reach(self):
        return self.aim.spread * 2

    @staticmethod
    def half(value):
        return value / 2

    def last_stop(self, offset=0.0):
        return self.stops[-1] + offset

    def update(self, out: tw.Write[Out], *, given: Given) -> None:
        first, _, third = out.trail
        out.x = total(out.trail, scale=self.reach) + self.half(third - first) + self.last_stop(1.0)
        for index, weight in enumerate(WEIGHTS):
            out.trail[index - 3] *= weight + given.a
        out.n = this_module.factorial(GAIN) + self.LIMIT + (100 if self.label == "fancy" else 0)
        out.n += out.small + out.small
        out.gait = self.gait if out.gait == Gait.WALK else Gait.WALK
        out.small += 100
        out.thin = out.thin * 3


@pytest.mark.filterwarnings("ignore:factorial uses recursion")
def test_the_subset(engine):
    config = "{label: fancy, gait: RUN, stops: [1, 9], aim: {spread: $a}}"
    world, actors = populate(ONE_STATE % f"Everything, config: {config}", [Everything], engine)
    bob = actors.spawn(a=1.0)
    world.tick()
    out = bob.context
    assert (out.x, out.n, out.gait, out.small) == (23.0, 513, Gait.RUN, 44)
    assert (out.trail, out.thin) == (
        (2.0, 6.0, 15.0),
        float(np.float32(float(np.float32(0.1)) * 3)),
    )


@tw.state
def calculate(given: Given, out: tw.Write[Out]) -> None:
    a, which = given.a, given.which
    if which == 0:
        out.x = a**2 + a**3 + 1.01**out.n + pow(a, 5)
    elif which == 1:
        out.x = math.sqrt(a)
    elif which == 2:
        out.x = math.log(a) + math.exp(a)
    elif which == 3:
        out.n = int(a) + round(a) + math.floor(a)
    elif which == 4:
        out.x = 1 / a + 7 % a + 7 // a
    elif which == 5:
        out.x = math.sin(a) + math.cos(a) + math.atan2(a, 2) + math.tanh(a)
    elif which == 6:
        out.x = math.acos(a)
    elif which == 7:
        out.x = math.fmod(a, 2) + math.fmod(7, a) + math.exp2(a * 2)
    elif which == 8:
        out.x = float(a > 0) + float(Gait.RUN) + float(which) + float(a) + 1 / float("inf")
        out.x += a * Gait.RUN + math.sqrt(Gait.RUN) + (a < Gait.RUN)
        out.n = int(a > 0) + int(Gait.RUN) + round(a > 0)
    else:
        out.trail[int(a)] = 0.0


def test_arithmetic_gives_the_same_bits_and_the_same_faults():
    awkward = [0.0, -0.0, -1.0, 2.5, 3.0, -4.0, 1000.0, math.inf, -math.inf, math.nan]
    values = np.concatenate([awkward, np.random.default_rng(0).uniform(-5, 5, 300)])
    results = []
    for engine in ("python", "native"):
        world, actors = populate(ONE_STATE % "calculate", [calculate], engine)
        for which in range(10):
            actors.spawn_many(len(values), a=values, which=which, n=np.arange(len(values)))
        heard = faults(actors)
        world.tick()
        results.append((world.checksum(), [fault.message for fault in heard]))
    assert results[0] == results[1]
    kinds = {message.partition(":")[0] for message in results[0][1]}
    assert kinds == {"IndexError", "OverflowError", "ValueError", "ZeroDivisionError"}


LOOKUP = {1: 2}


def helper_with_a_dict(key):
    return LOOKUP[key]  # refused


@tw.state
def uses_a_dict(out: tw.Write[Out]) -> None:
    out.n = helper_with_a_dict(1)


@tw.state
def truncates(out: tw.Write[Out]) -> None:
    out.x = 1.0
    out.n = out.x / 2  # refused


@tw.state
def slices(out: tw.Write[Out]) -> None:
    out.x = out.trail[1:][0]  # refused


@tw.state
def imports(out: tw.Write[Out]) -> None:
    import decimal  # refused

    out.x = float(decimal.Decimal(1))


@pytest.mark.parametrize(
    ("logic", "words"),
    [
        (uses_a_dict, 'helper_with_a_dict cannot run natively: "LOOKUP" is not a number'),
        (truncates, "Out.n holds int, and this is a float: use int() or round()"),
        (slices, "getitem cannot take these arguments"),
        (imports, "imports cannot run natively"),
    ],
)
def test_what_numba_cannot_compile_is_refused_at_its_line(logic, words):
    with pytest.raises(tw.CompileError) as caught:
        populate(ONE_STATE % logic.__name__, [logic], "native")
    (found,) = caught.value.diagnostics
    assert (found.code, found.location.file) == ("not-native", __file__)
    assert found.excerpt.endswith("# refused")
    assert words in found.message
    assert 'engine="python"' in found.hint


@tw.condition
def is_positive(given: Given) -> bool:
    if given.a != 0:
        return given.a > 0
    return None


def test_a_condition_that_returns_nothing_is_false(engine):
    text = "layers: {a: {states: {A: , B: }, transitions: [{from: A, to: B, when: is_positive()}]}}"
    world, actors = populate(text, [is_positive], engine)
    actors.spawn_many(3, a=[1.0, 0.0, -1.0])
    world.tick()
    assert [actor.state() for actor in actors] == ["B", "A", "A"]


class Blow(tw.Event):
    power: int = 0


@tw.adapter
def halved(event: Blow) -> int:
    return event.power / 2


@tw.condition
def has_trail(out: Out) -> bool:
    return out.trail


@pytest.mark.parametrize(
    ("logic", "text"),
    [
        (halved, "intents: {n: 0}\nevents: [{event: Blow, intent: n, adapter: halved}]\n"
                 "layers: {a: {states: {A: }}}"),
        (has_trail, "layers: {a: {states: {A: }, "
                    "transitions: [{from: A, to: A, when: has_trail()}]}}"),
    ],
)  # fmt: skip
def test_a_result_of_the_wrong_type_is_refused_at_its_function(logic, text):
    with pytest.raises(tw.CompileError) as caught:
        populate(text, [Blow, logic], "native")
    (found,) = caught.value.diagnostics
    assert (found.code, found.location.file) == ("not-native", __file__)
    assert f"{logic.__name__} cannot run natively: it returns a type" in found.message


class Paint(tw.Operation):
    pixels: tw.Array[float] = tw.array([0.0] * 100_000)


@tw.state
def dab(paint: Paint, given: Given) -> None:
    paint.pixels[given.which] = 2.0


@tw.operator
def dry(paint: Paint, out: tw.Write[Out]) -> None:
    out.x = sum(paint.pixels)


def test_an_operation_may_be_larger_than_the_stack():
    world, actors = populate(ONE_STATE % "dab", [dab], "native", [dry], history=0)
    actors.spawn_many(2, which=[0, -1])
    usual = threading.stack_size(1 << 18)
    try:
        thread = threading.Thread(target=world.tick)
        thread.start()
        thread.join()
    finally:
        threading.stack_size(usual)
    assert actors.context.x.tolist() == [2.0, 2.0]


def test_an_id_may_be_written_as_type_checkers_ask(engine):
    class Quarry(tw.Context):
        target: tw.ActorId

    @tw.state
    def pick(quarry: tw.Write[Quarry], given: Given) -> None:
        quarry.target = tw.ActorId(given.which + 1)

    world, actors = populate(ONE_STATE % "pick", pick, engine)
    bob = actors.spawn(which=6)
    world.tick()
    assert bob.context.target == 7


class Push(tw.Operation):
    force: float = 1.0
    drag: float = 1.0
    gain: float = 1.0


def let_go(push):
    push.drag = np.float32(0.1)


@tw.state
def coast(push: Push, given: Given, gain: float = 2.0) -> None:
    push.force = max(0, given.a)
    push.gain = -gain * given.a / 2
    let_go(push)


@tw.operator
def apply_push(push: Push, out: tw.Write[Out]) -> None:
    out.trail = [-push.force, push.drag * 3, push.gain]


@pytest.mark.filterwarnings("ignore:let_go uses float32")
def test_an_operator_reads_a_float_whatever_number_was_written(engine):
    world, actors = populate(ONE_STATE % "coast", [coast], engine, [apply_push])
    bob = actors.spawn(a=-1.0)
    world.tick()
    assert repr(bob.context.trail) == repr((-0.0, float(np.float32(0.1)) * 3, 1.0))
    assert set(re.findall(r"(\w+) = float\(", actors.graph.source())) == {"force", "drag"}


@tw.state
class Route:
    SCALE: ClassVar[int] = 2
    stops: tuple[float, ...] = ()
    gait: Gait = Gait.WALK

    @classmethod
    def scaled(cls, value):
        return value * cls.SCALE

    def update(self, out: tw.Write[Out]) -> None:
        for stop in self.stops:
            out.x += stop
        first = self.stops[0] if self.stops else 5
        out.x += self.scaled(first) + WEIGHTS[self.gait] + sum(self.stops)


def test_config_may_be_an_empty_tuple_or_an_index(engine):
    world, actors = populate(ONE_STATE % "Route", [Route], engine)
    bob = actors.spawn()
    world.tick()
    assert bob.context.x == 12.0


@pytest.mark.parametrize("values", [(1.0,), [1.0] * 4, 1.0])
def test_an_array_takes_only_a_sequence_of_its_length(values):
    @tw.state
    def replace(out: tw.Write[Out]) -> None:
        out.trail = values

    world, actors = populate(ONE_STATE % "replace", [replace])
    bob, heard = actors.spawn(), faults(actors)
    world.tick()
    assert heard[0].message == f"RuleError: Out.trail takes a sequence of 3 values, not {values}"
    assert bob.context.trail == (1.0, 2.0, 3.0)


class Seen(tw.Event):
    at: tw.Array[float] = tw.array([0.0] * 2)
    size: float


@tw.state
def report(given: Given, outbox: tw.Outbox) -> None:
    outbox.emit(Seen(at=[0, given.a], size=-Seen().size))


def test_an_event_takes_a_list_and_starts_from_its_types_zero(engine):
    world, actors = populate(ONE_STATE % "report", [report], engine)
    heard = []
    actors.on_event(Seen)(lambda actor, event: heard.append((event.at, event.size)))
    actors.spawn(a=2.0)
    world.tick()
    assert repr(heard) == "[((0.0, 2.0), -0.0)]"
