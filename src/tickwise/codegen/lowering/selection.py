"""Selecting a path through a tree."""

from itertools import accumulate

from tickwise.codegen.ir import (
    Assign,
    Block,
    Do,
    For,
    If,
    Instruction,
    Switch,
    While,
    hole,
)
from tickwise.codegen.lowering.context import in_row
from tickwise.codegen.lowering.expressions import Expressions
from tickwise.codegen.lowering.states import States
from tickwise.compiler.tables import ROOT, LayerTable
from tickwise.data.fields import FLOAT, INT

_WEIGHED = ("random", "utility", "weighted")


def select_function(states: States) -> str:
    """`(row, work, i, target, keep)` gives the deepest state of the path through `target`, or -1.

    The first `keep` states of that path are active already. It searches depth first without
    recursion: `work.tried[state + 1]` counts the children that it has tried. The tables count
    states from 1, to make room for ROOT.
    """
    lowering, table = states.lowering, states.table
    options = {state: _options(table, state) for state in range(ROOT, len(table.states))}
    first = lowering.table(
        "FIRST_CHILDREN", list(accumulate(map(len, options.values()), initial=0))
    )
    children = lowering.table("CHILDREN", [child for o in options.values() for child in o])
    parents = lowering.table("PARENTS", [state.parent for state in table.states])
    allows = _allows_function(states)
    if any(state.select in _WEIGHED for state in table.states):
        _define_score(states)
    tried = f"{lowering.workspace.array('tried', INT)}[node]"
    picks = {
        state + 1: _pick(states, state, children, allows)
        for state, listed in options.items()
        if listed
    }
    scope = states.scope(ROOT)
    refused = Do(f"return {lowering.observed('selected', scope, '-1')}")
    required = If(f"not {allows}(row, work, i, {states.ancestor('target', 'depth')})", [refused])
    search: list[Instruction] = [
        Assign("first", f"{first}[node]"),
        Assign("stop", f"{first}[node + 1]"),
        If("first == stop", [Do(f"return {lowering.observed('selected', scope, 'node - 1')}")]),
        Assign("turn", tried),
        Assign(tried, "turn + 1"),
        Assign("child", "-1"),
        Assign("spent", "False"),
        Switch("node", picks),
        If(
            "spent",
            [If("node == target + 1", [refused]), Assign("node", f"{parents}[node - 1] + 1")],
            [If("child >= 0", [Assign("node", "child + 1"), Assign(tried, "0")])],
        ),
    ]
    body = [
        *([] if lowering.traced else _foregone(states)),
        *lowering.mark("select", scope, "target"),
        If("target >= 0", [For("depth", f"keep, {states.depth_of('target')} + 1", [required])]),
        Assign("node", "target + 1"),
        Assign(tried, "0"),
        While("True", search),
    ]
    return lowering.define(f"select_{table.index}", "row, work, i, target, keep", body)


def _foregone(states: States) -> Block:
    """Return at once for a target whose selection asks nothing and draws nothing."""
    table = states.table
    below: dict[int, int] = {}
    for index in reversed(range(ROOT, len(table.states))):
        options = _options(table, index)
        is_fixed = not options or index == ROOT or table.states[index].select == "first"
        below[index] = -1 if not is_fixed else below[options[0]] if options else index
    ends = [
        -1
        if end < 0 or any(table.states[each].require for each in table.states[end].chain)
        else end
        for _, end in sorted(below.items())
    ]
    if max(ends) < 0:
        return []
    end = Assign("end", f"{states.lowering.table('FOREGONE', ends)}[target + 1]")
    return [end, If("end >= 0", [Do("return end")])]


def _options(table: LayerTable, index: int) -> tuple[int, ...]:
    """The children that a state may select, in the order that it tries them."""
    if index == ROOT:
        return tuple(dict.fromkeys((table.initial, *table.tops)))
    state = table.states[index]
    if state.select == "self":
        return ()
    if state.select in _WEIGHED or state.initial is None:
        return state.children
    return tuple(dict.fromkeys((state.initial, *state.children)))


def _allows_function(states: States) -> str:
    lowering = states.lowering
    cases: dict[int, Block] = {}
    for state in states.table.states:
        test = state.require and Expressions(lowering, states.scope(state.index)).text(
            state.require
        )
        cases[state.index] = [Assign("allowed", test)] if test else []
    body = [
        Assign("allowed", "True"),
        Switch("state", cases),
        *lowering.mark("require", states.scope(ROOT), "state", "allowed"),
        Do("return allowed"),
    ]
    return lowering.define(f"allows_{states.table.index}", "row, work, i, state", body)


def _define_score(states: States) -> None:
    """A state with no score has 0 under `utility`, and otherwise 1. `random` ignores scores."""
    lowering, table = states.lowering, states.table
    cases: dict[int, Block] = {}
    for state in table.states:
        mode = "first" if state.parent == ROOT else table.states[state.parent].select
        scope = states.scope(state.index)
        score = hole(0.0 if mode == "utility" else 1.0)
        if state.score is not None and mode in ("utility", "weighted"):
            score = f"checked_score(float({Expressions(lowering, scope).text(state.score)}))"
        cases[state.index] = [Do(f"return {lowering.observed('score', scope, score)}")]
    lowering.define(f"score_{table.index}", "row, work, i, state", [Switch("state", cases)])


def _pick(states: States, index: int, children: str, allows: str) -> Block:
    """Set `child` to the next one to descend into, if this turn has one, or else `spent`."""
    mode = "first" if index == ROOT else states.table.states[index].select
    if mode in _WEIGHED:
        return _pick_by_weight(states, index, children, allows)
    check = If(f"child >= 0 and not {allows}(row, work, i, child)", [Assign("child", "-1")])
    spent = [Assign("spent", "True")]
    if mode == "first":
        in_order = [Assign("child", f"{children}[first + turn]"), check]
        return [If("first + turn < stop", in_order, spent)]
    last = in_row(states.layer.last_child[index])
    others = [
        Assign("child", f"{children}[first + turn - 1]"),
        If(f"child == {last}", [Assign("child", "-1")]),
    ]
    return [
        If("turn == 0", [Assign("child", last)], [If("first + turn <= stop", others, spent)]),
        check,
    ]


def _pick_by_weight(states: States, index: int, children: str, allows: str) -> Block:
    workspace = states.lowering.workspace
    weights = workspace.array("weights", FLOAT)
    weight = f"score_{states.table.index}(row, work, i, option)"
    weigh = [
        Assign("option", f"{children}[place]"),
        Assign(f"{weights}[place]", f"{weight} if {allows}(row, work, i, option) else nan"),
    ]
    take = f"take_best({weights}, first, stop)"
    if states.table.states[index].select != "utility":
        take = f"take_by_chance({weights}, first, stop, {workspace.random()})"
    taken = [Assign("child", f"{children}[place]"), Assign(f"{weights}[place]", "nan")]
    return [
        If("turn == 0", [For("place", "first, stop", weigh)]),
        Assign("place", take),
        If("place >= 0", taken, [Assign("spent", "True")]),
    ]
