"""Writes scripts at random, with every form that can hold an await."""

import random

HEADER = """
from enum import IntEnum

import tickwise as tw


class Mode(IntEnum):
    CALM = 1
    WILD = 4


class Note(tw.Event):
    tag: int = 0
    value: float = 0.0


class Hit(tw.Event):
    amount: int = 0


class Senses(tw.Intent):
    level: int = 0
    lanes: tw.Array[int] = tw.array([3, 1, 2])


DELAYS = (0.05, 0.2, 0.0)
"""
SECONDS = ("0.1", "0.05", "0.11", "0.25", "0.3", "0", "0.02", "DELAYS[a % 3]", "(b % 4) * 0.07")
LIMITS = ("0.1", "0.2", "0.2", "0.35", "0.6", "0", "(a % 3) * 0.1")
ITERABLES = (
    "range(3)", "range(a % 4)", "range(1, 6, 2)", "range(2, -1, -1)", "range(0, 3, b % 2 + 1)",
    "(4, a, 2)", "[b, 1]", "senses.lanes", "reversed(senses.lanes)", "reversed(range(a % 3))",
)  # fmt: skip
PAIRS = ("enumerate(senses.lanes)", "enumerate((a, b), start=2)", "zip(range(2), senses.lanes)")
FIRST_VALUES = (
    "b = 2", "x = 0.5", "flag = False", "pair = (1, 0.5)", "mode = Mode.CALM",
    "spot = tw.Vec2(1.0, 2.0)",
)  # fmt: skip


def program(seed):
    """The source of a module whose script is `main`."""
    writer = Writer(random.Random(seed))
    helpers = [writer.function(f"helper_{number}") for number in range(writer.dice.randint(0, 2))]
    return "\n\n".join([HEADER, *helpers, writer.function("main")])


def indented(lines):
    return [f"    {line}" for line in lines]


class Writer:
    def __init__(self, dice):
        self.dice, self.helpers, self.count = dice, [], 0

    def function(self, name):
        self.is_main = name == "main"
        self.counters = []
        body = [*FIRST_VALUES, *self.block(3 if self.is_main else 2, False, 6), *self.note()]
        head = f"async def {name}(senses: Senses, outbox: tw.Outbox, a: int = 1):"
        self.helpers.append(name)
        return "\n".join([head, *indented(body if self.is_main else [*body, "return a + b"])])

    def fresh(self, stem):
        self.count += 1
        return f"{stem}{self.count}"

    def pick(self, *choices):
        return self.dice.choice(choices)

    def whole(self):
        names = ("a", "b", "senses.level", "pair[0]", "int(mode)", *self.counters)
        return self.pick(*names, f"({self.pick(*names)} + {self.pick(*names)}) % 7", "3")

    def test(self):
        compared = f"{self.whole()} {self.pick('<', '>', '!=')} {self.whole()}"
        return self.pick(compared, compared, "flag", "senses.level % 2 == 0", "mode == Mode.WILD")

    def note(self, value=None):
        value = value or self.pick(self.whole(), "x", "pair[1]", "spot.x", "a * 10 + b")
        return [f"outbox.emit(Note(tag={self.fresh('')}, value={value}))"]

    def awaited(self):
        """An expression that awaits a whole number."""
        calls = [f"{name}(senses, outbox{self.argument()})" for name in self.helpers]
        return self.pick("(await tw.receive(Hit)).amount", *(f"await {c}" for c in calls * 3))

    def argument(self):
        return self.pick("", f", {self.whole()}", f", a={self.whole()}")

    def block(self, depth, in_loop, most=3):
        count = self.dice.randint(most // 3, most)
        return [line for _ in range(count) for line in self.statement(depth, in_loop)]

    def suite(self, head, depth, in_loop):
        return [head, *indented(self.block(depth - 1, in_loop))]

    def statement(self, depth, in_loop):
        simple = (self.assignment, self.note, self.wait, self.wait, self.awaiting_expression)
        nested = (self.branch, self.for_loop, self.while_loop, self.cleanup, self.limit, self.limit)
        if depth and self.dice.random() < 0.5:
            loops = (self.scan, self.timed_loop, self.paced_loop)
            return self.pick(*nested, self.choice, *loops)(depth, in_loop)
        return self.jump(in_loop) if self.dice.random() < 0.12 else self.pick(*simple)()

    def assignment(self):
        whole = self.whole()
        return [
            self.pick(
                f"a = {whole}", f"b = (b + {whole}) % 9", f"x += {whole} * 0.25",
                f"flag = {self.test()}", f"pair = ({whole}, x)", "a, b = b, a",
                f"mode = Mode.WILD if {self.test()} else Mode.CALM", "spot = spot * 0.5 + spot",
            )
        ]  # fmt: skip

    def wait(self):
        wait = f"tw.wait({self.pick(*SECONDS)})"
        until = f"tw.until(lambda: senses.level {self.pick('>', '<=')} {self.pick('b % 4', '2')})"
        return [f"await {self.pick(wait, wait, 'tw.next_tick()', until)}", *self.note()]

    def awaiting_expression(self):
        event, awaited = self.fresh("hit"), self.awaited()
        return self.pick(
            [f"b = (senses.level + {awaited}) % 9"],
            [f"x += {awaited}"],
            [f"flag = {self.test()} {self.pick('and', 'or')} {awaited} > 2"],
            [f"a = {awaited} % 5 if {self.test()} else 1"],
            self.note(f"senses.level - {awaited}"),
            [f"{event} = await tw.receive(Hit)", *self.wait(), *self.note(f"{event}.amount")],
        )

    def jump(self, in_loop):
        result = self.pick("", " tw.FAILED") if self.is_main else f" {self.whole()}"
        jumps = ["break", "continue"] * 2 * in_loop + [f"return{result}"]
        return [f"if {self.test()} and senses.level > 2:", f"    {self.pick(*jumps)}"]

    def branch(self, depth, in_loop):
        if self.dice.random() < 0.25:
            name, test = self.fresh("maybe"), self.fresh("is_set")
            use = [f"if {test}:", *indented(self.note(name))]
            set_up = [f"{test} = {self.test()}", f"if {test}:", f"    {name} = {self.whole()}"]
            return [*set_up, *self.wait(), *use]
        test = self.pick(self.test(), self.test(), f"{self.awaited()} > 2")
        lines = self.suite(f"if {test}:", depth, in_loop)
        return lines + self.pick([], self.suite("else:", depth, in_loop))

    def choice(self, depth, in_loop):
        cases = [*self.suite("case 0:", depth, in_loop), *self.suite("case 1 | 2:", depth, in_loop)]
        return [f"match {self.whole()}:", *indented(cases)]

    def for_loop(self, depth, in_loop):
        is_pair = self.dice.random() < 0.25
        names = [self.fresh("n") for _ in range(1 + is_pair)]
        head = f"for {', '.join(names)} in {self.pick(*(PAIRS if is_pair else ITERABLES))}:"
        self.counters += names
        lines = self.suite(head, depth, True)
        if "reversed" in head and not any("await" in line for line in lines):
            # Native code has `reversed` only in a loop that the script's compiler cuts up.
            lines.append("    await tw.next_tick()")
        del self.counters[-len(names) :]
        return lines + self.pick([], [], self.suite("else:", depth, in_loop))

    def while_loop(self, depth, in_loop):
        left = self.fresh("left")
        head, *body = self.suite(f"while {left} > 0:", depth, True)
        lines = [f"{left} = {self.pick(2, 3)}", head, f"    {left} -= 1", *body]
        return lines + self.pick([], [], self.suite("else:", depth, in_loop))

    def timed_loop(self, depth, in_loop):
        name = self.fresh("dt")
        head, *body = self.suite(
            f"async for {name} in tw.during({self.pick(*SECONDS)}):", depth, True
        )
        lines = [head, *indented(self.note(f"round({name} * 1000)")), *body]
        return lines + self.pick([], [], self.suite("else:", depth, in_loop))

    def paced_loop(self, depth, in_loop):
        name, seconds = self.fresh("n"), self.pick(*SECONDS)
        times = self.pick("2", "times=3", "0", f"{self.whole()} % 3", "None", "")
        self.counters.append(name)
        head, *body = self.suite(f"async for {name} in tw.every({seconds}, {times}):", depth, True)
        self.counters.pop()
        lines = [head, *indented([*self.note(name), f"if {name} == 3: break"]), *body]
        return lines + self.pick([], [], self.suite("else:", depth, in_loop))

    def scan(self, depth, in_loop):
        """Loops with no await, left by a jump."""
        inner = ["for j in range(2):", *indented([*self.assignment(), *self.jump(True)])]
        return ["for i in senses.lanes:", *indented([*inner, *self.jump(True)])]

    def cleanup(self, depth, in_loop):
        last = [*self.pick([], self.assignment()), *self.note()]
        return [*self.suite("try:", depth, in_loop), "finally:", *indented(last)]

    def limit(self, depth, in_loop):
        name = self.fresh("limit")
        lines = self.suite(
            f"with tw.move_on_after({self.pick(*LIMITS)}) as {name}:", depth, in_loop
        )
        return [*lines, *self.note(f"int({name}.expired)")]
