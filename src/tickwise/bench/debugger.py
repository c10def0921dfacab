"""What the debugger adds to a tick of 1,000 guards, and whether its memory stays flat."""

import gc
import json
import sys
import threading
import time
import tracemalloc
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from importlib.util import find_spec
from itertools import count
from typing import Any, NamedTuple

import tickwise as tw
from tickwise.bench.frame import Row, Table, WrongAnswerError
from tickwise.bench.guard import workload
from tickwise.demos.guards import ASSET, guard_logic

_GUARDS = 1000
_HISTORY = 120


class _Setup(NamedTuple):
    name: str
    is_attached: bool = True
    is_watched: bool = False
    is_closed: bool = False
    breakpoints: tuple[str, ...] = ()


_SETUPS = (
    _Setup("never attached", is_attached=False),
    _Setup("attached, then closed", is_closed=True),
    _Setup("attached, no page"),
    _Setup("one actor watched", is_watched=True),
    _Setup("watched, an expression breakpoint", is_watched=True, breakpoints=("x > 1e9",)),
)


def run(quick: bool) -> Iterator[Table]:
    if not all(map(find_spec, ("starlette", "uvicorn", "websockets", "watchfiles"))):
        yield Table("The debugger", [Row("all", note="skipped: tickwise[editor] is not installed")])
        return
    seconds, rounds = (0.25, 1) if quick else (1.5, 7)
    engines: list[workload.Engine] = ["python", "native"] if find_spec("numba") else ["python"]
    for engine in engines[: 1 if quick else 2]:
        title = f"A tick of {_GUARDS:,} guards, {engine} engine"
        yield _race(f"{title}, flat out", _SETUPS, engine, seconds, rounds, rest=0.0)
        paced = (_SETUPS[0], _SETUPS[3])
        yield _race(f"{title}, at 60 Hz", paced, engine, seconds, rounds, rest=1 / 60)
    yield _memory(60 if quick else 2000)


def _race(
    title: str,
    setups: tuple[_Setup, ...],
    engine: workload.Engine,
    seconds: float,
    rounds: int,
    rest: float,
) -> Table:
    """Of means: the debugger's work falls on a few ticks, which a median would hide.

    The quickest round counts, since a shared machine's load moves a mean by more than that work.
    """
    means: dict[str, list[float]] = {setup.name: [] for setup in setups}
    for _ in range(rounds):
        for setup in setups:
            guards = _guards(engine)
            with _set_up(guards.world, setup):
                means[setup.name].append(_mean_tick(guards, seconds, rest))
    found = {name: min(each) for name, each in means.items()}
    baseline = setups[0].name
    rows = [Row(name, mean, ratio=mean / found[baseline]) for name, mean in found.items()]
    return Table(f"{title}: mean CPU time in world.tick(), quickest round", rows, baseline)


def _guards(engine: workload.Engine, size: int = _GUARDS) -> tw.Population:
    world = tw.World(hz=60, history=_HISTORY, engine=engine)
    graph = tw.load(ASSET, guard_logic)
    guards = world.add(graph, operators=[guard_logic.motor])
    guards.spawn_many(size)
    for tick in range(_HISTORY):
        workload.feed(guards, tick)
        world.tick()
    return guards


def _mean_tick(guards: tw.Population, seconds: float, rest: float) -> float:
    world, spent = guards.world, 0.0
    first, end = world.ticks, time.perf_counter() + seconds
    while time.perf_counter() < end:
        workload.feed(guards, world.ticks)
        began, used = time.perf_counter(), time.thread_time()
        world.tick()
        spent += time.thread_time() - used
        if rest:
            time.sleep(max(0.0, began + rest - time.perf_counter()))
    if world.paused:
        raise WrongAnswerError("the debugger paused the world")
    return spent / (world.ticks - first)


@contextmanager
def _set_up(world: tw.World, setup: _Setup) -> Iterator[None]:
    with ExitStack() as stack:
        if setup.is_attached:
            world.debug(port=0)
            assert world.debugger
            debugger = stack.enter_context(world.debugger)
            if setup.is_closed:
                debugger.close()
        if setup.is_watched:
            stack.enter_context(_page(world, setup.breakpoints, lambda look: look["rest"]))
        yield


@contextmanager
def _page(
    world: tw.World, breakpoints: tuple[str, ...], rest: Callable[[Any], float]
) -> Iterator[list[int]]:
    """Asks what the real page asks, and as often. Gives a list that holds the number of looks."""
    from websockets.sync.client import connect

    debugger, name = world.debugger, next(iter(world.populations))
    assert debugger
    base = debugger.url.partition("?")[0]
    must_stop, looks, numbers = threading.Event(), [0], count()

    def follow() -> None:
        origin: Any = base.rsplit("/", 2)[0]
        with connect(f"ws{base.removeprefix('http')}debugger", origin=origin, proxy=None) as socket:

            def ask(method: str, **params: object) -> Any:
                socket.send(json.dumps({"id": next(numbers), "method": method, "params": params}))
                # A tick may have left history before it is asked for.
                return json.loads(socket.recv()).get("result")

            for text in breakpoints:
                ask("add_breakpoint", population=name, kind="expression", subject=text, actor=1)
            seen: set[int] = set()
            while not must_stop.is_set():
                look = ask("look", population=name, actor=1)
                arrivals = {layer["spans"][-1][0] for layer in look["timeline"]["layers"]}
                for tick in arrivals - seen - {look["timeline"]["first"]}:
                    ask("moment", population=name, actor=1, tick=tick)
                seen, looks[0] = arrivals, looks[0] + 1
                must_stop.wait(rest(look))

    thread = threading.Thread(target=follow, daemon=True)
    thread.start()
    _serve_while(world, lambda: thread.is_alive() and not looks[0])
    try:
        yield looks
        if not thread.is_alive():
            raise WrongAnswerError("the page lost its connection")
    finally:
        must_stop.set()
        _serve_while(world, thread.is_alive)


def _serve_while(world: tw.World, is_waiting: Callable[[], bool]) -> None:
    while world.debugger and is_waiting():
        world.debugger.serve()
        time.sleep(0.001)


def held_bytes() -> int:
    """Without garbage, and without the bounded cache in which CPython keeps attributes' names."""
    gc.collect()
    (getattr(sys, "_clear_internal_caches", None) or sys._clear_type_cache)()
    return tracemalloc.get_traced_memory()[0]


def _memory(looks: int) -> Table:
    """The page looks without a pause, so that a long session passes quickly."""
    guards = _guards("python", 10)
    world, rows = guards.world, []
    tracemalloc.start()
    try:
        with _set_up(world, _Setup("")), _page(world, ("x > 1e9",), lambda _: 0.0) as done:
            # What history held before tracing began must have gone round.
            for _ in range(2 * _HISTORY):
                world.tick()
            for target in (looks // 4, looks // 2, 3 * looks // 4, looks):
                while done[0] < target:
                    workload.feed(guards, world.ticks)
                    world.tick()
                    time.sleep(0.0005)
                name = f"after {done[0]:,} looks and {world.ticks:,} ticks"
                rows.append((name, held_bytes() / 1024))
    finally:
        tracemalloc.stop()
    listed = [Row(name, size, "KiB", ratio=size / rows[0][1]) for name, size in rows]
    return Table("Memory taken since a page attached", listed, rows[0][0])
