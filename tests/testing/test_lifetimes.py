import pytest

import tickwise as tw
from tests.explain.kit import lines, spawn, tick
from tickwise.testing import Lifetimes


class Orders(tw.Intent):
    jam: bool = False


@tw.task
class Hum:
    def exit(self, orders: Orders) -> None:
        if orders.jam:
            raise ValueError("jammed")


def worker(**settings):
    text = """
    signals: [swap]
    layers:
      brain:
        kind: tree
        states:
          Day: {tasks: [Hum], states: {Work: , Rest: }}
        transitions: [{from: Work, to: Rest, on: swap}, {from: Rest, to: Day, on: swap}]
    """
    return spawn(text, [Hum], **settings)


def failure_of(assertion):
    with pytest.raises(AssertionError) as caught:
        assertion()
    return lines(caught.value)


@pytest.mark.parametrize("ending", ["stop", "despawn", "restart"])
def test_every_ending_exits_all(engine, ending):
    bob = tick(worker(engine=engine))
    lifetimes = Lifetimes(bob.population)
    tick(bob, "swap", times=3)
    lifetimes.assert_balanced()
    assert failure_of(lifetimes.assert_all_exited)[1:3] == [
        "  G 'bob' entered Day in tick 3, and is still in it, so the exit of Hum has not run",
        "    brain: went from Day.Work to Day.Rest",
    ]
    getattr(bob, ending)()
    lifetimes.assert_all_exited()


def test_an_exit_that_raises_leaves_its_states_open():
    bob = worker()
    lifetimes = Lifetimes(bob.population)
    tick(bob, jam=True)
    with pytest.warns(UserWarning, match="an exit raised"):
        bob.despawn()
    assert failure_of(lifetimes.assert_balanced) == [
        "entries and exits do not match (2 in all)",
        "  G 'bob' entered Day in tick 1, and is gone with no exit, so the exit of Hum has not run",
        "  G 'bob' entered Day.Work in tick 1, and is gone with no exit",
    ]


def test_a_rewind_runs_no_exit():
    bob = worker()
    lifetimes = Lifetimes(bob.population)
    tick(tick(bob), "swap").world.rewind(1)
    tick(bob, "swap")
    assert failure_of(lifetimes.assert_balanced)[1:] == [
        "  G 'bob' exited Day.Work in tick 2 with no entry",
        "  G 'bob' entered Day.Rest in tick 2, and again in tick 2 with no exit",
    ]
