"""Text to claims: who has which value of what."""

from slm_core.language.claims.claim import Claim, ClaimExtractor
from slm_core.language.claims.rules import RuleExtractor

__all__ = ["Claim", "ClaimExtractor", "RuleExtractor"]
