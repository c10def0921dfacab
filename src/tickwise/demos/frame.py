"""What every demo shares: its options, and a pygame loop that also runs without a window."""

import importlib.util
import io
import os
import sys
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path
from types import ModuleType
from typing import TYPE_CHECKING, Any, Literal

from tickwise.data.errors import MissingExtraError
from tickwise.data.files import write_atomically

if TYPE_CHECKING:
    import pygame

    from tickwise.api.world import World
    from tickwise.editor.debugger import Debugger

# After a slow frame, time beyond this many ticks is dropped rather than caught up.
_MOST_TICKS_A_FRAME = 4


@dataclass(frozen=True)
class Options:
    """`ticks`, `engine` and `actors` are None where the demo is to choose."""

    headless: bool = False
    ticks: int | None = None
    seed: int = 0
    screenshot: Path | None = None
    engine: Literal["python", "native"] | None = None
    actors: int | None = None
    solo: bool = False
    debug: bool = False
    record: Path | None = None

    @property
    def fastest_engine(self) -> Literal["python", "native"]:
        """The engine that was asked for, or else the native one if it is installed."""
        return self.engine or ("native" if importlib.util.find_spec("numba") else "python")


class Scene:
    """A demo that `play` can run. Only `handle` and `draw` may need pygame."""

    title = "Tickwise"
    size = (1280, 720)
    hz = 60
    # How long a headless run is, unless it is told.
    default_ticks = 600
    # What `--debug` and `--record` attach to.
    world: "World"

    def handle(self, event: "pygame.event.Event") -> None:
        """Take a key or mouse event. Until the first, and when headless, the demo plays itself."""

    def tick(self) -> None:
        """Advance by one tick."""
        raise NotImplementedError

    def draw(self, surface: "pygame.Surface") -> None:
        raise NotImplementedError

    def summary(self) -> dict[str, Any]:
        """How the run ended, as plain data."""
        raise NotImplementedError


def has_display() -> bool:
    if os.environ.get("SDL_VIDEODRIVER") in ("dummy", "offscreen"):
        return False
    is_built_in = sys.platform in ("win32", "darwin")
    names = ("DISPLAY", "WAYLAND_DISPLAY", "SDL_VIDEODRIVER")
    return is_built_in or any(os.environ.get(name) for name in names)


def import_pygame() -> ModuleType:
    """pygame without its greeting, with fonts ready. Raises MissingExtraError."""
    os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")
    try:
        import pygame
    except ImportError:
        raise MissingExtraError.of("Drawing a demo", "demos") from None
    pygame.font.init()
    return pygame


def play(scene: Scene, options: Options) -> dict[str, Any]:
    """Run `scene` in a window or headless, save any screenshot, and return its summary."""
    if options.screenshot:
        import_pygame()
    window = None if options.headless else _open_window(scene)
    with (
        scene.world.record(options.record) if options.record else nullcontext(),
        _attach(scene) if options.debug else nullcontext() as debugger,
    ):
        if window is None:
            ticks = _run_headless(scene, options.ticks, debugger)
        else:
            try:
                ticks = _loop(scene, window, options.ticks, debugger)
            finally:
                import_pygame().display.quit()
    if options.screenshot:
        _save_screenshot(scene, options.screenshot)
    return {"headless": window is None, "ticks": ticks, **scene.summary()}


def _attach(scene: Scene) -> "Debugger":
    from tickwise.editor.debugger import attach

    return attach(scene.world)


def _run_headless(scene: Scene, limit: int | None, debugger: "Debugger | None") -> int:
    """As fast as it can, or for someone who watches in the debugger, in real time."""
    if debugger:
        from tickwise.editor.debugger import run_in_real_time

        return run_in_real_time(scene.world, scene.tick, limit)
    ticks = scene.default_ticks if limit is None else limit
    for _ in range(ticks):
        scene.tick()
    return ticks


def _open_window(scene: Scene) -> "pygame.Surface | None":
    import_pygame()
    import pygame

    try:
        pygame.display.init()
        # SDL falls back to this one by itself when it cannot reach a display.
        if pygame.display.get_driver() == "offscreen":
            raise pygame.error("no display answers")
        window = pygame.display.set_mode(scene.size)
    except pygame.error as error:
        print(f"Cannot open a window ({error}), so this runs headless.", file=sys.stderr)
        return None
    pygame.display.set_caption(scene.title)
    return window


def _loop(
    scene: Scene, window: "pygame.Surface", limit: int | None, debugger: "Debugger | None"
) -> int:
    """Play in real time until the window is closed or `limit` ticks have run."""
    pygame = import_pygame()
    clock, owed, ticks = pygame.time.Clock(), 0.0, 0
    while ticks != limit:
        for event in pygame.event.get():
            is_escape = event.type == pygame.KEYDOWN and event.key == pygame.K_ESCAPE
            if event.type == pygame.QUIT or is_escape:
                return ticks
            scene.handle(event)
        owed = min(owed + clock.tick(scene.hz) / 1000 * scene.hz, _MOST_TICKS_A_FRAME)
        if debugger:
            debugger.serve()
        while owed >= 1 and ticks != limit:
            if debugger and debugger.paused:
                owed = 0.0
                break
            scene.tick()
            owed, ticks = owed - 1, ticks + 1
        scene.draw(window)
        pygame.display.flip()
    return ticks


def _save_screenshot(scene: Scene, path: Path) -> None:
    pygame = import_pygame()
    surface = pygame.Surface(scene.size, depth=32)
    scene.draw(surface)
    picture = io.BytesIO()
    pygame.image.save(surface, picture, path.name)
    write_atomically(path, picture.getvalue())
