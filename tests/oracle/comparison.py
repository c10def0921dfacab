"""Runs a generated case on real worlds and on the oracle, and compares them after every tick."""

import json
from contextlib import suppress
from functools import lru_cache

import tickwise as tw
from tests.oracle import logic
from tests.oracle.interpreter import LEASES, Oracle
from tests.oracle.shrinking import SHRINKING_SECONDS, Budget, shrink
from tickwise.data.blocks import field_names
from tickwise.data.field_list import FieldArray

SEED = 7
CATALOG = tw.Catalog(logic)
SHRINKING = Budget(SHRINKING_SECONDS)


class Watched:
    """A world that takes the oracle's commands, and whose listeners speak in its words.

    A graph may not know the event or the lease of a command, which then does nothing.
    """

    def __init__(self, graph, operators, case, engine, **more):
        self.world = tw.World(engine=engine, seed=SEED, history=2)
        limits = {"inbox": case["inbox"], "outbox": case["outbox"], "allow_unconsumed": True}
        self.populations = [
            self.world.add(graph, operators, name=name, **limits, **more)
            for name in ("odd", "even")
        ]
        self.actors = {n + 1: self.populations[n % 2].spawn() for n in range(case["actors"])}
        for number in range(case["actors"], case["actors"] + case["bystanders"]):
            self.populations[number % 2].spawn().suspend()
        self.heard = []
        for population in self.populations:
            self.listen(population)

    def listen(self, population):
        population.on_enter()(lambda actor, path: self.note(actor, "enter", path))
        population.on_exit()(lambda actor, path: self.note(actor, "exit", path))
        population.on_pause()(lambda actor, path: self.note(actor, "pause", path))
        population.on_resume()(lambda actor, path: self.note(actor, "resume", path))
        population.on_transition(lambda actor, c: self.note(actor, "switch", c.source, c.target))
        population.on_event()(lambda actor, event: self.note(actor, *describe(event)))
        population.on_fault(lambda actor, f: self.note(actor, "fault", type(f.error).__name__))

    def note(self, actor, *entry):
        self.heard.append((actor.id, *entry))

    def set(self, actor, name, value):
        setattr(self.actors[actor].intents, name, value)

    def signal(self, actor, name):
        self.actors[actor].signal(name)

    def suspend(self, actor):
        self.actors[actor].suspend()

    def resume(self, actor):
        self.actors[actor].resume()

    def recover(self, actor):
        self.actors[actor].recover()

    def send(self, actor, event, amount):
        with suppress(tw.UnknownNameError):
            self.actors[actor].send(getattr(logic, event)(amount))

    def broadcast(self, event, amount):
        with suppress(tw.UnknownNameError):
            self.world.broadcast(getattr(logic, event)(amount))

    def share(self, name, value):
        with suppress(tw.UnknownNameError):
            setattr(self.world.shared(logic.Sky), name, value)

    def revoke(self, lease, slot):
        with suppress(tw.UnknownNameError):
            self.world.leases(getattr(logic, lease)).revoke(slot)

    def resize(self, lease, size):
        with suppress(tw.UnknownNameError):
            self.world.leases(getattr(logic, lease)).slots = size

    def tick(self, dt):
        self.heard = []
        self.world.tick(dt)
        return self.heard


def describe(event):
    if not hasattr(logic, type(event).__name__):
        return event.name, event.sender, event.sequence
    values = (getattr(event, name) for name in field_names(type(event)))
    return type(event).__name__, event.sender, event.sequence, *values


@lru_cache(maxsize=1)
def compiled(text):
    return tw.loads(text, logic=CATALOG)


def compare(case, engines):
    graph = compiled(json.dumps(case["asset"]))
    operators = [getattr(logic, name) for name in case["operators"]]
    watched = [Watched(graph, operators, case, engine) for engine in engines]
    count = case["actors"] + case["bystanders"]
    oracle = Oracle(graph, operators, SEED, count, case["inbox"], case["outbox"])
    for bystander in range(case["actors"] + 1, count + 1):
        oracle.suspend(bystander)
    for number, tick in enumerate(case["ticks"], 1):
        for each in (oracle, *watched):
            for command, *arguments in tick["commands"]:
                getattr(each, command)(*arguments)
        expected = oracle.tick(tick["dt"])
        for each in watched:
            where = f"in tick {number} on the {each.world.engine} engine"
            assert each.tick(tick["dt"]) == expected, where
            for actor in each.actors.values():
                assert_same_state(actor, oracle.actors[actor.id], f"actor {actor.id} {where}")
            dropped = [sum(actor.dropped for actor in actors) for actors in oracle.populations]
            assert [actors.dropped_events for actors in each.populations] == dropped, where
        assert len({each.world.checksum() for each in watched}) == 1, f"in tick {number}"


def assert_same_state(actor, oracle, where):
    for number, table in enumerate(oracle.tables.layers):
        assert actor.state(table.name) == oracle.state(number), where
        assert actor.paused(table.name) == oracle.paused(number), where
        assert actor.seconds(table.name) == oracle.seconds(number), where
        assert actor.status(table.name) == oracle.layers[number].status, where
    for fields in (actor.context, actor.intents):
        for name in dir(fields):
            value = getattr(fields, name)
            value = list(value) if isinstance(value, FieldArray) else value
            assert value == oracle.values[name], f"{name} of {where}"
    for lease in (spec.cls for spec in LEASES):
        with suppress(tw.UnknownNameError):
            holding = oracle.values[lease.__name__]
            expected = (holding.held, holding.slot, holding.token, holding.refused)
            assert tuple(actor.lease(lease)) == expected, f"{lease.__name__} of {where}"


def check(case, engines):
    """As `compare`, but a failure is shown on the smallest case that still has one."""
    try:
        compare(case, engines)
    except AssertionError:
        # A graph takes seconds to compile natively, so shrink without that engine if possible.
        engines = ["python"] if fails(case, ["python"]) else engines
        attempts = 400 if "native" in engines else 2000
        case = shrink(case, SHRINKING.limited(lambda smaller: fails(smaller, engines)), attempts)
    else:
        return
    try:
        compare(case, engines)
    except AssertionError as error:
        error.add_note(f"To run this case again: compare({case!r}, {engines!r})")
        raise


def fails(case, engines):
    """A case that shrinking has made meaningless raises something else, and does not count."""
    try:
        compare(case, engines)
    except Exception as error:
        return isinstance(error, AssertionError)
    return False
