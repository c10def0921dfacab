"""Checks statements: assignments, `signal(...)` and `emit(...)`."""

import ast
from contextlib import suppress

from tickwise.catalog.specs import BlockSpec
from tickwise.compiler import arithmetic, values
from tickwise.compiler.expressions import CLOCKS, Checker, each
from tickwise.compiler.problems import AlreadyReportedError, Site
from tickwise.compiler.scope import Scope
from tickwise.compiler.syntax import Snippet, shorten
from tickwise.compiler.tables import Role
from tickwise.compiler.terms import (
    Constant,
    Emit,
    Expression,
    RaiseSignal,
    SetField,
    SetOperation,
    Statement,
)
from tickwise.compiler.typed import convert
from tickwise.data.fields import Field, FieldType

_FORMS = "write field = ..., Operation.field = ..., signal(name) or emit(name)"
_INSTEAD = {
    **dict.fromkeys(("send", "broadcast"), "only logic can address others: take tw.Outbox"),
    **dict.fromkeys(("spawn", "despawn"), "emit an event, and do it in an on_event listener"),
}


def statements(written: list[str], site: Site, scope: Scope) -> tuple[Statement, ...]:
    """The statements of a list that are valid. The others are reported."""
    checked = []
    for index, text in enumerate(written):
        with suppress(AlreadyReportedError):
            checked.append(_StatementChecker(Snippet(text, site.at(index)), scope).statement())
    return tuple(checked)


class _StatementChecker(Checker):
    def statement(self) -> Statement:
        node = self.snippet.statement()
        match node:
            case ast.Assign(targets=[target]):
                return self._assignment(target, node)
            case ast.AugAssign(op=ast.Add() | ast.Sub() | ast.Mult()):
                return self._assignment(node.target, node)
            case ast.Expr(ast.Call(ast.Name("signal"), [argument], [])):
                name, site = self._word(argument), self.snippet.at(argument)
                self.scope.namespace.require(name, Role.SIGNAL, site)
                return RaiseSignal(name, text=self.snippet.written)
            case ast.Expr(ast.Call(ast.Name("emit"), [argument], [])):
                return self._emit(argument)
            case ast.Expr(ast.Call(ast.Name(function))) if function in _INSTEAD:
                raise self._refuse(node, _INSTEAD[function])
            case ast.Expr(ast.Compare(ops=[ast.Eq()])):
                raise self._refuse(node, "write = to assign")
        raise self._refuse(node, "use =, +=, -= or *=" if isinstance(node, ast.AugAssign) else "")

    def _refuse(self, node: ast.stmt | ast.expr, hint: str = "") -> AlreadyReportedError:
        message = f'"{shorten(self.snippet.written)}" is not a statement that an asset can make'
        return self.snippet.at(node).failure("unsupported-syntax", message, hint or _FORMS)

    def _word(self, node: ast.expr) -> str:
        """The name of a signal or an event, bare or in quotes."""
        if isinstance(node, ast.Name):
            return self.snippet.name(node)
        quoted = node.value if isinstance(node, ast.Constant) else None
        if isinstance(quoted, str) and quoted.isidentifier():
            return quoted
        raise self._refuse(node)

    def _assignment(self, target: ast.expr, node: ast.Assign | ast.AugAssign) -> Statement:
        place = target.value if isinstance(target, ast.Subscript) else target
        operation = None
        if isinstance(place, ast.Attribute) and isinstance(place.value, ast.Name):
            operation = self._operation(place.value, place)
            field = values.field_of(operation, self.snippet.name(place), self.snippet.at(place))
        elif isinstance(place, ast.Name):
            field = self._context_field(place)
        else:
            raise self._refuse(target)
        index = self._position(target, field.type)
        value = self.check(node.value)
        site, text = self.snippet.at(node.value), self.snippet.written
        if isinstance(node, ast.AugAssign):
            value = arithmetic.calculate(node.op, self.check(target), value, text, site)
        what = f'"{self.snippet.text(target)}"'
        term = convert(value, field.type.element, what, site, "bad-type")
        if operation:
            return SetOperation(operation, field.name, term, index, text=text)
        return SetField(field.name, term, index, text=text)

    def _position(self, target: ast.expr, kind: FieldType) -> Expression | None:
        site, text = self.snippet.at(target), self.snippet.text(target)
        if isinstance(target, ast.Subscript):
            if kind.length is None:
                raise site.failure("bad-type", f"{text} indexes {kind}, which is not an array")
            return self.index(target.slice, kind)
        if kind.length is not None:
            message = f'"{text}" is an array, {kind}'
            raise site.failure("bad-type", message, f"set one element, as in {text}[0] = ...")
        return None

    def _context_field(self, node: ast.Name) -> Field:
        name, site, namespace = self.snippet.name(node), self.snippet.at(node), self.scope.namespace
        if name in CLOCKS or name in self.scope.arguments:
            what = "kept by the engine" if name in CLOCKS else "a parameter of this tree"
            raise site.failure("read-only", f'"{name}" is {what}', "set a context field")
        variable = namespace.find(name, site)
        if variable is None:
            hint = site.misspelling(name, namespace.names) or 'declare it under "context"'
            raise namespace.missing(site, "unknown-name", "context field", name, hint)
        if variable.role is not Role.CONTEXT:
            hint = "only a context field can be set"
            if variable.role is Role.SIGNAL:
                hint = f"signal({name}) raises it, and it goes down by itself"
            raise site.failure("read-only", f'"{name}" is {variable.role.noun}', hint)
        namespace.produce(name, self.scope.producer, site)
        return Field(name, variable.type, variable.default)

    def _operation(self, node: ast.Name, place: ast.Attribute) -> BlockSpec:
        name, site, namespace = self.snippet.name(node), self.snippet.at(node), self.scope.namespace
        known = namespace.library.operations
        if name not in known:
            hint = namespace.library.missing_class(name, "tw.Operation", known, site)
            if (field := self.snippet.name(place)) in namespace.names and "did you" not in hint:
                hint = f'a field needs no prefix: write "{field}"'
            raise namespace.missing(site, "unknown-name", "operation", name, hint)
        return namespace.operations.setdefault(name, known[name])

    def _emit(self, node: ast.expr) -> Emit:
        call = node if isinstance(node, ast.Call) else None
        named = call.func if call else node
        name, site, namespace = self._word(named), self.snippet.at(named), self.scope.namespace
        event = namespace.event_class(name, site) if call else namespace.add_plain_event(name, site)
        given = self._payload(event, call) if call else {}
        payload = each(lambda field: self._payload_value(field, given, site), event.fields)
        return Emit(event, tuple(payload), text=self.snippet.written)

    def _payload(self, event: BlockSpec, call: ast.Call) -> dict[str, ast.expr]:
        if len(call.args) > len(event.fields):
            message = f"{event.name} has {len(event.fields)} fields, not {len(call.args)}"
            raise self.snippet.at(call).failure("bad-type", message)
        given = {field.name: value for field, value in zip(event.fields, call.args, strict=False)}
        for name, keyword in self.keywords(call.keywords).items():
            site = self.snippet.at(keyword)
            if values.field_of(event, name, site).name in given:
                raise site.failure("bad-syntax", f'"{name}" is given twice')
            given[name] = keyword.value
        return given

    def _payload_value(self, field: Field, given: dict[str, ast.expr], site: Site) -> Expression:
        if isinstance(field.default, tuple):
            message = f'a statement cannot fill the array "{field.name}"'
            raise site.failure("bad-type", message, "emit this event from logic, with tw.Outbox")
        if field.name not in given:
            return Constant(field.default, text=str(field.default))
        node = given[field.name]
        what = f'"{field.name}"'
        return convert(self.check(node), field.type, what, self.snippet.at(node), "bad-type")
