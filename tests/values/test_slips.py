"""What a programmer who knows pygame's vectors and Python's lists may try gets the way out."""

import re

import pytest

import tickwise as tw
from tests.scripts.kit import Game

ASSET = "{tickwise: 1, name: Hero, layers: {main: {states: {Run: {logic: main}}}}}"
LOGIC = """
class Body(tw.Context):
    pos: tw.Vec2
    items: tw.List[int] = tw.up_to(4, [2, 3, 1])

@tw.state
def main(body: tw.Write[Body]):
    %s
"""


def test_changing_a_component_says_to_assign_a_vector():
    with pytest.raises(AttributeError, match=r"assign a new one, as in pos = \(3, pos.y\)"):
        tw.Vec2().x = 3
    with pytest.raises(TypeError, match=r"as in pos = \(3, pos.y, pos.z\)"):
        tw.Vec3()[0] = 3


@pytest.mark.parametrize("cls", [tw.Vec2, tw.Vec3])
def test_a_vector_of_a_sequence_says_to_unpack_it(cls):
    with pytest.raises(TypeError, match=rf"write {cls.__name__}\(\*v\)"):
        cls((1, 2))
    with pytest.raises(TypeError, match=r"takes numbers, not \(1, None"):
        cls(1, None)


@pytest.mark.parametrize(
    ("line", "hint"),
    [
        ("body.pos = body.pos.rotate(90)", '"rotated"? It takes radians'),
        ("body.pos = (body.pos.length_squared(), 0)", "v.dot(v)"),
        ("body.items.sort()", "insert each item in its place"),
        ("body.items.reverse()", "swap its items in a loop"),
        ("body.items += [1]", "items.extend(...)"),
        ("del body.items[0]", "Body.items has no `del`: call its pop(index)"),
    ],
)
def test_a_slip_in_logic_gets_the_way_out(tmp_path, line, hint):
    with pytest.raises((tw.CompileError, tw.TickError), match=re.escape(hint)):
        Game(LOGIC % line, tmp_path, ASSET).run(1)


def test_an_item_of_a_list_takes_an_operator_in_place(tmp_path):
    game = Game(LOGIC % "body.items[0] += 5", tmp_path, ASSET)
    game.run(1)
    assert game.actor.context.items == [7, 3, 1]
