"""Adds to the reranker's logits everything that it does not weigh itself."""

import numpy as np

from slm_core.index.arrays import best
from slm_core.language.passages import encodable
from slm_core.models.sentence_transformers import Reranker
from slm_core.records import Floats, Ints
from slm_core.retrieval import bridges, currency, priors
from slm_core.retrieval.pool import Pool
from slm_core.retrieval.recency import recency

_DIRECT_WEIGHT = 6.0
_CROSS_ENCODED = 20
_CROSS_ENCODER_WEIGHT = 0.3


def adjust(
    pool: Pool,
    passages: Ints,
    logits: Floats,
    direct_matches: dict[str, Floats],
    relevance: Floats,
    last: Reranker | None,
) -> dict[str, Floats]:
    """Changes `logits` in place, and returns the changes by reason. Later steps see earlier."""
    settings, applied = pool.search.settings, {}

    def apply(reason: str, change: Floats) -> None:
        np.add(logits, change, out=logits)
        applied[reason] = change

    for reason, strength in direct_matches.items():
        apply(reason, _DIRECT_WEIGHT * strength)
    if settings.fisher:
        apply("feedback", priors.feedback(pool, passages))
    if "vector" in pool.rankings:
        apply("vector", priors.supplied_vector(pool))
    if last:
        apply("cross-encoder", _cross_encode(pool, passages, logits, last))
    if settings.lifecycle:
        apply("lifecycle", priors.lifecycle(pool))
    if settings.gate:
        apply("gate", priors.gate(pool, passages, logits))
        apply("question", priors.questions(pool, passages, logits, relevance))
    if pool.answers:
        apply("profile", bridges.profile_answers(pool))
    if settings.consistency:
        apply("recency", recency(pool, passages, logits))
        apply("supersession", currency.supersession(pool, logits))
    if pool.links or pool.joining:
        apply("bridge", bridges.connections(pool, logits))
    apply("echo", priors.echoes(pool, logits))
    return applied


def _cross_encode(pool: Pool, passages: Ints, logits: Floats, model: Reranker) -> Floats:
    places = best(logits, _CROSS_ENCODED)
    spans = pool.search.index.passages.spans(passages[places])
    texts = [
        encodable(row.record.attributed(span))
        for row, span in zip(pool.stored(places), spans, strict=True)
    ]
    verdicts = np.array(model.logits(pool.search.query.text, texts))
    change = np.zeros(len(logits))
    change[places] = _CROSS_ENCODER_WEIGHT * (verdicts - verdicts.min())
    return change
