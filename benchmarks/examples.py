"""What the reranker is fitted on: questions, each with its candidates' signals."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import datasets
from benchmarks.datasets import Store
from benchmarks.stores import filled
from slm_core import CONVERSATION, Memory, default_encoder
from slm_core.language.queries import understand
from slm_core.language.sentences import sentence_spans
from slm_core.language.terms import terms
from slm_core.retrieval.candidates import gather
from slm_core.retrieval.late import interact
from slm_core.retrieval.pipeline import Request, searching
from slm_core.retrieval.signals import measure

FOLDS = 8
SHORT_FACTS = "short facts"
"""A set that is only ever reported on, never fitted on."""

_CHATS = ("locomo", "realtalk")
_SMALL_TALK = 540
_encode = cache(default_encoder().encode_query)


@dataclass(frozen=True)
class Example:
    set: str
    variant: str
    """Its store: "whole", or one of `_variants`."""
    fold: int
    """Its conversation's number or, in a set that is one store, its own, modulo FOLDS."""
    kind: str
    """The question's kind, or for one with no answer here, "unrelated" or "another chat"."""
    signals: dict[str, np.ndarray]
    gains: np.ndarray
    """For each candidate, its share of the question's evidence."""


def collect(data: Path) -> list[Example]:
    chance = random.Random(0)
    sets = {name: datasets.load(data, name) for name in datasets.SETS}
    examples = []
    for name, stores in (sets | {SHORT_FACTS: [_short_facts(data)]}).items():
        # Personal questions and scientific claims are safely unrelated to anyone else's chat.
        strangers = ["realtalk"] if name == "scifact" else ["scifact", "beam", "longmemeval"]
        unrelated = [
            question
            for other in strangers
            if other != name
            for question in chance.sample([q for one in sets[other] for q in one.questions], 60)
        ]
        for number, store in enumerate(stores):
            foreign = _as_foreign(chance, unrelated, "unrelated", len(store.questions) // 2)
            if name in _CHATS:
                foreign += _as_foreign(chance, stores[number - 1].questions, "another chat", 30)
            asked = [
                question | {"fold": number if len(stores) > 1 else place}
                for place, question in enumerate([*store.questions, *foreign])
            ]
            with filled(store) as memory:
                variants = _variants(name, replace(store, questions=asked), chance)
                examples += (_example(memory, name, "whole", q, store.now(q)) for q in asked)
                for place, (variant, changed) in enumerate(variants):
                    (scope := memory.scoped(str(place))).add_many(changed.items)
                    examples += (
                        _example(scope, name, variant, question, store.now(question))
                        for question in changed.questions
                    )
    return examples


def _variants(name: str, store: Store, chance: random.Random) -> Iterator[tuple[str, Store]]:
    """The store in other shapes that people's memories take."""
    if name in _CHATS:
        texts = [{"id": memory["id"], "text": memory["text"]} for memory in store.memories]
        yield "stripped", Store("", texts, [q for q in store.questions[::4] if q["evidence"]])
    if name in (*_CHATS, "longmemeval"):
        yield "notes", (notes := _as_notes(store, chance))
        for variant, source in (("three", store), ("three notes", notes)):
            yield from ((variant, _three(source, q, chance)) for q in source.questions[::3])
    if name == SHORT_FACTS:
        facts = replace(store, memories=store.memories[:-_SMALL_TALK])
        yield from (("three", _three(facts, question, chance)) for question in store.questions)


def _as_notes(store: Store, chance: random.Random) -> Store:
    """Without sessions, and with each answer cut to its sentence, as a fact would be saved."""
    sentences = {
        memory["id"]: [memory["text"][slice(*span)] for span in sentence_spans(memory["text"])]
        for memory in store.memories
    }
    kept: dict[str, str] = {}
    questions = [question for question in store.questions if not question["evidence"]]
    for question in store.questions:
        if len(question["evidence"]) == 1:
            (id,), answer = question["evidence"], set(terms(str(question["answer"])))
            telling = [
                one for one in sentences[id] if 2 * len(answer & {*terms(one)}) > len(answer)
            ]
            if telling and kept.setdefault(id, telling[0]) in telling:
                questions.append(question)
    # The others stay as long or longer, so that length does not give the answer away.
    versions = {id: (max(own, key=len), " ".join(own)) for id, own in sentences.items()}
    notes = [
        memory | {"session": None, "text": kept.get(id) or chance.choice(versions[id])}
        for memory, id in zip(store.memories, sentences, strict=True)
    ]
    return Store("", notes, questions)


def _three(store: Store, question: dict[str, Any], chance: random.Random) -> Store:
    """Three memories, among them the question's evidence."""
    memories = chance.sample(store.memories, len(store.memories))
    memories.sort(key=lambda memory: memory["id"] not in question["evidence"])
    return Store("", memories[:3], [question])


def _example(
    memory: Memory, name: str, variant: str, question: dict[str, Any], now: str | None
) -> Example:
    engine = memory._engine
    request = Request("", 10, [CONVERSATION], engine.settings, engine.instant(now, "now"))
    query = understand(question["question"], request.now)
    with searching(engine, memory.scope, request, query, _encode) as search:
        pool = gather(search, request.k)
        signals = measure(pool, interact(pool))
        ids = [search.index.catalog.ids[row].decode() for row in pool.rows]
    evidence = set(question["evidence"])
    gains = np.array([id in evidence for id in ids]) / max(len(evidence), 1)
    return Example(name, variant, question["fold"] % FOLDS, question["kind"], signals, gains)


def _as_foreign(
    chance: random.Random, questions: Sequence[dict[str, Any]], kind: str, count: int
) -> list[dict[str, Any]]:
    chosen = chance.sample(questions, min(count, len(questions)))
    return [{"question": one["question"], "kind": kind, "evidence": []} for one in chosen]


def _short_facts(data: Path) -> Store:
    """Model-written one-line facts, as people tell an agent, among turns of small talk."""
    lines = Path(__file__).with_name("data").joinpath("short_facts.jsonl").read_text().splitlines()
    facts = [json.loads(line) for line in lines]
    texts = [item["text"] for item in [*facts, *datasets.filler(data)[:_SMALL_TALK]]]
    return Store(
        SHORT_FACTS,
        [{"id": str(n), "text": text, "speaker": "user"} for n, text in enumerate(texts)],
        [
            {"question": fact["question"], "kind": "fact", "evidence": [str(n)]}
            for n, fact in enumerate(facts)
        ],
    )
