"""Moves the running boss onto a copy of its patterns, and follows the edits to that file."""

from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path
from types import ModuleType

import tickwise as tw
from tickwise.demos.boss import patterns
from tickwise.demos.boss.fight import BOSS, Fight

COPY = Path("boss_patterns.py")


def start_editing(fight: Fight, stack: ExitStack, tell: Callable[[str], None]) -> None:
    """A copy that is there already is used as it is. Raises whatever running it raises."""
    if not COPY.exists():
        COPY.write_bytes(Path(patterns.__file__).read_bytes())
    module = ModuleType(COPY.stem)
    module.__file__ = file = str(COPY.absolute())
    exec(compile(COPY.read_bytes(), file, "exec"), vars(module))
    fight.bosses.reload(tw.load(BOSS, module))
    # The debugger has a watcher of its own, which reports to its page.
    if not fight.world.debugger:
        stack.enter_context(fight.world.watch(on_message=tell))
