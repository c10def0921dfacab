"""Whole numbers are exact on both engines, however large they grow on the way."""

import itertools
import math

import numpy as np
import pytest

import tickwise as tw
from tests.runtime.kit import faults, populate

MASK = (1 << 63) - 1
VALUES = [-(2**63), -(2**40), -3, -1, 0, 2, 70, 2**31 + 1, 2**53 + 1, 2**63 - 1]


class Given(tw.Intent):
    a: int = 0
    b: int = 0
    which: int = 0


class Out(tw.Context):
    n: int = 0
    x: float = 0.0
    parts: tw.Array[float] = tw.array([1e16, 1.0, -1e16, 0.1])


class Ping(tw.Event, lossy=True):
    number: int = 0


def calculated(a, b, which):
    if which == 0:
        return a * b // 1_000_003 % 1000
    if which == 1:
        return 1 if a + b > a - b else 0
    if which == 2:
        return (a << b % 80) >> 40 & 255
    if which == 3:
        return a >> b % 80
    if which == 4:
        return int(a / (b | 1) * 1024) % 1000
    if which == 5:
        return int(3 ** (b % 50 - 4) * 10) % 1000
    if which == 6:
        return (a // (b | 1)) % 1000
    if which == 7:
        return (round(a) ^ math.floor(a) ^ math.ceil(b) ^ math.trunc(b) ^ int(a)) % 1000
    if which == 8:
        return (((a > 0) << b % 80) + (a << (b > 0)) + ((a > 0) >> b % 80)) % 1000
    if which == 9:
        return (a % 3 - 1) ** (b & MASK)
    return int(float(a) * 4.0) % 1000


@tw.state
def calculate(given: Given, out: tw.Write[Out]) -> None:
    out.n = calculated(given.a, given.b, given.which)


def test_logic_gives_what_python_does(engine):
    text = "layers: {main: {states: {A: {logic: calculate}}}}"
    world, actors = populate(text, [calculate], engine)
    cases = list(itertools.product(VALUES, VALUES, range(11)))
    a, b, which = map(np.array, zip(*cases, strict=True))
    actors.spawn_many(len(cases), a=a, b=b, which=which)
    world.tick()
    assert actors.context.n.tolist() == [calculated(*case) for case in cases]


@tw.state
def ping_around(given: Given, out: tw.Write[Out], outbox: tw.Outbox) -> None:
    for number in range(3):
        outbox.emit(Ping(number=number))
    out.n += 1
    out.x = given.a * given.b / 2


@tw.operator
def outside(actor: tw.Actor) -> None:
    pass


class Late(tw.Context):
    late: float = 0.0


@tw.operator
def afterwards(given: Given, late: tw.Write[Late]) -> None:
    late.late += 1.0
    late.late += given.a * given.a


def test_an_actor_that_cpython_takes_over_does_everything_once(engine):
    text = """
    context: {halved: 0}
    layers:
      main:
        states: {A: {logic: ping_around, on_update: halved = a * b // 2199023255552}, B: }
        transitions: [{from: A, to: B}]
    """
    graph = tw.loads("tickwise: 1" + text.replace("\n    ", "\n"), logic=[ping_around])
    world = tw.World(engine=engine)
    actors = world.add(graph, [outside, afterwards], outbox=2)
    actors.spawn_many(3, a=[2, 2**40, 4], b=2**40)
    heard = []
    actors.on_event(Ping)(lambda actor, event: heard.append((actor.id, event.number)))
    actors.on_exit("A")(lambda actor: heard.append((actor.id, "left")))
    world.tick()
    assert heard == [(actor, what) for actor in (1, 2, 3) for what in (0, 1, "left")]
    assert actors.dropped_events == 3
    out = actors.context
    assert (out.n.tolist(), out.halved.tolist()) == ([1, 1, 1], [1, 2**39, 2])
    assert (out.x.tolist(), out.late.tolist()) == ([2**40, 2**79, 2**41], [5, 2**80, 17])
    before = world.checksum()
    world.resimulate(after=0)
    assert world.checksum() == before


@tw.state
def scramble(given: Given, out: tw.Write[Out]) -> None:
    print("ran")
    bits = given.a
    for _ in range(3):
        bits = bits * 6364136223846793005 + (bits << 7) ^ 11
    out.x = (bits & MASK) % 1000 + bits % 256 + sum(out.parts)
    out.n = bits * 31


def test_arithmetic_that_is_masked_or_stored_wraps_without_leaving_native_code(engine, capsys):
    world, actors = populate("layers: {a: {states: {A: {logic: scramble}}}}", [scramble], engine)
    bob = actors.spawn(a=2**62 + 5)
    heard = faults(actors)
    world.tick()
    bits = 2**62 + 5
    for _ in range(3):
        bits = bits * 6364136223846793005 + (bits << 7) ^ 11
    assert bob.context.x == (bits & MASK) % 1000 + bits % 256 + sum([1e16, 1.0, -1e16, 0.1])
    assert bob.context.n == (bits * 31 + 2**63) % 2**64 - 2**63
    assert (capsys.readouterr().out, heard) == ("ran\n", [])


@tw.state
def unsigned(given: Given, out: tw.Write[Out]) -> None:
    out.n = (given.a & 0xFFFFFFFFFFFFFFFF) >> 1


def test_a_constant_beyond_64_bits_is_refused_natively():
    with pytest.raises(tw.CompileError, match="0xffffffffffffffff needs more than 63 bits"):
        populate("layers: {main: {states: {A: {logic: unsigned}}}}", [unsigned], "native")
