"""From a transition's target, through exits and entries, to the state that will play."""

from collections.abc import Iterable, Sequence

from tickwise.animation.layers import Machine, Node, State, Test, Transition


def route(
    target: Node | None, inside: Machine, values: Sequence[float], passed: list[Test]
) -> State:
    """The state that `target` leads to; None leaves `inside`. Adds the tests it met to `passed`.

    This ends, because exits only lead outward and entries only inward.
    """
    while target is None:
        if inside.parent is None:
            target = inside
        else:
            way = _first_open(inside.transitions, values, passed)
            inside = inside.parent
            target = way.target if way else inside
    while isinstance(target, Machine):
        way = _first_open(target.entry, values, passed)
        target = way.target if way else target.initial
    assert target is not None
    return target


def _first_open(
    ways: Iterable[Transition], values: Sequence[float], passed: list[Test]
) -> Transition | None:
    for way in ways:
        tests = way.match(values)
        if tests is not None:
            passed.extend(tests)
            return way
    return None
