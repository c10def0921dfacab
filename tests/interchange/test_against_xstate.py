"""Generated machines, imported and run beside the xstate package, and exported and run again."""

import json
import os

import pytest

import tickwise as tw
from tests.interchange.machines import WAIT, Machines
from tests.interchange.node import needs_node, node
from tickwise.interchange import import_chart, scxml

SEEDS = range(int(os.environ.get("TICKWISE_XSTATE_MACHINES", "20")))
XSTATE = """
import { SimulatedClock, assign, createActor, createMachine, raise } from "xstate";

function live(key, value) {
  if (typeof value === "string" && value.startsWith("{{"))
    return new Function("{ context }", `return ${value.slice(2, -2)}`);
  if (value?.type === "xstate.assign") return assign(value.assignment);
  return value?.type === "xstate.raise" ? raise(value.event) : value;
}
const leaves = (value) =>
  typeof value === "string"
    ? [value]
    : Object.values(value).flatMap((inner, at) =>
        leaves(inner).length ? leaves(inner) : [Object.keys(value)[at]]);

console.warn = () => {};
console.log(JSON.stringify(input.map(([machine, script]) => {
  const clock = new SimulatedClock();
  const actor = createActor(createMachine(JSON.parse(machine, live)), { clock }).start();
  return [null, ...script].map((step) => {
    if (typeof step === "number") clock.increment(step);
    else if (step) actor.send({ type: step });
    const { value, context, status } = actor.getSnapshot();
    return [status === "done" ? "done" : leaves(value).sort(), context.trace];
  });
})));
"""


def run(graph, script, engine="python"):
    """The leaves and the trace after each step, with "done" for the leaves once it has ended."""
    world = tw.World(engine=engine)
    actor = world.add(graph).spawn()
    ends = [[it.name] for it in graph.tables.layers[0].states if it.final and len(it.chain) == 1]
    seen = []
    for step in (None, *script):
        if isinstance(step, str):
            actor.send(step)
        world.tick(WAIT / 1000 if step == WAIT else 0)
        leaves = sorted(path.split(".")[-1] for path in actor.states())
        seen.append(["done" if leaves in ends else leaves, actor.context.trace])
    return seen


def imported(text, file):
    file.write_text(text, encoding="utf-8")
    return tw.loads(import_chart(file).text)


@pytest.fixture(scope="module")
def expected():
    made = map(Machines, SEEDS)
    return node(XSTATE, [(json.dumps(each.machine), each.script) for each in made])


@needs_node
@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS)
def test_a_machine_takes_the_same_steps_as_under_xstate(seed, expected, tmp_path):
    made = Machines(seed)
    graph = imported(json.dumps(made.machine, indent=1), tmp_path / "machine.json")
    assert run(graph, made.script) == expected[seed]


@needs_node
@pytest.mark.native
def test_and_on_the_native_engine(expected, tmp_path):
    small = (seed for seed in SEEDS if len(Machines(seed).states) <= 12)
    seed = max(small, key=lambda seed: len({str(leaves) for leaves, _ in expected[seed]}))
    made = Machines(seed)
    graph = imported(json.dumps(made.machine), tmp_path / "machine.json")
    assert run(graph, made.script, "native") == expected[seed]


@pytest.mark.slow
@pytest.mark.parametrize("seed", SEEDS[::4])
def test_an_export_takes_the_same_steps_when_imported(seed, tmp_path):
    made = Machines(seed)
    graph = imported(json.dumps(made.machine), tmp_path / "machine.json")
    again = imported(scxml(graph), tmp_path / "machine.scxml")
    assert run(again, made.script) == run(graph, made.script)
