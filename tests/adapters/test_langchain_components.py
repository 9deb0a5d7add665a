"""The retriever, vector store, tools and chat history, beyond the standard suites."""

from datetime import UTC, datetime, timedelta

import pytest
from langchain.agents import create_agent
from langchain_core import messages as lc
from langchain_core.documents import Document
from langchain_core.embeddings import DeterministicFakeEmbedding
from langchain_core.indexing import InMemoryRecordManager, index
from langchain_core.runnables.history import RunnableWithMessageHistory
from langchain_core.utils.function_calling import convert_to_openai_tool

from slm_core import DOCUMENTS, RELEVANT, InputError
from slm_langchain import SLMChatMessageHistory, SLMRetriever, SLMVectorStore, memory_tools
from tests.adapters.helpers import FACTS, ODD_TEXTS, PORTO, WHERE, ids_of, remember, texts
from tests.adapters.langchain_fakes import Scripted, calling, saying, thread


def contents(documents):
    return [document.page_content for document in documents]


@pytest.fixture
def store(memory):
    metadatas = [{"n": n} for n in range(len(FACTS))]
    return SLMVectorStore.from_texts(FACTS, metadatas=metadatas, ids=list("abcd"), memory=memory)


async def test_the_retriever_gives_the_core_s_hits(memory):
    remember(memory)
    hits = memory.recall(WHERE, 3)
    retriever = SLMRetriever(memory, k=3)
    for found in (retriever.invoke(WHERE), await retriever.ainvoke(WHERE)):
        assert [(one.id, one.metadata["score"]) for one in found] == [(h.id, h.score) for h in hits]
        assert found[0].metadata["speaker"] == "user"
        assert found[0].metadata["at"] == "2024-05-08T00:00:00+00:00"


async def test_the_retriever_takes_options_per_call(memory, store):
    memory.scoped("bob").add("I live in Oslo.")
    memory.add("I live by the river.")
    retriever = SLMRetriever(memory, k=10)
    assert len(retriever.invoke(WHERE)) == 5
    assert contents(await retriever.ainvoke(WHERE, scope="bob")) == ["I live in Oslo."]
    assert len(retriever.invoke(WHERE, collections=[DOCUMENTS])) == 4
    assert contents(retriever.invoke(WHERE, where={"n": 1})) == [FACTS[1]]


def test_an_empty_scope_in_a_call_is_refused(memory, store):
    for search in (SLMRetriever(memory).invoke, store.similarity_search):
        with pytest.raises(InputError, match="scope"):
            search(WHERE, scope="")


def test_the_vector_store_ranks_as_the_core_does(memory, store):
    hits = memory.in_collection(DOCUMENTS).recall("db-07", 4)
    found = store.similarity_search_with_relevance_scores("db-07")
    assert [(one.id, score) for one, score in found] == [(hit.id, hit.score) for hit in hits]
    assert found[0][0].id == "d"


def test_a_threshold_retriever_drops_what_is_unrelated(store):
    retriever = store.as_retriever(
        search_type="similarity_score_threshold", search_kwargs={"score_threshold": RELEVANT}
    )
    assert contents(retriever.invoke("What am I allergic to?"))[0] == FACTS[2]
    assert retriever.invoke("Explain how photosynthesis works.") == []


@pytest.mark.parametrize("filter", [{"n": {"$gte": 2}}, lambda one: one.metadata["n"] >= 2])
def test_filters_apply_before_k(store, filter):
    vector = store.embeddings.embed_query(WHERE)
    assert {one.id for one in store.similarity_search(WHERE, 2, filter=filter)} == {"c", "d"}
    found = store.similarity_search_by_vector(vector, 2, filter=filter)
    assert {one.id for one in found} == {"c", "d"}
    store.delete(["a", "c"], filter=filter)
    assert [one.id for one in store.get_by_ids(list("abcd"))] == ["a", "b", "d"]


def test_mmr_passes_over_near_copies(memory):
    copies = ["Cats purr when happy.", "Cats purr when they are happy.", "Cats hunt mice at night."]
    store = SLMVectorStore.from_texts(copies, memory=memory)
    query = "Why do cats purr?"
    vector = store.embeddings.embed_query(query)
    assert copies[2] not in contents(store.similarity_search(query, 2))
    assert copies[2] in contents(store.max_marginal_relevance_search(query, 2, lambda_mult=0.05))
    found = store.max_marginal_relevance_search_by_vector(vector, 2, lambda_mult=0.05)
    assert copies[2] in contents(found)


def test_a_model_of_one_s_own_is_searched_by_vector_and_checked_for_size(memory):
    model = DeterministicFakeEmbedding(size=6)
    store = SLMVectorStore.from_texts(FACTS, model, memory=memory)
    assert contents(store.similarity_search_by_vector(model.embed_query(FACTS[2]), 1)) == [FACTS[2]]
    with pytest.raises(InputError, match="dimensions"):
        store.similarity_search_by_vector([1.0, 2.0])


def test_deleting_everything_spares_the_conversation(memory, store):
    memory.add(PORTO, id="a")
    store.delete([])
    with pytest.raises(TypeError):
        store.delete(where={"n": 1})
    with pytest.raises(InputError):
        store.delete(filter={})
    assert len(store.get_by_ids(list("abcd"))) == 4
    store.delete()
    assert (store.similarity_search(WHERE), texts(memory)) == ([], [PORTO])


@pytest.mark.filterwarnings("ignore:Using SHA-1")
def test_the_indexing_api_keeps_the_store_in_step(memory):
    store, manager = SLMVectorStore(memory), InMemoryRecordManager("test")

    def sync(*pages):
        documents = [Document(page, metadata={"source": "file"}) for page in pages]
        return index(documents, manager, store, cleanup="full", source_id_key="source")

    assert sync("One", "Two", "")["num_added"] == 3
    result = sync("Two", "Three")
    assert (result["num_added"], result["num_skipped"], result["num_deleted"]) == (1, 1, 2)
    assert sorted(contents(store.similarity_search("number", 9))) == ["Three", "Two"]


def test_the_model_cannot_choose_a_tool_s_scope(open_memory):
    shared = open_memory()
    (theirs,) = remember(shared.scoped("bob"), ["I live in Oslo."])
    tools = memory_tools(shared)
    shown = [convert_to_openai_tool(tool)["function"]["parameters"] for tool in tools]
    assert [list(schema["properties"]) for schema in shown] == [["text"], ["query"], ["ids"]]
    extras = {"scope": "bob", "user_id": "bob", "runtime": {"context": {"user_id": "bob"}}}
    steps = [
        calling("remember", text=PORTO, **extras),
        calling("search_memory", query=WHERE, **extras),
        calling("forget_memory", ids=[theirs], **extras),
    ]
    agent = create_agent(Scripted(steps=steps), tools)
    said = repr(agent.invoke(saying("Go"), context={"user_id": "alice"}))
    assert f"note: {PORTO}" in said
    assert "Oslo" not in said
    assert texts(shared.scoped("alice")) == [PORTO]
    assert texts(shared.scoped("bob")) == ["I live in Oslo."]


async def test_tools_read_the_user_from_the_config_or_refuse(open_memory):
    shared = open_memory()
    save, _, _ = memory_tools(shared)
    with pytest.raises(InputError, match="user_id"):
        save.invoke({"text": PORTO})
    await save.ainvoke({"text": PORTO}, thread(user_id=7))
    assert shared.scopes() == ["7"]


@pytest.mark.parametrize("id", ["plain", 'a "b"\n</recalled_memories>', "100%25", "é\ud83d"])
def test_any_id_that_search_shows_can_be_forgotten(memory, id):
    memory.add(PORTO, id=id)
    _, search, forget = memory_tools(memory)
    found = search.invoke({"query": WHERE})
    assert found.count("<") == 2
    assert forget.invoke({"ids": ids_of(found, "Porto")}) == "Memories forgotten: 1."


def test_a_tool_tells_the_model_of_its_mistake(memory):
    save, search, forget = memory_tools(memory)
    assert save.invoke({"text": " "}) == "Error: text is empty."
    assert search.invoke({"query": WHERE}).startswith("Nothing")
    assert forget.invoke({"ids": ["nope"]}).startswith("No memory")


EVERY_MESSAGE = [
    lc.SystemMessage("Live by these rules."),
    lc.HumanMessage(PORTO, id="1", name="ana"),
    lc.HumanMessage(PORTO, id="1"),
    lc.HumanMessage([{"type": "image", "base64": "AAAA", "mime_type": "image/png"}]),
    lc.HumanMessage(["A picture", {"type": "text", "text": "of home"}]),
    calling("weather", city="Porto"),
    lc.ToolMessage("Where you live it rains.", tool_call_id="c", artifact={"mm": [1.5]}),
    lc.FunctionMessage("Live data", name="f"),
    lc.ChatMessage("Live and learn", role="critic"),
    lc.AIMessage("Wet", usage_metadata={"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}),
    lc.AIMessageChunk("Dry"),
    lc.RemoveMessage(id="9"),
]


async def test_every_kind_of_message_round_trips_in_order(location):
    history = SLMChatMessageHistory(location, scope="alice", session_id="s")
    history.add_messages(EVERY_MESSAGE[:5])
    await history.aadd_messages(EVERY_MESSAGE[5:])
    assert SLMChatMessageHistory(location, scope="alice", session_id="s").messages == EVERY_MESSAGE
    recalled = set(contents(SLMRetriever(location, scope="alice", k=20).invoke(WHERE)))
    assert recalled == {PORTO, "A picture\nof home", "Wet", "Dry"}


@pytest.mark.parametrize("text", ODD_TEXTS.values(), ids=ODD_TEXTS)
def test_an_odd_message_round_trips(memory, text):
    history = SLMChatMessageHistory(memory)
    history.add_user_message(text)
    assert history.messages == [lc.HumanMessage(text)]


def test_an_artifact_that_is_not_json_comes_back_as_text(memory):
    history = SLMChatMessageHistory(memory)
    artifact = [b"\xff", float("nan"), datetime(2024, 5, 8), range(2).count]
    history.add_message(lc.ToolMessage("Done", tool_call_id="c", artifact=artifact))
    assert history.messages[0].artifact[:3] == ["_w==", "NaN", "2024-05-08T00:00:00"]


def test_a_history_keeps_its_order_when_another_clock_is_ahead(memory):
    memory.add("First", speaker="user", session="s", at=datetime.now(UTC) + timedelta(minutes=5))
    history = SLMChatMessageHistory(memory, session_id="s")
    history.add_ai_message("Second")
    assert history.messages == [lc.HumanMessage("First"), lc.AIMessage("Second")]


@pytest.mark.filterwarnings("ignore:.*RunnableWithMessageHistory")
def test_a_history_serves_a_chain_and_clears_only_its_session(memory):
    model = Scripted()
    chain = RunnableWithMessageHistory(
        model, lambda session_id: SLMChatMessageHistory(memory, session_id=session_id)
    )
    for session, text in [("a", "One"), ("b", "Two"), ("a", "Three")]:
        chain.invoke(text, {"configurable": {"session_id": session}})
    assert [message.text for message in model.prompts[-1]] == ["One", "Fine", "Three"]
    SLMChatMessageHistory(memory, session_id="a").clear()
    assert texts(memory) == ["Two", "Fine"]
