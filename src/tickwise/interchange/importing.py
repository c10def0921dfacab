"""Makes a chart's asset from an SCXML document or an XState machine."""

import json
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from tickwise import compiler
from tickwise.asset.export import asset_text
from tickwise.asset.model import Asset, Mark
from tickwise.asset.names import StateIndex
from tickwise.asset.source import MAX_SIZE
from tickwise.data.diagnostics import Diagnostic
from tickwise.data.files import FilePath
from tickwise.interchange.json_tree import read_json
from tickwise.interchange.problems import Problems
from tickwise.interchange.scxml_reader import read_scxml
from tickwise.interchange.xml_tree import read_xml
from tickwise.interchange.xstate_reader import XStateReader


@dataclass(frozen=True)
class ImportedChart:
    """`text` is the asset's YAML, and `stubs` the Python of the logic that it needs, if any."""

    name: str
    text: str
    stubs: str
    diagnostics: tuple[Diagnostic, ...]
    states: int
    transitions: int


def is_chart_file(path: FilePath) -> bool:
    """Whether it is XML, or JSON that has "states" and is not a sprite sheet or a model."""
    with Path(path).open("rb") as file:
        text = _decoded(file.read(MAX_SIZE + 1)).lstrip()
    if Path(path).suffix.lower() == ".scxml" or text.startswith("<"):
        return True
    with suppress(ValueError, RecursionError):
        if isinstance(document := json.loads(text), dict):
            return "states" in document and not document.keys() & {"frames", "asset"}
    is_json = text.startswith("{") or Path(path).suffix.lower() == ".json"
    return "createMachine" in text or (is_json and '"states"' in text)


def import_chart(path: FilePath) -> ImportedChart:
    """Convert a file, which is known by its content. Raises CompileError or OSError."""
    file = Path(path)
    with file.open("rb") as opened:
        data = opened.read(MAX_SIZE + 1)
    text, stubs = _decoded(data), ""
    problems = Problems(str(file), text)
    if len(data) > MAX_SIZE:
        raise problems.fatal(Mark(0, 0), f"the file is larger than {MAX_SIZE >> 20} MiB")
    if file.suffix.lower() == ".scxml" or text.lstrip().startswith("<"):
        asset = checked = read_scxml(read_xml(data, problems), file.stem, problems)
    else:
        root = read_json(_decoded(data, problems), problems)
        reader = XStateReader(root, file.stem, problems, stand_ins=False)
        asset = checked = reader.asset()
        if stubs := reader.stubs.source(asset):
            checked = XStateReader(root, file.stem, problems, stand_ins=True).asset()
    problems.raise_errors()
    _check(checked, problems)
    layer = asset.layers[0]
    counts = len(StateIndex(layer).states), len(layer.transitions)
    return ImportedChart(asset.name, asset_text(asset), stubs, problems.diagnostics, *counts)


def _decoded(data: bytes, problems: Problems | None = None) -> str:
    """Bad bytes are an error only with `problems`. XML is decoded again, as it declares."""
    try:
        return data.decode(json.detect_encoding(data))
    except UnicodeError:
        if problems:
            raise problems.fatal(Mark(0, 0), "this is not UTF-8", "save it as UTF-8") from None
        return data.decode(json.detect_encoding(data), "replace")


def _check(asset: Asset, problems: Problems) -> None:
    """The asset's marks are places in the foreign file, so the compiler's errors are too."""
    for found in compiler.check(asset).diagnostics:
        if found.severity == "error":
            at = Mark(found.location.line, found.location.column, found.location.length)
            problems.add("error", found.code, at, found.message, found.hint)
    problems.raise_errors()
