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
    effect, beyond = effect_of(verb, [*back, *rest])
    is_one_off = stem(verb) == "cancel" and phrases.is_passing(rest)
    if (
        not (s.positive and effect)
        or is_one_off
        or (effect in _ENDING and phrases.is_partial(rest))
    ):
        return None
    acted_on = phrases.undated([token for token in beyond if token not in back])
    said = Predicate(Trait.NEWS, verb, rest, _new_value(verb, effect, rest), effect, [])
    if (s.form in ("passive", "undergone") and verb == s.said) or not _has_object(acted_on):
        said = _of_subject(said, s, subject)
    else:
        is_bare = verb == s.said and len(beyond) == len(back) + len(rest)
        said = _of_object(said, acted_on, is_bare=is_bare or stem(verb) == "split")
    if effect in _ALTERING:
        return _without_source(said, acted_on)
    is_tie = effect is Effect.ENDS and not TIES.isdisjoint(said.theme[-1:])
    return said._replace(effect=Effect.QUITS) if is_tie else said


def _of_subject(said: Predicate, s: Statement, subject: list[str]) -> Predicate:
    verb = stem(said.verb)
    # A dog that died is gone and a phone is not. With a band that split up it is the reverse.
    befalls = {"die": s.subject.is_person, "split": not s.subject.is_person}
    theme = subject if befalls.get(verb, verb not in PARTIAL) else []
    may_return = said.effect is Effect.QUITS and s.subject.is_person and verb != "die"
    return said._replace(effect=Effect.ENDS if may_return else said.effect, theme=theme)


def _of_object(said: Predicate, acted_on: Tokens, *, is_bare: bool) -> Predicate:
    """A verb `is_bare` if no particle or "had it" sets it apart from its everyday sense."""
    verb, traits = stem(said.verb), said.traits
    if verb in _PHASES and _is_activity(acted_on):
        return said._replace(traits=traits | Trait.ACTIVITY, theme=stems(acted_on))
    if said.effect in (*_ENDING, Effect.GAINS) and _is_part(acted_on):
        return said._replace(traits=traits | Trait.PART, theme=stems(acted_on)[:2])
    if said.effect is Effect.GAINS:
        gained = whole(acted_on)
        is_new = [token.word for token in gained[:2]] == ["a", "new"] and gained == acted_on
        return said._replace(traits=traits | Trait.NEW if is_new else traits, theme=stems(gained))
    is_everyday = is_bare and verb in EVERYDAY
    return said._replace(theme=_tie(verb, acted_on) if is_everyday else definite(acted_on))


def _without_source(said: Predicate, acted_on: Tokens) -> Predicate:
    """What a thing was changed from is no part of what holds now, and may have been given up."""
    source = phrases.after(said.rest[: phrases.position(said.rest, ("to", "until"))], "from")
    said = said._replace(rest=[token for token in said.rest if token not in source])
    given_up = _given_up(stem(said.verb), acted_on, source)
    if given_up:
        return said._replace(effect=Effect.QUITS, theme=given_up)
    # "Switched the service to OAuth" need not replace what else was said of the service.
    return said._replace(effect=Effect.SHIFTS) if said.told else said


def _main_verb(s: Statement) -> tuple[str, Tokens]:
    """It is "ripped" in "had the hob ripped out"."""
    for i, token in enumerate(s.rest[: _LONGEST_OBJECT + 1] if s.verb in ("have", "get") else ()):
        if i and is_past(token.word) and not token.named:
            return token.word, [*s.rest[:i], *s.rest[i + 1 :]]
    return s.said, s.rest


def _has_object(tokens: Tokens) -> bool:
    """As "gave up on Italian" has, and "ended on Friday" has not."""
    first = phrases.first_word(tokens)
    return bool(definite(tokens)) if first == "on" else first not in ("", "to", "after", "for")


def _is_activity(tokens: Tokens) -> bool:
    first = phrases.first_word(phrases.without_preposition(tokens))
    return first.endswith("ing") and first not in lexicon.VAGUE


def _is_part(tokens: Tokens) -> bool:
    return any(token.word in _ONE_MORE_OR_FEWER for token in tokens[:2])


def _tie(verb: str, acted_on: Tokens) -> list[str]:
    """The object of an everyday verb, if it is a tie, or a tool that was dropped."""
    theme = definite(acted_on)
    is_product = phrases.first_word(acted_on) in lexicon.PRODUCTS
    is_tool = verb == "drop" and (is_product or phrases.is_name(phrases.after(acted_on, "for")))
    return theme if is_tool or not (TIES | GROUPS).isdisjoint(theme[-1:]) else []


def _given_up(verb: str, acted_on: Tokens, source: Tokens) -> list[str]:
    """The X of "switched from X" and "replaced X with Y", behind whatever limits the change."""
    if verb in _EXCHANGING and (new := phrases.after(acted_on, "with", "for")):
        source, moved = acted_on, []
    elif verb in _SWITCHING and source:
        # Whoever "moved my IRA from Chase" may still bank there.
        moved = [] if verb == stem("change") else stems(phrases.noun_phrase(acted_on))
        new = phrases.after(acted_on, "to")
    else:
        return []
    purpose = stems(phrases.after(new, "for", "in", "on"))
    return (given_up := definite(source)) and moved + purpose + given_up


def _new_value(verb: str, effect: Effect, rest: Tokens) -> Tokens:
    """Without the event's own date."""
    new = phrases.after(rest, "to", "until")
    if new and phrases.is_measured(rest[:1]):
        return []  # "moved $500 of my savings to ..."
    if new and (effect in _ALTERING or stem(verb) == "drop"):
        return phrases.undated(new, keep_first=True)
    if stem(verb) in _REACHING:
        return [token for token in phrases.undated(rest) if token.word not in WEEKDAYS.split()]
    return []
