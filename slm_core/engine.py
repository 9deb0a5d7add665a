"""What every view of one store shares: its storage, models, settings and indexes."""

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo

from slm_core import checks
from slm_core.errors import ModelError
from slm_core.index.cache import IndexCache
from slm_core.language.claims import ClaimExtractor
from slm_core.lifecycle.accesses import AccessLog
from slm_core.models.embedder import Embedder, Encoder, PooledEncoder
from slm_core.models.llm import LLM
from slm_core.models.onnx import default_encoder
from slm_core.models.sentence_transformers import Reranker, SentenceTransformerEncoder
from slm_core.settings import Settings
from slm_core.storage.protocol import Storage


@dataclass(repr=False, eq=False)
class Engine:
    storage: Storage
    indexes: IndexCache
    accesses: AccessLog
    encoder: Encoder
    reranker: Reranker | None
    llm: LLM | None
    extractor: ClaimExtractor
    settings: Settings
    zone: tzinfo

    def instant(self, value: object, what: str) -> datetime:
        """The caller's instant, or the present, on the caller's clock."""
        if value is None:
            return datetime.now(UTC).astimezone(self.zone)
        return checks.instant(value, what, self.zone)


def as_encoder(embedder: str | Embedder | Encoder | None) -> Encoder:
    if embedder is None:
        return default_encoder()
    if isinstance(embedder, str):
        return SentenceTransformerEncoder(embedder)
    if isinstance(embedder, Encoder):
        return embedder
    if isinstance(embedder, Embedder):
        return PooledEncoder(embedder, default_encoder())
    raise ModelError(
        "embedder must be a model's name, or an object with embed_documents and embed_query, "
        f"not {type(embedder).__name__}."
    )
