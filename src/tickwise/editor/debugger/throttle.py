"""How often a page may look at a running game."""

from time import perf_counter

_REST_SECONDS = (0.1, 0.5)
# Beside a world that ticks in no time, a page waits this many times as long as its look took.
_REST_PER_WORK = 50
# It waits as long again for each such share of real time that the world spends ticking.
_LOAD_STEP = 0.01


class Throttle:
    """A look runs a row again with tracing, so the busier the game is, the fewer there are."""

    def __init__(self) -> None:
        # Seconds spent in ticks. Only the game's thread changes it.
        self.ticking = 0.0
        self._last_look = (perf_counter(), 0.0)

    def rest(self, work: float) -> float:
        then, ticked = self._last_look
        now, ticking = self._last_look = (perf_counter(), self.ticking)
        load = (ticking - ticked) / max(now - then, 1e-9)
        least, most = _REST_SECONDS
        return min(max(work * _REST_PER_WORK * (1 + load / _LOAD_STEP), least), most)
