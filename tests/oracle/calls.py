"""The oracle's side of a callback: plain objects for blocks, and expressions walked as trees."""

import operator
from types import SimpleNamespace

from tests.oracle.leases import LeaseView
from tickwise.compiler import terms

FLICKS = 705_600_000
MASK = 2**63 - 1
GAMMA = 0x1E3779B97F4A7C15
BINARY = {
    "+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.truediv,
    "//": operator.floordiv, "%": operator.mod, "**": operator.pow,
    "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge,
    "==": operator.eq, "!=": operator.ne,
}  # fmt: skip
BUILTINS = {"abs": abs, "min": min, "max": max, "float": float}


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
        self.values[name] = value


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


def defaults(spec):
    return {f.name: list(f.default) if f.type.length else f.default for f in spec.fields}


class Place:
    """Where logic runs: an actor's tick, the values that it sees, and an activation if any."""

    def __init__(self, tick, values, activation=None, rank=None):
        self.tick, self.values, self.activation, self.rank = tick, values, activation, rank

    def value(self, term):
        match term:
            case None:
                return True
            case terms.Constant(value):
                return value
            case terms.Read(name, index):
                return self.values[name] if index is None else self.values[name][self.value(index)]
            case terms.Clock("dt"):
                return self.tick.flicks / FLICKS
            case terms.Clock("seconds"):
                return self.activation.time / FLICKS
            case terms.Clock("progress"):
                return self.activation.progress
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
                case terms.SetField(name, value):
                    self.values[name] = self.value(value)
                case terms.SetOperation(spec, name, value, index):
                    lane = index and self.value(index)
                    self.tick.writes.append((self.rank, spec.name, name, lane, self.value(value)))
                case terms.RaiseSignal(name):
                    self.values[name] = True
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
                return LeaseView(self.values, spec.name, owner, tick.free[spec.name])
            case "exit":
                return why
        raise AssertionError(wanted)
