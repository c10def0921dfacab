"""Tells an asset from whatever else a project keeps as YAML and JSON.

Text is searched, so that an asset with broken syntax is still found. It is parsed only to tell one
kind of asset from another.
"""

import re
from collections.abc import Collection

from tickwise.asset.nodes import Mapping, parse
from tickwise.asset.source import Source

_VERSION = re.compile(r"""(?:^|[\r{,]) *["']?tickwise["']? *: *["']?\d+(?:\.0)?(?![\w.])""", re.M)
_LAYERS = re.compile(r"^layers:.*?\bstates:", re.M | re.S)
# A graph of one layer. Other files have states too, so it takes a second key of a graph.
_STATES = re.compile(r"^states:(?!\s*[-\[])", re.M)
_SECOND_KEY = re.compile(
    r"^(?:transitions|intents|signals|tick\w+):|\b(?:logic|tasks|on_enter|on_update):", re.M
)


def gives_version(text: str) -> bool:
    """Whether it has the key `tickwise`, without which it cannot be loaded."""
    return bool(_VERSION.search(text))


def is_meant_as_asset(text: str) -> bool:
    has_one_layer = _STATES.search(text) and _SECOND_KEY.search(text)
    return gives_version(text) or bool(has_one_layer or _LAYERS.search(text))


def has_animator(source: Source) -> bool:
    """Whether it is meant as an animation controller rather than a graph."""
    return "animator" in _keys_if_mentioned(source, "animator")


def is_meant_as_graph(source: Source) -> bool:
    """Whether it is an asset, and neither a controller nor only trees for others to link."""
    if not is_meant_as_asset(source.text):
        return False
    keys = _keys_if_mentioned(source, "subtrees")
    is_library = "subtrees" in keys and "layers" not in keys and "states" not in keys
    return not (is_library or has_animator(source))


def _keys_if_mentioned(source: Source, word: str) -> Collection[str]:
    root = parse(source) if word in source.text else None
    return root.entries if isinstance(root, Mapping) else ()
