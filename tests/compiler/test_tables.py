import json

import pytest

import tickwise as tw
from tests.compiler.kit import FIELDS, LOGIC, Mode, errors, layer, report, table, tree
from tickwise.catalog import logic_spec
from tickwise.compiler import terms as t
from tickwise.compiler.lookup import find_layer, find_state
from tickwise.compiler.tables import ROOT
from tickwise.compiler.variables import merge_operators

HP, X = t.Read("hp"), t.Read("x")


def condition(keys):
    text = layer(f"states: {{A: }}\ntransitions: [{{from: A, to: A, {keys}}}]")
    return table(text).transitions[0].condition


def as_float(term):
    return t.Builtin("float", (term,))


def test_a_chain_of_comparisons_keeps_its_text():
    found = condition("when: 0 < hp <= x")
    assert found == t.AllOf((t.Binary("<", t.Constant(0), HP), t.Binary("<=", HP, X)))
    assert [part.text for part in found.parts] == ["0 < hp", "hp <= x"]


def test_an_int_that_meets_a_float_is_converted():
    assert condition("when: 'min(hp, x) > 0'").left == t.Builtin("min", (as_float(HP), X))
    assert condition("when: hp ** hp > 0").left == t.Binary("**", as_float(HP), as_float(HP))
    assert condition("when: (hp if hit else x) > 0").left.then == as_float(HP)


def test_when_and_the_enabled_rules_are_one_condition():
    found = condition("when: seen, rules: [{when: hit}, {when: hp > 1, enabled: false}, {}]")
    assert found == t.AllOf((t.Read("seen"), t.AnyOf((t.Read("hit"), t.AllOf(())))))


def test_config_is_complete_and_of_exact_types():
    given = "{aim: {shots: 3}, mode: Fast, sound: $$5, pattern: [1, 2.5], loud: $seen}"
    use = table(layer(f"states: {{A: {{logic: Shoot, config: {given}}}}}")).states[0].logic
    expected = (
        ("aim.spread", 0.5), ("aim.shots", 3), ("mode", Mode.Fast), ("sound", "$5"),
        ("pattern", (1.0, 2.5)), ("loud", t.Bound(t.Read("seen", text="seen"))),
    )  # fmt: skip
    assert repr(use.config) == repr(expected)


def test_an_enum_member_may_stand_for_an_int():
    use = table(layer("states: {A: {logic: heal, config: {amount: Mode.Fast}}}")).states[0].logic
    assert repr(use.config) == "(('amount', 1),)"


def test_a_machine_orders_by_priority_and_wildcards_leave_out_the_target():
    main = table(
        layer("""
        states: {G: {states: {A: , B: }}, C: }
        transitions:
          - {from: G.*, to: B}
          - {from: A, to: C, enabled: false}
          - {from: any, to: C, priority: 2}
          - {from: A, to: A, priority: 0}
        """)
    )
    assert [row.sources for row in main.transitions] == [(1,), (1,), (1, 2), (1,)]
    assert [state.transitions for state in main.states] == [(), (2, 0, 3), (2,), ()]


def test_a_tree_has_a_row_for_each_source():
    moves = "[{from: [A, B, C], to: next, on: hit}, {from: any, to: failed, on: Alarm}]"
    main = table(tree(f"states: {{A: , B: , C: }}\ntransitions: {moves}"))
    assert [(row.sources, row.target, row.ends, row.on) for row in main.transitions] == [
        ((0,), 1, None, ("hit",)),
        ((1,), 2, None, ("hit",)),
        ((ROOT,), ROOT, tw.FAILED, ("event Alarm",)),
    ]
    assert main.root_transitions == (2,)


def test_manifests():
    head = """
        intents: {danger: {default: 0.0, reduce: blend, capacity: 2}}
        context: {hp: 3}
        events:
          - {event: Damage, intent: danger, adapter: threat}
          - {event: Alarm, intent: danger}
    """
    text = layer("states: {A: {logic: walk, on_update: hp -= 1}}", head=head)
    manifests = tw.loads(text, LOGIC).manifests
    feeds = [(it.event, it.field, it.adapter) for it in manifests.intents["danger"].adapters]
    assert feeds == [("Damage", None, "threat"), ("Alarm", "level", None)]
    (move,) = manifests.operations
    assert [(it.name, it.type, it.offset, it.size) for it in move.fields] == [
        ("running", "bool", 0, 1), ("speed", "float", 8, 8), ("aim", "float[2]", 16, 16),
    ]  # fmt: skip
    assert manifests.context.names == ("friend", "hp", "mode", "pos", "small", "x")
    assert (manifests.context["hp"].default, manifests.context["hp"].producers) == (
        3,
        ("layer main",),
    )
    assert json.loads(json.dumps(manifests.as_dict()))["operations"][0]["size"] == 32


def test_blocks_that_only_unused_logic_takes_stay_out():
    class Spare(tw.Context):
        gold: int = 0

    graph = tw.loads(layer("states: {A: }", head=""), [LOGIC, Spare])
    assert [variable.name for variable in graph.tables.variables] == ["gold"]


class Base(tw.Context):
    mass: float = 2.0


class Weight(tw.Context):
    weight: float = 0.0


class Burden(tw.Context):
    burden: float = 0.0


@tw.derived
def burden_of(weight: Weight, out: tw.Write[Burden]) -> None:
    out.burden = weight.weight / 2


@tw.derived
def weight_of(base: Base, out: tw.Write[Weight]) -> None:
    out.weight = base.mass * 10


@tw.derived
def mass_of(burden: Burden, out: tw.Write[Base]) -> None:
    out.mass = burden.burden


BURDENED = layer("states: {A: }\ntransitions: [{from: A, to: A, when: burden > 1}]", head="")


def test_derived_functions_come_in_dependency_order():
    derived = tw.loads(BURDENED, [burden_of, weight_of]).tables.derived
    assert [use.logic.name for use in derived] == ["weight_of", "burden_of"]
    assert tw.loads(layer("states: {A: }"), [burden_of, weight_of]).tables.derived == ()


def test_a_cycle_of_derived_functions_is_an_error_in_the_code():
    (error,) = report(BURDENED, [burden_of, weight_of, mass_of]).errors
    assert (error.code, error.location.file) == ("derived-cycle", __file__)
    assert error.location.line == burden_of.__code__.co_firstlineno


def test_a_layer_cannot_set_a_derived_field():
    text = layer("states: {A: {on_enter: weight = 1}}")
    assert errors(text, weight_of) == [("two-producers", "weight")]


def test_a_class_may_read_a_parameter_but_not_write_it():
    head = "parameters: {mass: {type: float}}"
    mass = tw.loads(layer("states: {A: }", head=head), weight_of).manifests.context["mass"]
    assert (mass.role, mass.required) == ("parameter", True)
    assert [code for code, _ in errors(layer("states: {A: }", head=head), mass_of)] == ["read-only"]


def test_operators_may_share_a_field_only_if_they_share_a_claim():
    def writer(name, *claims):
        @tw.operator(name=name, claims=claims)
        def write(base: tw.Write[Base]) -> None:
            base.mass = 1.0

        return logic_spec(write)

    (mass,) = merge_operators((), [writer("a", "body"), writer("b", "body", "eyes")])
    assert mass.producers == ("operator a", "operator b")
    with pytest.raises(tw.CompileError, match="two producers: operator a and operator b"):
        merge_operators((), [writer("a", "body"), writer("b")])
    clashing = tw.loads(layer("states: {A: }", head="context: {mass: 1}")).tables.variables
    with pytest.raises(tw.CompileError, match="manifest-conflict"):
        merge_operators(clashing, [writer("a")])


def test_finding_layers_and_states():
    text = layer("states: {X: , G: {states: {X: , Chase: }}}", head=FIELDS)
    tables = tw.loads(text + "  arms: {states: {Chase: }}").tables
    assert find_state(tables, "X")[1].path == "X"
    assert find_state(tables, "Chase", "main")[1].path == "G.Chase"
    assert find_state(tables, "arms.Chase")[0] is find_layer(tables, "arms")
    with pytest.raises(tw.TickwiseError, match=r"write main\.G\.Chase or arms\.Chase"):
        find_state(tables, "Chase")
    with pytest.raises(KeyError, match='did you mean "Chase"'):
        find_state(tables, "Chace")
    with pytest.raises(KeyError, match="name one: main, arms"):
        find_layer(tables)


def test_only_logic_that_the_graph_uses_is_checked_for_purity():
    @tw.state
    def cheat(base: Base) -> None:
        base.mass = 0.0

    assert report(layer("states: {A: }"), cheat).ok
    (error,) = report(layer("states: {A: {logic: cheat}}"), cheat).errors
    assert (error.code, error.excerpt.strip()) == ("read-only-write", "base.mass = 0.0")


def test_an_enum_that_no_field_has():
    text = layer("states: {A: {on_enter: n = Mode.Fast}}", head="context: {n: 0}")
    assert table(text, Mode).states[0].on_enter == (t.SetField("n", t.Constant(1)),)
