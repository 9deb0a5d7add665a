"""What is added to the reranker's logits for reasons other than the match with the query."""

import numpy as np

from slm_core.geometry.fisher import learned_score, learned_variances
from slm_core.geometry.vectors import dequantise
from slm_core.records import Floats, Ints
from slm_core.retrieval.pool import Pool
from slm_core.settings import RELEVANT
from slm_core.storage.codec import encode
from slm_core.storage.protocol import Mark

_STATE_PRIOR = np.array([0.0, -0.1, -0.2, -0.3])  # active, warm, cold, archived
_CROWDING = -6.0
_FEEDBACK_WEIGHT = 15.0
_SUPPLIED_VECTOR_WEIGHT = 2.0
_ANSWERS_FIRST = 3
_JUST_BELOW = 0.01


def lifecycle(pool: Pool) -> Floats:
    return _STATE_PRIOR[pool.search.index.catalog.states[pool.rows]]


def gate(pool: Pool, passages: Ints, logits: Floats) -> Floats:
    """Sinks filler, and all but the best copy of what one speaker said repeatedly."""
    index = pool.search.index
    catalog, cues = index.catalog, index.passages.cues
    short = catalog.in_conversation(pool.rows) & (index.passage_counts[pool.rows] == 1)
    answers = index.short_replies(pool.rows)
    said = cues["fingerprint"][passages] ^ catalog.speakers.of_row[pool.rows]
    order = np.lexsort((-catalog.keys[pool.rows], -logits, said))
    repeat = np.zeros(len(order), bool)
    repeat[order[1:]] = said[order[1:]] == said[order[:-1]]
    # The same words mean something else as the answer to another question, or on another day.
    repeat &= ~answers
    repeat &= not pool.search.query.periods
    filler = cues["filler"][passages].astype(bool) & ~answers
    return np.where(short & (filler | repeat), _CROWDING, 0)


def questions(pool: Pool, passages: Ints, logits: Floats, relevance: Floats) -> Floats:
    """An earlier asking of a question matches it best, but what answers it must come first."""
    index = pool.search.index
    asks = index.catalog.in_conversation(pool.rows) & (
        index.passages.cues["only_asks"][passages] > 0
    )
    answers = np.sort(logits[~asks & (relevance >= RELEVANT)])[-_ANSWERS_FIRST:]
    if not len(answers) or "ask" in pool.search.query.terms:
        return np.zeros(len(logits))
    return np.where(asks, np.minimum(answers[0] - _JUST_BELOW - logits, 0), 0)


def feedback(pool: Pool, passages: Ints) -> Floats:
    """What each confirmed memory's own Fisher metric adds to the cosine that it started from."""
    gains, search = np.zeros(len(pool.rows)), pool.search
    if places := pool.marked(Mark.CONFIRMED):
        metric = search.index.metric(search.reader)
        query = metric.standardise(search.encoding.vector)
        memories = metric.standardise(search.index.vectors(search.reader, passages[places]))
        for place, memory, row in zip(places, memories, pool.stored(places), strict=True):
            asked = dequantise(row.feedback, len(memory))
            variances = learned_variances(memory, metric.standardise(asked))
            gains[place] = learned_score(query, memory, variances) - query @ memory
    return _FEEDBACK_WEIGHT * gains


def supplied_vector(pool: Pool) -> Floats:
    """A bonus by rank, since nothing is known of the scale of a caller's own vectors."""
    bonus = np.zeros(len(pool.rows))
    places = pool.place_of_row[pool.rankings["vector"]]
    steps = np.arange(len(places))[places >= 0]
    bonus[places[places >= 0]] = _SUPPLIED_VECTOR_WEIGHT / (1 + steps / 3)
    return bonus


def echoes(pool: Pool, logits: Floats) -> Floats:
    """Puts a reply that restates memories just below the best of them."""
    capped = logits.copy()
    if places := pool.marked(Mark.ECHO):
        catalog = pool.search.index.catalog
        place_of_id = {catalog.ids[row]: place for place, row in enumerate(pool.rows.tolist())}
        replies = sorted(zip(places, pool.stored(places), strict=True), key=lambda one: one[1].key)
        for place, reply in replies:
            sources = [place_of_id.get(encode(id)) for id in reply.record.echo_of]
            if ceilings := [capped[source] for source in sources if source is not None]:
                capped[place] = min(capped[place], max(ceilings) - _JUST_BELOW)
    return capped - logits
