"""Vectors, records, lists and text as plain Python objects, and logic for a case that uses them."""

from tickwise import RuleError
from tickwise.data.packed import ListType, RecordType


class Items(list):
    """A list that holds its items as their type says, and no more than its capacity."""

    def __init__(self, kind, items):
        self.kind = kind
        for item in items:
            self.append(item)

    def __deepcopy__(self, memo):
        return Items(self.kind, self)

    def __setitem__(self, index, item):
        super().__setitem__(index, held(self.kind.item, item))

    def append(self, item):
        self.insert(len(self), item)

    def insert(self, index, item):
        if len(self) == self.kind.capacity:
            raise RuleError("the list is full")
        super().insert(index, held(self.kind.item, item))


def held(kind, value):
    """What a field of this type has once it is given `value`."""
    if isinstance(kind, ListType):
        return Items(kind, value)
    return kind.cls(*map(held, kind.parts, value)) if isinstance(kind, RecordType) else value


def default_of(field):
    if field.type.is_packed:
        return held(field.type, field.type.present(field.default))
    return list(field.default) if field.type.length else field.default


def assign(values, name, value):
    """A field keeps the class of the value that it has."""
    old = values[name]
    if isinstance(old, Items):
        value = Items(old.kind, value)
    values[name] = type(old)(*value) if hasattr(old, "_fields") else value


def add_values(case, graphs):
    """Only layer 0 writes the context that is added. The others see it as the tick began."""
    maybe, pick, asset = graphs.maybe, graphs.pick, case["asset"]
    asset["intents"]["pull"] = {"type": "Vec2", "reduce": pick("sum", "last")}
    asset["intents"]["heard"] = {"type": "str", "up_to": 2, "reduce": "last"}
    asset["intents"]["word"] = {"type": "str", "default": "hm"}
    asset["context"]["at"] = {"type": "Vec2", "default": [1, 0]}
    asset["context"]["path"] = {"type": "Vec2", "up_to": 3}
    asset["context"]["note"] = {"type": "Note"}
    asset["events"] = [
        *asset.get("events", ()),
        {"event": "Letter", "intent": "pull", "field": "at"},
        {"event": "Letter", "intent": "heard", "field": "words"},
    ]
    for number, layer in enumerate(asset["layers"].values()):
        for state in _states(layer):
            if "link" not in state and maybe(0.6):
                config = {"phases": graphs.random.randint(1, 7), "by": pick([1, 2], "$at", "$pull")}
                config["text"] = pick("one", "two", "$word")
                state["logic"] = pick("Draw", "Post", *["Roam"] * 2 * (number == 0))
                state["config"] = config
            if maybe(0.25):
                state[pick("on_enter", "on_exit")] = pick(*STATEMENTS[: None if number == 0 else 3])
        for transition in layer["transitions"]:
            if maybe(0.3):
                transition["when"] = pick(*CONDITIONS)
    for tick in case["ticks"]:
        for actor in range(1, case["actors"] + 1):
            tick["commands"] += [["set", actor, "word", pick("", "one", "ψ")]] * maybe(0.3)
    case["operators"].append("record_picture")
    return case


STATEMENTS = [
    "Picture.aim = at + pull * 2",
    "Picture.title = word if a > 1 else 'plain'",
    "emit(Letter(at=at.normalized()))",
    "at = at.move_towards(Vec2(a, 1), 0.5)",
    "path.append(at)",
    "path.clear()",
]
CONDITIONS = [
    "len(path) > 1",
    "at.x > pull.y",
    "at.distance_to(note.at) < 2",
    "word == 'one' or note.text != word",
    "'two' in heard",
    "len(path) > 0 and path[0] == at",
]


def _states(parent):
    for state in parent.get("states", {}).values():
        yield from (state, *_states(state))
