"""A small game that uses every part of a world: the workload of the soak."""

import json
import random

import tickwise as tw
from tickwise.bench.guard.workload import Engine

_HISTORY = 16
_CAMPERS = 6
# The game does each thing once in so many ticks. They are prime, so that they meet in every way.
_INPUT, _TURNOVER, _FAULT, _ROLLBACK, _REWIND = 7, 53, 499, 251, 401
# A story is a text that the world has never seen, which it must forget again.
_STORY = 11
_SPARK = """
tickwise: 1
name: Spark
context: {story: {type: str}, spot: {type: Vec2}}
layers:
  life:
    states: {Glowing: {on_update: "spot += Vec2(0, dt)"}, Out: {despawn: true}}
    transitions: [{from: Glowing, to: Out, after: 500ms}]
"""


class Body(tw.Context):
    x: float = 0.0


class Diary(tw.Context):
    stories: tw.List[str] = tw.up_to(3)


class Story(tw.Event):
    text: str = ""


class Move(tw.Operation):
    speed: float = 0.0


class Weather(tw.Shared):
    wind: float = 0.0


class Call(tw.Event):
    volume: int = 1


class Stool(tw.Lease, slots=2):
    pass


@tw.state
class Wander:
    class Notes(tw.Memory):
        heading: float = 0.0

    def enter(self, notes: Notes, random: tw.Random) -> None:
        notes.heading = random.uniform(-1.0, 1.0)

    def update(self, notes: Notes, move: Move) -> None:
        move.speed = notes.heading


@tw.state
class Stumble:
    def enter(self) -> None:
        raise ValueError("stumbled")


@tw.task
class Sit:
    def enter(self, stool: Stool) -> None:
        stool.claim()

    def exit(self, stool: Stool, outbox: tw.Outbox) -> None:
        if stool.held:
            outbox.broadcast(Call(volume=stool.slot + 1))


@tw.state
async def retell(diary: tw.Write[Diary], body: Body, outbox: tw.Outbox) -> None:
    while True:
        with tw.move_on_after(2.0):
            story = await tw.receive(Story)
            if len(diary.stories) == 3:
                diary.stories.pop(0)
            diary.stories.append(story.text)
            await tw.wait(0.1)
            outbox.spawn("Spark", story=diary.stories[0], spot=tw.Vec2(body.x, 0.0))


@tw.operator
def motor(move: Move, weather: Weather, body: tw.Write[Body], tick: tw.Tick) -> None:
    body.x += (move.speed + weather.wind) * tick.dt


def camp_graph(edition: int) -> tw.Graph:
    """Each edition has another name for a state, other timing and another context field."""
    nap, counter = f"Nap{edition}", f"naps{edition}"
    body = {
        "switch": "same_tick",
        "states": {
            "Idle": {"on_update": "heard += calls"},
            "Walk": {"logic": "Wander"},
            "Fall": {"logic": "Stumble"},
        },
        "transitions": [
            {"from": "any", "to": "Fall", "on": "trip"},
            {"from": "Idle", "to": "Walk", "when": "hunger > 0.5"},
            {"from": "Walk", "to": "Idle", "after": f"{2_000 + edition}ms"},
            {"from": "Fall", "to": "Idle", "after": "1s"},
        ],
    }
    eat = {"score": "hunger", "tasks": [{"logic": "Sit", "background": True}], "duration": "4s"}
    rest = {"id": "Nap", "score": 0.5, "duration": "3s", "on_enter": f"{counter} += 1"}
    mind = {
        "kind": "tree",
        "states": {"Live": {"select": "weighted", "states": {"Eat": eat, nap: rest}}},
        "transitions": [{"from": ["Eat", nap], "to": "Live", "on": "completed"}],
    }
    voice = {
        "states": {"Telling": {"logic": "retell"}, "Hushed": None},
        "transitions": [
            {"from": "Telling", "to": "Hushed", "on": "Call", "push": True},
            {"from": "Hushed", "pop": True, "after": "300ms"},
        ],
    }
    ears = {
        "kind": "chart",
        "states": {"Keen": None, "Tired": {"on_enter": "send(rested, after=0.5)"}},
        "transitions": [
            {"from": "Keen", "to": "Tired", "on": "Story"},
            {"from": "Tired", "to": "Keen", "on": "rested"},
        ],
    }
    asset = {
        "tickwise": 1,
        "name": "Camper",
        "intents": {"hunger": 0.0, "calls": {"type": "int", "default": 0, "reduce": "sum"}},
        "signals": ["trip"],
        "context": {"heard": 0, counter: 0},
        "events": [{"event": "Call", "intent": "calls", "field": "volume"}],
        "layers": {"body": body, "mind": mind, "voice": voice, "ears": ears},
    }
    return tw.loads(json.dumps(asset), logic=[Wander, Stumble, Sit, retell])


class Camp:
    """Plays the same game on either engine. `done` counts what has happened in it."""

    def __init__(self, engine: Engine, reload_every: int = 0) -> None:
        self.reload_every = reload_every
        self.world = tw.World(history=_HISTORY, engine=engine)
        self.sparks = self.world.add(tw.loads(_SPARK))
        self.campers = self.world.add(camp_graph(0), [motor])
        kinds = ("ticks", "spawns", "births", "deaths", "rewinds", "reloads", "events", "faults")
        self.done = dict.fromkeys(kinds, 0)
        self._draw = random.Random(0)
        self.campers.on_event(Call)(lambda _: self._count("events"))
        self.campers.on_fault(self._pick_up)
        self.sparks.on_spawn(lambda _: self._count("births"))
        self.sparks.on_despawn(lambda _: self._count("deaths"))
        self._fill()

    def play(self, ticks: int) -> None:
        world, first = self.world, self.done["ticks"] + 1
        for number in range(first, first + ticks):
            if number % _INPUT == 0:
                self._someone().intents.hunger = self._draw.random()
            if number % _STORY == 0:
                self._someone().send(Story(text=f"the story of tick {number}"))
            if number % _TURNOVER == 0:
                self._someone().despawn()
                self._fill()
                world.shared(Weather).wind = self._draw.uniform(-1, 1)
            if number % _FAULT == 0:
                self._someone().signal("trip")
            world.tick()
            if number % _ROLLBACK == 0:
                world.resimulate(self._recent_tick(), self._correct)
                self._count("rewinds")
            if number % _REWIND == 0:
                world.rewind(self._recent_tick())
                self._count("rewinds")
            if self.reload_every and number % self.reload_every == 0:
                self._count("reloads")
                self.campers.reload(camp_graph(self.done["reloads"] % 2))
        self.done["ticks"] += ticks

    def _fill(self) -> None:
        while len(self.campers) < _CAMPERS:
            self._count("spawns")
            self.campers.spawn(f"camper {self.done['spawns']}", owner=object())

    def _someone(self) -> tw.Actor:
        return self.campers[self._draw.randrange(len(self.campers))]

    def _recent_tick(self) -> int:
        return self._draw.randint(self.world.oldest_tick, self.world.ticks)

    def _correct(self, _: int) -> None:
        self._someone().intents.hunger = self._draw.random()

    def _pick_up(self, camper: tw.Actor) -> None:
        self._count("faults")
        camper.restart()

    def _count(self, kind: str) -> None:
        self.done[kind] += 1
