import pytest

from tests.compiler.kit import FIELDS, layer, report, table, tree, warnings

ABC = "states: {A: , B: , C: }\n"


def racing(first, second, make=layer):
    return make(f"""{ABC}transitions:
  - {{from: A, to: B, {first}}}
  - {{from: A, to: B, {second}}}
  - {{from: B, to: C, on: hit}}""")


def codes(text):
    return [code for code, _ in warnings(text)]


def test_only_the_top_of_an_unreachable_group_is_named_and_nothing_is_pruned():
    text = layer("states: {A: , G: {states: {X: , Y: }}}\ntransitions: [{from: X, to: Y}]")
    assert warnings(text) == [("unreachable-state", "G")]
    assert len(table(text).states) == 4


def test_dead_ends_cycles_and_self_loops_are_fine():
    moves = "[{from: A, to: A, on: hit}, {from: A, to: B}, {from: B, to: A, on: hit}, "
    assert warnings(layer(f"{ABC}transitions: {moves}{{from: B, to: C}}]")) == []


def test_a_tree_never_gets_past_a_child_that_is_always_selected():
    assert warnings(tree("states: {A: {require: seen}, B: , C: }")) == [("unreachable-state", "C")]
    assert warnings(tree("states: {R: {select: random, states: {A: , B: }}}")) == []


@pytest.mark.parametrize("make", [layer, tree])
@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("id: bare", "on: hit"),
        ("on: hit", "on: hit, when: seen"),
        ("on: [hit, Alarm]", "on: Alarm"),
        ("when: distance < 20", "when: 10 > distance"),
        ("when: count >= 2", "when: count > 1"),
        ("when: bright()", "when: seen and bright()"),
        ("after: 1s", "window: {seconds: [2, 3]}"),
    ],
)
def test_always_beaten(first, second, make):
    text = racing(first, second, make)
    assert warnings(text) == [("always-beaten", "{")]
    (warning,) = report(text).warnings
    assert second in warning.excerpt


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("when: distance < 10", "when: distance < 20"),
        ("when: distance < 10", "when: distance <= 10"),
        ("on: hit", "on: [hit, Alarm]"),
        ("on: hit, when: seen", "on: hit"),
        ("enabled: false", "on: hit"),
        ("after: 1s", "on: hit, after: 2s, priority: 1"),
        ("when: bright(above=1)", "when: bright(above=2)"),
    ],
)
def test_not_always_beaten(first, second):
    assert warnings(racing(first, second)) == []


def test_a_wildcard_is_beaten_only_if_it_loses_from_every_leaf():
    moves = "[{from: A, to: B}, {from: any, to: C, on: hit}]"
    assert warnings(layer(f"{ABC}transitions: {moves}")) == []


@pytest.mark.parametrize(
    "keys",
    [
        "rules: []",
        "rules: [{when: seen, enabled: false}]",
        "when: {any: []}",
        "when: false",
        "when: 2 < distance < 1",
        "on: hit, when: not hit",
        "when: progress >= 1",
        "window: {progress: [0.4, 0.8]}",
        "after: 2s, window: {seconds: [0, 1]}",
    ],
)
def test_never_fires(keys):
    assert warnings(racing(keys, "when: seen")) == [("never-fires", "{")]


def test_never_fires_in_a_tree():
    assert codes(racing("on: succeeded", "when: seen", tree)) == ["never-fires"]
    assert codes(tree("states: {A: }\ntransitions: [{from: A, to: next}]")) == ["never-fires"]


def test_parent_and_child_writing_one_operation():
    def nested(parent, child):
        return warnings(layer(f"states: {{P: {{{parent}, states: {{Child: {{{child}}}}}}}}}"))

    assert nested("logic: walk", "on_update: Move.speed = 1") == [("operation-overlap", "Child")]
    assert nested("on_update: Move.running = true", "on_update: Move.speed = 1") == []


def test_an_unused_signal():
    text = layer("states: {A: {on_enter: signal(ping)}}", head="signals: [ping]")
    assert warnings(text) == [("unused-signal", "ping")]
    assert warnings(text.replace("signal(ping)", "seen = ping") + "context: {seen: false}") == []


def test_a_plain_event_that_nearly_names_a_class():
    assert warnings(layer("states: {A: {on_enter: emit(Alrm)}}")) == [("plain-event", "Alrm")]
    assert warnings(layer("states: {A: {on_enter: emit(alarm)}}")) == []


def test_sibling_tasks():
    def doing(keys):
        moves = "transitions: [{from: A, to: A, on: completed}]"
        return warnings(tree(f"states: {{A: {{{keys}}}}}\n{moves}"))

    assert doing("tasks: [arrive, {logic: wait, config: {seconds: 1}}]") == [
        ("sibling-tasks", "tasks")
    ]
    assert doing("tasks: [arrive, arrive], complete: any") == []
    assert doing("tasks: [arrive, walk, give_up, {logic: arrive, background: true}]") == []


def test_a_result_that_starts_the_tree_again():
    def handling(result):
        states = "states: {R: {states: {Go: {tasks: [arrive, give_up]}}}}"
        return tree(f"{states}\ntransitions: [{{from: R, to: R, on: {result}}}]")

    assert warnings(handling("succeeded")) == [("unhandled-result", "Go")]
    assert "when Go fails" in str(report(handling("succeeded")))
    assert warnings(handling("completed")) == []


@pytest.mark.parametrize(
    ("move", "expected"),
    [
        ("from: R, to: B, when: distance < 5", [("reselects-every-tick", "{")]),
        ("from: R, to: B, after: 1s", [("reselects-every-tick", "{")]),
        ("from: A, to: R", [("reselects-every-tick", "{")]),
        ("from: A, to: A, after: 1s", []),
        ("from: any, to: B, when: distance < 5", []),
        ("from: R, to: B, when: hit", []),
        ("from: R, to: B, when: seen, do: seen = false", []),
        ("from: A, to: B, when: distance < 5", []),
    ],
)
def test_reselecting_on_every_tick(move, expected):
    moves = f"transitions: [{{from: A, to: B, on: hit}}, {{{move}}}]"
    assert warnings(tree(f"states: {{R: {{states: {{A: , B: }}}}}}\n{moves}")) == expected


def test_an_evaluator_that_reads_a_later_one():
    assert warnings(tree("evaluators: [watch, regenerate]\nstates: {A: }")) == [
        ("evaluator-order", "watch")
    ]
    assert warnings(tree("evaluators: [regenerate, watch]\nstates: {A: }")) == []


def test_a_score_that_nothing_reads():
    assert warnings(tree("states: {A: {score: hp}}")) == [("unused-score", "score")]


def test_a_subtree_is_not_blamed_for_the_value_of_a_parameter():
    head = f"""{FIELDS}subtrees:
  s:
    parameters: {{go: false}}
    states: {{X: , Y: }}
    transitions: [{{from: X, to: Y, when: go}}]"""
    assert warnings(tree("states: {A: {link: s}}", head)) == []
