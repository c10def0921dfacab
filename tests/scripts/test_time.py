"""When each kind of await continues, and what it does to the script's clock."""

import textwrap

import pytest

import tickwise as tw
from tests.scripts.kit import Game

METRONOME = """
@tw.state
async def main(outbox: tw.Outbox):
    while True:
        await tw.wait(0.11)
        outbox.emit(Note())
"""


@pytest.fixture
def game(tmp_path):
    def start(body, **options):
        lines = textwrap.indent(textwrap.dedent(body), "    ")
        head = "@tw.state\nasync def main(senses: Senses, out: tw.Outbox):\n"
        return Game(head + lines, tmp_path, **options)

    return start


@pytest.mark.parametrize("hz", [2, 30, 60, 144])
def test_waits_add_up_exactly_at_any_rate(hz, tmp_path):
    assert len(Game(METRONOME, tmp_path, hz=hz).run(hz * 60)) == 545


def test_a_timed_loop_has_a_turn_in_each_update_and_its_parts_add_up(game):
    script = game("""
        await tw.wait(0.04)
        async for dt in tw.during(0.21):
            out.emit(Note(round(dt * 1000)))
        async for dt in tw.during(0):
            out.emit(Note(-1))
        with tw.move_on_after(0.12):
            async for dt in tw.during(9):
                out.emit(Note(round(dt * 1000)))
    """)
    assert script.run(2) == [(1, 60), (2, 100)]
    assert "waits for the next tick, in a loop with 0.05 s left" in str(*script.actor.scripts())
    assert script.run(3) == [(3, 50), (3, 50), (4, 70)]
    assert script.actor.state() == "Done"


def test_a_paced_loop_waits_after_each_turn_also_after_the_last_and_a_continue(game):
    script = game("""
        async for n in tw.every(0.15, times=3):
            if n == 1:
                continue
            out.emit(Note(n))
        async for n in tw.every(0.2):
            out.emit(Note(10 + n))
            if n == 2:
                break
        out.emit(Note(-1))
    """)
    assert script.run(1) == [(1, 0)]
    assert str(*script.actor.scripts()).endswith("waits 0.05 s more; n = 0")
    assert script.run(8) == [(3, 2), (5, 10), (7, 11), (9, 12), (9, -1)]


def test_a_timed_loop_in_a_helper_keeps_to_its_callers_limit(tmp_path):
    source = textwrap.dedent("""
        async def glide(out: tw.Outbox):
            async for dt in tw.during(9):
                out.emit(Note(round(dt * 1000)))

        @tw.state
        async def main(out: tw.Outbox):
            with tw.move_on_after(0.15):
                await glide(out)
    """)
    assert Game(source, tmp_path).run(3) == [(1, 100), (2, 50)]


def test_a_wait_ends_in_the_first_update_that_reaches_it(game):
    script = game("""
        out.emit(Note(0))
        await tw.wait(0.1)
        out.emit(Note(1))
        await tw.wait(0.15)
        out.emit(Note(2))
        await tw.wait(0.05)
        out.emit(Note(3))
    """)
    assert script.run(4) == [(1, 0), (1, 1), (3, 2), (3, 3)]
    assert script.actor.state() == "Done"


@pytest.mark.parametrize("pause", ["tw.next_tick()", "tw.wait(0)", "tw.wait(-senses.distance)"])
def test_the_next_tick_sets_the_clock(game, pause):
    script = game(f"""
        await {pause}
        out.emit(Note(1))
        await tw.wait(0.15)
        out.emit(Note(2))
    """)
    assert script.run(5) == [(2, 1), (4, 2)]


def test_until_only_moves_the_clock_if_it_has_to_wait(game):
    script = game("""
        await tw.wait(0.15)
        await tw.until(lambda: senses.distance > 0)
        await tw.wait(0.05)
        out.emit(Note(1))
        await tw.until(lambda: senses.distance < 3)
        await tw.wait(0.05)
        out.emit(Note(2))
    """)
    assert script.run(4) == [(2, 1)]
    script.actor.intents.distance = 1
    assert script.run(3) == [(6, 2)]


def test_each_event_is_received_once_and_only_from_this_tick_on(game):
    script = game("""
        await tw.wait(0.2)
        while True:
            out.emit(Note((await tw.receive(Hit)).amount))
    """)
    script.hit(1)
    script.run(1)
    script.hit(2, 3)
    script.run(2)
    script.hit(4)
    script.run(1)
    assert script.notes == [(2, 2), (2, 3), (4, 4)]


LIMITED = """
        with tw.move_on_after(0.3) as limit:
            await {}
            out.emit(Note(1))
        out.emit(Note(limit.expired + 10))
        await tw.wait(0.2)
        out.emit(Note(20))
"""


@pytest.mark.parametrize(
    ("pause", "notes"),
    [
        ("tw.wait(0.3)", [(3, 1), (3, 10), (5, 20)]),
        ("tw.wait(0.31)", [(3, 11), (5, 20)]),
        ("tw.wait(float('inf'))", [(3, 11), (5, 20)]),
        ("tw.until(lambda: False)", [(3, 11), (5, 20)]),
        ("tw.receive(Hit)", [(3, 11), (5, 20)]),
    ],
)
def test_a_limit_ends_an_await_that_cannot_continue_by_then(game, pause, notes):
    assert game(LIMITED.format(pause)).run(6) == notes


def test_a_test_that_comes_true_exactly_at_the_deadline_is_in_time(game):
    script = game(LIMITED.format("tw.until(lambda: senses.distance < 3)"))
    script.run(2)
    script.actor.intents.distance = 1
    assert script.run(1) == [(3, 1), (3, 10)]


def test_an_event_that_comes_after_the_deadline_is_left_for_the_next_await(game):
    script = game("""
        with tw.move_on_after(0.15) as limit:
            await tw.receive(Hit)
        out.emit(Note(limit.expired))
        out.emit(Note((await tw.receive(Hit)).amount))
    """)
    script.run(1)
    script.hit(7)
    assert script.run(1) == [(2, 1), (2, 7)]


@pytest.mark.parametrize(
    ("inner", "notes"),
    [
        (0.1, [(1, 1), (1, 2), (2, 11)]),
        (0.2, [(2, 1), (2, 11)]),
        (0.3, [(2, 1), (2, 10)]),
    ],
)
def test_the_earliest_of_two_limits_counts(game, inner, notes):
    script = game(f"""
        with tw.move_on_after(0.2) as outer:
            try:
                with tw.move_on_after({inner}) as inner:
                    await tw.wait(9)
            finally:
                out.emit(Note(1))
            out.emit(Note(2))
            await tw.wait(9)
        out.emit(Note(10 * outer.expired + inner.expired))
    """)
    assert script.run(3) == notes


def test_time_scale_and_suspension_go_by_the_states_time(tmp_path):
    script = Game(METRONOME.replace("0.11", "0.2"), tmp_path)
    script.actor.time_scale = 0.5
    assert script.run(5) == [(4, 0)]
    script.actor.suspend()
    assert script.run(9) == []
    script.actor.resume()
    assert script.run(3) == [(17, 0)]


@pytest.mark.parametrize(
    "body",
    [
        "while True:\n    await tw.until(lambda: True)",
        "while True:\n    if senses.distance < 0:\n        await tw.wait(1)",
        "while senses.distance > 0:\n    pass",
        "for n in range(10**15):\n    await tw.wait(1e-9)",
    ],
)
def test_a_loop_that_never_lets_the_tick_end_is_a_fault(game, body):
    script = game(body)
    with pytest.raises(tw.TickError, match="went round its loops 100,000 times in one tick"):
        script.run(1)


def test_faults_are_the_same_natively(game):
    script = game(
        """
        await tw.wait(senses.distance * 0.01)
        while True:
            await tw.until(lambda: True)
        """,
        engine="native",
    )
    other = script.population.spawn(distance=float("nan"))
    with pytest.raises(tw.TickError):
        script.run(1)
    assert "went round its loops" in script.actor.fault.message
    assert "cannot wait for NaN seconds" in other.fault.message


def test_outside_a_world_a_wait_says_how_to_run_it():
    with pytest.raises(tw.TickwiseError, match="only works in an `async def` state or task"):
        tw.wait(1).send(None)
