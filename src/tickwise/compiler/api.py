"""Loads and checks graphs."""

import os
from collections.abc import Callable, Iterable
from functools import partial
from typing import TypeAlias

from tickwise.asset.model import Asset, Layer, State
from tickwise.asset.reader import read_source
from tickwise.asset.source import Source
from tickwise.catalog import Catalog
from tickwise.catalog.catalog import label_of
from tickwise.compiler.bundle import Bundle
from tickwise.compiler.cache import Cache, Entry
from tickwise.compiler.fingerprint import fingerprint_of
from tickwise.compiler.graph import Graph, Report
from tickwise.compiler.manifests import manifests_of
from tickwise.compiler.pipeline import build
from tickwise.compiler.tables import Tables
from tickwise.compiler.variables import ROLES
from tickwise.data.diagnostics import CompileError, Diagnostic, Location
from tickwise.data.files import FilePath

Loadable: TypeAlias = FilePath | Asset | Callable[..., object]

_CACHE = Cache()


def load(asset: Loadable, logic: object = None) -> Graph:
    """Compile a YAML or JSON file, or an asset built in Python. Raises CompileError.

    `logic` is a module, decorated logic, a block class, a `Catalog`, or a list of these.
    State logic in place of an asset gives a graph of its name, with the one state `Running`.
    """
    return _graph_of(check(asset, logic))


def loads(text: str | bytes, logic: object = None, *, file: FilePath = "") -> Graph:
    """Like `load`, for the text of an asset.

    `file` is where the text would be saved, and is neither read nor written. Diagnostics name it,
    and links start from its folder.
    """
    return _graph_of(check_text(text, logic, file=file))


def check(asset: Loadable, logic: object = None) -> Report:
    """Like `load`, but every problem goes into the report, even a file that is missing."""
    if callable(asset):
        return _check_alone(asset, logic)
    catalog = _catalog_of(logic)
    if isinstance(asset, Asset):
        return _check_model(asset, catalog)
    if isinstance(asset, str | os.PathLike) and "\n" not in str(asset):
        if (file := os.fspath(asset)).endswith(".py"):
            hint = "give a YAML or JSON file, and pass this module as logic=, or with --logic"
            message = "this is Python, not an asset"
            return Report(
                None, (Diagnostic("error", "unreadable-file", message, Location(file), hint),)
            )
        return _check_source(Source.open(asset), catalog)
    what = "several lines of text" if isinstance(asset, str) else f"a {type(asset).__name__}"
    message = f"expected the path of a file or an Asset, but got {what}"
    problem = Diagnostic("error", "unreadable-file", message, hint="tw.loads compiles text")
    return Report(None, (problem,))


def check_text(text: str | bytes, logic: object = None, *, file: FilePath = "") -> Report:
    """Like `check`, for text as if it were saved in `file`, which is neither read nor written."""
    if not isinstance(text, str | bytes):
        message = f"expected the text of an asset, but got a {type(text).__name__}"
        problem = Diagnostic("error", "unreadable-file", message, hint="tw.load compiles a file")
        return Report(None, (problem,))
    return _check_source(Source(text, os.fspath(file)), _catalog_of(logic))


def load_bundled(text: str, catalog: Catalog, file: str, bundle: Bundle) -> Graph:
    """Compile a graph again from its `text`, `file` and `bundle`, opening no file."""
    return _graph_of(_check_source(Source(text, file), catalog, bundle))


def _graph_of(report: Report) -> Graph:
    if report.graph is None:
        raise CompileError(report.diagnostics)
    return report.graph


def _catalog_of(logic: object) -> Catalog:
    return logic if isinstance(logic, Catalog) else Catalog(logic)


def _check_alone(state: Callable[..., object], others: object) -> Report:
    alone = Catalog(state)
    if not alone.logic and alone.diagnostics:
        return Report(None, alone.diagnostics)
    name = alone.logic[0].name if alone.logic else getattr(state, "__name__", repr(state))
    asset = Asset(name, layers=[Layer("main", states=[State("Running", logic=name)])])
    return _check_model(asset, alone if others is None else Catalog(state, others))


def _check_source(source: Source, catalog: Catalog, bundle: Bundle | None = None) -> Report:
    def compile_source() -> Entry:
        asset, unread = read_source(source)
        if asset is None:
            return Entry(Report(None, (*unread, *catalog.diagnostics)), catalog, len(source.text))
        return _compile(asset, unread, catalog, bundle)

    if not source.readable:
        return compile_source().report
    place = _place(source.file) if bundle is None else (source.file, bundle)
    return _CACHE.report((*place, source.text), catalog, compile_source)


def _check_model(asset: Asset, catalog: Catalog) -> Report:
    compile_model = partial(_compile, asset, (), catalog, None, is_model=True)
    try:
        content = (*_place(asset.file), asset.text, repr(asset))
    except (RecursionError, ValueError):
        # It is nested too deep or holds too long a number, and the compiler will say where.
        return compile_model().report
    return _CACHE.report(content, catalog, compile_model)


def _place(file: str) -> tuple[str, str]:
    """A file as it was named, for diagnostics, and as its links will find it."""
    return file, os.path.realpath(file) if file and "\0" not in file else ""


def _compile(
    asset: Asset,
    unread: Iterable[Diagnostic],
    catalog: Catalog,
    bundle: Bundle | None,
    *,
    is_model: bool = False,
) -> Entry:
    if any(each.code == "not-logic" for each in catalog.diagnostics):
        # Whatever the asset names may be in the logic that was meant.
        return Entry(Report(None, (*unread, *catalog.diagnostics)), catalog, len(asset.text))
    tables, diagnostics, linker = build(asset, unread, catalog, bundle)
    graph, links, text = None, linker.files, asset.text
    if tables is not None:
        text = _text_of(asset) if is_model else text
        labels = tuple(map(label_of, catalog.members))
        summary = manifests_of(tables), fingerprint_of(tables)
        homes = _class_homes(tables, catalog)
        graph = Graph(
            tables, *summary, asset.file, text, links, diagnostics, linker.bundle, labels, homes
        )
    lookups = tuple(linker.lookups.values())
    size = len(text) + sum(len(file.text) for file in linker.bundle)
    return Entry(Report(graph, diagnostics, links), catalog, size, lookups)


def _class_homes(tables: Tables, catalog: Catalog) -> tuple[tuple[str, str], ...]:
    names = {variable.name for variable in tables.variables}
    blocks = (each for each in catalog.blocks if each.kind in ROLES and each.fields)
    own = [each.cls for each in blocks if all(field.name in names for field in each.fields)]
    return tuple((cls.__module__, cls.__qualname__) for cls in (*own, *catalog.enums) if cls)


def _text_of(asset: Asset) -> str:
    """The text that `asset` was read from, unless it was built or changed in code."""
    if asset.text and read_source(Source(asset.text, asset.file))[0] == asset:
        return asset.text
    from tickwise.asset import Document

    return Document.from_asset(asset).text
