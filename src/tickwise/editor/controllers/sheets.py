"""The sprite sheet that a preview draws from."""

import base64
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

from tickwise.animation import AnimationError, Pose, SpriteSheet
from tickwise.animation.aseprite import read_sheet, visible_frames
from tickwise.animation.json_files import read_json
from tickwise.editor.view import Json

_LARGEST_FILE = 16 * 1024 * 1024
_PICTURES = {b"\x89PNG": "png", b"GIF8": "gif", b"\xff\xd8\xff": "jpeg", b"RIFF": "webp"}


class Sheet:
    """An Aseprite export with its picture. Raises AnimationError if either cannot be read."""

    def __init__(self, path: Path) -> None:
        self.path = path
        image, frames, clips, _ = read_sheet(read_json(_read(path), path), path)
        self.sheet = SpriteSheet(image, frames, clips)
        picture = _read(image)
        kind = next((kind for start, kind in _PICTURES.items() if picture.startswith(start)), None)
        if kind is None:
            raise AnimationError(f"{image} is not a PNG, GIF, JPEG or WebP picture")
        self._url = f"data:image/{kind};base64,{base64.b64encode(picture).decode()}"

    @classmethod
    def beside(cls, controller: Path, clips: Collection[str]) -> "Sheet | None":
        """Of the sheets in its folder, the one that has tags for the most of its clips."""
        found = []
        for path in sorted(controller.parent.glob("*.json")):
            with suppress(AnimationError):
                found.append(cls(path))

        def fit(each: Sheet) -> tuple[int, bool]:
            is_namesake = controller.stem.startswith(each.path.stem)
            return len(each.sheet.clips.keys() & set(clips)), is_namesake

        return max((each for each in found if fit(each)[0]), key=fit, default=None)

    def view(self) -> Json:
        size = [max(frame.size[axis] for frame in self.sheet.frames) for axis in (0, 1)]
        return {"file": self.path.name, "image": self._url, "size": size}

    def pieces(self, pose: Pose) -> list[Json]:
        """What to draw, lowest first. A clip that has no tag shows nothing."""
        tags = self.sheet.clips
        tagged = (
            layer._replace(samples=tuple(each for each in layer.samples if each.clip in tags))
            for layer in pose
        )
        frames = visible_frames(self.sheet, tagged)
        pieces = (piece for frame in frames for piece in (frame, *frame.overlays))
        return [{"frame": each.number, "rect": each.rect, "at": each.offset} for each in pieces]


def _read(path: Path) -> bytes:
    try:
        if not path.is_file() or path.stat().st_size > _LARGEST_FILE:
            raise AnimationError(f"{path} is missing, or larger than {_LARGEST_FILE >> 20} MiB")
        return path.read_bytes()
    except OSError as error:
        raise AnimationError(f"cannot read {path}: {error.strerror}") from None
