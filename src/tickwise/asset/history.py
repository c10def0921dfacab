"""The half of a document that keeps its text: undo steps, and the file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tickwise.asset.draft import Draft
from tickwise.asset.errors import ChangedOnDiskError, EditError
from tickwise.asset.reader import default_name
from tickwise.asset.revision import Revision, require_editable
from tickwise.asset.settle import settle
from tickwise.asset.source import Source
from tickwise.asset.undo import Change
from tickwise.data.files import FilePath, write_atomically


class History:
    def __init__(self, source: Source, path: Path | None = None) -> None:
        require_editable(source)
        self._path = path
        self._encoding = source.encoding
        self._now = Revision(source.text, source.file)
        self._saved = source.text if path else None
        self._undo: list[Change] = []
        self._redo: list[Change] = []
        self._open_steps = 0

    @property
    def path(self) -> Path | None:
        """The file that it was opened from or last saved to."""
        return self._path

    @property
    def text(self) -> str:
        self._now = self._now.written()
        return self._now.base

    def to_bytes(self) -> bytes:
        """What a save writes: the text, in the encoding that it came in."""
        return self._encoding.encode(self.text)

    @property
    def dirty(self) -> bool:
        """Whether the text differs from what was opened or last saved."""
        return self.text != self._saved

    @property
    def can_undo(self) -> bool:
        return bool(self._undo)

    @property
    def can_redo(self) -> bool:
        return bool(self._redo)

    def undo(self) -> bool:
        """Takes back the last step. False if there is none."""
        return self._travel(self._undo, self._redo)

    def redo(self) -> bool:
        return self._travel(self._redo, self._undo)

    @contextmanager
    def step(self) -> Iterator[None]:
        """Makes the edits inside one undo step. An exception takes them all back."""
        before = self._now
        self._open_steps += 1
        try:
            yield
            if self._open_steps == 1 and self.text != before.base:
                self._undo.append(Change.between(self.text, before.base))
                self._redo.clear()
        except BaseException:
            self._now = before
            raise
        finally:
            self._open_steps -= 1

    def set_text(self, text: str) -> None:
        """Replaces the whole text. Raises CompileError if it cannot be read."""
        self._adopt(Source(text, self._now.file))

    def changed_on_disk(self) -> bool:
        """Whether the file now holds something else than was opened or last saved."""
        if self._path is None:
            return False
        source = Source.open(self._path)
        return not source.readable or source.text != self._saved

    def reload(self) -> None:
        """Reads the file again, as an undo step. Raises CompileError if it cannot be read."""
        self._require_no_step("reload")
        if self._path is None:
            raise EditError("the document has no file to reload")
        source = Source.open(self._path)
        self._adopt(source)
        self._saved, self._encoding = source.text, source.encoding

    def save(self, path: FilePath | None = None, *, overwrite: bool = False) -> None:
        """Writes the file atomically. With `path`, that becomes the document's file.

        Raises ChangedOnDiskError, unless `overwrite`, if its own file was changed from outside.
        """
        self._require_no_step("save")
        target = self._path if path is None else Path(path).absolute()
        if target is None:
            raise EditError("the document has no file yet: give save() a path")
        if target == self._path and not overwrite and target.exists() and self.changed_on_disk():
            message = f"{target} was changed by something else: reload it, or overwrite it"
            raise ChangedOnDiskError(message)
        file = self._now.file if path is None else os.fspath(path)
        with self.step():
            if default_name(file) != default_name(self._now.file):
                # A graph with no name of its own would take that of the new file, and new ids.
                with self._editing() as draft:
                    draft.graph.put("name", draft.graph.data.get("name") or draft.graph.name)
            write_atomically(target, self.to_bytes())
        self._path, self._saved, self._now = target, self.text, Revision(self.text, file)

    @contextmanager
    def _editing(self) -> Iterator[Draft]:
        """One edit, made on a copy."""
        with self.step():
            draft = self._now.draft()
            yield draft
            settle(draft)
            self._now = Revision(self._now.base, self._now.file, draft.graph.data)

    def _adopt(self, source: Source) -> None:
        require_editable(source)
        with self.step():
            self._now = Revision(source.text, self._now.file)

    def _travel(self, changes: list[Change], inverses: list[Change]) -> bool:
        self._require_no_step("undo or redo")
        if not changes:
            return False
        text, inverse = changes.pop().apply(self.text)
        inverses.append(inverse)
        self._now = Revision(text, self._now.file)
        return True

    def _require_no_step(self, action: str) -> None:
        if self._open_steps:
            raise EditError(f"cannot {action} inside a step: end the step first")
