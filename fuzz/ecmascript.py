"""ECMAScript expressions. The input is one, and its length chooses its place in a document."""

from xml.sax.saxutils import quoteattr

from fuzz import mutations, scxml
from tests.interchange.support import HEAD
from tests.interchange.test_expressions import DATA, WRITTEN

_WORDS = (
    *DATA, "+", "-", "*", "/", "%", "**", "!", "&&", "||", "?", ":", "==", "!==", "<", ">=", "=>",
    "(", ")", ",", ";", "/*", "//", "true", "NaN", "undefined", "_event.data", "In('one')",
    "Math.random()", "Math.pow(a, b)", "Math.hypot", "Math.round", "Math.PI", "Number", "0x", "1e",
    "'s'", "'ms'", "'\\u{1F600}'", "'\\x00'", "'\\n'", "'\"'", "'{0}'", "'\\\\'", "!" * 60,
)  # fmt: skip
_PLACES = (
    '<transition cond={} target="two"/>',
    '<onentry><assign location="result" expr={}/></onentry>',
    '<onentry><log label="is" expr={}/></onentry>',
    '<onentry><send event="go" delayexpr={}/></onentry>',
)
_DATA = "".join(f'<data id="{name}" expr="{value}"/>' for name, value in DATA.items())

mutate = mutations.of_text(_WORDS)


def seeds() -> list[bytes]:
    others = ("a * 100 + 'ms'", "'a is ' + a", "In('two')")
    spaced = (text + " " * count for text in others for count in range(len(_PLACES)))
    return [text.encode() for text in (*WRITTEN, *spaced)]


def read(data: bytes) -> None:
    source = quoteattr(data.decode(errors="replace"))
    content = _PLACES[len(data) % len(_PLACES)].format(source)
    datamodel = f'<datamodel>{_DATA}<data id="result"/></datamodel>'
    states = f'<state id="one">{content}</state><state id="two"/>'
    scxml.read(f"{HEAD}>{datamodel}{states}</scxml>".encode())
