"""The names of `tickwise` are imported on first use, and behave like any others."""

import ast
import graphlib
import pickle
import pkgutil
import subprocess
import sys
from pathlib import Path

import grimp
import pytest

import tickwise as tw

FIRST_TICK = """
import tickwise as tw
graph = tw.loads("{tickwise: 1, layers: {main: {states: {Idle: }}}}")
world = tw.World()
world.add(graph).spawn()
world.tick()
"""


def modules_after(program):
    command = [sys.executable, "-c", f"{program}\nimport sys; print(*sys.modules)"]
    return set(subprocess.check_output(command, encoding="utf-8").split())


def test_programs_get_what_type_checkers_are_told():
    told = {
        name.name: pkgutil.resolve_name(f"{node.module}:{name.name}")
        for block in ast.parse(Path(tw.__file__).read_bytes()).body
        if isinstance(block, ast.If)
        for node in block.body
        for name in node.names
    }
    imported = {}
    exec("from tickwise import *", {}, imported)
    assert imported == told
    assert pickle.loads(pickle.dumps(tw.World)) is tw.World


def test_names_are_listed_before_they_are_imported():
    loaded = modules_after("import tickwise as tw; assert set(tw.__all__) <= set(dir(tw))")
    assert not loaded & {"numpy", "tickwise.catalog", "tickwise.compiler", "tickwise.api"}


def test_an_unknown_name_is_an_attribute_error():
    with pytest.raises(AttributeError, match="module 'tickwise' has no attribute 'Wrold'"):
        tw.Wrold  # noqa: B018


def test_a_plain_game_imports_no_tool_and_no_file_format():
    unused = {
        "difflib", "importlib.metadata", "numba", "rich", "typer",
        "tickwise.asset.document", "tickwise.diagram", "tickwise.inspect",
        "tickwise.api.recording", "tickwise.api.saving", "tickwise.persist.migration",
    }  # fmt: skip
    loaded = modules_after(FIRST_TICK)
    assert "tickwise.api.world" in loaded
    assert not loaded & unused


def test_no_modules_import_each_other_in_a_circle():
    """Imports under TYPE_CHECKING and inside functions count. Three classes name each other."""
    graph = grimp.build_graph("tickwise", cache_dir=None)
    imports = {module: graph.find_modules_directly_imported_by(module) for module in graph.modules}
    imports["tickwise.api.actor"] -= {"tickwise.api.population", "tickwise.api.world"}
    imports["tickwise.api.population"] -= {"tickwise.api.world"}
    order = list(graphlib.TopologicalSorter(imports).static_order())
    assert order.index("tickwise.sim.simulation") < order.index("tickwise.api.world")
