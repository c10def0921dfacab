"""The editor as a whole: a session, its server, and the thread that watches its files."""

from collections.abc import Callable
from pathlib import Path
from typing import Self

from tickwise.animation.loading import is_controller
from tickwise.data.errors import TickwiseError
from tickwise.data.files import FilePath
from tickwise.editor.controllers.preview import Preview
from tickwise.editor.controllers.session import ControllerSession
from tickwise.editor.debugger.play import Player
from tickwise.editor.explorer import Explorer
from tickwise.editor.server import Server
from tickwise.editor.session import Session


class Editor:
    """Serves the editor for one asset at `url`, in the background, until it is closed.

    `load_logic` gives what `logic=` takes. It is called again when a file of that logic changes.
    An animation controller has no logic, and its preview draws from the Aseprite export `sheet`.
    Raises CompileError if the asset exists but cannot be read.
    """

    def __init__(
        self,
        path: FilePath,
        load_logic: Callable[[], object] = lambda: None,
        *,
        port: int | None = None,
        sheet: FilePath | None = None,
    ) -> None:
        self._session: Session | ControllerSession
        self._player: Player | None = None
        self._explorer: Explorer | None = None
        if is_controller(path):
            self._session = opened = ControllerSession(path)
            preview = Preview(opened.path, lambda: opened.latest, Path(sheet) if sheet else None)
            channels = {"preview": preview.channel}
        elif sheet:
            raise TickwiseError(f"{path} is no animation controller, so it has no use for a sheet")
        else:
            self._session = session = Session(path, load_logic)
            self._player = Player(lambda: session.latest)
            self._explorer = Explorer(lambda: session.latest)
            channels = {"play": self._player.channel, "explore": self._explorer.channel}
        self._server = Server({"editor": self._session.channel, **channels}, port)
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
        if self._player:
            self._player.stop()
        if self._explorer:
            self._explorer.close()
        self._server.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()
