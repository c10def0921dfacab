"""Appends code to the blocks of a graph, and knows what must run on each way out."""

import ast
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from tickwise.catalog.flow import Known
from tickwise.catalog.scripts import runtime
from tickwise.catalog.scripts.graph import LIMIT, MEMORY, NOW, TURNS, Block, Goto, Graph, Suspend
from tickwise.catalog.scripts.inference import Inference
from tickwise.catalog.scripts.kinds import Kind
from tickwise.catalog.scripts.outline import CLOCK, PREFIX, place_cell
from tickwise.catalog.scripts.source import place_of
from tickwise.catalog.scripts.syntax import Located, expression, head_of, statements
from tickwise.data.diagnostics import CompileError


@dataclass(eq=False)
class Loop:
    next_turn: Block
    after: Block
    label: str = ""
    # Its target, if that is sure to be a small whole number.
    small_counter: str = ""


@dataclass(eq=False)
class Cleanup:
    """A `finally`, whose statements neither await nor jump out."""

    body: list[ast.stmt]


@dataclass(eq=False)
class TimeLimit:
    """`deadline` and `expired` are variables. A limit that has no name has no `expired`."""

    deadline: str
    expired: str
    after: Block


Enclosing = Loop | Cleanup | TimeLimit


class Builder:
    """`depth` counts the calls above this function, and `is_limited` says if one has a limit."""

    def __init__(
        self, graph: Graph, steady: Mapping[str, Kind], depth: int, is_limited: bool
    ) -> None:
        self.graph, self.depth, self._is_limited = graph, depth, is_limited
        self.block = graph.start
        self.enclosing: list[Enclosing] = []
        self._steady = steady
        self._ways_out: dict[tuple[bool, Enclosing | None], Block] = {}

    def known(self, node: ast.expr) -> Kind:
        """The kind of an expression, as far as it does not depend on a local."""
        if isinstance(node, ast.Name) and node.id in self.graph.constants:
            return Known(self.graph.constants[node.id])
        variables = {**dict.fromkeys(self.graph.variables), **self._steady}
        return Inference(self.graph.function, variables).kind(node)

    def outer_value(self, name: str) -> Any:
        return Inference(self.graph.function, {}).outer_value(name)

    def error(self, node: Located, code: str, message: str, hint: str) -> CompileError:
        return place_of(self.graph.function, node).error(code, message, hint)

    def variable(self, name: str) -> str:
        """Add a local. Its name should outlast an edit if it may live across an await."""
        self.graph.variables.add(name := name if name.startswith(PREFIX) else PREFIX + name)
        return name

    def code(self, template: str, at: Located, **parts: Any) -> list[ast.stmt]:
        """As `statements`. A block stands for a jump to it, and a few names are always given."""
        clock = expression(f"{MEMORY}.{CLOCK}", at)
        given = {"MEMORY": MEMORY, "NOW": NOW, "CLOCK": clock, "SUSPEND": Suspend(), **parts}
        for name, part in given.items():
            if isinstance(part, Block):
                given[name] = part = Goto(part)
            if isinstance(part, ast.stmt) and not hasattr(part, "lineno"):
                ast.copy_location(part, at)
        return statements(template, at, **given)

    def add(self, template: str, at: Located, **parts: Any) -> None:
        self.block.body += self.code(template, at, **parts)

    def continue_in(self, block: Block, at: Located) -> None:
        self.add("NEXT", at, NEXT=block)
        self.block = block

    @contextmanager
    def within(self, enclosing: Enclosing) -> Iterator[None]:
        self.enclosing.append(enclosing)
        yield
        self.enclosing.pop()

    def count_turn(self, at: Located) -> list[ast.stmt]:
        template = f"{TURNS} += 1\nif {TURNS} > {runtime.MOST_TURNS}: ENDLESS()"
        return self.code(template, at, ENDLESS=self.graph.constant(runtime.endless))

    def cleanups(self, outside: int = 0) -> list[ast.stmt]:
        """The `finally` blocks that run on the way out, until only `outside` things enclose."""
        left = reversed(self.enclosing[outside:])
        return [line for each in left if isinstance(each, Cleanup) for line in each.body]

    def deadline(self, at: Located, outside: int | None = None) -> ast.expr | None:
        """The earliest deadline that applies here, or within the first `outside` things."""
        names = [LIMIT] * self._is_limited
        names += [each.deadline for each in self.enclosing[:outside] if isinstance(each, TimeLimit)]
        if len(names) > 1:
            return expression(f"MIN({', '.join(names)})", at, MIN=self.graph.constant(min))
        return expression(names[0], at) if names else None

    def way_out(self, has_expired: bool, outside: int | None = None) -> Block:
        """What runs when the clock has come to a deadline, or else when the state exits."""
        enclosing = self.enclosing[:outside]
        key = has_expired, enclosing[-1] if enclosing else None
        if key not in self._ways_out:
            # Several awaits share it, so it stands at none of them.
            at = head_of(self.graph.definition)
            self._ways_out[key] = Block(self._leave(at, has_expired, enclosing))
        return self._ways_out[key]

    def _leave(self, at: Located, has_expired: bool, enclosing: list[Enclosing]) -> list[ast.stmt]:
        if not enclosing:
            ended = f"MEMORY.{place_cell(self.depth)} = {runtime.ENDED}\n" * has_expired
            return self.code(f"{ended}SUSPEND", at)
        innermost, outside = enclosing[-1], len(enclosing) - 1
        onward = self.code("NEXT", at, NEXT=self.way_out(has_expired, outside))
        if isinstance(innermost, Cleanup):
            return [*innermost.body, *onward]
        if not (has_expired and isinstance(innermost, TimeLimit)):
            return onward
        note = f"{innermost.expired} = {innermost.deadline} <= CLOCK\n" * bool(innermost.expired)
        outer = self.deadline(at, outside)
        leave = "if OUTER <= CLOCK: ONWARD\n" * bool(outer)
        template = f"{note}{leave}AFTER"
        return self.code(template, at, OUTER=outer, ONWARD=onward, AFTER=innermost.after)
