"""Notices when any of a few files changes, appears or goes."""

from collections.abc import Iterable
from pathlib import Path

_Stamp = tuple[int, int, int] | None


class Watch:
    """Polls, which works on any file system and with editors that save by renaming."""

    def __init__(self) -> None:
        self._seen: dict[str, _Stamp] = {}
        self._last: dict[str, _Stamp] = {}

    def add(self, files: Iterable[str]) -> None:
        for file in files:
            if file and file not in self._seen:
                self._seen[file] = self._last[file] = _stamp(file)

    def changed(self) -> bool:
        """True once for each change, when two looks agree that the writer has finished."""
        now = {file: _stamp(file) for file in self._seen}
        is_settled, self._last = now == self._last, now
        if not is_settled or now == self._seen:
            return False
        self._seen = dict(now)
        return True


def _stamp(file: str) -> _Stamp:
    try:
        status = Path(file).stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size, status.st_ino
