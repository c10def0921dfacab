"""The editor as a whole: a session, its server, and the thread that watches its files."""

import logging
import threading
from collections.abc import Callable
from typing import Self

from tickwise.data.files import FilePath
from tickwise.editor.server import Server
from tickwise.editor.session import POLL_SECONDS, Session


class Editor:
    """Serves the editor for one asset at `url`, in the background, until it is closed.

    `load_logic` gives what `logic=` takes. It is called again when a file of that logic changes.
    Raises CompileError if the asset exists but cannot be read.
    """

    def __init__(
        self,
        path: FilePath,
        load_logic: Callable[[], object] = lambda: None,
        *,
        port: int | None = None,
    ) -> None:
        self._session = Session(path, load_logic)
        self._server = Server({"editor": self._session.channel}, port)
        self.url = self._server.url
        self._closed = threading.Event()
        self._watcher = threading.Thread(target=self._watch, name="tickwise-watch", daemon=True)
        self._watcher.start()

    @property
    def has_unsaved_edits(self) -> bool:
        document = self._session.document
        return document.dirty and (document.can_undo or document.can_redo)

    def close(self) -> None:
        self._closed.set()
        self._watcher.join()
        self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _watch(self) -> None:
        while not self._closed.wait(POLL_SECONDS):
            try:
                self._session.poll()
            except Exception:
                # The next change on disk must still be noticed.
                logging.getLogger("tickwise.editor").exception("a change on disk could not be read")
