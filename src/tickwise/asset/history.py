"""The half of a document that keeps its text: undo steps, and the file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from tickwise.asset.draft import Draft
from tickwise.asset.errors import ChangedOnDiskError, EditError
from tickwise.asset.reader import default_name
from tickwise.asset.revision import Revision
from tickwise.asset.source import Source
from tickwise.asset.undo import Change
from tickwise.data.files import FilePath, write_atomically

# The way to another text, and the generation of that text.
_Step = tuple[Change, int]


class History:
    # Says which texts can be edited.
    _revision: type[Revision] = Revision

    def __init__(self, source: Source, path: Path | None = None) -> None:
        self._revision.require_editable(source)
        self._path = path
        self._encoding = source.encoding
        self._now = self._revision(source.text, source.file)
        self._saved = source.text if path else None
        # Each outside change that is read begins a generation. Undo can take the text back to an
        # older one than the file's, and then a save would lose that change.
        self._generations = count(1)
        self._generation = self._file_generation = 0
        self._undo: list[_Step] = []
        self._redo: list[_Step] = []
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
    def base(self) -> str | None:
        """The file's text as last read or saved, or None if the edits did not start from that."""
        return self._saved if self._generation >= self._file_generation else None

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
        before, generation = self._now, self._generation
        self._open_steps += 1
        try:
            yield
            if self._open_steps == 1 and self.text != before.base:
                self._undo.append((Change.between(self.text, before.base), generation))
                self._redo.clear()
        except BaseException:
            self._now, self._generation = before, generation
            raise
        finally:
            self._open_steps -= 1

    def set_text(self, text: str) -> None:
        """Replaces the whole text. Raises CompileError if it cannot be read."""
        self._adopt(Source(text, self._now.file))

    def restore(self, text: str, base: str | None) -> None:
        """Like `set_text`, for the `text` and the `base` of an earlier document of this file."""
        self.set_text(text)
        self._generation = self._file_generation - (base != self._saved)

    def changed_on_disk(self) -> bool:
        """Whether the file now holds something else than was opened or last saved."""
        if self._path is None:
            return False
        source = Source.open(self._path)
        return not source.readable or source.text != self._saved

    def reload(self, path: FilePath | None = None) -> None:
        """Reads the file again, as an undo step. With `path`, that becomes the document's file.

        Raises CompileError if it cannot be read.
        """
        self._require_no_step("reload")
        target = self._path if path is None else Path(path).absolute()
        if target is None:
            raise EditError("the document has no file to reload")
        source = Source.open(target)
        self._adopt(source)
        if source.text != self._saved:
            self._file_generation = next(self._generations)
        self._generation = self._file_generation
        self._path, self._saved, self._encoding = target, source.text, source.encoding
        self._now = self._revision(source.text, self._now.file if path is None else os.fspath(path))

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
        self._path, self._saved, self._now = target, self.text, self._revision(self.text, file)
        self._file_generation = min(self._generation, self._file_generation)

    @contextmanager
    def _editing(self) -> Iterator[Draft]:
        """One edit, made on a copy."""
        with self.step():
            draft = self._now.draft()
            yield draft
            self._now = self._now.after(draft)

    def _adopt(self, source: Source) -> None:
        self._revision.require_editable(source)
        with self.step():
            self._now = self._revision(source.text, self._now.file)

    def _travel(self, changes: list[_Step], inverses: list[_Step]) -> bool:
        self._require_no_step("undo or redo")
        if not changes:
            return False
        change, generation = changes.pop()
        text, inverse = change.apply(self.text)
        inverses.append((inverse, self._generation))
        self._now, self._generation = self._revision(text, self._now.file), generation
        return True

    def _require_no_step(self, action: str) -> None:
        if self._open_steps:
            raise EditError(f"cannot {action} inside a step: end the step first")
