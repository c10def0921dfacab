"""XML as elements that know their lines. No entity is ever expanded or fetched."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from xml.parsers import expat

from tickwise.asset.model import Mark
from tickwise.interchange.problems import MAX_NESTING, Problems

SCXML = "http://www.w3.org/2005/07/scxml"
# For what a chart has and SCXML lacks, so that an export can be imported whole.
TICKWISE = "urn:tickwise"
_PREFIXES = {"": "", SCXML: "", TICKWISE: "tw:"}


@dataclass(eq=False)
class Element:
    """SCXML's names are bare, ours begin with "tw:", and others with "{namespace}"."""

    tag: str
    attributes: dict[str, str]
    at: Mark
    children: list["Element"] = field(default_factory=list)
    text: str = ""

    def get(self, name: str) -> str:
        return self.attributes.get(name, "").strip()

    def all(self, *tags: str) -> list["Element"]:
        return [child for child in self.children if child.tag in tags]

    def walk(self) -> Iterator["Element"]:
        yield self
        for child in self.children:
            yield from child.walk()


def read_xml(data: bytes, problems: Problems) -> Element:
    """Raises CompileError."""
    parser = expat.ParserCreate(namespace_separator="}")
    parser.buffer_text = True
    path = [Element("", {}, Mark(1, 1))]

    def here(length: int = 1) -> Mark:
        return Mark(parser.CurrentLineNumber, parser.CurrentColumnNumber + 1, length)

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(path) > MAX_NESTING:
            raise problems.fatal(here(), f"elements are nested more than {MAX_NESTING} deep")
        named = {_name(key): value for key, value in attributes.items()}
        element = Element(_name(tag), named, here(1 + len(tag.rpartition("}")[2])))
        path[-1].children.append(element)
        path.append(element)

    def text(data: str) -> None:
        path[-1].text += data

    def doctype(_: str, system: str | None, public: str | None, has_subset: int) -> None:
        if system or public or has_subset:
            message = "entities and document types are refused, since they can reach other files"
            raise problems.fatal(here(), message, "remove the DOCTYPE, and write the text in place")

    parser.StartElementHandler, parser.CharacterDataHandler = start, text
    parser.EndElementHandler = lambda _: path.pop()
    parser.StartDoctypeDeclHandler = doctype
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        message = f"this is not well-formed XML: {expat.ErrorString(error.code)}"
        hint = "in an attribute, write &lt; for < and &amp; for &"
        hint = hint if "invalid token" in message else ""
        raise problems.fatal(Mark(error.lineno, error.offset + 1), message, hint) from None
    except (LookupError, ValueError):
        raise problems.fatal(
            Mark(1, 1), "its encoding cannot be read", "save it as UTF-8"
        ) from None
    return path[0].children[0]


def _name(expanded: str) -> str:
    namespace, _, name = expanded.rpartition("}")
    return _PREFIXES.get(namespace, f"{{{namespace}}}") + name
