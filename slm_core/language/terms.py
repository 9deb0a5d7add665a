"""Text to the terms that keyword search matches."""

import re
import threading
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from hashlib import blake2b

import numpy as np
import Stemmer

from slm_core.records import Ints

STOP_WORDS = frozenset(
    """
    a about above after again against all also am an and any are as at be because been before being
    below between both but by can could did do does doing down during each few for from further had
    has have having he her here hers herself him himself his how i if in into is it its itself just
    me more most my myself no nor not now of off on once only or other our ours ourselves out over
    own same shall she should so some such than that the their theirs them themselves then there
    these they this those through to too under until up very was we were what when where which while
    who whom whose why will with would you your yours yourself yourselves
    aren't can't couldn't didn't doesn't don't hadn't hasn't haven't isn't shouldn't wasn't weren't
    won't wouldn't
    """.split()  # noqa: SIM905
)

# Thai, Lao, Myanmar, Khmer, kana, Han and Hangul do not mark where a word or its stem ends.
_UNSPACED = (
    "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc-\u30ff\u3400-\u9fff\uac00-\ud7af"
    "\uf900-\ufaff\U00020000-\U0003134f"
)
# \w leaves out combining marks, which are part of the word.
_LETTER = (
    rf"(?:[^\W_{_UNSPACED}]|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0dff])"
)
_WORD = re.compile(rf"[{_UNSPACED}]+|{_LETTER}+(?:[-_.:/@'’]{_LETTER}+)*")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]")
_JOINER = re.compile(r"[-_.:/@']")
_CLITIC = re.compile(r"'(?:s|m|d|re|ve|ll)$")
_ACCENT = re.compile("[\u0300-\u036f\u0591-\u05bd\u064b-\u065f]")
_PLAIN_LETTERS = str.maketrans(
    {"’": "'", "ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"}
)
_LONGEST_WORD = 256

_stemmer = Stemmer.Stemmer("english", 0)
_stemmer_lock = threading.Lock()  # a Snowball stemmer keeps state while it works


def fold(text: str) -> str:
    """The text without case, accents or width variants."""
    if text.isascii():
        return text.lower()
    bare = _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS)


def bare(word: str) -> str:
    """The word folded, and without an ending such as 's."""
    return _CLITIC.sub("", fold(word))


def words(text: str) -> Iterator[re.Match[str]]:
    """Each word. An id, hostname or run of unspaced script counts as one."""
    return _WORD.finditer(text)


def terms(text: str) -> list[str]:
    """The text's search terms in order, with repeats and without stop words."""
    return [term for word in _WORD.findall(text) for term in word_terms(word)]


def word_terms(word: str) -> tuple[str, ...]:
    """A word's stem; for `db-01.prod` the whole and its parts; for Chinese or Thai, n-grams."""
    if _IS_UNSPACED.match(word):
        return (*word, *map(str.__add__, word, word[1:]))
    return _spaced_terms(word[:_LONGEST_WORD])


@lru_cache(maxsize=65_536)
def _spaced_terms(word: str) -> tuple[str, ...]:
    word = bare(word)
    if word in STOP_WORDS:
        return ()
    parts = _JOINER.split(word)
    with _stemmer_lock:
        stems = tuple(_stemmer.stemWord(part) for part in parts if part not in STOP_WORDS)
    return (word, *stems) if len(parts) > 1 else stems


def packed_hashes(keys: Iterable[str]) -> bytes:
    """Terms or names as 64-bit hashes end to end, which is how they are stored and compared."""
    return b"".join(map(_remembered_digest, keys))


def hashes(keys: Iterable[str]) -> Ints:
    return np.frombuffer(packed_hashes(keys), "<i8")


def digest(key: str) -> bytes:
    return blake2b(key.encode(errors="surrogatepass"), digest_size=8).digest()


_remembered_digest = lru_cache(maxsize=65_536)(digest)
