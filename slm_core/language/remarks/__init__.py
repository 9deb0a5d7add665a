"""Statements in any wording, compared by the words that they share and by verbs of change."""

from slm_core.language.remarks.comparing import anchors, overturns
from slm_core.language.remarks.reading import remarks
from slm_core.language.remarks.remark import CHALLENGING, Remark, Trait

__all__ = ["CHALLENGING", "Remark", "Trait", "anchors", "overturns", "remarks"]
