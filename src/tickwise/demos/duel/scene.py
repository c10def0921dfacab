"""Plays over the network, or alone, where a key runs time backwards."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

from tickwise.demos import frame
from tickwise.demos.duel.host import Host
from tickwise.demos.duel.match import HZ, Buttons, Match
from tickwise.demos.duel.peer import DEBUGGED_HISTORY
from tickwise.demos.rewinding import step_back

if TYPE_CHECKING:
    import pygame

    from tickwise.demos.duel.view import View

# With nobody watching, both processes and the delay between them run this much faster.
_HEADLESS_SPEED = 4
_HELD = {
    "left": Buttons.LEFT, "a": Buttons.LEFT, "right": Buttons.RIGHT, "d": Buttons.RIGHT,
    "down": Buttons.GUARD, "s": Buttons.GUARD, "up": Buttons.THROW, "w": Buttons.THROW,
}  # fmt: skip


class DuelScene(frame.Scene):
    title = "Tickwise: duel"
    hz = HZ

    def __init__(self, options: frame.Options) -> None:
        self.match = Match(options.engine or "python", options.seed)
        self.world = self.match.world
        self._is_debugged = options.debug
        self._is_unwatched = options.headless and not options.debug
        speed = _HEADLESS_SPEED if self._is_unwatched else 1
        if options.debug:
            self.world.debug(history=DEBUGGED_HISTORY)
        self.host = None if options.solo else Host(self.match, 1 / HZ / speed)
        self._network: dict[str, Any] = {}
        self._keys: set[str] = set()
        self._attack = Buttons.NONE
        self._is_autoplaying = True

    @property
    def is_rewinding(self) -> bool:
        return self.host is None and "r" in self._keys

    def handle(self, event: "pygame.event.Event") -> None:
        pygame = frame.import_pygame()
        if event.type == pygame.KEYUP:
            self._keys.discard(pygame.key.name(event.key))
        elif event.type == pygame.KEYDOWN:
            key = pygame.key.name(event.key)
            self._keys.add(key)
            self._is_autoplaying &= key not in (*_HELD, "space")
            if key == "space":
                self._attack = Buttons.ATTACK
            elif key == "tab":
                self._hang_up()

    def tick(self) -> None:
        match, world, buttons = self.match, self.world, self._buttons()
        if self.host:
            self.host.tick(buttons)
            if self._is_unwatched:
                self.host.peer.pace()
        elif self.is_rewinding:
            step_back(world)
        else:
            match.press(0, buttons)
            match.press(1, match.bot(1, world.ticks + 1))
            world.tick()

    def draw(self, surface: "pygame.Surface") -> None:
        peer = self.host.peer if self.host else None
        self._view.draw(surface, peer, self.is_rewinding, self._is_autoplaying)

    def summary(self) -> dict[str, Any]:
        self._hang_up()
        fighters = self.match.fighters
        return {
            **({"ticks": self.world.ticks} if self._is_debugged else {}),
            "engine": self.world.engine,
            "health": {fighter.key: fighter.context.health for fighter in fighters},
            "wins": {fighter.key: fighter.context.wins for fighter in fighters},
            "checksum": self.world.checksum(),
            **self._network,
        }

    def close(self) -> None:
        if self.host:
            self.host.close()

    def _hang_up(self) -> None:
        if self.host and self._is_debugged:
            # Either side may be paused, rewound or changed, so there is no last tick to agree on.
            self.host.close()
            self.host = None
        elif self.host:
            self._network, self.host = self.host.finish(), None

    def _buttons(self) -> Buttons:
        if self._is_autoplaying:
            return self.match.bot(0, self.world.ticks + 1)
        buttons, self._attack = self._attack, Buttons.NONE
        for key in self._keys & _HELD.keys():
            buttons |= _HELD[key]
        return buttons

    @cached_property
    def _view(self) -> "View":
        from tickwise.demos.duel.view import View

        return View(self.match)
