"""The new field types from the game's side: fields, columns, batch operators and bad input."""

import json

import numpy as np
import pygame
import pytest

import tickwise as tw
from tests.runtime.kit import faults, populate, run
from tests.values.courier import (
    Body,
    Grade,
    Handed,
    Parcel,
    Show,
    Told,
    Town,
    couriers,
    display,
    state_of,
)

IDLE = "layers: {main: {states: {Idle: }}}"


def test_vectors_go_to_and_from_pygame():
    _, people = couriers()
    ann = people.spawn(pos=pygame.Vector2(3, 4), route=[pygame.Vector2(1, 2)])
    ann.context.pos += pygame.Vector2(1, 1)
    assert (repr(ann.context.pos), ann.context.route) == ("Vec2(4.0, 5.0)", [(1, 2)])
    assert pygame.Vector2(1, 0) + ann.context.pos == pygame.Vector2(ann.context.pos) + (1, 0)  # noqa: RUF005
    surface = pygame.Surface((9, 9))
    pygame.draw.circle(surface, "red", ann.context.pos, 1)
    pygame.draw.lines(surface, "blue", False, [*ann.context.route, ann.context.marks[0][:2]])
    assert surface.get_at((4, 5)) == pygame.Color("red")
    people.context.pos = [pygame.Vector2(7, 8)]
    assert people.context.pos.tolist() == [[7, 8]]


def test_logic_that_uses_pygames_vector_is_told_of_ours():
    @tw.state
    def shove(body: tw.Write[Body]) -> None:
        body.pos = pygame.Vector2(body.pos) * 2

    world, actors = populate("layers: {main: {states: {A: {logic: shove}}}}", [shove])
    assert [each.hint[:11] for each in actors.graph.warnings] == ["use tw.Vec2"]
    actor = actors.spawn(pos=(1, 2))
    world.tick()
    assert actor.context.pos == (2, 4)


def test_a_list_is_changed_in_place_and_that_is_rewound():
    world, people = couriers()
    ann = people.spawn()
    ann.suspend()
    world.tick()
    route = ann.context.route
    route.append((1, 2))
    ann.context.route.insert(0, (0, 0))
    route += [(5, 5)]
    people.context.route[0].append((6, 6))
    world.shared(Town).stops.pop(0)
    assert (ann.context.route.pop(), world.shared(Town).stops) == ((6, 6), [(2, 2)])
    assert ann.context.route == route == [(0, 0), (1, 2), (5, 5)]
    world.tick()
    world.rewind(1)
    assert (ann.context.route, world.shared(Town).stops) == ([], [(2, 0), (2, 2)])


def test_columns():
    world, people = couriers()
    people.spawn_many(3, pos=[(0, 0), (1, 1), (2, 2)], name=["a", "b", "a"], route=[(9, 9)])
    context = people.context
    assert (context.pos.shape, context.marks.shape) == ((3, 2), (3, 2, 3))
    context.pos[:, 1] += 10
    context.name[context.name == "a"] = "z"
    context.route = [[], [(1, 1), (2, 2)], []]
    context.last.weight[1] = 9
    context.last["label"] = "p"
    people.intents.heading = np.ones((3, 2))
    assert (people[2].context.pos, people[0].intents.heading) == ((2, 12), (1, 1))
    assert context.name.tolist() == list(context.name) == ["z", "b", "z"]
    assert [len(route) for route in context.route] == [0, 2, 0]
    assert people[1].context.last == Parcel("p", weight=9)
    assert (context.last != Parcel("p")).tolist() == [False, True, False]
    held = context.pos, context.name
    world.tick()
    for column, value in zip(held, ((0, 0), "late"), strict=True):
        with pytest.raises(ValueError, match="read-only"):
            column[0] = value


@pytest.mark.parametrize(
    ("name", "value", "error", "words"),
    [
        ("pos", (1, 2, 3), ValueError, r"expected Vec2, which has 2 values \(x, y\), got 3"),
        ("pos", 3.0, TypeError, "expected Vec2, got 3.0"),
        ("pos", "ab", TypeError, "expected Vec2"),
        ("pos", (1, None), TypeError, "Vec2.y: expected float"),
        ("pos", np.zeros(3), ValueError, "2"),
        ("route", [(0, 0)] * 5, ValueError, "holds up to 4 items, not 5"),
        ("name", 7, TypeError, "expected str, got 7"),
        ("name", "x" * 1025, ValueError, "at most 1,024 characters, and this has 1,025"),
        ("last", {"wieght": 1}, ValueError, 'no member "wieght": did you mean "weight"'),
        ("last", Parcel("a", grade=5), ValueError, "Parcel.grade: 5 is not a valid Grade"),
    ],
)
def test_a_bad_value_is_refused_by_name_and_changes_nothing(name, value, error, words):
    world, people = couriers()
    ann, *_ = people.spawn_many(3, route=[(1, 1)])
    before = world.checksum()
    for attempt in (
        lambda: setattr(ann.context, name, value),
        lambda: setattr(people.context, name, [value] * 3),
        lambda: people.spawn(**{name: value}),
    ):
        with pytest.raises((error, ValueError), match=f"cannot set (context )?{name}: "):
            attempt()
    with pytest.raises(error, match=words):
        setattr(ann.context, name, value)
    assert world.checksum() == before


def test_a_grid_is_a_numpy_array_that_may_be_replaced_by_one_of_another_shape():
    world, people = couriers()
    ann, town = people.spawn(), world.shared(Town)
    town.tolls[0, 1] = 50
    world.tick()
    town.tolls = np.arange(8).reshape(4, 2).T
    world.tick()
    assert ann.context.fees == 50 + 4 + 3
    with pytest.raises(ValueError, match="expected two dimensions, got 1"):
        town.tolls = [1, 2]
    sums = set()
    for shape in ((2, 4), (4, 2)):
        town.tolls = np.zeros(shape, int)
        sums.add(world.checksum())
    assert len(sums) == 2


def test_a_batch_operator_gets_columns_and_an_operator_with_the_actor_may_build_text(engine):
    @tw.operator(batch=True)
    def blow(body: tw.Write[Body], told: Told, town: Town, tick: tw.Tick) -> None:
        body.pos += (told.heading + town.wind) * tick.dt
        body.name[told.word == "hush"] = f"{town.motto} {tick.number}"
        body.fees = town.tolls[1, 2] + body.last.weight

    @tw.operator
    def sign(actor: tw.Actor, seal: tw.Write[Seal]) -> None:
        seal.seal = f"by {actor.key}"

    world, actors = populate(IDLE, engine=engine, operators=[blow, sign], hz=2)
    ann, bob = actors.spawn("ann", heading=(0, 2)), actors.spawn("bob", word="hush")
    world.tick()
    assert (ann.context.pos, ann.context.name, ann.context.fees) == ((0.25, 1), "guard", 7)
    assert (bob.context.name, bob.context.seal) == ("haste 1", "by bob")


class Seal(tw.Context):
    seal: str


def test_events_carry_every_type_and_feed_intents():
    @tw.adapter
    def label_of(handed: Handed) -> str:
        return handed.parcel.label

    text = """
    intents:
      pull: {type: Vec2, reduce: sum}
      via: {type: str, up_to: 2}
      label: {type: str}
    context: {seen: {type: Vec2}}
    events:
      - {event: Handed, intent: pull, field: at}
      - {event: Handed, intent: via, field: via}
      - {event: Handed, intent: label, adapter: label_of}
    """
    world, actors = populate(f"{text}{IDLE}", [Handed, label_of])
    actor = actors.spawn()
    actor.send(Handed(Parcel("a"), (1, 2)))
    actor.send(Handed(Parcel("b"), at=pygame.Vector2(3, 4), via=["sea", "air"]))
    with pytest.raises(ValueError, match=r"Handed\.via: the list holds up to 2 items, not 3"):
        actor.send(Handed(via="a b c".split()))  # noqa: SIM905
    with pytest.warns(RuntimeWarning, match="only the last counted"):
        world.tick()
    lines = str(actor.trace()).splitlines()
    assert [line.strip() for line in lines if " fed " in line] == [
        "Handed fed pull = (1, 2)",
        "Handed fed pull = (4, 6)",
        'Handed fed via = ["post"]',
        'Handed fed via = ["sea", "air"]',
        'Handed fed label = "a"',
        'Handed fed label = "b"',
    ]


def test_the_deepest_state_wins_an_operation_and_a_trace_says_who_lost(engine):
    @tw.state
    class Paint:
        tag: int = 0
        at: tw.Vec2 = tw.Vec2()

        def update(self, show: Show) -> None:
            show.facing = self.at
            show.sparks.append(self.tag)

        def exit(self, show: Show) -> None:
            show.facing, show.sparks = -self.at, [-self.tag]

    text = """
    layers:
      main:
        states:
          Outer:
            logic: Paint
            config: {tag: 1, at: [1, 1]}
            states: {Inner: {logic: Paint, config: {tag: 2, at: [2, 2]}}}
          Done:
        transitions: [{from: Inner, to: Done, after: 1s}]
    """
    world, actors = populate(text, [Paint], engine, [display], hz=2)
    actor = actors.spawn()
    world.tick()
    assert (actor.context.faced, actor.context.sparked) == ((2, 2), [1, 2])
    world.tick()
    assert (actor.context.faced, actor.context.sparked) == ((-2, -2), [-2])
    trace = actor.trace()
    assert "Show.facing = (-2, -2)" in str(trace)
    assert "over (-1, -1)" in str(trace)
    operations = json.loads(trace.to_json())["operations"]
    assert [each["value"] for each in operations] == [[-2, -2], "idle", [-2]]


def test_a_trace_spells_records_lists_and_text():
    world, people = couriers()
    ann = people.spawn(word="Ann", codes=[3])
    run(world, 2)
    text = str(ann.trace())
    assert 'word = "Ann"' in text
    assert "set route = [(2, 2), (0, 1)]" in text
    assert "given home = (0, 1)" in text
    assert json.loads(ann.trace().to_json())["tick"] == 2
    assert json.dumps(people.graph.manifests.as_dict())
    assert people.graph.manifests.context["bag"].default == [Parcel("map", grade=Grade.PLAIN)]


def declared(field):
    return populate(f"context:\n  field: {field}\n{IDLE}", [Body])[1].spawn().context.field


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("{type: Vec2, default: [0, 1]}", tw.Vec2(0, 1)),
        ("{type: tw.Vec3}", tw.Vec3()),
        ("{type: Vec2, up_to: 16}", []),
        ("{type: Vec2, up_to: 2, default: [[1, 2], {y: 3}]}", [tw.Vec2(1, 2), tw.Vec2(0, 3)]),
        ("{up_to: 4, default: [1, 2]}", [1, 2]),
        ("{type: str, default: guard}", "guard"),
        ("{type: str, default: [a, b]}", ("a", "b")),
        ("{type: Parcel, default: {grade: RUSH}}", Parcel("", grade=Grade.RUSH)),
    ],
)
def test_an_asset_declares_them(field, value):
    assert repr(declared(field)) == repr(value)


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ("{type: Vec2, default: [0, 1, 2]}", '"field" has 2 values, not 3'),
        ("{type: Vec2, default: [0, a]}", 'y of "field" is float, not "a"'),
        ("{type: Vector2}", 'did you mean "Vec2"'),
        ("{type: 'List[int]'}", "up_to: 16"),
        ("{type: int, up_to: 0}", "a list holds from 1 up to 65,536 items"),
        ("{type: int, up_to: 1, default: [1, 2]}", "holds up to 1 items, not 2"),
        ("{type: 'int[2]', up_to: 3}", "a list cannot hold arrays"),
        ("{type: str, default: 12}", "put it in quotes"),
        (f"{{type: str, default: {'x' * 1025}}}", "at most 1,024 characters"),
        ("{type: Parcel, default: {lable: a}}", 'did you mean "label"'),
        ("guard", "{type: str, default: ...}"),
    ],
    ids=lambda text: text[:40],
)
def test_an_asset_is_told_what_is_wrong(field, words):
    with pytest.raises(tw.CompileError) as raised:
        declared(field)
    assert words in str(raised.value)


def test_a_read_only_list_cannot_be_changed_even_where_no_check_sees_it():
    @tw.state
    def sneak(body: Body) -> None:
        (body.route,)[0].append((1, 1))

    world, actors = populate("layers: {main: {states: {A: {logic: sneak}}}}", [sneak])
    actors.spawn()
    heard = faults(actors)
    world.tick()
    assert "cannot change Body.route: its block is read-only here" in heard[0].message
    assert state_of(actors)[0]["route"] == []
