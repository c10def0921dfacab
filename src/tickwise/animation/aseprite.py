"""Sprite sheets that Aseprite exports as JSON: their frames, and a clip for each tag."""

import os
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import accumulate
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple

from tickwise.animation.json_files import read_json
from tickwise.animation.names import unused_name
from tickwise.animation.pose import Sample
from tickwise.animation.protocol import AnimationError
from tickwise.data.errors import unknown_name
from tickwise.data.files import FilePath

UNTAGGED = "all"
MAX_CLIP_FRAMES = 1_000_000
# A step that ends on the edge between two frames shows the later one, despite rounding.
_SLACK_MILLISECONDS = 1e-6


class SpriteFrame(NamedTuple):
    """A picture: its `rect` on the sheet, its `offset` within the untrimmed `size`, its time."""

    number: int
    rect: tuple[int, int, int, int]
    offset: tuple[int, int]
    size: tuple[int, int]
    milliseconds: int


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
        """Read the JSON file. Raises AnimationError if it is not an export, or OSError."""
        file = Path(path)
        return cls.from_data(read_json(file.read_bytes(), file), file)

    @classmethod
    def from_data(cls, data: Any, path: FilePath = "sheet.json") -> "SpriteSheet":
        """Like `load`, for JSON that is already parsed. The image is looked for beside `path`."""
        file = Path(path)
        try:
            listed = data["frames"]
            entries = listed.values() if isinstance(listed, dict) else listed
            frames = tuple(_frame(number, entry) for number, entry in enumerate(entries))
            meta = data.get("meta") or {}
            clips = _clips(meta.get("frameTags") or (), frames)
            return cls(_image(file, meta.get("image")), frames, clips)
        except AnimationError as error:
            raise AnimationError(f"{file}: {error}") from None
        except (KeyError, TypeError, ValueError, AttributeError, OverflowError) as error:
            reason = f'it has no "{error.args[0]}"' if isinstance(error, KeyError) else str(error)
            raise AnimationError(
                f"{file} is not an Aseprite sheet ({reason}): in Aseprite, choose "
                "File > Export Sprite Sheet, and tick JSON Data and Tags"
            ) from None

    def frame(self, samples: Iterable[Sample]) -> SpriteFrame | None:
        """The frame of the heaviest of a layer's samples, since sprites do not blend."""
        sample = max(reversed(list(samples)), key=lambda each: each.weight, default=None)
        if sample is None:
            return None
        if sample.clip not in self.clips:
            raise unknown_name("tag", sample.clip, f"the sheet for {self.image.name}", self.clips)
        return self.clips[sample.clip].at(sample.phase)


def _frame(number: int, entry: Any) -> SpriteFrame:
    if entry.get("rotated"):
        raise AnimationError(f"frame {number} is rotated: pack the sheet without rotation")
    read = partial(_whole, f"frame {number}")
    x, y, width, height = (read(entry["frame"], key) for key in "xywh")
    trimmed = entry.get("spriteSourceSize") or {"x": 0, "y": 0}
    whole = entry.get("sourceSize") or {"w": width, "h": height}
    milliseconds = read(entry, "duration")
    if milliseconds <= 0 or min(x, y, width, height) < 0:
        raise AnimationError(f"frame {number} needs a place on the sheet and a duration above 0")
    offset, size = (read(trimmed, "x"), read(trimmed, "y")), (read(whole, "w"), read(whole, "h"))
    return SpriteFrame(number, (x, y, width, height), offset, size, milliseconds)


def _whole(holder: str, values: Any, key: str) -> int:
    value = values[key]
    try:
        return int(value)
    except (TypeError, ValueError, OverflowError):
        raise AnimationError(f'"{key}" of {holder} must be a number, not {value!r}') from None


def _clips(tags: Iterable[Any], frames: tuple[SpriteFrame, ...]) -> dict[str, SpriteClip]:
    if not frames:
        raise AnimationError("the sheet has no frames")
    clips: dict[str, SpriteClip] = {}
    room = MAX_CLIP_FRAMES
    for tag in tags:
        name = str(tag["name"])
        read = partial(_whole, f'tag "{name}"')
        first, last = read(tag, "from"), read(tag, "to")
        if not 0 <= first <= last < len(frames):
            raise AnimationError(
                f'tag "{name}" runs from frame {first} to {last}, and the sheet has {len(frames)}: '
                "export all frames, without Ignore Empty or Split Layers"
            )
        repeat = read(tag, "repeat") if tag.get("repeat") else 0
        room -= max(repeat, 1) * (last - first + 1)
        if repeat < 0 or room < 0:
            raise AnimationError(
                f'tag "{name}" must play from 1 to {MAX_CLIP_FRAMES:,} frames, '
                "those of the tags before it included"
            )
        order = _order(list(frames[first : last + 1]), tag.get("direction"), repeat)
        name = unused_name(name, clips)
        clips[name] = SpriteClip(name, tuple(order), loop=not repeat)
    return clips or {UNTAGGED: SpriteClip(UNTAGGED, frames, loop=True)}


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
