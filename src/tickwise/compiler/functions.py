"""The typing rules of the functions that expressions may call."""

from collections.abc import Callable
from typing import NamedTuple

from tickwise.compiler import arithmetic
from tickwise.compiler.problems import Site
from tickwise.compiler.terms import Alive, Binary, Builtin, Constant, Draw
from tickwise.compiler.typed import Typed, as_float, convert
from tickwise.data.fields import BOOL, FLOAT, INT


class Call(NamedTuple):
    name: str
    arguments: list[Typed]
    text: str
    site: Site

    def numbers(self) -> list[Typed]:
        return [arithmetic.number(value, self.site) for value in self.arguments]


class Function(NamedTuple):
    """`takes` says in words what the `counts` of arguments are."""

    counts: range
    takes: str
    rule: Callable[[Call], Typed]


def _alike(call: Call) -> Typed:
    """A function whose result has the one type of its arguments."""
    terms, kind = arithmetic.unify(call.numbers(), call.site)
    return Typed(Builtin(call.name, tuple(terms), text=call.text), kind)


def _clamp(call: Call) -> Typed:
    match [value.term for value in call.numbers()]:
        case [_, Constant(low), Constant(high)] if low > high:
            hint = "write clamp(value, low, high)"
            raise call.site.failure("bad-number", f"{call.text} has its bounds reversed", hint)
    return _alike(call)


def _conversion(call: Call) -> Typed:
    """`int` and `float` also take a bool, an enum's member or an ActorId."""
    (value,) = call.numbers() if call.arguments[0].type.is_packed else call.arguments
    kind = FLOAT if call.name == "float" else INT
    return Typed(Builtin(call.name, (value.term,), text=call.text), kind)


def _rounding(call: Call) -> Typed:
    value, *digits = call.numbers()
    if not digits:
        return Typed(Builtin(call.name, (value.term,), text=call.text), INT)
    places = convert(digits[0], INT, "a number of digits", call.site, "bad-type")
    return Typed(Builtin(call.name, (as_float(value), places), text=call.text), FLOAT)


def _square_root(call: Call) -> Typed:
    value = as_float(*call.numbers())
    if isinstance(value, Constant) and value.value < 0:
        raise call.site.failure("bad-number", f"{call.text} is the root of a negative number")
    return Typed(Builtin(call.name, (value,), text=call.text), FLOAT)


def _chance(call: Call) -> Typed:
    odds = as_float(*call.numbers())
    if isinstance(odds, Constant) and not 0 <= odds.value <= 1:
        message = f"a chance runs from 0 to 1, and this is {odds.text}"
        raise call.site.failure("bad-number", message, "write 0.25 for 25%")
    return Typed(Binary("<", Draw(text="random()"), odds, text=call.text), BOOL)


def _alive(call: Call) -> Typed:
    (actor,) = call.arguments
    if not actor.type.is_actor:
        message = f'alive takes an ActorId, and "{actor.term.text}" is {actor.type}'
        raise call.site.failure("bad-type", message, "declare the field as an ActorId")
    return Typed(Alive(actor.term, text=call.text), BOOL)


_ONE, _SEVERAL = range(1, 2), range(2, 2**31)
FUNCTIONS = {
    "abs": Function(_ONE, "one number", _alike),
    "min": Function(_SEVERAL, "two or more numbers", _alike),
    "max": Function(_SEVERAL, "two or more numbers", _alike),
    "clamp": Function(range(3, 4), "a number, and its lower and upper bounds", _clamp),
    "int": Function(_ONE, "one number", _conversion),
    "float": Function(_ONE, "one number", _conversion),
    "round": Function(range(1, 3), "a number, and perhaps how many digits to keep", _rounding),
    "floor": Function(_ONE, "one number", _rounding),
    "sqrt": Function(_ONE, "one number", _square_root),
    "random": Function(range(1), "no arguments", lambda call: Typed(Draw(text=call.text), FLOAT)),
    "chance": Function(_ONE, "one number, from 0 to 1", _chance),
    "alive": Function(_ONE, "one ActorId", _alive),
}
# These win over a condition of the same name. Any other function gives way to it.
RESERVED = frozenset({"abs", "min", "max"})
