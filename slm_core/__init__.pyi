from .answering.answer import Answer
from .consistency.conflicts import Conflict, Statement
from .consistency.profiles import Profile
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
from .language.claims import Claim, ClaimExtractor, RuleExtractor
from .memory import Memory
from .models.embedder import Embedder, Encoder, Encoding
from .models.llm import LLM
from .models.llm_claims import LLMExtractor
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
from .upkeep.importing.pipeline import Imported
from .upkeep.maintenance import Maintenance
from .upkeep.statistics import Stats
from .upkeep.walking import Progress

__all__ = [
    "CONVERSATION",
    "DOCUMENTS",
    "LLM",
    "RELEVANT",
    "Answer",
    "Claim",
    "ClaimExtractor",
    "Conflict",
    "CrossEncoderReranker",
    "Embedder",
    "Encoder",
    "Encoding",
    "Explanation",
    "Hit",
    "Imported",
    "InputError",
    "LLMExtractor",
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
    "Profile",
    "Progress",
    "Record",
    "Reranker",
    "RuleExtractor",
    "SLMError",
    "SentenceTransformerEncoder",
    "Settings",
    "Statement",
    "Stats",
    "StorageError",
    "Supersession",
    "default_encoder",
    "needs_extra",
]
