"""What someone does, likes, has or has done so far."""

from collections.abc import Iterator

from slm_core.language.claims import frames, lexicon, phrases
from slm_core.language.claims.claim import OCCUPATION, Claim
from slm_core.language.claims.frames import claim
from slm_core.language.claims.grammar import Statement, Thing
from slm_core.language.claims.states import identities
from slm_core.language.claims.values import read_value

_MEASURING = {"weigh": "weight", "earn": "salary", "cost": ""}
_CURRENCIES = tuple("$€£¥")


def habits(s: Statement) -> Iterator[Claim]:
    return iter(list(_known_frames(s)) or _any_verb(s))


def _known_frames(s: Statement) -> Iterator[Claim]:
    verb, rest = s.verb, s.rest
    if verb == "make" and phrases.first_word(rest).startswith(_CURRENCIES):
        verb = "earn"
    if verb in ("call", "name") and s.form in ("passive", "command"):
        name = phrases.noun_phrase(rest[1:] if s.form == "command" else rest)
        if phrases.is_name(name, s.caseless):
            yield claim(s, "name", name)
    elif verb in lexicon.REPLYING and s.form == "command":
        yield claim(s, "replies in", phrases.noun_phrase(rest[1:]), exclusive=False)
    elif (verb, phrases.first_word(rest)) == ("report", "to") and phrases.is_name(rest[1:]):
        yield claim(s, "manager", phrases.noun_phrase(rest[1:]))
    elif verb == "prefer" and s.positive:
        yield from _preferences(s)
    elif verb in ("live", "reside", "base"):
        yield from frames.home(s, phrases.after(rest, "in", "at"))
    elif verb in ("work", "employ"):
        if [token.word for token in rest[:2]] in (["as", "a"], ["as", "an"]):
            yield claim(s, OCCUPATION, phrases.noun_phrase(rest[1:]))
        # "I'm working on a gift for Sarah" names no employer.
        links = ("at",) if phrases.first_word(rest) == "on" else ("at", "for", "by")
        yield from frames.employer(s, rest[phrases.position(rest, links) or 0 :])
    elif verb in lexicon.LIKING or (verb in lexicon.DISLIKING and s.positive):
        likes = s.positive and verb in lexicon.LIKING
        yield from frames.one_of_many(s, "like", rest, positive=likes)
    elif verb in _MEASURING and phrases.starts_with_measure(rest) and s.form == "present":
        noun = _MEASURING[verb]
        yield from identities(s, Thing(s.subject.entity, noun) if noun else s.subject, rest)
    elif verb in ("schedule", "set") and s.form == "passive":
        yield from identities(s, s.subject, rest[1:])


def _preferences(s: Statement) -> Iterator[Claim]:
    """One choice stands for each question: "tea over coffee", or news of "dark mode"."""
    chosen = phrases.noun_phrase(s.rest)
    beyond = s.rest[len(chosen) :]
    if chosen and phrases.first_word(beyond) in ("over", "to") and beyond[1:]:
        options = sorted(phrases.text_of(phrases.noun_phrase(one)) for one in (chosen, beyond[1:]))
        yield claim(s, "prefer", chosen, topic=" or ".join(options))
    elif phrases.is_qualified(chosen) and not beyond:
        yield claim(s, "prefer", chosen, topic=phrases.head(chosen), exclusive=False)


def _any_verb(s: Statement) -> Iterator[Claim]:
    word = phrases.first_word(s.rest)
    idle = s.verb in lexicon.MUSING | lexicon.LIKING | lexicon.DISLIKING
    if idle or word in lexicon.VAGUE - {"one"} or (s.verb, word) == ("have", "to"):
        return
    if phrases.definite_value(s.rest) and s.subject.owner != "I":
        yield from frames.placement(s)
    elif s.form == "passive":
        if s.verb in lexicon.ORIGINATING or s.verb in lexicon.PLACING:
            yield from frames.placement(s)
    elif s.form == "progressive" and s.verb not in lexicon.HOLDING:
        return
    elif phrases.is_measured(s.rest):
        yield from _measurements(s)
    elif s.form != "perfect" or (s.said.endswith("ing") and s.verb in lexicon.HOLDING):
        yield from _doings(s)


def _measurements(s: Statement) -> Iterator[Claim]:
    """ "I have two cats", "I swim twice a week", "I have read 12 books"."""
    value = read_value(phrases.text_of(s.rest))
    counted = bool({"amount", "duration"} & value.measures.keys())
    if (s.form == "perfect" and not counted) or (s.verb == "have" and not value.terms):
        return
    # "I have a meeting at 2" is one of many, and "I run on Mondays" leaves other days open.
    occasion = s.verb == "have" or phrases.first_word(s.rest) in ("a", "an")
    single = counted or not (occasion or (s.subject.is_person and "time" not in value.measures))
    topic = phrases.head(s.rest) if s.verb in lexicon.ACCUMULATING and value.terms else ""
    if topic.removesuffix("s") in lexicon.DISCOURSE:
        return
    measure = s.rest[: phrases.position(s.rest, ("after",)) or None] if counted else s.rest
    yield claim(s, s.verb, measure, topic=topic, exclusive=single)


def _doings(s: Statement) -> Iterator[Claim]:
    """Any other verb has several values, unless news of a change replaces the only one."""
    phrase = phrases.noun_phrase(s.rest)
    beyond = s.rest[len(phrase) :]
    if not s.subject.owner and s.verb not in lexicon.HOLDING:
        return
    if (s.verb in lexicon.ACCUMULATING and phrase) or s.verb == "can":
        yield from frames.one_of_many(s, s.verb, s.rest)
    elif phrases.first_word(phrase) in lexicon.MY and beyond:
        # "I keep my passport in the safe" is about the passport.
        yield claim(s, f"{s.verb} {phrases.text_of(phrase)}", beyond, exclusive=False)
    elif s.rest or s.verb in lexicon.HOLDING - lexicon.ACCUMULATING:
        # "I use Rust for games" says nothing about work, nor "I work with Ann" about where.
        topic = phrases.head(beyond) if phrase else phrases.first_word(beyond)
        topic = topic if topic.islower() and topic != "about" else ""
        single = s.verb == "drive" and phrases.is_name(s.rest)
        # People use many things, so news of one replaces another only for the same purpose.
        change = s.change and (s.verb != "use" or bool(topic))
        # Without a topic, "I manage the team" would be filed with "my manager".
        yield claim(s, s.verb, s.rest, topic=topic or "doing", exclusive=single, change=change)
    if s.verb in ("use", "run") and s.positive:
        yield from frames.choice(s, s.rest)
