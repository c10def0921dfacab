"""The stages that take an asset and a catalog to tables."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from tickwise.asset.model import Asset
from tickwise.catalog import Catalog, purity_diagnostics
from tickwise.catalog.specs import Logic, LogicKind
from tickwise.compiler.bundle import Bundle
from tickwise.compiler.charts.events import named_events
from tickwise.compiler.charts.layer import ChartCompiler
from tickwise.compiler.declarations import declare_asset
from tickwise.compiler.invariants import invariant
from tickwise.compiler.layers import CompiledLayer, LayerCompiler
from tickwise.compiler.library import NO_LOGIC, Library
from tickwise.compiler.links import Linker
from tickwise.compiler.lint import lint_layer, lint_signals, warn_of_unused_signals
from tickwise.compiler.membership import admit_the_rest, consumers
from tickwise.compiler.namespace import Namespace
from tickwise.compiler.outline import Expander, Outline
from tickwise.compiler.problems import AlreadyReportedError, Problems, Site, SourceAsset
from tickwise.compiler.routes import compile_routes
from tickwise.compiler.state_names import NamedState
from tickwise.compiler.tables import Tables
from tickwise.compiler.trees import Tree
from tickwise.data.diagnostics import Diagnostic, counted

_PLAIN_EMIT = re.compile(r"""(?:^|:)\s*emit\s*\(\s*['"]?(\w+)['"]?\s*\)\s*$""", re.MULTILINE)
# The errors for a name that logic could have given. Their codes also serve other mistakes.
_NO_SUCH = re.compile(r'no [a-z ]+ "(.*?)"', re.DOTALL)
_UNKNOWN = frozenset(f"unknown-{each}" for each in ("logic", "name", "signal", "event", "type"))
_FEW_NAMES = 5


class Build(NamedTuple):
    """The outcome of a compile. There are tables only if there is no error."""

    tables: Tables | None
    diagnostics: tuple[Diagnostic, ...]
    linker: Linker


def build(
    asset: Asset, unread: Iterable[Diagnostic], catalog: Catalog, bundle: Bundle | None
) -> Build:
    """`unread` are the reader's diagnostics for what it left out of `asset`."""
    problems = Problems()
    for diagnostic in catalog.diagnostics:
        problems.add(diagnostic)
    host = SourceAsset(asset, unread, problems)
    if not (asset.layers or asset.subtrees or host.damaged):
        host.site().at("layers").error("empty", "the graph has no layers", 'add one under "layers"')
    linker, library = Linker(host, bundle), Library(catalog)
    expander = Expander(linker)
    trees = linker.trees(host)

    namespace = Namespace(library, problems)
    layers = _compile([tree for tree in trees if not tree.is_subtree], host, expander, namespace)
    origins = _origins(host, [layer.outline for layer in layers])
    routes = compile_routes(list(origins), namespace)
    derived = admit_the_rest(namespace)
    tables = Tables(
        id=host.graph_id,
        name=asset.name,
        variables=tuple(variable for _, variable in sorted(namespace.variables.items())),
        layers=tuple(layer.table for layer in layers),
        operations=tuple(namespace.operations[name] for name in sorted(namespace.operations)),
        routes=routes,
        derived=derived,
    )

    # What nothing mounts is checked too, apart, so that it adds nothing to the graph.
    spare: list[CompiledLayer] = []
    for tree in trees:
        if tree not in expander.mounted and not expander.is_full:
            apart = Namespace(library, problems)
            apart.states = namespace.states
            spare += _compile([tree], host, expander, apart)
    warn_of_unused_signals(host, layers + spare, namespace)
    lint_signals(layers, routes, namespace)
    for logic in (*library.named_logic, *(use.logic for use in derived), *consumers(namespace)):
        for diagnostic in purity_diagnostics(logic):
            problems.add(diagnostic)

    for at, written in enumerate(() if problems.errors else asset.always):
        with suppress(AlreadyReportedError):
            invariant(tables, written, host.site().at("always", at))

    found = problems.in_order(asset.file)
    return Build(None if problems.errors else tables, found if catalog else _as_one(found), linker)


def _as_one(diagnostics: tuple[Diagnostic, ...]) -> tuple[Diagnostic, ...]:
    """With no logic at all, one error stands for every name that the logic would have given."""
    suspects = (each for each in diagnostics if each.code in _UNKNOWN or each.hint == NO_LOGIC)
    unknown = {each: match[1] for each in suspects if (match := _NO_SUCH.match(each.message))}
    first = next((each for each in unknown if each.hint == NO_LOGIC), None)
    unexplained = {each.message for each in unknown if not each.hint.startswith("did you")}
    if first is None and len(unexplained) <= _FEW_NAMES:
        return diagnostics
    first = first or next(iter(unknown))
    _, *others = dict.fromkeys((unknown[first], *unknown.values()))
    listed = ", ".join(others[:_FEW_NAMES]) + ", ..." * (len(others) > _FEW_NAMES)
    more = f", and {counted(len(others), 'more unknown name')}: {listed}" if others else ""
    hint = NO_LOGIC + "; or else declare the fields in the asset" * (first.hint != NO_LOGIC)
    whole = replace(first, message=first.message + more, hint=hint)
    dropped = set(unknown) - {first}
    return tuple(whole if each is first else each for each in diagnostics if each not in dropped)


def _compile(
    trees: list[Tree], host: SourceAsset, expander: Expander, namespace: Namespace
) -> list[CompiledLayer]:
    outlines = [outline for tree in trees if (outline := expander.outline(tree))]
    for origin, supplied in _origins(host, outlines).items():
        declare_asset(origin, namespace, supplied)
        for route in origin.asset.events:
            namespace.add_plain_event(route.event)
    # A name means the same wherever it stands, so all that brings names is gathered first.
    for outline in outlines:
        tree, states = outline.tree, outline.nodes
        named = [NamedState(node.path, node.parent, node.state.tags) for node in states]
        namespace.states.add(tree.id, None if tree.is_subtree else tree.layer.name, named)
        for logic, site in _named_logic(outline, namespace.library):
            namespace.take(logic, site)
        for statement in _statements(outline):
            for name in _PLAIN_EMIT.findall(str(statement)):
                namespace.add_plain_event(name)
    for tree in (outline.tree for outline in outlines if outline.tree.is_chart):
        for name in named_events(tree, namespace):
            namespace.add_plain_event(name)
    layers = [
        ChartCompiler(each, namespace).compile(at)
        if each.tree.is_chart
        else LayerCompiler(each, trees, namespace).compile(at)
        for at, each in enumerate(outlines)
    ]
    for layer in layers:
        lint_layer(layer, namespace)
    return layers


def _origins(host: SourceAsset, outlines: list[Outline]) -> dict[SourceAsset, set[str]]:
    """The host and each linked asset, with the parameters that every link to it supplies."""
    supplied: dict[SourceAsset, set[str]] = {host: set()}
    for outline in outlines:
        for node in outline.nodes:
            if node.mounted and node.mounted.enters_another_asset:
                given = set(node.state.config)
                supplied.setdefault(node.mounted.tree.origin, given).intersection_update(given)
    return supplied


def _named_logic(outline: Outline, library: Library) -> Iterator[tuple[Logic, Site]]:
    named: list[tuple[LogicKind, str, Site]] = []
    for mount in outline.mounts:
        for at, task in enumerate(mount.tree.layer.evaluators):
            named.append(("evaluator", task.logic, mount.tree.site.within(task, "evaluators", at)))
    for node in outline.nodes:
        if node.state.logic is not None:
            named.append(("state", node.state.logic, node.site))
        for at, task in enumerate(node.state.tasks):
            named.append(("task", task.logic, node.site.within(task, "tasks", at)))
    seen = set()
    for kind, name, site in named:
        if name not in seen and (logic := library.get(kind, name, outline.pushes)):
            seen.add(name)
            yield logic, site.at("logic")


def _statements(outline: Outline) -> Iterator[str]:
    for node in outline.nodes:
        yield from (*node.state.on_enter, *node.state.on_update, *node.state.on_exit)
        yield from (*node.state.on_pause, *node.state.on_resume, *node.state.on_initial)
    for mount in outline.mounts:
        yield from mount.tree.layer.on_update
        for transition in mount.tree.layer.transitions:
            yield from transition.do
