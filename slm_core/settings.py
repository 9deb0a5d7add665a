"""Choices that hold for every call on a `Memory`, and the limits on input."""

from dataclasses import dataclass, fields

from slm_core.errors import InputError

RELEVANT = 0.5
"""The score from which a hit is likely to bear on the query."""

CHANNELS = ("semantic", "bm25", "graph", "time")

MAX_TEXT = 2_000_000  # characters in a text or a query
MAX_NAME = 1_024  # bytes in a scope, id, speaker or session
MAX_COLLECTION = 256  # bytes; with a scope and an id it must fit one Postgres index entry
MAX_BATCH = 100_000
MAX_K = 10_000
MAX_METADATA = 2_000_000  # characters of JSON
MAX_PAYLOAD = 50_000_000
MAX_NESTING = 32
MAX_DIMENSIONS = 8_192


@dataclass(frozen=True, slots=True, kw_only=True)
class Settings:
    """Switches for the parts of recall, and how much a process may keep in memory."""

    channels: tuple[str, ...] = CHANNELS
    """Which channels find candidates. "hopfield" is a fifth, off by default."""
    fisher: bool = True
    """Rank under the Fisher metrics, pooled and per memory, and not by plain cosine."""
    consistency: bool = True
    """Rank what is true now above what it superseded."""
    lifecycle: bool = True
    """Count accesses, and rank neglected memories a little lower."""
    gate: bool = True
    """Keep filler and repeats from crowding the results."""
    neighbours: bool = True
    """Consider the turns around each candidate."""
    bridges: bool = True
    """Consider profile facts, and the facts that join the entities of a question."""
    scenes: bool = False
    """Consider the scene-mates of the best candidates."""
    rerank: bool = True
    """Order candidates with the late-interaction reranker, and not by fused rank."""
    cache_bytes: int = 256 * 2**20
    """Memory for scopes' indexes. The scope in use is kept even if it is larger."""
    resident_passages: int | None = None
    """Beyond this many, the database scans a scope's vectors. The default suits the database."""

    def __post_init__(self) -> None:
        check_channels(self.channels)
        for switch in fields(self):
            if switch.type is bool and not isinstance(getattr(self, switch.name), bool):
                raise InputError(f"The setting {switch.name} must be True or False.")
        sizes = {"cache_bytes": self.cache_bytes, "resident_passages": self.resident_passages or 0}
        for name, size in sizes.items():
            if not isinstance(size, int) or size < 0:
                raise InputError(f"The setting {name} must be a whole number, not {size!r:.80}.")


def check_channels(channels: tuple[str, ...]) -> None:
    known = (*CHANNELS, "hopfield")
    if not channels or any(channel not in known for channel in channels):
        raise InputError(f"channels must be a list of some of {known}, not {channels!r}.")
