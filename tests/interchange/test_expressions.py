"""ECMAScript expressions have the values that Node gives them, or are refused at their line."""

import random
from xml.sax.saxutils import quoteattr

import pytest

from tests.interchange.node import needs_node, node
from tests.interchange.support import Run, document, errors

DATA = {"a": "7", "b": "-3", "x": "2.5", "y": "-0.5", "t": "true", "f": "false", "s": "'hi'"}
WRITTEN = [
    "1 + 2 * 3 - 4 / 8", "a - b - 2", "a - (b - 2)", "2 ** 3 ** 2", "(-2) ** 2", "- -a", "b % 2",
    "a % b", "y % 2", "-a % 4 * 2", "1 < 2 < 2", "t == 1", "t === 1", "a !== 'hi'", "!a == f",
    "a && x", "0 || b", "s || 'no'", "t ? 1 : f ? 2 : 3", "t || f && f", "t + t", "+t",
    "1_000 + .5 + 1e2", r"s === '\x68\u0069'", r"'\uD83D\uDE00'", "a /* no */ + 1 // no", "a;",
    "Math.round(y)", "Math.round(x)", "Math.ceil(y)", "Math.trunc(-x)", "Math.sign(b)", "Math.PI",
    "Math.max(a, x, 9)", "Math.min(b)", "Math.hypot(3, 4)", "Math.exp(1)", "Math.sqrt(a)",
    "Math.pow(b, 3)", "Number(f)", "Boolean(y)", "!!s", "0x1F + 0b11",
]  # fmt: skip


def drawn(chosen, depth):
    """With few parentheses, so that precedence decides. It never divides by zero."""
    if not depth:
        return chosen.choice(["a", "b", "x", "y", "2", "0", "+t"])
    one, two, three = (drawn(chosen, depth - 1) for _ in range(3))
    sign = chosen.choice(["<", ">=", "==", "!==", "&&", "||"])
    return chosen.choice(
        [
            f"{one} {chosen.choice('+-*')} {two}",
            f"{one} {chosen.choice('/%')} {chosen.choice('abx')} + {two}",
            f"(({one}) {sign} {two} ? {three} : -a)",
            f"+!({one} {sign} {two})",
            f"Math.{chosen.choice(['abs', 'floor', 'ceil', 'round', 'sign'])}({one})",
        ]
    )


def chart(expressions):
    data = DATA | {f"r{number}": source for number, source in enumerate(expressions)}
    lines = "\n".join(f'<data id="{name}" expr={quoteattr(it)}/>' for name, it in data.items())
    return document(f'<datamodel>{lines}</datamodel><state id="only"/>')


@needs_node
@pytest.mark.slow
def test_values_are_those_of_node():
    chosen = random.Random(1)
    expressions = WRITTEN + [drawn(chosen, 3) for _ in range(100)]
    known = "".join(f"const {name} = {value};" for name, value in DATA.items())
    expected = node(
        f"{known} console.log(JSON.stringify(input.map((it) => eval(it))))", expressions
    )
    context = Run(chart(expressions)).context
    for number, (source, right) in enumerate(zip(expressions, expected, strict=True)):
        found = getattr(context, f"r{number}")
        assert (found, isinstance(found, bool)) == (pytest.approx(right), type(right) is bool), (
            source
        )


@pytest.mark.parametrize(
    ("source", "reason"),
    [
        ("{p: 1}", "an object has no counterpart"),
        ("[1]", "an array has no counterpart"),
        ("a = 1", "an assignment inside"),
        ("a++", "an assignment inside"),
        ("typeof a", '"typeof" has no counterpart'),
        ("a & 1", '"&" cannot stand there'),
        ("a +", "it is unfinished"),
        ("-a ** 2", "needs parentheses"),
        ("010", "not a finite number"),
        ("1e999", "not a finite number"),
        ("s + a", "text can only be stored"),
        ("t ? 1 : s", "either a number or text"),
        ("_event.data", '"_event.data" is not among the data'),
        ("__import__('os').getpid()", '"." cannot stand there'),
        ("Math.sin(a)", "no function like this call of Math.sin"),
        ("Math.random() % 2", "drawn twice"),
        ("In('gone')", 'no state has the id "gone"'),
        (r"'\uD83D'", "half of a surrogate pair"),
        pytest.param("(" * 500 + "1" + ")" * 500, "nested more than 64", id="parentheses"),
        pytest.param("1" + "+1" * 2000, "nested more than 64", id="a long sum"),
        pytest.param("a" + " % b" * 30, "translation is longer", id="repeated operands"),
    ],
)
def test_what_has_no_translation_is_refused_at_its_line(source, reason):
    ((line, message),) = errors(chart([source]))
    assert line == len(DATA) + 2
    assert reason in message
