"""The Python engine picks its way of running a crowd by cost. These take the choice from it."""

import math
from contextlib import contextmanager

import pytest

from tickwise.backends.cpython import worker
from tickwise.backends.numpy.vectorising.step import ColumnStep


@contextmanager
def row_by_row():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(worker, "FEWEST_ROWS", math.inf)
        yield


@contextmanager
def through_the_sieve():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(worker, "FEWEST_VECTORISED", math.inf)
        yield


@contextmanager
def shares_by_columns():
    """Leaves the choice alone. Gives a list of the share of rows that columns do in each try."""
    shares, run = [], ColumnStep.run

    def counted(self, rows, *others):
        left = run(self, rows, *others)
        shares.append(0 if left is None else 1 - len(left) / len(rows))
        return left

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(ColumnStep, "run", counted)
        yield shares


@contextmanager
def by_columns():
    with pytest.MonkeyPatch.context() as patch, shares_by_columns() as shares:
        patch.setattr(ColumnStep, "_pays", lambda *_: True)
        yield shares
