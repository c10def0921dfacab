"""Rewrites a function's statements so that each vector is a variable for each of its components."""

import ast
import builtins
import copy
from collections.abc import Callable, Sequence
from itertools import count
from typing import Any, cast

from tickwise.backends.cpython.components.facts import NEW, Copy, Facts, Method, Scalar
from tickwise.data import vectors
from tickwise.data.vectors import VECTORS

_BLOCKS = ("body", "orelse", "finalbody")
# The part of a statement that is evaluated first, and only once.
_FIRST = {
    ast.If: "test",
    ast.For: "iter",
    **dict.fromkeys((ast.Assign, ast.Expr, ast.Return), "value"),
}


class Splitter:
    """An expression may add statements before its own, in the order in which CPython would run it.

    The components of the variable `v` are the variables "v.x" and "v.y".
    """

    def __init__(self, facts: Facts, returns_parts: bool) -> None:
        self.facts = facts
        self._returns_parts = returns_parts
        self.has_split = False
        self._out: list[ast.stmt] = []
        self._numbers = count()
        # For the parameters of a method that is being written out: their components.
        self._aliases: dict[str, list[str]] = {}

    def block(self, statements: Sequence[ast.stmt]) -> list[ast.stmt]:
        block = []
        for statement in statements:
            for made in self._collected(lambda: self._statement(statement))[0]:  # noqa: B023
                block.append(
                    made if hasattr(made, "lineno") else ast.copy_location(made, statement)
                )
        return block

    def _statement(self, node: Any) -> None:
        facts = self.facts
        match node:
            case ast.Return(value) if value and self._returns_parts:
                parts = self._parts(value)
                self._out.append(ast.Return(_tuple(parts)))
                return
            case ast.Assign(targets, value) if any(self._takes_apart(t, value) for t in targets):
                cls, parts = facts.vector(value), self._parts(value)
                if len(targets) > 1:
                    parts = [self._kept(_load(part)) for part in parts]
                for target in targets:
                    self._store(target, cls, parts)
                return
            case ast.AugAssign(target, sign, value) if self._is_simple(target):
                read: Any = copy.copy(target)
                read.ctx = ast.Load()
                result = ast.copy_location(ast.BinOp(read, sign, value), node)
                if facts.vector(read):
                    self._statement(ast.copy_location(ast.Assign([target], result), node))
                    return
                if isinstance(facts.kind(read), Scalar):
                    read, value = self._in_order([read, value])
                    self._out.append(ast.Assign([target], ast.BinOp(read, sign, value)))
                    return
        body = {key: self.block(getattr(node, key)) for key in _BLOCKS if hasattr(node, key)}
        for handler in getattr(node, "handlers", ()):
            handler.body = self.block(handler.body)
        vars(node).update(dict.fromkeys(body, ()))
        if (key := _FIRST.get(type(node))) and getattr(node, key):
            setattr(node, key, self._whole(getattr(node, key)))
        if isinstance(node, ast.For) and (parts := self._own_parts(node.target)):
            node.target = ast.Tuple([_target(part) for part in parts], ast.Store())
        self._built(node)
        vars(node).update(body)
        self._out.append(node)

    def _takes_apart(self, target: ast.expr, value: ast.expr) -> bool:
        cls = self.facts.vector(value)
        return bool(cls and self._places(target, cls))

    def _places(self, target: ast.expr, cls: Any) -> list[ast.expr]:
        """Where each component of a vector is stored, if it is stored in parts."""
        match target:
            case ast.Name() if parts := self._own_parts(target):
                return [_target(part) for part in parts]
            case ast.Tuple(names) if len(names) == len(cls._fields):
                return [] if ast.Starred in map(type, names) else [*map(self._built, names)]
            case ast.Attribute(owner, name) if holder := self.facts.holder(owner):
                if holder.writes_components and holder.kinds.get(name) == cls:
                    return [ast.Attribute(owner, f"{name}.{c}", ast.Store()) for c in cls._fields]
        return []

    def _store(self, target: ast.expr, cls: Any, parts: list[str]) -> None:
        if places := self._places(target, cls):
            self._out += map(ast.Assign, ([place] for place in places), map(_load, parts))
        else:
            self._out.append(ast.Assign([self._built(target)], self._joined(cls, parts)))

    def _is_simple(self, target: ast.expr) -> bool:
        is_field = isinstance(target, ast.Attribute) and self.facts.holder(target.value)
        return bool(is_field) or isinstance(target, ast.Name)

    def _own_parts(self, node: ast.expr) -> list[str]:
        """Those of a variable that is only kept in parts."""
        if not isinstance(node, ast.Name):
            return []
        cls: Any = self.facts.locals.get(node.id)
        names = [f"{node.id}.{each}" for each in cls._fields] if cls in VECTORS else []
        return self._aliases.get(node.id, names)

    def _parts(self, node: ast.expr) -> list[str]:
        """The variables that hold the components of what is sure to be a vector."""
        facts, cls = self.facts, self.facts.vector(node)
        self.has_split = True
        if parts := self._own_parts(node):
            return parts
        if built := facts.construction(node):
            _, items, converts = built
            parts = [self._kept(each) for each in self._in_order(items)]
            pairs = zip(items, parts, strict=True)
            return [self._float(item, part) for item, part in pairs] if converts else parts
        if method := facts.method(node):
            return self._parts(self._written_out(method, node))
        if helper := facts.helper(node):
            call, parts = self._call(*helper, node), self._own_parts(_load(self._fresh(cls)))
            self._out.append(ast.Assign([ast.Tuple([*map(_target, parts)], ast.Store())], call))
            return parts
        if isinstance(node, ast.IfExp):
            name = self._fresh(cls)
            then, otherwise = (
                ast.copy_location(ast.Assign([_target(name)], each), each)
                for each in (node.body, node.orelse)
            )
            self._statement(ast.copy_location(ast.If(node.test, [then], [otherwise]), node))
            return self._parts(_load(name))
        holder = facts.holder(node.value) if isinstance(node, ast.Attribute) else None
        if isinstance(node, ast.Attribute) and holder and holder.reads_components:
            reads = (ast.Attribute(node.value, f"{node.attr}.{c}", ast.Load()) for c in cls._fields)
            return [self._kept(read) for read in reads]
        whole = _load(self._kept(self._whole(node)))
        return [self._kept(ast.Attribute(whole, each, ast.Load())) for each in cls._fields]

    def _whole(self, node: Any) -> Any:
        """An expression with the same value, which is an ordinary vector if it is one at all."""
        facts = self.facts
        if method := facts.method(node):
            node = self._written_out(method, node)
        elif helper := facts.helper(node):
            cls = facts.vector(node)
            return self._joined(cls, self._parts(node)) if cls else self._call(*helper, node)
        match node:
            case ast.Attribute(owner, name) if (cls := facts.vector(owner)) and name in cls._fields:
                return _load(self._parts(owner)[cls._fields.index(name)])
            case ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]) if all(
                map(facts.vector, (left, right))
            ):
                node.left, node.comparators[0] = map(_tuple, map(self._parts, (left, right)))
            case ast.Compare(left, _, [right]):
                node.left, node.comparators[0] = self._in_order([left, right])
            case ast.BinOp(left, _, right):
                node.left, node.right = self._in_order([left, right])
            case ast.Tuple(items) | ast.List(items) if ast.Starred not in map(type, items):
                node.elts = self._in_order(items)
            case ast.UnaryOp(_, operand):
                node.operand = self._whole(operand)
            case ast.Subscript(owner, index) if not isinstance(index, ast.Slice | ast.Tuple):
                node.value, node.slice = self._in_order([owner, index])
            case ast.Call(ast.Name(name), [value]) if facts.supplied.get(name) is float:
                return _load(self._float(value, self._kept(self._whole(value))))
            case ast.Call(function, arguments, keywords) if not _has_stars(node):
                first = [function.value] if isinstance(function, ast.Attribute) else []
                is_named = first or isinstance(function, ast.Name)
                given = [*first, *arguments, *(each.value for each in keywords)]
                values = iter(self._in_order(given) if is_named else given)
                if isinstance(function, ast.Attribute):
                    function.value = next(values)
                node.args = [next(values) for _ in arguments]
                for each in keywords:
                    each.value = next(values)
            case ast.BoolOp(sign, [first, *rest]):
                return self._either(sign, first, rest, node)
        return self._built(node)

    def _call(self, helper: Copy, arguments: list[ast.expr], at: ast.expr) -> ast.expr:
        self.has_split, values = True, []
        for each in arguments:
            if self.facts.vector(each):
                values += self._parts(each)
            else:
                is_name = isinstance(each, ast.Name)
                values.append(cast(ast.Name, each).id if is_name else self._kept(self._whole(each)))
        self.facts.supplied[name := f"<helper {next(self._numbers)}>"] = helper.function
        return ast.copy_location(ast.Call(_load(name), [*map(_load, values)], []), at)

    def _either(self, sign: ast.boolop, first: ast.expr, rest: list[ast.expr], at: Any) -> ast.expr:
        """`and` or `or`, whose later operands must only run if they are reached."""
        first = self._whole(first)
        later = rest[0] if len(rest) == 1 else ast.copy_location(ast.BoolOp(sign, rest), at)
        before, later = self._collected(lambda: self._whole(later))
        if not before:
            return ast.copy_location(ast.BoolOp(sign, [first, later]), at)
        self._out.append(ast.Assign([_target(name := self._fresh())], first))
        test = _load(name) if isinstance(sign, ast.And) else ast.UnaryOp(ast.Not(), _load(name))
        self._out.append(ast.If(test, [*before, ast.Assign([_target(name)], later)], []))
        return _load(name)

    def _in_order(self, nodes: Sequence[ast.expr]) -> list[ast.expr]:
        """`_whole` of each. One is put in a variable if a later one adds statements."""
        values: list[ast.expr] = []
        for node in nodes:
            before, value = self._collected(lambda: self._whole(node))  # noqa: B023
            if before:
                values = [_load(self._kept(each)) for each in values]
                self._out += before
            values.append(value)
        return values

    def _written_out(self, method: Method, at: ast.expr) -> ast.expr:
        """Add the method's statements, and return the variable that has its result."""
        facts, prefix = self.facts, f"{next(self._numbers)}."
        renamed = {}
        for name, argument in method.arguments:
            kind = facts.kind(argument)
            renamed[name] = alias = self._fresh(kind)
            if kind in VECTORS:
                self._aliases[alias] = self._parts(argument)
            else:
                value = self._whole(argument)
                self._out.append(ast.Assign([_target(alias)], value))
        body = copy.deepcopy(method.definition.body[bool(ast.get_docstring(method.definition)) :])
        nodes = [node for statement in body for node in ast.walk(statement)]
        names = [node for node in nodes if isinstance(node, ast.Name)]
        renamed |= {n.id: prefix + n.id for n in names if isinstance(n.ctx, ast.Store)}
        for variable in names:
            variable.id = renamed.get(variable.id) or self._supply(_global(variable.id))
        result = self._fresh(method.result)
        body = _assigning(body, result)
        for statement in body:
            for node in ast.walk(statement):
                ast.copy_location(node, at)
        # With only one return, the result needs no variables of its own.
        last = body.pop().value if isinstance(body[-1], ast.Assign) else None  # type: ignore[attr-defined]
        self._out += self.block(body)
        if last and method.result in VECTORS:
            self._aliases[result] = self._parts(last)
        elif last:
            value = self._whole(last)
            self._out.append(ast.Assign([_target(result)], value))
        return _load(result)

    def _built(self, node: Any) -> Any:
        """`node` with a whole vector in the place of each variable that is kept in parts."""
        if isinstance(node, ast.Name) and (parts := self._own_parts(node)):
            return self._joined(self.facts.vector(node), parts)
        for key, value in ast.iter_fields(node):
            if isinstance(value, ast.AST):
                setattr(node, key, self._built(value))
            elif isinstance(value, list):
                value[:] = [self._built(v) if isinstance(v, ast.AST) else v for v in value]
        return node

    def _joined(self, cls: Any, parts: list[str]) -> ast.expr:
        new, named = (_load(self._supply(each)) for each in (NEW, cls))
        return ast.Call(new, [named, _tuple(parts)], [])

    def _float(self, source: ast.expr, name: str) -> str:
        if self.facts.kind(source) is Scalar.FLOAT:
            return name
        return self._kept(ast.Call(_load(self._supply(float)), [_load(name)], []))

    def _kept(self, value: ast.expr) -> str:
        """A variable that has the value from now on. Those that were added never change."""
        if isinstance(value, ast.Name) and value.id[0].isdigit():
            return value.id
        self._out.append(ast.Assign([_target(name := self._fresh())], value))
        return name

    def _fresh(self, kind: Any = None) -> str:
        self.facts.locals[name := str(next(self._numbers))] = kind
        return name

    def _supply(self, value: Any) -> str:
        self.facts.supplied[name := f"<{value.__name__}>"] = value
        return name

    def _collected(self, run: Callable[[], Any]) -> tuple[list[ast.stmt], Any]:
        """The statements that `run` adds, and its result."""
        outer, self._out = self._out, []
        result = run()
        added, self._out = self._out, outer
        return added, result


def joining(name: str, cls: type, parts: list[str], at: ast.stmt) -> ast.stmt:
    """The statement that makes a vector of these variables."""
    made = ast.Call(_load("<__new__>"), [_load(f"<{cls.__name__}>"), _tuple(parts)], [])
    return ast.copy_location(ast.Assign([_target(name)], made), at)


def _global(name: str) -> object:
    return getattr(vectors, name, None) or getattr(builtins, name)


def _assigning(body: list[ast.stmt], result: str) -> list[ast.stmt]:
    """A method's statements with assignments for its returns, each of which ends a block."""
    for place, statement in enumerate(body):
        if isinstance(statement, ast.Return) and statement.value:
            return [*body[:place], ast.Assign([_target(result)], statement.value)]
        if isinstance(statement, ast.If):
            then, rest = (_assigning(each, result) for each in (statement.body, body[place + 1 :]))
            return [*body[:place], ast.If(statement.test, then, rest)]
    return body


def _has_stars(call: ast.Call) -> bool:
    return any(isinstance(a, ast.Starred) for a in call.args) or any(
        not k.arg for k in call.keywords
    )


def _load(name: str) -> ast.Name:
    return ast.Name(name, ast.Load())


def _target(name: str) -> ast.Name:
    return ast.Name(name, ast.Store())


def _tuple(parts: list[str]) -> ast.expr:
    return ast.Tuple([_load(part) for part in parts], ast.Load())
