"""A script that is paused in mid-wait goes on exactly where it was."""

import pytest

import tickwise as tw
from tests.runtime.kit import graph_of, populate, run
from tests.runtime.test_pausing import press

TEXT = """
    signals: [stun, die]
    layers:
      main:
        kind: KIND
        switch: same_tick
        states: {Attack: {logic: barrage}, Stunned: {logic: reel}, Dead: }
        transitions:
          - {from: Attack, to: Stunned, on: stun, push: true}
          - {from: Stunned, pop: true, after: 700ms}
          - {from: Stunned, to: Dead, on: die, clear: true}
"""


class Shot(tw.Event):
    number: int = 0
    seconds: float = 0.0


@tw.state
async def barrage(outbox: tw.Outbox, tick: tw.Tick) -> None:
    try:
        for number in range(3):
            await tw.wait(0.25)
            outbox.emit(Shot(number, tick.seconds))
        with tw.move_on_after(0.3):
            await tw.wait(9.0)
        outbox.emit(Shot(3, tick.seconds))
        await tw.wait(9.0)
    finally:
        outbox.emit(Shot(-1, tick.seconds))


@tw.state
async def reel() -> None:
    for _ in range(100):
        await tw.wait(0.1)


def attacking(kind="machine", engine="python"):
    world, crowd = populate(TEXT.replace("KIND", kind), [barrage, reel], engine, hz=10)
    shots = []
    crowd.on_event(Shot)(lambda actor, shot: shots.append((actor.id, shot.number, shot.seconds)))
    return world, crowd, shots


@pytest.mark.parametrize(
    ("kind", "engine"), [("machine", "python"), ("tree", "python"), ("machine", "native")]
)
def test_a_stun_in_any_tick_changes_nothing_but_when_it_happens(kind, engine):
    world, crowd, shots = attacking(kind, engine)
    crowd.spawn_many(12)
    for actor in crowd:
        press(actor, "stun")
    run(world, 10)
    for actor in crowd:
        own = [shot[1:] for shot in shots if shot[0] == actor.id]
        assert own == [(0, 0.3), (1, 0.5), (2, 0.8), (3, 1.1)]


def test_a_clear_runs_the_finally_of_a_paused_script():
    world, crowd, shots = attacking()
    actor = crowd.spawn()
    run(world, 3)
    press(actor, "stun", "die")
    assert shots == [(1, 0, 0.3), (1, -1, 0.4)]


def test_it_keeps_its_place_through_a_save_and_a_rename(tmp_path):
    world, crowd, shots = attacking()
    actor = crowd.spawn()
    run(world, 3)
    press(actor, "stun")
    world.save(tmp_path / "slot.json")
    text = TEXT.replace("KIND", "machine").replace("Attack", "Fire")
    crowd.reload(graph_of("Test", text.replace("Fire: {", "Fire: {id: Attack, "), [barrage, reel]))
    world.restore(tmp_path / "slot.json")
    run(world, 20)
    assert [shot[1:] for shot in shots] == [(0, 0.3), (1, 0.5), (2, 0.8), (3, 1.1)]


def test_one_that_has_lost_its_place_in_an_edit_is_entered_again_after_the_pop():
    @tw.state(name="barrage")
    async def rewritten(outbox: tw.Outbox, tick: tw.Tick) -> None:
        await tw.until(lambda: tick.seconds > 0.15)
        outbox.emit(Shot(7, tick.seconds))

    world, crowd, shots = attacking()
    actor = crowd.spawn()
    run(world, 3)
    press(actor, "stun")
    assert crowd.reload(graph_of("Test", TEXT.replace("KIND", "machine"), [rewritten, reel]))
    run(world, 7)
    assert (actor.state(), shots[1:]) == ("Attack", [])
    run(world, 2)
    assert shots[1:] == [(1, 7, 0.2)]
