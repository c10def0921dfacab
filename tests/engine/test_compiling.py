"""When the native engine compiles, and what a game does meanwhile."""

import io
import sys
import threading
import time
from functools import partial

import pytest
from numba.core.compiler_lock import global_compiler_lock

import tickwise as tw
from tests.runtime.kit import graph_of, run
from tickwise.bench.camp import Camp

pytestmark = pytest.mark.native

TUNED = """
intents: {{level: 0.0}}
layers:
  main:
    states:
      Rest: {{on_enter: "x += {gift}"}}
      Walk: {{logic: walk, config: {{speed: {speed}}}}}
    transitions:
      - {{from: Rest, to: Walk, when: level > {threshold}}}
      - {{from: Walk, to: Rest, after: {time}ms}}
"""
HERD = "layers: {main: {states: {Living: {logic: live}}}}"
KNOWN = {"speeds": [1.0]}


class Body(tw.Context):
    x: float = 0.0


class Place(tw.Context, position="pos"):
    pos: tw.Vec2
    bumps: int = 0


class Bump(tw.Event):
    pass


class Wind(tw.Shared):
    push: float = 0.0


@tw.state
def walk(body: tw.Write[Body], speed: float = 1.0) -> None:
    body.x += speed


@tw.state
def look_up(body: tw.Write[Body]) -> None:
    body.x += KNOWN["speeds"][0]


@tw.state
def live(
    me: tw.Write[Place],
    herd: tw.Others[Place],
    bumps: tw.Inbox[Bump],
    wind: Wind,
    outbox: tw.Outbox,
) -> None:
    me.bumps += len(bumps)
    me.pos = tw.Vec2(me.pos.x + wind.push, me.pos.y)
    for other in herd.near(me.pos, 1.5):
        outbox.send(other.id, Bump())
    if me.bumps > 4:
        outbox.spawn("Herd", pos=me.pos)
        outbox.despawn()


def tuned(gift=0.5, speed=1.0, threshold=0.5, time=100):
    text = TUNED.format(gift=gift, speed=speed, threshold=threshold, time=time)
    return graph_of("Walker", text, [walk])


def both(graph, **options):
    return [tw.World(engine=engine, **options).add(graph) for engine in ("python", "native")]


def play_alike(populations, ticks=12):
    for _ in range(ticks):
        for each in populations:
            each.world.tick()
        assert len({each.world.checksum() for each in populations}) == 1


def until(is_done):
    for _ in range(10_000):
        if is_done():
            return
        time.sleep(0.01)
        yield
    pytest.fail("the compile never ended")


def test_a_reload_that_changes_numbers_compiles_nothing(monkeypatch, tmp_path):
    walkers = both(tuned())
    monkeypatch.setenv("TICKWISE_CACHE_DIR", str(tmp_path))
    for each in walkers:
        each.spawn_many(3, level=[0.2, 0.6, 0.9])
    for change in ({"gift": 7.25}, {"speed": -3.0}, {"threshold": 0.1}, {"time": 50}):
        for each in walkers:
            each.reload(tuned(**change))
        play_alike(walkers)
    assert not list(tmp_path.iterdir())


def test_a_world_ticks_while_it_compiles_and_keeps_its_history_across_the_change():
    with global_compiler_lock:
        herds = both(graph_of("Herd", HERD, [live]), background_compile=True)
        heard = [], []
        for herd, entries in zip(herds, heard, strict=True):
            herd.on_enter()(lambda actor, _, entries=entries: entries.append(actor.id))
            herd.world.shared(Wind).push = 0.25
            herd.spawn_many(6, pos=[(x, 0.0) for x in (0, 1, 2, 3, 7, 20)])
        play_alike(herds, 6)
        assert [herd.engine for herd in herds] == ["python", "python"]
    born_before = max(heard[0])
    loner = herds[1].world.actor(6)
    herds[1].world.finish_compiling()
    assert [herd.engine for herd in herds] == ["python", "native"]
    play_alike(herds, 6)
    assert loner.context.pos == (23.0, 0.0)
    assert heard[0] == heard[1]
    assert max(heard[0]) > born_before > 6
    present = herds[1].world.checksum()
    herds[1].world.resimulate(2)
    assert herds[1].world.checksum() == present
    for herd in herds:
        herd.world.rewind(4)
    play_alike(herds)


def test_an_eventful_game_changes_engines_in_mid_play(monkeypatch):
    plain = Camp("python")
    monkeypatch.setattr(tw, "World", partial(tw.World, background_compile=True))
    with global_compiler_lock:
        changing = Camp("native")
        # The next tick is followed by a rollback.
        changing.play(250)
    changing.world.finish_compiling()
    changing.play(350)
    plain.play(600)
    assert changing.campers.engine == "native"
    assert (changing.done, changing.world.checksum()) == (plain.done, plain.world.checksum())


def test_a_tick_takes_up_the_code_of_the_latest_reload(tmp_path):
    with global_compiler_lock:
        walkers = both(tuned(), background_compile=True)
        recorder = walkers[1].world.record(tmp_path / "walk.rec")
        for each in walkers:
            each.spawn(level=1.0)
            each.reload(tuned(speed=2.0))
            each.reload(tuned(speed=4.0))
        play_alike(walkers)
        assert walkers[1].world.fork().population("Walker").engine == "python"
    for _ in until(lambda: walkers[1].engine == "native"):
        play_alike(walkers, 1)
    play_alike(walkers)
    recorder.close()
    tw.Recording(tmp_path / "walk.rec", logic=[walk]).verify()


def test_logic_that_cannot_be_compiled_goes_on_in_python():
    graph = graph_of("Reader", "layers: {main: {states: {A: {logic: look_up}}}}", [look_up])
    world = tw.World(engine="native", background_compile=True)
    reader = world.add(graph).spawn()
    with pytest.raises(tw.CompileError, match="look_up cannot run natively"):
        world.finish_compiling()
    with pytest.warns(RuntimeWarning, match="(?s)Reader stays on the Python.*not-native") as said:
        reader.population.reload(graph)
        for _ in until(lambda: said):
            world.tick()
    run(world, 2)
    assert (reader.population.engine, reader.context.x) == ("python", world.ticks)


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.was_written = threading.Event()

    def isatty(self):
        return True

    def flush(self):
        self.was_written.set()


def test_a_long_compile_shows_progress_at_a_terminal(monkeypatch):
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    world = tw.World(engine="native", background_compile=True)
    with global_compiler_lock:
        world.add(tuned())
        assert terminal.was_written.wait(60)
    world.finish_compiling()
    assert terminal.getvalue().startswith("Compiling Walker for the native engine .")
    assert terminal.getvalue().endswith(" s\n")
