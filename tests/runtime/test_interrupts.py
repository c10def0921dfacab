"""Ctrl-C, at any line of anything that changes a world, leaves it undone or whole."""

import signal
import sys
import threading
import time
from contextlib import nullcontext
from pathlib import Path

import pytest

import tickwise as tw
from tests.runtime.kit import graph_of, populate, run

PACKAGE = (str(Path(tw.__file__).parent), "<tickwise step")
TEXT = """
intents: {pace: 1, knocks: {type: int, default: 0, reduce: sum}}
signals: [trip]
context: {heard: 0}
events: [{event: Knock, intent: knocks, field: force}]
layers:
  main:
    switch: same_tick
    states:
      Walk: {on_update: [x += pace, heard += knocks]}
      Sit: {logic: Sit}
      Fall: {logic: Fall}
    transitions:
      - {from: any, to: Fall, on: trip}
      - {from: Walk, to: Sit, when: x % 2 == 0}
      - {from: Sit, to: Walk}
"""


class Body(tw.Context):
    x: int = 0


class Sky(tw.Shared):
    winds: tw.Array[int] = tw.array([0])


class Knock(tw.Event):
    force: int = 1


class Seat(tw.Lease, slots=1):
    pass


@tw.state
class Sit:
    def enter(self, seat: Seat) -> None:
        seat.claim()

    def exit(self, seat: Seat, sky: Sky, outbox: tw.Outbox) -> None:
        outbox.broadcast(Knock(force=seat.token + sky.winds[0]))


@tw.state
class Fall:
    def enter(self) -> None:
        raise ValueError("fell")


@tw.operator
class Place:
    def update(self, actor: tw.Actor, body: Body) -> None:
        actor.owner["x"] = body.x

    restore = update


GRAPH = graph_of("Test", TEXT, sys.modules[__name__])
EDITED = graph_of("Test", TEXT.replace("heard", "felt"), sys.modules[__name__])


class Game:
    """Its next tick has mail, claims, a fault, requests, lent arrays and a gap in its rows."""

    def __init__(self, engine, history, folder):
        self.world = tw.World(hz=59, history=history, engine=engine)
        self.actors, self.slot, self.heard = self.world.add(GRAPH, [Place]), folder / "slot", []
        self.actors.on_enter(lambda actor, path: self.heard.append((actor.key, path)))
        self.actors.on_fault(lambda actor: self.heard.append((actor.key, "fault")))
        self.actors.on_exit("Sit")(lambda actor: actor.send(Knock(force=100)))
        self.actors.on_restore(lambda actor: setattr(actor, "owner", {"x": actor.context.x}))
        for key in range(5):
            self.actors.spawn(f"k{key}", {"x": key}, x=key)
        self.world.tick()
        self.world.actor("k4").despawn()
        run(self.world, 3)
        if not self.slot.exists():
            self.world.save(self.slot)
        self.world.tick()
        self.world.actor("k3").despawn()
        self.world.actor("k2").signal("trip")
        self.world.broadcast(Knock(force=7))
        self.world.shared(Sky).winds[0] = 3

    def ending(self):
        """All that can be seen of it now, after playing on, and after a replay."""
        world, sprites = self.world, [(each.owner["x"], each.context.x) for each in self.actors]
        assert world.oldest_tick <= world.ticks
        seen = [world.ticks, world.checksum(world.ticks), [drawn == x for drawn, x in sprites]]
        run(world, 2)
        seen += [world.checksum(), self.heard[:], [(a.key, bool(a.fault)) for a in self.actors]]
        world.resimulate(max(world.oldest_tick, world.ticks - 3))
        return [*seen, world.checksum()]


ACTS = {
    "tick": lambda game: game.world.tick(),
    "rewind": lambda game: game.world.rewind(3),
    "rewind one": lambda game: game.world.actor("k0").rewind(3),
    "resimulate": lambda game: game.world.resimulate(3),
    "despawn": lambda game: game.world.actor("k0").despawn(),
    "save": lambda game: game.world.save(game.slot.with_suffix(".new")),
    "restore": lambda game: game.world.restore(game.slot),
    "reload": lambda game: game.actors.reload(EDITED),
}


def press_at(wanted, act, game):
    """Presses Ctrl-C at the `wanted` line. Returns each line, and whether Ctrl-C waits there."""
    lines = []

    def trace(frame, event, _):
        if not frame.f_code.co_filename.startswith(PACKAGE):
            return None
        if event == "line":
            is_held = signal.getsignal(signal.SIGINT) is not signal.default_int_handler
            lines.append((frame.f_code.co_filename, frame.f_lineno, is_held))
            if len(lines) - 1 == wanted:
                signal.raise_signal(signal.SIGINT)
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    try:
        act(game)
    finally:
        sys.settrace(before)
    return lines


@pytest.fixture(autouse=True)
def usual_handler():
    """A test run in the background starts with Ctrl-C ignored."""
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    assert signal.signal(signal.SIGINT, before) is signal.default_int_handler


def try_lines(name, engine, history, folder, choose):
    act = ACTS[name]
    untouched, done, traced = (Game(engine, history, folder) for _ in range(3))
    act(done)
    lines = press_at(None, act, traced)
    endings = [untouched.ending(), done.ending()]
    for number in choose(lines):
        game = Game(engine, history, folder)
        with pytest.raises(KeyboardInterrupt):
            press_at(number, act, game)
        assert game.ending() in endings, lines[number]


@pytest.mark.slow
@pytest.mark.parametrize(("history", "engine"), [(0, "python"), (4, "native")])
def test_a_tick_is_undone_or_whole(history, engine, tmp_path):
    def choose(lines):
        own = ("driver.py", "simulation.py")
        places = {line: n for n, line in enumerate(lines) if line[0].endswith(own) and not line[2]}
        return sorted({*places.values(), *range(0, len(lines), len(lines) // 6)})

    try_lines("tick", engine, history, tmp_path, choose)


@pytest.mark.parametrize("name", list(ACTS)[1:])
def test_a_change_between_ticks_is_undone_or_whole(name, tmp_path):
    def choose(lines):
        return [len(lines) * share // 100 for share in (25, 50, 75, 90, 97)]

    try_lines(name, "python", 4, tmp_path, choose)


QUIET = graph_of(
    "Quiet",
    """
    intents: {divisor: 1}
    context: {x: 0}
    layers: {main: {states: {Count: {on_update: [x += 1, x += 6 // divisor]}}}}
    """,
)


@pytest.mark.parametrize("divisor", [2, 0])
@pytest.mark.parametrize(("history", "ticks"), [(0, 5), (2, 2), (2, 9)])
def test_a_quiet_tick_is_undone_or_whole(history, ticks, divisor):
    """Of its two populations, the first has the short way to its step, and the other has not."""

    def start():
        world = tw.World(history=history)
        for name in ("short", "heard"):
            world.add(QUIET, name=name).spawn_many(2)
        world.population("short").on_fault(lambda actor: None)
        world.population("heard").on_enter(lambda actor: None)
        run(world, ticks)
        world.population("short")[0].intents.divisor = divisor
        return world

    def ending(world):
        seen = [world.ticks, world.checksum(), world.checksum(max(world.oldest_tick, ticks))]
        run(world, 4)
        return [*seen, world.checksum()]

    done = start()
    lines = press_at(None, tw.World.tick, done)
    endings = [ending(start()), ending(done)]
    own = ("driver.py", "simulation.py", "executor.py", ">")
    places = {line: n for n, line in enumerate(lines) if line[0].endswith(own) and not line[2]}
    for number in sorted(places.values())[:: 1 if divisor and ticks == 9 else 5]:
        world = start()
        with pytest.raises(KeyboardInterrupt):
            press_at(number, tw.World.tick, world)
        assert ending(world) in endings, lines[number]


def outgrow(world, actors, heard):
    """It leaves the same actors as before, in other memory."""
    actors.spawn_many(50)
    world.rewind(world.ticks)


def listen(world, actors, heard):
    actors.on_transition(lambda actor: heard.append(world.ticks))


@pytest.mark.parametrize("change", [outgrow, listen])
def test_getting_ready_after_a_change_is_done_again_if_it_is_interrupted(change):
    text = """
    context: {x: 0}
    layers: {main: {states: {A: }, transitions: [{from: A, to: A, when: x >= 0, do: x += 1}]}}
    """
    graph = graph_of("Test", text)

    def play(number):
        world, heard = tw.World(history=2), []
        actors = world.add(graph)
        actors.spawn_many(2)
        run(world, 3)
        change(world, actors, heard)
        with nullcontext() if number is None else pytest.raises(KeyboardInterrupt):
            lines = press_at(number, tw.World.tick, world)
        run(world, 6 - world.ticks)
        ending = [*map(world.checksum, (4, 5, 6)), heard]
        return (lines, ending) if number is None else ending

    lines, ending = play(None)
    for number, (file, _, is_held) in enumerate(lines):
        if file.endswith("executor.py") and not is_held:
            assert play(number) == ending, lines[number]


def test_a_second_ctrl_c_ends_a_listener_that_hangs():
    world, actors = populate("layers: {main: {states: {A: }}}")
    actors.spawn()
    presses = []

    @actors.on_enter
    def hang(actor):
        while len(presses) < 9:
            presses.append(signal.raise_signal(signal.SIGINT))

    with pytest.raises(KeyboardInterrupt):
        world.tick()
    world.tick()
    assert (len(presses), world.ticks) == (1, 2)


def test_a_handler_of_the_game_and_other_threads_are_left_alone():
    world, actors = populate("layers: {main: {states: {A: }}}")
    thread = threading.Thread(target=actors.spawn)
    thread.start()
    thread.join()
    calls = []
    actors.on_enter(lambda actor: (signal.raise_signal(signal.SIGINT), calls.append("listener")))
    before = signal.signal(signal.SIGINT, lambda *_: calls.append("handler"))
    world.tick()
    signal.signal(signal.SIGINT, before)
    assert calls == ["handler", "listener"]


def test_a_real_signal_among_native_threads_loses_no_row():
    text = "context: {n: 0}\nlayers: {main: {states: {A: {on_update: n += 1}}}}"
    world, actors = populate(text, engine="native", history=2, threads=2)
    actors.spawn_many(100_000)
    for number in range(25):
        timer = threading.Timer(number * 2e-4, signal.raise_signal, [signal.SIGINT])
        with pytest.raises(KeyboardInterrupt):
            timer.start()
            while True:
                world.tick()
        timer.join()
        time.sleep(0.001)
        assert (actors.context.n == world.ticks).all()
