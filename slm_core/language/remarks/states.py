"""How a statement says that things stand, and whether it tells that as news."""

from slm_core.language.claims import lexicon, phrases
from slm_core.language.claims.clauses import Tokens
from slm_core.language.claims.grammar import SOMEONE, Statement
from slm_core.language.remarks.remark import Effect, Predicate, Trait
from slm_core.language.remarks.stems import definite, stem, stem_set, stems, telling

_CUES = lexicon.CHANGE_CUES - {"lately"} | {"again", "finally"}
_HEDGES = frozenset({"barely", "rarely", "hardly", "much", "often"})
_OVER = dict.fromkeys(("over", "off", "gone"), Effect.ENDS) | {"history": Effect.QUITS}
_OVER |= dict.fromkeys(("done", "finished"), Effect.COMPLETES)
_HAVING = stem_set(
    "am is are own use drive ride rent run owe keep belong live sleep subscribe bank"
)
_FEELINGS = lexicon.LIKING | lexicon.DISLIKING
_MUSING = stem_set(" ".join(lexicon.MUSING)) - stem_set("see give come wait expect get plan")
_SEEKING = stem_set("look search hunt shop wait save apply train study prepare revise")


def state(s: Statement, subject: list[str]) -> Predicate | None:
    first, said = phrases.first_word(s.rest), {token.word for token in s.clause}
    seeking = stem(s.said) in _SEEKING and first in ("for", "up")
    musing = stem(s.said) in _MUSING or (s.verb, first) == ("have", "to") or s.subject == SOMEONE
    passing = phrases.is_passing(s.rest) or (s.form == "progressive" and phrases.is_partial(s.rest))
    if (musing and not seeking) or passing or said & _HEDGES:
        return None
    traits = Trait.STANDING
    for trait, holds in (
        (Trait.SEEKING, seeking),
        (Trait.LIMITED, _is_limited(s.rest)),
        (Trait.HABIT, _is_habit(s)),
        (Trait.ONGOING, s.said.endswith("ing") or (s.verb, first) == ("be", "on")),
        (Trait.OPINION, s.verb in _FEELINGS or (s.verb == "be" and _is_judgement(s.rest))),
        (Trait.DENIED, s.positive == (s.verb in lexicon.DISLIKING)),
        (Trait.NEWS, _is_news(s, said)),
    ):
        if holds:
            traits |= trait
    verb = "like" if s.verb in _FEELINGS or s.verb == "prefer" else s.said
    if Trait.DENIED | Trait.NEWS in traits:
        traits |= Trait.ACTIVITY
        effect, theme = Effect.QUITS, [*filter(None, [telling(verb), *stems(s.rest)])]
    else:
        effect, theme = _ending(s, subject)
    if theme and not phrases.is_partial(s.rest):
        return Predicate(traits | Trait.NEWS, verb, s.rest, s.rest, effect, theme)
    return Predicate(traits, verb, s.rest, s.rest, Effect.NONE, [])


def _ending(s: Statement, subject: list[str]) -> tuple[Effect, list[str]]:
    """As "the trial is over", "I'm off coffee" and "I use Zed instead of Vim" tell of one."""
    if s.positive and s.verb == "be" and (effect := _OVER.get(phrases.first_word(s.rest))):
        return (Effect.QUITS, definite(s.rest[1:])) if s.rest[1:] else (effect, subject)
    displaced = phrases.after(s.clause, "instead")
    return Effect.QUITS, definite(displaced) if phrases.first_word(displaced) == "of" else []


def _is_habit(s: Statement) -> bool:
    """As "I bake cakes", "I have migraines" and "yoga is on Mondays" are, and "I own a van" not."""
    if phrases.is_recurring(s.clause):
        return True
    if s.verb == "have":
        return phrases.is_plural(phrases.head(s.rest)) and not phrases.is_measured(s.rest)
    is_doing = s.form == "present" and s.subject.is_person and stem(s.said) not in _HAVING
    return is_doing and phrases.first_word(s.rest) != "in"


def _is_limited(rest: Tokens) -> bool:
    """As by "during happy hour", "on holidays" and "for exports"."""
    link, noun = ["", "", *(token.word for token in rest)][-2:]
    is_kind = link in ("for", "on") and phrases.is_plural(noun) and bool(telling(noun))
    return is_kind or bool(phrases.after(rest, "during"))


def _is_judgement(rest: Tokens) -> bool:
    first = phrases.first_word(rest)
    if first in lexicon.PREPOSITIONS and rest[1:]:
        return first == "into"
    return phrases.is_description(phrases.bare(rest))


def _is_news(s: Statement, said: set[str]) -> bool:
    """As "is at 9 now", "is back up", "am down to 80", "the new rate is" and "have one left"."""
    start = [token.word for token in s.rest[:2]]
    moved = s.verb == "be" and ("back" in said or start in (["up", "to"], ["down", "to"]))
    is_new = any(token.word == "new" and not token.named for token in s.clause[:2])
    cued = bool(said & _CUES) or (s.change and "lately" not in said)
    return cued or moved or is_new or (s.verb == "have" and s.clause[-1].word == "left")
