"""Sprite sheets that Aseprite exports as JSON: their frames, and a clip for each tag."""

import os
import warnings
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from tickwise.animation.aseprite_tags import Stack, Tag, TagLocator
from tickwise.animation.json_files import RepeatedKeys, read_json
from tickwise.animation.names import unused_name
from tickwise.animation.pose import LayerPose, Sample
from tickwise.animation.protocol import AnimationError
from tickwise.data.diagnostics import printable
from tickwise.data.errors import unknown_name
from tickwise.data.files import FilePath

UNTAGGED = "all"
MAX_CLIP_FRAMES = 1_000_000
# A step that ends on the edge between two frames shows the later one, despite rounding.
_SLACK_MILLISECONDS = 1e-6


class SpriteFrame(NamedTuple):
    """A picture: its `rect` on the sheet, its `offset` within the untrimmed `size`, its time.

    With split layers it is the lowest layer, and `overlays` are the others, in drawing order.
    """

    number: int
    rect: tuple[int, int, int, int]
    offset: tuple[int, int]
    size: tuple[int, int]
    milliseconds: int
    overlays: tuple["SpriteFrame", ...] = ()


@dataclass(frozen=True)
class SpriteClip:
    """A tag's frames in the order that they play. One without a repeat count loops."""

    name: str
    frames: tuple[SpriteFrame, ...]
    loop: bool

    @property
    def milliseconds(self) -> int:
        return self._ends[-1]

    def at(self, phase: float) -> SpriteFrame:
        """The frame that shows at a phase from 0 to 1."""
        index = bisect_right(self._ends, phase * self.milliseconds + _SLACK_MILLISECONDS)
        if index == len(self.frames):
            index = 0 if self.loop else -1
        return self.frames[index]

    @cached_property
    def _ends(self) -> list[int]:
        return list(accumulate(frame.milliseconds for frame in self.frames))


@dataclass(frozen=True)
class SpriteSheet:
    """An export in either the hash or the array form. With no tags, it has one clip, "all"."""

    image: Path
    frames: tuple[SpriteFrame, ...]
    clips: dict[str, SpriteClip]

    @classmethod
    def load(cls, path: FilePath) -> "SpriteSheet":
        """Read the JSON file. Raises AnimationError if it is not an export, or OSError.

        Where the file leaves the frames of a tag in doubt, there is a Python warning.
        """
        file = Path(path)
        return cls._of(read_json(file.read_bytes(), file), file)

    @classmethod
    def from_data(cls, data: Any, path: FilePath = "sheet.json") -> "SpriteSheet":
        """Like `load`, for JSON that is already parsed. The image is looked for beside `path`."""
        return cls._of(data, Path(path))

    @classmethod
    def _of(cls, data: Any, file: Path) -> "SpriteSheet":
        image, frames, clips, doubts = read_sheet(data, file)
        for doubt in doubts:
            warnings.warn(printable(f"{file}: {doubt}"), stacklevel=3)
        return cls(image, frames, clips)

    def frame(self, samples: Iterable[Sample]) -> SpriteFrame | None:
        """The frame of the heaviest of a layer's samples, since sprites do not blend."""
        sample = max(reversed(list(samples)), key=lambda each: each.weight, default=None)
        if sample is None:
            return None
        if sample.clip not in self.clips:
            raise unknown_name("tag", sample.clip, f"the sheet for {self.image.name}", self.clips)
        return self.clips[sample.clip].at(sample.phase)


def visible_frames(sheet: SpriteSheet, pose: Iterable[LayerPose]) -> list[SpriteFrame]:
    """Lowest first. From a weight of one half, a layer hides those below or is drawn over them."""
    frames: list[SpriteFrame] = []
    for layer in pose:
        frame = sheet.frame(layer.samples) if layer.weight >= 0.5 else None
        if frame:
            frames = [*frames, frame] if layer.additive or layer.mask is not None else [frame]
    return frames


class Export(NamedTuple):
    image: Path
    frames: tuple[SpriteFrame, ...]
    clips: dict[str, SpriteClip]
    warnings: list[str]


def read_sheet(data: Any, file: Path) -> Export:
    try:
        listed, meta = data["frames"], data.get("meta") or {}
        if isinstance(listed, dict):
            entries = listed.pairs if isinstance(listed, RepeatedKeys) else list(listed.items())
        else:
            entries = [(entry.get("filename", ""), entry) for entry in listed]
        if not entries:
            raise AnimationError("the sheet has no frames")
        frames = tuple(_frame(number, entry) for number, (_, entry) in enumerate(entries))
        tags = meta.get("frameTags") or ()
        if any(map(_is_grid_cell, frames)):
            if tags:
                raise AnimationError("its tags count whole frames: export without Split Grid")
            frames = tuple(frame._replace(offset=(0, 0)) for frame in frames)
        layers = [str(layer.get("name")) for layer in meta.get("layers") or ()]
        locator = TagLocator([str(name) for name, _ in entries], layers)
        clips = _clips(tags, frames, locator)
        return Export(_image(file, meta.get("image")), frames, clips, locator.warnings)
    except AnimationError as error:
        raise AnimationError(f"{file}: {error}") from None
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
        reason = f'it has no "{error.args[0]}"' if isinstance(error, KeyError) else str(error)
        raise AnimationError(
            f"{file} is not an Aseprite sheet ({reason}): in Aseprite, choose "
            "File > Export Sprite Sheet, and tick JSON Data and Tags"
        ) from None


def _frame(number: int, entry: Any) -> SpriteFrame:
    if entry.get("rotated"):
        raise AnimationError(f"frame {number} is rotated: pack the sheet without rotation")
    read = partial(_whole, f"frame {number}")
    x, y, width, height = (read(entry["frame"], key) for key in "xywh")
    art = {"w": width, "h": height} | (entry.get("spriteSourceSize") or {"x": 0, "y": 0})
    whole = entry.get("sourceSize") or art
    milliseconds = read(entry, "duration")
    if milliseconds <= 0 or min(x, y, width, height) < 0:
        raise AnimationError(f"frame {number} needs a place on the sheet and a duration above 0")
    # Inner Padding is not recorded, but it makes the frame larger than the art on every side.
    padding = (width - read(art, "w")) // 2
    if padding > 0 and (width - read(art, "w"), height - read(art, "h")) == (2 * padding,) * 2:
        x, y, width, height = x + padding, y + padding, read(art, "w"), read(art, "h")
    offset, size = (read(art, "x"), read(art, "y")), (read(whole, "w"), read(whole, "h"))
    return SpriteFrame(number, (x, y, width, height), offset, size, milliseconds)


def _is_grid_cell(frame: SpriteFrame) -> bool:
    """Split Grid gives a cell its own size, and the offset that it had in the whole sprite."""
    beyond = any(offset >= size for offset, size in zip(frame.offset, frame.size, strict=True))
    return beyond and frame.rect[2:] == frame.size


def _whole(holder: str, values: Any, key: str) -> int:
    value = values[key]
    try:
        return int(value)
    except (TypeError, ValueError, OverflowError):
        raise AnimationError(f'"{key}" of {holder} must be a number, not {value!r}') from None


def _clips(
    listed: Sequence[Any], frames: Sequence[SpriteFrame], locator: TagLocator
) -> dict[str, SpriteClip]:
    tags, repeats, room = [], [], MAX_CLIP_FRAMES
    for entry in listed:
        read = partial(_whole, f'tag "{entry["name"]}"')
        tag = Tag(str(entry["name"]), read(entry, "from"), read(entry, "to"))
        repeat = read(entry, "repeat") if entry.get("repeat") else 0
        room -= max(repeat, 1) * tag.length
        if min(tag.first, tag.length - 1, repeat, room) < 0:
            raise AnimationError(
                f'tag "{tag.name}" must play from 1 to {MAX_CLIP_FRAMES:,} frames, '
                "those of the tags before it included, and start at frame 0 or later"
            )
        tags.append(tag)
        repeats.append(repeat)
    if not tags:
        return {UNTAGGED: SpriteClip(UNTAGGED, tuple(_pictures(locator.stacks, frames)), True)}
    clips: dict[str, SpriteClip] = {}
    for entry, tag, repeat, stacks in zip(listed, tags, repeats, locator.locate(tags), strict=True):
        if stacks:
            order = _order(_pictures(stacks, frames), entry.get("direction"), repeat)
            name = unused_name(tag.name, clips)
            clips[name] = SpriteClip(name, tuple(order), loop=not repeat)
    return clips


def _pictures(stacks: Sequence[Stack], frames: Sequence[SpriteFrame]) -> list[SpriteFrame]:
    pictures = []
    picture = frames[next(filter(None, stacks), (0,))[0]]
    for stack in stacks:
        if stack:
            picture = frames[stack[0]]._replace(overlays=tuple(frames[n] for n in stack[1:]))
        pictures.append(picture if stack else picture._replace(rect=(0, 0, 0, 0), overlays=()))
    return pictures


def _order(frames: list[SpriteFrame], direction: object, repeat: int) -> list[SpriteFrame]:
    if direction in ("reverse", "pingpong_reverse"):
        frames.reverse()
    if direction not in ("pingpong", "pingpong_reverse") or len(frames) == 1:
        return frames * max(repeat, 1)
    # Each one-way pass is a repeat, and the frames at which it turns are not doubled.
    there_and_back = frames + frames[-2:0:-1]
    count = 1 + repeat * (len(frames) - 1) if repeat else len(there_and_back)
    return [there_and_back[index % len(there_and_back)] for index in range(count)]


def _image(file: Path, written: str | None) -> Path:
    """Old versions write the path as it was on the artist's machine, so look beside the file."""
    named = PureWindowsPath(written or "")
    candidates = [file.parent / named.name, file.with_suffix(".png")] if named.name else []
    if named.name and not named.anchor:
        candidates.insert(0, file.parent.joinpath(*named.parts))
    fallback = candidates[0] if candidates else file.with_suffix(".png")
    # Unlike `Path.is_file`, this does not raise for a name that is too long.
    return next(filter(os.path.isfile, candidates), fallback)
