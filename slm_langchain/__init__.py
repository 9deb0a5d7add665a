"""slm-memory for LangChain and LangGraph."""

from typing import TYPE_CHECKING, Any

from slm_core import needs_extra

with needs_extra("langchain"):
    from slm_langchain.embeddings import SLMEmbeddings
    from slm_langchain.middleware import SLMMiddleware
    from slm_langchain.retriever import SLMRetriever
    from slm_langchain.store import SLMStore
    from slm_langchain.tools import memory_tools
    from slm_langchain.vector_store import SLMVectorStore

if TYPE_CHECKING:
    from slm_langchain.history import SLMChatMessageHistory

__all__ = [
    "SLMChatMessageHistory",
    "SLMEmbeddings",
    "SLMMiddleware",
    "SLMRetriever",
    "SLMStore",
    "SLMVectorStore",
    "memory_tools",
]


def __getattr__(name: str) -> Any:
    # LangChain means to remove its base class, which must not take the rest of the package along.
    if name == "SLMChatMessageHistory":
        from slm_langchain.history import SLMChatMessageHistory

        return SLMChatMessageHistory
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
