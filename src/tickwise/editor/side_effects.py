"""Puts into words what a change of structure did to parts that the user did not touch."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

from tickwise.asset import Document, End

_MOST_NOTES = 4
# The edits that can turn a leaf into a group, a group into a leaf, or remove what others use.
_RESHAPING = ("add_state", "move", "paste", "delete")


class _Arrow(NamedTuple):
    ends: tuple[tuple[str, str | None], ...]
    title: str


@contextmanager
def reporting_side_effects(
    document: Document, edits: Sequence[Sequence[Any]]
) -> Iterator[list[str]]:
    """Gives a list that holds the sentences once the block, which makes `edits`, has ended."""
    notes: list[str] = []
    if not any(isinstance(edit, list) and edit and edit[0] in _RESHAPING for edit in edits):
        yield notes
        return
    arrows, initials = _arrows(document), _initials(document)
    yield notes
    for key, now in _arrows(document).items():
        if key in arrows and arrows[key].ends != now.ends:
            notes.append(f'"{arrows[key].title}" is now "{now.title}".')
    for key, (initial, sentence) in _initials(document).items():
        if key in initials and initials[key][0] != initial:
            notes.append(sentence)
    if len(notes) > _MOST_NOTES + 1:
        notes[_MOST_NOTES:] = [f"There are {len(notes) - _MOST_NOTES} more such changes."]


def _arrows(document: Document) -> dict[str, _Arrow]:
    def arrow(sources: tuple[End, ...], targets: tuple[End, ...]) -> _Arrow:
        title = " → ".join(", ".join(end.text for end in side) for side in (sources, targets))
        return _Arrow(tuple((end.kind, end.state) for end in (*sources, *targets)), title)

    layers = (*document.layers, *document.subtrees)
    return {
        each.id: arrow(each.sources, each.targets) for layer in layers for each in layer.transitions
    }


def _initials(document: Document) -> dict[str, tuple[str, str]]:
    """The initial state of each parent that has one, and a sentence that says so."""
    found = {}
    for layer in (*document.layers, *document.subtrees):
        names = {state.id: state.name for state in layer.states} | {layer.id: layer.name}
        starts = {state.id: state.initial for state in layer.states} | {layer.id: layer.initial}
        for parent, initial in starts.items():
            if initial:
                found[parent] = initial, f"{names[parent]} now starts in {names[initial]}."
    return found
