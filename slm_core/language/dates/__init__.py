"""Dates and ranges in English text, resolved against the moment it was said."""

from slm_core.language.dates.periods import DISTANT_FUTURE, DISTANT_PAST, Period, find_periods

__all__ = ["DISTANT_FUTURE", "DISTANT_PAST", "Period", "find_periods"]
