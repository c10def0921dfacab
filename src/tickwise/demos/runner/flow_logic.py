"""The six screens. What they show and the time that the run gets are context, so they rewind."""

from enum import IntEnum

import tickwise as tw
from tickwise.demos.runner.runner_logic import NewRun

PIXELS_A_POINT = 40
COIN_POINTS = 10


class Screen(IntEnum):
    NONE = 0
    SPLASH = 1
    TITLE = 2
    COUNTDOWN = 3
    PAUSE = 4
    GAME_OVER = 5


class Player(tw.Signals):
    button: bool


class Cues(tw.Signals):
    start: bool
    go: bool
    died: bool
    retry: bool


class Report(tw.Intent):
    """How the runner stands."""

    travelled: float
    collected: int
    has_crashed: bool


class Display(tw.Context):
    screen: Screen = Screen.NONE
    remaining: float = 0.0


class Run(tw.Context):
    pace: float = 0.0
    time_scale: float = 1.0
    score: int = 0
    best: int = 0
    is_record: bool = False


def clear(run: Run, outbox: tw.Outbox) -> None:
    run.pace, run.score, run.is_record = 0.0, 0, False
    outbox.broadcast(NewRun())


@tw.state
class Splash:
    """Shows the splash screen for as long as it is active."""

    def enter(self, display: tw.Write[Display]) -> None:
        display.screen = Screen.SPLASH

    def exit(self, display: tw.Write[Display]) -> None:
        display.screen = Screen.NONE


@tw.state
class Ready:
    """Shows the title, and raises `start` at a press of the button."""

    def enter(self, display: tw.Write[Display], run: tw.Write[Run], outbox: tw.Outbox) -> None:
        display.screen = Screen.TITLE
        clear(run, outbox)

    def update(self, player: Player, cues: tw.Write[Cues]) -> None:
        if player.button:
            cues.start = True

    def exit(self, display: tw.Write[Display]) -> None:
        display.screen = Screen.NONE


@tw.state
class Countdown:
    """Starts a new run, counts `duration` seconds down, and raises `go`."""

    duration: float = 3.0

    def enter(self, display: tw.Write[Display], run: tw.Write[Run], outbox: tw.Outbox) -> None:
        display.screen, display.remaining = Screen.COUNTDOWN, max(self.duration, 0.0)
        clear(run, outbox)

    def update(self, display: tw.Write[Display], cues: tw.Write[Cues], tick: tw.Tick) -> None:
        display.remaining = max(self.duration - tick.seconds, 0.0)
        if display.remaining == 0:
            cues.go = True

    def exit(self, display: tw.Write[Display]) -> None:
        display.screen = Screen.NONE


@tw.state
class Main:
    """Sets the pace, keeps the score, and raises `died`."""

    first_speed: float = 460.0
    top_speed: float = 900.0
    speed_up: float = 8.0

    def update(
        self, report: Report, run: tw.Write[Run], cues: tw.Write[Cues], tick: tw.Tick
    ) -> None:
        run.pace = min(max(run.pace + self.speed_up * tick.dt, self.first_speed), self.top_speed)
        run.score = int(report.travelled / PIXELS_A_POINT) + report.collected * COIN_POINTS
        if report.has_crashed:
            cues.died = True


@tw.state
class Pause:
    """Takes the run's time away, and gives back what it took."""

    class Taken(tw.Memory):
        time_scale: float

    def enter(self, taken: Taken, display: tw.Write[Display], run: tw.Write[Run]) -> None:
        display.screen = Screen.PAUSE
        taken.time_scale, run.time_scale = run.time_scale, 0.0

    def exit(self, taken: Taken, display: tw.Write[Display], run: tw.Write[Run]) -> None:
        display.screen = Screen.NONE
        run.time_scale = taken.time_scale


@tw.state
class GameOver:
    """Shows the score, and raises `retry` at a press of the button."""

    def enter(self, display: tw.Write[Display], run: tw.Write[Run]) -> None:
        display.screen = Screen.GAME_OVER
        run.pace, run.is_record = 0.0, run.score > run.best
        run.best = max(run.best, run.score)

    def update(self, player: Player, cues: tw.Write[Cues]) -> None:
        if player.button:
            cues.retry = True

    def exit(self, display: tw.Write[Display]) -> None:
        display.screen = Screen.NONE
