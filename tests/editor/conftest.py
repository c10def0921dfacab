import os
import runpy
import shutil
from contextlib import ExitStack
from pathlib import Path

import pytest

from tests.editor.driver import Driver
from tickwise import TickwiseError
from tickwise.bench.editor import chromium
from tickwise.bench.frame import UnavailableError
from tickwise.editor import Editor
from tickwise.editor.server import require_bundle

GUARD = Path(__file__).parents[2] / "src/tickwise/demos/guards"


def unavailable(reason):
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


@pytest.fixture(scope="session")
def bundle():
    try:
        require_bundle()
    except TickwiseError as error:
        unavailable(str(error))


# Playwright keeps an event loop running on this thread, which other packages' tests must not meet.
@pytest.fixture(scope="module")
def browser(bundle):
    try:
        with chromium() as browser:
            yield browser
    except UnavailableError as error:
        unavailable(str(error))


@pytest.fixture
def guard(tmp_path):
    """The path of a copy of the guard, with its logic beside it."""
    shutil.copy(GUARD / "guard_logic.py", tmp_path)
    return Path(shutil.copy(GUARD / "guard.yaml", tmp_path))


@pytest.fixture
def villager(guard):
    """The path of a tree that uses the guard's logic."""
    return Path(shutil.copy(Path(__file__).with_name("villager.yaml"), guard.parent))


@pytest.fixture
def edit(browser):
    """Opens a file in the editor, with the Python files beside it as its logic."""
    drivers = []
    with ExitStack() as stack:

        def open_page(path, **options):
            def load_logic():
                return [runpy.run_path(str(file)) for file in path.parent.glob("*.py")]

            editor = stack.enter_context(Editor(path, load_logic, port=0))
            context = browser.new_context(
                viewport={"width": 1440, "height": 900}, reduced_motion="reduce", **options
            )
            stack.callback(context.close)
            drivers.append(Driver(context.new_page(), editor.url, path))
            return drivers[-1]

        yield open_page
    for driver in drivers:
        assert driver.faults == []
