"""What creeps and towers do. They meet only through shared data and events."""

import tickwise as tw

NOBODY = tw.ActorId(0)
# The road's corners.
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
    places: tw.Array[tw.Vec2]


class Place(tw.Context):
    pos: tw.Vec2


class Journey(tw.Context):
    road: tw.List[tw.Vec2] = tw.up_to(len(ROAD))


class Aim(tw.Context):
    target: tw.ActorId
    aim: tw.Vec2


@tw.state
def march(
    journey: tw.Write[Journey], place: tw.Write[Place], tick: tw.Tick, speed: float = 90.0
) -> None:
    place.pos = place.pos.move_towards(journey.road[0], speed * tick.dt)
    if place.pos == journey.road[0]:
        journey.road.pop(0)


@tw.state
class Leave:
    bounty: int = 0
    lives: int = 0

    def enter(self, outbox: tw.Outbox) -> None:
        outbox.broadcast(Gone(self.bounty, self.lives))


@tw.state
def seek(place: Place, creeps: Creeps, aim: tw.Write[Aim], reach: float) -> None:
    aim.target = NOBODY
    for creep, pos in zip(creeps.ids, creeps.places, strict=True):
        if place.pos.distance_to(pos) < reach:
            aim.target, aim.aim = creep, pos
            return


@tw.state
class Fire:
    def enter(self, aim: Aim, outbox: tw.Outbox) -> None:
        outbox.send(aim.target, Hit(amount=1))
