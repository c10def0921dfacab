"""Every entry gets exactly one exit, with pauses, stops, despawns and reloads in any order."""

import json
import random
import re
from collections import Counter
from contextlib import suppress

import pytest

import tickwise as tw
from tests.oracle import logic
from tests.oracle.graphs import Graphs

pytestmark = pytest.mark.filterwarnings("ignore:.*selected it again")
CATALOG = tw.Catalog(logic)
# What each thing that a listener hears needs a state to be, and what it makes of it.
STEPS = {
    "enter": ({None}, "active"),
    "pause": ({"active"}, "paused"),
    "resume": ({"paused"}, "active"),
    "exit": ({"active", "paused"}, None),
}


class Ledger:
    """Follows each state of each actor through listeners, and logic through its own events."""

    def __init__(self, population):
        self.states, self.owed, self.heard = {}, Counter(), Counter()
        for step in STEPS:
            getattr(population, f"on_{step}")(lambda a, path, step=step: self.hear(a, path, step))
        population.on_event()(self.hear_logic)

    def hear(self, actor, path, step):
        key, (before, after) = (actor.id, path.replace("Z", "S")), STEPS[step]
        assert self.states.get(key) in before, (step, key)
        self.heard[step, self.states.get(key)] += 1
        self.states[key] = after

    def hear_logic(self, actor, event):
        if isinstance(event, logic.Mark) and event.tag >= 0:
            self.owed[actor.id] += {logic.ENTER: 1, logic.EXIT: -1}.get(event.phase, 0)

    def check(self, actor):
        leaves = {"paused": [], "active": []}
        for layer in actor.population.graph.tables.layers:
            leaves["paused"] += actor.paused(layer.name)
            leaves["active"] += filter(None, [actor.state(layer.name)])
        for (owner, path), status in self.states.items():
            if owner == actor.id and status:
                assert any(f"{p}.".replace("Z", "S").startswith(f"{path}.") for p in leaves[status])
        for path in leaves["paused"]:
            assert self.states[actor.id, path.replace("Z", "S")] == "paused"


def edited(asset, graphs):
    """The same states, in another order and perhaps with other names, and other pushes and pops."""

    def shuffled(parent):
        states = graphs.random.sample([*parent["states"].items()], len(parent["states"]))
        for name, state in states:
            state["id"] = name.replace("S", "state ")
            if "states" in state:
                shuffled(state)
        parent["states"] = dict(states)

    asset = json.loads(json.dumps(asset))
    for layer in (*asset["layers"].values(), *asset["subtrees"].values()):
        shuffled(layer)
        for transition in layer["transitions"]:
            transition["enabled"] = graphs.maybe(0.85)
    text = json.dumps(asset)
    return tw.loads(re.sub(r"\bS(?=\d)", graphs.pick("S", "Z"), text), CATALOG)


def play(seed, folder):
    graphs = Graphs(random.Random(seed), 5, ["stack", "leases", *["composites"] * (seed % 2)])
    asset = graphs.asset(graphs.pick(["machine"], ["tree"], ["machine", "tree"]))
    world = tw.World(history=2)
    actors = world.add(edited(asset, graphs), [logic.record], outbox=500, allow_unconsumed=True)
    ledger = Ledger(actors)
    for _ in range(30):
        actors.spawn_many(5 - len(actors))
        for actor in list(actors):
            for name, value in graphs.tick()[1].items():
                # Logic raises at 4, and an exit that raises is dropped.
                if value != 4:
                    actor.signal(name) if value is True else setattr(actor.intents, name, value)
            if graphs.maybe(0.5 if actor.stopped or actor.suspended else 0.1):
                graphs.pick(actor.stop, actor.restart, actor.despawn, actor.suspend, actor.resume)()
        if graphs.maybe(0.15):
            # One that could not keep a paused state is refused.
            with suppress(tw.MigrationError):
                actors.reload(edited(asset, graphs))
        if graphs.maybe(0.1):
            path, checksum = folder / graphs.pick("slot.json", "slot.sav"), world.checksum()
            world.save(path)
            assert not world.restore(path)
            assert world.checksum() == checksum
        world.tick(graphs.tick()[0])
        for actor in actors:
            ledger.check(actor)
    for actor in list(actors):
        actor.despawn()
    assert not any(ledger.states.values())
    assert not any(ledger.owed.values())
    return ledger.heard


@pytest.mark.slow
@pytest.mark.parametrize("first", [0, 8])
def test_every_entry_gets_one_exit(first, tmp_path):
    heard = sum((play(seed, tmp_path) for seed in range(first, first + 8)), Counter())
    assert heard["resume", "paused"] and heard["exit", "paused"]
