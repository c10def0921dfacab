"""Parses plain ECMAScript expressions, by precedence. Nothing in them is ever evaluated."""

import math
import re
from dataclasses import dataclass
from typing import TypeAlias

from tickwise.compiler.syntax import MAX_DEPTH, MAX_LENGTH


class ExpressionError(Exception):
    """An expression cannot be carried over. The message says why."""


@dataclass(frozen=True)
class Literal:
    value: bool | int | float | str


@dataclass(frozen=True)
class Name:
    """`hp`, or `Math.PI` with its dots."""

    name: str


@dataclass(frozen=True)
class Call:
    name: str
    arguments: tuple["Node", ...]


@dataclass(frozen=True)
class Operation:
    """A prefix operator has one operand, `?` has three, and the others have two."""

    operator: str
    operands: tuple["Node", ...]


Node: TypeAlias = Literal | Name | Call | Operation

_TOKEN = re.compile(
    r"""(?P<skip>\s+|//[^\n]*|/\*.*?\*/)
    |(?P<number>0[xXbBoO]\w+|(?:[0-9][0-9_]*\.?[0-9_]*|\.[0-9][0-9_]*)(?:[eE][-+]?[0-9]+)?)
    |(?P<name>(?:[^\W\d]|\$)[\w$]*)
    |(?P<text>"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*')
    |(?P<sign>[=!]==?|[<>]=|&&|\|\||\*\*|\+\+|--|<<|>>|\?\?|=>|.)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPE = re.compile(r"\\(?:x([0-9a-fA-F]{2})|u([0-9a-fA-F]{4})|u\{([0-9a-fA-F]{1,5})\}|(.))", re.S)
_ESCAPED = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f", "v": "\v", "0": "\0", "\n": ""}
_LEVELS = ("?", "||", "&&", "== != === !==", "< <= > >=", "+ -", "* / %", "**")
_PRECEDENCE = {sign: level for level, signs in enumerate(_LEVELS) for sign in signs.split()}
_PREFIX = len(_LEVELS)
_UNSUPPORTED = {"{": "an object", "[": "an array", "`": "a template", "=>": "a function"}
_UNSUPPORTED |= dict.fromkeys(("=", "++", "--"), "an assignment inside an expression")
_WORDS = ("function", "new", "typeof", "void", "delete", "this", "null", "undefined", "NaN")
_UNSUPPORTED |= {word: f'"{word}"' for word in (*_WORDS, "Infinity")}
_TOO_DEEP = f"it is nested more than {MAX_DEPTH} deep"


def parse(source: str) -> Node:
    """Raises ExpressionError."""
    if len(source) > MAX_LENGTH:
        raise ExpressionError(f"it is longer than {MAX_LENGTH:,} characters")
    tree = _Parser(source).whole()
    level = [tree]
    for _ in range(MAX_DEPTH):
        level = [child for node in level for child in children(node)]
    if level:
        raise ExpressionError(_TOO_DEEP)
    return tree


def children(node: Node) -> tuple[Node, ...]:
    if isinstance(node, Call):
        return node.arguments
    return node.operands if isinstance(node, Operation) else ()


def names_in(node: Node) -> set[str]:
    return {node.name} if isinstance(node, Name) else set().union(*map(names_in, children(node)))


class _Parser:
    def __init__(self, source: str) -> None:
        found = ((each.lastgroup or "", each[0]) for each in _TOKEN.finditer(source))
        # In reverse, so that the next is the last.
        self._tokens = [*(token for token in found if token[0] != "skip"), ("end", "")][::-1]

    def whole(self) -> Node:
        tree = self._expression(0, 0)
        self._accept(";")
        self._expect("")
        return tree

    def _expression(self, least: int, depth: int) -> Node:
        if depth > MAX_DEPTH:
            raise ExpressionError(_TOO_DEEP)
        left = self._operand(depth + 1)
        while (level := _PRECEDENCE.get(sign := self._tokens[-1][1], -1)) >= least:
            self._tokens.pop()
            if sign == "?":
                then = self._expression(0, depth + 1)
                self._expect(":")
                left = Operation(sign, (left, then, self._expression(0, depth + 1)))
            else:
                right = self._expression(level + (sign != "**"), depth + 1)
                left = Operation(sign, (left, right))
        return left

    def _operand(self, depth: int) -> Node:
        kind, text = self._tokens[-1]
        if text in ("!", "-", "+"):
            self._tokens.pop()
            operand = self._expression(_PREFIX, depth)
            if self._tokens[-1][1] == "**":
                raise ExpressionError(f'"{text}" before "**" needs parentheses')
            if text == "-" and isinstance(operand, Literal):  # noqa: SIM102
                if not isinstance(operand.value, bool | str):
                    return Literal(-operand.value)
            return Operation(text, (operand,))
        if self._accept("("):
            inner = self._expression(0, depth)
            self._expect(")")
            return inner
        if kind in ("sign", "end") or text in _UNSUPPORTED:
            raise self._unexpected()
        self._tokens.pop()
        if kind != "name":
            return Literal(_number(text) if kind == "number" else _text(text))
        return Literal(text == "true") if text in ("true", "false") else self._named(text, depth)

    def _named(self, name: str, depth: int) -> Node:
        while self._accept("."):
            if self._tokens[-1][0] != "name":
                raise self._unexpected()
            name += "." + self._tokens.pop()[1]
        if not self._accept("("):
            return Name(name)
        arguments = []
        while not self._accept(")"):
            arguments.append(self._expression(0, depth))
            if self._tokens[-1][1] != ")":
                self._expect(",")
        return Call(name, tuple(arguments))

    def _accept(self, text: str) -> bool:
        return self._tokens[-1][1] == text and bool(self._tokens.pop())

    def _expect(self, text: str) -> None:
        if not self._accept(text):
            raise self._unexpected()

    def _unexpected(self) -> ExpressionError:
        text = self._tokens[-1][1]
        if text in _UNSUPPORTED:
            return ExpressionError(f"{_UNSUPPORTED[text]} has no counterpart in a chart")
        return ExpressionError(f'"{text}" cannot stand there' if text else "it is unfinished")


def _number(text: str) -> int | float:
    """A whole number is an int as far as ECMAScript holds it exactly."""
    try:
        is_whole = text[:2].lower() in ("0x", "0b", "0o") or not {*text} & {*".eE"}
        value = int(text, 0) if is_whole else float(text)
        if math.isfinite(value):
            return value if value <= 2**53 else float(value)
    except (ValueError, OverflowError):
        pass
    raise ExpressionError(f"{text} is not a finite number in a form that strict mode allows")


def _text(quoted: str) -> str:
    def unescaped(found: re.Match[str]) -> str:
        if (other := found[4]) is None:
            return chr(int(found[1] or found[2] or found[3], 16))
        if other in "xu123456789":
            raise ExpressionError(f"the escape \\{other} is malformed")
        return _ESCAPED.get(other, other)

    try:
        return (
            _ESCAPE.sub(unescaped, quoted[1:-1]).encode("utf-16", "surrogatepass").decode("utf-16")
        )
    except UnicodeError:
        raise ExpressionError("its text has half of a surrogate pair") from None
