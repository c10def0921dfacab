"""Finds the layer, state or transition that each comment is about."""

from bisect import bisect_left
from collections.abc import Iterator

from tickwise.asset.comments import comments_by_line
from tickwise.asset.draft import Draft
from tickwise.asset.parts import Part
from tickwise.asset.tree import Entry, Seq, origin_of


def remarks_of(text: str, draft: Draft) -> dict[str, str]:
    """By id, the comments right above a part and on its own lines, without their `#`."""
    if "#" not in text:
        return {}
    breaks = [at for at, character in enumerate(text) if character == "\n"]
    owners: dict[int, str] = {}
    # Parents come first, so a line ends up with the innermost part that it belongs to.
    for part, entry in _entries(draft):
        first = bisect_left(breaks, entry.start - len(entry.comments) - entry.column)
        last = bisect_left(breaks, entry.end - 1)
        owners.update(dict.fromkeys(range(first, last + 1), part.id))
    lines: dict[str, list[str]] = {}
    for number, comment in comments_by_line(text).items():
        if number in owners:
            lines.setdefault(owners[number], []).append(comment.strip().lstrip("#").strip())
    return {owner: joined for owner, own in lines.items() if (joined := "\n".join(own).strip())}


def _entries(draft: Draft) -> Iterator[tuple[Part, Entry]]:
    for layer in draft.graph.children:
        for part in (layer, *layer.below()):
            if (entry := origin_of(part.name)) and not entry.merges:
                yield part, entry
        listed = layer.data.get("transitions")
        if isinstance(listed, Seq) and listed.origin:
            yield from zip(layer.transitions, listed.origin.entries, strict=False)
