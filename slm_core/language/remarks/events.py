"""What an event did, and to what."""

from slm_core.language.claims import lexicon, phrases
from slm_core.language.claims.clauses import Tokens, is_past
from slm_core.language.claims.grammar import Statement
from slm_core.language.dates.phrases import WEEKDAYS
from slm_core.language.remarks.remark import Effect, Predicate, Trait
from slm_core.language.remarks.stems import GROUPS, TIES, definite, stem, stem_set, stems, whole
from slm_core.language.remarks.verbs import EVERYDAY, PARTIAL, effect_of

_ENDING = (Effect.QUITS, Effect.ENDS)
_ALTERING = (Effect.REPLACES, Effect.SHIFTS)
_ONE_MORE_OR_FEWER = frozenset({"another", "second", "third", "one"})
_EXCHANGING = stem_set("replace swap trade")
_SWITCHING = stem_set("switch change migrate move upgrade downgrade transfer")
_PHASES = stem_set("stop quit finish")
# These name the new value without a "to".
_REACHING = stem_set("start begin hit reach rewrite redo settle")
_LONGEST_OBJECT = 4


def is_event(s: Statement) -> bool:
    if s.form != "passive":
        lasts = s.said.endswith("ing") or s.said == "been"
        return s.form in ("past", "perfect", "undergone") and not lasts
    # "Is paid off" tells of an event, and "is closed on Sundays" does not.
    is_result = effect_of(s.said, s.rest)[0] in _ENDING and stem(s.said) not in EVERYDAY
    return is_result or any(token.word in ("was", "were", "been", "got") for token in s.clause)


def event(s: Statement, subject: list[str]) -> Predicate | None:
    verb, rest = _main_verb(s)
    back = [token for token in s.clause if token.word == "back"]  # the rest comes without it
    effect, acted_on = effect_of(verb, [*back, *rest])
    is_passive = s.form in ("passive", "undergone") and verb == s.said
    if not (s.positive and effect) or (effect in _ENDING and phrases.is_partial(rest)):
        return None
    if stem(verb) == "cancel" and phrases.is_passing(rest):
        return None
    is_plain = len(acted_on) == len(back) + len(rest) and verb == s.said
    acted_on = phrases.undated([token for token in acted_on if token not in back])
    traits = Trait.NEWS
    if is_passive or not _has_object(acted_on):
        theme = subject if _befalls_subject(s, stem(verb)) else []
        if effect is Effect.QUITS and s.subject.is_person and stem(verb) != "die":
            effect = Effect.ENDS
    elif stem(verb) in _PHASES and _is_activity(acted_on):
        traits, theme = traits | Trait.ACTIVITY, stems(acted_on)
    elif effect in (*_ENDING, Effect.GAINS) and _is_part(acted_on):
        traits, theme = traits | Trait.PART, stems(acted_on)[:2]
    elif effect is Effect.GAINS:
        theme = stems(whole(acted_on))
        if [token.word for token in acted_on[:2]] == ["a", "new"] and whole(acted_on) == acted_on:
            traits |= Trait.NEW
    elif (is_plain or stem(verb) == "split") and stem(verb) in EVERYDAY:
        theme = _tie(verb, acted_on)
    else:
        theme = definite(acted_on)
    told = _new_value(verb, effect, rest)
    if effect in _ALTERING:
        source = phrases.after(rest[: phrases.position(rest, ("to", "until"))], "from")
        rest = [token for token in rest if token not in source]  # no part of what holds now
        if given_up := _given_up(verb, acted_on, source):
            effect, theme = Effect.QUITS, given_up
    if effect is Effect.ENDS and not TIES.isdisjoint(theme[-1:]):
        effect = Effect.QUITS
    return Predicate(traits, verb, rest, told, effect, theme)


def _main_verb(s: Statement) -> tuple[str, Tokens]:
    """ "Ripped" in "had the hob ripped out"."""
    for i, token in enumerate(s.rest[: _LONGEST_OBJECT + 1] if s.verb in ("have", "get") else ()):
        if i and is_past(token.word) and not token.named:
            return token.word, [*s.rest[:i], *s.rest[i + 1 :]]
    return s.said, s.rest


def _has_object(tokens: Tokens) -> bool:
    """As "gave up on Italian" has, and "ended on Friday" has not."""
    first = phrases.first_word(tokens)
    return bool(definite(tokens)) if first == "on" else first not in ("", "to", "after", "for")


def _befalls_subject(s: Statement, verb: str) -> bool:
    """A dog that died is gone and a phone is not. With a band that split up it is the reverse."""
    if verb in ("die", "split"):
        return s.subject.is_person == (verb == "die")
    return verb not in PARTIAL


def _is_activity(tokens: Tokens) -> bool:
    first = phrases.first_word(phrases.without_preposition(tokens))
    return first.endswith("ing") and first not in lexicon.VAGUE


def _is_part(tokens: Tokens) -> bool:
    return any(token.word in _ONE_MORE_OR_FEWER for token in tokens[:2])


def _tie(verb: str, acted_on: Tokens) -> list[str]:
    """The object of an everyday verb, if it is a tie, or a tool that was dropped."""
    theme = definite(acted_on)
    is_product = phrases.first_word(acted_on) in lexicon.PRODUCTS
    is_exchange = stem(verb) == "drop" and (
        is_product or phrases.is_name(phrases.after(acted_on, "for"))
    )
    return theme if is_exchange or not (TIES | GROUPS).isdisjoint(theme[-1:]) else []


def _given_up(verb: str, acted_on: Tokens, source: Tokens) -> list[str]:
    """The X of "switched from X" and "replaced X with Y", and any purpose that limits it."""
    if stem(verb) in _EXCHANGING and (new := phrases.after(acted_on, "with", "for")):
        source = acted_on
    elif stem(verb) in _SWITCHING and source:
        new = phrases.after(acted_on, "to")
    else:
        return []
    purpose = phrases.after(new, "for", "in", "on")
    return (given_up := definite(source)) and given_up + stems(purpose)


def _new_value(verb: str, effect: Effect, rest: Tokens) -> Tokens:
    """Without the event's own date."""
    new = phrases.after(rest, "to", "until")
    if new and (effect in _ALTERING or stem(verb) == "drop"):
        return phrases.undated(new, keep_first=True)
    if stem(verb) in _REACHING:
        return [token for token in phrases.undated(rest) if token.word not in WEEKDAYS.split()]
    return []
