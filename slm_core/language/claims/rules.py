"""The default extractor: finds each statement, and hands it to the frame that fits its verb."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from slm_core.language.claims import lexicon
from slm_core.language.claims.assertions import assertions, happened_by
from slm_core.language.claims.changes import changes, is_change
from slm_core.language.claims.claim import Claim
from slm_core.language.claims.frames import one_of_many
from slm_core.language.claims.grammar import SOMEONE, Statement, Thing
from slm_core.language.claims.habits import habits
from slm_core.language.claims.phrases import first_word, is_passing
from slm_core.language.claims.relative import relative_claim
from slm_core.language.claims.states import identities, qualities, role


class RuleExtractor:
    """Reads English by rule. It would rather miss a claim than invent one."""

    def extract(self, text: str, *, speaker: str | None, at: datetime) -> list[Claim]:
        claims: list[Claim] = []
        for statement in assertions(text, speaker):
            found = list(_claims(statement))
            if found and statement.form == "past" and (began := happened_by(text, statement, at)):
                found = [replace(claim, valid_from=began) for claim in found]
            claims += found
        return claims


def _claims(s: Statement) -> Iterator[Claim]:
    subject = s.subject
    if subject.head in lexicon.ONE_OF_SEVERAL or subject.noun.lower() in lexicon.DISCOURSE:
        return
    if s.form == "undergone":
        return
    for claim in list(_frame(s)) or _relations(s):
        if claim.entity != SOMEONE.entity:
            yield claim
        if subject.alias and subject.owner != "I" and claim.entity == subject.entity:
            # A later "my sister moved" means Anna, but Anna need not be an earlier "my sister".
            yield replace(claim, entity=f"my {subject.alias}", exclusive=False, change=False)


def _relations(s: Statement) -> Iterator[Claim]:
    """What else ties two names, as "Ada founded Acme". Nothing ends it, but it can be followed."""
    named = s.subject != Thing("I") and s.subject.is_person and any(t.named for t in s.rest)
    lasting = s.form != "progressive" and (s.verb, s.form) != ("be", "past")
    if named and lasting and s.positive and not is_passing(s.rest):
        yield from one_of_many(s, s.said, s.rest)


def _frame(s: Statement) -> Iterator[Claim]:
    if relative := relative_claim(s):
        return iter([relative])
    if is_change(s):
        return changes(s)
    if is_passing(s.rest):
        return iter(())
    if s.verb != "be":
        return habits(s)
    if s.subject.is_person:
        return qualities(s)
    if not s.subject.owner and first_word(s.rest) in lexicon.MY:
        return role(s)
    return identities(s, s.subject, s.rest)
