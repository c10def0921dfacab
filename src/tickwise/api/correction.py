"""Calls the game's correction before each tick of a rollback."""

from collections.abc import Callable

from tickwise.api.driver import IDLE, Driver, Mode

_CORRECTING = Mode.CORRECTING


class Correction:
    """Once the game's function has raised, it is not called again, and `error` has the reason."""

    def __init__(self, driver: Driver, correct: Callable[[int], object]) -> None:
        self._driver, self._correct = driver, correct
        self._last_tick = 0
        self.error: Exception | None = None
        # The ids of the actors that it has spawned.
        self.spawned: list[range] = []

    def apply(self) -> None:
        """Correct the coming tick, unless that has been done."""
        driver = self._driver
        simulation = driver.simulation
        if self.error or self._last_tick > simulation.ticks:
            return
        self._last_tick, first = simulation.ticks + 1, simulation.tick_state.next_id
        try:
            driver.mode = _CORRECTING
            self._correct(self._last_tick)
        except Exception as error:
            self.error = error
        finally:
            driver.mode = IDLE
        driver.shared.take_back()
        if simulation.tick_state.next_id > first:
            self.spawned.append(range(first, simulation.tick_state.next_id))
