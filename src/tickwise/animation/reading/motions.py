"""Reads clips, markers and blend trees."""

from tickwise.animation.layers import key_of
from tickwise.animation.motions import BLEND_TYPES, BlendTree, Child, Clip, Marker, Motion, Point
from tickwise.animation.reading.values import Keys, Reader
from tickwise.asset.nodes import Node, Scalar
from tickwise.data.time import FLICKS_PER_SECOND

MOTION_KEYS = ("clip", "blend", "by", "children", "normalize")
_CHILD_KEYS = (*MOTION_KEYS, "at", "weight", "speed", "offset")
MAX_TREE_DEPTH = 16
SLOWEST_CHILD = 1e-6


def read_clip(reader: Reader, name: Scalar, node: Node) -> Clip:
    keys = reader.keys(node, ("length", "loop", "markers"), "a clip")
    length = None
    if "length" not in keys:
        message = f'clip "{name.text}" has no length, so it counts as 1s'
        reader.warn("unknown-clip-length", message, name, 'add "length: ..."')
    elif (length := reader.duration(keys["length"], "length")) == 0:
        reader.error("animator-bad-value", "a clip's length must be above 0", keys["length"])
    length = length or FLICKS_PER_SECOND
    loop = reader.switch(keys, "loop", False)
    markers = tuple(Marker(at, marker, loop) for at, marker in read_markers(reader, keys, length))
    return Clip(name.text, key_of(name.text), length, loop, markers)


def read_markers(reader: Reader, keys: Keys, length: int | None = None) -> list[tuple[float, str]]:
    """Each marker's normalised times. Where the `length` is known, a duration will do too."""
    markers = []
    for name, times in reader.named(keys, "markers"):
        for node in reader.items(times) or [times]:
            if length and isinstance(node, Scalar) and node.text.endswith("s"):
                at: float | None = (reader.duration(node, name.text) or 0) / length
                if at and at > 1:
                    message = f'marker "{name.text}" is past the end of its clip'
                    reader.error("animator-bad-value", message, node)
            else:
                at = reader.bounded(node, name.text, 0, 1)
            markers.append((at or 0.0, name.text))
    return markers


def read_motion(reader: Reader, keys: Keys, node: Node, depth: int = 0) -> Motion:
    if "blend" in keys:
        reader.refuse(keys, ["clip"], 'cannot go with "blend"')
        return _read_tree(reader, keys, node, depth)
    reader.refuse(keys, MOTION_KEYS[2:], 'belongs to a blend tree, and there is no "blend"')
    name = reader.text(keys["clip"], ("clip",), "the name of a clip") if "clip" in keys else None
    if name is not None and name not in reader.clips:
        reader.unknown("clip", name, keys["clip"], reader.clips)
    return None if name is None else reader.clips.get(name)


def _read_tree(reader: Reader, keys: Keys, node: Node, depth: int) -> BlendTree | None:
    kind = reader.choice(keys, "blend", BLEND_TYPES)
    if kind != getattr(keys["blend"], "text", None):
        return None
    if depth == MAX_TREE_DEPTH:
        reader.error("too-large", f"blend trees are nested more than {MAX_TREE_DEPTH} deep", node)
        return None
    items = reader.listed(keys, "children")
    if not items:
        reader.warn("animator-uneven-blend", "the blend tree has no children", keys["blend"])
    entries = [(reader.keys(item, _CHILD_KEYS, "a blend tree's child"), item) for item in items]
    children = tuple(_read_child(reader, *entry, depth) for entry in entries)
    if kind == "direct":
        reader.refuse(keys, ["by"], "has no use in a direct tree, whose children name a weight")
        weights = tuple(_read_weight(reader, *entry) for entry in entries)
        return BlendTree(kind, weights, children, normalize=reader.switch(keys, "normalize", False))
    reader.refuse(keys, ["normalize"], "is only for direct trees")
    size = 1 if kind == "1d" else 2
    by = _read_several(reader, keys, "by", node, size, f"a {kind} tree")
    inputs = tuple(reader.number_parameter(name, "by") or 0 for name in by)
    points = _read_places(reader, entries, size)
    if kind != "1d":
        return BlendTree(kind, inputs, children, points=tuple(points))
    order = sorted(range(len(points)), key=points.__getitem__)
    thresholds = tuple(points[index][0] for index in order)
    return BlendTree(kind, inputs, tuple(children[index] for index in order), thresholds)


def _read_child(reader: Reader, keys: Keys, node: Node, depth: int) -> Child:
    speed = reader.real(keys, "speed", 1.0, -1 / SLOWEST_CHILD, 1 / SLOWEST_CHILD)
    if abs(speed) < SLOWEST_CHILD:
        reader.error("animator-bad-value", "a child's speed cannot be 0", keys["speed"])
        speed = 1.0
    motion = read_motion(reader, keys, node, depth + 1)
    return Child(motion, speed, reader.real(keys, "offset", 0.0))


def _read_weight(reader: Reader, keys: Keys, node: Node) -> int:
    reader.refuse(keys, ["at"], "has no use in a direct tree")
    name = reader.require(keys, "weight", node, "a direct tree's child")
    return reader.number_parameter(name, "weight") or 0


def _read_places(reader: Reader, entries: list[tuple[Keys, Node]], size: int) -> list[Point]:
    points: list[Point] = []
    seen = set()
    for keys, node in entries:
        reader.refuse(keys, ["weight"], "is only for the children of a direct tree")
        given = _read_several(reader, keys, "at", node, size, "a blend tree's child")
        x, y, *_ = *(reader.bounded(item, "at") or 0.0 for item in given), 0.0, 0.0
        if given and (x, y) in seen:
            reader.warn("animator-uneven-blend", "another child is in this place", keys["at"])
        points.append((x, y))
        seen.add((x, y))
    return points


def _read_several(
    reader: Reader, keys: Keys, key: str, node: Node, size: int, what: str
) -> list[Node]:
    value = reader.require(keys, key, node, what)
    items = reader.items(value) if value else []
    if value and len(items) != size:
        reader.wrong(value, (key,), "one value" if size == 1 else "a list of two, [x, y]")
        return []
    return items
