"""What someone or something is: "I'm a nurse", "my rent is $900", "Tom is my manager"."""

from collections.abc import Iterator
from dataclasses import replace

from slm_core.language.claims import frames, lexicon, phrases
from slm_core.language.claims.claim import AGE, HOME, OCCUPATION, Claim
from slm_core.language.claims.clauses import Token, Tokens
from slm_core.language.claims.frames import claim
from slm_core.language.claims.grammar import SOMEONE, Statement, Thing, thing
from slm_core.language.claims.values import read_value


def qualities(s: Statement) -> Iterator[Claim]:
    """Of a person, or of anything with a name."""
    phrase, word = phrases.noun_phrase(s.rest), phrases.first_word(s.rest)
    beyond, noun = s.rest[len(phrase) :], phrases.head(phrase).lower()
    is_speaker = s.subject.entity == "I"
    if phrases.is_age(s.rest):
        yield claim(s, AGE, s.rest[:1])
    elif word in lexicon.MARITAL and len(phrase) == 1:
        yield claim(s, "marital status", phrase)
        if phrases.first_word(beyond) == "to":
            yield from frames.placement(replace(s, said=word, rest=beyond))
    elif noun in lexicon.DIETS:
        yield claim(s, "diet", noun)
    elif word in ("unemployed", "retired") and s.positive:
        yield from frames.out_of_work(s, word)
    elif word in ("a", "an") and noun in lexicon.JOBS:
        yield claim(s, OCCUPATION, phrase, exclusive=False, span=(s.span[0], phrase[-1].end))
        if beyond:
            yield from frames.employer(s, beyond, span=(beyond[0].start, s.span[1]))
    elif noun in ("citizen", "resident") and phrases.first_word(beyond) == "of":
        place = phrases.noun_phrase(beyond[1:])
        yield claim(s, HOME if noun == "resident" else "citizenship", place)
    elif word in ("the", *lexicon.MY) and not is_speaker and not s.subject.noun:
        yield from role(s)
    elif phrases.is_measured(s.rest):
        if word in ("in", "on", "at") or not is_speaker:
            yield claim(s, "is", s.rest)
    elif word == "on" and len(s.rest) == 4 and phrases.is_qualified(s.rest[1:]):
        yield from frames.choice(s, s.rest)
    elif s.subject.noun and not beyond and phrases.is_name(phrase):
        yield from identities(s, s.subject, s.rest)
    elif phrase and s.form == "present" and not phrases.is_description(s.rest):
        yield from frames.one_of_many(s, "is", s.rest)


def role(s: Statement) -> Iterator[Claim]:
    """ "Tom is my manager" says that my manager is Tom."""
    held, name = thing(s.rest), s.subject.noun or s.subject.owner
    is_new = phrases.first_word(s.rest[1:]) == "new"
    if held and s.subject != SOMEONE and (is_new or not phrases.is_description(s.rest[1:])):
        value = [Token(name.lower(), name, *s.span, named=not s.subject.noun)]
        yield from identities(replace(s, change=s.change or is_new), held, value)


def identities(s: Statement, subject: Thing, rest: Tokens) -> Iterator[Claim]:
    """Of a thing. It has one value if that is a measure or a name and the thing is well defined."""
    words = subject.noun.lower().split()
    rest = rest[1:] if phrases.first_word(rest) == "due" else rest
    phrase, word = phrases.noun_phrase(rest), phrases.first_word(rest)
    if not rest or not words or subject.head in lexicon.ONE_OF_SEVERAL:
        return
    # "The price is $20" may be the price of anything.
    defined = bool(subject.owner) or len(words) > 1
    noun, value = subject.noun, phrase
    if word not in ("for", "to", "like") and phrases.starts_with_measure(rest):
        timed = read_value(phrases.text_of(rest)).measures.keys() & {"time", "date", "weekday"}
        value, single = rest, defined or bool(timed)
        yield from _by_last_word(s, subject, rest)
    elif subject.head in lexicon.DISCOURSE and not phrases.is_identifier(phrase):
        return
    elif word == "in" and subject.head == "home":
        yield from frames.home(replace(s, subject=Thing(subject.owner or "I")), rest[1:])
        return
    elif word in ("in", "at"):
        subject, noun, value = Thing(subject.entity), "location", phrases.noun_phrase(rest[1:])
        single = defined and phrases.is_name(value)
    elif word in lexicon.COLOURS and len(phrase) == 1:
        noun, single = noun if words[-1].startswith("colo") else f"{noun} colour", defined
    elif phrases.is_description(phrases.bare(phrase)):
        return
    elif lexicon.FUNCTIONAL.intersection((words[0], words[-1])):
        single = not phrases.is_plural(subject.head)
    elif word in lexicon.NATIONALITIES and len(phrase) == 1 and subject.head != "language":
        noun, single = f"{noun} origin", False
    elif phrases.is_name(phrase, s.caseless and bool(subject.owner)):
        several = phrases.is_plural(subject.head) or subject.head in lexicon.KIN_OF_SEVERAL
        single = defined and not several
    elif len(rest) > 3 or not defined:
        return
    elif subject.owner not in ("", "I") and not subject.owner.islower():
        single = word not in lexicon.ARTICLES and not phrases.is_plural(subject.head)
    else:
        noun, single = f"{noun} kind" if word in lexicon.ARTICLES else noun, False
    if words[-1] in lexicon.LABELS and lexicon.TRANSACTIONS.intersection(words):
        single = False
    if value:
        entity, attribute = (subject.owner, noun) if subject.owner else (f"the {noun}", "is")
        yield claim(s, attribute, value, entity=entity, exclusive=single)


def _by_last_word(s: Statement, subject: Thing, measure: Tokens) -> Iterator[Claim]:
    """News of "the deadline" is about "the project deadline", if there is no other."""
    compound = " " in subject.noun
    if (compound or s.change) and subject.head not in lexicon.DISCOURSE:
        entity, news = Thing(subject.owner, subject.head).entity, s.change and not compound
        yield claim(s, "", measure, entity=entity, topic="any", exclusive=False, change=news)
