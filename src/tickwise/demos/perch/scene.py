"""Lets the player scare the birds and drag the balloon, or else plays a script."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from tickwise.demos import frame
from tickwise.demos.perch.audit import Audit
from tickwise.demos.perch.camera import SIZE, project, unproject
from tickwise.demos.perch.harbour import BALLOON_RADIUS, HZ, Harbour
from tickwise.demos.perch.script import Script

if TYPE_CHECKING:
    import pygame

    from tickwise.demos.perch.view import View

_BIRDS = 48
# A flock this small runs in real time in Python, and so need not wait for a compile.
_MOST_IN_PYTHON = 80


class PerchScene(frame.Scene):
    title = "Tickwise: perch"
    size = SIZE
    hz = HZ
    default_ticks = 7200

    def __init__(self, options: frame.Options) -> None:
        birds = _BIRDS if options.actors is None else options.actors
        is_small = birds <= _MOST_IN_PYTHON and options.engine is None
        self.harbour = Harbour(
            "python" if is_small else options.fastest_engine, options.seed, birds
        )
        self.world = self.harbour.world
        self._audit = Audit(self.harbour.flock)
        self._script = Script(self.harbour, options.seed)
        self._is_dragging = False

    def handle(self, event: "pygame.event.Event") -> None:
        pygame, harbour = frame.import_pygame(), self.harbour
        if event.type == pygame.MOUSEBUTTONDOWN and event.button == pygame.BUTTON_LEFT:
            self._script.stop()
            x, y, scale = project(harbour.balloon)
            away = pygame.Vector2(event.pos).distance_to((x, y))
            self._is_dragging = away <= 1.2 * BALLOON_RADIUS * scale
            if not self._is_dragging:
                harbour.scare(unproject(event.pos, 0.0))
        elif event.type == pygame.MOUSEBUTTONUP:
            self._is_dragging = False
        elif event.type == pygame.MOUSEMOTION and self._is_dragging:
            harbour.drag_balloon(event.pos)

    def tick(self) -> None:
        self._script.play()
        self.harbour.tick()
        self._audit.check()

    def draw(self, surface: "pygame.Surface") -> None:
        self._view.draw(surface)

    def summary(self) -> dict[str, Any]:
        world = self.world
        about = {"engine": world.engine, "birds": len(self.harbour.flock.population)}
        return about | self._audit.summary() | {"checksum": world.checksum()}

    @cached_property
    def _view(self) -> "View":
        from tickwise.demos.perch.view import View

        return View(self.harbour)
