"""Loads all the graphs of a game that keeps them in one folder."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from tickwise.asset.recognising import is_meant_as_graph
from tickwise.asset.source import Source
from tickwise.catalog import Catalog
from tickwise.catalog.specs import Need
from tickwise.compiler.api import check
from tickwise.compiler.graph import Graph, Report
from tickwise.compiler.standalone import spawned_names
from tickwise.data.diagnostics import CompileError, Diagnostic, Location


def load_folder(folder: Path, catalog: Catalog, present: Mapping[str, Graph]) -> dict[str, Graph]:
    """The folder's graphs, and then the state logic that stands alone, less what is `present`.

    Raises CompileError with the problems of all the files.
    """
    if not folder.is_dir():
        raise _refusal("unreadable-file", f"{folder} is no folder", "for one file, call world.add")
    files = [file for file in sorted(folder.iterdir()) if _is_graph(file)]
    loaded = {Path(graph.file).resolve() for graph in present.values()}
    graphs = dict(present)
    _extend(graphs, [check(file, catalog) for file in files if file.resolve() not in loaded])
    while alone := list(_standing_alone(graphs, catalog)):
        _extend(graphs, [check(target, catalog) for target in alone])
    if not (files or graphs):
        hint = "write world.add_all(folder, logic), with the folder of the YAML files"
        raise _refusal("unreadable-file", f"there is no graph in {folder}", hint)
    return {name: graph for name, graph in graphs.items() if name not in present}


def _is_graph(file: Path) -> bool:
    is_yaml = file.suffix.lower() in (".yaml", ".yml") and file.name[0] != "."
    return is_yaml and file.is_file() and is_meant_as_graph(Source.open(file))


def _standing_alone(graphs: Mapping[str, Graph], catalog: Catalog) -> Iterator[Any]:
    """What is spawned by name, and what no graph uses and needs neither config nor an operator."""
    layers = (layer for graph in graphs.values() for layer in graph.tables.layers)
    used = {use.logic.name for layer in layers for state in layer.states for use in state.uses}
    spawned, taken = spawned_names(graphs.values(), catalog), {name.casefold() for name in graphs}
    for logic in catalog.of_kind("state"):
        is_part = any(field.required for field in logic.config) or logic.takes(Need.OPERATION)
        is_free = not (is_part or logic.name in used)
        # A graph "Shot" whose logic is `shot` is what a spawn of "shot" has misspelt.
        if (is_free or logic.name in spawned) and logic.name.casefold() not in taken:
            yield logic.target


def _extend(graphs: dict[str, Graph], reports: list[Report]) -> None:
    if not all(report.ok for report in reports):
        raise CompileError(dict.fromkeys(each for it in reports for each in it.diagnostics))
    for graph in (report.graph for report in reports if report.graph):
        if (other := graphs.setdefault(graph.name, graph)) is not graph:
            message = f'"{graph.name}" already names the population of {other.file or other.name}'
            raise _refusal("duplicate-name", message, 'give one of them another "name"', graph.file)


def _refusal(code: str, message: str, hint: str, file: str = "") -> CompileError:
    return CompileError([Diagnostic("error", code, message, Location(file), hint)])
