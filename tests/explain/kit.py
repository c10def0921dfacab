import textwrap
from pathlib import Path

import tickwise as tw

GUARD = Path(__file__).parents[2] / "src/tickwise/demos/guards"


def spawn(text, logic=(), operators=(), fields=None, **settings):
    """One actor called bob, at 10 Hz, of a graph written without its first two lines."""
    graph = tw.loads("tickwise: 1\nname: G\n" + textwrap.dedent(text), logic=list(logic))
    world = tw.World(**{"hz": 10, **settings})
    population = world.add(graph, operators, allow_unconsumed=True)
    return population.spawn(key="bob", **(fields or {}))


def tick(actor, *signals, times=1, **intents):
    for name, value in intents.items():
        setattr(actor.intents, name, value)
    for _ in range(times):
        for name in signals:
            actor.signal(name)
        actor.world.tick()
    return actor


def lines(explanation):
    return str(explanation).splitlines()
