"""Finds the candidates of a search: the channels' fused best, then what surrounds them."""

import numpy as np

from slm_core.records import ASSISTANT, Floats, Mask
from slm_core.retrieval import bridges, channels, currency
from slm_core.retrieval.fusion import fuse
from slm_core.retrieval.pool import Pool
from slm_core.retrieval.scenes import scene_of
from slm_core.retrieval.search import Search
from slm_core.retrieval.supplied import nearest_rows
from slm_core.storage.codec import encode
from slm_core.storage.protocol import Mark

_CHANNEL_DEPTH = 100
_FUSED = 70
_CHANNEL_BEST = 10
_WITH_NEIGHBOURS = 25
_CONFIRMED = 10
_WITH_SCENES = 20


def gather(search: Search, k: int, vector: Floats | None = None) -> Pool:
    settings, catalog = search.settings, search.index.catalog
    depth = max(_CHANNEL_DEPTH, k)
    scores = {name: channels.BY_NAME[name](search) for name in settings.channels}
    rankings = {name: search.top(found, depth) for name, found in scores.items()}
    if vector is not None:
        rankings["vector"], _ = nearest_rows(
            search.index, search.reader, search.allowed, vector, depth
        )
    fused = fuse(rankings, search.query.type, len(catalog))
    if (likelier := _likelier_speakers(search)) is not None:
        own = {
            # A ranking that was not cut short holds all that its channel found.
            name: search.top(scores[name], depth, likelier)
            if len(ranking) == depth
            else ranking[likelier[ranking]]
            for name, ranking in rankings.items()
            if name in scores
        }
        fused += fuse(own, search.query.type, len(catalog))
    pool = Pool(search, rankings, scores, fused)
    # Agreement between channels must not push out what one alone is sure of.
    favourites = [ranking[:_CHANNEL_BEST] for ranking in rankings.values()]
    pool.add(np.concatenate([search.top(pool.fused, max(_FUSED, k)), *favourites]), "fusion")

    confirmed = search.allowed & (catalog.marks & Mark.CONFIRMED.value > 0)
    if confirmed.any() and "semantic" in scores:
        pool.add(search.top(scores["semantic"], _CONFIRMED, confirmed), "confirmed")
    if settings.neighbours:
        leading = pool.rows[:_WITH_NEIGHBOURS]
        before, after = catalog.previous[leading], catalog.next[leading]
        further = [catalog.previous[before[before >= 0]], catalog.next[after[after >= 0]]]
        pool.add(np.concatenate([before, after, *further]), "neighbour")
    if settings.scenes:
        for row in pool.rows[:_WITH_SCENES].tolist():
            pool.add(scene_of(search.index, search.reader, row), "scene")
    if len(pool.rows) < k and "semantic" in rankings:
        # Its shortlist in a large scope can be shorter than k.
        pool.add(np.flatnonzero(search.allowed)[-k:], "filling")
    if settings.bridges:
        bridges.add_bridges(pool)
    if settings.consistency:
        currency.add_successors(pool)
    return pool


def _likelier_speakers(search: Search) -> Mask | None:
    """The rows of those whom the query asks about or else, in a chat, of all but the assistant."""
    if search.subjects.speakers.any():
        return search.on_subject & search.allowed
    speakers = search.index.catalog.speakers
    assistants = (speakers.of_row == speakers.code(encode(ASSISTANT))) & search.allowed
    return search.allowed & ~assistants if assistants.any() else None
