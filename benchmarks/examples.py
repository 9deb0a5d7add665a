"""What the reranker is fitted on: questions, each with its candidates' signals."""

import json
import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks import datasets
from benchmarks.datasets import Store
from benchmarks.stores import filled
from slm_core import CONVERSATION, Memory, default_encoder
from slm_core.language.queries import understand
from slm_core.retrieval.candidates import gather
from slm_core.retrieval.late import interact
from slm_core.retrieval.pipeline import Request, searching
from slm_core.retrieval.signals import measure

FOLDS = 8
SHORT_FACTS = "short facts"

_encode = cache(default_encoder().encode_query)


@dataclass(frozen=True)
class Example:
    set: str
    variant: str
    """Its store: "whole", "stripped" of speakers, sessions and times, or just "three" memories."""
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
    sets[SHORT_FACTS] = [_short_facts(data)]
    examples = []
    for name, stores in sets.items():
        # Personal questions and scientific claims are safely unrelated to anyone else's chat.
        strangers = [SHORT_FACTS] if name == "scifact" else ["scifact", "beam", "longmemeval"]
        unrelated = [
            chance.sample([q for store in sets[other] for q in store.questions], 60)
            for other in strangers
            if other != name
        ]
        for number, store in enumerate(stores):
            asked = [
                (number if len(stores) > 1 else place, question)
                for place, question in enumerate(store.questions)
            ]
            foreign = _as_foreign(
                chance, [q for part in unrelated for q in part], "unrelated", len(asked) // 2
            )
            if name in ("locomo", "realtalk"):
                foreign += _as_foreign(chance, stores[number - 1].questions, "another chat", 30)
            asked += [(number if len(stores) > 1 else n, q) for n, q in enumerate(foreign)]
            examples += _ask_store(name, store, asked, chance)
    return examples


def _ask_store(
    name: str, store: Store, asked: Sequence[tuple[int, dict[str, Any]]], chance: random.Random
) -> Iterator[Example]:
    by_id = {item["id"]: item for item in store.items}
    with filled(store) as memory:
        for fold, question in asked:
            yield _example(memory, name, "whole", fold, question, store.now(question))
        if name in ("locomo", "realtalk"):
            stripped = memory.scoped("stripped")
            stripped.add_many({"id": id, "text": item["text"]} for id, item in by_id.items())
            for fold, question in asked[::4]:
                if question["evidence"]:
                    yield _example(stripped, name, "stripped", fold, question, None)

        if name in ("beam", "scifact"):
            return
        others = list(by_id)
        if name == SHORT_FACTS:
            others = [question["evidence"][0] for question in store.questions]
            # Another short fact's question is the hardest kind of unrelated one.
            near = [
                (fold, q | {"kind": "unrelated", "evidence": [], "avoid": q["evidence"]})
                for fold, q in asked
            ]
            asked = [*asked, *near] * 2
        for place, (fold, question) in enumerate(asked[:: 1 if name == SHORT_FACTS else 4]):
            evidence = question["evidence"][:3]
            spare = [
                id for id in others if id not in question["evidence"] + question.get("avoid", [])
            ]
            three = memory.scoped(f"three/{place}")
            three.add_many(by_id[id] for id in evidence + chance.sample(spare, 3 - len(evidence)))
            yield _example(three, name, "three", fold, question, store.now(question))


def _example(
    memory: Memory, name: str, variant: str, fold: int, question: dict[str, Any], now: str | None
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
    return Example(name, variant, fold % FOLDS, question["kind"], signals, gains)


def _as_foreign(
    chance: random.Random, questions: Sequence[dict[str, Any]], kind: str, count: int
) -> list[dict[str, Any]]:
    chosen = chance.sample(questions, min(count, len(questions)))
    return [{"question": one["question"], "kind": kind, "evidence": []} for one in chosen]


def _short_facts(data: Path) -> Store:
    """Model-written one-line facts, as people tell an agent, among 540 turns of small talk."""
    lines = Path(__file__).with_name("data").joinpath("short_facts.jsonl").read_text().splitlines()
    facts = [json.loads(line) for line in lines]
    texts = [item["text"] for item in [*facts, *datasets.filler(data)[:540]]]
    return Store(
        SHORT_FACTS,
        [{"id": str(n), "text": text, "speaker": "user"} for n, text in enumerate(texts)],
        [
            {"question": fact["question"], "kind": "fact", "evidence": [str(n)]}
            for n, fact in enumerate(facts)
        ],
    )
