"""What may be a name, and which state a reference means."""

import keyword
import unicodedata
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Literal, NamedTuple, TypeVar

from tickwise.asset.model import Parent, State

ANY = "any"
GROUP_SUFFIX = ".*"
# Stands where the target would in the name of a pop: "Stunned -> (pop)". No state can be called so.
POP = "(pop)"
# The same for a chart's transition that has no target.
STAY = "(stay)"
# Targets in a tree that are not states.
SPECIAL_TARGETS = frozenset({"next", "succeeded", "failed"})
RESERVED = SPECIAL_TARGETS | {ANY, "completed", "seconds", "progress", "dt", "owner"}
RESERVED_FOR_FIELDS = RESERVED.union(
    ("all", "abs", "min", "max", "signal", "emit", "key", "true", "false", "null"), keyword.kwlist
)
MAX_NAME_LENGTH = 200
# The parent of a layer's top states.
ROOT = -1

_Holder = TypeVar("_Holder")
_Found = TypeVar("_Found")


def name_problem(name: object) -> str | None:
    """Why `name` cannot name a state, a layer or a subtree, or None if it can."""
    if not isinstance(name, str) or not name:
        return "a name cannot be empty" if name == "" else "a name must be text"
    if len(name) > MAX_NAME_LENGTH:
        return f"a name can have at most {MAX_NAME_LENGTH} characters"
    if name in RESERVED:
        return f'"{name}" is a reserved word'
    if name.isidentifier():
        return None
    word = "_" + name.replace(" ", "_").replace("-", "_")
    if word.isidentifier() and name == name.strip(" -"):
        return None
    return "a name is made of letters, digits and _, with spaces or hyphens only inside it"


def name_hint(name: str) -> str:
    """The way out for a name that has a problem. To YAML, `{hp:3}` is one name."""
    if name == ANY:
        return 'rename it; for statements that run in every state, give the layer an "on_update"'
    return "put a space after the colon, or rename it" if ":" in name else "rename it"


def field_name_problem(name: object) -> str | None:
    """Why `name` cannot name an intent, a signal, a context field or a parameter, or None."""
    if not isinstance(name, str) or not name.isidentifier() or name.startswith("_"):
        return "a field's name is made of letters, digits and _, and begins with a letter"
    if name in RESERVED_FOR_FIELDS:
        return f'"{name}" is a reserved word'
    # Python reads the names in an expression in this form.
    if (normal := unicodedata.normalize("NFKC", name)) != name:
        return f'an expression would read this name as "{normal}": type it that way'
    return name_problem(name)


def find_mentioned(
    name: str,
    near: Iterable[_Holder],
    layers: Mapping[str, _Holder],
    find: Callable[[_Holder, str], Sequence[_Found]],
) -> Sequence[_Found]:
    """The states that `name` fits in an expression. `find` looks in one tree or layer.

    It is looked for in each of `near`, then as "layer.State", and last in all the layers.
    """
    head, _, tail = name.partition(".")
    places = [(holder, name) for holder in near]
    if head in layers:
        places.append((layers[head], tail))
    for holder, wanted in places:
        if found := find(holder, wanted):
            return found
    return [state for layer in layers.values() for state in find(layer, name)]


class Reference(NamedTuple):
    """A transition's end. `matches` has the states that its name fits: one, unless it is wrong.

    For `Group.*` they are the group, not its leaves. A `word` is `any` or a special target.
    """

    kind: Literal["state", "group", "word"]
    matches: tuple[int, ...]


class StateIndex:
    """The states of a layer, numbered in file order with parents before children.

    A model built in code may hold one state twice, even inside itself. Such a state is numbered
    once, and `repeated` lists it with the parent that holds it again.
    """

    def __init__(self, layer: Parent) -> None:
        self.states: list[State] = []
        self.paths: list[str] = []
        self.parents: list[int] = []
        self.children: list[list[int]] = []
        self.tops: list[int] = []
        self.repeated: list[tuple[int, State]] = []
        self._number(layer)
        self.by_path = {path: index for index, path in enumerate(self.paths)}
        self._by_tail: dict[str, list[int]] = {}
        for index, path in enumerate(self.paths):
            while dot := path.find(".") + 1:
                path = path[dot:]
                self._by_tail.setdefault(path, []).append(index)

    def _number(self, layer: Parent) -> None:
        seen: set[int] = set()
        pending = [(ROOT, state) for state in reversed(layer.states)]
        while pending:
            parent, state = pending.pop()
            if id(state) in seen:
                self.repeated.append((parent, state))
                continue
            seen.add(id(state))
            index = len(self.states)
            self.children_of(parent).append(index)
            self.states.append(state)
            self.parents.append(parent)
            self.children.append([])
            prefix = "" if parent == ROOT else self.paths[parent] + "."
            self.paths.append(f"{prefix}{state.name}")
            if state.states:
                pending.extend((index, child) for child in reversed(state.states))

    def children_of(self, parent: int) -> list[int]:
        return self.tops if parent == ROOT else self.children[parent]

    def start_for(self, initial: int, is_machine: bool) -> int | None:
        """The `initial` state if it can be entered, or else its first sibling that can."""
        states = (initial, *self.children_of(self.parents[initial]))
        return next((each for each in states if self._can_be_entered(each, is_machine)), None)

    def _can_be_entered(self, state: int, is_machine: bool) -> bool:
        children = self.children[state] if is_machine else ()
        has_way_in = not children or any(self._can_be_entered(each, True) for each in children)
        return self.states[state].enabled and has_way_in

    def find(self, name: str) -> tuple[int, ...]:
        """The state with this whole path, or else every state whose path ends so."""
        index = self.by_path.get(name)
        return tuple(self._by_tail.get(name, ())) if index is None else (index,)

    def resolve(self, end: str) -> Reference:
        if end == ANY or end in SPECIAL_TARGETS:
            return Reference("word", ())
        if end.endswith(GROUP_SUFFIX):
            return Reference("group", self.find(end.removesuffix(GROUP_SUFFIX)))
        return Reference("state", self.find(end))

    def child(self, parent: int, name: str) -> int | None:
        """The child that `initial: name` means: by its own name, or by a tail of its path."""
        for index in self.children_of(parent):
            if f".{self.paths[index]}".endswith(f".{name}"):
                return index
        return None

    def descendants(self, parent: int, name: str) -> tuple[int, ...]:
        """What a chart's `initial: name` fits: a child, or else states at any depth."""
        if (child := self.child(parent, name)) is not None:
            return (child,)
        below = (index for index in self.subtree(parent) if index != parent)
        return tuple(index for index in below if f".{self.paths[index]}".endswith(f".{name}"))

    def subtree(self, index: int) -> range:
        """A state and all below it, or for ROOT every state."""
        if index == ROOT:
            return range(len(self.states))
        last = index
        while self.children[last]:
            last = self.children[last][-1]
        return range(index, last + 1)

    def leaves(self, index: int = ROOT) -> list[int]:
        """The leaves at or below a state."""
        return [below for below in self.subtree(index) if not self.children[below]]

    def shortest(self, index: int) -> str:
        """The shortest name that means this state alone."""
        parts = self.paths[index].split(".")
        for start in range(len(parts) - 1, 0, -1):
            tail = ".".join(parts[start:])
            if tail not in self.by_path and len(self._by_tail[tail]) == 1:
                return tail
        return self.paths[index]
