"""Documents that hold arrays, as JSON alone or as JSON followed by the arrays' bytes."""

import json
import math
import struct
import sys
from typing import Any

import numpy as np

from tickwise.data.packed import TEXT
from tickwise.data.texts import TEXTS
from tickwise.layout.cells import WORD, round_up
from tickwise.layout.kinds import Kind, Typed
from tickwise.persist.documents import Document

_TAG = "$type"
_LENGTH = struct.Struct("<Q")


def spell(value: object) -> Document:
    """For `json.dumps(default=)`: an array with its values written out."""
    assert isinstance(value, Typed)
    is_plain = not value.kind.form and (value.values.size or value.values.ndim < 2)
    shape = {} if is_plain else {"shape": value.values.shape}
    return value.kind.write(_TAG) | shape | {"value": value.kind.spell(value.values)}


def revive(plain: Any) -> Any:
    """Undo `spell`, wherever it was used in `plain`."""
    if isinstance(plain, list):
        return [revive(item) for item in plain]
    if not isinstance(plain, dict):
        return plain
    if isinstance(plain.get(_TAG), str):
        kind, shape = Kind.read(plain, _TAG), plain.get("shape")
        values = kind.parse(plain["value"], len(shape or ()))
        return Typed(kind, values if shape is None else values.reshape(shape))
    return {key: item if key == "actors" else revive(item) for key, item in plain.items()}


def pack(document: Document) -> list[memoryview]:
    """The pieces of a payload, each a whole number of words. They share the arrays' memory."""
    _require_little_endian()
    pieces: list[memoryview] = []
    size = 0

    def set_aside(value: Typed) -> Document:
        nonlocal size
        data = np.ascontiguousarray(value.values).reshape(-1).view(np.uint8).data
        pieces.extend((data, memoryview(bytes(-len(data) % WORD))))
        at, size = size, size + round_up(len(data), WORD)
        texts = {"texts": TEXTS.found_in(value.values)} if value.kind.has_text else {}
        return value.kind.write(_TAG) | texts | {"shape": value.values.shape, "at": at}

    text = json.dumps(document, default=set_aside, separators=(",", ":")).encode()
    text = text.ljust(round_up(len(text), WORD))
    return [memoryview(_LENGTH.pack(len(text)) + text), *pieces]


def unpack(payload: memoryview) -> Document:
    """The arrays in it are views of `payload`."""
    _require_little_endian()
    start = _LENGTH.size + int.from_bytes(payload[: _LENGTH.size], "little")
    data = payload[start:]

    def fetch(plain: Document) -> Any:
        if not isinstance(plain.get(_TAG), str):
            return plain
        kind, shape = Kind.read(plain, _TAG), plain["shape"]
        values = np.frombuffer(data, kind.scalar, math.prod(map(int, shape)), plain["at"])
        values = values.reshape(shape)
        # Lines of no width take no bytes, so nothing else bounds their number.
        if values.ndim > 2 or (values.ndim and len(values) > len(payload)):
            raise ValueError(f"an array cannot have the shape {shape}")
        enter_texts(plain)
        kind.check(values)
        return Typed(kind, values)

    document: Document = json.loads(bytes(payload[_LENGTH.size : start]), object_hook=fetch)
    return document


def enter_texts(document: Document) -> None:
    """Raw bytes hold only the codes of texts, so the texts themselves are listed beside them."""
    for text in document.get("texts", ()):
        TEXT.coerce(text)


def _require_little_endian() -> None:
    if sys.byteorder != "little":
        raise NotImplementedError("the binary form is little-endian: on this machine, use JSON")
