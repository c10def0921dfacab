"""A game with values, scripts, paused states, a chart and spawning. The files depend on it."""

import sys
from pathlib import Path
from typing import NamedTuple

import tickwise as tw

LOGIC = sys.modules[__name__]
FILES = Path(__file__).with_name("files")
SAVED_AT, LAST_TICK = 14, 36


class Loot(NamedTuple):
    name: str = "nothing"
    worth: int = 0


class Body(tw.Context, position="pos"):
    pos: tw.Vec2


class Beat(tw.Context):
    route: tw.List[tw.Vec2] = tw.up_to(4)


class Pack(tw.Context):
    title: str = "recruit"
    loot: Loot


class Flight(tw.Context):
    target: tw.ActorId


class Pay(tw.Event):
    coins: int = 1
    payer: str = "nobody"


@tw.state
async def volley(me: Body, bodies: tw.Others[Body], outbox: tw.Outbox, pack: tw.Write[Pack]):
    try:
        for number in range(3):
            outbox.spawn("Bolt", pos=me.pos, target=bodies.nearest(me.pos, 50.0))
            await reload(0.2 + number / 10)
        with tw.move_on_after(0.4):
            paid = await tw.receive(Pay)
            pack.loot = Loot(paid.payer, paid.coins)
    finally:
        pack.title = "veteran"


async def reload(seconds: float):
    await tw.wait(seconds)


@tw.task
def patrol(body: tw.Write[Body], beat: tw.Write[Beat]) -> None:
    body.pos = body.pos.move_towards(beat.route[0], 0.5)
    if body.pos == beat.route[0]:
        beat.route.append(beat.route.pop(0))


@tw.state
def fly(body: tw.Write[Body], flight: Flight, bodies: tw.Others[Body]) -> None:
    if flight.target in bodies:
        body.pos = body.pos.lerp(bodies[flight.target].pos, 0.25)


def empty_world(engine="python", history=8):
    world = tw.World(hz=10, history=history, seed=3, engine=engine)
    for name in ("bolt.yaml", "archer.yaml"):
        text = Path(__file__).with_name(name).read_text("utf-8")
        world.add(tw.loads(text, LOGIC, file=name))
    return world


def new_world():
    world = empty_world()
    archers = world.population("Archer")
    archers.spawn(key="ann", pos=(0, 0), route=[(1, 0), (1, 2)], title="Ánn the ✓")
    archers.spawn(key="bob", pos=(9, 4), route=[(8, 4), (9, 4), (9, 6)])
    archers.spawn_many(2, pos=[(3, 3), (4, 4)], route=[[(0, 0)], [(5, 5)]])
    return world


def play(world, until):
    """Gives the checksum after each tick. The next tick's input is then already in place."""
    archers, checksums = world.population("Archer"), []
    while world.ticks < until:
        world.tick()
        ann, bob = world.actor("ann"), world.actor("bob")
        match world.ticks % 12:
            case 0:
                ann.signal("stun")
                bob.send("knock")
            case 1:
                bob.send("leave")
                ann.send(Pay(coins=world.ticks, payer=f"pedlar {world.ticks}"))
            case 2:
                archers.send("knock.twice", where=archers.context.pos[:, 0] > 2)
                bob.send("unheard.of")
            case 6:
                ann.send("knock")
                world.broadcast(Pay(payer="the king"))
            case 9:
                archers.despawn([3])
                bob.context.route.append(bob.context.route.pop(0))
        checksums.append(world.checksum())
    return checksums
