"""Draws an animator's pose with pygame-ce."""

from tickwise.animation.aseprite import SpriteFrame, SpriteSheet, visible_frames
from tickwise.animation.pose import Pose
from tickwise.animation.protocol import AnimationError
from tickwise.data.errors import MissingExtraError
from tickwise.data.files import FilePath

try:
    import pygame
except ImportError as error:
    raise MissingExtraError.of("Drawing sprites", "demos") from error


class Sprites:
    """The pictures of a sheet, which any number of characters may share.

    `image` takes the place of the file that the sheet names.
    """

    def __init__(self, sheet: SpriteSheet | FilePath, image: pygame.Surface | None = None) -> None:
        self.sheet = sheet if isinstance(sheet, SpriteSheet) else SpriteSheet.load(sheet)
        self._image = pygame.image.load(self.sheet.image) if image is None else image
        self._pictures: dict[tuple[SpriteFrame, bool], pygame.Surface] = {}
        for frame in self.sheet.frames:
            x, y, width, height = frame.rect
            if x + width > self._image.get_width() or y + height > self._image.get_height():
                raise AnimationError(
                    f"frame {frame.number} lies outside {self.sheet.image.name}: "
                    "export the image and its JSON together"
                )

    def picture(self, frame: SpriteFrame, flip: bool = False) -> pygame.Surface:
        """A frame at its untrimmed size, so that all frames line up. Do not draw on it."""
        key = frame, flip
        if key not in self._pictures:
            picture = pygame.Surface(frame.size, pygame.SRCALPHA)
            for part in (frame, *frame.overlays):
                picture.blit(self._image, part.offset, part.rect)
            self._pictures[key] = pygame.transform.flip(picture, flip, False)
        return self._pictures[key]

    def draw(
        self, target: pygame.Surface, pose: Pose, position: tuple[float, float], flip: bool = False
    ) -> None:
        """Draw each layer's frame, top left at `position`.

        An override layer replaces those below it from a weight of one half; an additive layer,
        or one with a mask, is drawn over them.
        """
        for frame in visible_frames(self.sheet, pose):
            target.blit(self.picture(frame, flip), position)


__all__ = ["Sprites"]
