"""The default extractor: finds each statement, and hands it to the frame that fits its verb."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime

from slm_core.language.claims import lexicon
from slm_core.language.claims.changes import changes, is_change
from slm_core.language.claims.claim import Claim
from slm_core.language.claims.frames import one_of_many
from slm_core.language.claims.grammar import SOMEONE, Statement, Thing, statements
from slm_core.language.claims.habits import habits
from slm_core.language.claims.phrases import first_word, is_passing
from slm_core.language.claims.relative import relative_claim
from slm_core.language.claims.states import identities, qualities, role
from slm_core.language.dates import find_periods
from slm_core.records import ASSISTANT

_ADDRESSED = re.compile(r"\b[Yy]our?\b(?! (?:can|could|might|may|should|will|need|want)\b)")
_SENTENCE = re.compile(r"(?:[^.!?\n]|\.(?=\S))+.?")
_DATING_LEAD = 30


class RuleExtractor:
    """Reads English by rule. It would rather miss a claim than invent one."""

    def extract(self, text: str, *, speaker: str | None, at: datetime) -> list[Claim]:
        if speaker == ASSISTANT:
            return list(_echoes(text))
        claims: list[Claim] = []
        for statement in statements(text, (0, len(text))):
            found = list(_claims(statement))
            if found and statement.form == "past" and (began := _when(text, statement, at)):
                found = [replace(claim, valid_from=began) for claim in found]
            claims += found
        return claims


def _echoes(text: str) -> Iterator[Claim]:
    """What the assistant tells the user about the user. Its advice and lore are nobody's claims."""
    for sentence in _SENTENCE.finditer(text):
        if _ADDRESSED.search(sentence[0]):
            for statement in statements(text, sentence.span(), mirrored=True):
                if (
                    statement.subject.entity.partition(" ")[0] in ("I", "my")
                    and statement.verb != "can"
                ):
                    yield from _claims(statement)


def _when(text: str, statement: Statement, at: datetime) -> datetime | None:
    """The last moment at which an event can have happened, if its sentence dates it."""
    start, end = statement.span
    lead = text[max(0, start - _DATING_LEAD) : start].rpartition(".")[2]
    ends = [period.end for period in find_periods(lead + text[start:end], at)]
    return min(*ends, at) if ends else None


def _claims(s: Statement) -> Iterator[Claim]:
    subject = s.subject
    if subject.head in lexicon.ONE_OF_SEVERAL or subject.noun.lower() in lexicon.DISCOURSE:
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
