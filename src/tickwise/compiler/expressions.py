"""Type-checks expressions and conditions, and turns them into terms."""

import ast
import math
from collections.abc import Callable, Iterable
from dataclasses import replace
from itertools import pairwise
from typing import Any, Literal, TypeVar

from tickwise.catalog.specs import Logic
from tickwise.compiler import arithmetic, config, values
from tickwise.compiler.library import missing_decorator
from tickwise.compiler.problems import AlreadyReportedError, Names, Site
from tickwise.compiler.scope import Operand, Scope
from tickwise.compiler.syntax import MAX_DEPTH, Snippet, shorten, too_deep
from tickwise.compiler.terms import (
    AllOf,
    AnyOf,
    Ask,
    Builtin,
    Choice,
    Clock,
    Constant,
    Expression,
    Read,
    Unary,
)
from tickwise.compiler.typed import AN_INDEX, Typed, convert, lost_number, widen
from tickwise.data.fields import BOOL, FLOAT, INT, FieldType

_T = TypeVar("_T")
_R = TypeVar("_R")

# The middle of `a < b < c` is worked out twice, so each chain inside one doubles the code.
MAX_NESTED_CHAINS = 4

CLOCKS: dict[str, Literal["dt", "seconds", "progress"]] = {
    "dt": "dt", "seconds": "seconds", "progress": "progress",
}  # fmt: skip
_FUNCTIONS: dict[str, Literal["abs", "min", "max"]] = {"abs": "abs", "min": "min", "max": "max"}
_OF_PYTHON = frozenset({"int", "float", "bool", "len", "round", "sum", "random", *vars(math)})
_NO_BRACKETS = "that is a field: leave out the brackets"
_TRUTHS = {"true": True, "false": False, "TRUE": True, "FALSE": False}
_ALLOWED = "use fields, numbers, arithmetic and comparisons, or a @tw.condition"


def condition(
    written: object, site: Site, scope: Scope, *, active: bool = True, depth: int = 0
) -> Expression:
    """An expression, a list or an `all` or `any` tree, as a bool.

    Without `active`, its state has not been entered, and so has no `seconds` or `progress`.
    """
    if not isinstance(written, list | tuple | dict):
        checker = Checker(Snippet(written, site), scope, active=active, depth=depth)
        return checker.boolean(checker.snippet.expression())
    if depth >= MAX_DEPTH:
        raise too_deep(site)
    word, items = "all", written
    if isinstance(written, dict):
        word, items = next(iter(written.items()), ("", []))
        if len(written) != 1 or word not in ("all", "any") or not isinstance(items, list | tuple):
            hint = "write an expression, a list, {all: [...]} or {any: [...]}"
            raise site.failure("bad-syntax", "this mapping is not a condition", hint)
        site = site.at(word)
    parts = each(
        lambda item: condition(item[1], site.at(item[0]), scope, active=active, depth=depth + 1),
        enumerate(items),
    )
    return joined(AllOf if word == "all" else AnyOf, parts)


def score(written: object, site: Site, scope: Scope) -> Expression:
    """How much a state that is not yet active wants to be, as a float."""
    checker = Checker(Snippet(written, site), scope, active=False)
    node = checker.snippet.expression()
    return convert(checker.check(node), FLOAT, "a score", checker.snippet.at(node), "bad-type")


def joined(kind: type[AllOf] | type[AnyOf], parts: list[Expression]) -> Expression:
    """`parts` as one condition. A single part stands for itself."""
    if len(parts) == 1:
        return parts[0]
    texts = (
        f"({part.text})" if isinstance(part, AllOf | AnyOf | Choice) else part.text
        for part in parts
    )
    word, empty = (" and ", "true") if kind is AllOf else (" or ", "false")
    return kind(tuple(parts), text=word.join(texts) or empty)


def each(check: Callable[[_T], _R], items: Iterable[_T]) -> list[_R]:
    """Check every item, so that one mistake does not hide the next."""
    results, failed = [], False
    for item in items:
        try:
            results.append(check(item))
        except AlreadyReportedError:
            failed = True
    if failed:
        raise AlreadyReportedError
    return results


class Checker:
    """Checks the nodes of one snippet. Syntax that has no method here is refused."""

    def __init__(self, snippet: Snippet, scope: Scope, *, active: bool = True, depth: int = 0):
        self.snippet = snippet
        self.scope = scope
        self._active = active
        self._depth = depth
        self._chains = 0

    def check(self, node: ast.expr) -> Typed:
        if self._depth >= MAX_DEPTH:
            raise too_deep(self.snippet.site)
        self._depth += 1
        try:
            return self._dispatch(node)
        finally:
            self._depth -= 1

    def boolean(self, node: ast.expr) -> Expression:
        value = self.check(node)
        if lost_number(value.term):
            message = f"{value.term.text} returns a number, and any but 0 counts as true"
            hint = "compare the number inside the condition, and return a bool"
            self.snippet.at(node).warn("number-condition", message, hint)
        if value.type.is_bool:
            return value.term
        return convert(value, BOOL, "a condition", self.snippet.at(node), "bad-type")

    def index(self, node: ast.expr, array: FieldType) -> Expression:
        """The position in an array that `node` gives. A negative constant counts from the end."""
        site = self.snippet.at(node)
        term = convert(self.check(node), INT, AN_INDEX, site, "bad-type")
        if not isinstance(term, Constant):
            return term
        length = array.length or 0
        if not -length <= term.value < length:
            message = f"there is no element {term.text} in {array}"
            raise site.failure("bad-index", message, f"count from 0 to {length - 1}")
        return Constant(term.value % length, text=term.text)

    def _dispatch(self, node: ast.expr) -> Typed:
        text = self.snippet.text(node)
        match node:
            case ast.Name():
                return self._name(node)
            case ast.Constant(value=bool() | int() | float() as value):
                return self._number(value, node)
            case ast.UnaryOp(ast.USub(), ast.Constant(value=int() | float() as value)) if (
                not isinstance(value, bool)
            ):
                return self._number(-value, node)
            case ast.Compare():
                return self._comparison(node)
            case ast.BoolOp():
                kind = AllOf if isinstance(node.op, ast.And) else AnyOf
                return Typed(kind(tuple(each(self.boolean, node.values)), text=text), BOOL)
            case ast.UnaryOp(ast.Not()):
                return Typed(Unary("not", self.boolean(node.operand), text=text), BOOL)
            case ast.UnaryOp(ast.USub() | ast.UAdd()):
                operand = arithmetic.number(self.check(node.operand), self.snippet.at(node))
                negative = Typed(Unary("-", operand.term, text=text), operand.type)
                return negative if isinstance(node.op, ast.USub) else operand
            case ast.BinOp():
                left, right = each(self.check, (node.left, node.right))
                site, in_chain = self.snippet.at(node), self.snippet.is_between_comparisons(node)
                return arithmetic.calculate(node.op, left, right, text, site, in_chain)
            case ast.IfExp():
                return self._choice(node)
            case ast.Call(func=ast.Name() as function):
                return self._call(node, function)
            case ast.Attribute(value=ast.Name() as owner):
                return self._member(node, owner)
            case ast.Subscript(value=ast.Name() as array):
                return self._element(node, array)
        message = f'"{shorten(text)}" is not allowed in an expression'
        is_inverted = isinstance(node, ast.UnaryOp) and self.check(node.operand).type.is_bool
        hint = 'write "not"' if is_inverted else _ALLOWED
        raise self.snippet.at(node).failure("unsupported-syntax", message, hint)

    def _number(self, value: float, node: ast.expr) -> Typed:
        kind = BOOL if isinstance(value, bool) else INT if isinstance(value, int) else FLOAT
        text = self.snippet.text(node)
        if not (math.isfinite(value) if kind is FLOAT else -(2**63) <= value < 2**63):
            message = f"{shorten(text)} does not fit in a 64-bit {kind}"
            raise self.snippet.at(node).failure("bad-number", message, "use a smaller number")
        return Typed(Constant(value, text=text), kind)

    def _name(self, node: ast.Name) -> Typed:
        name, site = self.snippet.name(node), self.snippet.at(node)
        if name in _TRUTHS:
            return Typed(Constant(_TRUTHS[name], text=name), BOOL)
        if name in CLOCKS:
            if name != "dt" and not self._active:
                message = f'"{name}" has no value here: the state is not active yet'
                raise site.failure("no-clock", message, "test it in a transition instead")
            if name in self.scope.namespace.library.blocks_with_field:
                message = f'"{name}" is the clock here, and not the field of that name'
                site.warn("shadowed-field", message, "rename the field in its class")
            return Typed(Clock(CLOCKS[name], text=name), FLOAT)
        found = self.scope.operand(name, site)
        if found is None:
            if logic := self.scope.namespace.library.get("condition", name):
                return self._ask(logic, [], node)
            raise self._unknown(name, site)
        if isinstance(found.term, tuple) or found.type.length is not None:
            message = f'"{name}" is an array, {found.type}'
            raise site.failure("bad-type", message, f"take one element, as in {name}[0]")
        term = found.term if found.term.text == name else replace(found.term, text=name)
        return Typed(term, widen(found.type))

    def _unknown(self, name: str, site: Site) -> AlreadyReportedError:
        namespace = self.scope.namespace
        conditions = namespace.library.conditions
        hint = site.suggest(name, Names(self.scope.arguments, namespace.names, conditions, CLOCKS))
        if name.isupper() and not hint.startswith("did you"):
            hint = "an asset cannot see Python's constants: declare it under parameters"
        for title, enums in namespace.library.enums.items():
            if any(name in enum.__members__ for enum in enums):
                hint = f'did you mean "{title}.{name}"?'
        if name in namespace.library.catalog.unmarked:
            hint = missing_decorator("condition", name)
        if namespace.event(name):
            hint = 'an event goes in "on", or feeds a field through "events"'
        return namespace.missing(site, "unknown-name", "field or signal", name, hint)

    def _element(self, node: ast.Subscript, array: ast.Name) -> Typed:
        name, site = self.snippet.name(array), self.snippet.at(array)
        found: Operand | None = self.scope.operand(name, site)
        if found is None:
            raise self._unknown(name, site)
        if found.type.length is None:
            raise site.failure("bad-type", f'"{name}" is {found.type}, not an array')
        index, text = self.index(node.slice, found.type), self.snippet.text(node)
        if isinstance(found.term, Read):
            return Typed(Read(found.term.name, index, text=text), widen(found.type))
        if not (isinstance(found.term, tuple) and isinstance(index, Constant)):
            message = f'"{name}" is a constant array here, and needs a constant index'
            raise site.failure("bad-index", message, "bind it to a field with $name")
        return Typed(replace(found.term[int(index.value)], text=text), widen(found.type))

    def _member(self, node: ast.Attribute, owner: ast.Name) -> Typed:
        namespace, site = self.scope.namespace, self.snippet.at(node)
        name, attribute = self.snippet.name(owner), self.snippet.name(node)
        if name in namespace.library.operations:
            message = f"{name} is an operation, which a layer writes and only an operator reads"
            raise site.failure("write-only", message, "keep the value in a context field too")
        if name not in namespace.library.enums:
            if found := self.scope.operand(name, site):
                hint = f"take an element, as in {name}[0]" if found.type.length else ""
                message = f'"{name}" is {found.type}, with no attributes'
                raise site.failure("unknown-name", message, hint)
            hint = namespace.library.missing_class(name, "IntEnum", namespace.library.enums, site)
            if name in namespace.library.events:
                hint = 'feed an intent with this field through "events", and name that intent'
            elif attribute in namespace.names:
                hint = f'a field needs no prefix: write "{attribute}"'
            raise namespace.missing(site, "unknown-name", "enum", name, hint)
        kind = namespace.library.enum_type(name, site)
        assert kind.enum
        value = int(values.member(kind.enum, attribute, site, "unknown-name"))
        return Typed(Constant(value, text=self.snippet.text(node)), widen(kind))

    def _comparison(self, node: ast.Compare) -> Typed:
        nodes = [node.left, *node.comparators]
        site, is_chain = self.snippet.at(node), len(nodes) > 2
        if self._chains + is_chain > MAX_NESTED_CHAINS:
            message = f"chains of comparisons are nested more than {MAX_NESTED_CHAINS} deep"
            raise site.failure("too-complex", message, "move it into a @tw.condition")
        if any(isinstance(operator, ast.In | ast.NotIn) for operator in node.ops):
            hint = 'compare with each value, and join the tests with "or" or "and"'
            raise site.failure("unsupported-syntax", 'expressions have no "in"', hint)
        self._chains += is_chain
        try:
            operands = pairwise(zip(nodes, each(self.check, nodes), strict=True))
        finally:
            self._chains -= is_chain
        parts = tuple(
            arithmetic.compare(operator, left, right, self.snippet.text_between(first, last), site)
            for operator, ((first, left), (last, right)) in zip(node.ops, operands, strict=True)
        )
        whole = AllOf(parts) if is_chain else parts[0]
        return Typed(replace(whole, text=self.snippet.text(node)), BOOL)

    def _choice(self, node: ast.IfExp) -> Typed:
        then, test, otherwise = each(self.check, (node.body, node.test, node.orelse))
        decides = convert(test, BOOL, "a condition", self.snippet.at(node.test), "bad-type")
        terms, kind = arithmetic.unify([then, otherwise], self.snippet.at(node))
        return Typed(Choice(decides, terms[0], terms[1], text=self.snippet.text(node)), kind)

    def _call(self, node: ast.Call, function: ast.Name) -> Typed:
        name = self.snippet.name(function)
        if name in _FUNCTIONS:
            return self._builtin(node, _FUNCTIONS[name])
        library = self.scope.namespace.library
        site = self.snippet.at(function)
        if not (library.get("condition", name) or name in library.catalog.broken):
            if name in self.scope.namespace.names:
                raise site.failure("unknown-logic", f'no condition "{name}"', _NO_BRACKETS)
            if name in _OF_PYTHON and name not in library.catalog.unmarked:
                hint = "expressions have abs, min and max: do the rest in logic"
                raise site.failure("unknown-logic", f'no function "{name}"', hint)
        logic = library.find("condition", name, site, also=_FUNCTIONS)
        if node.args:
            example = logic.config[0].name if logic.config else "name"
            message = f"{name} takes its config by keyword"
            raise self.snippet.at(node.args[0]).failure("bad-config", message, f"write {example}=")
        return self._ask(logic, node.keywords, node)

    def _builtin(self, node: ast.Call, name: Literal["abs", "min", "max"]) -> Typed:
        site, count = self.snippet.at(node), len(node.args)
        if node.keywords or (count != 1 if name == "abs" else count < 2):
            wanted = "one number" if name == "abs" else "two or more numbers"
            raise site.failure("bad-type", f"{name} takes {wanted}")
        numbers = [arithmetic.number(value, site) for value in each(self.check, node.args)]
        terms, kind = arithmetic.unify(numbers, site)
        return Typed(Builtin(name, tuple(terms), text=self.snippet.text(node)), kind)

    def _ask(self, logic: Logic, keywords: list[ast.keyword], node: ast.expr) -> Typed:
        site = self.snippet.at(node)
        self.scope.namespace.take(logic, site)
        given = dict(each(self._keyword, self.keywords(keywords).items()))
        use = config.bind(logic, given, site, self.scope)
        return Typed(Ask(use, text=self.snippet.text(node)), BOOL)

    def keywords(self, keywords: list[ast.keyword]) -> dict[str, ast.keyword]:
        """The keywords of a call by name."""
        named: dict[str, ast.keyword] = {}
        for keyword in keywords:
            name = self.snippet.name(keyword)
            if keyword.arg is None or name in named:
                site = self.snippet.at(keyword)
                raise site.failure("bad-syntax", "each keyword is written out, and only once")
            named[name] = keyword
        return named

    def _keyword(self, entry: tuple[str, ast.keyword]) -> tuple[str, config.Given]:
        name, keyword = entry
        sites = self.snippet.at(keyword.value), self.snippet.at(keyword)
        if isinstance(keyword.value, ast.Tuple | ast.List):
            return name, config.Given(each(self._fixed, keyword.value.elts), *sites)
        return name, config.Given(self._fixed(keyword.value), *sites)

    def _fixed(self, node: ast.expr) -> Any:
        """A keyword's value, which is text or a constant."""
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return "$" + node.value if node.value.startswith("$") else node.value
        value = self.check(node)
        if not isinstance(value.term, Constant):
            message = f"a condition's config is constant, and {value.term.text} is not"
            hint = "give a number, or let the condition take the block that has the field"
            raise self.snippet.at(node).failure("bad-config", message, hint)
        return value
