"""An event's fields in a transition, and the functions and shared fields of expressions."""

import sys
from enum import IntEnum

import pytest

import tickwise as tw
from tests.runtime.kit import faults, populate, run

LOGIC = sys.modules[__name__]


class Coin(IntEnum):
    Copper = 0
    Gold = 1


class Pay(tw.Event):
    amount: int = -1
    coin: Coin = Coin.Copper
    split: tw.Array[float] = tw.array([0.0, 0.0])


class Sky(tw.Shared):
    night: bool = False
    winds: tw.Array[float] = tw.array([0.5])


class Dials(tw.Intent):
    x: float = 0.0
    n: int = 0


@tw.condition
def danger(dials: Dials, scale: float = 2.0) -> float:
    return dials.x * scale


SHOP = """
    signals: [leave]
    context: {till: 0, change: 0, tip: 0.0}
    layers:
      main:
        kind: KIND
        states:
          Waiting:
          Serving: {on_enter: [change = Pay.amount - 5, "tip = Pay.split[1]"]}
        transitions:
          - {from: Waiting, to: Serving, on: Pay, when: Pay.amount >= 5, do: till += Pay.amount}
          - {from: Serving, to: Waiting, on: leave}
"""
MACHINE = SHOP.replace("KIND", "machine")
DELAYED = SHOP.replace("KIND", "tree").replace("on: Pay,", "on: Pay, delay: 30ms,")


def pay(actor, *amounts):
    for amount in amounts:
        actor.send(Pay(amount, split=(0.0, amount / 2)))


def takings(actor):
    return actor.state(), actor.context.till, actor.context.change, actor.context.tip


def test_the_first_event_for_which_the_condition_holds_is_the_one_that_is_read(engine):
    world, shops = populate(MACHINE, LOGIC, engine)
    poor, rich = shops.spawn_many(2)
    pay(poor, 1, 4)
    pay(rich, 2, 7, 9)
    world.tick()
    assert takings(rich) == ("Serving", 7, 0, 0.0)
    pay(rich, 100)
    world.tick()
    assert [takings(poor), takings(rich)] == [("Waiting", 0, 0, 0.0), ("Serving", 7, 2, 3.5)]


@pytest.mark.parametrize("text", [MACHINE, DELAYED])
@pytest.mark.parametrize("suffix", ["json", "sav"])
def test_a_field_that_waits_survives_a_save_a_reload_and_a_rewind(text, suffix, tmp_path):
    world, shops = populate(text, LOGIC)
    pay(shops.spawn(), 2, 7)
    world.tick()
    world.save(tmp_path / f"slot.{suffix}")
    pay(shops[0], 50)
    run(world, 4)
    world.rewind(1)
    other, others = populate(text.replace("till: 0", "debt: 0, till: 0"), LOGIC)
    other.restore(tmp_path / f"slot.{suffix}")
    for each, actor in ((world, shops[0]), (other, others[0])):
        run(each, 4)
        assert takings(actor) == ("Serving", 7, 2, 3.5)


def test_a_state_that_is_entered_without_the_event_reads_its_defaults():
    world, shops = populate(MACHINE + "          - {from: Waiting, to: Serving, on: leave}", LOGIC)
    shop = shops.spawn()
    pay(shop, 7)
    for _ in range(4):
        world.tick()
        shop.signal("leave")
    assert takings(shop)[1:] == (7, -6, 0.0)


def test_why_tells_of_each_event_that_was_tried():
    world, shops = populate(MACHINE, LOGIC)
    shop = shops.spawn()
    pay(shop, 1, 4)
    world.tick()
    assert shop.trace().layers[0].transitions[0].reason == (
        "Pay arrived, but for Pay no. 1, Pay.amount >= 5 was false (Pay.amount = 1); "
        "for Pay no. 2, Pay.amount >= 5 was false (Pay.amount = 4)"
    )


def test_a_trace_is_not_misled_by_testing_the_transitions_that_lost():
    text = """
        context: {till: 0, luck: 0.0}
        layers:
          main:
            states: {A: {}, B: {}}
            transitions:
              - {from: A, to: B, on: Pay, do: [till = Pay.amount, luck = random()]}
              - {from: A, to: B, on: Pay, when: Pay.amount > 5 + random()}
    """
    world, shops = populate(text, LOGIC)
    shop = shops.spawn()
    pay(shop, 1, 9)
    world.tick()
    changes = [change for call in shop.trace().layers[0].calls for change in call.changes]
    assert changes == [("till", 1), ("luck", shop.context.luck)]


VALUES = {
    "int(x)": -2,
    "round(x)": -2,
    "floor(x)": -3,
    "round(x / 7, 2)": -0.36,
    "sqrt(n * 3)": 3.0,
    "float(n) / 2": 1.5,
    "clamp(x, -1, 1)": -1.0,
    "clamp(n, 0, 9)": 3,
    "int(n in (1, 3)) + 2 * int(n not in [1, 3])": 1,
    "int(Coin.Gold) + int(Sky.night)": 2,
    "len(Sky.winds) + Sky.winds[-1]": 7.0,
    "int(n in Sky.winds) + 2 * int(x in Sky.winds)": 1,
    "danger + danger(scale=1)": -7.5,
}


def test_the_functions_give_pythons_results(engine):
    context = {f"v{at}": type(value)() for at, value in enumerate(VALUES.values())}
    statements = [f"v{at} = {text}" for at, text in enumerate(VALUES)]
    text = f"context: {context}\nlayers: {{main: {{states: {{A: {{on_update: {statements}}}}}}}}}"
    world, actors = populate(text, LOGIC, engine)
    actor, heard = actors.spawn(x=-2.5, n=3), faults(actors)
    actors.spawn(n=-1)
    world.shared(Sky).night, world.shared(Sky).winds = True, [3.0, 5.0]
    world.tick()
    assert [getattr(actor.context, name) for name in context] == list(VALUES.values())
    assert [type(fault.error) for fault in heard] == [ValueError]


def test_a_users_condition_or_field_wins_over_a_new_function():
    @tw.condition(name="chance")
    def always(dials: Dials) -> bool:
        return True

    text = """
        context: {round: 1.6, len: 0}
        layers:
          main:
            states: {A: {}, B: {}}
            transitions: [{from: A, to: B, when: chance(), do: len = round(round)}]
    """
    world, actors = populate(text, always)
    actor = actors.spawn()
    world.tick()
    assert (actor.state(), actor.context.len) == ("B", 2)


def test_chance_draws_from_the_actors_stream_as_logic_would():
    @tw.evaluator
    def flip(random: tw.Random, flags: tw.Write[Flags]) -> None:
        flags.heads = random.chance(0.3)

    text = """
        signals: [heads]
        layers:
          main:
            states: {A: {}, B: {}}
            transitions: [{from: A, to: B, when: chance(0.3)}]
    """
    by_logic = text.replace("chance(0.3)}]", "heads}]\n            evaluators: [flip]")
    results = []
    for each in (text, by_logic):
        world, actors = populate(each, flip)
        actors.spawn_many(1000)
        world.tick()
        results.append(actors.is_in("B").tolist())
    assert results[0] == results[1]
    assert 250 < sum(results[0]) < 350


class Flags(tw.Signals):
    heads: bool


@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        ("Sky.night", "Sky.night was false"),
        ("Sky.winds[n] > 1", "Sky.winds[n] > 1 was false (Sky.winds[n] = 0.5, n = 0)"),
        ("danger > 5", "danger > 5 was false (danger = 4, x = 2, n = 0)"),
        ("sqrt(x) > 2", "sqrt(x) > 2 was false (sqrt(x) = 1.414, x = 2)"),
        ("x in Sky.winds", "x in Sky.winds was false (x = 2)"),
        ("n in (1, 2)", "n == 1 was false (n = 0), and n == 2 was false (n = 0)"),
    ],
)
def test_why_shows_the_values(condition, reason):
    transitions = f'transitions: [{{from: A, to: B, when: "{condition}"}}]'
    world, actors = populate(
        f"intents: {{x: 2.0}}\nlayers: {{m: {{states: {{A: , B: }}, {transitions}}}}}", LOGIC
    )
    actor = actors.spawn()
    world.tick()
    assert actor.trace().layers[0].transitions[0].reason == reason
