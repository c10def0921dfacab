import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")
# Hypothesis also draws on constants in whichever modules are loaded, so that a seeded test's
# examples would depend on the tests that ran before it.
providers._get_local_constants = lambda: providers._local_constants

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
