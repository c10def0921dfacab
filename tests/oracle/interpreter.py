"""The rules of a tick, written as plainly as can be: an actor's side, and then the world's."""

import copy
from collections import Counter
from dataclasses import replace
from functools import cache
from itertools import count
from zlib import crc32

from tests.oracle import contests, logic
from tests.oracle.calls import APPEND, FLICKS, Place, Stream, defaults
from tests.oracle.events import EVERYONE, Message, has_room, make_way, receive
from tests.oracle.layers import Layer, LayerTick
from tests.oracle.leases import Holding, Slots
from tests.oracle.values import Items, assign, default_of, held
from tickwise import RuleError
from tickwise.catalog import block_spec, logic_spec
from tickwise.catalog.specs import Need
from tickwise.compiler.terms import Use

LEASES = [*map(block_spec, (logic.Bench, logic.Desk, contests.Meal, contests.Tuft, contests.Lot))]
OPERATORS_CONTEXT = [
    block_spec(block) for block in (logic.Seen, logic.Legs, logic.Lens, logic.Pictured)
]
event_spec = cache(block_spec)


def message_of(to, event):
    spec = event_spec(type(event))
    return Message(to, spec, {field.name: getattr(event, field.name) for field in spec.fields})


class Tick:
    """What one actor's tick has done so far. It also serves as the outbox of logic."""

    def __init__(self, actor, flicks, free):
        self.actor, self.flicks, self.free = actor, flicks, free
        self.stream, self.shots = copy.copy(actor.stream), actor.shots.copy()
        self.inbox, self.outbox, self.trace, self.writes = [], [], [], []

    def arrived(self, event):
        return [message for message in self.inbox if message.spec.name == event]

    def emit(self, event):
        self.send(self.actor.id, event)

    def broadcast(self, event):
        self.send(EVERYONE, event)

    def send(self, to, event):
        message = message_of(to, event)
        self.post(to, message.spec, message.fields)

    def send_all(self, others, event):
        for other in others:
            self.send(other.id, event)
        return len(others)

    def post(self, to, spec, fields):
        fields = {field.name: held(field.type, fields[field.name]) for field in spec.fields}
        message = Message(to, spec, fields, sender=self.actor.id)
        if has_room(self.actor, self.outbox, self.actor.outbox_size, message):
            self.outbox.append(message)
            self.trace.append(message)

    def spawn(self, population, **fields):
        self.ask(("spawn", population, fields))

    def despawn(self):
        self.ask("despawn")

    def ask(self, change):
        if len(self.outbox) >= self.actor.outbox_size:
            raise RuleError("a queue is full")
        self.outbox.append(change)
        self.trace.append(change)

    def written(self):
        return {operation for _, operation, *_ in self.writes}

    def composed(self, spec):
        values = defaults(spec)
        ranks = {}
        for rank, operation, name, lane, value in self.writes:
            # A list is one value, however it is changed.
            part = name, None if lane == APPEND else lane
            if operation != spec.name or rank < ranks.setdefault(part, rank):
                continue
            ranks[part] = rank
            if lane is None:
                assign(values, name, value)
            elif lane == APPEND:
                values[name].append(value)
            else:
                values[name][lane] = value
        return values | {"sequence": self.shots[spec.name] if spec.name in self.written() else 0}


class Actor:
    def __init__(self, tables, operators, seed, number, inbox, outbox):
        self.id, self.tables, self.operators = number, tables, operators
        self.inbox_size, self.outbox_size = inbox, outbox
        self.signals = {v.name for v in tables.variables if v.role == "signal"} | {"s0", "s1"}
        self.values = {variable.name: default_of(variable) for variable in tables.variables}
        for spec in OPERATORS_CONTEXT:
            self.values |= defaults(spec)
        self.values |= {spec.name: Holding() for spec in LEASES}
        self.layers = [Layer(table) for table in tables.layers]
        self.stream, self.shots = Stream(seed, number), Counter()
        self.suspended = self.faulted = False
        self.mail, self.dropped = [], 0
        self.shared = defaults(block_spec(logic.Sky))
        # What operators raised is the actor's own, so it lasts until a tick of the actor commits.
        self.raised = {}

    def tick(self, flicks, free):
        """The tick's trace. A fault spends the signals and the events, and changes nothing else."""
        values, arrived = dict(self.values), self.mail
        self.values |= dict.fromkeys(self.signals, False)
        self.mail = []
        if self.faulted or self.suspended:
            reliable = [each for each in arrived if not each.spec.lossy]
            self.mail = [] if self.faulted else reliable[: self.inbox_size + 1]
            self.dropped += len(arrived) - len(self.mail)
            return []
        values, layers = copy.deepcopy((values, self.layers))
        tick = Tick(self, flicks, free)
        inbox = tick.inbox = make_way(arrived, self.inbox_size)
        self.dropped += len(arrived) - len(inbox)
        try:
            if len(inbox) > self.inbox_size:
                raise RuleError("a queue is full")
            given = receive(self, inbox)
            values = self.run_layers(tick, layers, values | given | self.raised)
            self.run_operators(tick, values)
        except (ValueError, ZeroDivisionError, IndexError, RuleError) as error:
            self.faulted = True
            return [("fault", type(error).__name__)]
        self.raised = {name: True for name in self.signals if values[name]}
        self.values = values | {name: self.values[name] for name in {*given, *self.signals}}
        self.layers, self.stream, self.shots = layers, tick.stream, tick.shots
        return tick.trace

    def run_layers(self, tick, layers, values):
        produced = {}
        for table, layer in zip(self.tables.layers, layers, strict=True):
            own = {n: copy.deepcopy(v) if isinstance(v, Items) else v for n, v in values.items()}
            LayerTick(table, layer, tick, own).run(self.signals)
            produced |= {name: value for name, value in own.items() if value != values[name]}
        return values | produced | dict.fromkeys(self.signals, False)

    def run_operators(self, tick, values):
        tick.shots.update(tick.written())
        place, taken, losers = Place(tick, values), set(), []
        for use in sorted(self.operators, key=lambda use: -use.logic.priority):
            claims = set(use.logic.claims)
            if claims and (claims & taken or not self.competes(use, place)):
                losers.append(use)
            else:
                taken |= claims
        for use in self.operators:
            if use not in losers:
                place.call(use, "update")

    def competes(self, use, place):
        if use.logic.callback("wants"):
            return place.call(use, "wants")
        taken = {wanted.block.name for wanted in use.logic.takes(Need.OPERATION)}
        return not taken or bool(taken & place.tick.written())

    def state(self, number):
        path = self.layers[number].path
        return self.tables.layers[number].states[path[-1].index].path if path else None

    def paused(self, number):
        states = self.tables.layers[number].states
        return [states[paused[-1].index].path for paused in self.layers[number].stack]

    def is_paused(self, number, state):
        return any(each.index == state and each.is_paused for each in self.layers[number].alive)

    def seconds(self, number):
        path = self.layers[number].path
        return path[-1].time / FLICKS if path else 0.0


class Oracle:
    """A world of two populations of one graph: the actors with odd ids, and those with even ones.

    Its methods between `__init__` and `tick` are the commands of a generated case.
    """

    def __init__(self, graph, operators, seed, actors, inbox, outbox):
        uses = [Use(logic_spec(operator)) for operator in operators]
        self.actors = {
            number: Actor(graph.tables, uses, seed, number, inbox, outbox)
            for number in range(1, actors + 1)
        }
        everyone = list(self.actors.values())
        self.populations = [everyone[0::2], everyone[1::2]]
        self.leases = {spec.name: Slots(spec, everyone) for spec in LEASES}
        self.listed = {route.event.name for route in graph.tables.routes}
        self.sequences, self.tokens = count(1), count(1)
        self.seed, self.ticks = seed, 0

    def set(self, actor, name, value):
        self.actors[actor].values[name] = value

    def signal(self, actor, name):
        self.set(actor, name, True)

    def suspend(self, actor):
        self.actors[actor].suspended = True

    def resume(self, actor):
        self.actors[actor].suspended = False

    def recover(self, actor):
        self.actors[actor].faulted = False

    def send(self, actor, event, amount):
        self.deliver(message_of(actor, getattr(logic, event)(amount)))

    def broadcast(self, event, amount):
        self.send(EVERYONE, event, amount)

    def share(self, name, value):
        for actor in self.actors.values():
            actor.shared[name] = value

    def revoke(self, lease, slot):
        self.leases[lease].revoke(slot)

    def resize(self, lease, size):
        self.leases[lease].resize(size)

    def tick(self, dt):
        """What listeners hear, in order: each entry is an actor's id and then what happened."""
        flicks, heard = round(dt * FLICKS), []
        free = {name: slots.free() for name, slots in self.leases.items()}
        began = {number: dict(actor.values) for number, actor in self.actors.items()}
        for actor in self.actors.values():
            actor.began = began
        traces = {actor: actor.tick(flicks, free) for actor in self.actors.values()}
        in_turn = [a for each in self.populations for a in sorted(each, key=lambda a: a.faulted)]
        for actor in in_turn:
            for entry in traces[actor]:
                heard.append(
                    (actor.id, *(self.publish(entry) if type(entry) is Message else entry))
                )
        self.settle_leases(flicks, self.actors)
        return heard

    def settle_leases(self, flicks, living):
        def luck(lease, actor):
            return Stream(
                Stream(self.seed ^ crc32(lease.encode()), self.ticks).state, actor.id
            ).state

        for slots in self.leases.values():
            slots.expire(flicks)
            slots.settle(self.tokens, luck, living)
        self.ticks += 1

    def publish(self, message):
        message = replace(message, sequence=next(self.sequences))
        self.deliver(message)
        return message.spec.name, message.sender, message.sequence, *message.fields.values()

    def deliver(self, message):
        if message.spec.name not in self.listed:
            return
        for actor in self.actors.values():
            if actor.id == message.to or (message.to is EVERYONE and actor.id != message.sender):
                actor.mail.append(message)
