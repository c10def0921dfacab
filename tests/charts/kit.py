import json
import random

import tickwise as tw
from tests.charts import logic
from tests.charts.generated import Charts


def made_up(seed, size=14):
    """A maker of input, an asset and its graph."""
    charts = Charts(random.Random(seed), size)
    asset = charts.asset()
    return charts, asset, tw.loads(json.dumps(asset), logic)


def give(actor, level, signals, events):
    actor.intents.level = level
    for name in signals:
        actor.signal(name)
    for event in events:
        actor.send(logic.Pay(event) if isinstance(event, int) else event)


def text_of(body, head=""):
    """`body` is the keys of a chart called main, indented as the caller likes."""
    lines = [line for line in body.splitlines() if line.strip()]
    margin = min(len(line) - len(line.lstrip()) for line in lines)
    keys = "".join(f"    {line[margin:]}\n" for line in lines)
    return f"tickwise: 1\nname: Test\n{head}\nlayers:\n  main:\n    kind: chart\n{keys}"


def begun(body, head="", logic=None, engine="python", **options):
    """An actor whose chart has entered its first states."""
    world = tw.World(hz=10, engine=engine)
    actor = world.add(tw.loads(text_of(body, head), logic), **options).spawn()
    world.tick(0)
    return actor


def after(actor, *events, dt=0):
    """The names of its leaves, after a tick with these events."""
    for event in events:
        actor.send(event)
    actor.world.tick(dt)
    return [path.rpartition(".")[2] for path in actor.states("main")]
