"""What the reranker knows about each candidate. Every signal is about 1 in size."""

from math import log

import numpy as np

from slm_core.index.catalog import NO_ROW
from slm_core.records import ASSISTANT, DAY, Floats
from slm_core.retrieval.channels.time import said_near, speaks_of
from slm_core.retrieval.late import Interaction
from slm_core.retrieval.pool import Pool
from slm_core.storage.codec import encode

_SHARPNESS = 8.0
_SAME_DAYS = 3
_LARGE_SCOPE = 1_500  # the largest that the weights were fitted on


class Surroundings:
    """The places of each candidate's neighbours, or -1 for one that is no candidate."""

    def __init__(self, pool: Pool) -> None:
        index, rows = pool.search.index, pool.rows
        catalog, speakers = index.catalog, index.catalog.speakers.of_row
        before, after = catalog.previous[rows], catalog.next[rows]
        two_before = np.where(before == NO_ROW, NO_ROW, catalog.previous[before])
        two_after = np.where(after == NO_ROW, NO_ROW, catalog.next[after])
        self.window = pool.place_of_row[np.array([before, after, two_before, two_after])]
        self.before, self.after = self.window[:2]
        self.answers = index.follows_question(rows) & (speakers[before] != speakers[rows])
        self.opening = catalog.in_session[rows] & (two_before == NO_ROW)
        sessions = np.where(catalog.in_session[rows], catalog.sessions.of_row[rows], -1 - rows)
        self._by_session = sessions.argsort()
        ordered = sessions[self._by_session]
        (self._session_starts,) = np.concatenate([[True], ordered[1:] != ordered[:-1]]).nonzero()
        self.session = ordered[self._session_starts].searchsorted(sessions)

    def best_of_session(self, values: Floats) -> Floats:
        """Along the last axis, the highest value among the candidates of the same session."""
        best = np.maximum.reduceat(values[..., self._by_session], self._session_starts, axis=-1)
        return best[..., self.session]


def measure(pool: Pool, late: Interaction) -> dict[str, Floats]:
    around = Surroundings(pool)
    vectors = pool.search.index.vectors(pool.search.reader, late.passages)
    signals = _keywords(pool, around)
    signals |= _tokens(pool, late, around, signals["keywords"])
    signals |= _meaning(pool, vectors, around, signals["keywords"])
    signals |= _who_and_when(pool, late) | _form(pool, late, around)
    return signals | _second_round(pool, vectors, around, signals) | _setting(pool, late, signals)


def _in_context(
    name: str, weights: Floats, matches: Floats, around: Surroundings
) -> dict[str, Floats]:
    """How much of the query a candidate covers alone, and together with the turns around it."""
    nearby = np.maximum(matches[:, None], _padded(matches)[:, around.window])
    alone = weights @ matches
    from_before = weights @ nearby[:, 0] - alone
    return {
        name: alone,
        f"{name} from the turn before": from_before,
        f"{name} from the question before": from_before * around.answers,
        f"{name} from the turn after": weights @ nearby[:, 1] - alone,
        f"{name} within two turns": weights @ nearby.max(axis=1),
    }


def _keywords(pool: Pool, around: Surroundings) -> dict[str, Floats]:
    search, rows = pool.search, pool.rows
    catalog, matches = search.index.catalog, search.matches
    held = np.zeros((len(matches.idf), len(rows) + 1), np.float32)
    held[matches.terms, pool.place_of_row[matches.rows]] = 1
    weights = search.term_weights / (search.term_weights.sum() + 1e-9)
    signals = _in_context("keywords", weights, held[:, :-1], around)

    in_session = np.zeros((len(weights), len(catalog.sessions.of_value)), bool)
    in_session[matches.terms, catalog.sessions.of_row[matches.rows]] = True
    of_session = weights @ in_session[:, catalog.sessions.of_row[rows]]
    return signals | {
        "keywords in session": np.where(catalog.in_session[rows], of_session, signals["keywords"]),
        "bm25": pool.channel_score("bm25") / (matches.idf.sum() + 1e-9),
        "graph": pool.channel_score("graph"),
    }


def _tokens(
    pool: Pool, late: Interaction, around: Surroundings, keywords: Floats
) -> dict[str, Floats]:
    trust, weights = pool.search.encoding.token_trust, late.weights
    matches = _trusted(late.matches, trust, keywords)
    peaks = matches.max(axis=1, keepdims=True)
    shares = np.exp(_SHARPNESS * (matches - peaks))
    shares /= shares.sum(axis=1, keepdims=True)
    telling = weights * (peaks[:, 0] - matches.mean(axis=1)) + 1e-9
    return _in_context("tokens", weights, matches, around) | {
        "tokens in session": weights @ around.best_of_session(matches),
        "tokens in one passage": _trusted(weights @ late.passage_matches, trust, keywords),
        "tokens unweighted": matches.mean(axis=0),
        "tokens that few match": telling @ matches / telling.sum(),
        "share of token matches": np.log(weights @ shares + 1e-4) / 5,
        "weakest key token": matches[:3].min(axis=0),
        "strongest token": matches.max(axis=0),
    }


def _meaning(
    pool: Pool, vectors: Floats, around: Surroundings, keywords: Floats
) -> dict[str, Floats]:
    search, trust = pool.search, pool.search.encoding.vector_trust
    fisher = _trusted(vectors @ search.direction, trust, keywords)
    before, after = _padded(fisher)[around.window[:2]]
    return {
        "fisher": fisher,
        "cosine": _trusted(vectors @ search.encoding.vector, trust, keywords),
        "fisher of the question before": before * around.answers,
        "fisher of the turn after": after,
        "fisher in session": around.best_of_session(fisher),
    }


def _who_and_when(pool: Pool, late: Interaction) -> dict[str, Floats]:
    search, rows = pool.search, pool.rows
    speakers, passages = search.index.catalog.speakers, search.index.passages
    assistants = speakers.of_row[rows] == speakers.code(encode(ASSISTANT))
    by_time, never = "time" in pool.rankings and search.query.periods, np.zeros(len(rows))
    dated = np.zeros(len(passages), bool)
    dated[passages.period_passages] = search.query.asks_when
    return {
        "someone else's": 1.0 * (~search.on_subject[rows] & search.subjects.speakers.any()),
        "the assistant's": 1.0 * (assistants & (not search.query.about_listener)),
        "said then": said_near(search, rows) if by_time else never,
        "speaks of then": speaks_of(search)[rows] if by_time else never,
        "tells when": 1.0 * dated[late.passages],
    }


def _form(pool: Pool, late: Interaction, around: Surroundings) -> dict[str, Floats]:
    index = pool.search.index
    cues = index.passages.cues[late.passages]
    names = index.passages.entities.lengths[late.passages]
    counts = [cues["questions"], cues["first_person"], cues["numbers"], names]
    questions, first_person, numbers, names = np.log1p(np.minimum(counts, 6), dtype=float) / 2
    return {
        "length": np.log1p(index.passages.terms.lengths[late.passages]) / 3,
        "passages": np.log(np.minimum(index.passage_counts[pool.rows], 20)) / 2,
        "questions": questions,
        "first person": first_person,
        "numbers": numbers,
        "names": names,
        "answers a question": 1.0 * around.answers,
        "opens its session": 1.0 * around.opening,
    }


def _second_round(
    pool: Pool, vectors: Floats, around: Surroundings, signals: dict[str, Floats]
) -> dict[str, Floats]:
    """How each candidate relates to those that look best at first sight."""
    search = pool.search
    first_sight = 6 * signals["tokens"] + 4 * signals["tokens within two turns"]
    first_sight += 5 * signals["fisher"] + 1.5 * (signals["said then"] - signals["someone else's"])
    belief = np.exp(first_sight - first_sight.max())
    belief /= belief.sum()
    centred = search.index.metric(search.reader).standardise(vectors)
    at = search.index.catalog.at[pool.rows]
    order = at.argsort(kind="stable")
    edges = at[order].searchsorted([at - _SAME_DAYS * DAY, at + _SAME_DAYS * DAY])
    until_start, until_end = np.concatenate([[0], belief[order].cumsum()])[edges]
    return {
        "resembles the best": centred @ (belief.astype(np.float32) @ centred) - belief,
        "session of the best": np.bincount(around.session, belief)[around.session] - belief,
        "days of the best": until_end - until_start - belief,
        "follows the best": np.sqrt(_padded(belief)[around.before]),
    }


def _setting(pool: Pool, late: Interaction, signals: dict[str, Floats]) -> dict[str, Floats]:
    """The same for all candidates. They let the reranker weigh the other signals to suit."""
    index = pool.search.index
    values = {
        "query length": log(1 + len(late.weights)) / 2,
        "usual length": log(min(max(index.mean_terms, 4), 200)) / 3,
        "scope size": log(min(index.size, _LARGE_SCOPE)) / 7,
        **{f"best {name}": signals[name].max() for name in ("keywords", "tokens", "cosine")},
    }
    columns = np.array([*values.values()])[:, None].repeat(len(pool.rows), axis=1)
    return dict(zip(values, columns, strict=True))


def _trusted(matches: Floats, trust: float, keywords: Floats) -> Floats:
    return matches if trust == 1 else trust * matches + (1 - trust) * keywords


def _padded(values: Floats) -> Floats:
    """With a zero at the end of the last axis, where the place -1 points."""
    padded = np.zeros((*values.shape[:-1], values.shape[-1] + 1), values.dtype)
    padded[..., :-1] = values
    return padded
