import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import apsw
import pytest

from benchmarks import faults
from benchmarks.faults import CITIES, opened, texts
from slm_core import StorageError
from slm_core.storage import sql
from tests.faults.children import needs_fork


@needs_fork
def test_a_killed_writer_loses_nothing_and_leaves_no_half_batch(location):
    faults.kills(location, count=5)


@needs_fork
def test_processes_of_threads_create_and_share_one_store(location):
    faults.crowd(location, processes=3, threads=3, rounds=3)


def test_a_write_is_synced_before_it_returns(sqlite_path):
    events = []

    class Watched(apsw.VFSFile):
        def xWrite(self, data, offset):
            events.append("write")
            super().xWrite(data, offset)

        def xSync(self, flags):
            events.append("full sync" if flags & 15 == apsw.SQLITE_SYNC_FULL else "sync")
            super().xSync(flags)

    class Watching(apsw.VFS):
        def xOpen(self, name, flags):
            return Watched(system, name, flags)

    system = apsw.vfs_names()[0]
    watching = Watching("watching", system, makedefault=True)
    try:
        with opened(sqlite_path) as memory:
            events.clear()
            memory.add("This must survive a power cut.")
            assert events[-2:] == ["write", "full sync"]
    finally:
        watching.unregister()
        apsw.set_default_vfs(system)


def test_opening_and_recalling_need_no_turn_to_write(location, monkeypatch):
    monkeypatch.setattr(sql, "WAIT_SECONDS", 0.1)
    with opened(location) as busy:
        busy.add("The key is under the mat.")
        with busy._engine.storage.writing(busy.scope), opened(location) as other:
            assert other.recall("Where is the key?")
            with pytest.raises(StorageError, match="long write"):
                other.add("This has to wait.")
        assert busy.count() == 1


def test_racing_writers_end_as_a_serial_run_does(location):
    moves = [
        {"id": city, "text": f"I live in {city}.", "speaker": "user", "at": f"2024-0{month}-01"}
        for month, city in enumerate(CITIES, 1)
    ]
    start = threading.Barrier(len(moves))

    def tell(move):
        with opened(location, scope="racing") as memory:
            start.wait(30)
            memory.add(**move)

    with ThreadPoolExecutor(len(moves)) as threads:
        list(threads.map(tell, moves))
    with opened(location, scope="serial") as serial:
        for move in moves:
            serial.add(**move)
        expected = [(record.id, record.superseded) for record in serial.list()]
        assert [record.superseded_by for record in serial.list()] == [*CITIES[1:], None]
        assert [(one.id, one.superseded) for one in serial.scoped("racing").list()] == expected


def test_closing_under_busy_threads_keeps_what_was_acknowledged(location):
    memory, acknowledged, busy = opened(location), set(), threading.Semaphore(0)

    def work():
        with pytest.raises(StorageError, match="closed"):
            while True:
                acknowledged.add(memory.add("One more note."))
                memory.recall("note")
                busy.release()

    with ThreadPoolExecutor(4) as threads:
        running = [threads.submit(work) for _ in range(4)]
        assert all(busy.acquire(timeout=30) for _ in range(8))
        memory.close()
    for thread in running:
        thread.result()
    assert not Path(f"{location}-wal").exists()
    with opened(location) as again:
        assert texts(again).keys() == acknowledged


def test_a_backup_under_writers_holds_whole_batches(location, tmp_path):
    stop = threading.Event()

    def write():
        while not stop.is_set():
            memory.add_many([{"text": "One of five."}] * 5)

    with opened(location) as memory, ThreadPoolExecutor(2) as threads:
        memory.add_many([{"text": "One of five."}] * 5)
        writers = [threads.submit(write) for _ in range(2)]
        try:
            for number in range(3):
                before = memory.count()
                memory.backup(tmp_path / f"{number}.db")
                with opened(tmp_path / f"{number}.db") as copy:
                    assert copy.count() >= before and copy.count() % 5 == 0
                    assert copy.check(quick=True) == []
                    assert (tmp_path / f"{number}.db-wal").exists()
        finally:
            stop.set()
    for writer in writers:
        writer.result()


def test_a_store_in_memory_is_shared_by_threads_and_can_be_backed_up(tmp_path):
    with opened(":memory:") as memory, ThreadPoolExecutor(4) as threads:
        list(threads.map(lambda n: memory.recall(memory.add(f"Note {n}.")), range(20)))
        memory.forget(memory.add("A slip."))
        memory.backup(tmp_path / "copy.db")
    with opened(tmp_path / "copy.db") as copy, opened(":memory:") as another:
        assert (copy.count(), another.count()) == (20, 0)
