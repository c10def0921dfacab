"""What the writer of the fixtures and their tests have in common. Only the API of 0.1.0 is used."""

import gzip
import json
from contextlib import suppress
from pathlib import Path

import tickwise as tw
from tests.released.worlds import battle, birds, flow, heroes, town
from tickwise import animation, asset

FILES = Path(__file__).with_name("files")
ASSETS = Path(__file__).with_name("worlds")
GAMES = {"town": town, "battle": battle, "flow": flow, "heroes": heroes, "birds": birds}
SAVED_AT = 21
FURTHER_TICKS = 16
RECORDED_TICKS = 39


def logic_of(game):
    return getattr(game, "LOGIC", game)


def recording(name, **options):
    game = GAMES[name]
    logic = game.logic_to_play() if hasattr(game, "logic_to_play") else logic_of(game)
    return tw.Recording(FILES / f"{name}.rec", logic, **options)


def empty_world(game, engine="python"):
    world = game.build(lambda name: tw.load(ASSETS / name, logic_of(game)), engine)
    for name in world.populations:
        world.population(name).on_fault(lambda actor: None)
    return world


def started(game, ticks):
    world = empty_world(game)
    game.populate(world)
    game.give_input(world, 1)
    run(game, world, ticks)
    return world


def run(game, world, ticks):
    for _ in range(ticks):
        world.tick()
        game.give_input(world, world.ticks + 1)


def go_on(game, world):
    """The present, and then what happens in each further tick."""
    seen = [{"checksum": world.checksum(), "actors": [_present(each) for each in _actors(world)]}]
    for _ in range(FURTHER_TICKS):
        world.tick()
        actors = [_present(each) | _trace(each) for each in _actors(world)]
        seen.append({"checksum": world.checksum(), "actors": actors})
        game.give_input(world, world.ticks + 1)
    return _plain(seen)


def coast(world):
    """The checksums of further ticks with no input."""
    checksums = [world.checksum()]
    for _ in range(6):
        with suppress(tw.TickError):
            world.tick()
        checksums.append(world.checksum())
    return checksums


def outline(path):
    """The ids of all that an asset holds, and where the editor draws it."""
    document = asset.Document.load(path)
    layers = [
        {
            "layer": [layer.id, layer.name, layer.kind],
            "states": [[each.id, each.path, each.position] for each in layer.states],
            "transitions": [each.id for each in layer.transitions],
        }
        for layer in [*document.layers, *document.subtrees]
    ]
    return _plain([document.id, layers])


def performance(path):
    """The feedback and the poses of a controller that is played on its own."""
    animator = animation.Animator(animation.load_controller(path))
    seen = []
    for step in range(24):
        animator.set("speed", step % 5)
        animator.set("combo", step // 12)
        if step % 12 == 2:
            animator.set("swing")
        feedback = [[f.kind, f.layer, f.state, f.time, f.marker] for f in animator.advance(1 / 30)]
        pose = [
            [layer.name, layer.weight, [[s.clip, s.seconds, s.weight] for s in layer.samples]]
            for layer in animator.pose()
        ]
        seen.append([feedback, pose])
    return _plain(seen)


def read(name):
    return json.loads(gzip.decompress((FILES / f"{name}.expected.gz").read_bytes()))


def _actors(world):
    return [actor for name in world.populations for actor in world.population(name)]


def _present(actor):
    return {
        "actor": [actor.population.name, actor.id, actor.key],
        "standing": [actor.suspended, actor.stopped, actor.time_scale],
        "fault": actor.fault and actor.fault.tick,
    }


def _trace(actor):
    """The facts of a trace, without its wording."""
    trace = actor.trace().as_dict()
    facts = _only(trace, "status", "dt", "intents", "signals")
    facts["received"] = [_only(each, "event", "value") for each in trace["received"]]
    facts["operations"] = [_only(each, "name", "value") for each in trace["operations"]]
    facts["emitted"] = [each.partition("(")[0] for each in trace["emitted"]]
    facts["layers"] = [
        _only(layer, "id", "active", "after", "ended", "entered", "exited")
        | {
            "calls": [_only(each, "state", "role", "result", "changes") for each in layer["calls"]],
            "switch": layer["switch"] and _only(layer["switch"], "source", "target", "transition"),
        }
        for layer in trace["layers"]
    ]
    return facts


def _only(record, *keys):
    return {key: record[key] for key in keys}


def _plain(value):
    return json.loads(json.dumps(value))
