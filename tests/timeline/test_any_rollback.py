"""After a rollback, a world equals one that had the corrected input all along."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

import tickwise as tw
from tests.timeline import arena
from tickwise.animation import logic as animation

pytestmark = pytest.mark.long

# What the game does to one actor, given another's id. None of it is ever guessed wrongly.
ON_TANKS = {
    "target": lambda tank, other: setattr(tank.intents, "target", other),
    "befriend": lambda tank, other: setattr(tank.context, "friend", other),
    "shoot": lambda tank, other: tank.send(arena.Blast(by=other)),
    "rally": lambda tank, other: setattr(tank.world.shared(arena.Rally), "leader", other),
    "kick": lambda tank, other: tank.signal("recoil"),
    "recover": lambda tank, other: tank.recover(),
    "restart": lambda tank, other: tank.restart(),
}
ON_ANY = {
    "despawn": lambda actor, other: actor.despawn(),
    "cull": lambda actor, other: actor.population.despawn([actor.id]),
    "slow": lambda actor, other: setattr(actor, "time_scale", 0.5),
    "rewind": lambda actor, other: actor.rewind(max(actor.world.ticks - 1, 1)),
}
ON_SHELLS = {
    "steer": lambda shell, other: setattr(shell.intents, "speed", 9),
    "retarget": lambda shell, other: setattr(shell.context, "victim", other),
}
ACTIONS = ON_TANKS | ON_ANY | ON_SHELLS
indexes = st.integers(0, 7)
actions = st.lists(st.tuples(st.sampled_from([*ACTIONS, "spawn"]), indexes, indexes), max_size=2)
# By a tank's tag modulo 3: what it fires, and how hard it is hit.
orders = st.tuples(
    st.sampled_from([0, 0, 0, 1, 1, 2, 3, 3, 4]), st.sampled_from([0, 0, 0, 0, 1, 2])
)
guesses = st.tuples(orders, orders, orders)
KEYS = [None, "red", "blue"]


def by_tag(world):
    return {a.context.tag: a for name in ("Tank", "Shell", "Spark") for a in world.population(name)}


def give_orders(world, guess):
    for tank in world.population("Tank"):
        tank.intents.fire, tank.intents.hit = guess[tank.context.tag % 3]


def lasting_intent(actor):
    return actor.intents.target if actor.population.name == "Tank" else actor.intents.speed


def describe(world):
    return [
        (tag, a.id, a.key, a.owner, a.fault and a.fault.tick, lasting_intent(a))
        for tag, a in by_tag(world).items()
    ]


class Game:
    """Plays steps that name actors by their tags."""

    def __init__(self, engine):
        self.world = arena.arena(engine=engine)
        self.world.population("Clock").spawn()
        self.ids = {}

    def do(self, action, tag, other):
        """Returns the step as it took effect, or None."""
        actors = by_tag(self.world)
        self.ids |= {each: actor.id for each, actor in actors.items()}
        try:
            if action == "spawn":
                self.world.population("Tank").spawn(key=other, owner=f"sprite {tag}", tag=tag)
                return action, tag, other
            if action == "rally" or tag in actors:
                actor = actors.get(tag) or self.world.population("Clock")[0]
                if action != "recover" or actor.fault:
                    ACTIONS[action](actor, self.ids.get(other, 0))
                    return action, tag, other if other in self.ids else None
        except ValueError as error:
            assert "has the key" in str(error) or "had not been spawned" in str(error)
        return None

    def tick(self, guess):
        give_orders(self.world, guess)
        try:
            self.world.tick()
        except tw.TickError as error:
            assert all("has the key" in str(each) for each in error.listener_errors)
        self.ids |= {each: actor.id for each, actor in by_tag(self.world).items()}


class Rollbacks(RuleBasedStateMachine):
    engine = "python"

    def __init__(self):
        super().__init__()
        self.temporary = TemporaryDirectory()
        self.folder = Path(self.temporary.name)
        self.game = Game(self.engine)
        self.world = self.game.world
        self.shown = set()
        for name in ("Tank", "Shell", "Spark"):
            self.world.population(name).on_spawn(self.shown.add)
            self.world.population(name).on_despawn(self.shown.remove)
        self.recorder = self.world.record(self.folder / "run.rec")
        # For each tick: the steps before it, and the orders that it was last run with.
        self.script, self.pending, self.tags = [], [], iter(range(1, 100))

    @initialize(guess=guesses)
    def begin(self, guess):
        self.act([("spawn", 0, 0), ("spawn", 0, 1), ("spawn", 0, 0)])
        self.tick([([], guess)])

    @rule(acts=actions)
    def act(self, acts):
        for action, index, other in acts:
            tanks, shells = (list(self.world.population(name)) for name in ("Tank", "Shell"))
            if action != "retarget":
                shells += self.world.population("Spark")
            able = tanks * (action not in ON_SHELLS) + shells * (action not in ON_TANKS)
            if action == "spawn":
                step = self.game.do(action, next(self.tags), KEYS[other % 3])
            elif able and not (action in ("restart", "rewind") and able[index % len(able)].fault):
                chosen = able[index % len(able)], (tanks + shells)[other % len(tanks + shells)]
                step = self.game.do(action, *(each.context.tag for each in chosen))
            else:
                step = None
            self.pending += filter(None, [step])

    @rule(ticks=st.lists(st.tuples(actions, guesses), min_size=1, max_size=4))
    def tick(self, ticks):
        for acts, guess in ticks:
            self.act(acts)
            self.game.tick(guess)
            self.script.append((self.pending, guess))
            self.pending = []

    @rule(
        truths=st.lists(st.tuples(st.none() | guesses, st.integers(0, 9)), min_size=1, max_size=6)
    )
    def roll_back(self, truths):
        """A number below 3 stands for a tank that had not been known of."""
        after = max(self.world.ticks - len(truths), self.world.oldest_tick, 1)
        before = by_tag(self.world)

        def correct(tick):
            (steps, guess), (truth, number) = self.script[tick - 1], truths[tick - after - 1]
            if number < 3 and (step := self.game.do("spawn", next(self.tags), KEYS[number])):
                steps.append(step)
            self.script[tick - 1] = (steps, truth or guess)
            give_orders(self.world, truth or guess)

        try:
            self.world.resimulate(after, correct)
        except tw.TickError as error:
            assert all("has the key" in str(each) for each in error.listener_errors)
        now = by_tag(self.world)
        # A corrected intent holds for its tick only, so the game now sets what it has learnt.
        for tag, order in self.compare().items():
            now[tag].intents.fire, now[tag].intents.hit = order
        for tag, handle in before.items():
            # A shell with a key is not the shell without one that was guessed.
            if tag not in now or handle.alive:
                assert handle.alive == (handle is now.get(tag))
            else:
                assert now[tag].population.name == "Shell"
                assert now[tag].context.tag > 0

    @rule(back=st.integers(0, 8))
    def replay(self, back):
        ticks = range(max(self.world.ticks - back, self.world.oldest_tick), self.world.ticks + 1)

        def look():
            sums = [self.world.checksum(tick) for tick in (*ticks, None)]
            return sums, describe(self.world), by_tag(self.world)

        before = look()
        self.world.resimulate(ticks.start)
        assert look() == before

    @precondition(lambda self: self.world.ticks > 2)
    @rule(back=st.integers(0, 2))
    def rewind(self, back):
        self.world.rewind(max(self.world.ticks - back, self.world.oldest_tick + 2, 1))
        self.script[self.world.ticks :], self.pending = [], []
        self.compare()

    @invariant()
    def listeners_know_who_is_there(self):
        assert self.shown == set(by_tag(self.world).values())

    def compare(self):
        """Returns the orders that each tank has now in the true run."""
        straight = Game("python")

        def effective(steps):
            return [done for step in steps if (done := straight.do(*step))]

        for place, (steps, guess) in enumerate(self.script):
            self.script[place] = (effective(steps), guess)
            straight.tick(guess)
        self.pending, self.game.ids = effective(self.pending), straight.ids
        assert describe(self.world) == describe(straight.world)
        for tick in (*range(self.world.oldest_tick + 1, self.world.ticks + 1), None):
            if tick is None or tick >= straight.world.oldest_tick:
                assert self.world.checksum(tick) == straight.world.checksum(tick)
        tanks = straight.world.population("Tank")
        true_orders = {tank.context.tag: (tank.intents.fire, tank.intents.hit) for tank in tanks}
        # What is waiting to be done shows only in the next tick.
        self.world.save(self.folder / "now.sav")
        loaded = arena.arena()
        loaded.restore(self.folder / "now.sav")
        for world in (loaded, straight.world):
            give_orders(world, ((0, 0),) * 3)
            with suppress(tw.TickError):
                world.tick()
        assert loaded.checksum() == straight.world.checksum()
        return true_orders

    def teardown(self):
        with self.temporary, self.recorder:
            if self.script:
                self.tick([([], ((0, 0),) * 3)])
                self.recorder.close()
                self.compare()
                logic = [arena, animation, arena.bridge()]
                *_, played = tw.Recording(self.recorder.path, logic, prepare=id).play()
                assert played.checksum() == self.world.checksum()


class NativeRollbacks(Rollbacks):
    engine = "native"


TestRollbacks = Rollbacks.TestCase
TestRollbacks.settings = settings(max_examples=25, stateful_step_count=14)
TestNativeRollbacks = pytest.mark.native(NativeRollbacks.TestCase)
TestNativeRollbacks.settings = settings(max_examples=12, stateful_step_count=14)
