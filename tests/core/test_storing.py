import subprocess
import sys
from datetime import UTC, date, datetime, timedelta, timezone

import pytest

import slm_core
from slm_core import InputError, Memory, NotFoundError, Settings, SLMError
from tests.corpus import chores, ids


def test_a_new_process_recalls_what_another_was_told(location):
    def run(statement):
        code = f"import sys, slm_core; memory = slm_core.Memory(sys.argv[1]); {statement}"
        done = subprocess.run(
            [sys.executable, "-c", code, location], capture_output=True, text=True
        )
        assert (done.returncode, done.stderr) == (0, "")
        return done.stdout

    run("memory.add('My dog is called Rex.'); memory.add('I moved to Porto last month.')")
    assert (
        run("print(memory.recall('Where do I live?')[0].text)") == "I moved to Porto last month.\n"
    )


def test_a_memory_comes_back_as_it_was_given(memory):
    at = datetime(2024, 5, 8, 23, 30, tzinfo=timezone(timedelta(hours=-7)))
    given = {
        "text": "  Grüße,\n世界 🌍  ",
        "speaker": "Ana",
        "session": "s1",
        "metadata": {"tags": ["a", 1, None], "nested": {"ok": True}},
        "importance": 0.9,
        "payload": {"raw": [1, 2]},
    }
    record = memory.get(memory.add(**given, at=at))
    assert {name: getattr(record, name) for name in given} == given
    assert (record.at, record.at.tzinfo, record.local_at.hour) == (at, UTC, 23)
    assert (record.state, record.superseded_by, record.scope) == ("active", None, "alice")


@pytest.mark.parametrize("at", [datetime(2024, 7, 1), date(2024, 7, 1), "2024-07-01"])
def test_naive_times_are_in_the_memorys_zone(open_memory, at):
    memory = open_memory(timezone="Asia/Tokyo")
    assert memory.get(memory.add("Noted.", at=at)).at == datetime(2024, 6, 30, 15, tzinfo=UTC)


def test_an_id_is_replaced_and_its_old_text_is_not_found(memory):
    memory.add("The wifi password is marmalade.", id="note")
    assert ids(memory.recall("marmalade", channels=["bm25"])) == ["note"]
    memory.add("Parking is on level three.", id="note")
    assert memory.count() == 1
    assert memory.recall("marmalade", channels=["bm25"]) == []
    assert memory.recall("parking")[0].text == "Parking is on level three."


def test_saying_the_same_twice_stores_it_twice(memory):
    assert memory.add("ok") != memory.add("ok")
    assert memory.count() == 2


def test_a_batch_is_all_or_nothing_and_can_be_retried(memory):
    batch = [{"id": "a", "text": "First."}, {"id": "b", "text": "Second."}]
    with pytest.raises(InputError, match="Item 2: text is empty"):
        memory.add_many([*batch, {"text": " "}])
    assert memory.count() == 0
    assert memory.add_many(batch) == memory.add_many(iter(batch)) == ["a", "b"]
    assert memory.count() == 2
    assert memory.add_many([]) == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"text": ""}, "empty"),
        ({"text": b"bytes"}, "string"),
        ({"at": "31 Smarch"}, "ISO 8601"),
        ({"at": 1_700_000_000}, "datetime"),
        ({"metadata": {"when": datetime(2024, 1, 1)}}, "not JSON"),
        ({"metadata": {"ratio": float("nan")}}, "not JSON"),
        ({"metadata": {1: "one"}}, "keys must be strings"),
        ({"metadata": ["a"]}, "mapping"),
        ({"importance": 2}, "from 0 to 1"),
        ({"id": ""}, "non-empty"),
        ({"vector": [1, float("inf")]}, "finite"),
        ({"colour": "red"}, "colour"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(memory, arguments, cause):
    with pytest.raises(SLMError, match=cause):
        memory.add_many([{"text": "Fine."}, {"text": "Fine too."} | arguments])
    assert memory.count() == 0


@pytest.mark.parametrize("scope", [None, "", 7])
def test_a_missing_scope_is_never_taken_for_the_default(location, scope):
    with pytest.raises(InputError, match="scope"):
        Memory(location, scope=scope)


def test_long_text_comes_back_whole_and_is_quoted_where_it_matches(memory):
    padding = " ".join(item["text"] for item in chores(150))
    text = f"{padding} The spare key is under the blue flowerpot. {padding}"
    memory.add_many([{"text": text, "id": "diary"}, *chores(20)])
    hit = memory.recall("Where is the spare key?")[0]
    assert (hit.id, hit.text) == ("diary", text)
    assert "blue flowerpot" in hit.passage
    assert len(hit.passage) < 800
    assert "blue flowerpot" in memory.context("Where is the spare key?", max_tokens=300)


def test_listing_is_paged_in_the_order_said(memory):
    memory.add_many(
        {"id": str(day), "text": "Entry.", "at": date(2024, 1, day)} for day in (3, 1, 2)
    )
    assert ids(memory.list()) == ["1", "2", "3"]
    assert ids(memory.list(limit=1, offset=1)) == ["2"]
    assert ids(memory.list(limit=2, newest_first=True)) == ["3", "2"]
    assert ids(memory.get_many(["3", "absent", "1"])) == ["3", "1"]


def test_updated_metadata_is_what_filters_see(memory):
    id = memory.add("Buy milk.", metadata={"done": False})
    assert memory.count(where={"done": True}) == 0
    assert memory.update(id, metadata={"done": True}).metadata == {"done": True}
    assert ids(memory.recall("milk", where={"done": True})) == [id]
    with pytest.raises(NotFoundError):
        memory.update("absent", metadata={})


def test_forgetting_by_id_and_by_filter(memory):
    first, *_ = memory.add_many({"text": f"Note {n}.", "metadata": {"n": n}} for n in range(5))
    assert (memory.forget(first), memory.forget(first), memory.get(first)) == (1, 0, None)
    assert memory.forget_where({"n": {"$gte": 3}}) == 2
    assert sorted(hit.text for hit in memory.recall("note")) == ["Note 1.", "Note 2."]
    with pytest.raises(InputError, match="clear"):
        memory.forget_where({})


def test_an_expired_memory_is_hidden_at_once_and_removed_by_maintain(memory):
    gone = memory.add("The door code is 1234.", expires_at="2020-01-01")
    kept = memory.add("The door code is on the fridge.", expires_at="2999-01-01")
    assert (memory.get(gone), memory.count(), ids(memory.recall("door code"))) == (None, 1, [kept])
    assert memory.maintain(now="3000-01-01").expired == 1
    assert memory.get(kept)


def test_collections_keep_their_own_ids_and_clearing(memory):
    documents = memory.in_collection(slm_core.DOCUMENTS)
    memory.add("I like figs.", id="1")
    documents.add("Figs ripen in autumn.", id="1")
    assert [hit.text for hit in memory.recall("figs")] == ["I like figs."]
    assert len(memory.recall("figs", collections=["conversation", "documents"])) == 2
    assert documents.clear() == 1
    assert memory.get("1").text == "I like figs."


def test_an_unsearchable_memory_is_kept_but_not_recalled(memory):
    id = memory.add("", searchable=False, payload={"tool": "figs"})
    assert (ids(memory.list()), memory.recall("figs")) == ([id], [])


def test_supplied_vectors_are_searched_exactly_and_checked_for_size(memory):
    vectors = {"east": [1, 0], "north": [0, 1], "north-east": [1, 1], "nearly east": [1, 0.05]}
    memory.add_many({"id": id, "text": "A place.", "vector": at} for id, at in vectors.items())
    assert ids(memory.nearest([1, 0.01], k=3)) == ["east", "nearly east", "north-east"]
    assert ids(memory.nearest([1, 0.01], k=2, diversity=0.7)) == ["east", "north"]
    assert memory.recall("A place.", vector=[0, 1])[0].id == "north"
    assert memory.get("north").vector.tolist() == [0, 1]
    with pytest.raises(InputError, match="3 dimensions"):
        memory.add("Another.", vector=[1, 2, 3])
    with pytest.raises(InputError, match="3 dimensions"):
        memory.nearest([1, 2, 3])


def test_closing_a_view_leaves_the_store_open(memory):
    with memory.scoped("bob") as view:
        view.add("Hello from Bob.")
    assert memory.scopes() == ["bob"]
    memory.close()
    with pytest.raises(SLMError, match="closed"):
        view.count()


def test_importing_does_no_work_and_every_public_name_exists():
    heavy = "{'numpy', 'onnxruntime', 'torch', 'langchain_core', 'llama_index'}"
    code = f"import sys, slm_core; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
    assert all(getattr(slm_core, name) for name in slm_core.__all__)


@pytest.mark.parametrize(
    "option", [{"settings": {}}, {"reranker": True}, {"llm": "llama3.2"}, {"extractor": len}]
)
def test_a_wrong_option_is_named_before_a_file_is_made(tmp_path, option):
    with pytest.raises(InputError, match=next(iter(option))):
        Memory(tmp_path / "memory.db", **option)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("setting", [{"cache_bytes": "1GB"}, {"resident_passages": -1}])
def test_a_wrong_setting_is_named(setting):
    with pytest.raises(InputError, match=next(iter(setting))):
        Settings(**setting)


def test_a_record_is_not_taken_for_its_id(memory):
    record = memory.get(memory.add("I play the cello."))
    with pytest.raises(InputError, match="id must be a non-empty string, not Record"):
        memory.forget(record)
