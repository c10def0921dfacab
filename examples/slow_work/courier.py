"""Path finding in a thread, while the world ticks on. Leaving the state cancels the search."""

import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from pathlib import Path
from threading import Event
from typing import NamedTuple

import courier_logic
from courier_logic import LONGEST, PathFound, Place, Search

import tickwise as tw

# The wall on the right keeps the rows apart.
MAZE = [
    ".#....#.#",
    ".#.##.###",
    "...#....#",
]
MOVES = (-1, 1, -len(MAZE[0]), len(MAZE[0]))
OPEN = {cell for cell, tile in enumerate("".join(MAZE)) if tile == "."}


def find_path(start: int, goal: int, cancelled: Event) -> list[int]:
    """The cells of a shortest way to `goal`, or none."""
    ways: dict[int, list[int]] = {start: []}
    frontier = deque([start])
    while frontier and goal not in ways and not cancelled.is_set():
        cell = frontier.popleft()
        for offset in MOVES:
            if cell + offset in OPEN and cell + offset not in ways:
                ways[cell + offset] = [*ways[cell], cell + offset]
                frontier.append(cell + offset)
    return ways.get(goal, [])


class Job(NamedTuple):
    ticket: int
    future: Future[list[int]]
    cancelled: Event


@tw.operator
class Planner:
    def __init__(
        self, pool: Executor, search: Callable[[int, int, Event], list[int]] = find_path
    ) -> None:
        self.pool, self.search = pool, search
        self.jobs: dict[tw.ActorId, Job] = {}

    def update(self, actor: tw.Actor, search: Search, place: Place, tick: tw.Tick) -> None:
        if tick.replaying:
            # So what is sent below counts as input, which a replay gives again.
            return
        job = self.jobs.get(actor.id)
        if job and job.ticket == search.ticket:
            if job.future.done():
                way = self.jobs.pop(actor.id).future.result()
                actor.send(PathFound(job.ticket, way[:LONGEST]))
            return
        self.cancel(actor)
        if search.ticket:
            cancelled = Event()
            future = self.pool.submit(self.search, place.cell, search.goal, cancelled)
            self.jobs[actor.id] = Job(search.ticket, future, cancelled)

    def cancel(self, actor: tw.Actor) -> None:
        if job := self.jobs.pop(actor.id, None):
            job.cancelled.set()
            job.future.cancel()


def add_couriers(world: tw.World, planner: Planner) -> tw.Population:
    graph = tw.load(Path(__file__).with_name("courier.yaml"), logic=courier_logic)
    couriers = world.add(graph, operators=[planner])
    # No operator runs for an actor that is stopped or despawned, but its exits are heard.
    couriers.on_exit("Plan")(planner.cancel)
    return couriers


def main() -> None:
    with ThreadPoolExecutor() as pool:
        world = tw.World()
        couriers = add_couriers(world, Planner(pool))
        couriers.on_transition(lambda actor, change: print(change, "at", actor.context.cell))
        courier = couriers.spawn(goal=25)
        while courier.context.cell != 25:
            world.tick()
            time.sleep(1 / world.hz)


if __name__ == "__main__":
    main()
