"""The IR is well typed, and the passes and the emitter keep its meaning."""

import json
import random

import pytest

import tickwise as tw
from tests.oracle import logic
from tests.oracle.comparison import compiled
from tests.oracle.graphs import FEATURES, Graphs
from tests.runtime.kit import populate
from tickwise.api.tools import executor_of
from tickwise.backends.native.step import native_ir, native_step
from tickwise.codegen import ir
from tickwise.data.fields import FLOAT, INT, FieldType


def nodes_of(root):
    found = []
    ir.rewrite(root, dict.fromkeys([*ir.BRANCHES, ir.Local], lambda n: found.append(n) or n))
    return found


def sort_of(value):
    """ "f" or "i" for a scalar, where a bool counts as whole."""
    kind = ir.type_of(value)
    return "if"[kind.is_float] if isinstance(kind, FieldType) and not kind.length else None


@pytest.mark.parametrize("seed", range(8))
def test_what_a_compiler_gets_is_typed_and_has_no_work_left_for_a_pass(seed):
    graphs = Graphs(random.Random(seed), features=FEATURES)
    graph = compiled(json.dumps(graphs.asset(["machine", "tree"])))
    population = tw.World().add(graph, [logic.record], allow_unconsumed=True)
    nodes = nodes_of(native_ir(executor_of(population).layout, {})[1])
    assert not {*map(type, nodes)} & {ir.Switch, ir.Either, ir.Stage, ir.Probe, ir.Mark}
    for node in nodes:
        match node:
            case ir.If(test) | ir.Index(_, test):
                assert sort_of(test) == "i"
            case ir.Binary("in", item, sequence):
                assert (sort_of(item), ir.type_of(sequence).element) in (("i", INT), ("f", FLOAT))
            case ir.Binary(_, left, right):
                assert sort_of(left) and sort_of(right)
            case ir.Assign(target, value) if sort_of(target):
                assert sort_of(value) in ("i", sort_of(target))
            case ir.Local() | ir.Member():
                assert ir.type_of(node) or node.name == "event"


FORMS = [
    "a - (b - c)", "a - b - c", "a // (b * c)", "a // b * c", "-(a % b)", "-a % b", "a * (b + c)",
    "a - -b", "a % (b % c)", "(a if b > c else b) * c", "(a if a > b else b) if b > c else c",
    "a if (b > a if a < c else c > 0) else c", "1 if (a < b) == (b < c) else 0",
    "1 if (not a < b) == (b < c) else 0", "1 if (a > b or b > c) and c > a else 0",
    "1 if not (a > b and c > b) else 0",
]  # fmt: skip


def test_an_expression_keeps_its_grouping():
    names = [f"r{number}" for number in range(len(FORMS))]
    state = {"on_update": [f"{name} = {form}" for name, form in zip(names, FORMS, strict=True)]}
    asset = {
        "tickwise": 1,
        "intents": dict.fromkeys("abc", 1),
        "context": dict.fromkeys(names, 0),
        "layers": {"main": {"states": {"A": state}}},
    }
    world = tw.World()
    population = world.add(tw.loads(json.dumps(asset)))
    cases = [dict(zip("abc", v, strict=True)) for v in ((23, 7, 4), (2, 7, 11), (5, 9, -2))]
    actors = [population.spawn(**case) for case in cases]
    world.tick()
    for actor, case in zip(actors, cases, strict=True):
        assert [getattr(actor.context, n) for n in names] == [eval(f, {**case}) for f in FORMS]


def test_states_that_share_code_keep_the_sign_of_a_zero():
    world, population = populate(
        """
        context: {x: 1.0}
        layers:
          main:
            states: {A: {on_update: x = 0.0}, B: {on_update: x = -0.0}}
            transitions: [{from: A, to: B}]
        """
    )
    actor, seen = population.spawn(), []
    for _ in range(2):
        world.tick()
        seen.append(repr(actor.context.x))
    assert seen == ["0.0", "-0.0"]


def test_a_condition_nested_nearly_to_the_limit_runs_and_is_explained():
    condition = "n > 0"
    for depth in range(28):
        condition = f"({condition}) {('and', 'or')[depth % 2]} n > {depth}"
    for depth in range(30):
        condition = {("all", "any")[depth % 2]: [condition, f"n > {depth}"]}
    layer = {"states": {"A": {}, "B": {}}, "transitions": [{"from": "A", "to": "B"}]}
    layer["transitions"][0]["when"] = condition
    graph = tw.loads(json.dumps({"tickwise": 1, "intents": {"n": 99}, "layers": {"main": layer}}))
    world = tw.World()
    actor = world.add(graph).spawn_many(200)[0]
    world.tick()
    assert actor.why("A -> B").happened


@pytest.mark.parametrize("kind", ["machine", "tree"])
def test_a_layer_with_nothing_to_do_still_gives_valid_source(kind):
    _, population = populate(f"layers: {{main: {{kind: {kind}, states: {{A: }}}}}}")
    step = native_step(executor_of(population).layout, {})
    assert compile(step.source, "<step>", "exec").co_names[-1] == "phase_0"
