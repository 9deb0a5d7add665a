"""Whatever a caller passes, the answer is right or an SLMError, and nothing is lost."""

import inspect
import itertools
import random
from contextlib import suppress
from datetime import UTC, date, datetime, timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.faults import WordEncoder, texts
from slm_core import InputError, LimitError, Memory, SLMError
from slm_core import settings as limits

ODD_TEXTS = [
    "\0",
    "a\0b",
    "\ud800",
    "x\udfff\ud800y",
    "'; DROP TABLE memories; --",
    "? $1 %s {0} \\x00",
    "\u202e\u200b\ufeff",
    "İİİ ß ǅ",
    "👩‍👩‍👧" * 20,
    "I live in \0. My \ud800 is 31 February 0000.",
]
ODD_VALUES = [
    *(None, True, -1, 0, 2**70, 10**400, 0.5, float("nan"), float("inf")),
    *("", " ", "\0", "\ud800", b"bytes", object()),
    *([], [None], [[]], [1e39], ["\ud800"], {}, {1: 2}, {"a": {1}}, {"$and": 1}),
    *(date.min, date.max, datetime.max, datetime.min.replace(tzinfo=UTC), timedelta(1)),
]
CALLS = {
    "add": ["A note."],
    "add_many": [[{"text": "A note."}]],
    "update": ["spare"],
    "prolong": [{"spare": "2999-01-01"}],
    "confirm": ["Which note?", "spare"],
    "forget": ["spare"],
    "forget_where": [{"$id": "spare"}],
    "recall": ["What did I note last week?"],
    "context": ["What did I note?"],
    "ask": ["What did I note?"],
    "nearest": [[1.0]],
    "get": ["spare"],
    "get_many": [["spare"]],
    "count": [],
    "list": [],
    "scene": ["spare"],
    "profile": [],
    "supersede": ["spare", "kept"],
    "restore": ["spare"],
    "maintain": [],
    "scoped": ["bob"],
    "scopes": [],
    "in_collection": ["documents"],
}


@pytest.mark.parametrize("text", ODD_TEXTS, ids=ascii)
def test_odd_text_is_kept_exactly_wherever_it_stands(memory, text):
    view = memory.scoped(text).in_collection(text[:20])
    for place in (memory, view):
        place.add(text, id=text, speaker=text, session=text, metadata={text: text}, payload=text)
        place.confirm(text, text)
        (hit,) = place.recall(text, where={(text,): text, "$speaker": text})
        assert (hit.text, hit.id, hit.speaker, hit.session, hit.payload) == (text,) * 5
    assert view.scopes(text) == [text]
    memory.context(text), memory.ask(text), memory.profile(text), memory.conflicts()
    assert memory.check() == []
    assert memory.forget(text) == view.forget(text) == 1


def test_one_word_of_a_megabyte(memory):
    word = "a" * 2**20
    id = memory.add(word, metadata={"word": word})
    assert [(hit.id, hit.text) for hit in memory.recall(word, where={"word": word})] == [(id, word)]


@pytest.mark.parametrize("name", CALLS)
def test_any_value_for_any_argument(sqlite_path, name):
    escaped = []
    with Memory(sqlite_path, embedder=WordEncoder()) as memory:
        memory.add("I keep this note.", id="kept", session="s", vector=[1.0])
        method = getattr(memory, name)
        signature = inspect.signature(method)
        usual = signature.bind(*CALLS[name]).arguments
        named = [one.name for one in signature.parameters.values() if one.kind != one.VAR_KEYWORD]
        for argument, value in itertools.product(named, ODD_VALUES):
            if not memory.get("spare"):
                memory.add("A spare note.", id="spare", session="s")
            try:
                with suppress(SLMError):
                    method(**usual | {argument: value})
                    memory.recall("note", 100), memory.list()
            except Exception as error:
                escaped.append(f"{argument}={value!r:.40}: {error!r:.100}")
        assert escaped == []
        assert texts(memory)["kept"] == "I keep this note."
        assert memory.check(quick=True) == []


OPERATORS = "$and $or $not $eq $ne $in $nin $gt $lte $exists $empty $any $all $contains $icontains"
words = st.sampled_from([*OPERATORS.split(), "$id", "$at", "$state", "$speaker", "n", "a.b", "\0"])
filters = st.dictionaries(
    words,
    st.recursive(
        words | st.sampled_from([1, "x", "2024-01-01", *ODD_VALUES]),
        lambda inner: st.lists(inner, max_size=3) | st.dictionaries(words, inner, max_size=2),
        max_leaves=6,
    ),
    max_size=2,
)


def test_a_filter_is_refused_or_splits_the_memories_with_its_negation(sqlite_path):
    with Memory(sqlite_path, embedder=WordEncoder()) as memory:
        values = [None, True, 1, 0.5, "x", "\0", [], [1, "x", [1]], {"b": 1}]
        memory.add_many({"text": "A note.", "metadata": {"n": one, "a": one}} for one in values)

        @settings(max_examples=400)
        @given(filters)
        def splits(where):
            with suppress(InputError):
                assert memory.count(where=where) + memory.count(where={"$not": where}) == len(
                    values
                )

        splits()


def nested(levels, key):
    value = {"n": 1}
    for _ in range(levels):
        value = {key: value}
    return value


def doubling(levels):
    """Small in memory, and astronomical when written out."""
    value = {"n": 1}
    for _ in range(levels):
        value = {"$or": [value, value, value, value]}
    return value


PAST_A_LIMIT = {
    "text": lambda memory: memory.add("a" * (limits.MAX_TEXT + 1)),
    "query": lambda memory: memory.recall("a" * (limits.MAX_TEXT + 1)),
    "id": lambda memory: memory.add("Hi.", id="é" * (limits.MAX_NAME // 2 + 1)),
    "scope": lambda memory: memory.scoped("a" * (limits.MAX_NAME + 1)),
    "collection": lambda memory: memory.in_collection("a" * (limits.MAX_COLLECTION + 1)),
    "endless batch": lambda memory: memory.add_many(itertools.repeat({"text": "Hi."})),
    "endless ids": lambda memory: memory.forget(itertools.repeat("a")),
    "k": lambda memory: memory.recall("Hi.", limits.MAX_K + 1),
    "metadata": lambda memory: memory.add("Hi.", metadata={"a": "a" * limits.MAX_METADATA}),
    "metadata nesting": lambda memory: memory.add("Hi.", metadata=nested(5_000, "a")),
    "metadata doubling": lambda memory: memory.add("Hi.", metadata=doubling(15)),
    "payload": lambda memory: memory.add("Hi.", payload="a" * (limits.MAX_PAYLOAD + 1)),
    "filter nesting": lambda memory: memory.count(where=nested(5_000, "$not")),
    "vector": lambda memory: memory.add("Hi.", vector=[1] * (limits.MAX_DIMENSIONS + 1)),
}


@pytest.mark.parametrize("what", PAST_A_LIMIT)
def test_input_past_a_limit_is_refused(sqlite_path, what):
    with Memory(sqlite_path) as memory:
        with pytest.raises(LimitError, match=r"limit|at most"):
            PAST_A_LIMIT[what](memory)
        assert memory.scopes() == []


def test_input_at_every_limit_is_taken(open_memory):
    def name(length):  # random, so that no database can compress it to fit
        return random.Random(length).randbytes(length // 2).hex()

    memory = open_memory(scope=name(limits.MAX_NAME), embedder=WordEncoder(limits.MAX_DIMENSIONS))
    view, id = memory.in_collection(name(limits.MAX_COLLECTION)), name(limits.MAX_NAME)[::-1]
    metadata, vector = nested(limits.MAX_NESTING - 1, "a"), [1] * limits.MAX_DIMENSIONS
    view.add("A word. " * 300, id=id, speaker=id, session=id, metadata=metadata, vector=vector)
    (hit,) = view.recall("word", limits.MAX_K, vector=vector)
    assert (hit.id, hit.metadata) == (id, metadata)
    assert view.forget([id, *map(str, range(limits.MAX_BATCH - 1))]) == 1
