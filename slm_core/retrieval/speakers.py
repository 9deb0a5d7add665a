"""Whose words a query asks about."""

from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from slm_core.index.scope import ScopeIndex
from slm_core.language.entities import listeners_name, own_name
from slm_core.language.queries import Query
from slm_core.language.rewording import as_named_speaker
from slm_core.language.terms import bare, hashes, words
from slm_core.records import ASSISTANT, USER, Mask
from slm_core.storage.codec import decode, encode

_FUZZY_SPEAKERS = 32  # among more, a near miss is as likely to be someone else
_SHORTEST_NICKNAME = 3
_NEAR_MISS = 0.75


class Subjects(NamedTuple):
    speakers: Mask
    """For each of the scope's speakers, whether the query asks about them."""
    names: set[str]
    """What the query calls them."""

    def own_words(self, text: str) -> str:
        """The query as they would put it."""
        return as_named_speaker(text, self.names) if self.names else text

    def rows(self, index: ScopeIndex) -> Mask:
        """What they said, and what others said of them rather than to them."""
        rows: Mask = self.speakers[index.catalog.speakers.of_row]
        if self.names:
            names = [*self.names, *map(listeners_name, self.names)]
            which, passages = index.passages.entities.find(hashes(names))
            addressed = np.zeros(len(index.passages), bool)
            addressed[passages[which >= len(self.names)]] = True
            rows[index.passages.rows[passages[~addressed[passages]]]] = True
        return rows


def subjects(query: Query, index: ScopeIndex) -> Subjects:
    """By name, nickname, slip of the pen, self-introduction, or "I" and "you said"."""
    speakers, present = index.catalog.speakers, index.speakers_present
    fuzzy = present.sum() <= _FUZZY_SPEAKERS and not query.text[1:].islower()
    found = Subjects(np.zeros(len(present), bool), set())
    named = set(query.entities)
    for speaker, code in speakers.of_value.items():
        if speaker and present[code]:
            names = named & _ways_to_say(speaker)
            if fuzzy and not names:
                names = {name for name in named if _resembles(name, speaker)}
            found.speakers[code] = bool(names)
            found.names.update(names)

    if others := [name for name in query.entities if name not in found.names]:
        which, passages = index.passages.entities.find(hashes([own_name(name) for name in others]))
        rows = index.passages.rows[passages]
        introduced = index.searchable[rows] & (speakers.of_row[rows] != speakers.code(None))
        found.speakers[speakers.of_row[rows[introduced]]] = True
        found.names.update(others[place] for place in which[introduced].tolist())

    for role, meant in ((USER, query.about_asker), (ASSISTANT, query.about_listener)):
        if meant and (code := speakers.code(encode(role))) >= 0:
            found.speakers[code] = present[code]
    return found


@lru_cache(maxsize=4_096)
def _ways_to_say(speaker: bytes) -> frozenset[str]:
    parts = [bare(word.group()) for word in words(decode(speaker))]
    return frozenset([*parts, " ".join(parts)])


@lru_cache(maxsize=4_096)
def _resembles(name: str, speaker: bytes) -> bool:
    return len(name) >= _SHORTEST_NICKNAME and any(
        way.startswith(name)
        or (way[:2] == name[:2] and SequenceMatcher(None, way, name).ratio() >= _NEAR_MISS)
        for way in _ways_to_say(speaker) - {USER, ASSISTANT}
    )
