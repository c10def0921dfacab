"""Compiles the outline of a chart into its table."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from tickwise.asset.model import Transition
from tickwise.asset.names import STAY
from tickwise.compiler import states, transitions, values, walk
from tickwise.compiler.arguments import scopes_of
from tickwise.compiler.charts import events, keys, targets
from tickwise.compiler.charts.statements import statements
from tickwise.compiler.charts.triggers import DONE, SIGNAL, patterns_of
from tickwise.compiler.layers import MAX_SOURCES, TREE_ROW_COST, CompiledLayer
from tickwise.compiler.namespace import Namespace
from tickwise.compiler.outline import Node, Outline
from tickwise.compiler.problems import AlreadyReportedError, Site
from tickwise.compiler.state_functions import check_state_times
from tickwise.compiler.tables import COMPLETED, ROOT, LayerTable, StateRow, TransitionRow
from tickwise.compiler.terms import BlockField, Use
from tickwise.compiler.timing import timing_parts
from tickwise.data.packed import ListType

_STATEMENTS = ("on_enter", "on_initial", "on_update", "on_exit")


class ChartCompiler:
    """A transition becomes a row for each of its sources."""

    def __init__(self, outline: Outline, namespace: Namespace) -> None:
        self._outline, self._tree, self._namespace = outline, outline.tree, namespace
        self._errors_before = namespace.problems.errors
        self._scope = replace(scopes_of(outline, namespace)[outline.mounts[-1]], chart=outline.tree)
        self._rows: list[TransitionRow] = []
        self._sites: list[Site] = []

    def compile(self, index: int) -> CompiledLayer:
        tree, outline, problems = self._tree, self._outline, self._namespace.problems
        keys.check_layer(tree)
        evaluators: list[tuple[Use, Site]] = []
        for position, task in enumerate(tree.layer.evaluators):
            with suppress(AlreadyReportedError):
                site = tree.site.within(task, "evaluators", position)
                evaluators.append((states.evaluator_use(task, site, self._scope), site))
        for position, written in enumerate(tree.layer.transitions):
            with suppress(AlreadyReportedError):
                self._add_transition(written, position)
        leaving: dict[int, tuple[int, ...]] = {}
        for row in sorted(self._rows, key=lambda row: -row.priority):
            leaving[row.sources[0]] = leaving.get(row.sources[0], ()) + (row.index,) * row.enabled
        initials = targets.initials_of(ROOT, tree)
        rows = [self._state(node, leaving.get(at, ())) for at, node in enumerate(outline.nodes)]
        table = LayerTable(
            index=index,
            id=tree.id,
            name=tree.layer.name,
            kind="chart",
            same_tick=True,
            states=tuple(rows),
            transitions=tuple(self._rows),
            tops=tuple(outline.tops),
            initial=outline.nodes[initials[0]].chain[0] if initials else 0,
            evaluators=tuple(use for use, _ in evaluators),
            root_transitions=leaving.get(ROOT, ()),
            initials=initials,
            on_update=states.layer_updates(tree, self._scope, statements),
        )
        table = self._with_triggers(table)
        if problems.errors == self._errors_before:
            self._check_event_fields(table)
            check_state_times(table, (node.site for node in outline.nodes), self._sites)
        is_whole = problems.errors == self._errors_before and tree.id not in problems.faulty_layers
        return CompiledLayer(table, outline, self._sites, [at for _, at in evaluators], is_whole)

    def _with_triggers(self, table: LayerTable) -> LayerTable:
        patterns, namespace = patterns_of(table), self._namespace
        awaited = {name for row in table.transitions for name in row.on}
        awaited.update(name.removeprefix(SIGNAL) for name in patterns if name.startswith(SIGNAL))
        return replace(
            table,
            events=tuple(filter(None, map(namespace.event, sorted(patterns)))),
            signals=tuple(name for name in namespace.variables if name in awaited),
        )

    def _state(self, node: Node, leaving: tuple[int, ...]) -> StateRow:
        state, site, scope = node.state, node.site, self._scope
        parts = states.common_parts(node, scope, pauses=False)
        for key in _STATEMENTS:
            known = scope.namespace.library.events if key in ("on_enter", "on_initial") else ()
            parts[key] = statements(getattr(state, key), site.at(key), replace(scope, events=known))
        if state.history is not None:
            parts["history"] = values.one_of(state.history, ("shallow", "deep"), site.at("history"))
        deferred = []
        for position, name in enumerate(state.defer):
            with suppress(AlreadyReportedError):
                deferred.append(events.pattern(name, site.at("defer", position), scope))
        initials = targets.initials_of(node.chain[-1], self._tree)
        chains = (self._outline.nodes[at].chain for at in initials if state.history is None)
        first = next((chain[len(node.chain)] for chain in chains), None)
        parts |= {"parallel": state.parallel and bool(node.children), "final": state.final}
        parts |= {"defer": tuple(deferred), "initials": initials}
        return states.finished_row(replace(node, initial=first), leaving, parts)

    def _add_transition(self, written: Transition, position: int) -> None:
        tree, scope = self._tree, self._scope
        site = tree.transition_site(position)
        keys.check_transition(written, site)
        named = []
        for at, name in enumerate(written.on):
            with suppress(AlreadyReportedError):
                if name != "completed":
                    named.append(events.pattern(name, site.at("on", at), scope))
        if len(written.on) == 1:
            scope = replace(scope, events=named)
        parts: dict[str, Any] = timing_parts(written, site, scope)
        parts |= transitions.guard_parts(written, site, scope)
        parts["do"] = statements(written.do, site.at("do"), scope)
        parts["on"] = tuple(sorted({n.removeprefix(SIGNAL) for n in named if n.startswith(SIGNAL)}))
        parts["events"] = tuple(sorted({name for name in named if not name.startswith(SIGNAL)}))
        aimed = targets.targets_of(written, site, tree)
        sources = targets.sources_of(written, aimed, site, tree)
        label = f"{', '.join(written.sources)} -> {', '.join(written.targets) or STAY}"
        if (len(self._rows) + len(sources)) * TREE_ROW_COST > MAX_SOURCES:
            message = "the wildcards of this layer expand to too many transitions"
            raise site.at("from").failure("too-complex", message, "name the group itself")
        if written.enabled and not sources:
            site.warn("never-fires", f"{label} can never fire: it has no source", "name a state")
        for source in sources:
            row = TransitionRow(
                len(self._rows), tree.transition_ids[position], label, (source,),
                aimed[0] if aimed else ROOT, targets=aimed, from_any=source == ROOT,
                internal=written.internal and bool(aimed), enabled=written.enabled, **parts,
            )  # fmt: skip
            self._rows.append(self._on_completion(row, site) if "completed" in written.on else row)
            self._sites.append(site)

    def _on_completion(self, row: TransitionRow, site: Site) -> TransitionRow:
        """A source with final states completes by those, and any other by its progress."""
        tree, (source,) = self._tree, row.sources
        if source == ROOT:
            message = '"any" is the layer itself, which takes no transition once it has completed'
            raise site.at("on").failure("bad-transition", message, "name the state that completes")
        inside = (tree.index.states[at] for at in tree.index.subtree(source)[1:])
        if any(state.final for state in inside):
            return replace(row, events=(*row.events, DONE + tree.state_ids[source]))
        if row.on or row.events:
            message = f"{tree.index.paths[source]} completes by its progress, which is no event"
            raise site.at("on").failure("bad-transition", message, "write two transitions")
        return replace(row, windows=(*row.windows, COMPLETED))

    def _check_event_fields(self, table: LayerTable) -> None:
        awaited = {name for row in table.transitions for name in row.events}
        for state, node in zip(table.states, self._outline.nodes, strict=True):
            for field in walk.event_fields(*state.on_enter, *state.on_initial):
                if (name := field.block.name) not in awaited:
                    message = f"{field.text} has no value here: no transition is on {name}"
                    hint = f"add one; logic can take tw.Inbox[{name}]"
                    node.site.at("on_enter").error("no-event", message, hint)
            if state.defer:
                for field in (f for f in _read_in(table) if {f.block.name, "*"} & {*state.defer}):
                    if field.type.length is not None or isinstance(field.type, ListType):
                        message = f"{field.text} is {field.type}, which cannot wait with its event"
                        hint = "take the event at once, and copy the field to the context"
                        node.site.at("defer").error("bad-type", message, hint)


def _read_in(table: LayerTable) -> list[BlockField]:
    return walk.event_fields(*walk.parts_of_layer(table))
