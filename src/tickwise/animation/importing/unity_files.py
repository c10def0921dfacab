"""Unity's text files: YAML documents with a class and an id in each header.

Fields are parsed only when asked for, since a clip's curves can run to many megabytes.
"""

import math
import re
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from tickwise.animation.protocol import AnimationError
from tickwise.asset.nodes import Node, Scalar, Sequence, parse
from tickwise.asset.source import Encoding, Source
from tickwise.asset.syntax import MERGE_CONFLICT
from tickwise.data.diagnostics import Location

CLIP, CONTROLLER, BLEND_TREE, OVERRIDE_CONTROLLER = 74, 91, 206, 221
STATE, MACHINE = 1102, 1107

_HEADER = re.compile(r"^--- !u!(\d{1,10}) &(-?\d{1,20}).*\n(?:[ \t]*(?:#.*)?\n)*(\w+):.*", re.M)
# Old versions write a map as the key `data`, again and again.
_OLD_PAIR = re.compile(r"^( +)data: *\n(?= +first:)", re.M)


class Reference(NamedTuple):
    """An object of this file, or with a `guid`, of another."""

    id: str
    guid: str = ""

    def __bool__(self) -> bool:
        return self.id not in ("", "0")


class Fields:
    """A mapping whose scalars are all text. A field that is absent reads as its default."""

    def __init__(self, data: Any, where: str) -> None:
        self._data = data if isinstance(data, dict) else {}
        self.where = where

    def get(self, key: str) -> Any:
        return self._data.get(key)

    def text(self, key: str) -> str:
        value = self.get(key)
        return value if isinstance(value, str) else ""

    def number(self, key: str, default: float = 0.0) -> float:
        text = self.text(key)
        try:
            value = float(text) if text else default
        except ValueError:
            value = math.nan
        if not math.isfinite(value):
            raise AnimationError(f'{self.where}: {key} must be a finite number, not "{text[:40]}"')
        return int(value) if value == int(value) and abs(value) < 1e15 else value

    def flag(self, key: str, default: bool = False) -> bool:
        return bool(self.number(key, default))

    def child(self, key: str) -> "Fields":
        return Fields(self.get(key), self.where)

    def children(self, key: str) -> list["Fields"]:
        value = self.get(key)
        return [Fields(item, self.where) for item in value] if isinstance(value, list) else []

    def point(self, key: str) -> tuple[float, float]:
        return self.child(key).number("x"), self.child(key).number("y")

    def reference(self, key: str | None = None) -> Reference:
        fields = self if key is None else self.child(key)
        return Reference(fields.text("fileID"), fields.text("guid"))


class UnityObject(Fields):
    def __init__(self, file: "UnityFile", class_id: int, kind: str, body: str, line: int) -> None:
        super().__init__({}, f"{file.path}:{line}")
        self.file = file
        self.class_id = class_id
        self.kind = kind
        self.location = Location(str(file.path), line)
        self._body = body

    @property
    def name(self) -> str:
        return self.text("m_Name")

    def get(self, key: str) -> Any:
        if key not in self._data and key in self._texts:
            text = _OLD_PAIR.sub(r"\1-\n", self._texts[key])
            self._data[key] = parse_fields(text, f"{self.where}: {key}").get(key)
        return self._data.get(key)

    @cached_property
    def _texts(self) -> dict[str, str]:
        indent = re.search(r"^( +)\w", self._body, re.M)
        starts = list(re.finditer(rf"^{indent[1] if indent else ''}(\w+):", self._body, re.M))
        ends = [match.start() for match in starts[1:]] + [len(self._body)]
        return {m[1]: self._body[m.start() : end] for m, end in zip(starts, ends, strict=False)}


class UnityFile:
    def __init__(self, data: bytes, path: Path) -> None:
        self.path = path
        text = decode(data)
        if b"\0" in data and "--- !u!" not in text:
            raise AnimationError(
                f"{path} is in Unity's binary format. In Unity, set Edit > Project Settings > "
                "Editor > Asset Serialization to Force Text, which re-saves it as text"
            )
        if conflict := MERGE_CONFLICT.search(text):
            line = text.count("\n", 0, conflict.start()) + 1
            raise AnimationError(f"{path}:{line}: the file has a merge conflict: resolve it first")
        self.objects = dict(self._split(text))

    def first(self, class_id: int) -> UnityObject | None:
        return next((each for each in self.objects.values() if each.class_id == class_id), None)

    def _split(self, text: str) -> Iterator[tuple[str, UnityObject]]:
        headers = list(_HEADER.finditer(text))
        ends = [header.start() for header in headers[1:]] + [len(text)]
        line, counted = 1, 0
        for header, end in zip(headers, ends, strict=False):
            line, counted = line + text.count("\n", counted, header.start()), header.start()
            body = text[header.end() : end]
            yield header[2], UnityObject(self, int(header[1]), header[3], body, line)


def decode(data: bytes) -> str:
    encoding = Encoding.of(data)
    text = data[len(encoding.bom) :].decode(encoding.codec, "replace")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def parse_fields(text: str, where: str) -> Fields:
    source = Source(text)
    root = parse(source)
    if root is None:
        reason = source.diagnostics[0].message
        raise AnimationError(f"{where} cannot be read ({reason}): re-save the file in Unity")
    return Fields(_as_text(root), where)


def _as_text(node: Node) -> Any:
    if isinstance(node, Scalar):
        return node.text
    if isinstance(node, Sequence):
        return [_as_text(item) for item in node.items]
    return {key: _as_text(value) for key, (_, value) in node.entries.items()}
