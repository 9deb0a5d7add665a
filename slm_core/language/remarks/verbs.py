"""What a verb does to the thing that it is said of."""

from slm_core.language.claims import lexicon
from slm_core.language.claims.clauses import Tokens
from slm_core.language.remarks.remark import Effect
from slm_core.language.remarks.stems import stem, stem_set

_VERBS = {
    Effect.QUITS: """quit, stop, cease, scrap, abandon, axe, drop, terminate, dissolve, disband,
        fold, die, split up, unsubscribe, decommission, deprecate, discontinue, phase out, sunset,
        retire, close, shut down, kill off, hand over, hand off, rehome, lose, come off, go off,
        wean off, outgrow, grow out, get over, cure, step down, step back, resign, withdraw,
        pull out, drop out, opt out, move away, move off, migrate off, fire, sack, lay off, evict,
        leave, move out""",
    Effect.ENDS: """sell, cancel, call off, ditch, end, expire, lapse, fall through, dump,
        break off, delete, deactivate, uninstall, revoke, remove, rip out, tear out, tear down,
        knock down, demolish, shave off, chop off, give away, give back, hand back, return,
        throw out, throw away, donate, total, pay off, pay back, repay, recover, heal, clear up,
        go away, wear off, back out, shelve""",
    Effect.COMPLETES: """finish, complete, submit, defend, hand in, turn in, send off, wrap up,
        deliver, ship, launch, publish, release, merge, graduate""",
    Effect.REPLACES: """change, switch, swap, replace, trade, rename, rebrand, reassign, reschedule,
        postpone, renegotiate, double, triple, halve, upgrade, downgrade, relocate, take over,
        raise, lower, increase, reduce, extend, shorten""",
    Effect.SHIFTS: """move, migrate, port, transfer, convert, shift, push, bring, pull, delay, bump,
        rise, grow, jump, climb, balloon, boost, up, expand, lengthen, decrease, fall, cut, slash,
        trim, shrink, scale, downsize, dial, tighten, relax, update, revise, adjust, reset, set,
        put, redo, rewrite, hit, reach, improve, settle, promote, demote""",
    Effect.GAINS: """get, buy, find, receive, adopt, hire, land, sign, book, open, install, arrive,
        come through, turn up, set up, pass, run""",
    Effect.BEGINS: "start, begin, resume, learn, come, become, join, take up",
    Effect.OCCURS: """make, turn, go, flip, paint, repaint, dyed, enable, disable, approve, accept,
        reject, deny, grant, renew, reopen, restore, fix, repair, resolve, give, have, marry,
        divorce, propose, discharge""",
    # These only look like the verbs that they begin with.
    Effect.NONE: "end up, stop by, stop at, stop in, sell out, find out, close on, retire to",
}
_EFFECTS = {
    (stem(verb), *particle): effect
    for effect, phrases in _VERBS.items()
    for verb, *particle in map(str.split, phrases.split(","))
}
_PARTICLE_REACH = 5

EVERYDAY = stem_set("stop drop end remove close return lose fire leave dump sack evict split")
"""Of themselves these end only a tie, as an account or a job. "I closed my laptop" ends nothing."""
PARTIAL = stem_set(
    """quit drop return lose retire recover step resign withdraw pull back opt move fire sack lay
    leave dump evict"""
)
"""With no object these leave their subject much as it was: "Mum retired", "the team lost"."""


def effect_of(verb: str, rest: Tokens) -> tuple[Effect, Tokens]:
    """The verb's effect, and what follows it without the particle that belongs to it."""
    base = stem(verb)
    for i, token in enumerate(rest[:_PARTICLE_REACH]):
        if (base, token.word) in _EFFECTS and (not i or token.word in lexicon.PARTICLES):
            return _EFFECTS[base, token.word], [*rest[:i], *rest[i + 1 :]]
        if token.word in lexicon.PREPOSITIONS:
            break
    return _EFFECTS.get((base,), Effect.NONE), rest
