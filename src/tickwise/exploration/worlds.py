"""The world in which a search runs, and the equal ones in which its runs are played again."""

from typing import Literal

from tickwise.api.actor import Actor
from tickwise.api.tools import executor_of
from tickwise.api.world import World
from tickwise.exploration.question import Question
from tickwise.exploration.reads import Reads

_ANY_NUMBER = 1 << 40


def lone_actor(
    question: Question,
    reads: Reads,
    engine: Literal["python", "native"] = "python",
    history: int = 0,
    seed: int = 0,
) -> Actor:
    """Just spawned, in a new world whose other populations are empty."""
    world = World(question.rate.hz, history, engine, seed)
    operators = [each for each in question.operators if each in reads.operators]
    population = world.add(
        question.graph,
        [each.target for each in operators],
        allow_unconsumed=True,
        inbox=question.queues.inbox,
        outbox=question.queues.outbox,
        max_actors=_ANY_NUMBER,
    )
    for graph in question.spawned:
        world.add(graph, allow_unconsumed=True, max_actors=_ANY_NUMBER)
    known = executor_of(population).layout.variables
    given = {name: [value] for name, value in question.fields.items() if name in known}
    return population.spawn_many(1, **given)[0]
