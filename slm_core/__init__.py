"""Long-term memory for LLM agents that needs no LLM, server or cloud."""

from slm_core.errors import (
    InputError,
    LimitError,
    MissingExtraError,
    ModelError,
    NotFoundError,
    SLMError,
    StorageError,
    needs_extra,
)
from slm_core.memory import Memory
from slm_core.models.embedder import Embedder, Encoder, Encoding
from slm_core.models.onnx import OnnxEncoder, default_encoder
from slm_core.models.sentence_transformers import (
    CrossEncoderReranker,
    Reranker,
    SentenceTransformerEncoder,
)
from slm_core.records import CONVERSATION, DOCUMENTS, Explanation, Hit, Record, Supersession
from slm_core.settings import RELEVANT, Settings
from slm_core.upkeep.maintenance import Maintenance

__all__ = [
    "CONVERSATION",
    "DOCUMENTS",
    "RELEVANT",
    "CrossEncoderReranker",
    "Embedder",
    "Encoder",
    "Encoding",
    "Explanation",
    "Hit",
    "InputError",
    "LimitError",
    "Maintenance",
    "Memory",
    "MissingExtraError",
    "ModelError",
    "NotFoundError",
    "OnnxEncoder",
    "Record",
    "Reranker",
    "SLMError",
    "SentenceTransformerEncoder",
    "Settings",
    "StorageError",
    "Supersession",
    "default_encoder",
    "needs_extra",
]
