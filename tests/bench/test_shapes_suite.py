import pytest

from tickwise.bench import shapes


@pytest.mark.slow
@pytest.mark.parametrize("shape", [shapes.hierarchy, shapes.sentries])
def test_each_shape_ends_as_it_does_written_by_hand(shape, engine):
    """A race raises if any actor ends elsewhere than in the hand-written Python."""
    table = shapes.compare(shape, engine, 1_000, rounds=1)
    assert table[f"Tickwise, {engine}"].ratio > 0
