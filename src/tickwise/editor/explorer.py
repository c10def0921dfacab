"""Explore in the editor: a search of the graph as it is there, on a thread of its own."""

import contextlib
import logging
import tempfile
import threading
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from tickwise.api.recording import Recording
from tickwise.catalog import Catalog
from tickwise.compiler.graph import Graph
from tickwise.compiler.standalone import fitting_operators, spawned_graphs
from tickwise.data.diagnostics import CompileError
from tickwise.data.errors import TickwiseError, unknown_name
from tickwise.editor.channel import Channel, RefusalError
from tickwise.editor.debugger.overrides import typed
from tickwise.editor.debugger.play import Latest
from tickwise.editor.debugger.replay import ReplayViewer
from tickwise.editor.view import Json
from tickwise.exploration.api import MAX_SECONDS, explore
from tickwise.exploration.question import input_types, layout_with, parse_ranges
from tickwise.exploration.report import Exploration, Finding
from tickwise.exploration.search import StopError

_NEWS_SECONDS = 0.2


@dataclass
class _Search:
    graph: Graph
    catalog: Catalog
    # For the recordings. It is removed when another search takes this one's place.
    folder: tempfile.TemporaryDirectory[str] = field(
        default_factory=partial(tempfile.TemporaryDirectory, prefix="tickwise-")
    )
    is_stopped: bool = False
    result: Exploration | None = None


class Explorer:
    """Runs one search at a time, and publishes its progress and its result on `channel`."""

    def __init__(self, latest: Latest) -> None:
        self._latest = latest
        self._search: _Search | None = None
        self._viewer: ReplayViewer | None = None
        self.channel = Channel({"start": self.start, "stop": self.stop, "debug": self.debug})

    def start(self, form: Mapping[str, str]) -> None:
        """`form` has a text for each option of the command, with one value on each line."""
        graph, catalog = self._latest()
        if graph is None:
            raise RefusalError("The graph has errors. Correct them, and then explore it.")
        with _refusing_mistakes():
            keywords = _keywords(graph, catalog, form)
        self.close()
        self._search = search = _Search(graph, catalog)
        # It is never joined, since the user's logic may not return.
        run = partial(self._run, search, keywords)
        threading.Thread(target=run, name="tickwise-explore", daemon=True).start()

    def stop(self) -> None:
        """What it has found so far is still reported."""
        if self._search:
            self._search.is_stopped = True

    def debug(self, finding: int) -> str:
        """The address of a debugger on that finding's recording. It replaces the last one."""
        search = self._search
        findings = dict(enumerate(search.result.findings)) if search and search.result else {}
        if not search or finding not in findings or not (path := findings[finding].recording):
            raise RefusalError("That recording is gone. Explore again.")
        self._close_viewer()
        self._viewer = ReplayViewer(
            lambda history: Recording(path, search.catalog, history=history), port=0
        )
        return self._viewer.url

    def close(self) -> None:
        self.stop()
        self._close_viewer()
        if (search := self._search) and search.result:
            search.folder.cleanup()
        self._search = None

    def _close_viewer(self) -> None:
        viewer, self._viewer = self._viewer, None
        if viewer:
            viewer.close()

    def _run(self, search: _Search, keywords: dict[str, Any]) -> None:
        due = 0.0

        def tell(**news: object) -> None:
            if self._search is search:
                self.channel.publish("search", news)

        def progress(seconds: float, situations: int) -> None:
            nonlocal due
            if search.is_stopped or not self.channel.pages:
                raise StopError
            if seconds >= due:
                due = seconds + _NEWS_SECONDS
                tell(progress={"share": seconds / MAX_SECONDS, "situations": situations})

        try:
            with _refusing_mistakes():
                folder = search.folder.name
                result = explore(search.graph, recordings=folder, progress=progress, **keywords)
            search.result = result
            tell(result=_result_view(search.graph, result))
        except TickwiseError as error:
            tell(error=str(error))
        except Exception as error:
            logging.getLogger("tickwise.editor").exception("exploring failed")
            tell(error=f"Tickwise failed, and its terminal has the details: {error!r}")
        if self._search is not search or not search.result:
            search.folder.cleanup()


@contextlib.contextmanager
def _refusing_mistakes() -> Iterator[None]:
    try:
        yield
    except CompileError as error:
        first = error.diagnostics[0]
        raise RefusalError(": ".join(filter(None, (first.message, first.hint)))) from None
    except (LookupError, TypeError, ValueError) as error:
        raise RefusalError(str(error)) from None


def _keywords(graph: Graph, catalog: Catalog, form: Mapping[str, str]) -> dict[str, Any]:
    def lines(option: str) -> list[str]:
        return list(filter(None, map(str.strip, str(dict(form).get(option, "")).splitlines())))

    operators = fitting_operators(graph, catalog, lambda _: None)
    layout, fields = layout_with(graph, operators), {}
    for name, _, text in (each.partition("=") for each in lines("set")):
        if (name := name.strip()) not in layout.variables:
            raise unknown_name("field", name, graph.name, layout.variables)
        fields[name] = typed(layout.variables[name].type, name, text.strip())
    counts = {}
    for option in ("events-per-tick", "inbox", "outbox"):
        for text in lines(option):
            if not text.isdecimal():
                raise ValueError(f'--{option} must be a whole number, not "{text}"')
            counts[option.replace("-", "_")] = int(text)
    ranges = parse_ranges(
        lines("range"), input_types(layout), lambda kind, it: typed(kind, "a range", it)
    )
    return {
        **{option: lines(option) for option in ("always", "goal", "assume", "never")},
        "operators": operators,
        "left_out": [each for each in catalog.of_kind("operator") if each not in operators],
        "fields": fields,
        "ranges": ranges,
        **counts,
        "spawned": spawned_graphs([graph], catalog),
    }


def _result_view(graph: Graph, result: Exploration) -> Json:
    return {
        "fingerprint": graph.fingerprint,
        "complete": result.complete,
        "situations": result.situations,
        "findings": [_finding_view(graph, each) for each in result.findings],
        "reasons": result.reasons,
        "proved": result.proved,
        "notSeen": result.not_seen,
        "assumptions": result.assumptions,
    }


def _finding_view(graph: Graph, finding: Finding) -> Json:
    """Each state comes with those above it, since the canvas does not show a link's states."""
    chains = [
        [table.states[at].id for at in state.chain]
        for table in graph.tables.layers
        for state in table.states
        if (table.name, state.path) in finding.states
    ]
    return {"kind": finding.kind, "message": finding.message, "states": chains}
