"""Mistakes in looking at other actors are found when the graph compiles."""

import pytest

import tickwise as tw


class Body(tw.Context, position="pos"):
    pos: tw.Vec2
    hp: int = 3
    bag: tw.List[int] = tw.up_to(2)


class Purse(tw.Context):
    gold: int
    target: tw.ActorId


class Nerves(tw.Signals):
    hit: bool


@tw.state
def wound(me: Body, bodies: tw.Others[Body]) -> None:
    for other in bodies.near(me.pos, 1.0):
        other.hp = 0


@tw.state
def rob(bodies: tw.Others[Body]) -> None:
    bodies[1].bag.clear()


@tw.state
def misspell(me: tw.Write[Body], bodies: tw.Others[Body]) -> None:
    for other in bodies:
        me.hp = other.hpp


@tw.state
def skip_the_id(me: tw.Write[Body], bodies: tw.Others[Body]) -> None:
    me.hp = bodies.hp


@tw.state
def search_nowhere(me: tw.Write[Purse], purses: tw.Others[Purse]) -> None:
    me.target = purses.nearest((0, 0), 1.0)


class Flyer(tw.Context):
    high: tw.Vec3


@tw.state
def search_in_depth(me: Flyer, bodies: tw.Others[Body]) -> None:
    bodies.nearest(me.high)


@tw.state
def skip_the_radius(me: Body, bodies: tw.Others[Body]) -> None:
    bodies.near(me.pos)


@tw.state
def take_to_write(bodies: tw.Write[tw.Others[Body]]) -> None: ...


@tw.state
def take_signals(nerves: tw.Others[Nerves]) -> None: ...


@tw.state
async def wait_for_each(bodies: tw.Others[Body]) -> None:
    for _ in bodies:
        await tw.next_tick()


@tw.state
async def keep_one(me: tw.Write[Body], bodies: tw.Others[Body]) -> None:
    other = bodies[1]
    await tw.next_tick()
    me.hp = other.hp


def refusal(state, logic):
    with pytest.raises(tw.CompileError) as caught:
        tw.loads(f"tickwise: 1\nlayers: {{main: {{states: {{A: {state}}}}}}}", logic)
    return str(caught.value)


@pytest.mark.parametrize(
    ("logic", "words"),
    [
        (wound, "another actor can only be read"),
        (rob, "another actor can only be read"),
        (misspell, 'did you mean "hp"'),
        (skip_the_id, "bodies[target].hp"),
        (search_nowhere, "Purse has no position"),
        (search_in_depth, "gives bodies.nearest a Vec3, and the position of Body is Vec2"),
        (skip_the_radius, "it is bodies.near(point, radius)"),
        (take_to_write, "another actor can only be read"),
        (take_signals, "a subclass of tw.Context or tw.Intent"),
        (wait_for_each, "copy the ids into a tw.List"),
        (keep_one, "bad-local"),
    ],
)
def test_in_logic(logic, words):
    assert words in refusal(f"{{logic: {logic.__name__}}}", [logic])


@pytest.mark.parametrize(
    ("statement", "words"),
    [
        ("gold = target.hpp", 'did you mean "hp"'),
        ("gold = 1 if target.hit else 0", "only its own actor sees"),
        ("gold = 1 if alive(gold) else 0", "alive takes an ActorId"),
        ("target.hp = 1", "send it an event"),
        ("target.bag.clear()", "not a statement that an asset can make"),
    ],
)
def test_in_an_asset(statement, words):
    assert words in refusal(f"{{on_update: '{statement}'}}", [Body, Purse, Nerves])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"position": "poss"}, 'did you mean "pos"'),
        ({"position": "hp"}, "declare it as tw.Vec2 or tw.Vec3"),
        ({"wrap": (1, 1)}, "needs position="),
        ({"position": "pos", "wrap": 5}, "must be 2 sizes"),
        ({"position": "pos", "wrap": (5, 0)}, "write None for an axis that does not wrap"),
    ],
)
def test_in_the_class_line(options, words):
    class Odd(tw.Context, **options):
        pos: tw.Vec2
        hp: int

    @tw.state
    def use(odd: Odd) -> None: ...

    assert words in refusal("{logic: use}", [use])
