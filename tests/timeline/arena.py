"""Tanks whose operators spawn, signal, stop and despawn, for the tests of rollback.

Every actor has a `tag` that does not depend on its id, by which two worlds are compared.
"""

import sys

import tickwise as tw
from tickwise.animation import AnimatorBridge, loads_controller
from tickwise.animation import logic as animation


class Body(tw.Context):
    tag: int = 0
    hp: int = 2


class Allies(tw.Context):
    friend: tw.ActorId


class Odometer(tw.Context):
    miles: int = 0


class Orders(tw.Intent):
    fire: int = 0
    target: tw.ActorId


class Fuse(tw.Context):
    bangs: int = 0
    victim: tw.ActorId


class Blast(tw.Event):
    damage: int = 1
    by: tw.ActorId


class Rally(tw.Shared):
    leader: tw.ActorId


class Cover(tw.Lease, slots=1):
    pass


@tw.state
def aim(rally: Rally, allies: tw.Write[Allies], orders: Orders) -> None:
    if orders.fire == 3:
        allies.friend = rally.leader
    if orders.fire == 4:
        raise ValueError("jammed")


class Feud(tw.Context):
    rival: tw.ActorId


@tw.state
async def brood(feud: tw.Write[Feud]) -> None:
    blast = await tw.receive(Blast)
    await tw.wait(0.3)
    feud.rival = blast.by


class Scouting(tw.Context):
    spied: int = 0


@tw.state
class Spy:
    def update(self, bodies: tw.Others[Body], orders: Orders, out: tw.Write[Scouting]) -> None:
        out.spied += len(bodies) + (bodies[orders.target].hp if orders.target in bodies else 0)

    def exit(self, others: tw.Others[Orders], out: tw.Write[Scouting]) -> None:
        out.spied += sum([other.fire for other in others])


class Cinder(tw.Context):
    tag: int = 0
    maker: tw.ActorId
    heat: int = 0


class Wind(tw.Intent):
    speed: int = 0


@tw.state
def smoulder(orders: Orders, body: Body, me: tw.Me, tick: tw.Tick, outbox: tw.Outbox) -> None:
    for number in range(orders.fire % 3):
        tag = -(body.tag * 1000 + tick.number) * 10 - number - 1000
        outbox.spawn("Spark", tag=tag, maker=me.id, speed=orders.fire)


@tw.state
async def glow(cinder: tw.Write[Cinder], wind: Wind, outbox: tw.Outbox) -> None:
    try:
        while cinder.heat < 5:
            cinder.heat += wind.speed
            await tw.next_tick()
    finally:
        outbox.send(cinder.maker, Blast(damage=0, by=cinder.maker))


@tw.operator
def gun(actor: tw.Actor, orders: Orders, body: Body, tick: tw.Tick) -> None:
    if orders.fire:
        tag = body.tag * 100 + tick.number
        shell = actor.world.population("Shell").spawn(
            key="big" if orders.fire == 3 else None,
            owner=f"sprite {tag}",
            tag=tag,
            speed=orders.fire,
            victim=orders.target,
        )
        actor.signal("recoil")
        if orders.fire == 2:
            shell.signal("arm")


@tw.operator
def reap(actor: tw.Actor, body: Body) -> None:
    if body.hp <= 0:
        actor.despawn()


@tw.operator
def burst(actor: tw.Actor, fuse: Fuse) -> None:
    if fuse.bangs:
        for tank in actor.world.population("Tank"):
            if tank.id == fuse.victim:
                tank.send(Blast(by=actor.id))
        actor.despawn()


@tw.operator
class Wheels:
    """Keeps a count of its own, which only `restore` can put right."""

    def __init__(self):
        self.miles = {}

    def update(self, actor: tw.Actor, odometer: tw.Write[Odometer]) -> None:
        odometer.miles = self.miles[actor] = self.miles.get(actor, odometer.miles) + 1

    def restore(self, actor: tw.Actor, odometer: Odometer) -> None:
        self.miles[actor] = odometer.miles


TANK = """
tickwise: 1
name: Tank
intents:
  hit: 0
  damage: {type: int, default: 0, reduce: sum}
  attacker: {type: ActorId}
signals: [recoil]
context:
  kicks: 0
  aimed_at: {type: ActorId}
  hurt_by: {type: ActorId}
  blamed: {type: ActorId}
  last_words: 0
events:
  - {event: Blast, intent: damage, field: damage}
  - {event: Blast, intent: attacker, field: by}
layers:
  gun:
    states:
      Ready: {logic: aim}
  exhaust:
    states:
      Hot: {logic: smoulder}
  hull:
    states:
      Up:
        on_update: [hp -= hit + damage, aimed_at = target, hurt_by = attacker]
        on_exit: last_words += hit + 1
    transitions:
      - {from: Up, to: Up, on: recoil, do: kicks += 1}
  grudge:
    states: {Calm: , Sore: {on_enter: blamed = Blast.by}}
    transitions:
      - {from: [Calm, Sore], to: Sore, on: Blast, when: Blast.by != Rally.leader}
  scouting:
    states: {Spying: {logic: Spy}}
    transitions:
      - {from: Spying, to: Spying, when: alive(target) and target.hp < hp}
  feud:
    states: {Brooding: {logic: brood}}
    transitions:
      - {from: Brooding, to: Brooding, on: completed}
  stance:
    states:
      Steady: {duration: 1s}
      Rocked:
    transitions:
      - {from: Steady, to: Rocked, when: hit > 0, push: true}
      - {from: Rocked, pop: true, after: 0.2}
  mind:
    kind: tree
    states:
      Hide:
        tasks:
          - {logic: hold, config: {lease: Cover}}
          - {logic: wait, config: {seconds: 0.4, spread: 0.2}}
      Wait:
        tasks: [{logic: wait, config: {seconds: 0.2}}]
    transitions:
      - {from: Hide, to: Wait, on: completed}
      - {from: Wait, to: Hide, on: completed}
  drill:
    kind: tree
    states:
      Drill:
        reselect: 200ms
        repeat: true
        states:
          Dodge: {require: damage > 0 or target != 0, duration: 200ms}
          March:
            select: sequence
            retry: 2
            states:
              Step: {duration: 100ms, repeat: 2}
              Turn: {require: kicks % 2 == 0, duration: 100ms}
"""
SHELL = """
tickwise: 1
name: Shell
intents: {speed: 0, markers: {type: int, reduce: all_flags}}
signals: [arm]
context: {x: 0, tag: 0}
events: [{event: AnimationMarker, intent: markers, field: flag}]
layers:
  main:
    states:
      Flying: {on_update: [x += speed, bangs += 1 if passed_marker(marker=0) else 0]}
      Armed: {on_update: [x += speed * 10, bangs += 1 if passed_marker(marker=0) else 0]}
    transitions:
      - {from: Flying, to: Armed, on: arm}
"""
SPARK = """
tickwise: 1
name: Spark
layers:
  main:
    states:
      Alight:
        states:
          Glowing: {logic: glow}
      Out: {despawn: true}
    transitions:
      - {from: Glowing, to: Out, on: completed}
"""
CLOCK = """
tickwise: 1
name: Clock
layers:
  main:
    states: {Tick: , Tock: }
    transitions:
      - {from: Tick, to: Tock, after: 400ms}
      - {from: Tock, to: Tick}
"""
CONTROLLER = loads_controller("""
tickwise: 1
animator: Shell
clips:
  fuse: {length: 1s, markers: {bang: 250ms}}
layers:
  body:
    states: {Fuse: {clip: fuse}}
""")
HERE = sys.modules[__name__]
GRAPHS = [tw.loads(TANK, HERE), tw.loads(SHELL, [animation, Fuse]), tw.loads(CLOCK)]
SPARKS = tw.loads(SPARK, HERE)


def bridge():
    return AnimatorBridge(CONTROLLER, markers={0: "bang"})


def arena(**settings):
    """A listener on the clock, which no input affects, drops a shell now and then."""
    world = tw.World(**{"hz": 10, "history": 8} | settings)
    world.add(SPARKS)
    tanks = world.add(GRAPHS[0], [gun, reap, Wheels], inbox=64)
    shells = world.add(GRAPHS[1], [bridge(), burst])
    clocks = world.add(GRAPHS[2])
    tanks.on_fault(lambda tank: None)

    @clocks.on_enter("Tock")
    def air_raid(clock):
        shells.spawn(tag=-world.ticks, owner=f"sprite {-world.ticks}", speed=7).signal("arm")
        world.broadcast(Blast(damage=0))

    return world
