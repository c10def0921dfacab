"""A breakpoint's expression holds for the same actors as a transition's would."""

import pytest

from tests.runtime.kit import populate
from tests.runtime.test_value_expressions import LOGIC, Kind, Loot, asset
from tickwise.api.tools import Probe
from tickwise.editor.channel import RefusalError
from tickwise.editor.debugger.predicates import Predicate


def ticked(condition):
    world, heroes = populate(asset(keys=f'when: "{condition}"'), LOGIC)
    heroes.spawn(pos=(1, 0), n=0)
    heroes.spawn(pos=(3.5, 4), route=[(5, 6)], keys=[1, 2], name="bob", n=1)
    heroes.spawn(pos=(-2, 9), route=[(1, 1), (-2, 9)], held=Loot(Kind.Key, 7), n=4)
    world.tick()
    population = Probe(world).simulation.snapshot().populations["Test"]
    return heroes, population.layout, population.records


@pytest.mark.parametrize(
    "condition",
    [
        "pos.x > 2 or held.count == 7",
        "(pos - (1, n)).length() > 1",
        "-pos * 2 == (4, -18)",
        "route and route[0].x > 3",
        "pos in route or n in keys",
        "len(route) == n",
        "name in ('bob', 'cat')",
        "(name if n > 0 else held.tag) == 'red'",
        "held == Loot(Kind.Key, n + 3)",
        "round(pos.x) == 4 or floor(pos.x / 3) < 0",
        "round(sqrt(n + 1), 2) == 1.41 and clamp(int(pos.x), 0, 2) == 2",
    ],
)
def test_it_holds_where_the_transition_fired(condition):
    heroes, layout, records = ticked(condition)
    fired = heroes.is_in("B").tolist()
    assert Predicate(condition, layout).holds(records, records).tolist() == fired
    assert len(set(fired)) == 2


@pytest.mark.parametrize(
    ("condition", "refusal"),
    [("chance(0.5)", "no value between ticks"), ("Map.exit.x > 0", "not a field of the actor")],
)
def test_what_no_row_holds_is_refused(condition, refusal):
    with pytest.raises(RefusalError, match=refusal):
        Predicate(condition, ticked(condition)[1])
