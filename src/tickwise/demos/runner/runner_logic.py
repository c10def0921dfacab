"""How the runner moves, what it hits and what it picks up."""

import tickwise as tw
from tickwise.demos.runner.course import COINS, STRETCH, coin_at, extent, kind_at, middle_of

GRAVITY = 2700.0
HALF_WIDTH = 12.0
TALL, LOW = 84.0, 42.0
_GRAB = 34.0


class Pace(tw.Intent):
    speed: float


class Body(tw.Context):
    course: int = 0
    distance: float = 0.0
    height: float = 0.0
    rise: float = 0.0


class Luck(tw.Context):
    crashed: bool = False
    coins: int = 0
    # A bit for each coin, with room for the last four stretches.
    taken: int = 0
    since_coin: float = 9.0


class Stride(tw.Operation):
    lift: float = 0.0
    low: bool = False


class Dive(tw.Operation):
    now: bool = False


class Reset(tw.Operation):
    """Back to the start, on this course."""

    course: int = 0


class NewRun(tw.Event):
    pass


def coin_bit(stretch: int, coin: int) -> int:
    return 1 << (stretch % 4 * COINS + coin)


@tw.state
class LineUp:
    def enter(self, reset: Reset, random: tw.Random) -> None:
        reset.course = random.randint(1, 1_000_000)


@tw.state
class Leap:
    lift: float

    def enter(self, stride: Stride) -> None:
        stride.lift = self.lift


@tw.operator
def physics(
    reset: Reset,
    stride: Stride,
    dive: Dive,
    pace: Pace,
    luck: Luck,
    body: tw.Write[Body],
    tick: tw.Tick,
) -> None:
    if reset.course:
        body.course, body.distance, body.height, body.rise = reset.course, 0.0, 0.0, 0.0
        return
    if not luck.crashed:
        body.distance += pace.speed * tick.dt
    elif body.height > 0:
        body.distance -= 150 * tick.dt
    if stride.lift:
        body.rise = stride.lift
    body.rise -= GRAVITY * (3 if dive.now else 1) * tick.dt
    body.height += body.rise * tick.dt
    if body.height < 0:
        body.height, body.rise = 0.0, 0.0


@tw.operator
def contact(reset: Reset, stride: Stride, body: Body, luck: tw.Write[Luck], tick: tw.Tick) -> None:
    if reset.course:
        luck.crashed, luck.coins, luck.taken = False, 0, 0
    luck.since_coin += tick.dt
    if luck.crashed:
        return
    stretch, head = int(body.distance // STRETCH), body.height + (LOW if stride.low else TALL)
    half_width, bottom, top = extent(kind_at(body.course, stretch))
    is_level = abs(middle_of(body.course, stretch) - body.distance) < half_width + HALF_WIDTH
    luck.crashed = is_level and body.height < top and head > bottom
    for coin in range(COINS):
        luck.taken &= ~coin_bit(stretch + 2, coin)
        x, height = coin_at(body.course, stretch, coin)
        is_near = abs(x - body.distance) < _GRAB and body.height - _GRAB < height < head + _GRAB
        if is_near and not luck.taken & coin_bit(stretch, coin):
            luck.taken |= coin_bit(stretch, coin)
            luck.coins, luck.since_coin = luck.coins + 1, 0.0
