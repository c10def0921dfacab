"""Wolves hunt sheep on a field whose edges meet."""

import tickwise as tw

SIDE = 100


class Animal(tw.Context):
    pos: tw.Vec2


class Prey(tw.Context, position="pos", wrap=(SIDE, SIDE)):
    pos: tw.Vec2


class Belly(tw.Context):
    energy: float = 10.0


class Tuft(tw.Lease, slots=(SIDE, SIDE), ties="random"):
    """The grass of one cell, which feeds one sheep in a tick."""


class Meal(tw.Lease, slots=tw.ActorId, ties="random"):
    """One sheep, which feeds one wolf."""


@tw.operator
def wander(animal: tw.Write[Animal], random: tw.Random) -> None:
    x, y = animal.pos
    animal.pos = tw.Vec2((x + random.uniform(-1, 1)) % SIDE, (y + random.uniform(-1, 1)) % SIDE)


@tw.state
def graze(
    sheep: Prey, tuft: Tuft, meal: Meal, me: tw.Me, random: tw.Random, outbox: tw.Outbox
) -> None:
    if not meal.is_free(me.id) or (tuft.refused and random.chance(0.1)):
        outbox.despawn()
    elif tuft.held and random.chance(0.06):
        outbox.spawn("Sheep", pos=sheep.pos)
    tuft.release()
    tuft.claim_at(sheep.pos)


@tw.state
def hunt(
    wolf: Animal,
    belly: tw.Write[Belly],
    sheep: tw.Others[Prey],
    meal: Meal,
    random: tw.Random,
    outbox: tw.Outbox,
) -> None:
    belly.energy += 5 if meal.held else -1
    meal.claim(sheep.nearest(wolf.pos, 0.6))
    if random.chance(0.04):
        belly.energy /= 2
        outbox.spawn("Wolf", pos=wolf.pos, energy=belly.energy)
