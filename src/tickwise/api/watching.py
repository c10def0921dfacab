"""Reloads populations when their assets or their logic change on disk."""

import contextlib
import sys
import threading
import traceback
import weakref
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Self

from tickwise.api import reloading, saving
from tickwise.api.driver import Driver
from tickwise.compiler import check, load, loads
from tickwise.compiler.graph import Graph
from tickwise.data.diagnostics import CompileError, printable
from tickwise.data.errors import TickwiseError
from tickwise.data.watch import FileWatch
from tickwise.persist import logic_files
from tickwise.persist.logic_files import Namespace
from tickwise.persist.migration.report import Fallback, Migrate, MigrationReport
from tickwise.sim.executor import Executor


class Watcher:
    """Made by `world.watch`. A thread only notices changes; the next tick does the reload."""

    def __init__(
        self,
        driver: Driver,
        logic: object,
        fallback: Fallback,
        migrate: Migrate,
        on_message: Callable[[str], object] | None,
    ) -> None:
        driver.require_idle("start watching")
        saving.check_choices(fallback, migrate)
        self._driver, self._logic, self._choices = driver, logic, (fallback, migrate)
        self._on_message = on_message or (lambda text: print(text, file=sys.stderr))
        self._subjects: dict[str, _Subject] = {}
        self._watch = FileWatch()
        # Each file's content as the world runs it. The watch has it as it was when last tried.
        self._running: dict[Path, bytes | None] = {}
        self._is_due = threading.Event()
        self._survey()
        self._stop_thread = weakref.finalize(self, self._watch.follow(self._is_due.set))
        driver.observers.append(self)

    @property
    def files(self) -> tuple[Path, ...]:
        return tuple(self._watch.contents)

    def poll(self) -> MigrationReport | None:
        """Look at the files now, as a paused game must. None means that nothing was reloaded."""
        self._driver.require_idle("reload")
        self._is_due.clear()
        self._survey()
        if not self._watch.changes():
            return None
        now = self._watch.contents
        changed = {file for file, content in now.items() if content != self._running[file]}
        if not changed:
            self._on_message("The files are back to what is running.")
            return None
        try:
            return self._reload(changed)
        except TickwiseError as error:
            self._note_files(error)
            self._on_message(f"{error}\nThe old graph runs on.")
        except (Exception, SystemExit) as error:
            self._on_message(f"{_user_traceback(error)}\nThe old graph runs on.")
        return None

    def close(self) -> None:
        self._stop_thread()
        if self in self._driver.observers:
            self._driver.observers.remove(self)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return printable(f"<Watcher of {', '.join(file.name for file in self.files) or 'nothing'}>")

    def before_tick(self) -> None:
        driver = self._driver
        is_due = self._is_due.is_set() or len(self._subjects) < len(driver.simulation.executors)
        if is_due and not driver.compiles.is_running:
            self.poll()

    def after_tick(self) -> None:
        pass

    def jumped(self) -> None:
        executors = self._driver.simulation.executors
        if any(subject.executor is not executors[name] for name, subject in self._subjects.items()):
            self._is_due.set()

    def _reload(self, changed: set[Path]) -> MigrationReport | None:
        again = self._modules_after(changed)
        if again:
            # A compile reads the globals that are about to change.
            self._driver.compiles.wait()
        changed = changed | set(again)
        affected = {n: s for n, s in self._subjects.items() if not changed.isdisjoint(s.files)}
        affected = affected or self._subjects
        tried = self._watch.contents
        with logic_files.running_again((each, tried[f] or b"") for f, each in again.items()):
            swaps = {name: reloading.Swap(subject.compile()) for name, subject in affected.items()}
            graphs = {name: swap.graph for name, swap in swaps.items()}
            if not again and reloading.adopt_texts(self._driver, graphs):
                result = MigrationReport()
            else:
                result = reloading.reload(self._driver, swaps, *self._choices)
        self._running = dict(self._watch.contents)
        for name, subject in affected.items():
            subject.executor = self._driver.simulation.executors[name]
        self._survey()
        warnings = [str(each) for swap in swaps.values() for each in swap.graph.warnings]
        heading = printable(f"Reloaded {', '.join(swaps)}.")
        self._on_message("\n".join([*warnings, heading, *map(str, result)]))
        return result

    def _modules_after(self, changed: set[Path]) -> dict[Path, Namespace]:
        """Each changed module and all that came later, since they may have imported from it."""
        every = (each for subject in self._subjects.values() for each in subject.modules)
        again: dict[Path, Namespace] = {}
        for namespace in logic_files.in_import_order(every):
            file = logic_files.file_of(namespace)
            if file and (again or file in changed):
                if self._watch.contents[file] is None:
                    raise TickwiseError(f"{file} is gone, or cannot be read")
                again[file] = namespace
        return again

    def _survey(self) -> None:
        for name, executor in self._driver.simulation.executors.items():
            if name not in self._subjects or self._subjects[name].executor is not executor:
                self._subjects[name] = _Subject(executor, self._logic)
        self._add(file for subject in self._subjects.values() for file in subject.files)

    def _note_files(self, error: TickwiseError) -> None:
        """A broken edit may link to a file that no good one has, and the cure may come there."""
        if isinstance(error, CompileError):
            self._add(file for each in self._subjects.values() for file in each.wanted_links())

    def _add(self, files: Iterable[Path]) -> None:
        self._watch.add(files)
        self._running = self._watch.contents | self._running


class _Subject:
    """A population, and the files that it comes from."""

    def __init__(self, executor: Executor, logic: object) -> None:
        self.executor = executor
        self._file = Path(self._graph.file).absolute() if Path(self._graph.file).is_file() else None
        self._given = logic
        self._found = logic_files.sources_of(self._graph, executor.layout) if logic is None else []
        self._left_out = logic_files.left_out_of(self._graph, self._found)
        self.modules = logic_files.namespaces_in(
            [logic, self._found, logic_files.operator_homes(executor.layout)]
        )

    @property
    def files(self) -> list[Path]:
        files = [self._file, *map(Path, self._graph.links), *map(logic_files.file_of, self.modules)]
        return [file for file in files if file]

    def compile(self) -> Graph:
        if self._file is None:
            return loads(self._graph.text, self._sources, file=self._graph.file)
        return load(self._file, self._sources)

    def wanted_links(self) -> list[Path]:
        return list(map(Path, check(self._file, self._sources).links)) if self._file else []

    @property
    def _sources(self) -> object:
        if self._given is not None:
            return self._given
        return logic_files.without(self._left_out, self._found)

    @property
    def _graph(self) -> Graph:
        return self.executor.wiring.graph


def _user_traceback(error: BaseException) -> str:
    own = (str(Path(__file__).parents[1]), contextlib.__file__)
    frames = [
        f for f in traceback.extract_tb(error.__traceback__) if not f.filename.startswith(own)
    ]
    text = "".join([*traceback.format_list(frames), *traceback.format_exception_only(error)])
    return "\n".join(map(printable, text.splitlines()))
