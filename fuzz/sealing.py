"""Binary saves and recordings as JSON that can be mutated, and back, with checksums that match.

Input that is not such JSON is used as the file itself, which tries the framing.
"""

import json
import re
import struct
import zlib
from collections.abc import Callable, Iterator
from typing import Any

from tickwise.persist.save_files import RECORDING_MAGIC, SAVE_MAGIC

_CHUNK = struct.Struct("<cqQ")


def opened_save(file: bytes) -> bytes:
    return json.dumps(_opened(file[24:-4])).encode()


def opened_recording(file: bytes) -> bytes:
    return json.dumps(list(_chunks(file))).encode()


def sealed_save(data: bytes) -> bytes:
    def seal(plain: Any) -> bytes:
        if "hex" not in plain:
            return json.dumps(plain | {"checksum": None}).encode()
        parcel = _parcel(plain)
        return SAVE_MAGIC + struct.pack("<QQ", 1, len(parcel)) + parcel + _crc(parcel)

    return _sealed(data, seal)


def sealed_recording(data: bytes) -> bytes:
    def seal(plain: Any) -> bytes:
        chunks = [(c["mark"].encode(), c["at tick"], zlib.compress(_parcel(c), 1)) for c in plain]
        framed = [_CHUNK.pack(*c[:2], len(c[2])) + c[2] for c in [*chunks, (b"E", 0, b"")]]
        return RECORDING_MAGIC + struct.pack("<Q", 1) + b"".join(f + _crc(f) for f in framed)

    return _sealed(data, seal)


def asks_for_many(data: bytes) -> bool:
    """Whether it spawns a crowd that may well fit the machine, and so would rightly be made."""
    return re.search(rb'"count": [0-9]{4,8}\b', data) is not None


def _sealed(data: bytes, seal: Callable[[Any], bytes]) -> bytes:
    try:
        return seal(json.loads(data))
    except (AttributeError, LookupError, RecursionError, TypeError, ValueError, struct.error):
        return data


def _chunks(file: bytes) -> Iterator[dict[str, Any]]:
    at = 16
    while (head := _CHUNK.unpack_from(file, at))[0] != b"E":
        mark, tick, length = head
        parcel = zlib.decompress(file[at + _CHUNK.size :][:length])
        yield {"mark": mark.decode(), "at tick": tick, **_opened(parcel)}
        at += _CHUNK.size + length + 4


def _opened(parcel: bytes) -> dict[str, Any]:
    end = 8 + int.from_bytes(parcel[:8], "little")
    return {"document": json.loads(parcel[8:end]), "hex": parcel[end:].hex()}


def _parcel(plain: Any) -> bytes:
    text = json.dumps(plain["document"]).encode()
    text += b" " * (-len(text) % 8)
    return struct.pack("<Q", len(text)) + text + bytes.fromhex(plain["hex"])


def _crc(data: bytes) -> bytes:
    return struct.pack("<I", zlib.crc32(data))
