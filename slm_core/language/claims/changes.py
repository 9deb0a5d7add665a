"""Events that leave a lasting state behind: something ends, is altered or begins."""

from collections.abc import Iterator
from dataclasses import replace

from slm_core.language.claims import frames, lexicon, phrases
from slm_core.language.claims.claim import EMPLOYER, Claim
from slm_core.language.claims.clauses import lemma
from slm_core.language.claims.frames import claim
from slm_core.language.claims.grammar import Statement, Thing, thing
from slm_core.language.claims.habits import habits
from slm_core.language.claims.states import identities, qualities

_POSTS = frozenset({"job", "role", "position"})
_SECOND = frozenset({"second", "side", "extra", "weekend", "evening"})
_SWITCHING = frozenset({"switch", "upgrade", "downgrade"})
_BECOMING = frozenset({"turn", "become"})
_BEGINNING = frozenset({"start", "join", "buy", "adopt", "get"})


def is_change(s: Statement) -> bool:
    if s.form in ("present", "progressive") or s.said.endswith("ing"):
        return False
    if s.form == "passive":
        return s.verb in lexicon.ALTERING and s.verb != "set"
    return s.form == "past" or s.verb in lexicon.ALTERING | lexicon.ENDING | _BECOMING | _BEGINNING


def changes(s: Statement) -> Iterator[Claim]:
    if not s.positive:
        return iter(())
    s = replace(s, change=True)
    if (s.verb, phrases.first_word(s.rest)) == ("end", "up") and s.rest[2:]:
        s = replace(s, verb=lemma(s.rest[1].word) or "", rest=s.rest[2:])
    if s.verb in lexicon.ENDING:
        return _endings(s)
    return _alterations(s) if s.verb in lexicon.ALTERING else _beginnings(s)


def _endings(s: Statement) -> Iterator[Claim]:
    """ "I quit smoking", "I left Acme". Remarks follow the ending of anything else."""
    ended = phrases.noun_phrase(s.rest)
    if phrases.is_partial(s.rest):
        return
    if s.verb in ("quit", "stop") and (activity := _activity(s)):
        yield from habits(replace(activity, positive=False))
    elif phrases.head(ended) in _POSTS:
        yield claim(s, EMPLOYER, "", positive=False)
    elif s.verb in ("leave", "quit", "resign"):
        firm = phrases.noun_phrase(phrases.without_preposition(s.rest))
        if phrases.is_name(firm, s.caseless) and not phrases.after(s.rest, "at"):  # "at six"
            yield claim(s, EMPLOYER, firm, positive=False)


def _activity(s: Statement) -> Statement | None:
    """What was started or stopped, as a habit: "working at Acme" in "I started working at Acme"."""
    word = phrases.first_word(s.rest)
    if not word.endswith("ing") or s.rest[0].named:
        return None
    rest = phrases.undated(s.rest[1:])
    return replace(s, verb=lemma(word) or word, said=word, form="present", rest=rest)


def _alterations(s: Statement) -> Iterator[Claim]:
    """ "We moved to Porto", "I raised the budget to $900", "I upgraded to the pro plan"."""
    altered = s.rest[: phrases.position(s.rest, ("from", "to", "until", "up", "down", "forward"))]
    new = phrases.after(s.rest, "to", "until")
    target = s.subject
    if phrases.first_word(altered) in lexicon.DETERMINERS:
        if not (named := thing(altered)):
            return
        target = named
    elif phrases.noun_phrase(altered) and altered[0].word not in ("out", "here"):
        return
    moved = s.verb in ("move", "relocate") and target is s.subject
    moved &= phrases.head(phrases.after(new, "for")).lower() not in lexicon.SERVICES
    if moved and not phrases.starts_with_measure(new) and (homes := list(frames.home(s, new))):
        yield from homes
        return
    if s.verb == "rename":
        yield claim(s, "name", phrases.noun_phrase(new), entity=target.entity)
    elif phrases.starts_with_measure(new):
        yield from identities(s, target, phrases.undated(new, keep_first=True))
    elif s.verb not in lexicon.SHIFTING:
        yield from identities(s, target, phrases.noun_phrase(new))
        if s.verb in _SWITCHING:
            yield from frames.choice(s, new, entity=target.entity)


def _beginnings(s: Statement) -> Iterator[Claim]:
    gained = phrases.noun_phrase(s.rest)
    word, beyond = phrases.first_word(gained), s.rest[len(gained) :]
    if s.verb in _BECOMING or (s.verb in ("get", "go") and word in lexicon.MARITAL | lexicon.DIETS):
        yield from qualities(replace(s, rest=s.rest if word in ("a", "an") else gained))
    elif s.verb == "start" and (activity := _activity(s)):
        yield from habits(replace(activity, change=False))
    elif phrases.head(gained) in _POSTS and s.verb in ("start", "get", "take", "land", "accept"):
        s = replace(s, additive=s.additive or phrases.position(gained, _SECOND) is not None)
        yield from frames.employer(s, beyond[phrases.position(beyond, ("at",)) or 0 :])
    elif s.verb == "start" and phrases.first_word(s.rest) == "at":
        yield from frames.employer(s, s.rest)
    elif s.verb == "join" and (phrases.first_word(beyond) == "as" or s.subject != Thing("I")):
        if phrases.is_name(gained):
            yield claim(s, EMPLOYER, gained)
    elif s.verb in ("buy", "adopt") and word in ("a", "an"):
        yield from frames.one_of_many(s, "have", gained)
    elif s.verb == "settle":
        yield from frames.home(s, phrases.after(s.rest, "in"))
    elif s.verb == "retire" and not gained and phrases.first_word(s.rest) != "to":
        yield from frames.out_of_work(s, "retired")
    elif s.verb == "die":
        yield from frames.placement(s)
