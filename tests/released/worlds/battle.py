"""Operators and listeners that spawn, despawn, signal, send and write, in nearly every tick."""

import tickwise as tw


class Health(tw.Context):
    hp: int = 3


class Magazine(tw.Context):
    shots: int = 0


class Enemy(tw.Intent):
    foe: tw.ActorId


class Shot(tw.Operation):
    fired: bool = False


class Hit(tw.Event):
    amount: int = 1


class Bang(tw.Event):
    pass


class Score(tw.Shared):
    bursts: int = 0


@tw.operator
def gun(actor: tw.Actor, shot: Shot, enemy: Enemy, score: Score, magazine: tw.Write[Magazine]):
    """It writes a block, so a recording runs it again."""
    if shot.fired:
        magazine.shots += 1
        actor.world.population("Shell").spawn(target=enemy.foe, lift=score.bursts)
        actor.signal("cheer")


@tw.operator
def reap(actor: tw.Actor, health: Health, tick: tw.Tick) -> None:
    """It writes no block, so a recording skips it unless it is played with `prepare`."""
    if health.hp <= 0:
        tanks = actor.population
        tanks.spawn(key=f"reserve {tick.number}.{actor.id}")
        actor.despawn()
        for tank in tanks:
            if tank.id != actor.id:
                tank.send(Hit(amount=-1))


def build(load, engine):
    world = tw.World(hz=60, seed=3, engine=engine)
    tanks = world.add(load("tank.yaml"), [gun, reap])
    shells = world.add(load("shell.yaml"))

    @shells.on_enter("Burst")
    def burst(shell):
        world.shared(Score).bursts += 1
        for tank in tanks:
            if tank.id == shell.context.target:
                tank.send(Hit(amount=2))
                tank.context.bounty += 1
        shell.despawn()

    @tanks.on_event(Bang)
    def echo(tank):
        if world.ticks % 3 == 0:
            shells.spawn(key=f"flare {world.ticks}.{tank.id}", lift=5)
            world.broadcast(Hit(amount=0))
            tanks[0].signal("cheer")

    @tanks.on_transition
    def meddle(tank):
        if world.ticks % 7 == 0 and tank.id == tanks.ids[-1]:
            tank.signal("cheer")
            tank.restart()
            tank.suspend()
            tank.step()
            tank.resume()
            tank.time_scale = 2.0
            shells.spawn_many(2, lift=[1, 2], target=tank.id)
            shells.spawn(key=f"dud {world.ticks}").despawn()
            world.broadcast(Hit(amount=0))

    return world


def populate(world):
    tanks = world.population("Tank")
    tanks.spawn(key="red", hp=9)
    tanks.spawn_many(2)


def give_input(world, tick):
    tanks = world.population("Tank")
    tanks.intents.fire[:] = (tanks.ids + tick) % 3 != 0
    tanks.intents.foe[:] = tanks.ids[[*range(1, len(tanks)), 0]]
    if tick % 20 == 10:
        tanks.spawn(key=f"recruit {tick}")
    if tick % 20 == 17:
        tanks[len(tanks) - 1].despawn()


def correct(world):
    world.population("Tank").intents.fire[:] = True
    world.population("Tank")[0].send(Hit(amount=1))
