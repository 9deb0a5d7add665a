"""What the extractor knows of each word that might be part of an answer."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from slm_core.language.dates import Period, find_periods
from slm_core.language.passages import encodable
from slm_core.language.terms import bare, fold, terms, word_terms, words
from slm_core.models.embedder import Encoder, Encoding
from slm_core.records import Floats, Hit, Span

_NUMBER = re.compile(
    r"\d|(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|twenty|thirty|hundred"
    r"|thousand|million|once|twice|few|couple)$"
)
_UNIT = re.compile(
    r"(?:second|minute|hour|day|week|month|year|time)s?$|(?:dai|week|month)ly$|[ap]m$"
)
_KINDS = {
    "amount": r"\bhow (?:many|much|long|often|old|far)\b|\bwhat time\b",
    "name": r"\b(?:who|whom|where|which|name|called)\b",
    "reason": r"\bwhy\b|\bhow (?:do|does|did|has|have|is|was)\b",
}
_PREVIOUS = {
    "article": {"a", "an", "the", "some", "this"},
    "possessive": {"my", "our", "his", "her", "their"},
    "place": {"in", "at", "to", "from", "near"},
    "preposition": {"of", "on", "with", "for", "about", "by", "like"},
    "copula": {"is", "was", "are", "were", "it's", "called", "named"},
    "subject": {"i", "we", "i'm", "i've", "we're"},
    "conjunction": {"and", "or"},
}
_FIRST_PERSON = {"i", "me", "my", "we", "our"}
_SECOND_PERSON = {"you", "your"}
_CHAT = frozenset(
    terms("yeah yes yep thanks hey wow really great awesome cool good like got get thing lot oh")
)


@dataclass(frozen=True)
class Sentence:
    hit: Hit
    rank: int
    span: Span

    @property
    def text(self) -> str:
        return self.hit.text[slice(*self.span)]

    @cached_property
    def words(self) -> list[re.Match[str]]:
        return list(words(self.text))

    @cached_property
    def periods(self) -> list[Period]:
        return find_periods(self.text, self.hit.local_at)

    @cached_property
    def in_date(self) -> list[bool]:
        """For each word, whether it is part of a date such as "last month"."""
        spans = [period.span for period in self.periods if period.relative]
        return [any(start <= word.start() < end for start, end in spans) for word in self.words]

    @property
    def is_superseded(self) -> bool:
        start, end = self.span
        return any(old.span[0] < end and start < old.span[1] for old in self.hit.superseded)


def word_features(question: str, sentences: Sequence[Sentence], encoder: Encoder) -> Floats:
    """One row for each word of each sentence, in order."""
    asked = _Question(question, encoder)
    said = [set(terms(sentence.text)) for sentence in sentences]
    rarity = {term: 1 / (1 + sum(term in own for own in said)) ** 0.5 for term in asked.terms}
    overlaps = np.array([sum(rarity[term] for term in own & asked.terms) for own in said])
    encodings = [encoder.encode_query(encodable(sentence.text)) for sentence in sentences]
    cosines = np.array([encoding.vector @ asked.encoding.vector for encoding in encodings])
    overlaps = overlaps / max(sum(rarity.values()), 1e-9)

    blocks = []
    for index, sentence in enumerate(sentences):
        follows = index > 0 and sentences[index - 1].rank == sentence.rank
        plain = {bare(word[0]) for word in sentence.words}
        shared = [
            1 / (1 + sentence.rank),
            sentence.rank == 0,
            overlaps[index],
            overlaps[index] - overlaps.max(),
            overlaps[index - 1] if follows else 0,
            cosines[index] - cosines.max(),
            cosines[index] - cosines.mean(),
            sentence.text.endswith("?"),
            not plain.isdisjoint(_FIRST_PERSON),
            not plain.isdisjoint(_SECOND_PERSON),
            np.log(len(sentence.words)) / 3,
            follows,
            *asked.kinds,
        ]
        elsewhere = set().union(
            *(
                own
                for own, other in zip(said, sentences, strict=True)
                if other.rank != sentence.rank
            )
        )
        own = np.array(list(_own_features(sentence, asked, elsewhere)), dtype=np.float32)
        meaning = _meaning_features(sentence, encodings[index], asked)
        blocks.append(np.hstack([own, meaning, np.tile(shared, (len(own), 1))]))
    return np.vstack(blocks)


class _Question:
    def __init__(self, text: str, encoder: Encoder) -> None:
        self.encoding = encoder.encode_query(text)
        self.terms = frozenset(terms(text))
        self.kinds = [bool(re.search(pattern, fold(text))) for pattern in _KINDS.values()]
        every = list(words(text))
        content = [word for word in every if word_terms(word[0])] or every
        self.signs = _word_signs(content, self.encoding)
        wh = [word for word in every if bare(word[0]) in ("what", "which", "who", "where", "how")]
        self.wh_signs = _word_signs(wh[:1] or every[:1], self.encoding)
        self.last_terms = set(word_terms(content[-1][0])) if content else set()


def _own_features(
    sentence: Sentence, asked: _Question, elsewhere: set[str]
) -> Iterator[list[float]]:
    text, found = sentence.text, sentence.words
    stems = [set(word_terms(word[0])) for word in found]
    matched = [index for index, own in enumerate(stems) if own & asked.terms]
    last_asked = [index for index in matched if stems[index] & asked.last_terms]
    for index, word in enumerate(found):
        plain, previous = bare(word[0]), fold(found[index - 1][0]) if index else ""
        before, after = text[: word.start()], text[word.end() :]
        clause = re.split(r"[,;:(]| [-–—] ", before)[-1]
        yield [
            bool(stems[index]),
            index in matched,
            bool(stems[index] & _CHAT),
            bool(stems[index] & elsewhere),
            min(len(plain), 10) / 10,
            index > 0 and word[0][0].isupper() and plain != "i",
            bool(_NUMBER.match(plain)),
            bool(_NUMBER.match(previous)),
            bool(_UNIT.match(plain)),
            plain.endswith("ing"),
            plain.endswith(("ed", "ly")),
            plain.endswith("s"),
            plain in ("and", "or"),
            plain in _FIRST_PERSON | _SECOND_PERSON | {"it", "that", "they"},
            sentence.in_date[index],
            (before.count('"') + before.count("“") + before.count("”")) % 2,
            before.count("[") > before.count("]"),
            not after or not after[0].isspace(),
            index + 1 == len(found) or not stems[index + 1],
            index / len(found),
            len(clause) < len(before),
            max((1 / (index - at) for at in matched if at < index), default=0),
            max((1 / (at - index) for at in matched if at > index), default=0),
            max((1 / (index - at) ** 0.5 for at in last_asked if at < index), default=0),
            *(previous in kind for kind in _PREVIOUS.values()),
        ]


def _meaning_features(sentence: Sentence, encoding: Encoding, asked: _Question) -> Floats:
    """How like the question's words each word is, and the words before it."""
    signs = _word_signs(sentence.words, encoding)
    likeness = signs @ asked.signs.T
    nearest = likeness.max(axis=1, initial=0)
    earlier = np.concatenate([[0], nearest[:-1]])
    return np.column_stack(
        [
            nearest,
            likeness[:, :1].sum(axis=1),  # the first names the kind of answer: "what colour"
            likeness[:, :2].max(axis=1, initial=0),
            likeness[:, -1:].sum(axis=1),
            (signs @ asked.wh_signs.T).sum(axis=1),
            earlier,
            np.maximum.accumulate(earlier),
        ]
    )


def _word_signs(found: Sequence[re.Match[str]], encoding: Encoding) -> Floats:
    """The signs of each word's first token, as a unit vector."""
    bits = np.unpackbits(encoding.signs.view(np.uint8), axis=1)
    ends = [end for _, end in encoding.spans]
    tokens = np.searchsorted(ends, [word.start() for word in found], side="right")
    return np.asarray((2.0 * bits[np.minimum(tokens, len(bits) - 1)] - 1) / np.sqrt(bits.shape[1]))
