"""Claims as they are stored: resolved to their speaker, dated, and filed in a slot."""

import math
import re
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from datetime import UTC, datetime, tzinfo
from typing import Any, NamedTuple

from slm_core import checks
from slm_core.errors import InputError, LimitError
from slm_core.language.claims import Claim, ClaimExtractor
from slm_core.language.claims.values import key_terms
from slm_core.language.terms import packed_hashes
from slm_core.records import ASSISTANT, CONVERSATION, USER, Record, Row, Span, to_micros
from slm_core.settings import MAX_NAME
from slm_core.storage.protocol import StoredClaim

# A row's notes: the claims that its caller gave, the memories that a user ruled do not supersede
# it, and the one that a user ruled does.
SUPPLIED, KEPT, DECLARED = "claims", "kept", "replaced_by"

_SELF = re.compile(r"\A(?:(?:[Ii]|[Mm]e|[Ww]e|user|User)\Z|(?P<owned>[Mm]y|[Oo]ur|User's)(?= ))")
_DEFAULTS = {field.name: field.default for field in fields(Claim)}
_INSTANTS = ("valid_from", "valid_until")


class Fact(NamedTuple):
    """A claim of a stored memory. Facts sort in the order they were said, then written."""

    said: int
    key: int
    number: int
    id: str
    source: str
    span: Span
    kept: list[str]
    claim: Claim

    def stored(self) -> StoredClaim:
        body = [*self[:5], list(self.span), self.kept, to_json(self.claim)]
        return StoredClaim(slot_of(self.claim), self.key, body)

    @staticmethod
    def of(body: Any) -> "Fact":
        said, key, number, id, source, (start, end), kept, claim = body
        return Fact(said, key, number, id, source, (start, end), kept, from_json(claim))


_KEPT_FIELD = Fact._fields.index("kept")


def has_claims(record: Record) -> bool:
    return record.collection == CONVERSATION and record.searchable


def spoken_for(record: Record) -> str:
    """Who its "I" is. What an assistant claims, it claims about its user."""
    return record.speaker if record.speaker and record.speaker != ASSISTANT else USER


def read_claims(extractor: ClaimExtractor, row: Row) -> list[Claim]:
    """The caller's claims or else the extractor's, with "I" and "my" spelt out."""
    record = row.record
    if not has_claims(record):
        return []
    if SUPPLIED in row.notes:
        found: Iterable[Claim] = map(from_json, row.notes[SUPPLIED])
    else:
        found = extractor.extract(record.text, speaker=record.speaker, at=record.local_at)
    claims = [_aware(claim, record.local_at.tzinfo) for claim in _all_claims(found)]
    speaker = spoken_for(record)
    return [
        replace(
            claim,
            entity=named(claim.entity, speaker),
            relative_to=claim.relative_to and named(claim.relative_to, speaker),
        )
        for claim in claims
    ]


def supplied_note(claims: Any, record: Record, zone: tzinfo) -> dict[str, Any]:
    """The note that keeps a caller's claims, if there are any and they fit the record."""
    if claims is None:
        return {}
    if record.collection != CONVERSATION:
        raise InputError(f"Only memories of the collection {CONVERSATION!r} have claims.")
    checked = _all_claims(checks.batch(claims, "claims"))
    for claim in checked:
        if claim.span and not 0 <= claim.span[0] < claim.span[1] <= len(record.text):
            raise InputError(f"The span {claim.span} of a claim is not inside the text.")
        if max(map(len, (claim.entity, claim.attribute, claim.value, claim.topic))) > MAX_NAME:
            raise LimitError(f"Each part of a claim has at most {MAX_NAME:,} characters.")
    return {SUPPLIED: [to_json(_aware(claim, zone)) for claim in checked]}


def check_notes(notes: Mapping[str, Any], record: Record) -> None:
    """Raises InputError unless notes read from an export are as this package writes them."""
    checks.names(checks.batch(notes.get(KEPT, []), KEPT), KEPT)
    checks.name(notes.get(DECLARED, "none"), DECLARED)
    if SUPPLIED in notes:
        try:
            claims = [from_json(body) for body in notes[SUPPLIED]]
        except (AttributeError, OverflowError, TypeError, ValueError) as error:
            raise InputError(f"The note {SUPPLIED!r} is not a list of claims: {error}") from error
        supplied_note(claims, record, UTC)


def facts_of(row: Row, claims: Iterable[Claim]) -> list[Fact]:
    record = row.record
    said, kept = to_micros(record.at), row.notes.get(KEPT, [])
    source, whole = record.speaker or USER, (0, len(record.text))
    return [
        Fact(said, row.key, number, record.id, source, claim.span or whole, kept, claim)
        for number, claim in enumerate(claims)
    ]


def bodies_by_slot(stored: Iterable[StoredClaim]) -> dict[int, list[Any]]:
    """Each slot's facts in order. A ruling files a fact anew; the one that keeps most counts."""
    slots: dict[int, dict[tuple[int, int, int], Any]] = {}
    for slot, _, body in stored:
        if body is not None:
            bodies, place = slots.setdefault(slot, {}), (body[0], body[1], body[2])
            if place not in bodies or len(body[_KEPT_FIELD]) > len(bodies[place][_KEPT_FIELD]):
                bodies[place] = body
    return {slot: [bodies[place] for place in sorted(bodies)] for slot, bodies in slots.items()}


def by_slot(stored: Iterable[StoredClaim]) -> dict[int, list[Fact]]:
    return {slot: list(map(Fact.of, bodies)) for slot, bodies in bodies_by_slot(stored).items()}


def named(entity: str, speaker: str) -> str:
    return _SELF.sub(lambda own: f"{speaker}'s" if own["owned"] else speaker, entity)


def path(entity: str) -> tuple[str, ...]:
    """What identifies an entity. The user's things need no owner: "my rent" is "the rent"."""
    terms = key_terms(entity) or (entity.casefold(),)
    return terms[1:] if entity == USER or entity.startswith(f"{USER}'s ") else terms


def slot_of(claim: Claim) -> int:
    topic = key_terms(claim.relative_to or claim.topic)
    return hash_of(" ".join((*path(claim.entity), *key_terms(claim.attribute), "/", *topic)))


def followers_slot(id: str) -> int:
    """Where the memories are filed whose standing follows this one's: by echo or by ruling."""
    return hash_of("#" + id.encode(errors="surrogatepass").hex())


def to_json(claim: Claim) -> dict[str, Any]:
    """Only the fields that differ from their defaults."""
    body = {}
    for name, default in _DEFAULTS.items():
        if (value := getattr(claim, name)) != default:
            if isinstance(value, tuple):
                value = [end if math.isfinite(end) else str(end) for end in value]
            body[name] = value.isoformat() if isinstance(value, datetime) else value
    return body


def from_json(body: dict[str, Any]) -> Claim:
    parts = dict(body)
    for name, value in body.items():
        if name in _INSTANTS:
            parts[name] = datetime.fromisoformat(value)
        elif isinstance(value, list):
            parts[name] = tuple(map(int if name == "span" else float, value))
    return Claim(**parts)


def _all_claims(items: Iterable[Any]) -> list[Claim]:
    claims = list(items)
    if wrong := [item for item in claims if not isinstance(item, Claim)]:
        raise InputError(f"A claim must be a slm_core.Claim, not {type(wrong[0]).__name__}.")
    return claims


def _aware(claim: Claim, zone: Any) -> Claim:
    given = {name: at for name in _INSTANTS if (at := getattr(claim, name))}
    aware: dict[str, Any] = {name: checks.instant(at, name, zone) for name, at in given.items()}
    return replace(claim, **aware) if aware else claim


def hash_of(text: str) -> int:
    plain = text.encode(errors="replace").decode()
    return int.from_bytes(packed_hashes([plain]), "little", signed=True)
