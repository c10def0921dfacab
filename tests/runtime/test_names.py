"""The names that a game gives, and what it is told about wrong ones."""

import pytest

import tickwise as tw
from tests.runtime.kit import populate


class Pay(tw.Event):
    self: int = 0


TILL = """
signals: [ring]
intents: {paid: 0}
parameters: {self: {type: int}}
context: {total: 0}
events: [{event: Pay, intent: paid}]
layers:
  main:
    states: {Shut: , Open: }
    transitions: [{from: Shut, to: Open, on: [Pay, ring], do: total = self + paid}]
"""


@pytest.fixture
def till():
    return populate(TILL, [Pay])[1].spawn(self=1)


def test_a_field_may_be_called_self(till):
    till.send(Pay(self=20))
    till.world.tick()
    assert till.context.total == 21


def test_a_field_that_has_the_name_of_an_argument_of_spawn():
    class Arrow(tw.Context):
        owner: int = 0

    _, arrows = populate("layers: {main: {states: {Fly: }}}", [Arrow])
    with pytest.warns(RuntimeWarning, match='does not set the field "owner"'):
        arrow = arrows.spawn(owner=7)
    assert (arrow.owner, arrow.context.owner) == (7, 0)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda a: a.signal("event Pay"), 'no signal "event Pay" in Test: choose from ring'),
        (lambda a: setattr(a.signals, "event Pay", True), 'no signal "event Pay"'),
        (lambda a: getattr(a.population.signals, "event Pay"), 'no signal "event Pay"'),
        (lambda a: a.signal("Pay"), r'"Pay" is an event of Test: use send\(\)'),
        (lambda a: a.signal(Pay), r'"Pay" is an event of Test: use send\(\)'),
        (lambda a: a.send("ring"), r'"ring" is a signal of Test: use signal\(\)'),
        (lambda a: a.population.spawn(self=1, ring=True), '"ring" is a signal of Test'),
        (lambda a: a.world.actor(7), "its actors have no keys, and population.ids lists their ids"),
    ],
)
def test_a_wrong_name_is_refused_with_the_way_out(till, mistake, message):
    with pytest.raises(tw.UnknownNameError, match=message):
        mistake(till)
    till.world.tick()
    assert till.state() == "Shut"


@pytest.mark.parametrize(
    ("guess", "kind", "way_out"),
    [
        (lambda a: a.world.pause(), AttributeError, "world.suspend()"),
        (lambda a: a.world.time_scale, AttributeError, "population.time_scale"),
        (lambda a: a.world.update(0.1), AttributeError, "world.advance(elapsed)"),
        (lambda a: a.signal(Pay(3)), TypeError, "use send()"),
        (lambda a: a.population.signal(Pay(3)), TypeError, "use send()"),
        (lambda a: a.world.rewind(seconds=2), TypeError, "world.ticks - round(seconds * world.hz)"),
        (lambda a: a.rewind(ticks=2), TypeError, "world.ticks - ticks"),
    ],
)
def test_a_wrong_guess_is_pointed_to_what_exists(till, guess, kind, way_out):
    with pytest.raises(kind) as raised:
        guess(till)
    assert way_out in str(raised.value)


def test_a_name_that_only_has_a_hint_is_free_for_the_game():
    class Level(tw.World):
        def update(self):
            self.step = 1

    level = Level()
    assert not {"update", "step"} & {*dir(tw.World())}
    assert not hasattr(level, "step")
    level.update()
    assert {"update", "step", "tick"} <= {*dir(level)}


def test_the_signal_that_stands_for_an_event_is_not_listed(till):
    assert dir(till.signals) == dir(till.population.signals) == ["ring"]


def test_config_given_at_a_spawn_is_pointed_to_the_context():
    @tw.state
    def fly(speed: float = 1.0) -> None: ...

    with pytest.raises(tw.UnknownNameError, match=r'"speed" is config of fly.*tw\.Context'):
        tw.World().add(fly).spawn(speed=3.0)


def test_a_tick_below_zero_does_not_count_back():
    with pytest.raises(tw.HistoryError, match=r"world\.ticks - n"):
        tw.World().rewind(-10)
