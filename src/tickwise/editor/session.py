"""One asset file that is open in the editor, and the requests that its page makes."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tickwise.asset import PRESETS, ChangedOnDiskError, Document
from tickwise.asset.source import Source
from tickwise.catalog import Catalog
from tickwise.compiler import Report, check_text
from tickwise.data.diagnostics import CompileError, Diagnostic
from tickwise.data.errors import TickwiseError
from tickwise.data.files import FilePath
from tickwise.editor import vocabulary
from tickwise.editor.channel import Channel, RefusalError
from tickwise.editor.edits import apply
from tickwise.editor.findings import compiled_view, problem_view
from tickwise.editor.stubs import stub
from tickwise.editor.view import Json, graph_view
from tickwise.editor.watch import Watch

Edits = Sequence[Sequence[Any]]
# How often whoever serves a session calls its `poll`.
POLL_SECONDS = 0.15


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
        self._asset_watch, self._logic_watch, self._link_watch = Watch(), Watch(), Watch()
        self._asset_watch.add([str(self.path)])
        self.document = _open(self.path)
        self._load_logic = load_logic
        self._on_save = on_save
        self._adopt_logic()
        self._outside: Json | None = None
        self._revision = 0
        self._lock = threading.Lock()
        changes = (self.open, self.edit, self.undo, self.redo, self.reload, self.keep, self.save)
        questions = (self.preview, self.copy, stub)
        self.channel = Channel({each.__name__: each for each in (*changes, *questions)})

    def open(self) -> Json:
        return self._change(lambda: None)

    def edit(self, edits: Edits) -> Json:
        return self._change(lambda: apply(self.document, edits))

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
            has_news = self._link_watch.changed()
            if self._logic_watch.changed():
                has_news = True
                self._retry_logic()
            if self._asset_watch.changed():
                has_news |= self._notice_outside_change()
            if has_news:
                self.channel.publish("snapshot", self._snapshot())

    def _change(self, action: Callable[[], object]) -> Json:
        with self._lock:
            made = action()
            snapshot = self._snapshot()
        if self.channel.pages > 1:
            self.channel.publish("snapshot", snapshot)
        return {"snapshot": snapshot, "made": made if isinstance(made, list) else []}

    def _check(self) -> Report:
        report = check_text(self.document.text, self._catalog, file=self.path)
        self._link_watch.add(report.links)
        return report

    def _problems(self, report: Report) -> list[Json]:
        found = (*self._logic_problems, *report.errors, *report.warnings)
        return [problem_view(each, str(self.path)) for each in found]

    def _snapshot(self) -> Json:
        report, graph = self._check(), graph_view(self.document)
        self._revision += 1
        return {
            "revision": self._revision,
            "file": self.path.name,
            "dirty": self.document.dirty or not self.path.exists(),
            "canUndo": self.document.can_undo,
            "canRedo": self.document.can_redo,
            "outside": self._outside,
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
        self._logic_watch.add(getattr(module, "__file__", "") for module in modules)
        self._logic_problems: tuple[Diagnostic, ...] = ()
        self._logic_watch.add(each.file for each in self._catalog)
        self._logic_watch.add(each.location.file for each in self._catalog.diagnostics)

    def _retry_logic(self) -> None:
        """While the logic cannot be imported, the last that could stays in use."""
        try:
            self._adopt_logic()
        except CompileError as error:
            self._logic_problems = error.diagnostics
            self._logic_watch.add(each.location.file for each in error.diagnostics)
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
            Document.load(self.path)
            if self.document.dirty:
                self._outside = {"error": None}
            else:
                self._reload()
        except CompileError as error:
            first = error.diagnostics[0]
            line = f"line {first.location.line}: " if first.location.line else ""
            self._outside = {"error": f"{line}{first.message}"}
        return True

    def _forget_outside(self) -> None:
        self._outside = None

    def _reload(self) -> None:
        if self.document.path is None:
            self.document = Document.load(self.path)
        else:
            self.document.reload()
        self._outside = None

    def _save(self, overwrite: bool) -> None:
        with _refusing_failed_saves():
            if self.document.path is not None:
                self.document.save(overwrite=overwrite)
            elif _has_content(self.path) and not overwrite:
                raise ChangedOnDiskError(f"{self.path} was made by something else")
            else:
                self.document.save(self.path)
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


def _open(path: Path) -> Document:
    if _has_content(path):
        return Document.load(path)
    if not path.parent.is_dir():
        raise TickwiseError(f"cannot make {path.name}: there is no folder {path.parent}")
    document = Document.new(path.stem)
    document.add_layer("main")
    # Read again, so that the layer is not something to undo.
    return Document.loads(document.text, str(path))
