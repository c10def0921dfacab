"""Reads a whole controller: its parameters, clips and layers."""

from pathlib import PurePath

from tickwise.animation.controller import Controller
from tickwise.animation.layers import Layer, Machine, Parameter
from tickwise.animation.motions import Mix
from tickwise.animation.protocol import AnimationError, ParameterKind, fit
from tickwise.animation.reading.machines import MACHINE_KEYS, MachineReader, StateIndex
from tickwise.animation.reading.motions import MOTION_KEYS, read_clip, read_motion
from tickwise.animation.reading.values import Keys, Reader
from tickwise.asset.model import SCHEMA_VERSION
from tickwise.asset.nodes import Mapping, Node, Scalar, parse
from tickwise.asset.source import Source

_TOP_KEYS = ("tickwise", "animator", "parameters", "clips", "layers", "layout")
_LAYER_KEYS = ("weight", "weight_by", "mode", "mask", *MACHINE_KEYS, "transitions")
_KINDS = {str(kind): kind for kind in ParameterKind}
_KIND_OF_DEFAULT = {float: ParameterKind.FLOAT, int: ParameterKind.INT, bool: ParameterKind.BOOL}


def read_controller(source: Source) -> Controller | None:
    """The controller, or None if it has errors. Diagnostics go to `source`."""
    root, reader = parse(source), Reader(source)
    if root is None or not _is_readable(reader, root):
        return None
    keys = reader.keys(root, _TOP_KEYS, "a controller")
    title = reader.text(keys["animator"], ("animator",), "a name") if "animator" in keys else None
    for name, node in reader.named(keys, "parameters"):
        reader.indices[name.text] = len(reader.parameters)
        reader.parameters.append(_read_parameter(reader, name.text, node))
    for name, node in reader.named(keys, "clips"):
        reader.clips[name.text] = read_clip(reader, name, node)
    layers = _read_layers(reader, keys)
    if not layers and (isinstance(keys.get("layers"), Mapping) or "layers" not in keys):
        reader.error("missing-key", "a controller needs a layer", root, 'add one under "layers"')
    if any(diagnostic.severity == "error" for diagnostic in source.diagnostics):
        return None
    title = title or PurePath(source.file).stem or "Animator"
    return Controller(title, reader.parameters, reader.clips, layers, source.text)


def _is_readable(reader: Reader, root: Node) -> bool:
    opening = f'a controller begins with "tickwise: {SCHEMA_VERSION}" and "animator: NAME"'
    if not isinstance(root, Mapping):
        reader.wrong(root, (), "a controller", opening)
        return False
    version = root.get("tickwise")
    if version is None:
        reader.error("unknown-version", "the file does not give its version", root, opening)
    elif reader.is_known_version(version):
        if root.get("animator") is not None:
            return True
        reader.error("missing-key", 'the file has no "animator"; is it a graph?', root, opening)
    return False


def _read_parameter(reader: Reader, name: str, node: Node) -> Parameter:
    """From a default, a type, or a mapping of both."""
    if isinstance(node, Mapping):
        keys = reader.keys(node, ("type", "default"), "a parameter")
    else:
        is_type = isinstance(node, Scalar) and node.text in _KINDS
        keys = {"type" if is_type else "default": node}
    given = keys.get("default")
    default = given.value if isinstance(given, Scalar) else None
    if default is None or isinstance(default, str):
        default = 0.0
        if given:
            reader.wrong(given, (name,), "a number, true, false or trigger")
    kind = _KIND_OF_DEFAULT[type(default)]
    if "type" in keys:
        kind = _KINDS[reader.choice(keys, "type", list(_KINDS))]
    try:
        return Parameter(name, kind, fit(name, kind, default))
    except AnimationError as error:
        reader.error("animator-bad-value", str(error), given or node)
        return Parameter(name, kind, 0)


def _read_layers(reader: Reader, top: Keys) -> list[Layer]:
    layers: dict[str, Layer] = {}
    synced: list[tuple[Layer, Keys]] = []
    for name, node in reader.named(top, "layers"):
        keys = reader.keys(node, (*_LAYER_KEYS, "sync", "motions"), "a layer")
        layer = layers[name.text] = Layer(name.text, Machine(""))
        layer.weight = reader.real(keys, "weight", 1.0, 0, 1)
        layer.weight_parameter = reader.number_parameter(keys.get("weight_by"), "weight_by")
        layer.additive = reader.choice(keys, "mode", ("override", "additive")) == "additive"
        layer.mask = _read_mask(reader, keys["mask"]) if "mask" in keys else None
        if "sync" in keys:
            reader.refuse(keys, (*MACHINE_KEYS, "transitions"), 'has no use beside "sync"')
            layer.source = reader.text(keys["sync"], ("sync",), "the name of a layer")
            synced.append((layer, keys))
        else:
            reader.refuse(keys, ["motions"], 'is only for a layer with "sync"')
            MachineReader(reader, layer).read(keys)
    leaders = {name: layer for name, layer in layers.items() if layer.source is None}
    for layer, keys in synced:
        if layer.source in leaders:
            _follow(reader, layer, leaders[layer.source], keys)
        elif layer.source is not None:
            reader.unknown("layer with states of its own", layer.source, keys["sync"], leaders)
    return list(layers.values())


def _read_mask(reader: Reader, node: Node) -> dict[str, float]:
    if isinstance(node, Mapping):
        weights = node.entries.items()
        return {name: reader.bounded(value, name, 0, 1) or 0.0 for name, (_, value) in weights}
    names = (reader.text(item, ("mask",), "the name of a joint") for item in reader.items(node))
    return {name: 1.0 for name in names if name is not None}


def _follow(reader: Reader, layer: Layer, leader: Layer, keys: Keys) -> None:
    layer.root, layer.states, layer.any_state = leader.root, leader.states, leader.any_state
    places = StateIndex(reader, leader.states.values())
    for name, node in reader.named(keys, "motions"):
        own = reader.keys(node, (*MOTION_KEYS, "offset"), "a synced motion")
        motion, offset = read_motion(reader, own, node), reader.real(own, "offset", 0.0)
        if place := places.find(name, "motions"):
            layer.motions[place.path] = Mix(motion, leader.states[place.path].mix.reverse, offset)
