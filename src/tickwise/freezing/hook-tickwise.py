"""Adds a game's assets and the source of its scripts, and leaves out what it does not name."""

import inspect
import sys
from pathlib import Path
from types import CodeType
from typing import Any

from PyInstaller.utils.hooks import collect_data_files, collect_submodules

from tickwise.asset.recognising import gives_version
from tickwise.asset.source import Source
from tickwise.catalog.definitions import codes_within

# Large parts, by the name or text that a game which uses one has somewhere in its code.
_OPTIONAL = {"native": "tickwise.backends.native", "debug": "tickwise.editor"}

# PyInstaller reads these two names. A game that uses Matplotlib or Panda3D imports it itself.
datas = collect_data_files("tickwise", includes=["asset", "perch"])
excludedimports = [*_OPTIONAL.values(), "matplotlib", "panda3d"]


def hook(build: Any) -> None:
    for module in _modules_of_game(build.module_graph):
        file, codes = Path(module.filename), [module.code, *codes_within(module.code)]
        folder = Path(*module.identifier.split(".")[: None if file.stem == "__init__" else -1])
        if type(module).__name__ == "Script":
            folder = Path()
        files = [
            each for each in file.parent.glob("*.y*ml") if gives_version(Source.open(each).text)
        ]
        if any(code.co_flags & inspect.CO_COROUTINE for code in codes):
            files.append(file)
        build.add_datas([(str(each), str(folder)) for each in files])
        for word, package in _OPTIONAL.items():
            if any(_mentions(code, word) for code in codes):
                build.add_imports(*collect_submodules(package))
                build.add_datas(collect_data_files(package))


def _modules_of_game(graph: Any) -> list[Any]:
    """Those that import Tickwise, and those that are not installed in this Python."""
    users, installed = graph.get_code_using("tickwise"), (sys.prefix, sys.base_prefix)
    return [
        module
        for module in graph.iter_graph()
        if isinstance(module.code, CodeType)
        and module.identifier.partition(".")[0] != "tickwise"
        and (module.identifier in users or not module.filename.startswith(installed))
    ]


def _mentions(code: CodeType, word: str) -> bool:
    groups = [each if isinstance(each, tuple) else (each,) for each in code.co_consts]
    return word in code.co_names or any(word in group for group in groups)
