"""Any series of calls leaves the store as it would leave a dictionary."""

from contextlib import ExitStack
from uuid import uuid4

import pytest
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    rule,
    run_state_machine_as_test,
)

from benchmarks.faults import CITIES, WordEncoder, opened
from slm_core import ModelError

SCOPES = ("a", "A", "a\0", "a/b")
COLLECTIONS = ("conversation", "documents")
places = st.tuples(st.sampled_from(SCOPES), st.sampled_from(COLLECTIONS))
ids = st.sampled_from(["1", "2", "3", "é", "\ud800"])
cities = st.sampled_from(CITIES[:3])
levels = st.integers(0, 2)
workers = st.integers(0, 1)


class Store(RuleBasedStateMachine):
    """Two Memory objects take turns, so each one's index has to follow the other's writes."""

    def __init__(self, location):
        super().__init__()
        self.location, self.prefix, self.closing = location, uuid4().hex, ExitStack()
        self.memories = [self.closing.enter_context(opened(location)) for _ in range(2)]
        self.model = {(scope, name): {} for scope in SCOPES for name in COLLECTIONS}

    def at(self, worker, place):
        return self.memories[worker].scoped(self.prefix + place[0]).in_collection(place[1])

    @rule(worker=workers, place=places, items=st.lists(st.tuples(ids, cities, levels), max_size=4))
    def add_or_replace(self, worker, place, items):
        batch = [
            {"id": id, "text": f"I live in {city}.", "metadata": {"level": level}}
            for id, city, level in items
        ]
        self.at(worker, place).add_many(batch)
        self.model[place] |= {item["id"]: (item["text"], item["metadata"]) for item in batch}

    @rule(worker=workers, place=places, id=ids, level=levels)
    def update(self, worker, place, id, level):
        if id in self.model[place]:
            self.at(worker, place).update(id, metadata={"level": level})
            self.model[place][id] = self.model[place][id][0], {"level": level}

    @rule(worker=workers, place=places, id=ids)
    def forget(self, worker, place, id):
        assert self.at(worker, place).forget(id) == bool(self.model[place].pop(id, None))

    @rule(worker=workers, place=places, level=levels)
    def forget_where(self, worker, place, level):
        gone = self.from_level(place, level)
        assert self.at(worker, place).forget_where({"level": {"$gte": level}}) == len(gone)
        self.model[place] = {id: rest for id, rest in self.model[place].items() if id not in gone}

    @rule(worker=workers, place=places)
    def erase(self, worker, place):
        self.at(worker, place).erase()
        self.model |= {(place[0], name): {} for name in COLLECTIONS}

    @rule(worker=workers, place=places, city=cities, level=levels)
    def recall(self, worker, place, city, level):
        hits = self.at(worker, place).recall(city, where={"level": {"$gte": level}})
        assert sorted(hit.id for hit in hits) == sorted(self.from_level(place, level))
        assert all((hit.text, hit.metadata) == self.model[place][hit.id] for hit in hits)

    @rule(worker=workers)
    def reopen(self, worker):
        self.memories[worker].close()
        self.memories[worker] = self.closing.enter_context(opened(self.location))

    @invariant()
    def first_worker_sees_the_model(self):
        for place, expected in self.model.items():
            records = self.at(0, place).list()
            assert {one.id: (one.text, one.metadata) for one in records} == expected
            assert {one.superseded_by for one in records} <= {None, *expected}
        used = sorted({self.prefix + scope for (scope, _), held in self.model.items() if held})
        assert self.memories[0].scopes(self.prefix) == used

    def from_level(self, place, level):
        return {id for id, (_, metadata) in self.model[place].items() if metadata["level"] >= level}

    def teardown(self):
        with self.closing:
            assert self.memories[0].check() == []
            for scope in SCOPES:
                self.at(0, (scope, COLLECTIONS[0])).erase()


def test_the_store_agrees_with_a_dictionary(location):
    quick = settings(max_examples=8, stateful_step_count=25)
    run_state_machine_as_test(lambda: Store(location), settings=quick)


def test_after_a_move_to_another_embedder_every_scope_takes_only_that(location):
    with opened(location) as behind, opened(location) as mover:
        mover.forget(mover.add("This scope is empty by the time of the move."))
        mover.rebuild(WordEncoder(64))
        with pytest.raises(ModelError, match="Reopen"):
            behind.scoped("new").add("Encoded with the old one.")
        mover.add("Encoded with the new one.")
        assert mover.recall("new") and mover.scopes() == ["default"]
