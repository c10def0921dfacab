import json
import random

import pytest
from hypothesis import Phase, given, settings
from hypothesis import strategies as st

import tickwise as tw
from tests.oracle import logic
from tests.oracle.graphs import Graphs
from tests.oracle.interpreter import Oracle

SEED = 7
KINDS = st.lists(st.sampled_from(["machine", "tree"]), min_size=1, max_size=3)


class Watched:
    """A world whose listeners write each actor's trace in the oracle's words."""

    def __init__(self, graph, engine, count, bystanders):
        self.world = tw.World(engine=engine, seed=SEED, history=2)
        actors = self.world.add(graph, [logic.record], outbox=200)
        self.actors = list(actors.spawn_many(count))
        for actor in actors.spawn_many(bystanders):
            actor.suspend()
        self.traces = {}
        actors.on_enter()(lambda actor, path: self.note(actor, "enter", path))
        actors.on_exit()(lambda actor, path: self.note(actor, "exit", path))
        actors.on_transition(lambda actor, c: self.note(actor, "switch", c.source, c.target))
        actors.on_event()(lambda actor, e: self.note(actor, "Mark", e.tag, e.phase, e.value))
        actors.on_fault(lambda actor, fault: self.note(actor, "fault", type(fault.error).__name__))

    def note(self, actor, *entry):
        self.traces[actor].append(entry)

    def tick(self, dt, inputs):
        self.traces = {actor: [] for actor in self.actors}
        for actor, values in zip(self.actors, inputs, strict=True):
            actor.recover()
            for name, value in values.items():
                actor.signal(name) if value is True else setattr(actor.intents, name, value)
        self.world.tick(dt)


def compare(source, kinds, engines, size=6, count=2, ticks=25, bystanders=0):
    graphs = Graphs(source, size)
    graph = tw.loads(json.dumps(graphs.asset(kinds), indent=1), logic=logic)
    watched = [Watched(graph, engine, count, bystanders) for engine in engines]
    oracles = [Oracle(graph, SEED, actor.id) for actor in watched[0].actors]
    for _ in range(ticks):
        dt, inputs = graphs.tick()[0], [graphs.tick()[1] for _ in oracles]
        flicks = round(dt * 705_600_000)
        traces = [each.tick(flicks, given) for each, given in zip(oracles, inputs, strict=True)]
        for each in watched:
            each.tick(dt, inputs)
            assert list(each.traces.values()) == traces
            for actor, oracle in zip(each.actors, oracles, strict=True):
                assert_same_state(actor, oracle)
        assert len({each.world.checksum() for each in watched}) == 1


def assert_same_state(actor, oracle):
    for number, table in enumerate(oracle.tables.layers):
        assert actor.state(table.name) == oracle.state(number)
        assert actor.seconds(table.name) == oracle.seconds(number)
        assert actor.status(table.name) == oracle.layers[number].status
    for name in dir(actor.context):
        value = getattr(actor.context, name)
        assert (list(value) if isinstance(value, tuple) else value) == oracle.values[name], name


# A graph grows from a seed, and a smaller seed is no smaller graph, so shrinking is off.
@settings(max_examples=150, phases=[Phase.generate])
@given(st.randoms(use_true_random=True), KINDS)
def test_python_engine(source, kinds):
    compare(source, kinds, ["python"])


@settings(max_examples=60, phases=[Phase.generate])
@given(st.randoms(use_true_random=True), KINDS)
def test_python_engine_with_enough_actors_to_sift(source, kinds):
    compare(source, ["machine", *kinds[1:]], ["python"], size=4, bystanders=500)


@pytest.mark.parametrize(
    "kinds", [["machine", "machine"], ["tree", "machine"], ["tree"]], ids="+".join
)
@settings(max_examples=1, phases=[Phase.generate])
@given(source=st.randoms(use_true_random=True))
def test_both_engines(source, kinds):
    compare(source, kinds, ["python", "native"], count=20, ticks=40)


def test_a_machine_too_varied_to_unroll_natively():
    compare(random.Random(1), ["machine"], ["python", "native"], size=50, count=20, ticks=40)
