"""Compiles an outline into the table of its layer."""

from contextlib import suppress
from dataclasses import dataclass

from tickwise.asset.model import Transition
from tickwise.asset.names import POP
from tickwise.compiler import payloads, sequences, states, transitions, values
from tickwise.compiler.arguments import scopes_of
from tickwise.compiler.ends import EndResolver
from tickwise.compiler.implied import with_implied
from tickwise.compiler.namespace import Namespace
from tickwise.compiler.outline import Mount, Outline
from tickwise.compiler.precedence import rank
from tickwise.compiler.problems import AlreadyReportedError, Site
from tickwise.compiler.state_functions import check_state_times
from tickwise.compiler.statements import statements
from tickwise.compiler.tables import ROOT, LayerTable, TransitionRow
from tickwise.compiler.terms import Use
from tickwise.compiler.trees import Tree

MAX_SOURCES = 2_000_000
# A row of a tree costs as much as this many sources of a machine's row.
TREE_ROW_COST = 20


@dataclass(frozen=True)
class CompiledLayer:
    """A table, with the place in the asset of each of its rows."""

    table: LayerTable
    outline: Outline
    transition_sites: list[Site]
    evaluator_sites: list[Site]
    # Whether nothing in it was left out or refused, so that warnings can trust the table.
    is_whole: bool


class LayerCompiler:
    """`layers` are those of the same asset, for the hint on a transition that leaves this one."""

    def __init__(self, outline: Outline, layers: list[Tree], namespace: Namespace) -> None:
        self._outline = outline
        self._namespace, self._problems = namespace, namespace.problems
        self._errors_before = namespace.problems.errors
        self._scopes = scopes_of(outline, namespace)
        self._ends = EndResolver(outline, layers)
        self._rows: list[TransitionRow] = []
        self._sites: list[Site] = []
        self._leaving: dict[int, list[int]] = {}
        self._stated: dict[tuple[int, int], int] = {}
        self._room = MAX_SOURCES

    def compile(self, index: int) -> CompiledLayer:
        outline, tree = self._outline, self._outline.tree
        evaluators = self._evaluators()
        for mount in outline.mounts:
            for position, written in enumerate(mount.tree.layer.transitions):
                with suppress(AlreadyReportedError):
                    self._add_transition(written, position, mount)
        rows = tuple(
            states.state_row(
                node, self._transitions_of(at), self._scopes[node.mount], outline.pushes
            )
            for at, node in enumerate(outline.nodes)
        )
        rows, moves = with_implied(rows, sequences.with_restarts(rows, self._rows))
        self._sites += (outline.nodes[row.sources[0]].site for row in moves if row.implied)
        table = LayerTable(
            index=index,
            id=tree.id,
            name=tree.layer.name,
            kind="machine" if tree.is_machine else "tree",
            same_tick=_switches_at_once(tree),
            states=rows,
            transitions=moves,
            tops=tuple(outline.tops),
            initial=outline.initial,
            evaluators=tuple(use for use, _ in evaluators),
            root_transitions=self._transitions_of(ROOT),
            on_update=tuple(
                statement
                for mount, scope in self._scopes.items()
                for statement in states.layer_updates(mount.tree, scope, statements)
            ),
        )
        if self._is_whole():
            payloads.check_entries(table, [node.site for node in outline.nodes])
        names = self._namespace.states
        if names.numbers[tree.id] in names.timed and self._is_whole():
            check_state_times(table, (node.site for node in outline.nodes), self._sites)
        sites = [site for _, site in evaluators]
        return CompiledLayer(table, outline, self._sites, sites, self._is_whole())

    def _is_whole(self) -> bool:
        trees = [mount.tree for mount in self._outline.mounts]
        return (
            self._problems.errors == self._errors_before
            and not any(tree.id in self._problems.faulty_layers for tree in trees)
            and not any(node.state.link and not node.mounted for node in self._outline.nodes)
        )

    def _evaluators(self) -> list[tuple[Use, Site]]:
        """The layer's own, and then those of the trees that it mounts."""
        found = []
        for mount, scope in self._scopes.items():
            for position, task in enumerate(mount.tree.layer.evaluators):
                site = mount.tree.site.within(task, "evaluators", position)
                with suppress(AlreadyReportedError):
                    found.append((states.evaluator_use(task, site, scope), site))
        return found

    def _add_transition(self, written: Transition, position: int, mount: Mount) -> None:
        tree = mount.tree
        site = tree.transition_site(position)
        if self._room < 0:
            raise site.consequence()
        parts = transitions.transition_parts(written, site, tree, self._scopes[mount])
        rows = self._ends.resolve(written, mount, site)
        self._room -= len(rows[0].sources) if tree.is_machine else TREE_ROW_COST * len(rows)
        if self._room < 0:
            message = "the wildcards of this layer expand to too many transitions"
            raise site.at("from").failure("too-complex", message, "split the layer")
        identity = mount.id_of("transition", tree.transition_ids[position])
        label = f"{', '.join(written.sources)} -> {written.target or POP}"
        if written.enabled and not any(ends.sources for ends in rows):
            reason = (
                "the last sibling has no next" if written.target == "next" else "it has no source"
            )
            site.warn("never-fires", f"{label} can never fire: {reason}", "aim it somewhere else")
        for sources, target, ends, from_any in rows:
            at = len(self._rows)
            row = TransitionRow(
                at, identity, label, sources, target, ends, from_any=from_any, **parts
            )
            self._rows.append(row)
            self._sites.append(site)
            if row.enabled:
                for source in sources:
                    self._leaving.setdefault(source, []).append(at)
                if tree.is_machine and written.priority is not None:
                    self._check_priority(row, site)

    def _check_priority(self, row: TransitionRow, site: Site) -> None:
        clashes = [
            (leaf, first)
            for leaf in row.sources
            if (first := self._stated.setdefault((leaf, row.priority), row.index)) != row.index
        ]
        for leaf, first in clashes[:1]:
            message = (
                f"{self._rows[first].label}{self._sites[first].place()} also has priority "
                f"{row.priority}, and both leave {self._outline.nodes[leaf].path}"
            )
            site.at("priority").error("duplicate-priority", message, "give one a higher priority")

    def _transitions_of(self, state: int) -> tuple[int, ...]:
        leaving = self._leaving.get(state, ())
        if self._stated and len(leaving) > 1:
            return tuple(sorted(leaving, key=lambda at: rank(self._rows[at], in_tree=False)))
        return tuple(leaving)


def _switches_at_once(tree: Tree) -> bool:
    if tree.layer.switch is None:
        return not tree.is_machine
    choice = values.one_of(tree.layer.switch, ("next_tick", "same_tick"), tree.site.at("switch"))
    return bool(choice == "same_tick")
