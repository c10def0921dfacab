"""Pausing, breakpoints and input by hand, and that the game keeps its loop."""

import json
import threading
import time
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from websockets.exceptions import InvalidStatus
from websockets.sync.client import connect

import tickwise as tw
from tests.debugger.kit import Client, RefusedError, fields, run
from tickwise.bench.debugger import held_bytes
from tickwise.editor.debugger import live

COUNTER = """
tickwise: 1
name: Counter
intents: {divisor: 1}
context: {total: 0}
layers:
  main:
    states:
      Count: {on_update: total += 10 // divisor}
"""


def counter(engine="python", actors=1):
    population = tw.World(engine=engine).add(tw.loads(COUNTER))
    population.spawn_many(actors)
    return population


def hit(client):
    found = client.ask("look")["status"]["hit"]
    return found and (found["label"], found["actor"]["name"], found["tick"])


def test_a_paused_world_returns_at_once_and_owes_no_time(attach, guards):
    world = guards.world
    client = attach(world)
    run(world, 3)
    client.ask("pause")
    run(world, 5)
    assert (world.paused, world.advance(1.0), world.ticks) == (True, 0, 3)
    client.ask("step")
    client.ask("step")
    assert (world.paused, world.advance(1.0), world.ticks, world.paused) == (False, 2, 5, True)
    client.ask("resume")
    assert (world.advance(2 / 60), world.ticks) == (2, 7)


def test_debugging_twice_gives_one_address_and_closing_lets_the_world_go(bundle):
    world, threads = counter().world, set(threading.enumerate())
    url = world.debug(port=0, paused=True)
    assert world.debug() == url
    assert (world.fork().paused, world.paused) == (False, True)
    world.debugger.close()
    world.tick()
    assert (world.ticks, world.paused, world.debugger) == (1, False, None)
    assert set(threading.enumerate()) <= threads


def test_a_debugger_holds_a_world_that_was_ticking_quietly(bundle):
    world = counter().world
    run(world, 5)
    world.debug(port=0, paused=True)
    run(world, 2)
    held_at = world.ticks
    world.debugger.close()
    run(world, 3)
    assert (held_at, world.ticks) == (5, 8)


def test_a_longer_history_keeps_what_it_had(attach, guards):
    world = guards.world
    run(world, 230)
    early = world.checksum(tick=40)
    attach(world, history=400)
    run(world, 200)
    assert (world.oldest_tick, world.checksum(tick=40)) == (30, early)
    run(world, 10)
    world.rewind(40)
    assert world.checksum() == early


@pytest.mark.parametrize(
    ("kind", "subject", "stop"),
    [
        ("transition", "Idle -> Patrol", ("Idle -> Patrol", "ann", 60)),
        ("exit", "Calm.Idle", ("exit Calm.Idle", "ann", 60)),
        ("enter", "Calm.Patrol", ("enter Calm.Patrol", "ann", 61)),
        ("expression", "x > 0.51 and not hit", ("x > 0.51 and not hit", "ann", 81)),
    ],
)
def test_a_breakpoint_stops_after_its_very_tick(attach, guards, kind, subject, stop):
    client = attach(guards.world)
    subject = subject if kind == "expression" else client.id_of("Guard", subject)
    client.ask("add_breakpoint", population="Guard", kind=kind, subject=subject)
    assert guards.world.advance(10.0) == stop[2]
    assert hit(client) == stop
    client.ask("resume")
    run(guards.world, 20)
    assert (guards.world.ticks, hit(client)) == (stop[2] + 20, None)


def test_a_breakpoint_for_one_actor_ignores_the_others_and_can_be_switched_off(attach, guards):
    world, (ann, bob) = guards.world, guards
    client = attach(world)
    client.ask("add_breakpoint", population="Guard", kind="expression", subject="hit", actor=bob.id)
    ann.signal("hit")
    run(world, 2)
    client.ask("enable_breakpoint", number=1, enabled=False)
    bob.signal("hit")
    run(world, 2)
    client.ask("enable_breakpoint", number=1, enabled=True)
    bob.signal("hit")
    run(world, 2)
    assert (world.ticks, hit(client)) == (5, ("hit", "bob", 5))


def test_a_task_stops_the_game_as_it_enters_and_exits(attach, villager, logic):
    world = tw.World()
    world.add(tw.load(villager, logic), operators=[logic["motor"]]).spawn()
    client = attach(world)
    pay = client.id_of("Villager", "Live.Shop.Pay")
    for kind, tick in (("enter", 120), ("exit", 240)):
        client.ask("add_breakpoint", population="Villager", kind=kind, subject=pay, task="wait")
        client.ask("resume")
        run(world, 300)
        assert hit(client) == (f"{kind} wait in Live.Shop.Pay", "#1", tick)


def test_a_fault_stops_the_game_and_nothing_of_its_tick_is_shown(attach, engine):
    population = counter(engine, actors=3)
    world = population.world
    client = attach(world)
    client.ask("add_breakpoint", population="Counter", kind="fault")
    run(world, 2)
    population[1].intents.divisor = 0
    run(world, 5)
    assert hit(client) == ("a fault", "#2", 3)
    look = client.ask("look", population="Counter", actor=2, search={"faulted": True})
    moment = look["moment"]
    assert [each["name"] for each in look["census"]["actors"]] == ["#2"]
    assert (moment["status"], fields(moment)["total"]) == ("dropped", "20")
    assert moment["fault"]["traceback"].startswith("Traceback")
    assert "ZeroDivisionError" in moment["fault"]["message"]
    assert look["timeline"]["faults"] == [3]


@pytest.mark.parametrize(
    ("text", "refusal"),
    [
        ("totl > 1", 'did you mean "total"'),
        ("total", "bool"),
        ("seconds > 1", "no value between ticks"),
        ("__import__('os').getcwd()", "not allowed"),
        ("total >", "cannot read"),
    ],
)
def test_a_bad_expression_is_refused_with_the_way_out(attach, text, refusal):
    client = attach(counter().world)
    with pytest.raises(RefusedError, match=refusal):
        client.ask("add_breakpoint", population="Counter", kind="expression", subject=text)
    assert client.ask("look")["status"]["breakpoints"] == []


@pytest.mark.parametrize(
    ("text", "tick"),
    [
        ("20 < total <= 30", 3),
        ("abs(-total) // 7 % 4 == 0 and max(total, 5.5) ** 2 > 100", 3),
        ("(total if divisor == 1 else 0) / 4 >= 10", 4),
        ("divisor != 1 and 1 / (divisor - 1) > 0 or min(total, 70) == 70", 7),
        ("true", 1),
    ],
)
def test_an_expression_means_what_it_does_in_an_asset(attach, text, tick):
    world = counter().world
    client = attach(world)
    client.ask("add_breakpoint", population="Counter", kind="expression", subject=text)
    run(world, 20)
    assert world.ticks == tick


def test_input_by_hand_beats_the_games_and_is_replayed(attach, guards):
    world, bob = guards.world, guards[1]
    client = attach(world)

    def play(ticks):
        for _ in range(ticks):
            guards.intents.distance[:] = 50.0
            guards.signals.attack[:] = False
            world.tick()

    client.ask("hold", actor=bob.id, name="distance", value="5")
    client.ask("signal", actor=bob.id, name="attack")
    play(3)
    assert (bob.state("locomotion"), bob.state("weapon")) == ("Combat.Chase", "Swing.Step1")
    assert guards[0].state("locomotion") == "Calm.Idle"
    client.ask("release", actor=bob.id, name="distance")
    play(1)
    assert bob.state("locomotion") == "Alert.Search"
    played = world.checksum()
    world.resimulate(after=0)
    assert world.checksum() == played
    with pytest.raises(RefusedError, match="cannot set distance: expected float"):
        client.ask("hold", actor=bob.id, name="distance", value="near")


def test_a_release_brings_back_the_games_value_after_a_rewind_too(attach, guards):
    world, bob = guards.world, guards[1]
    client = attach(world)
    bob.intents.distance = 40.0
    client.ask("hold", actor=bob.id, name="distance", value="5")
    run(world, 5)
    client.ask("rewind", tick=3)
    client.ask("release", actor=bob.id, name="distance")
    client.ask("step")
    world.tick()
    assert [dict(bob.trace(tick).intents)["distance"] for tick in (3, 4)] == [5.0, 40.0]


def test_rewinding_takes_the_real_game_back_and_pauses_it(attach, guards):
    world = guards.world
    client = attach(world)
    run(world, 100)
    then = world.checksum(tick=30)
    client.ask("look")
    client.ask("rewind", tick=30)
    assert (world.ticks, world.checksum(), world.paused) == (30, then, True)
    guards[0].signal("hit")
    client.ask("resume")
    run(world, 5)
    assert client.ask("look")["timeline"]["layers"][0]["spans"] == [[0, 31, 1], [31, 36, 9]]
    with pytest.raises(RefusedError, match="has not happened"):
        client.ask("rewind", tick=99)


def test_a_save_reloads_a_paused_game_and_breakpoints_follow_by_id(attach, guards):
    world = guards.world
    client = attach(world, paused=True)
    patrol, attack = (client.id_of("Guard", path) for path in ("Calm.Patrol", "Combat.Attack"))
    for subject in (patrol, attack):
        client.ask("add_breakpoint", population="Guard", kind="enter", subject=subject)
    opening = threading.Thread(target=lambda: editors.append(Client(client.url, world, "editor")))
    editors = []
    opening.start()
    while opening.is_alive():
        world.tick()
    with editors[0] as editor:
        editor.ask("edit", edits=[["rename", patrol, "Roam"], ["delete", [attack], [], False]])
        editor.ask("save")
    client.ask("resume")
    run(world, 100)
    assert hit(client) == ("enter Calm.Roam", "ann", 61)
    assert client.ask("look")["status"]["breakpoints"][1]["problem"].startswith("that is not in")


def test_a_broken_file_is_shown_and_the_game_runs_on(attach, guards, guard):
    world = guards.world
    client = attach(world)
    guard.write_text(guard.read_text().replace("to: Patrol", "to: Patrl"))
    deadline = time.monotonic() + 20
    while not (notice := client.ask("look")["status"]["notice"]) and time.monotonic() < deadline:
        world.tick()
    assert notice["failed"]
    assert 'did you mean "Patrol"' in notice["text"]


def test_a_page_that_never_reads_does_not_hold_the_game(attach):
    world = counter().world
    client = attach(world)
    for _ in range(300):
        client.send("look", plotted=["total"])
    run(world, 5000)
    assert world.ticks == 5000
    world.debugger.close()


def test_the_game_is_let_go_when_its_last_page_closes(attach, monkeypatch):
    monkeypatch.setattr(live, "_ABSENCE_SECONDS", 0.01)
    population = counter()
    world = population.world
    with attach(world) as client:
        client.ask("add_breakpoint", population="Counter", kind="expression", subject="total == 50")
        client.ask("pause")
    deadline = time.monotonic() + 20
    while world.paused and time.monotonic() < deadline:
        world.tick()
    run(world, 10)
    assert (world.ticks, world.paused) == (10, False)
    attach(world).ask("rewind", tick=0)
    world.debugger.resume()
    run(world, 10)
    assert world.ticks == 5


def test_a_request_that_the_game_does_not_take_up_is_never_run(attach):
    world = counter().world
    client = attach(world)
    client.send("pause")
    assert json.loads(client.socket.recv(20))["details"] == {"stalled": True}
    run(world, 2)
    assert world.ticks == 2


def test_only_its_own_page_is_let_in(attach):
    base = attach(counter().world).url.partition("?")[0]
    origin = base.rsplit("/", 2)[0]
    assert origin.startswith("http://127.0.0.1:")
    assert httpx.get(base, trust_env=False).status_code == 200
    assert httpx.get(f"{origin}/?debug", trust_env=False).status_code == 403
    address, foreign = f"ws{base[4:]}debugger", "http://other.invalid"
    with pytest.raises(InvalidStatus, match="403"), connect(address, origin=foreign, proxy=None):
        pass


@pytest.mark.slow
def test_a_long_session_holds_no_more_than_a_short_one(attach):
    population = counter(actors=20)
    world = population.world
    client = attach(world)

    def held_after(looks):
        for _ in range(looks):
            run(world, 10)
            population[0].despawn()
            client.ask("look", population="Counter", actor=population.spawn().id - 1)
        return held_bytes()

    tracemalloc.start()
    try:
        # Until all of history is past tick 256, CPython's shared small ints make it look smaller.
        short = held_after(40)
        assert held_after(80) - short < 20_000
    finally:
        tracemalloc.stop()


def test_the_editor_has_only_the_logic_that_the_graph_was_loaded_with(attach, tmp_path):
    (tmp_path / "bat.yaml").write_text("tickwise: 1\nstates: {Fly: {logic: fly}}")
    (tmp_path / "bat.py").write_text(
        "import tickwise as tw\n"
        "class Body(tw.Context): x: float\n"
        "class Health(tw.Context): hp: int\n"
        "@tw.state\n"
        "def fly(body: tw.Write[Body]) -> None: body.x += 1\n"
    )
    logic, world = {"__name__": "bat"}, tw.World()
    exec(compile((tmp_path / "bat.py").read_text(), tmp_path / "bat.py", "exec"), logic)
    world.add(tw.load(tmp_path / "bat.yaml", logic["fly"]))
    with ThreadPoolExecutor(1) as pool:
        connecting = pool.submit(Client, attach(world).url, world, "editor")
        while not connecting.done():
            world.debugger.serve()
    with connecting.result() as editor:
        terms = json.dumps(editor.ask("open")["snapshot"]["terms"])
    assert ('"x"' in terms, '"hp"' in terms) == (True, False)
