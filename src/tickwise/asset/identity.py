"""The 128-bit ids of a graph and its parts, as 32 hex digits.

Saves hold these ids, so the way that they are derived must never change.
"""

import re
import unicodedata
from hashlib import blake2b
from typing import Literal

from tickwise.asset.model import Asset, Layer, Transition
from tickwise.asset.names import GROUP_SUFFIX, ROOT, StateIndex

Kind = Literal["graph", "layer", "subtree", "state", "transition"]

_HEX = re.compile(r"[0-9a-fA-F]{32}")


def id_problem(written: object) -> str | None:
    """Why `written` cannot be the value of an `id` key, or None if it can."""
    if not isinstance(written, str) or not written.strip():
        return "an id is 32 hex digits, or any other text that is not blank"
    return "an id cannot be all zeros" if written == "0" * 32 else None


def is_literal(written: str) -> bool:
    """Whether `written` is an id as it stands, rather than text to be hashed."""
    return _HEX.fullmatch(written) is not None


def derive(kind: Kind, parent: str, written: str) -> str:
    """The id of an element whose `id`, or else name, is `written`."""
    if len(written) == 32 and is_literal(written):
        return written.lower()
    # Some systems save an accent as a character of its own.
    written = unicodedata.normalize("NFC", written)
    seed = f"{kind}\0{parent}\0{written}".encode("utf-8", "surrogatepass")
    return blake2b(seed, digest_size=16).hexdigest()


def graph_id(asset: Asset) -> str:
    return derive("graph", "", str(asset.id or asset.name))


def layer_id(graph: str, layer: Layer, *, subtree: bool = False) -> str:
    return derive("subtree" if subtree else "layer", graph, str(layer.id or layer.name))


def state_ids(layer: str, index: StateIndex) -> list[str]:
    """The id of each state in `index`, given the id of its layer."""
    ids: list[str] = []
    for state, parent in zip(index.states, index.parents, strict=True):
        above = layer if parent == ROOT else ids[parent]
        ids.append(derive("state", above, str(state.id or state.name)))
    return ids


def transition_ids(
    layer: str, transitions: list[Transition], index: StateIndex, states: list[str]
) -> list[str]:
    """The id of each transition, given the ids of its layer and of the states in `index`.

    The ordinal counts every transition with the same ends, whether or not it has an `id`, so
    writing one id down leaves the others alone.
    """

    def end(name: str) -> str:
        kind, matches = index.resolve(name)
        if len(matches) != 1:
            return name
        return states[matches[0]] + (GROUP_SUFFIX if kind == "group" else "")

    ids: list[str] = []
    counts: dict[str, int] = {}
    for transition in transitions:
        sides = (transition.sources, transition.targets)
        ends = ">".join(",".join(sorted(map(end, side))) for side in sides)
        ordinal = counts[ends] = counts.get(ends, -1) + 1
        ids.append(derive("transition", layer, str(transition.id or f"{ends}#{ordinal}")))
    return ids
