"""slm-memory for LlamaIndex."""

from slm_core import needs_extra

with needs_extra("llamaindex"):
    from slm_llamaindex.embedding import SLMEmbedding
    from slm_llamaindex.memory import SLMMemory
    from slm_llamaindex.retriever import SLMRetriever
    from slm_llamaindex.tools import memory_tools
    from slm_llamaindex.vector_store import SLMVectorStore

__all__ = ["SLMEmbedding", "SLMMemory", "SLMRetriever", "SLMVectorStore", "memory_tools"]
