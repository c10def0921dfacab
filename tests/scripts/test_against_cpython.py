"""Generated scripts do on both engines what they do as CPython's own coroutines.

`TICKWISE_SCRIPT_SEEDS=500` tries more of them.
"""

import os
import random
from types import SimpleNamespace

import pytest

import tickwise as tw
from tests.scripts.driver import FLICKS, Driver
from tests.scripts.kit import module_of
from tests.scripts.programs import program

SEEDS = int(os.environ.get("TICKWISE_SCRIPT_SEEDS", "24"))
NATIVE_SEEDS = range(14, SEEDS, 20)
TICKS = 36
ASSET = """
tickwise: 1
signals: [stop, hit]
events: [{event: Hit, signal: hit}]
layers:
  main:
    kind: tree
    states:
      Run: {tasks: [{logic: main}]}
      Won:
      Lost:
      Stopped:
    transitions:
      - {from: Run, to: Stopped, on: stop}
      - {from: Run, to: Won, on: succeeded}
      - {from: Run, to: Lost, on: failed}
"""


class Case:
    """Actor k is interrupted in tick k. Those beyond the last tick never are."""

    def __init__(self, seed, folder):
        dice = random.Random(seed)
        self.source = program(seed)
        self.logic = module_of(self.source, folder, prelude="")
        self.graph = tw.loads(ASSET, logic=[tw.task(self.logic["main"]), self.logic["Hit"]])
        # Some ticks are long enough for several waits.
        lengths = dice.choice([(0.1,), (0.05,), (1 / 30,), (0.02, 0.05, 0.1, 0.4)])
        self.lengths = [dice.choice(lengths) for _ in range(TICKS)]
        self.levels = [dice.randint(0, 5) for _ in range(TICKS)]
        self.hits = [dice.sample(range(6), dice.choice((0, 0, 1, 2))) for _ in range(TICKS)]

    def expected(self, interrupted):
        """The notes of one actor with their ticks, and the state in which it ends."""
        driver, notes = Driver(), []
        senses = SimpleNamespace(lanes=[3, 1, 2])
        outbox = SimpleNamespace(emit=lambda note: notes.append((tick, note.tag, note.value)))
        driver.start(driver.bound(self.logic["main"])(senses, outbox))
        for tick, (length, senses.level, hits) in enumerate(self.input(), 1):
            events = [SimpleNamespace(kind="Hit", amount=amount) for amount in hits]
            driver.update(round(length * FLICKS), events)
            if tick == interrupted:
                driver.exit()
                return notes, "Stopped"
            if driver.result:
                return notes, "Won" if driver.result is tw.SUCCEEDED else "Lost"
        seen = list(notes)
        driver.exit()
        return seen, "Run"

    def input(self):
        return zip(self.lengths, self.levels, self.hits, strict=True)

    def world(self, engine):
        world = tw.World(engine=engine, history=2)
        return world, world.add(self.graph, outbox=4096)

    def play(self, world, population, tick):
        length, level, hits = list(self.input())[tick - 1]
        population.intents.level[:] = level
        for amount in hits:
            world.broadcast(self.logic["Hit"](amount))
        world.actor(tick).signal("stop")
        self.notes = [note for note in self.notes if note[1] < tick]
        world.tick(length)

    def run(self, engine, between=lambda world, population, tick: None):
        world, population = self.world(engine)
        actors, self.notes = [population.spawn(key=k) for k in range(1, TICKS + 2)], []

        @population.on_event("Note")
        def hear(actor, note):
            self.notes.append((actor.key, world.ticks, note.tag, note.value))

        for tick in range(1, TICKS + 1):
            self.play(world, population, tick)
            between(world, population, tick)
        for actor in actors:
            own = [note[1:] for note in self.notes if note[0] == actor.key and note[1] <= TICKS]
            found = own, actor.state()
            assert found == self.expected(actor.key), f"actor {actor.key} of\n{self.source}"
        return world


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(SEEDS))
def test_a_script_does_what_its_coroutine_does_wherever_it_is_interrupted(seed, tmp_path):
    Case(seed, tmp_path).run("python")


@pytest.mark.parametrize("seed", NATIVE_SEEDS)
def test_native_code_does_the_same_to_the_bit(seed, tmp_path):
    case = Case(seed, tmp_path)
    assert case.run("native").checksum() == case.run("python").checksum()


@pytest.mark.slow
@pytest.mark.parametrize("seed", NATIVE_SEEDS)
def test_a_rewind_and_a_save_in_every_tick_change_nothing(seed, tmp_path, engine):
    case = Case(seed, tmp_path)

    def go_back_and_reload(world, population, tick):
        checksum, path = world.checksum(), tmp_path / f"save.{'json' if tick % 6 == 0 else 'bin'}"
        # Tick 0 is the world as it was set up, which has the first tick's events already.
        if tick > 1:
            world.rewind(tick=tick - 1)
            case.play(world, population, tick)
        world.save(path)
        world.tick(0.3)
        assert not world.restore(path)
        assert world.checksum() == checksum

    case.run(engine, go_back_and_reload)
