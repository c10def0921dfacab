"""Makes code grow with the variety of a graph, and not with its size.

The cases of a `Switch` that differ only in their data become one, which reads the data from tables.
"""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import pairwise
from typing import Any

from tickwise.codegen import ir
from tickwise.codegen.ir import Block, Datum, Either, For, If, Local, Rules, Switch

_MOST_RANGES = 5
# How many of the values must share a case for it to count as the usual one.
USUAL_SHARE = 0.75

# By the value of the selector: the data of each of the cases that have one shape, in order.
Group = dict[int, list[Datum]]

# Drops what does nothing, so that it cannot make two shapes differ.
PRUNING: Rules = {
    If: lambda node: (
        node.then if node.test is True else node if node.then or node.otherwise else []
    ),
    For: lambda node: node if node.body else [],
}


def merging(longest_chain: int, lists_settings: bool = False) -> Rules:
    """Leaves no `Switch`. At most `longest_chain` cases are tested one after another.

    With `lists_settings`, those get a table even where they happen to be equal.
    """
    return {**PRUNING, Switch: lambda switch: _merged(switch, longest_chain, lists_settings)}


def unrolling(most_lines: int) -> Rules:
    """Keeps the quick block of each `Either`, unless merging would leave more lines of it."""

    def choose(either: Either) -> Block:
        for switch in either.quick:
            if isinstance(switch, Switch):
                shapes = (switch.cases[min(group)] for group in by_shape(switch.cases))
                if sum(_lines(case) or 1 for case in shapes) > most_lines:
                    return either.plain
        return either.quick

    return {Either: choose}


def fused(block: list[Any]) -> list[Any]:
    """Joins neighbouring switches over the same values of one local, which no case may set."""
    joined: list[Any] = []
    for node in block:
        last = joined[-1] if joined and isinstance(node, Switch) else None
        if isinstance(last, Switch) and last.selector is node.selector:
            cases = {value: [*case, *node.cases[value]] for value, case in last.cases.items()}
            joined[-1] = Switch(last.selector, cases, last.seldom)
        else:
            joined.append(node)
    return joined if len(joined) < len(block) else block


def by_shape(cases: Mapping[int, Block]) -> list[Group]:
    shapes: dict[Hashable, int] = {}
    # The paths of a layer share their statements, so each is taken apart only once.
    known: dict[int, tuple[int, list[Datum]]] = {}
    groups: dict[tuple[int, ...], Group] = {}
    for value, case in sorted(cases.items()):
        for statement in case:
            if id(statement) not in known:
                shape, data = _taken_apart(statement)
                known[id(statement)] = shapes.setdefault(shape, len(shapes)), data
        parts = [known[id(statement)] for statement in case]
        group = groups.setdefault(tuple(shape for shape, _ in parts), {})
        group[value] = [datum for _, data in parts for datum in data]
    return list(groups.values())


def _taken_apart(statement: ir.Statement) -> tuple[Hashable, list[Datum]]:
    """All about a statement but the values of its data, and then those."""
    shape: list[object] = []
    data: list[Datum] = []

    def visit(parts: Iterable[Any]) -> None:
        for part in parts:
            shape.append(list if (kind := type(part)) is tuple else kind)
            if kind is ir.Member and type(part.owner) is Local:
                shape.append((part.owner.name, part.name))
            elif kind in ir.BRANCHES:
                visit(ir.BRANCHES[kind](part))
            elif kind is list or kind is tuple:
                shape.append(len(part))
                visit(part)
            elif kind is Datum:
                shape.append(type(part.value))
                data.append(part)
            elif kind is Local:
                shape.append(part.name)
            else:
                shape.append(part.key if isinstance(part, ir.Const) else part)

    visit([statement])
    return tuple(shape), data


def _lines(block: Block) -> int:
    count = len(block)
    for node in block:
        if isinstance(node, If):
            has_else = bool(node.otherwise) and list(map(type, node.otherwise)) != [If]
            count += (_lines(node.then) or 1) + has_else + _lines(node.otherwise)
        elif isinstance(node, For):
            count += _lines(node.body)
    return count


def _merged(switch: Switch, longest_chain: int, lists_settings: bool) -> Block:
    selector, groups = switch.selector, by_shape(switch.cases)
    bodies = [
        _shared(selector, switch.cases[min(group)], group, lists_settings) for group in groups
    ]
    if len(bodies) <= 1:
        return bodies[0] if bodies else []
    is_complete, members = all(bodies), [list(group) for group in groups]
    busy = [(values, body) for values, body in zip(members, bodies, strict=True) if body]
    if all(len(values) == 1 for values, _ in busy):
        return _dispatch(selector, [(v[0], body) for v, body in busy], is_complete, longest_chain)
    bodies = [
        [ir.Heading(selector.name, values), *body] if body else []
        for values, body in zip(members, bodies, strict=True)
    ]
    if all(low[-1] < high[0] for low, high in pairwise(members)):
        return _by_range(selector, [values[0] for values in members], bodies)
    case_of = {value: case for case, values in enumerate(members) for value in values}
    # A body that serves most of the values is likely to serve most of the actors.
    shares = {case: len({*members[case]} - switch.seldom) for case, b in enumerate(bodies) if b}
    least = max(1, USUAL_SHARE * len(case_of.keys() - switch.seldom))
    usual = [case for case, share in shares.items() if share >= least]
    cases = (case_of.get(value, 0) for value in range(max(case_of) + 1))
    # LLVM would turn a table that it knows into tests of bits, and make all of them in advance.
    table = ir.table("CASES", cases, lists_settings and bool(usual))
    local = Local(f"{selector.name}_case")
    others = [(case, bodies[case]) for case in shares if case not in usual]
    choice = _dispatch(local, others, is_complete, longest_chain)
    for case in usual:
        choice = [If(local.eq(case), bodies[case], choice, is_usual=True)]
    return [ir.Assign(local, table[selector]), *choice]


def _shared(selector: Local, case: Block, group: Group, lists_settings: bool) -> Block:
    """`case`, made to serve all of its group."""
    columns = zip(*group.values(), strict=True)

    def look_up(first: Datum) -> ir.Expr:
        column = dict(zip(group, next(columns), strict=True))
        is_setting = lists_settings and min(group) >= 0
        is_setting &= all(datum.is_setting for datum in column.values())
        if not is_setting:
            if len({datum.key for datum in column.values()}) == 1:
                return first
            if type(first.value) is int and all(d.value == value for value, d in column.items()):
                return selector
        values = (column.get(value, first).value for value in range(max(group) + 1))
        label = "VALUES" if ir.type_of(first) else first.label
        return ir.table(label, values, is_setting)[selector]

    return ir.rewrite(case, {Datum: look_up}, each_place=True) if len(group) > 1 else case


def _dispatch(
    local: Local, branches: Sequence[tuple[int, Block]], is_complete: bool, longest: int
) -> Block:
    """`is_complete` says that `local` always matches a branch, so the last needs no test."""
    if len(branches) > longest:
        half = len(branches) // 2
        low, high = (
            _dispatch(local, b, is_complete, longest) for b in (branches[:half], branches[half:])
        )
        return [If(local < branches[half][0], low, high)]
    sure = branches[-1][0] if is_complete else None
    return ir.first_of((value == sure or local.eq(value), body) for value, body in branches)


def _by_range(local: Local, firsts: list[int], bodies: Sequence[Block]) -> Block:
    """Runs the body whose first value is the highest that `local` reaches."""
    if len(bodies) == 1:
        return bodies[0]
    cut = len(bodies) - 1 if len(bodies) <= _MOST_RANGES else len(bodies) // 2
    low = _by_range(local, firsts[:cut], bodies[:cut])
    return [If(local >= firsts[cut], _by_range(local, firsts[cut:], bodies[cut:]), low)]
