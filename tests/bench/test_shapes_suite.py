import pytest

from tickwise.bench import shapes


@pytest.mark.slow
@pytest.mark.parametrize("shape", [shapes.hierarchy, shapes.sentries])
def test_each_shape_ends_as_it_does_written_by_hand(shape, engine):
    """A race raises if any actor ends elsewhere than in the hand-written Python."""
    table = shapes.compare(shape, engine, 1_000, rounds=1)
    assert table[f"Tickwise, {engine}"].ratio > 0


@pytest.mark.slow
def test_trees_and_a_machine_go_through_the_same_states():
    table = shapes.compare_kinds("python", 1_000, rounds=1)
    assert table["a tree of sequences"].ratio > 0
