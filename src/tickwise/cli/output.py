"""What commands print. Results go to stdout and all else to stderr; no text is read as markup."""

import json
import math
import sys
import sysconfig
import traceback
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, redirect_stdout
from enum import Enum
from pathlib import Path
from time import monotonic
from typing import Any

import numpy as np
import typer

from tickwise.data.diagnostics import CompileError, Diagnostic, columns, printable
from tickwise.data.vectors import VECTORS

_COLOURS = {"error": "red", "warning": "yellow"}
# The start of the file names that are no help in a traceback of the user's code.
_MACHINERY = (str(Path(__file__).parents[1]), "<frozen", "<tickwise")
_QUIET_SECONDS = 1.0


def print_stderr(text: str) -> None:
    """Say something that is not the result."""
    typer.echo(text, err=True)


def print_json(data: object) -> None:
    """Print strict JSON: enum members by name, and numbers that are not finite as text."""
    typer.echo(json.dumps(_plain(data), indent=2, default=str))


def print_file(text: str) -> None:
    """Print what may be redirected to a file: UTF-8, whatever the terminal's encoding is."""
    sys.stdout.buffer.write(text.encode())


def stdout_to_stderr(is_wanted: bool = True) -> AbstractContextManager[object]:
    """Send whatever the user's code prints to stderr, so that JSON stays JSON."""
    return redirect_stdout(sys.stderr if is_wanted else sys.stdout)


def styled(diagnostic: Diagnostic) -> str:
    """A diagnostic in colours, which `typer.echo` drops unless it writes to a terminal."""
    label = f"{diagnostic.severity}[{printable(diagnostic.code)}]"
    coloured = typer.style(label, fg=_COLOURS[diagnostic.severity], bold=True)
    return str(diagnostic).replace(label, coloured, 1)


def describe_error(error: BaseException) -> str:
    if isinstance(error, CompileError):
        return "\n".join(map(styled, error.diagnostics))
    message = str(error)
    if isinstance(error, OSError) and error.filename and error.strerror:
        message = f"{error.filename}: {error.strerror}"
    lines = [*message.splitlines(), *user_frames(error.__cause__)]
    return typer.style("error: ", fg="red", bold=True) + "\n".join(map(printable, lines))


def user_frames(error: BaseException | None) -> list[str]:
    """The lines of the user's own code that an exception passed through, innermost last."""
    frames = traceback.extract_tb(error.__traceback__) if error else []
    lines = [
        f"  at {frame.filename}:{frame.lineno}, in {frame.name}: {frame.line or ''}".rstrip(": ")
        for frame in frames
        if not frame.filename.startswith(_MACHINERY) and not _is_standard(frame.filename)
    ]
    return lines[-8:]


def _is_standard(file: str) -> bool:
    return file.startswith(sysconfig.get_path("stdlib")) and "site-packages" not in file


def format_value(value: Any, truths: tuple[str, str] = ("False", "True")) -> str:
    if isinstance(value, dict):
        return ", ".join(f"{key} {format_value(item, truths)}" for key, item in value.items())
    if isinstance(value, tuple) and hasattr(value, "_asdict") and not isinstance(value, VECTORS):
        return f"({format_value(value._asdict(), truths)})"
    if isinstance(value, tuple | list):
        return f"[{', '.join(format_value(item, truths) for item in value)}]"
    if isinstance(value, bool):
        return truths[value]
    return f"{value:.6g}" if isinstance(value, float) else str(getattr(value, "name", value))


def table(rows: Iterable[Sequence[object]], align: str = "", indent: str = "") -> str:
    """Rows as columns of text. `align` has a ">" in the place of each that is set to the right."""
    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(columns, column)) for column in zip(*cells, strict=True)]

    def padded(column: int, cell: str) -> str:
        padding = " " * (widths[column] - columns(cell))
        return padding + cell if align[column : column + 1] == ">" else cell + padding

    lines = ("  ".join(padded(*each) for each in enumerate(row)) for row in cells)
    return "\n".join((indent + line).rstrip() for line in lines)


@contextmanager
def progress(label: str, total: int) -> Iterator[Callable[[int], None]]:
    """Gives a function to call with the count so far. It shows on stderr once the work is long."""
    from rich.console import Console
    from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

    console = Console(stderr=True)
    parts = (BarColumn(), MofNCompleteColumn(), label, TimeRemainingColumn())
    bar = Progress(*parts, console=console, transient=True, redirect_stdout=False)
    task = bar.add_task(label, total=total)
    due = monotonic() + _QUIET_SECONDS

    def report(done: int) -> None:
        nonlocal due
        if monotonic() < due:
            return
        if console.is_terminal:
            bar.start()
            bar.update(task, completed=done)
        else:
            print_stderr(f"{done:,} of {total:,} {label}")
        due = monotonic() + (0.1 if console.is_terminal else 5.0)

    try:
        yield report
    finally:
        if bar.live.is_started:
            bar.stop()


def _plain(data: Any) -> Any:
    if isinstance(data, Enum):
        return data.value if isinstance(data, str) else data.name
    if isinstance(data, np.generic | np.ndarray):
        data = data.tolist()
    if isinstance(data, Mapping):
        return {str(key): _plain(value) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [_plain(item) for item in data]
    return str(data) if isinstance(data, float) and not math.isfinite(data) else data
