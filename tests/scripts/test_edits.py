"""A running script keeps its place when it is edited, or else the report says why not."""

import pytest

from tests.scripts.kit import MACHINE, Game

SOURCE = """
async def volley(out, base):
    for n in range(3):
        out.emit(Note(base + n))
        await tw.wait(0.2)

@tw.state
async def main(senses: Senses, out: tw.Outbox):
    total = 10
    out.emit(Note(1))
    await tw.wait(0.2)
    out.emit(Note(2))
    await tw.wait(0.2)
    await volley(out, total)
    out.emit(Note(total))
"""
SECOND_WAIT = "    await tw.wait(0.2)\n    await volley"


@pytest.fixture(params=["reload", "save.json", "save.bin"])
def edited(request, tmp_path):
    """Runs some ticks, makes the edits, and gives the report and the notes that follow."""

    def edit(ticks, *pairs, source=SOURCE, asset=MACHINE):
        game = Game(source, tmp_path, asset)
        game.run(ticks)
        for old, new in pairs:
            assert old in source
            source = source.replace(old, new)
        if request.param == "reload":
            report = game.edit(source)
        else:
            game.world.save(tmp_path / request.param)
            game = Game(source, tmp_path, asset)
            report = list(map(str, game.world.restore(tmp_path / request.param)))
        return report, game.run(12)

    return edit


def test_changed_numbers_keep_the_place_and_count_from_the_next_await(edited):
    report, notes = edited(6, ("0.2", "0.1"), ("range(3)", "range(4)"), ("= 10", "= 50"))
    assert (report, notes) == ([], [(8, 12), (9, 13), (10, 10)])


def test_added_lines_and_awaits_keep_the_place(edited):
    first = "    out.emit(Note(1))\n"
    report, notes = edited(
        3,
        (first, f"    # New.\n    await tw.wait(0.2)\n{first}    await tw.next_tick()\n"),
        (SECOND_WAIT, "    await tw.wait(0.2)\n    out.emit(Note(3))\n" + SECOND_WAIT),
    )
    assert (report, notes[:3]) == ([], [(4, 3), (6, 10), (8, 11)])


def test_numbers_that_trade_places_do_not_mislead(edited):
    source = SOURCE.replace(SECOND_WAIT, SECOND_WAIT.replace("0.2", "0.3"))
    swap = (
        ("1))\n    await tw.wait(0.2", "1))\n    await tw.wait(0.3"),
        ("0.3)\n    await v", "0.2)\n    await v"),
    )
    report, notes = edited(3, *swap, source=source)
    assert (report, notes[0]) == ([], (5, 10))


def test_a_wait_for_the_next_tick_may_become_a_time(edited):
    source = SOURCE.replace(SECOND_WAIT, SECOND_WAIT.replace("0.2", "0"))
    report, notes = edited(2, ("wait(0)", "wait(0.3)"), source=source)
    assert (report, notes[:2]) == ([], [(3, 10), (4, 11)])


def test_a_new_local_starts_at_its_literal(edited):
    changes = ("    total = 10\n", "    total = 10\n    bonus = 0.5\n"), ("(total))", "(bonus))")
    report, notes = edited(8, *changes)
    assert report == ["Boss: state Run: in script main, the local bonus was added, as 0.5"]
    assert notes == [(10, 0.5)]


def test_a_local_is_converted_to_its_new_type(edited):
    report, notes = edited(3, ("total = 10", "total = 0.5"))
    assert report == ["Boss: state Run: in script main, the local total went from int to float"]
    assert notes[-1] == (10, 10)


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (SECOND_WAIT, "    await volley", "the await that it was at in main is gone"),
        (SECOND_WAIT, "    await tw.next_tick()\n    await volley", "the await that it was at"),
        (SECOND_WAIT, "    for _ in (1, 2):\n    " + SECOND_WAIT, "a loop or a limit is new"),
    ],
)
def test_what_cannot_be_kept_enters_the_state_again(edited, old, new, reason):
    source = SOURCE.replace("out.emit(Note(2))", "out.emit(Note(2 * total // 10))")
    (line,), notes = edited(3, (old, new), source=source)
    assert line.startswith(f"Boss: script main cannot go on, as {reason}")
    assert line.endswith("so 1 actor will enter state Run of layer main again")
    assert notes[:2] == [(4, 1), (5, 2)]


def test_a_new_local_that_must_be_worked_out_enters_the_state_again(edited):
    changes = ("= 10\n", "= 10\n    far = senses.distance\n"), ("(total))", "(far))")
    (line,), notes = edited(8, *changes)
    assert "as the local far is new, and has no value yet" in line
    assert notes[0] == (9, 1)


def test_a_script_that_has_ended_stays_so(edited):
    asset = MACHINE.replace("on: completed", "on: completed, after: 1500ms")
    assert edited(11, ("(total))", "(total))\n    await tw.wait(1)"), asset=asset) == ([], [])


def test_a_function_that_becomes_a_script_has_no_time_to_make_up(edited):
    plain = "@tw.state\ndef main(out: tw.Outbox):\n    out.emit(Note(0))\n"
    (line,), notes = edited(20, (plain, SOURCE), source=plain)
    assert line == "Boss: state Run: script main starts from its beginning"
    assert notes[:2] == [(21, 1), (22, 2)]


def test_only_the_actors_at_a_lost_await_start_again(tmp_path):
    game = Game(SOURCE, tmp_path)
    game.run(2)
    later = [game.population.spawn() for _ in range(2)]
    game.run(3)
    (line,) = game.edit(SOURCE.replace(SECOND_WAIT, "    await tw.next_tick()\n    await volley"))
    assert "so 2 actors will enter" in line
    assert [each.scripts()[0].status for each in (game.actor, *later)] == ["waiting", "new", "new"]


def test_a_paused_script_is_carried_over_too(tmp_path):
    asset = MACHINE.replace("on: stop}", "on: stop, push: true}")
    game = Game(SOURCE, tmp_path, asset + "      - {from: Stopped, pop: true, after: 200ms}")
    game.run(4)
    game.actor.signal("stop")
    game.run(1)
    assert game.edit(SOURCE.replace("total = 10", "total = 10\n    await tw.wait(3)")) == []
    assert game.run(3) == [(8, 11)]


PARENT = """
@tw.state
class Lead:
    def enter(self, out: tw.Outbox):
        out.emit(Note(1))

    async def update(self, out: tw.Outbox):
        out.emit(Note(2))
        await tw.wait(9)

@tw.state
class Work:
    def enter(self, out: tw.Outbox):
        out.emit(Note(3))
"""
INTERRUPTED = """
tickwise: 1
name: Boss
signals: [stun, menu, back]
layers:
  main:
    kind: %s
    states:
      Fight: {logic: Lead, states: {Attack: {logic: Work}, Stunned: }}
      Menu:
    transitions:
      - {from: Attack, to: Stunned, on: stun, push: true}
      - {from: [Attack, Stunned], to: Menu, on: menu, push: true}
      - {from: [Stunned, Menu], pop: true, on: back}
"""


@pytest.mark.parametrize("kind", ["machine", "tree"])
@pytest.mark.parametrize("signals", [["stun"], ["stun", "menu"]])
def test_a_parent_that_loses_its_place_is_entered_again_with_its_paused_child(
    tmp_path, kind, signals
):
    game = Game(PARENT, tmp_path, INTERRUPTED % kind)
    game.run(1)
    for signal in signals:
        game.actor.signal(signal)
        game.run(2)
    report = game.edit(PARENT.replace("tw.wait(9)", "tw.until(lambda: False)"))
    assert "will enter state Fight of layer main again" in report[0]
    assert "state Fight.Stunned of layer main had interrupted" in report[1]
    if "menu" in signals:
        assert (game.actor.state(), game.actor.paused()) == ("Menu", ["Fight.Attack"])
        game.actor.signal("back")
    assert [value for _, value in game.run(3)] == [1, 3, 2]
    assert (game.actor.state(), game.actor.paused()) == ("Fight.Attack", [])
