"""A controller's tree, opened as layers, states and transitions that refer to each other.

An edit moves and renames these parts. `write_back` then spells every reference so that it means
what it did.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import count
from typing import Any, Literal

from tickwise.animation.layers import key_of
from tickwise.animation.names import paths_ending
from tickwise.asset import EditError
from tickwise.asset.layout import LAYOUT_VERSION, refill_positions
from tickwise.asset.tree import Map, Plain, Seq, listed, map_at, put, refill, renamed_key, section

Kind = Literal["controller", "layer", "state", "transition"]
# The keys that lead from the top of the file to a value.
Address = tuple[str | int, ...]

# Where a new key goes among the others, in any mapping but the top one.
KEY_ORDER = (
    "from", "to", "when", "exit_time", "fade", "length", "loop", "sync", "clip", "blend", "by",
    "at", "weight", "weight_by", "mode", "mask", "normalize", "speed", "speed_by", "time_by",
    "offset", "interrupt", "ordered", "to_self", "enabled", "markers", "children", "motions",
    "initial", "entry", "states", "transitions",
)  # fmt: skip
TOP_ORDER = ("tickwise", "animator", "parameters", "clips", "layers", "layout")


@dataclass(eq=False)
class Link:
    """A name as it is written, and the part that it means, if any."""

    text: str
    part: "Part | None" = None


@dataclass(eq=False)
class Part:
    kind: Kind
    name: str
    data: Map
    parent: "Part | None" = None
    id: str = ""
    # Where it was when the tree was opened.
    address: Address = ()
    children: list["Part"] = field(default_factory=list)
    # A layer's transitions, and the entry transitions of a layer or a sub-machine.
    transitions: list["Part"] = field(default_factory=list)
    entries: list["Part"] = field(default_factory=list)
    initial: Link | None = None
    position: Any = None
    # An entry transition has no sources.
    sources: list[Link] = field(default_factory=list)
    target: Link = field(default_factory=lambda: Link(""))
    # For a synced layer: the layer that it follows, and what it shows in that one's states.
    leader: Link | None = None
    motions: list[tuple[Link, Any]] = field(default_factory=list)

    @property
    def layer(self) -> "Part":
        return self if self.kind == "layer" or self.parent is None else self.parent.layer

    @property
    def path(self) -> str:
        """Empty for a layer."""
        if self.kind != "state" or self.parent is None:
            return ""
        return f"{self.parent.path}.{self.name}" if self.parent.path else str(self.name)

    @property
    def is_entry(self) -> bool:
        return self.parent is not None and self in self.parent.entries

    def below(self) -> Iterator["Part"]:
        """Parents come before their children."""
        for child in self.children:
            yield child
            yield from child.below()

    def holds(self, other: "Part | None") -> bool:
        """Whether `other` is this part, or inside it."""
        return other is not None and (other is self or self.holds(other.parent))

    def arrows(self) -> list["Part"]:
        """All of a layer's transitions, those of its entries first."""
        entries = (entry for machine in (self, *self.below()) for entry in machine.entries)
        return [*entries, *self.transitions]


class Names:
    """The states inside a layer or a sub-machine, as the reader finds them from there."""

    def __init__(self, scope: Part) -> None:
        self._prefix = f"{scope.path}." if scope.path else ""
        self._by_path = {state.path: state for state in scope.below()}

    def find(self, name: str) -> Part | None:
        if self._prefix + name in self._by_path:
            return self._by_path[self._prefix + name]
        found = paths_ending(name, self._by_path)
        return self._by_path[found[0]] if len(found) == 1 else None

    def link(self, written: Any) -> Link:
        return Link("" if written is None else written, self.find(str(written or "")))

    def spell(self, link: Link) -> str:
        """The link's own text if that still means its state, and else the shortest that does."""
        if link.part is None or self.find(link.text) is link.part:
            return link.text
        steps = link.part.path.split(".")
        tails = (".".join(steps[start:]) for start in reversed(range(len(steps))))
        return next((tail for tail in tails if self.find(tail) is link.part), link.part.path)


class Parts:
    """A part's id follows from its place. `ids` maps that to the one it had before an edit."""

    def __init__(self, tree: Map, ids: Mapping[str, str]) -> None:
        self.top = Part("controller", str(tree.get("animator") or ""), tree)
        self.layers = self.top.children = _members(self.top, "layer", "layers")
        for layer in self.layers:
            self._open_layer(layer)
        self._tables = {layer: self._open_positions(layer) for layer in self.layers}
        for natural, part in self._natural_ids():
            part.id = ids.get(natural, natural)
        self._by_id = {part.id: part for part in self.all()}

    def all(self) -> Iterator[Part]:
        for layer in self.layers:
            yield from (layer, *layer.below(), *layer.arrows())

    def find(self, ref: str | None, *kinds: Kind) -> Part:
        part = self.top if ref is None else self._by_id.get(ref)
        if part is None:
            raise EditError("that is no longer in the controller")
        if kinds and part.kind not in kinds:
            raise EditError(f"this needs a {' or a '.join(kinds)}, not a {part.kind}")
        return part

    def state_or_word(self, layer: Part, ref: str) -> Link:
        """`ref` is a state's id, or a name as the file would have it."""
        state = self._by_id.get(ref)
        if state is not None and state.kind == "state" and state.layer is layer:
            return Link(str(state.name), state)
        return Names(layer).link(ref)

    def adopt(self, part: Part) -> str:
        """Gives a new part an id."""
        part.id = next(f"new-{n}" for n in count(len(self._by_id)) if f"new-{n}" not in self._by_id)
        self._by_id[part.id] = part
        return part.id

    def write_back(self) -> dict[str, str]:
        """Gives the `ids` with which to open the tree again."""
        _store_members(self.top, "layers", TOP_ORDER)
        for layer in self.layers:
            names = Names(layer)
            for machine in (layer, *layer.below()):
                _store_machine(machine)
            for transition in layer.transitions:
                _store_ends(transition, names)
            _store_list(layer.data, "transitions", layer.transitions)
            _store_sync(layer)
        self._store_positions()
        return {natural: part.id for natural, part in self._natural_ids() if natural != part.id}

    def _natural_ids(self) -> Iterator[tuple[str, Part]]:
        for layer in self.layers:
            # The page puts ids in its elements' ids, so they hold no names.
            places: list[tuple[object, Part]] = [(each.path, each) for each in layer.below()]
            for place, part in (("", layer), *places, *enumerate(layer.arrows())):
                yield f"{key_of(str(layer.name), place):012x}", part

    def _open_layer(self, layer: Part) -> None:
        names = Names(layer)
        for machine in (layer, *layer.below()):
            if machine.children or machine is layer:
                _open_machine(machine)
        layer.transitions = _listed(layer, "transitions", names)
        for transition in layer.transitions:
            transition.sources = [names.link(each) for each in listed(transition.data.get("from"))]
        if (sync := layer.data.get("sync")) is not None:
            leader = next((other for other in self.layers if other.name == sync), None)
            layer.leader, theirs = Link(sync, leader), Names(leader or layer)
            motions = map_at(layer.data, "motions").items()
            layer.motions = [(theirs.link(name), motion) for name, motion in motions]

    @property
    def has_known_layout(self) -> bool:
        return bool(
            map_at(self.top.data, "layout").get("version", LAYOUT_VERSION) == LAYOUT_VERSION
        )

    def _open_positions(self, layer: Part) -> tuple[str, Map, dict[str, Part]]:
        """The layer's key in the layout, its table there, and whose each position is."""
        tables = map_at(map_at(self.top.data, "layout"), "layers")
        key = next((key for key in tables if key == layer.name), str(layer.name))
        table = map_at(tables, key) if self.has_known_layout else Map()
        owners = {state.path: state for state in layer.below() if state.path in table}
        for path, state in owners.items():
            state.position = table[path]
        return key, table, owners

    def _store_positions(self) -> None:
        if not self.has_known_layout:
            return
        tables = []
        for layer in self.layers:
            key, table, owners = self._tables.get(layer, (str(layer.name), Map(), {}))
            table.block = table.block or not table
            refill_positions(table, layer.below(), owners)
            if table:
                tables.append((renamed_key(key, str(layer.name)), table))
        layout = map_at(self.top.data, "layout")
        if tables:
            if not layout:
                layout = section(self.top.data, "layout", TOP_ORDER)
                layout["version"] = Plain(LAYOUT_VERSION)
            refill(section(layout, "layers"), tables)
        elif layout.get("layers"):
            del layout["layers"]
            if layout.keys() <= {"version"}:
                del self.top.data["layout"]


def _members(parent: Part, kind: Kind, key: str) -> list[Part]:
    members, children = map_at(parent.data, key), []
    for name in members:
        if members[name] is None:
            members[name] = Map()
        child = Part(kind, name, members[name], parent, address=(*parent.address, key, str(name)))
        child.children = _members(child, "state", "states")
        children.append(child)
    return children


def _listed(holder: Part, key: str, names: Names) -> list[Part]:
    value, parts = holder.data.get(key), []
    for number, data in enumerate(listed(value)):
        address = (*holder.address, key, *([number] if isinstance(value, Seq) else []))
        target = names.link(data.get("to"))
        parts.append(Part("transition", "", data, holder, address=address, target=target))
    return parts


def _open_machine(machine: Part) -> None:
    names = Names(machine)
    machine.entries = _listed(machine, "entry", names)
    if machine.data.get("initial") is not None:
        machine.initial = names.link(machine.data["initial"])
    elif machine.children:
        machine.initial = Link(str(machine.children[0].name), machine.children[0])


def _store_members(parent: Part, key: str, order: Iterable[str]) -> None:
    if parent.children:
        pairs = [(child.name, child.data) for child in parent.children]
        refill(section(parent.data, key, order), pairs)
    elif parent.data.get(key):
        del parent.data[key]


def _store_machine(machine: Part) -> None:
    _store_members(machine, "states", KEY_ORDER)
    data, initial = machine.data, machine.initial
    if not (machine.children or machine.entries or "entry" in data or "initial" in data):
        return
    names = Names(machine)
    if initial is None:
        data.pop("initial", None)
    elif "initial" in data or initial.part not in machine.children[:1]:
        put(data, "initial", names.spell(initial), KEY_ORDER)
    for entry in machine.entries:
        _store_ends(entry, names)
    _store_list(data, "entry", machine.entries)


def _store_ends(transition: Part, names: Names) -> None:
    for key, links in (("from", transition.sources), ("to", [transition.target])):
        old, texts = transition.data.get(key), [names.spell(link) for link in links if link.text]
        if listed(old) == texts or not texts:
            continue
        if isinstance(old, Seq) and len(texts) > 1:
            old[:] = texts
        else:
            put(transition.data, key, texts[0] if len(texts) == 1 else Seq(texts), KEY_ORDER)


def _store_list(data: Map, key: str, parts: list[Part]) -> None:
    old, new = data.get(key), [part.data for part in parts]
    if list(map(id, listed(old))) == list(map(id, new)):
        return
    if not new:
        del data[key]
    elif isinstance(old, Seq) and old:
        old[:] = new
    else:
        fresh = Seq(new)
        fresh.block = True
        put(data, key, fresh, KEY_ORDER)


def _store_sync(layer: Part) -> None:
    if layer.leader is None:
        return
    leader = layer.leader.part
    put(layer.data, "sync", str(leader.name) if leader else layer.leader.text, KEY_ORDER)
    names = Names(leader or layer)
    pairs = [(renamed_key(link.text, names.spell(link)), motion) for link, motion in layer.motions]
    if pairs:
        refill(section(layer.data, "motions", KEY_ORDER), pairs)
    elif layer.data.get("motions"):
        del layer.data["motions"]
