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


class Poke(tw.Event): ...


@tw.state
def take_the_id_for_a_body(me: tw.Write[Body], bodies: tw.Others[Body]) -> None:
    if other := bodies.nearest(me.pos):
        me.hp = other.hp


@tw.state
def send_to_a_body(bodies: tw.Others[Body], outbox: tw.Outbox) -> None:
    for other in bodies:
        outbox.send(other, Poke())


@tw.state
def send_to_the_near(me: Body, bodies: tw.Others[Body], outbox: tw.Outbox) -> None:
    outbox.send(bodies.near(me.pos, 1.0), Poke())


@tw.state
def send_all_to_one(me: Body, bodies: tw.Others[Body], outbox: tw.Outbox) -> None:
    outbox.send_all(bodies.nearest(me.pos), Poke())


@tw.state
def look_for_a_body(me: tw.Write[Body], bodies: tw.Others[Body]) -> None:
    for other in bodies.near(me.pos, 1.0):
        if other in bodies:
            me.hp = 0


@tw.state
def index_by_a_body(me: tw.Write[Body], bodies: tw.Others[Body], purses: tw.Others[Purse]) -> None:
    for other in bodies:
        me.hp = purses[other].gold


@tw.state
def look_among_the_near(me: tw.Write[Body], purse: Purse, bodies: tw.Others[Body]) -> None:
    if purse.target not in bodies.near(me.pos, 1.0):
        me.hp = 0


@tw.state
def search_from_a_body(me: Body, bodies: tw.Others[Body]) -> None:
    bodies.near(me, 1.0)


@tw.state
def despawn_another(purse: Purse, outbox: tw.Outbox) -> None:
    outbox.despawn(purse.target)


@tw.state
def spawn_a_function(outbox: tw.Outbox) -> None:
    outbox.spawn(rob)


class Turn(tw.Lease, slots=1): ...


@tw.state
def expect_none(me: tw.Write[Body], bodies: tw.Others[Body]) -> None:
    other = bodies.nearest(me.pos)
    if other is not None:
        me.hp = 0


@tw.state
async def expect_an_answer(turn: Turn) -> None:
    while not turn.claim():
        await tw.next_tick()


def heal(me, target=None):
    if target is not None:
        me.hp += 1


@tw.state
def pass_the_id_on(me: tw.Write[Body], bodies: tw.Others[Body], turn: Turn) -> None:
    turn.claim()
    if target := bodies.nearest(me.pos):
        heal(me, target)


def test_an_id_may_be_tested_for_truth_and_handed_to_a_helper():
    assert not tw.load(pass_the_id_on).warnings


@pytest.mark.parametrize(
    ("logic", "words"), [(expect_none, "0 for nobody"), (expect_an_answer, "turn.held")]
)
def test_a_test_that_cannot_vary_is_warned_of(logic, words):
    (warning,) = tw.load(logic).warnings
    assert warning.code == "constant-test"
    assert words in warning.hint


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
        (take_the_id_for_a_body, "write bodies[target].hp"),
        (send_to_a_body, "give its .id"),
        (send_to_the_near, "write outbox.send_all"),
        (send_all_to_one, "call send with its id"),
        (look_for_a_body, "looks in bodies for a Body, not an actor's id"),
        (index_by_a_body, "give its .id"),
        (look_among_the_near, "write target in bodies"),
        (search_from_a_body, "give a field, such as .pos"),
        (despawn_another, "send it an event"),
        (spawn_a_function, 'write "rob", in quotes'),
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
