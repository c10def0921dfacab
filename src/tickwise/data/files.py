"""Writing a file so that a crash leaves either the old content or the new."""

import contextlib
import errno
import os
import stat
import time
from collections.abc import Iterable
from pathlib import Path

FilePath = str | os.PathLike[str]

_PAUSES = (0.01, 0.02, 0.05, 0.1, 0.2, 0.5)


def write_atomically(path: FilePath, content: bytes | str | Iterable[bytes | memoryview]) -> None:
    """Replaces the file in one step, once `content` is on the disk. Text is written as UTF-8.

    Large content may come in pieces. A symbolic link is followed and permissions are kept.
    Raises OSError, naming `path`, and then the file is as it was.
    """
    data = content.encode() if isinstance(content, str) else content
    pieces = [data] if isinstance(data, bytes) else data
    target = Path(os.path.realpath(path))
    try:
        if target.exists() and not target.is_file():
            # A device or a pipe must not be swapped for a file.
            target.write_bytes(b"".join(pieces))
        else:
            _replace(target, pieces)
    except OSError as error:
        raise OSError(error.errno, error.strerror, os.fspath(path)) from error


def _replace(target: Path, pieces: Iterable[bytes | memoryview]) -> None:
    if target.exists() and not os.access(target, os.W_OK):
        raise PermissionError(errno.EACCES, os.strerror(errno.EACCES))
    draft = target.with_name(f".{target.name[:40]}.{os.urandom(6).hex()}.tmp")
    try:
        with draft.open("xb") as stream:
            with contextlib.suppress(FileNotFoundError):
                draft.chmod(stat.S_IMODE(target.stat().st_mode))
            stream.writelines(pieces)
            stream.flush()
            os.fsync(stream.fileno())
        _rename(draft, target)
    except BaseException:
        draft.unlink(missing_ok=True)
        raise
    _sync_folder(target.parent)


def _rename(draft: Path, target: Path) -> None:
    """Windows refuses while either file is open, as it briefly is in a scanner or a watcher."""
    for pause in _PAUSES:
        try:
            draft.replace(target)
            return
        except PermissionError:
            time.sleep(pause)
    draft.replace(target)


def _sync_folder(folder: Path) -> None:
    """Makes a rename durable where that is possible; Windows cannot open a folder."""
    with contextlib.suppress(OSError):
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
