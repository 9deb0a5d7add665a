"""Text to remarks."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from slm_core.language.claims import lexicon, phrases
from slm_core.language.claims.assertions import assertions, happened_by
from slm_core.language.claims.claim import OLD_NEWS
from slm_core.language.claims.clauses import Tokens
from slm_core.language.claims.grammar import SOMEONE, Statement
from slm_core.language.remarks import scales
from slm_core.language.remarks.events import event, is_event
from slm_core.language.remarks.opposites import PERSONAL, TOOLS
from slm_core.language.remarks.remark import CHALLENGING, Effect, Predicate, Remark, Trait
from slm_core.language.remarks.states import state
from slm_core.language.remarks.stems import runs, stem, stems, telling
from slm_core.language.terms import bare, words
from slm_core.records import ASSISTANT, Span, to_micros

_ADDING = frozenset({"also", "too", "other", "extra", "additional", "still"})
_PLAIN = {"all", "each", "every", "everything", "me", "us", "one", "way", "any", "another"}
_POINTING = lexicon.VAGUE - _PLAIN | {"your", "their", "its"}
_CUT_SHORT = (lexicon.PREPOSITIONS | lexicon.ARTICLES) - lexicon.PARTICLES
_CURRENCIES = frozenset({"dollar", "euro", "buck", "quid"})
_WITH_UNIT = re.compile(r"[\d.,]+([cmk]m|mcg|[km]?g|ml|iu|lbs|[kmgt]b|%)")
_ANNOUNCING = re.compile(
    r"(?i)\b(?:(?:update|correction|news)[:,!]|change of plans?|scratch that|(?:has|have) changed)"
)
_LEAD = 40
_MOST_WORDS = 8
_LONGEST_SUBJECT = 3


def remarks(text: str, *, speaker: str | None, at: datetime) -> Iterator[tuple[Span, Remark]]:
    """Those that may overturn another or be overturned, each with its place in the text."""
    for s in assertions(text, speaker):
        is_announced = _ANNOUNCING.search(text, max(s.span[0] - _LEAD, 0), s.span[1])
        if not (remark := _remark(replace(s, change=True) if is_announced else s)):
            continue
        dated = None if remark.has(Trait.STANDING) else happened_by(text, s, at)
        adds = not _ADDING.isdisjoint(token.word for token in s.clause)
        if speaker == ASSISTANT or adds or (dated and to_micros(at) - to_micros(dated) > OLD_NEWS):
            remark = remark._replace(traits=remark.traits & ~CHALLENGING.value)
        if remark.has(Trait.STANDING | Trait.NEWS):
            yield s.span, remark


def _remark(s: Statement) -> Remark | None:
    """None unless it is short, and can be understood without the words around it."""
    subject = _subject(s)
    is_known = 0 < len(subject) <= _LONGEST_SUBJECT or s.subject.entity in ("I", SOMEONE.owner)
    if not is_known or s.form == "command" or _points_elsewhere(s.rest):
        return None
    if len(subject) + len(stems(s.rest)) > _MOST_WORDS:
        return None
    predicate = event(s, subject) if is_event(s) else state(s, subject)
    if not predicate:
        return None
    remark = _assembled(s, subject, predicate)
    return None if _is_idle(remark) else remark


def _subject(s: Statement) -> list[str]:
    named = [bare(word[0]) for word in words(f"{s.subject.alias} {s.subject.entity}")]
    is_clause = lexicon.PRONOUNS.intersection(named[1:]) - {"i"}
    # In "my morning dose" the time tells which one is meant.
    which = [word if word in lexicon.TIMES else telling(word) for word in named[:-1]]
    found = [] if is_clause else [*filter(None, [*which, *map(telling, named[-1:])])]
    # News of my sister's husband is none of my sister.
    is_relation = s.subject.is_person and s.subject.noun and s.subject.owner not in ("", "I")
    return [" ".join(found)] if is_relation and found else found


def _points_elsewhere(rest: Tokens) -> bool:
    if not rest:
        return False
    return rest[-1].word in _CUT_SHORT or not _POINTING.isdisjoint((rest[0].word, rest[-1].word))


def _is_idle(remark: Remark) -> bool:
    """As "the view is lovely" and "I made a cake" are."""
    if remark.values or remark.theme:
        return False
    if remark.has(Trait.STANDING):
        return remark.has(Trait.OPINION) and not (remark.verb or remark.has(Trait.DENIED))
    return not remark.names and remark.effect != Effect.BEGINS


def _assembled(s: Statement, subject: list[str], predicate: Predicate) -> Remark:
    traits, verb, rest, told, effect, theme = predicate
    if subject and s.subject.is_person and not s.subject.entity.isupper():
        traits |= Trait.PERSONAL
    if theme and not s.caseless and set(theme).isdisjoint(stems([t for t in s.clause if t.named])):
        traits |= Trait.COMMON
    values = scales.measures([token.word for token in told])
    units = _units(told) if values else []
    names = _names(told, is_venue=s.verb in ("meet", "hold", "keep", "store"))
    valued = list(units)
    for phrase, scale, place in scales.opposites([verb, *(token.word for token in rest)]):
        if stem(phrase[0]) not in units and _is_value(phrase[0], scale, predicate):
            values.setdefault(scale, []).append((place, place))
            valued += filter(None, map(telling, phrase))
            if s.verb in ("be", "prefer") or scale in PERSONAL:
                traits |= Trait.DECIDING
    return Remark(
        traits=traits.value,
        subject=subject,
        verb=telling(verb) if Trait.STANDING in traits else "",
        phrases=runs(rest),
        places=_places(rest),
        values=values,
        names=names,
        units=units,
        valued=valued,
        effect=effect.value,
        theme=theme,
    )


def _is_value(word: str, scale: str, predicate: Predicate) -> bool:
    """Not in "closed the shop early", nor in "upgraded Postgres to 16"."""
    if scale in TOOLS:
        return any(token.word == word for token in predicate.told)
    return scale != "doors" or predicate.effect is not Effect.QUITS


def _names(told: Tokens, *, is_venue: bool) -> list[str]:
    """Or else, for where something takes place, the "library" of "at the library"."""
    names = stems([token for token in told if token.named or _is_code(token.word)])
    is_place = is_venue and [token.word for token in told[:2]] in (["at", "the"], ["in", "the"])
    return names or (stems(phrases.noun_phrase(told[1:])) if is_place else [])


def _is_code(word: str) -> bool:
    return word[0].isalpha() and any(char.isdigit() or char == "@" for char in word)


def _places(rest: Tokens) -> list[str]:
    starts = (
        i + 1
        for i, token in enumerate(rest)
        if token.word in ("at", "in", "on") or (not i and token.word in ("to", "with"))
    )
    return [word for start in starts for word in stems(phrases.noun_phrase(rest[start:]))]


def _units(tokens: Tokens) -> list[str]:
    """The word after each number, as in "3 hens", or else the one before, as in "bay 14"."""
    padded = ["", *(token.word for token in tokens), ""]
    found = []
    for i, token in enumerate(tokens, 1):
        if joined := _WITH_UNIT.fullmatch(token.word):
            found.append(stem(joined[1].replace("%", "percent")))
        elif token.word == "one" or phrases.is_measured([token]):
            following = padded[i + 1]
            is_unit = following and following not in lexicon.FUNCTION_WORDS
            found.append(stem(following) if is_unit else telling(padded[i - 1]))
    return [unit for unit in found if unit and unit not in _CURRENCIES]
