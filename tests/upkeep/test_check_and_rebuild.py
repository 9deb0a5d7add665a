from contextlib import closing
from pathlib import Path

import apsw
import pytest

from slm_core import Memory, ModelError
from tests.upkeep.stores import Hashed, fill, lines

FIRST = "WHERE key = 1 AND scope = CAST('alice' AS BLOB)"


def damaged(path, sql):
    with Memory(path, embedder=Hashed()) as memory:
        fill(memory)
        assert memory.check() == []
    with closing(apsw.Connection(path)) as connection:
        connection.execute(sql)
    return Memory(path, embedder=Hashed())


@pytest.mark.parametrize(
    ("sql", "finding"),
    [
        (f"DELETE FROM passages {FIRST}", "'old' in 'conversation' is not indexed"),
        (f"DELETE FROM tokens {FIRST}", "has lost its token signs"),
        (f"DELETE FROM claims {FIRST}", "lacks claims"),
        (f"DELETE FROM remarks {FIRST}", "has remarks that do not match"),
        (f"DELETE FROM memories {FIRST}", "remarks of memories that are gone"),
        (f"DELETE FROM memories {FIRST}", "passages of memories that are gone"),
        (
            "DELETE FROM memories WHERE id = CAST('new' AS BLOB)",
            "superseded by a memory that is gone",
        ),
        (f"UPDATE memories SET text = CAST('I like Oslo lots.' AS BLOB) {FIRST}", "terms"),
        (f"UPDATE passages SET vector = zeroblob(16) {FIRST}", "has vectors that do not match"),
        (f"UPDATE tokens SET signs = zeroblob(8) {FIRST}", "has token signs that do not match"),
        (f"UPDATE memories SET anchor = x'' {FIRST}", "lost its lifecycle"),
        ("UPDATE memories SET feedback = x''", "feedback"),
        ("UPDATE scopes SET passages = 99", "should have 99 passages"),
    ],
)
def test_check_finds_damage_and_rebuild_mends_it(sqlite_path, sql, finding):
    with damaged(sqlite_path, sql) as memory:
        assert any(finding in problem for problem in memory.check())
        memory.rebuild()
        assert memory.check() == []


def test_check_reports_an_unreadable_row_and_goes_on(sqlite_path):
    with damaged(sqlite_path, "UPDATE memories SET details = '{' WHERE key = 1") as memory:
        problems = memory.check(quick=True)
    assert [problem.split(":")[0] for problem in problems] == ["Scope 'alice'", "Scope 'bob'"]


def test_check_finds_a_torn_page(sqlite_path):
    with Memory(sqlite_path, embedder=Hashed()) as memory:
        memory.add_many({"text": f"Note {number}."} for number in range(500))
    with Path(sqlite_path).open("r+b") as file:
        file.seek(-8192, 2)
        file.write(b"\xff" * 8192)
    with Memory(sqlite_path, embedder=Hashed()) as memory:
        assert memory.check(quick=True)


def test_a_rebuild_moves_to_another_embedder_and_keeps_all_else(open_memory):
    memory = open_memory(embedder=Hashed())
    fill(memory)
    memory.scoped("emptied").forget(memory.scoped("emptied").add("Gone."))
    before, steps = lines(memory), []
    assert memory.rebuild(Hashed("wider", 32), progress=lambda *step: steps.append(step)) == 12
    assert (lines(memory), memory.check(), steps[-1]) == (before, [], ("Rebuilding", 12, 12))
    assert len(memory.scoped("bob").recall("Where do I work?")) == 2
    memory.scoped("emptied").add("Back.")
    assert open_memory(embedder=Hashed("wider", 32)).stats().embedder == "wider"
    with pytest.raises(ModelError):
        open_memory(embedder=Hashed())


def test_an_interrupted_rebuild_loses_nothing_and_can_be_run_again(open_memory, location):
    memory = open_memory(embedder=Hashed())
    fill(memory)
    before = lines(memory)
    with pytest.raises(KeyboardInterrupt):
        memory.rebuild(Hashed("wider", 32, fail_at=2))
    assert (lines(memory), memory.stats().embedder) == (before, "hashed")
    assert len(memory.scoped("bob").recall("Where do I work?")) == 2
    assert bool(memory.check()) == location.startswith("postgres")  # where each scope commits
    before = lines(memory)  # a recall counts as a use
    memory.rebuild(Hashed("wider", 32))
    assert (lines(memory), memory.check()) == (before, [])


def test_stats_count_a_scope_or_the_store(open_memory):
    store = open_memory(embedder=Hashed())
    fill(store)
    store.scoped("bob").add("Gone.", expires_at="2020-01-01")
    whole, bobs = store.stats(), store.scoped("bob").stats()
    assert (whole.memories, whole.scopes) == (12, {"alice": 10, "bob": 2})
    assert whole.collections == {"conversation": 11, "documents": 1}
    assert (whole.superseded, whole.expired, sum(whole.states.values())) == (3, 1, 11)
    assert (bobs.scopes, bobs.oldest.year, bobs.newest.year) == ({"bob": 2}, 2021, 2022)
    assert store.scoped("nobody").stats().oldest is None


def test_compact_gives_space_back(sqlite_path):
    with Memory(sqlite_path, embedder=Hashed()) as memory:
        ids = memory.add_many({"text": f"Note {number}. " * 20} for number in range(500))
        memory.forget(ids[1:])
        before = memory.stats().bytes
        assert memory.compact() == before - Path(sqlite_path).stat().st_size > before / 2
        assert memory.count() == 1
