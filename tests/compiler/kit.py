"""Logic and shorthand that the compiler's tests share."""

import dataclasses
import textwrap
from enum import IntEnum

import numpy as np

import tickwise as tw
from tickwise.compiler import check_text


class Mode(IntEnum):
    Slow = 0
    Fast = 1


class Senses(tw.Intent):
    light: float = 1.0


class Body(tw.Context):
    hp: int = 10
    x: float = 0.0
    mode: Mode = Mode.Slow
    small: np.uint8 = 0
    friend: tw.ActorId
    pos: tw.Array[float] = tw.array([0.0] * 3)


class Move(tw.Operation):
    running: bool = False
    speed: float = 0.0
    aim: tw.Array[float] = tw.array([0.0] * 2)


class Damage(tw.Event):
    amount: int = 1
    heat: float = 0.0


class Alarm(tw.Event):
    level: float = 0.0


class Chat(tw.Event, domain="social"):
    pass


class Bench(tw.Lease, slots=4):
    pass


@dataclasses.dataclass(frozen=True)
class Aim:
    spread: float = 0.5
    shots: int = 1


@tw.state(aliases=["stroll"])
def walk(move: Move, speed: float = 1.0) -> None:
    move.speed = speed


@tw.state
def heal(body: tw.Write[Body], amount: int) -> None:
    body.hp += amount


@tw.state
def charge(progress: tw.Progress) -> None:
    progress.value = 1.0


@tw.state
class Shoot:
    aim: Aim = Aim()
    mode: Mode = Mode.Slow
    sound: str = "bang"
    pattern: tuple[float, ...] = ()
    loud: bool = False

    def update(self, move: Move) -> None:
        move.speed = self.aim.spread


@tw.task
def arrive(body: Body, at: float = 0.0) -> tw.Result | None:
    if body.x >= at:
        return tw.SUCCEEDED
    return None


@tw.task
def give_up() -> tw.Result:
    return tw.FAILED


@tw.condition
def bright(senses: Senses, above: float = 0.5, tag: str = "") -> bool:
    return senses.light > above


@tw.evaluator
def regenerate(body: tw.Write[Body], rate: int = 1) -> None:
    body.hp += rate


@tw.evaluator
def watch(body: Body, rate: int = 1) -> None:
    pass


@tw.adapter
def threat(event: Damage, scale: float = 2.0) -> float:
    return event.amount * scale


@tw.reducer
def blend(a: float, b: float) -> float:
    return (a + b) / 2


LOGIC = tw.Catalog(globals())
FIELDS = """\
intents: {distance: 100.0, count: 0}
signals: [hit]
context: {seen: false}
parameters: {reach: 2.0}
"""


def asset(text):
    return "tickwise: 1\nname: Test\n" + textwrap.dedent(text).lstrip("\n")


def layer(body, kind="machine", head=FIELDS):
    """An asset whose one layer, `main`, has the keys in `body`."""
    body = textwrap.indent(textwrap.dedent(body).strip("\n"), "    ")
    return asset(f"{textwrap.dedent(head).strip()}\nlayers:\n  main:\n    kind: {kind}\n{body}\n")


def tree(body, head=FIELDS):
    return layer(body, "tree", head)


def table(text, logic=LOGIC):
    return tw.loads(text, logic).tables.layers[0]


def report(text, logic=LOGIC):
    return check_text(text, logic)


def pointed_at(diagnostic):
    """The text that a diagnostic's carets stand under."""
    start = diagnostic.location.column - 1
    return diagnostic.excerpt[start : start + diagnostic.location.length]


def errors(text, logic=LOGIC):
    return [(each.code, pointed_at(each)) for each in report(text, logic).errors]


def warnings(text, logic=LOGIC):
    """The warnings of an asset that compiles, apart from one for the signal in `FIELDS`."""
    found = [(each.code, pointed_at(each)) for each in tw.loads(text, logic).warnings]
    return [each for each in found if each != ("unused-signal", "hit")]
