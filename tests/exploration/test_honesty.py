"""Cases in which a search could wrongly say "Proved"."""

import random

import pytest

import tickwise as tw
from tests.exploration.logic import Pay
from tickwise.testing import explore


class Alarms(tw.Signals):
    alarm: bool


class Mark(tw.Context):
    is_set: bool = False


@tw.operator
def ring(alarms: tw.Write[Alarms]) -> None:
    alarms.alarm = True


@tw.operator(batch=True)
def ring_all(alarms: tw.Write[Alarms]) -> None:
    alarms.alarm[:] = True


@tw.state
def by_id(me: tw.Me, mark: tw.Write[Mark]) -> None:
    mark.is_set = me.id == 2


@tw.state
def by_tick(tick: tw.Tick, mark: tw.Write[Mark]) -> None:
    mark.is_set = tick.number == 1_000


@tw.state
def by_luck(mark: tw.Write[Mark]) -> None:
    mark.is_set = random.random() < 0


@tw.state
def by_stream(luck: tw.Random, mark: tw.Write[Mark]) -> None:
    mark.is_set = luck.chance(1e-9)


@pytest.fixture
def search(tmp_path):
    """Explores a machine of A and B, where `move` is the transition between them."""

    def run(data="", move="", a="{}", b="{}", logic=(), **options):
        layer = f"states: {{A: {a}, B: {b}}}, transitions: [{{from: A, to: B, {move}}}]"
        text = f"tickwise: 1\n{data}\nlayers: {{main: {{switch: same_tick, {layer}}}}}"
        graph = tw.loads(text, [Pay, *logic])
        return explore(graph, recordings=tmp_path, **{"always": "not in_state(B)"} | options)

    return run


def messages(result):
    return [each.message for each in result.findings]


def assert_not_proved(result, reason):
    assert not result.complete
    assert result.proved == ()
    assert any(reason in each for each in result.reasons), result.reasons
    assert "unreached" not in [each.kind for each in result.findings]
    with pytest.raises(AssertionError, match="NOT complete"):
        result.assert_proved()


@pytest.mark.parametrize(
    ("when", "value"),
    [
        ("x == 0.1", "0.1"),
        ("1 < x < 1.0000000000000004", "1.0000000000000002"),
        ("x >= 5 and x <= 5", "5.0"),
        ("-x > 7", "-8.0"),
    ],
)
def test_a_narrow_range_is_tried(search, when, value):
    result = search("intents: {x: 0.0}", f"when: '{when}'")
    assert result.complete
    assert messages(result)[0].startswith(f"x = {value}: now")
    assert "no input is NaN or infinite" in result.assumptions


def test_arithmetic_is_sampled_until_the_values_are_stated(search):
    made = "intents: {k: 0}", "when: k * k == 49"
    assert_not_proved(search(*made), "k was sampled, because `k * k`")
    assert search(*made).not_seen == ("B",)
    assert messages(search(*made, ranges={"k": (0, 9)}))[0].startswith("k = 7: now")
    search(*made, ranges={"k": (0, 6)}).assert_proved()


def test_a_sample_lies_on_both_sides_of_a_comparison(search):
    assert not search("intents: {x: 0.0}", "when: x / 2 + 1 > 30").ok


@pytest.mark.parametrize(
    ("logic", "reason"),
    [(by_tick, "tick.number"), (by_luck, "unseeded randomness"), (by_stream, "random numbers")],
)
def test_logic_that_depends_on_more_than_a_situation(search, logic, reason):
    result = search("", "when: is_set", f"{{logic: {logic.__name__}}}", logic=[logic])
    assert_not_proved(result, reason)


def test_the_id_is_an_assumption(search):
    result = search("", "when: is_set", "{logic: by_id}", logic=[by_id])
    assert "the actor's id is 1" in result.assumptions


def test_the_games_events_add_to_those_that_the_graph_sends_itself(search):
    data = """
intents: {paid: {type: int, default: 1, reduce: sum}}
events: [{event: Pay, intent: paid, field: amount}]
"""
    a = "{on_update: 'emit(Pay(amount=1))'}"
    made = data, "after: 100ms, when: paid > 3", a
    result = search(*made, ranges={"Pay.amount": [3]}, events_per_tick=1)
    assert messages(result)[0].startswith("wait 5 ticks; Pay(amount=3): now")
    assert not search(*made).ok


def test_an_operator_may_raise_what_the_game_never_gives(search):
    made = "signals: [alarm]", "on: alarm"
    search(*made, never="alarm").assert_proved()
    assert messages(search(*made, never="alarm", operators=[ring]))[0].startswith("wait 2 ticks")
    assert_not_proved(search(*made, never="alarm", operators=[ring_all]), "may raise alarm")


@pytest.mark.parametrize("stated", [[2, 3], (2, 3)])
def test_a_range_that_the_graph_itself_leaves(search, stated):
    made, ranges = ("context: {hp: 3}", "when: hp <= 0"), {"hp": stated}
    assert_not_proved(search(*made, "{on_update: hp -= 1}", ranges=ranges), "takes hp out of")
    search(*made, "{on_update: hp = 2}", ranges=ranges).assert_proved()


def test_each_value_of_a_range_is_tried_if_the_graph_counts_on_from_it(search):
    result = search(
        "context: {hp: 3}", "when: hp <= 0", "{on_update: hp -= 1}", ranges={"hp": (1, 3)}
    )
    assert messages(result)[0].startswith("hp = 1: now")


@pytest.mark.parametrize(
    ("rule", "holds"),
    [
        ("lanes[at] > 0", False),
        ("lanes[at - 4] > 0", True),
        ("at > 1 or lanes[at] > 0", True),
        ("1 / zero > 0", False),
        ("not (zero != 0 and 1 / zero < 0)", True),
        ("(1 // zero if zero != 0 else 0) == 0", True),
        ("route[0] == 0", False),
        ("not sqrt(zero - 1) > 0", False),
    ],
)
def test_a_rule_with_no_value_does_not_hold(search, rule, holds):
    data = "context: {lanes: [1, 2], at: 2, zero: 0, route: {type: int, up_to: 2}}"
    assert search(data, always=rule).ok is holds


def test_a_proof_leaves_out_the_tick_that_despawns(search):
    result = search("signals: [go]", "on: go", b="{despawn: true}")
    assert result.proved[0].endswith("every tick but the one that despawns the actor")


def test_assumptions_that_nothing_meets_prove_nothing(search):
    assert_not_proved(search("signals: [go]", "on: go", assume="go and not go"), "no input meets")


@pytest.mark.parametrize(
    ("limit", "reason"),
    [({"max_situations": 200}, "200 situations"), ({"max_memory": 1e-4}, "0.0001 GB")],
)
def test_a_limit_names_what_keeps_growing(search, limit, reason):
    result = search(
        "context: {n: 1}", "when: n % 9999 == 0", "{on_update: n += 1}", goal="B", **limit
    )
    assert_not_proved(result, f"its limit of {reason}")
    assert "n takes many values" in result.reasons[0]
    assert result.findings == ()


def test_ten_minutes_are_jumped_and_the_last_tick_is_tried(search):
    window = "on: go, window: {seconds: [599.99, 600]}"
    result = search("signals: [go]", window, goal="B", always=(), hz=10)
    assert result.complete
    assert result.situations < 50
    assert [(each.kind, each.ticks) for each in result.findings] == [("dead-end", 6_000)]
