"""One asset file that is open in the editor, and the requests that its page makes."""

import contextlib
import logging
import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tickwise.animation.loading import is_controller
from tickwise.asset import PRESETS, ChangedOnDiskError, Document
from tickwise.asset.source import Source
from tickwise.catalog import Catalog
from tickwise.compiler import Graph, Report, check_text
from tickwise.data.diagnostics import CompileError, Diagnostic
from tickwise.data.errors import TickwiseError
from tickwise.data.files import FilePath
from tickwise.data.watch import FileWatch
from tickwise.editor import vocabulary
from tickwise.editor.channel import Channel, RefusalError
from tickwise.editor.edits import apply, is_structural
from tickwise.editor.findings import compiled_view, problem_view
from tickwise.editor.recovery import Recovery
from tickwise.editor.side_effects import reporting_side_effects
from tickwise.editor.stubs import stub
from tickwise.editor.view import Json, graph_view
from tickwise.editor.wording import for_forms

Edits = Sequence[Sequence[Any]]


class _PreviewOverError(Exception):
    """Leaves a step, which takes its edits back."""


class Session:
    """The document behind `channel`. A missing or blank file starts with one empty layer.

    `load_logic` gives what `logic=` takes, and is called again when one of its files changes.
    `on_save` hears of each save.
    """

    def __init__(
        self,
        path: FilePath,
        load_logic: Callable[[], object] = lambda: None,
        on_save: Callable[[Report], None] = lambda report: None,
    ) -> None:
        self.path = Path(path).absolute()
        self._watch = FileWatch()
        self._watch.add([self.path])
        self._logic_files: set[Path] = set()
        self.document = _open(self.path)
        self._first_text = self.document.text
        self.recovery = Recovery(self.path)
        for backup in [each for each in self.recovery.found if each.text == self._first_text]:
            self.recovery.discard(backup)
        # Grows with each edit, undo, redo and save that changes anything.
        self.version = 0
        self._load_logic = load_logic
        self._on_save = on_save
        self._adopt_logic()
        self._outside: Json | None = None
        self._checked: tuple[str, Report] | None = None
        # What the page was last told, which unlike `_checked` is never a preview.
        self.latest: tuple[Graph | None, Catalog] = None, self._catalog
        self._revision = 0
        self._lock = threading.Lock()
        changes = (self.open, self.edit, self.undo, self.redo, self.save)
        answers = (self.reload, self.keep, self.recover, self.discard)
        requests = (*changes, *answers, self.preview, self.copy, stub)
        self.channel = Channel({each.__name__: each for each in requests})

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
            apply(self.document, edits)
            problems = self._problems(self._check())
            raise _PreviewOverError
        return problems

    def copy(self, states: list[str]) -> str:
        with self._lock:
            return self.document.copy(*states)

    def poll(self) -> None:
        """Looks for changes to the asset, its logic and the assets that it links."""
        with self._lock:
            changed = self._watch.changes()
            if has_news := bool(changed - {self.path}):
                self._checked = None
            if changed & self._logic_files:
                self._retry_logic()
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
        with self.document.step(), reporting_side_effects(self.document, edits) as notes:
            made = apply(self.document, edits)
            if is_guarded and (errors := self._check().errors):
                raise RefusalError(for_forms(errors[0].message), breaksGraph=True)
        return {"made": made, "notes": notes}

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

    def _check(self) -> Report:
        text = self.document.text
        if self._checked is None or self._checked[0] != text:
            self._checked = text, check_text(text, self._catalog, file=self.path)
            self._watch.add(self._checked[1].links)
        return self._checked[1]

    def _problems(self, report: Report) -> list[Json]:
        found = (*self._logic_problems, *report.errors, *report.warnings)
        return [problem_view(each, str(self.path)) for each in found]

    def _snapshot(self) -> Json:
        report, graph = self._check(), graph_view(self.document)
        self.latest = report.graph, self._catalog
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
            "graph": graph,
            "problems": self._problems(report),
            "logic": vocabulary.logic_views(self._catalog) + vocabulary.subtree_views(graph),
            "terms": vocabulary.terms(graph, self._catalog),
            "choices": vocabulary.choices(self._catalog),
            "presets": PRESETS,
            "compiled": report.graph and compiled_view(report.graph),
        }

    def _adopt_logic(self) -> None:
        logic = self._load_logic()
        self._catalog = Catalog(logic)
        # A module is watched even while it holds no logic yet.
        modules = logic if isinstance(logic, list | tuple) else [logic]
        self._watch_logic(getattr(module, "__file__", "") for module in modules)
        self._logic_problems: tuple[Diagnostic, ...] = ()
        self._watch_logic(each.file for each in self._catalog)
        self._watch_logic(each.location.file for each in self._catalog.diagnostics)

    def _watch_logic(self, files: Iterable[str]) -> None:
        self._logic_files.update(map(Path, filter(None, files)))
        self._watch.add(self._logic_files)

    def _retry_logic(self) -> None:
        """While the logic cannot be imported, the last that could stays in use."""
        try:
            self._adopt_logic()
        except CompileError as error:
            self._logic_problems = error.diagnostics
            self._watch_logic(each.location.file for each in error.diagnostics)
        except Exception as error:
            # Importing runs the user's code, which may raise anything.
            message = f"the logic cannot be loaded: {error}"
            self._logic_problems = (Diagnostic("error", "import-failed", message),)

    def _is_changed_on_disk(self) -> bool:
        is_new = self.document.path is None
        return _has_content(self.path) if is_new else self.document.changed_on_disk()

    def _notice_outside_change(self) -> bool:
        """Whether the page has anything to hear."""
        before = self._outside
        self._outside = None
        if not self._is_changed_on_disk():
            return before is not None
        try:
            _load(self.path)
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
        _load(self.path)
        self.document.reload(self.path)
        self._outside = None

    def _save(self, overwrite: bool) -> None:
        document, is_new = self.document, self.document.path is None
        # Undo, or a recovery, may have brought back text from before the file's last change.
        if not overwrite and document.base is None and document.dirty and _has_content(self.path):
            verb = "made" if is_new else "changed"
            raise RefusalError(f"{self.path} was {verb} by something else", changedOnDisk=True)
        with _refusing_failed_saves():
            document.save(self.path if is_new else None, overwrite=overwrite)
        self._outside = None
        self._on_save(self._check())


@contextlib.contextmanager
def _refusing_failed_saves() -> Iterator[None]:
    try:
        yield
    except ChangedOnDiskError as error:
        raise RefusalError(str(error), changedOnDisk=True) from error
    except OSError as error:
        message = f"cannot save {error.filename}: {error.strerror}. Your edits are still here"
        raise RefusalError(message) from error


def _has_content(path: Path) -> bool:
    source = Source.open(path)
    return bool(source.text.strip()) if source.readable else path.exists()


def _load(path: Path) -> Document:
    if is_controller(path):
        raise TickwiseError(
            f"{path.name} is an animation controller, and the editor can edit only graphs. "
            'Change it in a text editor; "tickwise check" and "tickwise diagram" read it'
        )
    return Document.load(path)


def _open(path: Path) -> Document:
    if _has_content(path):
        return _load(path)
    if not path.parent.is_dir():
        raise TickwiseError(f"cannot make {path.name}: there is no folder {path.parent}")
    document = Document.new(path.stem)
    document.add_layer("main")
    # Read again, so that the layer is not something to undo.
    return Document.loads(document.text, str(path))
