"""Recall: understand the query, gather candidates in each scope, rerank them, return the best."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cache
from operator import attrgetter

import numpy as np

from slm_core.engine import Engine
from slm_core.index.filters import Filter
from slm_core.language.queries import Query, understand
from slm_core.language.rewording import as_user
from slm_core.models.embedder import Encoding
from slm_core.records import CONVERSATION, DAY, Floats, Hit, to_micros
from slm_core.retrieval import direct, reranker
from slm_core.retrieval.adjusting import adjust
from slm_core.retrieval.candidates import gather
from slm_core.retrieval.diversity import diverse
from slm_core.retrieval.hits import explain, hits_at
from slm_core.retrieval.late import interact
from slm_core.retrieval.search import Search
from slm_core.retrieval.signals import measure
from slm_core.retrieval.speakers import subjects
from slm_core.settings import RELEVANT, Settings

_SUREST = 0.9  # the score of a perfect direct match
_FUSED_RANK_SCALE = 10.0  # brings fused ranks to the scale of the reranker's logits


@dataclass(frozen=True, slots=True)
class Request:
    text: str
    k: int
    collections: Sequence[str]
    settings: Settings
    now: datetime
    as_of: datetime | None = None
    where: Filter | None = None
    min_score: float = 0.0
    vector: Floats | None = None
    diversity: float = 0.0
    fetch_k: int = 0


def recall(engine: Engine, scopes: Sequence[str], request: Request) -> list[Hit]:
    of_a_user = CONVERSATION in request.collections
    query = understand(as_user(request.text) if of_a_user else request.text, request.now)
    encode = cache(engine.encoder.encode_query)
    hits = []
    for scope in scopes:
        with searching(engine, scope, request, query, encode) as search:
            if request.k and search.allowed.any():
                hits += _best_in(engine, search, request)
    if len(scopes) > 1:
        hits.sort(key=attrgetter("score"), reverse=True)
    return hits[: request.k]


@contextmanager
def searching(
    engine: Engine, scope: str, request: Request, query: Query, encode: Callable[[str], Encoding]
) -> Iterator[Search]:
    # The wording to encode depends on the scope's speakers. Guess it, to encode outside the lock.
    with engine.indexes.last_seen(scope) as known:
        likely = subjects(query, known).own_words(query.text) if known else query.text
    encode(likely)
    with engine.indexes.reading(scope) as (reader, index):
        present = to_micros(datetime.now(UTC))
        allowed = index.select(request.collections, present, request.where) & index.searchable
        as_of = to_micros(request.as_of) if request.as_of else None
        if as_of is not None:
            allowed &= index.catalog.at <= as_of
        yield Search(
            query, encode, engine.encoder.name, index, reader, allowed, request.settings, as_of
        )


def _best_in(engine: Engine, search: Search, request: Request) -> list[Hit]:
    wanted = max(request.k, request.fetch_k)
    pool = gather(search, wanted, request.vector)
    if not len(pool.rows):
        return []
    late = interact(pool)
    signals = measure(pool, late)
    if search.settings.rerank:
        logits = reranker.logits(signals)
    else:
        logits = _FUSED_RANK_SCALE * pool.fused[pool.rows] / pool.fused.max()
    plain = direct.matches(pool, late.passages, signals)
    relevance = np.maximum(reranker.relevance(signals), _SUREST * np.max([*plain.values()], axis=0))
    adjustments = adjust(pool, late.passages, logits, plain, relevance, engine.reranker)

    order = np.lexsort((-search.index.catalog.keys[pool.rows], -logits))[:wanted]
    # Relevance is judged apart from the order, so the best hit takes the best score, and so on.
    scores = np.sort(relevance)[::-1][:wanted]
    order = order[scores >= request.min_score]
    ranks: Sequence[int] = range(min(len(order), request.k))
    if request.diversity and len(order):
        vectors = search.index.vectors(search.reader, late.passages[order])
        ranks = diverse(scores[: len(order)], vectors, request.k, request.diversity)
    places, scores = order[ranks], scores[ranks]

    if search.settings.lifecycle and (scores >= RELEVANT).any():
        used = search.index.catalog.keys[pool.rows[places[scores >= RELEVANT]]].tolist()
        day = to_micros(min(request.now, datetime.now(UTC))) / DAY
        engine.accesses.note(search.reader.scope, search.index.head.epoch, used, day)
    return hits_at(pool, places, scores, late.passages, explain(pool, places, signals, adjustments))
