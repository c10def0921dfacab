"""The ways in which the game hands a chart its events."""

import pytest

import tickwise as tw
from tests.charts import logic
from tests.charts.kit import text_of

# `trail` has a digit for each event that was taken.
DIGITS = text_of(
    """
    states: {Open: , Shut: }
    transitions:
      - {from: Open, on: one, do: trail = trail * 10 + 1}
      - {from: Open, on: two, do: trail = trail * 10 + 2}
      - {from: Open, on: Pay, do: trail = trail * 10 + Pay.amount}
      - {from: Open, to: Shut, on: door.shut}
    """
)


def three(engine="python"):
    world = tw.World(history=16, engine=engine)
    actors = world.add(tw.loads(DIGITS, logic), name="actors")
    return world, actors, list(actors.spawn_many(3))


def mixed(world, actors):
    first, second, third = actors
    third.send("two")
    first.send("one")
    actors.send(logic.Pay(7), where=[True, False, True])
    first.send("two")
    world.broadcast("one")
    second.send("two.more")
    second.send(logic.Pay(9))
    second.send("Pay")
    actors.send("two", where=[third.id])
    actors.send("unheard")


@pytest.mark.parametrize("engine", ["python", "native"])
def test_events_arrive_in_the_order_of_the_calls_whichever_way_they_are_sent(engine):
    world, actors, _ = three(engine)
    mixed(world, actors)
    world.tick()
    assert actors.context.trail.tolist() == [1721, 1291, 2712]


def test_every_way_is_saved_recorded_and_rolled_back(tmp_path):
    world, actors, _ = three()
    world.tick()
    with world.record(tmp_path / "run.twr"):
        world.tick()
        mixed(world, actors)
        world.save(tmp_path / "slot.json")
        actors.send("one")
        actors[0].send("two")
        world.tick()
    ending = world.checksum()
    tw.Recording(tmp_path / "run.twr", logic=logic).verify()
    world.resimulate(1)
    assert world.checksum() == ending
    world.restore(tmp_path / "slot.json")
    world.tick()
    assert actors.context.trail.tolist() == [1721, 1291, 2712]


def test_sends_follow_their_actors_when_a_correction_spawns_another_before_them():
    world, actors, _ = three()
    world.tick()
    world.tick()
    late = actors.spawn()
    late.send("one")
    actors.send("two", where=[late.id])
    late.send("one")
    world.tick()
    late.send("two")
    world.resimulate(1, correct=lambda tick: tick == 2 and actors.spawn())
    late.send("one")
    world.tick()
    assert actors.context.trail.tolist() == [0, 0, 0, 0, 12121]


def test_a_listeners_send_to_many_waits_in_a_save(tmp_path):
    world, actors, (first, *_) = three()
    actors.on_enter(lambda actor, path: path == "Shut" and (actors.send("two"), actors.send("x")))
    first.send("door.shut")
    world.tick()
    world.save(tmp_path / "slot.json")
    other, others, _ = three()
    other.restore(tmp_path / "slot.json")
    other.tick()
    assert others.context.trail.tolist() == [0, 2, 2]
    assert [loss.name for loss in others[1].trace().losses] == ["x"]


def test_a_send_to_an_actor_that_is_gone_is_refused():
    _, _, (first, *_) = three()
    first.send("one")
    first.despawn()
    with pytest.raises(tw.StaleActorError):
        first.send("one")


def test_why_names_an_event_that_the_chart_does_not_have():
    world, actors, (first, second, third) = three()
    first.send("door.shot")
    actors.send("twoo", where=[second.id])
    world.tick()
    said = '"door.shot" was sent, but Test has no such event: did you mean "door.shut"?'
    assert first.why("Open -> Shut").text.splitlines() == ["door.shut did not arrive", said]
    assert said in first.why() and said in first.why("Shut")
    assert [(loss.kind, loss.name) for loss in second.trace().losses] == [("unknown", "twoo")]
    assert not third.trace().losses
    world.tick()
    assert not first.trace().losses
