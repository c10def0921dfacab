"""What the page is told about an actor, its past and its crowd."""

import json
import random

import pytest

import tickwise as tw
from tests.debugger.kit import RefusedError, fields, run
from tickwise.inspect.track import MOST_RERUNS, WINDOW


class Seat(tw.Lease):
    pass


class Damage(tw.Event):
    amount: float = 0.0


@tw.state
def sit(seat: Seat) -> None:
    if not seat.held:
        seat.claim(3)


SITTER = """
tickwise: 1
name: Sitter
intents: {damage: 0.0}
events: [{event: Damage, intent: damage, field: amount}]
layers:
  main:
    states:
      Sit: {logic: sit}
    transitions:
      - {from: Sit, to: Sit, when: damage > 0, do: emit(ouch)}
"""


def test_a_moment_has_the_data_and_who_wrote_it(attach, guards):
    world, ann = guards.world, guards[0]
    client = attach(world)
    run(world, 69)
    ann.signal("attack")
    run(world, 2)
    moment = client.ask("look")["moment"]
    assert moment["fields"] == [
        {"name": "attack", "value": "false"},
        {"name": "distance", "value": "100.0"},
        {"name": "hit", "value": "false"},
        {"name": "x", "value": "0.25625", "by": "operator motor", "tick": 71},
    ]
    assert [
        (each["name"], each["value"], each["winner"]["by"]) for each in moment["operations"]
    ] == [
        ("Move.speed", 1.5, "Patrol"),
        ("Move.scale", 0.25, "slow"),
    ]
    assert moment["memory"] == [
        {"name": "Leg.sign", "value": "1.0", "by": "Patrol"},
        {"name": "Leg.walked", "value": "0.275", "by": "Patrol"},
    ]
    assert fields(client.ask("moment", population="Guard", actor=1, tick=70))["attack"] == "true"


def test_what_the_game_has_set_for_the_next_tick_is_not_shown_until_it_commits(attach, guards):
    world, ann = guards.world, guards[0]
    client = attach(world)
    run(world, 3)
    ann.intents.distance, ann.context.x = 30.0, 7.0
    ann.signal("attack")
    guards[1].despawn()
    guards.spawn(key="new")
    look = client.ask("look")
    committed = {"attack": "false", "distance": "100.0", "hit": "false", "x": "0.0"}
    assert fields(look["moment"]) == committed
    assert [each["name"] for each in look["census"]["actors"]] == ["ann", "bob"]
    world.tick()
    written = client.ask("look")["moment"]["fields"][-1]
    assert written == {"name": "x", "value": "7.0", "by": "the game", "tick": 4}
    assert fields(client.ask("look", tick=3)["moment"]) == committed
    assert client.ask("look", population="Guard", actor=2)["moment"]["status"] == "absent"


def test_looking_changes_nothing(attach, guards):
    world, twin = guards.world, guards.world.fork()
    client = attach(world)
    for tick in range(40):
        for each in (world, twin):
            each.population("Guard").intents.distance[:] = 25.0 - tick
            each.population("Guard").context.x[0] += 1
        client.ask("look", tick=tick // 2, plotted=["x"])
        world.tick()
        twin.tick()
    assert world.checksum() == twin.checksum()


def test_it_opens_on_the_first_population_that_has_an_actor_with_a_key(attach):
    world, graph = tw.World(), tw.loads("tickwise: 1\nstates: {A: }")
    sparks, kings, heroes = (world.add(graph, name=name) for name in ("spark", "king", "hero"))
    sparks.spawn()
    client = attach(world)
    assert client.ask("look")["population"] == "spark"
    heroes.spawn(key="hero")
    kings.spawn(key="king")
    assert client.ask("look")["population"] == "king"


@tw.task
def strain(tick: tw.Tick, load: float) -> tw.Result:
    assert load < 9
    return tw.SUCCEEDED if tick.seconds > 0.1 else tw.Result.RUNNING


PORTER = """
tickwise: 1
name: Porter
intents: {damage: 0.0}
context: {load: 0.0}
events: [{event: Damage, intent: damage, field: amount}]
layers:
  main:
    kind: tree
    states:
      Carry: {tasks: [{logic: strain, config: {load: $load}}], duration: 300ms, complete: all}
      Rest: {duration: 100ms}
    transitions:
      - {from: any, to: Rest, when: damage > 0}
"""


def test_what_a_look_has_copied_is_explained_as_the_game_would_without_its_help(attach):
    world, chance = tw.World(history=40), random.Random(1)
    porters = world.add(tw.loads(PORTER, [strain, Damage]))
    others, bob = [porters.spawn() for _ in range(8)], porters.spawn()
    porters.on_fault(lambda *_: None)
    client, statuses = attach(world), set()
    for other in others:
        for _ in range(12):
            if bob.fault and chance.random() < 0.5:
                bob.recover()
            if chance.random() < 0.3:
                bob.context.load = chance.randrange(11)
            if chance.random() < 0.1:
                bob.send(Damage(amount=1))
            world.tick()
        other.despawn()
        client.ask("look", population="Porter", actor=bob.id)
        client.world = None
        for tick in range(world.ticks - 11, world.ticks + 1):
            moment = client.ask("moment", population="Porter", actor=bob.id, tick=tick)
            trace = bob.trace(tick)
            assert (moment["status"], moment["note"]) == (trace.status, trace.note)
            statuses.add(trace.status)
            for part in ("tasks", "transitions", "selections") * (trace.status == "ran"):
                own = [each.as_dict() for each in getattr(trace.layers[0], part)]
                for each in own:
                    if each.get("exit") == "interrupted":
                        each["result"] = "aborted"
                shown = moment["layers"][0][part]
                for each in shown:
                    each.pop("from", None)
                assert shown == json.loads(json.dumps(own))
        client.world = world
    assert statuses == {"ran", "dropped", "faulted"}


def test_events_leases_and_self_loops_are_shown(attach, engine):
    world = tw.World(engine=engine)
    actor = world.add(tw.loads(SITTER, [sit, Damage])).spawn()
    client = attach(world)
    run(world, 4)
    assert client.ask("look")["moment"]["leases"] == [
        {"name": "Seat", "held": True, "slot": "slot 3", "refused": False}
    ]
    actor.send(Damage(amount=2.5))
    run(world, 3)
    look = client.ask("look", tick=5)
    assert look["moment"]["received"] == [{"event": "Damage", "target": "damage", "value": 2.5}]
    assert fields(look["moment"])["damage"] == "2.5"
    assert look["moment"]["emitted"] == ["ouch()"]
    assert look["timeline"]["layers"][0]["spans"] == [[0, 5, 0], [5, 8, 0]]
    with pytest.raises(RefusedError, match="break on a transition that tests it"):
        client.ask("add_breakpoint", population="Sitter", kind="expression", subject="damage > 0")


def test_a_field_that_events_feed_is_plotted_from_the_cursor_outwards(attach, engine):
    world = tw.World(engine=engine, history=200)
    actor = world.add(tw.loads(SITTER, [sit, Damage])).spawn()
    client = attach(world)
    run(world, 1)
    for amount in range(MOST_RERUNS + 2):
        actor.send(Damage(amount=amount + 0.5))
        world.tick()
    run(world, 1)
    fed = [amount + 0.5 for amount in range(MOST_RERUNS + 2)]

    def series():
        return client.ask("look", plotted=["damage"])["timeline"]["series"]["damage"]

    assert series() == [0.0, 0.0, None, None, *fed[2:], 0.0]
    assert series() == [0.0, 0.0, *fed, 0.0]


@tw.task
def blink() -> tw.Result:
    return tw.Result.SUCCEEDED


BLINKER = """
tickwise: 1
layers:
  main:
    kind: tree
    switch: SWITCH
    states: {Blink: {tasks: [blink]}, Rest: }
    transitions: [{from: Blink, to: Rest, on: succeeded}]
"""


@pytest.mark.parametrize("switch", ["same_tick", "next_tick"])
def test_a_task_that_enters_and_exits_in_one_tick_has_a_bar(attach, engine, switch):
    world = tw.World(engine=engine)
    world.add(tw.loads(BLINKER.replace("SWITCH", switch), [blink])).spawn()
    client = attach(world)
    run(world, 4)
    (lane,) = client.ask("look")["timeline"]["tasks"]
    assert (lane["name"], lane["spans"]) == ("blink", [[1, 2, "succeeded", 1]])


RETRIER = """
tickwise: 1
layers:
  main:
    kind: tree
    states: {Try: {tasks: [{logic: wait, config: {seconds: 9s}}]}}
    transitions: [{from: Try, to: Try}]
"""


@pytest.mark.filterwarnings("ignore:.*selected it again")
def test_how_tasks_ended_is_found_over_several_looks(attach):
    world = tw.World(history=200)
    actor = world.add(tw.loads(RETRIER)).spawn()
    client = attach(world)
    run(world, MOST_RERUNS + 10)
    assert client.ask("look")["timeline"]["isPartial"]
    actor.stop()
    run(world, 1)
    timeline = client.ask("look")["timeline"]
    (lane,) = timeline["tasks"]
    assert not timeline["isPartial"]
    assert lane["spans"][-3:] == [[tick, tick + 1, "aborted", tick + 1] for tick in (108, 109, 110)]
    assert {result for _, _, result, _ in lane["spans"]} == {"aborted"}


def test_a_key_is_followed_through_a_respawn_and_an_id_is_not_lent_to_a_key(attach, guards, guard):
    world, path = guards.world, guard.with_name("save")
    client = attach(world)
    run(world, 2)
    bob = client.ask("look", population="Guard", actor=2)["actor"]["ref"]
    client.ask("add_breakpoint", population="Guard", kind="expression", subject="hit", actor=bob)
    guards[1].despawn()
    world.save(path)
    unkeyed = f"#{guards.spawn().id}"
    world.restore(path)
    guards.spawn(key="bob").signal("hit")
    run(world, 5)

    def status(actor):
        return client.ask("look", population="Guard", actor=actor)["moment"]["status"]

    assert (world.ticks, world.actor("bob").id, unkeyed) == (3, 3, "#3")
    assert (status(bob), status(unkeyed)) == ("ran", "absent")
    assert "was not in the world" in client.ask("why", population="Guard", actor=unkeyed, tick=3)


def test_the_crowd_is_counted_and_searched_at_any_tick(attach, guards):
    world = guards.world
    guards.spawn_many(98)
    client = attach(world)
    run(world, 2)
    guards.intents.distance[1:61] = 15.0
    run(world, 1)

    def census(tick=None, **search):
        return client.ask("look", tick=tick, search=search)["census"]

    assert census()["counts"][0] == [0, 40, 0, 0, 60, 0, 0, 0, 0, 0]
    assert census(tick=2)["counts"][0] == [0, 100, 0, 0, 0, 0, 0, 0, 0, 0]
    alert = census(state=client.id_of("Guard", "Alert"))
    assert (alert["found"], len(alert["actors"]), alert["actors"][0]["name"]) == (60, 40, "bob")
    assert [each["name"] for each in census(text="BO")["actors"]] == ["bob"]
    assert [each["name"] for each in census(text="#77")["actors"]] == ["#77"]


def test_a_linked_tree_is_drawn_in_its_place_and_its_tasks_have_lanes(attach, villager, logic):
    world = tw.World(history=400)
    world.add(tw.load(villager, logic), operators=[logic["motor"]]).spawn()
    client = attach(world)
    run(world, 250)
    (layer,) = client.ask("chart", population="Villager")["layers"]
    states = {each["path"]: each for each in layer["states"]}
    assert states["Live.Shop"]["children"] == [
        states[f"Live.Shop.{n}"]["id"] for n in ("Go", "Pay")
    ]
    look = client.ask("look", tick=240)
    (lane,) = look["timeline"]["tasks"]
    assert (lane["name"], lane["spans"]) == ("wait", [[120, 240, "succeeded", 240]])
    (task,) = look["moment"]["layers"][0]["tasks"]
    assert (task["started"], task["finished"], task["exit"]) == (120, 240, "completed")
    drawn = {each["id"] for each in layer["transitions"]}
    assert {each["id"] for each in look["moment"]["layers"][0]["transitions"]} <= drawn


@pytest.mark.slow
def test_any_tick_of_a_long_history_is_in_some_window(attach, guard, logic):
    world = tw.World(history=3 * WINDOW)
    ann = world.add(tw.load(guard, logic), operators=[logic["motor"]]).spawn()
    client = attach(world)
    for tick in range(1, 2 * WINDOW + 1):
        ann.intents.distance = 100.0 + tick
        world.tick()
    for tick in (2 * WINDOW, WINDOW + 1, WINDOW, 1, WINDOW // 2, 2 * WINDOW - 1):
        timeline = client.ask("look", tick=tick, plotted=["distance"])["timeline"]
        assert timeline["last"] - timeline["first"] < WINDOW
        assert timeline["series"]["distance"][tick - timeline["first"]] == 100.0 + tick


def test_a_task_that_began_before_the_window_is_shown_without_its_start(attach):
    world = tw.World(history=3 * WINDOW)
    task = "{logic: wait, config: {seconds: 1000}}"
    text = f"tickwise: 1\nlayers: {{main: {{kind: tree, states: {{Wait: {{tasks: [{task}]}}}}}}}}"
    world.add(tw.loads(text)).spawn()
    client = attach(world)
    run(world, WINDOW + 100)
    (task,) = client.ask("look")["moment"]["layers"][0]["tasks"]
    assert (task["result"], task["started"]) == ("running", None)


def test_values_that_json_cannot_hold_are_shown(attach, guards):
    client = attach(guards.world)
    guards[0].intents.distance = float("nan")
    guards.world.tick()
    look = client.ask("look", plotted=["distance"])
    assert (fields(look["moment"])["distance"], look["timeline"]["series"]["distance"][-1]) == (
        "nan",
        None,
    )


def test_the_page_is_told_of_a_signal_that_nothing_took(attach):
    graph = tw.loads("""
    tickwise: 1
    signals: [jump]
    layers: {main: {states: {Down: , Up: , Air: }, transitions: [{from: Up, to: Air, on: jump}]}}
    """)
    world = tw.World()
    world.add(graph).spawn().signal("jump")
    world.tick()
    assert attach(world).ask("why", population="Graph", actor=1, tick=1).splitlines() == [
        "main: stayed in Down",
        "jump was up, but nothing took it: it counts only for Up -> Air",
    ]


def test_a_world_can_be_debugged_before_it_has_anything(attach, guard, logic):
    world = tw.World(history=0)
    client = attach(world)
    assert client.ask("look")["populations"] == []
    guards = world.add(tw.load(guard, logic), operators=[logic["motor"]])
    assert "actor" not in client.ask("look")
    run(world, 2)
    guards.spawn(key="late")
    run(world, 2)
    assert client.ask("look")["actor"] == {"ref": '"late"', "name": "late"}


@pytest.mark.parametrize(
    ("method", "params", "refusal"),
    [
        ("look", {"tick": "soon"}, "tick must be a whole number"),
        ("look", {"search": 3}, "search"),
        ("look", {"plotted": 3}, "plotted"),
        ("look", {"population": []}, "population"),
        ("chart", {"population": "Gard"}, 'did you mean "Guard"'),
        ("why", {"population": "Guard", "actor": 1, "tick": 1, "question": "Idel"}, '"Idle"'),
        ("why", {"population": "Guard", "actor": 1, "tick": 1, "question": "->"}, "one transition"),
        ("moment", {"population": "Guard", "actor": 1, "tick": 9}, "has not happened"),
        ("signal", {"actor": 9, "name": "hit"}, "not in the world"),
        ("signal", {"actor": 1, "name": "hti"}, 'no signal "hti"'),
        ("add_breakpoint", {"population": "Guard", "kind": "enter"}, "not in Guard"),
        ("pause", {"hard": True}, "unexpected"),
    ],
)
@pytest.mark.parametrize("engine", ["python"])
def test_a_bad_request_is_refused_and_the_game_runs_on(attach, guards, method, params, refusal):
    client = attach(guards.world)
    guards.world.tick()
    with pytest.raises(RefusedError, match=refusal):
        client.ask(method, **params)
    guards.world.tick()
    assert guards.world.ticks == 2
