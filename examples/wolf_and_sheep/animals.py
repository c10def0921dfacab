"""Wolves hunt sheep on a field whose edges meet."""

import tickwise as tw

SIDE = 100.0
# The number of sheep that the grass can feed.
CAPACITY = 8000


class Animal(tw.Context):
    pos: tw.Vec2


class Prey(tw.Context, position="pos", wrap=(SIDE, SIDE)):
    pos: tw.Vec2


class Belly(tw.Context):
    energy: float = 10.0


class Bite(tw.Event):
    pass


class Meal(tw.Event):
    pass


@tw.operator
def wander(animal: tw.Write[Animal], random: tw.Random) -> None:
    x, y = animal.pos
    animal.pos = tw.Vec2((x + random.uniform(-1, 1)) % SIDE, (y + random.uniform(-1, 1)) % SIDE)


@tw.state
def graze(me: Prey, flock: tw.Others[Prey], random: tw.Random, outbox: tw.Outbox) -> None:
    if random.chance(0.06 * (1 - len(flock) / CAPACITY)):
        outbox.spawn("Sheep", pos=me.pos)


@tw.state
def be_eaten(bites: tw.Inbox[Bite], random: tw.Random, outbox: tw.Outbox) -> None:
    """If several wolves bit it, chance decides which of them eats."""
    if bites:
        outbox.send(bites[random.randint(0, len(bites) - 1)].sender, Meal())
        outbox.despawn()


@tw.state
def hunt(
    me: Animal,
    belly: tw.Write[Belly],
    sheep: tw.Others[Prey],
    meals: tw.Inbox[Meal],
    random: tw.Random,
    outbox: tw.Outbox,
) -> None:
    belly.energy += 6 * len(meals) - 1
    if prey := sheep.nearest(me.pos, 0.6):
        outbox.send(prey, Bite())
    if random.chance(0.04):
        belly.energy /= 2
        outbox.spawn("Wolf", pos=me.pos, energy=belly.energy)
