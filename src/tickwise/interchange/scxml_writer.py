"""Writes a compiled chart as an SCXML document that behaves alike."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from tickwise.asset.model import Asset, Mark
from tickwise.asset.names import StateIndex
from tickwise.asset.reader import read_source
from tickwise.asset.source import Source
from tickwise.compiler import Graph, terms
from tickwise.compiler.charts.structure import Structure, is_timer, timeout_of
from tickwise.compiler.charts.triggers import ANY_EVENT, DONE, SIGNAL, patterns_of
from tickwise.compiler.tables import ROOT, LayerTable, Role, StateRow, TransitionRow
from tickwise.data.errors import UnknownNameError, suggestion
from tickwise.data.fields import BOOL, FLOAT, INT
from tickwise.data.packed import TEXT
from tickwise.data.time import to_seconds
from tickwise.interchange.draft import LAYER
from tickwise.interchange.ecmascript import ExpressionError
from tickwise.interchange.naming import unused
from tickwise.interchange.problems import Problems, quoted
from tickwise.interchange.script_writer import ScriptWriter, constant
from tickwise.interchange.xml_tree import SCXML, TICKWISE

_NOT_ON_STATES = ("logic", "duration", "on_update", "cooldown", "defer")
_NOT_IN_XML = re.compile("[^\t\n\r -\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")
_SCRIPT_WORDS = frozenset({
    "Math", "In", "Boolean", "Number", "NaN", "Infinity", "undefined", "case", "catch", "const",
    "debugger", "default", "delete", "do", "enum", "export", "extends", "function", "instanceof",
    "let", "new", "static", "super", "switch", "this", "throw", "typeof", "var", "void",
})  # fmt: skip


def scxml(graph: Graph, layer: str | None = None) -> str:
    """`layer` is needed if there are several. Raises CompileError for what SCXML cannot say."""
    problems = Problems(graph.file, graph.text)
    tables = {table.name: table for table in graph.tables.layers}
    if layer is not None and layer not in tables:
        raise UnknownNameError(f'no layer "{layer}": {suggestion(layer, tables)}')
    table = tables.get(layer or next(iter(tables), ""))
    if table is None or table.kind != "chart" or (layer is None and len(tables) > 1):
        hint = 'choose with --layer one that has "kind: chart"'
        problems.add("error", "not-exportable", Mark(0, 0), "SCXML holds exactly one chart", hint)
        problems.raise_errors()
    assert table
    root = _Writer(graph, table, problems).document()
    problems.raise_errors()
    indent(root)
    text = _NOT_IN_XML.sub("\ufffd", tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{text}\n'


class _Writer:
    def __init__(self, graph: Graph, table: LayerTable, problems: Problems) -> None:
        self._graph, self._table, self._problems = graph, table, problems
        self._structure = Structure(table)
        self._asset = read_source(Source(graph.text, graph.file))[0] or Asset(graph.name)
        written = (layer for layer in self._asset.layers if layer.name == table.name)
        self._written = [state for layer in written for state in StateIndex(layer).states]
        # By state: how many transitions of its final children it holds.
        self._lifted: Counter[int] = Counter()
        self._ids: list[str] = []
        names = [state.name for state in table.states]
        for state in table.states:
            name = state.name if names.count(state.name) == 1 else state.path
            # An XML id has no space, and does not begin with a digit.
            self._ids.append(unused(re.sub(r" |^(?=\d)", "_", name), self._ids))
        self._variables = {it.name: it for it in graph.tables.variables if not it.is_internal}
        self._script = ScriptWriter(self._field, self._in_state)

    def document(self) -> Element:
        root = Element("scxml", xmlns=SCXML, version="1.0", datamodel="ecmascript")
        signals = [name for name, it in self._variables.items() if it.role is Role.SIGNAL]
        root.attrib |= {"name": self._graph.name, "initial": self._named(self._table.initials)}
        _set(root, "tw:signals", " ".join(signals))
        _set(root, "tw:layer", self._table.name * (self._table.name != LAYER))
        with self._exporting(f"layer {self._table.name}", self._asset.marks.get(())):
            if self._table.evaluators or self._asset.events:
                raise ExpressionError("SCXML has neither evaluators nor routes of events")
            if self._table.on_update:
                raise ExpressionError('SCXML has no counterpart of "on_update"')
            if signals and ANY_EVENT in patterns_of(self._table):
                raise ExpressionError('its signals would become events, which "*" matches')
        self._add_data(root)
        for top in self._table.tops:
            self._add_state(root, self._table.states[top])
        if any(name.startswith("tw:") for it in root.iter() for name in (it.tag, *it.attrib)):
            root.set("xmlns:tw", TICKWISE)
        return root

    @contextmanager
    def _exporting(self, what: str, at: Mark | None) -> Iterator[None]:
        try:
            yield
        except ExpressionError as error:
            message, hint = f"{what} cannot be exported: {error}", "remove that from a copy"
            self._problems.add("error", "not-exportable", at or Mark(0, 0), message, hint)

    def _add_data(self, root: Element) -> None:
        asset, model = self._asset, Element("datamodel")
        marks = {it.name: it.marks for it in (*asset.context, *asset.intents, *asset.parameters)}
        for name, variable in self._variables.items():
            with self._exporting(f'"{name}"', marks.get(name, {}).get(())):
                if variable.role is Role.SIGNAL:
                    continue
                if variable.type not in (BOOL, INT, FLOAT, TEXT) or variable.required:
                    raise ExpressionError(
                        "data are a bool, an int, a float or text, with a default"
                    )
                if name in _SCRIPT_WORDS:
                    raise ExpressionError("ECMAScript reserves that name")
                value = (
                    TEXT.present(variable.default) if variable.type == TEXT else variable.default
                )
                data = SubElement(model, "data", id=name, expr=constant(value))
                _set(data, "tw:role", "" if variable.role is Role.CONTEXT else variable.role.value)
        root.extend([model] if len(model) else [])

    def _add_state(self, parent: Element, state: StateRow) -> None:
        tag = "parallel" if state.parallel else "final" if state.final else "state"
        element = SubElement(parent, "history" if state.history else tag, id=self._ids[state.index])
        written = self._written[state.index] if self._written else None
        _set(element, "tw:name", state.name * (state.name != self._ids[state.index]))
        _set(element, "tw:tags", " ".join(state.tags))
        _set(element, "tw:description", written.description if written else None)
        with self._exporting(state.path, written.marks.get(()) if written else None):
            for key in (key for key in _NOT_ON_STATES if getattr(state, key)):
                raise ExpressionError(f'SCXML has no counterpart of "{key}"')
            if state.final and state.parent == ROOT and state.on_exit:
                raise ExpressionError('SCXML would run its "on_exit" as soon as it is entered')
            if not state.enabled:
                raise ExpressionError("SCXML has no disabled states")
            self._add_default(element, state)
            entry, leaving = SubElement(element, "onentry"), SubElement(element, "onexit")
            self._add_statements(entry, state.on_enter)
            self._add_statements(leaving, state.on_exit)
            for row in self._rows_of(state):
                event = self._timer(row, entry, leaving) if row.windows else self._events(row)
                transition = self._transition(row, event)
                # A <final> holds no transition, so its parent does, before its own.
                if state.final:
                    parent.insert(self._lifted[state.parent], transition)
                    self._lifted[state.parent] += 1
                else:
                    element.append(transition)
            element[:] = [it for it in element if len(it) or it not in (entry, leaving)]
        for child in state.children:
            self._add_state(element, self._table.states[child])

    def _add_default(self, element: Element, state: StateRow) -> None:
        if state.history:
            element.set("type", state.history)
            children = [child.index for child in self._structure.children(state.parent)]
            is_parallel = self._structure.is_parallel(state.parent)
            initials = state.initials or tuple(children if is_parallel else children[:1])
        elif state.on_initial:
            element, initials = SubElement(element, "initial"), state.initials
        else:
            _set(element, "initial", self._named(state.initials))
            return
        default = SubElement(element, "transition", target=self._named(initials))
        self._add_statements(default, state.on_initial)

    def _rows_of(self, state: StateRow) -> list[TransitionRow]:
        """The root of a document has no transitions, so the layer's go last in each top state."""
        shared = self._table.root_transitions if state.parent == ROOT and not state.final else ()
        return [self._table.transitions[at] for at in (*state.transitions, *shared)]

    def _events(self, row: TransitionRow) -> str:
        return " ".join(map(self._event, (*row.events, *row.on)))

    def _timer(self, row: TransitionRow, entry: Element, leaving: Element) -> str:
        """A plain `after` is an event that its source sends on entry, and cancels on exit."""
        timeout = timeout_of(row) if is_timer(row) and len(row.windows) == 1 else None
        leaves = row.targets and not (row.internal or row.from_any or row.carry)
        if not isinstance(timeout, int) or row.condition is not None or not leaves:
            hint = 'write send(name, after=seconds) in "on_enter", and wait for that event'
            raise ExpressionError(f"{row.label} is timed in a way that SCXML lacks; {hint}")
        if ANY_EVENT in patterns_of(self._table):
            raise ExpressionError(f'the timer of {row.label} would be an event, which "*" matches')
        name = f"tickwise-after-{row.index}"
        SubElement(entry, "send", event=name, id=name, delay=_time(to_seconds(timeout)))
        SubElement(leaving, "cancel", sendid=name)
        return name

    def _transition(self, row: TransitionRow, event: str) -> Element:
        tests = [] if row.condition is None else [self._script.write(row.condition)]
        if row.from_any and row.targets:
            active = " && ".join(f"In('{self._ids[target]}')" for target in row.targets)
            tests = [f"!({active})", *(f"({test})" for test in tests)]
        is_internal = row.internal and not row.from_any
        if not row.from_any and (source := self._table.states[row.sources[0]]).final:
            tests = [f"In('{self._ids[source.index]}')", *(f"({test})" for test in tests)]
            is_internal = bool(row.targets) and self._structure.domain(row) == source.parent
        element = Element("transition")
        _set(element, "event", event)
        _set(element, "cond", " && ".join(tests))
        _set(element, "target", self._named(row.targets))
        _set(element, "type", "internal" * is_internal)
        if row.internal and self._structure.is_parallel(row.sources[0]):
            # SCXML itself exits a parallel source, whatever the type.
            element.set("tw:internal", "true")
        if not element.attrib:
            element.set("cond", "true")
        self._add_statements(element, row.do)
        return element

    def _add_statements(self, parent: Element, statements: Iterable[terms.Statement]) -> None:
        write = self._script.write
        for each in statements:
            match each:
                case terms.SetField(name, value, None) if not isinstance(each, terms.ChangeList):
                    SubElement(parent, "assign", location=name, expr=write(value))
                case terms.Raise(trigger):
                    SubElement(parent, "raise", event=self._event(trigger))
                case terms.Send(trigger, after, identity):
                    send = SubElement(parent, "send", event=self._event(trigger), id=identity)
                    if not isinstance(after, terms.Constant):
                        send.set("delayexpr", f"{self._script.operand(after)} + 's'")
                    elif after.value > 0:
                        send.set("delay", _time(after.value))
                case terms.Cancel(identity):
                    SubElement(parent, "cancel", sendid=identity)
                case terms.Log(values):
                    shown = " + ' ' + ".join(map(self._script.operand, values))
                    _set(SubElement(parent, "log"), "expr", shown)
                case terms.Emit(event, ()) if event.cls is None:
                    SubElement(parent, "tw:emit", event=event.name)
                case terms.Branch():
                    self._add_branches(SubElement(parent, "if", cond=write(each.test)), each)
                case _:
                    raise ExpressionError(f"SCXML has no counterpart of {quoted(each.text)}")

    def _add_branches(self, element: Element, branch: terms.Branch) -> None:
        self._add_statements(element, branch.then)
        match branch.otherwise:
            case (terms.Branch() as following,):
                SubElement(element, "elseif", cond=self._script.write(following.test))
                self._add_branches(element, following)
            case (_, *_):
                SubElement(element, "else")
                self._add_statements(element, branch.otherwise)

    def _named(self, states: Iterable[int]) -> str:
        return " ".join(self._ids[state] for state in states)

    def _event(self, trigger: str) -> str:
        if trigger.startswith(DONE):
            (state,) = (each for each in self._table.states if DONE + each.id == trigger)
            return DONE.strip() + self._ids[state.index]
        return trigger.removeprefix(SIGNAL)

    def _field(self, name: str) -> str:
        if name not in self._variables or self._variables[name].role is Role.SIGNAL:
            raise ExpressionError(f'"{name}" becomes an event, which an expression cannot read')
        return name

    def _in_state(self, term: terms.InState) -> str:
        if any(layer != self._table.index for layer, _, _ in term.spans):
            raise ExpressionError(f"{quoted(term.text)} asks about another layer")
        tests = []
        for _, state, stop in term.spans:
            while state < stop:
                tests.append(f"In('{self._ids[state]}')")
                state = self._structure.stops[state]
        return " || ".join(tests) or "false"


def _set(element: Element, name: str, value: str | None) -> None:
    if value:
        element.set(name, value)


def _time(seconds: float) -> str:
    return f"{Decimal(repr(seconds)):f}s"
