"""The rules of events: queues that may be full, and what an inbox does to intents and signals."""

from dataclasses import dataclass
from functools import reduce
from types import SimpleNamespace

from tickwise import RuleError
from tickwise.catalog.specs import BlockSpec

REDUCERS = {"last": lambda a, b: b, "sum": lambda a, b: a + b, "min": min, "max": max}
EVERYONE = object()


@dataclass(frozen=True)
class Message:
    to: object
    spec: BlockSpec
    fields: dict
    sender: int = 0
    sequence: int = 0

    @property
    def event(self):
        return SimpleNamespace(**self.fields, sender=self.sender, sequence=self.sequence)


def has_room(actor, queue, size, message):
    """A lossy event that does not fit is dropped and counted. A reliable one is a fault."""
    if size is None or len(queue) < size:
        return True
    if not message.spec.lossy:
        raise RuleError("a queue is full")
    actor.dropped += 1
    return False


def make_way(arrived, size):
    """All the reliable events, and the earliest lossy ones that there is then room for."""
    room = size - sum(not message.spec.lossy for message in arrived)
    lossy = [message for message in arrived if message.spec.lossy][: max(room, 0)]
    return [m for m in arrived if not m.spec.lossy or any(m is kept for kept in lossy)]


def receive(actor, inbox):
    """The intents and signals that an inbox gives for one tick."""
    tables = actor.tables
    variables = {variable.name: variable for variable in tables.variables}
    given, feeds = {}, {}
    for route in tables.routes:
        target = variables[route.target]
        for message in (each for each in inbox if each.spec.name == route.event.name):
            if target.role == "signal":
                given[target.name] = True
            elif has_room(actor, feeds.setdefault(target.name, []), target.capacity, message):
                feeds[target.name].append(contribution(route, message))
    for name, values in feeds.items():
        how = variables[name].reduce
        combine = REDUCERS[how] if isinstance(how, str) else how.target
        if variables[name].type.length:
            given[name] = [reduce(combine, lane) for lane in zip(*values, strict=True)]
        else:
            given[name] = reduce(combine, values)
    return given


def contribution(route, message):
    if route.adapter:
        return route.adapter.logic.target(message.event)
    return message.fields[route.field]
