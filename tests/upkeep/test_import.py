"""What an import promises, whatever the format."""

import io
import json

import pytest

from slm_core import InputError, ModelError
from tests.upkeep.stores import Hashed, lines, texts


def jsonl(*rows):
    return io.StringIO("".join(json.dumps(row) + "\n" for row in rows))


def chat(*turns):
    roles = ("user", "assistant")
    return jsonl(*({"role": roles[at % 2], "content": text} for at, text in enumerate(turns)))


@pytest.fixture
def store(open_memory):
    return open_memory(embedder=Hashed())


def test_importing_twice_adds_nothing_and_identical_turns_both_stay(store):
    turns = ["Yes.", "Sure?", "Yes.", "Sure?"]
    assert store.import_file(chat(*turns)).added == 4
    before, again = lines(store), store.import_file(chat(*turns))
    assert (again.added, again.present, lines(store)) == (0, 4, before)
    assert store.import_file(chat(*turns, "Yes.")).added == 1
    assert texts(store) == [*turns, "Yes."]


def test_another_chat_keeps_its_own_yes(store):
    store.import_file(chat("Tea?", "Yes."))
    store.import_file(chat("Coffee?", "Yes."))
    assert texts(store) == ["Tea?", "Yes.", "Coffee?", "Yes."]


def test_notes_that_were_edited_add_only_what_is_new(store):
    store.import_file(io.StringIO("One.\nTwo.\nTwo.\n"), format="text")
    assert store.import_file(io.StringIO("Zero.\nOne.\nTwo.\nTwo.\n"), format="text").added == 1
    assert store.count() == 4


def test_a_bad_last_row_stops_the_import_before_any_encoding(open_memory):
    memory = open_memory(embedder=(encoder := Hashed()))
    rows = [{"text": f"Note {number}."} for number in range(600)]
    with pytest.raises(InputError, match="line 601: importance"):
        memory.import_file(jsonl(*rows, {"text": "Last.", "importance": 7}))
    assert (memory.scopes(), encoder.batches) == ([], 0)


def test_an_id_that_is_taken_is_overwritten_only_on_request(store):
    store.add("Mine.", id="1")
    rows = [{"id": 2, "text": "New."}, {"id": 1, "text": "Theirs."}]
    with pytest.raises(InputError, match="line 2: Another text already has the id '1'"):
        store.import_file(jsonl(*rows))
    assert texts(store) == ["Mine."]
    imported = store.import_file(jsonl(*rows), replace=True)
    assert (imported.added, imported.replaced, store.get("1").text) == (1, 1, "Theirs.")


def test_an_id_may_stand_only_once_in_a_file(store):
    with pytest.raises(InputError, match="line 2: Its id '1' is also that of line 1"):
        store.import_file(jsonl({"id": 1, "text": "A."}, {"id": 1, "text": "B."}))


@pytest.mark.parametrize(
    "owned",
    [
        lambda who, text: {"memory": text, "user_id": who},
        lambda who, text: {"text": text, "User ID": who},
        lambda who, text: {"text": text, "user": {"id": who}},
        lambda who, text: {"page_content": text, "metadata": {"userId": who}},
        lambda who, text: {"user_id": who, "messages": [{"role": "user", "content": text}]},
    ],
)
def test_users_are_pooled_only_on_request(store, owned):
    rows, team = [owned("ana", "Tea."), owned("bo", "Coffee.")], store.scoped("team")
    with pytest.raises(InputError, match=r"line 2.*belongs to 'bo'"):
        team.import_file(jsonl(*rows))
    assert store.scopes() == []
    store.import_file(jsonl(*rows))
    held = {scope: texts(store.scoped(scope)) for scope in store.scopes()}
    assert held == {"ana": ["Tea."], "bo": ["Coffee."]}
    team.import_file(jsonl(*rows), pool=True)
    assert texts(team) == ["Tea.", "Coffee."]


def test_a_named_scope_never_writes_outside_itself(store):
    store.scoped("ana").import_file(jsonl({"text": "Tea.", "scope": "bo"}))
    assert store.scopes() == ["ana"]


def test_rows_of_unknown_users_among_known_ones_are_refused(store):
    with pytest.raises(InputError, match="line 2: Some rows say whose"):
        store.import_file(jsonl({"text": "A.", "user_id": "ana"}, {"text": "B."}))


def test_mem0_memories_of_agents_and_runs_stay_apart(store):
    rows = [{"memory": "A.", "user_id": "x"}, {"memory": "B.", "agent_id": "x"}]
    imported = store.import_file(jsonl(*rows, {"memory": "C.", "run_id": "x"}))
    assert imported.scopes == ["agent:x", "run:x", "x"]


@pytest.mark.parametrize(
    ("step", "after"), [("Reading", 1), ("Encoding", 300), ("Writing", 1), ("Writing", 602)]
)
def test_ctrl_c_leaves_every_scope_as_it_was(store, step, after):
    def interrupt(current, done, total):
        if current == step and done >= after:
            raise KeyboardInterrupt

    store.scoped("ana").add("I live in Lisbon.", id="home", at="2020-01-01")
    store.scoped("ana").add("I like tea.", id="drink")
    before = lines(store)
    rows = [{"text": f"Note {n}.", "user_id": who} for who in ("ana", "bo") for n in range(300)]
    rows += [{"text": "I live in Porto now.", "user_id": "ana"}]
    rows += [{"text": "I like coffee.", "id": "drink", "user_id": "ana"}]
    with pytest.raises(KeyboardInterrupt):
        store.import_file(jsonl(*rows), replace=True, progress=interrupt)
    assert (lines(store), store.check()) == (before, [])


def test_a_failing_model_writes_nothing(open_memory):
    memory = open_memory(embedder=Hashed(fail_at=2, failure=ModelError("down")))
    with pytest.raises(ModelError):
        memory.import_file(jsonl(*({"text": f"Note {number}."} for number in range(300))))
    assert memory.scopes() == []
