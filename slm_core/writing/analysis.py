"""Derives from records all that the channels search. It needs no storage, so it holds no lock."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from slm_core.geometry.vectors import quantise
from slm_core.language.cues import packed_cues
from slm_core.language.dates import find_periods
from slm_core.language.entities import entities, introductions
from slm_core.language.passages import encodable, split
from slm_core.language.terms import packed_hashes, terms
from slm_core.models.embedder import Encoder, Encoding
from slm_core.records import ASSISTANT, USER, Record, Span, to_micros
from slm_core.storage.protocol import Passage


class Analysis(NamedTuple):
    """One record's passages, still without their key, and their token signs."""

    passages: list[Passage]
    signs: list[bytes]


def analyse(encoder: Encoder, records: Sequence[Record]) -> list[Analysis]:
    spans = [
        split(encodable(record.text), encoder.token_spans) if record.searchable else []
        for record in records
    ]
    pieces = [(record, span) for record, own in zip(records, spans, strict=True) for span in own]
    texts = [encodable(record.attributed(span)) for record, span in pieces]
    encodings = iter(encoder.encode_passages(texts) if texts else ())
    analyses = []
    for record, own in zip(records, spans, strict=True):
        analysis = Analysis([], [])
        for number, (span, encoding) in enumerate(zip(own, encodings, strict=False)):
            analysis.passages.append(_passage(record, number, span, encoding))
            analysis.signs.append(encoding.signs.tobytes())
        analyses.append(analysis)
    return analyses


def _passage(record: Record, number: int, span: Span, encoding: Encoding) -> Passage:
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
        entities=packed_hashes(entities(text) + introductions(text)),
        periods=np.array(periods, "<i8").tobytes(),
        vector=quantise(encoding.vector),
    )
