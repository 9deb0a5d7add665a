"""The names that a text mentions."""

import re

from slm_core.language.terms import STOP_WORDS, bare, fold, word_terms, words

# Words that are capitalised without naming anyone or anything in particular.
_NOT_NAMES = STOP_WORDS | frozenset(
    """
    ah anyway awesome bye cheers congrats cool glad good great haha hello hey hi let lol maybe nice
    oh ok okay please sorry sounds sure thank thanks today tomorrow well wow yeah yep yes yesterday
    monday tuesday wednesday thursday friday saturday sunday
    january february march april june july august september october november december
    """.split()  # noqa: SIM905
)
_PARTICLES = frozenset(("of", "de", "da", "del", "van", "von", "der", "la", "al"))
_INTRODUCTION = re.compile(
    r"\b(?i:i['’]?m|i am|my name is|my name['’]s|call me) ([A-Z][^\W\d_]+)\b(?!['’])"
)
_ADDRESS = re.compile(
    r"(?:,|\b(?i:hi|hey|hello|dear|thanks|you|bye|wow|yeah|congrats)) ([A-Z][^\W\d_]+)\b(?!['’])"
)
_MAY_BE_VERB = re.compile(r"\w+(?:ed|ing)|ask|call|gave|meet|met|saw|sent|tell|told|took")
_LONGEST_GUESS = 3


def entities(text: str) -> list[str]:
    """Runs of capitalised words, folded, each once: "bank of england", "kukai"."""
    names: list[list[str]] = []
    run_end, particle = 0, ""
    for match in words(text):
        word = match.group()
        joined = run_end > 0 and text[run_end : match.start()] in (" ", ". ")
        if not word[0].isupper():
            particle = word if joined and not particle and word in _PARTICLES else ""
            run_end = match.end() if particle else 0
            continue
        name = bare(word)
        if name in _NOT_NAMES and not (word.isupper() and len(word) > 1 and name != "ok"):
            run_end, particle = 0, ""
            continue
        after_initial = joined and len(names[-1][-1]) == 1
        if joined and (after_initial or text[run_end] == " "):
            names[-1] += [particle, name] if particle else [name]
        else:
            names.append([name])
        run_end, particle = match.end() if name == fold(word) else 0, ""
    # In "Called Marta" the first word is no part of the name. In "Alfred Nobel" it is.
    names += [name[1:] for name in names if name[1:] and _MAY_BE_VERB.fullmatch(name[0])]
    return list(dict.fromkeys(" ".join(name) for name in names))


def name_roles(text: str) -> list[str]:
    """The names that the speaker gives as their own, or calls a listener by, marked as such."""
    return [
        mark(fold(name))
        for mark, pattern in ((own_name, _INTRODUCTION), (listeners_name, _ADDRESS))
        for name in pattern.findall(text)
    ]


def gives_name(text: str) -> bool:
    return bool(_INTRODUCTION.search(text))


def own_name(name: str) -> str:
    return f"={name}"


def listeners_name(name: str) -> str:
    return f"@{name}"


def possible_entities(query: str) -> list[str]:
    """What a query may name. In one typed without capitals, any few words in a row may."""
    if not query[1:].islower():
        return entities(query)
    plain = [bare(match.group()) for match in words(query)]
    runs = (
        plain[start : start + length]
        for start in range(len(plain))
        for length in range(1, _LONGEST_GUESS + 1)
    )
    return list(dict.fromkeys(" ".join(run) for run in runs if word_terms(run[0])))
