import time

import pytest

from benchmarks.faults import WordEncoder
from slm_core import Memory, ModelError, Settings
from tests.corpus import chores

IN_DATABASE = Settings(resident_passages=0, lifecycle=False)
WORDS = WordEncoder(64)


@pytest.fixture
def indexes(postgres_admin, postgres_schema, monkeypatch):
    """How often each finished HNSW index was scanned. Here 500 passages make a large scope."""
    monkeypatch.setattr("slm_core.storage.postgres.hnsw.SMALLEST_INDEXED", 500)
    sql = """
        SELECT idx_scan FROM pg_stat_user_indexes JOIN pg_index USING (indexrelid)
        WHERE schemaname = %s AND indexrelname LIKE 'hnsw%%' AND indisvalid
    """
    return lambda: [scans for (scans,) in postgres_admin.execute(sql, [postgres_schema])]


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def filled(memory):
    memory.add_many({"metadata": {"n": n}} | one for n, one in enumerate(chores(600)))
    memory.add("Zebras graze quietly.", id="zebras", metadata={"n": 600})


@pytest.mark.parametrize("dimensions", [64, 4_096])
def test_a_large_scope_is_searched_through_its_own_index(postgres_url, indexes, dimensions):
    options = {"embedder": WordEncoder(dimensions), "settings": IN_DATABASE}
    with Memory(postgres_url, **options) as memory:
        filled(memory)
        small = memory.scoped("small")
        small.add_many(chores(30))
        assert len(small.recall("bread", channels=["semantic"])) == 20
        assert indexes() == []
        assert memory.recall("Zebras graze", channels=["semantic"])[0].id == "zebras"
        eventually(indexes)
        memory.add("Otters float downstream.", id="otters")
        assert memory.recall("Otters float", channels=["semantic"])[0].id == "otters"
    eventually(lambda: indexes()[0])  # the server counts a connection's scans when it closes
    assert len(indexes()) == 1


@pytest.mark.parametrize("allowed", [5, 450, 550])
def test_a_filter_still_leaves_k_hits(postgres_url, indexes, allowed):
    with Memory(postgres_url, embedder=WORDS, settings=IN_DATABASE) as memory:
        filled(memory)
        memory.add_many(chores(600, metadata={"n": 1_000}))
        memory.recall("bread")
        eventually(indexes)
        hits = memory.recall("bread", where={"n": {"$lt": allowed}}, channels=["semantic"])
        assert len(hits) == min(20, allowed) and all(hit.metadata["n"] < allowed for hit in hits)
        assert allowed == 5 or all("bread" in hit.text for hit in hits[:10])


def test_the_index_goes_with_a_rebuild_and_with_the_scope(postgres_url, indexes):
    with Memory(postgres_url, embedder=WORDS, settings=IN_DATABASE) as memory:
        filled(memory)
        for change in (lambda: memory.rebuild(WordEncoder(128)), memory.erase):
            assert memory.recall("Zebras graze", channels=["semantic"])[0].id == "zebras"
            eventually(indexes)
            change()
            eventually(lambda: not indexes())


def test_an_interrupted_move_to_another_embedder_can_be_resumed(postgres_url):
    class Failing(WordEncoder):
        def encode_passages(self, texts):
            if "Bob's." in texts:
                raise KeyboardInterrupt
            return super().encode_passages(texts)

    with Memory(postgres_url, embedder=WORDS) as old:
        old.scoped("alice").add("Alice's.")
        old.scoped("bob").add("Bob's.")
        with pytest.raises(KeyboardInterrupt):
            old.rebuild(Failing(128))
        assert old.scoped("bob").recall("Bob")
        with Memory(postgres_url, embedder=WordEncoder(128)) as new:
            assert new.scoped("alice").recall("Alice")
            with pytest.raises(ModelError, match="rebuild"):
                new.scoped("bob").recall("Bob")
            new.rebuild()
            assert new.scoped("bob").recall("Bob") and new.check() == []
    with pytest.raises(ModelError, match="words-128"):
        Memory(postgres_url, embedder=WORDS)
