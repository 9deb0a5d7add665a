import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import apsw
import pytest

from benchmarks import faults
from benchmarks.faults import file_bytes, opened
from slm_core import Memory, StorageError
from slm_core.storage.sqlite import file
from tests.corpus import chores
from tests.faults.children import needs_fork

pytestmark = needs_fork

WAYS = {
    "forget": lambda memory: memory.forget("id-zqx"),
    "forget_where": lambda memory: memory.forget_where({"tag": "tag-zqx"}),
    "clear": Memory.clear,
    "erase": Memory.erase,
}


def derived(path):
    """The stored forms of all that was derived from the newest memory."""
    newest = "WHERE scope = ?1 AND key = (SELECT max(key) FROM memories WHERE scope = ?1)"
    queries = [
        "SELECT terms, entities, periods, vector FROM passages",
        "SELECT signs FROM tokens",
        "SELECT CAST(body AS BLOB) FROM claims",
        "SELECT CAST(body AS BLOB) FROM remarks",
        "SELECT feedback, vector FROM memories",
    ]
    with closing(apsw.Connection(path)) as connection:
        found = [
            connection.execute(f"{query} {newest}", [b"alice"]).fetchall() for query in queries
        ]
    assert all(found)
    return [value[:200] for rows in found for row in rows for value in row]


@pytest.mark.parametrize("way", WAYS)
def test_the_text_and_all_derived_from_it_leave_the_disk(sqlite_path, way):
    with Memory(sqlite_path, scope="alice") as memory, Memory(sqlite_path, scope="bob") as bob:
        bob.add_many(chores(10))
        memory.add("I live in Porto.", id="old", speaker="Ana", at="2020-01-01")
        memory.add("A first draft about Zqxdraft.", id="id-zqx")
        memory.add(
            "I live in Zqxville now. I met Zqxandra on 3 May 2021.",
            id="id-zqx",
            speaker="Ana",
            session="session-zqx",
            metadata={"tag": "tag-zqx"},
            payload="payload-zqx",
            vector=[0.123, 4.56, 7.89],
        )
        memory.confirm("Where is the zqxhouse?", "id-zqx")
        assert memory.get("old").superseded_by == "id-zqx" and memory.recall("Zqxville")
        traces, before = [b"zqx", b"Zqx", *derived(sqlite_path)], file_bytes(sqlite_path)
        assert all(trace in before for trace in traces)

        WAYS[way](memory)

        after = file_bytes(sqlite_path)
        assert [trace for trace in traces if trace in after] == []
        assert (b"alice" in after) == bool(memory.count())
        told = [
            memory.stats(),
            memory.profile("Ana"),
            memory.conflicts(),
            memory.recall("Zqxville"),
        ]
        assert "zqx" not in repr(told).lower()
        assert bob.count() == 10


def test_no_copy_stays_behind_when_rows_move_between_pages(sqlite_path):
    faults.forgotten_bytes(sqlite_path, rounds=20)


def test_a_long_reader_is_waited_for_and_then_named(sqlite_path, monkeypatch):
    monkeypatch.setattr(file, "SCRUB_SECONDS", 0.1)
    with opened(sqlite_path) as memory, closing(apsw.Connection(sqlite_path)) as reader:
        memory.add("The code is zqx.", id="secret")
        reader.execute("BEGIN; SELECT count(*) FROM memories").fetchall()
        with pytest.raises(StorageError, match=r"may remain.*long read"):
            memory.forget("secret")
        assert memory.get("secret") is None
        reader.execute("COMMIT")
        assert memory.forget("secret") == 0
        assert b"zqx" not in file_bytes(sqlite_path)


def test_readers_that_always_overlap_do_not_keep_it_waiting(sqlite_path):
    stop = threading.Event()

    def read():
        with closing(apsw.Connection(sqlite_path)) as connection:
            connection.set_busy_timeout(30_000)
            while not stop.is_set():
                with connection:
                    connection.execute("SELECT count(*) FROM memories").fetchall()
                    stop.wait(random.uniform(0.005, 0.02))

    with opened(sqlite_path) as memory, ThreadPoolExecutor(6) as threads:
        readers = [threads.submit(read) for _ in range(6)]
        try:
            for _ in range(4):
                assert memory.forget(memory.add("The code is zqx.")) == 1
        finally:
            stop.set()
        for reader in readers:
            reader.result()
        assert b"zqx" not in file_bytes(sqlite_path)
