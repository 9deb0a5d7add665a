"""Text to claims: who has which value of what."""

from slm_core.language.claims.claim import Claim, ClaimExtractor

__all__ = ["Claim", "ClaimExtractor"]
