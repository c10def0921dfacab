import pickle
from enum import IntEnum
from weakref import WeakSet

import pytest

import tickwise as tw
from tests.animation.making import one_layer, shown, text_of
from tests.animation.rig import CONTROLLER, RELAY, Rig, relay
from tickwise.animation import (
    AnimationError,
    Animator,
    AnimatorBridge,
    Feedback,
    Outline,
    ParameterKind,
    Snapshot,
    Trigger,
    loads_controller,
    logic,
)

ENGINES = ["python", "native"]


def test_lanes_set_parameters_which_keep_their_values_while_nobody_writes():
    rig = Rig()
    rig.tick(lane=0, value=0.25)
    rig.tick(lane=1, value=-(2**31) + 1)
    rig.tick(3, lane=15, value=1)
    assert [rig.animator.get(name) for name in ("x", "n", "up")] == [0.25, -(2**31) + 1, True]
    assert rig.bob.context.animator_values[:5] == (0, 0, 1, -(2**31) + 1, 0.25)
    assert rig.bob.context.animator_kinds[:7] == (4, 4, 3, 2, 1, 1, 0)


def test_trigger_lanes_set_and_reset():
    rig = Rig()
    rig.tick(2, lane=15, value=1, trigger=0)
    assert rig.animator.get("go") is True
    rig.tick(trigger=0, command=Trigger.RESET)
    rig.tick(lane=15, value=0)
    assert (rig.animator.get("go"), rig.animator.state()) == (False, "Walk")


@pytest.mark.parametrize("engine", ENGINES)
def test_layers_compose_lane_by_lane(engine):
    graph = """
        tickwise: 1
        layers:
          a: {states: {A: {logic: set_parameter, config: {lane: 0, value: 0.5}}}}
          b: {states: {A: {logic: set_parameter, config: {lane: 1, value: 3}}}}
          c: {states: {A: {logic: set_parameter, config: {lane: 1, value: 16777217}}}}
          d: {states: {A: {logic: SetTrigger, config: {lane: 7}}}}
          e: {states: {A: {logic: SetTrigger, config: {lane: 0}}}}
          f: {states: {A: {logic: SetTrigger, config: {lane: 7, reset: true}}}}
    """
    rig = Rig(graph, engine)
    rig.tick()
    animator = rig.animator
    assert (animator.get("x"), animator.get("n"), animator.state()) == (0.5, 16777217, "Swing")


@pytest.mark.parametrize(
    ("orders", "words"),
    [
        ({"lane": 2}, "parameter lane 2, which is not bound"),
        ({"lane": 1, "value": 0.5}, "a whole number"),
        ({"lane": 0, "value": float("inf")}, "a finite number"),
        ({"lane": 0, "value": 1, "trigger": 3}, "trigger lane 3, which is not bound"),
        ({"lane": 0, "value": 1, "trigger": 0, "command": 9}, "Trigger.SET"),
    ],
)
def test_a_wrong_command_faults_and_no_command_is_written(orders, words):
    rig = Rig()
    rig.tick()
    animator = rig.animator
    before = animator.snapshot()
    with pytest.raises(tw.TickError, match=words):
        rig.tick(**orders)
    assert animator.snapshot() == before


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"parameters": {0: "xx"}}, 'no parameter "xx": did you mean "x"'),
        ({"parameters": {0: "x", 1: "x"}}, '"x" is bound twice'),
        ({"parameters": [(0, "x"), (0, "y")]}, "lane 0 is bound twice"),
        ({"parameters": {0: "go"}}, "bind it under triggers="),
        ({"parameters": {0: "x: int"}}, "bound as int"),
        ({"triggers": {0: "up"}}, "not a trigger"),
        ({"parameters": {16: "x"}}, "not among the 16"),
        ({"triggers": {8: "go"}}, "not among the 8"),
        ({"parameters": {"x": 0}}, "does not bind"),
        ({"states": {0: "Swung"}}, 'did you mean "Swing"'),
        ({"markers": {0: "strik"}}, 'did you mean "strike"'),
        ({"lanes": 5}, "pass lanes=6"),
    ],
)
def test_wrong_bindings_are_refused_at_the_start(options, words):
    with pytest.raises(AnimationError, match=words):
        Rig(**options)


def test_an_enum_binds_its_members_names_whatever_their_case():
    rig = Rig(
        parameters=IntEnum("Lane", {"X": 3}), states=IntEnum("Clip", {"SWING": 4}), markers={}
    )
    rig.tick(lane=3, value=1, trigger=0)
    assert (rig.animator.get("x"), rig.heard) == (1, [(1, "AnimationEnter", 4)])


def test_a_controller_is_not_bound_in_place_of_an_animator():
    rig = Rig()
    with pytest.raises(TypeError, match=r"such as Animator\(controller\)"):
        rig.bridge.bind(rig.bob, rig.controller)


def test_an_animator_serves_one_actor():
    rig, other = Rig(), Rig()
    animator, ann = Animator(rig.controller), rig.actors.spawn(key="ann")
    rig.bridge.bind(rig.bob, animator)
    for bridge, actor in [(rig.bridge, ann), (other.bridge, other.bob)]:
        with pytest.raises(AnimationError, match="is bound to Rig 'bob'"):
            bridge.bind(actor, animator)
    with pytest.raises(AnimationError, match="other parameters, states or markers"):
        rig.bridge.bind(ann, one_layer("states: {A: }"))
    rig.tick(5)
    rig.bob.despawn()
    rig.bridge.bind(ann, animator)
    rig.world.rewind(tick=2)
    assert rig.animator is not animator
    assert rig.animator.time() == animator.time() == 0.2


def test_a_bound_animator_goes_on_from_its_actors_last_tick(engine):
    rig = Rig(engine=engine)
    rig.bridge.bind(rig.bob, animator := Animator(rig.controller))
    rig.tick(8, trigger=0)
    assert animator.time() == 0.4
    rig.world.rewind(tick=2)
    rig.tick(3)
    rig.bob.despawn()
    assert (animator.state(), animator.time()) == ("Swing", 0.25)
    rig.bridge.unbind(rig.bob)
    animator.advance(0.1)
    assert animator.time() == 0.35


def test_feedback_is_published_with_its_tick():
    rig = Rig()
    rig.tick(6)
    rig.tick(20, trigger=0)
    assert rig.heard == [
        (1, "AnimationEnter", 0), (1, "AnimationMarker", 0), (5, "AnimationMarker", 1),
        (7, "AnimationEnter", 1), (10, "AnimationMarker", 0), (11, "AnimationExit", 0),
        (16, "AnimationMarker", 62), (21, "AnimationEnter", 0), (21, "AnimationMarker", 0),
        (26, "AnimationMarker", 1), (26, "AnimationExit", 1),
    ]  # fmt: skip


FOLLOWER = """
    tickwise: 1
    name: Rig
    intents:
      entered: {type: int, reduce: all_flags}
      markers: {type: int, reduce: all_flags}
      exited: {type: int, reduce: all_flags}
    signals: [attack]
    events:
      - {event: AnimationEnter, intent: entered, field: flag}
      - {event: AnimationMarker, intent: markers, field: flag}
      - {event: AnimationExit, intent: exited, field: flag}
    layers:
      ear:
        states: {Waiting: , Begun: , Struck: , Over: }
        transitions:
          - {from: Waiting, to: Begun, when: entered_animation(state=1)}
          - {from: Begun, to: Struck, when: passed_marker(marker=62)}
          - {from: Struck, to: Over, when: exited_animation(state=1)}
      arm:
        states:
          Swing: {logic: FollowAnimation, config: {state: 1, trigger: 0}}
          Chain:
          Done:
        transitions:
          - {from: Swing, to: Chain, on: attack, window: {progress: [0.4, 0.6]}}
          - {from: Swing, to: Done, when: progress >= 1}
"""


@pytest.mark.parametrize("engine", ENGINES)
def test_feedback_reaches_the_graph_as_intents_a_tick_later(engine):
    rig, changes = Rig(FOLLOWER, engine), []
    rig.actors.on_transition(lambda _, change: changes.append((rig.world.ticks, change.target)))
    rig.tick(25)
    assert changes == [(2, "Begun"), (11, "Struck"), (21, "Over"), (21, "Done")]


@pytest.mark.parametrize(("length", "ticks"), [("1s", range(9, 14)), ("2s", range(17, 26))])
def test_a_combo_window_follows_the_length_of_the_clip(length, ticks):
    controller = CONTROLLER.replace("once: {length: 1s}", f"once: {{length: {length}}}")
    rig, accepted = Rig(FOLLOWER, controller=controller), []
    for tick in range(1, 30):
        rig.bob.signal("attack")
        rig.tick()
        accepted += [tick] if rig.bob.is_in("Chain") else []
        rig.world.rewind(tick=tick - 1)
        rig.bob.signals.attack = False
        rig.tick()
    assert accepted == list(ticks)


def test_a_task_succeeds_when_its_animation_ends():
    rig = Rig("""
        tickwise: 1
        layers:
          plan:
            kind: tree
            states:
              Swing: {tasks: [{logic: PlayAnimation, config: {state: 1, trigger: 0}}]}
              Rest:
            transitions: [{from: Swing, to: Rest, on: succeeded}]
    """)
    states = [(rig.tick(), rig.bob.state())[1] for _ in range(25)]
    assert states.index("Rest") + 1 == 21


def test_sixteen_records_fit_a_tick_and_more_are_refused_whole():
    rig = Rig()
    rig.tick()
    rig.heard.clear()
    rig.world.tick(4)
    assert len(rig.heard) == 16
    before = rig.animator.snapshot()
    with pytest.raises(tw.TickError, match="more than 16"):
        rig.world.tick(4.25)
    assert len(rig.heard) == 16
    rig.bob.recover()
    assert rig.animator.snapshot() == before
    rig.tick(4)
    assert len(rig.heard) == 17


def test_time_scale_slows_the_animator():
    rig = Rig()
    rig.bob.time_scale = 0.5
    rig.tick(4)
    assert shown(rig.animator) == [("steps", 0.2, 1)]


def test_a_larger_snapshot_is_there_on_request():
    extra = "".join(f"  l{n}: {{states: {{A: {{clip: a}}}}}}\n" for n in range(5))
    parameters = "".join(f"p{n}: {n}, " for n in range(20))
    controller = CONTROLLER.replace("{go:", f"{{{parameters}go:") + extra
    with pytest.raises(AnimationError, match="pass layers=6"):
        Rig(controller=controller)
    rig = Rig(controller=controller, layers=6, lanes=26)
    rig.tick(3, lane=0, value=0.5)
    pose = rig.animator.pose()
    rig.tick(3, lane=0, value=1)
    rig.world.rewind(tick=3)
    assert (rig.animator.pose(), rig.animator.get("p19")) == (pose, 19)


@tw.operator
class RoomyBridge(AnimatorBridge):
    def __init__(self, controller):
        super().__init__(controller, layers=6)


def test_a_subclass_gets_the_room_that_it_asks_for_and_so_does_its_copy():
    extra = "".join(f"  l{n}: {{states: {{A: {{clip: a}}}}}}\n" for n in range(5))
    made = RoomyBridge(loads_controller(CONTROLLER + extra))
    for bridge in (made, pickle.loads(pickle.dumps(made))):
        world = tw.World()
        actor = world.add(tw.loads(RELAY, logic=[relay, logic]), operators=[bridge]).spawn()
        world.tick()
        assert isinstance(bridge, RoomyBridge)
        assert bridge.animator(actor).time("l4") > 0


class Metronome:
    """The least that can stand in for an animator."""

    outline = Outline("Metronome", {"rate": ParameterKind.FLOAT}, {"base": ["Tick"]}, ["beat"])

    def __init__(self):
        self.actor, self.rate, self.time = None, 1.0, 0.0

    def set(self, name, value):
        self.rate = value

    def advance(self, seconds):
        before, self.time = self.time, self.time + seconds * self.rate
        beats = range(int(before) + 1, int(self.time) + 1)
        return [Feedback("marker", "base", "Tick", beat, "beat") for beat in beats]

    def time_in(self, state, layer):
        return self.time

    def snapshot(self):
        return Snapshot(1, [ParameterKind.FLOAT], [self.rate], [[self.time]])

    def check(self, snapshot):
        assert snapshot.layout == 1

    def restore(self, snapshot):
        self.rate, self.time = snapshot.values[0], snapshot.layers[0][0]


def test_another_animator_can_stand_in():
    bindings = {"parameters": {0: "rate"}, "triggers": {}, "states": {}, "markers": {5: "beat"}}
    rig = Rig(source=Metronome, **bindings)
    rig.tick(4, lane=0, value=10)
    assert rig.heard == [(2, "AnimationMarker", 5), (4, "AnimationMarker", 5)]
    rig.world.rewind(tick=1)
    assert (rig.animator.time, rig.animator.rate) == (0.5, 10)


def test_a_lane_is_passed_on_only_when_it_changes():
    given = []

    class Listener(Metronome):
        def set(self, name, value):
            given.append(value)

    rig = Rig(source=Listener, parameters={0: "rate"}, triggers={}, states={}, markers={})
    for value in (2, 2, 2, 3, 3, 2):
        rig.tick(lane=0, value=value)
    assert given == [2, 3, 2]


def test_the_animators_of_despawned_actors_do_not_pile_up():
    made = WeakSet()

    def make():
        made.add(animator := Animator(controller))
        return animator

    controller = loads_controller(text_of("states: {A: {clip: a}}"))
    rig = Rig(source=make, states={}, markers={})
    for _ in range(500):
        actor = rig.actors.spawn()
        rig.tick()
        actor.despawn()
    assert len(made) < 70
