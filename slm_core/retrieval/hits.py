"""Builds the hits that a caller sees."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

import numpy as np

from slm_core.language.sentences import sentence_spans
from slm_core.records import Explanation, Floats, Hit, Ints, Record
from slm_core.retrieval.currency import as_known
from slm_core.retrieval.pool import Pool

_RECORD_FIELDS = [field.name for field in fields(Record)]
_QUESTION_CHARACTERS = 400


def as_hit(record: Record, **found: Any) -> Hit:
    return Hit(**{name: getattr(record, name) for name in _RECORD_FIELDS}, **found)


def hits_at(
    pool: Pool, places: Ints, scores: Floats, passages: Ints, explanations: Sequence[Explanation]
) -> list[Hit]:
    index, rows = pool.search.index, pool.rows[places]
    previous = index.catalog.previous[rows]
    replies = np.flatnonzero(index.short_replies(rows) & pool.search.allowed[previous])
    stored = pool.read(np.concatenate([rows, previous[replies]]))
    questions = {
        rank: _last_question(asking.record.text)
        for rank, asking in zip(replies.tolist(), stored[len(rows) :], strict=True)
    }
    spans = index.passages.spans(passages[places])
    records = [as_known(row.record, pool.search.as_of) for row in stored]
    found = zip(records, scores.tolist(), spans, explanations, strict=False)
    return [
        as_hit(record, score=score, span=span, explanation=why, question=questions.get(rank))
        for rank, (record, score, span, why) in enumerate(found)
    ]


def explain(
    pool: Pool, places: Ints, signals: dict[str, Floats], adjustments: dict[str, Floats]
) -> list[Explanation]:
    ranks = {
        channel: dict(zip(ranking.tolist(), range(1, len(ranking) + 1), strict=True))
        for channel, ranking in pool.rankings.items()
        if len(ranking)
    }
    seen = np.array(list(signals.values()))[:, places].T.tolist()
    added = np.array(list(adjustments.values()))[:, places].T.tolist()
    return [
        Explanation(
            query_type=pool.search.query.type,
            channels={channel: found[row] for channel, found in ranks.items() if row in found},
            channel_scores={
                channel: float(scores[row])
                for channel, scores in pool.channel_scores.items()
                if row in ranks.get(channel, ())
            },
            via=pool.via[place],
            signals=dict(zip(signals, values, strict=True)),
            adjustments={why: by for why, by in zip(adjustments, changes, strict=True) if by},
        )
        for place, row, values, changes in zip(
            places.tolist(), pool.rows[places].tolist(), seen, added, strict=True
        )
    ]


def _last_question(text: str) -> str:
    end = max(text.rfind("?"), text.rfind("？")) + 1 or len(text)
    lead_up = text[max(end - _QUESTION_CHARACTERS, 0) : end]
    return lead_up[sentence_spans(lead_up)[-1][0] :]
