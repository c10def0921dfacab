"""Follows a graph backward, to learn which locals may still be read from each block on."""

import ast
from collections import defaultdict

from tickwise.catalog.scripts.graph import (
    Block,
    Finish,
    Goto,
    Graph,
    RunHelper,
    Store,
    Suspend,
    TakeEvent,
)
from tickwise.catalog.scripts.syntax import (
    bound_names,
    captured_by,
    number_in,
    own_nodes,
    reads_and_sets,
)
from tickwise.catalog.scripts.variables import Variables


class Liveness:
    def __init__(self, graph: Graph, variables: Variables) -> None:
        self.entries: defaultdict[Block, set[str]] = defaultdict(set)
        self._variables = variables
        self._captures = _captures([line for block in variables.entries for line in block.body])
        self._loops: list[tuple[set[str], set[str]]] = []
        self._cleanups: list[list[ast.stmt]] = []
        self._simple: dict[tuple[ast.AST, ...], tuple[set[str], set[str]]] = {}
        has_changed = True
        while has_changed:
            has_changed = False
            for block in reversed(variables.entries):
                live = self._run(block.body, set()) & graph.variables - variables.steady
                has_changed |= live != self.entries[block]
                self.entries[block] = live

    def _run(self, body: list[ast.stmt], live: set[str]) -> set[str]:
        for statement in reversed(body):
            live = self._statement(statement, live)
        return live

    def _statement(self, node: ast.stmt, live: set[str]) -> set[str]:
        before = self._before
        match node:
            case Goto(block):
                live, cleanups = self.entries[block], self._cleanups
                for place, cleanup in enumerate(cleanups):
                    self._cleanups = cleanups[:place]
                    live = self._run(cleanup, live)
                self._cleanups = cleanups
                return live
            case Store(site):
                return live | self.entries[site.resume] | self.entries[site.cancel]
            case Suspend() | Finish() | ast.Raise():
                return before(set(), node)
            case TakeEvent(_, result):
                return live - {result}
            case RunHelper(site, entry, result, limit):
                known = self._variables.arguments.get(site, {})
                given = (site.arguments[n] for n in known if entry == "start" or known[n].is_steady)
                return before(live - {result}, *given, *filter(None, [limit]))
            case ast.Break() | ast.Continue():
                return self._loops[-1][isinstance(node, ast.Continue)]
            case ast.If(test, then, otherwise):
                return before(self._run(then, live) | self._run(otherwise, live), test)
            case ast.For() | ast.While():
                return self._loop(node, live)
            case ast.Try(body, handlers, otherwise, cleanup):
                live = self._run(cleanup, live)
                self._cleanups.append(cleanup)
                caught = [self._run(each.body, live) - {each.name} for each in handlers]
                live = self._run(body, self._run(otherwise, live))
                self._cleanups.pop()
                return live.union(*caught)
            case ast.With(items, body):
                return before(self._run(body, live), *items)
            case ast.Match(subject, cases):
                tests = ((case, filter(None, [case.pattern, case.guard])) for case in cases)
                ways = [
                    before(self._run(c.body, live), *t) - bound_names(c.pattern) for c, t in tests
                ]
                return before(live.union(*ways), subject)
            case ast.Import() | ast.ImportFrom() | ast.ClassDef():
                return before(live - bound_names(node), node)
        return before(live, node)

    def _loop(self, node: ast.For | ast.While, live: set[str]) -> set[str]:
        is_endless = isinstance(node, ast.While) and bool(number_in(node.test))
        done, head = set() if is_endless else self._run(node.orelse, live), set[str]()
        while True:
            self._loops.append((live, head))
            inside = self._run(node.body, head)
            self._loops.pop()
            if isinstance(node, ast.For):
                again = done | self._before(inside, node.target)
            else:
                again = self._before(done | inside, node.test)
            if again == head:
                return self._before(head, node.iter) if isinstance(node, ast.For) else head
            head = again

    def _before(self, live: set[str], *nodes: ast.AST) -> set[str]:
        if nodes not in self._simple:
            reads, sets = reads_and_sets(*nodes)
            # A nested function reads what it has captured when it is called.
            while more := set().union(*(self._captures.get(name, ()) for name in reads)) - reads:
                reads |= more
            self._simple[nodes] = reads, sets
        reads, sets = self._simple[nodes]
        return live - sets | reads


def _captures(body: list[ast.stmt]) -> dict[str, set[str]]:
    """By the name of each nested function: the names that it takes from around it."""
    captures: defaultdict[str, set[str]] = defaultdict(set)
    for node in own_nodes(*body):
        match node:
            case ast.FunctionDef(name):
                captures[name] |= captured_by(node)
            case ast.Assign([ast.Name(name)], value) | ast.AnnAssign(ast.Name(name), _, value):
                if isinstance(value, ast.Lambda):
                    captures[name] |= captured_by(value)
                elif isinstance(value, ast.Name) and value.id in captures:
                    captures[name] |= {value.id}
    return captures
