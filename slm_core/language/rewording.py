"""A question about someone, as they would ask it. People speak of themselves as "I"."""

import re
from collections.abc import Set

from slm_core.language.terms import bare, fold, words

_GRAMMAR = [  # \0 marks a word that stands for a name
    (re.compile(pattern), mended)
    for pattern, mended in {
        "\0I (?=\0)": "",
        "\0I and \0I": "we",
        "\0I and \0my": "our",
        r"\b([Dd]o)es \0I": r"\1 I",
        r"\b([Hh]a)s \0I": r"\1ve I",
        r"\b[Ii]s \0I": "am I",
        r"\b(with|to|by|for|about|of) \0I": r"\1 me",
    }.items()
]
# To a programmer "the user table" is no person.
_OF_SOFTWARE = """table model schema class object id record service interface input agent session
    role story stories experience manual guide base flow auth authentication login registration
    account data"""
_THE_USER = re.compile(
    r"(?:(?P<the>\bthe )|\A)user(?:(?P<owns>['’]s)\b|\b(?![-.]\w)"
    rf"(?! (?:{'|'.join(_OF_SOFTWARE.split())})s?\b))",
    re.IGNORECASE,
)


def as_named_speaker(text: str, names: Set[str]) -> str:
    name_words = {word for name in names for word in name.split()}
    pieces: list[str] = []
    done = 0
    for word in words(text):
        if bare(word.group()) in name_words:
            possessive = bare(word.group()) != fold(word.group())
            pieces += text[done : word.start()], "\0my" if possessive else "\0I"
            done = word.end()
    return _mended("".join([*pieces, text[done:]]))


def as_user(text: str) -> str:
    """A bare "user" heads keywords, as in "user allergies"."""
    marked = _THE_USER.sub(lambda user: "\0I" if user["the"] and not user["owns"] else "\0my", text)
    return text if marked == text else _mended(marked)


def _mended(marked: str) -> str:
    for pattern, mended in _GRAMMAR:
        marked = pattern.sub(mended, marked)
    return marked.replace("\0", "")
