import importlib
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.fixture
def example(monkeypatch):
    """Imports a script as Python does when it runs one: with its folder on the path."""

    def load(folder, script):
        monkeypatch.syspath_prepend(EXAMPLES / folder)
        return importlib.import_module(script)

    return load
