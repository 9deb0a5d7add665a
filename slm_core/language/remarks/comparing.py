"""Whether a later remark leaves no room for what stood before it."""

from slm_core.language.claims.values import overlap
from slm_core.language.remarks.endings import MOST_UNMET, NEED_OBJECT, ends
from slm_core.language.remarks.opposites import MUTUAL, PERSONAL, TOOLS
from slm_core.language.remarks.remark import Effect, Remark, Trait
from slm_core.language.remarks.scales import MEASURES
from slm_core.language.remarks.stems import ASPECTS, stem_set

_KINDS = stem_set(" ".join(TOOLS) + " ci laptop computer os")
_USING = stem_set("run host write store deploy build manage base like") | {""}


def anchors(remark: Remark) -> set[str]:
    """Remarks are compared only if they share one of these."""
    scales = (PERSONAL | TOOLS).intersection(remark.values)
    return remark.words.union(remark.theme, (f"/{scale}" for scale in scales))


def overturns(later: Remark, state: Remark) -> bool:
    if not _same_subject(later, state) or _of_another(later, state):
        return False
    if not later.has(Trait.NEWS):
        return _contradicts(later, state)
    if state.has(Trait.DENIED):
        return _affirms(later, state)
    if later.has(Trait.PART):
        return _recounts(later, state)
    return ends(later, state) or _contradicts(later, state) or _revalues(later, state)


def _same_subject(news: Remark, state: Remark) -> bool:
    if state.has(Trait.PERSONAL) and news.nouns.isdisjoint(state.subject):
        return False
    if news.subject and state.words.isdisjoint(news.subject):
        # The landlord can raise my rent. What my sister raises is hers.
        return not news.has(Trait.PERSONAL | Trait.STANDING)
    return True


def _of_another(news: Remark, state: Remark) -> bool:
    """As "the design review" and "the budget review" are."""
    only_new, only_old = news.words - state.words - ASPECTS, state.words - news.words
    if news.subject[-1:] == state.subject[-1:] and not only_new.isdisjoint(news.subject):
        return True
    # News of the database is none of "the database backups", nor of their limit.
    if (
        state.subject[-1:]
        and state.subject[-1] in only_old
        and not only_old.issuperset(state.subject)
    ):
        is_aspect = state.subject[-1] in ASPECTS and (news.words - state.words).isdisjoint(ASPECTS)
        if not (is_aspect or state.has(Trait.PERSONAL)):
            return True
    if _rival_scales(news, state) - MEASURES:
        only_new -= set(news.valued)
    return any(
        mine[-1] == theirs[-1] and only_new.intersection(mine) and only_old.intersection(theirs)
        for mine in filter(None, (news.subject, *news.phrases))
        for theirs in filter(None, (state.subject, *state.phrases))
    )


def _affirms(news: Remark, state: Remark) -> bool:
    """ "I can't swim", and then "I learned to swim"."""
    begun = news.effect in (Effect.GAINS, Effect.BEGINS) or news.has(Trait.STANDING)
    denied = state.words - set(state.subject)
    alike = news.subject == state.subject and news.words == state.words
    # Whoever does not drink coffee may still buy some.
    alike &= news.effect != Effect.GAINS or not state.verb
    return begun and alike and not (news.has(Trait.DENIED) or denied <= NEED_OBJECT)


def _recounts(news: Remark, state: Remark) -> bool:
    """ "I have two cats", and then "we adopted another cat"."""
    counted = not state.verb and not set(news.theme).isdisjoint(state.units)
    return counted and news.subject == state.subject


def _contradicts(later: Remark, state: Remark) -> bool:
    """ "The repository is private", and then "the repository is public". It needs no cue."""
    rivals = _rival_scales(later, state)
    is_same = later.subject == state.subject or not set(later.subject).isdisjoint(state.subject)
    if not is_same:
        return bool(rivals & MUTUAL and later.words & state.words)
    if rivals & PERSONAL:
        return True
    same_words = later.words - set(later.valued) == state.words - set(state.valued)
    same_scales = later.values.keys() == state.values.keys()
    return (
        len(rivals) == 1
        and not rivals & MEASURES
        and same_words
        and same_scales
        and later.has(Trait.DECIDING)
    )


def _revalues(news: Remark, state: Remark) -> bool:
    """ "Standup is at 9", and then "we pushed standup to 10"."""
    rivals = _rival_scales(news, state) - PERSONAL
    is_share = "percent" in news.units + state.units
    both_named = (news.units and state.units) or state.has(Trait.PERSONAL) or is_share
    if both_named and (news.units or state.units) and set(news.units).isdisjoint(state.units):
        rivals.discard("amount")
    if rivals & {"weekday", "time"} and "doors" in rivals:
        return False  # closed on Sundays, and open on Mondays
    if state.has(Trait.OPINION):
        rivals -= MEASURES
    if rivals & TOOLS and not _switches(news, state):
        return False
    if rivals:
        return _same_frame(news, state, {*news.valued, *state.valued}, bare=bool(rivals & TOOLS))
    values = {*news.valued, *state.valued, *news.names, *state.names}
    return _renames(news, state) and _same_frame(news, state, values)


def _switches(news: Remark, state: Remark) -> bool:
    """Not "I bought a Mac", nor "I'm learning Vue now", which leave room for the other."""
    is_switch = news.has(Trait.STANDING) or news.effect <= Effect.SHIFTS
    # That "we" switched says nothing of what "the mobile app" uses.
    is_ours = not state.subject or state.subject[-1] in _KINDS | news.words
    return is_switch and is_ours and {news.verb, state.verb} <= _USING


def _rival_scales(later: Remark, state: Remark) -> set[str]:
    if later.has(Trait.DENIED) or state.has(Trait.DENIED):
        return set()
    scales = later.values.keys() & state.values.keys()
    return {scale for scale in scales if not overlap(later.values[scale], state.values[scale])}


def _renames(news: Remark, state: Remark) -> bool:
    """ "The club meets at Irene's", and then "the club meets at the library now"."""
    differ = set(news.names) - state.words and set(state.names) - news.words
    if not differ or state.has(Trait.OPINION) or news.has(Trait.DENIED):
        return False
    if news.has(Trait.STANDING):
        placed = news.subject and not set(news.names).isdisjoint(news.places)
        # Where a person "is" says little about where they work or live.
        is_lasting = news.verb or not state.has(Trait.PERSONAL)
        return bool(placed and is_lasting) and news.verb == state.verb
    return news.effect in (Effect.REPLACES, Effect.SHIFTS) and not state.has(Trait.PERSONAL)


def _same_frame(news: Remark, state: Remark, values: set[str], *, bare: bool = False) -> bool:
    """Whether, apart from these values, the two say nearly the same. `bare` news needs no more."""
    shared = news.words & state.words
    if news.subject or state.subject:  # all that is paid for has "euros" in common
        shared -= set(state.units) - set(news.subject)
    doer = set(news.subject) if shared.isdisjoint(news.subject) else set()
    fresh = news.words - shared - values - ASPECTS - doer
    unmet = state.words - shared - values
    # News of the very thing may use another verb. A person has many things to tell of.
    if not shared.isdisjoint(state.subject) and not state.has(Trait.PERSONAL):
        fresh.discard(news.verb)
    return (bool(shared) or (bare and not news.subject)) and not fresh and len(unmet) <= MOST_UNMET
