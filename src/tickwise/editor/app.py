"""The editor as a whole: a session, its server, and the thread that watches its files."""

from collections.abc import Callable
from typing import Self

from tickwise.data.files import FilePath
from tickwise.editor.debugger.play import Player
from tickwise.editor.server import Server
from tickwise.editor.session import Session


class Editor:
    """Serves the editor for one asset at `url`, in the background, until it is closed.

    `load_logic` gives what `logic=` takes. It is called again when a file of that logic changes.
    Raises CompileError if the asset exists but cannot be read, and TickwiseError if it is an
    animation controller.
    """

    def __init__(
        self,
        path: FilePath,
        load_logic: Callable[[], object] = lambda: None,
        *,
        port: int | None = None,
    ) -> None:
        self._session = Session(path, load_logic)
        self._player = Player(lambda: self._session.latest)
        self._server = Server({"editor": self._session.channel, "play": self._player.channel}, port)
        self.url = self._server.url
        self._stop_following = self._session.follow()

    @property
    def has_unsaved_edits(self) -> bool:
        return self._session.has_unsaved_edits

    @property
    def version(self) -> int:
        """A number that grows with each edit and each save."""
        return self._session.version

    @property
    def has_recoverable_edits(self) -> bool:
        """Whether the page is offering edits that an earlier editor left unsaved."""
        return bool(self._session.recovery.found)

    @property
    def backup_error(self) -> str | None:
        """Why the unsaved edits would not outlive this editor, or None if they would."""
        return self._session.recovery.error

    def close(self) -> None:
        self._stop_following()
        self._player.stop()
        self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
