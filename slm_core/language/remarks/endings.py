"""Whether news takes away the thing that a state rests on."""

from slm_core.language.claims import lexicon
from slm_core.language.remarks.remark import Effect, Remark, Trait
from slm_core.language.remarks.scales import MEASURES
from slm_core.language.remarks.stems import ASPECTS, TIES, stem_set

NEED_OBJECT = stem_set(" ".join(lexicon.ACCUMULATING - {"drink"} | {"like", "sure"}))
"""Alone, these leave unsaid what is meant: "I don't play anymore"."""
MOST_UNMET = 2
"""A state with more words that the news does not share says more than the news can overturn."""

_KIN = stem_set(" ".join(lexicon.KIN))
# An ending overturns having or doing something. Whoever quit shellfish still reacts to it.
_ENGAGING = {""} | stem_set(
    " ".join(lexicon.HOLDING)
    + """ work live coach volunteer sing manage lead chair mentor plan see visit train host follow
    pay lend borrow build write read watch call name meet rehearse cost deploy"""
)


def ends(news: Remark, state: Remark) -> bool:
    """As "sold the van" ends "I drive an old van"."""
    implied = ASPECTS if news.effect == Effect.REPLACES else TIES
    theme = set(news.theme) - implied or set(news.theme)
    if not _rests_on(state, theme, news):
        return False
    unmet = len(state.words - theme - {*state.valued, *state.names})
    match news.effect:
        case Effect.QUITS:
            return unmet <= MOST_UNMET + 1 and _is_engaged(theme, news, state)
        case Effect.ENDS if not (state.has(Trait.HABIT) or _is_someone(theme, news, state)):
            is_foremost = any(map(theme.intersection, (state.subject, *state.phrases[:1])))
            return unmet <= MOST_UNMET + 1 and is_foremost and _is_engaged(theme, news, state)
        case Effect.COMPLETES:
            return state.has(Trait.ONGOING) and any(map(theme.intersection, state.phrases[:1]))
        case Effect.REPLACES if not news.values:
            return unmet <= MOST_UNMET and _has_value(theme, state)
        case Effect.GAINS if state.has(Trait.SEEKING):
            return theme == set().union(*state.phrases) - TIES
        case Effect.GAINS if news.has(Trait.NEW) and not news.subject:
            return theme == set(state.subject) and not state.verb and _has_value(theme, state)
    return False


def _rests_on(state: Remark, theme: set[str], news: Remark) -> bool:
    """The state "I have a season ticket" has the word "season", and does not rest on a season."""
    words = state.words if news.has(Trait.ACTIVITY) else state.nouns
    if theme <= NEED_OBJECT or not theme <= words:
        return False
    if state.has(Trait.OPINION) and not news.has(Trait.DENIED):
        return False
    if state.subject and not news.subject and news.nouns.isdisjoint(state.subject):
        return theme <= set(state.names)
    if news.has(Trait.COMMON) and not theme.isdisjoint(state.names):
        return False
    further = [phrase for phrase in state.phrases[1:2] if phrase[-1] in state.places + state.names]
    heads = {state.verb}
    for phrase in filter(None, (state.subject, *state.phrases[:1], *further)):
        is_compound = phrase[-1] in ASPECTS or phrase[-1] in state.names
        heads.update(phrase[-2:] if is_compound else phrase[-1:])
    return not theme.isdisjoint(heads)


def _is_someone(theme: set[str], news: Remark, state: Remark) -> bool:
    """Whoever "is off" or "cancelled" is still there. A capital alone does not make a person."""
    is_named = state.has(Trait.PERSONAL) or not theme.isdisjoint((*state.names, *_KIN))
    return news.has(Trait.PERSONAL) and news.theme == news.subject and is_named


def _is_engaged(theme: set[str], news: Remark, state: Remark) -> bool:
    """Whether the state lasts only while the theme does, unlike "aspirin gives me a rash"."""
    if theme.isdisjoint(state.subject):
        return state.verb in _ENGAGING or state.verb in theme
    return news.theme == news.subject or (not state.verb and _has_value(theme, state))


def _has_value(theme: set[str], state: Remark) -> bool:
    """Whether the state says what the theme is, as it does not of a baby that "was changed"."""
    measured = not MEASURES.isdisjoint(state.values) and theme.isdisjoint(state.units)
    return (measured or bool(set(state.names) - theme)) and not state.has(Trait.PERSONAL)
