"""Birds at dusk, over wires, a tree and a swaying boat."""

from typing import TYPE_CHECKING, Any

from tickwise.demos import frame
from tickwise.demos.perch.audit import Audit
from tickwise.demos.perch.camera import SIZE, project, unproject
from tickwise.demos.perch.harbour import BALLOON_RADIUS, HZ, Harbour
from tickwise.demos.perch.script import Script

if TYPE_CHECKING:
    import pygame

    from tickwise.demos.perch.painter import Painter

_BIRDS = 48
# A flock this small runs in real time in Python, and so need not wait for a compile.
_MOST_IN_PYTHON = 80


class PerchDemo(frame.Scene):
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
        self._painter: Painter | None = None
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
        if self._painter is None:
            from tickwise.demos.perch.painter import Painter

            self._painter = Painter(self.harbour)
        self._painter.draw(surface)

    def summary(self) -> dict[str, Any]:
        world = self.world
        about = {"engine": world.engine, "birds": len(self.harbour.flock.population)}
        return about | self._audit.summary() | {"checksum": world.checksum()}


def run(options: frame.Options) -> dict[str, Any]:
    return frame.play(PerchDemo(options), options)
