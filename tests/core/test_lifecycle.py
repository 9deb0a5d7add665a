import time
from datetime import UTC, datetime, timedelta

from slm_core import DOCUMENTS, Settings
from tests.corpus import chores, ids

NOW = datetime.now(UTC)
TWO_YEARS_AGO = NOW - timedelta(days=730)


def neglected(count):
    return chores(count, at=TWO_YEARS_AGO, importance=0.1)


def test_neglect_archives_but_importance_protects(memory):
    memory.add_many(neglected(40))
    vital = memory.add("My blood type is O negative.", at=TWO_YEARS_AGO, importance=0.9)
    fresh = memory.add("I just got home.")
    assert memory.maintain().states["archived"] >= 35
    assert memory.get(vital).state != "archived"
    assert memory.get(fresh).state == "active"


def test_states_depend_on_elapsed_time_and_not_on_how_often_maintain_runs(memory):
    memory.add_many(chores(60, at=NOW))

    def states_after(*days):
        for day in days:
            memory.maintain(NOW + timedelta(days=day))
        return [record.state for record in memory.list()]

    once = states_after(30)
    assert len(set(once)) > 1
    assert states_after(*range(0, 31, 3)) == once


def test_an_archived_memory_is_still_the_first_hit_and_use_revives_it(memory):
    id = memory.add("I'm allergic to penicillin.", at=TWO_YEARS_AGO - timedelta(days=900))
    memory.add_many([*chores(50, at=NOW), {"text": "My cousin collects antibiotic adverts."}])
    while memory.maintain() and memory.get(id).state != "archived":  # one in a hundred lingers
        memory.add("I'm allergic to penicillin.", id=id, at=TWO_YEARS_AGO)
    first = memory.recall("what am I allergic to?")[0]
    assert (first.id, first.state) == (id, "archived")
    memory.maintain()
    assert memory.get(id).state == "active"


def test_state_breaks_a_tie_towards_the_living(open_memory):
    memory = open_memory()
    kept = memory.add("The meter reads 4417.", speaker="a", at=TWO_YEARS_AGO, importance=1.0)
    memory.add("The meter reads 4417.", speaker="A", at=TWO_YEARS_AGO, importance=0.0)
    memory.maintain()
    hits = memory.recall("meter")
    assert hits[0].id == kept
    assert hits[1].explanation.adjustments["lifecycle"] < 0
    ageless = open_memory(settings=Settings(lifecycle=False)).recall("meter")
    assert not any("lifecycle" in hit.explanation.adjustments for hit in ageless)


def test_accesses_are_kept_when_the_store_closes(open_memory):
    with open_memory() as memory:
        id = memory.add("My locker code is 8812.", at=TWO_YEARS_AGO)
        memory.recall("What is my locker code?")
    memory = open_memory()
    memory.maintain()
    assert memory.get(id).state == "active"


def test_archived_memories_go_only_on_request(memory):
    memory.add_many([*neglected(10), {"text": "I just got home."}])
    memory.maintain()
    archived = memory.forget_archived()
    assert archived == memory.list(where={"$state": "archived"}) != []
    assert memory.count() == 11
    assert set(ids(memory.forget_archived(dry_run=False))) == set(ids(archived))
    assert memory.count() == 11 - len(archived)


def test_documents_do_not_age(memory):
    documents = memory.in_collection(DOCUMENTS)
    id = documents.add("Chapter one.", at=TWO_YEARS_AGO)
    memory.maintain()
    assert documents.get(id).state == "active"


def test_emotion_raises_importance(memory):
    plain, moved = memory.get_many(
        memory.add_many([{"text": "The bus is blue."}, {"text": "I am devastated, my cat died!"}])
    )
    assert moved.importance > plain.importance == 0.5
    assert "negative" in moved.tags


def test_a_background_thread_maintains_every_scope(open_memory):
    memory = open_memory(maintain_every=timedelta(milliseconds=20)).scoped("bob")
    memory.add_many(neglected(5))
    give_up = time.monotonic() + 60
    while not memory.count(where={"$state": "archived"}) and time.monotonic() < give_up:
        time.sleep(0.02)
    assert memory.count(where={"$state": "archived"})
