"""Archers that spawn arrows, which fly for a while and may split."""

import tickwise as tw


class Orders(tw.Intent):
    fire: int = 0
    flee: bool = False


class Body(tw.Context):
    pos: tw.Vec2
    name: str = "nobody"
    shooter: tw.ActorId = 0
    life: int = 2


class Flight(tw.Intent):
    speed: float = 1.0


class Fell(tw.Event):
    x: float = 0.0


@tw.state
def shoot(orders: Orders, body: Body, me: tw.Me, outbox: tw.Outbox) -> None:
    for number in range(orders.fire):
        outbox.spawn("Arrow", pos=body.pos + tw.Vec2(0, number), shooter=me.id, speed=orders.fire)
    if orders.flee:
        outbox.despawn()


@tw.state
def fly(flight: Flight, body: tw.Write[Body]) -> None:
    body.pos += (flight.speed, 0)
    body.life -= 1


@tw.state
async def brood(body: Body, outbox: tw.Outbox, young: str = "Arrow") -> None:
    try:
        await tw.wait(0.2)
        outbox.spawn(young, name="first", pos=(1, 2))
        await tw.wait(0.2)
        outbox.despawn()
        await tw.wait(10)
    finally:
        outbox.emit(Fell(body.pos.x))
        outbox.spawn("Arrow", name="last")


LOGIC = [shoot, fly, brood]
ARCHER = "{tickwise: 1, name: Archer, layers: {main: {states: {Shoot: {logic: shoot}}}}}"
NEST = "{tickwise: 1, name: Nest, layers: {main: {states: {Brood: {logic: brood}}}}}"
ARROW = """
tickwise: 1
name: Arrow
signals: [hit]
layers:
  main:
    states:
      Fly: {logic: fly}
      Spent: {despawn: true}
    transitions:
      - {from: Fly, to: Spent, when: life <= 0}
      - {from: Fly, to: Spent, on: hit}
"""


def shooting_range(engine="python", spawner=ARCHER, history=20, **limits):
    world = tw.World(hz=10, history=history, engine=engine)
    arrows = world.add(tw.loads(ARROW, LOGIC), **limits)
    return world, world.add(tw.loads(spawner, LOGIC)), arrows
