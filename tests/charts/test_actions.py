"""Logic that a statement calls."""

import textwrap

import pytest

import tickwise as tw
from tests.charts.kit import after, begun, text_of


class Purse(tw.Context):
    coins: int = 0
    owner: str = "nobody"


class Pay(tw.Event):
    amount: int = 1


class Receipt(tw.Event):
    total: int = 0


class Alarms(tw.Signals):
    rich: bool = False


class Glow(tw.Operation):
    power: float = 0.0


@tw.action
def deposit(purse: tw.Write[Purse], alarms: tw.Write[Alarms], amount: int = 1) -> None:
    purse.coins += amount
    if purse.coins >= 10:
        alarms.rich = True


@tw.action(name="sign")
class Sign:
    by: str = "Ann"

    def update(self, purse: tw.Write[Purse], outbox: tw.Outbox) -> None:
        purse.owner = self.by
        outbox.emit(Receipt(total=purse.coins))


@tw.action
def flash(glow: Glow, tick: tw.Tick) -> None:
    glow.power = tick.seconds


@tw.operator
def collect(glow: Glow, light: tw.Write["Light"]) -> None:
    light.total += glow.power


class Light(tw.Context):
    total: float = 0.0


@tw.condition
def has(purse: Purse, least: int = 1) -> bool:
    return purse.coins >= least


LOGIC = [deposit, Sign, flash, has, Pay, Receipt]
SHOP = """
    states:
      Poor:
      Served: {on_enter: sign(by="Bo")}
      Rich:
    transitions:
      - {from: Poor, on: Pay, do: deposit(amount=Pay.amount * 2)}
      - {from: Poor, to: Served, on: buy, when: has(least=4)}
      - {from: Served, on: Receipt, do: deposit(amount=Receipt.total + 2)}
      - {from: Served, to: Rich, on: rich}
"""


@pytest.mark.parametrize("engine", ["python", "native"])
def test_an_action_runs_at_once_and_what_it_raises_is_taken_in_that_tick(engine):
    actor = begun(SHOP, logic=LOGIC, engine=engine)
    assert after(actor, Pay(1), "buy", Pay(1), "buy") == ["Served"]
    assert (actor.context.coins, actor.context.owner) == (4, "Bo")
    assert (after(actor), actor.context.coins) == (["Rich"], 10)


@pytest.mark.parametrize("kind", ["machine", "tree", "chart"])
def test_any_layer_calls_one_with_its_states_clock_and_its_operations_count(kind):
    body = """
        states: {A: {on_exit: flash()}, B: {on_enter: deposit()}}
        transitions: [{from: A, to: B, after: 500ms, do: [flash(), deposit(amount=2)]}]
    """
    world = tw.World(hz=2)
    graph = tw.loads(text_of(body).replace("chart", kind), LOGIC)
    actor = world.add(graph, operators=[collect]).spawn()
    world.advance(1.5)
    assert (actor.state(), actor.context.coins, actor.context.total) == ("B", 3, 0.5)


def test_text_may_come_from_a_field_or_from_an_event():
    class Sale(tw.Event):
        buyer: str

    @tw.action
    def hand_to(purse: tw.Write[Purse], name: str) -> None:
        purse.owner = name

    body = """
        context: {heir: {type: str, default: Cy}}
        states: {A: }
        transitions:
          - {from: A, on: Sale, do: hand_to(name=Sale.buyer)}
          - {from: A, on: death, do: hand_to(name=heir)}
    """
    text = "tickwise: 1\nkind: chart" + textwrap.dedent(body)
    actor = tw.World().add(tw.loads(text, [hand_to, Sale])).spawn()
    after(actor, Sale("Al"))
    assert actor.context.owner == "Al"
    after(actor, "death")
    assert actor.context.owner == "Cy"


def test_the_trace_shows_what_it_was_given_and_what_it_changed():
    actor = begun(SHOP, logic=LOGIC)
    after(actor, Pay(3))
    (call,) = actor.trace().layer().calls
    assert (call.role, call.name) == ("do", "deposit(amount=Pay.amount * 2)")
    assert [(each.name, each.value) for each in call.bindings] == [("amount", 6)]
    assert call.changes == (("coins", 6),)


@pytest.mark.parametrize(
    ("statement", "said"),
    [
        ("deposti()", 'did you mean "deposit"?'),
        ("deposit", "write deposit()"),
        ("deposit(3)", "takes its config by keyword"),
        ("deposit(amount=0.5)", '"amount"'),
        ("has()", "that is a @tw.condition"),
        ("coins = deposit()", "that is a @tw.action"),
    ],
)
def test_a_wrong_call_is_an_error(statement, said):
    with pytest.raises(tw.CompileError) as raised:
        tw.loads(text_of(f"states: {{A: {{on_enter: '{statement}'}}}}"), LOGIC)
    assert said in str(raised.value)


def test_a_call_with_no_logic_says_that_the_action_is_missing():
    with pytest.raises(tw.CompileError, match='no action "deposit"'):
        tw.loads(text_of("states: {A: {on_enter: deposit()}}"))
