"""Whether a later remark leaves no room for what stood before it."""

from slm_core.language.remarks.endings import NEED_OBJECT, ends
from slm_core.language.remarks.opposites import PERSONAL, TOOLS
from slm_core.language.remarks.remark import Effect, Remark, Trait
from slm_core.language.remarks.rivalry import contradicts, revalues, rival_scales
from slm_core.language.remarks.scales import MEASURES
from slm_core.language.remarks.stems import ASPECTS


def anchors(remark: Remark) -> set[str]:
    """Remarks are compared only if they share one of these."""
    scales = (PERSONAL | TOOLS).intersection(remark.values)
    return remark.words.union(remark.theme, (f"/{scale}" for scale in scales))


def overturns(later: Remark, state: Remark) -> bool:
    if _of_someone_else(later, state) or _of_a_part(later, state) or _of_another(later, state):
        return False
    if not later.has(Trait.NEWS):
        return contradicts(later, state)
    if state.has(Trait.DENIED):
        return _affirms(later, state)
    if later.has(Trait.PART):
        return _recounts(later, state)
    return ends(later, state) or contradicts(later, state) or revalues(later, state)


def _of_someone_else(news: Remark, state: Remark) -> bool:
    if state.has(Trait.PERSONAL) and news.nouns.isdisjoint(state.subject):
        return True
    # The landlord can raise my rent. What my sister raises is hers.
    is_stranger = bool(news.subject) and state.words.isdisjoint(news.subject)
    return is_stranger and news.has(Trait.PERSONAL | Trait.STANDING)


def _of_a_part(news: Remark, state: Remark) -> bool:
    """News of "the database" names only a part of "the database backups"."""
    if state.has(Trait.PERSONAL) or news.words.isdisjoint(state.subject):
        return False
    noun = state.subject[-1]
    is_implied = noun in ASPECTS and (news.words - state.words).isdisjoint(ASPECTS)
    return noun not in news.words and not is_implied


def _of_another(news: Remark, state: Remark) -> bool:
    """As "the design review" and "the budget review" are."""
    only_new, only_old = news.words - state.words - ASPECTS, state.words - news.words
    if news.subject[-1:] == state.subject[-1:] and not only_new.isdisjoint(news.subject):
        return True
    if rival_scales(news, state) - MEASURES:
        only_new -= set(news.valued)
    return any(
        mine[-1] == theirs[-1] and only_new.intersection(mine) and only_old.intersection(theirs)
        for mine in filter(None, (news.subject, *news.phrases))
        for theirs in filter(None, (state.subject, *state.phrases))
    )


def _affirms(news: Remark, state: Remark) -> bool:
    """As "I learned to swim" does what "I can't swim" denied."""
    # Whoever does not drink coffee may still buy some.
    is_gained = news.effect == Effect.GAINS and not state.verb
    holds = is_gained or news.effect == Effect.BEGINS or news.has(Trait.STANDING)
    is_alike = news.subject == state.subject and news.words == state.words
    is_vague = state.words - set(state.subject) <= NEED_OBJECT
    return holds and is_alike and not (news.has(Trait.DENIED) or is_vague)


def _recounts(news: Remark, state: Remark) -> bool:
    """As "we adopted another cat" does those of "I have two cats"."""
    is_counted = not state.verb and not set(news.theme).isdisjoint(state.units)
    return is_counted and news.subject == state.subject
