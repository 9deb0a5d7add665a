import io
import json
import stat

import pytest

from slm_core import InputError, Memory, StorageError
from tests.upkeep.stores import Hashed, fill, lines, texts


def records(memory):
    return [
        record
        for scope in memory.scopes()
        for collection in ("conversation", "documents")
        for record in memory.scoped(scope).in_collection(collection).list()
    ]


def test_a_whole_store_moves_to_sqlite_and_back_with_nothing_lost(open_memory, tmp_path):
    store, file = open_memory(), tmp_path / "all.jsonl"
    fill(store)
    before, exported = records(store), lines(store)
    assert store.export(file) == 12
    with Memory(tmp_path / "other.db") as other:
        assert other.import_file(file).scopes == ["alice", "bob"]
        assert (records(other), lines(other), other.check()) == (before, exported, [])
        other.export(file)
    for scope in store.scopes():
        store.scoped(scope).erase()
    store.import_file(file)

    assert (records(store), lines(store), store.check()) == (before, exported, [])
    alice = store.scoped("alice")
    replaced = [alice.get(id).superseded_by for id in ("old", "code", "desk")]
    assert replaced == ["new", "recode", "redesk"]
    assert store.scoped("bob").get("old").superseded_by is None
    assert alice.get("code").state == "archived"
    assert alice.in_collection("documents").nearest([0.1, 0.2, 0.3])[0].score > 0.999
    assert store.import_file(file).present == 12


def test_memories_said_at_one_instant_keep_their_order(open_memory, tmp_path):
    memory = open_memory(embedder=Hashed())
    said = [f"Turn {number}." for number in range(600)]
    memory.add_many({"text": text, "at": "2024-01-01"} for text in said)
    memory.export(tmp_path / "turns.jsonl")
    memory.scoped("copy").import_file(tmp_path / "turns.jsonl")
    assert texts(memory.scoped("copy")) == said


def test_a_named_scope_exports_only_itself(open_memory):
    fill(open_memory())
    assert {line["scope"] for line in lines(open_memory(scope="bob"))} == {"bob"}
    assert lines(open_memory(scope="default")) == []


@pytest.mark.parametrize(
    "damage",
    [
        {"slm_memory": 2},
        {"id": None},
        {"scope": ""},
        {"state": "asleep"},
        {"lifecycle": {"time": 1}},
        {"lifecycle": "recent"},
        {"notes": []},
        {"notes": {"confirmed": [1]}},
        {"notes": {"claims": [7]}},
        {"tags": [1]},
        {"vector": [1, 2]},
    ],
)
def test_a_damaged_export_is_refused_by_its_line(damage):
    with Memory(":memory:", embedder=Hashed()) as memory:
        memory.add_many({"text": text, "vector": [1, 2, 3]} for text in ("One.", "Two."))
        first, second = lines(memory)
        memory.erase()
        with pytest.raises(InputError, match="line 2"):
            memory.import_file(io.StringIO(f"{json.dumps(first)}\n{json.dumps(second | damage)}"))
        assert memory.scopes() == []


@pytest.fixture
def store(sqlite_path):
    with Memory(sqlite_path, embedder=Hashed()) as memory:
        memory.add("Kept.")
        yield memory


def write(store, method, path):
    return getattr(store, method)(path, **({"overwrite": True} if method == "backup" else {}))


@pytest.mark.parametrize("method", ["export", "report", "backup"])
class TestEveryFile:
    def test_is_private_even_in_place_of_a_public_one(self, store, method, tmp_path):
        (path := tmp_path / "out").write_text("old")
        path.chmod(0o644)
        write(store, method, path)
        assert b"Kept." in path.read_bytes()
        assert stat.S_IMODE(path.stat().st_mode) == 0o600

    @pytest.mark.parametrize("name", ["memory.db", "memory.db-wal", "memory.db-shm", "link", "."])
    def test_spares_the_store(self, store, method, name, tmp_path):
        (tmp_path / "link").symlink_to("memory.db")
        with pytest.raises(InputError, match="Choose another path"):
            write(store, method, tmp_path / name)
        assert (texts(store), store.check()) == (["Kept."], [])

    def test_names_a_missing_folder(self, store, method, tmp_path):
        with pytest.raises(StorageError, match=r"Cannot write .*nowhere"):
            write(store, method, tmp_path / "nowhere" / "out")


@pytest.mark.parametrize("method", ["export", "report"])
def test_an_interrupted_file_leaves_the_good_one(store, method, tmp_path):
    def interrupt(step, done, total):
        if done:
            raise KeyboardInterrupt

    (folder := tmp_path / "out").mkdir()
    (folder / "file").write_text("good")
    with pytest.raises(KeyboardInterrupt):
        getattr(store, method)(folder / "file", progress=interrupt)
    assert [path.read_text() for path in folder.iterdir()] == ["good"]


def test_an_export_spares_a_closed_store_too(store, tmp_path):
    Memory(tmp_path / "other.db").close()
    with pytest.raises(InputError, match="Choose another path"):
        store.export(tmp_path / "other.db")


def test_a_backup_is_a_store_and_is_replaced_only_on_request(store, tmp_path):
    store.backup(path := tmp_path / "backup.db")
    store.add("Later.")
    with pytest.raises(InputError, match="exists"):
        store.backup(path)
    with Memory(path, embedder=Hashed(), create=False) as copy:
        assert (texts(copy), copy.check()) == (["Kept."], [])
    store.backup(path, overwrite=True)
    with Memory(path, embedder=Hashed(), create=False) as copy:
        assert texts(copy) == ["Kept.", "Later."]
