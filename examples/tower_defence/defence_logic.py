"""What creeps and towers do. They meet only through shared data and events."""

import tickwise as tw

NOBODY = tw.ActorId(0)
# The road's corners. Every leg is level or upright.
ROAD = ((0, 100), (650, 100), (650, 240), (150, 240), (150, 380), (800, 380))


class Release(tw.Event):
    hp: int


class Hit(tw.Event):
    amount: int


class Gone(tw.Event):
    bounty: int
    lives: int


class Creeps(tw.Shared):
    """Where the creeps were after the last tick, oldest first."""

    ids: tw.Array[tw.ActorId]
    x: tw.Array[float]
    y: tw.Array[float]


class Place(tw.Context):
    x: float
    y: float


class Journey(tw.Context):
    walked: float
    has_arrived: bool


class Aim(tw.Context):
    target: tw.ActorId
    aim_x: float
    aim_y: float


@tw.state
def march(
    journey: tw.Write[Journey], place: tw.Write[Place], tick: tw.Tick, speed: float = 90.0
) -> None:
    journey.walked += speed * tick.dt
    left = journey.walked
    for leg in range(len(ROAD) - 1):
        (x, y), (to_x, to_y) = ROAD[leg], ROAD[leg + 1]
        length = abs(to_x - x) + abs(to_y - y)
        if left < length:
            place.x, place.y = x + (to_x - x) * left / length, y + (to_y - y) * left / length
            return
        left -= length
    journey.has_arrived = True


@tw.state
class Leave:
    bounty: int = 0
    lives: int = 0

    def enter(self, outbox: tw.Outbox) -> None:
        outbox.broadcast(Gone(self.bounty, self.lives))


@tw.state
def seek(place: Place, creeps: Creeps, aim: tw.Write[Aim], reach: float) -> None:
    aim.target = NOBODY
    for index in range(len(creeps.ids)):
        x, y = creeps.x[index], creeps.y[index]
        if (x - place.x) ** 2 + (y - place.y) ** 2 < reach**2:
            aim.target, aim.aim_x, aim.aim_y = creeps.ids[index], x, y
            return


@tw.state
class Fire:
    def enter(self, aim: Aim, outbox: tw.Outbox) -> None:
        outbox.send(aim.target, Hit(amount=1))
