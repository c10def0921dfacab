"""A game as users write one, which `.ci/wheel` runs and `.ci/types` checks."""

# pyright: reportUnnecessaryTypeIgnoreComment=error

from enum import IntEnum
from typing import NamedTuple, assert_type

import numpy as np
from numpy.typing import NDArray

import tickwise as tw

ASSET = """
tickwise: 1
events: [{event: Damage, intent: pain, adapter: pain_of}]
intents: {pain: {type: int, default: 0, reduce: worst}}
layers:
  main:
    kind: tree
    states:
      Rest: {require: tired(below=2), tasks: [Sit]}
      Roam: {logic: Wander}
"""


class Mood(IntEnum):
    CALM = 0
    CROSS = 1


class Body(tw.Context, save=True):
    x: float = 0.0
    energy: np.int16 = np.int16(5)
    mood: Mood = Mood.CALM
    friend: tw.ActorId = tw.ActorId(0)
    trail: tw.Array[float] = tw.array([0.0] * 3)


class Slot(NamedTuple):
    item: str
    at: tw.Vec2 = tw.Vec2()


class Pack(tw.Context):
    pos: tw.Vec2
    name: str = "guard"
    route: tw.List[tw.Vec2] = tw.up_to(16)
    slots: tw.List[Slot] = tw.up_to(4, [Slot("map")])


class Level(tw.Shared):
    tiles: tw.Array[tw.Array[int]] = tw.array([[0, 1], [1, 0]])


class Spotted(tw.Event):
    at: tw.Vec2


@tw.state
def patrol(pack: tw.Write[Pack], level: Level, outbox: tw.Outbox) -> None:
    assert_type(pack.pos, tw.Vec2)
    assert_type(2 * (pack.pos + (1, 2)).normalized() / 3, tw.Vec2)  # noqa: RUF005
    assert_type(pack.pos.cross(pack.route[0]) + pack.pos.x, float)
    assert_type(pack.slots.pop().at, tw.Vec2)
    assert_type(level.tiles[0][1], int)
    x, y = pack.pos
    pack.pos = (y, x)
    pack.route = [pack.pos]
    if pack.route and pack.pos in pack.route:
        pack.route.append(pack.route.pop(0))
    outbox.emit(Spotted(at=(1.0, 2.0)))
    pack.route.append("north")  # type: ignore[arg-type]
    pack.pos = 3.0  # type: ignore[assignment]


class Drawn(tw.Context):
    pixel: float = 0.0


class Move(tw.Operation):
    speed: float = 0.0


class Park(tw.Shared):
    width: float = 50.0


class Bench(tw.Lease, slots=2):
    pass


class Damage(tw.Event):
    amount: int = 0


@tw.condition
def tired(body: Body, below: int = 1) -> bool:
    return bool(body.energy < below)


@tw.state(aliases=["Stroll"])
class Wander:
    speed: float = 1.0

    class Leg(tw.Memory):
        sign: float = 1.0

    def enter(self, leg: Leg, random: tw.Random) -> None:
        leg.sign = 1.0 if random.chance(0.5) else -1.0

    def update(self, leg: Leg, move: Move) -> None:
        move.speed = self.speed * leg.sign

    def exit(self, why: tw.Exit, me: tw.Me, outbox: tw.Outbox) -> None:
        if why == tw.Exit.INTERRUPTED:
            outbox.send(me.id, Damage(amount=1))


@tw.task
class Sit:
    def enter(self, bench: Bench) -> None:
        bench.claim()

    def update(self, bench: Bench) -> tw.Result | None:
        return tw.FAILED if bench.refused else None


@tw.adapter
def pain_of(event: Damage) -> int:
    return event.amount


@tw.reducer
def worst(so_far: int, given: int) -> int:
    return max(so_far, given)


@tw.operator
def motor(move: Move, park: Park, body: tw.Write[Body], tick: tw.Tick) -> None:
    assert_type(body, Body)
    body.x = min(body.x + move.speed * tick.dt, park.width)
    body.trail[0] = body.x


@tw.operator(batch=True)
def project(body: Body, drawn: tw.Write[Drawn]) -> None:
    np.asarray(drawn.pixel)[:] = np.asarray(body.x).clip(0.0) * 10.0


@tw.operator
class Label:
    prefix: str = "x"

    def update(self, actor: tw.Actor, body: Body) -> None:
        actor.owner.append(f"{self.prefix} {body.x}")


def play() -> None:
    graph = tw.loads(ASSET, logic=[tired, Wander, Sit, Damage, pain_of, worst, Body])
    world = tw.World(hz=60, history=10)
    walkers = world.add(graph, operators=[motor, project, Label(prefix="at")])
    bob = walkers.spawn(key="bob", owner=[], x=1.0)

    @walkers.on_enter("Roam")
    def entered(actor: tw.Actor) -> None:
        actor.send(Damage(3))

    @walkers.on_transition
    def switched(actor: tw.Actor, change: tw.Change) -> None:
        assert_type(change.target, str | None)

    walkers.remove_listener(switched)
    world.shared(Park).width = 20.0
    walkers.intents.pain[:] = 0
    assert_type(world.advance(0.1), int)
    assert_type(bob.state(), str | None)
    assert_type(bob.why("Roam"), tw.Explanation)
    assert_type(bob.lease(Bench).held, bool)
    assert_type(walkers[0], tw.Actor)
    assert_type(walkers.is_in("Roam"), NDArray[np.bool_])
    assert_type([actor.id for actor in walkers], list[tw.ActorId])
    with world.preview(tick=1):
        assert_type(bob.fault, tw.Fault | None)
    walkers.remove_listener(entered)


async def brace(move: Move, seconds: float) -> int:
    move.speed = 0.0
    await tw.wait(seconds)
    return (await tw.receive(Damage)).amount


@tw.task
async def ambush(body: Body, move: Move, tries: int = 3) -> tw.Result | None:
    seen: tw.List[int] = tw.up_to(8)
    for n in range(tries):
        with tw.move_on_after(2.0) as limit:
            await tw.until(lambda: body.x > 1)
            seen.append(assert_type(await brace(move, 0.1 * n), int))
            return tw.SUCCEEDED
        assert_type(limit.expired, bool)
        async for dt in tw.during(0.5):
            move.speed = assert_type(dt, float)
        async for step in tw.every(0.1, times=2):
            seen.append(assert_type(step, int))
        await tw.next_tick()
    return tw.FAILED if seen else None


def mistakes(world: tw.World, move: Move, body: tw.Write[Body], tick: tw.Tick) -> None:
    """Both checkers fail on a needless `ignore`, so each of these is known to be caught."""
    move.sped = 1.0  # type: ignore[attr-defined]
    move.speed = body.z  # type: ignore[attr-defined]
    body.mood = "cross"  # type: ignore[assignment]
    body.trail[0] = "far"  # type: ignore[assignment]
    tick.dt = 0.0  # type: ignore[misc]
    move.speed = Damage(3).amont  # type: ignore[attr-defined]
    Damage(amont=3)  # type: ignore[call-arg]
    Wander(sped=2.0)  # type: ignore[call-arg]
    Label(prefx="at")  # type: ignore[call-arg]
    world.shared(Park).with_ = 1.0  # type: ignore[attr-defined]
    tw.World(engine="numba")  # type: ignore[arg-type]
    tw.state(alias="Stroll")  # type: ignore[call-overload]
    tw.Wrold()  # type: ignore[attr-defined]


if __name__ == "__main__":
    play()
