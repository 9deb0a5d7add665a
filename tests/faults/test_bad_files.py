import os
import random
import signal
import subprocess
import sys
import tempfile
from contextlib import closing, suppress
from pathlib import Path

import apsw
import pytest

from benchmarks import faults
from benchmarks.faults import opened, texts
from slm_core import InputError, Memory, StorageError
from tests.corpus import chores
from tests.faults.children import in_child, needs_fork

NOBODY = 65_534


@pytest.fixture
def store(sqlite_path):
    with opened(sqlite_path) as memory:
        memory.add_many(chores(60))
    return Path(sqlite_path)


def refused_untouched(path, cause):
    before = path.read_bytes()
    with pytest.raises(StorageError, match=cause) as refusal:
        opened(path)
    assert str(path.name) in str(refusal.value)
    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]


def run_sql(path, sql):
    with closing(apsw.Connection(str(path))) as connection:
        connection.execute(sql).fetchall()


@pytest.mark.parametrize(
    "content", [b"\n", b"my notes", b"text,id\n" * 5_000, bytes(8_192)], ids=len
)
def test_a_file_of_another_kind(tmp_path, content):
    (tmp_path / "notes").write_bytes(content)
    refused_untouched(tmp_path / "notes", "not an slm-memory file")


@pytest.mark.parametrize(
    "sql",
    [
        "CREATE TABLE memories (text)",
        "PRAGMA journal_mode = WAL; CREATE TABLE orders (id)",
        "PRAGMA application_id = 7",
        "PRAGMA user_version = 1",
    ],
)
def test_another_programs_database(tmp_path, sql):
    run_sql(tmp_path / "theirs.db", sql)
    refused_untouched(tmp_path / "theirs.db", "another program's database")


def test_a_newer_format(store):
    run_sql(store, "PRAGMA user_version = 1000")
    refused_untouched(store, "format 1000.*Upgrade")


@pytest.mark.parametrize("end", [16, 100, 5_000, 8_192, 100_000, -8_192, -1])
def test_a_truncated_file(store, end):
    store.write_bytes(store.read_bytes()[:end])
    refused_untouched(store, "cut short|not an slm-memory file" if end == 16 else "cut short")


def test_a_ruined_page_is_an_error_that_says_so_and_check_finds_it(store):
    sound, chance = store.read_bytes(), random.Random(0)
    for start in range(0, len(sound), 8_192):
        ruin = chance.choice([bytes, chance.randbytes])(8_192)
        store.write_bytes(sound[:start] + ruin + sound[start + 8_192 :])
        try:
            with opened(store) as memory:
                with suppress(StorageError):
                    memory.recall("bread"), memory.list()
                assert memory.check(quick=True)
        except StorageError as error:
            assert "damaged" in str(error) or "not an slm-memory file" in str(error)


def test_a_garbled_row_is_an_error_that_says_so(store):
    run_sql(store, "UPDATE memories SET details = substr(details, 2)")
    with opened(store) as memory, pytest.raises(StorageError, match="damaged"):
        memory.list()


def test_no_store_is_made_unless_asked(tmp_path):
    with pytest.raises(StorageError, match="no store"):
        opened(tmp_path / "typo" / "memory.db", create=False)
    (tmp_path / "empty.db").touch()
    with pytest.raises(StorageError, match="empty"):
        opened(tmp_path / "empty.db", create=False)
    assert [(path.name, path.stat().st_size) for path in tmp_path.iterdir()] == [("empty.db", 0)]


def test_a_folder_or_a_path_through_a_file(store):
    with pytest.raises(StorageError, match="is a folder"):
        opened(store.parent)
    with pytest.raises(StorageError, match=store.name):
        opened(store / "inner.db")


@pytest.mark.parametrize(
    "location",
    [
        "mysql://ana:hunter2@127.0.0.1/db",
        "sqlite:///hunter2.db",
        "x?y://ana:hunter2@127.0.0.1/db",
        " postgresql://ana:hunter2@127.0.0.1/db",
        Path("postgresql://ana:hunter2@127.0.0.1/db"),
        "host=127.0.0.1 password=hunter2",
        "hunter2\0",
        "",
        None,
    ],
)
def test_what_is_no_path_makes_no_file(location, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(InputError, match="location") as refusal:
        opened(location)
    assert "hunter2" not in str(refusal.value)
    assert not list(tmp_path.iterdir())


@pytest.mark.skipif(os.name == "nt", reason="Windows forbids these names")
@pytest.mark.parametrize("name", ["a b#c?mode=ro%41.db", "記憶/é.db", "file:x.db", "postgres.db"])
def test_an_odd_name_is_just_a_name(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with opened(name) as memory:
        monkeypatch.chdir("/")
        memory.add("Here.")
    with opened(tmp_path / name, create=False) as memory:
        assert memory.count() == 1


@pytest.mark.skipif(os.name == "nt", reason="Windows keeps an open file in place")
def test_a_write_to_a_file_that_was_replaced_is_not_acknowledged(store):
    with opened(store) as memory:
        store.unlink()
        store.touch()
        with pytest.raises(StorageError, match="replaced"):
            memory.add("This would be lost.")


@needs_fork
def test_new_files_are_for_their_owner_alone(tmp_path):
    def create():
        os.umask(0)
        with opened(tmp_path / "memory.db") as memory:
            memory.add("Private.")
            memory.backup(tmp_path / "backup.db")
            assert [path.stat().st_mode & 0o777 for path in tmp_path.iterdir()] == [0o600] * 4

    in_child(create)


@needs_fork
def test_a_disk_that_fills(sqlite_path):
    def fill():
        import resource

        _, most = resource.getrlimit(resource.RLIMIT_FSIZE)
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, most))
        faults.full_disk(
            sqlite_path, lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (most, most))
        )

    in_child(fill)


@needs_fork
@pytest.mark.parametrize(
    ("file_mode", "folder_mode"), [(0o444, 0o555), (0o444, 0o777), (0o666, 0o555)]
)
def test_a_read_only_store_can_be_read_and_says_why_not_written(
    file_mode, folder_mode, monkeypatch
):
    def use():
        if not os.geteuid():  # root may write anything
            os.setuid(NOBODY)
        with opened(path) as memory:
            assert memory.recall("The kettle is blue.")[0].id == "kettle"
            for write in (lambda: memory.add("More."), memory.erase, memory.compact):
                with pytest.raises(StorageError, match="read-only"):
                    write()
            assert texts(memory) == {"kettle": "The kettle is blue."}

    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "memory.db")
        with opened(path) as memory:  # also imports all that the child needs
            memory.add("The kettle is blue.", id="kettle")
            memory.recall("The kettle is blue.")
        before = path.read_bytes()
        path.chmod(file_mode)
        path.parent.chmod(folder_mode)
        in_child(use)
        assert list(path.parent.iterdir()) == [path] and path.read_bytes() == before


def test_without_the_model_or_a_network_the_error_says_what_to_do(sqlite_path, tmp_path):
    with Memory(sqlite_path) as memory:
        memory.add("Kept.")
    code = "import sys, slm_core; slm_core.Memory(sys.argv[1]).add('New.')"
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(tmp_path), "SLM_MEMORY_MODEL_DIR": ""}
    run = subprocess.run(
        [sys.executable, "-c", code, sqlite_path],
        env=os.environ | offline,
        capture_output=True,
        text=True,
    )
    assert "ModelError: Cannot download" in run.stderr and "SLM_MEMORY_MODEL_DIR" in run.stderr
    with Memory(sqlite_path) as memory:
        assert list(texts(memory).values()) == ["Kept."]
