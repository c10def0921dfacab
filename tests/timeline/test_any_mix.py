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

pytestmark = pytest.mark.long

CATALOG = tw.Catalog(town)
VALUES = """
  spot: {type: Vec2}
  pins: {type: Vec2, up_to: 128}
  name: {type: str, default: nobody}
  signed: {type: str}
  ideas: {type: str, up_to: 2}
"""
TEXT = town.TEXT.replace(
    "  mind:\n",
    """  nerves:
    states: {Steady: {duration: 1s}, Shaken: , Frozen: }
    transitions:
      - {from: Steady, to: Shaken, on: hit, push: true}
      - {from: Shaken, to: Frozen, when: threat > courage, push: true}
      - {from: [Shaken, Frozen], pop: true, after: 120ms}
      - {from: Frozen, to: Steady, on: hit, clear: true}
  voice:
    states: {Singing: {logic: sing}, Hoarse: {logic: sing}}
    transitions:
      - {from: Singing, to: Hoarse, on: hit, push: true}
      - {from: Singing, to: Singing, on: completed}
      - {from: Hoarse, pop: true, after: 90ms}
  echo:
    kind: tree
    states: {Quiet: , Ringing: {on_enter: ring = Shout.volume + random() + Weather.wind}}
    transitions:
      - {from: Quiet, to: Ringing, on: Shout, when: Shout.volume < 2 * random(), delay: 70ms}
      - {from: Ringing, to: Quiet, when: chance(0.3)}
  chores:
    kind: tree
    switch: next_tick
    states:
      Work:
        select: fallback
        reselect: 70ms
        repeat: true
        states:
          Guard: {require: threat > 5, duration: 50ms, cooldown: 100ms}
          Sweep:
            select: sequence
            retry: 2
            states:
              Brush: {duration: 30ms, repeat: 3}
              Empty: {require: chance(0.5), duration: 30ms}
          Loaf: {duration: 60ms}
  talk:
    kind: chart
    states:
      Awake:
        parallel: true
        states:
          Where: {history: deep}
          Ears: {states: {Listening: , Deafened: {defer: hit, cooldown: 60ms}}}
          Mouth: {states: {Shut: , Humming: {on_enter: "send(breathe, after=0.07)"}}}
          Mind:
            states:
              Musing: {logic: muse, tags: [absent]}
              Sure: {final: true, on_enter: [ideas.clear(), ideas.append(name)]}
      Dozing: {defer: [poke]}
    transitions:
      - {from: Listening, to: Deafened, on: Shout, when: Shout.volume > random(), do: raise hum}
      - {from: Deafened, to: Listening, after: 50ms, carry: true}
      - {from: Shut, to: Humming, on: [hum, hit]}
      - {from: Humming, to: Shut, on: breathe}
      - {from: Musing, to: Sure, on: completed}
      - {from: Mind, to: Musing, on: poke.hard, when: name in ideas}
      - {from: Ears, on: poke, when: has_tag(absent), do: tally(by=len(ideas) + 1)}
      - {from: Awake, to: Dozing, after: 170ms}
      - {from: Dozing, to: Where, after: 40ms}
  feet:
    states:
      Standing: {tags: [still]}
      Moving: {states: {Dashing: {cooldown: 150ms}, Sliding: {duration: $ring}}}
      Tripped:
    transitions:
      - {from: Standing, to: Dashing, on: hit, buffer: 100ms}
      - {from: Standing, to: Sliding, when: "has_tag(still) and in_state(echo.Quiet)", for: 80ms}
      - {from: Moving.*, to: Tripped, on: Shout, buffer: 50ms, push: true}
      - {from: Dashing, to: Sliding, after: 40ms, carry: true}
      - {from: Sliding, to: Standing, when: progress >= 1 or seconds(Moving) > 0.15}
      - {from: Tripped, pop: true, when: threat < 9, for: 50ms}
  log:
    on_update: "spot += Vec2(x, 1) * dt"
    states:
      Noting: {on_update: signed = name}
      Pinning: {on_enter: [pins.clear(), pins.append(spot)]}
    transitions:
      - {from: Noting, to: Pinning, when: len(pins) > 1 or hit}
      - {from: Pinning, to: Noting}
  social:
    states: {Mingling: {logic: Mingle}, Sulking: {duration: 60ms}}
    transitions:
      - from: Mingling
        to: Sulking
        when: friend != 0 and (not alive(friend) or friend.threat > threat or friend.x < x)
      - {from: Sulking, to: Mingling, when: progress >= 1}
  kin:
    states: {Courting: {logic: court}, Gone: {despawn: true}}
    transitions:
      - {from: Courting, to: Gone, when: "name == 'child' and chance(0.3)"}
      - {from: Courting, to: Courting, after: 70ms}
  mind:
""",
).replace("parameters:\n", f"context:\n  ring: 0.0{VALUES}parameters:\n")
# Each behaves alike, with other names, other indexes or another row.
VERSIONS = [
    TEXT,
    TEXT.replace("Shut: , Hum", "Shut: , Yawning: , Hum").replace("[hum, hit]", "[ah, hum, hit]"),
    TEXT.replace("up_to: 128", "up_to: 200"),
    TEXT.replace("Hurt", "Sore").replace("Sore: {", "Sore: {id: Hurt, "),
    TEXT.replace("Dashing", "Darting").replace("Darting: {", "Darting: {id: Dashing, "),
    TEXT.replace("Brush: {", "Mop: {enabled: false}\n              Scrub: {id: Brush, "),
    TEXT.replace("      Day:\n", "      Night: {require: threat < -1}\n      Day:\n"),
    TEXT.replace("Steady: {", "Brave: , Steady: {").replace(
        "  nerves:\n", "  nerves:\n    initial: Steady\n"
    ),
    TEXT.replace("  threat: 0.0", "  threat: 0.0\n  spare: 4").replace(
        "  ring:", "  also: true\n  ring:"
    ),
]
ACTIONS = {
    "hit": lambda actor: actor.signal("hit"),
    "hit all": lambda actor: actor.world.signal("hit"),
    "pause all": lambda actor: (actor.world.resume if actor.suspended else actor.world.suspend)(),
    "fault": lambda actor: actor.signal("trip"),
    "recover": lambda actor: (actor.recover(), actor.signal("hit")),
    "threaten": lambda actor: setattr(actor.intents, "threat", 6 - actor.intents.threat),
    "move": lambda actor: setattr(actor.context, "x", actor.context.x + 1),
    "move all": lambda actor: actor.population.context.x.__imul__(-1),
    "send": lambda actor: actor.send(town.Shout(volume=0.25)),
    "poke": lambda actor: (actor.send("poke"), actor.send("poke.hard"), actor.send("pock")),
    "poke all": lambda actor: actor.population.send("poke.softly"),
    "slow": lambda actor: setattr(actor, "time_scale", 0.5),
    "pause": lambda actor: actor.resume() if actor.suspended else actor.suspend(),
    "stop": lambda actor: actor.stop(),
    "restart": lambda actor: actor.restart(),
    "despawn": lambda actor: actor.despawn(),
    "blow": lambda actor: actor.world.shared(town.Weather).gusts.__iadd__(0.5),
    "pin": lambda actor: actor.context.pins.insert(0, actor.context.spot),
    "rename": lambda actor: setattr(actor.context, "name", f"no. {actor.world.ticks}"),
    "shift all": lambda actor: actor.population.context.spot.__iadd__((0.5, -1)),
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
        self.world, self.people = empty_town(TEXT, CATALOG, hz=33, history=6)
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

    @rule(count=st.integers(1, 5), dt=st.sampled_from([None, None, 0.013, 0]))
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
        straight, people = empty_town(self.text, CATALOG, hz=33)
        for step in self.steps:
            perform(straight, step)
        # A migration rebuilds derived fields at once, where a straight run waits for the tick.
        fork = self.world.fork()
        for world in (fork, straight):
            world.population("Town").context.far = 0.0
        assert fork.checksum() == straight.checksum()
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
