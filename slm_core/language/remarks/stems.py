"""The words of a clause that tell what it is about."""

from functools import lru_cache
from itertools import groupby

from slm_core.language.claims import lexicon, phrases
from slm_core.language.claims.clauses import Tokens
from slm_core.language.claims.values import key_terms, read_value
from slm_core.language.dates.phrases import MONTHS

_IDLE = frozenset(
    """get go goes have do be been being once left make take put keep use new whole entire own last
    next current final myself ago few couple several stuff full good""".split()  # noqa: SIM905
).union(
    MONTHS.split(),
    lexicon.FUNCTION_WORDS,
    lexicon.PARTICLES,
    lexicon.AUXILIARIES,
    lexicon.PRONOUNS,
    lexicon.ADVERBS,
    lexicon.CHANGE_CUES,
    lexicon.DEGREES,
    lexicon.CONJUNCTIONS,
    lexicon.QUESTION_WORDS,
    lexicon.PASSING,
    lexicon.TIMES,
) - {"like", "back", "spring", "summer", "autumn", "winter"}
_SAME = """bike:cycle,bicycle smoke:cigarette,smoker flat:apartment university:uni
    medication:meds,medicine,tablet,pill dog:puppy cat:kitten repository:repo database:db
    holiday:vacation deadline:due salary:earn,wage weight:weigh licence:license
    phone:smartphone thesis:dissertation drink:alcohol,booze subscription:subscribe
    membership:member therapy:therapist application:apply answer:reply,response"""
_SHORTEST_NUMBER_NAME = 3


def _stem(word: str) -> str:
    return "".join(key_terms(lexicon.IRREGULAR_PAST.get(word, word))[:1])


_SYNONYMS = {
    _stem(other): _stem(word)
    for word, others in (entry.split(":") for entry in _SAME.split())
    for other in others.split(",")
}


@lru_cache(maxsize=65_536)
def stem(word: str) -> str:
    plain = _stem(word)
    return _SYNONYMS.get(plain, plain)


def stem_set(words: str) -> frozenset[str]:
    return frozenset(map(stem, words.split()))


TIES = stem_set(
    """account membership subscription contract service business plan job role position diet"""
)
"""To end one of these is to end what it is for: "closed my Barclays account"."""
GROUPS = stem_set("company firm team band choir club society committee board union client customer")
ASPECTS = TIES | stem_set(
    """name date deadline limit size length rate price cost fee dose dosage count number list total
    amount level schedule slot frequency retention setting value rating score shift medication
    lesson class session network application"""
)
"""To alter one of these is to alter what it belongs to: "extended the report deadline"."""


@lru_cache(maxsize=65_536)
def telling(word: str) -> str:
    """The word's stem, or nothing if it is a value or may stand in a sentence on any subject."""
    if word.isdigit():
        return word if len(word) >= _SHORTEST_NUMBER_NAME else ""  # "ticket 482"
    forms = {word, word.removesuffix("s"), word.removesuffix("ing"), stem(word)}
    idle = forms & _IDLE or not word[:1].isalpha() or read_value(word).measures
    return "" if idle else stem(word)


def runs(tokens: Tokens) -> list[list[str]]:
    """The stems of each run of telling words, which is mostly a noun behind its modifiers."""
    found = (telling(token.word) for token in tokens if token.word != "'s")
    return [list(run) for tells, run in groupby(found, bool) if tells]


def stems(tokens: Tokens) -> list[str]:
    return [word for run in runs(tokens) for word in run]


def whole(tokens: Tokens) -> Tokens:
    """The first noun phrase, with its "of" phrase."""
    phrase = phrases.noun_phrase(tokens)
    beyond = tokens[len(phrase) :]
    return (
        [*phrase, *phrases.noun_phrase(beyond[1:])]
        if phrases.first_word(beyond) == "of"
        else phrase
    )


def definite(tokens: Tokens) -> list[str]:
    """The stems of the thing that the tokens begin with, unless it is just any such thing."""
    if phrases.first_word(tokens) in ("from", "of", "on", "as", "with"):
        tokens = tokens[1:]
    indefinite = phrases.first_word(tokens) in ("a", "an", "all", "every", "each")
    return [] if indefinite or phrases.starts_with_measure(tokens) else stems(whole(tokens))
