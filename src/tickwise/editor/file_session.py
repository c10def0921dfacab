"""A file that is open in the editor, whatever it holds: edits, saves, and changes on disk."""

import contextlib
import logging
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import Any, Generic, TypeVar

from tickwise.asset import ChangedOnDiskError
from tickwise.asset.findings import Findings
from tickwise.asset.history import History
from tickwise.asset.source import Source
from tickwise.data.diagnostics import CompileError
from tickwise.data.errors import TickwiseError
from tickwise.data.files import FilePath
from tickwise.data.watch import FileWatch
from tickwise.editor.channel import Channel, RefusalError
from tickwise.editor.edits import is_structural
from tickwise.editor.recovery import Recovery
from tickwise.editor.view import Json
from tickwise.editor.wording import for_forms

Edits = Sequence[Sequence[Any]]
D = TypeVar("D", bound=History)


class _PreviewOverError(Exception):
    """Leaves a step, which takes its edits back."""


class FileSession(ABC, Generic[D]):
    """The document behind `channel`, which also answers `more_requests`."""

    def __init__(self, path: FilePath, *more_requests: Callable[..., object]) -> None:
        self.path = Path(path).absolute()
        self._watch = FileWatch()
        self._watch.add([self.path])
        self.document = self._open()
        self._first_text = self.document.text
        self.recovery = Recovery(self.path)
        for backup in [each for each in self.recovery.found if each.text == self._first_text]:
            self.recovery.discard(backup)
        # Grows with each edit, undo, redo and save that changes anything.
        self.version = 0
        self._outside: Json | None = None
        self._revision = 0
        self._lock = threading.Lock()
        changes = (self.open, self.edit, self.undo, self.redo, self.save)
        answers = (self.reload, self.keep, self.recover, self.discard)
        requests: tuple[Callable[..., object], ...]
        requests = (*changes, *answers, self.preview, *more_requests)
        self.channel = Channel({each.__name__: each for each in requests})

    @abstractmethod
    def _load(self) -> D:
        """What is on disk now. Raises TickwiseError if this kind of session cannot edit it."""

    def _open(self) -> D:
        return self._load()

    @abstractmethod
    def _apply(self, edits: Edits) -> Json:
        """Gives the ids of what the edits `made`, and `notes` on what else they changed."""

    @abstractmethod
    def _check(self) -> Findings: ...

    @abstractmethod
    def _problems(self) -> list[Json]: ...

    @abstractmethod
    def _content(self) -> Json:
        """The part of a snapshot that tells what the document says."""

    @abstractmethod
    def _notice_other_files(self, changed: Collection[Path]) -> None: ...

    @property
    def has_unsaved_edits(self) -> bool:
        is_new = self.document.path is None
        return self.document.text != self._first_text if is_new else self.document.dirty

    def open(self) -> Json:
        return self._change(lambda: None)

    def edit(self, edits: Edits, allow_errors: bool = False) -> Json:
        """A change of structure that gives a valid graph an error needs `allow_errors`."""
        return self._change(lambda: self._edit(edits, allow_errors))

    def undo(self) -> Json:
        return self._change(lambda: self.document.undo())

    def redo(self) -> Json:
        return self._change(lambda: self.document.redo())

    def reload(self) -> Json:
        """Takes what is on disk. Undo brings back any edits that were not saved."""
        return self._change(self._reload)

    def keep(self) -> Json:
        """Stops asking about a change on disk. A save will ask once more."""
        return self._change(self._forget_outside)

    def recover(self) -> Json:
        """Takes the newest of the edits that earlier editors left unsaved, as an undo step."""
        return self._change(self._recover)

    def discard(self) -> Json:
        """Deletes them instead."""
        return self._change(self._discard)

    def save(self, overwrite: bool = False) -> Json:
        return self._change(lambda: self._save(overwrite))

    def preview(self, edits: Edits) -> list[Json]:
        """The problems that there would be after `edits`."""
        problems: list[Json] = []
        with self._lock, contextlib.suppress(_PreviewOverError), self.document.step():
            self._apply(edits)
            problems = self._problems()
            raise _PreviewOverError
        return problems

    def poll(self) -> None:
        """Looks for changes to the asset, and to the other files that it depends on."""
        with self._lock:
            changed = self._watch.changes()
            if has_news := bool(changed - {self.path}):
                self._notice_other_files(changed)
            if self.path in changed:
                has_news |= self._notice_outside_change()
            if has_news:
                self.channel.publish("snapshot", self._snapshot())

    def follow(self) -> Callable[[], object]:
        """Polls whenever a file may have changed, until the function that it returns is called."""

        def poll() -> None:
            try:
                self.poll()
            except Exception:
                # The next change on disk must still be noticed.
                logging.getLogger("tickwise.editor").exception("a change on disk could not be read")

        return self._watch.follow(poll)

    def _change(self, action: Callable[[], object]) -> Json:
        with self._lock:
            before = self.document.text, self.document.dirty
            outcome = action()
            self.version += (self.document.text, self.document.dirty) != before
            # Before the page hears of an edit, so that no kill can lose one that it has shown.
            self._back_up()
            snapshot = self._snapshot()
        if self.channel.pages > 1:
            self.channel.publish("snapshot", snapshot)
        return {"snapshot": snapshot, "made": []} | (outcome if isinstance(outcome, dict) else {})

    def _edit(self, edits: Edits, allow_errors: bool) -> Json:
        is_guarded = not allow_errors and is_structural(edits) and self._check().ok
        with self.document.step():
            outcome = self._apply(edits)
            if is_guarded and (errors := self._check().errors):
                raise RefusalError(for_forms(errors[0].message), breaksGraph=True)
        return outcome

    def _back_up(self) -> None:
        if self.has_unsaved_edits:
            self.recovery.write(self.document.text, self.document.base)
        else:
            self.recovery.clear()

    def _recover(self) -> None:
        for backup in self.recovery.found[-1:]:
            self.document.restore(backup.text, backup.base)
            self._back_up()
            if self.recovery.error:
                # It is still the only copy on disk.
                self.recovery.found.remove(backup)
            else:
                self.recovery.discard(backup)

    def _discard(self) -> None:
        for backup in self.recovery.found[-1:]:
            self.recovery.discard(backup)

    def _is_changed_on_disk(self) -> bool:
        is_new = self.document.path is None
        return has_content(self.path) if is_new else self.document.changed_on_disk()

    def _notice_outside_change(self) -> bool:
        """Whether the page has anything to hear."""
        before = self._outside
        self._outside = None
        if not self._is_changed_on_disk():
            return before is not None
        try:
            self._load()
            if self.has_unsaved_edits:
                self._outside = {"error": None}
            else:
                self._reload()
        except CompileError as error:
            first = error.diagnostics[0]
            line = f"line {first.location.line}: " if first.location.line else ""
            self._outside = {"error": f"{line}{first.message}"}
        except TickwiseError as error:
            self._outside = {"error": str(error)}
        return True

    def _forget_outside(self) -> None:
        self._outside = None

    def _reload(self) -> None:
        self._load()
        self.document.reload(self.path)
        self._outside = None

    def _save(self, overwrite: bool) -> None:
        document, is_new = self.document, self.document.path is None
        # Undo, or a recovery, may have brought back text from before the file's last change.
        if not overwrite and document.base is None and document.dirty and has_content(self.path):
            verb = "made" if is_new else "changed"
            raise RefusalError(f"{self.path} was {verb} by something else", changedOnDisk=True)
        with _refusing_failed_saves():
            document.save(self.path if is_new else None, overwrite=overwrite)
        self._outside = None

    def _snapshot(self) -> Json:
        self._revision += 1
        return {
            "revision": self._revision,
            "file": self.path.name,
            "dirty": self.document.dirty or not self.path.exists(),
            "canUndo": self.document.can_undo,
            "canRedo": self.document.can_redo,
            "outside": self._outside,
            "recoverable": self.recovery.found[-1].time if self.recovery.found else None,
            "hasUnsavedEdits": self.has_unsaved_edits,
            "backupError": self.recovery.error,
            "problems": self._problems(),
            **self._content(),
        }


@contextlib.contextmanager
def _refusing_failed_saves() -> Iterator[None]:
    try:
        yield
    except ChangedOnDiskError as error:
        raise RefusalError(str(error), changedOnDisk=True) from error
    except OSError as error:
        message = f"cannot save {error.filename}: {error.strerror}. Your edits are still here"
        raise RefusalError(message) from error


def has_content(path: Path) -> bool:
    source = Source.open(path)
    return bool(source.text.strip()) if source.readable else path.exists()
