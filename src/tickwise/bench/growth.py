"""What ten times the size costs, in time and in memory, along each way that a game can grow."""

import gc
import json
import os
import tracemalloc
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest import mock

import tickwise as tw
from tickwise.bench.frame import Row, Table, expect
from tickwise.bench.gauges import cpu_seconds
from tickwise.bench.guard.workload import Engine

_GROUP = 10
_serials = count()


@dataclass(frozen=True)
class Size:
    """`states` and `kinds` of event are for each layer; `events`, for each actor and tick."""

    states: int = 10
    layers: int = 2
    kinds: int = 2
    actors: int = 50
    history: int = 8
    events: int = 1


# What grows, from what size, and whether the graph grows with it.
_WAYS = (
    ("states", "states in each layer", Size(states=100), True),
    ("layers", "layers", Size(layers=2), True),
    ("kinds", "kinds of event", Size(states=30, kinds=3), True),
    ("actors", "actors", Size(actors=2_000), False),
    ("history", "ticks of history", Size(actors=20, history=120), False),
    ("events", "events for each actor and tick", Size(events=3), False),
)


class Pebble(tw.Event):
    weight: int = 1


class Aim(tw.Intent):
    target: tw.ActorId
    pebbles: int = 1


class Post(tw.Lease):
    pass


@tw.state
class Throw:
    def enter(self, post: Post) -> None:
        post.claim()

    def update(self, aim: Aim, outbox: tw.Outbox) -> None:
        for _ in range(aim.pebbles):
            outbox.send(aim.target, Pebble())

    def exit(self, post: Post, aim: Aim, outbox: tw.Outbox) -> None:
        if not post.is_free(post.slot):
            outbox.send(aim.target, Pebble(weight=0))


def run(quick: bool) -> Iterator[Table]:
    engines: tuple[Engine, ...] = ("python",) if quick else ("python", "native")
    with TemporaryDirectory() as folder, mock.patch.dict(os.environ, TICKWISE_CACHE_DIR=folder):
        save = Path(folder) / "world.sav"
        for engine in engines:
            try:
                play(Size(layers=0), engine, save)
            except ImportError as error:
                yield Table("Growth", [Row(engine, note=f"skipped: {error}")])
                continue
            for way, what, usual, is_graph in _WAYS:
                least = getattr(usual, way)
                least = max(1, least // 20) if quick else least
                small, large = (replace(usual, **{way: least * times}) for times in (1, 10))
                rows = _compared((small, large), engine, save, is_graph, 1 if quick else 2)
                title = f"{least * 10:,} {what}, {engine}: the cost, and its ratio to {least:,}"
                yield Table(title, rows)


def play(size: Size, engine: Engine, save: Path) -> dict[str, float]:
    """The whole life of one world, and the processor time that each part of it took."""
    seconds: dict[str, float] = {}

    @contextmanager
    def timing(part: str) -> Iterator[None]:
        began = cpu_seconds()
        yield
        seconds[part] = cpu_seconds() - began

    # A comment of its own keeps the asset out of the compiler's cache.
    text = f"{json.dumps(asset_of(size))} # {next(_serials)}"
    world, room = tw.World(history=size.history, engine=engine), size.events + size.layers + 1
    with timing("load"):
        graph = tw.loads(text, logic=[Throw])
    with timing("add"):
        crowd = world.add(graph, inbox=room, outbox=room)
    with timing("spawn each actor"):
        for key in range(size.actors):
            crowd.spawn(key, pebbles=size.events, target=size.actors - key)
    with timing("tick until history is full"):
        for _ in range(size.history):
            world.tick()
    expect(set(crowd.context.taken.tolist()), {size.events * (size.history - 1)}, "the damage")
    checksum = world.checksum()
    with timing("replay all of history"):
        world.resimulate(0)
    with timing("save"):
        world.save(save)
    with timing("despawn each actor"):
        for actor in crowd:
            actor.despawn()
        world.tick()
    expect(len(crowd), 0, "the number of actors")
    # The parts that follow are short, and must not pay for the garbage of those above.
    gc.collect()
    with timing("rewind"):
        world.rewind(world.oldest_tick)
    expect(len(crowd), size.actors, "the number of actors")
    with timing("restore"):
        world.restore(save)
    with timing("reload"):
        crowd.reload(graph)
    expect(world.checksum(), checksum, "the checksum")
    return seconds


def _compared(
    sizes: tuple[Size, Size], engine: Engine, save: Path, is_graph: bool, rounds: int
) -> list[Row]:
    """The sizes take turns, and each part counts by its quickest round. One may compile."""
    costs: list[dict[str, float]] = [{}, {}]
    for number in range(rounds + (engine == "native")):
        for size, best in zip(sizes, costs, strict=True):
            gc.collect()
            seconds = play(size, engine, save)
            if number == 0 and is_graph and engine == "native":
                best["add with an empty cache"] = seconds["add"]
            best |= {part: min(spent, best.get(part, spent)) for part, spent in seconds.items()}
    small, large = costs
    rows = [Row(part, large[part], ratio=large[part] / small[part]) for part in large]
    least, most = (_peak_bytes(size, engine, save) for size in sizes)
    return [*rows, Row("peak memory", most / 1e6, "MB", ratio=most / least)]


def _peak_bytes(size: Size, engine: Engine, save: Path) -> int:
    gc.collect()
    tracemalloc.start()
    try:
        play(size, engine, save)
        return tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def asset_of(size: Size) -> dict[str, Any]:
    """Machines and trees by turns, and one more layer that throws events and holds a lease."""
    layers = {f"ring{n}": _ring(size, ("machine", "tree")[n % 2]) for n in range(size.layers)}
    throwing = {"Throwing": {"logic": "Throw", "on_update": "taken += damage"}}
    return {
        "tickwise": 1,
        "intents": {"level": 0, "damage": {"type": "int", "default": 0, "reduce": "sum"}},
        "signals": ["hit"],
        "context": {"taken": 0},
        "events": [{"event": "Pebble", "intent": "damage", "field": "weight"}],
        "layers": layers | {"arm": {"states": throwing}},
    }


def _ring(size: Size, kind: str) -> dict[str, Any]:
    """States in groups. Each emits an event, and goes on to the next when that arrives."""
    groups: dict[str, Any] = {}
    transitions = [{"from": "any", "to": "S0", "on": "hit"}]
    for number in range(size.states):
        event, ends = f"bell{number % size.kinds}", (number, (number + 1) % size.states)
        group = groups.setdefault(f"Group{number // _GROUP}", {"states": {}})
        group["states"][f"S{number}"] = {"on_enter": f"emit({event})"}
        transitions.append(
            {"from": f"S{ends[0]}", "to": f"S{ends[1]}", "on": event, "when": f"level <= {number}"}
        )
    return {"kind": kind, "switch": "same_tick", "states": groups, "transitions": transitions}
