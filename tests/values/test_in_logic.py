"""Vectors, records, lists, text and grids as logic uses them, on both engines."""

import math
import random
from types import SimpleNamespace

import numpy as np
import pytest

import tickwise as tw
from tests.runtime.kit import faults, populate, run
from tests.values.courier import Grade, Handed, Parcel, Town, couriers, state_of

ONE_STATE = "layers: {main: {states: {Only: {logic: %s}}}}"


def test_a_courier_walks_its_route_and_hands_parcels_on(engine, taken_over):
    world, people = couriers(engine=engine)
    ann, bob = people.spawn(name="Ann"), people.spawn(pos=(9, 0), bag=[])
    heard = []
    people.on_event(Handed)(lambda actor, event: heard.append(event))
    world.tick()
    assert ann.context.pos == tw.Vec2(1, 0)
    assert ann.context.route == [(2, 0), (2, 2), (0, 1)]
    assert (ann.context.faced, ann.context.said, ann.context.fees) == ((1.5, 0), "junior", 1)
    bob.intents.codes, bob.intents.word = [4, 5], "Swan"
    run(world, 2)
    handed = Parcel("Ann", tw.Vec2(1, 1), 2, Grade.PLAIN, ann.id)
    assert heard == [Handed(handed, tw.Vec2(2, 0), ["post"])]
    assert ann.context.marks == ((2, 0, 7), (0, 0, 2))
    assert (ann.context.bag, ann.context.said) == ([], "idle")
    assert bob.context.last == handed
    assert bob.context.bag == [Parcel("Ann", tw.Vec2(2, 0), 2, Grade.RUSH)]
    assert bob.context.bag[0].grade is Grade.RUSH
    assert (bob.context.name, bob.context.said, bob.context.sparked) == ("haste", "haste", [4, 5])
    assert not taken_over


def test_the_engines_agree_on_couriers_whatever_the_game_sets(taken_over):
    sums = []
    for engine in ("python", "native"):
        source = random.Random(3)
        world, people = couriers(engine=engine)
        people.spawn_many(5, name=list("abcdé"))
        for _ in range(60):
            actor = source.choice(people)
            actor.intents.word = source.choice(["", "Swan", "Rook", "ψ" * source.randint(1, 9)])
            actor.intents.codes = range(source.randint(0, 3))
            actor.signals.rest = source.random() < 0.3
            if source.random() < 0.2:
                town = world.shared(Town)
                town.inns = ["Rook", "Crown"][: source.randint(0, 2)]
                town.tolls = np.arange(12).reshape(source.choice([2, 3, 4]), -1)
            world.tick()
        sums.append((world.checksum(), state_of(people)))
    assert sums[0] == sums[1]
    assert not taken_over


class Given(tw.Intent):
    a: tw.Vec2
    b: tw.Vec2
    c: tw.Vec3
    d: tw.Vec3
    k: float


class Found(tw.Context):
    flat: tw.List[tw.Vec2] = tw.up_to(16)
    solid: tw.List[tw.Vec3] = tw.up_to(16)
    numbers: tw.List[float] = tw.up_to(20)


def common(u, v, k, vectors, numbers):
    vectors.extend((u + v, u - v, -u, u * k, 2 * u, u / 4, u.normalized(), u.lerp(v, k)))
    vectors.extend((u.move_towards(v, k), u.clamp_length(k)))
    numbers.extend((u.length(), u.distance_to(v), u.dot(v), u == v, bool(u), not u, u[-1]))


@tw.state
def compute(given: Given, found: tw.Write[Found]) -> None:
    a, b, k = given.a, given.b, given.k
    found.flat, found.solid, found.numbers = [], [], ()
    common(a, b, k, found.flat, found.numbers)
    common(given.c, given.d, k, found.solid, found.numbers)
    x, y = a
    found.flat.extend((a.rotated(k), (1, 2) - a, (y, x) + b, tw.Vec2(y=3), tw.Vec2(1, k)))  # noqa: RUF005
    found.solid.extend((given.c.cross(given.d), tw.Vec3(*a, k)))
    found.numbers.extend((a.angle(), a.cross(b)))
    found.numbers.extend((1.0, 2.0, *a))


def test_vector_arithmetic_gives_the_same_bits_in_logic_as_in_the_game(engine, taken_over):
    world, actors = populate(ONE_STATE % "compute", [compute], engine)
    numbers = np.random.default_rng(5).normal(size=(40, 11)) * 3
    numbers[0], numbers[1, 2:4] = 0, numbers[1, :2]
    a, b, c, d, k = np.split(numbers, [2, 4, 7, 10], axis=1)
    actors.spawn_many(40, a=a, b=b, c=c, d=d, k=abs(k[:, 0]))
    world.tick()
    for actor in actors:
        expected = SimpleNamespace()
        plain = {name: getattr(actor.intents, name) for name in "abcdk"}
        compute(SimpleNamespace(**plain), _Lists(expected))
        assert state_of([actor]) == [vars(expected)]
    assert not taken_over


class _Lists:
    """A block whose fields are Python's own lists."""

    def __init__(self, fields):
        vars(self)["fields"] = fields

    def __getattr__(self, name):
        return getattr(self.fields, name)

    def __setattr__(self, name, items):
        setattr(self.fields, name, list(items))


def test_vector_methods():
    v = tw.Vec2(3, 4)
    assert (v.length(), v.normalized(), tw.Vec2().normalized()) == (5, (0.6, 0.8), (0, 0))
    assert (v.distance_to((0, 8)), v.dot((2, 1)), v.cross((2, 1))) == (5, 10, -5)
    assert (v.lerp((5, 8), 0.5), v.clamp_length(2.5), v.clamp_length(9)) == ((4, 6), (1.5, 2), v)
    assert (v.move_towards((3, 9), 2), v.move_towards((3, 5), 2)) == ((3, 6), (3, 5))
    assert tw.Vec2(0, 2).angle() == math.pi / 2
    assert v.rotated(math.pi / 2) == pytest.approx((-4, 3))
    assert tw.Vec3(1, 0, 0).cross((0, 1, 0)) == (0, 0, 1)
    assert (repr(v + [1, 1]), repr(2 * tw.Vec3(z=1))) == ("Vec2(4.0, 5.0)", "Vec3(0.0, 0.0, 2.0)")  # noqa: RUF005
    with pytest.raises(TypeError):
        v * v


class Order(tw.Intent):
    action: int
    place: int
    item: int


class Stack(tw.Context):
    items: tw.List[np.int8] = tw.up_to(5)
    answer: int


@tw.state
def obey(order: Order, stack: tw.Write[Stack]) -> None:
    items, action, place, item = stack.items, order.action, order.place, order.item
    if action == 0:
        items.append(item)
    elif action == 1:
        items.insert(place, item)
    elif action == 2:
        stack.answer = items.pop(place)
    elif action == 3:
        items.remove(item)
    elif action == 4:
        items[place] = item
    elif action == 5:
        stack.answer = items[place] + 10 * items.count(item) + 100 * (item in items)
    elif action == 6:
        items.extend(items)
    elif action == 7:
        stack.items = [item, place] if place else [item, item]
    elif action == 8:
        stack.answer = sum(items) + items.index(item) + (max(items) if items else 0)
    elif item == 0:
        items.clear()


def test_a_list_does_as_pythons_does_and_faults_where_that_raises(engine, taken_over):
    source, model = random.Random(1), SimpleNamespace(items=[], answer=0)
    world, actors = populate(ONE_STATE % "obey", [obey], engine)
    actor, heard, refusals = actors.spawn(), faults(actors), 0
    for _ in range(600):
        order = {"action": source.randrange(10), "place": source.randint(-7, 6)}
        order["item"] = source.choice([0, 1, 2, 3, -128, 128])
        for name, value in order.items():
            setattr(actor.intents, name, value)
        after = SimpleNamespace(items=list(model.items), answer=model.answer)
        try:
            obey(SimpleNamespace(**order), after)
            fits = len(after.items) <= 5 and 128 not in after.items
        except (IndexError, ValueError):
            fits = False
        model, refusals = after if fits else model, refusals + (not fits)
        actor.recover()
        world.tick()
        assert (state_of(actors), len(heard)) == ([vars(model)], refusals), order
    assert len(taken_over) == (refusals if engine == "native" else 0)
    full = "Stack.items is full: it holds up to 5 items. Test its len() first, or raise its up_to"
    assert any(full in fault.message for fault in heard)


class Mistake(tw.Intent):
    which: int
    y: int


class Kept(tw.Context):
    pos: tw.Vec2 = tw.Vec2(1, 2)
    name: str = "a"
    parcel: Parcel


@tw.state
def blunder(mistake: Mistake, kept: tw.Write[Kept], town: Town) -> None:
    kept.pos, kept.name = (8, 8), ("b", "c")[mistake.y % 2]
    if mistake.which == 1:
        kept.pos = (1.0, 2.0, 3.0)
    elif mistake.which == 2:
        kept.name = "guard " + str(mistake.y)
    elif mistake.which == 3:
        kept.parcel = kept.parcel._replace(weight=256)
    elif mistake.which == 4:
        kept.parcel = kept.parcel._replace(grade=7)
    elif mistake.which == 5:
        kept.pos = (town.tolls[mistake.y, 3], 0)
    elif mistake.which == 6:
        kept.name = 4


@pytest.mark.filterwarnings("ignore:blunder uses str")
@pytest.mark.parametrize(
    ("which", "words"),
    [
        (1, "Kept.pos is Vec2, and cannot hold (1.0, 2.0, 3.0): that has 3 values, and Vec2 has 2"),
        (2, "Kept.name is str, and cannot hold 'guard 0': logic cannot build new text"),
        (
            3,
            "Kept.parcel is Parcel, and cannot hold Parcel(label='', to=Vec2(1.0, 1.0), weight=256",
        ),
        (4, "7 is not a valid Grade"),
        (5, "IndexError"),
        (6, "Kept.name is str, and cannot hold 4"),
    ],
)
def test_a_value_that_does_not_fit_is_a_fault_that_loses_nothing(engine, which, words):
    world, actors = populate(ONE_STATE % "blunder", [blunder], engine)
    wrong, right, heard = actors.spawn(which=which), actors.spawn(y=1), faults(actors)
    world.tick()
    assert [words in fault.message for fault in heard] == [True], heard
    assert (wrong.context.pos, wrong.context.name) == ((1, 2), "a")
    assert (right.context.pos, right.context.name) == ((8, 8), "c")
