"""Reads the states, transitions and data of an SCXML document into an asset."""

from tickwise.asset.model import Asset, Declaration, Signal, State
from tickwise.data.errors import suggestion
from tickwise.interchange.datamodel import Datamodel, Datum, literal
from tickwise.interchange.draft import LAYER, Draft
from tickwise.interchange.ecmascript import ExpressionError
from tickwise.interchange.naming import descriptor, identifier, state_names, unused
from tickwise.interchange.problems import Problems
from tickwise.interchange.scxml_actions import Actions, indented, source_of
from tickwise.interchange.scxml_grammar import STATES, check_grammar
from tickwise.interchange.xml_tree import Element

_DONE = "done.state."


def read_scxml(root: Element, name: str, problems: Problems) -> Asset:
    """`name` is for a document that has none. Raises CompileError if it is no chart at all."""
    if root.tag != "scxml":
        raise problems.fatal(root.at, f"this XML is not SCXML: its root is <{root.tag}>")
    if root.get("datamodel") not in ("", "ecmascript", "null"):
        message = f'the data model "{root.get("datamodel")}" cannot be translated'
        raise problems.fatal(root.at, message, 'only "ecmascript" and "null" can')
    check_grammar(root, problems)
    if not root.all("state", "parallel", "final"):
        raise problems.fatal(root.at, "this chart has no states")
    return _Reader(root, root.get("name") or name, problems).asset()


class _Reader:
    def __init__(self, root: Element, name: str, problems: Problems) -> None:
        self._root, self._problems = root, problems
        self._name = state_names([name])[name]
        self._by_id: dict[str, State] = {}
        self._states: dict[Element, State] = {}
        self._add_states()
        self._is_late = root.get("binding") == "late"
        self._declared = self._find_data()
        data = [Datum(key, source_of(it), it.at) for key, (_, it) in self._declared.items()]
        is_computed = any(it.source and literal(it.source) is None for it in data)
        has_content = any(it.children for it in root.all("onentry", "onexit")) or any(
            each.children for initial in root.all("initial") for each in initial.children
        )
        self._draft = Draft(self._states[root], is_computed or has_content)
        assigns = (element for element in root.walk() if element.tag == "assign")
        assignments = [(it.get("location"), source_of(it) or "") for it in assigns]
        self._data = Datamodel(data, assignments, self._in_state, problems)
        self._actions = Actions(root, self._data, self._event, problems)

    def asset(self) -> Asset:
        asset = Asset(self._name, marks={(): self._root.at})
        self._draft.layer.name = self._root.get("tw:layer") or LAYER
        asset.signals = [*map(Signal, self._root.get("tw:signals").split())]
        self._bind_data(asset)
        for element, state in self._states.items():
            state.on_enter += self._actions.of(*element.all("onentry"))
            state.on_exit += self._actions.of(*element.all("onexit"))
        # The root's transitions come after those of its children, which may stand in for it.
        for element in [*list(self._states)[1:], self._root]:
            self._set_initial(element)
            for transition in element.all("transition") if element.tag != "history" else ():
                self._add_transition(transition, element)
        asset.layers = [self._draft.finished()]
        return asset

    def _add_states(self) -> None:
        elements = [element for element in self._root.walk() if element.tag in STATES]
        names = state_names(filter(None, (element.get("id") for element in elements)))
        taken = set(names.values())
        self._states[self._root] = State(self._name, marks={(): self._root.at})
        for number, element in enumerate(elements, 1):
            key = element.get("id")
            name = names[key] if key else unused(f"{element.tag}{number}", taken)
            state = self._states[element] = State(element.get("tw:name") or name)
            state.marks[()] = element.at
            state.parallel, state.final = element.tag == "parallel", element.tag == "final"
            state.history = (element.get("type") or "shallow") if element.tag == "history" else None
            state.tags = element.get("tw:tags").split()
            state.description = element.attributes.get("tw:description")
            if key and self._by_id.setdefault(key, state) is not state:
                self._problems.refuse(element.at, f'two states have the id "{key}"', "rename one")
        for element, state in self._states.items():
            state.states = [self._states[child] for child in element.all(*STATES)]

    def _find_data(self) -> dict[str, tuple[Element, Element]]:
        """By id, in document order: the state that holds it, and its element."""
        found = [(s, it) for s in self._states for m in s.all("datamodel") for it in m.children]
        declared: dict[str, tuple[Element, Element]] = {}
        for holder, element in sorted(found, key=lambda pair: pair[1].at):
            if not (key := element.get("id")):
                self._problems.refuse(element.at, '<data> has no "id"')
            elif declared.setdefault(key, (holder, element))[1] is not element:
                self._problems.refuse(element.at, f'two data have the id "{key}"', "rename one")
        return declared

    def _bind_data(self, asset: Asset) -> None:
        """A constant is a default. Any other value is assigned when SCXML would bind it."""
        roles = {"intent": asset.intents, "parameter": asset.parameters}
        bound: dict[Element, list[str]] = {}
        for key, (holder, element) in self._declared.items():
            roles.get(element.get("tw:role"), asset.context).append(self._data.declarations[key])
            source, when = source_of(element), holder if self._is_late else self._root
            if source and (when is not self._root or literal(source) is None):
                bound.setdefault(when, []).extend(self._data.assignment(key, source, element.at))
        taken = set(self._data.names.values())
        for holder, statements in bound.items():
            state = self._states[holder]
            if holder is not self._root or self._root.all("transition"):
                taken.add(flag := unused(identifier(f"{state.name}_is_bound"), taken))
                asset.context.append(Declaration(flag, default=False))
                lines = [f"if not {flag}:", *indented([f"{flag} = true", *statements])]
                statements = ["\n".join(lines)]
            state.on_enter += statements

    def _set_initial(self, element: Element) -> None:
        state, problems = self._states[element], self._problems
        holders = [element] if state.history else element.all("initial")
        defaults = [transition for holder in holders for transition in holder.children]
        if len(defaults) + bool(element.get("initial")) > 1:
            problems.refuse(element.at, f"{state.name} has more than one default", "keep one")
        targets = self._named(element, "initial")
        for default in defaults[:1]:
            if default.get("event") or default.get("cond") or not default.get("target"):
                problems.refuse(default.at, 'a default transition has a "target" and nothing else')
            targets, state.on_initial = self._named(default, "target"), self._actions.of(default)
        if state.parallel and targets and not state.on_initial:
            problems.note(element.at, "the initial state of a <parallel> means nothing in SCXML")
        elif targets:
            self._draft.set_initials(state, targets)
        elif element is self._root and (first := element.all(*STATES[:3])[0]).tag == "final":
            self._draft.set_initials(state, [self._states[first]])

    def _add_transition(self, element: Element, source: Element) -> None:
        if element.get("type") not in ("", "internal", "external"):
            self._problems.refuse(element.at, 'the "type" is "internal" or "external"')
        # SCXML spares only a compound source.
        internal = element.get("type") == "internal" and source.tag != "parallel"
        transition = self._draft.transition(
            self._states[source],
            self._named(element, "target"),
            element.at,
            internal=internal or source is self._root or element.get("tw:internal") == "true",
        )
        transition.on = [self._descriptor(each) for each in element.get("event").split()]
        if source_text := element.get("cond"):
            transition.when = self._data.condition(source_text, element.at)
        transition.do = self._actions.of(element)
        self._draft.add(transition)
        if any(name.split(".")[0] == "error" for name in transition.on):
            message = "a chart raises no error events of its own: a failed expression is a fault"
            self._problems.note(element.at, message)

    def _named(self, element: Element, attribute: str) -> list[State]:
        keys = element.get(attribute).split()
        for key in (key for key in keys if key not in self._by_id):
            hint = suggestion(key, self._by_id)
            self._problems.refuse(element.at, f'no state has the id "{key}"', hint)
        return [self._by_id[key] for key in keys if key in self._by_id]

    def _in_state(self, key: str) -> str:
        if key not in self._by_id:
            raise ExpressionError(f'no state has the id "{key}"')
        return self._draft.in_state(self._by_id[key])

    def _descriptor(self, written: str) -> str:
        stem = written.removesuffix(".*").removesuffix(".") or "*"
        return descriptor(self._event(stem))

    def _event(self, name: str) -> str:
        state = self._by_id.get(name.removeprefix(_DONE)) if name.startswith(_DONE) else None
        return _DONE + self._draft.name(state) if state else name
