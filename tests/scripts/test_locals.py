"""What a local may hold across an await, and the ways to write a script."""

import pickle

import pytest

import tickwise as tw
from tests.scripts.kit import MACHINE, Game
from tickwise.api.tools import executor_of

EVERY_KIND = """
import math
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

class Mode(IntEnum):
    CALM = 3
    WILD = 7

class Stop(NamedTuple):
    at: tw.Vec2
    pause: float

class Body(tw.Context):
    route: tw.List[tw.Vec2] = tw.up_to(4, [(1, 2), (3, 4)])
    name: str = "boss"
    small: np.uint8 = 200

@dataclass(frozen=True)
class Aim:
    spread: float = 0.25

def half(x):
    return x / 2

def twice(x: float) -> float:
    return x * 2

async def split(aim: Aim, value: int, *, extra: int = 5) -> tuple[int, float]:
    await tw.next_tick()
    return value + extra, aim.spread

async def halved(value):
    await tw.next_tick()
    return half(value)

async def fill(items, value):
    await tw.next_tick()
    items.append(value)

@tw.state
async def main(body: Body, out: tw.Outbox, dice: tw.Random, me: tw.Me, aim: Aim = Aim(),
               n: int = 2):
    mode, text, wide = Mode.WILD, body.name, body.small + 100
    stop = Stop(body.route[0] * 2, 0.5)
    far, doubled = math.floor(stop.at.length()), twice(2)
    declared: float = half(3)
    shot, alias, who, sure = Note(9), body, me.id, dice.chance(1.0)
    alias = body
    seen: tw.List[int] = tw.up_to(3, [1])
    lanes: tw.Array[float] = tw.array([0.5] * 2)
    whole, spread = await split(aim, 1)
    n += 1
    lanes[1] = await halved(5) + 1
    await fill(seen, 8)
    hit = await tw.receive(Hit)
    for point in alias.route:
        await tw.next_tick()
        out.emit(Note(point.x))
    for each in Mode:
        await tw.next_tick()
        out.emit(Note(int(each)))
    out.emit(shot)
    for value in (mode == Mode.WILD, text == "boss", sure):
        out.emit(Note(value))
    for number in (wide, far, who, whole, n, seen[0], seen[1], hit.amount, hit.sender):
        out.emit(Note(number))
    for real in (stop.at.y, stop.pause, doubled, declared, spread, lanes[0], lanes[1]):
        out.emit(Note(real))
"""


def test_locals_of_every_field_type_live_across_awaits_and_saves(tmp_path, engine):
    game = Game("import numpy as np" + EVERY_KIND, tmp_path, engine=engine)
    for _ in range(9):
        game.hit(6)
        game.run(1)
        game.world.save(tmp_path / "save.json")
        assert not game.world.restore(tmp_path / "save.json")
    assert [value for _, value in game.notes] == [
        *(1, 3, 3, 7, 9),
        *(True, True, True),
        *(300, 4, 1, 6, 3, 1, 8, 6, 0),
        *(4, 0.5, 4, 1.5, 0.25, 0.5, 3.5),
    ]


CLASS = """
import math

@tw.state
class main:
    shots: int = 2
    gaps: tuple[float, ...] = (0.1, 0.2)

    def enter(self, out: tw.Outbox):
        out.emit(Note(100))

    async def update(self, senses: Senses, out: tw.Outbox):
        def is_near():
            return senses.distance < reach

        reach = 3
        try:
            await self.volley(out)
            await tw.until(is_near)
            for n in range(2):
                await tw.until(lambda n=n: senses.distance < 2 - n)
            await tw.wait(math.inf)
        finally:
            out.emit(Note(200))

    async def volley(self, out):
        for n, gap in zip(range(self.shots), self.gaps):
            await tw.wait(gap)
            out.emit(Note(n))

    def exit(self, out: tw.Outbox, *, reason: tw.Exit):
        out.emit(Note(300 + reason))
"""


@pytest.mark.native
def test_a_nested_function_gets_a_warning_that_can_go_to_another_process(tmp_path):
    with pytest.warns(RuntimeWarning, match="uses a nested function") as caught:
        Game(CLASS, tmp_path, engine="native")
    warning = caught[0].message
    copy = pickle.loads(pickle.dumps(warning))
    assert (str(copy), copy.diagnostic) == (str(warning), warning.diagnostic)


def test_a_class_may_have_a_script_as_its_update(tmp_path, engine):
    game = Game(CLASS, tmp_path, engine=engine)
    assert game.run(4) == [(1, 100), (1, 0), (3, 1)]
    assert game.actor.scripts()[0].waits == "waits until is_near()"
    game.actor.intents.distance = 0
    game.run(1)
    assert game.actor.scripts()[0].waits == "waits for ever"
    game.actor.signal("stop")
    assert game.run(1) == [(6, 200), (6, 302)]


def test_helpers_may_take_helpers_and_tests(tmp_path):
    source = """
    async def shoot(out):
        out.emit(Note(1))
        await tw.next_tick()

    async def keep_on(action, out, is_done):
        while not is_done():
            await action(out)

    @tw.state
    async def main(senses: Senses, out: tw.Outbox):
        reach = senses.distance / 2
        await keep_on(shoot, out, lambda: senses.distance < reach)
        out.emit(Note(2))
    """
    game = Game(source, tmp_path)
    assert game.run(2) == [(1, 1), (2, 1)]
    game.actor.intents.distance = 4.9
    assert game.run(2) == [(3, 2)]


def test_a_name_may_hold_different_types_at_different_awaits(tmp_path):
    source = """
    @tw.state
    async def main(out: tw.Outbox):
        x = 1
        await tw.next_tick()
        out.emit(Note((5, 6)[x]))
        x = 0.5
        await tw.next_tick()
        out.emit(Note(x))
        x = {"only": "between awaits"}
        out.emit(Note(len(x)))
    """
    assert Game(source, tmp_path).run(3) == [(2, 6), (3, 0.5), (3, 1)]


def test_a_local_that_was_never_set_is_a_fault_as_in_python(tmp_path):
    source = """
    @tw.state
    async def main(senses: Senses, out: tw.Outbox):
        if senses.distance < 0:
            x = 1
        await tw.next_tick()
        out.emit(Note(x))
    """
    with pytest.raises(tw.TickError, match="UnboundLocalError"):
        Game(source, tmp_path).run(2)


def test_statements_with_no_await_are_any_python(tmp_path):
    source = """
    @tw.state
    async def main(senses: Senses, out: tw.Outbox):
        while (gap := senses.distance - 10) < 1:
            try:
                try:
                    share = 1 / gap
                    break
                finally:
                    tried = 1
            except ZeroDivisionError:
                share = -1.0
            await tw.next_tick()
            out.emit(Note(share + tried + gap))
        await tw.next_tick()
        out.emit(Note(share + tried + sum(n for n in range(3))))
    """
    game = Game(source, tmp_path)
    game.run(1)
    game.actor.intents.distance = 10.5
    assert game.run(3) == [(2, 0), (3, 6)]


def test_a_script_may_be_a_closure_and_read_bound_config():
    step = 2

    class Count(tw.Context):
        total: int = 0

    async def add(count, amount):
        await tw.next_tick()
        count.total += amount

    @tw.state
    async def main(count: tw.Write[Count], gain: int = 0) -> None:
        while True:
            assert gain > 0
            await add(count, gain * step)

    asset = MACHINE.replace("main}", "main, config: {gain: $power}}") + "intents: {power: 1}"
    world = tw.World()
    actor = world.add(tw.loads(asset, logic=main)).spawn()
    for actor.intents.power in (1, 10, 100):
        world.tick()
    assert actor.context.total == 22


def test_awaits_share_cells(tmp_path):
    def row_size(count):
        lines = "".join(
            f"    x{n} = 1.5\n    await tw.wait(1)\n    print(x{n})\n" for n in range(count)
        )
        game = Game(f"@tw.state\nasync def main():\n{lines}", tmp_path)
        return executor_of(game.population).layout.size

    assert row_size(1) == row_size(80)


def test_a_full_list_is_named_as_the_script_names_it(tmp_path):
    source = """
    @tw.state
    async def main():
        seen: tw.List[int] = tw.up_to(1, [1])
        await tw.wait(0.1)
        seen.append(2)
    """
    with pytest.raises(tw.TickError, match="the script's local seen is full: it holds up to 1 "):
        Game(source, tmp_path).run(2)
