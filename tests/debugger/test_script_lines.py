"""Breakpoints on the lines of scripts, and what the page is told about a script."""

import sys
from types import FunctionType, SimpleNamespace

import numpy as np
import pytest

from tests.debugger.kit import RefusedError, run
from tests.scripts.driver import FLICKS, Driver
from tests.scripts.kit import Game
from tests.scripts.test_against_cpython import Case
from tickwise.api.tools import Probe, executor_of
from tickwise.editor.debugger.lines import Line
from tickwise.editor.debugger.listings import script_uses

# It starts in line 9.
SOURCE = """
@tw.state
async def main(senses: Senses, outbox: tw.Outbox) -> None:
    try:
        for n in range(3):
            outbox.emit(Note(n))
            await tw.wait(0.3)
        await near(senses)
    finally:
        outbox.emit(Note(-1))

async def near(senses):
    await tw.until(
        lambda: senses.distance < 3
    )
"""
MOST_TICKS = 20


def break_on(client, game, line, **more):
    subject = f"{game.logic['__file__']}:{line}"
    client.ask("add_breakpoint", population="Boss", kind="line", subject=subject, **more)


def stops(client, world, until=MOST_TICKS):
    """The tick, the actor and the label of each stop."""
    found = []
    while world.ticks < until:
        world.tick()
        if world.paused:
            hit = client.ask("look")["status"]["hit"]
            found.append((hit["tick"], hit["actor"]["name"], hit["label"]))
            client.ask("resume")
    return found


@pytest.mark.parametrize(
    ("line", "ticks"), [(13, [1, 3, 6]), (14, [1, 3, 6]), (15, [9]), (17, []), (20, [9])]
)
def test_it_stops_when_a_line_is_reached_and_not_while_it_waits_there(
    attach, tmp_path, line, ticks
):
    game = Game(SOURCE, tmp_path)
    client = attach(game.world)
    break_on(client, game, line, actor=game.actor.id)
    assert [tick for tick, *_ in stops(client, game.world)] == ticks


def test_it_stops_in_a_finally_block_for_whichever_actor_is_interrupted(attach, tmp_path, engine):
    game = Game(SOURCE, tmp_path, engine=engine)
    other = game.population.spawn(key="other")
    client = attach(game.world)
    break_on(client, game, 17)
    run(game.world, 4)
    other.signal("stop")
    assert stops(client, game.world) == [(5, "other", "main, line 17")]
    (left,) = client.ask("moment", population="Boss", actor=other.id, tick=5)["scripts"]
    assert (left["isActive"], left["frames"][0]["line"]) == (False, 14)


def test_it_stops_in_any_region_of_a_chart(attach, tmp_path):
    regions = "{Left: {states: {Idle: }}, Right: {states: {Run: {logic: main}}}}"
    layer = f"{{kind: chart, states: {{Both: {{parallel: true, states: {regions}}}}}}}"
    game = Game(SOURCE, tmp_path, f"{{tickwise: 1, name: Boss, layers: {{main: {layer}}}}}")
    client = attach(game.world)
    break_on(client, game, 14)
    assert [tick for tick, *_ in stops(client, game.world)] == [1, 3, 6]


def test_it_follows_its_line_through_an_edit_or_says_that_it_is_gone(attach, tmp_path):
    game = Game(SOURCE, tmp_path)
    client = attach(game.world)
    break_on(client, game, 13)
    version = client.ask("look")["version"]
    game.edit("\n\n" + SOURCE)
    assert client.ask("look")["version"] != version
    game.edit("\n\n" + SOURCE.replace("Note(n)", "Note(n * 2)"))
    assert stops(client, game.world, 2) == [(1, "boss", "main, line 15")]
    game.edit(SOURCE.replace("            outbox.emit(Note(n))\n", ""))
    (breakpoint,) = client.ask("look")["status"]["breakpoints"]
    assert breakpoint["problem"] == "that line is not in the script any more"
    assert stops(client, game.world) == []


@pytest.mark.parametrize("line", [3, 11, 18, 21, "x"])
def test_a_line_on_which_nothing_starts_is_refused(attach, tmp_path, line):
    game = Game(SOURCE, tmp_path)
    with pytest.raises(RefusedError, match="starts on that line"):
        break_on(attach(game.world), game, line)


def lines_of_the_coroutine(case, interrupted):
    """For each tick, the lines that CPython runs."""
    driver, ticks = Driver(), []
    names = {**case.logic, "tw": driver.tw}
    for name, value in case.logic.items():
        if isinstance(value, FunctionType):
            names[name] = FunctionType(value.__code__, names, name, value.__defaults__)

    def note(frame, event, _):
        if frame.f_code.co_filename != case.logic["__file__"] or "<" in frame.f_code.co_name:
            return None
        if event == "line":
            ticks[-1].add(frame.f_lineno)
        return note

    senses = SimpleNamespace(lanes=[3, 1, 2])
    driver.start(names["main"](senses, SimpleNamespace(emit=lambda _: None)))
    earlier = sys.gettrace()
    sys.settrace(note)
    try:
        for length, senses.level, hits in list(case.input())[:interrupted]:
            ticks.append(set())
            events = [SimpleNamespace(kind="Hit", amount=amount) for amount in hits]
            driver.update(round(length * FLICKS), events)
        driver.exit()
    finally:
        sys.settrace(earlier)
    return ticks


@pytest.mark.slow
@pytest.mark.parametrize("seed", [0, 14, 17, 21, 26])
def test_the_lines_that_stop_it_are_those_that_the_coroutine_runs(seed, tmp_path):
    case, interrupted = Case(seed, tmp_path), 8 + seed % 8
    world, population = case.world("python")
    actor, layout = population.spawn(), executor_of(population).layout
    lines = {
        number: Line(layout, listing, number)
        for use in script_uses(layout)
        for listing in use.listings
        for number in listing.statements.values()
    }
    expected = lines_of_the_coroutine(case, interrupted)
    for tick, (ran, (length, level, hits)) in enumerate(
        zip(expected, case.input(), strict=False), 1
    ):
        actor.intents.level = level
        for amount in hits:
            actor.send(case.logic["Hit"](amount))
        if tick == interrupted:
            actor.signal("stop")
        world.tick(length)
        past = Probe(world).past(population.name, actor.id)
        rows = np.array([past.start(tick)]), np.array([past.after(tick)])
        found = {
            n for n, it in lines.items() if it.may_have_run(*rows)[0] and it.has_run(past, tick)
        }
        assert found == ran & lines.keys(), f"tick {tick} of {case.logic['__file__']}"
