"""Checks that a node is of the kind that its key needs, for the readers of every format."""

from collections.abc import Collection, Iterator

from tickwise.asset.model import SCHEMA_VERSION, KeyPath
from tickwise.asset.nodes import Mapping, Node, Scalar, Sequence, is_null
from tickwise.asset.source import Source
from tickwise.data.errors import nearest, suggestion

# What other tools call a key. No spelling check would find these.
_MEANT = {
    **dict.fromkeys(("if", "cond", "condition", "conditions", "guard"), "when"),
    **dict.fromkeys(("trigger", "signal", "event"), "on"),
    **dict.fromkeys(("action", "actions", "effect"), "do"),
    **dict.fromkeys(("target", "dest"), "to"),
    **dict.fromkeys(("source", "form"), "from"),
    "timeout": "after",
    "children": "states",
    **dict.fromkeys(("entry", "enter", "onEntry", "onentry"), "on_enter"),
    **dict.fromkeys(("exit", "onExit", "onexit"), "on_exit"),
    **dict.fromkeys(("hold", "debounce"), "for"),
    **dict.fromkeys(("doc", "comment", "note"), "description"),
    **dict.fromkeys(("previous", "back", "resume"), "pop"),
    "interrupt": "push",
    "loop": "repeat",
}
_ON_TRANSITIONS = 'list it under the layer\'s "transitions", as in {from: A, to: B, %s}'
# For the keys that other tools put on a state, which mean something else here or lie elsewhere.
_ON_A_STATE = {
    **dict.fromkeys(
        ("timeout", "after"), "a timeout is a transition: " + _ON_TRANSITIONS % "after: 2s"
    ),
    **dict.fromkeys(
        ("on", "target", "to", "transitions"),
        "a way out is a transition: " + _ON_TRANSITIONS % "on: hit",
    ),
    **dict.fromkeys(
        ("guard", "cond", "condition", "if", "when"),
        'a transition has "when", and a state of a tree has "require"',
    ),
    "disabled": 'write "enabled: false"',
}


class Shapes:
    """Each method reports a wrong value to the source, and gives None or nothing in its place.

    `path` is the value's keys within the element being read.
    """

    def __init__(self, source: Source) -> None:
        self.source = source

    def wrong(self, node: Node, path: KeyPath, expected: str, hint: str = "") -> None:
        field = dotted(path)
        subject = f'"{field}"' if field else "this"
        message = f"{subject} must be {expected}, not {_describe(node)}"
        self.source.error("wrong-shape", message, node.mark, hint, field)

    def is_known_version(self, node: Node) -> bool:
        """Whether `node`, the value of the key "tickwise", is a version that can be read."""
        if isinstance(node, Scalar) and node.text in (f"{SCHEMA_VERSION}", f"{SCHEMA_VERSION}.0"):
            return True
        hint = f"this Tickwise reads version {SCHEMA_VERSION}; a later one needs an upgrade"
        message = f"unknown version {node.text if isinstance(node, Scalar) else ''}".strip()
        self.source.error("unknown-version", message, node.mark, hint, "tickwise")
        return False

    def entries(self, node: Node, path: KeyPath, hint: str = "") -> Collection[tuple[Scalar, Node]]:
        """The keys and values of a mapping. Null is an empty one."""
        if type(node) is Mapping:
            return node.entries.values()
        if not is_null(node):
            self.wrong(node, path, "a mapping", hint)
        return ()

    def known_entries(
        self, node: Node, path: KeyPath, known: Collection[str], what: str
    ) -> Iterator[tuple[Scalar, Node]]:
        """Like `entries`, without the keys that `what`, such as "a state", does not have."""
        for key, value in self.entries(node, path):
            if key.text in known:
                yield key, value
            else:
                self.unknown_key(key, path, known, what)

    def unknown_key(
        self,
        key: Scalar,
        path: KeyPath,
        known: Collection[str],
        what: str,
        has_logic: bool = False,
        way_out: str = "",
    ) -> None:
        hint = suggestion(_meant(key.text, known) or key.text[:100], known)
        if has_logic and "config" in known and not hint.startswith("did you"):
            hint = (
                f"a value for the logic goes under config, as in config: {{{key.text[:100]}: ...}}"
            )
        if "pop" in known and key.text == "cooldown":
            hint = "put it on the state that this transition enters"
        if "on_enter" in known:
            hint = _ON_A_STATE.get(key.text, hint)
        hint = way_out or hint
        if ":" in key.text:
            hint = "put a space after the colon"
        message = f'{what} has no key "{key.text}"'
        self.source.error("unknown-key", message, key.mark, hint, dotted((*path, key.text)))

    def items(self, node: Node) -> list[Node]:
        """The items of a list. Null is an empty one, and any other value a list of one."""
        if type(node) is Sequence:
            return node.items
        return [] if is_null(node) else [node]

    def text(self, node: Node, path: KeyPath, expected: str = "text") -> str | None:
        """A scalar as it was written."""
        if type(node) is Scalar and not is_null(node):
            return node.text
        self.wrong(node, path, expected)
        return None

    def flag(self, node: Node, path: KeyPath) -> bool | None:
        if type(node) is Scalar and isinstance(value := node.value, bool):
            return value
        self.wrong(node, path, "true or false")
        return None

    def integer(self, node: Node, path: KeyPath) -> int | None:
        value = node.value if type(node) is Scalar else None
        if type(value) is int or (type(value) is float and value.is_integer()):
            return int(value)
        self.wrong(node, path, "a whole number")
        return None

    def number(self, node: Node, path: KeyPath) -> float | None:
        value = node.value if type(node) is Scalar else None
        if type(value) is int or type(value) is float:
            return float(value)
        self.wrong(node, path, "a number")
        return None


def is_misspelt(node: Mapping, name: str, known: Collection[str]) -> bool:
    """Whether the error for an unknown key of `node` already proposes the key `name`."""
    unknown = (key.text for key, _ in node.entries.values() if key.text not in known)
    return any(_meant(key, known) == name for key in unknown)


def _meant(key: str, known: Collection[str]) -> str | None:
    return _MEANT[key] if _MEANT.get(key) in known else nearest(key[:100], list(known))


def dotted(path: KeyPath) -> str:
    return ".".join(map(str, path))


def _describe(node: Node) -> str:
    if not isinstance(node, Scalar):
        return "a list" if isinstance(node, Sequence) else "a mapping"
    if is_null(node):
        return "empty"
    shown = node.text if len(node.text) <= 40 else node.text[:40] + "..."
    return f'"{shown}"' if node.plain else f'the quoted text "{shown}"'
