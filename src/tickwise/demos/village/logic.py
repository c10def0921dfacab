"""What villagers and the wolf do. Whatever a task's `enter` takes up, its `exit` puts down."""

import tickwise as tw
from tickwise.demos.village import logic_0_1

# Recordings of release 0.1.0 are played with that module in the place of this one.
__logic_0_1__ = logic_0_1

SIGHT = 330.0
DEN = tw.Vec2(1420, 470)
FAR = 10_000.0


class Body(tw.Context):
    pos: tw.Vec2
    facing: float = 1.0
    pace: float = 0.0


class Mind(tw.Context):
    tiredness: float = 0.0
    restlessness: float = 0.0
    health: int = 2
    # The wolf while it raids, and otherwise 0.
    wolf: tw.ActorId
    wolf_pos: tw.Vec2
    wolf_distance: float = FAR
    threatened: bool = False
    bench: int = -1


class Doing(tw.Context):
    seated: bool = False
    lantern: bool = False
    indoors: bool = False


class Move(tw.Operation):
    to: tw.Vec2
    speed: float = 0.0


class Places(tw.Shared):
    benches: tw.Array[tw.Vec2] = tw.array([tw.Vec2()])
    posts: tw.Array[tw.Vec2] = tw.array([tw.Vec2()])


class Villager(tw.Context):
    """What the wolf sees of a villager."""

    pos: tw.Vec2
    health: int = 2
    indoors: bool = False


class Wolf(tw.Context, position="pos"):
    """What villagers see of the wolf."""

    pos: tw.Vec2
    raiding: bool = False


class Bench(tw.Lease):
    """One slot for each bench in `Places`."""


class Bite(tw.Event, lossy=True):
    pass


class Blow(tw.Event, lossy=True):
    pass


def head_for(body: Body, move: Move, goal: tw.Vec2, speed: float) -> float:
    """Ask to move toward a point, and return how far off it is."""
    move.to, move.speed = goal, speed
    return body.pos.distance_to(goal)


@tw.evaluator
def sense(
    mind: tw.Write[Mind],
    body: Villager,
    bites: tw.Inbox[Bite],
    wolves: tw.Others[Wolf],
    places: Places,
    benches: Bench,
    tick: tw.Tick,
) -> None:
    """Needs grow, bites hurt, and the wolf and the nearest free bench are noticed."""
    mind.tiredness = min(mind.tiredness + tick.dt / 28, 1.0)
    mind.restlessness = min(mind.restlessness + tick.dt / 22, 1.0)
    if bites:
        mind.health = max(mind.health - 1, 0)
    mind.wolf, mind.wolf_distance = tw.ActorId(0), FAR
    if wolf := wolves.nearest(body.pos):
        mind.wolf_pos = wolves[wolf].pos
        if wolves[wolf].raiding:
            mind.wolf, mind.wolf_distance = wolf, body.pos.distance_to(mind.wolf_pos)
    mind.threatened = mind.wolf_distance < SIGHT
    mind.bench, nearest = -1, FAR
    for slot, bench in enumerate(places.benches):
        away = body.pos.distance_to(bench)
        if away < nearest and benches.is_free(slot):
            mind.bench, nearest = slot, away


@tw.task
def go_to(body: Body, move: Move, goal: tw.Vec2, speed: float) -> tw.Result | None:
    return tw.SUCCEEDED if head_for(body, move, goal, speed) < 1 else None


@tw.task
class Stroll:
    """Walks to somewhere near."""

    class Goal(tw.Memory):
        pos: tw.Vec2

    def enter(self, goal: Goal, body: Body, random: tw.Random) -> None:
        x, y = body.pos + tw.Vec2(random.uniform(-150.0, 150.0), random.uniform(-80.0, 110.0))
        goal.pos = tw.Vec2(min(max(x, 130.0), 1130.0), min(max(y, 300.0), 620.0))

    def update(self, goal: Goal, body: Body, move: Move) -> tw.Result | None:
        return tw.SUCCEEDED if head_for(body, move, goal.pos, 48.0) < 1 else None


@tw.task
def walk_to_bench(bench: Bench, places: Places, body: Body, move: Move) -> tw.Result | None:
    if not bench.held:
        return None
    return tw.SUCCEEDED if head_for(body, move, places.benches[bench.slot], 70.0) < 1 else None


@tw.task
class Sit:
    """Sits until rested."""

    def enter(self, doing: tw.Write[Doing]) -> None:
        doing.seated = True

    def update(self, mind: tw.Write[Mind], tick: tw.Tick) -> tw.Result | None:
        mind.tiredness = max(mind.tiredness - tick.dt / 7, 0.0)
        return tw.SUCCEEDED if mind.tiredness == 0 else None

    def exit(self, doing: tw.Write[Doing]) -> None:
        doing.seated = False


@tw.task
class CarryLantern:
    def enter(self, doing: tw.Write[Doing]) -> None:
        doing.lantern = True

    def exit(self, doing: tw.Write[Doing]) -> None:
        doing.lantern = False


@tw.task
class WalkRound:
    """Visits a few of the posts round the green, from the nearest on."""

    posts: int = 4

    class Round(tw.Memory):
        first: int
        visited: int

    def enter(self, walk: Round, body: Body, places: Places) -> None:
        nearest = FAR
        for number, post in enumerate(places.posts):
            away = body.pos.distance_to(post)
            if away < nearest:
                walk.first, nearest = number, away

    def update(
        self, walk: Round, body: Body, places: Places, move: Move, mind: tw.Write[Mind]
    ) -> tw.Result | None:
        post = places.posts[(walk.first + walk.visited) % len(places.posts)]
        if head_for(body, move, post, 75.0) < 8:
            walk.visited += 1
        if walk.visited < self.posts:
            return None
        mind.restlessness = 0.0
        return tw.SUCCEEDED


@tw.task
class Hide:
    def enter(self, doing: tw.Write[Doing]) -> None:
        doing.indoors = True

    def exit(self, doing: tw.Write[Doing]) -> None:
        doing.indoors = False


@tw.task
def charge(body: Body, mind: Mind, move: Move, me: tw.Me) -> tw.Result | None:
    """Runs to a place of its own in a ring round the wolf."""
    x, y = tw.Vec2(1, 0).rotated(me.id * 1.9)
    return (
        tw.SUCCEEDED
        if head_for(body, move, mind.wolf_pos + tw.Vec2(70 * x, 44 * y), 125.0) < 14
        else None
    )


@tw.task
class Strike:
    """Winds up, and lands a blow unless it is interrupted first."""

    seconds: float = 0.6

    def update(
        self, body: Body, mind: Mind, move: Move, outbox: tw.Outbox, tick: tw.Tick
    ) -> tw.Result | None:
        head_for(body, move, mind.wolf_pos, 12.0)
        if tick.seconds < self.seconds:
            return None
        if mind.wolf:
            outbox.send(mind.wolf, Blow())
        return tw.SUCCEEDED


class Prey(tw.Context):
    prey: tw.ActorId


class Wounds(tw.Context):
    wounds: int = 0


@tw.evaluator
def choose_prey(wolf: Wolf, folk: tw.Others[Villager], prey: tw.Write[Prey]) -> None:
    """The nearest villager who is out of doors and on their feet."""
    prey.prey, nearest = tw.ActorId(0), FAR
    for villager in folk:
        away = wolf.pos.distance_to(villager.pos)
        if away < nearest and villager.health > 0 and not villager.indoors:
            prey.prey, nearest = villager.id, away


@tw.state
def raid(blows: tw.Inbox[Blow], wounds: tw.Write[Wounds]) -> None:
    if blows:
        wounds.wounds += 1


@tw.state
def hunt(body: Body, prey: Prey, folk: tw.Others[Villager], move: Move) -> None:
    if prey.prey:
        head_for(body, move, folk[prey.prey].pos, 165.0)


@tw.state
class Snap:
    def enter(self, prey: Prey, outbox: tw.Outbox) -> None:
        outbox.send(prey.prey, Bite())


@tw.state
def retreat(body: Body, move: Move) -> None:
    head_for(body, move, DEN, 240.0)


@tw.operator
def motor(move: Move, body: tw.Write[Body], tick: tw.Tick) -> None:
    way = move.to - body.pos
    body.pace = move.speed if way else 0.0
    if body.pace > 0:
        if abs(way.x) > 1:
            body.facing = 1.0 if way.x > 0 else -1.0
        body.pos = body.pos.move_towards(move.to, move.speed * tick.dt)
