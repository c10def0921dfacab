import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

# Kernels go in a folder of the tests' own, never in the user's cache.
os.environ.setdefault(
    "TICKWISE_CACHE_DIR", str(Path(__file__).parents[1] / ".pytest_cache/kernels")
)


@pytest.fixture(params=["python", "native"])
def engine(request):
    return request.param
