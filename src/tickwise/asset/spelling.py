"""How new text is spelt in YAML, and how a file's lines end."""

import json
import re
from collections import Counter

from tickwise.asset.nodes import resolve
from tickwise.asset.tree import Plain

_UNSAFE = re.compile(r"""^[-?:,\[\]{}#&*!|>'"%@` ]|^(<<|\.\.\.)|: | #|[ :]$""")
_UNSAFE_IN_FLOW = re.compile(r"[,\[\]{}:?]")
_LITERAL = re.compile(r"([:-] +\|)-?( +#.*)?\n( +)\S")
_ENDING = re.compile(r"(\r\n|\r|\n)")


def spell(text: str, *, flow: bool, quoted: bool = False) -> str:
    """A scalar that reads back as `text`: bare if it can be, and else as JSON would write it."""
    if isinstance(text, Plain):
        return text
    bare = text.isprintable() and isinstance(resolve(text), str) and not _UNSAFE.search(text)
    if bare and not quoted and not (flow and _UNSAFE_IN_FLOW.search(text)):
        return text
    return "".join(
        char if char.isprintable() or ord(char) > 0xFFFF else f"\\u{ord(char):04x}"
        for char in json.dumps(text, ensure_ascii=False)
    )


def respell_literal(old: str, value: object) -> str | None:
    """What follows a key, if it was a block under `|` and `value` can be written as one too."""
    found = _LITERAL.match(old)
    if not found or type(value) is not str:
        return None
    lines = value.removesuffix("\n").split("\n")
    is_plain = all(line.isprintable() and line == line.rstrip() for line in lines)
    if not (is_plain and lines[0][:1].strip() and lines[-1]):
        return None
    chomping = "" if value.endswith("\n") else "-"
    body = "".join(f"{found[3] if line else ''}{line}\n" for line in lines)
    return f"{found[1]}{chomping}{found[2] or ''}\n{body}"


def with_plain_endings(text: str) -> str:
    """`text` with "\\n" at the end of every line, the last included."""
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    return text if text.endswith("\n") else text + "\n"


def with_endings_of(original: str, text: str) -> str:
    """Undoes `with_plain_endings`. A line that was there keeps its ending, even in a mixed file."""
    if not original.endswith(("\n", "\r")):
        text = text.removesuffix("\n")
    if "\r" not in original:
        return text
    pieces = _ENDING.split(original)
    usual = Counter(pieces[1::2]).most_common(1)[0][0]
    endings: dict[str, list[str]] = {}
    for line, ending in reversed(list(zip(pieces[::2], pieces[1::2], strict=False))):
        endings.setdefault(line, []).append(ending)
    *lines, last = text.split("\n")
    return "".join(line + (endings.get(line) or [usual]).pop() for line in lines) + last
