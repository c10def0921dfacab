"""Reads the states, transitions and context of an XState 5 machine into an asset."""

import re
from dataclasses import replace

from tickwise.asset.model import Asset, State, Transition
from tickwise.data.errors import suggestion
from tickwise.data.time import format_duration, to_flicks
from tickwise.interchange.datamodel import Datamodel, Datum, literal
from tickwise.interchange.draft import Draft
from tickwise.interchange.ecmascript import ExpressionError
from tickwise.interchange.json_tree import Value
from tickwise.interchange.naming import descriptor, field_names, spelt, state_names, unused
from tickwise.interchange.problems import Problems
from tickwise.interchange.stubs import Stubs
from tickwise.interchange.xstate_actions import (
    CONTEXT,
    Actions,
    assignments_in,
    event_name,
    source_of,
)
from tickwise.interchange.xstate_selection import Handlers, Selection

_TYPES = ("", "atomic", "compound", "parallel", "final", "history")
_STATE_KEYS = (
    "id", "type", "states", "initial", "on", "always", "after", "onDone", "entry", "exit", "tags",
    "description",
)  # fmt: skip
_HISTORY_KEYS = ("id", "type", "history", "target", "description")
_TRANSITION_KEYS = ("target", "guard", "actions", "reenter")
# These have no effect on what a machine does.
_REMARKS = ("description", "meta", "version", "types", "schemas", "$schema")
_WAYS_OUT = {
    "invoke": "remove it, and give the state logic or a script afterwards",
    "output": "keep the result in the context",
    "cond": 'this is XState 4: version 5 calls it "guard"',
    "internal": 'this is XState 4: version 5 has "reenter"',
}


class XStateReader:
    """`name` is for a machine with no id. For `stand_ins`, see `Stubs`."""

    def __init__(self, root: Value, name: str, problems: Problems, stand_ins: bool) -> None:
        if not root["states"].members:
            raise problems.fatal(root.at, 'this machine has no "states"')
        self._root, self._problems = root, problems
        name = root["id"].text or name
        self._name = state_names([name])[name]
        self._states: dict[Value, State] = {}
        self._parents: dict[Value, Value] = {}
        self._by_id: dict[str, Value] = {root["id"].text or "(machine)": root}
        self._add_state(root, self._name)
        starts = (
            root["entry"],
            root["exit"],
            root["after"],
            root["tags"],
            root["initial"]["actions"],
        )
        self._draft = Draft(self._states[root], any(each.data for each in starts))
        data = [Datum(key, source_of(it), it.at) for key, it in root["context"].members.items()]
        assignments = list(assignments_in(root))
        self._data = Datamodel(data, assignments, self._in_state, problems, CONTEXT)
        for datum in (each for each in data if literal(each.source) is None):
            hint = "remove it, or give it such a value"
            problems.refuse(datum.at, f'"{datum.id}" is not a number, a bool or text', hint)
        descriptors = [key for node in self._states for key in node["on"].members]
        self._events = {event_name(key) for key in descriptors if not key.endswith("*")}
        self._has_wildcard = "*" in descriptors
        self.stubs = Stubs({*self._data.names.values()}, problems, stand_ins)
        self._actions = Actions(self._data, self.stubs, problems)

    def asset(self) -> Asset:
        draft = self._draft
        # The root's transitions come after those of its children, which may stand in for it.
        nodes = [*list(self._states)[1:], self._root]
        for node, state in self._states.items():
            state.on_enter = self._actions.of(node["entry"])
            state.on_exit = self._actions.of(node["exit"])
        handlers = [(self._states[node], self._handlers(node)) for node in nodes]
        others = [
            self._unprompted(*each)
            for each in zip(nodes, (own for _, own in handlers), strict=True)
        ]
        for node in nodes:
            self._set_initial(node)
        known = self._events | self._actions.raised
        selection = Selection(draft, handlers, known, self._problems)
        for (state, own), unprompted in zip(handlers, others, strict=True):
            transitions = [*unprompted, *selection.transitions(state, own)]
            if not any(state is final for final in draft.finals):
                draft.add(*transitions)
            elif transitions:
                message = f"{state.name} ends the machine, so its transitions are left out"
                self._problems.note(state.marks[()], message)
        self._end_with_root()
        asset = Asset(self._name, layers=[draft.finished()], marks=draft.root.marks)
        asset.context = list(self._data.declarations.values())
        self.stubs.add_to(asset)
        return asset

    def _add_state(self, node: Value, name: str) -> State:
        kind, children = node["type"].text, node["states"].members
        state = self._states[node] = State(name, marks={(): node.at})
        if kind not in _TYPES:
            hint = suggestion(kind, _TYPES[1:])
            self._problems.refuse(node["type"].at, f'"{kind}" is not a type of state', hint)
        if node is not self._root and (kind == "history" or (not kind and node["history"].data)):
            depth = node["history"].data
            state.history = "shallow" if depth in (None, True, False) else node["history"].text
        keys = _HISTORY_KEYS if state.history else _STATE_KEYS
        self._check_keys(node, (*keys[:-1], "context") if node is self._root else keys)
        state.parallel, state.final = kind == "parallel", kind == "final"
        state.description = node["description"].text or None
        state.tags = [*field_names(tag.text for tag in node["tags"].items).values()]
        if (key := node["id"].text) and self._by_id.setdefault(key, node) is not node:
            self._problems.refuse(node["id"].at, f'two states have the id "{key}"', "rename one")
        names = state_names(children)
        self._parents |= dict.fromkeys(children.values(), node)
        state.states = [self._add_state(child, names[key]) for key, child in children.items()]
        return state

    def _check_keys(self, node: Value, known: tuple[str, ...]) -> None:
        for key, member in node.members.items():
            if key in known or member.data in (None, "", [], {}):
                continue
            if key in _REMARKS:
                self._problems.note(member.at, f'"{key}" is left out')
            else:
                hint = _WAYS_OUT.get(key) or suggestion(key, known)
                self._problems.refuse(member.at, f'"{key}" cannot be carried over', hint)

    def _set_initial(self, node: Value) -> None:
        state, initial = self._states[node], node["initial"]
        if state.history:
            parent = self._parents[node]
            targets = [self._find(it.text, parent, it) for it in node["target"].items]
            if not targets and self._states[parent].parallel:
                targets = [it for it in self._states[parent].states if not it.history]
            elif not targets:
                targets = [self._initial(parent)]
        elif state.parallel or not (state.states or initial.data):
            return
        else:
            if isinstance(initial.data, dict):
                self._check_keys(initial, ("target", "actions"))
            targets, state.on_initial = [self._initial(node)], self._actions.of(initial["actions"])
        if found := [target for target in targets if target]:
            self._draft.set_initials(state, found)

    def _initial(self, node: Value) -> State | None:
        initial, children = node["initial"], node["states"].members
        key = (initial["target"] if isinstance(initial.data, dict) else initial).text
        if key not in children:
            message = f'"{key}" is not a child of this state' if key else 'it has no "initial"'
            self._problems.refuse(initial.at, message, suggestion(key, children))
            return None
        return self._states[children[key]]

    def _handlers(self, node: Value) -> Handlers:
        handlers: Handlers = {}
        for key, value in node["on"].members.items():
            stem = key.removesuffix(".*")
            name = key if key == "*" else event_name(stem) + key[len(stem) :]
            if key.startswith("xstate.") or not key or (name != key and name in node["on"].members):
                hint = 'use "always", "after" or "onDone", or rename it'
                self._problems.refuse(value.at, f'the event "{key}" cannot be carried over', hint)
            elif name != key:
                self._problems.note(value.at, f'"{key}" cannot name an event, so send "{name}"')
            # Null forbids the event, like a transition that does nothing.
            for each in [value] if value.data is None else value.items:
                transition = self._transition(node, each)
                transition.on = [descriptor(name)]
                handlers.setdefault(name, []).append(transition)
        return handlers

    def _unprompted(self, node: Value, handlers: Handlers) -> list[Transition]:
        """Those of "always", "after" and "onDone". Any that waits for an event joins `handlers`."""
        state = self._states[node]
        transitions = [self._transition(node, each) for each in node["always"].items]
        if node is not self._root and _can_complete(state):
            self._events.add(done := f"done.state.{self._draft.name(state)}")
            for each in node["onDone"].items:
                completed = replace(self._transition(node, each), on=["completed"])
                handlers.setdefault(done, []).append(completed)
        elif node["onDone"].items:
            self._problems.note(node["onDone"].at, '"onDone" can never be taken, and is left out')
        for delay, value in node["after"].members.items():
            timed = [self._transition(node, each) for each in value.items]
            seconds = self._actions.seconds(delay, value)
            leaves = all(it.target and not it.internal and not it.when for it in timed)
            if leaves and re.fullmatch("[0-9]{1,9}", delay) and not self._has_wildcard:
                after = format_duration(to_flicks(float(seconds)))
                transitions += [replace(each, after=after) for each in timed]
                continue
            # XState tries it once, where a chart's "after" would go on trying.
            place = f"{self._draft.name(state)}.{delay}"
            event = unused("after:" + re.sub(r"[\s.*]", ":", place), self._events)
            self._events.add(event)
            state.on_enter.append(f"send({spelt(event)}, after={seconds})")
            state.on_exit.append(f"cancel({spelt(event)})")
            handlers |= {event: [replace(each, on=[event]) for each in timed]} if timed else {}
        return transitions

    def _transition(self, node: Value, value: Value) -> Transition:
        source, draft = self._states[node], self._draft
        if isinstance(value.data, dict):
            self._check_keys(value, _TRANSITION_KEYS)
        named = (value["target"] if isinstance(value.data, dict) else value).items
        found = (self._target(each.text, node, each) for each in named if each.text)
        targets = [target for target in found if target]
        reenters = value["reenter"].expect(bool)
        stays = all(target is source or draft.is_inside(target, source) for target in targets)
        if any(it is source for it in targets) and stays and not reenters:
            # The source stays, and what is inside it starts again.
            targets = [it for it in targets if it is not source] or self._starts(node)
        elif not draft.keeps_root and any(it is draft.root for it in targets):
            targets = self._starts(self._root)
        transition = draft.transition(source, targets, value.at, internal=not reenters)
        transition.when = self._actions.guard(value["guard"])
        transition.do = self._actions.of(value["actions"])
        return transition

    def _starts(self, node: Value) -> list[State]:
        state = self._states[node]
        if state.parallel or not node["states"].members:
            return [child for child in state.states if not child.history]
        return [*filter(None, [self._initial(node)])]

    def _target(self, written: str, source: Value, value: Value) -> State | None:
        if written.startswith("."):
            return self._find(written[1:], source, value)
        return self._find(written, self._parents.get(source, source), value)

    def _find(self, path: str, node: Value, value: Value) -> State | None:
        """The state at a path of keys below `node`, or below an "#id"."""
        keys = [re.sub(r"\\(.)", r"\1", key) for key in re.findall(r"(?:\\.|[^.\\])+", path)]
        for key in [path] if path.startswith("#") and path[1:] in self._by_id else keys:
            is_id = key.startswith("#")
            choices = self._by_id if is_id else node["states"].members
            if key[is_id:] not in choices:
                hint = suggestion(key[is_id:], choices) if choices else ""
                self._problems.refuse(value.at, f'no state "{path}" can be found from here', hint)
                return None
            node = choices[key[is_id:]]
        return self._states[node]

    def _in_state(self, key: str) -> str:
        if (node := self._by_id.get(key.removeprefix("#"))) is None:
            raise ExpressionError(f'no state has the id "{key}"')
        return self._draft.in_state(self._states[node])

    def _end_with_root(self) -> None:
        """A machine stops when its root completes, and only then runs the root's exit."""
        draft, root = self._draft, self._draft.root
        if root.parallel and _can_complete(root):
            name = unused("done", {state.name for state in draft.index.states})
            draft.layer.states.append(State(name, final=True))
            draft.layer.transitions.insert(
                0, Transition([root.name], name, when=self._is_done(root))
            )
        elif draft.finals and root.on_exit:
            for final in draft.finals:
                final.on_exit += root.on_exit
            ends = {final.name for final in draft.finals}
            for each in draft.layer.transitions:
                leaves = each.sources == [root.name] and not each.internal
                if each.target == root.name or (leaves and each.target not in ("", *ends)):
                    each.do = [*root.on_exit, *each.do]
            root.on_exit = []

    def _is_done(self, state: State) -> str:
        """A condition, so that no event is taken first."""
        if state.parallel:
            return " and ".join(self._is_done(it) for it in state.states if not it.history)
        tests = [self._draft.in_state(child) for child in state.states if child.final]
        return f"({' or '.join(tests)})" if tests[1:] else tests[0]


def _can_complete(state: State) -> bool:
    children = [child for child in state.states if not child.history]
    if state.parallel:
        return bool(children) and all(map(_can_complete, children))
    return any(child.final for child in children)
