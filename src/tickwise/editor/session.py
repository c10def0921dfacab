"""A graph that is open in the editor, with its logic."""

from collections.abc import Callable, Collection, Iterable
from pathlib import Path

from tickwise.animation.loading import is_controller
from tickwise.asset import PRESETS, Document
from tickwise.catalog import Catalog
from tickwise.compiler import Graph, Report, check_text
from tickwise.data.diagnostics import CompileError, Diagnostic
from tickwise.data.errors import TickwiseError
from tickwise.data.files import FilePath
from tickwise.editor import vocabulary
from tickwise.editor.edits import apply
from tickwise.editor.file_session import Edits, FileSession, has_content
from tickwise.editor.findings import compiled_view, problem_view
from tickwise.editor.side_effects import reporting_side_effects
from tickwise.editor.stubs import stub
from tickwise.editor.view import Json, graph_view, with_positions


class Session(FileSession[Document]):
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
        super().__init__(path, self.copy, stub)
        self._logic_files: set[Path] = set()
        self._load_logic = load_logic
        self._on_save = on_save
        self._adopt_logic()
        self._checked: tuple[str, Report] | None = None
        # What a snapshot says of that text, once one has been made.
        self._described: Json | None = None
        # What the page was last told, which unlike `_checked` is never a preview.
        self.latest: tuple[Graph | None, Catalog] = None, self._catalog

    def copy(self, states: list[str]) -> str:
        with self._lock:
            return self.document.copy(*states)

    def _load(self) -> Document:
        if is_controller(self.path):
            raise TickwiseError(
                f"{self.path.name} is an animation controller now: start the editor again"
            )
        return Document.load(self.path)

    def _open(self) -> Document:
        path = self.path
        if has_content(path):
            return self._load()
        if not path.parent.is_dir():
            raise TickwiseError(f"cannot make {path.name}: there is no folder {path.parent}")
        document = Document.new(path.stem)
        document.add_layer("main")
        # Read again, so that the layer is not something to undo.
        return Document.loads(document.text, str(path))

    def _apply(self, edits: Edits) -> Json:
        with reporting_side_effects(self.document, edits) as notes:
            made = apply(self.document, edits)
        return {"made": made, "notes": notes}

    def _save(self, overwrite: bool) -> None:
        super()._save(overwrite)
        self._on_save(self._check())

    def _notice_other_files(self, changed: Collection[Path]) -> None:
        self._checked = None
        if self._logic_files.intersection(changed):
            self._retry_logic()

    def _check(self) -> Report:
        text, _ = self.document.moves
        if self._checked is None or self._checked[0] != text:
            self._described = None
            self._checked = text, check_text(text, self._catalog, file=self.path)
            self._watch.add(self._checked[1].links)
        return self._checked[1]

    def _problems(self) -> list[Json]:
        report = self._check()
        found = (*self._logic_problems, *report.errors, *report.warnings)
        return [problem_view(each, str(self.path)) for each in found]

    def _content(self) -> Json:
        report, (_, positions) = self._check(), self.document.moves
        self.latest = report.graph, self._catalog
        content = self._described = self._described or self._describe(report)
        return content | {"graph": with_positions(content["graph"], positions)}

    def _describe(self, report: Report) -> Json:
        graph = graph_view(self.document)
        return {
            "graph": graph,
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
