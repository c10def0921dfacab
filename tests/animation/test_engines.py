"""An animator in a row gives the same results in machine code, in CPython and standing alone."""

import copy
import os
import pickle
import sys
from contextlib import contextmanager
from random import Random

import pytest

import tickwise as tw
from tests.animation import generated
from tests.animation.making import text_of
from tests.animation.rig import BINDINGS, CONTROLLER, RELAY, Rig, relay
from tickwise.animation import Animator, AnimatorBridge, loads_controller, logic


class StandIn(Animator):
    """A subclass is driven as the game's own kind of animator is, through the protocol."""


@contextmanager
def calls_in_cpython():
    """The actors for which CPython runs the bridge."""
    actors, before = [], sys.getprofile()

    def watch(frame, event, _):
        if event == "call" and frame.f_code is AnimatorBridge.update.__code__:
            actors.append(frame.f_locals["actor"])

    sys.setprofile(watch)
    try:
        yield actors
    finally:
        sys.setprofile(before)


def run(rig, seed):
    """A crowd with random orders, births, deaths, rewinds and ticks of several lengths."""
    chance, world, seen = Random(seed), rig.world, []
    rig.actors.spawn_many(3)
    for _ in range(80):
        for actor in rig.actors:
            for name, value in generated.orders(chance).items():
                setattr(actor.intents, name, value)
        faults = []
        try:
            world.tick(chance.choice([1 / 60, 1 / 60, 0.05, 0.05, 0, 0.3]))
        except tw.TickError:
            faults = [actor for actor in rig.actors if actor.fault]
        seen.append((world.checksum(), [str(actor.fault.message) for actor in faults]))
        for actor in faults:
            actor.recover()
        if chance.random() < 0.05:
            rig.actors[1].despawn()
            rig.actors.spawn()
        elif chance.random() < 0.05 and world.ticks > 3:
            world.rewind(tick=world.ticks - 2)
    return seen, rig.heard, [rig.bridge.animator(actor).pose() for actor in rig.actors]


@pytest.mark.parametrize("seed", range(int(os.environ.get("TICKWISE_CONTROLLER_SEEDS", "12"))))
def test_generated_controllers_play_alike_everywhere(seed):
    text, bindings = generated.controller(seed)
    controller = loads_controller(text)
    expected = run(Rig(controller=text, source=lambda: StandIn(controller), **bindings), seed)
    assert expected[1]
    assert run(Rig(controller=text, **bindings), seed) == expected
    assert run(Rig(engine="native", controller=text, **bindings), seed) == expected


def test_native_code_leaves_to_cpython_only_the_ticks_that_it_cannot_run():
    rig = Rig(engine="native")
    ann, cat = rig.actors.spawn(), rig.actors.spawn()
    with calls_in_cpython() as actors:
        rig.tick(10, trigger=0)
        assert (rig.animator.state(), actors) == ("Swing", [])
        rig.bridge.animator(ann).play("Hurt")
        rig.tick(3)
        assert (rig.bridge.animator(ann).state(), actors) == ("Hurt", [ann])
        rig.bridge.bind(ann, Animator(loads_controller(CONTROLLER), show=lambda pose: None))
        rig.animator.set("hit")
        rig.tick(2)
        assert (rig.animator.state(), actors) == ("Hurt", [ann])
        slower = loads_controller(CONTROLLER.replace("speed: 2", "speed: 1"))
        rig.bridge.bind(cat, Animator(slower))
        rig.tick(2)
        rig.bridge.unbind(cat)
        rig.tick(2)
        assert actors == [ann, cat, cat]


def meddle(rig, seed):
    """The game sets, plays, binds and pauses at random, and reads each animator as it goes."""
    chance, bridge, seen, shown = Random(seed), rig.bridge, [], []
    crowd = [rig.bob, *(rig.actors.spawn() for _ in range(3))]
    used = Animator(rig.controller)
    used.set("x", 0.5)
    used.advance(0.3)
    bridge.bind(crowd[1], used)
    for _ in range(150):
        actor = chance.choice(crowd)
        animator = bridge.animator(actor)
        for _ in range(chance.randrange(3)):
            match chance.randrange(12):
                case 0:
                    animator.play(chance.choice(["Walk", "Hurt"]), fade=0.2)
                case 1:
                    show = chance.choice([None, shown.append])
                    bridge.bind(actor, animator := Animator(rig.controller, show))
                case 2:
                    actor.suspend()
                case 3 | 4 | 5:
                    actor.resume()
                case 6 | 7:
                    animator.set(chance.choice(["go", "hit"]))
                case _:
                    animator.set("x", chance.random())
        actor.intents.lane, actor.intents.value = chance.choice([-1, -1, 0]), 0.25
        seen.append((animator.state(), animator.get("x"), animator.get("go")))
        rig.world.tick()
        if chance.random() < 0.05 and rig.world.ticks > 3:
            rig.world.resimulate(rig.world.ticks - 2)
        seen.append((rig.world.checksum(), rig.world.checksum(rig.world.ticks - 1)))
        seen.append((animator.state(), sorted(shown, key=repr)))
        shown.clear()
    return seen, rig.heard


@pytest.mark.parametrize("seed", range(3))
def test_what_the_game_does_to_animators_counts_alike_on_both_engines(seed):
    assert meddle(Rig(engine="native"), seed) == meddle(Rig(), seed)


def test_a_parameter_that_is_set_waits_for_the_actors_next_tick(engine):
    rig = Rig(engine=engine)
    rig.tick(2)
    before, other = rig.world.checksum(), rig.world.fork()
    rig.animator.set("x", 0.5)
    rig.animator.set("n", 3)
    other.tick()
    assert rig.bridge.animator(other.actor("bob")).get("x") == 0
    assert (rig.animator.get("x"), rig.world.checksum()) == (0.5, before)
    rig.tick(lane=1, value=7)
    assert (rig.animator.get("x"), rig.animator.get("n")) == (0.5, 7)
    rig.world.rewind(tick=2)
    assert (rig.animator.get("x"), rig.world.checksum()) == (0, before)


def test_a_bound_animator_keeps_its_last_tick_after_a_despawn(engine):
    rig = Rig(engine=engine)
    rig.bridge.bind(rig.bob, animator := Animator(rig.controller))
    rig.tick(5, trigger=0)
    rig.bob.despawn()
    rig.world.tick()
    assert (animator.state(), animator.time()) == ("Swing", 0.25)


def test_a_show_that_raises_faults_only_its_actor(engine):
    rig, calls = Rig(engine=engine), []
    ann = rig.actors.spawn()
    rig.tick(2)
    rig.heard.clear()
    rig.animator.show = lambda pose: calls.append(pose) or 1 / 0
    ann.intents.trigger = 7
    with pytest.raises(tw.TickError, match="ZeroDivisionError"):
        rig.tick(trigger=0)
    assert (len(calls), rig.heard) == (1, [(3, "AnimationEnter", 2)])
    assert (rig.animator.state(), rig.bridge.animator(ann).state()) == ("Walk", "Hurt")


def test_a_show_may_set_a_trigger_of_another_actor(engine):
    rig = Rig(engine=engine)
    ann = rig.bridge.animator(rig.actors.spawn())
    rig.animator.show = lambda _: ann.set("hit")
    ann.set("x", 1)
    rig.tick()
    rig.animator.show = None
    rig.tick()
    assert (ann.state(), ann.get("x")) == ("Hurt", 1)


def test_a_show_that_is_set_later_gets_each_pose(engine):
    rig, poses = Rig(engine=engine), []
    rig.animator.show = poses.append
    rig.tick(3)
    assert (len(poses), poses[-1]) == (3, rig.animator.pose())
    rig.animator.show = None
    rig.tick()
    assert len(poses) == 3


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda each: pickle.loads(pickle.dumps(each))])
def test_a_copy_of_an_actors_animator_goes_on_by_itself(clone):
    rig = Rig()
    animator = rig.animator
    rig.tick(5, trigger=0)
    twin = clone(animator)
    twin.advance(0.1)
    rig.tick()
    assert (twin.state(), twin.time(), animator.time()) == ("Swing", 0.35, 0.3)


def test_edits_that_a_rewind_drops_are_not_seen_again():
    rig = Rig()
    rig.tick(3)
    before = rig.animator.snapshot()
    rig.animator.play("Hurt")
    rig.world.rewind(tick=3)
    assert rig.animator.snapshot() == before


@pytest.mark.parametrize(
    ("orders", "words"),
    [
        ({"lane": 2}, "parameter lane 2, which is not bound"),
        ({"lane": 1, "value": 0.5}, "a whole number"),
        ({"lane": 0, "value": float("nan")}, "a finite number"),
        ({"lane": 0, "value": 1, "trigger": 3}, "trigger lane 3, which is not bound"),
        ({"lane": 0, "value": 1, "trigger": 0, "command": 9}, "Trigger.SET"),
    ],
)
def test_a_wrong_command_faults_natively_too(orders, words):
    rig = Rig(engine="native")
    rig.tick()
    before = rig.animator.snapshot()
    with pytest.raises(tw.TickError, match=words):
        rig.tick(**orders)
    assert rig.animator.snapshot() == before


def test_a_tick_with_more_markers_than_native_code_has_room_for_is_the_same():
    rigs = [Rig(engine=engine, markers={}) for engine in ("python", "native")]
    for rig in rigs:
        rig.world.tick(1000)
        rig.tick(3, trigger=0)
    assert rigs[0].world.checksum() == rigs[1].world.checksum()


@pytest.mark.parametrize(
    ("name", "value"), [("animator_layout", 5), ("animator_layers", (7,) * 160)]
)
def test_a_snapshot_that_the_game_has_damaged_faults_its_actor(engine, name, value):
    rig = Rig(engine=engine)
    rig.tick()
    setattr(rig.bob.context, name, value)
    with pytest.raises(tw.TickError, match="does not fit animator Test"):
        rig.tick()


def test_an_exit_time_that_a_turn_opens_is_taken_whether_or_not_the_animator_was_restored():
    animator = Animator(
        loads_controller(
            text_of("""
                states: {A: {clip: once, speed_by: x}, B: }
                transitions: [{from: A, to: B, exit_time: 0}]
            """)
        )
    )
    animator.set("x", -1)
    animator.play("A", time=-0.5)
    animator.advance(0.1)
    animator.advance(0.1)
    twin = Animator(animator.controller)
    twin.restore(animator.snapshot())
    for each in (animator, twin):
        each.set("x", 1)
        each.advance(0.1)
    assert animator.state() == twin.state() == "B"


def test_threads_change_nothing():
    checksums = []
    for threads in (1, 2):
        bridge = AnimatorBridge(loads_controller(CONTROLLER), **BINDINGS)
        world = tw.World(hz=20, history=1, engine="native", threads=threads)
        crowd = world.add(tw.loads(RELAY, logic=[relay, logic]), operators=[bridge])
        crowd.spawn_many(30_000)
        crowd.intents.trigger[::3] = 0
        bridge.animator(crowd[29_000]).play("Hurt")
        for _ in range(4):
            world.tick()
        assert [bridge.animator(crowd[n]).state() for n in (28_998, 28_999, 29_000)] == [
            "Swing", "Walk", "Hurt",
        ]  # fmt: skip
        checksums.append(world.checksum())
    assert checksums[0] == checksums[1]
