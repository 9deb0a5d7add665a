"""Derives from records all that the channels search. It needs no storage, so it holds no lock."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slm_core.consistency.facts import read_claims
from slm_core.consistency.links import packed_links
from slm_core.consistency.overturning import Remarks, read_remarks
from slm_core.engine import Engine
from slm_core.geometry.vectors import quantise
from slm_core.language.claims import Claim
from slm_core.language.cues import packed_cues
from slm_core.language.dates import find_periods
from slm_core.language.entities import entities, name_roles
from slm_core.language.passages import encodable, split
from slm_core.language.terms import packed_hashes, terms
from slm_core.models.embedder import Encoder, Encoding
from slm_core.records import ASSISTANT, USER, Record, Row, Span, to_micros
from slm_core.storage.protocol import Passage


class Analysis(NamedTuple):
    """One record's passages, still without their key, their token signs, and what it asserts."""

    passages: list[Passage]
    signs: list[bytes]
    claims: Sequence[Claim] = ()
    remarks: Remarks = ()


def derive(engine: Engine, rows: Sequence[Row]) -> list[Analysis]:
    read = [(read_claims(engine.extractor, row), read_remarks(row)) for row in rows]
    analyses = analyse(engine.encoder, [row.record for row in rows], [claims for claims, _ in read])
    return [one._replace(remarks=made) for one, (_, made) in zip(analyses, read, strict=True)]


def analyse(
    encoder: Encoder, records: Sequence[Record], claims: Sequence[Sequence[Claim]]
) -> list[Analysis]:
    spans = [
        split(encodable(record.text), encoder.token_spans) if record.searchable else []
        for record in records
    ]
    pieces = [(record, span) for record, own in zip(records, spans, strict=True) for span in own]
    texts = [encodable(record.attributed(span)) for record, span in pieces]
    encodings = iter(encoder.encode_passages(texts) if texts else ())
    analyses = []
    for record, own, said in zip(records, spans, claims, strict=True):
        analysis, links = Analysis([], [], said), packed_links(said, own)
        for number, (span, encoding) in enumerate(zip(own, encodings, strict=False)):
            analysis.passages.append(_passage(record, number, span, encoding, links[number]))
            analysis.signs.append(encoding.signs.tobytes())
        analyses.append(analysis)
    return analyses


def _passage(record: Record, number: int, span: Span, encoding: Encoding, links: bytes) -> Passage:
    text = record.text[slice(*span)]
    name = "" if number or record.speaker in (None, USER, ASSISTANT) else record.speaker
    periods = [
        (to_micros(period.start), to_micros(period.end))
        for period in find_periods(text, record.local_at)
    ]
    return Passage(
        key=0,
        number=number,
        cues=packed_cues(text, span, plan="plan" in record.tags),
        terms=packed_hashes(terms(f"{name} {text}")),
        entities=packed_hashes(entities(text) + name_roles(text)) + links,
        periods=np.array(periods, "<i8").tobytes(),
        vector=quantise(encoding.vector),
    )
