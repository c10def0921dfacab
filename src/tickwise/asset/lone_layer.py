"""A graph with one layer may give that layer's keys as its own. Everything else sees `layers`.

In each function, `own` are the keys that such a graph takes from its layer.
"""

from collections.abc import Collection
from itertools import takewhile

from tickwise.asset.nodes import Mapping, Scalar
from tickwise.asset.tree import Map, put, refill

NAME = "main"


def is_lone(keys: Collection[str], own: Collection[str]) -> bool:
    """Whether a graph with these keys is written in that way."""
    return "layers" not in keys and any(key in keys for key in own)


def nested_nodes(root: Mapping, own: Collection[str]) -> Mapping:
    """What is added stands where the first of the layer's keys does."""
    mark = next(key.mark for name, (key, _) in root.entries.items() if name in own)
    graph, layers, layer = Mapping(root.mark), Mapping(mark), Mapping(mark)
    for name, entry in root.entries.items():
        (layer if name in own else graph).entries[name] = entry
    layers.entries[NAME] = Scalar(NAME, True, mark), layer
    graph.entries["layers"] = Scalar("layers", True, mark), layers
    return graph


def nest(graph: Map, own: Collection[str]) -> None:
    layer = Map((key, value) for key, value in graph.items() if key in own)
    layers = Map({NAME: layer})
    layer.block = layers.block = graph.origin.block if graph.origin else True
    pairs = [("layers", layers) if key in own else (key, value) for key, value in graph.items()]
    refill(graph, pairs)


def unnest(graph: Map, before: Map, order: Collection[str], own: Collection[str]) -> None:
    """Undo `nest`, unless an edit has made that impossible. Keys go back to where they were."""
    layers = graph.get("layers") or {}
    layer = layers.get(NAME)
    if len(layers) != 1 or not layer or not layer.keys() <= set(own):
        return
    pairs = {key: (key, value) for key, value in (graph | layer).items() if key != "layers"}
    refill(graph, [pairs.pop(key) for key in before if key in pairs])
    in_order = [each for key in order for each in (own if key == "layers" else (key,))]
    for key, value in pairs.values():
        above = takewhile(lambda other: other not in own, graph)
        put(graph, key, value, [*above, *own] if key in own else in_order)
