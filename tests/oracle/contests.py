"""Logic that contends for leases with random ties: on actors, on a grid, and on any slot."""

import tickwise as tw
from tests.oracle.logic import Mark


class Meal(tw.Lease, slots=tw.ActorId, ties="random"):
    pass


class Tuft(tw.Lease, slots=(2, 2), cell=0.5, ties="random"):
    pass


class Lot(tw.Lease, slots=2, ties="random"):
    pass


@tw.state
def hunt(meal: Meal, me: tw.Me, random: tw.Random, outbox: tw.Outbox) -> None:
    prey = max(0, me.id // 4 * 4 + random.randint(0, 2))
    outbox.emit(Mark(-7, int(meal.is_free(prey)), meal.slot))
    if not meal.held:
        meal.claim(prey, int(random.random() < 0.2))


@tw.state
def graze(tuft: Tuft, random: tw.Random, outbox: tw.Outbox) -> None:
    point = tw.Vec2(random.randint(-1, 4) / 4, random.randint(0, 3) / 4)
    outbox.emit(Mark(-8, int(tuft.is_free_at(point)), tuft.slot))
    tuft.claim_at(point, int(random.random() < 0.2))


@tw.state
def draw(lot: Lot, random: tw.Random) -> None:
    lot.claim(random.randint(-1, 1), int(random.random() < 0.2))


def add_contests(asset, rng):
    """A layer for each lease, which gives it up now and then."""
    for logic in ("hunt", "graze", "draw"):
        asset["layers"][logic] = {
            "states": {"Trying": {"logic": logic}, "Resting": {}},
            "transitions": [
                {"from": "Trying", "to": "Resting", "when": f"a == {rng.randint(1, 3)}"},
                {"from": "Trying", "to": "Trying", "after": f"{rng.randint(100, 900)}ms"},
                {"from": "Resting", "to": "Trying"},
            ],
        }
