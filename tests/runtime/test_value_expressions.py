"""Vectors, records, lists, text and grids in an asset's expressions and statements."""

import json
import math
import sys
from enum import IntEnum
from typing import NamedTuple

import numpy as np
import pytest

import tickwise as tw
from tests.compiler.kit import errors
from tests.engine.ways import through_the_sieve
from tests.runtime.kit import faults, populate, run
from tickwise import Vec2, Vec3

LOGIC = sys.modules[__name__]


class Kind(IntEnum):
    Key = 0
    Gem = 1


class Loot(NamedTuple):
    kind: Kind = Kind.Key
    count: int = 1
    at: tw.Vec2 = Vec2(0, 0)
    tag: str = ""


class Hero(tw.Context):
    pos: tw.Vec2 = Vec2(3, 4)
    up: tw.Vec3 = Vec3(0, 2, 0)
    held: Loot = Loot(Kind.Gem, 2, Vec2(1, 1), "red")
    route: tw.List[tw.Vec2] = tw.up_to(3)
    keys: tw.List[int] = tw.up_to(4)
    name: str = "ann"
    n: int = 1


class Map(tw.Shared):
    tiles: tw.Array[tw.Array[int]]
    exit: tw.Vec2
    weather: str = "fair"


class Found(tw.Event):
    loot: Loot
    by: str = "nobody"
    way: tw.List[tw.Vec2] = tw.up_to(2)


def asset(state="{}", keys="on: Found", context="{}"):
    layer = f"states: {{A: {state}, B: {{}}}}, transitions: [{{from: A, to: B, {keys}}}]"
    return f"context: {context}\nlayers: {{main: {{{layer}}}}}"


def started(text, engine="python", count=1):
    world, heroes = populate(text, LOGIC, engine)
    heroes.spawn_many(count, route=[(1, 2), (5, 6)], keys=[7, 9])
    if "Map." in text:
        world.shared(Map).tiles, world.shared(Map).exit = [[1, 2, 3], [4, 5, 6]], (6, 8)
    return world, heroes


VALUES = {
    "pos + (1, n) - Vec2(y=2)": Vec2(4, 3),
    "-pos * 2 + n * pos / 2": Vec2(-4.5, -6),
    "pos.length() + pos.x + pos[-1]": 12.0,
    "pos.distance_to(Map.exit)": 5.0,
    "pos.normalized().dot((1, 0)) + pos.cross(route[0])": 2.6,
    "pos.lerp(route[1], 0.5)": Vec2(4, 5),
    "pos.move_towards((3, 0), n).clamp_length(10)": Vec2(3, 3),
    "Vec2(n, 0).rotated(1).angle()": math.atan2(math.sin(1), math.cos(1)),
    "up.cross((1, 0, 0))": Vec3(0, 0, -2),
    "pos if n > 1 else (0, n)": Vec2(0, 1),
    "held.count + held.at.y + route[-1].x": 8.0,
    "len(route) + keys[n]": 11,
    "Map.tiles[n][2] * 10 + Map.tiles[0, n] + len(Map.tiles[0]) * 100": 362,
    "held.tag if name == 'ann' else 'none'": "red",
    "Map.weather": "fair",
    "9 in keys and 8 not in keys and (5, 6) in route and 5 in Map.tiles[1]": True,
    "name in ('bob', 'ann') and Map.weather != 'rain' and held.kind == Kind.Gem": True,
    "held == Loot(Kind.Gem, n + 1, (1, 1), 'red') and pos != (3, 5)": True,
    "not route": False,
    "pos and up and not pos - pos and not up * 0": True,
    "1 if Vec2(0, n) else 2": 1,
}


def test_expressions_give_what_logic_would(engine):
    context = {f"v{at}": {"type": type(v).__name__} for at, v in enumerate(VALUES.values())}
    statements = json.dumps([f"v{at} = {text}" for at, text in enumerate(VALUES)])
    world, heroes = started(
        asset(f"{{on_update: {statements}}}", context=json.dumps(context)), engine
    )
    world.tick()
    assert [getattr(heroes[0].context, name) for name in context] == list(VALUES.values())


def test_statements_store_them_and_events_carry_them(engine):
    text = """
        layers:
          main:
            states:
              A:
                on_enter:
                  - pos += (1, 1)
                  - route.append(pos)
                  - route.pop(0)
                  - route[0] = (n, n)
                  - keys = [n, 2, 3]
                  - keys.insert(0, 8)
                  - keys.remove(2)
                  - keys.pop()
                  - emit(Found(Loot(count=9, at=pos), way=[pos]))
                  - emit(Found((Kind.Gem, 5, pos * 2, name), by="bob", way=route))
              B: {on_enter: [held = Found.loot, route.clear(), "route.append(Found.way[-1])"]}
              C: {on_enter: "keys = []"}
            transitions:
              - {from: A, to: B, on: Found, when: Found.by == "bob", do: name = Found.by}
              - {from: B, to: C, when: route}
    """
    world, heroes = started(text, engine)
    hero = heroes[0].context
    world.tick()
    assert (hero.route, hero.keys) == ([(1, 1), (4, 5)], [8, 1])
    run(world, 3)
    assert (hero.name, hero.route, hero.keys) == ("bob", [(4, 5)], [])
    assert hero.held == Loot(Kind.Gem, 5, Vec2(8, 10), "ann")


@pytest.mark.parametrize(
    ("statement", "words"),
    [("route.append(pos)", "route"), ("n = keys[2]", "IndexError")],
)
def test_a_full_list_or_a_missing_item_is_a_fault(statement, words):
    world, heroes = started(asset(f'{{on_update: "{statement}"}}'))
    heard = faults(heroes)
    run(world, 2)
    assert words in heard[0].message


@pytest.mark.parametrize(
    "condition",
    ["pos.x > 6 and n == 1", "held.at.y <= pos.y - 3", "name == 'bob' and n > 0", "pos == (7, 7)"],
)
@through_the_sieve()
def test_the_sieve_and_the_gates_rule_out_no_transition_that_holds(condition, engine):
    world, heroes = started(asset(keys=f'when: "{condition}"'), engine, 400)
    chosen = np.arange(400) % 50 == 7
    heroes.context.pos = np.where(chosen[:, None], 7.0, 3.0).repeat(2, axis=1)
    heroes.context.name = np.where(chosen, "bob", "ann").tolist()
    world.tick()
    assert heroes.is_in("B").tolist() == chosen.tolist()


@pytest.mark.parametrize(
    ("condition", "details"),
    [
        ("pos.x > 5", "pos.x = 3"),
        ("pos.length() > 5", "pos.length() = 5, pos = (3, 4)"),
        ("name == 'bob'", 'name = "ann"'),
        ("held.kind == Kind.Key", "held.kind = Kind.Gem"),
        ("3 in keys", "keys = [7, 9]"),
        ("Map.tiles[n][0] == 0", "Map.tiles[n][0] = 4, n = 1"),
    ],
)
def test_why_shows_the_values(condition, details):
    world, heroes = started(asset(keys=f'when: "{condition}"'))
    world.tick()
    (attempt,) = heroes[0].trace().layers[0].transitions
    assert attempt.reason == f"{condition} was false ({details})"


@pytest.mark.parametrize(
    ("statement", "code", "culprit"),
    [
        ("pos = (1, 2, 3)", "bad-type", "(1, 2, 3)"),
        ("pos = up", "bad-type", "up"),
        ("pos = pos + up", "bad-type", "pos + up"),
        ("pos = pos * pos", "bad-type", "pos * pos"),
        ("pos = 1 / pos", "bad-type", "1 / pos"),
        ("pos = pos / 0", "bad-number", "pos / 0"),
        ("pos.x = 1", "read-only", "pos"),
        ("pos[0] = 1", "read-only", "pos"),
        ("pos.normalized()", "unsupported-syntax", "pos.normalized()"),
        ("n = int(pos.z)", "unknown-name", "pos.z"),
        ("n = int(pos.length)", "bad-type", "pos.length"),
        ("n = int(up.angle())", "unknown-name", "up.angle()"),
        ("n = int(pos.dot())", "bad-type", "pos.dot()"),
        ("n = int(pos[n])", "bad-index", "n"),
        ("n = int(pos > pos)", "bad-type", "pos > pos"),
        ("n = int(name)", "bad-type", "int(name)"),
        ("n = int(keys == keys)", "bad-type", "keys == keys"),
        ("n = int(1 in Map.tiles)", "bad-type", "1 in Map.tiles"),
        ("n = keys.pop()", "bad-type", "keys.pop()"),
        ("name = name + 'x'", "bad-type", "name + 'x'"),
        ("name = 3", "bad-type", "3"),
        ("keys = [1, 2, 3, 4, 5]", "bad-type", "[1, 2, 3, 4, 5]"),
        ("keys.append(0.5)", "bad-type", "0.5"),
        ("keys.sort()", "unknown-name", "keys.sort()"),
        ("held = Loot(cuont=2)", "unknown-name", "cuont=2"),
    ],
)
def test_a_mistake_is_pointed_at(statement, code, culprit):
    text = "tickwise: 1\nname: Test\n" + asset(f'{{on_update: "{statement}"}}')
    assert errors(text, LOGIC) == [(code, culprit)]


@pytest.mark.parametrize("engine", ["python", "native"])
def test_a_later_layer_sees_a_changed_list_in_the_next_tick(engine):
    text = """
layers:
  first: {states: {A: {on_update: keys.append(n)}}}
  second: {states: {A: {on_update: seen = len(keys)}}}
context: {seen: 0}
"""
    world, heroes = started(text, engine)
    world.tick()
    world.tick()
    (hero,) = heroes
    assert (hero.context.keys, hero.context.seen) == ([7, 9, 1, 1], 3)


def test_a_list_in_a_message_ignores_what_an_earlier_message_left_in_its_place(engine):
    class Big(tw.Event):
        a: int = 1 << 60
        b: int = 1 << 60
        c: int = 1 << 60

    class Few(tw.Event):
        items: tw.List[int] = tw.up_to(2)

    text = """
    tickwise: 1
    name: Kin
    context: {items: {type: int, up_to: 2}}
    states:
      A: {on_update: emit(Big())}
      B: {on_update: "emit(Few([7]))"}
      C: {on_update: emit(Big())}
      D: {on_enter: "spawn(Kin, items=items)"}
    transitions: [{from: A, to: B}, {from: B, to: C}, {from: C, to: D}]
    """
    world, heard = tw.World(engine=engine), []
    kin = world.add(tw.loads(text, [Big, Few]))
    kin.on_event(Few)(lambda actor, event: heard.append(list(event.items)))
    kin.spawn(items=[8])
    run(world, 4)
    assert (heard, kin[1].context.items) == ([[7]], [8])
