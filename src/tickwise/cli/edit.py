"""`tickwise edit`: the visual editor."""

import contextlib
import signal
import site
import sys
import sysconfig
import threading
import time
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Annotated

import typer

from tickwise.cli import options
from tickwise.cli.logic import load_logic
from tickwise.cli.output import print_stderr

if TYPE_CHECKING:
    from tickwise.editor import Editor


def edit(
    file: Annotated[
        Path, typer.Argument(metavar="FILE", help="The asset. A new one is made by the first save.")
    ],
    logic: options.Logic = None,
    port: Annotated[
        int | None,
        typer.Option(min=0, max=65535, metavar="N", help="By default 8642, or any that is free."),
    ] = None,
    sheet: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="An Aseprite export for a controller's preview."),
    ] = None,
    browser: Annotated[bool, typer.Option(help="Open the page in a browser.")] = True,
) -> None:
    """Edit an asset in the browser."""
    import webbrowser

    from tickwise.editor import Editor

    # Bytecode is dated to the second, so it could hide a quick change to the logic.
    sys.dont_write_bytecode = True
    fresh = _FreshLogic(logic, file)
    with Editor(file, fresh.load, port=port, sheet=sheet) as editor:
        _exit_on_signals()
        typer.echo(editor.url)
        print_stderr(
            f"Editing {file}{'' if file.exists() else ', a new file'}. Ctrl+C stops the editor."
        )
        if editor.has_recoverable_edits:
            print_stderr("An earlier editor left unsaved edits to this file. The page offers them.")
        if browser:
            # A browser that runs in the terminal would not return.
            threading.Thread(target=webbrowser.open, args=(editor.url,), daemon=True).start()
        try:
            _wait(editor)
        finally:
            # After a hang-up there is no terminal to write to.
            with contextlib.suppress(OSError):
                if editor.has_unsaved_edits:
                    print_stderr(_fate_of_edits(editor, file))


class _FreshLogic:
    """Imports the logic anew each time, with the user's own modules that it imports."""

    def __init__(self, names: list[str] | None, asset: Path) -> None:
        self._names = names
        self._asset = asset
        self._earlier = set(sys.modules)
        self._libraries: list[str | Path] = [
            *site.getsitepackages(),
            site.getusersitepackages(),
            sysconfig.get_path("stdlib"),
            sysconfig.get_path("platstdlib"),
            Path(__file__).parents[1],
        ]

    def load(self) -> list[ModuleType]:
        for name in set(sys.modules) - self._earlier:
            file = getattr(sys.modules[name], "__file__", None) or ""
            if file.endswith(".py") and not any(map(Path(file).is_relative_to, self._libraries)):
                del sys.modules[name]
        return load_logic(self._names, self._asset)


def _exit_on_signals() -> None:
    """Lets a hang-up or a request to terminate unwind the stack, unless it is ignored."""
    for number in signal.Signals:
        if number.name in ("SIGHUP", "SIGTERM") and signal.getsignal(number) == signal.SIG_DFL:
            signal.signal(number, lambda received, _: sys.exit(128 + received))


def _wait(editor: "Editor") -> None:
    """Returns at a Ctrl+C, unless there are unsaved edits of which the user has not been warned."""
    warned_of = None
    _wait_for_interrupt()
    while editor.has_unsaved_edits and editor.version != warned_of:
        warned_of = editor.version
        print_stderr(
            "There are unsaved edits. Save them in the page, or press Ctrl+C again to stop."
        )
        _wait_for_interrupt()


def _fate_of_edits(editor: "Editor", file: Path) -> str:
    if editor.backup_error:
        return f"The unsaved edits are lost: {editor.backup_error}."
    return f'The unsaved edits are kept. The next "tickwise edit {file}" offers them.'


def _wait_for_interrupt() -> None:
    with contextlib.suppress(KeyboardInterrupt):
        while True:
            time.sleep(60)
