"""The compiled graph, and the report of a check."""

from dataclasses import dataclass, fields
from typing import Any

from tickwise.asset.findings import Findings
from tickwise.catalog.catalog import Label
from tickwise.compiler.bundle import Bundle
from tickwise.compiler.manifests import Manifests
from tickwise.compiler.tables import Tables
from tickwise.data.diagnostics import Diagnostic, counted
from tickwise.data.plugins import PLUGINS
from tickwise.data.texts import TEXTS


@dataclass(frozen=True, slots=True, eq=False, repr=False)
class Graph:
    """An asset and its logic, checked and frozen. Any number of worlds may share one."""

    tables: Tables
    manifests: Manifests
    fingerprint: str
    """A hash of its meaning. Comments, formatting, layout and renames that keep an id leave it."""
    file: str = ""
    text: str = ""
    """The YAML that it was compiled from."""
    links: tuple[str, ...] = ()
    """The other files whose trees it mounts."""
    warnings: tuple[Diagnostic, ...] = ()
    bundle: Bundle = ()
    """The texts of those files, as they were compiled."""
    logic_labels: tuple[Label, ...] = ()
    """What its catalog held, by which a recording finds the same again."""
    class_homes: tuple[tuple[str, str], ...] = ()
    """The module and the name of each block and enum that its asset may name with no logic."""

    @property
    def name(self) -> str:
        return self.tables.name

    @property
    def id(self) -> str:
        return self.tables.id

    def source(self) -> str:
        """The Python source of the step that is generated for it."""
        return str(PLUGINS["graph_source"](self))

    def _repr_svg_(self) -> str:
        return str(PLUGINS["graph_picture"](self))

    def __deepcopy__(self, memo: dict[int, Any]) -> "Graph":
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        """Defaults hold only the codes of their texts, which another process has not seen."""
        values = [getattr(self, each.name) for each in fields(self)]
        return _unpickled, (values, TEXTS.found_in(self.tables))

    def __repr__(self) -> str:
        parts = [
            f"{layer.kind} {layer.name} ({counted(len(layer.states), 'state')})"
            for layer in self.tables.layers
        ]
        warned = f"; {counted(len(self.warnings), 'warning')}" if self.warnings else ""
        return f"<Graph {self.name} {self.fingerprint[:8]}: {', '.join(parts) or 'empty'}{warned}>"


def _unpickled(values: list[Any], texts: list[str]) -> Graph:
    TEXTS.pin(texts)
    return Graph(*values)


@dataclass(frozen=True, slots=True, repr=False)
class Report(Findings):
    """What a check found. There is a graph unless one of the diagnostics is an error."""

    graph: Graph | None
    diagnostics: tuple[Diagnostic, ...]
    links: tuple[str, ...] = ()
    """The other files that the asset links to, even if they are missing: those worth watching."""
