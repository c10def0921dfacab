"""Writes blocks and their jumps as one Python loop, which picks the next block by its number."""

import ast
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from tickwise.catalog.scripts.graph import Block, Finish, Goto, Store, Suspend
from tickwise.catalog.scripts.outline import PREFIX
from tickwise.catalog.scripts.syntax import (
    FUNCTIONS,
    Located,
    own_nodes,
    statements,
    with_fields,
)

# The number of the block to run, and whether a jump is on its way out of a Python loop.
GO, LEAVING = f"{PREFIX}go", f"{PREFIX}leaving"
# Python's compiler recurses into nested statements.
_MOST_NESTED = 24
# The most syntax nodes in a block that is written twice to spare a jump.
_MOST_COPIED = 200


class _Position(NamedTuple):
    depth: int = 0
    # The Python loops around it. None is for a `try` or the like that is in no loop.
    loops: int | None = 0
    may_copy: bool = False


class Arrangement:
    """`entries` are the blocks at which it may be entered, whose numbers are at most `highest`."""

    def __init__(self, entries: Mapping[int, Block], highest: int) -> None:
        self._uses = _count_jumps(list(entries.values()))
        self._numbers = {block: number for number, block in entries.items()}
        self._entries, self._highest = set(self._numbers), highest
        self._waiting = list(self._numbers)

    def loop(self, at: Located) -> list[ast.stmt]:
        cases = {}
        while self._waiting:
            block = self._waiting.pop()
            position = _Position(may_copy=block in self._entries and self._numbers[block] > 0)
            cases[self._numbers[block]] = self._body(block.body, position)
        return statements("while True: CASES", at, CASES=_by_halves(sorted(cases.items()), at))

    def _body(self, body: list[ast.stmt], position: _Position) -> list[ast.stmt]:
        made: list[ast.stmt] = []
        waiting = body[::-1]
        while waiting:
            node = waiting.pop()
            is_free = position.loops == 0 and position.depth < _MOST_NESTED
            if isinstance(node, Goto) and is_free and self._is_only_use(node.block):
                waiting = node.block.body[::-1]
            elif isinstance(node, Goto) and is_free and position.may_copy and self._is_turn(node):
                waiting, position = node.block.body[::-1], position._replace(may_copy=False)
            else:
                made += self._statement(node, position)
                waiting = [] if isinstance(node, Goto | Suspend | Finish) else waiting
        return made

    def _is_only_use(self, block: Block) -> bool:
        is_short = len(block.body) == 1 and isinstance(block.body[0], Suspend | Finish)
        return is_short or (self._uses[block] == 1 and block not in self._numbers)

    def _is_turn(self, jump: Goto) -> bool:
        """Whether it leads to a few lines that stop at an await, as a loop's body often does."""
        nodes = list(own_nodes(*jump.block.body))
        targets = (node.block for node in nodes if isinstance(node, Goto))
        is_closed = all(each in self._entries or self._uses[each] > 1 for each in targets)
        stops = any(isinstance(node, Store) for node in nodes)
        return is_closed and stops and len(nodes) <= _MOST_COPIED

    def _statement(self, node: ast.stmt, position: _Position) -> list[ast.stmt]:
        loops, inner = position.loops, position._replace(depth=position.depth + 1)
        match node:
            case Goto(block):
                if block not in self._numbers:
                    self._numbers[block] = self._highest = self._highest + 1
                    self._waiting.append(block)
                jump = f"{LEAVING} = True; break" if loops else "continue"
                return statements(f"{GO} = {self._numbers[block]}; {jump}", node)
            case ast.For() | ast.While():
                body = self._body(node.body, inner._replace(loops=(loops or 0) + 1))
                loop = with_fields(node, body=body, orelse=self._body(node.orelse, inner))
                if not any(isinstance(each, Goto) for each in own_nodes(*node.body)):
                    return [loop]
                onward = "break" if loops else f"{LEAVING} = False; continue"
                return [loop, *statements(f"if {LEAVING}: {onward}", node)]
            case ast.If():
                return [self._compound(node, inner._replace(may_copy=False))]
            case _ if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
                return [node]
        return [self._compound(node, inner._replace(loops=loops or None))]

    def _compound(self, node: Any, position: _Position) -> Any:
        fields = {}
        for name, value in ast.iter_fields(node):
            if name in ("body", "orelse", "finalbody"):
                fields[name] = self._body(value, position)
            elif name in ("handlers", "cases"):
                fields[name] = [self._compound(each, position) for each in value]
        return with_fields(node, **fields) if fields else node


def _by_halves(cases: Sequence[tuple[int, list[ast.stmt]]], at: Located) -> list[ast.stmt]:
    if len(cases) == 1:
        return cases[0][1]
    middle = len(cases) // 2
    low, high = _by_halves(cases[:middle], at), _by_halves(cases[middle:], at)
    return statements(f"if {GO} < {cases[middle][0]}: LOW\nelse: HIGH", at, LOW=low, HIGH=high)


def _count_jumps(entries: Sequence[Block]) -> Counter[Block]:
    """How many ways lead to each block that can be reached from `entries`."""
    uses, waiting = Counter(entries), list(entries)
    while waiting:
        for node in own_nodes(*waiting.pop().body):
            if isinstance(node, Goto):
                waiting += [node.block] * (not uses[node.block])
                uses[node.block] += 1
    return uses
