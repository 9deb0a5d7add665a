"""Small questions about a run of tokens."""

from collections.abc import Container
from itertools import pairwise

from slm_core.language.claims import lexicon
from slm_core.language.claims.clauses import Tokens
from slm_core.language.claims.values import NUMBER, read_value
from slm_core.language.dates.phrases import MONTHS, WEEKDAYS

_CALENDAR = frozenset(f"{MONTHS} {WEEKDAYS}".split())
_POINTERS = frozenset({"last", "this", "next"})
_PHRASE_ENDS = _POINTERS | lexicon.PASSING | {"every", "each", "a", "an"}
_COUNTING = frozenset({*NUMBER.split("|"), "once", "twice", "times", "left"}) - {"one"}
_AT_TIMES = {f"{time}s" for time in f"{WEEKDAYS} morning afternoon evening weekend weekday".split()}
_RECURRING = _AT_TIMES | {"every", "each", "daily", "nightly", "weekly", "monthly"}
_LIMITING = _AT_TIMES | {"before", "during", "without"}
_OCCASIONS = frozenset({"night", "breakfast", "lunch", "dinner", "bedtime", "home", "work"})
_EVERYWHERE = lexicon.TIMES | {"home", "school", "work", "town", "bed", "myself", "free", "hours"}
# What people "live in" that is no place.
_EVERYWHERE |= {"fear", "hope", "denial", "peace", "chaos", "hoodies", "pyjamas", "pajamas"}
_EVERYWHERE |= {"leggings", "jeans", "shorts", "sweatpants", "sneakers", "trainers", "spreadsheets"}


def text_of(tokens: Tokens) -> str:
    return " ".join(token.text for token in tokens).replace(" 's", "'s").replace(" ,", ",")


def first_word(tokens: Tokens) -> str:
    return tokens[0].word if tokens else ""


def position(tokens: Tokens, words: Container[str]) -> int | None:
    return next((i for i, token in enumerate(tokens) if token.word in words), None)


def after(tokens: Tokens, *words: str) -> Tokens:
    """What follows the first of these words."""
    at = position(tokens, words)
    return [] if at is None else tokens[at + 1 :]


def bare(tokens: Tokens) -> Tokens:
    return tokens[1:] if first_word(tokens) in lexicon.DETERMINERS else tokens


def without_preposition(tokens: Tokens) -> Tokens:
    return tokens[1:] if first_word(tokens) in lexicon.PREPOSITIONS else tokens


def noun_phrase(tokens: Tokens) -> Tokens:
    """The tokens up to the first preposition or time phrase. A name keeps its "of"."""
    for i, token in enumerate(tokens):
        if token.word == "of" and i and tokens[i - 1].named:
            continue
        if token.word in lexicon.PREPOSITIONS or (i and token.word in _PHRASE_ENDS):
            return tokens[:i]
        if not token.named and position(tokens[i + 1 : i + 3], ("ago",)) is not None:
            return bare(tokens[:i]) and tokens[:i]
    return tokens


def undated(tokens: Tokens, *, keep_first: bool = False) -> Tokens:
    """The tokens without a closing "in May", "last week" or "two years ago"."""
    for i in range(keep_first, len(tokens)):
        word, following = tokens[i].word, first_word(tokens[i + 1 :])
        dated = following in _CALENDAR or (len(following) == 4 and following.isdigit())
        recent = word in _POINTERS or word in lexicon.PASSING
        if recent or (word in ("in", "on") and dated) or first_word(tokens[i + 2 :]) == "ago":
            return tokens[:i]
    return tokens


def head(tokens: Tokens) -> str:
    """The noun that the first phrase is about: "cats" in "a pair of old cats from Rome"."""
    tokens = without_preposition(tokens)
    phrase = noun_phrase(tokens)
    if first_word(tokens[len(phrase) :]) == "of":
        phrase = noun_phrase(tokens[len(phrase) + 1 :]) or phrase
    nouns = [
        token.text
        for token in bare(phrase)
        if not (token.word[0].isdigit() or token.word in _COUNTING)
    ]
    return nouns[-1] if nouns else ""


def definite_value(tokens: Tokens) -> int | None:
    """Where the value starts in "in the part of Hamlet". "The" presumes that there is just one."""
    phrase = without_preposition(tokens)
    if len(phrase) > 3 and (phrase[0].word, phrase[2].word) == ("the", "of"):
        return None if phrase[1].named else len(tokens) - len(phrase) + 3
    return None


def is_passing(tokens: Tokens) -> bool:
    """Whether it is tied to one occasion, as by "today" or "this week"."""
    words = [token.word for token in tokens]
    return not lexicon.PASSING.isdisjoint(words) or any(
        pointer in _POINTERS and time in lexicon.TIMES and time != "year"
        for pointer, time in pairwise(words)
    )


def is_recurring(tokens: Tokens) -> bool:
    """As "on Mondays", "every night" and "weekly" are."""
    return any(token.word in _RECURRING for token in tokens)


def is_partial(tokens: Tokens) -> bool:
    """Whether it holds only at times, as in "I quit coffee in the afternoons"."""
    words = [token.word for token in tokens]
    singulars = [word.removesuffix("s") for word in words]
    return not _LIMITING.isdisjoint(words) or any(
        (first == "at" and second in _OCCASIONS)
        or (first == "after" and "time" in read_value(second).measures)
        or (first == "for" and second in ("a", "the") and not lexicon.TIMES.isdisjoint(singulars))
        for first, second in pairwise(words)
    )


def is_plural(noun: str) -> bool:
    return noun.endswith("s") and not noun.endswith(("ss", "us"))


def is_qualified(phrase: Tokens) -> bool:
    """Whether it picks one kind of a common thing, as "dark mode" and "the night shift" do."""
    core = bare(phrase)
    return len(core) == 2 and not core[1].named and core[1].word.isalpha()


def is_measured(tokens: Tokens) -> bool:
    return bool(tokens) and bool(read_value(text_of(tokens)).measures)


def starts_with_measure(tokens: Tokens) -> bool:
    """As "$900 a month" and "at 9" do, and "a flat with 3 rooms" does not."""
    rest = without_preposition(tokens)
    return is_measured(tokens[: len(tokens) - len(rest) + len(noun_phrase(rest))])


def is_age(tokens: Tokens) -> bool:
    first, unit = first_word(tokens), [token.word for token in tokens[1:]]
    if not unit:
        return len(first) < 3 if first.isdigit() else first != "one" and first in NUMBER.split("|")
    return unit in (["years", "old"], ["yo"]) and is_measured(tokens[:1])


def is_description(tokens: Tokens) -> bool:
    """Whether it describes, as "so slow" and "sleeping" do, and does not identify."""
    if not tokens or tokens[0].named:
        return not tokens
    word = tokens[0].word
    if len(tokens) == 1 and len(word) > 5 and word.endswith(lexicon.ADJECTIVE_ENDINGS):
        return True
    return word in lexicon.DESCRIPTIONS


def is_identifier(tokens: Tokens) -> bool:
    return len(tokens) == 1 and any(char.isdigit() or char == "@" for char in tokens[0].word)


def is_name(tokens: Tokens, caseless: bool = False) -> bool:
    """Whether it is a name or an identifier. In `caseless` typing any short bare noun may be."""
    core = bare(tokens)
    if not core or core[0].word in _CALENDAR or first_word(tokens) in lexicon.POSSESSIVES:
        return False
    guessed = caseless and core is tokens and len(core) <= 2 and core[-1].word not in _EVERYWHERE
    numbered = is_identifier(core[-1:]) or (core[0].word[0].isdigit() and core[-1].named)
    plausible = core[0].named or numbered or (guessed and not is_description(core))
    return plausible and not is_measured(core)
