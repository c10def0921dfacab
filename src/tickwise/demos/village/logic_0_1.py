"""The logic of release 0.1.0, which only its recordings use. It must not change."""

import math

import tickwise as tw

SIGHT = 330.0
REACH = 40.0
DEN = (1420.0, 470.0)
FAR = 10_000.0


class Body(tw.Context):
    x: float = 0.0
    y: float = 0.0
    facing: float = 1.0
    pace: float = 0.0


class Mind(tw.Context):
    tiredness: float = 0.0
    restlessness: float = 0.0
    health: int = 2
    wolf_distance: float = FAR
    threatened: bool = False
    bench: int = -1


class Doing(tw.Context):
    seated: bool = False
    lantern: bool = False
    indoors: bool = False


class Pain(tw.Signals):
    bitten: bool


class Move(tw.Operation):
    to_x: float = 0.0
    to_y: float = 0.0
    speed: float = 0.0


class Places(tw.Shared):
    bench_x: tw.Array[float] = tw.array([0.0])
    bench_y: tw.Array[float] = tw.array([0.0])
    post_x: tw.Array[float] = tw.array([0.0])
    post_y: tw.Array[float] = tw.array([0.0])


class Threat(tw.Shared):
    """The wolf while it raids, and otherwise 0."""

    wolf: tw.ActorId
    wolf_x: float
    wolf_y: float


class Bench(tw.Lease):
    """One slot for each bench in `Places`."""


class Bite(tw.Event, lossy=True):
    pass


class Blow(tw.Event, lossy=True):
    pass


def distance(body: Body, x: float, y: float) -> float:
    return math.sqrt((x - body.x) * (x - body.x) + (y - body.y) * (y - body.y))


def head_for(body: Body, move: Move, x: float, y: float, speed: float) -> float:
    """Ask to move toward a point, and return how far off it is."""
    move.to_x, move.to_y, move.speed = x, y, speed
    return distance(body, x, y)


@tw.evaluator
def sense(
    mind: tw.Write[Mind],
    body: Body,
    pain: Pain,
    threat: Threat,
    places: Places,
    benches: Bench,
    tick: tw.Tick,
) -> None:
    """Needs grow, bites hurt, and the wolf and the nearest free bench are noticed."""
    mind.tiredness = min(mind.tiredness + tick.dt / 28, 1.0)
    mind.restlessness = min(mind.restlessness + tick.dt / 22, 1.0)
    if pain.bitten:
        mind.health = max(mind.health - 1, 0)
    mind.wolf_distance = distance(body, threat.wolf_x, threat.wolf_y) if threat.wolf else FAR
    mind.threatened = mind.wolf_distance < SIGHT
    mind.bench, nearest = -1, FAR
    for slot in range(len(places.bench_x)):
        away = distance(body, places.bench_x[slot], places.bench_y[slot])
        if away < nearest and benches.is_free(slot):
            mind.bench, nearest = slot, away


@tw.task
def go_to(body: Body, move: Move, x: float, y: float, speed: float) -> tw.Result | None:
    return tw.SUCCEEDED if head_for(body, move, x, y, speed) < 1 else None


@tw.task
class Stroll:
    """Walks to somewhere near."""

    class Goal(tw.Memory):
        x: float
        y: float

    def enter(self, goal: Goal, body: Body, random: tw.Random) -> None:
        goal.x = min(max(body.x + random.uniform(-150.0, 150.0), 130.0), 1130.0)
        goal.y = min(max(body.y + random.uniform(-80.0, 110.0), 300.0), 620.0)

    def update(self, goal: Goal, body: Body, move: Move) -> tw.Result | None:
        return tw.SUCCEEDED if head_for(body, move, goal.x, goal.y, 48.0) < 1 else None


@tw.task
def walk_to_bench(bench: Bench, places: Places, body: Body, move: Move) -> tw.Result | None:
    if not bench.held:
        return None
    x, y = places.bench_x[bench.slot], places.bench_y[bench.slot]
    return tw.SUCCEEDED if head_for(body, move, x, y, 70.0) < 1 else None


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
        for post in range(len(places.post_x)):
            away = distance(body, places.post_x[post], places.post_y[post])
            if away < nearest:
                walk.first, nearest = post, away

    def update(
        self, walk: Round, body: Body, places: Places, move: Move, mind: tw.Write[Mind]
    ) -> tw.Result | None:
        post = (walk.first + walk.visited) % len(places.post_x)
        if head_for(body, move, places.post_x[post], places.post_y[post], 75.0) < 8:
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
def charge(body: Body, threat: Threat, move: Move, me: tw.Me) -> tw.Result | None:
    """Runs to a place of its own in a ring round the wolf."""
    x = threat.wolf_x + 70 * math.cos(me.id * 1.9)
    y = threat.wolf_y + 44 * math.sin(me.id * 1.9)
    return tw.SUCCEEDED if head_for(body, move, x, y, 125.0) < 14 else None


@tw.task
class Strike:
    """Winds up, and lands a blow unless it is interrupted first."""

    seconds: float = 0.6

    def update(
        self, body: Body, threat: Threat, move: Move, outbox: tw.Outbox, tick: tw.Tick
    ) -> tw.Result | None:
        head_for(body, move, threat.wolf_x, threat.wolf_y, 12.0)
        if tick.seconds < self.seconds:
            return None
        if threat.wolf:
            outbox.send(threat.wolf, Blow())
        return tw.SUCCEEDED


class Prey(tw.Intent):
    prey: tw.ActorId
    prey_x: float
    prey_y: float


class Struck(tw.Signals):
    struck: bool


class Wounds(tw.Context):
    wounds: int = 0


@tw.condition
def prey_is_near(body: Body, prey: Prey) -> bool:
    return distance(body, prey.prey_x, prey.prey_y) < REACH


@tw.state
def raid(struck: Struck, wounds: tw.Write[Wounds]) -> None:
    if struck.struck:
        wounds.wounds += 1


@tw.state
def hunt(body: Body, prey: Prey, move: Move) -> None:
    head_for(body, move, prey.prey_x, prey.prey_y, 165.0)


@tw.state
class Snap:
    def enter(self, prey: Prey, outbox: tw.Outbox) -> None:
        outbox.send(prey.prey, Bite())


@tw.state
def retreat(body: Body, move: Move) -> None:
    head_for(body, move, DEN[0], DEN[1], 240.0)


@tw.operator
def motor(move: Move, body: tw.Write[Body], tick: tw.Tick) -> None:
    away = distance(body, move.to_x, move.to_y)
    body.pace = move.speed if away > 0 else 0.0
    if body.pace > 0:
        if abs(move.to_x - body.x) > 1:
            body.facing = 1.0 if move.to_x > body.x else -1.0
        part = min(move.speed * tick.dt / away, 1.0)
        body.x += (move.to_x - body.x) * part
        body.y += (move.to_y - body.y) * part
