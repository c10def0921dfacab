"""Writes instructions out as Python source."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from tickwise.codegen import ir as ins
from tickwise.codegen.ir import HOLE, Block
from tickwise.data.fields import Scalar

_INDENT = "    "
_MEMBER = re.compile(r"(?<![.\w])work\.(\w+)")
# The most cases tested one after another. LLVM turns such a chain into a jump table.
_LONGEST_CHAIN = {False: 3, True: 32}
_MOST_RANGES = 5


class Tabulator:
    """Names the constant tables that generated code indexes. Equal ones of a kind share."""

    def __init__(self) -> None:
        self.tables: dict[str, tuple[Scalar, ...]] = {}
        self._names: dict[str, str] = {}

    def name(self, label: str, values: Iterable[Scalar]) -> str:
        table = tuple(values) or (0,)
        key = f"{label}{table!r}"
        if key not in self._names:
            self._names[key] = f"{label}_{len(self.tables)}"
            self.tables[self._names[key]] = table
        return self._names[key]


class Emitter:
    def __init__(self, tabulator: Tabulator, native: bool) -> None:
        self._tabulator = tabulator
        self._native = native

    def module(self, functions: Iterable[ins.Function]) -> str:
        return HOLE.sub(r"\1", "\n\n\n".join(map(self._function, functions))) + "\n"

    def grouped(self, cases: Mapping[int, Block]) -> list[dict[int, str]]:
        """The text of each case, with those that differ only in numbers together."""
        groups: dict[str, dict[int, str]] = {}
        for value, case in sorted(cases.items()):
            text = "\n".join(self._block(case))
            groups.setdefault(_shape(text), {})[value] = text
        return list(groups.values())

    def _function(self, function: ins.Function) -> str:
        """CPython reads a local quicker than an attribute, so `work.move` becomes `the_move`."""
        used: dict[str, None] = {}

        def local(match: re.Match[str]) -> str:
            if self._native or match[1] not in function.hoisted:
                return match[0]
            used[match[1]] = None
            return f"the_{match[1]}"

        body = _MEMBER.sub(local, "\n".join(_indented(self._block(function.body))))
        opening = [f"{_INDENT}the_{name} = work.{name}" for name in used]
        return "\n".join([f"def {function.name}({function.parameters}):", *opening, body])

    def _block(self, block: Block) -> list[str]:
        return [line for instruction in block for line in self._instruction(instruction)]

    def _instruction(self, instruction: ins.Instruction) -> list[str]:
        match instruction:
            case ins.Assign(target, value, operator):
                return [f"{target} {operator} {value}"]
            case ins.Do(text):
                return [text]
            case ins.Comment(text):
                return [f"# {text}"]
            case ins.If(test, then, otherwise, is_rare):
                test = f"rarely({test})" if is_rare and self._native else test
                is_chain = len(otherwise) == 1 and isinstance(otherwise[0], ins.If)
                return _branch(test, self._block(then), self._block(otherwise), is_chain)
            case ins.For(name, bounds, body):
                lines = self._block(body)
                return [f"for {name} in range({bounds}):", *_indented(lines)] if lines else []
            case ins.ForEach(names, iterable, body):
                return [f"for {names} in {iterable}:", *_indented(self._block(body))]
            case ins.While(test, body):
                return [f"while {test}:", *_indented(self._block(body))]
            case ins.Switch():
                return self._switch(instruction)
            case ins.CopyBytes((target, to), (source, start), size):
                if self._native:
                    return [f"copy_bytes({target}, {to}, {source}, {start}, {size})"]
                into, out_of = _slice(target, to, size), _slice(source, start, size)
                return [f"{target + '[:]' if into == target else into} = {out_of}"]
        raise AssertionError(instruction)

    def _switch(self, switch: ins.Switch) -> list[str]:
        """Cases of one shape become one, reading the numbers in which they differ from tables."""
        groups = self.grouped(switch.cases)
        bodies = [self._merged(switch.selector, group) for group in groups]
        if len(bodies) <= 1:
            return bodies[0] if bodies else []
        members = [list(group) for group in groups]
        bodies = [
            [f"# {switch.selector} {_listing(values)}", *body] if body else []
            for values, body in zip(members, bodies, strict=True)
        ]
        busy = [(values, body) for values, body in zip(members, bodies, strict=True) if body]
        if all(len(values) == 1 for values, _ in busy):
            branches = [(values[0], body[1:]) for values, body in busy]
            return self._dispatch(switch.selector, branches, complete=len(busy) == len(bodies))
        if all(low[-1] < high[0] for low, high in pairwise(members)):
            return _by_range(switch.selector, [values[0] for values in members], bodies)
        case_of = {value: case for case, values in enumerate(members) for value in values}
        table = self._tabulator.name("CASES", (case_of.get(v, 0) for v in range(max(case_of) + 1)))
        local = f"{switch.selector}_case"
        branches = [(case, body) for case, body in enumerate(bodies) if body]
        chosen = self._dispatch(local, branches, complete=len(busy) == len(bodies))
        return [f"{local} = {table}[{switch.selector}]", *chosen]

    def _merged(self, selector: str, group: dict[int, str]) -> list[str]:
        first = next(iter(group.values()))
        columns = iter(zip(*(HOLE.findall(text) for text in group.values()), strict=True))

        def fill(column: Sequence[str]) -> str:
            if len(set(column)) == 1:
                return f"«{column[0]}»"
            numbers = dict(zip(group, map(_number, column), strict=True))
            if all(type(number) is int and number == key for key, number in numbers.items()):
                return selector
            padding = _number(column[0])
            table = (numbers.get(value, padding) for value in range(max(group) + 1))
            return f"{self._tabulator.name('VALUES', table)}[{selector}]"

        return HOLE.sub(lambda _: fill(next(columns)), first).splitlines()

    def _dispatch(
        self, local: str, branches: list[tuple[int, list[str]]], complete: bool
    ) -> list[str]:
        """`complete` says that `local` always matches a branch, so the last needs no test."""
        if len(branches) > _LONGEST_CHAIN[self._native]:
            half = len(branches) // 2
            low = self._dispatch(local, branches[:half], complete)
            high = self._dispatch(local, branches[half:], complete)
            return _branch(f"{local} < {branches[half][0]}", low, high, is_chain=True)
        lines: list[str] = []
        for number, (value, body) in enumerate(branches):
            is_last = complete and number == len(branches) - 1
            head = "else" if is_last else f"{'elif' if number else 'if'} {local} == {value}"
            lines += [f"{head}:", *_indented(body)]
        return lines


def by_shape(cases: Mapping[int, Block]) -> list[dict[int, str]]:
    """The cases that would share each piece of code in a `Switch`, with their texts."""
    return Emitter(Tabulator(), native=False).grouped(cases)


def _by_range(local: str, firsts: list[int], bodies: list[list[str]]) -> list[str]:
    """Runs the body whose first value is the highest that `local` reaches."""
    if len(bodies) == 1:
        return bodies[0]
    cut = len(bodies) - 1 if len(bodies) <= _MOST_RANGES else len(bodies) // 2
    low = _by_range(local, firsts[:cut], bodies[:cut])
    high = _by_range(local, firsts[cut:], bodies[cut:])
    return _branch(f"{local} >= {firsts[cut]}", high, low, is_chain=cut > 1 and bool(low))


def _branch(test: str, then: list[str], otherwise: list[str], is_chain: bool) -> list[str]:
    if not otherwise:
        return [f"if {test}:", *_indented(then)] if then else []
    rest = ["el" + otherwise[0], *otherwise[1:]] if is_chain else ["else:", *_indented(otherwise)]
    return [f"if {test}:", *_indented(then), *rest]


def _indented(lines: list[str]) -> list[str]:
    return [_INDENT + line for line in lines or ["pass"]]


def _slice(array: str, start: str, size: int) -> str:
    """A `start` of "0" stands for the whole array."""
    return f"{array}[{start} : {start} + {size}]" if start != "0" else array


def _number(text: str) -> Scalar:
    if text in ("True", "False"):
        return text == "True"
    return int(text) if text.lstrip("-").isdigit() else float(text)


def _shape(text: str) -> str:
    return HOLE.sub(lambda match: type(_number(match[1])).__name__.join("«»"), text)


def _listing(values: list[int]) -> str:
    more = f" and {len(values) - 8} more" if len(values) > 8 else ""
    return ", ".join(map(str, values[:8])) + more
