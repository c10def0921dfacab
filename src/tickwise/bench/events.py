"""What an event costs, from being emitted to feeding an intent: by size, and beside a guard."""

from collections.abc import Iterator
from functools import partial

import tickwise as tw
from tickwise.bench.frame import Contender, Table, Trial, expect, race
from tickwise.bench.guard.workload import HISTORY, Engine, on_tickwise

_TICKS = 20
# As long as the guard's own run. Mail stays in history, so the first ticks take fresh memory.
_TICKS_BESIDE_GUARD = 200
_ASSET = """
tickwise: 1
name: Pelter
intents:
  damage: {type: int, default: 0, reduce: sum}
context: {taken: 0}
events:
  - {event: Pebble, intent: damage, field: weight}
layers:
  main:
    states:
      Throwing: {logic: throw, on_update: taken += damage}
"""


class Pebble(tw.Event):
    weight: int = 1


class Aim(tw.Intent):
    target: tw.ActorId


@tw.state
def throw(aim: Aim, outbox: tw.Outbox) -> None:
    outbox.send(aim.target, Pebble(weight=2))


def run(quick: bool) -> Iterator[Table]:
    engines: tuple[Engine, ...] = ("python", "native")
    for engine in engines:
        sizes = (1_000, 10_000) if quick else (1_000, 10_000, 100_000)
        yield race(
            f"Each actor sends one event a tick to a far-off other, {engine}: time per event",
            [Contender(f"{size:,} actors", partial(_pelt, engine, size)) for size in sizes],
            1 if quick else 3,
        )
    for count in (1_000,) if quick else (10_000, 100_000):
        yield beside_the_guard(count, 1 if quick else 3)


def beside_the_guard(count: int, rounds: int) -> Table:
    ticks = _TICKS_BESIDE_GUARD
    return race(
        f"{count:,} actors for {ticks} ticks, native: time per actor and tick",
        [
            Contender("a guard", partial(on_tickwise, "native", 1, count, ticks)),
            Contender("sends and receives an event", partial(_pelt, "native", count, ticks)),
        ],
        rounds,
    )


def _pelt(engine: Engine, count: int, ticks: int = _TICKS) -> Trial:
    world = tw.World(history=HISTORY, engine=engine)
    crowd = world.add(tw.loads(_ASSET, logic=[throw]))
    crowd.spawn_many(count)
    # A prime stride scatters the targets, and reaches each of them once.
    crowd.intents.target = crowd.ids * 7919 % count + 1

    def verify() -> None:
        expect(set(crowd.context.taken.tolist()), {2 * (ticks - 1)}, "the damage taken")

    return Trial(lambda _: world.tick(), ticks, count, verify=verify)
