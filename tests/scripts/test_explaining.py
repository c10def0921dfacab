"""`why`, traces, tracebacks and `breakpoint()` show the script as it was written."""

import json
import sys

import pytest

import tickwise as tw
from tests.scripts.kit import Game

SOURCE = """
async def taunt(senses, reach):
    await tw.until(lambda: senses.distance < reach)
    breakpoint()
    return 1 / senses.distance

@tw.state
async def main(senses: Senses):
    for n in range(3):
        await tw.wait(0.14)
    with tw.move_on_after(2.0):
        await taunt(senses, 3)
    hit = await tw.receive(Hit)
    await tw.next_tick()
    await tw.wait(hit.amount)
"""


@pytest.fixture
def game(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "breakpointhook", lambda: None)
    return Game(SOURCE, tmp_path)


def test_an_actor_says_where_its_script_is(game):
    def place(ticks):
        game.run(ticks)
        return str(*game.actor.scripts())

    assert place(0) == "main: starts in the next update"
    assert place(3) == "main, line 17: waits 0.12 s more; n = 2"
    assert place(2) == (
        "main, line 19, in taunt, line 10: "
        "waits until senses.distance < reach, and moves on in 1.92 s; reach = 3"
    )
    assert place(20) == "main, line 20: waits for the event Hit"
    game.hit(1)
    assert place(1) == "main, line 21: waits for the next tick; hit = Hit(amount=1)"


def test_why_and_the_trace_say_it_for_any_tick(game):
    game.run(6)
    place = "main, line 17: waits 0.12 s more; n = 2"
    assert str(game.actor.why("Run -> Done", tick=3)) == f"its source had not completed\n{place}"
    for question in (None, "Run", "Done"):
        assert place in game.actor.why(question, tick=3)
    trace = game.actor.trace(tick=3)
    assert f"  scripts\n    {place}\n" in str(trace)
    (script,) = json.loads(trace.to_json())["layers"][0]["scripts"]
    assert script["frames"] == [
        {"function": "main", "file": game.logic["__file__"], "line": 17, "locals": [["n", 2]]}
    ]


def test_the_trace_of_an_interruption_shows_where_the_script_was(game):
    game.actor.signal("stop")
    game.run(1)
    assert game.actor.scripts() == []
    assert str(*game.actor.trace().layer().scripts) == "main, line 17: waits 0.04 s more; n = 0"


def test_a_traceback_has_the_lines_of_the_script_and_its_helper(tmp_path, engine):
    game = Game(SOURCE.replace("breakpoint()", "pass"), tmp_path, engine=engine)
    game.run(6)
    game.actor.intents.distance = 0
    with pytest.raises(tw.TickError):
        game.run(1)
    lines = [line.strip() for line in game.actor.fault.traceback.splitlines() if "^" not in line]
    assert lines[-5:-1] == [
        f'File "{game.logic["__file__"]}", line 19, in main',
        "await taunt(senses, 3)",
        f'File "{game.logic["__file__"]}", line 12, in taunt',
        "return 1 / senses.distance",
    ]


def test_a_breakpoint_sees_the_line_and_the_locals(game, monkeypatch):
    seen = []

    def stop():
        frame = sys._getframe(1)
        seen.append((frame.f_code.co_name, frame.f_lineno, frame.f_locals["reach"]))

    monkeypatch.setattr(sys, "breakpointhook", stop)
    game.run(6)
    game.actor.intents.distance = 1
    game.run(1)
    assert seen == [("taunt", 11, 3)]
