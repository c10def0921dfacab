"""Reads `when`: tests of parameters, joined by `and` and `or`.

It is not Python's syntax, because imported parameters have names such as `Is Grounded`, which
go between backticks.
"""

import operator
import re

from tickwise.animation.layers import Test
from tickwise.animation.protocol import ParameterKind
from tickwise.animation.reading.values import Reader
from tickwise.asset.nodes import Node

MAX_ALTERNATIVES = 256
_COMPARISONS = {
    "==": operator.eq, "!=": operator.ne, "<": operator.lt,
    "<=": operator.le, ">": operator.gt, ">=": operator.ge,
}  # fmt: skip
_WORDS = ("and", "or", "not")
_PLAIN_NAME = r"[^\W\d]\w*"
_TEST = re.compile(
    rf"\s*(?P<negated>not\b\s*)?(?P<name>{_PLAIN_NAME}|`(?:[^`]|``)+`)\s*"
    r"(?:(?P<comparison>[=!]=|[<>]=?)\s*"
    r"(?P<operand>[-+]?(?:\d++\.?\d*|\.\d+)(?:[eE][-+]?\d+)?|[Tt]rue|[Ff]alse)\s*)?"
    r"(?:\b(?P<joint>and|or)\b|\Z)"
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
        text = reader.text(node, ("when",), "a condition")
        found = _parse(reader, node, text) if text is not None else None
        if found is None:
            continue
        if len(found) * len(alternatives) > MAX_ALTERNATIVES:
            message = f"the condition has more than {MAX_ALTERNATIVES} alternatives"
            reader.error("too-large", message, node, "split it among several transitions")
            continue
        alternatives = tuple(old + new for old in alternatives for new in found)
        texts.append(f"({text})" if len(found) > 1 and len(nodes) > 1 else f"{text}")
    return alternatives, " and ".join(texts)


def _parse(reader: Reader, node: Node, text: str) -> Alternatives | None:
    alternatives: list[list[Test]] = [[]]
    position = 0
    while match := _TEST.match(text, position):
        if test := _test(reader, node, match):
            alternatives[-1].append(test)
        if match["joint"] is None:
            return tuple(map(tuple, alternatives))
        if match["joint"] == "or":
            alternatives.append([])
        position = match.end()
    rest = text[position:].strip()[:40]
    message = f'cannot read the condition at "{rest}"' if rest else "the condition is unfinished"
    reader.error("animator-bad-condition", message, node, _FORMS)
    return None


def _test(reader: Reader, node: Node, match: re.Match[str]) -> Test | None:
    name = match["name"]
    if name.startswith("`"):
        name = name[1:-1].replace("``", "`")
    if name not in reader.indices:
        mark = node.mark._replace(
            column=node.mark.column + match.start("name"), length=len(match["name"])
        )
        hint = reader.hints.suggest(name, reader.indices)
        reader.source.error("animator-unknown-name", f'no parameter "{name}"', mark, hint)
        return None
    index = reader.indices[name]
    kind = reader.parameters[index].kind
    negated, comparison, operand = match["negated"], match["comparison"], match["operand"]
    is_truth = bool(operand) and operand.isalpha()
    if kind in (ParameterKind.FLOAT, ParameterKind.INT):
        if comparison and not negated and not is_truth:
            return Test(index, _COMPARISONS[comparison], float(operand))
        hint = f"compare it with a number: {spell(name)} > 0"
    elif not comparison and not (negated and kind is ParameterKind.TRIGGER):
        return Test(index, operator.eq, not negated, kind is ParameterKind.TRIGGER)
    elif kind is ParameterKind.BOOL and is_truth and comparison in ("==", "!=") and not negated:
        return Test(index, _COMPARISONS[comparison], operand.lower() == "true")
    else:
        hint = f"write {spell(name)}" + (
            f" or not {spell(name)}" if kind is ParameterKind.BOOL else " alone"
        )
    reader.error("animator-wrong-type", f'the {kind} "{name}" cannot be tested so', node, hint)
    return None
