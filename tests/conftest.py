import gc
import inspect
import os
from collections import Counter
from pathlib import Path
from types import CodeType

import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis.internal.conjecture import engine as conjecture
from hypothesis.internal.conjecture import providers

from tests.oracle.shrinking import SHRINKING_SECONDS

pytest.register_assert_rewrite("tests.oracle.comparison")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    suppress_health_check=list(HealthCheck),
    # After a failure, these would run hundreds of further examples.
    report_multiple_bugs=False,
    phases=[phase for phase in Phase if phase is not Phase.explain],
)
settings.load_profile("seeded")
conjecture.MAX_SHRINKING_SECONDS = SHRINKING_SECONDS
# Hypothesis also draws on constants in whichever modules are loaded, so that a seeded test's
# examples would depend on the tests that ran before it.
providers._get_local_constants = lambda: providers._local_constants

# Most tests compile a graph, which makes many objects that are soon gone. A test that depends on a
# collection asks for one.
gc.set_threshold(100_000)

# Kernels go in a folder of the tests' own, never in the user's cache.
os.environ.setdefault(
    "TICKWISE_CACHE_DIR", str(Path(__file__).parents[1] / ".pytest_cache/kernels")
)


@pytest.fixture(autouse=True, scope="session")
def state_folder(tmp_path_factory):
    """The editor's backups go in a folder of the tests' own too."""
    os.environ["TICKWISE_STATE_DIR"] = str(tmp_path_factory.mktemp("state"))


@pytest.fixture(params=["python", "native"])
def engine(request):
    return request.param


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if is_native(item):
            item.add_marker("native")
        if "browser" in item.fixturenames:
            item.add_marker("browser")
        if not any(map(item.get_closest_marker, ("native", "browser", "slow"))):
            item.add_marker("quick")
    if hasattr(config, "workerinput"):
        longest_first(items)


def longest_first(items):
    """Workers take files in this order, so that none is left alone with a long one at the end."""
    sizes = Counter(item.path for item in items)
    long = {item.path for item in items if item.get_closest_marker("long")}
    items.sort(key=lambda item: (item.path not in long, -sizes[item.path]))


def pytest_collection_finish():
    """What the imports made stays, so no collection need look at it again."""
    gc.freeze()


def is_native(item):
    """Whether a test's parameters, or else its own code, name that engine.

    A test that leaves this to a helper is marked by hand.
    """
    parameters = list(item.callspec.params.values()) if hasattr(item, "callspec") else []
    if names("python", parameters) or names("native", parameters):
        return names("native", parameters)
    return names("native", inspect.unwrap(item.function).__code__)


def names(engine, value):
    if isinstance(value, CodeType):
        value = value.co_consts
    if isinstance(value, list | tuple):
        return any(names(engine, each) for each in value)
    return isinstance(value, str) and value == engine
