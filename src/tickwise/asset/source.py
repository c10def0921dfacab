"""The text of a file: its encoding, its lines, and the problems found in it."""

import codecs
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tickwise.asset.model import Mark
from tickwise.data.diagnostics import Diagnostic, Location
from tickwise.data.files import FilePath

MAX_SIZE = 16 * 1024 * 1024

# UTF-32 comes first because its little-endian mark begins with that of UTF-16.
_BOMS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
_LINE_BREAK = re.compile("\r\n|[\r\n]")
_LONGEST_EXCERPT = 400


@dataclass(frozen=True, slots=True)
class Encoding:
    codec: str = "utf-8"
    bom: bytes = b""

    @classmethod
    def of(cls, data: bytes) -> "Encoding":
        """By the byte order mark, or else by the zeros of a first character that is ASCII."""
        for bom, codec in _BOMS:
            if data.startswith(bom):
                return cls(codec, bom)
        zeros = tuple(byte == 0 for byte in data[:4])
        if zeros in {(False, True, True, True), (True, True, True, False)}:
            return cls("utf-32-be" if zeros[0] else "utf-32-le")
        if zeros[:2] in {(False, True), (True, False)}:
            return cls("utf-16-be" if zeros[0] else "utf-16-le")
        return cls()

    def encode(self, text: str) -> bytes:
        return self.bom + text.encode(self.codec)


class Source:
    """Decoded text, without its byte order mark, and the diagnostics reported against it.

    `readable` is False when there is no text to parse, and then `diagnostics` says why.
    """

    def __init__(self, content: str | bytes, file: str = "") -> None:
        self.file = file
        self.text = ""
        self.encoding = Encoding()
        self.diagnostics: list[Diagnostic] = []
        if len(content) > MAX_SIZE:
            message = f"the file is larger than {MAX_SIZE >> 20} MiB"
            self.error("too-large", message, hint="split it into several files")
        elif isinstance(content, bytes):
            self._decode(content)
        elif content.startswith("\ufeff"):
            self.text, self.encoding = content[1:], Encoding(bom=codecs.BOM_UTF8)
        else:
            self.text = content
        self.readable = not self.diagnostics

    @classmethod
    def open(cls, path: FilePath) -> "Source":
        """Reads a file. One that cannot be read gives a diagnostic, not an exception."""
        file = os.fspath(path)
        try:
            with Path(file).open("rb") as stream:
                return cls(stream.read(MAX_SIZE + 1), file)
        except (OSError, ValueError) as error:
            source = cls("", file)
            source.readable = False
            reason = getattr(error, "strerror", None) or str(error)
            source.error("unreadable-file", f"cannot read the file: {reason}")
            return source

    @cached_property
    def lines(self) -> list[str]:
        return split_lines(self.text)

    def error(
        self, code: str, message: str, mark: Mark | None = None, hint: str = "", field: str = ""
    ) -> None:
        line, column, length = mark or (0, 0, 1)
        location = Location(self.file, line, column, length, field=field or None)
        shown = excerpt(self.lines, line)
        self.diagnostics.append(Diagnostic("error", code, message, location, hint, shown))

    def mark_at(self, index: int, length: int = 1) -> Mark:
        before = split_lines(self.text[:index])
        return Mark(len(before), len(before[-1]) + 1, length)

    def _decode(self, data: bytes) -> None:
        self.encoding = Encoding.of(data)
        codec, body = self.encoding.codec, data[len(self.encoding.bom) :]
        try:
            self.text = body.decode(codec)
        except UnicodeDecodeError as error:
            self.text = body.decode(codec, "replace")
            mark = self.mark_at(len(body[: error.start].decode(codec)))
            message = f"byte 0x{body[error.start]:02x} is not {codec.upper()}"
            self.error("bad-encoding", message, mark, "save the file as UTF-8")


def split_lines(text: str) -> list[str]:
    """The lines that marks count."""
    return _LINE_BREAK.split(text)


def excerpt(lines: list[str], line: int) -> str:
    """The line to show under a diagnostic, unless it is too long to help."""
    text = lines[line - 1] if 0 < line <= len(lines) else ""
    return text if len(text) <= _LONGEST_EXCERPT else ""
