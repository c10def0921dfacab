import runpy
from contextlib import ExitStack

import pytest

import tickwise as tw
from tests.debugger.kit import Client, DebuggerDriver
from tests.editor.conftest import browser, bundle, guard, villager  # noqa: F401


@pytest.fixture
def stack():
    with ExitStack() as stack:
        yield stack


@pytest.fixture
def logic(guard):  # noqa: F811
    return runpy.run_path(str(guard.with_name("guard_logic.py")), run_name="guard_logic")


@pytest.fixture
def guards(guard, logic, engine):  # noqa: F811
    """Ann and Bob, with the ids 1 and 2."""
    world = tw.World(engine=engine, history=200)
    population = world.add(tw.load(guard, logic), operators=[logic["motor"]])
    population.spawn(key="ann")
    population.spawn(key="bob")
    return population


@pytest.fixture
def attach(bundle, stack):  # noqa: F811
    """Debugs a world, and gives a client that asks what the page asks."""

    def connect(world, **options):
        url = world.debug(port=0, **options)
        stack.callback(world.debugger.close)
        return stack.enter_context(Client(url, world))

    return connect


@pytest.fixture
def show(browser):  # noqa: F811
    """Opens an address in Chromium."""
    drivers = []

    def open_page(url):
        context = browser.new_context(
            viewport={"width": 1440, "height": 900}, reduced_motion="reduce"
        )
        drivers.append(DebuggerDriver(context.new_page(), url))
        return drivers[-1]

    yield open_page
    for driver in drivers:
        driver.page.context.close()
    assert [fault for driver in drivers for fault in driver.faults] == []
