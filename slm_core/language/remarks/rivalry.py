"""Whether a later remark gives the same thing another value."""

from slm_core.language.claims import lexicon
from slm_core.language.claims.values import are_comparable, overlap
from slm_core.language.remarks.endings import MOST_UNMET
from slm_core.language.remarks.opposites import MUTUAL, PERSONAL, TOOLS
from slm_core.language.remarks.remark import Effect, Remark, Trait
from slm_core.language.remarks.scales import MEASURES
from slm_core.language.remarks.stems import ASPECTS, stem_set

_KINDS_OF_TOOL = stem_set(" ".join(TOOLS) + " ci laptop computer os")
_USING = stem_set("run host write store deploy build manage base like") | {""}
_PRODUCTS = stem_set(" ".join(lexicon.PRODUCTS))
_SWITCHES = (Effect.QUITS, Effect.SHIFTS)


def rival_scales(later: Remark, state: Remark) -> set[str]:
    if later.has(Trait.DENIED) or state.has(Trait.DENIED):
        return set()
    scales = later.values.keys() & state.values.keys()
    return {scale for scale in scales if not overlap(later.values[scale], state.values[scale])}


def contradicts(later: Remark, state: Remark) -> bool:
    """As "the repository is public" does "the repository is private". It needs no cue."""
    rivals = rival_scales(later, state)
    if later.subject != state.subject and set(later.subject).isdisjoint(state.subject):
        return bool(rivals & MUTUAL and later.words & state.words)
    if rivals & PERSONAL:
        return True
    same_words = later.words - set(later.valued) == state.words - set(state.valued)
    same_scales = later.values.keys() == state.values.keys()
    is_sole = len(rivals) == 1 and not rivals & MEASURES
    return is_sole and same_words and same_scales and later.has(Trait.DECIDING)


def revalues(news: Remark, state: Remark) -> bool:
    """As "we pushed standup to 10" does the time in "standup is at 9"."""
    rivals, values = rival_scales(news, state) - PERSONAL, {*news.valued, *state.valued}
    if "amount" in rivals and _count_other_things(news, state):
        return False
    if state.has(Trait.OPINION):
        rivals -= MEASURES
    if "doors" in rivals and rivals & MEASURES:
        return False  # closed on Sundays, and open on Mondays
    if rivals & TOOLS:
        return _switches(news, state) and _same_frame(news, state, values)
    if not _shared(news, state):
        return False
    if rivals:
        return _same_frame(news, state, values)
    return _renames(news, state) and _same_frame(news, state, {*values, *news.names, *state.names})


def _count_other_things(news: Remark, state: Remark) -> bool:
    """As a dose and its price do, or the morning's dose and the evening's."""
    if not are_comparable(news.values["amount"], state.values["amount"]):
        return True
    if state.has(Trait.LIMITED) and not state.nouns <= news.words | set(state.valued):
        return True
    occasions = {"hour", "season"} & {*news.values, *state.values}
    if any(news.values.get(scale) != state.values.get(scale) for scale in occasions):
        return True
    unit_is_named = not {*news.units, *news.words}.isdisjoint(state.units)
    return "weekday" in rival_scales(news, state) or bool(news.units + state.units) != unit_is_named


def _switches(news: Remark, state: Remark) -> bool:
    """Not "I bought a Mac", nor "I'm learning Vue now", which leave room for the other."""
    is_switch = news.has(Trait.STANDING) or news.effect in _SWITCHES
    # That "we" switched says nothing of what "the mobile app" uses.
    is_ours = not state.subject or state.subject[-1] in _KINDS_OF_TOOL | news.words
    is_linked = not news.subject or bool(_shared(news, state))
    return is_switch and is_ours and is_linked and {news.verb, state.verb} <= _USING


def _renames(news: Remark, state: Remark) -> bool:
    """As "the club meets at the library now" does the place in "the club meets at Irene's"."""
    differ = set(news.names) - state.words and set(state.names) - news.words
    if not differ or state.has(Trait.OPINION) or news.has(Trait.DENIED):
        return False
    # A program has a host, a language and more, so any of its names may be the one that stays.
    is_program = not _PRODUCTS.isdisjoint((*news.names, *state.names))
    if is_program or set(state.names).isdisjoint(state.places):
        return False
    if news.has(Trait.STANDING):
        is_placed = news.subject and not set(news.names).isdisjoint(news.places)
        # Where a person "is" says little about where they work or live.
        is_lasting = news.verb or not state.has(Trait.PERSONAL)
        return bool(is_placed and is_lasting) and news.verb == state.verb
    return news.effect == Effect.SHIFTS and not (
        state.verb or state.has(Trait.PERSONAL | Trait.HABIT)
    )


def _shared(news: Remark, state: Remark) -> set[str]:
    """Between things a unit does not count, for all that is paid for has "euros" in common."""
    units = set(state.units) - set(news.subject) if news.subject or state.subject else set()
    return news.words & state.words - units


def _same_frame(news: Remark, state: Remark, values: set[str]) -> bool:
    """Whether, apart from these values, the two say nearly the same."""
    shared = _shared(news, state)
    doer = set(news.subject) if shared.isdisjoint(news.subject) else set()
    fresh = news.words - shared - values - ASPECTS - doer
    # News of the very thing may use another verb. A person has many things to tell of.
    if not shared.isdisjoint(state.subject) and not state.has(Trait.PERSONAL):
        fresh.discard(news.verb)
    return not fresh and len(state.words - shared - values) <= MOST_UNMET
