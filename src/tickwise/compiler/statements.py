"""Checks statements: assignments, changes to lists, actions, signals, events and spawns."""

import ast
from contextlib import suppress

from tickwise.catalog.rules import READ_ONLY_HINTS
from tickwise.catalog.specs import BlockSpec, Need
from tickwise.compiler import arithmetic, config, containers, values
from tickwise.compiler.expressions import CLOCKS, Checker
from tickwise.compiler.problems import AlreadyReportedError, Site
from tickwise.compiler.scope import Scope
from tickwise.compiler.syntax import Snippet, shorten
from tickwise.compiler.tables import Role
from tickwise.compiler.terms import (
    Act,
    ChangeList,
    Constant,
    Emit,
    Expression,
    RaiseSignal,
    SetField,
    SetOperation,
    Spawn,
    Statement,
)
from tickwise.compiler.typed import convert
from tickwise.data.fields import Field, FieldType
from tickwise.data.packed import ListType, RecordType

_FORMS = "write field = ..., Operation.field = ..., signal(name), emit(name) or an action(...)"
LIST_METHODS = {
    "append": ("item",), "insert": ("index", "item"), "remove": ("item",), "pop": ("index",),
    "clear": (),
}  # fmt: skip
_INSTEAD = {
    **dict.fromkeys(("log", "cancel"), 'only a layer with "kind: chart" has that statement'),
    **dict.fromkeys(("send", "broadcast"), "call a @tw.action that takes tw.Outbox"),
    "spawn": "write spawn(Population, field=value, ...)",
    "despawn": 'go to a state that has "despawn: true"',
}


def statements(written: list[str], site: Site, scope: Scope) -> tuple[Statement, ...]:
    """The statements of a list that are valid. The others are reported."""
    checked = []
    for index, text in enumerate(written):
        with suppress(AlreadyReportedError):
            checked.append(StatementChecker(Snippet(text, site.at(index)), scope).statement())
    return tuple(checked)


class StatementChecker(Checker):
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
            case ast.Raise() if not self.scope.chart:
                raise self._refuse(node, 'only a layer with "kind: chart" raises events')
            case ast.Expr(ast.Call(ast.Name(function)) as call) if self._may_be_action(function):
                return self._act(call)
            case ast.Expr(ast.Call(ast.Name("spawn"), [ast.Name() | ast.Constant(str())]) as call):
                return self._spawn(call)
            case ast.Expr(ast.Call(ast.Name(function))) if function in _INSTEAD:
                raise self._refuse(node, _INSTEAD[function])
            case ast.Expr(ast.Name(name)) if name in self.scope.namespace.library.actions:
                raise self._refuse(node, f"to call the action, write {name}()")
            case ast.Expr(ast.Call(ast.Attribute(ast.Name() as owner, method)) as call) if (
                method in LIST_METHODS or not self._is_class(owner)
            ):
                return self._change_list(call, owner, method)
            case ast.If() if not self.scope.chart:
                raise self._refuse(node, "write x += 1 if test else 0, or use a transition")
            case ast.Expr(ast.Compare(ops=[ast.Eq()])):
                raise self._refuse(node, "write = to assign")
        raise self._refuse(node, "use =, +=, -= or *=" if isinstance(node, ast.AugAssign) else "")

    def _refuse(self, node: ast.stmt | ast.expr, hint: str = "") -> AlreadyReportedError:
        message = f'"{shorten(self.snippet.written)}" is not a statement that an asset can make'
        return self.snippet.at(node).failure("unsupported-syntax", message, hint or _FORMS)

    def _may_be_action(self, name: str) -> bool:
        """A word that has another meaning is an action only if the logic has one of that name."""
        is_taken = name in (*_INSTEAD, "signal", "emit")
        return not is_taken or bool(self.scope.namespace.library.get("action", name))

    def _act(self, call: ast.Call) -> Act:
        assert isinstance(call.func, ast.Name)
        name, site, namespace = (
            self.snippet.name(call.func),
            self.snippet.at(call),
            self.scope.namespace,
        )
        logic = namespace.library.find("action", name, self.snippet.at(call.func))
        self.require_keywords(logic, call)
        namespace.take(logic, site)
        namespace.run(logic, self.scope.producer, site)
        given = self.given(call.keywords, may_vary=True)
        return Act(config.bind(logic, given, site, self.scope), text=self.snippet.written)

    def _spawn(self, call: ast.Call) -> Spawn:
        (named,), given = call.args, {each.arg or "": each.value for each in call.keywords}
        if "" in given or len(given) < len(call.keywords):
            raise self._refuse(call, "name each field once, as in spawn(Arrow, pos=pos)")
        name = str(named.value) if isinstance(named, ast.Constant) else self._word(named)
        keywords = tuple(self.snippet.name(each) for each in call.keywords)
        checked = list(map(self.check, given.values()))
        terms, types = tuple(each.term for each in checked), tuple(each.type for each in checked)
        return Spawn(name, keywords, terms, types, text=self.snippet.written)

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
        if isinstance(place, ast.Attribute) and not self._is_class(place.value):
            if isinstance(kind := self.check(place.value).type, RecordType):
                raise self._immutable(place.value, kind)
            raise self._refuse(target, READ_ONLY_HINTS[Need.OTHERS] if kind.is_actor else "")
        if isinstance(place, ast.Attribute) and isinstance(place.value, ast.Name):
            operation = self._operation(place.value, place)
            field = values.field_of(operation, self.snippet.name(place), self.snippet.at(place))
        elif isinstance(place, ast.Name):
            field = self._context_field(place)
        else:
            raise self._refuse(target)
        index, kind = self._position(target, field.type)
        site, text = self.snippet.at(node.value), self.snippet.written
        what = f'"{self.snippet.text(target)}"'
        if isinstance(node, ast.AugAssign):
            if index:
                self.require_steady(target, index)
            change = self.check(node.value)
            value = arithmetic.calculate(node.op, self.check(target), change, text, site)
            term = convert(value, kind, what, site, "bad-type")
        else:
            term = self.value_for(node.value, kind, what)
        if operation:
            return SetOperation(operation, field.name, term, index, text=text)
        return SetField(field.name, term, index, text=text)

    def _is_class(self, node: ast.expr) -> bool:
        """Whether it is a bare name, and an operation's or else no field's."""
        name, namespace = self.snippet.text(node), self.scope.namespace
        is_field = name in namespace.names and name not in namespace.library.operations
        return isinstance(node, ast.Name) and not is_field

    def _position(self, target: ast.expr, kind: FieldType) -> tuple[Expression | None, FieldType]:
        """The index that is assigned to, if there is one, and the type of what is replaced."""
        site, text = self.snippet.at(target), self.snippet.text(target)
        if isinstance(target, ast.Subscript):
            if isinstance(kind, RecordType) and kind.length is None:
                raise self._immutable(target.value, kind)
            item = containers.item_type(kind, self.snippet.text(target.value), site)
            index, at = self.index(target.slice), self.snippet.at(target.slice)
            return containers.position(index, kind.length, kind, at), item
        if kind.length is not None:
            message = f'"{text}" is an array, {kind}'
            hint = f"set one element, as in {text}[0] = ..."
            if kind.length in (2, 3) and not kind.is_packed:
                hint += f", or declare it as {{type: Vec{kind.length}}}"
            raise site.failure("bad-type", message, hint)
        return None, kind

    def _immutable(self, node: ast.expr, kind: RecordType) -> AlreadyReportedError:
        name = self.snippet.text(node)
        members = ", ".join(f"{name}.{member.name}" for member in kind.members)
        message = f'"{name}" is {kind}, whose members cannot be set one by one'
        return self.snippet.at(node).failure("read-only", message, f"write {name} = ({members})")

    def _change_list(self, call: ast.Call, owner: ast.Name, method: str) -> ChangeList:
        field, site = self._context_field(owner), self.snippet.at(call)
        if not isinstance(field.type, ListType):
            raise self._refuse(call, f"to keep the result, write {field.name} = ...")
        if method not in LIST_METHODS:
            message = f'a list has no method "{method}"'
            raise site.failure("unknown-name", message, site.suggest(method, LIST_METHODS))
        names = () if method == "pop" and not call.args else LIST_METHODS[method]
        if call.keywords or len(call.args) != len(names):
            hint = f"write {method}({', '.join(names)})"
            raise site.failure("bad-type", f"{method} has the wrong arguments", hint)
        given, what = dict(zip(names, call.args, strict=True)), f'an item of "{field.name}"'
        index = self.index(given["index"]) if "index" in given else None
        item = self.value_for(given["item"], field.type.item, what) if "item" in given else None
        return ChangeList(field.name, item or Constant(0), index, method, text=self.snippet.written)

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
        if array := next((field for field in event.fields if field.type.length is not None), None):
            message = f'a statement cannot fill the array "{array.name}"'
            raise site.failure("bad-type", message, "emit this event from logic, with tw.Outbox")
        payload = self.arguments(event.name, event.fields, node)
        return Emit(event, tuple(payload), text=self.snippet.written)
