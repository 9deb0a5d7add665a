"""Fixtures for every test. Those that open a store run on each back end."""

import os

import pytest
from hypothesis import HealthCheck, settings

from slm_core import Memory

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.fixture(params=["sqlite"])
def location(request, tmp_path):
    """Where an empty store can be created."""
    return str(tmp_path / "memory.db")


@pytest.fixture
def open_memory(location):
    """Opens the test's store with any options of Memory, and closes it afterwards."""
    opened = []

    def open_(**options):
        opened.append(Memory(location, **options))
        return opened[-1]

    yield open_
    for memory in opened:
        memory.close()


@pytest.fixture
def memory(open_memory):
    return open_memory(scope="alice")
