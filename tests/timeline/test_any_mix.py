"""However a world gets to the present, it equals one that was simply run there."""

from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, precondition, rule

import tickwise as tw
from tests.timeline import town
from tests.timeline.kit import empty_town

# Each behaves alike, with other names, other indexes or another row.
VERSIONS = [
    town.TEXT,
    town.TEXT.replace("Hurt", "Sore").replace("Sore: {", "Sore: {id: Hurt, "),
    town.TEXT.replace("      Day:\n", "      Night: {require: threat < -1}\n      Day:\n"),
    town.TEXT.replace("  threat: 0.0", "  threat: 0.0\n  spare: 4") + "context: {also: true}",
]
ACTIONS = {
    "hit": lambda actor: actor.signal("hit"),
    "fault": lambda actor: actor.signal("trip"),
    "recover": lambda actor: (actor.recover(), actor.signal("hit")),
    "threaten": lambda actor: setattr(actor.intents, "threat", 6 - actor.intents.threat),
    "move": lambda actor: setattr(actor.context, "x", actor.context.x + 1),
    "move all": lambda actor: actor.population.context.x.__imul__(-1),
    "send": lambda actor: actor.send(town.Shout(volume=0.25)),
    "slow": lambda actor: setattr(actor, "time_scale", 0.5),
    "pause": lambda actor: actor.resume() if actor.suspended else actor.suspend(),
    "stop": lambda actor: actor.stop(),
    "restart": lambda actor: actor.restart(),
    "despawn": lambda actor: actor.despawn(),
    "blow": lambda actor: actor.world.shared(town.Weather).gusts.__iadd__(0.5),
    "revoke": lambda actor: actor.world.leases(town.Bench).revoke(0),
}


def perform(world, step):
    people = world.population("Town")
    match step:
        case ("tick", dt):
            world.tick(dt)
        case ("spawn", key):
            people.spawn(key=key)
        case (action, index) if len(people):
            ACTIONS[action](people[index % len(people)])


class AnyMix(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.temporary = TemporaryDirectory()
        self.folder = Path(self.temporary.name)
        self.text = VERSIONS[0]
        self.world, self.people = empty_town(hz=33, history=6)
        self.recorder = self.world.record(self.folder / "run.rec")
        # The steps that lead straight to the present, and to each save.
        self.steps, self.saves = [], []

    def do(self, *step):
        self.steps.append(step)
        perform(self.world, step)

    @initialize(count=st.integers(1, 4))
    def begin(self, count):
        for _ in range(count):
            self.do("spawn", None)
        self.tick(2, None)

    @rule(count=st.integers(1, 5), dt=st.sampled_from([None, None, 0.013]))
    def tick(self, count, dt):
        for _ in range(count):
            self.do("tick", dt)

    @rule(acts=st.lists(st.tuples(st.sampled_from(list(ACTIONS)), st.integers(0, 4)), max_size=4))
    def act(self, acts):
        for step in acts:
            self.do(*step)

    @rule(has_key=st.booleans())
    def spawn(self, has_key):
        self.do("spawn", f"step {len(self.steps)}" if has_key else None)

    @precondition(lambda self: self.world.ticks > self.world.oldest_tick)
    @rule(back=st.integers(0, 5))
    def rewind(self, back):
        tick = max(self.world.ticks - back, self.world.oldest_tick + 1)
        self.world.rewind(tick)
        places = [place for place, step in enumerate(self.steps) if step[0] == "tick"]
        del self.steps[places[tick - 1] + 1 :]
        self.compare()

    @rule(back=st.integers(0, 6))
    def resimulate(self, back):
        self.world.resimulate(max(self.world.ticks - back, self.world.oldest_tick))
        self.compare()

    @rule(suffix=st.sampled_from(["json", "sav"]))
    def save(self, suffix):
        path = self.folder / f"{len(self.saves)}.{suffix}"
        self.world.save(path)
        self.saves.append((path, list(self.steps)))

    @precondition(lambda self: self.saves)
    @rule(index=st.integers(0, 9))
    def restore(self, index):
        path, steps = self.saves[index % len(self.saves)]
        self.world.restore(path)
        self.steps = list(steps)
        self.compare()

    @rule(text=st.sampled_from(VERSIONS))
    def reload(self, text):
        self.text = text
        self.people.reload(tw.loads(text, town))
        self.compare()

    def compare(self):
        straight, people = empty_town(self.text, hz=33)
        for step in self.steps:
            perform(straight, step)
        # A migration rebuilds derived fields at once, where a straight run waits for the tick.
        forks = [world.fork() for world in (self.world, straight)]
        for fork in forks:
            fork.population("Town").context.far = 0.0
        assert forks[0].checksum() == forks[1].checksum()
        assert [(a.key, a.fault and a.fault.tick) for a in self.people] == [
            (a.key, a.fault and a.fault.tick) for a in people
        ]
        assert self.people.dropped_events == people.dropped_events

    def teardown(self):
        with self.temporary:
            self.do("tick", None)
            self.recorder.close()
            self.compare()
            *_, replayed = tw.Recording(self.recorder.path, town).play()
            assert replayed.checksum() == self.world.checksum()


TestAnyMix = pytest.mark.slow(AnyMix.TestCase)
TestAnyMix.settings = settings(max_examples=15, stateful_step_count=25)
