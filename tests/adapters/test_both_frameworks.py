"""What holds for every adapter."""

import copy
import pickle
import subprocess
import sys
import threading
import traceback

import pytest
from langchain.agents import create_agent
from llama_index.core.schema import TextNode
from llama_index.core.vector_stores.types import VectorStoreQuery

import slm_langchain as lc
import slm_llamaindex as li
from slm_core import DOCUMENTS, InputError, Memory, NotFoundError, OnnxEncoder, SLMError
from slm_core.chat import Source
from tests.adapters.helpers import FACTS, PORTO, WHERE, remember
from tests.adapters.langchain_fakes import Scripted, saying
from tests.adapters.llamaindex_fakes import assistant, user, whole

USES = {
    lc.SLMMiddleware: lambda made: made.confirm(WHERE, []),
    lc.SLMRetriever: lambda made: made.invoke(WHERE),
    lc.SLMVectorStore: lambda made: made.similarity_search(WHERE),
    lc.SLMStore: lambda made: made.search(()),
    lc.SLMChatMessageHistory: lambda made: made.messages,
    lc.memory_tools: lambda made: made[1].invoke({"query": WHERE}),
    li.SLMMemory: lambda made: made.get(WHERE),
    li.SLMRetriever: lambda made: made.retrieve(WHERE),
    li.SLMVectorStore: lambda made: made.get_nodes(),
    li.memory_tools: lambda made: made[1](WHERE),
}
NOT_PICKLED = (lc.memory_tools, li.memory_tools, li.SLMMemory)
every_adapter = pytest.mark.parametrize(
    "kind", USES, ids=lambda kind: f"{kind.__module__}.{kind.__name__}"
)


def test_what_one_framework_stored_the_other_recalls(location):
    place = {"memory": location, "scope": "alice"}
    create_agent(Scripted(), middleware=[lc.SLMMiddleware(**place)]).invoke(saying(PORTO))
    lc.SLMVectorStore(**place).add_texts([FACTS[3]], [{"page": 1}])
    li.SLMMemory(**place, session_id="s").put_messages([user(FACTS[2]), assistant("Noted")])
    li.SLMVectorStore(**place).add([TextNode(text=FACTS[1], metadata={"page": 2})])

    assert PORTO in whole(li.SLMMemory(**place).get(WHERE))
    (node,) = li.SLMVectorStore(**place).query(VectorStoreQuery(query_str="db-07")).nodes
    assert (node.text, node.metadata) == (FACTS[3], {"page": 1})
    (document,) = lc.SLMVectorStore(**place).similarity_search("dentist", 1)
    assert (document.page_content, document.metadata) == (FACTS[1], {"page": 2})
    assert lc.SLMRetriever(**place).invoke("allergic to what?")[0].page_content == FACTS[2]
    history = lc.SLMChatMessageHistory(**place, session_id="s").messages
    assert [(one.type, one.text) for one in history] == [("human", FACTS[2]), ("ai", "Noted")]


def test_both_embeddings_give_the_same_vectors():
    odd = [PORTO, "", "\ud83d"]
    vectors = lc.SLMEmbeddings().embed_documents(odd)
    assert vectors == li.SLMEmbedding().get_text_embedding_batch(odd)
    assert li.SLMEmbedding().get_query_embedding(PORTO) == lc.SLMEmbeddings().embed_query(PORTO)
    assert [len(vector) for vector in vectors] == [384] * 3


@pytest.mark.parametrize(
    ("kind", "collection"),
    [
        (lc.SLMMiddleware, "conversation"),
        (lc.SLMRetriever, "conversation"),
        (lc.SLMRetriever, DOCUMENTS),
        (lc.SLMVectorStore, DOCUMENTS),
        (li.SLMMemory, "conversation"),
        (li.SLMRetriever, DOCUMENTS),
        (li.SLMVectorStore, DOCUMENTS),
    ],
)
def test_confirming_teaches_the_memory(memory, kind, collection):
    held = memory.in_collection(collection)
    porto, *_ = remember(held)
    kind(memory).confirm(WHERE, [porto])
    hits = held.recall(WHERE)
    assert [hit.id for hit in hits if "feedback" in hit.explanation.adjustments] == [porto]
    with pytest.raises(NotFoundError):
        kind(memory).confirm(WHERE, ["absent"])


def test_confirming_teaches_a_store_s_item(memory):
    store = lc.SLMStore(memory)
    for n, fact in enumerate(FACTS):
        store.put(("u",), str(n), {"text": fact})
    store.confirm(("u",), WHERE, "0")
    hits = memory.recall(WHERE, scopes=memory.scopes(), collections=["store"])
    assert [hit.id for hit in hits if "feedback" in hit.explanation.adjustments] == ["0"]


async def test_async_calls_leave_the_event_loop_free(memory, monkeypatch):
    busy = []
    for kind, names in [
        (Memory, ["recall", "add", "add_many", "get_many", "list"]),
        (OnnxEncoder, ["encode_query", "encode_passages"]),
    ]:
        for name in names:

            def watched(*arguments, _method=getattr(kind, name), **options):  # noqa: B008
                busy.append(threading.current_thread())
                return _method(*arguments, **options)

            monkeypatch.setattr(kind, name, watched)
    agent = create_agent(Scripted(), middleware=[lc.SLMMiddleware(memory)])
    for call in [
        agent.ainvoke(saying(PORTO)),
        lc.SLMRetriever(memory).ainvoke(WHERE, k=1),
        lc.SLMVectorStore(memory).aadd_texts([PORTO]),
        lc.SLMVectorStore(memory).asimilarity_search(WHERE),
        lc.SLMStore(memory).aput(("u",), "k", {"text": PORTO}),
        lc.SLMChatMessageHistory(memory).aget_messages(),
        lc.memory_tools(memory)[0].ainvoke({"text": PORTO}),
        li.SLMMemory(memory).aput(user(PORTO)),
        li.SLMMemory(memory).aget(WHERE),
        li.SLMRetriever(memory).aretrieve(WHERE),
        li.SLMVectorStore(memory).aquery(VectorStoreQuery(query_str=WHERE)),
        li.SLMEmbedding().aget_text_embedding_batch([PORTO]),
        li.SLMEmbedding().aget_query_embedding(WHERE),
        li.memory_tools(memory)[1].acall(query=WHERE),
    ]:
        busy.clear()
        await call
        assert busy
        assert threading.current_thread() not in busy


@every_adapter
def test_every_adapter_takes_a_location_and_survives_copying(location, kind):
    made = kind(memory=location, scope=7)
    copies = [made, copy.deepcopy(made)]
    if kind not in NOT_PICKLED:
        copies.append(pickle.loads(pickle.dumps(made)))
    assert len({repr(USES[kind](one)) for one in copies}) == 1


@every_adapter
@pytest.mark.parametrize(
    "url", ["postgresql://ana:hunter2@/db?host={}", "postgresql:///db?password=hunter2&host={}"]
)
def test_a_password_is_never_shown(kind, url, tmp_path, caplog):
    url = url.format(tmp_path)  # a folder without a server's socket
    made = kind(url, scope="alice")
    with pytest.raises(SLMError) as refused:
        USES[kind](made)
    with pytest.raises(InputError) as mistaken:
        kind(url, scope="")
    shown = [made, getattr(made, "__dict__", None)]
    shown += [traceback.format_exception(error.value) for error in (refused, mistaken)]
    shown += [getattr(made, name)() for name in ("model_dump", "to_dict") if hasattr(made, name)]
    shown += [] if kind in NOT_PICKLED else [pickle.dumps(made)]
    assert "hunter2" not in repr(shown) + caplog.text


@pytest.mark.parametrize(
    ("given", "shown"),
    [
        ("postgresql://ana:p%40ss@db:5432/app?schema=s", "postgresql://ana@db:5432/app?schema=s"),
        ("postgres://ana:p@s/s:#@db/app", "postgres://ana@db/app"),
        ("postgresql://:1234@[::1]:5432/app", "postgresql://@[::1]:5432/app"),
        ("postgresql://db:5432/app?password=a@b&user=ana", "postgresql://db:5432/app?user=ana"),
        ("postgresql://ana@db:5432/app?sslpassword=x", "postgresql://ana@db:5432/app"),
        ("host=db password=x", "host=db "),
    ],
)
def test_a_location_loses_only_its_password(given, shown):
    assert Source(given).location == shown


@every_adapter
def test_a_misnamed_option_is_refused(sqlite_path, kind):
    with pytest.raises((TypeError, ValueError), match="user"):
        USES[kind](kind(sqlite_path, scope="alice", user="bob"))


def test_a_vector_store_is_rebuilt_from_its_json(sqlite_path):
    store = li.SLMVectorStore(sqlite_path, scope=7, collection="notes")
    store.add([TextNode(text=PORTO)])
    assert li.SLMVectorStore.from_json(store.to_json()).get_nodes() == store.get_nodes() != []


def test_an_opened_memory_is_not_pickled_and_goes_on_working(memory):
    store = li.SLMVectorStore(memory)
    with pytest.raises(InputError, match="path or a URL"):
        pickle.dumps(store)
    assert store.get_nodes() == []


def test_a_relative_path_stays_where_it_was_given(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    history = lc.SLMChatMessageHistory("memory.db", scope="alice")
    monkeypatch.chdir(tmp_path.parent)
    history.add_user_message(PORTO)
    assert (tmp_path / "memory.db").exists()


def test_a_missing_framework_names_its_extra():
    program = """
import sys
sys.modules.update(dict.fromkeys(["langchain", "langchain_core", "langgraph", "llama_index"]))
import slm_core.chat
for package in ("slm_langchain", "slm_llamaindex"):
    try:
        __import__(package)
    except ImportError as error:
        print(error)
"""
    run = subprocess.run(
        [sys.executable, "-c", program], capture_output=True, text=True, check=True
    )
    assert "slm-memory[langchain]" in run.stdout
    assert "slm-memory[llamaindex]" in run.stdout
