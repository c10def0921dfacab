"""On graphs of every shape, a trace must tell what listeners heard, and `why` must answer."""

import json
import random
from collections import defaultdict

import pytest

import tickwise as tw
from tests.oracle import logic
from tests.oracle.graphs import Graphs

pytestmark = pytest.mark.filterwarnings("ignore:.*selected it again")


def play(graphs, kinds, engine, ticks):
    """The last of three actors, and what was heard of it in each tick."""
    graph = tw.loads(json.dumps(graphs.asset(kinds)), logic=logic)
    world = tw.World(engine=engine)
    actors = world.add(graph, [logic.record], outbox=200)
    bob, heard = actors.spawn_many(3)[2], defaultdict(list)

    def note(topic):
        return lambda actor, detail: actor is bob and heard[world.ticks, topic].append(detail)

    actors.on_enter()(note("enter"))
    actors.on_exit()(note("exit"))
    actors.on_pause()(note("pause"))
    actors.on_resume()(note("resume"))
    actors.on_event()(note("event"))
    actors.on_transition(note("switch"))
    actors.on_fault(note("fault"))
    for _ in range(ticks):
        dt, given = graphs.tick()
        if graphs.maybe(0.7):
            bob.recover()
        bob.suspend() if graphs.maybe(0.05) else bob.resume()
        bob.time_scale = graphs.pick(1, 1, 1, 1, 0.5, 0)
        for name, value in given.items():
            bob.signal(name) if value is True else setattr(bob.intents, name, value)
        world.tick(dt)
        heard[world.ticks, "states"] = [bob.state(each.name) for each in graph.tables.layers]
    return bob, heard


def check_trace(trace, heard):
    tick, layers = trace.tick, trace.layers
    json.dumps(trace.as_dict(), allow_nan=False)
    assert f"tick {tick}" in str(trace)
    assert (trace.status == "dropped") == bool(heard[tick, "fault"])
    if trace.status != "ran":
        return
    assert trace.note == ""
    assert [layer.after for layer in layers] == heard[tick, "states"]
    assert [path for layer in layers for path in layer.entered] == heard[tick, "enter"]
    assert [path for layer in layers for path in layer.exited] == heard[tick, "exit"]
    assert [path for layer in layers for path in layer.paused] == heard[tick, "pause"]
    assert [path for layer in layers for path in layer.resumed] == heard[tick, "resume"]
    assert list(trace.emitted) == [repr(event) for event in heard[tick, "event"]]
    switches = [layer.switch for layer in layers if layer.switch and layer.switch.source]
    assert [(s.source, s.target, s.transition) for s in switches] == [
        (change.source, change.target, change.transition) for change in heard[tick, "switch"]
    ]
    for task in (task for layer in layers for task in layer.tasks):
        entries = [t for t in range(1, tick + 1) if task.state in heard[t, "enter"]]
        assert task.started in entries[-2:] if task.exit else task.started == entries[-1]
        assert (task.finished is None) == (task.result == "running")
    for attempt in (attempt for layer in layers for attempt in layer.transitions):
        assert attempt.reason
        assert "fault" not in attempt.reason


def check_answers(actor, tick, heard):
    is_run = actor.trace(tick).status == "ran"
    fired = {change.transition for change in heard[tick, "switch"]}
    assert str(actor.why(tick=tick))
    for table, now in zip(actor.population.graph.tables.layers, heard[tick, "states"], strict=True):
        for row in table.transitions:
            assert actor.why(row.id, tick).happened == (row.id in fired)
            if row.sources and row.sources[0] >= 0 and row.has_target:
                ends = (table.states[index].path for index in (row.sources[0], row.target))
                assert "no transition" not in actor.why(" -> ".join(ends), tick, table.name)
        for state in table.states if is_run else ():
            answer = actor.why(state.path, tick, table.name)
            assert answer.happened == f"{now}.".startswith(f"{state.path}.")
            if answer.happened and table.kind == "tree":
                assert "recent history" not in answer


def check(seed, engine="python"):
    features = [*(() if seed % 2 else ("events", "leases")), *["stack"] * (seed % 3 == 1)]
    features += ["composites"] * (seed >= 30) + ["scripts"] * (seed % 5 == 4)
    graphs = Graphs(random.Random(seed), features=features)
    actor, heard = play(graphs, graphs.pick(["tree"], ["machine", "tree"]), engine, ticks=20)
    for tick in range(1, 21):
        check_trace(actor.trace(tick), heard)
    check_answers(actor, graphs.random.randint(1, 20), heard)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(42))
def test_traces_tell_what_happened(seed):
    check(seed)


def test_and_what_happened_natively():
    check(3, "native")
