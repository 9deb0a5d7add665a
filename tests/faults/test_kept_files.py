import gzip
from datetime import timedelta

import pytest

from slm_core import Memory
from slm_core.storage.schema import FORMAT_VERSION
from tests.faults.kept_file import FOLDER


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_file_of_each_format_still_works(version, tmp_path):
    path = tmp_path / "memory.db"
    path.write_bytes(gzip.decompress((FOLDER / f"format-{version}.db.gz").read_bytes()))
    with Memory(path, scope="alice", create=False) as alice:
        assert alice.check(quick=True) == []
        assert alice.scopes() == ["alice", "bob"]
        assert alice.scoped("bob").get("lisbon").text == "I live in Oslo."

        porto = alice.recall("Where do I live?")[0]
        assert (porto.id, porto.session, porto.utc_offset) == ("porto", "s2", timedelta(hours=1))
        assert porto.metadata == {"topic": "home", "tags": ["é", 1, None]}
        assert alice.get("lisbon").superseded_by == "porto"
        for channel, query in {"bm25": "Porto", "graph": "Porto", "time": "1 March 2024"}.items():
            assert alice.recall(query, channels=[channel])[0].id == "porto"
        (cat,) = alice.recall("Which pet do I have?", where={"$id": "cat"})
        assert cat.importance == 0.9 and cat.explanation.adjustments["feedback"] > 0

        documents = alice.in_collection("documents")
        assert [hit.id for hit in documents.nearest([0.1, 1])] == ["chain", "kettle"]
        assert documents.get("kettle").expires_at.year == 2999
        assert alice.in_collection("history").get("call").payload == {"tool": "clock"}

        alice.add("I live in Braga now.", id="braga", speaker="user")
        assert alice.get("porto").superseded_by == "braga"
        assert sum(alice.maintain().states.values()) == 4
        alice.rebuild()
        assert alice.check() == []
