"""Fixtures for every test. Those that open a store run on each back end."""

import os
import uuid

import pytest
from hypothesis import HealthCheck, settings

from slm_core import Memory

POSTGRES_VARIABLE = "SLM_TEST_POSTGRES"

os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow, HealthCheck.function_scoped_fixture],
)
settings.load_profile("seeded")


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Sums up the tests that lack a server in one line, not one for each."""
    report = yield
    if isinstance(report.longrepr, tuple) and POSTGRES_VARIABLE in str(report.longrepr):
        report.longrepr = (__file__, 1, report.longrepr[2])
    return report


@pytest.fixture(scope="session")
def postgres_server():
    """The URL of a server with pgvector."""
    if not (url := os.environ.get(POSTGRES_VARIABLE)):
        pytest.skip(f"no Postgres server: set {POSTGRES_VARIABLE} to a postgresql:// URL")
    return url


@pytest.fixture(scope="session")
def postgres_admin(postgres_server):
    """A connection for looking at the server, and for meddling with it."""
    import psycopg

    with psycopg.connect(postgres_server, autocommit=True) as connection:
        yield connection


@pytest.fixture
def postgres_schema(postgres_admin):
    schema = f"test_{uuid.uuid4().hex}"
    yield schema
    postgres_admin.execute(f"DROP SCHEMA IF EXISTS {schema} CASCADE")


@pytest.fixture
def postgres_url(postgres_server, postgres_schema):
    """Where an empty Postgres store can be created."""
    return f"{postgres_server}{'&' if '?' in postgres_server else '?'}schema={postgres_schema}"


@pytest.fixture
def sqlite_path(tmp_path):
    """Where an empty SQLite store can be created."""
    return str(tmp_path / "memory.db")


@pytest.fixture(params=["sqlite", "postgres"])
def location(request):
    """Where an empty store can be created."""
    return request.getfixturevalue("sqlite_path" if request.param == "sqlite" else "postgres_url")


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
