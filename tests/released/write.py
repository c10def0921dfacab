"""Writes `files/` with release 0.1.0, from the top of the repository:

    PYTHONPATH=<a checkout of 0.1.0>/src python -m tests.released.write [GAME ...]

The files stand for what users of that release have on disk, so no later code may write them.
To cover something more, add a game to `worlds/` and name only that one.
"""

import gzip
import json
import sys

import tickwise as tw
from tests.released import kit


def write_game(name):
    game, base = kit.GAMES[name], kit.FILES / name
    world = kit.started(game, kit.SAVED_AT)
    world.save(base.with_suffix(".json"))
    world.save(base.with_suffix(".sav"))
    loaded = kit.empty_world(game)
    loaded.restore(base.with_suffix(".sav"))
    expected = {"loaded": kit.go_on(game, loaded)}

    world = kit.started(game, 2)
    with world.record(base.with_suffix(".rec")):
        travel(game, world, base.with_suffix(".sav"))
    recording = kit.recording(name)
    expected["takes"] = [[take[0], take[-1]] for take in recording.takes]
    if name in ("birds", "heroes"):
        # The release could not play a flock, nor an animator across a rewind, though it recorded
        # both. So the recorded world is the witness.
        expected["coasting"] = kit.coast(world)
    else:
        expected["coasting"] = kit.coast(recording.seek())
        assert recording.verify() == kit.RECORDED_TICKS
    store(name, expected)


def travel(game, world, save):
    """All that a game may do to its world while it is recorded."""
    population = world.population(next(iter(world.populations)))
    kit.run(game, world, 12)
    world.rewind(tick=9)
    kit.run(game, world, 8)
    world.resimulate(after=13, correct=lambda tick: tick == 15 and game.correct(world))
    kit.run(game, world, 3)
    population[0].rewind(tick=18)
    kit.run(game, world, 3)
    world.restore(save)
    kit.run(game, world, 3)
    graph = population.graph
    edited = graph.text.replace("\nlayers:\n", "\nlayers:\n  added: {states: {New: }}\n")
    assert population.reload(tw.loads(edited, kit.logic_of(game), file=graph.file))
    kit.run(game, world, 5)
    world.tick(0.03)


def write_assets():
    expected = {"hero_animator.yaml": kit.performance(kit.ASSETS / "hero_animator.yaml")}
    expected |= {name: kit.outline(kit.ASSETS / name) for name in ("town.yaml", "flow.yaml")}
    store("assets", expected)


def store(name, expected):
    text = json.dumps(expected, separators=(",", ":"))
    (kit.FILES / f"{name}.expected.gz").write_bytes(gzip.compress(text.encode(), mtime=0))


if __name__ == "__main__":
    # A saved fault has a traceback, whose frames would name this machine's folders.
    sys.tracebacklimit = 0
    for name in sys.argv[1:] or [*kit.GAMES, "assets"]:
        write_assets() if name == "assets" else write_game(name)
