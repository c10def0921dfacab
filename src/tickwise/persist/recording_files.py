"""The file of a recording: chunks that each stand alone, so that a crash costs only the last."""

import os
import struct
import weakref
import zlib
from contextlib import suppress
from enum import Enum
from pathlib import Path
from typing import BinaryIO, NamedTuple

from tickwise.data.files import FilePath, write_atomically
from tickwise.persist import binary_documents
from tickwise.persist.documents import MAX_COUNT, Document
from tickwise.persist.errors import SaveError
from tickwise.persist.save_files import RECORDING_MAGIC, SAVE_MAGIC, check_version

VERSION = 1
_HEAD = struct.Struct("<8sQ")
# The kind, the tick, and the length of the compressed payload. A CRC-32 of it all comes after.
_CHUNK = struct.Struct("<cqQ")
_CRC = struct.Struct("<I")


class Mark(Enum):
    """What a chunk holds. A save's tick is the one before the next that is played."""

    GRAPHS = b"G"
    # A save that begins a take: the first, or one after a rewind, a replay or a load.
    START = b"S"
    # A save for what input cannot say, such as a reload or a rewind of one actor.
    CHANGE = b"C"
    # A save that is only there to seek to.
    SHORTCUT = b"K"
    TICK = b"T"
    END = b"E"


class Chunk(NamedTuple):
    mark: Mark
    tick: int
    offset: int


def _framed(mark: Mark, tick: int, data: bytes) -> bytes:
    framed = _CHUNK.pack(mark.value, tick, len(data)) + data
    return framed + _CRC.pack(zlib.crc32(framed))


_ENDING = _framed(Mark.END, 0, b"")


class ChunkWriter:
    def __init__(self, path: FilePath) -> None:
        head = _HEAD.pack(RECORDING_MAGIC, VERSION)
        # An old recording stays if the new one cannot begin. A pipe must be opened only once.
        if not Path(path).is_fifo():
            write_atomically(path, head)
            head = b""
        self._stream = Path(path).open("ab")  # noqa: SIM115
        self._stream.write(head)
        self._stream.flush()
        # A program that ends in good order ends its tape, whether or not it says so.
        self.finish = weakref.finalize(self, _finish, self._stream)

    def write(self, mark: Mark, tick: int, document: Document) -> None:
        """It is with the operating system on return, so it outlives this process."""
        self._stream.write(
            _framed(mark, tick, zlib.compress(b"".join(binary_documents.pack(document)), 1))
        )
        self._stream.flush()

    def abandon(self) -> None:
        self.finish.detach()
        with suppress(OSError):
            self._stream.close()


def _finish(stream: BinaryIO) -> None:
    with stream:
        stream.write(_ENDING)
        stream.flush()
        os.fsync(stream.fileno())


class ChunkReader:
    """`chunks` are those that are whole. Without its ending, a tape `is_cut`."""

    def __init__(self, path: FilePath) -> None:
        self.name = os.fspath(path)
        self.chunks: list[Chunk] = []
        self._path = Path(path).absolute()
        with Path(path).open("rb") as stream:
            self._check_head(stream.read(_HEAD.size))
            self._size = stream.seek(0, os.SEEK_END)
            stream.seek(max(0, self._size - len(_ENDING)))
            self.is_cut = stream.read() != _ENDING
            stream.seek(_HEAD.size)
            while (found := self._next(stream)) and found[0].mark is not Mark.END:
                self.chunks.append(found[0])
        if not found and not self.is_cut:
            after = f" after tick {self.chunks[-1].tick:,}" if self.chunks else ""
            raise SaveError(f"{self.name} is damaged or was altered{after}")
        self._check_order()

    def read(self, chunk: Chunk) -> Document:
        with self._path.open("rb") as stream:
            stream.seek(chunk.offset)
            found = self._next(stream)
        if found is None or found[0] != chunk:
            raise SaveError(f"{self.name} has changed since it was opened: open it again")
        try:
            return binary_documents.unpack(memoryview(zlib.decompress(found[1])))
        except zlib.error as error:
            raise SaveError(f"{self.name} is malformed: {error}") from None

    def _next(self, stream: BinaryIO) -> tuple[Chunk, bytes] | None:
        offset, head = stream.tell(), stream.read(_CHUNK.size)
        if len(head) < _CHUNK.size:
            return None
        mark, tick, length = _CHUNK.unpack(head)
        data = stream.read(min(length, self._size))
        is_whole = stream.read(_CRC.size) == _CRC.pack(zlib.crc32(data, zlib.crc32(head)))
        return (Chunk(Mark(mark), tick, offset), data) if is_whole else None

    def _check_order(self) -> None:
        """Graphs come first, a save follows them, and only a start may jump to another tick."""
        before, now = None, None
        for mark, tick, _ in self.chunks:
            if before is None:
                is_due = mark is Mark.GRAPHS
            elif mark is Mark.START:
                is_due = 0 <= tick <= MAX_COUNT
            elif mark is Mark.CHANGE:
                is_due = tick == now
            else:
                follows = mark is Mark.GRAPHS or tick - (mark is Mark.TICK) == now
                is_due = follows and before is not Mark.GRAPHS
            if not is_due:
                raise SaveError(f"{self.name} is malformed: tick {tick:,} is out of order")
            before, now = mark, now if mark is Mark.GRAPHS else tick

    def _check_head(self, head: bytes) -> None:
        if head.startswith((SAVE_MAGIC, b"{")):
            raise SaveError(f"{self.name} is not a recording: a save is loaded by world.restore")
        if not head.startswith(RECORDING_MAGIC) or len(head) < _HEAD.size:
            raise SaveError(f"{self.name} is not a Tickwise recording, or was cut before it began")
        check_version(self.name, _HEAD.unpack(head)[1], VERSION)
