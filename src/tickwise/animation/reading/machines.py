"""Reads a layer's states, sub-machines and transitions."""

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from tickwise.animation.layers import INTERRUPTIONS, Layer, Machine, State, Transition, key_of
from tickwise.animation.layers import Node as Place
from tickwise.animation.motions import Mix
from tickwise.animation.names import paths_ending
from tickwise.animation.reading.conditions import read_condition
from tickwise.animation.reading.motions import MOTION_KEYS, read_markers, read_motion
from tickwise.animation.reading.values import Keys, Reader
from tickwise.asset.nodes import Mapping, Node, Scalar

RESERVED = ("any", "exit")
MACHINE_KEYS = ("states", "initial", "entry")
_STATE_KEYS = (*MOTION_KEYS, "speed", "speed_by", "time_by", "offset", "markers")
_TIMING_KEYS = ("exit_time", "fade", "offset", "interrupt", "ordered", "to_self")
_TRANSITION_KEYS = ("from", "to", "when", *_TIMING_KEYS, "enabled")


class StateIndex:
    """A layer's states and sub-machines, by path."""

    def __init__(self, reader: Reader, found: Iterable[Place] = ()) -> None:
        self.reader = reader
        self.by_path: dict[str, Place] = {place.path: place for place in found}

    def find(self, node: Node, key: str, within: str = "") -> Place | None:
        """What `node` names, by any tail of its path that is unique under the path `within`."""
        name = self.reader.text(node, (key,), "the name of a state")
        if name is None:
            return None
        prefix = f"{within}." if within else ""
        if prefix + name in self.by_path:
            return self.by_path[prefix + name]
        paths = [path for path in self.by_path if path.startswith(prefix)]
        found = paths_ending(name, paths)
        if not found:
            self.reader.unknown("state", name, node, [path.rpartition(".")[2] for path in paths])
        elif len(found) > 1:
            hint = f"write {' or '.join(found[:4])}"
            self.reader.error("animator-bad-name", f'several states end in "{name}"', node, hint)
        return self.by_path[found[0]] if len(found) == 1 else None


class MachineReader:
    """`read` fills `layer` with the states and transitions under its keys."""

    def __init__(self, reader: Reader, layer: Layer) -> None:
        self.reader = reader
        self.layer = layer
        self.places = StateIndex(reader)
        self.machines: list[tuple[Machine, Keys]] = []
        self.ordinals: Counter[tuple[str, str]] = Counter()

    def read(self, keys: Keys) -> None:
        self._read_children(self.layer.root, keys)
        for machine, own in self.machines:
            self._read_entry(machine, own)
        for node in self.reader.listed(keys, "transitions"):
            self._read_transition(node)

    def _read_children(self, machine: Machine, keys: Keys) -> None:
        reader = self.reader
        self.machines.append((machine, keys))
        for name, node in reader.named(keys, "states"):
            if not name.text or "." in name.text or name.text in RESERVED:
                hint = 'a name has no dot, and is not empty, "any" or "exit"'
                reader.error("animator-bad-name", f'"{name.text}" cannot name a state', name, hint)
            path = f"{machine.path}.{name.text}" if machine.path else name.text
            child: Place
            if isinstance(node, Mapping) and node.get("states") is not None:
                child = Machine(path, machine)
                self._read_children(child, reader.keys(node, MACHINE_KEYS, "a sub-machine"))
                if not child.children:
                    reader.error("missing-key", f"sub-machine {path} has no states", name)
            else:
                child = self.layer.states[path] = self._read_state(path, machine, node)
            self.places.by_path[path] = child
            machine.children.append(child)

    def _read_state(self, path: str, parent: Machine, node: Node) -> State:
        reader = self.reader
        keys = reader.keys(node, _STATE_KEYS, "a state")
        if "time_by" in keys:
            reader.refuse(keys, ["speed", "speed_by"], 'has no use beside "time_by"')
        speed = reader.real(keys, "speed", 1.0)
        motion = read_motion(reader, keys, node)
        mix = Mix(motion, speed < 0, reader.real(keys, "offset", 0.0), read_markers(reader, keys))
        speed_by, time_by = (
            reader.number_parameter(keys.get(key), key) for key in ("speed_by", "time_by")
        )
        return State(path, float(key_of(path)), parent, mix, abs(speed), speed_by, time_by)

    def _read_entry(self, machine: Machine, keys: Keys) -> None:
        reader = self.reader
        machine.initial = machine.children[0] if machine.children else None
        if "initial" in keys:
            machine.initial = self.places.find(keys["initial"], "initial", machine.path)
        for node in reader.listed(keys, "entry"):
            entry = reader.keys(node, ("to", "when", "enabled"), "an entry transition")
            name = reader.require(entry, "to", node, "an entry transition")
            target = self.places.find(name, "to", machine.path) if name else None
            condition = read_condition(reader, reader.listed(entry, "when"))
            if reader.switch(entry, "enabled", True):
                machine.entry.append(Transition(0, target, *condition))

    def _read_transition(self, node: Node) -> None:
        reader = self.reader
        keys = reader.keys(node, _TRANSITION_KEYS, "a transition")
        reader.require(keys, "from", node, "a transition")
        name = reader.require(keys, "to", node, "a transition")
        template = self._read_timing(keys, Transition(0, self._target(name) if name else None))
        template.alternatives, template.when = read_condition(reader, reader.listed(keys, "when"))
        is_enabled = reader.switch(keys, "enabled", True)
        for item in reader.listed(keys, "from"):
            source = None
            if not _is_word(item, "any") and not (source := self.places.find(item, "from")):
                continue
            self._check_source(source, keys, node, is_enabled)
            if is_enabled:
                self._attach(template, source)

    def _target(self, name: Node) -> Place | None:
        # "entry" is not reserved, so a state of that name wins.
        if _is_word(name, "entry") and not paths_ending("entry", self.places.by_path):
            return self.layer.root
        return None if _is_word(name, "exit") else self.places.find(name, "to")

    def _read_timing(self, keys: Keys, way: Transition) -> Transition:
        reader = self.reader
        if "exit_time" in keys:
            way.exit_time = reader.real(keys, "exit_time", 1.0, 0)
        fade = keys.get("fade")
        if isinstance(fade, Scalar) and fade.text.endswith("%"):
            percent = Scalar(fade.text[:-1].strip(), True, fade.mark)
            way.fade_share = (reader.bounded(percent, "fade", 0) or 0.0) / 100
        elif fade:
            way.fade = reader.duration(fade, "fade") or 0
        way.offset = reader.real(keys, "offset", 0.0, 0)
        way.interrupt = reader.choice(keys, "interrupt", INTERRUPTIONS)
        way.ordered = reader.switch(keys, "ordered", True)
        way.to_self = reader.switch(keys, "to_self", False)
        return way

    def _check_source(self, source: Place | None, keys: Keys, node: Node, is_enabled: bool) -> None:
        reader = self.reader
        if isinstance(source, Machine):
            reason = "has no use on a sub-machine's transition: the one to its exit does the timing"
            reader.refuse(keys, _TIMING_KEYS, reason)
            return
        if source:
            reader.refuse(keys, ["to_self"], 'is only for transitions from "any"')
        elif "to" in keys and _is_word(keys["to"], "exit"):
            message = 'a transition from "any" cannot go to "exit"'
            reader.error("animator-bad-transition", message, keys["to"], "name a state")
        if is_enabled and "exit_time" not in keys and not reader.listed(keys, "when"):
            hint = 'add "when", or "exit_time: 1" to leave at the end of the clip'
            reader.error("animator-bad-transition", "nothing says when to take this", node, hint)

    def _attach(self, template: Transition, source: Place | None) -> None:
        ends = source.path if source else "any", template.target.path if template.target else "exit"
        self.ordinals[ends] += 1
        way = replace(template, key=key_of(*ends, self.ordinals[ends]), from_any=source is None)
        (source.transitions if source else self.layer.any_state).append(way)


def _is_word(node: Node, word: str) -> bool:
    return isinstance(node, Scalar) and node.text == word
