import pytest

from tickwise.backends.runner import Runner


@pytest.fixture
def taken_over(monkeypatch):
    """The rows that native code gave up on. CPython would hide a missing rule by running them."""
    rows, take_over = [], Runner.take_over

    def noting(runner, function, row):
        rows.append(row)
        return take_over(runner, function, row)

    monkeypatch.setattr(Runner, "take_over", noting)
    return rows
