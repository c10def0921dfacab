"""Reads `when`: an expression as in a graph, made of tests of parameters with `and` and `or`.

Imported parameters have names such as `Is Grounded`, which go between backticks.
"""

import ast
import operator
import re
from collections.abc import Callable
from contextlib import suppress
from itertools import chain, product
from math import prod

from tickwise.animation.layers import Test
from tickwise.animation.protocol import ParameterKind
from tickwise.animation.reading.values import Reader
from tickwise.asset.nodes import Node
from tickwise.compiler.problems import AlreadyReportedError
from tickwise.compiler.syntax import Parser, shorten

MAX_ALTERNATIVES = 256
_COMPARISONS: dict[type, Callable[[float, float], bool]] = {
    ast.Eq: operator.eq, ast.NotEq: operator.ne, ast.Lt: operator.lt,
    ast.LtE: operator.le, ast.Gt: operator.gt, ast.GtE: operator.ge,
}  # fmt: skip
_WORDS = ("and", "or", "not")
_PLAIN_NAME = r"[^\W\d]\w*"
_TOKEN = re.compile(
    r"(?P<digits>(?:\d+|\.)[eE][-+]?\d+|\d+)|(?P<space>\s|(?<=\d)\.(?=and|or))"
    rf"|`(?P<quoted>(?:[^`]|``)+)`|{_PLAIN_NAME}"
)
# One of the words where a test begins, with nothing but a comparison or the test's end after it.
_WORD_AS_NAME = re.compile(
    r"(?P<before>(?:\A|\b(?:and|or)\b)[\s(]*(?:not\b[\s(]*)?)(?P<name>and|or|not)\b"
    r"(?=\s*(?:[<>=!)]|(?:and|or)\b|\Z))"
)
_FORMS = "write tests such as speed > 0.5, grounded or not grounded, joined by and, or"

Alternatives = tuple[tuple[Test, ...], ...]


def spell(name: str) -> str:
    """A parameter's name as a condition writes it."""
    if re.fullmatch(_PLAIN_NAME, name) and name not in _WORDS:
        return name
    return "`" + name.replace("`", "``") + "`"


def read_condition(reader: Reader, nodes: list[Node]) -> tuple[Alternatives, str]:
    """The alternatives under which all of `nodes` hold, and their text."""
    alternatives: Alternatives = ((),)
    texts = []
    for node in nodes:
        if (text := reader.text(node, ("when",), "a condition")) is not None:
            with suppress(AlreadyReportedError):
                condition = _Condition(reader, node, text.strip())
                found = condition.alternatives(condition.expression())
                alternatives = condition.join(ast.And(), [alternatives, found])
                texts.append(f"({text})" if len(found) > 1 and len(nodes) > 1 else text)
    return alternatives, " and ".join(texts)


def _stand_in(token: re.Match[str]) -> str:
    """Python's parser would refuse some names and numbers, such as `in` and 007."""
    if token[0] in _WORDS:
        return token[0]
    if token["quoted"]:
        return f"({'_' * len(token['quoted'])})"
    return ("1" if token["digits"] else " " if token["space"] else "_") * len(token[0])


class _Condition(Parser):
    def __init__(self, reader: Reader, node: Node, text: str) -> None:
        self.reader = reader
        self.node = node
        super().__init__(text, _WORD_AS_NAME.sub(self._as_name, _TOKEN.sub(_stand_in, text)))

    def failure(self, code: str, message: str, hint: str, *span: int) -> AlreadyReportedError:
        mark = self.node.mark
        if span:
            mark = mark._replace(column=mark.column + span[0], length=span[1] - span[0])
        if code in ("bad-syntax", "too-complex"):
            code, hint = "animator-bad-condition", hint if span else _FORMS
        self.reader.source.error(code, message, mark, hint)
        return AlreadyReportedError()

    def alternatives(self, node: ast.expr) -> Alternatives:
        if isinstance(node, ast.BoolOp):
            return self.join(node.op, [self.alternatives(each) for each in node.values])
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return (self._test(node.operand, is_negated=True),)
        return (self._test(node, is_negated=False),)

    def join(self, how: ast.boolop, parts: list[Alternatives]) -> Alternatives:
        is_and = isinstance(how, ast.And)
        if (prod if is_and else sum)(map(len, parts)) > MAX_ALTERNATIVES:
            message = f"the condition has more than {MAX_ALTERNATIVES} alternatives"
            raise self.failure("too-large", message, "split it among several transitions")
        return tuple(tuple(chain(*t)) for t in product(*parts)) if is_and else tuple(chain(*parts))

    def _as_name(self, found: re.Match[str]) -> str:
        """A parameter may be called `and`, `or` or `not`."""
        is_parameter = found["name"] in self.reader.indices
        return found["before"] + "_" * len(found["name"]) if is_parameter else found[0]

    def _test(self, node: ast.expr, is_negated: bool) -> tuple[Test, ...]:
        """With a mistake in it, no test: so the rest of the condition is still checked."""
        operand: float | None = None
        match node:
            case ast.Name():
                subject, compare = node, _COMPARISONS[ast.Eq]
            case ast.Compare(ast.Name() as subject, [sign], [other]) if type(sign) in _COMPARISONS:
                compare, operand = _COMPARISONS[type(sign)], self._constant(other)
            case _:
                raise self._not_a_test(node)
        name = self.written[slice(*self.span(subject))].replace("``", "`")
        if name not in self.reader.indices:
            hint = self.reader.hints.suggest(name, self.reader.indices)
            self.failure(
                "animator-unknown-name", f'no parameter "{name}"', hint, *self.span(subject)
            )
            return ()
        index = self.reader.indices[name]
        kind = self.reader.parameters[index].kind
        is_trigger = kind is ParameterKind.TRIGGER
        if kind in (ParameterKind.FLOAT, ParameterKind.INT):
            if type(operand) is float and not is_negated:
                return (Test(index, compare, operand),)
            hint = f"compare it with a number: {spell(name)} > 0"
        elif operand is None and not (is_negated and is_trigger):
            return (Test(index, compare, not is_negated, is_trigger),)
        elif is_trigger:
            hint = f"write {spell(name)} alone"
        elif type(operand) is bool and not is_negated and compare in (operator.eq, operator.ne):
            return (Test(index, compare, operand),)
        else:
            hint = f"write {spell(name)} or not {spell(name)}"
        self.failure("animator-wrong-type", f'the {kind} "{name}" cannot be tested so', hint)
        return ()

    def _constant(self, node: ast.expr) -> float:
        text = self.text(node)
        if text in ("true", "True", "false", "False"):
            return text.lower() == "true"
        if isinstance(node.operand if isinstance(node, ast.UnaryOp) else node, ast.Constant):
            with suppress(ValueError):
                return float(text)
        raise self._not_a_test(node)

    def _not_a_test(self, node: ast.expr) -> AlreadyReportedError:
        message = f'cannot read the condition at "{shorten(self.text(node))}"'
        return self.failure("animator-bad-condition", message, _FORMS, *self.span(node))
