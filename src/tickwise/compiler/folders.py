"""Loads all the graphs of a game that keeps them in one folder."""

from collections.abc import Mapping
from pathlib import Path
from types import ModuleType

from tickwise.asset.recognising import is_meant_as_graph
from tickwise.asset.source import Source
from tickwise.catalog import Catalog
from tickwise.compiler.api import check, load
from tickwise.compiler.graph import Graph
from tickwise.compiler.standalone import spawned_by
from tickwise.data.diagnostics import CompileError, Diagnostic, Location
from tickwise.data.files import FilePath


def load_folder(
    folder: FilePath | None, logic: object, present: Mapping[str, Graph]
) -> dict[str, Graph]:
    """The folder's graphs, and then the state logic that they spawn, less what is `present`.

    Raises CompileError with the problems of all the files.
    """
    catalog, place = Catalog(logic), _folder_of(logic) if folder is None else Path(folder)
    files = [
        file
        for file in sorted(place.glob("*.y*ml"))
        if file.is_file() and file.name[0] != "." and is_meant_as_graph(Source.open(file))
    ]
    if not files:
        hint = "give the folder of the YAML files as folder=, or add state logic with world.add"
        problem = f"there is no graph in {place}" if place.is_dir() else f"{place} is no folder"
        raise CompileError([Diagnostic("error", "unreadable-file", problem, hint=hint)])
    loaded = {Path(graph.file).resolve() for graph in present.values()}
    reports = [check(file, catalog) for file in files if file.resolve() not in loaded]
    if not all(report.ok for report in reports):
        raise CompileError(dict.fromkeys(each for it in reports for each in it.diagnostics))
    graphs = dict(present)
    for graph in (report.graph for report in reports if report.graph):
        if (other := graphs.setdefault(graph.name, graph)) is not graph:
            message = f'"{graph.name}" already names the population of {other.file or other.name}'
            hint = 'give one of them another "name"'
            raise CompileError(
                [Diagnostic("error", "duplicate-name", message, Location(graph.file), hint)]
            )
    unseen = list(graphs.values())
    while unseen:
        for name in sorted(spawned_by(unseen.pop(0), catalog) - graphs.keys()):
            if state := catalog.find(name, "state"):
                unseen.append(graphs.setdefault(name, load(state.target, catalog)))
    return {name: graph for name, graph in graphs.items() if name not in present}


def _folder_of(logic: object) -> Path:
    if not isinstance(logic, ModuleType) or not getattr(logic, "__file__", None):
        raise TypeError(
            "add_all looks for graphs beside a logic module: "
            "write world.add_all(module), or world.add_all(logic, folder=path)"
        )
    return Path(str(logic.__file__)).parent
