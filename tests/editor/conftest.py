import os
import runpy
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

from tests.editor.driver import COMMAND, Driver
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


@contextmanager
def firefox():
    """An ordinary Firefox, which Playwright drives through WebDriver BiDi."""
    executable = shutil.which("firefox-esr") or shutil.which("firefox")
    if executable is None:
        raise UnavailableError("Firefox is not on the PATH")
    with sync_playwright() as playwright:
        yield playwright.firefox.launch(
            channel="moz-firefox",
            executable_path=executable,
            firefox_user_prefs={"ui.prefersReducedMotion": 1},
        )


# Playwright keeps an event loop running on this thread, which other packages' tests must not meet.
@pytest.fixture(scope="module")
def browser(bundle):
    launch = firefox if os.environ.get("TICKWISE_BROWSER") == "firefox" else chromium
    try:
        with launch() as browser:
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


def _default_signals():
    """A shell's background job ignores interrupts, and its children would too."""
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@pytest.fixture
def command(browser):
    """Starts `tickwise edit` on a file, and opens its page. The driver has the `process`."""
    drivers = []
    with ExitStack() as stack:

        def start(path, *options, width=1440):
            process = stack.enter_context(
                subprocess.Popen(
                    [*COMMAND, path.name, *options, "--port", "0", "--no-browser"],
                    cwd=path.parent,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    text=True,
                    preexec_fn=_default_signals if os.name == "posix" else None,
                )
            )
            stack.callback(process.kill)
            url = process.stdout.readline().strip()
            page = browser.new_page(
                viewport={"width": width, "height": 900}, reduced_motion="reduce"
            )
            stack.callback(page.close)
            drivers.append(Driver(page, url, path, process))
            return drivers[-1]

        yield start
    for driver in drivers:
        assert [fault for fault in driver.faults if "WebSocket connection" not in fault] == []
