"""The two forms of a save on disk. Each carries a checksum, and neither can run anything."""

import json
import os
import struct
import zlib
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from hashlib import blake2b
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from tickwise.data.files import FilePath, write_atomically
from tickwise.persist import binary_documents
from tickwise.persist.documents import Document
from tickwise.persist.errors import SaveError, well_formed
from tickwise.persist.save_documents import read_world, write_world
from tickwise.persist.saved import SavedWorld

FORMAT = "tickwise-save"
VERSION = 1
# The first byte is not text, and the line ends show a transfer that has changed them.
SAVE_MAGIC = b"\x89TWS\r\n\x1a\n"
RECORDING_MAGIC = b"\x89TWR\r\n\x1a\n"

# The magic, the version, and the length of the payload, which a CRC-32 follows.
_HEAD = struct.Struct("<8sQQ")
_CRC = struct.Struct("<I")
_BLOCK = 1 << 22
_WIDTH = 100


def write_save(path: FilePath, saved: SavedWorld, binary: bool) -> None:
    document = write_world(saved, raw=binary)
    write_atomically(path, _binary_pieces(document) if binary else _json_bytes(document))


def read_save(path: FilePath) -> SavedWorld:
    """Raises SaveError, or OSError if the file cannot be read at all."""
    name = os.fspath(path)
    with Path(path).open("rb") as stream:
        head = stream.read(_HEAD.size)
        if head.startswith(RECORDING_MAGIC):
            raise SaveError(f"{name} is a recording, not a save: open it with tw.Recording")
        with well_formed(name):
            if head.startswith(SAVE_MAGIC[:4]):
                return read_world(_read_binary(name, head, stream))
            return read_world(binary_documents.revive(_read_json(name, head + stream.read())))


def check_version(name: str, version: object, newest: int) -> None:
    if not isinstance(version, int) or version < 1:
        raise SaveError(f"{name} is damaged: {version!r} is not a version")
    if version > newest:
        raise SaveError(
            f"{name} is in format {version}, which is newer than this Tickwise reads "
            f"({newest}): upgrade Tickwise"
        )


def _binary_pieces(document: Document) -> Iterator[bytes | memoryview]:
    pieces = binary_documents.pack(document)
    # zlib lets go of the GIL, so the checksum is worked out while the disk is busy.
    with ThreadPoolExecutor(1) as pool:
        crc = _Crc(pool)
        for piece in pieces:
            crc.add(piece)
        yield _HEAD.pack(SAVE_MAGIC, VERSION, sum(map(len, pieces)))
        yield from pieces
    yield _CRC.pack(crc.value)


def _read_binary(name: str, head: bytes, stream: BinaryIO) -> Document:
    if len(head) < _HEAD.size:
        raise SaveError(f"{name} is truncated: it ends inside its header")
    magic, version, length = _HEAD.unpack(head)
    if magic != SAVE_MAGIC:
        raise SaveError(f"{name} is damaged: it seems to have been copied as text")
    check_version(name, version, VERSION)
    size, whole = os.fstat(stream.fileno()).st_size, _HEAD.size + length + _CRC.size
    if size != whole:
        verdict = "truncated" if size < whole else "damaged"
        raise SaveError(f"{name} is {verdict}: it has {size:,} bytes, and should have {whole:,}")
    payload = np.empty(length, np.uint8).data
    with ThreadPoolExecutor(1) as pool:
        crc = _Crc(pool)
        for start in range(0, length, _BLOCK):
            stream.readinto(block := payload[start : start + _BLOCK])  # type: ignore[attr-defined]
            crc.add(block)
    if stream.read(_CRC.size) != _CRC.pack(crc.value):
        raise SaveError(f"{name} is damaged or was altered: its checksum does not match")
    return binary_documents.unpack(payload)


class _Crc:
    """A running CRC-32, which is complete once its pool of one thread has shut down."""

    def __init__(self, pool: ThreadPoolExecutor) -> None:
        self._pool = pool
        self._is_behind = False
        self.value = 0

    def add(self, data: memoryview) -> None:
        self._is_behind |= len(data) >= _BLOCK
        if self._is_behind:
            try:
                self._pool.submit(self._update, data)
                return
            except RuntimeError:
                # No thread can be started, as in a save from `atexit`.
                self._pool.shutdown()
        self._update(data)

    def _update(self, data: memoryview) -> None:
        self.value = zlib.crc32(data, self.value)


def _json_bytes(document: Document) -> bytes:
    head = {"format": FORMAT, "version": VERSION}
    text = _laid_out(head | {"checksum": _digest(head | document)} | document, "") + "\n"
    return text.encode("utf-8", "backslashreplace")


def _read_json(name: str, data: bytes) -> Document:
    try:
        document = json.loads(data)
    except (ValueError, RecursionError) as error:
        if not data.strip():
            raise SaveError(f"{name} is empty, so it is not a Tickwise save") from None
        if FORMAT.encode() not in data.replace(b"\0", b""):
            raise SaveError(f"{name} is not a Tickwise save, or is truncated") from None
        raise SaveError(f"{name} is truncated or damaged: {error}") from None
    if not isinstance(document, dict) or document.get("format") != FORMAT:
        raise SaveError(f'{name} is not a Tickwise save: it has no "format": "{FORMAT}"')
    check_version(name, document.get("version"), VERSION)
    stated = document.pop("checksum", "")
    if stated is not None and stated != _digest(document):
        raise SaveError(
            f"{name} is damaged or was altered: its checksum does not match; "
            'to load a save that you edited on purpose, set its "checksum" to null'
        )
    return document


def _digest(document: Document) -> str:
    """Of the content, so that spacing, line ends, encoding and the order of keys are free."""
    text = json.dumps(
        document, default=binary_documents.spell, sort_keys=True, separators=(",", ":")
    )
    return blake2b(text.encode(), digest_size=16).hexdigest()


def _laid_out(value: Any, indent: str, key: str = "") -> str:
    """Indented JSON, in which an actor, a state and whatever is short take one line each."""
    inner = indent + "  "
    if key in ("actors", "states") and value and isinstance(value, list):
        return "[\n" + ",\n".join(inner + _line(item) for item in value) + f"\n{indent}]"
    is_large = key == "populations" or (isinstance(value, dict) and "populations" in value)
    is_large |= isinstance(value, dict) and "actors" in value
    if not (value and isinstance(value, dict | list) and (is_large or len(_line(value)) > _WIDTH)):
        return _line(value)
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _laid_out(i, inner) for i in value) + f"\n{indent}]"
    lines = (f"{inner}{_line(k)}: {_laid_out(item, inner, k)}" for k, item in value.items())
    return "{\n" + ",\n".join(lines) + f"\n{indent}}}"


def _line(value: Any) -> str:
    return json.dumps(value, default=binary_documents.spell, ensure_ascii=False, allow_nan=False)
