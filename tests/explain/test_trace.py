import json
import math

import pytest

import tickwise as tw
from tests.explain.kit import lines, spawn, tick


class Move(tw.Operation):
    speed: float = 0.0
    aim: tw.Array[float] = tw.array([0.0] * 3)


class Body(tw.Context):
    x: float = 0.0


class Fear(tw.Context):
    fear: float = 0.0


class Senses(tw.Intent):
    noise: float = 0.0


class Damage(tw.Event):
    amount: float


class Weather(tw.Shared):
    rain: float = 0.0


class Bench(tw.Lease, slots=1):
    pass


@tw.state
class Walk:
    speed: float = 1.0

    def enter(self) -> None:
        pass

    def update(self, move: Move) -> None:
        move.speed = self.speed

    def exit(self, move: Move) -> None:
        move.aim[1] = self.speed


@tw.evaluator
def listen(senses: Senses, fear: tw.Write[Fear]) -> None:
    fear.fear = senses.noise * 2


@tw.operator
def motor(move: Move, body: tw.Write[Body]) -> None:
    body.x += move.speed


@tw.condition
def is_wet(weather: Weather) -> bool:
    return weather.rain > 0


@tw.condition
def has_room(bench: Bench) -> bool:
    return bench.is_free(0)


TWO_LAYERS = """
intents: {noise: 0.0}
context: {steps: 0}
signals: [go]
layers:
  legs:
    switch: same_tick
    states:
      Out:
        logic: Walk
        on_exit: Move.speed = 9
        states:
          Fast: {logic: Walk, config: {speed: 3}, on_update: steps += 1}
      Home: {on_enter: emit(Damage(amount=2))}
    transitions:
      - from: Fast
        to: Home
        on: go
        when: noise > 1 or (steps > 0 and not noise > 5)
        do: steps = 0
      - {from: Fast, to: Fast, when: steps > 50}
  arms:
    states:
      Rest:
"""


def test_a_whole_tick_as_text():
    bob = spawn(TWO_LAYERS, [Walk, Damage], [motor])
    assert lines(tick(tick(bob), "go").trace()) == [
        "G 'bob', tick 2 (0.1s)",
        "input",
        "  noise = 0",
        "  go is up",
        "layer legs: in Out.Fast",
        "  calls",
        "    update Walk of Out",
        "    update Walk of Out.Fast",
        '    update "steps += 1" of Out.Fast',
        "      set steps = 2",
        "    exit Walk of Out.Fast",
        "    exit Walk of Out",
        '    exit "Move.speed = 9" of Out',
        '    do "steps = 0" of Out.Fast',
        "      set steps = 0",
        '    enter "emit(Damage(amount=2))" of Home',
        "  transitions",
        "    Fast -> Home: fired: go was up and steps > 0 was true (steps = 2), and noise > 5 was "
        "false (noise = 0)",
        "      go: true",
        "      noise > 1 or (steps > 0 and not noise > 5): true",
        "        noise > 1: false",
        "        steps > 0 and not noise > 5: true",
        "          steps > 0: true",
        "          not noise > 5: true",
        "            noise > 5: false",
        "    Fast -> Fast: steps > 50 was false (steps = 2); besides, Fast -> Home fired first",
        "  exited Out.Fast, Out",
        "  entered Home",
        "  now in Home: Fast -> Home fired: go was up and steps > 0 was true (steps = 2), and "
        "noise > 5 was false (noise = 0)",
        "layer arms: in Rest",
        "operations",
        "  Move.speed = 3, by Walk (update of Out.Fast, layer legs)",
        "    over 1, by Walk (update of Out, layer legs)",
        "    over 9, by Move.speed = 9 (exit of Out, layer legs)",
        "  Move.aim[1] = 3, by Walk (exit of Out.Fast, layer legs)",
        "    over 1, by Walk (exit of Out, layer legs)",
        "emitted",
        "  Damage(amount=2.0)",
    ]
    assert bob.context.x == 6


def test_nodes_that_were_not_reached_say_so():
    bob = tick(spawn(TWO_LAYERS, [Walk, Damage]), "go", noise=2.0)
    fired, untried = bob.trace().layer("legs").transitions
    first, second = fired.checks[1].parts
    assert (first.verdict, first.values) == ("true", (("noise", 2.0),))
    assert [each.verdict for each in (second, *second.parts)] == ["not reached"] * 3
    assert (untried.verdict, untried.checks[0].verdict) == ("not reached", "not reached")
    with pytest.raises(tw.UnknownNameError, match="legs, arms"):
        bob.trace().layer()


def test_the_json_form_is_strict():
    bob = tick(spawn(TWO_LAYERS, [Walk, Damage]), noise=math.inf)
    data = json.loads(bob.trace().to_json(), parse_constant=pytest.fail)
    assert data == bob.trace().as_dict()
    assert data["intents"] == [["noise", "inf"]]
    assert data["layers"][0]["active"] == ["Out", "Out.Fast"]
    assert data["operations"][0]["winner"] == {
        "layer": "legs", "state": "Out.Fast", "role": "update", "by": "Walk", "value": 3.0,
    }  # fmt: skip
    assert data["operations"][1] == {
        "name": "Move.aim", "value": [0, 0, 0], "winner": None, "overruled": [],
    }  # fmt: skip


def test_it_changes_nothing_and_runs_no_operator():
    heard = []

    @tw.operator
    def outside(actor: tw.Actor, move: Move) -> None:
        heard.append(move.speed)

    bob = spawn(TWO_LAYERS, [Walk, Damage], [outside])
    bob.population.on_event()(lambda actor, event: heard.append(event))
    tick(tick(bob), "go")
    bob.signal("go")
    before = bob.world.checksum(), bob.world.checksum(1), list(heard)
    first = bob.trace(1)
    assert bob.trace(2) != first == bob.trace(1)
    assert (bob.world.checksum(), bob.world.checksum(1), heard) == before


def test_each_bound_value_says_when_it_was_written():
    bob = spawn(
        """
        parameters: {pace: 2.0}
        intents: {noise: 0.0, hurt: 0.0}
        context: {mood: 0.0, luck: 0.0, late: 0.0}
        events: [{event: Damage, intent: hurt, field: amount}]
        layers:
          first:
            states: {A: {on_update: mood += 1}}
          brain:
            kind: tree
            evaluators: [listen]
            states:
              Top:
                on_update: late += 1
                tasks:
        """.rstrip()
        + "".join(
            f"\n{' ' * 18}- {{logic: Walk, config: {{speed: ${name}}}}}"
            for name in ("pace", "noise", "hurt", "fear", "mood", "luck", "x")
        ),
        [Walk, listen, Damage, Body],
        [motor],
        fields={"x": 1.0},
    )
    tick(bob, times=2)
    bob.context.luck = 7.0
    tick(bob, times=2)
    bob.send(Damage(5))
    calls = tick(bob, noise=3.0).trace().layer("brain").calls
    assert [(b.value, b.origins[0].text) for call in calls for b in call.bindings] == [
        (2.0, "given at spawn"),
        (3.0, "set by the game before tick 5"),
        (5.0, "fed by Damage in this tick"),
        (6.0, "written in this tick by evaluator listen"),
        (4.0, "written in tick 4 by layer first"),
        (7.0, "set by the game before tick 3"),
        (16.0, "written in tick 4 by operator motor"),
    ]
    assert "given speed = 0 (luck, unchanged since its first tick, 1)" in str(bob.trace(2))


def test_the_past_is_run_with_its_own_shared_data_leases_mail_and_time():
    bob = spawn(
        """
        layers:
          brain:
            kind: tree
            states:
              Stand:
              Sit: {tasks: [{logic: hold, config: {lease: Bench}}]}
              Hide:
            transitions:
              - {from: Stand, to: Sit, when: has_room()}
              - {from: any, to: Hide, on: Damage, when: is_wet()}
              - {from: Stand, to: Stand, after: 9s}
        """,
        [is_wet, has_room, Damage, Bench],
    )
    world = tick(bob, times=2).world
    ann = bob.population.spawn(key="ann")
    ann.time_scale, ann.population.time_scale = 0.5, 0.5
    world.broadcast(Damage(1))
    world.tick()
    world.shared(Weather).rain, ann.population.time_scale = 1.0, 1.0
    bob.despawn()
    world.tick()
    ann.send(Damage(1))
    world.tick()
    assert lines(ann.why(tick=3))[1:4] == [
        "  Stand -> Sit: has_room() was false",
        "  any -> Hide: Damage arrived, but is_wet() was false",
        "  Stand -> Stand: only 0.025s of 9s had passed",
    ]
    assert str(ann.why("Stand -> Sit", tick=4)) == "it fired: has_room() was true"
    assert str(ann.why("Sit -> Hide")) == "it fired: Damage arrived and is_wet() was true"
    assert str(bob.why("Stand -> Sit", tick=1)) == "it fired: has_room() was true"
    assert bob.trace().status == "absent"


def test_a_fault_in_an_operator_drops_what_the_layers_did():
    @tw.operator
    def crash(move: Move) -> None:
        raise ValueError("no")

    bob = spawn(TWO_LAYERS, [Walk, Damage], [crash])
    with pytest.raises(tw.TickError):
        tick(bob, "go")
    assert bob.trace().status == "dropped"
    assert not bob.why("Fast -> Home").happened
    assert lines(bob.why("Fast -> Home"))[0] == (
        "tick 1 was dropped by a fault after its layers had run: ValueError: no"
    )


def test_it_works_in_listeners_previews_and_after_a_replay_but_not_inside_a_tick():
    said = []

    @tw.operator
    def nosy(actor: tw.Actor) -> None:
        with pytest.raises(tw.BusyError, match="explain a tick"):
            actor.why()

    bob = spawn(TWO_LAYERS, [Walk, Damage], [nosy])
    bob.population.on_transition(lambda actor: said.append(actor.why("Fast -> Home").happened))
    tick(tick(tick(bob), "go"))
    assert said == [True]
    with bob.world.preview(1):
        assert str(bob.why("Fast -> Home")) == "go was down"
    bob.world.resimulate(0, lambda number: bob.signal("go"))
    assert [bob.why("Fast -> Home", number).happened for number in (1, 2)] == [True, False]
    assert "history starts after tick 3" in bob.world.fork().actor("bob").why()


@pytest.mark.parametrize("jump", ["load", "reload"])
def test_history_starts_again_at_a_load_or_a_reload(jump, tmp_path):
    bob = tick(spawn(TWO_LAYERS, [Walk, Damage]), times=3)
    assert "steps > 50 was false (steps = 3)" in bob.why("Fast -> Fast")
    if jump == "load":
        bob.world.save(tmp_path / "slot.json")
        bob.world.restore(tmp_path / "slot.json")
    else:
        text = bob.population.graph.text.replace("steps: 0}", "steps: 0, age: 0.0}")
        bob.population.reload(tw.loads(text.replace("50", "60"), logic=[Walk, Damage]))
    bob = bob.world.actor("bob")
    assert "history starts after tick 3" in bob.why("Fast -> Fast")
    limit = 50 if jump == "load" else 60
    assert str(tick(bob).why("Fast -> Fast")) == f"steps > {limit} was false (steps = 4)"


def test_logic_that_is_not_pure_is_noticed():
    outside = [True]

    @tw.condition
    def peeks() -> bool:
        return outside[0]

    text = "layers: {main: {states: {A: , B: }, transitions: [{from: A, to: B, when: peeks()}]}}"
    bob = tick(spawn(text, [peeks]))
    outside[0] = False
    assert "this account may be wrong" in bob.why("A -> B")


def test_names_stay_text():
    bob = spawn(TWO_LAYERS, [Walk, Damage]).population.spawn(key="\x1b[2J\nlayer fake")
    bob.suspend()
    for text in (str(tick(bob).trace()), str(bob.why())):
        assert "\\x1b[2J\\nlayer fake" in text
        assert "\x1b" not in text
