"""Finds the frames of each tag in an Aseprite sheet.

A tag counts the frames of its own sprite, whatever the export then packs, splits or leaves out.
Only the names of the sheet's entries say which sprite, layer, tag and frame each one came from.
"""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from tickwise.animation.protocol import AnimationError

# The entries that make up one picture, lowest layer first. A frame that was left out has none.
Stack: TypeAlias = tuple[int, ...]

_DEFAULT_NAME = re.compile(r"(.*?)(?: \((.*)\))?(?: #(.*?))?(?: (\d{1,9}))?\.(?:ase|aseprite)")
_LAST_NUMBER = re.compile(r"(.*\D|)(\d{1,9})(\D*)", re.S)
_LONGEST_NAME = 500
_ONE_SPRITE = "export with Split Tags, or one sprite to a sheet"


class Tag(NamedTuple):
    name: str
    first: int
    last: int

    @property
    def length(self) -> int:
        return self.last - self.first + 1


class _Name(NamedTuple):
    """An entry's name, taken apart. `tag` is None if it is not in Aseprite's default format."""

    words: tuple[str, ...]
    layer: str
    tag: str | None
    number: int | None


@dataclass
class _Strip:
    """A sprite, or a tag that was exported by itself, with its pictures by frame number."""

    name: _Name
    stacks: dict[int, Stack] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.words = set(self.name.words)
        self._tag_words = set(_words(self.name.tag or ""))

    def is_named_after(self, tag_words: set[str]) -> bool:
        # The format of tag names may add the sprite's title.
        return (
            self.name.tag != "" and bool(tag_words) and self._tag_words <= tag_words <= self.words
        )


class TagLocator:
    """`warnings` says where the sheet leaves room for doubt, and what was assumed."""

    def __init__(self, names: Sequence[str], layers: Sequence[str]) -> None:
        self.warnings: list[str] = []
        self._strips = _strips([_parse(name[-_LONGEST_NAME:], layers) for name in names])
        self._is_default = all(strip.name.tag is not None for strip in self._strips)
        self.stacks = [stack for strip in self._strips for stack in strip.stacks.values()]
        if len(self.stacks) < len(names):
            self.warnings.append(
                "the layers are split, so they are drawn over each other with no blend modes: "
                "export without Split Layers, or one layer at a time"
            )
        elif len(self._strips) > 1 and self.stacks != sorted(self.stacks):
            self.warnings.append("the sprites' frames are out of order: export the sheet again")

    def locate(self, tags: Sequence[Tag]) -> list[list[Stack]]:
        """The pictures of each tag. One that the sheet does not hold has none."""
        return self._by_name(tags) or self._by_sprite(tags) or self._by_position(tags)

    def _by_name(self, tags: Sequence[Tag]) -> list[list[Stack]] | None:
        """For Split Tags, the export of one tag, and names such as {tag}_{tagframe}."""
        words = (set(_words(tag.name)) for tag in tags)
        named = [[strip for strip in self._strips if strip.is_named_after(own)] for own in words]
        is_split = any(strip.name.tag for strip in self._strips)
        naming = {id(strip) for strips in named for strip in strips}
        if not (is_split or all(named) or len(naming) == len(self._strips)):
            return None
        found: dict[int, list[Stack]] = {}
        taken: set[int] = set()
        for index, tag in enumerate(tags):
            free = [strip for strip in named[index] if id(strip) not in taken]
            whole = [strip for strip in free if len(strip.stacks) == tag.length]
            if strip := next(iter(free if is_split else whole), None):
                taken.add(id(strip))
                is_whole = len(strip.stacks) >= tag.length
                frames = strip.stacks if is_whole else range(tag.length)
                found[index] = self._pick(strip, list(frames), tag)
        if not found:
            return None
        whole_tags = dict(found)
        for index, tag in enumerate(tags):
            if index not in whole_tags:
                own = {stack for strip in named[index] for stack in strip.stacks.values()}
                places = dict.fromkeys(self._by_overlap(index, tags, whole_tags, is_split))
                found[index] = self._choose(tag, [p for p in places if not own or own & set(p)])
        for index, strips in enumerate(named):
            naming -= {id(s) for s in strips if set(found[index]) >= set(s.stacks.values())}
        # Overlapping tags cut each other's strips short, so that another strip may seem to fit.
        if naming and not self.warnings:
            self.warnings.append(
                f"some frames are named after a tag that lacks them: {_ONE_SPRITE}"
            )
        return [found[index] for index in range(len(tags))]

    def _by_overlap(
        self, index: int, tags: Sequence[Tag], found: dict[int, list[Stack]], is_split: bool
    ) -> Iterator[tuple[Stack, ...]]:
        """Where a tag may be, going by the tags that were found inside it or around it."""
        tag = tags[index]
        for near, stacks in found.items():
            other, (low, high) = tags[near], sorted((near, index))
            start = tag.first - other.first
            if not -tag.length < start < other.length or not _in_order(tags[low : high + 1]):
                continue
            if start >= 0 and tag.last <= other.last:
                yield tuple(stacks[start : start + tag.length])
            elif not is_split:
                start += self.stacks.index(stacks[0])
                if 0 <= start <= len(self.stacks) - tag.length:
                    yield tuple(self.stacks[start : start + tag.length])

    def _choose(self, tag: Tag, places: list[tuple[Stack, ...]]) -> list[Stack]:
        if not places:
            self.warnings.append(
                f'tag "{tag.name}" is left out, since the sheet does not hold all its frames: '
                "export all frames, without Ignore Empty"
            )
        elif len(places) > 1:
            self.warnings.append(f'the frames of tag "{tag.name}" are a guess: {_ONE_SPRITE}')
        return list(places[0]) if places else []

    def _by_sprite(self, tags: Sequence[Tag]) -> list[list[Stack]] | None:
        """Tags are listed sprite after sprite, and count from their sprite's first frame."""
        strips = self._strips
        # A format may count from 1, or end in a number that is not the frame's.
        starts = [0] if self._is_default else [min(strip.stacks) for strip in strips]
        base = min(starts)
        if max(starts) > 1:
            return None
        if len(strips) == 1 and self._counts_entries(tags, base):
            return self._in_whole_sheet(tags)
        ends = [max(strip.stacks) - base for strip in strips]
        fitting = [{n for n, end in enumerate(ends) if tag.last <= end} for tag in tags]
        titled = [
            {n for n in fits if strips[n].words < words} or fits
            for words, fits in zip((set(_words(tag.name)) for tag in tags), fitting, strict=True)
        ]
        owners = self._owners(tags, titled) or self._owners(tags, fitting)
        if owners is None:
            return None
        return [
            self._pick(strips[owner], range(tag.first + base, tag.last + base + 1), tag)
            for tag, owner in zip(tags, owners, strict=True)
        ]

    def _counts_entries(self, tags: Sequence[Tag], base: int) -> bool:
        """True of a sprite with no gaps.

        Some versions of Aseprite make tags count only the frames that Ignore Empty keeps.
        """
        end = len(self.stacks) - 1
        if max(self._strips[0].stacks) - base == end:
            return True
        self.warnings.append(
            "the numbers of the frames have gaps, and the sheet does not say how long the "
            "missing ones last: export it without Ignore Empty"
        )
        return max(tag.last for tag in tags) == end

    def _owners(self, tags: Sequence[Tag], fitting: list[set[int]]) -> list[int] | None:
        """The sprite of each tag, among those that it fits, or None if there is no way."""
        if len(self._strips) == 1:
            return [0] * len(tags) if all(fitting) else None
        # A sprite's tags are sorted, so one that is out of order starts another sprite.
        breaks = [False, *(not _in_order(pair) for pair in pairwise(tags))]
        latest, bound = [], len(self._strips) - 1
        for fits, is_break in zip(reversed(fitting), reversed(breaks), strict=True):
            latest.append(max((n for n in fits if n <= bound), default=-1))
            bound = latest[-1] - is_break
        if -1 in latest:
            return None
        owners, doubtful, owner, earliest = [], [], 0, 0
        for index, (tag, last) in enumerate(zip(tags, reversed(latest), strict=True)):
            earliest = min(n for n in fitting[index] if n >= earliest + breaks[index])
            # Tags nest less often than sprites follow each other.
            overlaps = index > 0 and tag.first <= tags[index - 1].last
            owner = min(n for n in fitting[index] if n >= min(owner + overlaps, last))
            owners.append(owner)
            if earliest < last:
                doubtful.append(f'"{tag.name}" to "{" ".join(self._strips[owner].name.words)}"')
        if doubtful:
            self.warnings.append(
                "the sheet does not say which of its sprites each tag belongs to, and these are "
                f"guesses: {', '.join(doubtful)}; {_ONE_SPRITE}"
            )
        return owners

    def _by_position(self, tags: Sequence[Tag]) -> list[list[Stack]]:
        """The names do not explain the tags, so another tool may have written them."""
        covers_sheet = _in_order(tags) and max(tag.last for tag in tags) == len(self.stacks) - 1
        if self._is_default or not covers_sheet:
            self.warnings.append(
                "the tags do not fit the names of the frames, so they count through the whole "
                f"sheet: {_ONE_SPRITE}"
            )
        return self._in_whole_sheet(tags)

    def _in_whole_sheet(self, tags: Sequence[Tag]) -> list[list[Stack]]:
        for tag in tags:
            if tag.last >= len(self.stacks):
                raise AnimationError(
                    f'tag "{tag.name}" runs from frame {tag.first} to {tag.last}, and the sheet '
                    f"has {len(self.stacks)}: export all frames, without Ignore Empty"
                )
        return [self.stacks[tag.first : tag.last + 1] for tag in tags]

    def _pick(self, strip: _Strip, frames: Sequence[int], tag: Tag) -> list[Stack]:
        stacks = [strip.stacks.get(frame, ()) for frame in frames]
        if not all(stacks):
            self.warnings.append(
                f'tag "{tag.name}" lacks {stacks.count(())} of its frames, which are now blank '
                "and as long as the frame before: export without Ignore Empty"
            )
        return stacks


def _in_order(tags: Sequence[Tag]) -> bool:
    """Whether one sprite could list these tags: by first frame, and then the longest first."""
    return all((a.first, -a.last) <= (b.first, -b.last) for a, b in pairwise(tags))


def _words(text: str) -> tuple[str, ...]:
    """Words, and signs such as + or an arrow, but not what a format puts between them."""
    return tuple(re.findall(r"[^\W_]+|[^\w\s.,:;/\\|#()\[\]-]", text))


def _parse(name: str, layers: Sequence[str]) -> _Name:
    if match := _DEFAULT_NAME.fullmatch(name):
        title, layer, tag, number = match.groups("")
        if layers and layer not in layers:
            title, layer = f"{title} {layer}", ""
        return _Name(_words(f"{title} {tag}"), layer, tag, int(number) if number else None)
    match = _LAST_NUMBER.fullmatch(name)
    words = _words(f"{match[1]} {match[3]}" if match else name)
    layer = max((each for each in layers if set(_words(each)) <= set(words)), key=len, default="")
    rest = tuple((Counter(words) - Counter(_words(layer))).elements())
    return _Name(rest, layer, None, int(match[2]) if match else None)


def _strips(names: Sequence[_Name]) -> list[_Strip]:
    """A strip goes on while only the number grows. The same strip of another layer joins it."""
    strips: dict[object, _Strip] = {}
    runs: Counter[object] = Counter()
    repeats: Counter[_Name] = Counter()
    frame = 0
    for entry, name in enumerate(names):
        run = name._replace(number=None)
        goes_on = entry > 0 and run == names[entry - 1]._replace(number=None)
        number = (frame + 1) * goes_on if name.number is None else name.number
        runs[run] += not goes_on or number <= frame
        repeats[name] += 1
        # Default names mean the same in any order, such as that of a tool that sorts keys.
        ordinal = runs[run] if name.tag is None or name.number is None else repeats[name]
        strip = strips.setdefault((name.words, name.tag, ordinal), _Strip(name))
        strip.stacks[number] = (*strip.stacks.get(number, ()), entry)
        frame = number
    for strip in strips.values():
        strip.stacks = dict(sorted(strip.stacks.items()))
    return list(strips.values())
