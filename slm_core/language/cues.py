"""What the form of a passage says about it, whatever is asked: the reranker's prior."""

import re
import struct

import numpy as np

from slm_core.language.entities import gives_name
from slm_core.language.tags import is_filler
from slm_core.language.terms import digest, fold
from slm_core.records import Span

_COUNTED = {
    "questions": re.compile(r"[?？]"),
    "first_person": re.compile(r"\b(?:i|my|me|we|our|mine)\b"),
    "numbers": re.compile(r"\d+"),
}
_ONLY_ASKS = re.compile(r"[^.!,;:]{1,120}[?？]")
_FLAGS = ("only_asks", "filler", "plan", "gives_name")

CUES = np.dtype(
    [("start", "<u4"), ("end", "<u4"), ("fingerprint", "<i8")]
    + [(name, "u1") for name in (*_COUNTED, *_FLAGS)]
)


def packed_cues(passage: str, span: Span, *, plan: bool) -> bytes:
    """One `CUES` record. Passages that differ only in case and spacing share a fingerprint."""
    plain = " ".join(fold(passage).split())
    counts = (min(len(pattern.findall(plain)), 255) for pattern in _COUNTED.values())
    flags = (bool(_ONLY_ASKS.fullmatch(plain)), is_filler(passage), plan, gives_name(passage))
    return struct.pack("<II", *span) + digest(plain) + bytes((*counts, *flags))
