"""Clauses to statements: a subject, a verb and the rest, without a parser."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple

from slm_core.language.claims import lexicon
from slm_core.language.claims.clauses import (
    Token,
    Tokens,
    asserted_clauses,
    find_verb,
    is_past,
    lemma,
)
from slm_core.language.claims.phrases import bare, first_word, is_name, position, text_of
from slm_core.records import USER, Span

Form = Literal["present", "past", "perfect", "progressive", "passive", "undergone", "command"]
"""As in "is made" for the passive, and "was sold" for what was undergone."""

_ASIDES = lexicon.ADVERBS | lexicon.CHANGE_CUES
_SKIPPED = _ASIDES | lexicon.NEGATIONS
_FORMER = frozenset({"old", "former", "previous", "ex", "original", "future", "ideal", "late"})
_CURRENT = frozenset({"new", "current", "present", "latest"})
_MIRROR = {"you": "i", "your": "my", "i": "you", "we": "you", "my": "your", "our": "your"}
_INTRODUCES = re.compile(r"\b(?:my|our|(?:i|we) (?:have|got) a) new$")
_ELLIPSES = {(way, "to"): f"i am {way} to" for way in ("up", "down")} | {("no", "more"): "i quit"}
_BACK_ONES = {(determiner, "back") for determiner in ("the", *lexicon.MY)}
_REQUESTING = frozenset({"keep", "give", "use", "make", "be"})
_LASTING = frozenset({"always", "answers", "replies", "responses", "explanations", "henceforth"})
_LONGEST_SUBJECT = 18


class Thing(NamedTuple):
    """What a phrase refers to: "my dog's name" is the `noun` "name" of the `owner` "my dog"."""

    owner: str
    noun: str = ""
    alias: str = ""
    """The "sister" of "my sister Anna", or the "Sam" of "Sam and I"."""

    @property
    def entity(self) -> str:
        if self.owner and self.noun:
            return f"my {self.noun}" if self.owner == "I" else f"{self.owner}'s {self.noun}"
        return self.owner or f"the {self.noun}"

    @property
    def head(self) -> str:
        return self.noun.rpartition(" ")[2].lower()

    @property
    def is_person(self) -> bool:
        """Or anything else with a name."""
        return not self.noun or self.head in lexicon.KIN or self.head in lexicon.ONE_OF_SEVERAL


SOMEONE = Thing("they")


@dataclass(frozen=True, slots=True)
class Statement:
    subject: Thing
    verb: str
    """Its base form, if that is known."""
    said: str
    """The verb as it was written."""
    form: Form
    rest: Tokens
    positive: bool
    change: bool
    additive: bool
    """Whether it has "also" or "too"."""
    caseless: bool
    """Whether the text was typed without capitals."""
    clause: Tokens

    @property
    def span(self) -> Span:
        return self.clause[0].start, self.clause[-1].end


def statements(text: str, span: Span, *, mirrored: bool = False) -> Iterator[Statement]:
    """What this part of the text asserts. If `mirrored`, its "you" is read as "I"."""
    typed = text[slice(*span)].rstrip()
    caseless = typed[1:].replace("I", "i").islower() and not (
        typed[0].isupper() and typed[-1] == "."
    )
    subject: Thing | None = None
    mentioned: Thing | None = None  # whom "he", "she" or "who" would mean
    for clause, opener in _spelt_out(asserted_clauses(text, span)):
        tokens = _without_adverbs(clause)
        if mirrored:
            tokens = [token._replace(word=_MIRROR.get(token.word, token.word)) for token in tokens]
        start = 0 if _starts_with_verb(tokens) else find_verb(tokens)
        if start is None:
            mentioned = thing(tokens) if tokens and tokens[-1].named else mentioned
            continue
        subject = _subject(tokens, start, opener, subject, mentioned)
        if subject != Thing("I"):
            mentioned = subject
        elif (mine := position(tokens, lexicon.MY)) is not None:
            mentioned = thing(tokens[mine:])
        words = {token.word for token in clause}
        denied = not words.isdisjoint(lexicon.NEGATIONS)
        if subject is None or (denied and not words.isdisjoint(lexicon.HEDGES)):
            continue
        if predicate := _predicate(tokens[start:]):
            verb, said, form, rest = predicate
            none = first_word(rest) == "no"
            yield Statement(
                subject,
                verb,
                said,
                "command" if _is_command(tokens) else form,
                rest[none:],
                positive=not (denied or none),
                change=opener in lexicon.CHANGE_CUES or not words.isdisjoint(lexicon.CHANGE_CUES),
                additive="also" in words or "too" in words,
                caseless=caseless,
                clause=clause,
            )


def _without_adverbs(clause: Tokens) -> list[Token]:
    """The "back" of "the back door" is none."""
    before = ["", *(token.word for token in clause)]
    return [
        token
        for token, previous in zip(clause, before, strict=False)
        if token.named or token.word not in _SKIPPED or (previous, token.word) in _BACK_ONES
    ]


def _spelt_out(clauses: Iterable[tuple[Tokens, str]]) -> Iterator[tuple[Tokens, str]]:
    """Gives a verb to "down to 80 kg", "no more coffee" and "I have a new dentist, Dr. Roy"."""
    before: Tokens = ()
    for clause, opener in clauses:
        lead = " ".join(token.word for token in before[-5:-1])
        if opener in ",:" and _INTRODUCES.search(lead) and is_name(clause) and len(clause) <= 3:
            role = before[-1]
            if role.word not in lexicon.KIN:  # a new dog need not replace the old one
                my, *verb = _implied("my is now", before[0])
                clause = [my, role, *verb, *clause]
        elif request := _standing_request(clause):
            clause = [*_implied("i prefer", clause[0]), *request]
        elif clause[2:] and opener in ".;,":
            implied = _ELLIPSES.get((clause[0].word, clause[1].word))
            clause = [*_implied(implied, clause[0]), *clause[2:]] if implied else clause
        yield clause, opener
        before = clause


def _standing_request(clause: Tokens) -> Tokens:
    """What is asked of every reply, as by "keep your answers short" and "always use metric"."""
    words = [token.word for token in clause]
    verb = next((i for i, word in enumerate(words) if word not in _ASIDES), 0)
    if words[verb] not in _REQUESTING or _LASTING.isdisjoint(words):
        return ()
    return [
        token for i, token in enumerate(clause) if i != verb and token.word not in ("me", "your")
    ]


def _implied(words: str, at: Token) -> list[Token]:
    return [Token(word, word, at.start, at.end, named=False) for word in words.split()]


def _subject(
    tokens: Tokens, verb: int, opener: str, previous: Thing | None, mentioned: Thing | None
) -> Thing | None:
    first = tokens[0].word
    if (verb == 1 and first in ("he", "she")) or (verb == 0 and opener == "who"):
        return mentioned if mentioned and mentioned.is_person else None
    if verb == 1 and first == "it":
        return previous if opener == "," and previous and not previous.is_person else None
    if verb:
        return SOMEONE if first == "they" else thing(tokens[:verb])
    if opener in ("and", "but"):
        return previous
    # "Moved to Porto last week!" and, as a note of its own, "Lives in Porto".
    implied = (opener in ".;" and is_past(first)) or _is_note(tokens[0])
    return Thing("I") if implied or _is_command(tokens) else None


def thing(tokens: Tokens) -> Thing | None:
    """What the phrase refers to, unless it is vague, indefinite or something of the past."""
    words = [token.word for token in tokens]
    if words in (["i"], ["we"], ["me"]):
        return Thing("I")
    if words in ([USER], ["the", USER]):
        return Thing(USER)
    if words[-2:] == ["and", "i"]:
        return Thing("I", alias=text_of(tokens[:-2]))
    core = [token for token in bare(tokens) if token.named or token.word not in _CURRENT]
    if not 0 < len(core) <= _LONGEST_SUBJECT or _is_vague(tokens, core):
        return None
    mine, link = words[0] in lexicon.MY, position(core, ("of", "for"))
    if mine and core[1:] and all(token.named for token in core[1:]):
        if core[0].word in lexicon.KIN or core[0].word in lexicon.ONE_OF_SEVERAL:
            return Thing(text_of(core[1:]), alias=core[0].word)
    elif mark := position(core[::-1], ("'s",)):
        owner = thing(tokens[: -mark - 1])
        return owner and Thing(owner.entity, text_of(core[-mark:]))
    elif not mine and core[0].named and core[-1].named and not (words[0] == "the" and link):
        return Thing(text_of(core))
    if words[0] in lexicon.DETERMINERS and link and (owner := thing(core[link + 1 :])):
        if not mine:
            return Thing(owner.entity, text_of(core[:link]))
        core = [*bare(core[link + 1 :]), *core[:link]]
    return Thing("I" if mine else "", text_of(core))


def _is_vague(tokens: Tokens, core: Tokens) -> bool:
    first = tokens[0].word
    is_title = len(tokens) > 1 and tokens[1].named and tokens[0].text.istitle()
    if first in lexicon.POSSESSIVES - lexicon.MY or first in lexicon.PRONOUNS:
        return True
    if first in ("a", "an") or first in lexicon.VAGUE or first in lexicon.PREPOSITIONS:
        return not is_title
    return not core[0].named and core[0].word in _FORMER


def _is_note(first: Token) -> bool:
    return first.start == 0 and first.word.endswith("s") and first.word not in ("is", "was", "does")


def _is_participle(token: Token) -> bool:
    return not token.named and (
        is_past(token.word) or token.word in ("been", "read", "run", "come", "become")
    )


def _is_command(tokens: Tokens) -> bool:
    """Those that state a fact: "call me Liz", "change my address to ...", "reply in Dutch"."""
    verb, whom, *_ = [token.word for token in tokens[:3] if token.word != "do"] + ["", ""]
    if verb in lexicon.REPLYING:
        return whom == "in" and tokens[-1].named
    return (verb, whom) == ("call", "me") or (verb in ("change", "update") and whom in lexicon.MY)


def _starts_with_verb(tokens: Tokens) -> bool:
    if len(tokens) < 2:
        return False
    first = tokens[0]
    if _is_command(tokens) or (first.word in lexicon.AUXILIARIES and not first.named):
        return True
    if is_past(first.word) and (tokens[1].word in lexicon.DETERMINERS or not find_verb(tokens)):
        return True
    if (
        lemma(first.word) is None
        or first.word.endswith("ing")
        or (
            first.named
            and not is_past(first.word)
            and not (_is_note(first) and tokens[1].word in lexicon.FUNCTION_WORDS)
        )
    ):
        return False
    return position(tokens, lexicon.COPULAS) is None


def _predicate(tokens: Tokens) -> tuple[str, str, Form, Tokens] | None:
    """The main verb, its form and what follows it, unless it is about the future or the past."""
    form: Form = "present"
    tokens = [token for i, token in enumerate(tokens) if not _is_adverb(token, tokens[i + 1 :])]
    while tokens:
        word = "is" if tokens[0].word == "'s" else tokens[0].word
        if word in ("had", "managed") and first_word(tokens[1:]) == "to" and tokens[2:]:
            return lemma(tokens[2].word) or tokens[2].word, tokens[2].word, "past", tokens[3:]
        if word == "had" and first_word(tokens[1:]) in lexicon.DETERMINERS:
            return "have", word, "undergone", tokens[1:]
        if word in lexicon.MODALS or word in ("did", "had"):
            return None
        later = _auxiliary(word, tokens[1:], form)
        if word in ("was", "were"):
            if later is None:
                return "be", word, "past", tokens[1:]
            # "Was born in" and "was moved to" still hold. "Was living in" does not.
            if later not in ("passive", "undergone"):
                return None
            if lemma(tokens[1].word) not in lexicon.ORIGINATING | lexicon.ALTERING:
                later = "undergone"
        if later is None:
            verb = "be" if word in lexicon.COPULAS or word == "been" else lemma(word) or word
            return verb, word, "past" if form == "present" and is_past(word) else form, tokens[1:]
        form, tokens = later, tokens[1:]
    return None


def _is_adverb(token: Token, rest: Tokens) -> bool:
    """As in "we both love" and "have happily moved"."""
    manner = token.word.endswith("ly") or token.word in ("both", "all", "first")
    if not manner or token.named or not rest:
        return False
    return (
        rest[0].word in lexicon.VERBS
        or rest[0].word in lexicon.AUXILIARIES
        or _is_participle(rest[0])
    )


def _auxiliary(word: str, rest: Tokens, form: Form) -> Form | None:
    """The form that the word gives to the verb after it, or None if it is the main verb itself."""
    if not rest or rest[0].named:
        return None
    following = rest[0].word
    if word in ("do", "does"):
        return form if lemma(following) or following not in lexicon.FUNCTION_WORDS else None
    if word in ("have", "has"):
        return "perfect" if _is_participle(rest[0]) else None
    if word not in lexicon.COPULAS and word not in ("been", "got"):
        return None
    if following.endswith("ing") and word != "got":
        return "perfect" if form == "perfect" else "progressive"
    is_state = following in lexicon.MARITAL or following == "retired"
    if is_state or not _is_participle(rest[0]):
        return None
    if word in ("was", "were", "been", "got") and not rest[1:]:
        return "undergone"
    return "passive" if rest[1:] else None
