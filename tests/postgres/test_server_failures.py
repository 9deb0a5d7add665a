import logging
import os
import shutil
import socket
import subprocess
import tempfile
import threading
import traceback
import uuid
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from benchmarks.faults import opened, texts
from benchmarks.relay import relayed
from slm_core import SLMError, StorageError

PASSWORD = "hunter2"
PROGRAMS = "SLM_TEST_POSTGRES_BIN"


class OwnServer:
    """A server that a test may crash. It asks for a password."""

    def __init__(self, folder):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.port = probe.getsockname()[1]
        self.url = f"postgresql://slm:{PASSWORD}@127.0.0.1:{self.port}/postgres"
        self._folder, self._user = folder, None if os.geteuid() else "nobody"  # it refuses root
        if self._user:
            shutil.chown(folder, self._user)
        Path(folder, "password").write_text(PASSWORD)
        self._run("initdb", "-U", "slm", "-A", "scram-sha-256", "--pwfile=password", "--no-sync")

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k '' -c fsync=off -c synchronous_commit=off"
        self._run("pg_ctl", "start", "-l", "log", "-o", options)

    def crash(self):
        self._run("pg_ctl", "stop", "-m", "immediate")

    def copy(self, source, target):
        shutil.rmtree(Path(self._folder, target), ignore_errors=True)
        subprocess.run(["cp", "-a", source, target], cwd=self._folder, check=True)

    def _run(self, program, *arguments):
        subprocess.run(
            [Path(os.environ[PROGRAMS], program), *arguments, "-D", "data"],
            cwd=self._folder,
            user=self._user,
            stdout=subprocess.DEVNULL,
            check=True,
        )


@pytest.fixture(scope="module")
def own_server(postgres_server):
    if not os.environ.get(PROGRAMS):
        pytest.skip(f"no Postgres server to crash: set {PROGRAMS} to the folder of its initdb")
    with tempfile.TemporaryDirectory() as folder:
        server = OwnServer(folder)
        server.start()
        yield server
        server.crash()


def everything_said(error, caplog):
    return "".join(traceback.format_exception(error)) + repr(error) + caplog.text


def test_a_crash_mid_write_is_an_error_loses_nothing_and_is_got_over(own_server, caplog):
    caplog.set_level(logging.DEBUG)
    acknowledged, busy = set(), threading.Semaphore(0)

    def write():
        with pytest.raises(StorageError, match=r"Postgres at 127\.0\.0\.1") as failure:
            while True:
                acknowledged.update(memory.add_many([{"text": "One of three."}] * 3))
                busy.release()
        return failure.value

    with opened(f"{own_server.url}?schema=crashing") as memory, ThreadPoolExecutor(3) as threads:
        writers = [threads.submit(write) for _ in range(3)]
        assert all(busy.acquire(timeout=30) for _ in range(20))
        own_server.crash()
        try:
            assert all(PASSWORD not in everything_said(one.result(), caplog) for one in writers)
            with pytest.raises(StorageError, match="refused"):
                memory.count()
        finally:
            own_server.start()
        assert texts(memory).keys() >= acknowledged and memory.count() % 3 == 0
        assert memory.check() == []

        own_server.crash()  # between calls, which no call needs to notice
        own_server.start()
        assert memory.get(memory.add("Back again."))


def test_a_worker_notices_a_server_that_has_gone_back_in_time(own_server):
    """As after a failover to a replica that lagged: the same revisions now mean other writes."""
    with opened(f"{own_server.url}?schema=rewound") as memory:
        memory.add("On both.")
        own_server.crash()
        own_server.copy("data", "replica")
        own_server.start()
        memory.add("Never replicated.", metadata={"on": "old"})
        assert memory.count(where={"on": "old"}) == 1
        own_server.crash()
        own_server.copy("replica", "data")
        own_server.start()
        memory.add("After the failover.", metadata={"on": "new"})
        assert [one.text for one in memory.list(where={"on": "new"})] == ["After the failover."]


def test_a_wrong_password_is_named_but_not_shown(own_server, caplog):
    caplog.set_level(logging.DEBUG)
    with opened(own_server.url) as memory:
        assert PASSWORD not in repr((memory, vars(memory), memory.stats()))
    with pytest.raises(StorageError, match="password authentication failed") as failure:
        opened(own_server.url.replace(PASSWORD, PASSWORD + "x"))
    assert PASSWORD not in everything_said(failure.value, caplog)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ana:x@hunter2@{place}/db",
        "postgresql://ana:x/hunter2@{place}/db",
        "postgresql://ana:hunter2%zz@{place}/db",
        "postgresql://ana:hunter2 x@{place}/db",
        "postgresql://127.0.0.1:hunter2/db",
        "postgresql://ana:hunter2@[{place}/db",
        "postgresql://ana:hunter2@{place}/db?nonsense=1",
        "postgresql://ana:hunter2@{place}/db?schema=A;B",
        "postgresql://{place}/db?password=x&hunter2",
        "postgresql://{place}/no_such_database?password=hunter2",
        "postgresql+psycopg://ana:hunter2@{place}/no_such_database",
    ],
)
def test_a_bad_url_is_refused_without_its_password(postgres_server, url, caplog):
    url = url.format(place=urlsplit(postgres_server).netloc.rpartition("@")[2])
    with pytest.raises(SLMError) as failure:
        opened(url)
    assert PASSWORD not in everything_said(failure.value, caplog)


def test_a_cut_line_is_an_error_and_the_next_call_reconnects(postgres_url):
    def cut(*progress):
        relay.cut()

    with relayed(postgres_url) as relay, opened(relay.url) as memory:
        memory.add("Kept.", id="kept")
        with pytest.raises(StorageError, match="Postgres at"):
            memory.rebuild(progress=cut)
        relay.down = False
        assert memory.recall("kept")[0].id == "kept"


def test_a_missing_extension_is_named(own_server):
    import psycopg

    name = f"plain_{uuid.uuid4().hex}"
    with psycopg.connect(own_server.url, autocommit=True) as admin:
        admin.execute(f"CREATE ROLE {name} LOGIN PASSWORD 'x'")
        admin.execute(f"CREATE DATABASE {name} OWNER {name}")
    url = f"postgresql://{name}:x@127.0.0.1:{own_server.port}/{name}"
    with pytest.raises(StorageError, match=r"pgvector.*CREATE EXTENSION vector"):
        opened(url)
    with psycopg.connect(own_server.url, dbname=name, autocommit=True) as admin:
        admin.execute("CREATE SCHEMA extensions; CREATE EXTENSION vector SCHEMA extensions")
        admin.execute(f"GRANT USAGE ON SCHEMA extensions TO {name}")
    with opened(url) as memory:
        memory.add("No superuser is needed from here on.", vector=[1])
        assert memory.nearest([1])


def test_a_missing_foreign_or_newer_schema(postgres_url, postgres_schema, postgres_admin):
    with pytest.raises(StorageError, match="no store"):
        opened(postgres_url, create=False)
    postgres_admin.execute(f"CREATE SCHEMA {postgres_schema} CREATE TABLE claims (amount int)")
    with pytest.raises(StorageError, match='"claims" already exists'):
        opened(postgres_url)
    postgres_admin.execute(f"DROP TABLE {postgres_schema}.claims")
    opened(postgres_url).close()
    postgres_admin.execute(f"INSERT INTO {postgres_schema}.slm_format VALUES (1000)")
    with pytest.raises(StorageError, match=r"format 1000.*Upgrade"):
        opened(postgres_url)


def test_more_threads_than_connections_take_turns(postgres_url):
    def work(number):
        mine = memory.scoped(str(number % 3))
        mine.add("A note.", metadata={"by": number})
        assert mine.recall("note")
        return mine.forget_where({"by": number})

    with opened(postgres_url) as memory, ThreadPoolExecutor(24) as threads:
        assert sum(threads.map(work, range(48))) == 48


def test_the_tables_can_be_partitioned_by_scope(postgres_url, postgres_schema, postgres_admin):
    opened(postgres_url).close()
    for name in ("scopes", "changes", "memories", "passages", "tokens", "claims", "remarks"):
        table = f"{postgres_schema}.{name}"
        postgres_admin.execute(
            f"""
            ALTER TABLE {table} RENAME TO whole;
            CREATE TABLE {table} (LIKE {postgres_schema}.whole INCLUDING ALL)
                PARTITION BY HASH (scope);
            CREATE TABLE {table}_0 PARTITION OF {table} FOR VALUES WITH (MODULUS 2, REMAINDER 0);
            CREATE TABLE {table}_1 PARTITION OF {table} FOR VALUES WITH (MODULUS 2, REMAINDER 1);
            DROP TABLE {postgres_schema}.whole;
            """
        )
    with opened(postgres_url) as memory:
        for scope in "abcd":
            memory.scoped(scope).add(f"I live in {scope}.", id=scope)
        memory.scoped("d").erase()
        assert [hit.id for hit in memory.scoped("b").recall("live")] == ["b"]
        assert memory.scopes() == list("abc") and memory.check() == []
