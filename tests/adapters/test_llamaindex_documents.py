"""SLMVectorStore, SLMRetriever and SLMEmbedding."""

import random
from datetime import date

import pytest
from llama_index.core import Document, StorageContext, VectorStoreIndex
from llama_index.core.ingestion import DocstoreStrategy, IngestionPipeline
from llama_index.core.node_parser import TokenTextSplitter
from llama_index.core.query_engine import RetrieverQueryEngine
from llama_index.core.schema import (
    ImageNode,
    IndexNode,
    MediaResource,
    Node,
    NodeRelationship,
    RelatedNodeInfo,
    TextNode,
)
from llama_index.core.storage.docstore import SimpleDocumentStore
from llama_index.core.vector_stores.types import (
    FilterOperator,
    MetadataFilter,
    MetadataFilters,
    VectorStoreQuery,
)
from llama_index.core.vector_stores.utils import build_metadata_filter_fn

from slm_core import DOCUMENTS, InputError
from slm_llamaindex import SLMEmbedding, SLMRetriever, SLMVectorStore
from tests.adapters.helpers import FACTS, PORTO, WHERE, remember, texts
from tests.adapters.llamaindex_fakes import scripted, whole

CONDITIONS = [
    *(("n", operator, 1) for operator in ("==", "!=", ">", ">=", "<", "<=")),
    ("n", "in", [0, 2]),
    ("n", "nin", [0, 2]),
    ("tags", "any", ["a", "c"]),
    ("tags", "all", ["a", "b"]),
    ("tags", "contains", "b"),
    ("tags", "is_empty", None),
    ("a.title", "text_match", "Cat"),
    ("a.title", "text_match_insensitive", "CAT"),
    ("a.title", "is_empty", None),
]


def only(key, operator, value):
    return MetadataFilters(filters=[MetadataFilter(key=key, operator=operator, value=value)])


def ids(nodes):
    return [node.node_id for node in nodes]


@pytest.fixture
def store(memory):
    return SLMVectorStore(memory)


@pytest.fixture
def index(store):
    documents = [
        Document(text=fact, id_=f"d{n}", metadata={"n": n}) for n, fact in enumerate(FACTS)
    ]
    return VectorStoreIndex.from_documents(
        documents,
        StorageContext.from_defaults(vector_store=store),
        embed_model=SLMEmbedding(),
        transformations=[TokenTextSplitter()],
    )


async def test_an_index_that_is_opened_again_ranks_as_the_core_does(index, location, memory):
    reopened = SLMVectorStore(location, scope="alice")
    retriever = VectorStoreIndex.from_vector_store(reopened, SLMEmbedding()).as_retriever()
    hits = [(hit.id, hit.score) for hit in memory.in_collection(DOCUMENTS).recall("db-07", 2)]
    for found in (retriever.retrieve("db-07"), await retriever.aretrieve("db-07")):
        assert [(one.node_id, one.score) for one in found] == hits
        assert (found[0].node.ref_doc_id, found[0].metadata) == ("d3", {"n": 3})


@pytest.mark.parametrize(
    ("options", "count"),
    [
        ({"vector_store_query_mode": "sparse", "sparse_top_k": 1}, 1),
        ({"vector_store_query_mode": "text_search", "similarity_top_k": 1}, 1),
        ({"vector_store_query_mode": "hybrid", "hybrid_top_k": 3}, 3),
        ({"vector_store_query_mode": "hybrid", "alpha": 1}, 2),
        ({"vector_store_query_mode": "hybrid", "alpha": 0, "similarity_top_k": 1}, 1),
        ({"vector_store_query_mode": "mmr"}, 2),
        ({"doc_ids": ["d2"]}, 1),
        ({"filters": only("ref_doc_id", "==", "d2")}, 1),
    ],
)
@pytest.mark.parametrize("embeds", [False, True])
def test_every_mode_finds_the_answer(index, store, options, count, embeds):
    store.is_embedding_query = embeds
    found = index.as_retriever(**options).retrieve("allergic to peanuts")
    assert (found[0].text, len(found)) == (FACTS[2], count)


def test_sparse_mode_matches_words_and_not_meaning(index):
    assert index.as_retriever().retrieve("teeth")[0].text == FACTS[1]
    assert index.as_retriever(vector_store_query_mode="sparse").retrieve("teeth") == []


def test_mmr_passes_over_near_copies(store):
    copies = ["Cats purr when happy.", "Cats purr when they are happy.", "Cats hunt mice at night."]
    store.add([TextNode(text=text, id_=str(n)) for n, text in enumerate(copies)])
    query = VectorStoreQuery(query_str="Why do cats purr?", similarity_top_k=2, mode="mmr")
    assert "2" in store.query(query, mmr_threshold=0.05).ids
    assert "2" not in store.query(query, mmr_threshold=1).ids


def test_a_query_without_text_searches_the_stored_vectors(store):
    store.add([TextNode(text="x", id_=str(n), embedding=[n, 1 - n]) for n in (0, 1)])
    result = store.query(VectorStoreQuery(query_embedding=[1, 0], similarity_top_k=2))
    assert (result.ids, result.similarities) == (["1", "0"], [1, 0])
    for query in (VectorStoreQuery(), VectorStoreQuery(query_str="x", mode="svm")):
        with pytest.raises(InputError):
            store.query(query)


def test_filters_agree_with_the_reference(store):
    assert {operator for _, operator, _ in CONDITIONS} == {one.value for one in FilterOperator}
    chance = random.Random(0)
    choices = {
        "n": [0, 1, 2, 1.5, None],
        "tags": [[], ["a"], ["a", "b"], ["b", "c"]],
        "a.title": ["", "Cats", "a cat", "Dog"],
    }
    metadata = {
        str(n): {key: chance.choice(choices[key]) for key in choices if chance.random() < 0.8}
        for n in range(30)
    }
    store.add([TextNode(text="x", id_=id, metadata=fields) for id, fields in metadata.items()])

    def passing(filters):
        return set(filter(build_metadata_filter_fn(metadata.get, filters), metadata))

    single = [only(*condition) for condition in CONDITIONS]
    groups = [
        MetadataFilters(filters=[one.filters[0] for one in chance.sample(single, n)], condition=how)
        for how in ("and", "or", "not")
        for n in (0, 1, 2, 2, 3)
    ]
    for filters in single + groups:
        assert set(ids(store.get_nodes(filters=filters))) == passing(filters)
        query = VectorStoreQuery(query_str="x", similarity_top_k=30, filters=filters)
        assert set(store.query(query).ids) == passing(filters)
    nested = MetadataFilters(filters=[groups[7], groups[12]])
    assert set(ids(store.get_nodes(filters=nested))) == passing(groups[7]) & passing(groups[12])


async def test_every_kind_of_node_round_trips(store):
    related = {
        NodeRelationship.SOURCE: RelatedNodeInfo(node_id="source", metadata={"a": 1}),
        NodeRelationship.CHILD: [RelatedNodeInfo(node_id="child")],
    }
    nodes = [
        TextNode(
            text="A chunk",
            relationships=related,
            metadata={"doc_id": "mine", "nested": {"a": [1]}},
            excluded_llm_metadata_keys=["nested"],
            start_char_idx=3,
            embedding=[0.5, 0.25],
        ),
        TextNode(text=""),
        TextNode(text="caf\ud83d\x00"),
        IndexNode(text="A pointer", index_id="elsewhere"),
        ImageNode(image="AAAA"),
        Node(text_resource=MediaResource(text="A resource")),
        Document(text="A whole document"),
    ]
    before = [node.model_copy(deep=True) for node in nodes]
    assert await store.async_add(nodes) == ids(nodes)
    assert await store.aget_nodes(ids(nodes)[::-1]) == before[::-1] == nodes[::-1]


def test_metadata_is_stored_as_llamaindex_serialises_it(store):
    store.add([TextNode(text="x", metadata={"day": date(2024, 5, 8)})])
    assert store.get_nodes()[0].metadata == {"day": "2024-05-08"}


async def test_deleting(index, store, memory):
    def left():
        return [node.metadata["n"] for node in store.get_nodes()]

    remember(memory, [PORTO])
    store.delete_nodes()
    store.delete_nodes([])
    store.delete_nodes(filters=MetadataFilters(filters=[]))
    assert (left(), store.get_nodes([])) == ([0, 1, 2, 3], [])
    await store.adelete("d0")
    assert left() == [1, 2, 3]
    await store.adelete_nodes(ids(store.get_nodes())[:2], only("n", ">", 1))
    assert left() == [1, 3]
    await store.aclear()
    assert (left(), texts(memory)) == ([], [PORTO])


def test_an_ingestion_pipeline_upserts(store):
    pipeline = IngestionPipeline(
        transformations=[TokenTextSplitter(), SLMEmbedding()],
        vector_store=store,
        docstore=SimpleDocumentStore(),
        docstore_strategy=DocstoreStrategy.UPSERTS_AND_DELETE,
    )
    for pages in ({"a": "One", "b": "Two", "c": "Three"}, {"a": "One", "b": "Two, revised"}):
        pipeline.run(documents=[Document(text=text, id_=id) for id, text in pages.items()])
        assert {node.ref_doc_id: node.text for node in store.get_nodes()} == pages
        assert len(store.get_nodes()) == len(pages)


async def test_the_retriever_gives_the_core_s_hits_in_any_scope(memory):
    remember(memory)
    memory.scoped("bob").add("I live in Oslo.")
    retriever = SLMRetriever(memory, similarity_top_k=3)
    assert [one.text for one in retriever.retrieve(WHERE, scope="bob")] == ["I live in Oslo."]
    assert [one.text for one in await retriever.aretrieve(WHERE, scope="bob")] == [
        "I live in Oslo."
    ]
    hits = [(hit.id, hit.score) for hit in memory.recall(WHERE, 3)]
    for found in (retriever.retrieve(WHERE), await retriever.aretrieve(WHERE)):
        assert [(one.node_id, one.score) for one in found] == hits


def test_a_filter_in_a_call_narrows_the_retriever_s_own(memory):
    memory.add_many({"text": fact, "metadata": {"n": n}} for n, fact in enumerate(FACTS))
    retriever = SLMRetriever(memory, filters=only("n", ">", 1))
    assert [one.text for one in retriever.retrieve(WHERE, where={"n": {"$lt": 3}})] == [FACTS[2]]


def test_a_query_engine_sees_documents_and_dated_conversation(memory, store):
    memory.add(PORTO, id="1", speaker="user", session="s-77", at="2024-05-08")
    store.add([TextNode(text="Porto is in Portugal.", id_="1")])
    llm, prompts = scripted()
    response = RetrieverQueryEngine.from_args(SLMRetriever(memory), llm).query(WHERE)
    assert len(response.source_nodes) == 2
    assert all(part in whole(prompts[0]) for part in (PORTO, "2024-05-08", "Portugal"))
    assert "s-77" not in whole(prompts[0])
