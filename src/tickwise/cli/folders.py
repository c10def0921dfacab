"""Finds the assets in a folder, among whatever else a project keeps as YAML and JSON."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from tickwise.asset.recognising import is_meant_as_asset
from tickwise.asset.source import Source
from tickwise.cli.options import usage_error

_SUFFIXES = (".yaml", ".yml", ".json")
_FOREIGN_FOLDERS = ("node_modules", "site-packages")


def assets_at(paths: Iterable[Path]) -> Iterator[Path]:
    """Each file as it is, and in place of each folder the assets below it, in order of name."""
    for path in paths:
        found = sorted(_assets_below(path)) if path.is_dir() else [path]
        if not found:
            wanted = 'no YAML or JSON file there has the key "tickwise: 1"'
            raise usage_error(f"there is no asset in {path}: {wanted}")
        yield from found


def _assets_below(top: Path) -> Iterator[Path]:
    for folder, inner, names in os.walk(top):
        inner[:] = [name for name in inner if not (name[0] == "." or name in _FOREIGN_FOLDERS)]
        for file in (Path(folder, name) for name in names if name[0] != "."):
            is_readable = file.suffix.lower() in _SUFFIXES and file.is_file()
            if is_readable and is_meant_as_asset(Source.open(file).text):
                yield file
