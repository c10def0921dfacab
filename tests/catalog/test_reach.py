import os
import subprocess
import sys

import pytest

import tickwise as tw
from tickwise.catalog import logic_digest, logic_spec

REACHING = """
import types
settings = types.ModuleType("settings")
settings.SPEED, settings.HIDDEN, settings.UNUSED = 1.25, 31, 77
TABLE = np.arange(5000.0)
TABLE[2500] = 41
KINDS = {"a", "b", "c", "d"}
class Point(typing.NamedTuple):
    u: float
    v: float = 0.75
ORIGIN = Point(51)
@dataclasses.dataclass(frozen=True, slots=True)
class Tuning:
    gain: float
TUNING = Tuning(61)
class Gear(enum.IntEnum):
    LOW = 71
class Ping(tw.Event):
    size: np.int16 = 81
def deep(value, scale=91): return deep(value - 1) if value else value * scale + 101
def pick(source): return source.HIDDEN
def make(offset): return lambda: [offset for _ in range(2)]
shifted = make(111)
class Base:
    LIMIT = 121
    def assist(self, out): out.emit(Ping())
@tw.state
class Walk(Base):
    pace: float = 131
    def update(self, move: Move, out: tw.Outbox):
        self.assist(out)
        move.speed = settings.SPEED + pick(settings) + TABLE[1] + ORIGIN.u + TUNING.gain
        move.speed = deep(Gear.LOW) + shifted()[0] + self.LIMIT + math.sin(len(KINDS))
        move.speed = Point(0).v + ("x" in {"x", "y", "z"})
"""


def digest_of(made):
    return logic_digest(logic_spec(made.Walk))


@pytest.mark.parametrize(
    ("old", "new"),
    [
        *((f"{number}", f"{number + 1}") for number in range(31, 132, 10)),
        ("1.25", "1.5"), ("0.75", "0.5"), ("np.int16", "np.int32"), ("math.sin", "math.cos"),
        ("value * scale", "value + scale"), ('"d"', '"e"'), ("5000.0", "5000"), ("61", "61.0"),
    ],
)  # fmt: skip
def test_the_digest_follows_every_value_reached(module, old, new):
    assert digest_of(module(REACHING.replace(old, new, 1))) != digest_of(module(REACHING))


def test_the_digest_ignores_places_and_what_is_not_reached(module):
    moved = "\n\n# A comment.\n" + REACHING.replace("77", "78")
    assert digest_of(module(moved)) == digest_of(module(REACHING))


def test_the_digest_is_worked_out_afresh(module):
    made = module(REACHING)
    catalog = tw.Catalog(made)
    before = catalog.digest
    assert catalog.digest == before
    made.TABLE[4000] = 0
    assert catalog.digest != before


def test_the_digest_is_the_same_in_other_processes(module, tmp_path):
    made = module(REACHING)
    program = (
        f"import {made.__name__} as made; from tickwise.catalog import *;"
        "print(logic_digest(logic_spec(made.Walk)))"
    )
    for seed in "12":
        printed = subprocess.check_output(
            [sys.executable, "-c", program], cwd=tmp_path, env=os.environ | {"PYTHONHASHSEED": seed}
        )
        assert printed.decode().strip() == digest_of(made)


def test_events_and_seconds_are_found_through_helpers(module):
    source = """
    def late(tick): return tick.seconds > 1
    @tw.state
    class Shout(Base):
        def enter(self, out: tw.Outbox, tick: tw.Tick): out.emit(Damage(tick.dt))
        def update(self, out: tw.Outbox, tick: tw.Tick):
            if late(tick): self.assist(out)
    """
    catalog = tw.Catalog(module(REACHING + source.replace("\n    ", "\n")).Shout)
    assert [
        ([event.name for event in each.emits], each.reads_seconds)
        for each in catalog.find("Shout").callbacks
    ] == [(["Damage"], False), (["Ping"], True)]
    assert [block.name for block in catalog.blocks] == ["Damage", "Ping"]
