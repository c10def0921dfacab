"""Wires the graphs of a whole folder for `world.add_all`, and warns of what they lack."""

import os
import warnings
from collections.abc import Mapping
from pathlib import Path
from types import ModuleType

from tickwise.backends.worker import Limits
from tickwise.catalog import Catalog
from tickwise.compiler.folders import load_folder
from tickwise.compiler.standalone import spawned_names
from tickwise.data.diagnostics import printable
from tickwise.data.errors import unknown_name
from tickwise.sim.wiring import Wiring, wire


def wire_folder(
    place: object, logic: object, limits: Limits, present: Mapping[str, Wiring]
) -> dict[str, Wiring]:
    """`place` is a folder, or a module that stands for its folder and is the logic too."""
    if isinstance(place, ModuleType) and (file := getattr(place, "__file__", None)):
        folder, catalog = Path(file).parent, Catalog(place, logic)
    elif isinstance(place, str | os.PathLike):
        folder, catalog = Path(place), Catalog(logic)
    else:
        raise TypeError(
            "write world.add_all(folder, logic), or world.add_all(module) for the graphs that "
            f"lie beside a logic module, not world.add_all({place!r})"
        )
    graphs = load_folder(folder, catalog, {name: each.graph for name, each in present.items()})
    added = {name: wire(graph, (), limits, False) for name, graph in graphs.items()}
    wirings = {**present, **added}
    for name in sorted(spawned_names(graphs.values(), catalog) - wirings.keys()):
        _warn(f"a spawn will fault: {unknown_name('population', name, 'this world', wirings)}")
    running = {use.logic.name for each in present.values() for use in each.layout.operators}
    for operator in (each.name for each in catalog.of_kind("operator") if each.name not in running):
        _warn(f"no population runs {operator}: before add_all, call world.add(graph, [{operator}])")
    return added


def _warn(message: str) -> None:
    warnings.warn(printable(message), RuntimeWarning, stacklevel=4)
