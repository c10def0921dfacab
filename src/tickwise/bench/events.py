"""What an event costs, from being emitted to feeding an intent, as the crowd grows."""

from collections.abc import Iterator
from functools import partial

import tickwise as tw
from tickwise.bench.frame import Contender, Table, Trial, expect, race
from tickwise.bench.guard.workload import Engine

_TICKS = 20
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


def _pelt(engine: Engine, count: int) -> Trial:
    world = tw.World(history=8, engine=engine)
    crowd = world.add(tw.loads(_ASSET, logic=[throw]))
    crowd.spawn_many(count)
    # A prime stride scatters the targets, and reaches each of them once.
    crowd.intents.target = crowd.ids * 7919 % count + 1

    def verify() -> None:
        expect(set(crowd.context.taken.tolist()), {2 * (_TICKS - 1)}, "the damage taken")

    return Trial(lambda _: world.tick(), _TICKS, count, verify=verify)
