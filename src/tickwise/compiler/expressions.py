"""Type-checks expressions and conditions, and turns them into terms."""

import ast
import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import Any, Literal, TypeVar

from tickwise.catalog.specs import Logic
from tickwise.compiler import arithmetic, config, containers, records, values
from tickwise.compiler.functions import FUNCTIONS, RESERVED, Call
from tickwise.compiler.library import missing_decorator
from tickwise.compiler.others import field_of_actor
from tickwise.compiler.owners import class_member
from tickwise.compiler.problems import AlreadyReportedError, Names, Site
from tickwise.compiler.scope import Operand, Scope
from tickwise.compiler.state_functions import STATE_FUNCTIONS, state_call
from tickwise.compiler.syntax import MAX_DEPTH, MAX_LENGTH, Snippet, shorten, too_deep
from tickwise.compiler.terms import (
    AllOf,
    AnyOf,
    Ask,
    AskNumber,
    Binary,
    Build,
    Choice,
    Clock,
    Constant,
    Expression,
    Unary,
)
from tickwise.compiler.typed import AN_INDEX, Typed, convert, widen
from tickwise.compiler.walk import descend, draws
from tickwise.data.diagnostics import counted
from tickwise.data.fields import BOOL, FLOAT, INT, Field, FieldType, GridType
from tickwise.data.packed import TEXT, VEC2, VEC3, ListType, RecordType

_T = TypeVar("_T")
_R = TypeVar("_R")

# The middle of `a < b < c` is worked out twice, so each chain inside one doubles the code.
MAX_NESTED_CHAINS = 4

CLOCKS: dict[str, Literal["dt", "seconds", "progress"]] = {
    "dt": "dt", "seconds": "seconds", "progress": "progress",
}  # fmt: skip
_FUNCTION_NAMES = (*FUNCTIONS, "len")
_VECTORS = {"Vec2": VEC2, "Vec3": VEC3}
_OF_PYTHON = frozenset({"bool", "sum", *vars(math)})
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
        """The value of a node that may not be a whole array."""
        term, kind = self.operand(node)
        if isinstance(term, tuple) or kind.length is not None:
            text = self.snippet.text(node)
            message, hint = f'"{text}" is an array, {kind}', f"take one element, as in {text}[0]"
            raise self.snippet.at(node).failure("bad-type", message, hint)
        return Typed(term, widen(kind))

    def operand(self, node: ast.expr) -> Operand:
        if self._depth >= MAX_DEPTH:
            raise too_deep(self.snippet.site)
        self._depth += 1
        try:
            return Operand(*self._dispatch(node))
        finally:
            self._depth -= 1

    def require_steady(self, node: ast.expr, term: Expression) -> None:
        """For a part that is worked out more than once."""
        if draws(term):
            message = f"{self.snippet.text(node)} would be drawn more than once here"
            hint = "store it in a context field first, or write chance(p)"
            raise self.snippet.at(node).failure("unsupported-syntax", message, hint)

    def boolean(self, node: ast.expr) -> Expression:
        value = self.check(node)
        if isinstance(value.term, AskNumber):
            message = f"{value.term.text} returns a number, and any but 0 counts as true"
            hint = f"compare it, as in {value.term.text} > 0"
            self.snippet.at(node).warn("number-condition", message, hint)
        if value.type.is_bool:
            return value.term
        return convert(value, BOOL, "a condition", self.snippet.at(node), "bad-type")

    def index(self, node: ast.expr) -> Expression:
        return convert(self.check(node), INT, AN_INDEX, self.snippet.at(node), "bad-type")

    def value_for(self, node: ast.expr, wanted: FieldType, what: str) -> Expression:
        """The value of `node` as it is stored in `what`. Brackets give a record or a list."""
        site, text = self.snippet.at(node), self.snippet.text(node)
        if isinstance(node, ast.Tuple | ast.List) and isinstance(wanted, RecordType):
            return self._record(wanted, node).term
        if isinstance(node, ast.Tuple | ast.List) and isinstance(wanted, ListType):
            if len(node.elts) > wanted.capacity:
                message = f"{what} holds up to {wanted.capacity:,} items, not {len(node.elts):,}"
                raise site.failure("bad-type", message, 'raise its "up_to"')
            item = partial(self.value_for, wanted=wanted.item, what=f"an item of {what}")
            return Build(tuple(each(item, node.elts)), wanted, text=text)
        return convert(self.check(node), wanted, what, site, "bad-type")

    def arguments(self, owner: str, fields: Sequence[Field], node: ast.expr) -> list[Expression]:
        """A value for each field of a record or an event. Brackets must give them all."""
        site, names = self.snippet.at(node), [field.name for field in fields]
        is_bracket = isinstance(node, ast.Tuple | ast.List)
        listed: list[ast.expr] = getattr(node, "elts" if is_bracket else "args", [])
        named = self.keywords(getattr(node, "keywords", []))
        if len(listed) > len(fields) or (len(listed) < len(fields) and is_bracket):
            message = f"{owner} has {counted(len(fields), 'field')}, not {len(listed)}"
            raise site.failure("bad-type", message, f"write {owner}({', '.join(names)})")
        given = dict(zip(names, listed, strict=False))
        for name, keyword in named.items():
            at = self.snippet.at(keyword)
            if name not in names:
                raise at.failure(
                    "unknown-name", f'no field "{name}" in {owner}', at.suggest(name, names)
                )
            if name in given:
                raise at.failure("bad-syntax", f'"{name}" is given twice')
            given[name] = keyword.value

        def value(field: Field) -> Expression:
            if field.name in given:
                return self.value_for(given[field.name], field.type, f'"{field.name}"')
            default = Operand.constant(field.default, field.type).term
            return Build(default, field.type) if isinstance(default, tuple) else default

        return each(value, fields)

    def _dispatch(self, node: ast.expr) -> Typed | Operand:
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
            case ast.UnaryOp(ast.USub()):
                return arithmetic.negative(self.check(node.operand), text, self.snippet.at(node))
            case ast.UnaryOp(ast.UAdd()):
                return arithmetic.number(self.check(node.operand), self.snippet.at(node))
            case ast.BinOp():
                left, right = each(self.check, (node.left, node.right))
                site, in_chain = self.snippet.at(node), self.snippet.is_between_comparisons(node)
                return arithmetic.calculate(node.op, left, right, text, site, in_chain)
            case ast.IfExp():
                return self._choice(node)
            case ast.Call(func=ast.Name() as function):
                return self._call(node, function)
            case ast.Call(func=ast.Attribute(owner, name) as method) if name in records.METHODS[
                VEC2
            ] or not isinstance(owner, ast.Call):
                return self._method(node, method)
            case ast.Attribute():
                return self._member(node)
            case ast.Constant(value=str(value)):
                values.field_value(value, TEXT, "text", self.snippet.at(node), "bad-value")
                return Typed(Constant(value, text=text), TEXT)
            case ast.Tuple([_, _] | [_, _, _] as parts) | ast.List([_, _] | [_, _, _] as parts):
                return self._record(VEC2 if len(parts) == 2 else VEC3, node)
            case ast.Subscript():
                return self._element(node)
        message = f'"{shorten(text)}" is not allowed in an expression'
        is_inverted = isinstance(node, ast.UnaryOp) and self.check(node.operand).type.is_bool
        hint = 'write "not"' if is_inverted else _ALLOWED
        if text == "None":
            hint = "no field is ever None: for an ActorId that is nobody, write == 0"
        raise self.snippet.at(node).failure("unsupported-syntax", message, hint)

    def _number(self, value: float, node: ast.expr) -> Typed:
        kind = BOOL if isinstance(value, bool) else INT if isinstance(value, int) else FLOAT
        text = self.snippet.text(node)
        if not (math.isfinite(value) if kind is FLOAT else -(2**63) <= value < 2**63):
            message = f"{shorten(text)} does not fit in a 64-bit {kind}"
            raise self.snippet.at(node).failure("bad-number", message, "use a smaller number")
        return Typed(Constant(value, text=text), kind)

    def _name(self, node: ast.Name) -> Typed | Operand:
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
        if isinstance(found.term, tuple) or found.term.text == name:
            return found
        return Operand(replace(found.term, text=name), found.type)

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
        if namespace.states.find(name, self.scope.home):
            hint = f"that is a state: write in_state({name})"
        if namespace.event(name):
            hint = f'an event goes in "on", and its fields are read as {name}.field'
        return namespace.missing(site, "unknown-name", "field or signal", name, hint)

    def _record(self, kind: RecordType, node: ast.expr) -> Typed:
        members = self.arguments(kind.name, kind.members, node)
        return records.built(kind, members, self.snippet.text(node))

    def _element(self, node: ast.Subscript) -> Typed | Operand:
        found, name, text = self.operand(node.value), *map(self.snippet.text, (node.value, node))
        term, kind = found
        if isinstance(kind, RecordType) and kind.length is None and not isinstance(term, tuple):
            site = self.snippet.at(node.slice)
            place = containers.position(self.index(node.slice), len(kind.members), kind, site)
            if not isinstance(place, Constant):
                raise site.failure("bad-index", f'"{name}" is {kind}, and needs a constant index')
            return records.member(Typed(term, kind), kind.members[place.value].name, text, site)
        is_pair = isinstance(kind, GridType) and isinstance(node.slice, ast.Tuple)
        for index in getattr(node.slice, "elts", ()) if is_pair else [node.slice]:
            sites = [self.snippet.at(node.value), self.snippet.at(index)]
            found = containers.item(found, self.index(index), name, text, sites)
        return found

    def _length(self, node: ast.Call) -> Typed:
        if node.keywords or len(node.args) != 1:
            raise self.snippet.at(node).failure("bad-type", "len takes one array or list")
        (inner,) = node.args
        found = self.operand(inner)
        containers.item_type(found.type, self.snippet.text(inner), self.snippet.at(inner))
        return containers.length(found, self.snippet.text(node))

    def _member(self, node: ast.Attribute) -> Typed | Operand:
        attribute, text = self.snippet.name(node), self.snippet.text(node)
        owner, site = self.snippet.text(node.value), self.snippet.at(node)
        is_enum = owner in self.scope.namespace.library.enums
        if isinstance(node.value, ast.Name) and (is_enum or not self.scope.operand(owner, site)):
            return class_member(owner, attribute, text, site, self.scope)
        term, kind = self.operand(node.value)
        if isinstance(term, tuple) or kind.length is not None:
            message = f'"{owner}" is {kind}, with no attributes'
            raise site.failure("unknown-name", message, f"take an element, as in {owner}[0]")
        if kind.is_actor:
            return field_of_actor(term, attribute, text, site, self.scope)
        return records.member(Typed(term, kind), attribute, text, site)

    def _method(self, node: ast.Call, function: ast.Attribute) -> Typed:
        name, site = self.snippet.name(function), self.snippet.at(node)
        owner, *arguments = each(self.check, (function.value, *node.args))
        if node.keywords:
            raise site.failure("bad-type", f"{name} takes no keywords", "give them in order")
        return records.method(owner, Call(name, arguments, self.snippet.text(node), site))

    def _comparison(self, node: ast.Compare) -> Typed:
        has_in = any(isinstance(operator, ast.In | ast.NotIn) for operator in node.ops)
        site, repeats = self.snippet.at(node), has_in or len(node.ops) > 1
        if has_in and len(node.ops) > 1:
            hint = 'join the tests with "and"'
            raise site.failure("unsupported-syntax", '"in" cannot be part of a chain', hint)
        if self._chains + repeats > MAX_NESTED_CHAINS:
            message = f"chains of comparisons are nested more than {MAX_NESTED_CHAINS} deep"
            raise site.failure("too-complex", message, "move it into a @tw.condition")
        self._chains += repeats
        try:
            whole = self._membership(node) if has_in else self._chain(node)
        finally:
            self._chains -= repeats
        return Typed(replace(whole, text=self.snippet.text(node)), BOOL)

    def _chain(self, node: ast.Compare) -> Expression:
        nodes, site = [node.left, *node.comparators], self.snippet.at(node)
        operands = list(zip(nodes, each(self.check, nodes), strict=True))
        for middle, value in operands[1:-1]:
            self.require_steady(middle, value.term)
        pairs = zip(node.ops, pairwise(operands), strict=True)
        parts = tuple(
            arithmetic.compare(operator, left, right, self.snippet.text_between(first, last), site)
            for operator, ((first, left), (last, right)) in pairs
        )
        return AllOf(parts) if len(parts) > 1 else parts[0]

    def _membership(self, node: ast.Compare) -> Expression:
        """Values that are written out become one comparison each, which gates can then use."""
        site, within = self.snippet.at(node), node.comparators[0]
        wanted, is_in = self.check(node.left), isinstance(node.ops[0], ast.In)
        if isinstance(within, ast.Tuple | ast.List | ast.Set):
            options = each(self.check, within.elts)
        else:
            array, kind = self.operand(within)
            item = containers.item_type(kind, self.snippet.text(within), self.snippet.at(within))
            if item.length is not None:
                hint = f"look in one of its lines, as in {self.snippet.text(within)}[0]"
                raise site.failure("bad-type", '"in" cannot search two dimensions', hint)
            if not isinstance(array, tuple):
                arithmetic.unify([wanted, Typed(array, widen(item))], site)
                found = Binary("in", wanted.term, array, text=f"{wanted.term.text} in {array.text}")
                return found if is_in else Unary("not", found)
            options = [Typed(option, widen(item)) for option in array]
        self.require_steady(node.left, wanted.term)
        if len(options) * sum(1 for _ in descend(wanted.term)) > MAX_LENGTH:
            hint = "store what is looked for in a context field first"
            raise site.failure("too-complex", "this compares too much with too many values", hint)
        sign, symbol = (ast.Eq(), "==") if is_in else (ast.NotEq(), "!=")
        texts = (f"{wanted.term.text} {symbol} {option.term.text}" for option in options)
        parts = map(partial(arithmetic.compare, sign, wanted, site=site), options, texts)
        return (AnyOf if is_in else AllOf)(tuple(parts))

    def _choice(self, node: ast.IfExp) -> Typed:
        then, test, otherwise = each(self.check, (node.body, node.test, node.orelse))
        decides = convert(test, BOOL, "a condition", self.snippet.at(node.test), "bad-type")
        terms, kind = arithmetic.unify([then, otherwise], self.snippet.at(node))
        return Typed(Choice(decides, terms[0], terms[1], text=self.snippet.text(node)), kind)

    def _call(self, node: ast.Call, function: ast.Name) -> Typed:
        name, site = self.snippet.name(function), self.snippet.at(function)
        library = self.scope.namespace.library
        if name in RESERVED or not (
            library.get("condition", name) or name in library.catalog.broken
        ):
            if name in _FUNCTION_NAMES:
                return self._length(node) if name == "len" else self._builtin(node, name)
            if kind := _VECTORS.get(name) or (
                name in library.records and library.record_type(name, site)
            ):
                return self._record(kind, node)
            if name in STATE_FUNCTIONS:
                return state_call(name, node, self.snippet, self.scope, self._active)
            if name in self.scope.namespace.names:
                raise site.failure("unknown-logic", f'no condition "{name}"', _NO_BRACKETS)
            if name in _OF_PYTHON and name not in library.catalog.unmarked:
                hint = f"expressions have {', '.join(_FUNCTION_NAMES)}: do the rest in logic"
                raise site.failure("unknown-logic", f'no function "{name}"', hint)
        logic = library.find("condition", name, site, also=(*_FUNCTION_NAMES, *STATE_FUNCTIONS))
        self.require_keywords(logic, node)
        return self._ask(logic, node.keywords, node)

    def require_keywords(self, logic: Logic, call: ast.Call) -> None:
        if call.args:
            example = logic.config[0].name if logic.config else "name"
            message = f"{self.snippet.text(call.func)} takes its config by keyword"
            raise self.snippet.at(call.args[0]).failure("bad-config", message, f"write {example}=")

    def _builtin(self, node: ast.Call, name: str) -> Typed:
        function, site = FUNCTIONS[name], self.snippet.at(node)
        if node.keywords or len(node.args) not in function.counts:
            raise site.failure("bad-type", f"{name} takes {function.takes}")
        return function.rule(Call(name, each(self.check, node.args), self.snippet.text(node), site))

    def _ask(self, logic: Logic, keywords: list[ast.keyword], node: ast.expr) -> Typed:
        site = self.snippet.at(node)
        self.scope.namespace.take(logic, site)
        use = config.bind(logic, self.given(keywords), site, self.scope)
        text, number = self.snippet.text(node), logic.callbacks[0].gives_number
        term = AskNumber(use, number, text=text) if number else Ask(use, text=text)
        return Typed(term, number or BOOL)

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

    def given(self, keywords: list[ast.keyword], may_vary: bool = False) -> dict[str, config.Given]:
        """A call's config. With `may_vary`, a single value may be any expression."""

        def entry(named: tuple[str, ast.keyword]) -> tuple[str, config.Given]:
            name, keyword = named
            sites = self.snippet.at(keyword.value), self.snippet.at(keyword)
            if isinstance(keyword.value, ast.Tuple | ast.List):
                return name, config.Given(each(self._setting, keyword.value.elts), *sites)
            return name, config.Given(self._setting(keyword.value, may_vary), *sites)

        return dict(each(entry, self.keywords(keywords).items()))

    def _setting(self, node: ast.expr, may_vary: bool = False) -> Any:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            return "$" + node.value if node.value.startswith("$") else node.value
        value = self.check(node)
        if not (may_vary or isinstance(value.term, Constant)):
            message = f"a condition's config is constant, and {value.term.text} is not"
            hint = "give a number, or let the condition take the block that has the field"
            raise self.snippet.at(node).failure("bad-config", message, hint)
        return value
