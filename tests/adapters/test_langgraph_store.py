"""SLMStore, on its own and against InMemoryStore."""

import random
import time

import pytest
from langchain.agents import create_agent
from langchain_core.embeddings import DeterministicFakeEmbedding
from langgraph.store.base import GetOp, InvalidNamespaceError, PutOp, SearchOp
from langgraph.store.memory import InMemoryStore
from langmem import create_manage_memory_tool, create_search_memory_tool

from slm_core import InputError, Memory
from slm_langchain import SLMEmbeddings, SLMStore
from tests.adapters.helpers import FACTS, PORTO, WHERE
from tests.adapters.langchain_fakes import Scripted, calling, saying, thread

LABELS = ["a", "ab", "a%", "*", "é:/"]
FILTERS = [
    None,
    {"n": 1},
    {"n": {"$gt": 0, "$lte": 2}},
    {"n": {"$lt": 2}, "tag": "x"},
    {"n": {"$gte": 3}},
    {"tag": None},
    {"tag": {"$ne": "x"}},
    {"tag": {"$ne": None}},
    {"inner": {"deep": {"$eq": 1}}},
    {"inner": {"deep": 0}},
    {"list": [1, 2]},
    {"$id": "k1"},
]
SECOND = 1 / 60


@pytest.fixture
def store(open_memory):
    return SLMStore(open_memory())


def keys(items):
    return [item.key for item in items]


def plain(items):
    return [(item.namespace, item.key, item.value) for item in items if item]


@pytest.mark.parametrize("seed", range(3))
def test_it_behaves_like_the_reference(store, seed):
    chance, reference, written = random.Random(seed), InMemoryStore(), set()

    def path(shortest=0):
        return tuple(chance.choices(LABELS[: 3 + seed], k=chance.randint(shortest, 2)))

    def value():
        optional = {"tag": chance.choice(["x", "y", None]), "list": [1, chance.randrange(3)]}
        optional |= {"inner": {"deep": chance.randrange(2), "other": 1}, "$id": "k1"}
        return {"n": chance.randrange(4), **dict(chance.sample(list(optional.items()), 2))}

    for _ in range(60):
        puts = [PutOp(path(1), f"k{chance.randrange(3)}", value()) for _ in range(2)]
        puts += [puts[0]._replace(value=chance.choice([None, value()]))] * chance.randrange(2)
        ops = [*puts, GetOp(*puts[0][:2]), SearchOp(path(), chance.choice(FILTERS), limit=999)]
        (*_, got, found), (*_, expected, wanted) = store.batch(ops), reference.batch(ops)
        assert plain([got]) == plain([expected])
        assert plain(found) == sorted(plain(wanted), key=lambda item: item[0])

        # The reference also lists namespaces that were emptied, or only read.
        written = InMemoryStore()
        written.batch([PutOp(*item) for item in plain(reference.search((), limit=999))])
        listing = {"prefix": path(), "suffix": path()[:1], "max_depth": chance.choice([None, 1])}
        listing |= {"limit": chance.randint(1, 9), "offset": chance.randrange(2)}
        assert store.list_namespaces(**listing) == written.list_namespaces(**listing)


def test_similar_namespaces_never_see_each_other(store):
    users = ["john_doe", "john-doe", "john%", "john", "John", "john ", "john:", "*", "john\\"]
    for user in users:
        store.put(("users", user), "home", {"text": PORTO, "owner": user})
    for user in users:
        for query in (None, WHERE):
            found = store.search(("users", user), query=query)
            assert [item.value["owner"] for item in found] == [user]
    assert len(store.search(("users",), query=WHERE, limit=99)) == len(users)


def test_a_dot_cannot_reach_another_namespace(store):
    store.put(("a", "b"), "k", {})
    for op in (GetOp(("a.b",), "k"), SearchOp(("a.b",)), PutOp(("a.b",), "k", None)):
        with pytest.raises(InvalidNamespaceError):
            store.batch([op])


def test_stores_of_different_scopes_and_plain_memories_stay_apart(open_memory):
    shared = open_memory()
    shared.scoped("a").add(PORTO)
    owners = [None, "a", "a:", "a:b.", "a%3A"]
    for owner in owners:
        SLMStore(shared, scope=owner).put(("b",), "k", {"owner": owner})
    for owner in owners:
        found = SLMStore(shared, scope=owner).search((), query=WHERE)
        assert plain(found) == [(("b",), "k", {"owner": owner})]
    assert (shared.scoped("a").count(), shared.scoped("b").count()) == (1, 0)


@pytest.mark.parametrize("embed", [None, SLMEmbeddings(), DeterministicFakeEmbedding(size=6)])
async def test_search_ranks_filters_and_pages(open_memory, embed):
    store = SLMStore(open_memory(), index=embed and {"dims": 6, "embed": embed})
    for n, fact in enumerate(FACTS):
        await store.aput(("u",), f"k{n}", {"content": fact, "n": n})
    found = await store.asearch(("u",), query="Which host runs the staging database?")
    assert found[0].key == "k3"
    assert 1 >= found[0].score > found[-1].score >= 0
    assert keys(store.search(("u",), query=WHERE, limit=1, filter={"n": 2})) == ["k2"]
    whole = keys(store.search(("u",), query=WHERE))
    assert keys(store.search(("u",), query=WHERE, limit=2, offset=1)) == whole[1:3]


def test_only_the_indexed_fields_are_searched(open_memory):
    store = SLMStore(open_memory(), index={"fields": ["title"]})
    store.put(("u",), "hidden", {"title": PORTO}, index=False)
    store.put(("u",), "title", {"title": "Tax return", "body": PORTO})
    store.put(("u",), "body", {"title": "Tax return", "body": PORTO}, index=["body"])
    found = store.search(("u",), query=WHERE)
    assert keys(found) == ["body", "title", "hidden"]
    assert found[-1].score is None


def test_an_overwrite_keeps_the_time_of_creation(store):
    store.put(("u",), "k", {"a": {"b": 1}})
    first = store.get(("u",), "k")
    store.put(("u",), "k", {"a": {"b": 2}})
    (second,) = store.search(("u",), filter={"a.b": 2})
    assert first.created_at == first.updated_at == second.created_at < second.updated_at


def test_bad_input_is_named(store):
    with pytest.raises(InputError, match="not JSON"):
        store.put(("u",), "k", {"set": {1}})
    with pytest.raises(ValueError, match=r"\$in"):
        store.search(("u",), filter={"n": {"$in": [1]}})
    assert store.list_namespaces() == []


def test_expired_items_vanish_and_are_swept(open_memory):
    store = SLMStore(open_memory(), ttl={"default_ttl": 0.01 * SECOND})
    store.put(("gone",), "k", {"text": PORTO})
    store.put(("kept",), "k", {"text": PORTO}, ttl=None)
    time.sleep(0.02)
    assert store.get(("gone",), "k") is None
    assert [item.namespace for item in store.search((), query=WHERE)] == [("kept",)]
    assert store.list_namespaces() == [("kept",)]
    assert (store.sweep_ttl(), store.sweep_ttl()) == (1, 0)


def test_a_put_sweeps_when_the_interval_has_passed(open_memory):
    shared = open_memory()
    SLMStore(shared).put(("gone",), "k", {}, ttl=0)
    store = SLMStore(shared, ttl={"sweep_interval_minutes": 5})
    store.put(("kept",), "k", {})
    assert len(shared.scopes()) == 1


@pytest.mark.parametrize("read", ["get", "search"])
def test_a_read_refreshes_a_ttl_unless_told_not_to(open_memory, read):
    shared = open_memory()
    store = SLMStore(shared)
    store.put(("u",), "k", {}, ttl=20 * SECOND)
    items = shared.scoped(*shared.scopes()).in_collection("store")
    arguments, deadline = (("u",), "k")[: 1 + (read == "get")], items.get("k").expires_at
    time.sleep(0.25)
    getattr(store, read)(*arguments, refresh_ttl=False)
    assert items.get("k").expires_at == deadline
    getattr(store, read)(*arguments)
    assert items.get("k").expires_at > deadline


def test_a_read_writes_nothing_unless_a_ttl_is_due(store, monkeypatch):
    store.put(("u",), "forever", {})
    store.put(("u",), "fresh", {}, ttl=600)
    monkeypatch.setattr(Memory, "prolong", lambda *_: pytest.fail("a read wrote"))
    assert keys(store.search(("u",))) == ["forever", "fresh"]


def test_langmem_s_tools_work_on_it(store):
    namespace = ("memories", "{user_id}")
    tools = [create_manage_memory_tool(namespace), create_search_memory_tool(namespace)]

    def run(user, call):
        agent = create_agent(Scripted(steps=[call]), tools, store=store)
        return agent.invoke(saying("Go"), thread(user_id=user))["messages"][-2].text

    run("john", calling("manage_memory", content=PORTO))
    assert PORTO in run("john", calling("search_memory", query=WHERE))
    assert PORTO not in run("john_doe", calling("search_memory", query=WHERE))
    (item,) = store.search(("memories",))
    run("john", calling("manage_memory", action="delete", id=item.key))
    assert store.search(()) == []
