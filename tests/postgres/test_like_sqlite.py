"""Only storage differs."""

import io

import numpy as np

from benchmarks.relay import relayed
from slm_core import Memory, Settings
from tests.corpus import chores
from tests.faults.kept_file import fill

STEADY = Settings(lifecycle=False)


def exported(memory):
    memory.export(stream := io.StringIO())
    return stream.getvalue()


def test_hits_scores_and_signals_are_the_same(sqlite_path, postgres_url):
    items = [{"id": str(n), "session": str(n // 9)} | one for n, one in enumerate(chores(120))]
    answers = []
    for location in (sqlite_path, postgres_url):
        with Memory(location, settings=STEADY) as memory:
            memory.add_many(items)
            memory.forget(["3", "50"])
            answers.append(
                [
                    (hit.id, hit.score, hit.explanation)
                    for query in ("Who baked bread in a hurry?", "music", "volcanoes in 2020")
                    for channels in (None, ["bm25"])
                    for hit in memory.recall(query, channels=channels)
                ]
            )
    assert len(answers[0]) > 60 and answers[0] == answers[1]


def test_supplied_vectors_have_the_same_cosines(sqlite_path, postgres_url):
    vectors = [*np.random.default_rng(0).normal(size=(20, 5)), np.zeros(5)]
    with Memory(sqlite_path) as file, Memory(postgres_url) as server:
        for memory in (file, server):
            memory.add_many(
                {"id": str(n), "text": "A.", "vector": v} for n, v in enumerate(vectors)
            )
        here, there = (
            {hit.id: hit.score for hit in memory.nearest(vectors[0], 21)}
            for memory in (file, server)
        )
    assert list(here) == list(there)
    np.testing.assert_allclose(list(here.values()), list(there.values()), atol=1e-6)


def test_a_store_moves_there_by_export_and_back_by_backup(sqlite_path, postgres_url, tmp_path):
    with Memory(sqlite_path) as file, Memory(postgres_url) as server:
        fill(file)
        server.import_file(io.StringIO(original := exported(file)), format="jsonl")
        assert exported(server) == original
        server.compact()
        server.backup(tmp_path / "back.db")
        assert server.check() == []
    with Memory(tmp_path / "back.db") as back:
        assert exported(back) == original and back.check() == []


def test_a_recall_takes_at_most_five_round_trips(postgres_url):
    with relayed(postgres_url) as relay, Memory(postgres_url, scope="alice") as writer:
        fill(writer)
        writer.add_many(chores(200))
        writer.add("So you live in Porto.", speaker="assistant", echo_of=["porto"])
        with Memory(relay.url, scope="alice", settings=STEADY) as reader:

            def recall():
                assert reader.recall("Where do I live?")[0].superseded_by is None

            cold, warm = relay.count(recall), relay.count(recall)
            writer.add("I live in Braga now.", speaker="user")
            behind = relay.count(recall)
    assert 2 <= warm <= 4 and cold <= 5 and behind <= 5
