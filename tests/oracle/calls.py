"""The oracle's side of a callback: plain objects for blocks, and expressions walked as trees."""

import math
import operator
from types import SimpleNamespace

from tests.oracle.leases import LeaseView
from tests.oracle.others import Others, of_actor
from tests.oracle.scripts import run_script
from tests.oracle.values import assign, default_of
from tickwise.compiler import terms

APPEND = "append"
FLICKS = 705_600_000
MASK = 2**63 - 1
GAMMA = 0x1E3779B97F4A7C15
BINARY = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "//": operator.floordiv, "%": operator.mod, "**": operator.pow,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne, "in": lambda wanted, values: wanted in values,
}  # fmt: skip
BUILTINS = {
    "abs": abs, "min": min, "max": max, "float": float, "int": int, "round": round, "len": len,
    "floor": math.floor, "sqrt": math.sqrt, "clamp": lambda x, low, high: min(max(x, low), high),
}  # fmt: skip


def scramble(bits):
    bits = (bits ^ bits >> 30) * 0x3F58476D1CE4E5B9 & MASK
    bits = (bits ^ bits >> 27) * 0x14D049BB133111EB & MASK
    return bits ^ bits >> 31


class Stream:
    def __init__(self, seed, actor):
        self.state = scramble(scramble(seed) + actor * GAMMA & MASK)

    def random(self):
        self.state = self.state + GAMMA & MASK
        return (scramble(self.state) >> 10) / 2**53

    def randint(self, low, high):
        return low + int(self.random() * (high - low + 1))


class Fields:
    """Attributes over a dict."""

    def __init__(self, values):
        object.__setattr__(self, "values", values)

    def __getattr__(self, name):
        return self.values[name]

    def __setattr__(self, name, value):
        assign(self.values, name, value)


class Writer:
    """Logs every write to an operation with its rank. They are composed after the layers."""

    def __init__(self, writes, rank, spec, array=None):
        vars(self).update(writes=writes, rank=rank, spec=spec, array=array)

    def __getattr__(self, name):
        return Writer(self.writes, self.rank, self.spec, name)

    def __setattr__(self, name, value):
        self.writes.append((self.rank, self.spec.name, name, None, value))

    def __setitem__(self, index, value):
        self.writes.append((self.rank, self.spec.name, self.array, index, value))

    def append(self, item):
        self[APPEND] = item


def defaults(spec):
    return {field.name: default_of(field) for field in spec.fields}


class Place:
    """Where logic runs: an actor's tick, the values that it sees, and an activation if any."""

    def __init__(self, tick, values, activation=None, rank=None):
        self.tick, self.values, self.activation, self.rank = tick, values, activation, rank
        # The event that a transition is on, or that led to the state.
        self.event = None
        # The activations whose clocks it can read.
        self.timed = []

    def leaf_of(self, layer):
        """Another layer is seen as the last tick left it."""
        if layer == self.rank[0]:
            return self.tick.leaf
        return next((each.index for each in reversed(self.tick.actor.layers[layer].path)), -1)

    def value(self, term):
        match term:
            case None:
                return True
            case terms.Constant(value):
                return value
            case terms.Read(name, index):
                return self.values[name] if index is None else self.values[name][self.value(index)]
            case terms.BlockField(spec, name) if spec.kind == "shared":
                return self.tick.actor.shared[name]
            case terms.BlockField(spec, name):
                is_there = self.event and self.event.spec.name == spec.name
                return (self.event.fields if is_there else defaults(spec))[name]
            case terms.Alive(actor):
                return self.value(actor) in self.tick.actor.began
            case terms.OtherField(actor, _, name):
                return of_actor(self.tick.actor.began, self.value(actor))[name]
            case terms.Item(sequence, index):
                return self.value(sequence)[self.value(index)]
            case terms.Member(record, name):
                return getattr(self.value(record), name)
            case terms.Build(parts, kind):
                values = list(map(self.value, parts))
                return kind.cls(*values) if hasattr(kind, "cls") else values
            case terms.Method("-", [vector]):
                return -self.value(vector)
            case terms.Method(name, arguments):
                first, *rest = map(self.value, arguments)
                return BINARY[name](first, *rest) if name in BINARY else getattr(first, name)(*rest)
            case terms.Draw():
                return self.tick.stream.random()
            case terms.Clock("dt"):
                return self.tick.flicks / FLICKS
            case terms.Clock("seconds"):
                return self.activation.time / FLICKS
            case terms.Clock("progress"):
                return self.progress()
            case terms.InState(spans):
                return any(start <= self.leaf_of(layer) < stop for layer, start, stop in spans)
            case terms.StateTime(state):
                own = (each.time for each in self.timed if each.index == state)
                return next(own, 0) / FLICKS
            case terms.Unary(sign, operand):
                return not self.value(operand) if sign == "not" else -self.value(operand)
            case terms.Binary(sign, left, right):
                return BINARY[sign](self.value(left), self.value(right))
            case terms.AllOf(parts):
                return all(map(self.value, parts))
            case terms.AnyOf(parts):
                return any(map(self.value, parts))
            case terms.Choice(test, then, otherwise):
                return self.value(then if self.value(test) else otherwise)
            case terms.Builtin(name, arguments):
                return BUILTINS[name](*map(self.value, arguments))
            case terms.Ask(use):
                return self.call(use, "update")
        raise AssertionError(term)

    def run(self, statements):
        for statement in statements:
            match statement:
                case terms.ChangeList(name, method=method):
                    getattr(self.values[name], method)(*map(self.value, statement.arguments))
                case terms.SetField(name, value):
                    assign(self.values, name, self.value(value))
                case terms.SetOperation(spec, name, value, index):
                    lane = index and self.value(index)
                    self.tick.writes.append((self.rank, spec.name, name, lane, self.value(value)))
                case terms.RaiseSignal(name):
                    self.values[name] = True
                case terms.Spawn(name, keywords, values):
                    self.tick.spawn(
                        name, **dict(zip(keywords, map(self.value, values), strict=True))
                    )
                case terms.Despawn():
                    self.tick.despawn()
                case terms.Emit(spec, values):
                    fields = {
                        f.name: self.value(v) for f, v in zip(spec.fields, values, strict=True)
                    }
                    self.tick.post(self.tick.actor.id, spec, fields)

    def call(self, use, role, memory=None, why=None):
        callback = use.logic.callback(role)
        if callback is None:
            return None
        config = {
            name: self.value(value.expression) if isinstance(value, terms.Bound) else value
            for name, value in use.config
        }
        if use.logic.script:
            return run_script(self, use.logic.target, role, memory, config)
        given = {
            wanted.name: config[wanted.name]
            if wanted.need == "config"
            else self._argument(wanted, memory, why)
            for wanted in callback.requirements
        }
        this = [use.logic.target(**config)] if callback.is_method else []
        return callback.function(*this, **given)

    def _argument(self, wanted, memory, why):
        tick, spec = self.tick, wanted.block
        match wanted.need:
            case "intent" | "signals" | "context":
                return Fields(self.values)
            case "operation" if wanted.writes:
                return Writer(tick.writes, self.rank, spec)
            case "operation":
                return Fields(tick.composed(spec))
            case "inbox":
                return [message.event for message in tick.arrived(spec.name)]
            case "others":
                return Others(tick.actor.began, tick.actor.id, spec)
            case "memory":
                return Fields(memory.setdefault(spec.name, defaults(spec)))
            case "tick":
                seconds = self.activation.time / FLICKS if self.activation else 0.0
                return SimpleNamespace(dt=tick.flicks / FLICKS, seconds=seconds)
            case "progress":
                return self.activation
            case "random":
                return tick.stream
            case "outbox":
                return tick
            case "me" | "actor":
                return SimpleNamespace(id=tick.actor.id)
            case "lease":
                owner = self.activation and (self.rank[0], self.activation.index)
                return LeaseView(self.values, spec, owner, tick.free[spec.name])
            case "exit":
                return why
        raise AssertionError(wanted)
