"""Notices when any of a few files changes, appears or goes."""

import os
import threading
import weakref
from collections.abc import Callable, Iterable
from pathlib import Path

from tickwise.data.errors import MissingExtraError
from tickwise.data.files import FilePath

# How often the thread checks whether other folders need watching.
_SURVEY_MS = 200


class FileWatch:
    """`contents` has each file's bytes at the last look, or None if it could not be read."""

    def __init__(self) -> None:
        # Replaced whole, never changed in place, because a thread reads it.
        self.contents: dict[Path, bytes | None] = {}

    def add(self, files: Iterable[FilePath]) -> None:
        new = (Path(file) for file in files if file and Path(file) not in self.contents)
        self.contents = self.contents | {file: _content(file) for file in new}

    def changes(self) -> set[Path]:
        """Looks now, and gives the files that differ from the last look."""
        before, self.contents = self.contents, {file: _content(file) for file in self.contents}
        return {file for file, content in before.items() if content != self.contents[file]}

    def follow(self, on_activity: Callable[[], object]) -> Callable[[], object]:
        """Calls `on_activity` from a thread whenever a look is due. Returns what stops that."""
        try:
            import watchfiles
        except ImportError:
            raise MissingExtraError.of("world.watch()", "watch") from None
        must_stop = threading.Event()

        def watch(folders: dict[Path, int]) -> None:
            batches = watchfiles.watch(
                *folders,
                watch_filter=None,
                recursive=False,
                stop_event=must_stop,
                rust_timeout=_SURVEY_MS,
                yield_on_timeout=True,
                ignore_permission_denied=True,
            )
            for number, batch in enumerate(batches):
                # The first look covers the moment before the watch had begun.
                if batch or number == 0:
                    on_activity()
                # A folder that was deleted and made again can have the same inode, but no watch.
                if self._folders() != folders or any(Path(path) in folders for _, path in batch):
                    return

        def run() -> None:
            while not must_stop.is_set():
                try:
                    watch(self._folders())
                except OSError:
                    # A folder went just now, or the system has no watches left. Polling covers it.
                    if not must_stop.wait(_SURVEY_MS / 1000):
                        on_activity()

        def stop() -> None:
            must_stop.set()
            if thread is not threading.current_thread():
                thread.join()

        thread = threading.Thread(target=run, name="tickwise watch", daemon=True)
        thread.start()
        # The interpreter must not exit while the thread is inside watchfiles.
        return weakref.finalize(self, stop)

    def _folders(self) -> dict[Path, int]:
        """Folders are watched, since editors save by renaming. An inode shows a replaced one."""
        paths = {*map(os.path.abspath, self.contents), *map(os.path.realpath, self.contents)}
        folders = {next(filter(Path.is_dir, Path(path).parents), Path(path)) for path in paths}
        return {folder: folder.stat().st_ino for folder in folders}


def _content(file: Path) -> bytes | None:
    try:
        return file.read_bytes()
    except OSError:
        return None
