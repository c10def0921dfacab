import copy
import pickle
import random

import pytest

import tickwise as tw
from tests.animation.making import text_of
from tests.animation.rig import CONTROLLER, RELAY, Rig, relay
from tests.animation.test_snapshots import BUSY
from tickwise.animation import Animator, CorrectionRequiredError, logic

# A fade begins in tick 4, and another interrupts it in tick 6.
SCRIPT = {2: {"lane": 0, "value": 0.3}, 4: {"trigger": 0}, 6: {"trigger": 7}, 9: {"trigger": 0}}
END = 30


def play(rig, until=END):
    """The pose and checksum after each tick."""
    seen = {}
    while rig.world.ticks < until:
        rig.tick(**SCRIPT.get(rig.world.ticks + 1, {}))
        seen[rig.world.ticks] = rig.animator.pose(), rig.world.checksum()
    return seen


def clear_orders(rig):
    bob = rig.world.actor("bob")
    bob.intents.lane = bob.intents.trigger = -1
    bob.intents.value = 0.0


@pytest.fixture(scope="module")
def expected():
    return play(Rig())


@pytest.mark.parametrize("engine", ["python", "native"])
def test_a_rewind_to_any_tick_is_exact_and_the_future_repeats(engine, expected):
    rig = Rig(engine=engine)
    assert play(rig) == expected
    heard = list(rig.heard)
    for tick in range(END - 1, 0, -1):
        rig.world.rewind(tick=tick)
        assert rig.animator.pose() == expected[tick][0]
        clear_orders(rig)
        rig.heard.clear()
        assert play(rig) == {t: seen for t, seen in expected.items() if t > tick}
        assert rig.heard == [each for each in heard if each[0] > tick]


def test_the_script_interrupts_a_cross_fade(expected):
    assert [s.clip for s in expected[7][0][0].samples] == ["steps", "b", "once", "once"]


def test_a_rollback_changes_nothing_and_is_not_heard(engine, expected):
    rig = Rig(engine=engine)
    play(rig)
    heard = list(rig.heard)
    rig.world.resimulate(after=5)
    assert ((rig.animator.pose(), rig.world.checksum()), rig.heard) == (expected[END], heard)


def test_a_rewind_or_a_preview_shows_its_pose_at_once(expected):
    rig, poses = Rig(), []
    rig.bridge.bind(rig.bob, Animator(rig.controller, show=poses.append))
    play(rig)
    with rig.world.preview(tick=7):
        assert poses[-1] == expected[7][0]
    assert poses[-1] == expected[END][0]
    rig.bob.rewind(tick=5)
    assert poses[-1] == expected[5][0]


def test_a_rewind_to_before_the_first_tick_starts_again(expected):
    rig = Rig()
    rig.bob.despawn()
    rig.world.tick()
    rig.actors.spawn(key="bob").suspend()
    rig.world.tick()
    rig.world.actor("bob").resume()
    rig.tick(5, trigger=0)
    rig.world.rewind(tick=2)
    assert rig.animator.snapshot() == Animator(rig.controller).snapshot()


@pytest.mark.parametrize("room", [{}, {"layers": 5}])
@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_of_the_world_runs_on_by_itself(clone, room):
    rig = Rig(**room)
    play(rig, 7)
    pose, twin = rig.animator.pose(), clone(rig.world)
    for _ in range(10):
        twin.tick()
    assert rig.animator.pose() == pose
    rig.tick(10)
    assert twin.checksum() == rig.world.checksum()


def test_a_save_in_the_middle_of_a_cross_fade_resumes_exactly(engine, tmp_path, expected):
    first, second = Rig(), Rig(engine=engine)
    play(first, 7)
    first.world.save(tmp_path / "slot.json")
    second.world.restore(tmp_path / "slot.json")
    assert second.animator.pose() == expected[7][0]
    assert play(second) == {t: seen for t, seen in expected.items() if t > 7}


@pytest.mark.parametrize(
    ("old", "new"), [("  base:", "  legs:"), ("n: 0,", "n: 0.0,"), ("Hurt", "Ouch")]
)
def test_a_save_that_does_not_fit_asks_for_correction_and_writes_nothing(tmp_path, old, new):
    first, second = Rig(), Rig(controller=CONTROLLER.replace(old, new), states={})
    play(first, 7)
    first.world.save(tmp_path / "slot.json")
    play(second, 3)
    before = second.animator.snapshot(), second.world.checksum()
    with pytest.raises(tw.RestoreError, match="correct the snapshot") as caught:
        second.world.restore(tmp_path / "slot.json")
    assert isinstance(caught.value.__cause__, CorrectionRequiredError)
    assert (second.animator.snapshot(), second.world.checksum()) == before


def test_a_reload_of_the_graph_leaves_the_animator_playing(engine, expected):
    rig = Rig(engine=engine)
    play(rig, 7)
    rig.actors.reload(tw.loads(RELAY + "\ncontext: {extra: 0}", logic=[relay, logic]))
    assert play(rig)[END][0] == expected[END][0]


def test_what_the_game_does_to_an_animator_is_in_the_next_snapshot():
    rig = Rig()
    rig.tick(3)
    rig.animator.play("Hurt")
    rig.animator.set_weight("base", 0.5)
    rig.animator.advance(0.05)
    rig.tick()
    pose = rig.animator.pose()
    rig.tick(20)
    rig.world.rewind(tick=4)
    assert (rig.animator.state(), rig.animator.pose()) == ("Hurt", pose)


def test_a_save_is_corrected_by_starting_its_animator_afresh(tmp_path):
    first, second = Rig(), Rig(controller=CONTROLLER.replace("Hurt", "Ouch"), states={})
    play(first, 7)
    first.bob.context.animator_layout = 0
    first.world.save(tmp_path / "slot.json")
    second.world.restore(tmp_path / "slot.json")
    assert second.animator.snapshot() == Animator(second.controller).snapshot()


@pytest.mark.parametrize("seed", range(3))
def test_random_play_has_the_same_checksums_whether_or_not_it_is_rolled_back_or_watched(seed):
    bindings = {"states": {0: "A", 1: "B", 2: "C", 3: "E"}, "markers": {0: "left", 1: "m"}}
    bindings["parameters"] = {0: "x", 1: "n", 2: "y", 3: "up"}
    steady, shaken = (Rig(controller=text_of(BUSY), **bindings) for _ in range(2))
    chance = random.Random(seed)
    for tick in range(1, 300):
        choices = [
            {"trigger": chance.choice([0, 0, 7])},
            {"lane": chance.choice([0, 2]), "value": chance.uniform(-0.5, 1.5)},
            {"lane": 1, "value": chance.randrange(3)},
            {"lane": 3, "value": chance.randrange(2)},
        ]
        orders = chance.choice(choices) if chance.random() < 0.2 else {}
        steady.tick(**orders)
        shaken.tick(**orders)
        shaken.animator.pose()
        shaken.world.resimulate(after=max(tick - chance.randint(1, 3), 0))
        assert shaken.world.checksum() == steady.world.checksum()
    assert shaken.animator.pose() == steady.animator.pose()
    assert shaken.heard == steady.heard != []


def test_a_fork_shares_the_bridge_but_not_the_animators():
    rig = Rig()
    play(rig, 7)
    pose, fork = rig.animator.pose(), rig.world.fork()
    fork.tick()
    assert rig.animator.pose() == pose
    rig.tick()
    assert rig.bridge.animator(fork.actor("bob")).pose() == rig.animator.pose() != pose
