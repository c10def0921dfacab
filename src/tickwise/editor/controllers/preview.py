"""Plays the controller that is being edited, as far as its page asks."""

import threading
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from tickwise.animation import AnimationError, Animator, Controller, ParameterKind
from tickwise.editor.animators import animator_view
from tickwise.editor.channel import Channel, RefusalError
from tickwise.editor.controllers.sheets import Sheet
from tickwise.editor.view import Json

_FEEDBACK_KEPT = 6
_LONGEST_STEP = 60.0


class Preview:
    """Each request gives what the animator shows after it, or None until there is a controller.

    `latest` gives the controller at `path` as it is in the editor, or None while it has errors.
    """

    def __init__(
        self, path: Path, latest: Callable[[], Controller | None], sheet: Path | None
    ) -> None:
        self._path, self._latest, self._sheet_path = path, latest, sheet
        self._sheet = sheet and Sheet(sheet)
        self._animator: Animator | None = None
        # The values that the user gave, which outlast a restart and an edit.
        self._held: dict[str, float] = {}
        self._feedback: deque[Json] = deque(maxlen=_FEEDBACK_KEPT)
        self._seconds = 0.0
        self._lock = threading.Lock()
        requests = (self.sheet, self.advance, self.set, self.play, self.restart)
        self.channel = Channel({each.__name__: each for each in requests})

    def sheet(self) -> Json | None:
        """Reads the sheet again, or looks for one."""
        if self._sheet_path:
            self._sheet = Sheet(self._sheet_path)
        elif controller := self._latest():
            self._sheet = Sheet.beside(self._path, controller.clips)
        return self._sheet.view() if self._sheet else None

    def advance(self, seconds: float) -> Json | None:
        if not isinstance(seconds, int | float) or not 0 <= seconds <= _LONGEST_STEP:
            raise RefusalError(f"a step of the preview takes from 0 to {_LONGEST_STEP:g} seconds")
        return self._after(lambda animator: self._advance(animator, seconds) if seconds else None)

    def set(self, values: dict[str, float]) -> Json | None:
        def write(animator: Animator) -> None:
            for name, value in values.items():
                animator.set(name, value)
                if animator.outline.parameters[name] is not ParameterKind.TRIGGER:
                    self._held[name] = value

        return self._after(write)

    def play(self, layer: str, state: str) -> Json | None:
        return self._after(lambda animator: animator.play(state, layer))

    def restart(self) -> Json | None:
        with self._lock:
            if self._animator:
                self._start(self._animator.controller)
        return self.advance(0)

    def _advance(self, animator: Animator, seconds: float) -> None:
        self._seconds += seconds
        for each in animator.advance(seconds):
            self._feedback.append(each._asdict() | {"seconds": self._seconds})

    def _start(self, controller: Controller) -> Animator:
        self._animator, self._seconds = Animator(controller), 0.0
        self._feedback.clear()
        for name, value in self._held.items():
            with suppress(AnimationError):
                if name in controller.outline.parameters:
                    self._animator.set(name, value)
        return self._animator

    def _follow_edits(self, controller: Controller) -> None:
        """It plays on if all that was playing is still there, and else starts again."""
        old, animator = self._animator, Animator(controller)
        # A snapshot would bring back the layers' weights and the defaults that were edited.
        if old and animator.snapshot() == Animator(old.controller).snapshot():
            with suppress(AnimationError):
                animator.restore(old.snapshot())
                self._animator = animator
                return
        self._start(controller)

    def _after(self, action: Callable[[Animator], object]) -> Json | None:
        with self._lock:
            controller = self._latest()
            if controller and not (self._animator and self._animator.controller is controller):
                self._follow_edits(controller)
            if (animator := self._animator) is None:
                return None
            action(animator)
            return animator_view(animator) | {
                "seconds": self._seconds,
                "feedback": list(self._feedback),
                "isBehind": controller is None,
                "sprite": self._sheet.pieces(animator.pose()) if self._sheet else [],
            }
