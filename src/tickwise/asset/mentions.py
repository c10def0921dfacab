"""Keeps `in_state(State)` and `seconds(Group)` aimed at their states through renames and moves."""

import keyword
import re
from collections.abc import Callable, Iterator
from functools import cache

from tickwise.asset.code import rewrite_code
from tickwise.asset.names import find_mentioned
from tickwise.asset.parts import Names, Part

_MENTION = re.compile(r"""(?<![\w.])((?:in_state|seconds)\s*\(\s*)(["']?)([\w. -]+?)\2(?=\s*\))""")


class Mentions:
    """Made before an edit, when each name still means what its author meant."""

    def __init__(self, graph: Part) -> None:
        self._graph = graph
        self._meant: dict[tuple[Part, str], Part] = {}
        names = cache(Names)

        def note(layer: Part, match: re.Match[str]) -> str:
            if state := self._find(layer, match[3], names):
                self._meant[layer, match[3]] = state
            return match[0]

        self._visit(note)

    def write_back(self) -> None:
        names = cache(Names)

        def renamed(layer: Part, match: re.Match[str]) -> str:
            state = self._meant.get((layer, match[3]))
            if state is None or self._find(layer, match[3], names) is state:
                return match[0]
            fitting = (
                n for n in _spellings(state, match[3]) if self._find(layer, n, names) is state
            )
            name = next(fitting, match[3])
            is_bare = all(s.isidentifier() and not keyword.iskeyword(s) for s in name.split("."))
            quote = match[2] or ("" if is_bare else "'")
            return f"{match[1]}{quote}{name}{quote}"

        if self._meant:
            self._visit(renamed)

    def _visit(self, change: Callable[[Part, re.Match[str]], str]) -> None:
        def visit(layer: Part) -> None:
            for part in (layer, *layer.below(), *layer.transitions):
                rewrite_code(part.data, lambda text: _MENTION.sub(lambda m: change(layer, m), text))

        graph = self._graph
        rewrite_code(graph.data, lambda text: _MENTION.sub(lambda m: change(graph, m), text))
        for layer in graph.children:
            visit(layer)

    def _find(self, own: Part, name: str, names: Callable[[Part], Names]) -> Part | None:
        layers = [layer for layer in self._graph.children if layer.kind == "layer"]
        found = find_mentioned(
            name,
            [] if own is self._graph else [own],
            {str(layer.name): layer for layer in layers},
            lambda layer, tail: [names(layer).parts[at] for at in names(layer).index.find(tail)],
        )
        return found[0] if len(found) == 1 else None


def _spellings(state: Part, old: str) -> Iterator[str]:
    """Its names, from one with as many parts as `old` had to the fullest."""
    steps = [str(state.layer.name), *state.path.split(".")]
    length = min(old.count(".") + 1, len(steps))
    if length > 1 and old.partition(".")[0] == (state.layer.old_name or state.layer.name):
        yield from (".".join([steps[0], *steps[-n:]]) for n in range(length - 1, len(steps)))
    yield from (".".join(steps[-n:]) for n in range(length, len(steps) + 1))
