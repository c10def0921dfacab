"""Each mistake gives exactly one error, whose carets stand under the text at fault."""

import pytest

import tickwise as tw
from tests.compiler.kit import FIELDS, LOGIC, asset, errors, layer, report, tree
from tickwise.asset.model import Asset, Layer, State

AB = "states: {A: , B: }\n"
GROUPS = "states:\n  G: {states: {A: , X: }}\n  H: {states: {B: , X: }}\n"


def moving(keys, make=layer):
    return make(f"{AB}transitions:\n  - {{from: A, to: B, {keys}}}")


def between(ends, make=layer):
    return make(f"{GROUPS}transitions:\n  - {{{ends}}}")


def state(keys, make=layer):
    return make(f"states:\n  A: {{{keys}}}")


def task(name, config):
    return state(f"tasks: [{{logic: {name}, config: {{{config}}}}}]", tree)


def declaring(head):
    return layer(AB, head=head)


def routing(*entries, intents="{count: 0, heat: 0.0}"):
    return declaring(f"intents: {intents}\nsignals: [hit]\nevents: [{', '.join(entries)}]")


def in_two_layers(keys):
    one = f"{{kind: tree, states: {{A: {{{keys}}}}}}}"
    return asset(f"{FIELDS}layers:\n  one: {one}\n  two: {one}")


CASES = [
    (asset("layers:"), "empty", ""),
    (layer("initial:"), "empty", "main"),
    (layer("states: {next: }"), "bad-name", "next"),
    (layer("states: {'a\"b': }"), "bad-name", 'a"b'),
    (declaring("context: {seconds: 1}"), "bad-name", "seconds"),
    (state("id: '" + "0" * 32 + "'"), "bad-id", "0" * 32),
    (layer("states: {A: {states: {X: }}, B: {id: A, states: {X: }}}"), "duplicate-id", "A"),
    (declaring("intents: {hit: 0}\nsignals: [hit]"), "duplicate-name", "hit"),
    (layer(AB + "initial: C"), "bad-initial", "C"),
    (layer(AB + "initial: null"), "bad-initial", "initial"),
    (layer(GROUPS + "initial: A"), "bad-initial", "A"),
    (layer(AB + "switch: now"), "bad-value", "now"),
    (layer("states: {A: {select: last}}", "tre"), "bad-value", "tre"),
    (state("select: best", tree), "bad-value", "best"),
    (moving("priority: 99999999999"), "bad-value", "99999999999"),
    (declaring("context: {a: {type: int, reduce: sum}}"), "bad-value", "reduce"),
    (between("from: A, to: Bee"), "unknown-state", "Bee"),
    (between("from: [A, X], to: B"), "ambiguous-state", "X"),
    (between("from: G, to: B"), "not-a-leaf", "G"),
    (between("from: A, to: H"), "not-a-leaf", "H"),
    (between("from: A, to: any"), "bad-transition", "any"),
    (between("from: A, to: H.*"), "bad-transition", "H.*"),
    (between("from: any, to: next", tree), "bad-transition", "next"),
    (moving("on: [hit, failed]", tree), "bad-transition", "["),
    (between("from: A, to: Z") + "  other: {states: {Z: }}", "cross-layer", "Z"),
    (between("from: A, to: next"), "tree-only", "next"),
    (moving("delay: 1s"), "tree-only", "delay"),
    (moving("on: succeeded"), "tree-only", "succeeded"),
    (state("tasks: [arrive]"), "tree-only", "tasks"),
    (state("link: other"), "tree-only", "link"),
    (
        moving("priority: 1") + "      - {from: any, to: B, priority: +1}",
        "duplicate-priority",
        "+1",
    ),
    (moving("window: {progress: [0.5, 1.5]}"), "bad-window", "1.5"),
    (moving("window: {progress: [.nan, 1]}"), "bad-window", ".nan"),
    (moving("window: {seconds: [-1, 2]}"), "bad-window", "-1"),
    (moving("window: {seconds: [0, .inf]}"), "bad-window", ".inf"),
    (moving("window: {seconds: [1s, 1000ms]}"), "bad-window", "["),
    (moving("after: soon"), "bad-duration", "soon"),
    (state("duration: 0"), "bad-duration", "0"),
    (task("wait", "seconds: -1s"), "bad-duration", "-1s"),
    (moving("on: hti"), "unknown-signal", "hti"),
    (moving("on: Damge"), "unknown-signal", "Damge"),
    (moving("on: distance"), "wrong-role", "distance"),
    (state("logic: wlak, config: {speed: 1}"), "unknown-logic", "wlak"),
    (state("logic: bright"), "unknown-logic", "bright"),
    (state("logic: wait"), "unknown-logic", "wait"),
    (state("logic: walk, config: {sped: 1}"), "bad-config", "sped"),
    (state("logic: walk, config: {speed: fast}"), "bad-config", "fast"),
    (state("logic: walk, config: {speed: true}"), "bad-config", "true"),
    (state("logic: heal"), "bad-config", "heal"),
    (state("logic: heal, config: {amuont: 1}"), "bad-config", "amuont"),
    (state("logic: heal, config: {amount: 1.5}"), "bad-config", "1.5"),
    (state("logic: Shoot, config: {aim: {shots: many}}"), "bad-config", "many"),
    (state("logic: Shoot, config: {pattern: [1, x]}"), "bad-config", "x"),
    (state("logic: Shoot, config: {mode: Quick}"), "bad-config", "Quick"),
    (state("config: {speed: 1}"), "bad-config", "config"),
    (task("hold", "lease: Bench, slot: 4"), "bad-config", "4"),
    (task("hold", "lease: Bnech"), "unknown-name", "Bnech"),
    (state("logic: walk, config: {speed: $rech}"), "unknown-name", "$rech"),
    (state("logic: heal, config: {amount: $reach}"), "bad-binding", "$reach"),
    (state("logic: Shoot, config: {sound: $count}"), "bad-binding", "$count"),
    (state("logic: walk, config: {speed: $pos}"), "bad-binding", "$pos"),
    (moving("when: distance < 2 && hit"), "bad-syntax", "&&"),
    (moving("when: distance = 2"), "bad-syntax", "="),
    (moving("when: seconds > 2s"), "bad-syntax", "2s"),
    (moving("do: 'hp = 1; hp = 2'"), "bad-syntax", "hp = 1; hp = 2"),
    (moving("when: hit and distnce < 2"), "unknown-name", "distnce"),
    (moving("when: mode == Mode.Quick"), "unknown-name", "Mode.Quick"),
    (moving("when: hit and distance"), "bad-type", "distance"),
    (moving("when: hit + 1 > 0"), "bad-type", "hit + 1"),
    (moving("when: mode == 1"), "bad-type", "mode == 1"),
    (moving("when: pos > 1"), "bad-type", "pos"),
    (moving("do: hp = hp / 2"), "bad-type", "hp / 2"),
    (moving("do: hp += 2 ** 2"), "bad-type", "2 ** 2"),
    (moving("do: small = 256"), "bad-type", "256"),
    (moving("do: emit(Damage(amount=x))"), "bad-type", "x"),
    (moving("when: 'pos[3] > 0'"), "bad-index", "3"),
    (moving("when: hp < 9223372036854775808"), "bad-number", "9223372036854775808"),
    (moving("when: x < 1e999"), "bad-number", "1e999"),
    (moving("when: x % 0 > 1"), "bad-number", "x % 0"),
    (moving("when: bright(above=x)"), "bad-config", "x"),
    (moving("when: bright(0.5)"), "bad-config", "0.5"),
    (moving("when: brihgt()"), "unknown-logic", "brihgt"),
    (moving("when: hp & 1 == 1"), "unsupported-syntax", "hp & 1"),
    (moving("when: open('f').read()"), "unsupported-syntax", "open('f').read()"),
    (moving("do: import os"), "unsupported-syntax", "import os"),
    (moving("do: x /= 2"), "unsupported-syntax", "x /= 2"),
    (moving("when: " + "not " * 70 + "hit"), "too-complex", "not " * 70 + "hit"),
    (state("require: seconds > 1", tree), "no-clock", "seconds"),
    (state("score: 1 - progress", tree), "no-clock", "progress"),
    (moving("do: distance = 1.0"), "read-only", "distance"),
    (moving("do: reach = 1.0"), "read-only", "reach"),
    (moving("do: Move.speed += 1"), "write-only", "Move.speed"),
    (moving("do: Move.sped = 1"), "unknown-name", "Move.sped"),
    (moving("do: emit(Damge(amount=1))"), "unknown-event", "Damge"),
    (declaring("context: {a: {type: flaot}}"), "unknown-type", "flaot"),
    (declaring("context: {a: }"), "unknown-type", "a"),
    (declaring("context: {a: {type: int, default: 0.5}}"), "bad-default", "0.5"),
    (declaring("context: {a: float}"), "bad-default", "float"),
    (declaring("context: {x: 0}"), "manifest-conflict", "x"),
    (declaring("intents: {hp: 0}"), "manifest-conflict", "hp"),
    (in_two_layers("on_enter: hp = 1"), "two-producers", "hp"),
    (in_two_layers("tasks: {logic: hold, config: {lease: Bench}}"), "two-producers", "hold"),
    (state("logic: charge, duration: 1s"), "two-producers", "duration"),
    (state("link: nowhere", tree), "bad-link", "nowhere"),
    (state("link: other.yaml", tree), "bad-link", "other.yaml"),
    (declaring("subtrees: {loop: {states: {A: {link: loop}}}}"), "link-cycle", "loop"),
    (routing("{event: Alarm}"), "bad-route", "{"),
    (routing("{event: Damage, intent: heat}"), "bad-route", "{"),
    (routing("{event: Alarm, intent: heat, adapter: threat}"), "bad-route", "threat"),
    (routing("{event: Damage, intent: count, field: heat}"), "bad-type", "heat"),
    (routing("{event: Damage, intent: count, adapter: threat}"), "bad-type", "threat"),
    (routing("{event: Alrm, intent: heat}"), "unknown-event", "Alrm"),
    (routing(*["{event: Alarm, signal: hit}"] * 2), "duplicate-route", "{"),
    (routing("{event: Alarm, signal: hit}", "{event: Chat, signal: hit}"), "mixed-domains", "Chat"),
    (
        routing(
            "{event: Alarm, intent: heat}",
            "{event: Damage, intent: heat, field: amount}",
            intents="{heat: {type: float, capacity: 1}}",
        ),
        "over-capacity",
        "heat",
    ),
    (declaring("intents: {a: {type: int, reduce: blend}}"), "bad-type", "blend"),
    (declaring("intents: {a: {type: int, reduce: summ}}"), "unknown-logic", "summ"),
]


@pytest.mark.parametrize(("text", "code", "culprit"), CASES, ids=[case[1] for case in CASES])
def test_one_error_at_its_place(text, code, culprit):
    assert errors(text) == [(code, culprit)]
    assert report(text).graph is None


@pytest.mark.parametrize(
    "text",
    [
        state("logic: walk, config: {speed: '0.25'}"),
        moving("window: {progress: ['0.25', 1]}"),
        moving("on: hit").replace("100.0", "'0.25'"),
        moving("on: hit").replace("100.0", "{type: float, default: '0.25'}"),
    ],
)
def test_a_quoted_number_is_told_to_lose_its_quotes(text):
    assert [culprit for _, culprit in errors(text)] == ["0.25"]
    assert report(text).errors[0].hint == "remove the quotes, which make it text"


def test_an_error_reads_as_where_what_and_the_way_out():
    text = layer("states: {Idle: , Chase: }\ntransitions:\n  - {from: Idle, to: Chace}", head="")
    with pytest.raises(tw.CompileError) as caught:
        tw.loads(text, file="guard.yaml")
    assert str(caught.value).splitlines() == [
        'guard.yaml:8:26: error[unknown-state]: no state "Chace" in layer main',
        "   |       - {from: Idle, to: Chace}",
        '   |                          ^^^^^ did you mean "Chase"?',
    ]


def test_a_location_names_the_graph_layer_transition_and_condition():
    good = tw.loads(moving("when: {any: [hit, [seen]]}"), LOGIC).tables
    (error,) = report(moving("when: {any: [hit, [sean]]}")).errors
    where, main = error.location, good.layers[0]
    assert (where.graph, where.layer) == (good.id, main.id)
    assert (where.state, where.transition) == (None, main.transitions[0].id)
    assert where.condition == where.field == "when.any.1.0"


def test_a_location_names_the_state_and_field_or_the_adapter():
    (error,) = report(task("arrive", "at: far")).errors
    good = tw.loads(task("arrive", "at: 1"), LOGIC).tables.layers[0].states[0]
    assert (error.location.state, error.location.field) == (good.id, "tasks.0.config.at")
    (error,) = report(routing("{event: Alarm, signal: hit}", "{event: Alarm}")).errors
    assert error.location.adapter == 1


@pytest.mark.parametrize(
    "written",
    [
        "'bright(tag=''é中'') and oops'",
        '"bright(tag=\\"x\\") and oops"',
        ">\n      hit and\n      oops",
        "hit\n      and oops",
    ],
)
def test_columns_point_inside_quoted_and_folded_expressions(written):
    text = layer(f"{AB}transitions:\n  - from: A\n    to: B\n    when: {written}")
    assert errors(text) == [("unknown-name", "oops")]


def test_every_mistake_is_found_in_one_pass():
    text = layer("""
        states:
          A: {logic: wlak, duration: soon, colour: red}
        transitions:
          - {from: Q, to: Z, when: one > two}
    """)
    assert [culprit for _, culprit in errors(text)] == [
        "wlak", "soon", "colour", "Q", "Z", "one", "two",
    ]  # fmt: skip


@pytest.mark.parametrize(
    "text",
    [
        moving("when: distance < 1").replace("intents:", "intnets:"),
        moving("on: hit").replace("signals:", "signal:"),
        moving("when: count > 1").replace("count: 0", "count: {type: itn}"),
        between("from: A, to: B").replace("G: {states", "G: {sates"),
        state("logic: heal, confg: {amount: 1}"),
        state("lgic: heal, config: {amount: 1}"),
        state("tasks: [arrive]", tree).replace("kind:", "knd:"),
        tree("states: {A: {link: gone}}\ntransitions: [{from: A.X, to: A}]"),
        tree("states: {A: {link: s}, B: {link: s}}", "subtrees: {s: {states: {X: {logic: no}}}}"),
    ],
)
def test_errors_do_not_cascade(text):
    found = report(text)
    assert len(found.errors) == 1
    assert {each.code for each in found.warnings} <= {"unused-signal"}


def test_refused_logic_is_not_also_unknown():
    @tw.state
    def limp(speed) -> None:
        pass

    assert [each.code for each in report(state("logic: limp"), limp).errors] == [
        "missing-annotation"
    ]


def test_a_big_broken_file_gets_a_bounded_number_of_hints():
    states = "".join(f"  State{n}:\n" for n in range(2000))
    moves = "".join(f"  - {{from: State{n}, to: Stat{n}}}\n" for n in range(2000))
    found = report(layer(f"states:\n{states}transitions:\n{moves}")).errors
    assert len(found) == 2000
    assert found[0].hint == 'did you mean "State0"?'
    assert sum(bool(each.hint) for each in found) <= 10


@pytest.mark.parametrize(
    ("chains", "codes"), [(4, []), (5, ["too-complex"]), (30, ["too-complex"])]
)
def test_chains_that_would_double_the_code_again_and_again_are_refused(chains, codes):
    when = "0 < (1 if " * chains + "hit" + " else 0) < 3" * chains
    text = layer(f"states: {{A: , B: }}\ntransitions: [{{from: A, to: B, when: {when}}}]")
    assert [each.code for each in report(text).errors] == codes


def test_a_short_file_cannot_declare_gigabytes_of_arrays():
    fields = "".join(f"  a{n}: {{type: 'float[65536]'}}\n" for n in range(500))
    assert errors(layer("states: {A: }", head=f"context:\n{fields}")) == [("too-complex", "a16")]


def test_an_expression_is_never_run(tmp_path):
    marker = tmp_path / "ran"
    call = f"__import__('pathlib').Path({marker.as_posix()!r}).touch()"
    assert [code for code, _ in errors(moving(f'when: "{call}"'))] == ["unsupported-syntax"]
    assert not marker.exists()


@pytest.mark.parametrize(
    "written", ["(" * 3000 + "hit" + ")" * 3000, "-" * 9000 + "1", "1+" * 4000 + "1", "x" * 20_000]
)
def test_huge_expressions_are_refused(written):
    assert [code for code, _ in errors(moving(f"when: '{written}'"))] == ["too-complex"]


def test_a_cycle_in_a_model_built_in_code():
    outer = State("Outer")
    outer.states.append(State("Inner", states=[outer]))
    (error,) = tw.check(Asset("Test", layers=[Layer("main", states=[outer])])).errors
    outer.states[0].states.clear()
    inner = (
        tw.load(Asset("Test", layers=[Layer("main", states=[outer])])).tables.layers[0].states[1]
    )
    assert (error.code, error.location.state) == ("hierarchy-cycle", inner.id)


@pytest.mark.parametrize("given", ["missing.yaml", ".", "a\0b", None, 3, "tickwise: 1\nlayers:"])
def test_check_never_raises(given):
    assert [each.code for each in tw.check(given).diagnostics] == ["unreadable-file"]


@pytest.mark.parametrize(
    ("keys", "meant"),
    [
        ("if: hit", "when"),
        ("trigger: hit", "on"),
        ("on: success", "succeeded"),
        ("on: failure", "failed"),
        ("when: mode == Fast", "Mode.Fast"),
    ],
)
def test_a_likely_guess_is_told_the_right_word(keys, meant):
    assert [each.hint for each in report(moving(keys, tree)).errors] == [f'did you mean "{meant}"?']


def test_a_signal_may_be_named_almost_like_a_result():
    assert errors(moving("on: done", lambda body: tree(body, "signals: [done]"))) == []


@pytest.mark.parametrize(
    ("keys", "hint"),
    [
        ("after: reach", "to follow a field, write $reach"),
        ("do: broadcast(Alarm())", "call a @tw.action that takes tw.Outbox"),
        ("do: despawn()", 'go to a state that has "despawn: true"'),
        ("when: x > LENGTH", "an asset cannot see Python's constants: declare it under parameters"),
        ("when: friend", "write friend != 0, since 0 is nobody"),
    ],
)
def test_a_natural_guess_is_told_the_way_out(keys, hint):
    text = layer(f"states: {{A: , B: }}\ntransitions: [{{from: A, to: B, {keys}}}]")
    assert [each.hint for each in report(text).errors] == [hint]


@pytest.mark.parametrize("text", [layer("states: {A:B}"), declaring("context: {hp:3}")])
def test_a_name_with_a_colon_is_told_of_the_missing_space(text):
    with pytest.raises(tw.CompileError) as caught:
        tw.loads(text)
    hints = [each.hint for each in caught.value.diagnostics if each.code == "bad-name"]
    assert hints == ["put a space after the colon, or rename it"]
