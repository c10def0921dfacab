"""What must hold for a refusal, and for a world made from what a reader accepted."""

import traceback
from collections.abc import Iterable
from contextlib import suppress

import tickwise as tw

# What a graph's own arithmetic, indexes and rules may raise. Any other fault is the engine's.
_ORDINARY = (ArithmeticError, tw.RuleError)
_ORDINARY_MESSAGES = ("broken", "math domain error")


def check_report(ok: bool, diagnostics: Iterable[tw.Diagnostic]) -> None:
    """There is an error if and only if there is no result, and each can be printed."""
    errors = [str(each).encode() for each in diagnostics if each.severity == "error"]
    assert ok != bool(errors)


def run_graph(graph: tw.Graph, operators: Iterable[object] = ()) -> None:
    world = tw.World(history=4)
    try:
        population = world.add(graph, operators, allow_unconsumed=True)
    except tw.CompileError as error:
        check_report(False, error.diagnostics)
        return
    variables = graph.tables.variables
    required = {each.name: each.type.zero for each in variables if each.required}
    # An enum may have no member 0.
    with suppress(ValueError):
        population.spawn_many(2, **required)
        for signal in (each.name for each in variables if each.role == "signal"):
            population[0].signal(signal)
        for layer in graph.tables.layers:
            for event in (name for row in layer.transitions for name in row.events):
                with suppress(tw.UnknownNameError):
                    population[0].send(event)
    # An expression may index an array by a field.
    assert run_world(world, also_ordinary=IndexError)


def run_world(world: tw.World, also_ordinary: type[Exception] = ArithmeticError) -> bool:
    """It can be looked at, run, rewound and saved. Returns whether the save keeps its checksum.

    It need not if the world came from a save with noise in the cells that no state is using.
    """
    for dt in (None, None, 1.5, None):
        _look_at(world)
        _tick(world, dt, (*_ORDINARY, also_ordinary))
    if world.history:
        for population in world.populations.values():
            for actor in list(population)[:1]:
                str(actor.why()).encode()
        world.rewind(world.ticks - 1)
    world.save("again.json")
    before = world.checksum()
    world.restore("again.json")
    return world.checksum() == before


def _tick(world: tw.World, dt: float | None, ordinary: tuple[type[Exception], ...]) -> None:
    try:
        world.tick(dt)
    except tw.TickError as error:
        str(error).encode()
    for population in world.populations.values():
        for actor in population:
            error = actor.fault and actor.fault.error
            if error and not (isinstance(error, ordinary) or _is_logics_own(error)):
                raise AssertionError(f"an unusual fault: {error!r}") from error


def _is_logics_own(error: BaseException) -> bool:
    """A save may rightly hold an empty shared array, which the town's logic indexes."""
    last = traceback.extract_tb(error.__traceback__)[-1:]
    is_in_town = any(frame.filename.endswith("town.py") for frame in last)
    return str(error) in _ORDINARY_MESSAGES or (isinstance(error, IndexError) and is_in_town)


def _look_at(world: tw.World) -> None:
    world.checksum()
    for population in world.populations.values():
        for actor in population:
            repr(actor), repr(actor.context), repr(actor.intents)
            for layer in population.graph.tables.layers:
                actor.state(layer.name), actor.seconds(layer.name)
                actor.states(layer.name), actor.paused(layer.name), actor.scripts(layer.name)
