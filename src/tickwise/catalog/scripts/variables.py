"""Follows a graph forward, to learn what each local holds at each await."""

import ast
from collections.abc import Callable, Mapping
from functools import reduce
from typing import NamedTuple, TypeAlias

from tickwise.catalog.flow import Known
from tickwise.catalog.scripts.graph import (
    LIMIT,
    MEMORY,
    NOW,
    Block,
    Expect,
    Finish,
    Goto,
    Graph,
    RunHelper,
    Site,
    Store,
    Suspend,
    TakeEvent,
)
from tickwise.catalog.scripts.inference import Inference, annotated_kind, arithmetic, unpacked
from tickwise.catalog.scripts.kinds import (
    Given,
    Kind,
    Message,
    Method,
    Settings,
    can_store,
    is_value,
    item_of,
    join,
    kind_of_value,
)
from tickwise.catalog.scripts.outline import CLOCK
from tickwise.catalog.scripts.syntax import (
    bound_names,
    has_defaults,
    number_in,
    own_nodes,
    reads_and_sets,
    with_fields,
)
from tickwise.catalog.specs import BlockSpec, Need
from tickwise.data.fields import INT, Field


class Variable(NamedTuple):
    kind: Kind
    # What gives it the same value in any tick, so that it needs no cell: a block, say, or a `def`.
    recipe: ast.expr | ast.FunctionDef | None = None
    is_set: bool = True
    # Where it was last given a value, for messages.
    origin: ast.expr | ast.stmt | None = None


class Argument(NamedTuple):
    """A steady one is passed again in every tick. Any other is a local of the helper."""

    kind: Kind
    is_steady: bool


# None is for code that cannot be reached.
State: TypeAlias = dict[str, Variable] | None
# Gives the kind of what a site's helper returns for these arguments.
Returns: TypeAlias = Callable[[Site, dict[str, Argument]], Kind]


class Variables:
    """`steady` names the parameters that are never assigned, and are given in every tick."""

    def __init__(self, graph: Graph, arguments: Mapping[str, Argument], returns: Returns) -> None:
        self.steady = {name for name, argument in arguments.items() if argument.is_steady}
        self.at_awaits: dict[Site, dict[str, Variable]] = {}
        self.arguments: dict[Site, dict[str, Argument]] = {}
        self.results: dict[Finish, Variable] = {}
        self.expected: dict[Expect, Kind] = {}
        self._graph, self._returns = graph, returns
        self._unknown: dict[str, Kind] = {**dict.fromkeys(graph.variables), MEMORY: _memory(graph)}
        self._unknown |= dict.fromkeys((NOW, LIMIT), INT)
        self._unknown |= {name: kind_of_value(value) for name, value in graph.constants.items()}
        self._declared = _declarations(graph)
        self._loops: list[tuple[list[State], list[State]]] = []
        self._made: dict[tuple[ast.expr, ast.expr], ast.expr] = {}
        # For each `try` around: every state in which it may be left by an exception.
        self._tries: list[list[State]] = []
        self._cleanups: list[list[ast.stmt]] = []
        self.entries: dict[Block, dict[str, Variable]] = {graph.start: {}}
        for name, (kind, is_steady) in arguments.items():
            declared = kind if is_steady else self._declared.get(name, kind)
            self.entries[graph.start][name] = Variable(declared)
        self._waiting = {graph.start: None}
        while self._waiting:
            del self._waiting[block := next(iter(self._waiting))]
            self._run(block.body, dict(self.entries[block]))

    def _run(self, body: list[ast.stmt], state: State) -> State:
        for statement in body:
            state = state if state is None else self._statement(statement, state)
            for stages in self._tries:
                stages.append(_merged(state))
        return state

    def _statement(self, node: ast.stmt, state: dict[str, Variable]) -> State:
        match node:
            case Goto(block):
                after: State = state
                for place in reversed(range(len(cleanups := self._cleanups))):
                    self._cleanups = cleanups[:place]
                    after = self._run(cleanups[place], after)
                self._cleanups = cleanups
                self._enter(block, after)
                return None
            case Store(site):
                self.at_awaits[site] = dict(state)
                self._enter(site.resume, state)
                self._enter(site.cancel, state)
            case Finish(value):
                self.results[node] = self._value(value, state)
                return None
            case Suspend() | ast.Raise():
                return None
            case Expect(value):
                self.expected[node] = self._value(value, state).kind
            case TakeEvent(site, result) if site.event:
                state[result] = Variable(Message(site.event), origin=site.node)
            case RunHelper(site, entry, result) if entry != "cancel":
                if entry == "start":
                    self.arguments[site] = {
                        name: Argument(value.kind, bool(value.recipe))
                        for name, given in site.arguments.items()
                        for value in [self._value(given, state)]
                    }
                kind = self._returns(site, self.arguments[site])
                state[result] = Variable(kind, origin=site.node)
            case ast.Assign(targets, value):
                given = self._value(value, state)
                for target in targets:
                    self._assign(target, given, state)
            case ast.AnnAssign(target, _, value) if value:
                self._assign(target, self._value(value, state), state)
            case ast.AugAssign(target, operator, value):
                kinds = [self._value(each, state).kind for each in (target, value)]
                self._assign(target, Variable(arithmetic(kinds[0], operator, kinds[1])), state)
            case ast.FunctionDef(name):
                state[name] = Variable(None, None if has_defaults(node) else node, origin=node)
            case ast.Delete():
                for name in bound_names(node):
                    state.pop(name, None)
            case ast.Break() | ast.Continue():
                self._loops[-1][isinstance(node, ast.Continue)].append(state)
                return None
            case ast.If(test, then, otherwise):
                self._value(test, state)
                return _merged(self._run(then, dict(state)), self._run(otherwise, state))
            case ast.For() | ast.While():
                return self._loop(node, state)
            case ast.Try():
                return self._try(node, state)
            case ast.With(items, body):
                return self._run(body, self._blurred(state, *items))
            case ast.Match(subject, cases):
                return self._match(self._value(subject, state).kind, cases, state)
            case ast.Expr(value):
                self._value(value, state)
            case _:
                self._blurred(state, node)
        return state

    def _loop(self, node: ast.For | ast.While, state: dict[str, Variable]) -> State:
        item = item_of(self._value(node.iter, state).kind) if isinstance(node, ast.For) else None
        breaks: list[State] = []
        while True:
            inside = dict(state)
            if isinstance(node, ast.For):
                self._assign(node.target, Variable(item), inside)
            else:
                self._value(node.test, inside)
            done = dict(state if isinstance(node, ast.For) else inside)
            self._loops.append((breaks, []))
            end = self._run(node.body, inside)
            again = _merged(state, end, *self._loops.pop()[1])
            if again is None or again == state:
                break
            state = again
        is_endless = isinstance(node, ast.While) and bool(number_in(node.test))
        return _merged(None if is_endless else self._run(node.orelse, done), *breaks)

    def _try(self, node: ast.Try, state: dict[str, Variable]) -> State:
        self._cleanups.append(node.finalbody)
        self._tries.append(stages := [_merged(state)])
        ends = [self._run(node.orelse, self._run(node.body, state))]
        ends += [self._run(handler.body, _merged(*stages)) for handler in node.handlers]
        self._tries.pop()
        self._cleanups.pop()
        self._run(node.finalbody, _merged(*stages))
        return self._run(node.finalbody, _merged(*ends))

    def _match(
        self, subject: Kind, cases: list[ast.match_case], state: dict[str, Variable]
    ) -> State:
        ends = []
        for case in cases:
            inside = self._blurred(dict(state), case.pattern)
            if isinstance(case.pattern, ast.MatchAs) and case.pattern.name:
                inside[case.pattern.name] = Variable(subject)
            ends.append(self._run(case.body, inside))
        last = cases[-1]
        is_total = isinstance(last.pattern, ast.MatchAs) and not (
            last.pattern.pattern or last.guard
        )
        return _merged(None if is_total else state, *ends)

    def _blurred(self, state: dict[str, Variable], *nodes: ast.AST) -> dict[str, Variable]:
        """Nothing but its annotation is known of a name that these set."""
        state.update({name: Variable(self._declared.get(name)) for name in bound_names(*nodes)})
        return state

    def _enter(self, block: Block, state: State) -> None:
        merged = _merged(self.entries.get(block), state)
        if merged is not None and merged != self.entries.get(block):
            self.entries[block], self._waiting[block] = merged, None

    def _assign(self, target: ast.expr, value: Variable, state: dict[str, Variable]) -> None:
        recipe = value.recipe if isinstance(target, ast.Name) else None
        for name, kind in unpacked(target, value.kind).items():
            if name in self._graph.variables:
                declared = kind if recipe else self._declared.get(name, kind)
                state[name] = Variable(declared, recipe, origin=target)

    def _value(self, node: ast.expr, state: dict[str, Variable]) -> Variable:
        """Also makes the assignments of any `:=` in it."""
        named = [each for each in own_nodes(node) if isinstance(each, ast.NamedExpr)]
        for each in sorted(named, key=lambda each: (each.end_lineno, each.end_col_offset)):
            before, name = dict(state), each.target.id
            self._assign(each.target, Variable(self._kind(each.value, state)), state)
            if name not in reads_and_sets(node)[1]:
                state.update(_merged(before, state) or {})
        kind = self._kind(node, state)
        return Variable(kind, None if is_value(kind) else self._recipe(node, state))

    def _kind(self, node: ast.expr, state: dict[str, Variable]) -> Kind:
        kinds = self._unknown | {name: variable.kind for name, variable in state.items()}
        return Inference(self._graph.function, kinds).kind(node)

    def _recipe(
        self, node: ast.expr, state: dict[str, Variable]
    ) -> ast.expr | ast.FunctionDef | None:
        match node:
            case ast.Name(name) if name in self._graph.variables and name not in self.steady:
                recipe = state[name].recipe if name in state else None
                return node if isinstance(recipe, ast.FunctionDef) else recipe
            case ast.Name() | ast.Constant():
                return node
            case ast.Lambda():
                return None if has_defaults(node) else node
            case ast.Attribute(owner):
                holder = self._recipe(owner, state)
                is_steady = isinstance(self._kind(owner, state), Given | Settings | Known | Method)
                if isinstance(holder, ast.expr) and is_steady:
                    return node if holder is owner else self._cached(node, holder)
            case ast.Tuple(items) if all(self._is_constant(item) for item in items):
                return node
        return None

    def _cached(self, node: ast.expr, holder: ast.expr) -> ast.expr:
        """Recipes are compared by identity, so each must be made only once."""
        return self._made.setdefault((node, holder), with_fields(node, value=holder))

    def _is_constant(self, node: ast.expr) -> bool:
        names = reads_and_sets(node)[0]
        is_pure = not any(isinstance(each, ast.Call) for each in ast.walk(node))
        return is_pure and names.isdisjoint(self._graph.variables)


def _memory(graph: Graph) -> Given:
    """As much of a script's memory as a local's value can come from."""
    cells = ((CLOCK, INT), *graph.containers.values())
    fields = tuple(Field(name, kind, kind.zero) for name, kind in cells)
    return Given(Need.MEMORY, BlockSpec(MEMORY, Need.MEMORY, fields))


def _declarations(graph: Graph) -> dict[str, Kind]:
    """The parameters and locals that are annotated with a type that cells can hold."""
    written: dict[str, ast.expr] = {}
    for node in own_nodes(graph.definition.args, *graph.definition.body):
        match node:
            case ast.arg(name, ast.expr() as annotation) | ast.AnnAssign(
                ast.Name(name), annotation
            ):
                written[name] = annotation
    kinds = {name: annotated_kind(ast.unparse(a), graph.function) for name, a in written.items()}
    return {name: kind for name, kind in kinds.items() if can_store(kind)}


def _merged(*states: State) -> State:
    """What holds whichever of these ways was taken, as a new state."""
    reached = [state for state in states if state is not None]
    merged: dict[str, Variable] = {}
    for name in dict.fromkeys(name for state in reached for name in state):
        known = [state[name] for state in reached if name in state]
        variable = reduce(_either, known)
        merged[name] = variable if len(known) == len(reached) else variable._replace(is_set=False)
    return merged if reached else None


def _either(one: Variable, other: Variable) -> Variable:
    kind, recipe = join(one.kind, other.kind), one.recipe if one.recipe is other.recipe else None
    origin = one.origin if kind == one.kind else other.origin
    return Variable(kind, recipe, one.is_set and other.is_set, origin)
