"""What the states of the graphs in this folder do."""

from level import Kind

import tickwise as tw


class Body(tw.Context, position="pos"):
    pos: tw.Vec2
    hp: int


class Hero(Body):
    facing: tw.Vec2 = tw.Vec2(1, 0)
    score: int
    bag: tw.List[str] = tw.up_to(8)


class Foe(Body):
    kind: Kind
    hero: tw.ActorId


class Loot(Body):
    item: str
    worth: int


class Arrow(Body):
    aim: tw.Vec2


class Hit(tw.Event):
    damage: int = 1


@tw.evaluator
def collect(me: tw.Write[Hero], floor: tw.Others[Loot]) -> None:
    for find in floor.near(me.pos, 20):
        me.score += find.worth
        if find.item:
            me.bag.append(find.item)


@tw.state
def loot(me: Loot, heroes: tw.Others[Hero], outbox: tw.Outbox) -> None:
    if heroes.near(me.pos, 20):
        outbox.despawn()


@tw.state
def arrow(me: tw.Write[Arrow], heroes: tw.Others[Hero], tick: tw.Tick, outbox: tw.Outbox) -> None:
    me.pos += me.aim * 200 * tick.dt
    if outbox.send_all(heroes.near(me.pos, 12), Hit()) or tick.seconds >= 2:
        outbox.despawn()


@tw.action
def swing(me: Hero, foes: tw.Others[Foe], outbox: tw.Outbox, damage: int = 1) -> None:
    outbox.send_all(foes.near(me.pos + me.facing * 25, 35), Hit(damage))


@tw.state
async def attack(me: Foe, heroes: tw.Others[Hero], outbox: tw.Outbox) -> None:
    await tw.wait(0.4)
    if me.kind.name == "archer":
        outbox.spawn("arrow", pos=me.pos, aim=(heroes[me.hero].pos - me.pos).normalized())
    else:
        outbox.send_all(heroes.near(me.pos, me.kind.reach + 10), Hit())
    await tw.wait(0.6)


@tw.state
async def volleys(me: tw.Write[Foe], heroes: tw.Others[Hero], outbox: tw.Outbox) -> None:
    while True:
        async for dt in tw.during(1.0):
            me.pos = me.pos.move_towards(heroes[me.hero].pos, me.kind.speed * dt)
        async for _ in tw.every(0.3, times=3):
            for turn in (-0.3, 0.0, 0.3):
                aim = (heroes[me.hero].pos - me.pos).normalized().rotated(turn)
                outbox.spawn("arrow", pos=me.pos, aim=aim)


@tw.state
async def rage(me: tw.Write[Foe], heroes: tw.Others[Hero], outbox: tw.Outbox) -> None:
    while True:
        await tw.wait(1.0)
        async for shot in tw.every(0.1, times=16):
            outbox.spawn("arrow", pos=me.pos, aim=tw.Vec2(1, 0).rotated(shot * 0.8))
        goal = heroes[me.hero].pos
        await tw.wait(0.5)
        async for dt in tw.during(0.5):
            me.pos = me.pos.move_towards(goal, 400 * dt)
        outbox.send_all(heroes.near(me.pos, 50), Hit(2))
