import multiprocessing
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from benchmarks.faults import opened, texts
from slm_core import Memory, StorageError, forks
from slm_core.lifecycle import accesses
from tests.faults.children import forked, in_child, needs_fork

pytestmark = needs_fork


def test_a_worker_keeps_its_writes_after_its_parent_has_closed_the_store(location):
    """With inherited connections, the parent would delete the log that the child writes to."""
    memory, meet = Memory(location), multiprocessing.get_context("fork").Barrier(2)
    memory.add("Said before the fork.", id="parent")
    memory.recall("fork")

    def worker():
        memory.add("Said while the parent was there.", id="early")
        meet.wait(30)
        meet.wait(30)
        memory.add("Said after the parent had left.", id="late")
        assert memory.recall("Who had left?")[0].id == "late"

    with forked(worker):
        meet.wait(30)
        assert memory.count() == 2
        memory.close()
        meet.wait(30)
    with Memory(location) as again:
        assert texts(again).keys() == {"parent", "early", "late"}


def test_a_worker_that_closes_the_store_leaves_it_open_for_its_parent(memory):
    memory.add("Before.")
    in_child(memory.close)
    memory.add("After.")
    assert memory.count() == 2


def test_forking_while_threads_and_the_access_timer_are_at_work(location, monkeypatch):
    monkeypatch.setattr(accesses, "_DELAY_SECONDS", 0.001)
    stop, acknowledged = threading.Event(), set()

    def work():
        while not stop.is_set():
            acknowledged.add(memory.add("The kettle is blue."))
            memory.recall("The kettle is blue.")

    def worker(id):
        memory.add(f"The worker is {id}.", id=id)
        assert memory.recall("worker", where={"$id": id})

    with opened(location) as memory, ThreadPoolExecutor(3) as threads:
        running = [threads.submit(work) for _ in range(3)]
        try:
            for id in "abcde":
                in_child(worker, id)
        finally:
            stop.set()
        for thread in running:
            thread.result()
        assert texts(memory).keys() == acknowledged | set("abcde")
        assert memory.check(quick=True) == []


def test_a_fork_inside_a_long_write_cannot_harm_the_file(sqlite_path, monkeypatch):
    monkeypatch.setattr(forks, "PATIENCE_SECONDS", 0.01)
    begun, may_end = threading.Event(), threading.Event()

    def wait(*progress):
        begun.set()
        may_end.wait(30)

    def worker():
        with pytest.raises(StorageError, match="forked"):
            memory.add("This would share its parent's transaction.")
        with pytest.raises(StorageError, match="forked"):
            opened(sqlite_path)
        memory.close()

    with opened(sqlite_path) as memory, ThreadPoolExecutor(1) as thread:
        memory.add("The only memory.")
        rebuilding = thread.submit(memory.rebuild, progress=wait)
        assert begun.wait(30)
        try:
            in_child(worker)
        finally:
            may_end.set()
        assert rebuilding.result() == 1
        assert memory.check() == []


def test_a_store_in_memory_outlives_a_fork():
    with opened(":memory:") as memory:
        memory.add("Kept.")
        in_child(memory.add, "Only the child's.")
        assert list(texts(memory).values()) == ["Kept."]
