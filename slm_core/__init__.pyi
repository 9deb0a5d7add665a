from .errors import (
    InputError,
    LimitError,
    MissingExtraError,
    ModelError,
    NotFoundError,
    SLMError,
    StorageError,
    needs_extra,
)
from .memory import Memory
from .models.embedder import Embedder, Encoder, Encoding
from .models.llm import LLM
from .models.ollama import OllamaLLM
from .models.onnx import OnnxEncoder, default_encoder
from .models.openai import OpenAIEmbedder, OpenAILLM
from .models.sentence_transformers import (
    CrossEncoderReranker,
    Reranker,
    SentenceTransformerEncoder,
)
from .records import CONVERSATION, DOCUMENTS, Explanation, Hit, Record, Supersession
from .settings import RELEVANT, Settings
from .upkeep.maintenance import Maintenance

__all__ = [
    "CONVERSATION",
    "DOCUMENTS",
    "LLM",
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
    "OllamaLLM",
    "OnnxEncoder",
    "OpenAIEmbedder",
    "OpenAILLM",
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
