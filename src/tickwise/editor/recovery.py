"""Keeps unsaved edits on disk, so that they outlive the process however it ends."""

import contextlib
import hashlib
import json
import os
from pathlib import Path
from typing import NamedTuple

import typer

from tickwise.data.files import write_atomically


class Backup(NamedTuple):
    """A document's `text` and `base`, as an earlier editor left them in `file`."""

    file: Path
    time: float
    text: str
    base: str | None


class Recovery:
    """The backups of one asset. Each editor writes a file of its own, so none replaces another's.

    `found` has those that were there at the start, oldest first. `error` says why the present
    edits have no backup, if they have none.
    """

    def __init__(self, asset: Path) -> None:
        home = os.environ.get("TICKWISE_STATE_DIR") or typer.get_app_dir("tickwise")
        self._folder = Path(home, "unsaved").absolute()
        self._asset = asset
        key = hashlib.sha256(os.fsencode(os.path.realpath(asset))).hexdigest()[:16]
        self._file = self._folder / f"{key}-{os.urandom(6).hex()}.json"
        self._written: tuple[str, str | None] | None = None
        self.error: str | None = None
        self.found: list[Backup] = []
        with contextlib.suppress(OSError):
            backups = filter(None, map(_read, self._folder.glob(f"{key}-*.json")))
            self.found = sorted(backups, key=lambda backup: backup.time)

    def write(self, text: str, base: str | None) -> None:
        try:
            # Another editor of the same asset may have discarded the file.
            if self._written != (text, base) or not self._file.exists():
                self._folder.mkdir(0o700, parents=True, exist_ok=True)
                content = {"asset": str(self._asset), "text": text, "base": base}
                write_atomically(self._file, json.dumps(content))
            self._written, self.error = (text, base), None
        except OSError as error:
            self.error = f"cannot write in {self._folder}: {error.strerror}"

    def clear(self) -> None:
        """Nothing is unsaved any more."""
        self.error = None
        _remove(self._file)

    def discard(self, backup: Backup) -> None:
        self.found.remove(backup)
        _remove(backup.file)


def _read(file: Path) -> Backup | None:
    with contextlib.suppress(OSError, ValueError, RecursionError):
        match json.loads(file.read_bytes()):
            case {"text": str(text), "base": str() | None as base}:
                return Backup(file, file.stat().st_mtime, text, base)
    return None


def _remove(file: Path) -> None:
    with contextlib.suppress(OSError):
        file.unlink()
