"""Checks the statements that only a chart has: `raise`, `send`, `cancel`, `log` and `if`."""

import ast
from collections.abc import Iterator
from contextlib import suppress

from tickwise.compiler import expressions
from tickwise.compiler.charts import events
from tickwise.compiler.problems import AlreadyReportedError, Site
from tickwise.compiler.scope import Scope
from tickwise.compiler.statements import StatementChecker
from tickwise.compiler.syntax import MAX_DEPTH, MAX_LENGTH, Snippet, too_deep
from tickwise.compiler.terms import Branch, Cancel, Constant, Log, Raise, Send, Statement
from tickwise.data.fields import FLOAT

_SEND = "write send(name), send(name, after=seconds) or send(name, after=seconds, id=name)"


def statements(written: list[str], site: Site, scope: Scope) -> tuple[Statement, ...]:
    """The statements of a list that are valid. An item may be a block of several lines."""
    checked: list[Statement] = []
    for index, text in enumerate(written):
        with suppress(AlreadyReportedError):
            checked += _item(text, site.at(index), scope)
    return tuple(checked)


def _item(text: str, site: Site, scope: Scope) -> list[Statement]:
    source = text.strip() if isinstance(text, str) else ""
    if "\n" not in source and not source.startswith(("if ", "if(", "pass")):
        return [_ChartChecker(Snippet(text, site), scope).statement()]
    if len(source) > MAX_LENGTH:
        message = f"this is {len(source):,} characters long; the limit is {MAX_LENGTH:,}"
        raise site.failure("too-complex", message, "move it into a state's logic")
    try:
        body = ast.parse(source, "<asset>").body
    except (RecursionError, MemoryError):
        raise too_deep(site) from None
    except (SyntaxError, ValueError) as error:
        line = getattr(error, "lineno", None) or 1
        hint = 'it is written as in Python, under "|" so that YAML keeps the lines'
        raise site.failure("bad-syntax", f"cannot read line {line} of this block", hint) from None
    return list(_block(body, source, site, scope, 0))


def _block(
    nodes: list[ast.stmt], source: str, site: Site, scope: Scope, depth: int
) -> Iterator[Statement]:
    if depth >= MAX_DEPTH:
        raise too_deep(site)
    for node in nodes:
        with suppress(AlreadyReportedError):
            if isinstance(node, ast.If):
                then, otherwise = (
                    tuple(_block(part, source, site, scope, depth + 1))
                    for part in (node.body, node.orelse)
                )
                text = ast.get_source_segment(source, node.test)
                test = expressions.condition(text, site, scope)
                yield Branch(test, then, otherwise, text=f"if {text}")
            elif not isinstance(node, ast.Pass):
                snippet = Snippet(ast.get_source_segment(source, node), site)
                yield _ChartChecker(snippet, scope).statement()


class _ChartChecker(StatementChecker):
    def statement(self) -> Statement:
        text = self.snippet.written
        match self.snippet.statement():
            case ast.Raise(ast.expr() as name, None):
                return Raise(self._trigger(name), text=text)
            case ast.Expr(ast.Call(ast.Name("send")) as call):
                return self._send(call)
            case ast.Expr(ast.Call(ast.Name("cancel"), [name], [])):
                return Cancel(self._dotted(name), text=text)
            case ast.Expr(ast.Call(ast.Name("log"), shown, [])):
                return Log(tuple(self.check(each).term for each in shown), text=text)
        return super().statement()

    def _send(self, call: ast.Call) -> Send:
        given = {name: keyword.value for name, keyword in self.keywords(call.keywords).items()}
        if len(call.args) != 1 or given.keys() - {"after", "id"}:
            hint = f"{_SEND}; to address another actor, take tw.Outbox in logic"
            raise self.snippet.at(call).failure("bad-type", "send has the wrong arguments", hint)
        after = self.value_for(given["after"], FLOAT, '"after"') if "after" in given else None
        identity = self._dotted(given.get("id", call.args[0]))
        trigger = self._trigger(call.args[0])
        return Send(trigger, after or Constant(0.0), identity, text=self.snippet.written)

    def _trigger(self, node: ast.expr) -> str:
        site = self.snippet.at(node)
        name = self._dotted(node.func if isinstance(node, ast.Call) else node)
        event = self.scope.namespace.library.events.get(name)
        if isinstance(node, ast.Call) or (event and event.fields):
            hint = "keep the values in context fields, or emit(...) it for the next tick"
            raise site.failure("bad-type", "an event that a chart raises has no fields", hint)
        return events.trigger(name, site, self.scope)

    def _dotted(self, node: ast.expr) -> str:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return node.value
        head = node
        while isinstance(head, ast.Attribute):
            head = head.value
        if not isinstance(head, ast.Name):
            message = f'"{self.snippet.text(node)}" is not a name'
            raise self.snippet.at(node).failure("bad-name", message, "put it in quotes")
        return "".join(self.snippet.text(node).split())
